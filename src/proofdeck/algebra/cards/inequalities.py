"""Judges the range that an answer gives as the solution of an inequality."""

import re
from itertools import combinations

from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.facts import Fact, definition
from proofdeck.algebra.cards.names import listed, symbols_in
from proofdeck.algebra.cards.reading import Reading
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.cards.writing import related, steps_of, tex_of, tokens_of
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import Chain, chain_of, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, tokenize, walk

_CONSTANTS = {"e", r"\pi"}
_GRID = [*map(str, range(-12, 13)), "-1/2", "1/2", "-1000", "1000"]
_Range = list[list[Chain]]  # alternatives, each of steps that hold together


def judge_range(reading: Reading, problem: list[Chain], part: int) -> dict[int, Ruling]:
    """Both are tried at each end of the range, on either side of it, and on a grid."""
    facts = [
        fact
        for fact in reading.facts
        if fact.name and fact.source in reading.card.numbers_in(QUESTION)
    ]
    letters = frozenset[str]().union(*(symbols_in(tokens_of(one)) for one in problem)) - _CONSTANTS
    if len(letters) != 1 or any(
        t.text in ("sin", "cos", "tan") for c in problem for t in walk(tokens_of(c))
    ):
        return {}
    unknown = tokenize(min(letters))
    numbers, answer = _stated_range(reading, part, unknown)
    if (
        not answer
        or re.search("integer|natural|whole|positive", reading.prose.text)
        or min(letters) in "nk"
    ):
        return {}
    ends = [
        tex_of(side) for steps in answer for step in steps for side in step.sides if side != unknown
    ]
    points = [*ends, *(f"{end} {sign} 1/1000" for end in ends for sign in "+-"), *_GRID]
    points += [rf"\frac{{{one} + ({other})}}{{2}}" for one, other in combinations(ends, 2)]
    asked = [step for chain in problem for step in steps_of(chain)]
    shown = r" \text{ and } ".join(tex_of(tokens_of(chain)) for chain in problem)
    tex = rf"{shown} \iff " + r" \text{ or } ".join(
        r" \text{ and } ".join(tex_of(tokens_of(s)) for s in steps) for steps in answer
    )
    result, agreed = None, 0
    for point in dict.fromkeys(points):
        here = [*facts, definition(unknown, tokenize(point))]
        meets = _all_hold(reading, asked, here)
        is_in = [_all_hold(reading, steps, here) for steps in answer]
        if meets is not None and None not in is_in and meets != any(is_in):
            relation = (
                "satisfies it, but is left out" if meets else "is included, but does not satisfy it"
            )
            result = Result("refuted", f"`{tex_of(unknown)} = {point}` {relation}")
            break
        agreed += meets is not None and None not in is_in
    if result is None:
        result = Result(
            "tested", f"both agree at {agreed} points, the ends of the range among them"
        )
    if (result.verdict == "refuted" and any(map(reading.prose.is_denied, numbers))) or (
        agreed < 4 and is_verified(result)
    ):
        return {}
    return dict.fromkeys(
        numbers[-1:] if result.verdict == "refuted" else numbers,
        Ruling(result, tex, is_implied=True),
    )


def _all_hold(reading: Reading, steps: list[Chain], facts: list[Fact]) -> bool | None:
    """None, where a side has no value."""
    zero = tokenize("0")
    differences = (
        related(
            tokenize(f"({tex_of(s.sides[0])}) - ({tex_of(s.sides[1])})"), s.relations[0].text, zero
        )
        for s in steps
    )
    results = [reading.trials.step(step, facts, brief=True) for step in differences]
    if all(is_verified(one) or one.verdict == "refuted" for one in results):
        return all(map(is_verified, results))
    return None


def _stated_range(reading: Reading, part: int, unknown: Tokens) -> tuple[list[int], _Range]:
    """The last run of formulas that bound the unknown by numbers."""
    numbers: list[int] = []
    answer: _Range = []
    for number in reading.card.numbers_in(part):
        stages = split(reading.formulas[number], Tok.CONNECTIVE, "implies", "iff")
        rows = [row for row in split(stages[-1], Tok.ROW) if row] or [()]
        found = _range_in(tuple(t for t in rows[-1] if t.kind not in (Tok.CELL, Tok.GAP)), unknown)
        joint = reading.prose.before(number).strip(" ,\n")
        if reading.card.passages[number].exemption == "ignore" or (
            not found and joint in ("or", "and")
        ):
            return [], []
        if found and numbers[-1:] == [number - 1] and joint in ("or", "and", ""):
            if (joint != "or" and len(answer) + len(found) > 2) or not joint:
                return [], []
            numbers.append(number)
            answer = answer + found if joint == "or" else [answer[0] + found[0]]
        elif found:
            numbers, answer = [number], found
    return numbers, answer


def _range_in(tokens: Tokens, unknown: Tokens) -> _Range:
    """From `-2 < x < 3`, `x < 1 \\text{ or } x > 4` or `x \\in (-\\infty, 1] \\cup (4, 5)`."""
    sets = split(trimmed(tokens), Tok.RELATION, r"\in")[-1]
    intervals = split(sets, Tok.OP, r"\cup")
    if all(
        len(one) == 1 and one[0].kind == Tok.GROUP and len(listed(one[0].parts[0])) == 2
        for one in intervals
    ):
        return [
            _interval(one[0].text, listed(one[0].parts[0]), unknown)
            for one in intervals
            if one[0].text[0] in "(["
        ]
    found = [
        [
            step
            for both in split(either, Tok.CONNECTIVE, "and")
            for step in steps_of(chain_of(trimmed(both)))
        ]
        for either in split(tokens, Tok.CONNECTIVE, "or")
    ]
    is_range = all(found) and all(
        step.relations[0].text in (*ORDERS, r"\ne")
        and unknown in step.sides
        and all(side == unknown or (side and symbols_in(side) <= _CONSTANTS) for side in step.sides)
        for steps in found
        for step in steps
    )
    return found if is_range else []


def _interval(brackets: str, ends: list[Tokens], unknown: Tokens) -> list[Chain]:
    lower = related(ends[0], r"\le" if brackets[0] == "[" else "<", unknown)
    upper = related(unknown, r"\le" if brackets[1] == "]" else "<", ends[1])
    return [
        step for step, end in zip((lower, upper), ends, strict=True) if "infty" not in spell(end)
    ]
