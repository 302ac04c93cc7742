"""A file as titles and cards, each with all that the rest of the file says about it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import Config, deck_name
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.files import decode, unix_lines
from proofdeck.model import Mode
from proofdeck.source import addresses
from proofdeck.source.blocks import walk
from proofdeck.source.body import Body, RawCheckLine
from proofdeck.source.frontmatter import FrontMatter, read_front_matter
from proofdeck.source.metadata import Metadata
from proofdeck.source.pieces import Math, Piece, plain_text
from proofdeck.source.sections import Section, split_sections
from proofdeck.tex.macros import DEFINER, Macro, Macros, definitions

_MODES: dict[object, Mode] = {None: "gradual", "answers": "answers"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f]")
_CHECK_FENCE = re.compile(r"[`~]{3}[ \t]*(?i:check)")
_UNDERLINED_TITLE = re.compile(r"(\s*+)([^\s#>`~<].*)\n={3,}[ \t]*$", re.MULTILINE)
_TRAILING_ID = re.compile(r"\n\n<!-- *id:.*\Z")
_SCOPED_NAME = re.compile(r"`[^`]*::[^`]*`|\b(?:std|boost)::\w|[A-Z]\w*+ [a-z_]++::[a-z_]")
_EMPHASIS = re.compile(r"(?<!\w)(\*{1,3}|_{1,3}|~~)(?=\S)([^*_~]*[^\s*_~])\1(?!\w)")


class Setting(NamedTuple):
    """All that a section depends on, other than its own text."""

    path: str
    deck_id: str
    deck: str
    topic: str
    tags: tuple[str, ...]
    links: addresses.Links
    macros: Macros
    checks: tuple[RawCheckLine, ...]
    mode: Mode
    defaults: Metadata  # the settings of a card that has none of its own


class Outline(NamedTuple):
    sections: list[tuple[Setting, Section]]
    problems: list[Diagnostic]


def read_outline(data: bytes, path: str, config: Config) -> Outline:
    """Raises InputError if the file is not text."""
    # Files that were joined end to end keep their byte-order marks.
    text = unix_lines(decode(data, path)).replace("\n\ufeff", "\n")
    problems = _damage(text, path)
    text = _CONTROL.sub(" ", text) if problems else text
    matter, matter_problems = read_front_matter(text, path)
    rest = text[matter.end :]
    if underlined := _UNDERLINED_TITLE.match(rest):
        rest = f"{underlined[1]}# {underlined[2]}\n{rest[underlined.end() :]}"
    found = split_sections(rest, text.count("\n", 0, matter.end) + 1)
    sections = list(islice(found, limits.FILE_CARDS))
    if next(found, None):
        limit, hint = limits.FILE_CARDS, "split it into several files"
        return Outline([], [limits.exceeded(Span(path), "this file", limit, "cards", hint)])
    links = _links(sections, text, path) if "]:" in text else {}
    settled = _settle(sections, text, path, config, matter, links)
    if any(deck.count("::") > limits.NESTING for deck in {setting.deck for setting, _ in settled}):
        what, hint = "a deck's name in this file", "use fewer `::`"
        return Outline([], [limits.exceeded(Span(path), what, limits.NESTING, "levels", hint)])
    problems += [*matter_problems, *_slips(sections, path), *_split_titles(sections, path)]
    return Outline(settled, problems)


def _slips(sections: list[Section], path: str) -> Iterator[Diagnostic]:
    """Lines that most likely ended up on the wrong side of a heading."""
    for above, below in pairwise(sections):
        if above.level < 2 or above.text[-1] == "\n":
            continue
        if below.level == 1 and below.text.partition("\n")[2][:1].strip():
            message = "this title ends the card above it, and the text under it is on no card"
            hint = "if it is code, fence it; if it is a title, put an empty line above it"
            yield Diagnostic("title", Span(path, below.line), message, hint, "warning")
        elif above.text.endswith("-->") and _TRAILING_ID.search(above.text):
            message = "this id belongs to the card above it"
            hint = "an id goes under its card's heading"
            yield Diagnostic("metadata", Span(path, below.line - 1), message, hint, "warning")


def _split_titles(sections: list[Section], path: str) -> Iterator[Diagnostic]:
    for section in sections:
        if section.level == 1 and _SCOPED_NAME.search(section.text.partition("\n")[0]):
            message = "Anki starts a subdeck at each `::`, so this title gives two decks"
            hint = "to keep it one, write `∷`; if two are meant, put spaces around the `::`"
            yield Diagnostic("title", Span(path, section.line), message, hint, "warning")


def _damage(text: str, path: str) -> list[Diagnostic]:
    if control := _CONTROL.search(text):
        span = Span(path).advanced(text, control.start())
        message = f"the text holds the control character U+{ord(control[0]):04X}"
        hint = "remove it" if control[0] != "\0" else "save the file as UTF-8"
        return [Diagnostic("control-character", span, message, hint)]
    return []


def _links(sections: list[Section], text: str, path: str) -> addresses.Links:
    """The link definitions that something refers to. Any other is text, such as `[n]: a/b`."""
    used = {
        addresses.label_key(label["label"])
        for label in addresses.LABEL.finditer(text)
        if not text.startswith(":", label.end())
    }
    links: dict[str, tuple[str, str]] = {}
    for section in sections:
        if "]:" in section.text:
            for block in walk(Body(section, path, {}).blocks):
                position = 0
                while block.kind == "paragraph" and (
                    found := addresses.DEFINITION.match(block.text, position)
                ):
                    position = found.end()
                    if (label := addresses.label_key(found["label"])) in used:
                        links.setdefault(label, addresses.target_of(found))
    return links


def _settle(
    sections: list[Section],
    text: str,
    path: str,
    config: Config,
    matter: FrontMatter,
    links: addresses.Links,
) -> list[tuple[Setting, Section]]:
    # Only the few sections that bear on others are read here.
    may_define = bool(DEFINER.search(text))
    checked = config.check is not False
    may_check = not checked and ("```" in text or "~~~" in text) and "check" in text.lower()
    titles: dict[int, str] = {}
    checks: dict[int, list[RawCheckLine]] = {}
    defined: dict[int, dict[str, Macro]] = {}
    for section in sections:
        if (
            section.level < 2
            or (may_define and DEFINER.search(section.text))
            or (may_check and not checked and _CHECK_FENCE.search(section.text))
        ):
            body = Body(section, path, links)
            body.scan(body.blocks)
            checked |= body.has_check_block
            checks[section.line] = body.checks
            if section.level == 1 and body.blocks:
                titles[section.line] = _name(body.blocks[0].text, body.inline.pieces)
            if may_define and (macros := _definitions(body)):
                defined[section.line] = macros

    # A macro holds in the whole file, and if it is defined again, anew from there on.
    first_definitions = {k: v for macros in reversed(defined.values()) for k, v in macros.items()}
    first_card = next((section.line for section in sections if section.level == 2), None)
    opening = [line for line in checks if first_card is None or line < first_card]
    file_checks = tuple(check for line in opening for check in checks[line])
    first_title = next((line for line in opening if line in titles), None)
    deck, topic = _place(path, config, matter.deck, titles.get(first_title or 0, ""), first=True)
    macros_now = {**config.macros, **first_definitions}
    defaults = matter.defaults._replace(lang=matter.defaults.lang or config.lang)
    mode = _MODES.get(config.check, "strict") if checked else "survey"
    setting = Setting(
        path, config.id, deck, topic, matter.tags, links, macros_now, file_checks, mode, defaults
    )
    settled = []
    for section in sections:
        line = section.line
        if section.level == 1 and line != first_title:
            deck, topic = _place(path, config, matter.deck, titles.get(line, ""), first=False)
            own_checks = () if line in opening else tuple(checks[line])
            setting = setting._replace(deck=deck, topic=topic, checks=file_checks + own_checks)
        if line in defined and not defined[line].items() <= setting.macros.items():
            setting = setting._replace(macros={**setting.macros, **defined[line]})
        settled.append((setting, section))
    return settled


def _definitions(body: Body) -> dict[str, Macro]:
    formulas = (piece.source for piece in body.inline.pieces if isinstance(piece, Math))
    sources = (*body.inline.definitions, *formulas)
    return {name: macro for source in sources for name, macro in definitions(source).items()}


def _name(title: str, pieces: list[Piece]) -> str:
    return plain_text(_EMPHASIS.sub(r"\2", title), pieces)


def _place(path: str, config: Config, override: str, title: str, first: bool) -> tuple[str, str]:
    """The full name of the deck under a title, and the topic that its cards show."""
    file = PurePosixPath(path)
    if override:
        deck = deck_name(config.name, override, "" if first else title)
    else:
        folders = file.parent.parts[1 if config.cards_folder else 0 :]
        deck = deck_name(config.name, *folders, title or file.stem)
    # Anki puts a deck's name on the card as HTML, so one with markup has to go in the note.
    leaf = deck.rpartition("::")[2]
    topic = title.rpartition("::")[2] or (leaf if set(leaf) & set("<&[\\") else "")
    return deck, topic.strip()
