"""Puts values into a formula as a person would: no `1x`, `0x`, `+ -3` or `x^1`, and brackets
wherever a value would otherwise be misread."""

import re
from collections.abc import Iterable

from proofdeck.drills.neighbours import LETTER, Binding, Filling, Neighbourhood
from proofdeck.tex.structure import split

_WHOLE = re.compile(
    r"[0-9.]+|\\?[A-Za-z]+(?:_\w|_\{\w+\})?|\\begin(?:(?!\\begin).)*\\end\{\w+\}|\([^()]*\)"
)
_OPEN_CALL = re.compile(r"\\(?!pi)[a-z]+(?:\^\{\w+\})? [\w\\.]+$")
_STARTS_AS_NUMBER = re.compile(r"[0-9]|\\[dt]?frac\s*\{?\s*-?[0-9]")
_NAMED = re.compile(r"\\(?:begin|sqrt|ln|log|exp|sin|cos|tan)")  # and so takes no 1 before it
_WITH_LIMITS = re.compile(r"(?:\\right)?(?:[|\]]|\\r?vert|\\\|)|")
_IN_SUM = (Binding.EDGE, Binding.SIGN)


def filled(parts: Iterable[str]) -> str:
    """The parts are TeX, and between them each `Filling`."""
    tokens = Neighbourhood.of(parts)
    while places := [at for at, token in enumerate(tokens) if isinstance(token, Filling)]:
        _fit(tokens, places[0])
    return tokens.tex()


def _fit(tokens: Neighbourhood, at: int) -> None:
    """Settles the value, or rearranges what is around it for another call."""
    value = tokens[at]
    before, after = tokens.beside(at, -1), tokens.beside(at, 1)
    is_alone = (tokens.at(before), tokens.at(after)) == ("{", "}")
    if tokens.is_in_words(at):
        _put(tokens, at, at, f"${value}$")
    elif tokens.at(at - 1) == "." and tokens.at(at - 2).isdigit():  # it gives the decimals
        _put(tokens, at, at, value)
    elif tokens.takes_next(before):
        tokens[before + 1 : at + 1] = ["{", *tokens[before + 1 : at + 1], "}"]
    elif is_alone and not tokens.is_argument(before):
        del tokens[after], tokens[before]
    elif is_alone and tokens.at(sign := tokens.beside(before, -1)) == "^":
        if tokens.has_blank(sign, after) or not _dropped_exponent(tokens, sign, after, value):
            _put(tokens, at, at, value)
    elif is_alone and _tidied_fraction(tokens, at):
        pass
    elif value[0] == "-" and (end := _degrees_end(tokens, at)):
        is_bare = tokens.binding_before(at) is not Binding.EDGE
        _put(tokens, at, end, (_bracketed if is_bare else str)("".join(tokens[at : end + 1])))
    elif _needs_brackets(tokens, at):
        _put(tokens, at, at, _bracketed(value))
    elif value[0] == "-" and tokens.binding_before(at) is Binding.SIGN:
        is_first = _is_first(tokens, before, at)
        # The minus of a sum is its first term's alone, and must not be taken for the whole's.
        tokens[at : at + 1] = Neighbourhood.of(
            [value[1:] if _is_sum(value) else Filling(value[1:])]
        )
        tokens[before : before + 1] = ["-"] if tokens[before] == "+" else [] if is_first else ["+"]
    elif value[0] == "-" and tokens.binding_before(at) is Binding.FUNCTION:
        end = tokens.term_end(at)
        is_tall = "frac" in "".join(tokens[at : end + 1])
        tokens.insert(end + 1, r"\right)" if is_tall else ")")
        tokens.insert(at, r"\left(" if is_tall else "(")
    elif value == "0" and tokens.at(before) == "-" and _is_first(tokens, before, at):
        del tokens[before]
    elif not (value == "0" and _dropped_zero(tokens, at)):
        _as_factor(tokens, at)


