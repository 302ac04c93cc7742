"""The sentences that every format of the diff uses."""

from collections.abc import Iterator

from proofdeck.diagnostics import counted
from proofdeck.model import Note
from proofdeck.review.claims import VERDICTS
from proofdeck.review.diff.changes import Change, DeckComparison, changes_maker, changes_note_type
from proofdeck.review.diff.report import DiffReport, EditGroup, Unverified

FOR_LEARNERS = "For learners who already have the deck"
ANSWERS_NOT_VERIFIED = "New or edited answers that are not verified"
NOT_VERIFIED = "Formulas that are not verified"

_NOT_REWRITTEN = frozenset({"verdicts", "topic", "release"})
_NAMED = 10  # cards or files, in one sentence


def heading(comparison: DeckComparison) -> str:
    return f"{comparison.new.name}: {comparison.old.label} → {comparison.new.label}"


def totals(report: DiffReport) -> str:
    comparison = report.comparison
    counts = {
        "added": len(comparison.added),
        "changed": len(comparison.changed),
        "moved": sum(map(len, report.moves.values())),
        "removed": len(comparison.removed),
        "not compared": len(comparison.unread),
    }
    parts = [f"{number:,} {what}" for what, number in counts.items() if number]
    if comparison.renamed_decks:
        parts.append(f"{counted(len(comparison.renamed_decks), 'deck')} renamed")
    if comparison.descriptions:
        parts.append(f"{counted(len(comparison.descriptions), 'deck description')} changed")
    size = counted(len(comparison.new.notes), "note")
    answers = comparison.new.answers_in_brief and f" Answers: {comparison.new.answers_in_brief}."
    if not parts:
        return f"No changes; the deck has {size}.{answers}"
    rewritten = counted(count, "note") if (count := rewritten_notes(comparison)) else "no note"
    return f"{', '.join(parts)}; the deck has {size}. An import rewrites {rewritten}.{answers}"


def rewritten_notes(comparison: DeckComparison) -> int:
    """Those that learners have, and that Anki will replace."""
    return sum(
        old.guid == new.guid
        and not (old.id in comparison.old.withheld or new.id in comparison.new.withheld)
        and not (changes_note_type(old, new) or changes_maker(comparison, old, new))
        and not _NOT_REWRITTEN.issuperset(aspects)
        for old, new, aspects, *_ in comparison.changed
    )


def limitations(comparison: DeckComparison) -> list[str]:
    """What could not be compared, and why."""
    sentences = []
    old, new = comparison.old, comparison.new
    if old.errors:  # those of the new side are listed
        files = _some(sorted({error.diagnostic.span.path for error in old.errors}))
        errors = counted(len(old.errors), "error")
        sentences.append(f"{old.label} does not build: it has {errors}, in {files}.")
    if comparison.unread:
        ids = _some([note.id for note in comparison.unread])
        sentences.append(f"Not compared, as they may be in a file with errors: {ids}.")
    if comparison.unknown_figures:
        ids = _some([note.id for note in comparison.unknown_figures])
        remedy = " --allow-scripts draws and compares them."
        sentences.append(
            f"Figures not compared, as the package does not say what they were drawn from: {ids}."
            + remedy * (old.scripts_refused or new.scripts_refused)
        )
    elif old.scripts_refused or new.scripts_refused:
        sentences.append(
            "Figure scripts were not run, for want of --allow-scripts. They were compared by their "
            "text and the files that they name."
        )
    with_verdicts = [side for side in (old, new) if side.claims is not None]
    if len(with_verdicts) == 1 and with_verdicts[0].claims:
        sentences.append("Verdicts were not compared, as a package holds none.")
    return sentences


def _some(names: list[str]) -> str:
    rest = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + rest


def place_of(note: Note) -> str:
    place = f"{note.path}:{note.line}" if note.path else note.deck
    return (
        f"{place}, draft"
        if note.draft
        else f"{place}, from {note.release}"
        if note.release
        else place
    )


def group_title(group: EditGroup) -> str:
    return f"{counted(len(group.entries), 'note')} with the same edit: {group.title}"


def unverified_state(one: Unverified) -> str:
    now = VERDICTS[one.claim.verdict].label
    return (
        f"was {VERDICTS[one.earlier.verdict].label}, now {now}"
        if one.earlier
        else f"new or edited, {now}"
    )


def verdict_lines(change: Change) -> Iterator[str]:
    if change.statuses:
        yield "answer: {} → {}".format(*change.statuses)
    for pair in change.verdicts:
        old, new = (VERDICTS[claim.verdict].label if claim else "" for claim in pair)
        state = f"{old} → {new}" if old and new else f"gone, was {old}" if old else f"new, {new}"
        yield f"formula ({state}): {pair.tex}"
