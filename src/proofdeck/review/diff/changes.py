"""Pairs the notes of two versions, and says how each pair differs."""

import html
import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from proofdeck.model import Claim, Note, deck_names
from proofdeck.review.diff.scripts import still_draws
from proofdeck.review.diff.versions import Version
from proofdeck.review.plain import parts_of

_MEDIA = re.compile(r'(<(?:img|audio|video|source)\b[^<>]*?\ssrc="|\[sound:)([^"<>\[\]]*)')


class Pair(NamedTuple):
    old: Note
    new: Note


class VerdictChange(NamedTuple):
    tex: str
    old: str  # "none" where the formula is absent or unchecked
    new: str


class Change(NamedTuple):
    old: Note
    new: Note
    aspects: list[str]  # such as "question", "figure" and "tags"
    verdicts: list[VerdictChange]
    figure_sources: list[str]  # the script or picture file of each changed figure that has one


class Comparison(NamedTuple):
    old: Version
    new: Version
    pairs: list[Pair]  # every note that both sides have
    added: list[Note]
    changed: list[Change]
    moved: list[Pair]  # to another deck or file; these may have changed as well
    removed: list[Note]
    descriptions: list[str]  # the decks whose description changed
    unread: list[Note]  # on one side, and perhaps in a file of the other that has errors
    unknown_figures: list[Note]  # with a figure that could not be compared


def compare(old: Version, new: Version) -> Comparison:
    pairs, only_old, only_new = _pair(old.notes, new.notes)
    changed, unknown_figures = [], []
    # Equal notes can still differ in their verdicts, or in files whose names do not tell.
    names_tell = not (old.scripts or new.scripts or old.foreign)
    for before, after in pairs:
        if names_tell and before == after and not (old.claims or new.claims):
            continue
        same_media = names_tell and before.fields == after.fields
        media = [] if same_media else _compare_media(old, new, before, after)
        differing = [name for name, same in media if same is False]
        if any(same is None for _, same in media):
            unknown_figures.append(after)
        verdicts = []
        if old.claims is not None and new.claims is not None:
            verdicts = _verdicts(old.claims.get(before.id, []), new.claims.get(after.id, []))
        aspects = list(_aspects(before, after))
        aspects += ["figure"] * bool(differing) + ["verdicts"] * bool(verdicts)
        if aspects:
            sources = [new.media_sources[name] for name in differing if name in new.media_sources]
            changed.append(Change(before, after, aspects, verdicts, sources))
    kept_decks = deck_names(old.notes) & deck_names(new.notes)
    return Comparison(
        old,
        new,
        pairs,
        added=[note for note in only_new if not old.unread.may_hold(note)],
        changed=changed,
        moved=[pair for pair in pairs if _has_moved(*pair)],
        removed=[note for note in only_old if not new.unread.may_hold(note)],
        descriptions=sorted(
            deck for deck in kept_decks if old.descriptions.get(deck) != new.descriptions.get(deck)
        ),
        unread=[*filter(old.unread.may_hold, only_new), *filter(new.unread.may_hold, only_old)],
        unknown_figures=unknown_figures,
    )


def changes_note_type(old: Note, new: Note) -> bool:
    return (old.kind.is_cloze) != (new.kind.is_cloze)


def field_of(note: Note, name: str) -> str:
    return note.field(name)


def media_names(note: Note) -> list[str]:
    return [html.unescape(name) for field in note.fields for _, name in _MEDIA.findall(field)]


def _pair(old: list[Note], new: list[Note]) -> tuple[list[Pair], list[Note], list[Note]]:
    """By GUID, as Anki does, and then by id. Also returns the notes that each side has left."""
    unpaired = dict(enumerate(old))
    partners: dict[int, Note] = {}
    keys: list[Callable[[Note], str]] = [lambda note: note.guid, lambda note: note.id]
    for key in keys:
        places = {key(note): place for place, note in reversed(unpaired.items())}
        for index, note in enumerate(new):
            if index not in partners and key(note) in places:
                partners[index] = unpaired.pop(places.pop(key(note)))
    pairs = [Pair(partners[index], new[index]) for index in sorted(partners)]
    return pairs, list(unpaired.values()), [n for i, n in enumerate(new) if i not in partners]


def _has_moved(old: Note, new: Note) -> bool:
    return old.deck != new.deck or bool(old.path and new.path and old.path != new.path)


def _aspects(old: Note, new: Note) -> Iterator[str]:
    if old.fields != new.fields:
        before, after = parts_of(old), parts_of(new)
        for part in after:
            if _MEDIA.sub(r"\1", before.get(part, "")) != _MEDIA.sub(r"\1", after[part]):
                yield part
        # The topic is the deck's title, so a move explains a new one.
        if old.deck == new.deck and field_of(old, "Topic") != field_of(new, "Topic"):
            yield "topic"
    if old.kind != new.kind:
        yield "kind"
    if old.tags != new.tags and set(old.tags) != set(new.tags):
        yield "tags"
    if old.id != new.id:
        yield "id"
    elif old.guid != new.guid and not changes_note_type(old, new):
        yield "identity"


def _compare_media(
    old: Version, new: Version, before: Note, after: Note
) -> list[tuple[str, bool | None]]:
    """Each new name with whether it shows what the old one did, or None if that is unknown."""
    names = zip_longest(media_names(before), media_names(after), fillvalue="")
    return [(new_name, _same_file(old, new, old_name, new_name)) for old_name, new_name in names]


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


def _verdicts(old: list[Claim], new: list[Claim]) -> list[VerdictChange]:
    """For formulas that stay, and for edited ones, which are paired in order."""
    if not (old or new):
        return []
    before, after = ({" ".join(c.source.split()): c.verdict for c in side} for side in (old, new))
    changes = [VerdictChange(tex, before[tex], after[tex]) for tex in after if tex in before]
    gone = [tex for tex in before if tex not in after]
    come = [tex for tex in after if tex not in before]
    for old_tex, new_tex in zip_longest(gone, come, fillvalue=""):
        verdicts = before.get(old_tex, "none"), after.get(new_tex, "none")
        changes.append(VerdictChange(new_tex or old_tex, *verdicts))
    return [change for change in changes if change.old != change.new]
