"""Markdown with `Q:`, `A:` and `C:` lines: hashcards, and Obsidian_to_Anki with its other forms."""

import re
from dataclasses import dataclass, field

from proofdeck.files import decode
from proofdeck.importers.cards import Card, Harvest, Remark, deck_path
from proofdeck.importers.formats import anki_text
from proofdeck.importers.formats.bracket_blanks import with_blanks
from proofdeck.importers.markup.anki_syntax import BLANK_OPENING
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.markup.stretches import fenced_lines, masked
from proofdeck.importers.text_file import TextFile, split_front_matter, words_in
from proofdeck.tex.macros import from_config

_CLOZE_LINE = re.compile(r"^C:[^\n]*(?:\n(?![QAC]:)[^\n]*){0,5}?\]", re.MULTILINE)
_BLOCK = re.compile(r"^START[ ]*\n.+\n|\bSTARTI \[", re.MULTILINE)
_PLUGIN = re.compile(r"^(?:TARGET DECK|FILE TAGS|<!--ID: ?\d)", re.MULTILINE)
_SETTING = re.compile(r"^(TARGET DECK|FILE TAGS)(?::[ ]*|[ ]*\n)(.*)", re.MULTILINE)
_NOTE_ID = re.compile(r"(?:<!--)?ID: ?\d{10,}(?:-->)?\s*$")
_INLINE_NOTE = re.compile(r"\bSTARTI \[([^\[\]]+)\]((?:(?!STARTI).)*?)ENDI")
_FIELD = r"(Front|Back Extra|Back|Text|Extra|Add Reverse|Tags):"
_CURLY_BLANK = re.compile(r"(?<!\{)\{(?!\{)(?:c?([0-9]{1,3})[:|])?([^{}]+)\}")
_LAST_HEADING = re.compile(r"\n\n#{1,6} ([^\n]*)\s*\Z")
# hashcards typesets with KaTeX, which has these short names. MathJax has not.
_KATEX_MACROS = {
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


@dataclass
class _Draft:
    """A card's lines, by side. A `C:` card has only a question."""

    cloze: bool
    sides: list[list[str]] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)


def recognises(text: str) -> bool:
    prose = masked(text) if "```" in text else text
    starts = set(re.findall("^[QA]:", prose, re.MULTILINE))
    return len(starts) == 2 or has_clozes(prose) or bool(_BLOCK.search(prose) and "END" in prose)


def has_clozes(text: str) -> bool:
    return bool(_CLOZE_LINE.search(text))


def read(file: TextFile, harvest: Harvest) -> None:
    settings, text = split_front_matter(file.text)
    plugin = bool(_PLUGIN.search(file.text) or _BLOCK.search(text))
    obsidian = plugin or "![[" in text or (file.folder.root / ".obsidian").is_dir()
    if plugin:
        settings |= dict(_SETTING.findall(text))
        text = _SETTING.sub(lambda found: "\n" * found[0].count("\n"), text)
    name = settings.get("TARGET DECK") or settings.get("name")
    deck = deck_path(name) if isinstance(name, str) else file.deck
    tags = words_in(settings.get("FILE TAGS")) + words_in(settings.get("tags"))
    reader = _Reader(MarkdownConverter(file.finder(anywhere=obsidian), obsidian=obsidian), plugin)
    reader.read(text.split("\n"))
    for card in reader.cards:
        card.deck, card.tags = deck, (*tags, *card.tags)
    harvest.cards += reader.cards

    outside = reader.outside
    if not plugin and (opening := [line for n, line in outside if n < reader.first_line]):
        outside = outside[len(opening) :]
        description = reader.converter.text("\n".join(opening))
        harvest.descriptions[deck] = (
            f"{harvest.descriptions.get(deck, '')}\n\n{description}".strip()
        )
    harvest.pass_over([file.line(number) for number, line in outside if line.strip()])
    _read_macros(file, harvest)
    if not obsidian:
        used = _KATEX_MACROS.keys() & set(re.findall(r"\\([A-Za-z]+)", text))
        harvest.preambles[:0] = [rf"\def\{name}{{{_KATEX_MACROS[name]}}}" for name in sorted(used)]


