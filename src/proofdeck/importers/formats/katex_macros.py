"""The macros that hashcards' formulas can use: those of macros.tex, and KaTeX's own."""

import re

from proofdeck.tex.macros import from_config

# MathJax lacks these.
_SHORT_NAMES = dict(
    pair.split("=")
    for pair in r"""N=\mathbb{N} R=\mathbb{R} Z=\mathbb{Z} Complex=\mathbb{C} Reals=\mathbb{R}
    reals=\mathbb{R} sub=\subset sube=\subseteq supe=\supseteq isin=\in empty=\emptyset infin=\infty
    exist=\exists plusmn=\pm lang=\langle rang=\rangle larr=\leftarrow rarr=\rightarrow
    harr=\leftrightarrow Larr=\Leftarrow Rarr=\Rightarrow Harr=\Leftrightarrow""".split()
)
_SHORT_DEFINITION = re.compile(r"\s*\\(?!(?:re)?newcommand|def\b)([A-Za-z]+)\s+(\S.*)")


def built_in(text: str) -> list[str]:
    """Definitions of the short names that the text uses."""
    used = _SHORT_NAMES.keys() & set(re.findall(r"\\([A-Za-z]+)", text))
    return [rf"\def\{name}{{{_SHORT_NAMES[name]}}}" for name in sorted(used)]


def from_file(text: str | None) -> list[str]:
    r"""Definitions of the macros that the file has one to a line: `\R \mathbb{R}`."""
    definitions = []
    for line in (text or "").split("\n"):
        if found := _SHORT_DEFINITION.match(line):
            try:
                count = from_config(found[1], found[2]).arguments
            except ValueError:
                continue  # each formula that uses it will be listed
            line = rf"\newcommand{{\{found[1]}}}[{count}]{{{found[2].rstrip()}}}"
        definitions.append(line)
    return definitions
