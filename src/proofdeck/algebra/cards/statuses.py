"""One status for an answer, with its reason and its remedy."""

from collections.abc import Iterable, Mapping, Sequence

from proofdeck.algebra.cards.answers import Answer
from proofdeck.algebra.cards.card import FIRST_OPTION, IN_WORDS, QUESTION, Grade, Ruling, Standing
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.prose import first

_TIE_IT = "say what the result must equal with an `answer` line, or name the task with `asks`"
_DEFINE_IT = "say what its letters are with `let` and `given` lines, or name its law with `is`"


def at_fault(ruling: Ruling) -> Standing:
    reason, remedy = ruling.result.message, ruling.result.hint or "correct it"
    is_certain = ruling.grade == Grade.REFUTED
    return Standing("refuted" if is_certain else "suspect", _statement([ruling]), reason, remedy)


def of_answer(answer: Answer, rulings: Mapping[int, Ruling]) -> Standing:
    """A fault counts wherever it stands on the card, unless a `wrong` line names it."""
    passages = dict(enumerate(answer.reading.card.passages))
    meant = {n: one.part for n, one in passages.items() if one.exemption != "wrong"}
    meant = {n: part for n, part in meant.items() if part < FIRST_OPTION or part == answer.part}
    own = [n for n, part in meant.items() if part == answer.part]
    if faults := [rulings[n] for n in (*meant, IN_WORDS) if n in rulings and rulings[n].is_fault]:
        return at_fault(max(faults, key=lambda one: one.grade or 0))
    unread = [n for n in own if all(item.passage != n for item in answer.items)]
    links = [ruling for item in answer.items for ruling in answer.working.rulings[item]]
    held = [ruling for ruling in (*links, *answer.implied.values()) if ruling.result.is_verified]
    if not (
        unread
        or held
        or answer.implied
        or answer.results()
        or any(not i.is_mention for i in answer.items)
    ):
        return Standing("prose")
    wholes = (rulings[n] for n in (*own, IN_WORDS) if n in rulings)
    statement = _statement([ruling for ruling in wholes if ruling.result.is_verified] or held)
    reason, remedy = _shortfall(answer, unread, rulings)
    if not reason:
        return Standing("verified", statement)
    return Standing("partial" if held else "unchecked", statement, reason, remedy)


def _shortfall(
    answer: Answer, unread: Sequence[int], rulings: Mapping[int, Ruling]
) -> tuple[str, str]:
    """Why the answer is not verified, and what would verify it."""
    reading = answer.reading
    for number in unread:
        if reading.card.passages[number].exemption:
            return "an `ignore` line sets a formula aside", "correct it, and remove the line"
        cause = rulings[number].result.message if number in rulings else ""
        return cause or "a formula cannot be read", "write it in a form that the checker reads"
    for item, ruling in answer.gaps():
        return _of_gap(answer, item, ruling)
    if not answer.is_tied and not answer.stands_alone:
        return "nothing ties its result to the question", _TIE_IT
    is_undeclared = not (reading.card.ties or reading.card.lines)
    reply = first(reading.prose.parts[answer.part][:1], "yes", "denies")
    if reply and is_undeclared and not answer.is_tied and reading.prose.parts[QUESTION]:
        return f"its formulas hold, but its “{reply.text}” is not checked", _TIE_IT
    misread = reading.descriptions.misread
    word = reading.other_notation or (misread.text if misread else "")
    if word and is_undeclared:
        return f"the card says “{word}”, which may change what its formulas mean", _DEFINE_IT
    return (answer.obstacle, _TIE_IT) if answer.obstacle and not answer.stands_alone else ("", "")


def _of_gap(answer: Answer, item: Item, ruling: Ruling | None) -> tuple[str, str]:
    shown = f"${answer.reading.shown(item.tokens)}$"
    if ruling is None:
        return f"nothing ties {shown} to the question", _TIE_IT
    if ruling.result.verdict == "definition":
        is_chain = len(item.signs) > 1
        reason = "has a link that only names a value" if is_chain else "only gives a name its value"
        return f"{shown} {reason}", f"{_TIE_IT}, or its law with `is`"
    if ruling.is_implied and ruling.grade is not None:
        return (
            f"{shown} is not tied to the question: as that was read, {ruling.result.message}",
            _TIE_IT,
        )
    remedy = ruling.result.hint or (_TIE_IT if ruling.is_implied else _DEFINE_IT)
    return f"{shown}: {ruling.result.message}", remedy


def _statement(rulings: Iterable[Ruling]) -> str:
    rulings = list(rulings)
    claims = "; ".join(dict.fromkeys(f"${one.tex}$" for one in rulings if one.tex))
    premises = dict.fromkeys(text for one in rulings for text in one.result.assumptions)
    return claims + (f", where {'; '.join(premises)}" if premises and claims else "")
