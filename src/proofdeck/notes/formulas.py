"""Validates a card's formulas as TeX, and gathers them for the checker."""

import re
from collections.abc import Iterable, Mapping

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CardFormulas, CheckLine, Formula, MediaRequest, Side
from proofdeck.source.blocks import Block, walk
from proofdeck.source.body import RawCheckLine
from proofdeck.source.cards import Card
from proofdeck.source.outline import Setting
from proofdeck.source.pieces import PLACEHOLDER, Math, Piece, index_of
from proofdeck.tex.formula import ExpansionError, Prepared, expand, prepare
from proofdeck.tex.macros import Macros

_PUNCTUATION = re.compile(r"[\W_]*")
_OPEN_RELATION = re.compile(r"[\s*_]*+(==?|[≤≥]|[<>]=?)[\s*_?.…]*+")
_RELATIONS = {"==": "=", "≤": r"\le", "<=": r"\le", "≥": r"\ge", ">=": r"\ge"}


def prepare_formulas(
    pieces: list[Piece], macros: Macros, problems: list[Diagnostic]
) -> dict[int, Prepared]:
    """Each formula's TeX, by its index among the pieces."""
    formulas, over_limit = {}, False
    for index, piece in enumerate(pieces):
        if type(piece) is Math:
            # Reaching a limit takes time, so once in a card is enough.
            source, blanks = ("", ()) if over_limit else (piece.source, piece.blanks)
            formulas[index] = prepared = prepare(source, macros, blanks)
            for offset, code, message, hint, severity in prepared.problems:
                over_limit |= code.endswith("limit")
                span = piece.span.advanced(piece.source, offset)
                problems.append(Diagnostic(code, span, message, hint, severity))
    return formulas


def card_formulas(
    card: Card,
    prepared: Mapping[int, Prepared],
    setting: Setting,
    file_lines: tuple[CheckLine, ...],
    problems: list[Diagnostic],
) -> CardFormulas:
    question = f"{card.heading}\n{_text(card.question)}"
    sides: tuple[tuple[Side, str], ...] = (
        ("answer" if card.kind == "cloze" else "question", question),  # a cloze asks nothing more
        ("answer", _text(card.answer)),
        ("extra", _text(card.extra)),
    )
    formulas, open_question = [], ""
    for side, text in sides:
        places = [found for found in PLACEHOLDER.finditer(text) if index_of(found[0]) in prepared]
        for place in places:
            math, ready = card.pieces[index_of(place[0])], prepared[index_of(place[0])]
            assert isinstance(math, Math)
            if not ready.tex or any(problem.severity == "error" for problem in ready.problems):
                continue
            last = place is places[-1]
            ends_side = last and bool(_PUNCTUATION.fullmatch(text, place.end()))
            formulas.append(Formula(math.source, ready.tex, math.span, side, ends_side))
            if (
                last
                and side == "question"
                and (asks := _OPEN_RELATION.fullmatch(text, place.end()))
            ):
                open_question = _RELATIONS.get(asks[1], asks[1])
    return CardFormulas(
        card.id,
        tuple(formulas),
        file_lines,
        check_lines(card.checks, setting.macros, problems),
        open_question,
        setting.checked,
    )


def _text(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in walk(blocks))


def check_lines(
    lines: Iterable[RawCheckLine], macros: Macros, problems: list[Diagnostic]
) -> tuple[CheckLine, ...]:
    expanded = []
    for keyword, source, span in lines:
        tex = source if keyword == "skip" else _expanded(source, span, macros, problems)
        if tex is not None:
            expanded.append(CheckLine(keyword, source, tex, span))
    return tuple(expanded)


def expanded_plot(
    request: MediaRequest, macros: Macros, problems: list[Diagnostic]
) -> MediaRequest:
    if request.kind != "plot":
        return request
    span = request.span
    lines = (
        _expanded(line, span._replace(line=number), macros, problems) or ""
        for number, line in enumerate(request.source.split("\n"), start=span.line)
    )
    return request._replace(source="\n".join(line.replace("\n", " ") for line in lines))


def _expanded(source: str, span: Span, macros: Macros, problems: list[Diagnostic]) -> str | None:
    try:
        return expand(source, macros)
    except ExpansionError as error:
        offset, code, message, hint, _ = error.problem
        problems.append(Diagnostic(code, span.advanced(source, offset), message, hint))
        return None
