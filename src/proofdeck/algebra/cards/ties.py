"""Ties an answer's results to what its question asks."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from proofdeck.algebra.cards.card import IN_WORDS, QUESTION
from proofdeck.algebra.cards.reading.facts import Fact
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import is_number
from proofdeck.algebra.cards.reading.prose import JOINTS, first
from proofdeck.algebra.cards.results import SAID, Run, values_of
from proofdeck.algebra.cards.tasks.asks import Ask, Source, put
from proofdeck.algebra.cards.tasks.equations import SIGN_WORDS
from proofdeck.algebra.cards.tasks.extrema import NOTHING
from proofdeck.algebra.cards.tasks.goals import Attempt, Value
from proofdeck.algebra.cards.tasks.laws import LAW
from proofdeck.algebra.cards.tasks.question import Question
from proofdeck.algebra.library.tasks import tasks
from proofdeck.algebra.library.words import Word

_LOOKED_BACK = 3  # runs before the final one that may hold the result
_NEAR = 6  # words before a result that may say which task it answers
_SHORT = 4  # formulas
_BETWEEN_PHRASES = ("filler", "punctuation", "and", "or", "copula", "supposes", "asks")
_BEFORE_A_RESULT = (*JOINTS, "copula", "concludes", "about", "asks", "formula")
_HARMLESS = (
    *("filler", "asks", "formula", "punctuation", "and", "or", "copula", "supposes", "terms"),
    *("explains", "about", "digits", "fully", "local", "global", "one", "sample", "population"),
    *("normalised", "perpendicular", "article", "at", "place"),
)
_HEEDED_BY = {"solve": (*SIGN_WORDS, "kind:complex"), "eigen": ("task:eigenvalues",)}  # a method


class Match(NamedTuple):
    ask: Ask
    values: Sequence[Value]
    attempt: Attempt

    @property
    def is_met(self) -> bool:
        return self.attempt.result.is_verified


class Tie:
    """What the asks make of one answer."""

    def __init__(
        self, question: Question, asks: list[Ask], runs: list[Run], final: list[Run]
    ) -> None:
        self.question, self.reading, self.asks = question, question.reading, asks
        self.met: list[Match] = []
        self.missed: list[Match] = []
        self.left_over: list[Value] = []  # of a list whose other members fit
        if len({ask.task.name for ask in asks}) > 1:
            final = [run for run in runs if self._labelled(run)] or final
        for run in final:
            self.missed += self._match(run)
        for run in [run for run in runs if run not in final][::-1][:_LOOKED_BACK]:
            self._match(run)

    def _labelled(self, run: Run) -> list[Ask]:
        """Those that the answer's own words name, as in "concave up on …"."""
        names = next(filter(None, (word.named("task:") for word in run.lead[:_NEAR])), [])
        return [ask for ask in self.asks if ask.task.name in names and ask.source == Source.WORD]

    def _match(self, run: Run) -> list[Match]:
        """Each value on its own, and then the rest together. Gives the one miss that counts."""
        if any(self.reading.prose.changes(item.passage) for item in run.items):
            return []
        asks = self._labelled(run) or [ask for ask in self.asks if not ask.needs_label]
        unmet = [ask for ask in asks if ask.takes_one]
        left: list[Value] = []
        misses: list[Match] = []
        for place, value in enumerate(values_of(self.reading, run)):
            tried = _tried(sorted(unmet, key=lambda ask: ask.subject != place), [value])
            if tried and tried[-1].is_met:
                self.met.append(tried[-1])
                unmet = [ask for ask in unmet if not ask.is_rival_of(tried[-1].ask)]
            else:
                left.append(value)
                misses += tried
        if not left:
            return []
        together = _tried([ask for ask in asks if not ask.takes_one], _with_conditions(run, left))
        if together and together[-1].is_met:
            self.met.append(together[-1])
            return []
        fitted = {value.item for match in self.met for value in match.values}
        self.left_over += [value for value in left if value.item in fitted]
        # The first value that is left answers the first of the questions that are left.
        questions = list(dict.fromkeys((id(ask.word), ask.subject) for ask in unmet))
        is_paired = len(questions) == len(left)
        single = [
            miss
            for miss in misses
            if miss.values[0] is left[0] and miss.ask in unmet
            if (
                (id(miss.ask.word), miss.ask.subject) == questions[0] if is_paired else not left[1:]
            )
            if is_paired or not any(ask.subject for ask in unmet)
        ]
        misses = together + single if not left[1:] else together or single
        return _meant(sorted(misses, key=lambda miss: len(self.stray_words(miss.ask))))

    def stray_words(self, ask: Ask) -> list[Word]:
        """Those that this reading of the question does not account for."""
        if ask.source == Source.LINE:
            return []
        if ask.task.method == LAW:  # a law is asked for in a story, whose words are mostly scenery
            return [word for word in self.question.words if word.means("alters", "negates")]
        is_listing = any(map(self._follows_and, self.asks))
        heeded = {id(one.word) for one in self.asks if is_listing or _goes_with(one, ask)}
        asides = self.question.asides
        harmless = (*_HARMLESS, *_HEEDED_BY.get(ask.task.method, ()))
        return [
            word
            for word in self.question.words
            if id(word) not in heeded and not self.reading.descriptions.is_heeded(word)
            if not word.means(*harmless) or (word.means("diverts") and not word.means("filler"))
            if not _names_a_form(word) and not any(word is one for one in asides)
        ]

    def is_mere_mention(self, match: Match) -> bool:
        """Whether the answer's words make it no result, as in "the ways to choose 2 from 5"."""
        known = {w.text for w in (*self.question.words, *self.reading.prose.parts[QUESTION])}

        def is_foreign(word: Word) -> bool:
            is_own = word.text in known or match.ask.task.name in word.named("task:")
            return not is_own and not word.means(*_HARMLESS, "concludes")

        def is_mentioned(item: Item) -> bool:
            prose = self.reading.prose
            if item.passage == IN_WORDS:
                lead = takewhile(lambda word: not word.means(*SAID), prose.parts[item.part])
                return any(map(is_foreign, lead))
            before, rest = prose.sentence(item.passage)
            is_brought = all(word.means(*_BEFORE_A_RESULT) for word in before[:1])
            is_result = item.signs or (is_brought and not any(map(is_foreign, before + rest[:1])))
            return not is_result or bool(first(rest, "but"))

        return any(is_mentioned(one.item) for one in match.values if not one.item.is_boxed)

    def diversion(self, ask: Ask) -> str:
        """A word or a number by which the question may ask for something else."""
        phrase = _noun_phrase(*self.question.around(ask.word))
        known = (
            word.text
            for word in self.stray_words(ask)
            if ask.task.method == LAW or _diverts(word) or word in phrase
        )
        unused = (item.tokens for item in self.unused(ask))
        numbers = (self.reading.shown(one) for one in unused if self.reading.is_closed(one))
        return next(known, "") or next(numbers, "")

    def unused(self, ask: Ask) -> list[Item]:
        """The question's formulas that play no part."""
        if ask.source == Source.LINE:
            return []
        goals = [goal for one in self.asks if one.source == ask.source for goal in one.goals]
        taken = tuple(token for goal in goals for part in goal.slots.values() for token in part)
        used = {fact.source for fact in self.question.engine.bearing_on(taken, self.question.facts)}
        used |= {item for goal in goals for item in goal.used}
        return [item for item in self.question.items if item not in used]

    def doubt(self, match: Match) -> str:
        """Why a result that fits may not be the one that was asked for."""
        if word := self.diversion(match.ask):
            return f"the question says “{word}”, so it may ask for something else"
        if match.ask.source == Source.GUESS and (unused := self.unused(match.ask)):
            return f"the question's ${self.reading.shown(unused[0].tokens)}$ plays no part"
        return ""

    def unanswered(self) -> list[Ask]:
        """What the question also asks, by an "and" or by listing several expressions."""
        met = [match.ask for match in self.met]
        words = {id(ask.word) for ask in self.asks}
        is_listing = len(words) > 1 and any(map(self._follows_and, self.asks))
        several = {id(ask.word) for ask in self.asks if ask.subject}
        return [
            ask
            for ask in self.asks
            if not any(_goes_with(ask, one) and ask.subject == one.subject for one in met)
            if id(ask.word) in several
            or (is_listing and not ask.task.is_plain and ask.task.method not in ("eigen", LAW))
            if not self._has_no_answer(ask)
        ]

    def _has_no_answer(self, ask: Ask) -> bool:
        """An answer need not mention a maximum that does not exist."""
        if ask.task.method not in ("maximum", "minimum") or not self.met:
            return False
        found = ask.judge([self.met[0].values[0]._replace(tokens=NOTHING)], brief=True)
        return bool(found and found.result.is_verified)

    def _follows_and(self, ask: Ask) -> bool:
        before, _ = self.question.around(ask.word)
        lead = [word for word in before if not word.means("article", "asks", "the")]
        return bool(lead and lead[-1].means("and"))

    def other_asks(self, runs: Sequence[Run]) -> Iterator[str]:
        """The tasks that the result fits, though no word names them. A small number fits many."""
        values = [value for run in runs for value in values_of(self.reading, run)]
        is_telling = any(not is_number(v.tokens) or len(v.tokens[-1].text) > 1 for v in values)
        items = {*self.question.items}
        is_short = len(items) < _SHORT and len(self.question.words) < _SHORT**2
        is_telling &= len(items) > 1 or not all(is_number(item.tokens) for item in items)
        for task in tasks().values() if is_telling and is_short else ():
            asks = put(self.question, task, Source.LINE) if task.method in ("", "solve") else []
            for ask in asks[:1]:
                is_whole = items <= ask.goals[0].used and not (ask.takes_one and values[1:])
                if (
                    is_whole
                    and (found := ask.judge(values, brief=True))
                    and found.result.is_verified
                ):
                    yield task.name

    @property
    def cases(self) -> Sequence[tuple[Fact, ...]]:
        """The solutions that were found to be right."""
        return next((match.attempt.cases for match in self.met if match.attempt.cases), ())


