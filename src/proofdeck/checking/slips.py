"""The slips that explain a card's false formulas, as data for an editor."""

from proofdeck.algebra.cards.judging import Judged
from proofdeck.algebra.library.definitions import adopt
from proofdeck.checking.job import Job
from proofdeck.checking.work import card_of


def slips_in(job: Job) -> list[tuple[str, str]]:
    """Each side that has one, before and after it is mended, in the checker's own spelling."""
    adopt(job.library)
    judged = Judged(card_of(job)[0])
    return [
        (judged.reading.shown(slip.old), judged.reading.shown(slip.tokens))
        for number, slip in judged.working.slips.items()
        if number in judged.rulings and judged.rulings[number].is_fault
    ]
