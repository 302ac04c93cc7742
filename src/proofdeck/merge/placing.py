"""Which deck each card goes to, and where a new one stands in the queue."""

from collections.abc import Mapping

from anki.collection import Collection

from .base import Base
from .holdings import HeldCard, HeldNote
from .ledger import note_key
from .plan import Pair, Plan


def place_cards(
    collection: Collection,
    plan: Plan,
    held: list[HeldNote],
    pairs: list[Pair],
    times: Mapping[int, int],
) -> dict[str, int]:
    """A card moves if it is where the author put it. Returns the ledger's new `delivered`.

    `times` has those of the packages that brought the cards which no merge has seen.
    """
    decks, delivered = plan.decks, plan.ledger.delivered
    bases = {one.id: one.base for one in held} | {pair.held.id: pair.base for pair in pairs}
    decks.recognise(
        (base.deck, card.deck, _came_at(card, one, base, times[card.id]))
        for one in held
        for card in one.cards
        if card.id in times and (base := bases[one.id])
    )
    decks_by_key = {note_key(one.guid): decks.home_of(one.base) for one in held}
    titled = {deck: name for name, deck in decks.homes.items()}
    given_up = {deck for deck, name in titled.items() if name not in plan.package.decks}
    names = {*plan.package.decks, *(pair.base.deck for pair in pairs)}
    decks.find_strays(collection, names, {card.id for one in held for card in one.cards})

    def came_in(pair: Pair) -> int:
        """A plain import renews the base, and yet moves no card."""
        if first := delivered.get(note_key(pair.note.guid)):
            return first
        left_in = (card.deck for card in pair.held.cards if card.deck in given_up)
        return next(left_in, decks.home_of(pair.base))

    def last_title(pair: Pair, first: int) -> str:
        put = max((card.put_in for card in pair.held.cards), default=0) or first
        is_named = decks.home_of(pair.base) == put
        return pair.base.deck if is_named else titled.get(put, pair.base.deck)

    firsts = list(map(came_in, pairs))
    named = [decks.home_of(pair.base) for pair in pairs]
    titles = map(last_title, pairs, firsts)
    decks.follow(plan.package, zip(titles, (pair.note.deck for pair in pairs), strict=True))
    settled = {}  # elsewhere than at first, if it was deleted and an import has brought it back
    for (one, note, _), first, by_base in zip(pairs, firsts, named, strict=True):
        decks_by_key[note_key(note.guid)] = first
        if {(card.deck, card.put_in) for card in one.cards} == {(decks.homes.get(note.deck), 0)}:
            settled[note_key(note.guid)] = one.cards[0].deck
        decks_by_key |= _move_cards(plan, one, note.deck, first, by_base)
    return decks_by_key | delivered | settled


def _move_cards(plan: Plan, note: HeldNote, name: str, first: int, by_base: int) -> dict[str, int]:
    """To the deck of that name. Returns where those came that did not come with their note."""
    decks, later = plan.decks, {}
    likely = {first, by_base, *(card.put_in for card in note.cards)}
    for card in note.cards:
        if card.deck == decks.homes.get(name):
            continue
        key = note_key(str(card.id))
        put_in = card.put_in or plan.ledger.delivered.get(key)
        is_in_place = card.deck == put_in if put_in else card.deck in likely
        if is_in_place or card.deck in decks.strays or card.deck not in decks.names:
            plan.moves[name].append(card)
            if not put_in and card.deck != first:
                later[key] = card.deck
        if card.deck in decks.strays and card.deck < by_base:  # it has the title before
            decks.strays[card.deck], decks.heirs[card.deck] = True, name
    return later


def _came_at(card: HeldCard, note: HeldNote, base: Base, time: int) -> int:
    """0 unless it came with its note's base, and so into the deck that this names."""
    is_learners = base.blanks and card.ordinal + 1 not in base.blanks
    return 0 if is_learners or time < (base.time or note.time) else time


def queue_new_notes(plan: Plan, pairs: list[Pair]) -> None:
    """Each goes before the next one of the course that is still new.

    It shares a position, since to shift the other cards could undo reviews in the next sync.
    """
    waiting = {
        held.guid: min(positions)
        for held, *_ in (pairs if plan.added else ())
        if (positions := [card.position for card in held.cards if not card.is_studied])
    }
    added, previous, run = {note.guid for note in plan.added}, 0, []
    for note in plan.package.notes:
        if note.guid in added:
            run.append(note.guid)
        elif (following := waiting.get(note.guid)) is not None:
            position = previous if previous == following else max(0, following - 1)
            plan.positions |= dict.fromkeys(run, position)
            previous, run = following, []
