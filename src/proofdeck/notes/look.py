"""A deck's own style sheet, and the link from each card to a report of a mistake.

All decks share the note types, so each note names both in its Topic, whose change dates no note.
"""

import hashlib
import html
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

from proofdeck.config import CONFIG_FILE, CONTENT_FOLDER
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode, unix_lines
from proofdeck.mediatypes import FONTS, IMAGES
from proofdeck.model import Deck, Media, MediaRequest, Note, Style
from proofdeck.notes.media import Locator, read_file
from proofdeck.project import Project, read_source
from proofdeck.render.escaping import verbatim

_ADDED = '<span class="look">'
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
# Comments and strings are matched too, so that an address in one is stepped over.
_ADDRESS = re.compile(
    rf"""/\*.*?(?:\*/|\Z) | @import\s*+(?P<sheet>{_STRING})
      | \burl\(\s*+(?P<file>{_STRING}|(?:\\.|[^()\\\s])*+)\s*+\) | {_STRING}""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


def read_style(project: Project) -> tuple[Style | None, list[Diagnostic]]:
    if not (path := project.config.style):
        return None, [] if path is False else list(_unnamed_sheets(project.root))
    locator, files, problems = Locator(project.root), set[Media](), []
    try:
        real = locator.locate(MediaRequest("file", str(path), Span(CONFIG_FILE)))
        css = unix_lines(decode(read_source(project.root, real), real))
    except InputError as error:
        return None, list(error.diagnostics)

    def packed(found: re.Match[str]) -> str:
        address = re.sub(r"\\(\W)", r"\1", (found["sheet"] or found["file"] or "").strip("'\""))
        if not address or address.lower().startswith(("data:", "#")):
            return found[0]
        span = Span(real).advanced(css, found.start())
        if re.match(r"\w+:|//", address):
            message = "this file is not packed, so cards have it only in Anki, and while online"
            hint = "copy it into the project"
            problems.append(Diagnostic("style", span, message, hint, "warning"))
            return found[0]
        name, mark, fragment = address.partition("#")
        source = posixpath.join(posixpath.dirname(real), unquote(name.partition("?")[0]))
        request = MediaRequest("file", posixpath.normpath(source).lstrip("/"), span)
        try:
            hint = "a style is one sheet, with fonts (.woff2, .woff, .ttf, .otf) and pictures"
            medium = read_file(request, locator, FONTS | IMAGES, hint)
        except InputError as error:
            problems.extend(error.diagnostics)
            return found[0]
        # Anki copies and keeps a file that no field names only if its name starts so.
        files.add(medium._replace(name=f"_{medium.name}"))
        return f'url("_{medium.name}{mark}{fragment}")'

    return Style(_ADDRESS.sub(packed, css), tuple(sorted(files, key=str))), problems


def _unnamed_sheets(root: Path) -> Iterator[Diagnostic]:
    for path in ("style.css", f"{CONTENT_FOLDER}/style.css", "media/style.css"):
        if (root / path).is_file():
            message = f"no card has this style, since {CONFIG_FILE} does not name it"
            hint = f'add style = "{path}" at its top; or if that is meant, style = false'
            yield Diagnostic("style", Span(path), message, hint, "warning")


def with_look(deck: Deck, deck_id: str) -> Deck:
    """As it is packed. The sheet's name outlasts its content, so restyling changes no note."""
    if not (deck.style or deck.repository):
        return deck
    link, media = "", deck.media
    if deck.style:
        name = f"_pd-{hashlib.sha256(deck_id.encode()).hexdigest()[:20]}.css"
        sheet = Media(name, deck.style.css.encode(), ())
        # Anki's editor would take a link element out, and so change any note that it only shows.
        link = f'<style>@import "{name}";</style>'
        media = media | {one.name: one for one in (sheet, *deck.style.files)}
    notes = [linked(note, deck.repository, link) for note in deck.notes]
    return deck._replace(notes=notes, media=media)


def linked(note: Note, repository: str, links: str = "") -> Note:
    if repository:  # card.css gives it its words, on the back alone
        links += f'<a class="report" href="{html.escape(_report(repository, note.id))}"></a>'
    if not links:
        return note
    *texts, topic, card_id, spare = note.fields
    title = "" if topic else verbatim(note.deck.rpartition("::")[2])  # as the templates would
    return note._replace(fields=(*texts, f"{topic}{_ADDED}{title}{links}</span>", card_id, spare))


def bare_topic(field: str) -> str:
    return field.partition(_ADDED)[0]


def _report(repository: str, card_id: str) -> str:
    """Any other host may be GitLab, which reads the second name, or Forgejo or Gitea."""
    names = ["title"] + ["issue[title]"] * (urlsplit(repository).hostname != "github.com")
    return f"{repository}/issues/new?{urlencode(dict.fromkeys(names, f'Mistake in {card_id}'))}"
