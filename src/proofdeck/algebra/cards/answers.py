"""Judges one answer: its working, its tie to the question, and what is left unverified."""

from collections.abc import Iterator
from itertools import takewhile

from proofdeck.algebra.cards.card import ANSWER, EXTRA, IN_WORDS, QUESTION, Grade, Ruling
from proofdeck.algebra.cards.inferences import (
    against_equations,
    against_last_values,
    against_working,
    judge_inferences,
)
from proofdeck.algebra.cards.misses import Miss
from proofdeck.algebra.cards.parts import lettered_parts
from proofdeck.algebra.cards.reading.facts import Fact, bearing_on
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import has_any, operator_of, symbols_in
from proofdeck.algebra.cards.reading.prose import first
from proofdeck.algebra.cards.results import (
    final_runs,
    is_restated,
    runs_of,
    said_in_words,
    values_of,
)
from proofdeck.algebra.cards.tasks.asks import Ask, Source, asks_of
from proofdeck.algebra.cards.tasks.question import Question
from proofdeck.algebra.cards.ties import Match, Tie
from proofdeck.algebra.cards.working import Working
from proofdeck.algebra.check.chain import worst
from proofdeck.algebra.syntax.tokens import spell
from proofdeck.algebra.syntax.tree import Node
from proofdeck.algebra.syntax.writing import tokens_of

_WORKED = (Node.ADD, Node.MUL, Node.DOT, Node.CROSS, Node.DIV, Node.NUMBER)
_MAX_CASES = 4


