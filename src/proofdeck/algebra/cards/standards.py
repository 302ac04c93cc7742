"""Compares the definitions that a card shows with the library's."""

from collections.abc import Collection

from proofdeck.algebra.cards.card import ANSWER, EXTRA, QUESTION, Grade, Ruling
from proofdeck.algebra.cards.faults import graded
from proofdeck.algebra.cards.reading.engine import failure
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.working import Working
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.definitions.comparison import DEFINING, compare
from proofdeck.algebra.definitions.naming import unknown_name


def judge_standards(working: Working, results: Collection[Item]) -> dict[Item, Ruling]:
    """For each formula that only names something, and each bare result."""
    reading = working.reading
    name = next(reversed(reading.card.said("is")), "")
    if name and unknown_name(name):
        return {}  # the line itself is at fault
    by_passage: dict[int, list[Item]] = {}
    for item, rulings in working.rulings.items():
        if _may_be_standard(reading, item, rulings, item in results):
            by_passage.setdefault(item.passage, []).append(item)
    found: dict[Item, Result] = {}
    for passage, items in by_passage.items():
        later = [one for item in items for one in working.rulings[item][1:]]
        is_unsettled = not all(one.result.is_verified for one in later)
        whole = _compared(reading, passage, name, True) if is_unsettled else None
        if whole and whole.is_verified:  # every link has been judged
            working.rulings |= {item: [Ruling(whole)] * len(item.signs) for item in items}
        if result := whole or _compared(reading, passage, name, False):
            found |= dict.fromkeys(items, result)
    if name and any(result.is_verified for result in found.values()):
        # The `is` line has found its formula, and the others are about other things.
        is_answered = any(one.is_verified and item.part == ANSWER for item, one in found.items())
        kept = ("proved", "tested") if is_answered else ("proved", "tested", "refuted")
        found = {item: one for item, one in found.items() if one.verdict in kept}
    return {item: _ruling(reading, item, result, bool(name)) for item, result in found.items()}


def _may_be_standard(reading: Reading, item: Item, rulings: list[Ruling], is_result: bool) -> bool:
    if item.role == "condition" or any(one.is_fault for one in rulings):
        return False
    if not item.signs:
        return is_result and not item.is_mention and not reading.is_closed(item.tokens)
    is_sought = bool(item.name and reading.card.said("is")) and not reading.is_closed(item.right)
    is_open = bool(rulings) and not rulings[0].result.is_verified
    return item.signs[0] in DEFINING and (is_open or is_sought)


def _ruling(reading: Reading, item: Item, result: Result, is_declared: bool) -> Ruling:
    if result.verdict != "refuted":
        return Ruling(result)
    if is_declared:
        return Ruling(result, grade=Grade.REFUTED)
    return graded(reading, item.passage, result, Grade.REFUTED)


def _compared(reading: Reading, number: int, name: str, whole: bool) -> Result | None:
    """Outside the answer, the question's words can verify a formula but not refute it."""
    tex, part, *_ = reading.card.passages[number]
    try:
        result = compare(tex, reading.card.lines, reading.question_text, name, whole=whole)
        if not result or part not in (QUESTION, EXTRA) or result.is_verified:
            return result
        return compare(tex, reading.card.lines, whole=whole)
    except Exception as error:  # which costs this formula alone
        return failure(error)
