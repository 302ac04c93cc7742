"""Other programs' Markdown as proofdeck's. All that means the same in both stays as it is."""

import html
import re
import textwrap
from itertools import pairwise
from pathlib import PurePosixPath

from proofdeck import limits
from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.harvest import Harvest, ImportedCard, Remark
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.anki_syntax import tex_without_blanks
from proofdeck.importers.markup.embeds import with_embedded
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.segments import masked, replaced, segments
from proofdeck.importers.text_file import TextFile
from proofdeck.kinds import Kind
from proofdeck.source import addresses
from proofdeck.source.metadata import is_metadata

_BOOKKEEPING = re.compile(r"<!--\s*(?:SR:|ID: ?\d)")
_FENCE_LANGUAGE = re.compile(r"(?<=```|~~~)[ ]*(check|plot|drill|masks)\b", re.IGNORECASE)
_REFERENCE = re.compile(
    r"""(?P<embed>!?)\[\[(?P<page>[^\[\]|\n]+?)(?:\\?\|(?P<alias>[^\[\]\n]*))?\]\]
      | !\[(?P<alt>[^\[\]\n]*)\]
      | \[sound:(?P<sound>[^\[\]\n]+)\]
      | ^\[[^\[\]\n]+\]:[ ]*(?P<defined>\S+\.(?i:gif|jpe?g|png|svg|webp))(?!\S)
      | <(?:img|audio|source|video)\b[^<>]*?\ssrc=(?P<quote>["']?)(?P<src>[^<>]+?)(?P=quote)
        (?=[\s>]|/>)[^<>]*>""",
    re.VERBOSE | re.MULTILINE,
)
# A link to another note, and what would start a card or a deck, or end a question.
_REWRITES = [
    (re.compile(r"(?<![!\\])\[(?P<text>[^\[\]\n]+)\]\([^():\n]+\.md(?:#[^()\n]*)?\)"), "{text}"),
    (re.compile(r"^(?P<margin>[ ]{0,3})#{1,2}(?=[ \t]|$)", re.MULTILINE), "{margin}###"),
    (re.compile(r"^[ ]{0,3}-(?:[ ]*-){2,}[ \t]*$", re.MULTILINE), "***"),
]
_OBSIDIAN_REWRITES = [
    (re.compile(r"==(?=[^\s=])(?P<text>[^=\n]+)(?<=\S)=="), "<mark>{text}</mark>"),
    (re.compile(r"%%(?P<text>(?:[^%]|%(?!%))*+)%%"), "<!--{text}-->"),
    (re.compile(r"[ ]\^[A-Za-z0-9-]{4,}$", re.MULTILINE), ""),  # the name of a block
]
_FOREIGN_FORMULA = re.compile(
    r"\[(latex|\$\$?)\](?:(?!\[\1\]).)*?\[/\1\]|<math\b(?:(?!<math\b).)*?</math>", re.DOTALL
)
_SIZE = re.compile(r"(?:^|\\?\|)[ ]*([0-9]{1,5})(?:x[0-9]+)?[ ]*$")  # Obsidian's, after the text
_CALLOUT = re.compile(r"^(>[ ]*)\[!(\w+)\][-+]?[ ]*(.*)", re.MULTILINE)


