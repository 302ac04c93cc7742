"""Which HTML is harmless. The rest stays text."""

import html
import re

from proofdeck.source.pieces import Tag

BLOCK_TAGS = frozenset(
    """blockquote caption center col colgroup dd details div dl dt figcaption figure h1 h2 h3 h4 h5
    h6 hr li ol p pre summary table tbody td tfoot th thead tr ul""".split()
)
MEDIA_TAGS = frozenset(["audio", "img", "source", "video"])
VOID_TAGS = frozenset(["br", "col", "hr", "img", "source", "wbr"])
OPTIONAL_END_TAGS = frozenset("dd dt li rb rp rt tbody td tfoot th thead tr".split())
_INLINE_TAGS = frozenset(
    """a abbr b bdi bdo big br cite code del dfn em font i ins kbd mark q rb rp rt ruby s samp small
    span strike strong sub sup tt u var wbr""".split()
)
_TAGS = BLOCK_TAGS | MEDIA_TAGS | _INLINE_TAGS
_ATTRIBUTES = frozenset(
    """align alt border color colspan dir height href lang open reversed rowspan src start style
    title type valign width""".split()
)
_FLAGS = frozenset("autoplay controls loop muted nowrap open reversed".split())
_STYLE = re.compile(
    r"""\s*(?:background-color|color|font-(?:size|style|variant|weight)|text-(?:align|decoration)
    |vertical-align|(?:max-)?(?:width|height))\s*:(?:[-\w\s#%.,]|(?:rgb|hsl)a?\(|\))+""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTE = r"""\s++([a-zA-Z][-\w:]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s"'=<>`]++))?+"""
_TAG = re.compile(rf"<(?P<name>/?[a-zA-Z][a-zA-Z0-9]*+)(?P<attributes>(?:{_ATTRIBUTE})*+)\s*+/?>")
_SCHEME = re.compile(r"[^/?#]*:")


def read_tag(text: str, start: int) -> tuple[Tag, int, list[str]] | None:
    """The harmless tag at `text[start]` without the attributes that cards ignore, its end, and the
    rules that were taken out of its style."""
    found = _TAG.match(text, start)
    if not found or (name := found["name"].lower()).lstrip("/") not in _TAGS:
        return None
    attributes, stripped = {}, []
    for key, quoted in re.findall(_ATTRIBUTE, found["attributes"]):
        key = key.lower()
        value = html.unescape(quoted[1:-1] if quoted.startswith(("'", '"')) else quoted)
        # A bare unknown word means prose, as in "a<b and c>d".
        if key.startswith("on") or not (quoted or key in _FLAGS):
            return None
        if key == "style":
            rules = value.split(";")
            value = ";".join(filter(_STYLE.fullmatch, rules))
            stripped = [
                rule.strip() for rule in rules if rule.strip() and not _STYLE.fullmatch(rule)
            ]
        if key in _ATTRIBUTES or (name, key, value) == ("img", "class", "figure"):
            attributes[key] = value
    if "href" in attributes and (name != "a" or not is_harmless_link(attributes["href"])):
        return None
    if "src" in attributes and name not in MEDIA_TAGS:
        return None
    return Tag(name, tuple(attributes.items())), found.end(), stripped


def is_web_link(address: str) -> bool:
    return address.lower().startswith(("http://", "https://", "mailto:"))


def is_harmless_link(address: str) -> bool:
    return is_web_link(address) or not _SCHEME.match(address)
