"""Holds the options of a multiple-choice card to their marks."""

import re

from proofdeck.algebra.cards.card import FIRST_OPTION, QUESTION
from proofdeck.checking.jobs import Finding
from proofdeck.diagnostics import Diagnostic
from proofdeck.model import CardFormulas, Claim

_NEGATIVE = re.compile(
    r"\b(?:not|false|wrong|incorrect|invalid|never|except|fails?|mistake)\b|n't", re.I
)
# To these, an option may be equal to the right one and still be wrong.
_ABOUT_FORM = re.compile(
    r"\b(?:form|simpl|factor|expan|best|closest|nearest|round|law|rule|propert|defin)", re.I
)
_ABOUT_TRUTH = re.compile(
    r"\b(?:true|correct|valid|holds?|identit\w+|false|wrong|incorrect)\b", re.I
)


def is_meant_false(card: CardFormulas, finding: Finding) -> bool:
    is_marked = card.marked[finding.part - FIRST_OPTION]
    return is_marked == bool(_NEGATIVE.search(card.words[QUESTION]))


def fault_of_option(
    card: CardFormulas, finding: Finding, claim: Claim
) -> tuple[Claim, Diagnostic | None]:
    """Of an option that is meant to be false."""
    if claim.verdict == "refuted" or finding.is_open:
        return claim._replace(verdict="wrong", remedy=()), None
    if claim.verdict not in ("proved", "tested"):
        return claim._replace(
            verdict="skipped" if claim.verdict == "undecided" else claim.verdict
        ), None
    question = card.words[QUESTION]
    is_alone = re.fullmatch(r"§\d+\W*", card.words[finding.part])
    is_loose = re.search(r"\d\.\d|\\approx", claim.tex) or (
        r"\int" in claim.tex and "_" not in claim.tex and not re.search(r"\+\s*[Cc]\b", claim.tex)
    )
    is_asked = (
        finding.is_implied
        or finding.tex != card.formulas[finding.formula].tex
        or _ABOUT_TRUTH.search(question)
        or any(line.keyword == "given" for line in card.card_lines)
    )
    if not is_alone or is_loose or not is_asked or _ABOUT_FORM.search(question):
        return claim, None
    is_marked = card.marked[finding.part - FIRST_OPTION]
    message = (
        "this option is marked as the false one, but it holds"
        if is_marked
        else "this option is not marked, but it is right"
    )
    message = f"with {card.variant}, {message}" if card.variant else message
    return claim, Diagnostic("not-wrong", claim.span, message, "change the option or its mark")
