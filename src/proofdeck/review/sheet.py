"""Cards on paper: a revision sheet, or a worksheet and its answers."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, groupby
from typing import Literal

from proofdeck.apkg.syntax import FORMULA, Blank, filled, parse_cloze
from proofdeck.diagnostics import UsageError
from proofdeck.model import Deck, Note
from proofdeck.review.assets import media_content
from proofdeck.review.plain import first_variant, revealed
from proofdeck.review.rendering import render_whole
from proofdeck.review.standalone import EmbeddedMedia, standalone_page

Sheet = Literal["revision sheet", "worksheet", "answers"]

_TELLING_FORMULA = 16  # characters; a shorter one turns up by chance


def chosen(notes: list[Note], tags: Sequence[str], kinds: Sequence[str]) -> list[Note]:
    """Those with any of the tags and any of the kinds. As in Anki, a tag covers its children."""

    def has(note: Note, tag: str) -> bool:
        return any(f"{own}::".casefold().startswith(f"{tag}::".casefold()) for own in note.tags)

    for tag in tags:
        if not any(has(note, tag) for note in notes):
            known = ", ".join(sorted({tag for note in notes for tag in note.tags})) or "none"
            raise UsageError(f"no card has the tag `{tag}`; their tags are: {known}")
    notes = [
        note
        for note in notes
        if not tags or any(has(note, tag) for tag in tags)
        if not kinds or note.kind in kinds or (note.variants and "drill" in kinds)
    ]
    if kinds and not notes:
        raise UsageError(f"none of these cards is of the kind {' or '.join(kinds)}")
    return notes


def render_sheet(deck: Deck, sheet: Sheet, seed: str) -> str:
    media, numbers = EmbeddedMedia(), count(1)

    def item(note: Note) -> dict[str, object]:
        html = _question(note) if sheet == "worksheet" else render_whole(note).back
        shown = note._replace(fields=(html,))  # a worksheet holds no picture of an answer
        return {
            "kind": note.kind,
            "number": sheet != "revision sheet" and next(numbers),
            "html": html,
            "media": media.of(shown, partial(media_content, deck)),
        }

    topics = [
        {"title": _title(name, deck.name), "items": [item(first_variant(note)) for note in notes]}
        for name, notes in groupby(deck.notes, key=lambda note: note.deck)
    ]
    data = {"name": deck.name, "kind": sheet, "seed": seed, "topics": topics}
    return standalone_page("sheet", [], data | {"media": list(media.urls)}, deck.style)


def giveaways(notes: list[Note]) -> Iterator[tuple[int, int]]:
    """The number of each question that shows a formula of another's answer, and of that other."""
    notes = [first_variant(note) for note in notes]
    asked = [_formulas(_question(note)) for note in notes]
    for number, note in enumerate(notes):
        hidden = (
            _formulas(revealed(note).front if note.kind.is_cloze else note.back) - asked[number]
        )
        yield from ((other + 1, number + 1) for other, shown in enumerate(asked) if hidden & shown)


def _formulas(html: str) -> set[str]:
    bare = ("".join(tex.replace(r"\displaystyle", "").split()) for tex in FORMULA.findall(html))
    return {tex for tex in bare if "=" in tex[1:] and len(tex) >= _TELLING_FORMULA}


def _question(note: Note) -> str:
    """Inside a formula a blank is no element, so TeX draws its line."""

    def line(blank: Blank) -> str:
        return r"{\,\rule[-0.3em]{4em}{0.04em}\,}" + (f"[{blank.hint}]" if blank.hint else "")

    if note.kind.is_cloze:
        text = FORMULA.sub(lambda formula: filled(parse_cloze(formula[0]), line), note.front)
        note = note._replace(fields=(text, *note.fields[1:]))
    return render_whole(note).front


def _title(name: str, top: str) -> str:
    return name.removeprefix(top).removeprefix("::").replace("::", " › ")
