"""The options of a choice: bare for the front, and marked for the back."""

import hashlib
import re

from proofdeck.diagnostics import Diagnostic, Severity
from proofdeck.render.direction import text_of
from proofdeck.render.sides import Renderer
from proofdeck.render.variants import state_key
from proofdeck.source.cards import Card
from proofdeck.source.choices import Option

# "None of the above", as its first word and one that comes later.
_ALL_OR_NONE = r"""all|none|both|neither|any|alle[sn]?|kein\w*|nichts|beide|aucune?|tou(?:te)?s
    |ningun\w+|tod[ao]s|amb[ao]s|nessun\w+|tutt[ei]|nenhuma?|geen|żadn\w+|wszystkie|все|ни|ничего"""
_THE_OTHERS = r"""above|these|them|others|previous|preceding|ob(?:ig)?en|\w*genannten|diese[rn]?
    |davon|antworten|ci-dessus|précédente?s|ces|anteriores|est[ao]s|precedenti|quest[ei]|acima
    |bovenstaande|deze|powyższ\w+|\w*перечисленн\w+"""
_REFERS_TO_OTHERS = re.compile(
    rf"[*_]*(?:(?:{_ALL_OR_NONE})(?:\ \w+){{0,3}}?\ (?:{_THE_OTHERS})\b|以上|上記|上述)",
    re.I | re.X,
)
_LETTERED = re.compile(r"[*_]*\(?([A-Ha-h1-9])[.)][*_]*\s")
_NAMES_PLACES = re.compile(
    r"[*_]*(?:\w+ )?\(?[A-E]\)?(?:,| \w{1,4}) \(?[A-E]\)?(?![\w'])[^$]{0,12}$"
)


def options_html(card: Card, renderer: Renderer, problems: list[Diagnostic]) -> tuple[str, str]:
    """They are packed in a shuffled order too, for where no script runs."""
    bare, marked = [], []
    by_text: dict[str, Option] = {}
    stays = _stay_in_place(card)
    for index in packed_order(card.id, stays):
        option, classes = card.options[index], "option last" if stays[index] else "option"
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


def packed_order(card_id: str, stays: list[bool]) -> list[int]:
    """Where in the source each packed option is."""
    return sorted(range(len(stays)), key=lambda at: _rank(card_id, at, stays[at]))


def _rank(card_id: str, index: int, stays: bool) -> tuple[int, bytes]:
    if stays:
        return index + 1, b""
    return 0, hashlib.sha256(f"{card_id} {index}".encode()).digest()


def _stay_in_place(card: Card) -> list[bool]:
    """Which options follow the shuffled ones, in their own order. All do if they are lettered, or
    if one names others by their letters."""
    texts = [option.blocks[0].text if option.blocks else "" for option in card.options]
    letters = "".join(found[1].upper() for text in texts if (found := _LETTERED.match(text)))
    has_places = letters.startswith(("AB", "12")) or any(map(_NAMES_PLACES.match, texts))
    is_fixed = card.settings.order == "fixed" or (has_places and not card.settings.order)
    return [is_fixed or bool(_REFERS_TO_OTHERS.match(text)) for text in texts]
