"""What a card's `lang` says of its numbers, and the few words that are read in many languages."""

import re

# Those that write 1,5 for one and a half, and the places where their speakers write 1.5.
_WITH_COMMA = frozenset(
    """af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk nb
    nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi""".split()
)
_WITH_POINT = re.compile(r"(?:de|it)-(?:ch|li)|es-(?:419|do|gt|hn|mx|ni|pa|pe|pr|sv|us)")

OR = "or oder ou o of eller lub tai veya nebo или або 或 または".split()
AND = "and und et y e en och og i ja ve a и та 和 と".split()


def has_decimal_comma(lang: str) -> bool:
    tag = lang.lower()
    return tag.partition("-")[0] in _WITH_COMMA and not _WITH_POINT.match(tag)
