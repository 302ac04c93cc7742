"""One section as a card: its sides, its kind and its settings."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind
from proofdeck.source.addresses import Links
from proofdeck.source.blocks import Block
from proofdeck.source.body import Body, RawBlock, RawCheckLine
from proofdeck.source.choices import Option, idle_options, is_task_list, read_options
from proofdeck.source.ids import derive_id
from proofdeck.source.masks import MaskBlock
from proofdeck.source.metadata import (
    NO_SETTINGS,
    Metadata,
    idle_settings,
    is_metadata,
    read_metadata,
    split_tags,
)
from proofdeck.source.pieces import Embed, Math, Piece, Verbatim, pieces_in
from proofdeck.source.sections import Section


class Sides(NamedTuple):
    question: list[Block]
    answer: list[Block]
    extra: list[Block]
    options: Sequence[Option] = ()


class Card(NamedTuple):
    """A cloze has all of its text in `heading` and `question`, and no `answer`. The answer of a
    choice is its explanation, and that of an occlusion its labels."""

    id: str
    pinned: bool  # the id is written in the source
    kind: Kind
    heading: str
    question: list[Block]
    answer: list[Block]
    extra: list[Block]
    options: Sequence[Option]
    pieces: list[Piece]
    problems: list[Diagnostic]
    settings: Metadata = NO_SETTINGS  # with the file's, where the card has none
    tags: Sequence[str] = ()
    numbers: tuple[int, ...] = ()  # of its blanks
    summary: str = ""  # the question as typed, on one line
    citation: str = ""  # its `source`, scanned
    checks: Sequence[RawCheckLine] = ()
    masks: Mapping[int, MaskBlock] = MappingProxyType({})  # by their picture's piece
    drill: Sequence[RawBlock] = ()
    is_ascii: bool = False

    @property
    def blocks(self) -> list[Block]:
        """All that it shows under its heading."""
        options = [block for option in self.options for block in option.blocks + option.reason]
        return [*self.question, *options, *self.answer, *self.extra]


def read_card(section: Section, path: str, links: Links, defaults: Metadata = NO_SETTINGS) -> Card:
    body = Body(section, path, links)
    inline, span = body.inline, Span(path, section.line)
    title, *blocks = body.blocks
    summary = title.text.strip()
    heading = inline.scan(title.text, span)
    inline.end_side()

    divider = 0
    while divider < len(blocks) and not _is_divider(blocks[divider]):
        divider += 1
    above = body.scan(blocks[:divider])
    blanks_above = len(inline.blanks.found)
    below = body.scan(blocks[divider + 1 :]) if divider < len(blocks) else []
    while below and _is_divider(below[-1]):
        below.pop()
    last_side = below or above
    alerts: list[Block] = []
    while last_side and _is_alert(last_side[-1]):
        alerts.insert(0, last_side.pop())
    divided = last_side is below

    settings, problems = read_metadata(inline.comments, defaults)
    citation = ""
    if settings.source:
        citation = inline.scan(settings.source, span)
        inline.end_side()
    problems += inline.problems
    masks = body.masks_by_picture(problems) if body.masks else {}
    if inline.blanks.found:
        kind: Kind = Kind.CLOZE
        sides = Sides(above, [], below + alerts)
        first_alert = alerts[0].line if alerts else None
        problems += _cloze_problems(inline.blanks.found, blanks_above, first_alert, settings)
    else:
        kind = Kind.OCCLUSION if body.masks else Kind.BASIC
        kind = Kind(settings.kind) if settings.kind else kind
        sides = Sides(above, below, alerts) if divided else Sides([], above, alerts)
        if kind == Kind.CHOICE:
            sides = _with_options(sides, span, problems)
        elif kind == Kind.STEPS and not any(_may_be_steps(one, inline.pieces) for one in below):
            sides = Sides([], above, below + alerts)
        elif kind == Kind.OCCLUSION:
            sides = _around_picture(above, below, alerts, masks, inline.pieces)
        if not problems:
            problems += _side_problems(span, kind, bool(heading or sides.question), sides, divided)
    if kind == Kind.BASIC and not settings.kind and "[ ]" in section.text:
        problems += idle_options(sides.question + sides.answer, path)
    if masks and kind != Kind.OCCLUSION:
        message = f"masks make a card an occlusion, and this one is `{kind}`"
        hint = "remove its kind or its blanks, or else the masks"
        problems.append(Diagnostic("mask", next(iter(masks.values())).span, message, hint))
    if settings.accept or settings.order:
        problems += idle_settings(settings, kind, span)
    if sides.question:
        ends = [block.line for block in blocks[divider : divider + 1]]
        ends += [option.span.line for option in sides.options[:1]]
        ends += [block.span.line for block in masks.values()]
        end = min(ends) - section.line if ends else None
        lines = section.text.split("\n")[sides.question[0].line - section.line : end]
        summary = " ".join([summary, *lines])
    summary = " ".join(summary.split())
    return Card(
        settings.id or derive_id(summary, section.text),
        bool(settings.id),
        kind,
        heading,
        *sides,
        inline.pieces,
        problems,
        settings,
        split_tags(settings.tags) if settings.tags else (),
        tuple(sorted({n for numbers, _ in inline.blanks.found for n in numbers}))
        if inline.blanks.found
        else (),
        summary,
        citation,
        body.checks,
        masks,
        body.drill,
        section.text.isascii() and settings.source.isascii(),
    )


def read_description(section: Section, path: str, links: Links) -> Card:
    """The text under a title, as a card that is all answer. Its check lines are the file's, and
    its heading is only there to be checked."""
    body = Body(section, path, links)
    inline = body.inline
    has_formula = section.level and body.blocks and "$" in body.blocks[0].text
    title = inline.scan(body.blocks[0].text, Span(path, section.line)) if has_formula else ""
    inline.end_side()
    blocks = body.scan(body.blocks[section.level :])
    while blocks and _is_divider(blocks[-1]):
        blocks.pop()
    hint = "start a card above it with a `## ` heading"
    for text, span in inline.comments:
        if is_metadata(text, own_only=True):
            inline.report("outside-card", span, "these settings belong to no card", hint)
        elif is_metadata(text):
            message = "this setting belongs to no card, so it does nothing"
            remedy = "put it in the front matter, or under a card's heading"
            inline.report("outside-card", span, message, remedy, "warning")
    for _, span in inline.blanks.found[:1]:
        inline.report("outside-card", span, "this blank is in no card", hint)
    for span in (*(one.span for _, one in body.masks), *(one.span for one in body.drill)):
        inline.report("outside-card", span, "this block is in no card", hint)
    for index, piece in enumerate(inline.pieces):
        if isinstance(piece, Embed):
            message = "Anki copies no media for a deck's description, so this is left out"
            inline.report("outside-card", piece.request.span, message, hint, "warning")
            inline.pieces[index] = Verbatim(dict(piece.attributes).get("alt", ""))
    return Card("", True, Kind.BASIC, title, [], blocks, [], (), inline.pieces, inline.problems)


def _is_divider(block: Block) -> bool:
    return block.kind == "rule" and block.info == "-"


def _is_alert(block: Block) -> bool:
    return block.kind == "quote" and bool(block.info)


def _may_be_steps(block: Block, pieces: list[Piece]) -> bool:
    displays = (one for _, one in pieces_in([block], pieces) if isinstance(one, Math))
    return block.is_numbered or any(one.display for one in displays)


def _with_options(sides: Sides, span: Span, problems: list[Diagnostic]) -> Sides:
    """What comes before the options is asked, unless a `---` has ended the question already."""
    question, answer, extra, _ = sides
    blocks = question + answer
    lists = [block for block in blocks if is_task_list(block)]
    options, faults = read_options(lists, span)
    problems += faults
    if not lists:
        return sides
    end = blocks.index(lists[0])
    end = min(end, len(question)) if question else end
    return Sides(blocks[:end], [one for one in blocks[end:] if one is not lists[0]], extra, options)


def _around_picture(
    above: list[Block],
    below: list[Block],
    alerts: list[Block],
    masks: Mapping[int, MaskBlock],
    pieces: list[Piece],
) -> Sides:
    """What follows `---` is extra text, unless the masked picture is there."""
    labels = [label for block in masks.values() for label in block.labels]
    answer = [Block("paragraph", label.line, label.text) for label in labels]
    has_picture = any(isinstance(piece, Embed) for _, piece in pieces_in(above, pieces))
    if has_picture and not any(index in masks for index, _ in pieces_in(below, pieces)):
        return Sides(above, answer, below + alerts)
    return Sides(above + below, answer, alerts)


def _side_problems(
    span: Span, kind: Kind, has_question: bool, sides: Sides, divided: bool
) -> list[Diagnostic]:
    if kind == Kind.CLOZE:
        return [Diagnostic("blank", span, "this cloze has no blank", "mark one as {{c1::text}}")]
    if not has_question and kind != Kind.STEPS:
        hint = "write it after `##`, or above a `---` line"
        return [Diagnostic("no-question", span, "this card has no question", hint)]
    if not (sides.answer or sides.options or kind.is_cloze):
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
