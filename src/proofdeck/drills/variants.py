"""Draws a drill's numbers, and fills its formulas with them."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count

import sympy

from proofdeck.diagnostics import Span
from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.block import Drill, Parameter, Progression, drill_error, with_each_sign
from proofdeck.drills.evaluation import Calculator, Values, imaginary_unit, symbol_of
from proofdeck.drills.faults import letters_in
from proofdeck.drills.neighbours import Filling
from proofdeck.drills.options import Options, read_options, solutions, styled
from proofdeck.drills.slots import ParameterNames, Slot, parts_of, sides_of, slots_in
from proofdeck.drills.tasks import form_of
from proofdeck.drills.tidying import filled
from proofdeck.drills.writing import DrillValue, Notation, NoValue, written
from proofdeck.figures.plot_blocks import without_label
from proofdeck.tex.structure import relations, split

_MAX_DRAWS = 30_000
_DRAWS_PER_CASE = 12  # after which a case is all but sure to have come up
_MAX_LENGTH = 2000  # characters of one value
_TUPLE = re.compile(r"(\(|\[|\\\{)(.*)(\)|\]|\\\})", re.DOTALL)
_LONE = re.compile(r"(?!e$)[A-Za-z]")
_POINT = re.compile(r"(?<=[0-9])\.(?=[0-9])")
_COMMA = re.compile(r"(?<=[0-9])\{,\}(?=[0-9])")
_DECIMAL_COMMA = re.compile(
    r"(?<=[0-9])\{,\}(?![0-9]{3}(?![0-9]))|(?<=\b0)\{,\}"
)  # in any language


class _Rejected(Exception):
    """These numbers are not to be used. The further a draw got, the more its fault tells."""

    def __init__(self, progress: int, span: Span, message: str, hint: str) -> None:
        self.progress, self.error = progress, (span, message, hint)


class Variants:
    def __init__(self, drill: Drill, source: str, formulas: Sequence[str], has_comma: bool) -> None:
        """The values follow the way of writing of `source`, the card's text, and of its formulas.
        `has_comma` says whether its language has a decimal comma."""
        self.names = ParameterNames(parameter.name for parameter in drill.parameters)
        self._drill, self._comma = drill, _COMMA if has_comma else _DECIMAL_COMMA
        source += "".join(formulas)
        shown = " ".join(
            part for one in formulas for part in parts_of(one) if isinstance(part, str)
        )
        worked_out = [slot.tex for one in formulas for slot in slots_in(one)]
        worked_out += [
            one for line in drill.parameters for one in line.choices if isinstance(one, str)
        ]
        others = " ".join(
            part
            for part in parts_of(self.names.in_slots(" ".join(worked_out)))
            if isinstance(part, str)
        )
        self.notation = Notation(
            "bmatrix" if "bmatrix" in source else "pmatrix",
            r"\log" if re.search(r"\\log(?!_)", source) and r"\ln" not in source else r"\ln",
            imaginary_unit(others, " ".join(formulas)),
            (has_comma or bool(_DECIMAL_COMMA.search(source))) and not _POINT.search(shown),
            has_mixed=True,
        )
        # For the checker and for plots, which would read 1,250 and 2¾ otherwise.
        self.plain = self.notation._replace(has_comma=False, has_mixed=False)
        self._parameters: dict[str, Parameter] = {}
        for parameter in drill.parameters:
            with _blamed(parameter.span, parameter.name):
                symbol = symbol_of(self.names.as_symbols(parameter.name))
                if self._parameters.setdefault(symbol, parameter) is not parameter:
                    raise Unworkable("it already has its values")
        spellings = {s: self.names.as_symbols(one.name) for s, one in self._parameters.items()}
        self._calculator = Calculator(spellings, self.notation.imaginary)
        self._cases = 1  # the most that any draw had to choose from

    def drawn(self, seed: str) -> Iterator[Values]:
        """Different ones, for as long as there are any. Raises InputError."""
        found: set[object] = set()
        furthest: _Rejected | None = None
        for draw in count():
            if draw >= min(_MAX_DRAWS, self._cases * _DRAWS_PER_CASE):
                break
            try:
                values = self._draw(f"{seed} {draw}")
            except _Rejected as fault:
                furthest = fault if not furthest or fault.progress > furthest.progress else furthest
                continue
            if (key := tuple(values.values())) not in found:
                found.add(key)
                yield values
        if furthest and not found:
            raise drill_error(*furthest.error)

    def label(self, values: Values) -> str:
        return ", ".join(
            f"{parameter.name} = {self._in_brief(values[symbol])}"
            for symbol, parameter in self._parameters.items()
            if not parameter.is_derived
        )

    def unused(self) -> list[Parameter]:
        return [
            one for symbol, one in self._parameters.items() if symbol not in self._calculator.used
        ]

    def fill(self, tex: str, values: Values, span: Span, notation: Notation, form: str = "") -> str:
        """`form` is the option of a value that ends the formula and has none. Raises InputError."""
        if len(parts := parts_of(tex)) == 1:
            return tex
        *start, last, end = parts
        if isinstance(last, Slot) and not (last.option or str(end).strip(" .,\n")):
            parts = (*start, last._replace(option=form), end)
        tex = filled([one for part in parts for one in self._filling(part, values, span, notation)])
        if notation.has_comma and _POINT.search(tex):
            return re.sub(r"(?<=[0-9}]), (?=-?[0-9])", "; ", _POINT.sub("{,}", tex))
        return tex

    def fill_plot(self, text: str, values: Values, start: Span) -> str:
        r"""A plot's parameters need no `\val`, though they do in a name or a label."""
        lines = []
        for number, whole in enumerate(text.split("\n"), start=start.line):
            span, (line, label) = start._replace(line=number), without_label(whole)
            cut = found.end() if (found := re.match(r"[^%#:=]*[:=]", line)) else len(line)
            words = (
                part
                if isinstance(part, str)
                else self.fill(part.marked(), values, span, self.notation)
                for part in parts_of(label)
            )
            line = line[:cut] + self.names.in_slots(line[cut:])
            lines.append(self.fill(line, values, span, self.plain) + "".join(words))
        return "\n".join(lines)

    def rounded_letters(self, tex: str, values: Values) -> set[str]:
        """Those that are left in its last value, if that is rounded."""
        slot = list(slots_in(tex))[-1]
        options = read_options(slot.option)
        last = self._values(slot.tex, options, values)[-1] if options.precision else ""
        return set() if isinstance(last, str) else letters_in(map(str, last[0].expr.free_symbols))

    def _filling(
        self, part: str | Slot, values: Values, span: Span, notation: Notation
    ) -> list[str]:
        if isinstance(part, str):
            return [part]
        if _LONE.fullmatch(part.tex) and self.names.in_slots(part.tex) == part.tex:
            hint = f"give it its values in the `drill` block, as in `{part.tex} : 2 .. 9`"
            raise drill_error(span, f"`{part.tex}` is no parameter of this drill", hint)
        try:
            with _blamed(span, rf"\val{{{part.tex}}}"):
                options = read_options(part.option)
                return [
                    one if isinstance(one, str) else _listed(one, options, notation)
                    for one in self._values(part.tex, options, values)
                ]
        except NoValue as error:
            fault, hint, *_ = (*error.args, "rule these numbers out with a `given` line")
            message = rf"with {self.label(values)}, `\val{{{part.tex}}}` cannot be shown: {fault}"
            raise drill_error(span, message, hint) from None

    def _values(self, tex: str, options: Options, values: Values) -> list[str | list[DrillValue]]:
        r"""With the TeX between them. A `\pm` or an equation may have several in one place."""
        if not (task := options.task):
            return [
                one
                if isinstance(one, str)
                else [self._value(tex, values) for tex in with_each_sign(one.tex)]
                for one in _expressions(tex)
            ]
        letter, given = options.letter and symbol_of(options.letter), []
        if task.name != "solve":
            given = [self._value(one.strip(), values) for one in split(tex, ",")]
            tex, values = form_of(task, [one.expr for one in given], letter, options.lost), {}
        is_decimal = any(one.is_decimal for one in given)
        is_scientific = any(one.is_scientific for one in given)
        if task.method != "solve":
            result = Calculator({}).value(tex.strip(), {})
            return [[result._replace(is_decimal=is_decimal, is_scientific=is_scientific)]]
        if any(len(sides_of(one)) != 2 or len(split(one, "=")) != 2 for one in split(tex, ",")):
            raise Unworkable("`[solve]` needs an equation, or several with commas between")
        gaps = [
            self._value("{} - ({})".format(*split(one, "=")), values) for one in split(tex, ",")
        ]
        solved = solutions([gap.expr for gap in gaps], letter)
        like = max([*gaps, *given], key=lambda gap: gap[1:])
        if len(gaps) == 1:
            return [[like._replace(expr=root) for _, root in solved]]
        parts: list[str | list[DrillValue]] = []
        for unknown, root in solved:
            parts += [f"{', ' * bool(parts)}{unknown.name} = ", [like._replace(expr=root)]]
        return parts

    def _value(self, tex: str, values: Values) -> DrillValue:
        return self._calculator.value(self._as_read(tex), values)

    def _as_read(self, tex: str) -> str:
        return self._comma.sub(".", self.names.as_symbols(tex))

    def _in_brief(self, value: DrillValue) -> str:
        if value.expr.is_Matrix:
            rows = value.expr.T.tolist() if value.is_data else value.expr.tolist()
            cells = (
                " ".join(self._in_brief(value._replace(expr=one)) for one in row) for row in rows
            )
            return f"({'; '.join(cells)})"
        is_fraction = value.expr.is_Rational and not value.is_decimal
        with suppress(NoValue):
            return str(value.expr) if is_fraction else written(value, self.plain)
        return str(value.expr)

    def _draw(self, seed: str) -> Values:
        values: dict[str, DrillValue] = {}
        cases = 1
        for progress, (symbol, parameter) in enumerate(self._parameters.items()):
            try:
                with _blamed(parameter.span, parameter.name):
                    values[symbol], choices = self._drawn_value(
                        parameter, values, f"{seed} {symbol}"
                    )
            except NoValue as error:
                message = f"`{parameter.name}` cannot be given a value: {error}"
                raise _Rejected(progress, parameter.span, message, "") from None
            self._cases = max(self._cases, cases := cases * choices)
        for progress, (tex, span) in enumerate(self._drill.filters, start=len(values)):
            try:
                with _blamed(span, tex):
                    if self._calculator.holds(self._as_read(tex), values):
                        continue
            except NoValue:
                pass
            is_thorough = self._cases * _DRAWS_PER_CASE <= _MAX_DRAWS
            which = "no numbers" if is_thorough else f"none of {_MAX_DRAWS:,} draws"
            others = " and those above it" if progress > len(values) else ""
            hint = "widen the ranges, or work one parameter out from the others: `c = a b`"
            raise _Rejected(progress, span, f"{which} pass this line{others}", hint)
        return values

    def _drawn_value(
        self, parameter: Parameter, values: Values, seed: str
    ) -> tuple[DrillValue, int]:
        """And how many it could have been."""
        runs = [self._run(choice, values) for choice in parameter.choices]
        if not (total := sum(length for _, _, length in runs)):
            raise NoValue("its range is empty, as the first number is above the second")
        entries = [
            _nth(runs, _below(total, f"{seed} {n}")) for n in range(math.prod(parameter.size))
        ]
        if not parameter.size:
            return entries[0], total
        if not all(entry.expr.is_number for entry in entries):
            raise Unworkable("its entries must be numbers")
        rows, columns = (*parameter.size, 1)[:2]
        matrix = sympy.ImmutableMatrix(rows, columns, [entry.expr for entry in entries])
        like = max(entries, key=lambda entry: entry[1:])
        return like._replace(expr=matrix, is_data=len(parameter.size) == 1), total ** len(entries)

    def _run(
        self, choice: str | Progression, values: Values
    ) -> tuple[DrillValue, DrillValue | None, int]:
        """A choice as its first value, its step and its length."""
        if isinstance(choice, str):
            return self._value(choice, values), None, 1
        ends = (choice.low, choice.high, choice.step or "1")
        low, high, step = (self._value(end, values) for end in ends)
        for tex, end in zip(ends, (low, high, step), strict=True):
            if end.expr.is_Matrix or not (end.expr.is_number and end.expr.is_real):
                raise Unworkable(f"`{tex}` is neither a number nor made of the parameters above")
        if not (choice.step or (low.expr.is_Integer and high.expr.is_Integer)):
            raise Unworkable(
                "a range of other than whole numbers needs a step, as in `0.1 .. 0.9 by 0.1`"
            )
        if step.expr <= 0:
            raise Unworkable("its step must be above zero")
        return low, step, max(0, int((high.expr - low.expr) // step.expr) + 1)


def _listed(values: Sequence[DrillValue], options: Options, notation: Notation) -> Filling:
    tex = ", ".join(dict.fromkeys(styled(value, options, notation) for value in values))
    if len(tex) > _MAX_LENGTH:
        raise NoValue("it is too large to show")
    return Filling(tex)


def _nth(runs: Sequence[tuple[DrillValue, DrillValue | None, int]], index: int) -> DrillValue:
    for first, step, length in runs:
        if index < length:
            like = max(first, step or first, key=lambda value: value[1:])
            return like._replace(expr=first.expr + index * step.expr) if step else first
        index -= length
    raise IndexError(index)


def _below(limit: int, seed: str) -> int:
    """From a hash, which unlike `random` is the same in every release of Python."""
    return int.from_bytes(hashlib.sha256(seed.encode()).digest()) % limit


@lru_cache(maxsize=256)
def _expressions(tex: str) -> tuple[str | Slot, ...]:
    """The sides of a relation, and the items of a list, are worked out one by one."""
    tex = tex.strip()
    if sign := next(relations(tex), None):
        return *_expressions(tex[: sign.start()]), f" {sign[0]} ", *_expressions(tex[sign.end() :])
    first, *others = split(tex, ",")
    if others:
        return *_expressions(first), ", ", *_expressions(",".join(others))
    if (enclosed := _TUPLE.fullmatch(tex)) and _is_list(enclosed[2]):
        return rf"\left{enclosed[1]}", *_expressions(enclosed[2]), rf"\right{enclosed[3]}"
    return (Slot(tex, ""),)


def _is_list(tex: str) -> bool:
    """`a, b` is, and the `a) + f(b, c` of `(a) + f(b, c)` is not."""
    depths = (tex.count("(", 0, end) - tex.count(")", 0, end + 1) for end in range(len(tex)))
    return len(split(tex, ",")) > 1 and min(depths) >= 0


@contextmanager
def _blamed(span: Span, tex: str) -> Iterator[None]:
    try:
        yield
    except Unworkable as error:
        raise drill_error(span, f"cannot work out `{tex}`: {error}", "") from None
    except (ArithmeticError, NotImplementedError, RecursionError, TypeError, ValueError) as error:
        message = f"sympy cannot work out `{tex}`: {' '.join(str(error).split())[:200]}"
        raise drill_error(span, message, "") from None
