"""What a note type's style sheet means for the text: hiding, direction, spacing and stress."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_ZERO = re.compile("0[a-z%]*")
_HIDING = {
    "display": re.compile("none"),
    "visibility": re.compile("hidden|collapse"),
    "opacity": re.compile(r"0(?:\.0*)?%?"),
    "color": re.compile(r"transparent|rgba\([^()]*,\s*0(?:\.0*)?\s*\)"),
    "filter": re.compile(r"blur\([1-9].*"),
    "font-size": _ZERO,
    **dict.fromkeys(("left", "top", "text-indent"), re.compile("-[0-9]{4,}[a-z]+")),
}
_CARRIED = ("direction", "white-space")
_EMPHASIS = ("font-style", "font-weight", "text-decoration", "vertical-align")  # of a span only
_WHOLE_CARD = re.compile(r"(?i)\.(?:card|cloze|night)")
_ANY_SCREEN = re.compile(r"(?i)@media\s+(?:only\s+)?(?:screen|all)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_UP_TO_BRACE = re.compile(r"([^{}]*+)([{}])")
_SPECIFICITY = (re.compile("#"), re.compile(r"[.\[:]"), re.compile(r"(?:^|[\s>+~])[A-Za-z]"))


class Rule(NamedTuple):
    selector: str
    name: str
    value: str


@cache
def rules_of(css: str) -> tuple[Rule, ...]:
    """The rules that bear on meaning, the weakest first."""
    ranked = []
    for selectors, block in _top_level(_COMMENT.sub("", css)):
        if "animation" in block or "background-clip" in block:
            continue  # the text fades in, or is painted with its background
        declared = _declarations(block)
        if _hide_together(_plain(declared)):
            declared["visibility"] = "hidden"
        for name, value in declared.items():
            plain, is_important, _ = value.partition("!")
            is_emphasis = name in _EMPHASIS and not _WHOLE_CARD.search(selectors)
            for selector in (
                selectors.split(",") if is_emphasis or name in (*_HIDING, *_CARRIED) else ()
            ):
                weight = is_important, [len(part.findall(selector)) for part in _SPECIFICITY]
                ranked.append((weight, Rule(selector.strip(), name, plain.strip())))
    rules = [rule for _, rule in sorted(ranked, key=lambda pair: pair[0])]
    used = {*_CARRIED, *_EMPHASIS, *(rule.name for rule in rules if _hides(rule.name, rule.value))}
    return tuple(rule for rule in rules if rule.name in used)


def on_card(markup: str, ordinal: int) -> str:
    """In the elements that Anki puts around a side, which selectors may name."""
    return f'<div class="card card{ordinal + 1}"><div id="qa">{markup}</div></div>'


def apply(page: LexborHTMLParser, rules: tuple[Rule, ...]) -> None:
    """Writes the rules into the `style` of their elements, where its own declarations win."""
    for selector, name, value in reversed(rules):
        with suppress(SelectolaxError):  # as a browser passes over what it cannot read
            for node in page.css(selector):
                if name in _EMPHASIS and node.tag != "span":
                    continue
                node.attrs["style"] = f"{name}:{value};{node.attributes.get('style') or ''}"


def style_of(node: LexborNode) -> dict[str, str]:
    return _plain(_declarations(node.attributes.get("style") or ""))


def _plain(declared: dict[str, str]) -> dict[str, str]:
    return {name: value.partition("!")[0].strip() for name, value in declared.items()}


def is_hidden(node: LexborNode) -> bool:
    style = style_of(node)
    if "font-size" in style and any(child.is_element_node for child in node.iter()):
        del style["font-size"]  # a row of boxes, which set their own
    is_hidden_by_default = "hidden" in node.attributes and "display" not in style
    return is_hidden_by_default or _hide_together(style) or any(map(_hides, style, style.values()))


def _hide_together(style: dict[str, str]) -> bool:
    """A spoiler in the colour of its background, or a box of no height."""
    background = style.get("background-color") or style.get("background") or ""
    is_spoiler = background == style.get("color") and background not in (
        "inherit",
        "initial",
        "unset",
    )
    heights = (style.get(name, "") for name in ("height", "max-height"))
    return is_spoiler or (style.get("overflow") == "hidden" and any(map(_ZERO.fullmatch, heights)))


def _hides(name: str, value: str) -> bool:
    return name in _HIDING and bool(_HIDING[name].fullmatch(value))


def _declarations(block: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in block.lower().split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs if value}


def _top_level(css: str) -> Iterator[tuple[str, str]]:
    """Each rule's selectors and block. Not of those that hold only on some screens."""
    opened: list[str] = []
    for text, brace in _UP_TO_BRACE.findall(css + "}"):
        if brace == "{":
            opened.append(text.rpartition(";")[2].strip())
        elif opened and (selectors := opened.pop()) and selectors[0] != "@":
            yield from [(selectors, text)] * all(map(_ANY_SCREEN.fullmatch, opened))
