"""A digest of what the author wrote for a card, whatever a release of ours makes of it.

Records and packages hold these. After a change to the recipe, a note that also renders differently
would cost learners their tags.
"""

import hashlib
import re

from proofdeck.kinds import Kind
from proofdeck.source.cards import Card
from proofdeck.source.outline import Setting
from proofdeck.tex.macros import Macro, Macros

_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
_PINNED_ID = re.compile(r"\n<!-- id: [^\s;]+ -->")  # which a build writes after it has read


def written_digest(card: Card, text: str, setting: Setting) -> str:
    """Of the card's text and all else that it draws on, but for the files of its media."""
    parts = [_PINNED_ID.sub("", text, count=1).rstrip(), *setting.tags]
    if any(setting.defaults):
        shared = setting.defaults._replace(draft="", release="")._asdict()
        parts += sorted(f"{key}: {value}" for key, value in shared.items() if value)
    if setting.macros:
        macros = macros_in(text, setting.macros)
        parts += sorted(repr((name, *filter(None, macro))) for name, macro in macros)
    if setting.links and "[" in text:
        parts += map(repr, setting.links.items())
    if card.kind is Kind.TYPED:  # they say what its letters mean
        parts += (f"{line.keyword} {line.source}" for line in setting.checks)
    return hashlib.sha1("\0".join(parts).encode(errors="replace")).hexdigest()[:8]


def macros_in(text: str, macros: Macros) -> frozenset[tuple[str, Macro]]:
    used: dict[str, Macro] = {}
    waiting = [text]
    while waiting:
        for name in macros.keys() & set(_COMMAND.findall(waiting.pop())) - used.keys():
            used[name] = macros[name]
            waiting += (part for part in macros[name] if isinstance(part, str))
            waiting += (body for _, body in macros[name].overloads)
    return frozenset(used.items())
