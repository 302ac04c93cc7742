"""Scanned blocks to HTML."""

import re
from collections.abc import Mapping

from proofdeck.model import MediaRequest, media_slot
from proofdeck.render import escaping
from proofdeck.render.code import blank_edges, code_html
from proofdeck.render.direction import directed, direction, needs_directions, text_of
from proofdeck.render.occlusion import masked_picture
from proofdeck.render.patterns import inline_html, table_html
from proofdeck.source.blocks import Block
from proofdeck.source.cards import Card
from proofdeck.source.pieces import (
    FIRST_PLACEHOLDER,
    PLACEHOLDER,
    BlankEdge,
    Code,
    Embed,
    Math,
    Tag,
    Verbatim,
    index_of,
)
from proofdeck.source.tags import BLOCK_TAGS
from proofdeck.tex.formula import Prepared

_EMPHASIS = re.compile(r"\*(?:(?<=\S\*)|(?=\S))|_(?<![^\W_]_)|~~")
_NEEDS_WORK = re.compile(r"[&<>\[\\{}:*_~]")
_OBSIDIAN_SIZE = re.compile(r"(?P<alt>[^|]*?) ?\| ?(?P<width>[0-9]{2,4})(?:x[0-9]+)?")
_SPACES = re.compile("  +")
_PLAIN_VALUE = re.compile(
    r"(?P<number>-?[0-9]+(?:(?:\.|\{,\})[0-9]+)?)|\\text\{(?P<words>[^\\{}$]*)\}"
)
_PIECE = re.compile(rf"({PLACEHOLDER.pattern})([.,;:?!)]*)")


