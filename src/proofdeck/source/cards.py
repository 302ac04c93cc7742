"""One section as a card: its sides, its kind and its settings."""

from itertools import takewhile
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind
from proofdeck.source.addresses import Links
from proofdeck.source.blocks import Block
from proofdeck.source.body import Body, RawCheckLine
from proofdeck.source.ids import derive_id
from proofdeck.source.metadata import Metadata, is_metadata, read_metadata, split_tags
from proofdeck.source.pieces import Embed, Piece, Verbatim
from proofdeck.source.sections import Section


class Card(NamedTuple):
    """A cloze has all of its text in `heading` and `question`, and no `answer`."""

    id: str
    pinned: bool  # the id is written in the source
    guid: str  # empty unless the card was imported
    kind: Kind
    tags: list[str]
    numbers: tuple[int, ...]  # of its blanks
    summary: str  # the question as typed, on one line
    heading: str
    question: list[Block]
    answer: list[Block]
    extra: list[Block]
    pieces: list[Piece]
    checks: list[RawCheckLine]
    problems: list[Diagnostic]


def read_card(section: Section, path: str, links: Links) -> Card:
    body = Body(section, path, links)
    inline, span = body.inline, Span(path, section.line)
    title, *blocks = body.blocks
    summary = title.text.strip()
    heading = inline.scan(title.text, span)
    inline.end_side()

    divider = next((n for n, block in enumerate(blocks) if _is_divider(block)), len(blocks))
    above = body.scan(blocks[:divider])
    blanks_above = len(inline.blanks.found)
    below = body.scan(blocks[divider + 1 :])
    while below and _is_divider(below[-1]):
        below.pop()
    last_side = below or above
    alerts = list(takewhile(_is_alert, reversed(last_side)))[::-1]
    del last_side[len(last_side) - len(alerts) :]
    divided = last_side is below

    metadata, problems = read_metadata(inline.comments)
    problems += inline.problems
    answer: list[Block]
    if inline.blanks.found:
        kind: Kind = Kind.CLOZE
        question, answer, extra = above, [], below + alerts
        first_alert = alerts[0].line if alerts else None
        problems += _cloze_problems(inline.blanks.found, blanks_above, first_alert, metadata)
    else:
        kind = Kind(metadata.kind or Kind.BASIC)
        question, answer, extra = (above, below, alerts) if divided else ([], above, alerts)
        if not problems:
            problems += _basic_problems(span, kind, bool(heading or question), answer, divided)
    if question and (kind.is_cloze or divided):
        end = blocks[divider].line - section.line if divider < len(blocks) else None
        lines = section.text.split("\n")[question[0].line - section.line : end]
        summary = " ".join([summary, *lines])
    summary = " ".join(summary.split())
    return Card(
        metadata.id or derive_id(summary, section.text),
        bool(metadata.id),
        metadata.guid,
        kind,
        split_tags(metadata.tags) if metadata.tags else [],
        tuple(sorted({n for numbers, _ in inline.blanks.found for n in numbers}))
        if inline.blanks.found
        else (),
        summary,
        heading,
        question,
        answer,
        extra,
        inline.pieces,
        body.checks,
        problems,
    )


def read_description(section: Section, path: str, links: Links) -> Card:
    """The text under a title, as a card that is all answer. Its check lines are the file's."""
    body = Body(section, path, links)
    inline = body.inline
    blocks = body.scan(body.blocks[section.level :])
    while blocks and _is_divider(blocks[-1]):
        blocks.pop()
    hint = "start a card above it with a `## ` heading"
    for text, span in inline.comments:
        if is_metadata(text):
            inline.report("outside-card", span, "these settings belong to no card", hint)
    for _, span in inline.blanks.found[:1]:
        inline.report("outside-card", span, "this blank is in no card", hint)
    for index, piece in enumerate(inline.pieces):
        if isinstance(piece, Embed):
            message = "Anki copies no media for a deck's description, so this is left out"
            inline.report("outside-card", piece.request.span, message, hint, "warning")
            inline.pieces[index] = Verbatim(dict(piece.attributes).get("alt", ""))
    return Card(
        "", True, "", Kind.BASIC, [], (), "", "", [], blocks, [], inline.pieces, [], inline.problems
    )


def _is_divider(block: Block) -> bool:
    return block.kind == "rule" and block.info == "-"


def _is_alert(block: Block) -> bool:
    return block.kind == "quote" and bool(block.info)


def _basic_problems(
    span: Span, kind: Kind, has_question: bool, answer: list[Block], divided: bool
) -> list[Diagnostic]:
    if kind.is_cloze:
        return [Diagnostic("blank", span, "this cloze has no blank", "mark one as {{c1::text}}")]
    if not has_question:
        hint = "write it after `##`, or above a `---` line"
        return [Diagnostic("no-question", span, "this card has no question", hint)]
    if not answer:
        hint = "write it under the `---`" if divided else "write it under the heading"
        hint += "; for a heading over several cards, use a single `#`"
        return [Diagnostic("no-answer", span, "this question has no answer", hint)]
    return []


def _cloze_problems(
    blanks: list[tuple[tuple[int, ...], Span]],
    in_text: int,
    first_alert: int | None,
    metadata: Metadata,
) -> list[Diagnostic]:
    problems = []
    if metadata.kind not in ("", Kind.CLOZE):
        message = f"a card with blanks is a cloze, and cannot be `{metadata.kind}`"
        problems.append(Diagnostic("blank", blanks[0][1], message, "remove the kind or the blanks"))
    for index, (numbers, span) in enumerate(blanks):
        if index >= in_text or (first_alert and span.line >= first_alert):
            message = "this blank is in the extra text, where Anki makes no card of it"
            hint = (
                "on a cloze, what follows `---` or is in a closing alert is extra; move the blank"
            )
            return [*problems, Diagnostic("blank", span, message, hint)]
        if not all(1 <= number <= limits.CLOZE_NUMBER for number in numbers):
            message = f"Anki numbers blanks from 1 to {limits.CLOZE_NUMBER}"
            problems.append(Diagnostic("blank", span, message, "give this blank another number"))
    return problems
