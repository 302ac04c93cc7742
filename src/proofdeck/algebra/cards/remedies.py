"""Keeps, of the lines that might get a formula verified, those that do so on its own card."""

from proofdeck.algebra.cards.card import Card, Ruling
from proofdeck.algebra.cards.judging import judge_card
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.core.results import Line


def with_remedies(card: Card, rulings: dict[int, Ruling]) -> dict[int, Ruling]:
    """Pasting a line makes the card strict, so its other formulas may need `ignore` lines."""
    offers = {
        n: one.result.remedy
        for n, one in rulings.items()
        if not is_verified(one.result) and one.result.remedy
    }
    if not offers:
        return rulings
    lines = tuple(dict.fromkeys(line for remedy in offers.values() for line in remedy))
    hopeless = [
        n for n, one in rulings.items() if one.result.verdict == "undecided" and n not in offers
    ]
    passages = tuple(
        one._replace(exemption="ignore") if n in hopeless else one
        for n, one in enumerate(card.passages)
    )
    tried = judge_card(card._replace(passages=passages, lines=card.lines + lines, is_strict=True))
    failing = [
        n
        for n, one in tried.items()
        if n in hopeless or one.result.verdict in ("refuted", "undecided")
    ]
    is_harmless = not any(n in rulings and is_verified(rulings[n].result) for n in failing)
    exempted = (
        ()
        if card.is_strict
        else tuple(Line("ignore", " ".join(card.passages[n].tex.split())) for n in failing)
    )
    found = dict(rulings)
    for number in offers:
        helps = is_harmless and number in tried and is_verified(tried[number].result)
        remedy = (*lines, *exempted) if helps else ()
        found[number] = rulings[number]._replace(
            result=rulings[number].result._replace(remedy=remedy)
        )
    return found
