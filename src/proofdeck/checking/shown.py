"""The relations that a card shows, each as one piece of TeX that knows where it came from."""

import re
from itertools import zip_longest
from typing import NamedTuple

from proofdeck.algebra.cards.card import ANSWER, FIRST_OPTION, MARK, QUESTION
from proofdeck.checking.plain import NUMBER_IN_PROSE, RELATION, RELATIONS, UNIT, as_tex, unit_as_tex

_SPACE = r"(?:\s|\\[,;:! ]|\\q?quad\b|~|\{\}|&)*"
_BLANK = (
    r"\?+|\\text\{\s*\?\s*\}|\{\s*\?\s*\}|\\boxed\{\s*\??\s*\}|\\[lc]?dots\b|\\square\b|(?:\\_)+"
)
_RELATION = r"[=<>]|\\(?:leq?|geq?|equiv|approx|neq?|succ(?:eq)?|prec(?:eq)?|propto|sim)\b"
_OPEN_END = re.compile(
    rf"(?:{_RELATION})({_SPACE}(?:(?:{_BLANK}){_SPACE}){{0,2}}[.?]?\s*)(\\end\{{[a-z]+\*?\}}\s*)?$"
)
_OPEN_START = re.compile(rf"\s*(?:{_RELATION})")
_EXTREMUM = re.compile(r"(?:^|[,;])\s*\\(?:min|max)\s*$")
_AT_LEAST = re.compile(r"^ at least (?=\d)")
_TAIL = 200  # characters in which to look for the open end

_JOINT = re.compile(rf"\s*({RELATION}|)\s*")
_OPEN_PROSE = re.compile(rf"\s*({RELATION})[\s_?.…]*")
_TERM = r"(?:\d+(?:,\d{3})*(?:\.\d+)?[a-zπ]?|[b-zB-HJ-Zπ])(?:\^\d+)?[%°]?"
_ARITHMETIC = rf"[-−]?{_TERM}(?: ?[-−+×/] ?{_TERM})*+"
_RIGHT_IN_PROSE = re.compile(rf" ?({RELATION}) ?({_ARITHMETIC})(?![\w(^*]| ?[-−+×*/(§]|[.,]\d)")
_LEFT_IN_PROSE = re.compile(
    rf"(?:^|(?<=[A-Za-z][a-z] )|(?<=[\n(])|(?<=[.,;:] ))({_ARITHMETIC}) ?({RELATION}) ?$"
)
_LOOSE_AFTER, _LOOSE_BEFORE = (
    re.compile(rf" ?{RELATION} ?[^\s§]"),
    re.compile(rf"[^\s=<>-] ?{RELATION} ?$"),
)


class Shown(NamedTuple):
    """One formula, or several that read as one."""

    tex: str
    part: int
    home: int  # the formula at which the verdict is reported
    pieces: tuple[tuple[int, int], ...]  # each formula's offset in `tex`, and its number
    is_asked: bool = False  # the answer has completed it
    is_loose: bool = False  # prose that cannot be read relates it to something

    def place_of(self, offset: int) -> tuple[int, int]:
        """The formula that holds `tex[offset]`, and the offset in it."""
        start, number = max((p for p in self.pieces if p[0] <= offset), default=(offset, self.home))
        return (number, offset - start) if offset >= 0 else (self.home, 0)


def shown_on(
    texs: tuple[str, ...], words: tuple[str, ...], is_derivation: bool
) -> tuple[list[Shown], tuple[str, ...]]:
    """With the card's words, in which the marks now count what is returned."""
    parts = [_runs(texs, text, part, is_derivation) for part, text in enumerate(words)]
    # A number in prose completes a question only where the answer has no formula.
    parts = [
        one if one[0] or part == QUESTION else _with_numbers(*one, part)
        for part, one in enumerate(parts)
    ]
    _complete(parts)
    parts = [_with_numbers(*one, part) for part, one in enumerate(parts)]
    found: list[Shown] = []
    texts = []
    for shown, prose in parts:
        marked = (f"§{len(found) + n}{after}" for n, after in enumerate(prose[1:]))
        texts.append(prose[0] + "".join(marked))
        found += shown
    return found, tuple(texts)


def _runs(
    texs: tuple[str, ...], words: str, part: int, is_derivation: bool
) -> tuple[list[Shown], list[str]]:
    """Joins `$a =$ $b$`, `$a$ = $b$`, `$a$ $= b$` and `$a$ = 2`. Prose is around each result."""
    first, *rest = MARK.split(words)
    found: list[Shown] = []
    prose = [first]
    for number, after in zip(map(int, rest[::2]), rest[1::2], strict=True):
        tex = texs[number]
        if after[:2].strip().isalpha() and (word := _EXTREMUM.search(tex)):  # as in "$\min$ at"
            tex, after = tex[: word.start()], word[0].replace("\\", " ") + after
        if not tex.strip():
            prose[-1] += after
            continue
        one = Shown(tex, part, number, ((0, number),))
        goes_on = is_derivation and _OPEN_START.match(one.tex)  # whatever words come between
        joint = _JOINT.fullmatch("" if goes_on else prose[-1]) if found else None
        end = _open_end(found[-1].tex) if joint else None
        is_broken = joint and found[-1].tex.rstrip().endswith(("+", "-"))  # as at the end of a line
        is_open = (end and "?" not in end[1]) or _OPEN_START.match(one.tex) or is_broken
        if joint and (joint[1] or is_open):
            one = _joined(found.pop(), RELATIONS.get(joint[1], ""), one)
            prose.pop()
        elif found and prose[-1].strip() in ("and", "or") and _is_in_braces(found[-1].tex):
            one = _joined(found.pop(), rf"\text{{ {prose.pop().strip()} }}", one)
        elif left := _LEFT_IN_PROSE.search(prose[-1][-_TAIL:]):
            one = _joined(one._replace(tex=as_tex(left[1]), pieces=()), RELATIONS[left[2]], one)
            prose[-1] = prose[-1].removesuffix(left[0])
        elif _LOOSE_BEFORE.search(prose[-1][-8:]):
            one = one._replace(is_loose=True)
        one, after = _with_prose(one, after)
        found.append(one)
        prose.append(after)
    return found, prose


