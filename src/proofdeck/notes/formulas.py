"""Validates a card's formulas as TeX, and gathers them for the checker."""

import re
from collections.abc import Iterable, Mapping

from proofdeck.checking.plain import NUMBER, UNMARKED_FORMULA, as_tex
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind
from proofdeck.model import CELL_EDGE, CardFormulas, CheckLine, Formula, MediaRequest
from proofdeck.source.blocks import Block, walk
from proofdeck.source.body import RawCheckLine
from proofdeck.source.cards import Card
from proofdeck.source.outline import Setting
from proofdeck.source.pieces import (
    PLACEHOLDER,
    PLACEHOLDERS,
    BlankEdge,
    Math,
    Piece,
    Tag,
    Verbatim,
    index_of,
)
from proofdeck.tex.formula import ExpansionError, Prepared, expand, prepare
from proofdeck.tex.macros import Macros

_PLAIN_ANSWER = re.compile(rf"[*_]*({NUMBER})[*_]*(?=[.,;]?(?:$|\s)|[°%])(?! ?[-+×*/^=\d])")
_PLAIN_MATHEMATICS = re.compile(rf"(?<![A-Za-z])\d|{UNMARKED_FORMULA.pattern}")
_PIECES = re.compile(f"([{PLACEHOLDERS}])")
_EMPHASIS = re.compile(r"\*+(?![\d ])|(?<![\d ])\*+|\b_+|_+\b|~~")
_SPACES = re.compile(r" ?(\n) ?| (?=[.,;:?!)])")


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
) -> CardFormulas | None:
    """None if the card has no mathematics."""
    question = f"{card.heading}\n{_text(card.question)}"
    reasons = [block for option in card.options for block in option.reason]
    texts = [question, _text(card.answer), _text([*card.extra, *reasons])]
    if card.kind is Kind.CLOZE:  # it asks nothing more
        texts[:2] = "", question
    texts += [_text(option.blocks) for option in card.options]
    if not (card.checks or file_lines or prepared or _has_mathematics("".join(texts[1:]), card)):
        return None
    formulas: list[Formula] = []
    answers = [[], card.answer, [], *(option.blocks for option in card.options)]
    words = []
    for text, blocks in zip(texts, answers, strict=True):
        opening = ""
        if blocks and (number := _PLAIN_ANSWER.match(text)):
            tex = as_tex(number[1])
            opening, text = f"§{len(formulas)}", text[number.end() :]
            formulas.append(Formula(number[1], tex, Span(setting.path, blocks[0].line), True))
        words.append(opening + _prose(text, card, prepared, formulas))
    return CardFormulas(
        card.id,
        tuple(formulas),
        file_lines,
        check_lines(card.checks, setting.macros, problems),
        tuple(words),
        setting.mode,
        card.kind,
        tuple(option.is_right for option in card.options),
    )


def has_mathematics(card: Card) -> bool:
    """Whether its answer may have a formula or a number."""
    blocks = (*card.answer, *(block for option in card.options for block in option.blocks))
    text = _text([*card.question, *blocks] if card.kind is Kind.CLOZE else list(blocks))
    return _has_mathematics(card.heading + text if card.kind is Kind.CLOZE else text, card)


def _has_mathematics(text: str, card: Card) -> bool:
    marks = (card.pieces[index_of(mark)] for mark in PLACEHOLDER.findall(text))
    return bool(_PLAIN_MATHEMATICS.search(text)) or any(type(piece) is Math for piece in marks)


def _prose(text: str, card: Card, prepared: Mapping[int, Prepared], formulas: list[Formula]) -> str:
    """The words that a reader sees, with a mark for each formula, which it adds to `formulas`."""
    shown, in_hint = [], False
    for place, run in enumerate(_PIECES.split(text.replace("§", "¶"))):
        piece = card.pieces[index_of(run)] if place % 2 else None
        if isinstance(piece, BlankEdge):
            in_hint = piece.text == "::"
        elif isinstance(piece, Math):
            formula = prepared[index_of(run)]
            is_valid = formula.tex and all(one.severity != "error" for one in formula.problems)
            shown.append(f"§{len(formulas)} " if is_valid else "¤")
            formulas += [Formula(piece.source, formula.tex, piece.span)] if is_valid else []
        elif in_hint:
            continue
        elif isinstance(piece, Tag):
            shown.append("\n" if piece.name == "br" else "")
        elif isinstance(piece, Verbatim):
            shown.append(piece.text.replace("§", "¶"))
        else:
            shown.append("¤" if piece else _EMPHASIS.sub("", run))
    return _SPACES.sub(r"\1", re.sub(r"[^\S\n]+", " ", "".join(shown))).strip(" ")


def _text(blocks: list[Block]) -> str:
    """A paragraph, or a cell of a table, to a line."""
    return "\n".join(
        block.text.replace("|", f"{CELL_EDGE}\n")
        if block.kind == "table"
        else block.text.replace("\n", " ")
        for block in walk(blocks)
        if block.text
    )


def check_lines(
    lines: Iterable[RawCheckLine], macros: Macros, problems: list[Diagnostic]
) -> tuple[CheckLine, ...]:
    expanded = []
    for keyword, source, span in lines:
        tex = source if keyword in ("skip", "asks") else _expanded(source, span, macros, problems)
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
