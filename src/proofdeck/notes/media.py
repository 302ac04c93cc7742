"""Finds or draws what the cards show, and puts its packed names in their fields."""

import os
import posixpath
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError
from proofdeck.kinds import Kind
from proofdeck.mediatypes import IMAGES, SOUNDS, packed_name
from proofdeck.model import MASKS_SLOT, MEDIA_SLOT, Mask, Media, MediaRequest, Note
from proofdeck.project import read_source
from proofdeck.world import World

_SHOWN = "use a picture (.png, .jpg, .svg, .gif, .webp), a sound (.mp3, .ogg) or a .py script"

Masks = dict[str, tuple[Mask, ...]]  # over the labels of each figure that was drawn, by its name


class Gathered(NamedTuple):
    media: dict[MediaRequest, Media]  # for the requests that could be met
    masks: Masks
    diagnostics: list[Diagnostic]
    figures: int
    figures_drawn: int


def gather_media(requests: list[MediaRequest], world: World) -> Gathered:
    media = {}
    diagnostics: list[Diagnostic] = []
    files: dict[str, Media] = {}
    locator = Locator(world.root)
    to_draw: dict[MediaRequest, MediaRequest] = {}
    for done, request in enumerate(requests, start=1):
        world.progress("Reading media", done, len(requests))
        try:
            if request.kind == "plot":
                to_draw[request] = request
            elif request.kind == "script":
                to_draw[request] = request._replace(source=locator.locate(request))
            else:
                if request.source not in files:
                    files[request.source] = read_file(request, locator, IMAGES | SOUNDS, _SHOWN)
                media[request] = files[request.source]
        except InputError as error:
            diagnostics += error.diagnostics
    if not to_draw:
        return Gathered(media, {}, diagnostics, 0, 0)

    from proofdeck.figures.drawing import draw_figures

    masks = {}
    figures, problems = draw_figures(list(to_draw.values()), world)
    for request, located in to_draw.items():
        if figure := figures.get((located.kind, located.source)):
            name = packed_name(figure.content, figure.suffix)
            media[request] = Media(name, figure.content, figure.inputs)
            masks[name] = figure.masks
        elif request.kind == "script":  # a diff can still tell whether the script changed
            name = packed_name(located.source.encode("utf-8", "replace"), ".png")
            media[request] = Media(name, b"", (located.source,))
    drawn = sum(figure.drawn for figure in figures.values())
    return Gathered(media, masks, diagnostics + problems, len(figures), drawn)


def with_media(note: Note, names: list[str], by_name: Masks) -> Note:
    fields = [MEDIA_SLOT.sub(lambda slot: names[int(slot[1])], field) for field in note.fields]
    if note.kind is not Kind.OCCLUSION:
        return note._replace(fields=tuple(fields))
    from proofdeck.render.occlusion import masks_html

    masks = [by_name.get(name, ()) for name in names]
    asked = {
        mask.number - 1 for slot in MASKS_SLOT.findall(note.front) for mask in masks[int(slot)]
    }
    fields = [MASKS_SLOT.sub(lambda slot: masks_html(masks[int(slot[1])]), one) for one in fields]
    return note._replace(fields=tuple(fields), cards=tuple(sorted({*note.cards, *asked})))


def mask_problems(
    notes: list[Note], note_media: dict[str, tuple[Media, ...]], masks: Masks
) -> list[Diagnostic]:
    """Only once its script has run is it known whether a picture has masks."""
    figures = [
        (note, one.name)
        for note in notes
        for one in note_media.get(note.id, ())
        if one.name in masks
    ]
    masked = {name for note, name in figures if note.kind is Kind.OCCLUSION}
    problems = []
    for note, name in figures:
        if note.kind is Kind.OCCLUSION and not note.cards:
            hint = "add a `masks` block, or write labels as {{c1::text}} in the figure's script"
            problems.append(Diagnostic("mask", note.span, "this occlusion has no mask", hint))
        elif masks[name] and name not in masked:
            message = "this card's figure has labels written as blanks, and no card masks them"
            hint = "give the card `kind: occlusion`"
            problems.append(Diagnostic("mask", note.span, message, hint, "warning"))
    return problems


def read_file(request: MediaRequest, locator: "Locator", kinds: frozenset[str], hint: str) -> Media:
    path = locator.locate(request)
    # Both names count, so that a link called a.png cannot bring .git/config along.
    suffix = posixpath.splitext(request.source)[1].lower()
    if suffix not in kinds or (path != request.source and Path(path).suffix.lower() not in kinds):
        raise _fault("media-type", request, f"a card cannot show `{path}`", hint)
    try:
        content = read_source(locator.root, path, limits.MEDIA_BYTES)
    except InputError as error:
        code, _, message, *_ = error.diagnostics[0]
        raise _fault(code, request, f"`{path}`: {message}") from None
    if not content or content.startswith(b"version https://git-lfs"):
        hint = "run `git lfs pull`" if content else "restore it"
        raise _fault("empty-media", request, f"`{path}` holds no picture or sound", hint)
    link = (
        (request.source,)
        if path != request.source and (locator.root / request.source).is_symlink()
        else ()
    )
    if suffix == ".svg" and b"\r\n" in content and b"\0" not in content:
        content = content.replace(b"\r\n", b"\n")  # git may have changed its line endings
        return Media(packed_name(content, suffix), content, (path, *link))
    return Media(packed_name(content, suffix), locator.root / path, (path, *link))


class Locator:
    """On strings, and with each folder resolved once: pathlib would triple the time per picture."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._prefix = str(root).rstrip(os.sep) + os.sep
        self._real_folder = cache(os.path.realpath)

    def locate(self, request: MediaRequest) -> str:
        """The file's path from the root, with links followed."""
        source = request.source.replace("\0", "")
        # macOS stores an accented name in another form than editors type it.
        for form in (source, normalize("NFC", source), normalize("NFD", source)):
            folder, name = posixpath.split(form)
            real = f"{self._real_folder(self._prefix + folder)}{os.sep}{name}"
            real = os.path.realpath(real) if os.path.islink(real) else real  # noqa: PTH114
            if not real.startswith(self._prefix):
                message = f"`{source}` is outside the project, so it is not packed"
                hint = "copy it into the project, whose root is the folder of deck.toml"
                raise _fault("outside-project", request, message, hint)
            if os.path.isfile(real):  # noqa: PTH113
                return real.removeprefix(self._prefix).replace(os.sep, "/")
        hint = _nearest(request, self.root)
        raise _fault("missing-media", request, f"there is no file `{source}`", hint)


def _nearest(request: MediaRequest, root: Path) -> str:
    """The usual slips: a path that starts from the wrong folder, and the wrong case."""
    folder, name = posixpath.split(request.source)
    stem, suffix = posixpath.splitext(name)
    names = dict.fromkeys([name, name.lower(), name.capitalize(), stem + suffix.upper()])
    for path in (f"/{near}/{each}" for near in (folder, "media", ".") for each in names):
        if os.path.isfile(f"{root}{path}"):  # noqa: PTH113
            here = posixpath.dirname(f"/{request.span.path}")
            return f"did you mean `{posixpath.relpath(path.replace('//', '/'), here)}`?"
    return "a path starts from the folder of the file that it is in, and its case counts"


def _fault(code: str, request: MediaRequest, message: str, hint: str = "") -> InputError:
    return InputError(Diagnostic(code, request.span, message, hint))
