"""Says how the notes of two versions differ."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, product, zip_longest
from typing import NamedTuple

from proofdeck.model import Answer, Claim, Note, deck_names, no_longer_verified
from proofdeck.review.diff.pairing import NotePair, pair_notes
from proofdeck.review.diff.scripts import still_draws
from proofdeck.review.diff.versions import SourceText, Version
from proofdeck.review.plain import MEDIA, media_names, parts_of
from proofdeck.review.problems import PlacedProblem

_SAME_FORMULA = 0.5  # one that stays this alike was edited, not replaced
_MAX_FORMULA_PAIRS = 400
_DRILL = re.compile(r"(?s)(```+|~~~+) *drill\b(.*?)\1")


class ClaimPair(NamedTuple):
    """One formula on both sides. None is for a side that lacks it."""

    old: Claim | None
    new: Claim | None

    @property
    def verdicts(self) -> tuple[str, str]:
        return self.old.verdict if self.old else "none", self.new.verdict if self.new else "none"

    @property
    def tex(self) -> str:
        return " ".join(next(filter(None, (self.new, self.old))).source.split())


class Change(NamedTuple):
    old: Note
    new: Note
    aspects: list[str]  # such as "question", "figure" and "tags"
    verdicts: list[ClaimPair]  # those that differ
    figures: list[tuple[str, str]]  # the old and the new media name of each that differs
    statuses: tuple[str, ...] = ()  # the old and the new, if they differ


class DeckComparison(NamedTuple):
    old: Version
    new: Version
    pairs: list[NotePair]  # every note that both sides have
    mixed_up: list[NotePair]  # the same text, where an id has passed from one card to another
    added: list[Note]
    changed: list[Change]
    moved: list[NotePair]  # to another deck or file; these may have changed as well
    removed: list[Note]
    renamed_decks: dict[str, str]  # the new name by the old
    descriptions: list[tuple[str, str]]  # the old and new name of each deck whose text changed
    unread: list[Note]  # on one side, and perhaps in a file of the other that has errors
    unknown_figures: list[Note]  # with a figure that could not be compared


def compare(old: Version, new: Version) -> DeckComparison:
    def may_be_renamed(note: Note) -> bool:
        is_there = old.unread.names(note) or new.unread.names(note)
        return not is_there and note.guid not in old.foreign and note.guid not in new.foreign

    pairs, only_old, only_new, mixed_up = pair_notes(old.notes, new.notes, may_be_renamed)
    changed, unknown_figures = [], []
    # Equal notes can still differ in their verdicts, or in files whose names do not tell.
    names_tell = not (old.scripts or new.scripts or old.foreign)
    for before, after in pairs:
        same_media = names_tell and before.fields == after.fields
        media = {} if same_media else _compare_media(old, new, before, after)
        figures = [names for names, same in media.items() if same is False]
        if None in media.values():
            unknown_figures.append(after)
        verdicts = []
        if old.claims is not None and new.claims is not None:
            verdicts = _verdicts(old.claims_of(before), new.claims_of(after))
        aspects = [] if before == after else list(_aspects(before, after))
        if aspects and before.variants and after.variants:
            aspects = _of_drill(aspects, old.source_of(before), new.source_of(after), after)
        statuses = _statuses(old.answers.get(before.span), new.answers.get(after.span))
        aspects += ["figure"] * bool(figures or _is_reordered(before, after))
        aspects += ["verdicts"] * bool(verdicts or statuses)
        if aspects:
            changed.append(Change(before, after, aspects, verdicts, figures, statuses))
    moved = [pair for pair in pairs if _has_moved(*pair)]
    old_decks, new_decks = deck_names(old.notes), deck_names(new.notes)
    renamed = _renamed_decks(moved, old_decks - new_decks, new_decks - old_decks)
    return DeckComparison(
        old,
        new,
        pairs,
        mixed_up,
        added=[note for note in only_new if not old.unread.may_hold(note)],
        changed=changed,
        moved=moved,
        removed=[note for note in only_old if not new.unread.may_hold(note)],
        renamed_decks=renamed,
        descriptions=sorted(
            (was, now)
            for was, now in ({deck: deck for deck in old_decks & new_decks} | renamed).items()
            if old.descriptions.get(was, "") != new.descriptions.get(now, "")
        ),
        unread=[*filter(old.unread.may_hold, only_new), *filter(new.unread.may_hold, only_old)],
        unknown_figures=unknown_figures,
    )


def _statuses(old: Answer | None, new: Answer | None) -> tuple[str, ...]:
    return (old.status, new.status) if old and new and old.status != new.status else ()


def holding_verified(comparison: DeckComparison) -> DeckComparison:
    """With an error for each card that was verified and is not, unless it has one already."""
    new, faulty = comparison.new, comparison.new.faulty
    lost = (change.new for change in comparison.changed if change.statuses[:1] == ("verified",))
    errors = (
        PlacedProblem(no_longer_verified(answer), ("", "", ""), [note])
        for note in lost
        if note not in faulty and (answer := new.answers[note.span]).excuse != "skip"
    )
    return comparison._replace(new=new._replace(errors=[*new.errors, *errors]))


def changes_note_type(old: Note, new: Note) -> bool:
    return old.kind.is_cloze != new.kind.is_cloze


def changes_maker(comparison: DeckComparison, old: Note, new: Note) -> bool:
    """Whether only one of the two is of our note types."""
    return (old.guid in comparison.old.foreign) != (new.guid in comparison.new.foreign)


def _renamed_decks(moved: list[NotePair], gone: set[str], fresh: set[str]) -> dict[str, str]:
    """A deck that is gone has become the new one that most of its notes are in."""
    routes: Counter[tuple[str, str]] = Counter()
    for old, new in moved:
        was, now = old.deck, new.deck
        while was in gone and now in fresh:
            routes[was, now] += 1
            was, now = was.rpartition("::")[0], now.rpartition("::")[0]
    return dict(route for route, _ in reversed(routes.most_common()))


def _has_moved(old: Note, new: Note) -> bool:
    return old.deck != new.deck or bool(old.path and new.path and old.path != new.path)


def _aspects(old: Note, new: Note) -> Iterator[str]:
    if old.fields != new.fields:
        before, after = parts_of(old), parts_of(new)
        for part in after:
            if MEDIA.sub(r"\1", before.get(part, "")) != MEDIA.sub(r"\1", after[part]):
                yield part
        # The topic is the deck's title, so a move explains a new one.
        if old.deck == new.deck and old.field("Topic") != new.field("Topic"):
            yield "topic"
    if old.path and new.path and (old.draft, old.release) != (new.draft, new.release):
        yield "release"
    if old.kind != new.kind:
        yield "kind"
    if old.tags != new.tags and set(old.tags) != set(new.tags):
        yield "tags"
    if old.id != new.id:
        yield "id"
    elif old.guid != new.guid and not changes_note_type(old, new):
        yield "identity"


def _of_drill(
    aspects: list[str], old: SourceText | None, new: SourceText | None, note: Note
) -> list[str]:
    """New numbers alone change no question or answer."""
    if not (old and new) or _DRILL.findall(old.text) == _DRILL.findall(new.text):
        return aspects
    was, now = (_DRILL.sub("", source.text).split() for source in (old, new))
    return [*(one for one in aspects if was != now or one not in parts_of(note)), "drill"]


def _is_reordered(before: Note, after: Note) -> bool:
    if before.fields == after.fields:
        return False
    was, now = media_names(before), media_names(after)
    return was != now and sorted(was) == sorted(now)


def _compare_media(
    old: Version, new: Version, before: Note, after: Note
) -> dict[tuple[str, str], bool | None]:
    """Whether each new name shows what the old one did, or None if that is unknown."""
    was, now = media_names(before), media_names(after)
    kept = [(name, name) for name in now if name in was]  # a picture that came first moves these
    gone, come = (
        [name for name in was if name not in now],
        [name for name in now if name not in was],
    )
    names = [*kept, *zip_longest(gone, come, fillvalue="")]
    return {pair: _same_file(old, new, *pair) for pair in names}


def _same_file(old: Version, new: Version, old_name: str, new_name: str) -> bool | None:
    for side, name, other_side, other_name in (
        (old, old_name, new, new_name),
        (new, new_name, old, old_name),
    ):
        script = side.scripts.get(name)
        if script and not script.ran and side.root:
            if known := other_side.scripts.get(other_name):
                return still_draws(known, script, side.root)
            # Only a package from elsewhere leaves open what its pictures were drawn from.
            return None if other_name and other_side.deck_id is None else False
    if old_name == new_name and old_name and (old.foreign or new.foreign):
        return old.read_media(old_name) == new.read_media(new_name)
    return old_name == new_name  # our names are made from the content


def _verdicts(old: list[Claim], new: list[Claim]) -> list[ClaimPair]:
    """Each formula is paired with the one most like it, since others may have come before it."""
    if old == new:
        return []
    before, after = ({spelling(claim): claim for claim in side} for side in (old, new))
    pairs = [ClaimPair(before.pop(tex), after.pop(tex)) for tex in list(after) if tex in before]
    candidates = islice(product(before, after), _MAX_FORMULA_PAIRS)
    scores = {texts: SequenceMatcher(None, *texts).ratio() for texts in candidates}
    for was, now in sorted(scores, key=scores.__getitem__, reverse=True):
        if was in before and now in after and scores[was, now] >= _SAME_FORMULA:
            pairs.append(ClaimPair(before.pop(was), after.pop(now)))
    if len(before) == len(after) == 1:
        pairs.append(ClaimPair(before.popitem()[1], after.popitem()[1]))
    pairs += [ClaimPair(claim, None) for claim in before.values()]
    pairs += [ClaimPair(None, claim) for claim in after.values()]
    return [pair for pair in pairs if pair.verdicts[0] != pair.verdicts[1]]


def spelling(claim: Claim) -> str:
    return "".join(claim.source.split())
