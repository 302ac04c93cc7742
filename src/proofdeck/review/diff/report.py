"""What a diff says, in the order in which a reviewer needs it. The formats only lay it out."""

from collections import Counter
from typing import Literal, NamedTuple

from proofdeck.diagnostics import counted
from proofdeck.model import Answer, Claim, Note
from proofdeck.review.claims import VERDICTS
from proofdeck.review.diff.caveats import Caveat, find_caveats
from proofdeck.review.diff.changes import Change, DeckComparison, spelling
from proofdeck.review.diff.edits import Edit, edits_of
from proofdeck.review.diff.pairing import NotePair
from proofdeck.review.diff.versions import WORKING_TREE
from proofdeck.review.plain import shortened

Readiness = Literal["error", "caution", "ready"]

_GROUP_SIZE = 3  # fewer like edits are easier to read one by one
_GROUP_TITLE_LENGTH = 160


class ChangeEntry(NamedTuple):
    change: Change
    edits: list[Edit]


class EditGroup(NamedTuple):
    """Cards that were edited alike, or a single card."""

    title: str  # "" for a single card
    entries: list[ChangeEntry]


class Unverified(NamedTuple):
    note: Note
    claim: Claim
    earlier: Claim | None  # the verified formula that it was, if any


class DiffReport(NamedTuple):
    comparison: DeckComparison
    outcome: Readiness
    answer: str  # to "can I merge this?"
    caveats: list[Caveat]
    shortfalls: list[Answer]  # the new or edited ones that pass without being verified
    unverified: list[Unverified]
    formulas: list[Unverified]  # of `unverified`, those that a reader is not told of otherwise
    groups: list[EditGroup]  # every changed card, the worst first
    moves: dict[tuple[str, str], list[NotePair]]  # by where from and where to


def make_report(comparison: DeckComparison) -> DiffReport:
    caveats = find_caveats(comparison)
    shortfalls, unverified = _shortfalls(comparison), _unverified(comparison)
    faulty, listed = comparison.new.faulty, {answer.span for answer in shortfalls}
    formulas = [
        one
        for one in unverified
        if one.note not in faulty
        and (one.earlier or not (one.note.span in listed or one.claim.verdict == "definition"))
    ]
    outcome, answer = _answer(comparison, caveats, shortfalls, formulas)
    groups, moves = _groups(comparison, caveats), _moves(comparison)
    return DiffReport(
        comparison, outcome, answer, caveats, shortfalls, unverified, formulas, groups, moves
    )


def _shortfalls(comparison: DeckComparison) -> list[Answer]:
    faulty = comparison.new.faulty
    edited = (new for old, new, *_ in comparison.changed if old.fields != new.fields)
    notes = (note for note in (*comparison.added, *edited) if note not in faulty)
    answers = filter(None, (comparison.new.answers.get(note.span) for note in notes))
    return [answer for answer in answers if answer.status not in ("verified", "prose")]


def _unverified(comparison: DeckComparison) -> list[Unverified]:
    """Formulas that were verified and are not, then others that are new or edited."""
    old, new = comparison.old, comparison.new
    lost = {
        now: Unverified(change.new, now, was)
        for change in comparison.changed
        for was, now in change.verdicts
        if was and now and VERDICTS[was.verdict].verified and not VERDICTS[now.verdict].verified
    }
    known: dict[Note, set[str]] = {note: set() for note in comparison.added}
    if old.claims is not None:
        known |= {c.new: set(map(spelling, old.claims_of(c.old))) for c in comparison.changed}
    others = [
        Unverified(note, claim, None)
        for note, spellings in known.items()
        for claim in new.claims_of(note)
        if not (VERDICTS[claim.verdict].verified or spelling(claim) in spellings or claim in lost)
    ]
    # Outside drafts, what fails the build is among the errors.
    failed = {(note, error.diagnostic.code) for error in new.errors for note in error.notes}
    return [one for one in (*lost.values(), *others) if (one.note, one.claim.verdict) not in failed]


def _answer(
    comparison: DeckComparison,
    caveats: list[Caveat],
    shortfalls: list[Answer],
    unverified: list[Unverified],
) -> tuple[Readiness, str]:
    errors = len(comparison.new.errors)
    at_risk = {note for one in caveats if one.risks_history for note in one.notes}
    lost = sum(one.earlier is not None for one in unverified)
    counts = (
        (errors, "error", ""),
        (len(at_risk), "note", " with history at risk"),
        (
            sum(note.id not in comparison.old.withheld for note in comparison.removed),
            "note",
            " removed",
        ),
        (lost, "formula", " no longer verified"),
        (len(comparison.unread) + len(comparison.unknown_figures), "note", " not compared"),
    )
    reasons = ", ".join(counted(number, noun) + rest for number, noun, rest in counts if number)
    ready = "ready to merge" if comparison.new.label.startswith(WORKING_TREE) else "ready"
    if errors:
        return "error", f"Not {ready}: {reasons}."
    if reasons:
        return "caution", f"Needs a look: {reasons}."
    answers, formulas = len(shortfalls), len(unverified)
    doubts = counted(answers or formulas, f"new or edited {'answer' if answers else 'formula'}")
    answer = f"{ready.capitalize()}: no errors, and no history at risk."
    return "ready", answer + f" Not verified: {doubts}." * bool(answers or formulas)


def _groups(comparison: DeckComparison, caveats: list[Caveat]) -> list[EditGroup]:
    faulty = comparison.new.faulty
    warned = {one.notes[0] for one in caveats if one.risks_history and len(one.notes) == 1}
    entries = [ChangeEntry(change, edits_of(comparison, change)) for change in comparison.changed]
    entries.sort(key=lambda one: (one.change.new not in faulty, one.change.new not in warned))
    gists = [() if e.change.new in faulty or e.change.new in warned else _gist(e) for e in entries]
    sizes = Counter(gists)
    singles = []
    alike: dict[tuple[str, ...], list[ChangeEntry]] = {}
    for gist, entry in zip(gists, entries, strict=True):
        if gist and sizes[gist] >= _GROUP_SIZE:
            alike.setdefault(gist, []).append(entry)
        else:
            singles.append(EditGroup("", [entry]))
    return singles + [EditGroup(_title(gist), members) for gist, members in alike.items()]


def _gist(entry: ChangeEntry) -> tuple[str, ...]:
    phrases = {phrase for edit in entry.edits for phrase in edit.gist()}
    phrases |= {"verdict: {} → {}".format(*pair.verdicts) for pair in entry.change.verdicts}
    phrases |= {"answer: {} → {}".format(*pair) for pair in [entry.change.statuses] if pair}
    return tuple(sorted(phrases))


def _title(gist: tuple[str, ...]) -> str:
    title = shortened(", ".join(gist), _GROUP_TITLE_LENGTH)
    return title + "`" * (title.count("`") % 2)


def _moves(comparison: DeckComparison) -> dict[tuple[str, str], list[NotePair]]:
    """Between decks if those differ, else between files. To rename a deck moves nothing."""
    groups: dict[tuple[str, str], list[NotePair]] = {}
    for pair in comparison.moved:
        old, new = pair
        if comparison.renamed_decks.get(old.deck) != new.deck:
            route = (old.deck, new.deck) if old.deck != new.deck else (old.path, new.path)
            groups.setdefault(route, []).append(pair)
    return groups
