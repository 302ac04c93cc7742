"""The preview as a set of files, which the server answers with and `--export` writes."""

import json
import re
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from proofdeck.apkg.notetypes import card_script, style_sheet
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind
from proofdeck.mediatypes import packed_name
from proofdeck.model import Answer, Claim, Deck, Media, Note, Style, all_answers, by_formula
from proofdeck.notes.look import linked
from proofdeck.notes.withholding import without_traces
from proofdeck.review.assets import MATHJAX, WEB
from proofdeck.review.claims import (
    STATUS_MEANINGS,
    VERDICT_DATA,
    claim_data,
    claims_of_notes,
)
from proofdeck.review.drafts import withheld_labels
from proofdeck.review.plain import hidden_texts, media_names, searchable_text, title_of
from proofdeck.review.problems import SCRIPT_NOT_RUN, placed
from proofdeck.review.rendering import card_labels, render_cards

# "checking": the verdicts of edited cards are still to come. "stale": nothing could be built.
Freshness = Literal["current", "checking", "stale"]

PAGE_SIZE = 25  # notes whose sides and claims the browser loads together
_MAX_PROBLEMS = 200
_PAGE = re.compile(r"pages/(\d{1,9})\.js")


class Site(NamedTuple):
    """Made of plain values, which are quick to hand to the server's process."""

    version: int
    catalogue: bytes  # deck.js: all that the list and the search need
    notes: list[tuple[Any, ...]]  # each a Note
    claims: list[list[Claim]]  # of each note
    answers: dict[Span, Answer]  # by their note's place, for those with mathematics
    media: dict[str, bytes | str]  # the content, or the path of the file that has it
    repository: str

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
        part = slice(number * PAGE_SIZE, (number + 1) * PAGE_SIZE)
        notes = [
            {
                "cards": [
                    (card.front, card.back) for card in render_cards(linked(note, self.repository))
                ],
                "media": [name for name in dict.fromkeys(media_names(note)) if name in self.media],
                "answer": answer.data() if (answer := self.answers.get(note.span)) else None,
                "formulas": [list(map(claim_data, own)) for own in by_formula(claims)],
                "variants": note.variants,
                "hidesLaterSteps": _hides_later_steps(note),
            }
            for note, claims in zip(
                map(Note._make, self.notes[part]), self.claims[part], strict=True
            )
        ]
        return f"receivePage({self.version},{number},{_json(notes)});\n".encode()


class SiteMaker:
    """Remembers what it made of each note, so that after an edit only that note costs time."""

    def __init__(self, root: Path, *, live: bool, for_author: bool = True) -> None:
        self._root = root
        self._live = live
        self._for_author = for_author
        self._summaries: dict[tuple[tuple[str, ...], ...], str] = {}

    def make(self, deck: Deck, freshness: Freshness = "current") -> Site:
        deck = deck if self._for_author else without_traces(deck)
        decks: dict[str, int] = {}
        files: dict[str, int] = {}
        known, self._summaries = self._summaries, {}
        claims = claims_of_notes(deck)
        rows = []
        known_answers = all_answers(deck) if deck.answers or deck.unchecked else []
        answers = {answer.span: answer for answer in known_answers if answer.status != "prose"}
        for note in deck.notes:
            key = note.fields, note.tags
            summary = self._summaries[key] = known.get(key) or _summary(note)
            subdeck = decks.setdefault(note.deck, len(decks))
            file = files.setdefault(note.path, len(files))
            status = answers[note.span].status if answers and note.span in answers else ""
            rows.append(f'[{_json(note.id)},{subdeck},{file},{note.line},{summary},"{status}"]')
        style = _style_files(deck.style) if deck.style else []
        facts = {
            "name": deck.name,
            "style": style[0].name if style else "",
            "repository": deck.repository,
            "live": self._live,
            "forAuthor": self._for_author,
            "checking": freshness == "checking",
            "stale": freshness == "stale",
            "pageSize": PAGE_SIZE,
            "verdicts": VERDICT_DATA,
            "statuses": STATUS_MEANINGS,
            "decks": list(decks),
            "files": list(files),
            "descriptions": deck.descriptions,
            "unpinned": [note.id for note in deck.unpinned] if self._live else [],
            "withheld": withheld_labels(deck) if self._for_author else {},
            **self._problems(deck),
        }
        body = f'{_json(facts)[1:-1]},"notes":[{",".join(rows)}]'.encode()
        version = zlib.crc32(_json([deck.claims, deck.answers]).encode(), zlib.crc32(body))
        # A figure that was not drawn has no content.
        media = {
            name: content if isinstance(content, bytes) else str(content)
            for name, content, _ in (*deck.media.values(), *style)
            if content
        }
        catalogue = b'receiveDeck({"version":%d,%s});\n' % (version, body)
        notes = [tuple(note) for note in deck.notes]
        return Site(version, catalogue, notes, claims, answers, media, deck.repository)

    def _problems(self, deck: Deck) -> dict[str, object]:
        errors, warnings = _errors_and_warnings(deck.diagnostics)
        warnings = warnings if self._for_author else []
        problems = [
            one.data() | {"note": next((f"{note.path}:{note.line}" for note in one.notes), None)}
            for one in placed((errors + warnings)[:_MAX_PROBLEMS], self._root, deck)
        ]
        return {"errors": len(errors), "warnings": len(warnings), "problems": problems}


def _style_files(style: Style) -> list[Media]:
    """The sheet, then its files. GitHub Pages would leave out a name that starts with `_`."""
    css = style.with_addresses(lambda file: file.name[1:]).encode()
    files = (file._replace(name=file.name[1:]) for file in style.files)
    return [Media(packed_name(css, ".css"), css or b"\n", ()), *files]


def _errors_and_warnings(problems: list[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """One error stands for all the scripts that were not run, which would bury the others."""
    errors = [one for one in problems if one.severity == "error" and one.code != SCRIPT_NOT_RUN]
    scripts = [one for one in problems if one.code == SCRIPT_NOT_RUN]
    return errors + scripts[:1], [one for one in problems if one.severity != "error"]


def _hides_later_steps(note: Note) -> list[bool]:
    """For each card. The proof of a derivation would show all its steps."""
    steps = list(hidden_texts(note)) if note.kind == Kind.STEPS else []
    return [ordinal + 1 in steps[:-1] for ordinal in note.cards]


def _summary(note: Note) -> str:
    titles = [
        title_of(note),
        *([title_of(note, reverse=True)] if note.kind == Kind.REVERSED else []),
    ]
    checksum = zlib.crc32(" ".join(note.fields + note.tags).encode(errors="replace"))
    return _json((titles, searchable_text(note), card_labels(note), note.tags, checksum))


@cache
def _fixed_files() -> dict[str, bytes | Path]:
    scripts = MATHJAX / "es5"
    mathjax = [scripts / "tex-chtml-full.js", *sorted(scripts.glob("output/chtml/fonts/*/*.woff"))]
    pages = sorted([*WEB.glob("*.*"), *WEB.glob("preview/*.*")])
    return {
        **{file.name: file for file in pages},
        **{f"mathjax/{file.relative_to(scripts).as_posix()}": file for file in mathjax},
        "mathjax/LICENSE": MATHJAX / "LICENSE",
        "card.css": style_sheet().encode(),
        "card.js": card_script().encode(),
    }


_json = json.JSONEncoder(separators=(",", ":")).encode
