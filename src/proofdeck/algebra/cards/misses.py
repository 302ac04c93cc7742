"""What it counts for when a result does not fit the task that its question seems to set."""

from collections.abc import Sequence
from itertools import takewhile

from proofdeck.algebra.cards.card import Grade, Ruling
from proofdeck.algebra.cards.faults import graded, is_contradicted, is_excused
from proofdeck.algebra.cards.reading.facts import bearing_on
from proofdeck.algebra.cards.reading.names import (
    UNKNOWN_FUNCTION,
    has_any,
    name_of,
    operator_of,
    symbols_in,
)
from proofdeck.algebra.cards.slips import Slip, find_slip
from proofdeck.algebra.cards.tasks.asks import Source, put
from proofdeck.algebra.cards.tasks.laws import LAW
from proofdeck.algebra.cards.ties import Match, Tie
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.definitions import definitions
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.library.tasks import tasks
from proofdeck.algebra.library.words import Word
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, walk
from proofdeck.algebra.syntax.vocabulary import TRANSFORMS
from proofdeck.algebra.syntax.writing import fill, related

_FEW_WORDS = 3  # that are unknown; with more, the question is a story that may ask anything
_MENDABLE = ("", "solve", "differential", "equation", "sequence")


def _is_thing(word: Word) -> bool:
    """Whether a word that is mostly scenery could name something other than the formula."""
    is_noun = word.means("filler") or bool(word.named("kind:"))
    return is_noun and not word.means("article", "the", "same")


def _belongs_to(link: Word, owner: Word) -> bool:
    return link.text == "of" or (link.text == "in" and owner.means("formula"))