class Answer:
    """The answer of a card, or one of its options."""

    def __init__(self, working: Working, part: int, premises: list[Fact]) -> None:
        self.working, self.part, self.reading = working, part, working.reading
        reading = self.reading
        working.facts, working.equations = list(premises), []
        working.judge(part)
        judge_inferences(working, part)
        self.items = reading.items_of(part)
        self.implied: dict[Item, Ruling] = {}  # what a task or the library makes of a result
        self.obstacle = ""  # why a result that fits is not surely the one that was asked for
        self.runs = runs_of(reading, self.items)
        self.final = final_runs(reading, self.runs)
        facts = [*premises, *self._own_premises(premises)]
        question = Question(
            reading, reading.prose.parts[QUESTION], reading.items_of(QUESTION), facts
        )
        is_explanation = part == ANSWER and bool(reading.card.marked)  # of a choice
        asks = [] if is_explanation else asks_of(question)
        said = said_in_words(reading, part) if asks else []
        parts = [] if is_explanation else lettered_parts(question, part)
        runs = ([], []) if parts else (said + self.runs, said or self.final)
        self.tie = Tie(question, asks, *runs)
        self.is_tied = all(list(map(self._take, parts or [self.tie])))  # each part is judged
        self._tie_sentences()
        if not self.is_tied:
            self._hold_to_working()

    def _own_premises(self, premises: list[Fact]) -> list[Fact]:
        """What the answer supposes, or sets beside its result. A value is of one case only."""
        working = self.working
        supposed = [f for f in working.facts if f.source and self.reading.is_supposed(f.source)]
        known = (f for run in self.final for item in run.items for f in working.known[item])
        beside = [fact for fact in known if fact not in working.facts]
        results = {item.name for run in self.final for item in run.items if not run.is_bare} - {""}
        own = (fact for fact in supposed + beside if fact.name not in results)
        return [fact for fact in own if fact not in premises and not fact.is_value]

    def _take(self, tie: Tie) -> bool:
        """Records its rulings, and tells whether the answer has what is asked and nothing amiss."""
        for match in tie.met:
            self._cover(match)
            self.obstacle = self.obstacle or tie.doubt(match)
        for ask in tie.unanswered()[:1] if tie.met and not self.obstacle else ():
            self.obstacle = f"no result is tied to the question's “{ask.wording}”"
        for value in tie.left_over[:1] if not self.obstacle else ():
            self.obstacle = f"nothing ties ${self.reading.shown(value.tokens)}$ to the question"
        is_amiss = [self._blame(tie, one) for one in tie.missed if not self._is_overruled(tie, one)]
        self._try_cases(tie)
        return bool(tie.met) and not any(is_amiss)

    def _is_overruled(self, tie: Tie, match: Match) -> bool:
        """A result that holds, and says what it is about, outweighs a loose reading."""
        is_loose = match.ask.source == Source.GUESS or bool(tie.stray_words(match.ask))
        items = [value.item for value in match.values]
        rulings = [one for item in items for one in self.working.rulings.get(item, ())]
        holds = all(item.signs for item in items) and all(r.result.is_verified for r in rulings)
        return is_loose and holds and all(map(self._is_addressed, items))

    def _blame(self, tie: Tie, match: Match) -> bool:
        miss = Miss(tie, match)
        ruling, slip = miss.ruling(), miss.slip
        item = next(
            (v for v in match.values if slip and v.tokens == slip.old), match.values[-1]
        ).item
        if ruling.grade == Grade.REFUTED and any(met.ask is match.ask for met in tie.met):
            # The answer has given the right result, and may have gone on to something else.
            lead, _ = self.reading.prose.sentence(item.passage)
            is_remark = item.signs or not all(word.senses for word in lead)
            grade = Grade.OPEN if is_remark else Grade.SUSPECT
            ruling = ruling._replace(grade=grade).as_("undecided")
        is_telling = ruling.is_fault or ruling.result.reason or ruling.result.remedy
        if is_telling or match.ask.source != Source.GUESS:
            self.implied[item] = ruling
        if slip and ruling.is_fault:
            self.working.slips[item.passage] = slip
        return ruling.is_fault or not item.signs

    def _cover(self, match: Match) -> None:
        """A result that fits settles the link that gives it its name."""
        attempt = match.attempt
        for item in dict.fromkeys(value.item for value in match.values):
            earlier, result = self.implied.get(item), attempt.result
            if earlier and earlier.result.is_verified:
                result = worst([earlier.result, result])
            claims = (earlier.tex if earlier else "", self.reading.shown(attempt.claim))
            shown = r", \quad ".join(dict.fromkeys(filter(None, claims)))
            ruling = Ruling(result._replace(at=-1), shown, is_implied=True)
            self.implied[item] = ruling
            rulings = self.working.rulings.get(item, [])
            is_set = not item.name or (not attempt.cases and item.right[0].text[-1:] in ")]")
            count = len(rulings) if attempt.reads_labels and is_set else 1
            for place, own in enumerate(rulings[:count]):
                is_open = not own.is_fault and not own.result.is_verified
                if is_open and (attempt.reads_labels or self._is_label(item)):
                    rulings[place] = ruling

    def _is_label(self, item: Item) -> bool:
        """Whether its left side says what the result is, and is no piece of working."""
        tree = self.reading.engine.tree(item.left)
        return not self.reading.is_closed(item.left) and (not tree or tree.op not in _WORKED)

    def _try_cases(self, tie: Tie) -> None:
        """An equation of the working has to hold at each solution."""
        cases = tie.cases[:_MAX_CASES]
        names = {name for case in cases for f in case for name in [f.name, *symbols_in(f.subject)]}
        for item, place, link in list(self.working.unsettled(self.part)):
            if not names.isdisjoint(symbols_in(tokens_of(link))):
                known = self.working.known[item]
                facts = [fact for fact in known if fact.name not in names and not fact.is_equation]
                result = worst([self.reading.engine.compare(link, [*facts, *one]) for one in cases])
                if result.is_verified:
                    self.working.rulings[item][place] = Ruling(result)

    def _tie_sentences(self) -> None:
        """ "The derivative of A is B" asks and answers in one."""
        for run in (one for one in self.runs if one.is_bare and one.items[0] not in self.implied):
            result = run.items[0]
            lead, _ = self.reading.prose.sentence(result.passage)
            items = [item for item in self.items if any(w.passage == item.passage for w in lead)]
            clause = {word.passage for word in takewhile(lambda word: word.text != ",", lead)}
            items = [item for item in items if item.signs or item.passage in clause]
            if items and first(lead[:1], "copula") and any(word.named("task:") for word in lead):
                question = Question(self.reading, lead[::-1], items, self.working.known[result])
                tie = Tie(question, asks_of(question), [run], [run])
                self.is_tied |= self._take(tie) and not self.reading.prose.parts[QUESTION]
                used = (item for match in tie.met for goal in match.ask.goals for item in goal.used)
                self.implied |= {item: self.implied[result] for item in used if not item.signs}

    def _hold_to_working(self) -> None:
        for item in (item for run in self.final for item in run.items):
            rulings = self.working.rulings[item]
            if any(one and one.is_fault for one in (*rulings, self.implied.get(item))):
                continue
            if item.signs and not rulings[0].result.is_verified:
                rulings[0] = against_working(self.working, item) or rulings[0]
            if item.signs and item.is_boxed:
                rulings[-1] = against_equations(self.working, item) or rulings[-1]
            is_open = not any(one.is_fault or one.result.is_verified for one in rulings)
            is_final = item.is_boxed or (not item.signs and item is self.items[-1])
            if is_open and is_final and (ruling := against_last_values(self.reading, item)):
                self.implied[item] = ruling

    def results(self) -> set[Item]:
        return {value.item for run in self.final for value in values_of(self.reading, run)}

    def take_standards(self, found: dict[Item, Ruling]) -> None:
        """A law's form does not tie a result that is a number: the question's own have to fit."""
        for item in (one for one in self.results() if one in found):
            earlier, ruling = self.implied.get(item), found[item]
            is_worked_out = item.signs[1:] and self.reading.is_closed(item.right)
            is_settled = earlier and (earlier.is_fault or earlier.result.is_verified)
            if not is_settled and not (is_worked_out and earlier):
                self.implied[item] = ruling
                self.is_tied |= ruling.result.is_verified

    @property
    def stands_alone(self) -> bool:
        """Whether its formulas need no tie: they are general, or their own question."""
        card, results = self.reading.card, self.results()
        if not results or not all(item.signs for item in results):
            return False
        if "statement" in card.said("asks") or not card.words[QUESTION].strip():
            return True
        is_put = any(map(self._is_put, self.tie.asks))
        return all(self._is_addressed(i) or (not is_put and self._is_general(i)) for i in results)

    def _is_put(self, ask: Ask) -> bool:
        """Whether a word names the task, or "find" comes straight before its subject."""
        befores = (self.reading.prose.before(i.passage) for i in ask.goals[0].used if not i.signs)
        leads = (
            [word for word in words if not word.means("copula", "filler")] for words in befores
        )
        return ask.source != Source.GUESS or any(first(lead[:1], "asks") for lead in leads)

    def _is_addressed(self, item: Item) -> bool:
        """Whether the question shows its left side, or the card's lines say what it is about."""
        reading = self.reading
        if reading.card.said("answer") or item.passage == IN_WORDS:
            return False
        shown = (one.left for one in reading.items_of(QUESTION) if not one.signs)
        premises = [fact for fact in reading.engine.own_facts if not fact.kind]
        return (
            reading.card.passages[item.passage].is_asked
            or item.left in shown
            or any(
                not symbols_in(fact.tokens).isdisjoint(symbols_in(item.tokens)) for fact in premises
            )
            or any(map(reading.is_own, symbols_in(item.left) | {item.name}))
        )

    def _is_general(self, item: Item) -> bool:
        """Whether it is an identity, which holds apart from the question's numbers."""
        reading, engine = self.reading, self.reading.engine
        facts = engine.bearing_on(item.tokens, self.working.known[item])
        sources = [(fact, fact.source) for fact in facts if fact.source]
        if any(
            fact.name and (source.part == QUESTION or fact.is_value) for fact, source in sources
        ):
            return False
        if any(engine.letters(side, facts) for side in item.chain.sides):
            has_numbers = any(
                source.part == QUESTION
                and (
                    r"\sim" in source.signs
                    or (fact.is_equation and reading.is_closed(source.right))
                )
                for fact, source in sources
            )
            return not (reading.is_closed(item.right) and (item.name or has_numbers))
        # A fact such as e^{iπ} = −1 under a title; not the arithmetic of a word problem.
        words = reading.prose.parts[QUESTION]
        is_title = not first(words, "formula", "asks", "diverts") and all(
            w.text != "?" for w in words
        )
        is_conversion = all(map(reading.quantities.is_quantity, item.chain.sides))
        is_fact = (
            is_conversion or operator_of(engine.tree(item.left)) or has_any(item.left, "e", "i")
        )
        return is_title and bool(is_fact or all(word.senses for word in words))

    def gaps(self) -> Iterator[tuple[Item, Ruling | None]]:
        """What is taken on trust. A bare expression has no ruling."""
        for item in self.items:
            ruling = self.implied.get(item)
            if ruling and not ruling.result.is_verified:
                yield item, ruling
            elif not item.signs and not ruling and not self._is_quoted(item):
                yield item, None
            elif not self._is_premise(item) and not is_restated(self.reading, item):
                yield from (
                    (item, r) for r in self.working.rulings[item] if not r.result.is_verified
                )
        for item in self.reading.items_of(EXTRA) if self.part == ANSWER else ():
            rulings = self.working.rulings.get(item, [])
            yield from ((item, one) for one in rulings if one.result.verdict == "undecided")

    def _is_quoted(self, item: Item) -> bool:
        """Whether a sentence only points at it, as "divide by 2" does, and claims nothing of it."""
        question = self.reading.items_of(QUESTION)
        if item.is_mention or any(item.tokens == one.tokens for one in question):
            return True
        is_stated = item in self.results() or self.reading.prose.is_brought_in_by(
            item.passage, "copula"
        )
        others = (one for one in (*question, *self.items) if one.signs or one.part == QUESTION)
        return not is_stated and any(spell(item.tokens) in spell(one.tokens) for one in others)

    def _is_premise(self, item: Item) -> bool:
        """A condition, or a definition that the answer supposes and goes on to use."""
        is_result = item in self.results() and item.role != "condition"
        if is_result or not self.reading.is_supposed(item):
            return False
        others = tuple(token for one in self.items if one is not item for token in one.tokens)
        fact = self.reading.fact_of(item.chain, item)
        return not (item.name or "=" in item.signs) or bool(fact and bearing_on(others, [fact]))
