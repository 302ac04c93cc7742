"""Reads the lines of a `drill` block."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.source.body import RawBlock
from proofdeck.tex.formula import ExpansionError, expand
from proofdeck.tex.macros import Macros
from proofdeck.tex.structure import split

VARIANTS = 20
_MAX_ENTRIES = 100  # of a matrix or data set
_LETTER = r"(?:[A-Za-z][A-Za-z0-9]*|\\[A-Za-z]+(?:\s*\{\s*\\?[A-Za-z]+\s*\}|\s+[A-Za-z])?)"
_NAME = re.compile(rf"{_LETTER}(?:_\s*(?:\w|\{{[\w\s]+\}}))?")
_LINE = re.compile(
    r"(?:(?P<keyword>given|let)\s+)?(?P<rest>(?P<names>[^:=]*)(?P<sign>:=|[:=]|)(?P<values>.*))"
)
_DOTS = re.compile(r"\.\.++|\\l?dots\b| to ")
_BY = re.compile(r"(?<![A-Za-z\\])(?:by|step)(?![A-Za-z])")
_REMAINDER = re.compile(r"^(\s*given [^<>=%]+)%(?= *\w+ *(?:[!=<>]|\\ne))")  # and no comment
_PAIR = re.compile(r"(?<![0-9,])[0-9]+,[0-9]+(?![0-9]|,[0-9])")
_PER_CENT = re.compile(r"^[^%#]*[0-9]%")
_COMMAS = "write a decimal as `0.5` or `0{,}5`, and put a space after each comma of a list"
# Values that TeX would read as other than they were meant, each with its remedy.
_MISREAD = {
    r"^(?!.*\.\.)-?[0-9.]+ ?-+ ?-?[0-9.]+$": "write a range as `2 .. 9`",
    r"(?:^|[,.] ?)-?[0-9]+ [0-9]": "put commas between values, and no space in a number",
    r"[0-9],0[0-9]|^(?=.*(?:, |\.\.)).*[0-9],[0-9]{3}\b": "write a number without commas",
    r"^-?[0-9]+,[0-9]+\.\.-?[0-9]+,[0-9]+$": _COMMAS,
    r"^(?!.*[(\[{])(?=.*(?:, | \.\.|\.\. | to )).*[0-9],[0-9]": _COMMAS,
}
_SIZE = re.compile(r"\s*([0-9]{1,9})\s*(?:(?:\\times|x)\s*([0-9]{1,9})\s*)?of(?![A-Za-z])")
_SET = re.compile(r"\s*\\?\{((?:(?!\\\{).)*?)\\?\}\s*|\s*\[([^\[\]]*)\]\s*")
_EACH = re.compile(
    rf"(?P<names>{_NAME.pattern}(?:\s*,\s*{_NAME.pattern})+)(?P<test>\s*(?:[<>=]|\\[a-z]+).*)"
)
# How a condition may also be typed. `a != b` would otherwise be read as a factorial.
_CONDITIONS = {
    "!=|<>": r" \\ne ",
    "<=": r" \\le ",
    ">=": r" \\ge ",
    "==": "=",
    r" (and|or) ": r" \\text{ \1 } ",
    r"^([^,]+?)(?:\\text\{)?(?: is)? even ?\}?$": r"2 \\mid \1",
    r"^([^,]+?)(?:\\text\{)?(?: is)? odd ?\}?$": r"2 \\nmid \1",
    r"^([^,]+)\\mid(?![a-z])([^,]+)$": r"\\frac{\2}{\1} \\in \\mathbb{Z}",
    r"^([^,]+)\\nmid(?![a-z])([^,]+)$": r"\\frac{\2}{\1} \\notin \\mathbb{Z}",
    r"^([^,]+)\\equiv([^,]+)\\pmod([^,]+)$": r"\\frac{\1 - (\2)}{\3} \\in \\mathbb{Z}",
}
_EXAMPLE = r"a drill has lines such as `a : 2 .. 9`, `n : 3, 4, 5` and `given a \ne n`"


class Progression(NamedTuple):
    low: str
    high: str
    step: str  # empty for whole numbers


class Parameter(NamedTuple):
    name: str
    choices: tuple[str | Progression, ...]
    size: tuple[int, ...]  # nothing for a number, a data set's length, or rows and columns
    is_derived: bool  # from the others, by its one choice
    span: Span


class Filter(NamedTuple):
    tex: str
    span: Span


class Drill(NamedTuple):
    parameters: list[Parameter]
    filters: list[Filter]
    variants: int


def drill_error(span: Span, message: str, hint: str = _EXAMPLE) -> InputError:
    return InputError(Diagnostic("drill", span, message, hint))


def read_drill(blocks: Sequence[RawBlock], macros: Macros, has_comma: bool) -> Drill:
    """`has_comma` says whether the card's language has a decimal comma.
    Raises InputError with every line that is wrong."""
    drill, problems = Drill([], [], VARIANTS), list[Diagnostic]()
    for text, start in blocks:
        for number, line in enumerate(text.split("\n"), start=start.line):
            span = start._replace(line=number)
            try:
                if line.strip() and line.lstrip()[0] not in "%#":
                    if has_comma and (pair := _PAIR.search(line.partition("%")[0])):
                        raise drill_error(span, f"`{pair[0]}` could be one number or two", _COMMAS)
                    drill = _with_line(drill, _expanded(line, macros, span), span)
            except ExpansionError as error:
                offset, code, message, hint, _ = error.problem
                problems.append(Diagnostic(code, span.advanced(line, offset), message, hint))
            except InputError as error:
                problems += error.diagnostics
    if problems:
        raise InputError(*problems)
    if not drill.parameters:
        span = blocks[0].span
        raise drill_error(span._replace(line=span.line - 1), "this drill has no parameter")
    # A `given` line that comes before a parameter's own line does not define it.
    drawn = {one.name for one in drill.parameters if not one.is_derived}
    equations = [one for one in drill.parameters if one.is_derived and one.name in drawn]
    return drill._replace(
        parameters=[one for one in drill.parameters if one not in equations],
        filters=drill.filters
        + [Filter(f"{one.name} = {one.choices[0]}", one.span) for one in equations],
    )


def _expanded(line: str, macros: Macros, span: Span) -> str:
    line = _REMAINDER.sub(r"\1 \\bmod ", line)
    if _PER_CENT.match(line):
        hint = r"leave it out, and write `\val{p}\%` on the card"
        raise drill_error(span, "this `%` would start a comment", hint)
    return expand(re.sub(r"\$|\s#.*", " ", line), macros).strip()


def _with_line(drill: Drill, line: str, span: Span) -> Drill:
    found = _LINE.fullmatch(" ".join(line.split()))
    assert found
    names, values = [name.strip() for name in split(found["names"], ",")], found["values"].strip()
    known = {parameter.name for parameter in drill.parameters}
    are_names = all(map(_NAME.fullmatch, names))
    is_derived = "=" in found["sign"]
    if found["keyword"] == "given":
        is_new_name = are_names and len(names) == 1 and names[0] not in known
        if not (is_derived and is_new_name):
            return drill._replace(filters=[*drill.filters, Filter(_as_tex(found["rest"]), span)])
    if not found["sign"]:
        raise drill_error(span, "this line is neither a parameter nor a `given` line")
    if names == ["variants"]:
        if not re.fullmatch("[0-9]{1,9}", values) or not 1 <= int(values) <= limits.DRILL_VARIANTS:
            raise drill_error(
                span,
                f"a drill has from 1 to {limits.DRILL_VARIANTS} variants",
                "write `variants : 10`",
            )
        return drill._replace(variants=int(values))
    if not are_names:
        hint = (
            r"name it with a symbol, such as `a`, `x_1` or `\mu`; a condition starts with `given`"
        )
        raise drill_error(span, f"`{found['names'].strip()}` cannot name a parameter", hint)
    if repeated := [name for name in names if name in known or names.count(name) > 1]:
        hint = "remove one of the lines; a condition starts with `given`"
        raise drill_error(span, f"`{repeated[0]}` already has its values", hint)
    if is_derived and re.search(r"\.\.", values):
        raise drill_error(span, "a range follows a colon", f"write `{names[0]} : {values}`")
    size = _SIZE.match(values) if not is_derived else None
    lengths = tuple(int(length) for length in size.groups() if length) if size else ()
    if lengths and not 1 < lengths[0] * (lengths[1:] or (1,))[0] <= _MAX_ENTRIES:
        raise drill_error(span, f"a matrix or data set has from 2 to {_MAX_ENTRIES} entries", "")
    choices = _choices(values[size.end() :] if size else values, span)
    if is_derived and len(choices) > 1:
        raise drill_error(span, "a list follows a colon", f"write `{names[0]} : {values}`")
    new = [Parameter(name, choices, lengths, is_derived, span) for name in names]
    return drill._replace(parameters=drill.parameters + new)


def with_each_sign(tex: str) -> list[str]:
    r"""The two formulas that `\pm` stands for, or else the one."""
    pair = (
        re.sub(r"\\mp(?![A-Za-z])", lower, re.sub(r"\\pm(?![A-Za-z])", upper, tex))
        for upper, lower in ("+-", "-+")
    )
    return list(dict.fromkeys(pair))


def _as_tex(condition: str) -> str:
    for spelling, tex in _CONDITIONS.items():
        condition = re.sub(spelling, tex, condition)
    if each := _EACH.fullmatch(condition):
        return ", ".join(name + each["test"] for name in each["names"].split(","))
    return condition


def _choices(values: str, span: Span) -> tuple[str | Progression, ...]:
    if (enclosed := _SET.fullmatch(values)) and enclosed[1] is not None and "," in enclosed[1]:
        values = enclosed[1]
    elif enclosed and enclosed[2]:
        hint = "write a range as `2 .. 9`, and a list as `2, 9`"
        raise drill_error(span, "square brackets could be a range or a list", hint)
    for slip, hint in _MISREAD.items():
        if re.search(slip, values.strip()):
            raise drill_error(span, f"`{values.strip()}` could be read in more than one way", hint)
    choices: list[str | Progression] = []
    for item in split(values, ","):
        ends = _DOTS.split(item)
        high, *step = _BY.split(ends[-1])
        parts = [part.strip() for part in (*ends[:-1], high, *step)]
        if not all(parts) or len(ends) > 2 or len(step) >= len(ends):
            hint = "write a range as `2 .. 9` or `0.1 .. 0.9 by 0.1`, and a list as `3, 4, 5`"
            raise drill_error(span, "these values cannot be read", hint)
        if ends[1:]:
            choices.append(Progression(*[*parts, ""][:3]))
        else:
            choices += with_each_sign(parts[0])
    return tuple(choices)
