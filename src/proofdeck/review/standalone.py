"""A page that needs no other file: the HTML diff, or a sheet to print."""

import base64
import hashlib
import json
from collections.abc import Callable, Sequence

from proofdeck.apkg.notetypes import style_sheet
from proofdeck.model import Note, Style
from proofdeck.review.assets import MATHJAX, WEB, media_type
from proofdeck.review.plain import media_names


class EmbeddedMedia:
    """Holds each file once, as a data URL, however many cards show it."""

    def __init__(self) -> None:
        self.urls: dict[str, int] = {}

    def of(self, note: Note, read: Callable[[str], bytes | None]) -> dict[str, int]:
        """Where each of the note's media is among the URLs."""
        found = {name: data for name in media_names(note) if (data := read(name))}
        urls = {name: _data_url(name, data) for name, data in found.items()}
        return {name: self.urls.setdefault(url, len(self.urls)) for name, url in urls.items()}


def standalone_page(
    name: str, helpers: Sequence[str], data: object, style: Style | None = None
) -> str:
    """The page that web/standalone/NAME.js and NAME.css make of `data`."""
    # MathJax's SVG output reads the same TeX as Anki's HTML output does, and needs no font files.
    mathjax = (MATHJAX / "es5" / "tex-svg-full.js").read_text(encoding="utf-8")
    own = map(_read, (*helpers, "standalone/night.js", f"standalone/{name}.js"))
    scripts = [_read("dom.js"), _read("cards.js"), mathjax, *own]
    hashes = (_base64(hashlib.sha256(script.encode()).digest()) for script in scripts)
    return _read("standalone/page.html").format(
        allowed_scripts=" ".join(f"'sha256-{digest}'" for digest in hashes),
        styles=style_sheet()
        + _embedded(style)
        + _read("page.css")
        + _read(f"standalone/{name}.css"),
        # With `<` spelled out, no card can end the element that holds it.
        data=json.dumps(data).replace("<", "\\u003c"),
        scripts="".join(f"<script>{script}</script>" for script in scripts),
    )


def _embedded(style: Style | None) -> str:
    """In an element of its own, so that a rule that it leaves open swallows none of ours."""
    if not style:
        return ""
    css = style.with_addresses(lambda file: _data_url(file.name, file.read()))
    return "</style><style>" + css.replace("</", "<\\/") + "</style><style>"


def _data_url(name: str, data: bytes) -> str:
    return f"data:{media_type(name)};base64,{_base64(data)}"


def _read(name: str) -> str:
    return (WEB / name).read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
