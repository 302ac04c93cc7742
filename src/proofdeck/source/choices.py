"""The options of a choice: a task list, of which the ticked items are right."""

from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.source.blocks import Block
from proofdeck.source.body import TICKED, UNTICKED

_EXAMPLE = "list them as `- [x] the right one` and `- [ ] a wrong one`"


class Option(NamedTuple):
    is_right: bool
    blocks: list[Block]
    reason: list[Block]  # a quote inside the item, shown on the back alone
    span: Span


def is_task_list(block: Block) -> bool:
    return block.kind == "list" and any(_box(item) for item in block.children)


def idle_options(blocks: list[Block], path: str) -> list[Diagnostic]:
    """A list with both kinds of box, on a card that does not say what kind it is."""
    message = "this looks like the options of a choice, but the card shows it as a plain list"
    hint = "add `kind: choice` to the card's comment, or `kind: basic` to keep it as it is"
    return [
        Diagnostic("choice", Span(path, block.line), message, hint, "warning")
        for block in blocks
        if block.kind == "list" and {TICKED, UNTICKED} <= set(map(_box, block.children))
    ]


def read_options(lists: list[Block], card: Span) -> tuple[list[Option], list[Diagnostic]]:
    """`lists` are the card's task lists, of which there should be one."""
    if not lists:
        return [], [Diagnostic("choice", card, "this choice has no options", _EXAMPLE)]
    options, problems = [], []

    def report(line: int, message: str, hint: str) -> None:
        problems.append(Diagnostic("choice", Span(card.path, line), message, hint))

    for item in lists[0].children:
        if not (box := _box(item)):
            report(item.line, "this option has no box, or nothing after it", _EXAMPLE)
            continue
        first = item.children[0]
        first.text = first.text[1:].lstrip()
        shown = [block for block in item.children if block.kind != "quote"]
        shown = shown if first.text else shown[1:]
        reason = [
            part for block in item.children if block.kind == "quote" for part in block.children
        ]
        if not shown:
            report(item.line, "this option is empty", "write it after the box")
        options.append(Option(box == TICKED, shown, reason, Span(card.path, item.line)))
    for further in lists[1:]:
        hint = "keep the options together, with the same bullet, and indent what belongs to one"
        report(further.line, "this card already has a list of options", hint)
    if not problems and len(options) < 2:
        report(lists[0].line, "there is only one option to choose from", _EXAMPLE)
    elif not problems and not any(option.is_right for option in options):
        report(lists[0].line, "no option is marked as right", "mark one or more with `[x]`")
    return options, problems


def _box(item: Block) -> str:
    first = item.children[0].text[:1] if item.children else ""
    return first if first in (TICKED, UNTICKED) else ""
