"""The new project's media folder, and the places that its files are copied from."""

import base64
import hashlib
import io
import mimetypes
import os
import re
import unicodedata
from collections.abc import Callable
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from proofdeck.config import CONFIG_FILE
from proofdeck.diagnostics import Diagnostic
from proofdeck.mediatypes import IMAGES, SOUNDS
from proofdeck.project.folders import walk

# Stands in a card for the way from its file to media/, which is not known until it has a file.
MEDIA_FOLDER = "\x01"

FindMedia = Callable[[str], str | None]  # from a reference in the source to a link, if it is found

_MEDIA_FOLDERS = ("collection.media", "_media")  # Anki's, and ki's
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def portable_name(name: str) -> str:
    """A file name that every system takes, and that a Markdown link holds without escapes."""
    name = re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", name)).strip("-.")
    name = name.encode()[:100].decode(errors="ignore").rstrip("-.") or "unnamed"
    return f"_{name}" if _WINDOWS_DEVICE.fullmatch(name) else name


class MediaFolder:
    def __init__(self, folder: Path, joining: Path | None = None) -> None:
        """`joining` is the media folder that these files will be moved into."""
        self._folder, self._joining = folder, joining
        self._names: dict[tuple[str, bytes], str] = {}  # by wanted name and content
        self._taken: set[str] = set()

    @property
    def digest(self) -> bytes:
        return b"".join(digest for _, digest in self._names)

    def add(self, name: str, content: bytes) -> str:
        """Saves a file under a name as near to `name` as is free, and returns the link to it."""
        digest = hashlib.sha256(content).digest()
        if (name, digest) not in self._names:
            wanted = PurePosixPath(name)
            stem = portable_name(wanted.stem)
            suffix = wanted.suffix and f".{portable_name(wanted.suffix)[:10]}"
            free = stem + suffix
            while free.casefold() in self._taken or self._would_replace(free, content):
                stem += f"-{digest.hex()[:6]}"
                free = stem + suffix
            self._taken.add(free.casefold())
            self._folder.mkdir(exist_ok=True)
            (self._folder / free).write_bytes(content)
            self._names[name, digest] = free
        return MEDIA_FOLDER + self._names[name, digest]

    def _would_replace(self, name: str, content: bytes) -> bool:
        file = self._joining and self._joining / name
        return bool(file and file.exists() and (not file.is_file() or file.read_bytes() != content))

    def add_if_shown(self, name: str, content: bytes) -> str | None:
        """Saves only a picture or a sound. Anki shows a picture whatever its name ends in."""
        if PurePosixPath(name).suffix.lower() in IMAGES | SOUNDS:
            return self.add(name, content)
        from PIL import Image

        try:
            kind = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")).format
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        return self.add(f"{name}.{kind}".lower(), content)

    def add_inline(self, address: str) -> str | None:
        """Saves what a `data:` address holds."""
        header, _, data = address.removeprefix("data:").partition(",")
        try:
            content = (
                base64.b64decode(data) if header.endswith(";base64") else unquote(data).encode()
            )
        except ValueError:
            return None
        suffix = mimetypes.guess_extension(header.partition(";")[0]) or ""
        return self.add_if_shown(f"pasted{suffix}", content)

    def file(self, link: str) -> Path:
        return self._folder / link.removeprefix(MEDIA_FOLDER)


class SourceFolder:
    """The folder that is being imported. No reference in it can reach a file outside it."""

    def __init__(self, root: Path, media: MediaFolder) -> None:
        self.root = root.resolve()
        self.is_vault = (self.root / ".obsidian").is_dir()
        self._media = media
        self._links: dict[Path, str | None] = {}

    def finder(self, file: Path, *, anywhere: bool = False) -> FindMedia:
        """Finds what `file` refers to; with `anywhere`, also by name alone, as Obsidian does."""
        near = file.parent.resolve()
        folders = [near, self.root, near / "media", *(self.root / name for name in _MEDIA_FOLDERS)]

        def find(reference: str) -> str | None:
            if reference.startswith("data:"):
                return self._media.add_inline(reference)
            names = spellings(reference.removeprefix("@").lstrip("/"))
            if not PurePosixPath(reference).suffix:  # LaTeX adds it
                names += [reference + suffix for suffix in (".png", ".jpg")]
            for name in names:
                places = [folder / name for folder in folders]
                places += self.named(name) if anywhere else []
                if link := next(filter(None, map(self._link, places)), None):
                    return link
            return None

        return find

    def named(self, name: str) -> list[Path]:
        """The files whose paths end so, or else the only one of that name."""
        alike = self._by_name.get(_folded(PurePosixPath(name).name), [])
        ending = _folded("/" + re.sub(r"^(?:\.\.?/)+", "", name))
        found = [path for path in alike if _folded(path.as_posix()).endswith(ending)]
        return [
            path
            for path in found or alike * (len(alike) == 1)
            if path.is_file() and path.resolve().is_relative_to(self.root)
        ]

    def with_suffix(self, suffix: str) -> list[Path]:
        return [
            path for name, paths in self._by_name.items() if name.endswith(suffix) for path in paths
        ]

    def _link(self, path: Path) -> str | None:
        if path not in self._links:
            try:
                real = path.resolve()
                if not (real.is_relative_to(self.root) and real.is_file()):
                    return None
                content = real.read_bytes()
            except (OSError, ValueError, RuntimeError):  # unreadable, no name at all, or a loop
                return None
            self._links[path] = self._media.add_if_shown(path.name, content)
        return self._links[path]

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found: dict[str, list[Path]] = {}
        for path in sorted(files_under(self.root, []), key=lambda path: len(path.parts)):
            found.setdefault(_folded(path.name), []).append(path)
        return found


def files_under(root: Path, problems: list[Diagnostic]) -> list[Path]:
    """Every file that is not hidden, in the order of their paths."""

    def is_no_project(folder: str) -> bool:  # such as an earlier import of this one
        return not os.path.lexists(root / folder / CONFIG_FILE)

    return sorted(root / path for path, _ in walk(root.resolve(), "", problems, is_no_project))


def spellings(reference: str) -> list[str]:
    """The file names that a reference may mean: some programs percent-encode it, some do not."""
    names = (reference, unquote(reference))
    return list(dict.fromkeys([*names, *(unicodedata.normalize("NFC", name) for name in names)]))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
