"""The preview as a set of files, which the server answers with and `--export` writes."""

import json
import re
import zlib
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from proofdeck.apkg.notetypes import style_sheet
from proofdeck.diagnostics import Diagnostic, UsageError
from proofdeck.files import replacing
from proofdeck.model import Deck, Note
from proofdeck.project import source_lines
from proofdeck.review import SCRIPT_NOT_RUN
from proofdeck.review.assets import MATHJAX, WEB
from proofdeck.review.plain import parts_of, plain_text, title_of
from proofdeck.review.rendering import card_labels, render_cards

PAGE_SIZE = 25  # notes whose faces the browser loads together
_MAX_PROBLEMS = 200
_EXCERPT_REACH = 100  # characters either side of a problem's column
_EXPORT_RECORD = ".proofdeck-preview"  # lists the files of an export
_PAGE = re.compile(r"pages/(\d{1,9})\.js")


class Site(NamedTuple):
    """Made of plain values, which are quick to hand to the server's process."""

    version: int
    catalogue: bytes  # deck.js: all that the list, the search and the details need
    notes: list[tuple[Any, ...]]  # each a Note
    note_media: dict[str, list[str]]
    media: dict[str, bytes | str]  # the content, or the path of the file that has it

    def paths(self) -> Iterator[str]:
        yield from _fixed_files()
        yield "deck.js"
        yield from (f"pages/{start // PAGE_SIZE}.js" for start in self._page_starts())
        yield from (f"media/{name}" for name in self.media)

    def read(self, path: str) -> bytes | None:
        """Looks `path` up by name alone, so that nothing but the deck can be asked for."""
        if path == "deck.js":
            return self.catalogue
        if (page := _PAGE.fullmatch(path)) and int(page[1]) * PAGE_SIZE in self._page_starts():
            return self._page(int(page[1]))
        folder, _, name = path.partition("/")
        content = self.media.get(name) if folder == "media" else _fixed_files().get(path)
        return Path(content).read_bytes() if isinstance(content, Path | str) else content

    def _page_starts(self) -> range:
        return range(0, len(self.notes), PAGE_SIZE)

    def _page(self, number: int) -> bytes:
        notes = [
            {
                "cards": [(card.front, card.back) for card in render_cards(note)],
                "media": self.note_media.get(note.id, []),
            }
            for note in map(Note._make, self.notes[number * PAGE_SIZE : (number + 1) * PAGE_SIZE])
        ]
        return f"receivePage({self.version},{number},{_json(notes)});\n".encode()


class SiteMaker:
    """Remembers what it made of each note, so that after an edit only that note costs time."""

    def __init__(self, root: Path, *, live: bool) -> None:
        self._root = root
        self._live = live
        self._summaries: dict[tuple[tuple[str, ...], ...], str] = {}

    def make(self, deck: Deck) -> Site:
        decks: dict[str, int] = {}
        files: dict[str, int] = {}
        known, self._summaries = self._summaries, {}
        rows = []
        for note in deck.notes:
            key = note.fields, note.tags
            summary = self._summaries[key] = known.get(key) or _summary(note)
            subdeck = decks.setdefault(note.deck, len(decks))
            file = files.setdefault(note.path, len(files))
            rows.append(f"[{_json(note.id)},{subdeck},{file},{note.line},{summary}]")
        position = {note.id: index for index, note in enumerate(deck.notes)}
        errors, warnings = _errors_and_warnings(deck.diagnostics)
        facts = {
            "name": deck.name,
            "live": self._live,
            "pageSize": PAGE_SIZE,
            "decks": list(decks),
            "files": list(files),
            "descriptions": deck.descriptions,
            "claims": [
                (position[claim.card], claim.verdict, claim.span.line, claim.source, claim.detail)
                for claim in deck.claims
                if claim.card in position
            ],
            "errors": len(errors),
            "warnings": len(warnings),
            "problems": list(self._problems((errors + warnings)[:_MAX_PROBLEMS])),
        }
        body = f'{_json(facts)[1:-1]},"notes":[{",".join(rows)}]'.encode()
        version = zlib.crc32(body)
        # A figure that was not drawn has no content.
        media = {
            name: content if isinstance(content, bytes) else str(content)
            for name, content, _ in deck.media.values()
            if content
        }
        note_media = {
            card: [item.name for item in items if item.name in media]
            for card, items in deck.note_media.items()
        }
        catalogue = b'receiveDeck({"version":%d,%s});\n' % (version, body)
        return Site(version, catalogue, [tuple(note) for note in deck.notes], note_media, media)

    def _problems(self, diagnostics: list[Diagnostic]) -> Iterator[dict[str, object]]:
        lines_of = cache(partial(source_lines, self._root))
        for _, span, message, hint, severity in diagnostics:
            text = "".join(lines_of(span.path)[span.line - 1 : span.line])
            at = span.column - 1
            before, after = text[:at][-_EXCERPT_REACH:], text[at + 1 :][:_EXCERPT_REACH]
            excerpt = before, text[at : at + 1], after
            words = {"message": message, "hint": hint, "severity": severity, "excerpt": excerpt}
            yield span._asdict() | words


def _errors_and_warnings(problems: list[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """One error stands for all the scripts that were not run, which would bury the others."""
    errors = [one for one in problems if one.severity == "error" and one.code != SCRIPT_NOT_RUN]
    scripts = [one for one in problems if one.code == SCRIPT_NOT_RUN]
    return errors + scripts[:1], [one for one in problems if one.severity != "error"]


def export(site: Site, folder: Path) -> None:
    """Writes the site, replacing an earlier export but nothing else."""
    record = folder / _EXPORT_RECORD
    earlier = set(record.read_text(encoding="utf-8").splitlines()) if record.is_file() else set()
    paths = list(site.paths())
    for path in paths:
        if path not in earlier and (folder / path).exists():
            raise UsageError(
                f"{folder / path} is not from an earlier export and would be overwritten; "
                "name another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    # Recorded first, so that an interrupted export can be run again.
    _write_record(record, earlier.union(paths))
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(site.read(path) or b"")
    stale = earlier.difference(paths)
    for file in (*folder.glob("pages/*"), *folder.glob("media/*")):
        if file.relative_to(folder).as_posix() in stale:
            file.unlink()
    _write_record(record, set(paths))


def _write_record(record: Path, paths: set[str]) -> None:
    with replacing(record) as file:
        file.write("\n".join(sorted(paths)).encode())


def _summary(note: Note) -> str:
    text = plain_text("\n".join(parts_of(note).values()))
    checksum = zlib.crc32(" ".join(note.fields + note.tags).encode(errors="replace"))
    return _json((title_of(note), text, card_labels(note), note.tags, checksum))


@cache
def _fixed_files() -> dict[str, bytes | Path]:
    scripts = MATHJAX / "es5"
    mathjax = [scripts / "tex-chtml-full.js", *sorted(scripts.glob("output/chtml/fonts/*/*.woff"))]
    return {
        **{file.name: file for file in sorted(WEB.iterdir()) if file.stem != "diff"},
        **{f"mathjax/{file.relative_to(scripts).as_posix()}": file for file in mathjax},
        "mathjax/LICENSE": MATHJAX / "LICENSE",
        "card.css": style_sheet().encode(),
    }


_json = json.JSONEncoder(separators=(",", ":")).encode
