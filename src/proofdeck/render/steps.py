"""A derivation as a grid with a blank for each step. card.css hides all after the one asked.

The columns are the left side, the relation or the item's number, and the step. Each step's blank
is a child of the grid itself, which lets old browsers hide what follows it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.render import escaping
from proofdeck.render.direction import text_of
from proofdeck.render.rows import DerivationRow, links_of, rows_of
from proofdeck.render.sides import Renderer
from proofdeck.source.blocks import Block
from proofdeck.source.cards import Card
from proofdeck.source.pieces import PLACEHOLDER, Math, index_of

_WIDE = 9  # symbols; a longer first left side gets a line of its own, to leave room on a phone
_SYMBOL = re.compile(
    r"\\(?!math|bold|left|right|frac|hat|bar|top|text)[A-Za-z]+|\\[A-Za-z]+()|[^\s{}^_]"
)


class _Item(NamedTuple):
    number: int
    blocks: list[Block]


_Part = DerivationRow | _Item | Block  # a block is text around the steps


def steps_html(card: Card, renderer: Renderer, span: Span) -> tuple[str, list[int]]:
    """The grid, and the number of each step's card. Raises InputError."""
    parts = _parts(card, renderer)
    steps = [index for index, part in enumerate(parts) if not isinstance(part, Block)]
    first, second = (parts[index] for index in [*steps, 0, 0][:2]) if steps else (None, None)
    if isinstance(first, DerivationRow) and isinstance(second, DerivationRow) and second.relation:
        steps = steps if first.relation or second.left else steps[1:]  # only what it starts from
    numbers = _numbers(card, len(steps), span)
    number_at = dict(zip(steps, numbers, strict=True))
    lefts = [part.left for part in parts if isinstance(part, DerivationRow) and part.left]
    are_apart = _are_apart(parts[steps[0] : steps[-1] + 1])
    html = []
    for index, part in enumerate(parts[: steps[-1] + 1]):
        if isinstance(part, Block):
            html.append(f'<div class="between">{renderer.blocks([part])}</div>')
        elif isinstance(part, _Item):
            text = renderer.blocks(part.blocks, tight=len(part.blocks) == 1)
            html.append(f'<span class="number">{part.number}.</span>')
            html.append(_blank(number_at[index], f"<div>{text}</div>"))
        elif are_apart and index in number_at:
            html.append(_blank(number_at[index], _whole_html(part)))
        else:
            html.append(_row_html(part, number_at.get(index), lefts, part is first))
    if after := [part for part in parts[steps[-1] + 1 :] if isinstance(part, Block)]:
        html.append(f'<div class="after">{renderer.blocks(after)}</div>')
    grid = f'<div class="steps{" apart" * are_apart}">{"".join(html)}</div>'
    return renderer.directed(
        grid, text_of(card.answer) if isinstance(first, _Item) else ""
    ), numbers


def _are_apart(parts: list[_Part]) -> bool:
    """Whole equations with text between them. Lined up, they would be too wide for a phone."""
    steps = [part for part in parts if not isinstance(part, Block)]
    are_whole = all(isinstance(step, DerivationRow) and step.left for step in steps)
    return are_whole and len(steps) < len(parts)


def _numbers(card: Card, count: int, span: Span) -> list[int]:
    numbers = card.settings.step_numbers or list(range(1, count + 1))
    if not count:
        hint = r"write a numbered list, or a formula between `$$` whose rows end in `\\`"
        raise InputError(Diagnostic("steps", span, "this card has no steps", hint))
    if count > limits.CLOZE_NUMBER:
        raise InputError(limits.exceeded(span, "this card", limits.CLOZE_NUMBER, "steps", ""))
    if len(numbers) != count:
        message = f"`steps` gives {len(numbers)} numbers, and the card has {count} steps"
        hint = "give a new step a number that no step has had, and take out that of a removed one"
        raise InputError(Diagnostic("steps", span, message, hint))
    return numbers


def _parts(card: Card, renderer: Renderer) -> list[_Part]:
    """The steps are items if a numbered list comes before any formula of several rows."""
    displays = {
        found[0]: rows_of(renderer.formulas[index_of(found[0])].tex)
        for block in card.answer
        if block.kind == "paragraph"
        for found in PLACEHOLDER.finditer(block.text)
        if isinstance(piece := card.pieces[index_of(found[0])], Math) and piece.display
    }
    tall = {place: rows for place, rows in displays.items() if len(rows) > 1}
    for block in card.answer:
        if block.is_numbered:
            return _items(card.answer)
        if not tall.keys().isdisjoint(block.text):
            break
    if tall:  # a formula of one row before or after them is then no step
        places = list(displays)
        inner = places[places.index(min(tall)) : places.index(max(tall)) + 1]
        displays = {place: displays[place] for place in inner}
    elif len(displays) == 1:
        displays = {place: links_of(rows[0]) for place, rows in displays.items() if rows}
    return [part for block in card.answer for part in _around_rows(block, displays)]


def _items(blocks: list[Block]) -> list[_Part]:
    """What interrupts the list, such as a formula that is not indented, is in the item above."""
    lists = [index for index, block in enumerate(blocks) if block.is_numbered]
    items: list[_Item] = []
    for block in blocks[lists[0] : lists[-1] + 1]:
        if block.is_numbered:
            start = items[-1].number + 1 if items else int(block.info[:-1])
            items += [_Item(n, [*item.children]) for n, item in enumerate(block.children, start)]
        else:
            items[-1].blocks.append(block)
    after = blocks[lists[-1] + 1 :]
    if len(lists) > 1:  # then the last item goes on in the same way
        items[-1].blocks.extend(after)
        after = []
    return [*blocks[: lists[0]], *items, *after]


def _around_rows(block: Block, displays: dict[str, list[DerivationRow]]) -> Iterator[_Part]:
    if block.kind != "paragraph" or not displays:
        yield block
        return
    for text in re.split(f"([{''.join(displays)}])", block.text):
        if text in displays:
            yield from displays[text]
        elif text.strip(" \n.,;"):
            yield Block("paragraph", block.line, text.strip())


def _reason_html(row: DerivationRow) -> str:
    return f'<span class="reason">{_formula(row.reason)}</span>' if row.reason else ""


def _whole_html(row: DerivationRow) -> str:
    lines = (f"{row.left} {row.relation} {''.join(row.right[:1])}", *row.right[1:])
    return f"{'<br>'.join(map(_formula, lines))} {_reason_html(row)}"


def _row_html(row: DerivationRow, number: int | None, lefts: list[str], is_first: bool) -> str:
    right, reason = "<br>".join(map(_formula, row.right)), _reason_html(row)
    if number is None:
        return f'<div class="between">{right}{reason}</div>'
    left = _formula(row.left)
    if left and not is_first and lefts.count(row.left) == 1:  # a new left side is part of the step
        left = _blank(number, left)
    is_wide = (
        len(lefts) == 1 and sum(one.lastindex is None for one in _SYMBOL.finditer(row.left)) > _WIDE
    )
    html = f'<span class="{"between" if is_wide else "left"}">{left}</span>' if left else ""
    html += f'<span class="relation">{_formula(row.relation)}</span>'
    return html + _blank(number, f'<span class="step"><span>{right}</span>{reason}</span>')


def _formula(tex: str) -> str:
    return (
        rf"\(\displaystyle {escaping.formula(' '.join(tex.split()), cloze=True)}\)" if tex else ""
    )


def _blank(number: int, html: str) -> str:
    return f"{{{{c{number}::{html}}}}}"