def _tried(asks: Sequence[Ask], values: Sequence[Value]) -> list[Match]:
    """Up to the first that is met."""
    found: list[Match] = []
    for ask in asks:
        if not (found and found[-1].is_met) and (attempt := ask.judge(values)):
            found.append(Match(ask, values, attempt))
    return found


def _with_conditions(run: Run, values: list[Value]) -> list[Value]:
    """Beside an inequality, what looks like its condition is one more part of the result."""
    if all(value.item.signs[:1] in ((), ("=",)) for value in values):
        return values
    own = {value.item for value in values}
    beside = (item for item in run.items if item.role == "condition" and item not in own)
    return values + [values[0]._replace(item=item, tokens=item.right) for item in beside]


def _meant(misses: list[Match]) -> list[Match]:
    """Of several readings that fail, one that is undecided speaks for them all."""
    fitting = [
        miss
        for miss in misses
        if not miss.attempt.result.is_ill_shaped and miss.attempt.result.verdict != "definition"
    ]
    named = [m for m in fitting if m.ask.source != Source.GUESS or m.ask.task.method] or fitting
    declared = [miss for miss in misses if miss.ask.source == Source.LINE]
    return sorted(named, key=lambda miss: miss.attempt.rank)[:1] or declared[:1]


def _goes_with(other: Ask, ask: Ask) -> bool:
    """Whether two words ask for one thing. "The derivative of the inverse" is neither's task."""
    names = set(other.word.named("task:")) if other.word else set()
    is_same = bool(other.word and ask.word and other.word.text == ask.word.text)
    return is_same or other.word is ask.word or ask.task.name in names


def _noun_phrase(lead: Sequence[Word], rest: Sequence[Word]) -> list[Word]:
    """The other words of "the infinity norm" or "the mean absolute deviation"."""
    before = list(takewhile(lambda word: not word.means(*_BETWEEN_PHRASES), lead[::-1]))
    after = list(takewhile(lambda word: not word.means(*_BETWEEN_PHRASES, "formula"), rest))
    is_noun = first(lead[: len(lead) - len(before)][-1:], "filler")
    return before + after if is_noun else before[:1]


def _diverts(word: Word) -> bool:
    return word.means("diverts", "negates") or bool(word.named("task:") or word.named("kind:"))


def _names_a_form(word: Word) -> bool:
    """Such as "simplify", which says how to write the result of another task."""
    names = word.named("task:")
    return (
        bool(names) and all(tasks()[name].is_plain for name in names) and not word.means("diverts")
    )
