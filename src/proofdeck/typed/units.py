"""The unit at the end of an answer. Each has a size in two systems, as in the checker, so that the
script converts by the one and tells what is measured by the other."""

import math
import re
from typing import NamedTuple

from proofdeck.algebra.library.units import unit_named

Sizes = tuple[float, float]

_BASE = ("m", "kg", "s", "A", "K", "mol")
_SPACE = r"(?:\s|~|\\[,;:! ])"
_NUMERAL = r"-?(?:[0-9.]+|\\[dt]?frac\{[0-9]+\}\{[0-9]+\})"
_SCALE = re.compile(rf"({_NUMERAL}){_SPACE}*(?:(\\%|\\text\{{\s*%\}})|(?:\{{\}})?\^\{{?\\circ\}}?)")
_START = re.compile(
    r"(?:\\[dt]?frac\{|\\mu\s*|(?:\{\})?\^\{?\\circ\}?\s*)?\\(?:text|mathrm)\s*\{(?![eij]\})"
    r"|(?<=\\[,; ])\s*(?:[kM]?\\Omega)|\^\{?\\circ\}?\s*[CF]$"
)
_LETTER = re.compile(r"(?<![\\A-Za-z])(?![eij](?![A-Za-z]))[A-Za-z]|\\(?:alpha|theta|lambda|omega)")
_PLAIN = {
    r"\\[dt]?frac\{((?:[^{}]|\{[^{}]*\})*)\}": r"\1/",
    r"\^\{?\\circ\}?": "°",
    r"\\(?:text|mathrm)\s*": "",
    r"\\mu\s*|[µμ]": "mu",
    r"\\Omega|[ΩΩ]": "Omega",
    r"\\cdot|\\[,;:! ]|[·~()]": " ",
    r"[{}]": "",
    "²": "^2",
    "³": "^3",
    r"(mu|°|\b[kM])\s+(?=Omega|[A-Za-z]\b)": r"\1",
}
_FACTOR = re.compile(r"\s*([A-Za-z]+)(?:\^(-?[0-9]))?\s*")


class Unit(NamedTuple):
    sizes: Sizes | None = None  # None for a word that no table has, such as a currency
    symbols: tuple[tuple[str, Sizes], ...] = ()  # its own, and those that the script builds on
    word: str = ""
    is_optional: bool = True


NO_UNIT = Unit()


def without_unit(tex: str) -> tuple[str, Unit]:
    if scale := _SCALE.fullmatch(tex):
        size = 0.01 if scale[2] else math.pi / 180
        return scale[1], Unit((size, size))
    start = _START.search(tex)
    number = re.sub(rf"{_SPACE}+$", "", tex[: start.start()]) if start else ""
    if not start or not re.search(r"[\w})]$", number) or number.count("{") > number.count("}"):
        return tex, NO_UNIT
    has_letter = _LETTER.search(re.sub(r"\\(?:begin|end)\{\w+\}", "", number))
    is_apart = "text" in start[0] or tex[len(number) : start.start()].strip()
    if has_letter and not is_apart:  # then it is a name, as in `2 n \mathrm{MSE}`
        return tex, NO_UNIT
    text = tex[start.start() :]
    for pattern, spelling in _PLAIN.items():
        text = re.sub(pattern, spelling, text)
    text = " ".join(text.split())
    return number, (not has_letter and _measured(text)) or Unit(word=text)


def _measured(text: str) -> Unit | None:
    powers = []
    for place, part in enumerate(text.split("/")):
        if _FACTOR.sub("", part):
            return None
        sign = -1 if place else 1
        powers += [(symbol, sign * int(power or 1)) for symbol, power in _FACTOR.findall(part)]
    symbols = {name: _sizes(name) for name in (*_BASE, *(name for name, _ in powers))}
    known = {name: sizes for name, sizes in symbols.items() if sizes}
    if not powers or len(known) < len(symbols):
        return None
    one, other = (math.prod(known[name][at] ** power for name, power in powers) for at in (0, 1))
    is_word = all(len(name) > 3 and name.islower() for name, _ in powers)  # as in "5 days"
    return Unit((one, other), tuple(known.items()), is_optional=is_word)


def _sizes(symbol: str) -> Sizes | None:
    unit = unit_named(((re.sub("^mu(?=.)", "µ", symbol).replace("Omega", "ohm"), 1),))
    if not unit or unit.zero or not unit.is_sure:
        return None
    return float(unit.size), float(unit.other_size)
