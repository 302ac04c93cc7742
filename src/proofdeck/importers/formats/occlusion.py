"""Notes of Anki's image occlusion, and of the add-on that came before it."""

import base64
import cmath
import html
import mimetypes
import re
import warnings
from collections.abc import Mapping
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from proofdeck.importers.harvest import Harvest, ImportedCard, Remark
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.masks import Outline, Point, Shape, masks_block
from proofdeck.importers.markup.spelling import joined
from proofdeck.importers.media import FindMedia
from proofdeck.kinds import Kind

_MARK = "::image-occlusion:"
_SHAPE = re.compile(r"\{\{c([0-9,]{1,20})::image-occlusion:(\w+):(.*?)\}\}(?!\})", re.DOTALL)
_SETTING = re.compile(r"(\w+)=((?:\\.|[^:\\])*)")
_ADD_ON_FIELDS = ("Image", "Question Mask", "Answer Mask")  # of Image Occlusion Enhanced
_FULL_TURN = 10_000  # of Anki's angles
_OVAL_CORNERS = 24


def unmasked_fields(fields: Mapping[str, str]) -> dict[str, str]:
    """Those that are neither masks nor the picture under them."""
    masks = (*_ADD_ON_FIELDS, "Original Mask")
    return {name: text for name, text in fields.items() if name not in masks and _MARK not in text}


def occlusion_card(
    fields: Mapping[str, str], harvest: Harvest, find_media: FindMedia, converter: HtmlConverter
) -> ImportedCard | None:
    """The card, if this is such a note and its pictures can be read."""

    def picture(field: str) -> Path | None:
        image = LexborHTMLParser(field).css_first("img")
        link = find_media(image.attributes.get("src") or "") if image else None
        return harvest.media.file(link) if link else None

    values = list(fields.values())
    if len(values) > 2 and _MARK in values[0] and (file := picture(values[1])):
        block, labels = _masks(values[0], file, harvest)
        if block:
            shown, header, *notes = map(converter.field, values[1:])
            written = converter.field(html.escape(" · ".join(labels)))
            card = ImportedCard(joined(header, shown, block, written), "", joined(*notes))
            card.kind = Kind.OCCLUSION
            message = "the text that was written on this picture now stands under it"
            card.remarks += [Remark("occlusion", message, written)] * bool(written)
            return card
    if all(name in fields for name in _ADD_ON_FIELDS):
        image, asking, answering = (picture(fields[name]) for name in _ADD_ON_FIELDS)
        if image and asking and answering:
            used = (*_ADD_ON_FIELDS, "Header", "Original Mask")
            notes = [converter.field(value) for name, value in fields.items() if name not in used]
            header, extra = converter.field(fields.get("Header", "")), joined(*notes)
            # The masks that the note does not ask for stay shut, so they are part of its picture.
            back = _under_mask(image, answering, harvest)
            if block := masks_block(_asked_outlines(asking), hides_all=True):
                return ImportedCard(joined(header, back, block), "", extra, Kind.OCCLUSION)
            return ImportedCard(joined(header, _under_mask(image, asking, harvest)), back, extra)
    return None


def _asked_outlines(mask: Path) -> list[Outline]:
    """Empty if any is drawn freehand or turned."""
    page = LexborHTMLParser(mask.read_bytes())
    asked = [node for node in page.css(".qshape, .qshape *") if node.tag not in ("g", "title")]
    if not asked or page.css_first("[viewBox], [transform]"):
        return []
    try:
        width, height = _lengths(page.css("svg")[0], "width height")
        shapes = [_drawn_shape(node) for node in asked]
        return [
            Outline(1, shape, [(100 * x / width, 100 * y / height) for x, y in points])
            for shape, points in shapes
        ]
    except (ValueError, IndexError, ZeroDivisionError):
        return []


def _drawn_shape(node: LexborNode) -> tuple[Shape, list[Point]]:
    """Raises ValueError unless it is a rectangle or an ellipse."""
    if node.tag == "rect":
        x, y, width, height = _lengths(node, "x y width height")
        return "", [(x, y), (x + width, y + height)]
    x, y, across, down = _lengths(node, "cx cy rx ry")
    return "ellipse", [(x - across, y - down), (x + across, y + down)]


