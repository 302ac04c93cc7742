"""Turns a formula as typed into the TeX that a card shows, and finds what is wrong with it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from proofdeck.tex import blanks as cloze
from proofdeck.tex.blanks import Blank
from proofdeck.tex.expansion import Expansion
from proofdeck.tex.macros import Macros
from proofdeck.tex.plain import is_plain
from proofdeck.tex.problems import MAX_LENGTH, ExpansionError, Problem
from proofdeck.tex.tokens import FIRST_MARK, Token, join, tokenize

__all__ = ["Blank", "ExpansionError", "Prepared", "Problem", "expand", "prepare", "states_relation"]

_MAX_FRONTS = 5 * MAX_LENGTH  # characters in all the fronts of one formula
_MENDED_AS_TYPED = ("invalid-formula", "missing-argument", "unbalanced")
_MACRO_NAME = re.compile(r"\\((?:begin|end)\{[^{}]*\}|[A-Za-z]+|.)", re.DOTALL)
_MARK = re.compile(f"[{FIRST_MARK}-\U0010ffff]")
_SCRIPT = re.compile(r"[_^]\{(?:[^{}]|\{[^{}]*+\})*+\}")
_RELATION = re.compile(
    r"[=<>]|\\(?:[lgn]eq?|[lg]eqslant|[lg]t|equiv|approx|propto|(?:succ|prec)(?:eq)?)(?![A-Za-z])"
)


class Prepared(NamedTuple):
    tex: str  # macros expanded, Unicode translated, blanks filled in
    marked: str  # the same, with blank k between chr(0xF0000 + 2k) and chr(0xF0000 + 2k + 1)
    problems: tuple[Problem, ...]
    hints: tuple[str, ...] = ()  # each blank's, as TeX; empty where it has none


def prepare(source: str, macros: Macros, blanks: Sequence[Blank] = ()) -> Prepared:
    """With an error among its problems, the result is only good for showing what went wrong."""
    if not blanks and source.isascii() and not _may_use(macros, source) and is_plain(source):
        return Prepared(source, source, ()) if source.strip() else Prepared("", "", ())
    prepared = _prepare(source, macros, blanks, unicode=True)
    if not source.isascii() and any(p.code in _MENDED_AS_TYPED for p in prepared.problems):
        # `x²^3` has two exponents once it is translated, but MathJax can show it as it stands.
        as_typed = _prepare(source, macros, blanks, unicode=False)
        if not _fails(as_typed.problems):
            return as_typed
    return prepared


def expand(source: str, macros: Macros, *, unicode: bool = True) -> str:
    """Expands macros and translates Unicode, without validating. Raises ExpansionError."""
    _check_source(source)
    return join(Expansion(source, tokenize(source), macros, unicode=unicode).run())


def states_relation(tex: str) -> bool:
    """Whether the formula looks like an equation or an inequality. `\\sum_{i=1}^n` does not."""
    if not _RELATION.search(tex):
        return False
    return not ("_{" in tex or "^{" in tex) or bool(_RELATION.search(_SCRIPT.sub("", tex)))


def _may_use(macros: Macros, source: str) -> bool:
    if not macros:
        return False
    return "color" in source or not macros.keys().isdisjoint(_MACRO_NAME.findall(source))


def _prepare(source: str, macros: Macros, blanks: Sequence[Blank], *, unicode: bool) -> Prepared:
    try:
        _check_source(source)
        expansion = Expansion(source, cloze.with_marks(source, blanks), macros, unicode=unicode)
        tokens = expansion.run()
        hints = tuple(_hints(blanks, macros, expansion.marks_in_text))
    except ExpansionError as error:
        return Prepared(source, source, (error.problem,), ("",) * len(blanks))
    back = cloze.filled(tokens) if blanks else tokens
    tex = join(back)
    marked = join(tokens) if blanks else tex
    problems = _problems(back, tex, source, macros)
    if blanks and not _fails(problems):
        problems += _problems_of_fronts(tokens, marked, blanks, hints)
    problems = sorted({*problems, *expansion.warnings})
    if not marked.strip():
        tex = marked = ""
    return Prepared(tex, marked, tuple(problems), hints)


def _check_source(source: str) -> None:
    if len(source) > MAX_LENGTH:
        message = f"this formula is longer than {MAX_LENGTH:,} characters"
        raise ExpansionError(0, "formula-limit", message, "split it, or close it sooner")
    if not source.isascii() and (mark := _MARK.search(source)):
        message = f"U+{ord(mark[0]):X} is a private character, which no font shows"
        raise ExpansionError(mark.start(), "invalid-formula", message, "remove it")


def _hints(blanks: Sequence[Blank], macros: Macros, marks_in_text: set[str]) -> Iterator[str]:
    for index, blank in enumerate(blanks):
        try:
            tex = expand(cloze.hint_source(blank.hint), macros).strip() if blank.hint else ""
        except ExpansionError as error:
            raise ExpansionError(blank.body_end, *error.args[1:]) from None
        yield (
            cloze.hint_for_text(tex) if tex and cloze.opening_mark(index) in marks_in_text else tex
        )


def _problems(tokens: list[Token], tex: str, source: str, macros: Macros) -> list[Problem]:
    if is_plain(tex):
        return []
    from proofdeck.tex import remedies, validity

    return [remedies.with_own_macros(p, source, macros) for p in validity.problems_of(tokens)]


def _problems_of_fronts(
    tokens: list[Token], marked: str, blanks: Sequence[Blank], hints: Sequence[str]
) -> list[Problem]:
    by_number: dict[int, set[int]] = {}
    for index, blank in enumerate(blanks):
        if cloze.opening_mark(index) not in marked or cloze.closing_mark(index) not in marked:
            hint = "move it out of the comment, the definition or the unused argument"
            return [Problem(blank.start, "blank", "this blank would not be shown", hint)]
        for number in blank.numbers:
            by_number.setdefault(number, set()).add(index)
    if len(by_number) * len(marked) > _MAX_FRONTS:
        return [Problem(0, "formula-limit", "this formula has too many blanks", "split it")]
    for hidden in by_number.values():
        front = cloze.front(tokens, hidden, hints)
        for problem in _problems(front, join(front), "", {}):
            if problem.severity == "error":
                message = f"with this blank hidden, {problem.message}"
                if any(hints[i] and blanks[i].start == problem.offset for i in hidden):
                    return [problem._replace(message=message)]
                starts = [blanks[index].start for index in hidden]
                nearest = min(starts, key=lambda start: (abs(start - problem.offset), start))
                hint = r"hide a whole part: `\left` with its `\right`, `\sum` with its `\limits`"
                return [Problem(nearest, "blank", message, hint)]
    return []


def _fails(problems: Sequence[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)
