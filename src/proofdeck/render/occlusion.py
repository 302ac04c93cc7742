"""A picture under its masks. Each mask holds a blank, which card.css makes fill it."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from proofdeck.model import Mask, masks_slot

if TYPE_CHECKING:  # a warm build fills in masks, and loads no reader
    from proofdeck.source.masks import MaskBlock

_WIDTH = re.compile(r"(?:^|;)\s*width\s*:\s*([0-9.]+)(%|px|em|)", re.IGNORECASE)


def masked_picture(
    picture: str,
    attributes: Mapping[str, str],
    block: "MaskBlock | None",
    labels: list[tuple[int, str]],
    script: int | None,
) -> str:
    """`script` is the picture's place among the note's media, if it may bring masks of its own."""
    classes = "occlusion" if not block or block.hides_all else "occlusion hide-one"
    # The masks are placed in the frame, so the frame takes the picture's width.
    width = _WIDTH.search(f"{attributes.get('style', '')};width:{attributes.get('width', '')}")
    style = f' style="width:{width[1]}{width[2] or "px"}"' if width else ""
    masks = masks_html(block.masks) if block else ""
    masks += "" if script is None else masks_slot(script)
    html = f'<span class="{classes}"{style}>{picture}{masks}</span>'
    named = "".join(
        f'<span data-mask="{number}">{{{{c{number}::{text}}}}}</span>' for number, text in labels
    )
    return f'{html}<span class="mask-labels">{named}</span>' if labels else html


def masks_html(masks: Iterable[Mask]) -> str:
    return "".join(map(_mask_html, masks))


def _mask_html(mask: Mask) -> str:
    sides = {"left": mask.left, "top": mask.top, "width": mask.width, "height": mask.height}
    style = ";".join(f"{name}:{_per_cent(value)}" for name, value in sides.items())
    shape = " ellipse" if mask.is_ellipse else " polygon" if mask.corners else ""
    if mask.corners:
        within = (
            (100 * (x - mask.left) / mask.width, 100 * (y - mask.top) / mask.height)
            for x, y in mask.corners
        )
        corners = ",".join(f"{_per_cent(x)} {_per_cent(y)}" for x, y in within)
        style += f";clip-path:polygon({corners})"
    opening = f'<span class="mask{shape}" data-mask="{mask.number}" style="{style}">'
    return f"{opening}{{{{c{mask.number}::&nbsp;::?}}}}</span>"


def _per_cent(value: float) -> str:
    return f"{round(value, 2):g}%"
