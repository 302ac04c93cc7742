"""Holds an equation to the one before it, and a final value to the working that leads to it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from operator import ne

from proofdeck.algebra.cards.card import QUESTION, Grade, Ruling
from proofdeck.algebra.cards.faults import graded, is_contradicted, is_excused
from proofdeck.algebra.cards.reading.facts import Fact, bearing_on, definition
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import has_any, has_decimals, listed, name_of, symbols_in
from proofdeck.algebra.cards.reading.quantities import System
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.slips import find_slip
from proofdeck.algebra.cards.working import Working, links_of
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tokens, spell, walk
from proofdeck.algebra.syntax.writing import fill, related, tokens_of

_LOOKED_BACK = 6  # equations
_FEW_DIGITS = 3  # with a point or a bar counted as one
_ARROWS = {"implies": r"\implies", "iff": r"\iff"}


def judge_inferences(working: Working, part: int) -> None:
    """Those that an arrow states, and on a card of steps, those between any two equations."""
    reading = working.reading
    stated = [item for item in reading.items_of(part) if item.signs and item.role != "condition"]
    if reading.card.is_derivation:
        stated = [item for item in reading.items_of(QUESTION) if item.signs][-1:] + stated
    for earlier, later in pairwise(stated):
        is_arrow = later.role in _ARROWS and later.passage == earlier.passage
        is_choice = any(
            one.role == "or" and one.passage in (earlier.passage, later.passage) for one in stated
        )
        rulings = working.rulings[later]
        is_open = (
            len(rulings) == 1 and not rulings[0].result.is_verified and not rulings[0].is_fault
        )
        if (is_arrow or reading.card.is_derivation) and is_open and not is_choice:
            rulings[0] = _inference(working, earlier, later) or rulings[0]


def _inference(working: Working, earlier: Item, later: Item) -> Ruling | None:
    reading, engine = working.reading, working.engine
    facts = [fact for fact in working.known[earlier] if _is_lasting(fact)]
    premise, arrow = tokens_of(links_of(earlier)[-1]), fill(_ARROWS.get(later.role, r"\implies"))

    def follows(one: Tokens, other: Tokens, brief: bool = False) -> Result:
        return engine.formula((*one, *arrow, *other), facts, brief)

    def follows_with(side: Tokens) -> Result:
        return follows(premise, tokens_of(related(later.left, later.signs[0], side)), True)

    result = follows(premise, later.tokens)
    if result.is_verified:
        return Ruling(result)
    is_alike = engine.letters(premise, facts) == engine.letters(later.tokens, facts)
    if result.verdict != "refuted" or not is_alike or has_decimals(later.tokens):
        return None
    if later.role != "iff" and follows(later.tokens, premise, True).is_verified:
        return None  # the card may narrow the solutions for a reason that its words give
    if slip := find_slip(later.right, (), follows_with):
        working.slips[later.passage] = slip
    message = f"it does not follow from `{reading.shown(premise)}`: {result.message}"
    result = result._replace(message=message, at=later.chain.relations[0].at)
    is_certain = slip or reading.card.is_derivation
    return graded(reading, later.passage, result, Grade.REFUTED if is_certain else Grade.SUSPECT)


def _is_lasting(fact: Fact) -> bool:
    """A value that the answer gives may be the very thing that is being derived."""
    is_given = fact.is_value and fact.source is not None and fact.source.part == QUESTION
    return fact.is_declaration or fact.is_function or is_given


def against_equations(working: Working, result: Item) -> Ruling | None:
    """An expression that is said to come to a number, where the working leaves it another."""
    reading, engine, link = working.reading, working.engine, links_of(result)[-1]
    if link.relations[0].text != "=" or has_decimals(link.sides[1]) or name_of(link.sides[0]):
        return None
    if working.rulings[result][-1].result.is_verified or not reading.is_closed(link.sides[1]):
        return None
    if reading.is_closed(link.sides[0]) or reading.qualifier:
        return None
    earlier = [fact for fact in working.equations if fact.source is not result]
    earlier, known = bearing_on(link.sides[0], earlier), working.known[result]
    for count in range(min(len(earlier), 3) + 1):
        facts = known + earlier[len(earlier) - count :]
        found = engine.compare(link, facts)
        if found.is_verified:
            return None
        if found.verdict == "refuted" and is_contradicted(engine, link, facts):
            message = f"under the equations before it, {found.message}"
            found = found._replace(message=message, hint="", at=link.relations[0].at)
            return graded(reading, result.passage, found, Grade.SUSPECT)
    return None


def against_last_values(reading: Reading, result: Item) -> Ruling | None:
    """A result that the working never reaches, but ends close to, was probably miscopied."""
    items = [item for item in reading.items if item is not result]
    before = [item for item in items if item.part == result.part and item.passage <= result.passage]
    stated = _digits_of(reading, result.right)
    sides = {_digits_of(reading, side) for item in items for side in item.chain.sides}
    if not stated or stated in sides or result.signs[1:]:
        return None
    is_new = all(stated != token.text for item in items for token in walk(item.tokens))
    for item in [one for one in before if one.signs][::-1][:2]:
        worked = _digits_of(reading, item.right)
        is_long = len(worked) == len(stated) >= _FEW_DIGITS
        is_unsolved = bool(symbols_in(item.left)) and not name_of(item.left)
        is_near = result.is_boxed and is_new and not is_unsolved and _is_beside(worked, stated)
        if is_near or (is_long and sum(map(ne, worked, stated)) == 1):
            message = f"the working ends on `{reading.shown(item.right)}`, and never reaches this"
            found = Result("refuted", message, at=result.right[0].at)
            return graded(reading, result.passage, found, Grade.SUSPECT)._replace(is_implied=True)
    return None


def _is_beside(worked: str, stated: str) -> bool:
    """Further than rounding or counting an end explains, but of the same size."""
    if not (worked.isdigit() and stated.isdigit()):
        return False
    low, high = sorted((int(worked), int(stated)))
    return low + 1 < high < 1.5 * low


def _digits_of(reading: Reading, side: Tokens) -> str:
    """Of a number or a fraction, with its point or its bar; "" for anything else."""
    plain = spell(reading.quantities.in_system(side, System.NONE)).lstrip("-")
    found = re.fullmatch(
        r"\\frac\{(\d+)\}\{(\d+)\}|(\d+)/(\d+)|([\d.]+)(?:\\times10.{1,6})?", plain
    )
    return "/".join(filter(None, found.groups())) if found else ""


def against_working(working: Working, result: Item) -> Ruling | None:
    """The value of an unknown has to meet one of the equations that have no other."""
    reading, engine, name = working.reading, working.engine, result.name
    if not name or not reading.is_closed(result.right) or result.signs[-1] != "=":
        return None
    if reading.prose.says("digit"):  # letters side by side may then be a numeral
        return None
    others = (fact for fact in working.known[result] if fact.name != name)
    facts = [f for f in others if f.is_declaration or (f.name and reading.has_one_meaning(f.name))]
    equations = [
        link
        for item in reading.items[: reading.items.index(result)]
        if _is_about(working, item, result)
        for link, ruling in zip(links_of(item), working.rulings[item], strict=False)
        if link.relations[0].text == "=" and not ruling.result.is_verified
        if not has_any(tokens_of(link), r"\pm")
        if engine.letters(link.sides[0], facts) | engine.letters(link.sides[1], facts) == {name}
    ]
    for value in listed(result.right):
        known = [*facts, definition(result.left, value)]
        failures = [(link, engine.compare(link, known)) for link in equations[::-1][:_LOOKED_BACK]]
        if failures and all(_fails(working, link, found, known, value) for link, found in failures):
            link, found = failures[0]
            message = f"it does not satisfy `{reading.shown(tokens_of(link))}`: {found.message}"
            is_final = reading.has_one_meaning(name) or result.is_boxed
            found = found._replace(message=message, hint="", at=value[0].at)
            return graded(
                reading, result.passage, found, Grade.REFUTED if is_final else Grade.SUSPECT
            )
    return None


def _is_about(working: Working, item: Item, result: Item) -> bool:
    """Not if it only defines the unknown, in the question, or gives it another value."""
    is_naming = item.name == result.name and (
        item.part == QUESTION or working.reading.is_closed(item.right)
    )
    is_before = item.part in (QUESTION, result.part) and item in working.rulings
    return is_before and result.name in symbols_in(item.tokens) and not is_naming


def _fails(
    working: Working, link: Chain, result: Result, facts: Sequence[Fact], value: Tokens
) -> bool:
    if result.verdict != "refuted" or result.is_ill_shaped:
        return False
    rounded = related(link.sides[0], "=", (*link.sides[1], *fill(r"\cdot 1.0")))
    is_inexact = has_decimals(value + tokens_of(link))
    return not is_excused(working.reading, rounded if is_inexact else link, facts, False)