class _Reader:
    def __init__(self, converter: MarkdownConverter, plugin: bool) -> None:
        self.converter = converter
        self.cards: list[Card] = []
        self.outside: list[tuple[int, str]] = []  # the lines that are in no card
        self.first_line = 0  # of the first card
        self._plugin = plugin
        self._draft: _Draft | None = None

    def read(self, lines: list[str]) -> None:
        block: list[str] | None = None  # the lines after a START
        for index, (line, fenced) in enumerate(zip(lines, fenced_lines(lines), strict=True)):
            mark, draft = "" if fenced else line.rstrip(), self._draft
            if block is not None:
                if mark == "END":
                    self._add_block(block)
                    block = None
                else:
                    block.append(line)
            elif (
                mark == "START"
                and self._plugin
                and "END" in map(str.rstrip, lines[index : index + 500])
            ):
                self._finish()
                block = []
            elif mark.startswith("Q:") or (
                mark.startswith("C:") and _starts_cloze(lines, index, draft)
            ):
                self._finish()
                self._draft = _Draft(mark[0] == "C", [[line[2:].lstrip()]])
                self.first_line = self.first_line or index + 1
            elif mark.startswith("A:") and draft and len(draft.sides) == 1:
                draft.sides.append([line[2:].lstrip()])
            elif mark.strip() == "---" or _NOTE_ID.match(mark):
                if draft and (draft.cloze or len(draft.sides) == 2):
                    self._finish()
            elif draft and self._plugin and mark.startswith("Tags: "):
                draft.tags += mark.split()[1:]
            elif draft and not (self._plugin and not fenced and _ends_answer(lines, index, draft)):
                draft.sides[-1].append(line)
            else:
                self._finish()
                self._read_prose(index + 1, line, fenced)
        self._finish()
        if block:
            self._add_block(block)

    def _read_prose(self, number: int, line: str, fenced: bool) -> None:
        notes = [] if fenced else _INLINE_NOTE.findall(line)
        for name, text in notes:
            text = re.sub(r"(?:<!--)?ID: ?\d{10,}(?:-->)?", "", text)
            self._add_block([name, *re.split(rf" (?={_FIELD.replace('(', '(?:')})", text)])
        if not notes:
            self.outside.append((number, line))

    def _finish(self) -> None:
        if not (draft := self._draft):
            return
        self._draft = None
        sides = ["\n".join(lines).rstrip() for lines in draft.sides]
        # A heading with nothing under it is over the cards that follow.
        sides[-1] = _LAST_HEADING.sub(
            lambda m: f"\n\n<!-- {m[1].replace('--', '–')} -->", sides[-1]
        )
        remarks: list[Remark] = []
        if draft.cloze and not BLANK_OPENING.search(sides[0]):
            sides[0], remarks = with_blanks(sides[0])
        card = self.converter.card(*sides)
        card.tags, card.remarks = tuple(draft.tags), card.remarks + remarks
        self.cards.append(card)

    def _add_block(self, lines: list[str]) -> None:
        """A note of Obsidian_to_Anki: its type's name, and then its fields."""
        name, *rest = [line for line in lines if not _NOTE_ID.match(line)] or [""]
        fields: dict[str, list[str]] = {"Front": []}
        current = fields["Front"]
        for line in rest:
            if label := re.match(_FIELD, line):
                current = fields.setdefault(label[1].replace("Text", "Front"), [])
                line = line[label.end() :].lstrip()
            current.append(line)
        front, back, tags, switch = (
            "\n".join(fields.pop(key, [])) for key in ("Front", "Back", "Tags", "Add Reverse")
        )
        if "cloze" in name.lower() and not BLANK_OPENING.search(front):
            front = _with_curly_blanks(front)
        card = self.converter.card(front, back, "\n\n".join(map("\n".join, fields.values())))
        if card.kind != "cloze" and (switch.strip() or not anki_text.is_optionally_reversed(name)):
            card.kind = anki_text.kind_named(name)
        card.tags = tuple(tags.split())
        self.cards.append(card)


def _starts_cloze(lines: list[str], index: int, draft: _Draft | None) -> bool:
    r"""Within a card, a line may also start with the choice "C:" or the path "C:\Users"."""
    if draft is None:
        return True
    is_choice = lines[index - 1].startswith("B:") or lines[index][2:3] in ("\\", "/")
    return not is_choice


def _ends_answer(lines: list[str], index: int, draft: _Draft) -> bool:
    """The plugin ends an answer at a blank line, unless the note's id is further on."""
    if lines[index].strip() or len(draft.sides) < 2 or not "".join(draft.sides[-1][-2:]).strip():
        return False
    for line in lines[index : index + 100]:
        if _NOTE_ID.match(line):
            return False
        if line.startswith(("Q:", "C:", "START", "#")):
            break
    return True


def _with_curly_blanks(text: str) -> str:
    pieces, position, unnumbered = [], 0, 0
    for found in _CURLY_BLANK.finditer(masked(text)):
        unnumbered += not found[1]
        blank = f"{{{{c{found[1] or unnumbered}::{text[found.start(2) : found.end(2)]}}}}}"
        pieces += [text[position : found.start()], blank]
        position = found.end()
    return "".join(pieces) + text[position:]


def _read_macros(file: TextFile, harvest: Harvest) -> None:
    r"""hashcards keeps them in macros.tex, one to a line: `\R \mathbb{R}`."""
    path = file.folder.root / "macros.tex"
    if path.is_symlink() or not path.is_file() or path in harvest.files_read:
        return
    harvest.files_read.add(path)
    for line in cleaned(decode(path.read_bytes(), path.as_posix(), file.options.encoding)).split(
        "\n"
    ):
        if found := re.match(r"\s*\\(?!(?:re)?newcommand|def\b)([A-Za-z]+)\s+(\S.*)", line):
            try:
                count = from_config(found[1], found[2]).arguments
            except ValueError:
                continue  # each formula that uses it will be listed
            line = rf"\newcommand{{\{found[1]}}}[{count}]{{{found[2].rstrip()}}}"
        harvest.preambles.append(line)
