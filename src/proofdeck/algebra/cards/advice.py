"""Judges a card, and keeps only the advice that was tried on it and works."""

from proofdeck.algebra.cards.card import FIRST_OPTION, Card, Judgement, Standing
from proofdeck.algebra.cards.judging import Judged
from proofdeck.algebra.cards.slips import Slip
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.core.work import one_card
from proofdeck.algebra.library.definitions import adopt
from proofdeck.algebra.syntax.writing import replaced


@one_card()
def judge_card(card: Card) -> Judgement:
    adopt(card.library)
    judged = Judged(card)
    rulings, standing = judged.rulings, judged.standing
    for number, slip in judged.working.slips.items():
        if (
            number in rulings
            and rulings[number].is_fault
            and (tex := _mended(judged, number, slip))
        ):
            rulings[number] = rulings[number].saying(
                hint=f"true if {slip.change}: `{tex}`", at=slip.at
            )
            standing = standing._replace(remedy=f"write `{tex}`")
    offers = {n: one.result.remedy for n, one in rulings.items() if not one.result.is_verified}
    lines = tuple(dict.fromkeys(line for remedy in offers.values() for line in remedy))
    tried = _with_lines(card, lines)
    for number in (n for n in offers if offers[n]):
        helps = tried and number in tried.rulings and tried.rulings[number].result.is_verified
        rulings[number] = rulings[number].saying(remedy=lines if helps else ())
    if standing.status in ("partial", "unchecked"):
        if tried and tried.standing.status == "verified":
            standing = _offering(standing, lines)
        elif line := _asks_line(judged):
            reason = (
                f"the result fits the task “{line.tex}”, but the question's words do not say so"
            )
            standing = _offering(standing._replace(reason=reason), (line,))
    return Judgement(rulings, standing)


def _mended(judged: Judged, number: int, slip: Slip) -> str:
    """The formula without its slip, if that verifies the card."""
    card, tokens = judged.card, judged.reading.formulas[number]
    start = max((n for n, token in enumerate(tokens) if token is slip.old[0]), default=0)
    tex = judged.reading.shown(tokens[:start] + replaced(tokens[start:], slip.old, slip.tokens))
    passages = list(card.passages)
    passages[number] = passages[number]._replace(tex=tex)
    if passages[number].part >= FIRST_OPTION:
        return ""
    return tex * (Judged(card._replace(passages=tuple(passages))).standing.status == "verified")


def _with_lines(card: Card, lines: tuple[Line, ...]) -> Judged | None:
    """None if the card, which a line makes strict, would then fail the build."""
    tried = Judged(card._replace(lines=card.lines + lines, is_strict=True)) if lines else None
    verdicts = {ruling.result.verdict for ruling in tried.rulings.values()} if tried else set()
    return tried if verdicts.isdisjoint(("refuted", "undecided")) else None


def _asks_line(judged: Judged) -> Line | None:
    card, answer = judged.card, judged.answers[0]
    if card.ties or judged.answers[1:] or answer.runs[2:]:
        return None
    met = (match.ask.task.name for match in answer.tie.met)
    name = next(met, "") or next(answer.tie.other_asks(answer.final), "")
    line = Line("asks", name)
    return (
        line if name and Judged(card._replace(ties=(line,))).standing.status == "verified" else None
    )


def _offering(standing: Standing, lines: tuple[Line, ...]) -> Standing:
    written = " and ".join(f"`{keyword} {tex}`" for keyword, tex in lines)
    remedy = f"if that is meant, put {written} in the card's `check` block"
    return standing._replace(status="partial", remedy=remedy, lines=lines)
