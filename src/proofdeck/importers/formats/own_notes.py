"""Notes that proofdeck built, which have no need of guesswork."""

import html
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode

from proofdeck.apkg import notetypes
from proofdeck.apkg.reading import NoteType
from proofdeck.apkg.syntax import FORMULA, blanks_in, filled, parse_cloze
from proofdeck.importers.formats.templates import words_of
from proofdeck.importers.harvest import ImportedCard, Remark
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.cascade import style_of
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.masks import Outline, Shape, masks_block
from proofdeck.importers.markup.segments import segments
from proofdeck.kinds import Kind, kind_of
from proofdeck.notes.look import bare_topic
from proofdeck.render.choices import packed_order
from proofdeck.source.accept import ANTIDERIVATIVE, EQUAL, FORMS, TEXT

_PADDED_BLANK = re.compile(r"\{ (\{\{c[0-9,]+::(?:(?!\}\}).)*\}\}) \}")
_IN_LANGUAGE = re.compile(r'<div lang="([\w-]+)">(.*)</div>', re.DOTALL)
_CITATION = re.compile(r'<div class="source">(.*)</div>\Z', re.DOTALL)
_TICK = re.compile(r'<span class="mark">.</span>')  # of a choice's option
_BLANK = re.compile(r"\{\{c\d+::.*?\}\}", re.DOTALL)
_KEY = re.compile(r'data-answer="([^"]*)"')
_NUMBER = re.compile(r"[0-9.]+")
_TEXT_FIELDS = ("Front", "Text", "Back", "Extra")


def _variants(field: str) -> list[str]:
    if not field.startswith('<div class="variants"'):
        return [field]
    return [one.inner_html or "" for one in _body(field).css(".variant")] or [field]


def is_own(note_type: NoteType) -> bool:
    return note_type.fields in (notetypes.BASIC.fields, notetypes.CLOZE.fields)


def text_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """Of a drill, its first variant."""
    texts = {name: _variants(fields[name])[0] for name in _TEXT_FIELDS if name in fields}
    return {name: _TICK.sub("", text) for name, text in texts.items()}


def own_card(fields: Mapping[str, str], converter: HtmlConverter) -> ImportedCard:
    field, kind = defaultdict(str, text_fields(fields)), kind_of(fields)
    sides = [field["Text"] or field["Front"], field["Back"], field["Extra"]]
    topic = words_of(bare_topic(fields["Topic"]))
    card = ImportedCard("", kind=kind, id=words_of(fields["ID"]), topic=topic)
    wrappers = [_IN_LANGUAGE.fullmatch(side) for side in sides if side]
    if wrappers and all(wrappers) and wrappers[0] and "<div lang=" not in wrappers[0][2]:
        card.settings["lang"] = wrappers[0][1]
        sides = [_IN_LANGUAGE.sub(r"\2", side) for side in sides]
    front, back, extra = sides
    if citation := _CITATION.search(extra):
        card.settings["source"], extra = converter.field(citation[1]), extra[: citation.start()]
    card.headed, card.extra = front.startswith('<div class="heading"'), converter.field(extra)
    if any(len(_variants(value)) > 1 for value in fields.values()):
        message = (
            "this was a drill, whose `drill` block no package holds; its first variant is kept"
        )
        card.remarks.append(Remark("drill", message))
    if kind is Kind.TYPED and (accept := _accept(back, words_of(fields["TypeAnswer"]))):
        card.settings["accept"] = accept
    if kind in _READERS:
        with suppress(ValueError, LookupError):  # it was edited in Anki, so is read as plain
            _READERS[kind](card, front, back, converter)
            return card
        card.kind = Kind.CLOZE if kind.is_cloze else Kind.BASIC
    card.question = converter.field(_PADDED_BLANK.sub(r"\1", front), blanks=kind.is_cloze)
    card.question = _without_padding(card.question) if kind.is_cloze else card.question
    card.answer = converter.field(back)
    return card


def _accept(back: str, typed: str) -> str:
    """What gives the key that the back holds. Without one, the answer is spelled."""
    if not (found := _KEY.search(back)):
        return TEXT if FORMULA.search(back) or typed.lstrip("-−")[:1].isdigit() else ""
    with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
        key = json.loads(html.unescape(found[1]))
        if "step" in key:
            return ANTIDERIVATIVE
        if "within" in key:
            return f"within {key['within'] * 100:.9f}".rstrip("0").rstrip(".") + "%"
        rounded = [
            (abs(complex(*cell[0]) if isinstance(cell[0], list) else cell[0]), margin)
            for item in key["items"]
            for cell, margin in zip(item["cells"], item.get("margins", ()), strict=False)
            if margin
        ]
        if "form" in key or not rounded:
            return key["form"] if key.get("form") in FORMS else EQUAL
        size, margin = max(rounded)
        places = -round(math.log10(2 * margin))
        if places >= 0 and len({margin for _, margin in rounded}) == 1:
            return f"{places} d.p."
        return f"{math.floor(math.log10(size)) + 1 + places} s.f."
    return ""


def _without_padding(markdown: str) -> str:
    """Anki needed these spaces between braces, and the source does not."""
    return "".join(
        re.sub(r"(?<=\}) (?=\})", "", text) if kind == "formula" else text
        for kind, _, text in segments(markdown)
    )


