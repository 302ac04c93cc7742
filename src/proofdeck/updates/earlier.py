"""A note as earlier releases spelled it. Their records and packages have no digest of its source,
so only this can show that the author has left it alone."""

import re
from collections.abc import Callable, Iterator

from proofdeck.model import Note
from proofdeck.updates.record import digest, digest_with_topic

# Today's form and the earlier one, the latest change first.
_RESPELLINGS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r'<li><div dir="\w+">(.*?)</div>', r"<li>\1"),
    (r'(<(?:p|div|[uo]l|blockquote|h\d|pre|hr)(?: class="[^"]*")?) dir="(?:rtl|ltr)"', r"\1"),
    (r"\[&#91;type", "[[type"),
    (r"<(/?rb)>", r"&lt;\1&gt;"),
    (r'<img width="(\d+)" alt="([^"]*)"', r'<img alt="\2|\1"'),
    (r"&#(6[34]\d{3}|19[45]\d{3});", lambda kanji: chr(int(kanji[1]))),
]


def earlier_digests(note: Note) -> Iterator[str]:
    spellings = {note.fields, (note.unsplit or note.fields[0], *note.fields[1:])}
    for pattern, earlier in _RESPELLINGS:
        spellings |= {tuple(re.sub(pattern, earlier, text) for text in one) for one in spellings}
    for fields in spellings:
        yield digest(fields, note.tags)
        yield digest_with_topic(fields, note.tags)
