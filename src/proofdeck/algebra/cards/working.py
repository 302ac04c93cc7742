"""Judges each link of a card's formulas in turn, under what the card has supposed so far."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofdeck.algebra.cards.card import QUESTION, Grade, Ruling
from proofdeck.algebra.cards.faults import NO_IDENTITY, Failure, graded
from proofdeck.algebra.cards.reading.facts import Fact, bearing_on
from proofdeck.algebra.cards.reading.items import NAMING, Item
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    UNKNOWN_FUNCTION,
    has_any,
    is_number,
    name_of,
    operator_of,
    symbols_in,
)
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.slips import Slip
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, tokenize
from proofdeck.algebra.syntax.writing import tokens_of

DEFINITION = Ruling(Result("definition"))
_MODULI = (r"\pmod", r"\mod")
_USUAL_FUNCTIONS = frozenset("fghuv")
_OF_A_LAW = frozenset("pPfFMHID")  # a density, and the other functions that a distribution settles


def links_of(item: Item) -> list[Chain]:
    """Each is in the modulus that its chain ends on."""
    *sides, last = item.chain.sides
    cut = next((n for n, token in enumerate(last) if token.is_op(*_MODULI)), len(last))
    sides.append(last[:cut] or last)
    links = []
    for place, relation in enumerate(item.chain.relations):
        # Two antiderivatives may differ by a constant, so each is compared with the integral.
        integrals = [side for side in sides[: place + 1] if _is_indefinite(side)]
        left = integrals[-1] if integrals else sides[place]
        links.append(Chain((left, sides[place + 1] + last[cut or len(last) :]), (relation,)))
    return links


def _is_indefinite(side: Tokens) -> bool:
    return any(one.is_op(r"\int") and after.text != "_" for one, after in pairwise(side))


class Working:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.engine = reading, reading.engine
        self.facts: list[Fact] = list(reading.described)
        self.rulings: dict[Item, list[Ruling]] = {}  # one for each link
        self.known: dict[Item, list[Fact]] = {}  # the facts under which each was judged
        self.equations: list[Fact] = []  # that the answer asserts, and that are no identities
        self.slips: dict[int, Slip] = {}  # by passage

    def judge(self, part: int) -> None:
        items = self.reading.items_of(part)
        for place, item in enumerate(items):
            beside = self._beside(item, items[place + 1 :])
            names = {fact.name for fact in beside} - {""}
            self.known[item] = [*(fact for fact in self.facts if fact.name not in names), *beside]
            self.rulings[item] = []
            for link in links_of(item) if item.role != "hypothesis" else ():
                self.rulings[item].append(self._link(item, link))
                if self.rulings[item][-1].is_fault:
                    break
            self._learn(item)

    def items_in(self, passage: int) -> list[Item]:
        return [item for item in self.rulings if item.passage == passage]

    def _beside(self, item: Item, later: Sequence[Item]) -> list[Fact]:
        """Its conditions, and what a "where" or "for" after it says."""
        if item.part == QUESTION:
            return []
        closing = [one for one in later if self._explains(one, item)]
        facts = [self.reading.fact_of(chain, item) for chain in item.conditions]
        return list(filter(None, facts + [self.reading.fact_of(one.chain, one) for one in closing]))

    def _explains(self, later: Item, item: Item) -> bool:
        reading = self.reading
        if later.name and later.name == item.name:
            return False
        if later.passage != item.passage:
            is_premise = reading.prose.is_brought_in_by(later.passage, "supposes", directly=True)
            is_premise = reading.is_supposed(later) and (is_premise or not later.name)
            is_premise = is_premise and not reading.is_supposed(item)
            return is_premise and reading.prose.explains(later.passage, item.passage)
        is_used = not item.name and later.name in symbols_in(item.tokens)
        return is_used and later.role == "claim" and reading.has_one_meaning(later.name)

    def _link(self, item: Item, link: Chain) -> Ruling:
        reading, facts = self.reading, self.engine.bearing_on(tokens_of(link), self.known[item])
        if self._only_names(item, link, facts) or not self._is_searched(item, link, facts):
            return DEFINITION
        ruling = self._compared(item, link, facts)
        is_premise = reading.is_supposed(item) and not reading.card.passages[item.passage].is_asked
        is_renamed = item.name and link.sides[0] == item.left and not reading.is_own(item.name)
        if (is_premise or is_renamed) and not (ruling.result.is_verified or ruling.is_fault):
            return DEFINITION
        has_place = (
            ruling.result.verdict == "undecided" and ruling.grade is None and ruling.result.at > 0
        )
        return ruling if has_place else ruling.saying(at=link.relations[0].at)

    def _compared(self, item: Item, link: Chain, facts: list[Fact]) -> Ruling:
        """Under the facts, or failing that under fewer: a value may be meant for one point only."""
        general = [fact for fact in facts if not fact.is_value]
        direct = [f for f in facts if f.is_declaration or f.name in symbols_in(link.sides[0])]
        kinds = [fact for fact in facts if fact.is_declaration]
        result = self.engine.compare(link, facts, may_define=not item.name)
        if result.is_verified or result.verdict == "definition" or result.reason == "domain":
            return Ruling(result)
        others = [some for some in (general, direct, kinds) if some != facts]
        if result.verdict == "refuted" and (earlier := bearing_on(tokens_of(link), self.equations)):
            others += [facts + earlier[-3:], facts + earlier[-1:]]
        for some in others:
            if (
                self.engine.holds(link, some)
                and (found := self.engine.compare(link, some)).is_verified
            ):
                return Ruling(found)
        if result.verdict != "refuted":
            return self._as_a_rule(item, link, facts) or Ruling(result)
        failures = [Failure(self.reading, item, link, facts)]
        if (
            general != facts
            and not failures[0].letters
            and self.engine.letters(link.sides[1], general)
        ):
            failures.append(Failure(self.reading, item, link, general))
        grade, failure = max(
            ((one.grade(result), one) for one in failures), key=lambda pair: pair[0]
        )
        if not grade and failure.letters:
            result = result._replace(message=NO_IDENTITY, hint="")
        elif not grade:
            result = result._replace(
                message=f"the card may mean something else, but {result.message}"
            )
        elif slip := failure.slip or (failure.mend(1) if failure.letters else None):
            self.slips[item.passage] = slip
        return graded(self.reading, item.passage, result, grade)

    def _as_a_rule(self, item: Item, link: Chain, facts: list[Fact]) -> Ruling | None:
        """With any functions for its unknown ones, it may be one slip from a rule of calculus."""
        letters = self.engine.letters(link.sides[0], facts)
        names = sorted({one.removesuffix(UNKNOWN_FUNCTION) for one in letters} & _USUAL_FUNCTIONS)
        if len(names) < 2 or not has_any(tokens_of(link), "'") or self.reading.card.is_strict:
            return None
        facts = facts + [Fact(tokenize(name), "function") for name in names]
        found, failure = self.engine.compare(link, facts), Failure(self.reading, item, link, facts)
        if found.verdict != "refuted" or not (grade := failure.grade(found)) or not failure.slip:
            return None
        self.slips[item.passage] = failure.slip
        return graded(self.reading, item.passage, found, grade)

    def _is_searched(self, item: Item, link: Chain, facts: list[Fact]) -> bool:
        """A given is only if it is arithmetic, carries out an operator, or is an identity."""
        if item.role == "condition":
            return False
        if item.part != QUESTION or any(map(self.reading.is_own, symbols_in(link.sides[0]))):
            return True
        left, right = (self.engine.letters(side, facts) for side in link.sides)
        operator = operator_of(self.engine.tree(link.sides[0], facts))
        is_explicit = not any(name.endswith(UNKNOWN_FUNCTION) for name in left | right)
        if not left | right or (operator not in ("", "statistic") and is_explicit and right):
            return True
        return (
            bool(left)
            and right <= left
            and self.engine.holds(link, [f for f in facts if f.is_declaration])
        )

    def _only_names(self, item: Item, link: Chain, facts: list[Fact]) -> bool:
        """Whether the link gives a name its value, or bounds a name that nothing else explains."""
        (left, right), sign = link.sides, link.relations[0].text
        is_apart = symbols_in(left).isdisjoint(symbols_in(right))
        if sign in (*ORDERS, r"\ne", r"\in"):
            return is_apart and any(self._is_new(side, facts) for side in link.sides)
        if sign not in NAMING:
            return False
        if left != item.left:  # as in `x^2 + 1 = y`, at the end of a chain
            return right == item.right and is_apart and self._is_new(right, facts)
        head = left[0].text if left[-1].kind == Tok.GROUP else ""
        is_settled = head in _OF_A_LAW and any(has_any(fact.tokens, r"\sim") for fact in facts)
        return self._is_new(left, facts) and not (is_settled or item.is_rule)

    def _is_new(self, side: Tokens, facts: list[Fact]) -> bool:
        name = name_of(side)
        if name in CONSTANT_LETTERS:
            return self._is_redefined(name, side)
        stems = symbols_in(side[:1]) | {name}
        is_member = [token.text for token in side[1:2]] == ["_"]
        families = {
            fact.name.partition("_")[0] for fact in facts if fact.name and not fact.is_value
        }
        is_known = any(fact.name in stems for fact in facts if fact.name)
        is_known |= is_member and side[0].text in families
        return bool(name) and not is_known and not any(map(self.reading.is_own, stems))

    def _is_redefined(self, name: str, constant: Tokens) -> bool:
        """As e is for an eccentricity, and π for a proportion or a profit."""
        if not (items := self.reading.values.get(name)):
            return name == r"\pi" and any(item.name == name for item in self.reading.items)
        numbers = (item.right for item in items if is_number(item.right) and item.signs == ("=",))
        usual = self.engine.number(constant) or 1
        return any(abs((self.engine.number(one) or 0) / usual - 1) > 0.1 for one in numbers)

    def _learn(self, item: Item) -> None:
        """What the card supposes or defines is a fact, until it gets another meaning."""
        rulings, reading = self.rulings[item], self.reading
        is_alternative = any(o.role == "or" and o.passage == item.passage for o in reading.items)
        is_denied = item.part != QUESTION and reading.prose.denial(item.passage)
        if not rulings or is_alternative or is_denied or rulings[0].result.is_verified:
            return
        if not (fact := reading.fact_of(item.chain, item)) or rulings[0].is_fault:
            return
        if item.part == QUESTION and fact.name and any(old.name == fact.name for old in self.facts):
            if fact.is_value:  # as in "from x = 0 to x = 2"
                self.facts = [
                    old for old in self.facts if old.name != fact.name or not old.is_value
                ]
            fact = Fact(item.tokens, source=item)
            self.facts += [fact] * any(old.name == item.name for old in self.facts)
        elif fact.name or reading.is_supposed(item):
            self.facts = [old for old in self.facts if not fact.name or old.name != fact.name]
            self.facts.append(fact)
        elif "=" in item.signs:
            self.equations += [
                Fact(tokens_of(link), source=item)
                for link, ruling in zip(links_of(item), rulings, strict=False)
                if ruling.grade == Grade.OPEN
            ]

    def unsettled(self, part: int) -> Iterator[tuple[Item, int, Chain]]:
        """Each link that is neither verified nor at fault, with its place."""
        for item in self.reading.items_of(part):
            for place, (link, ruling) in enumerate(
                zip(links_of(item), self.rulings[item], strict=False)
            ):
                if not ruling.result.is_verified and not ruling.is_fault:
                    yield item, place, link