def _body(side: str) -> LexborNode:
    return LexborHTMLParser(f"<body>{side}").css("body")[0]


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _taken(node: LexborNode, selector: str) -> list[LexborNode]:
    """Cuts the elements out of the node."""
    found = node.css(selector)
    for one in found:
        one.decompose(recursive=False)
    return found


def _choice(card: ImportedCard, front: str, back: str, converter: HtmlConverter) -> None:
    question, answer = _body(front), _body(back)
    _taken(question, "ul.options")
    packed = _taken(answer, "ul.options")[0].css("li.option")
    stays = ["last" in _classes(option) for option in packed]
    if all(stays):
        card.settings["order"] = "fixed"
    written = dict(zip(packed_order(card.id, stays), packed, strict=True))
    items = []
    for option in map(written.__getitem__, range(len(packed))):
        reasons = [converter.field(one.inner_html or "") for one in _taken(option, ".reason")]
        box = "[x]" if "right" in _classes(option) else "[ ]"
        text = f"{box} {converter.field(option.inner_html or '')}"
        quoted = (spelling.prefixed(reason, "> ", "> ") for reason in reasons if reason)
        items.append(spelling.prefixed("\n".join([text, *quoted]), "- ", "  "))
    card.question = converter.field(question.inner_html or "")
    card.answer = "\n\n".join(["\n".join(items), converter.field(answer.inner_html or "")]).strip()


def _steps(card: ImportedCard, front: str, _: str, converter: HtmlConverter) -> None:
    if '<div class="steps apart">' in front:  # each blank is a whole equation, with no cell
        front = _BLANK.sub(r'<span class="whole">\g<0></span>', front)
    parts = parse_cloze(front)
    numbers = list(dict.fromkeys(n for blank in blanks_in(parts) for n in blank.numbers))
    question = _body(filled(parts))
    pieces: list[str] = []
    rows: list[str] = []
    left = item = ""

    def end_rows() -> None:
        lines = " \\\\\n".join(rows)
        pieces.extend([f"$$\n\\begin{{aligned}}\n{lines}\n\\end{{aligned}}\n$$"] * bool(rows))
        rows.clear()

    cells = list(_taken(question, "div.steps")[0].iter())
    for cell in cells:
        role = cell.attributes.get("class")
        if role == "number":
            item = f"{cell.text()} "
        elif role in ("left", "relation") or (role, cell.tag) == ("between", "span"):
            left += f" &{_tex(cell)} " if role == "relation" else _tex(cell)
        elif role == "whole":
            end_rows()
            reasons = "".join(f" && {_tex(one)}" for one in _taken(cell, ".reason"))
            rows.append(_tex(cell) + reasons)
            if not reasons and "\n" not in rows[0]:
                pieces.append(f"$${rows.pop()}$$")
            end_rows()
        elif role == "step":
            reasons = "".join(f" && {_tex(one)}" for one in _taken(cell, ".reason"))
            rows.append((left + _tex(cell) + reasons).strip())
            left = ""
        else:
            end_rows()
            text = converter.field(cell.inner_html or "")
            pieces.append(spelling.prefixed(text, item, " " * len(item)))
            item = ""
    end_rows()
    card.question = converter.field(question.inner_html or "")
    card.answer = _without_padding("\n\n".join(pieces))
    if numbers != list(range(1, len(numbers) + 1)):
        card.settings["steps"] = " ".join(map(str, numbers))


def _tex(cell: LexborNode) -> str:
    lines = (html.unescape(tex) for tex in FORMULA.findall(cell.html or ""))
    return " \\\\\n&".join(tex.removeprefix(r"\displaystyle").strip() for tex in lines)


def _occlusion(card: ImportedCard, front: str, _: str, converter: HtmlConverter) -> None:
    question = _body(filled(parse_cloze(front)))
    labels = {
        label.attributes["data-mask"]: converter.field(label.inner_html or "")
        for named in _taken(question, ".mask-labels")
        for label in named.iter()
    }
    blocks = []
    for frame in question.css("span.occlusion"):
        masks = _taken(frame, ".mask")
        outlines = [_outline(one, labels.pop(one.attributes["data-mask"], "")) for one in masks]
        blocks.append(masks_block(outlines, hides_all="hide-one" not in _classes(frame)))
        frame.insert_after(LexborHTMLParser(f"<p>masks{len(blocks)}here</p>").css("p")[0])
    text = converter.field(question.inner_html or "")
    card.question = re.sub(r"masks(\d+)here", lambda place: blocks[int(place[1]) - 1], text)


def _outline(mask: LexborNode, label: str) -> Outline:
    style = style_of(mask)
    left, top, width, height = (
        float(style[side].removesuffix("%")) for side in ("left", "top", "width", "height")
    )
    within = [
        float(number) / 100 for number in _NUMBER.findall(style.get("clip-path", "0 0 100 100"))
    ]
    corners = zip(within[::2], within[1::2], strict=True)
    shapes: tuple[Shape, ...] = ("ellipse", "polygon")
    shape: Shape = next((one for one in shapes if one in _classes(mask)), "")
    points = [(left + x * width, top + y * height) for x, y in corners]
    return Outline(int(mask.attributes["data-mask"] or ""), shape, points, label)


_READERS: dict[Kind, Callable[[ImportedCard, str, str, HtmlConverter], None]] = {
    Kind.CHOICE: _choice,
    Kind.STEPS: _steps,
    Kind.OCCLUSION: _occlusion,
}