class Renderer:
    """Renders the sides of one card. `media` gathers what their slots stand for."""

    def __init__(
        self, card: Card, formulas: Mapping[int, Prepared], media: dict[MediaRequest, int]
    ) -> None:
        self.media, self.formulas = media, formulas
        self._card, self._pieces, self._cloze = card, card.pieces, card.kind.is_cloze
        self._has_directions = needs_directions(card)
        self.may_mask = False  # while the question of an occlusion is rendered

    def blocks(self, blocks: list[Block], tight: bool = False) -> str:
        render = self._directed_block if self._has_directions else self._block
        return "".join([render(block, tight) for block in blocks])

    def directed(self, html: str, text: str) -> str:
        """An element, running the way that its scanned text does."""
        return directed(html, direction(text, self._card)) if self._has_directions else html

    def line(self, name: str, text: str) -> str:
        return self.directed(f'<div class="{name}">{self.inline(text)}</div>', text)

    def inline(self, text: str) -> str:
        return self._filled(self.emphasised(text))

    def emphasised(self, text: str) -> str:
        """HTML that still has its placeholders."""
        if "\n" in text or "  " in text:  # so that wrapping a paragraph anew is no edit
            text = _SPACES.sub(" ", text.replace("\n", " "))
        if not _NEEDS_WORK.search(text):
            return text
        text = escaping.escaped(text, self._cloze)
        return inline_html(text) if _EMPHASIS.search(text) else text

    def _directed_block(self, block: Block, tight: bool) -> str:
        html = self._block(block, tight)
        if block.kind == "paragraph" and (not html or self._wraps_blocks(block.text)):
            return html if not html.startswith("<p>") else self.directed(html, block.text)
        is_bare = block.kind == "paragraph" and tight
        return self.directed(f"<div>{html}</div>" if is_bare else html, text_of([block]))

    def _block(self, block: Block, tight: bool) -> str:
        kind = block.kind
        if kind == "paragraph":
            html = self.inline(block.text)
            bare = tight or not html or self._wraps_blocks(block.text)
            return html if bare else f"<p>{html}</p>"
        if kind == "list":
            items = (self.blocks(item.children, tight=not block.loose) for item in block.children)
            html = "".join(f"<li>{item}</li>" for item in items)
            if not block.is_numbered:
                return f"<ul>{html}</ul>"
            first = int(block.info[:-1])
            return f"<ol>{html}</ol>" if first == 1 else f'<ol start="{first}">{html}</ol>'
        if kind == "quote":
            alert = f' class="alert {block.info}"' if block.info else ""
            return f"<blockquote{alert}>{self.blocks(block.children)}</blockquote>"
        if kind == "table":
            header, rule, *rows = block.text.split("\n")
            header, *rows = (escaping.escaped(row, self._cloze) for row in (header, *rows))
            html = self._filled(table_html(header, rule, rows))
            return f'<div class="table">{html}</div>'
        if kind == "heading":
            return f"<h{len(block.info)}>{self.inline(block.text)}</h{len(block.info)}>"
        return "<hr>" if kind == "rule" else self._filled(block.text)

    def _wraps_blocks(self, text: str) -> bool:
        piece = self._pieces[index_of(text[0])] if ord(text[0]) >= FIRST_PLACEHOLDER else None
        if isinstance(piece, BlankEdge):  # alone on its line, it is around other blocks
            return len(text) == 1
        return isinstance(piece, Tag) and piece.name.lstrip("/") in BLOCK_TAGS

    def _filled(self, html: str) -> str:
        return html if html.isascii() else _PIECE.sub(self._with_punctuation, html)

    def _with_punctuation(self, found: re.Match[str]) -> str:
        html = self._piece(index_of(found[1])) + found[2]
        # A browser would break the line between a formula and its full stop.
        return f'<span class="nowrap">{html}</span>' if found[2] and html[:2] == "\\(" else html

    def _piece(self, index: int) -> str:
        match piece := self._pieces[index]:
            case Math():
                return self._math(piece, self.formulas[index])
            case Code():
                return code_html(piece, self._cloze)
            case BlankEdge():
                return piece.text
            case Verbatim():
                return escaping.verbatim(piece.text)
            case Tag():
                return f"<{piece.name}{_attributes(piece.attributes)}>"
            case Embed():
                return self._embed(piece, index)

    def _math(self, math: Math, prepared: Prepared) -> str:
        tex = (
            prepared.marked.strip(" \n") if "\n" not in prepared.marked else _tidy(prepared.marked)
        )
        if not tex:
            return ""
        if math.is_in_prose and (plain := _PLAIN_VALUE.fullmatch(tex)):
            number = (plain["number"] or "").replace("{,}", ",").replace("-", "−")
            return escaping.escaped(number or plain["words"], self._cloze)
        html = escaping.formula(tex + " " if tex[-1] == "\\" else tex, self._cloze)
        if math.blanks:
            hints = (escaping.formula(hint, cloze=True) for hint in prepared.hints)
            pairs = map(blank_edges, math.blanks, hints)
            edges = [edge for pair in pairs for edge in pair]
            html = html.translate(dict(enumerate(edges, start=FIRST_PLACEHOLDER)))
        return f"\\[{html}\\]" if math.display else f"\\({html}\\)"

    def _embed(self, embed: Embed, index: int) -> str:
        request = embed.request
        number = self.media.setdefault(request, len(self.media))
        if embed.is_sound:
            return f"[sound:{media_slot(number)}]"
        attributes = {} if request.kind == "file" else {"class": "figure"}
        attributes |= embed.attributes
        if sized := _OBSIDIAN_SIZE.fullmatch(attributes.get("alt", "")):
            attributes = {"width": sized["width"], **attributes, "alt": sized["alt"]}
        html = f'<img{_attributes(tuple(attributes.items()))} src="{media_slot(number)}">'
        masks = self._card.masks.get(index)
        if self.may_mask and (masks or request.kind == "script"):
            labels = [(one.number, self.inline(one.text)) for one in masks.labels] if masks else []
            return masked_picture(
                html, attributes, masks, labels, number if request.kind == "script" else None
            )
        return html


def _tidy(tex: str) -> str:
    """Line breaks stay, since they end TeX's comments, but the source's indentation goes."""
    return "\n".join(line.lstrip() for line in tex.strip().split("\n") if line.strip())


def _attributes(attributes: tuple[tuple[str, str], ...]) -> str:
    return "".join(f' {key}="{escaping.attribute(value)}"' for key, value in attributes)
