"""The lines that an edit changed: of the card, and of the macros and scripts that it uses."""

import html
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from proofdeck.model import Note
from proofdeck.notes.origins import macros_in
from proofdeck.project import source_lines
from proofdeck.review.diff.changes import Change, DeckComparison, changes_note_type
from proofdeck.review.diff.versions import SourceText
from proofdeck.review.plain import first_variant, markdown_lines, parts_of
from proofdeck.tex.macros import Macro

DiffLine = tuple[Literal["-", "+"], str]

_MAX_ALIGNED = 2_000  # lines or words: aligning takes quadratic time
_MAX_FILE_LINES = 60
_WORD = re.compile(r"\\[A-Za-z]+|\w+|\S")


class Edit(NamedTuple):
    title: str  # such as "macro `\R`" or "tags: added a"; "" for the card's own source
    lines: tuple[DiffLine, ...] = ()
    is_own: bool = False  # the lines are this card's, not those of something that cards share

    def gist(self) -> Iterator[str]:
        """Phrases that are the same for the same edit of another card."""
        if not self.is_own:
            yield self.title
            return
        old, new = (
            [word for sign, line in self.lines if sign == side for word in _WORD.findall(line)]
            for side in "-+"
        )
        for removed, added in _differences(old, new):
            was, now = (f"`{_joined(words)}`" for words in (removed, added))
            yield f"{was} → {now}" if removed and added else f"− {was}" if removed else f"+ {now}"


def edits_of(comparison: DeckComparison, change: Change) -> list[Edit]:
    before, after = comparison.old.source_of(change.old), comparison.new.source_of(change.new)
    written = list(_in_source(before, after)) if before and after else []
    return [
        *(written or _as_shown(change)),
        *dict.fromkeys(edit for names in change.figures for edit in _in_files(comparison, *names)),
        *map(Edit, _settings(comparison, change)),
    ]


def description_lines(
    comparison: DeckComparison, old_name: str, new_name: str
) -> tuple[DiffLine, ...]:
    old, new = comparison.old.descriptions, comparison.new.descriptions
    return _changed(markdown_lines(old.get(old_name, "")), markdown_lines(new.get(new_name, "")))


def _in_source(old: SourceText, new: SourceText) -> Iterator[Edit]:
    if old.text.split() != new.text.split():
        yield Edit("", _changed(old.text.split("\n"), new.text.split("\n")), is_own=True)
    was, now = dict(macros_in(old.text, old.macros)), dict(macros_in(new.text, new.macros))
    for name in sorted(was.keys() | now.keys()):
        if old.macros.get(name) != new.macros.get(name):
            lines = _changed(_definition(old.macros.get(name)), _definition(new.macros.get(name)))
            yield Edit(f"macro `\\{name}`", lines)


def _definition(macro: Macro | None) -> list[str]:
    if macro is None:
        return []
    return [macro.body if macro.default is None else f"[{macro.default}] {macro.body}"]


def _as_shown(change: Change) -> Iterator[Edit]:
    """For a package, which holds no source, and for what changed elsewhere in the card's file."""
    before, after = (parts_of(first_variant(note)) for note in (change.old, change.new))
    if changes_note_type(change.old, change.new):  # a cloze has other parts than a basic card
        parts = {"text": ("\n".join(before.values()), "\n".join(after.values()))}
    else:
        parts = {part: (before[part], after[part]) for part in after if part in change.aspects}
    for part, (old, new) in parts.items():
        lines = _changed(markdown_lines(old), markdown_lines(new))
        unseen = "the drill's later variants" if change.new.variants else "its layout or pictures"
        yield Edit(part, lines, is_own=True) if lines else Edit(f"{part}: {unseen}")


def _in_files(comparison: DeckComparison, old_name: str, new_name: str) -> Iterator[Edit]:
    old, new = comparison.old, comparison.new
    before, after = old.scripts.get(old_name), new.scripts.get(new_name)
    if not (before and after):
        if path := new.media_sources.get(new_name):
            yield Edit(f"figure: `{path}`")
        return
    paths = {path: path for path in after.inputs if path in before.inputs} | {
        after.path: before.path
    }
    differing = [path for path, was in paths.items() if before.inputs[was] != after.inputs[path]]
    for path in differing:
        lines: tuple[DiffLine, ...] = ()
        if old.root and new.root:
            lines = _changed(source_lines(old.root, paths[path]), source_lines(new.root, path))
        is_short = len(lines) <= _MAX_FILE_LINES
        size = "" if is_short else f" ({len(lines):,} lines differ)"
        yield Edit(f"figure: `{path}`{size}", lines if is_short else ())
    if not differing:
        yield Edit(f"figure: drawn otherwise by `{after.path}`, which did not change")


def _settings(comparison: DeckComparison, change: Change) -> Iterator[str]:
    old, new = change.old, change.new
    values = {
        "id": (old.id, new.id),
        "kind": (old.kind, new.kind),
        "release": (_release(old), _release(new)),
        "topic": (html.unescape(old.field("Topic")), html.unescape(new.field("Topic"))),
    }
    for aspect in change.aspects:
        if aspect == "identity":
            yield "identity: a new note to Anki"
        elif aspect == "tags":
            yield f"tags: {_tags(old, new)}"
        elif aspect in values:
            yield f"{aspect}: {values[aspect][0] or 'none'} → {values[aspect][1] or 'none'}"
    if old.deck != new.deck and comparison.renamed_decks.get(old.deck) != new.deck:
        yield f"moved: {old.deck} → {new.deck}"
    elif old.path and new.path and old.path != new.path:
        yield f"moved: {old.path} → {new.path}"


def _release(note: Note) -> str:
    return "draft" if note.draft else note.release or "released"


def _tags(old: Note, new: Note) -> str:
    sets = {"added": {*new.tags} - {*old.tags}, "removed": {*old.tags} - {*new.tags}}
    return "; ".join(f"{verb} {' '.join(sorted(tags))}" for verb, tags in sets.items() if tags)


def _changed(old: Sequence[str], new: Sequence[str]) -> tuple[DiffLine, ...]:
    lines: list[DiffLine] = []
    for removed, added in _differences(old, new):
        lines += [("-", line) for line in removed]
        lines += [("+", line) for line in added]
    return tuple(line for line in lines if line[1].strip()) or tuple(lines)


def _differences(
    old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) + len(new) > _MAX_ALIGNED)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            yield old[old_start:old_end], new[new_start:new_end]


def _joined(words: Sequence[str]) -> str:
    return re.sub(r"(?<=\W) | (?=\W)", "", " ".join(words)).replace("`", "'")
