"""Judges a formula whole: one that has no links, or whose links leave it unsettled."""

from proofdeck.algebra.cards.card import QUESTION, Grade, Ruling
from proofdeck.algebra.cards.reading.facts import Fact
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import has_any, symbols_in
from proofdeck.algebra.cards.working import DEFINITION, Working
from proofdeck.algebra.check.formula import MAX_RELATIONS
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.syntax.statements import may_state_relation
from proofdeck.algebra.syntax.tokens import Tokens, tokenize

_LOGIC = ("implies", "iff", "exists", r"\to")


def judge_whole(working: Working, number: int) -> Ruling | None:
    """None leaves it to its links. Otherwise they get this ruling too."""
    reading, items = working.reading, working.items_in(number)
    passage, tokens = reading.card.passages[number], reading.formulas[number]
    stated = [item for item in items if item.signs]
    if passage.exemption == "ignore":
        return Ruling(Result("skipped"))
    if any(item.role == "hypothesis" for item in items):
        return DEFINITION
    if not stated and (not may_state_relation(passage.tex) or _has_open_end(items, tokens)):
        return None
    links = [ruling for item in stated for ruling in working.rulings[item]]
    is_too_long = sum(len(item.signs) for item in stated) > MAX_RELATIONS
    is_settled = all(ruling.result.is_verified for ruling in links) and not is_too_long
    is_compound = len(stated) > 1 or any(token.text in _LOGIC for token in tokens)
    if stated and (is_settled or not (reading.card.is_strict or is_compound)):
        return None
    facts = working.known[stated[0]] if stated else working.facts
    is_given = passage.part == QUESTION and links == [DEFINITION] and not passage.exemption
    if is_given and not is_compound and _is_explained(working, stated, facts):
        return None
    is_certain = reading.card.is_strict or bool(passage.exemption)
    if stated and not (is_certain or is_too_long) and _fails_at_once(working, number, facts):
        return None  # which its links have said already
    result = _result(working, number, facts if stated or passage.exemption else [])
    if (
        result.is_verified
        and not any(r.is_fault for r in links)
        and not _only_names(working, stated)
    ):
        for item in stated:
            rulings = working.rulings[item]
            rulings[:] = [one if one.result.is_verified else Ruling(result) for one in rulings]
        return Ruling(result)
    ruling = Ruling(result, grade=Grade.REFUTED if result.verdict == "refuted" else None)
    if not stated or is_too_long:
        return ruling if is_certain or not ruling.grade else Ruling(result).as_("undecided")
    is_failed = is_certain and result.verdict in ("refuted", "undecided")
    if not is_failed or _is_explained(working, stated, facts):
        return None
    working.rulings |= {item: [ruling] * len(item.signs) for item in stated}
    return ruling


def _has_open_end(items: list[Item], tokens: Tokens) -> bool:
    """As `≈ 3` has."""
    return bool(items) and len(items[0].tokens) == len(tokens) - 1 and tokens[0] != items[0].left[0]


def _fails_at_once(working: Working, number: int, facts: list[Fact]) -> bool:
    tokens = working.reading.formulas[number]
    found = (working.engine.formula(tokens, some, brief=True) for some in ([], facts))
    return all(one.verdict == "refuted" and not one.is_ill_shaped for one in found)


def _result(working: Working, number: int, facts: list[Fact]) -> Result:
    """Under the card's own lines, and failing that under what it supposes too."""
    engine, passage = working.engine, working.reading.card.passages[number]
    if not (tokens := working.reading.formulas[number]):
        return engine.written(passage.tex)
    result = engine.formula(tokens, [])
    is_final = result.is_verified or (result.verdict == "refuted" and passage.exemption)
    if is_final or not engine.bearing_on(tokens, facts):
        return result
    supposed = engine.formula(tokens, facts)
    return result if supposed.is_ill_shaped else supposed  # a size that words gave may be wrong


def _only_names(working: Working, stated: list[Item]) -> bool:
    """Whether a chain opens with a name, which nothing in the chain can verify."""
    chains = (item for item in stated if item.name and item.signs[1:])
    return any(not working.rulings[item][0].result.is_verified for item in chains)


def _is_explained(working: Working, stated: list[Item], facts: list[Fact]) -> bool:
    """Whether its links were read in a way that the formula alone cannot be."""
    reading, number = working.reading, stated[0].passage
    tokens = reading.formulas[number]
    links = [ruling for item in stated for ruling in working.rulings[item]]
    is_reread = tokens != tokenize(reading.card.passages[number].tex)  # it has units, or long names
    if all(ruling.result.is_verified or ruling == DEFINITION for ruling in links):
        part = stated[0].part  # a premise is there for something else that the card says
        has_more = any(o.passage != number and not o.is_mention for o in reading.items_of(part))
        is_premise = any(map(reading.is_supposed, stated)) and (part == QUESTION or has_more)
        is_own = any(map(reading.is_own, symbols_in(stated[0].left)))
        if not is_own and (is_premise or is_reread or any(one.is_implied for one in links)):
            return True
    has_values = bool(working.engine.bearing_on(tokens, facts))
    is_rounded = has_values and any(ruling.result.reason == "rounding" for ruling in links)
    is_unsure = is_reread or is_rounded or has_any(tokens, r"\%")
    return is_unsure and all(ruling.grade is None for ruling in links)
