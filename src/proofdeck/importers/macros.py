r"""Moves the `\newcommand`s that a deck repeats on its notes into deck.toml."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from proofdeck.importers.harvest import Harvest, ImportedCard
from proofdeck.importers.markup.segments import delimited, segments
from proofdeck.importers.markup.spelling import as_paragraph
from proofdeck.tex.formula import ExpansionError, expand
from proofdeck.tex.macros import DEFINER, Macro, Macros, definition_end, definitions, from_config

_DEFINER = re.compile(f"(?:{DEFINER.pattern})(?![A-Za-z])")
_COMMAND = re.compile(r"\\((?:begin|end)\{\w+\*?\}|[A-Za-z]+)")
_GAP = "\x04"  # where a formula stood that held only definitions
_NEW_LINE_START = re.compile(r"(?<=^\x04)[\x04 ]*+(.+)", re.MULTILINE)
_LEFTOVER_BREAKS = re.compile(
    r"(?:\A|(?<=\n\n))\x04(?:\\?\n|[\x04 ])*|(?:\\\n)?\x04(?=\\\n|\n\n|\Z)|\x04"
)


def gather_macros(harvest: Harvest) -> dict[str, str]:
    """The lines of `[macros]`. A definition that cannot be one of them is expanded in its cards.

    In Anki a definition lasts for the whole session, so a card may use what another defines.
    """
    defined = [card.macros | _take_definitions(card) for card in harvest.cards]
    votes = Counter(item for macros in defined for item in macros.items())
    shared: dict[str, Macro] = {}
    for preamble in dict.fromkeys(harvest.preambles):
        shared |= definitions(preamble)
    shared |= {name: macro for (name, macro), _ in reversed(votes.most_common())}
    settings = {name: macro.body for name, macro in sorted(shared.items()) if _fits(name, macro)}
    awkward = {name: macro for name, macro in shared.items() if name not in settings}
    for card, own in zip(harvest.cards, defined, strict=True):
        differing = {name: macro for name, macro in own.items() if macro != shared[name]}
        if local := awkward | (card.macros if differing else {}) | differing:  # one may use another
            expand_macros(card, local)
    return settings


def used_by(texts: Iterable[str], known: Macros) -> dict[str, Macro]:
    """A document also defines much that only lays out its pages."""
    used: dict[str, Macro] = {}
    while (
        new := {name for text in texts for name in _COMMAND.findall(text)}
        & known.keys() - used.keys()
    ):
        used |= {name: known[name] for name in sorted(new)}
        texts = [known[name].body for name in new]
    return used


def _fits(name: str, macro: Macro) -> bool:
    try:
        return from_config(name, macro.body) == macro
    except ValueError:
        return False


def _take_definitions(card: ImportedCard) -> dict[str, Macro]:
    found: dict[str, Macro] = {}

    def without_definitions(markdown: str) -> str:
        if not _DEFINER.search(markdown):
            return markdown
        pieces = []
        for kind, _, text in segments(markdown):
            if kind == "formula" and _DEFINER.search(text):
                opener, tex, closer = delimited(text)
                rest = _cut_definitions(tex, found).strip()
                gap = "\n" if "\n" in rest and opener in ("$$", r"\[") else ""
                text = f"{opener}{gap}{rest}{gap}{closer}" if rest else _GAP
            pieces.append(text)
        markdown = _NEW_LINE_START.sub(lambda line: as_paragraph(line[1], line[1]), "".join(pieces))
        return re.sub(r"\n{3,}", "\n\n", _LEFTOVER_BREAKS.sub("", markdown)).strip()

    card.question, card.answer, card.extra = map(without_definitions, card.sides)
    return found


def _cut_definitions(tex: str, found: dict[str, Macro]) -> str:
    pieces, position = [], 0
    for definer in _DEFINER.finditer(tex):
        start = definer.start()
        if start < position:
            continue
        if not (end := definition_end(tex, start)):
            break  # the build will say what is wrong with it
        found |= definitions(tex[start:end])
        pieces.append(tex[position:start])
        position = end
    return "".join(pieces) + tex[position:]


def expand_macros(card: ImportedCard, macros: dict[str, Macro]) -> None:
    def expanded(kind: str, text: str) -> str:
        if kind == "formula" and not macros.keys().isdisjoint(_COMMAND.findall(text)):
            opener, tex, closer = delimited(text)
            with suppress(ExpansionError):
                return opener + expand(tex, macros).strip() + closer
        return text

    card.question, card.answer, card.extra = (
        "".join(expanded(kind, text) for kind, _, text in segments(side)) for side in card.sides
    )
