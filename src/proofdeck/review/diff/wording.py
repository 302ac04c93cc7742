"""What every format of the diff says, before it is laid out."""

import html
import re
from collections.abc import Iterator, Sized
from difflib import SequenceMatcher
from typing import Literal

from proofdeck.diagnostics import counted
from proofdeck.model import Note
from proofdeck.review.diff.changes import Change, Comparison, Pair, changes_note_type, field_of
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import marked_up_lines, parts_of, plain_lines

Line = tuple[Literal["-", "+"], str]

_NAMED = 10  # cards or files, in one sentence
_MAX_ALIGNED_LINES = 500  # aligning takes quadratic time
_LINK = re.compile(r'<a href="([^"]*)"')


def heading(comparison: Comparison) -> str:
    return f"{comparison.new.name}: {comparison.old.label} → {comparison.new.label}"


def totals(comparison: Comparison) -> str:
    counts: dict[str, Sized] = {
        "added": comparison.added,
        "changed": comparison.changed,
        "moved": comparison.moved,
        "removed": comparison.removed,
        "not compared": comparison.unread,
    }
    parts = [f"{len(items):,} {what}" for what, items in counts.items() if items]
    if comparison.descriptions:
        parts.append(f"{counted(len(comparison.descriptions), 'deck description')} changed")
    size = counted(len(comparison.new.notes), "note")
    return f"{', '.join(parts) or 'No changes'}; the deck has {size}."


def limitations(comparison: Comparison) -> list[str]:
    """What could not be compared, and why."""
    sentences = []
    for side in (comparison.old, comparison.new):
        if side.errors:
            files = _some(sorted({error.span.path for error in side.errors}))
            errors = counted(len(side.errors), "error")
            sentences.append(f"{side.label} does not build: it has {errors}, in {files}.")
    if comparison.unread:
        ids = _some([note.id for note in comparison.unread])
        sentences.append(f"Not compared, as they may be in a file with errors: {ids}.")
    if comparison.unknown_figures:
        ids = _some([note.id for note in comparison.unknown_figures])
        sentences.append(
            f"Figures not compared, as the package does not say what they were drawn from: {ids}. "
            "--allow-scripts draws and compares them."
        )
    elif _has_undrawn(comparison.old) or _has_undrawn(comparison.new):
        sentences.append(
            "Figures that were not drawn were compared by their scripts and the files that those "
            "name. Scripts run only under --allow-scripts."
        )
    with_verdicts = [side for side in (comparison.old, comparison.new) if side.claims is not None]
    if len(with_verdicts) == 1 and with_verdicts[0].claims:
        sentences.append("Verdicts were not compared, as a package holds none.")
    return sentences


def _has_undrawn(version: Version) -> bool:
    return any(not script.ran for script in version.scripts.values())


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + rest


def place_of(note: Note) -> str:
    return f"{note.path}:{note.line}" if note.path else note.deck


def moves(comparison: Comparison) -> dict[tuple[str, str], list[Pair]]:
    """By where from and where to: decks if those differ, else files."""
    groups: dict[tuple[str, str], list[Pair]] = {}
    for pair in comparison.moved:
        old, new = pair
        route = (old.deck, new.deck) if old.deck != new.deck else (old.path, new.path)
        groups.setdefault(route, []).append(pair)
    return groups


def edited_lines(change: Change) -> list[Line]:
    """The lines of text that differ. Where only the markup does, the markup."""
    before, after = parts_of(change.old), parts_of(change.new)
    if changes_note_type(change.old, change.new):  # a cloze has other parts than a basic card
        return _differing_lines("\n".join(before.values()), "\n".join(after.values()))
    edited = (part for part in after if part in change.aspects)
    return [line for part in edited for line in _differing_lines(before[part], after[part])]


def description_lines(comparison: Comparison, deck: str) -> list[Line]:
    old, new = comparison.old.descriptions, comparison.new.descriptions
    return _differing_lines(old.get(deck, ""), new.get(deck, ""))


def _differing_lines(old: str, new: str) -> list[Line]:
    for split in (plain_lines, _links, marked_up_lines, str.splitlines):
        before, after = split(old), split(new)
        if before != after:
            break
    edits = [("replace", 0, len(before), 0, len(after))]
    if 2 < len(before) + len(after) <= _MAX_ALIGNED_LINES:
        edits = list(SequenceMatcher(None, before, after, autojunk=False).get_opcodes())
    lines: list[Line] = []
    for kind, old_start, old_end, new_start, new_end in edits:
        if kind != "equal":
            lines += [("-", line) for line in before[old_start:old_end]]
            lines += [("+", line) for line in after[new_start:new_end]]
    return lines


def _links(field: str) -> list[str]:
    return [f"link to {html.unescape(address)}" for address in _LINK.findall(field)]


def other_edits(change: Change) -> Iterator[str]:
    """Whatever changed beside the text."""
    old, new, aspects, verdicts, sources = change
    values = {
        "id": (old.id, new.id),
        "kind": (old.kind, new.kind),
        "tags": (" ".join(old.tags), " ".join(new.tags)),
        "topic": (html.unescape(field_of(old, "Topic")), html.unescape(field_of(new, "Topic"))),
    }
    for aspect in aspects:
        if aspect in values:
            before, after = values[aspect]
            yield f"{aspect}: {before or 'none'} → {after or 'none'}"
    for path in sources:
        yield f"figure: {path}"
    for tex, before, after in verdicts:
        yield f"verdict: {before} → {after} for {tex}"
