"""The options of a choice: bare for the front, and marked for the back."""

import hashlib
import re

from proofdeck.diagnostics import Diagnostic, Severity
from proofdeck.render.direction import text_of
from proofdeck.render.sides import Renderer
from proofdeck.render.variants import state_key
from proofdeck.source.cards import Card
from proofdeck.source.choices import Option

_REFERS_TO_OTHERS = re.compile(
    r"[*_]*(?:all|none|both|neither|any)(?: of)? (?:the above|these|them|the others)\b", re.I
)


def options_html(card: Card, renderer: Renderer, problems: list[Diagnostic]) -> tuple[str, str]:
    """They are packed in a shuffled order too, for where no script runs."""
    bare, marked = [], []
    by_text: dict[str, Option] = {}
    for _, option in sorted(enumerate(card.options), key=lambda pair: _rank(card.id, *pair)):
        classes = "option last" if _stays_last(option) else "option"
        text = renderer.blocks(option.blocks, tight=len(option.blocks) == 1)
        if (twin := by_text.setdefault(text, option)) is not option:
            problems.append(_twins(option, twin))
        bare.append(f'<li class="{classes}"><div>{text}</div></li>')
        if option.reason:
            text += f'<div class="reason">{renderer.blocks(option.reason)}</div>'
        verdict, mark = ("right", "✓") if option.is_right else ("wrong", "✗")
        text = f'<span class="mark">{mark}</span><div>{text}</div>'
        marked.append(f'<li class="{classes} {verdict}">{text}</li>')
    several = " several" if sum(option.is_right for option in card.options) > 1 else ""
    opening = f'<ul class="options{several}" data-key="{state_key(card.id)}">'
    opening = renderer.directed(opening, card.heading + text_of(card.blocks))
    return f"{opening}{''.join(bare)}</ul>", f"{opening}{''.join(marked)}</ul>"


def _twins(one: Option, other: Option) -> Diagnostic:
    severity: Severity = "warning" if one.is_right == other.is_right else "error"
    return Diagnostic(
        "choice",
        max(one.span, other.span),
        "this option is the same as one above",
        "change one of them",
        severity,
    )


def _rank(card_id: str, index: int, option: Option) -> tuple[int, bytes]:
    if _stays_last(option):
        return index + 1, b""
    return 0, hashlib.sha256(f"{card_id} {index}".encode()).digest()


def _stays_last(option: Option) -> bool:
    return bool(option.blocks and _REFERS_TO_OTHERS.match(option.blocks[0].text))
