"""Validates a card's formulas as TeX, and gathers them for the checker."""

import re
from collections.abc import Iterable, Mapping

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.model import CardFormulas, CheckLine, Formula, MediaRequest, Side
from proofdeck.source.blocks import Block, walk
from proofdeck.source.body import RawCheckLine
from proofdeck.source.cards import Card
from proofdeck.source.outline import Setting
from proofdeck.source.pieces import PLACEHOLDER, BlankEdge, Math, Piece, Tag, Verbatim, index_of
from proofdeck.tex.formula import ExpansionError, Prepared, expand, prepare
from proofdeck.tex.macros import Macros

_RELATION = r"[\s*_]*+(==?|[≤≥≠]|[<>]=?|)"
_JOINT = re.compile(rf"{_RELATION}[\s*_]*+")
_OPEN_RELATION = re.compile(rf"{_RELATION}[\s*_?.…]*+")
_RELATIONS = {"==": "=", "≠": r"\ne", "≤": r"\le", "<=": r"\le", "≥": r"\ge", ">=": r"\ge"}
_LONGEST_JOINT = 200  # characters, with a blank's hint
_NUMBER = re.compile(r"[*_]*([-−]?[0-9]+(?:\.[0-9]+|/[0-9]+)?)[*_.]*")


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
        ("answer" if card.kind.is_cloze else "question", question),  # a cloze asks nothing more
        ("answer", _text(card.answer)),
        ("extra", _text(card.extra)),
    )
    formulas, open_question = [], ""
    for side, text in sides:
        end: int | None = None  # of the last formula
        for place in PLACEHOLDER.finditer(text):
            index = index_of(place[0])
            if not isinstance(math := card.pieces[index], Math) or not prepared[index].tex:
                continue
            joint = None if end is None else _relation(text[end : place.start()], card, _JOINT)
            end = None
            if not any(problem.severity == "error" for problem in prepared[index].problems):
                formulas.append(Formula(math.source, prepared[index].tex, math.span, side, joint))
                end = place.end()
        if side == "question" and end is not None:
            open_question = _relation(text[end:], card, _OPEN_RELATION) or ""
    return CardFormulas(
        card.id,
        tuple(formulas),
        file_lines,
        check_lines(card.checks, setting.macros, problems),
        open_question,
        setting.checked,
        _plain_answer(card, setting.path),
    )


def _relation(text: str, card: Card, form: re.Pattern[str]) -> str | None:
    """The relation that `text` is, "" if it shows nothing, or None."""
    if len(text) > _LONGEST_JOINT:
        return None
    shown, in_hint = "", False
    for character in text:
        piece = card.pieces[index_of(character)] if PLACEHOLDER.match(character) else None
        if isinstance(piece, BlankEdge):
            in_hint = piece.text == "::"
        elif not in_hint and piece != Tag("br"):
            shown += piece.text if isinstance(piece, Verbatim) else character
    found = form.fullmatch(shown)
    return _RELATIONS.get(found[1], found[1]) if found else None


def _plain_answer(card: Card, path: str) -> Formula | None:
    first = card.answer[0] if card.answer else None
    if not first or not (number := _NUMBER.fullmatch(first.text)):
        return None
    return Formula(number[1], number[1].replace("−", "-"), Span(path, first.line), "answer")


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