class MarkdownConverter:
    """Converts the cards of one file. In Obsidian, a line break is always shown."""

    def __init__(self, file: TextFile, harvest: Harvest, *, obsidian: bool = False) -> None:
        self._file, self._harvest = file, harvest
        self._find_media = file.finder(anywhere=obsidian)
        self._obsidian = obsidian
        self._remarks: list[Remark] = []

    def card(self, question: str, answer: str = "", extra: str = "") -> ImportedCard:
        """A cloze if the question has blanks; its answer is then extra text."""
        self._remarks = []
        if BLANK_OPENING.search(question):
            extra = spelling.joined(self.text(answer), self.text(extra))
            card = ImportedCard(self.text(question, blanks=True), "", extra, Kind.CLOZE)
        else:
            card = ImportedCard(self.text(question), self.text(answer), self.text(extra))
        card.remarks = self._remarks
        return card

    def text(self, markdown: str, *, blanks: bool = False) -> str:
        if not markdown:
            return ""
        if len(markdown) > limits.CARD_CHARACTERS and "data:" not in markdown:
            return markdown  # it can only be set aside
        if self._obsidian:
            markdown = with_embedded(markdown, self._file.note_named)
        markdown = self._with_formulas(_trimmed(markdown), blanks)
        if self._obsidian:
            for pattern, replacement in _OBSIDIAN_REWRITES:
                markdown = replaced(markdown, pattern, replacement)
        markdown = _trimmed(
            "".join(self._segment(kind, text, blanks) for kind, _, text in segments(markdown))
        )
        for pattern, replacement in _REWRITES:
            markdown = replaced(markdown, pattern, replacement)
        if self._obsidian or markdown.startswith(">"):  # an alert alone would be no answer
            markdown = _CALLOUT.sub(lambda m: f"{m[1]}**{m[3].strip() or m[2].title()}**", markdown)
        markdown = self._with_media(markdown)
        return _with_hard_breaks(markdown) if self._obsidian and "\n" in markdown else markdown

    def _with_formulas(self, markdown: str, blanks: bool) -> str:
        """Anki's [latex] and MathML, which Markdown passed on to it, become formulas."""
        prose = masked(markdown) if _FOREIGN_FORMULA.search(markdown) else ""
        converter = HtmlConverter(self._harvest, self._find_media)
        converter.remarks = self._remarks

        def converted(found: re.Match[str]) -> str:
            field = found[0] if found[0][0] == "<" else html.escape(found[0], quote=False)
            is_code = prose[found.start()] == "\0"
            return found[0] if is_code else converter.field(field, blanks=blanks)

        return _FOREIGN_FORMULA.sub(converted, markdown)

    def _segment(self, kind: str, text: str, blanks: bool) -> str:
        if kind == "comment" and _BOOKKEEPING.match(text):
            return ""
        if kind == "comment":
            return text.replace(":", " -").replace("=", " -") if is_metadata(text[4:]) else text
        if kind == "fence":
            opening, newline, rest = text.partition("\n")
            text = _FENCE_LANGUAGE.sub("text", opening) + newline + rest
        if kind == "formula" and re.fullmatch(r"\\\[[\w ,.'-]*\\\]", text) and "_" not in text:
            return f"[{text[2:-2]}]"  # elsewhere these are escaped brackets
        if kind == "formula" and text[0] == "$" and text[1].isspace() != text[-2].isspace():
            text = f"${spelling.formula(text[1:-1], display=False)[2:-2]}$"
        if blanks:
            return text
        if kind == "formula":
            return tex_without_blanks(text)
        return spelling.without_blanks(text)

    def _with_media(self, markdown: str) -> str:
        if "[" not in markdown and "<" not in markdown:
            return markdown
        pieces, position = list[str](), 0
        for place in _REFERENCE.finditer(masked(markdown)):
            found = _REFERENCE.match(markdown, place.start())
            if found and found.start() >= position:
                replacement, end = self._reference(found)
                before = markdown[position : found.start()]
                touches = (
                    replacement.startswith("`") and (before or "".join(pieces[-1:]))[-1:] == "`"
                )
                pieces += [before + " " * touches, replacement]
                position = end
        return "".join(pieces) + markdown[position:]

    def _reference(self, found: re.Match[str]) -> tuple[str, int]:
        """What to write for a picture, a sound or a link between notes, and where that ends."""
        end, alt, in_place = found.end(), found["alt"] or "", found["src"] or found["defined"]
        if page := found["page"]:
            alias = found["alias"] or ""
            if not found["embed"]:
                return (alias or page.replace("#", " > ") if self._obsidian else found[0]), end
            address = page.partition("#")[0].strip()
            alt = alias
        elif found["alt"] is not None:
            if not (target := addresses.read_target(found.string, alt, end, True, {})):
                return found[0], end
            address, _, end = target
        else:
            address = found["sound"] or html.unescape(in_place)
        was = found.string[found.start() : end]
        if addresses.is_remote(address):
            return was, end
        is_note = address[:5] != "data:" and PurePosixPath(address).suffix in ("", ".md")
        if not is_note and (link := self._find_media(address)):
            if (size := _SIZE.search(alt)) and (self._obsidian or size.start(1)):
                return spelling.image(alt[: size.start()], link, f'width="{size[1]}"'), end
            return (was.replace(in_place, link) if in_place else f"![{alt}]({link})"), end
        span = spelling.code_span(was)
        message = f"the source folder has no picture or sound {address[:80]!r}"
        if is_note:
            message = f"{address[:80]!r} is another note, which a card cannot embed whole"
        self._remarks.append(Remark("missing-media", message, span))
        return span, end


def _trimmed(markdown: str) -> str:
    return textwrap.dedent(markdown).strip("\n").rstrip()


def _with_hard_breaks(markdown: str) -> str:
    lines, masks = markdown.split("\n"), masked(markdown.replace("\n\n", "\n \n")).split("\n")
    inside = {  # the lines whose end is in a formula or in code
        markdown.count("\n", 0, start) + offset
        for kind, start, text in segments(markdown)
        if kind != "prose" and "\n" in text
        for offset in range(text.count("\n"))
    }
    for number, (line, following) in enumerate(pairwise(lines)):
        both_quoted = line.startswith(">") and following.startswith(">")
        this, after = (text.lstrip("> " if both_quoted else " \t") for text in (line, following))
        if (
            this.strip()
            and after.strip()
            and number not in inside
            and not spelling.NOT_PARAGRAPH.match(after)
            and not after.startswith("$$")
            and not re.match(r"#+ |\||\*\*\*$|\[[^\]]+\]: ", this)
            and not this.endswith(("  ", "\\", "<br>", "$$", "```", "~~~", "-->"))
            and not ("|" in masks[number] and "|" in masks[number + 1])
        ):
            lines[number] = spelling.joined_lines([line.rstrip(), ""])[:-1]
    return "\n".join(lines)
