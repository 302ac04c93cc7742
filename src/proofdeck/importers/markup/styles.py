"""What of an element's look means something: emphasis, chosen colours, language and size."""

import re

from selectolax.lexbor import LexborNode

from proofdeck.config import is_language
from proofdeck.importers.markup.cascade import style_of

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

Style = tuple[str, str]  # what is written before the text, and after it

_ENGLISH = re.compile(r"en\b", re.IGNORECASE)
_STYLES = {
    **{tag: tag for tag in ("b", "i", "s", "u", "sub", "sup", "mark", "kbd", "small")},
    "strong": "b",
    "em": "i",
    "cite": "i",
    "var": "i",
    "dfn": "i",
    "del": "s",
    "strike": "s",
    "ins": "u",
}
_CSS_STYLES = [
    (re.compile(r"font-weight:\s*(?:bold|[6-9]00)"), "b"),
    (re.compile(r"font-style:\s*italic"), "i"),
    (re.compile(r"text-decoration[\w-]*:[^;]*underline"), "u"),
    (re.compile(r"text-decoration[\w-]*:[^;]*line-through"), "s"),
    (re.compile(r"vertical-align:\s*super"), "sup"),
    (re.compile(r"vertical-align:\s*sub"), "sub"),
]


def styles_of(node: LexborNode) -> list[Style]:
    attributes = node.attributes
    tags = [_STYLES[node.tag]] if node.tag in _STYLES else []
    if node.tag == "q":
        return [("“", "”")]
    if "style" not in attributes and "color" not in attributes:
        return [(f"<{tag}>", f"</{tag}>") for tag in tags]
    css = (attributes.get("style") or "").lower()
    if re.search(r"font-weight:\s*(normal|400)", css):  # Google Docs wraps all that is copied so
        tags = [tag for tag in tags if tag != "b"]
    tags += [tag for pattern, tag in _CSS_STYLES if pattern.search(css)]
    colours = dict(re.findall(r"(?:^|;)\s*((?:background-)?color):\s*([#\w(),. ]+)", css))
    tags += ["mark"] * _has_hue(colours.get("background-color", ""))
    styles = [(f"<{tag}>", f"</{tag}>") for tag in tags]
    if re.search(r"text-decoration[\w-]*:[^;]*overline", css):  # a negation, or a mean
        styles.append(('<span style="text-decoration: overline">', "</span>"))
    if _has_hue(colour := colours.get("color") or attributes.get("color") or ""):
        styles.append((f'<span style="color: {colour.strip()}">', "</span>"))
    return styles


def language_of(node: LexborNode) -> list[Style]:
    """Its language and direction. English and `ltr` come with pasted text, and say nothing."""
    attributes = node.attributes
    language = attributes.get("lang") or attributes.get("xml:lang") or ""
    marks = [f'lang="{language}"'] * (is_language(language) and not _ENGLISH.match(language))
    direction = direction_of(node)
    if direction == "rtl" or (direction == "ltr" and RIGHT_TO_LEFT.search(_text_around(node))):
        marks.append(f'dir="{direction}"')
    tag = node.tag if node.tag in ("bdi", "bdo") else "span"
    return [(f"<{' '.join([tag, *marks])}>", f"</{tag}>")] if marks or tag == "bdi" else []


def direction_of(node: LexborNode) -> str:
    return style_of(node).get("direction") or (node.attributes.get("dir") or "").lower()


def size_of(node: LexborNode) -> str:
    """A picture's width as an attribute, or its height if it has only that."""
    style, attributes = style_of(node), node.attributes
    for side in ("width", "height"):
        length = (style.get(side) or attributes.get(side) or "").strip()
        if found := re.fullmatch(r"([0-9]{1,5})(?:\.[0-9]*)?(?:px)?", length):
            return f'{side}="{found[1]}"'
        if re.fullmatch(r"[0-9.]{1,8}(?:%|r?em|ex|pt|[cm]m|in|v[wh])", length):
            return f'style="{side}: {length}"'
    limit = style.get("max-width", "")
    return f'style="max-width: {limit}"' if re.fullmatch(r"[0-9.]+px|[0-9]{1,2}%", limit) else ""


def _text_around(node: LexborNode) -> str:
    return (node.parent or node).text()


def _has_hue(colour: str) -> bool:
    """Black, white and grey come with pasted text, mean nothing, and would spoil night mode."""
    colour = colour.strip().lower()
    if digits := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", colour):
        channels = list(bytes.fromhex(re.sub(".", r"\g<0>" * (6 // len(digits[1])), digits[1])))
    elif re.fullmatch(r"rgba?\([0-9,. ]{5,30}\)", colour):
        channels = [int(number) for number in re.findall("[0-9]+", colour)[:3]] or [0]
    else:
        neutral = "black|white|gr[ae]y|silver|transparent|inherit|initial|unset|current|window"
        return colour.isascii() and colour.isalpha() and not re.search(neutral, colour)
    return max(channels) - min(channels) > 48
