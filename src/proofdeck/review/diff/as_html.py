"""The diff as one page that needs no other file: each card before and after, rendered."""

import base64
import hashlib
import json
from pathlib import Path

from proofdeck.apkg.notetypes import style_sheet
from proofdeck.model import Note
from proofdeck.review.assets import MATHJAX, WEB, media_type
from proofdeck.review.diff import wording
from proofdeck.review.diff.caveats import Caveat
from proofdeck.review.diff.changes import Comparison, media_names
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import title_of
from proofdeck.review.rendering import render_cards


def render(comparison: Comparison, caveats: list[Caveat]) -> str:
    # MathJax's SVG output reads the same TeX as Anki's HTML output does, and needs no font files.
    files = (WEB / "cards.js", MATHJAX / "es5" / "tex-svg-full.js", WEB / "diff.js")
    scripts = list(map(_read, files))
    hashes = (_base64(hashlib.sha256(script.encode()).digest()) for script in scripts)
    # With `<` spelled out, no card can end the element that holds it.
    data = json.dumps(_page_data(comparison, caveats)).replace("<", "\\u003c")
    return _read(WEB / "diff.html").format(
        allowed_scripts=" ".join(f"'sha256-{digest}'" for digest in hashes),
        styles=style_sheet() + _read(WEB / "page.css") + _read(WEB / "diff.css"),
        data=data,
        scripts="".join(f"<script>{script}</script>" for script in scripts),
    )


def _page_data(comparison: Comparison, caveats: list[Caveat]) -> dict[str, object]:
    media: dict[str, int] = {}  # each file once, as a data URL, however many cards show it

    def shown(note: Note, version: Version) -> dict[str, object]:
        places = {
            name: media.setdefault(f"data:{media_type(name)};base64,{_base64(data)}", len(media))
            for name in media_names(note)
            if (data := version.read_media(name))
        }
        return {"cards": render_cards(note), "media": places}

    def entry(status: str, old: Note | None, new: Note | None, note: Note) -> dict[str, object]:
        return {
            "status": status,
            "id": note.id,
            "place": wording.place_of(note),
            "old": old and shown(old, comparison.old),
            "new": new and shown(new, comparison.new),
        }

    entries = [
        *(
            entry("changed", change.old, change.new, change.new)
            | {"aspects": change.aspects, "lines": wording.edited_lines(change)}
            | {"edits": list(wording.other_edits(change))}
            for change in comparison.changed
        ),
        *(entry("added", None, note, note) for note in comparison.added),
        *(entry("removed", note, None, note) for note in comparison.removed),
    ]
    return {
        "heading": wording.heading(comparison),
        "totals": wording.totals(comparison),
        "limitations": wording.limitations(comparison),
        "caveats": [(caveat.message, caveat.remedy, caveat.lines) for caveat in caveats],
        "entries": entries,
        "moves": [
            (source, target, [(pair.new.id, title_of(pair.new)) for pair in pairs])
            for (source, target), pairs in wording.moves(comparison).items()
        ],
        "descriptions": [
            (deck, wording.description_lines(comparison, deck)) for deck in comparison.descriptions
        ],
        "media": list(media),
    }


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
