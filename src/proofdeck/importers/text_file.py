"""A file of the source, decoded, with what the command line says about it."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.importers.cards import DeckPath
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.media import FindMedia, SourceFolder

_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?![QAC]:)(.{0,20000}?)^---[ \t]*$", re.DOTALL | re.M)


class Options(NamedTuple):
    form: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None  # between a table's columns
    header: bool | None = None  # whether a table's first row names its columns


class TextFile(NamedTuple):
    path: Path
    text: str  # with Unix line endings and no control characters
    deck: DeckPath  # what its place in the source folder calls it; empty if it is the whole source
    folder: SourceFolder
    options: Options

    @property
    def title(self) -> str:
        return readable(self.path.stem)

    def line(self, number: int) -> Span:
        return Span(self.path.as_posix(), number)

    def finder(self, *, anywhere: bool = False) -> FindMedia:
        return self.folder.finder(self.path, anywhere=anywhere)

    def error(self, line: int, code: str, message: str, hint: str) -> InputError:
        return InputError(Diagnostic(code, self.line(line), message, hint))


def readable(file_name: str) -> str:
    """A file's name can hold bytes that are no text, and macOS takes its accents apart."""
    name = cleaned(file_name.encode(errors="replace").decode())
    return " ".join(unicodedata.normalize("NFC", name).split())


def split_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """The TOML or YAML settings, and the text with blank lines in their place."""
    if not (found := _FRONT_MATTER.match(text)):
        return {}, text
    settings: object
    try:
        settings = tomllib.loads(found[1])
    except (ValueError, RecursionError):
        try:
            # A `#` would start a comment, but here it starts a tag.
            settings = yaml.load(re.sub(r"(?<=[ \[])#(?=\w)", "", found[1]), yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, RecursionError):
            settings = None
    if not isinstance(settings, dict):
        return {}, text
    return settings, "\n" * found[0].count("\n") + text[found.end() :]


def words_in(setting: object) -> list[str]:
    """A setting such as `tags`, which may be a list or one line."""
    items = setting if isinstance(setting, list) else [setting]
    return [
        word for item in items if isinstance(item, str) for word in re.findall(r"[^\s,]+", item)
    ]