def _lengths(node: LexborNode, names: str) -> list[float]:
    return [float(node.attributes.get(name) or "") for name in names.split()]


def _under_mask(image: Path, mask: Path, harvest: Harvest) -> str:
    """The add-on's masks are SVG files of the picture's size, so the picture can go inside them."""
    data = base64.b64encode(image.read_bytes()).decode()
    address = f"data:{mimetypes.guess_type(image)[0]};base64,{data}"
    element = f'<image width="100%" height="100%" href="{address}"/>'.encode()
    drawing = re.sub(rb"<svg\b[^<>]*>", lambda tag: tag[0] + element, mask.read_bytes(), count=1)
    return f"![]({harvest.media.add(f'{mask.stem}-card.svg', drawing)})"


def _masks(shapes: str, picture: Path, harvest: Harvest) -> tuple[str, list[str]]:
    """The `masks` block, and the texts that are written on the picture."""
    outlines, labels, size = [], [], _size(picture)
    for numbers, shape, rest in _SHAPE.findall(shapes):
        settings = {key: re.sub(r"\\(.)", r"\1", value) for key, value in _SETTING.findall(rest)}
        asked = [int(number) for number in numbers.split(",") if number.strip("0")]
        try:
            if shape == "text":
                labels.append(html.unescape(settings["text"]))
            else:
                outline = _outline(shape, settings, size)
                outlines += [outline._replace(number=number) for number in asked]
                harvest.left_behind["masks that no card asks for"] += not asked
        except (ValueError, KeyError):
            harvest.left_behind["masks that cannot be read"] += 1
    return masks_block(outlines, hides_all="oi=1" in shapes), labels


def _size(picture: Path) -> tuple[int, int]:
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="error"), Image.open(picture) as opened:
            return ImageOps.exif_transpose(opened).size
    except (OSError, ValueError, SyntaxError, Warning, Image.DecompressionBombError):
        return 1, 1  # a drawing, whose masks are right unless they were turned


def _outline(shape: str, settings: dict[str, str], size: tuple[int, int]) -> Outline:
    """Anki's lengths are fractions of the picture's, or in its first releases pixels."""
    left, top = float(settings.get("left", 0)), float(settings.get("top", 0))
    if shape == "polygon":
        pairs = (pair.split(",") for pair in settings["points"].split())
        points = [(float(x), float(y)) for x, y in pairs]
        least_x, least_y = map(min, zip(*points, strict=True))
        if "left" in settings:  # it has been moved there since it was drawn
            points = [(x - least_x + left, y - least_y + top) for x, y in points]
    else:
        width, height = (
            abs(2 * float(settings[radius]) if radius in settings else float(settings[side]))
            for radius, side in (("rx", "width"), ("ry", "height"))
        )
        points = [(left, top), (left + width, top + height)]
    if max(map(max, points)) > 3:
        points = [(x / size[0], y / size[1]) for x, y in points]
    if shape != "polygon" and (angle := float(settings.get("angle", 0))):
        shape, points = "polygon", _turned(shape, points, angle, size[0] / size[1])
    per_cent = [(100 * x, 100 * y) for x, y in points]
    if shape == "polygon":
        return Outline(0, "polygon", per_cent)
    return Outline(0, "ellipse" if shape == "ellipse" else "", per_cent)


def _turned(shape: str, box: list[Point], angle: float, aspect: float) -> list[Point]:
    """The corners of a shape that is turned about its box's top left corner."""
    (left, top), (right, bottom) = box
    corners = [0, 1, 1 + 1j, 1j]
    if shape == "ellipse":
        turns = (cmath.tau * step / _OVAL_CORNERS for step in range(_OVAL_CORNERS))
        corners = [0.5 + 0.5j + cmath.rect(0.5, turn) for turn in turns]
    turn = cmath.rect(1, cmath.tau * angle / _FULL_TURN)
    sized = (
        complex(one.real * (right - left) * aspect, one.imag * (bottom - top)) for one in corners
    )
    return [(left + (one * turn).real / aspect, top + (one * turn).imag) for one in sized]