class Miss:
    def __init__(self, tie: Tie, match: Match) -> None:
        self.tie, self.question, self.reading = tie, tie.question, tie.reading
        self.engine = tie.question.engine
        self.ask, self.values, self.attempt = match
        self.is_mention = tie.is_mere_mention(match)
        self.goal = self.attempt.goal or self.ask.goals[0]
        self.slip: Slip | None = None

    def ruling(self) -> Ruling:
        first = self.values[0]
        result = self.attempt.result._replace(at=first.tokens[0].at)
        if result.verdict == "refuted":
            ruling = graded(self.reading, first.item.passage, result, self._grade())
        else:
            ruling = Ruling(result._replace(verdict="undecided"))
        return ruling._replace(tex=self.reading.shown(self.attempt.claim), is_implied=True)

    def _grade(self) -> Grade:
        """One step up if the question plainly sets the task, and one if a slip explains it."""
        ask, strays = self.ask, self.tie.stray_words(self.ask)
        if ask.source == Source.LINE:
            self.slip = self._find_slip()
            return Grade.REFUTED
        if ask.task.method == LAW:
            return self._of_law()
        if (
            self._is_claimed_by_a_word
            or self._has_foreign_letters
            or self._is_unfinished
            or self._is_about_another
            or self._asks_for_a_feature
            or self._is_excused
        ):
            return Grade.OPEN
        is_named, diversion = self._is_named, self.tie.diversion(ask)
        # A bound on a letter that plays no part, such as r ≥ 0, only narrows what is right.
        unused = [one for one in self.tie.unused(ask) if {*one.signs} - {*ORDERS} or not one.signs]
        is_diverted = diversion or unused or len(strays) > _FEW_WORDS or self._has_other_object
        is_diverted = is_diverted or self.is_mention
        if self.attempt.result.reason == "incomplete":
            is_bare = is_named and not (strays or is_diverted or self._may_be_narrowed)
            return Grade.REFUTED if is_bare else Grade.OPEN
        if diversion and not is_named:
            return Grade.OPEN
        is_telling = self._is_telling(bool(is_diverted))
        self.slip = self._find_slip() if is_telling or not is_diverted else None
        is_confirmed = bool(self.slip) and is_telling
        if is_diverted:
            return Grade.SUSPECT if is_confirmed else Grade.OPEN
        if not strays and (is_named or is_confirmed or self._is_definite):
            return Grade.REFUTED
        is_asked = bool(self.question.says("asks"))
        is_plain = is_named or (
            is_asked and (self._is_definite or (not strays and self._is_operation))
        )
        return Grade(is_plain + is_confirmed)

    def _is_telling(self, is_diverted: bool) -> bool:
        """Whether the result is so particular that a slip from the right one is no chance."""
        plain = [
            value for value in self.values if self.reading.quantities.is_quantity(value.tokens)
        ]
        digits = sum(len(t.text) for v in self.values for t in walk(v.tokens) if t.text.isdigit())
        is_closed = all(self.reading.is_closed(value.tokens) for value in self.values)
        return len(self.values) > len(plain[:1]) and not (is_diverted and is_closed and digits < 4)

    def _of_law(self) -> Grade:
        """A story may hold more than its numbers, so only a slip in the law makes an error."""
        step, facts = self.attempt.step, self.goal.facts
        if not step or self.is_mention or self.tie.diversion(self.ask):
            return Grade.OPEN
        if self.attempt.result.reason == "dimensions":
            return Grade.REFUTED
        law, value = step.sides
        is_bare = definitions()[self.goal.task.name].unit and not self.reading.quantities.among(
            value
        )
        is_signed = self.engine.holds(
            related(fill("-#x", x=law), self.values[0].sign, value), facts
        )
        if is_bare or is_signed or is_excused(self.reading, step, facts, False):
            return Grade.OPEN
        sign = self.values[0].sign
        slip = find_slip(
            law, (), lambda one: self.engine.compare(related(one, sign, value), facts, True)
        )
        return Grade.REFUTED if slip else Grade.SUSPECT

    @property
    def _subject(self) -> Tokens:
        return self.goal.slots.get("e", ())

    @property
    def _is_definite(self) -> bool:
        """Whether a question with no stem still has one answer: it works out, or solves."""
        if self.ask.task.method:
            return bool(self.values[0].label or self.question.names)
        subject, facts = self._subject, self.goal.facts
        letters = self.engine.letters(subject, facts)
        if not letters:
            return bool(subject) and not self.reading.quantities.is_quantity(subject)
        is_explicit = not any(name.endswith((UNKNOWN_FUNCTION, "_")) for name in letters)
        has_operator = operator_of(self.engine.tree(subject, facts)) not in ("", "statistic")
        is_drawn = not letters.isdisjoint(self.engine.context(subject, facts).laws)
        is_settled = self._is_supposed and bool(self.question.says("asks"))
        return (has_operator and is_explicit) or is_drawn or is_settled

    @property
    def _is_supposed(self) -> bool:
        return any(fact.is_equation for fact in bearing_on(self._subject, self.goal.facts))

    @property
    def _is_operation(self) -> bool:
        """Whether the expression is to be rewritten in its own letters, as Var(aX) is."""
        own, given = (symbols_in(one) for one in (self._subject, self.values[0].tokens))
        has_operator = any(token.parts for token in self._subject) and not name_of(self._subject)
        return has_operator and bool(own & given) and not self.reading.qualifier

    @property
    def _is_claimed_by_a_word(self) -> bool:
        """Whether an unknown word has its subject, as in "Theorem 2", "5 sides" or "Halve 6x"."""
        prose, used = self.reading.prose, self.goal.used
        beside = (w for i in used for w in prose.before(i.passage)[:1] + prose.after(i.passage)[:1])
        is_whole = all(spell(item.tokens).isdigit() for item in used)
        is_loose = is_whole or self.ask.source == Source.GUESS
        return is_loose and any(not word.senses or word.means("numbered") for word in beside)

    @property
    def _has_foreign_letters(self) -> bool:
        """ "What is mc²?" is well answered by E."""
        method, facts, known = self.ask.task.method, self.goal.facts, {*self.question.symbols}
        if method in ("differential", "equation", "convergence", "polar", "zeros"):
            return False
        parts = self.goal.slots.values()
        taken = tuple(token for part in parts for token in part)
        known |= {
            *self.ask.task.fresh.split(),
            *"Cij",
            *(f + UNKNOWN_FUNCTION for f in known & {*"fgh"}),
        }
        known |= {*"knmt"} if method == "solve" else set()
        known |= {*"cKk"} if has_any(taken, r"\int") else set()
        known |= {"s", "t", r"\omega"} if has_any(taken, *TRANSFORMS) else set()
        known |= set[str]().union(*(self.engine.letters(part, facts) for part in parts))
        return any(self.engine.letters(value.tokens, facts) - known for value in self.values)

    @property
    def _is_about_another(self) -> bool:
        """Whether the result is of something that the answer has brought in."""
        item = self.values[0].item
        label = self.values[0].label
        if spell(self._subject).startswith(f"({spell(label).strip('()')})/"):
            return True  # the dividend, as divisor times quotient plus remainder
        own = symbols_in(label) - self.question.symbols
        defined = {
            one.name
            for one in self.reading.items_of(item.part)
            if one is not item and one.left != item.left
        }
        is_loose = self.ask.task.is_plain and bool(self.tie.stray_words(self.ask))
        return bool(own) if is_loose else bool(self.ask.takes_one and own & defined)

    @property
    def _is_named(self) -> bool:
        """A word such as "slope" names a task only of a function of x or t."""
        is_loose = (
            self.ask.word
            and self.ask.word.means("loose")
            and self.question.symbols.isdisjoint("xt")
        )
        return self.ask.source == Source.WORD and not is_loose

    def _around_task(self) -> tuple[Sequence[Word], Sequence[Word]]:
        """The words before the one that names the task, and those after it if "of" comes next."""
        before, after = self.question.around(self.ask.word)
        return before, after if after and after[0].text == "of" else []

    @property
    def _has_other_object(self) -> bool:
        """As in "the variance of the sample proportion", or "the Wronskian of the solutions"."""
        before, after = self._around_task()
        has_head = any(word.text == "of" for word in before) and not all(w.senses for w in before)
        named = next((word for word in after if not word.means("filler")), None)
        return has_head or bool(before and named and not named.senses)

    @property
    def _asks_for_a_feature(self) -> bool:
        """As in "the angle of 1 + i", or "the mean of the fraction", where X is a count."""
        words = self.question.words
        trios = zip(words, words[1:], words[2:], strict=False)
        heads = [head for head, link, owner in trios if _belongs_to(link, owner)]
        is_guess = self.ask.source == Source.GUESS
        if (is_guess or self.ask.task.is_plain) and any(map(_is_thing, heads)):
            return True
        if is_guess and not all(head.senses for head in heads):
            return True
        _, after = self._around_task()
        phrase = takewhile(lambda word: word.means("filler"), after)
        return "X" in self.goal.slots and any(map(_is_thing, phrase))

    @property
    def _may_be_narrowed(self) -> bool:
        """Whether the card has words that may rule a solution out, as a time cannot be negative."""
        words = self.reading.prose.parts[self.values[0].item.part]
        is_explained = any(not word.senses or word.named("kind:") for word in words)
        return is_explained or bool(self.question.says("measured"))

    @property
    def _is_unfinished(self) -> bool:
        """Whether it is a step that still waits for an operation, and so no result."""
        trees = (self.engine.tree(value.tokens) for value in self.values if value.label)
        return any(operator_of(tree) in ("derivative", "limit") for tree in trees)

    @property
    def _is_excused(self) -> bool:
        step, facts, engine = self.attempt.step, self.goal.facts, self.engine
        left, right = [engine.letters(side, facts) for side in step.sides] if step else ("?", "?")
        if step and left and not right and self._subject and self._is_supposed:
            return not is_contradicted(engine, step, facts)  # the premises may allow several values
        if step and not left and not right and self.attempt.result.reason != "dimensions":
            units = [
                self.reading.quantities.among(engine.reach(side, facts)) for side in step.sides
            ]
            is_first = len(self.values[0].item.signs) < 2
            if (units[0] and not units[1]) or is_excused(self.reading, step, facts, is_first):
                return True
        if self.ask.task.name == "convert" and spell(self._subject).isdigit():
            return True  # from a base or a unit that it does not show
        if self.ask.source == Source.GUESS and [t.kind for t in self._subject] == [Tok.NUMBER]:
            return True  # nothing says that the number itself is asked for
        # The question may only mention an operation, as in "simplify the square root √50".
        is_mention = self._subject and not self.ask.task.is_plain and not self.values[1:]
        plain = put(self.question, tasks()["value"], Source.GUESS) if is_mention else []
        return any(
            (one := ask.judge(self.values, True)) and one.result.is_verified for ask in plain
        )

    def _find_slip(self) -> Slip | None:
        if self.ask.task.method not in _MENDABLE:
            return None
        subject = self._subject if self.ask.task.is_plain else ()
        for place, value in enumerate(self.values[:4]):

            def judge(tokens: Tokens, place: int = place) -> Result | None:
                mended = list(self.values)
                mended[place] = mended[place]._replace(tokens=tokens)
                found = self.ask.judge(mended, brief=True)
                return found and found.result

            is_plain = self.reading.quantities.is_quantity(value.tokens)
            if slip := find_slip(value.tokens, subject, judge, any_digit=not is_plain):
                return slip
        return None
