"""The macros that hashcards' formulas can use: those of macros.tex, and KaTeX's own."""

import re
from pathlib import Path

from proofdeck.files import decode
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.tex.macros import from_config

# MathJax lacks these.
_SHORT_NAMES = {
    **{letter: rf"\mathbb{{{letter}}}" for letter in "NRZ"},
    "Complex": r"\mathbb{C}",
    "Reals": r"\mathbb{R}",
    "reals": r"\mathbb{R}",
    "sub": r"\subset",
    "sube": r"\subseteq",
    "supe": r"\supseteq",
    "isin": r"\in",
    "empty": r"\emptyset",
    "infin": r"\infty",
    "exist": r"\exists",
    "plusmn": r"\pm",
    "lang": r"\langle",
    "rang": r"\rangle",
    "larr": r"\leftarrow",
    "rarr": r"\rightarrow",
    "harr": r"\leftrightarrow",
    "Larr": r"\Leftarrow",
    "Rarr": r"\Rightarrow",
    "Harr": r"\Leftrightarrow",
}
_SHORT_DEFINITION = re.compile(r"\s*\\(?!(?:re)?newcommand|def\b)([A-Za-z]+)\s+(\S.*)")


def built_in(text: str) -> list[str]:
    """Definitions of the short names that the text uses."""
    used = _SHORT_NAMES.keys() & set(re.findall(r"\\([A-Za-z]+)", text))
    return [rf"\def\{name}{{{_SHORT_NAMES[name]}}}" for name in sorted(used)]


def from_file(path: Path, encoding: str) -> list[str]:
    r"""Definitions of the macros that the file has one to a line: `\R \mathbb{R}`."""
    if path.is_symlink() or not path.is_file():
        return []
    definitions = []
    for line in cleaned(decode(path.read_bytes(), path.as_posix(), encoding)).split("\n"):
        if found := _SHORT_DEFINITION.match(line):
            try:
                count = from_config(found[1], found[2]).arguments
            except ValueError:
                continue  # each formula that uses it will be listed
            line = rf"\newcommand{{\{found[1]}}}[{count}]{{{found[2].rstrip()}}}"
        definitions.append(line)
    return definitions
