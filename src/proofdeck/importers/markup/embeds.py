"""Obsidian's `![[Note#Heading]]` and `![[Note#^block]]`, which show a part of another note."""

import re
from collections.abc import Callable

from proofdeck.importers.markup.segments import Parts, masked, replaced

FindNote = Callable[[str], str | None]  # from a note's name to its text

_EMBED = re.compile(
    r"(?P<all>!\[\[(?P<note>[^\[\]|#\n]*)#(?P<place>[^\[\]|\n]+)(?:\|[^\[\]\n]*)?\]\])"
)
_HEADING = re.compile(r"^(#{1,6}) +(.*)", re.MULTILINE)


def with_embedded(markdown: str, find_note: FindNote) -> str:
    """An embed whose target is not found stays as it is."""

    def embedded(found: Parts) -> str:
        note, place = find_note(found["note"].strip()), found["place"].rpartition("#")[2].strip()
        part = note and (_block if place.startswith("^") else _section)(note, place)
        return f"\n\n{part}\n\n" if part else found["all"]

    return replaced(markdown, _EMBED, embedded)


def _block(note: str, name: str) -> str:
    """The list item or other block that the name follows."""
    found = re.search(rf"\s{re.escape(name)}[ ]*$", note, re.MULTILINE)
    before = note[: found.start()].rstrip() if found else ""
    line = before.rpartition("\n")[2]
    if found and found[0][0] == " " and (marker := re.match(r"\s*(?:[-*+]|\d+[.)]) ", line)):
        return line[marker.end() :]
    # Masking keeps empty lines, so they are filled first: those in code end no block.
    prose = masked(re.sub(r"(?<=\n)(?=\n)", "\t", before)).split("\n")
    starts = (n + 1 for n, text in enumerate(prose) if text == "\t" or _HEADING.match(text))
    return "\n".join(before.split("\n")[max(starts, default=0) :])


def _section(note: str, title: str) -> str:
    def words(text: str) -> list[str]:
        return re.findall(r"\w+", text.casefold())

    headings = list(_HEADING.finditer(masked(note, by_line=True)))
    for index, heading in enumerate(headings):
        if words(note[slice(*heading.span(2))]) == words(title):
            ends = (one.start() for one in headings[index + 1 :] if len(one[1]) <= len(heading[1]))
            return note[heading.end() : next(ends, None)].strip()
    return ""