def _is_in_braces(tex: str) -> bool:
    r"""Whether a set goes on after it, as `$\{x \mid x < 0$ or $x > 1\}$` does."""
    return tex.count(r"\{") > tex.count(r"\}") and r"\right." not in tex


def _with_numbers(shown: list[Shown], prose: list[str], part: int) -> tuple[list[Shown], list[str]]:
    """Makes a formula of each number in the prose, with its unit."""
    found: list[Shown] = []
    words: list[str] = []
    for text, following in zip_longest(prose, shown):
        first, *rest = NUMBER_IN_PROSE.split(text)
        words.append(first)
        for number, after in zip(rest[::2], rest[1::2], strict=True):
            unit = UNIT.match(after)
            found.append(
                Shown(as_tex(number) + (unit_as_tex(unit[1]) if unit else ""), part, -1, ())
            )
            words.append(after[unit.end() :] if unit else after)
        found += [following] if following else []
    return found, words


def _with_prose(one: Shown, after: str) -> tuple[Shown, str]:
    """Takes in the "= 2" and the unit that follow a formula."""
    tex = one.tex
    after = _AT_LEAST.sub(" ≥ ", after) if len(tex) == 1 else after
    if _open_end(tex) and (right := _RIGHT_IN_PROSE.match(f"={after}")) and "?" not in tex[-8:]:
        tex, after = f"{tex} {as_tex(right[2])}", after[right.end() - 1 :]
    while right := _RIGHT_IN_PROSE.match(after):
        tex, after = f"{tex} {RELATIONS[right[1]]} {as_tex(right[2])}", after[right.end() :]
    if re.search(r"(?<![_^])\d\}?\s*$", tex[-8:]) and (unit := UNIT.match(after)):
        tex, after = tex + unit_as_tex(unit[1]), after[unit.end() :]
    is_loose = bool(_LOOSE_AFTER.match(after)) and not _OPEN_PROSE.fullmatch(after)
    return one._replace(tex=tex, is_loose=one.is_loose or is_loose), after


def _complete(parts: list[tuple[list[Shown], list[str]]]) -> None:
    """A question that ends in `=` or `= ?` is completed by the first formula of each answer."""
    asked, prose = parts[QUESTION]
    replies = [shown for shown, _ in (parts[FIRST_OPTION:] or [parts[ANSWER]]) if shown]
    sign = _OPEN_PROSE.fullmatch(prose[-1]) if asked else None
    is_continued = bool(sign) or any(_OPEN_START.match(shown[0].tex) for shown in replies)
    places = [
        n
        for n, one in enumerate(asked)
        if _open_end(one.tex) or (is_continued and one is asked[-1])
    ]
    for place in places:
        question, end = asked[place], _open_end(asked[place].tex)
        stump = question.tex[: end.start(1)] + (end[2] or "") if end else question.tex
        # Of several, none is surely the one that the first formula answers.
        completed = [
            shown for shown in replies if not places[1:] and not _restates(stump, shown[0])
        ]
        for shown in completed:
            whole = _joined(question, RELATIONS[sign[1]] if sign else "", shown[0])
            shown[0] = whole._replace(part=shown[0].part, home=shown[0].home, is_asked=True)
        asked[place] = (
            question._replace(tex="", pieces=()) if completed else question._replace(tex=stump)
        )


def _restates(stump: str, reply: Shown) -> bool:
    return "".join(reply.tex.split()).startswith("".join(stump.split()).rstrip("=") + "=")


def _open_end(tex: str) -> re.Match[str] | None:
    return _OPEN_END.search(tex, max(0, len(tex) - _TAIL))


def _joined(first: Shown, relation: str, second: Shown) -> Shown:
    """With one relation between them: the second's own, the first's own, or the one given."""
    end = _open_end(first.tex)
    if _OPEN_START.match(second.tex):
        head = first.tex[: end.start()] if end else first.tex
    else:
        head = first.tex[: end.start(1)] if end else f"{first.tex} {relation}"
    tex = f"{head} {second.tex}" + (f"\n{end[2]}" if end and end[2] else "")
    moved = ((start + len(head) + 1, number) for start, number in second.pieces)
    return first._replace(tex=tex, pieces=(*first.pieces, *moved))
