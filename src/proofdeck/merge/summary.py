"""A plan in words, for the add-on's dialogs and for `proofdeck sync`."""

from collections import Counter

from .plan import RETIRED_TAG, Plan

SYNC_REMINDER = (
    "Sync every device first. Anki keeps the later version of a card, so reviews and tags that"
    " are not synced yet could be lost on the cards that change."
)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def changes(plan: Plan) -> list[str]:
    """Empty if the learner would notice nothing."""
    kept = Counter(place for correction in plan.corrections for place in correction.kept_in)
    rows = [
        (len(plan.added), "note", "added"),
        (len(plan.corrections), "note", "corrected"),
        (kept["Extra"], "note", "with your earlier text kept under Extra"),
        (kept["Spare"], "drill", "with your earlier text kept in the field Spare"),
        (plan.redrawn, "note", "laid out anew"),
        (plan.retagged, "note", "with new tags"),
        (sum(map(len, plan.moves.values())), "card", "moved"),
        (len(plan.retired), "card", f"retired (suspended; whole notes are tagged {RETIRED_TAG})"),
        (len(plan.restored), "card", "restored"),
        (plan.lost_media, "missing media file", "put back"),
        (len(plan.samples), "stray note", "removed, left by an interrupted update"),
        (len(plan.decks.renames), "deck", "renamed"),
        (len(plan.descriptions), "deck description", "changed"),
        (len(plan.stylings), "note type", "restyled"),
    ]
    lines = [f"{counted(number, noun)} {what}" for number, noun, what in rows if number]
    return lines + ["a new style"] * plan.has_new_style + plan.pace


def remarks(plan: Plan) -> list[str]:
    """What of the package does not arrive."""
    lines = []
    if plan.deleted:
        lines.append(f"Left out: {counted(len(plan.deleted), 'note')} that you deleted.")
    if plan.foreign:
        lines.append(
            f"Left out: {counted(len(plan.foreign), 'note')} that you have under another note type."
            " Use Notes → Change Note Type to give them proofdeck's, and import again."
        )
    if kept := [name for styling in plan.stylings for name in styling.kept_templates]:
        lines.append(
            f"Your edits to card templates stay in place of the new ones ({'; '.join(kept)})."
            " Newer kinds of card may not work with them."
        )
    return lines
