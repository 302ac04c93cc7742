"""The files that pages are made of."""

import mimetypes
from functools import cache
from importlib.resources import files
from pathlib import Path

from proofdeck.model import Deck

WEB = Path(__file__).with_name("web")
MATHJAX = Path(str(files("mathjax")), "static", "mathjax")


def media_content(deck: Deck, name: str) -> bytes | None:
    return deck.media[name].read() if name in deck.media else None


def media_type(name: str) -> str:
    return _known_types().guess_type(name, strict=False)[0] or "application/octet-stream"


@cache
def _known_types() -> mimetypes.MimeTypes:
    # Python's own table: the Windows registry can name a type for .css that browsers refuse.
    return mimetypes.MimeTypes()
