"""The diff as one page that needs no other file: each card before and after, rendered."""

from collections.abc import Iterable

from proofdeck.apkg.syntax import TAG
from proofdeck.kinds import Kind
from proofdeck.model import Note
from proofdeck.review.claims import STATUS_MEANINGS, VERDICT_DATA, claim_data
from proofdeck.review.diff import wording
from proofdeck.review.diff.edits import description_lines
from proofdeck.review.diff.report import ChangeEntry, DiffReport
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import first_variant, searchable_text, title_of
from proofdeck.review.problems import PlacedProblem
from proofdeck.review.rendering import RenderedCard, render_cards, render_whole
from proofdeck.review.standalone import EmbeddedMedia, standalone_page


def render(report: DiffReport) -> str:
    comparison, entries = report.comparison, _Entries(report)
    data = {
        "heading": wording.heading(comparison),
        "outcome": report.outcome,
        "answer": report.answer,
        "totals": wording.totals(report),
        "limitations": wording.limitations(comparison),
        "verdicts": VERDICT_DATA,
        "statuses": STATUS_MEANINGS,
        "titles": {
            "caveats": wording.FOR_LEARNERS,
            "unverified": wording.NOT_VERIFIED,
            "shortfalls": wording.ANSWERS_NOT_VERIFIED,
        },
        "shortfalls": [answer.data() for answer in report.shortfalls],
        "errors": [
            error.data() | {"ids": _ids(error.notes), "tex": _formula_of(error, comparison.new)}
            for error in comparison.new.errors
        ],
        "caveats": [
            one._asdict() | {"notes": _ids(one.notes), "isLoss": one.is_loss}
            for one in report.caveats
        ],
        "unverified": [
            {"id": one.note.id, "state": wording.unverified_state(one), "isLost": bool(one.earlier)}
            | claim_data(one.claim)
            for one in report.formulas
        ],
        "groups": [
            {
                "title": group.title and wording.group_title(group),
                "entries": list(map(entries.changed, group.entries)),
            }
            for group in report.groups
        ],
        "added": [entries.whole("added", note) for note in comparison.added],
        "removed": [entries.whole("removed", note) for note in comparison.removed],
        "moves": [
            (source, target, [_summary("moved", new) for _, new in pairs])
            for (source, target), pairs in report.moves.items()
        ],
        "descriptions": [
            (now, description_lines(comparison, was, now)) for was, now in comparison.descriptions
        ],
        "media": list(entries.media.urls),
    }
    return standalone_page("diff", ["findings.js", "standalone/marking.js"], data)


class _Entries:
    """Each card of the page, with the findings that are about it."""

    def __init__(self, report: DiffReport) -> None:
        self.media = EmbeddedMedia()
        self._old, self._new = report.comparison.old, report.comparison.new
        self._errors = _by_note(error.notes for error in self._new.errors)
        self._caveats = _by_note(one.notes if one.risks_history else () for one in report.caveats)
        self._unverified = _by_note([one.note] for one in report.formulas)

    def changed(self, entry: ChangeEntry) -> dict[str, object]:
        change = entry.change
        old, new = _cards(change.old), _cards(change.new)
        return self._about("changed", change.new) | {
            "old": self._side(change.old, old, self._old),
            "new": self._side(change.new, new, self._new),
            "aspects": change.aspects,
            "edits": [(edit.title, edit.lines) for edit in entry.edits],
            "verdicts": list(wording.verdict_lines(change)),
            "first": _most_changed(old, new),
        }

    def whole(self, status: str, note: Note) -> dict[str, object]:
        side, version = ("new", self._new) if status == "added" else ("old", self._old)
        return self._about(status, note) | {side: self._side(note, _cards(note), version)}

    def _about(self, status: str, note: Note) -> dict[str, object]:
        answer = self._new.answers.get(note.span)
        return _summary(status, note) | {
            "withheld": (self._old if status == "removed" else self._new).withheld.get(note.id),
            "errors": self._errors.get(note, []),
            "caveats": self._caveats.get(note, []),
            "unverified": self._unverified.get(note, []),
            "answer": answer.data() if answer and status != "removed" else None,
        }

    def _side(self, note: Note, cards: list[RenderedCard], version: Version) -> dict[str, object]:
        return {"cards": cards, "media": self.media.of(first_variant(note), version.read_media)}


def _summary(status: str, note: Note) -> dict[str, object]:
    words = {"title": title_of(note), "text": searchable_text(note)}
    return {"status": status, "id": note.id, "place": wording.place_of(note), **words}


def _cards(note: Note) -> list[RenderedCard]:
    """No card of a derivation or a diagram shows all of it, so one is added that does."""
    note = first_variant(note)
    is_partial = note.kind in (Kind.STEPS, Kind.OCCLUSION)
    return [*([render_whole(note)] if is_partial else []), *render_cards(note)]


def _formula_of(error: PlacedProblem, version: Version) -> str:
    code, span, *_ = error.diagnostic
    claims = (claim for note in error.notes for claim in version.claims_of(note))
    earlier = [claim for claim in claims if claim.verdict == code and claim.span <= span]
    return max(earlier, key=lambda claim: claim.span).tex if earlier else ""


def _ids(notes: Iterable[Note]) -> list[str]:
    return [note.id for note in notes]


def _by_note(findings: Iterable[Iterable[Note]]) -> dict[Note, list[int]]:
    positions: dict[Note, list[int]] = {}
    for position, notes in enumerate(findings):
        for note in notes:
            positions.setdefault(note, []).append(position)
    return positions


def _most_changed(old: list[RenderedCard], new: list[RenderedCard]) -> str | None:
    """The label of the card to show first: one that came or went, else one that asks anew."""
    before, after = ({card.label: TAG.sub("", card.front) for card in side} for side in (old, new))
    if "all" in after:
        return "all"
    labels = [label for label in after | before if label]
    unpaired = [label for label in labels if (label in before) != (label in after)]
    # Where a card has become one of two, its partner is the news.
    news = [label for label in unpaired if label != "Forward"]
    differing = [label for label in labels if before.get(label) != after.get(label)]
    return next(iter(news or differing or labels), None)