def _tidied_fraction(tokens: Neighbourhood, at: int) -> bool:
    r"""No `\frac{x}{1}` or `+ \frac{-2}{x}`. A fraction of numbers shows what was put in."""
    value, opening = tokens[at], tokens.beside(at, -1)
    command = tokens.head(tokens.beside(at, 1))
    if tokens.at(command) not in (r"\frac", r"\dfrac", r"\tfrac"):
        return False
    top = tokens.beside(command, 1)
    top_end = tokens.partner(top)
    end = tokens.partner(tokens.beside(top_end, 1))
    sign = tokens.beside(command, -1)
    if not tokens.has_letter(top, end) or tokens.has_blank(sign, end):
        return False
    if opening == top and value[0] == "-" and tokens.at(sign) == "+" and not _is_sum(value):
        is_term = tokens.binding_after(end) is not Binding.POWER
        if is_term and tokens.at(tokens.beside(sign, -1)):
            tokens[sign], tokens[at] = "-", Filling(value[1:])
            return True
    if opening != top and value == "1" and tokens.at(top) == "{":
        tokens[command : end + 1] = [Filling("".join(tokens[top + 1 : top_end]).strip())]
        return True
    return False


def _degrees_end(tokens: Neighbourhood, at: int) -> int:
    r"""The last token of a `^\circ` after the value, or 0."""
    if tokens.at(sign := tokens.beside(at, 1)) != "^":
        return 0
    end = tokens.partner(tokens.beside(sign, 1))
    return end if "".join(tokens[sign + 1 : end + 1]).strip("{ }") == r"\circ" else 0


def _is_first(tokens: Neighbourhood, sign: int, at: int) -> bool:
    return tokens.binding_before(sign) is Binding.EDGE and not tokens.has_blank(sign, at)


def _needs_brackets(tokens: Neighbourhood, at: int) -> bool:
    value, before = tokens[at], tokens.beside(at, -1)
    left, right = tokens.binding_before(at), tokens.binding_after(at)
    is_subtracted = left is Binding.SIGN and tokens[before] != "+"
    if "," in value and len(split(value, ",")) > 1:
        return left is not Binding.EDGE or right is not Binding.EDGE
    if _is_sum(value):
        has_unit = tokens.is_unit(tokens.beside(at, 1))
        if is_subtracted or has_unit or left not in _IN_SUM or right not in _IN_SUM:
            return True
    elif not _WHOLE.fullmatch(value) and (
        right is Binding.POWER or tokens.at(before) in ("/", r"\div")
    ):
        return True
    if value[0] == "-" and left is Binding.SIGN:
        # `x - -3` is `x + 3`, but among numbers alone `5 - (-3)` shows what was put in.
        is_alone = right is Binding.EDGE and tokens.binding_before(before) is Binding.EDGE
        flips = tokens[before] == "-" and (is_alone or tokens.sum_has_letter(at))
        stays = is_subtracted and not flips
        return stays or tokens.has_blank(before, at)
    if value[0] == "-" and left in (Binding.TIMES, Binding.FACTOR):
        return True
    return right is Binding.FACTOR and bool(_OPEN_CALL.search(value))


def _as_factor(tokens: Neighbourhood, at: int) -> None:
    value, after = tokens[at], tokens.beside(at, 1)
    left, right = tokens.binding_before(at), tokens.binding_after(at)
    meets_number = right is Binding.FACTOR and _STARTS_AS_NUMBER.match(
        "".join(tokens[after : after + 4])
    )
    times_letter = tokens.at(after) == r"\cdot" and LETTER.fullmatch(
        tokens.at(tokens.beside(after, 1))
    )
    after = tokens.beside(after, 1) if times_letter else after
    adds_own_dot = isinstance(tokens[after], Filling) if meets_number else True
    is_coefficient = (
        (right is Binding.FACTOR or times_letter)
        and tokens.at(tokens.beside(at, -1)) not in ("/", r"\div", r"\bmod")
        and adds_own_dot
        and not (tokens[after][0] == "-" or tokens.has_blank(at, after))
        and (tokens.has_letter(after, tokens.term_end(at)) or _NAMED.match(tokens[after]))
    )
    if is_coefficient and value in ("1", "-1"):
        _put(tokens, at, after - 1, value[:-1])
        return
    times = r" \cdot "
    start = times if left is Binding.FACTOR and _STARTS_AS_NUMBER.match(value) else ""
    _put(tokens, at, at, start + value + ("" if adds_own_dot else times))


