"""Image occlusion notes, whose masks Anki draws with a script, as cards with plain pictures."""

import base64
import io
import mimetypes
import re
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from selectolax.lexbor import LexborHTMLParser

from proofdeck.importers.cards import Card, Harvest, Remark
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.media import FindMedia
from proofdeck.kinds import Kind

if TYPE_CHECKING:
    from PIL.Image import Image

_MASK = re.compile(r"\{\{c([0-9]{1,3})::image-occlusion:(rect|ellipse|polygon):([^{}]*)\}\}")
_MASK_COLOUR, _INK = "#ffeba2", "#212121"
_ADD_ON_FIELDS = ("Image", "Question Mask", "Answer Mask")  # of Image Occlusion Enhanced


class _Mask(NamedTuple):
    number: int
    shape: str
    points: list[tuple[float, float]]  # in pixels: a polygon's corners, or two corners of a box

    @property
    def box(self) -> tuple[int, int, int, int]:
        xs, ys = zip(*self.points, strict=True)
        return int(min(xs)), int(min(ys)), int(max(xs)) + 1, int(max(ys)) + 1


def occlusion_card(
    fields: Mapping[str, str], harvest: Harvest, find_media: FindMedia, converter: HtmlConverter
) -> Card | None:
    """The card, if this is such a note and its pictures can be read."""

    def picture(field: str) -> Path | None:
        image = LexborHTMLParser(field).css_first("img")
        link = find_media(image.attributes.get("src") or "") if image else None
        return harvest.media.file(link) if link else None

    values = list(fields.values())
    if len(values) > 2 and "::image-occlusion:" in values[0] and (file := picture(values[1])):
        header, *notes = map(converter.field, values[2:])
        if text := _numbered_masks(file, values[0], harvest):
            message = "the masks are now drawn into the picture, with a blank for each"
            question, extra = _joined(header, text), _joined(converter.field(values[1]), *notes)
            return Card(question, "", extra, Kind.CLOZE, remarks=[Remark("occlusion", message)])
    if all(name in fields for name in _ADD_ON_FIELDS):
        image, *masks = (picture(fields[name]) for name in _ADD_ON_FIELDS)
        if image and all(masks):
            front, back = (_under_mask(image, mask, harvest) for mask in masks if mask)
            used = (*_ADD_ON_FIELDS, "Header", "Original Mask")
            notes = [converter.field(value) for name, value in fields.items() if name not in used]
            return Card(
                _joined(converter.field(fields.get("Header", "")), front), back, _joined(*notes)
            )
    return None


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _under_mask(image: Path, mask: Path, harvest: Harvest) -> str:
    """The add-on's masks are SVG files of the picture's size, so the picture can go inside them."""
    data = base64.b64encode(image.read_bytes()).decode()
    address = f"data:{mimetypes.guess_type(image)[0]};base64,{data}"
    element = f'<image width="100%" height="100%" href="{address}"/>'.encode()
    drawing = re.sub(rb"<svg\b[^<>]*>", lambda tag: tag[0] + element, mask.read_bytes(), count=1)
    return f"![]({harvest.media.add(f'{mask.stem}-card.svg', drawing)})"


def _numbered_masks(file: Path, shapes: str, harvest: Harvest) -> str:
    """The picture with numbered masks, and for each number a blank with what its masks hide."""
    from PIL import Image, ImageDraw, ImageFont, ImageOps

    def saved(image: "Image.Image", suffix: str) -> str:
        image.save(content := io.BytesIO(), "PNG")
        return f"![]({harvest.media.add(f'{file.stem}-{suffix}.png', content.getvalue())})"

    try:
        with warnings.catch_warnings(action="error"), Image.open(file) as opened:
            original = ImageOps.exif_transpose(opened).convert("RGBA")
        masks = [_mask(found, original) for found in _MASK.finditer(shapes) if int(found[1])]
    except (OSError, ValueError, KeyError, SyntaxError, Warning, Image.DecompressionBombError):
        return ""
    covered = original.copy()
    pen = ImageDraw.Draw(covered)
    hidden: dict[int, list[str]] = {}
    for mask in masks:
        draw = {"rect": pen.rectangle, "ellipse": pen.ellipse}.get(mask.shape, pen.polygon)
        draw(mask.points, fill=_MASK_COLOUR, outline=_INK)
    for mask in masks:
        left, top, right, bottom = mask.box
        size = max(12, min((bottom - top) * 0.7, original.width / 20))
        middle = (left + right) / 2, (top + bottom) / 2
        pen.text(middle, str(mask.number), _INK, ImageFont.load_default(size), anchor="mm")
        hidden.setdefault(mask.number, []).append(saved(original.crop(mask.box), str(mask.number)))
    items = [f"- {n}: {{{{c{n}::{' '.join(hidden[n])}}}}}" for n in sorted(hidden)]
    return _joined(saved(covered, "masked"), "\n".join(items)) if items else ""


def _mask(found: re.Match[str], image: "Image") -> _Mask:
    settings = dict(item.partition("=")[::2] for item in found[3].replace("\\", "").split(":"))
    left, top = float(settings.get("left", 0)), float(settings.get("top", 0))
    if found[2] == "polygon":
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
    if len(points) < 2:
        raise ValueError("a polygon has no corners")
    # Anki's lengths are fractions of the picture's.
    pixels = [
        (min(1, max(0, x)) * image.width, min(1, max(0, y)) * image.height) for x, y in points
    ]
    return _Mask(int(found[1]), found[2], pixels)
