r"""A `\val` passes through macro expansion as valid TeX, and leaves a slot for its value."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from proofdeck.tex.macros import Macro, Macros
from proofdeck.tex.structure import relations
from proofdeck.tex.tokens import group_end

_OPENING = r"{\underset{\mathtt{val"
_VAL = Macro(_OPENING + "#1}}{#2}}", 2, "")
_SLOT = re.compile(re.escape(_OPENING) + r"([^{}]*)\}\}")
_NO_PARAMETER = r"\\(?:begin|end|text[a-z]*|mathrm|operatorname\*?)\s*\{[^{}]*\}|\\[A-Za-z]+|\\."


class Slot(NamedTuple):
    tex: str
    option: str  # what stood in its square brackets

    def marked(self) -> str:
        return f"{_OPENING}{self.option}}}}}{{{self.tex}}}}}"


def with_val(macros: Macros) -> Macros:
    return {**macros, "val": _VAL}


@lru_cache(maxsize=256)
def parts_of(tex: str) -> tuple[str | Slot, ...]:
    r"""A `\val` in another is part of that."""
    parts: list[str | Slot] = []
    position = 0
    while found := _SLOT.search(tex, position):
        end = group_end(tex, found.end(), len(tex)) or len(tex)
        inner = parts_of(tex[found.end() + 1 : end - 1])
        plain = "".join(one if isinstance(one, str) else f"({one.tex})" for one in inner)
        parts += [tex[position : found.start()], Slot(plain.strip(), found[1].strip())]
        position = end + 1
    return (*parts, tex[position:])


def slots_in(tex: str) -> Iterator[Slot]:
    return (part for part in parts_of(tex) if isinstance(part, Slot))


class ParameterNames:
    """Finds a drill's parameters in TeX."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = sorted(names, key=len, reverse=True)
        spellings = "|".join(f"({_spellings(name)})" for name in self._names)
        self._pattern = re.compile(rf"{spellings}|{_NO_PARAMETER}|_\s*\w")

    def in_slots(self, tex: str) -> str:
        r"""As if each parameter had been written in a `\val`."""
        return "".join(
            self._pattern.sub(self._in_slot, part) if isinstance(part, str) else part.marked()
            for part in parts_of(tex)
        )

    def as_symbols(self, tex: str) -> str:
        """A name of several letters would be read as their product."""
        return self._pattern.sub(self._as_symbol, tex)

    def _in_slot(self, found: re.Match[str]) -> str:
        return Slot(found[0], "").marked() if found.lastindex else found[0]

    def _as_symbol(self, found: re.Match[str]) -> str:
        name = self._names[found.lastindex - 1] if found.lastindex else ""
        word = re.match("[A-Za-z][A-Za-z0-9]+", name)
        return rf"\mathrm{{{word[0]}}}{name[word.end() :]}" if word else found[0]


def _spellings(name: str) -> str:
    stem, _, script = (part.strip() for part in name.partition("_"))
    if "{" in stem or " " in stem:
        command, letter = re.findall(r"\\?[A-Za-z]+", stem)
        command, letter = re.escape(command), re.escape(letter)
        pattern = rf"{command}\s*(?:\{{\s*{letter}\s*\}}|(?<=\s){letter})"
    else:
        backslash = r"\\?" if stem.isalpha() and len(stem) > 1 else ""  # `mu` is also `\mu`
        pattern = backslash + re.escape(stem) + ("(?![A-Za-z])" if len(stem) > 1 else "")
    script = re.escape(script.strip("{} "))
    return pattern + (rf"_\s*(?:{script}|\{{\s*{script}\s*\}})" if script else r"(?!\s*_)")


def sides_of(tex: str) -> list[str]:
    """Of its outermost relations."""
    edges = [0, *(edge for sign in relations(tex) for edge in sign.span()), len(tex)]
    return [tex[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]
