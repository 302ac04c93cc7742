"""Holds each option of a choice to its mark."""

from collections.abc import Sequence

from proofdeck.algebra.cards.answers import Answer
from proofdeck.algebra.cards.card import FIRST_OPTION, IN_WORDS, QUESTION, Ruling, Standing
from proofdeck.algebra.cards.reading.prose import first
from proofdeck.algebra.cards.statuses import at_fault, of_answer
from proofdeck.algebra.cards.tasks.asks import Source
from proofdeck.algebra.core.results import Result
from proofdeck.model import STATUSES


def of_options(options: Sequence[Answer], rulings: dict[int, Ruling]) -> Standing:
    """The status of the marked ones. What is false as it should be is changed in `rulings`."""
    reading = options[0].reading
    parts = {n: reading.card.passages[n].part for n in rulings if n != IN_WORDS}
    asks_for_false = bool(first(reading.prose.parts[QUESTION], "denies"))
    found = [at_fault(rulings[n]) for n in parts if parts[n] < FIRST_OPTION and rulings[n].is_fault]
    for option, is_marked in zip(options, reading.card.marked, strict=True):
        own = {n: rulings[n] for n in parts if parts[n] == option.part}
        standing = of_answer(option, own)
        if is_marked != asks_for_false:  # it should hold
            found += [standing] * is_marked
        elif standing.status == "verified" and _would_be_right(option):
            how = (
                "marked as the false one, but it holds"
                if is_marked
                else "not marked, but it is right"
            )
            last = max(own)
            rulings[last] = (
                own[last].saying(message=f"this option is {how}")._replace(is_misplaced=True)
            )
            found.append(
                Standing("refuted", standing.statement, f"an option is {how}", "change its mark")
            )
        else:
            rulings |= {
                n: _as_a_distractor(one) for n, one in own.items() if not one.result.is_verified
            }
            if is_marked and standing.status != "prose":
                is_false = any(ruling.grade is not None for ruling in own.values())
                found.append(
                    Standing("verified", standing.statement) if is_false else _unsettled(standing)
                )
    return min(found, key=lambda one: STATUSES.index(one.status), default=Standing("prose"))


def _unsettled(standing: Standing) -> Standing:
    return standing._replace(
        status="unchecked", reason="the marked option is not shown to be false"
    )


def _as_a_distractor(ruling: Ruling) -> Ruling:
    result = ruling.result
    plain = Ruling(
        Result(result.verdict, result.message, assumptions=result.assumptions), ruling.tex
    )
    if ruling.grade is not None:
        return plain.as_("wrong")
    return plain.as_("skipped") if result.verdict == "undecided" else plain


def _would_be_right(option: Answer) -> bool:
    """An option may be equal to the right one and still be wrong, as a rounded number may."""
    reading, tie = option.reading, option.tie
    passages = [one for one in reading.card.passages if one.part == option.part]
    is_alone = all(
        word.means("formula", "punctuation") for word in reading.prose.parts[option.part]
    )
    is_exact = not any("." in one.tex or r"\approx" in one.tex for one in passages)
    is_understood = any(m.ask.source == Source.LINE or not tie.stray_words(m.ask) for m in tie.met)
    is_about_truth = first(reading.prose.parts[QUESTION], "truth") or any(
        line.keyword == "given" for line in reading.card.lines
    )
    is_asked = any(one.is_asked for one in passages)
    return is_alone and is_exact and bool(is_understood or is_about_truth or is_asked)