def _dropped_exponent(tokens: Neighbourhood, sign: int, end: int, value: str) -> bool:
    base = tokens.beside(sign, -1)
    head = tokens.head(base)
    is_limit = tokens.binding_before(sign) is Binding.OPERATOR or _WITH_LIMITS.fullmatch(
        tokens.at(head)
    )
    if is_limit or tokens[head : base + 1] == ["{", "}"]:
        return False
    if value == "1":
        _put(tokens, sign, end, "")
    elif value == "0" and head == base and LETTER.fullmatch(tokens[base]) and tokens[base] != "d":
        has_factor = Binding.FACTOR in (tokens.binding_before(base), tokens.binding_after(end))
        _put(tokens, base, end, "" if has_factor else "1")
    else:
        return False
    return True


def _dropped_zero(tokens: Neighbourhood, at: int) -> bool:
    """A term that is zero goes, except from a sum of numbers, which shows each of them."""
    left, last = tokens.binding_before(at), tokens.term_end(at)
    start, end = tokens.beside(at, -1) if left is Binding.SIGN else at, last
    after = tokens.beside(last, 1)
    if (
        left in (Binding.TIMES, Binding.FACTOR)
        or tokens.binding_after(at) is Binding.POWER
        or tokens.is_unit(after)
        or tokens.has_blank(at, last)
        or not tokens.sum_has_letter(at)
    ):
        return False
    if start != at and tokens.binding_before(start) is not Binding.EDGE:
        start -= tokens.at(start - 1) == " "
        can_go = tokens.at(tokens.beside(at, -1)) in ("+", "-")
    else:
        end = after if tokens.at(after) == "+" else last
        end += tokens.at(end + 1) == " "
        can_go = tokens.binding_after(last) is Binding.SIGN and left is not Binding.FUNCTION
    is_whole_blank = tokens.has_blank(start - 1, start - 1) and tokens.has_blank(end + 1, end + 1)
    if can_go and not (is_whole_blank or tokens.has_blank(start, end)):
        _put(tokens, start, end, "")
        _unbracket_letter(tokens, start)
    else:
        _put(tokens, at, last, "0")
    return True


def _unbracket_letter(tokens: Neighbourhood, at: int) -> None:
    """Where `(x + 0)^2` has become `(x)^2`. The brackets of `f(x)` stay."""
    closing = at if tokens.at(at) == ")" else tokens.beside(at, 1)
    opening = tokens.partner(closing) if tokens.at(closing) == ")" else closing
    inner = "".join(tokens[opening + 1 : closing]).strip()
    outside = tokens.at(tokens.head(tokens.beside(opening, -1)))
    is_call = LETTER.fullmatch(outside) or outside.startswith(("\\", "'"))
    if LETTER.fullmatch(inner) and not is_call:
        _put(tokens, opening, closing, inner)


def _put(tokens: Neighbourhood, start: int, end: int, tex: str) -> None:
    tokens[start : end + 1] = Neighbourhood.of([str(tex)])


def _is_sum(value: str) -> bool:
    if not re.search(r".[-+]", value):
        return False
    tokens = Neighbourhood.of([str(value)])
    return (
        len(split(value, ",")) == 1 and tokens.term_end(int(value[0] == "-") - 1) < len(tokens) - 1
    )


def _bracketed(value: str) -> str:
    return rf"\left({value}\right)" if re.search(r"\\(?:frac|begin)", value) else f"({value})"
