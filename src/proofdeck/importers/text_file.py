"""A file of the source, decoded, with what the command line says about it."""

import re
import shlex
import subprocess
import sys
import tomllib
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from proofdeck.config import LONG_KEY
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode
from proofdeck.importers.harvest import DeckPath, ImportedCard
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.media import FindMedia, SourceFolder

_FRONT_MATTER = re.compile(
    r"\s*+(?:---|\+\+\+)[ \t]*\n(?![QACP]:)(.{0,20000}?)^(?:---|\+\+\+)[ \t]*$", re.DOTALL | re.M
)


class Options(NamedTuple):
    form: str | None = None
    encoding: str = "utf-8"
    separator: str | None = None  # between a table's columns
    header: bool | None = None  # whether a table's first row names its columns
    pattern: str | None = None  # the regular expression that finds each card
    command: tuple[str, ...] = ()  # as it was typed, but for the options

    def command_with(self, option: str, value: str) -> str:
        """The command to run instead."""
        reader = ("--pattern", self.pattern) if self.pattern else ("--from", self.form)
        chosen = dict([reader, ("--separator", self.separator)])
        chosen["--encoding"] = None if self.encoding == "utf-8" else self.encoding
        words = [word for pair in (chosen | {option: value}).items() if pair[1] for word in pair]
        header = {True: ["--header"], False: ["--no-header"], None: []}[self.header]
        line = [*self.command, *filter(None, words), *header]
        return subprocess.list2cmdline(line) if sys.platform == "win32" else shlex.join(line)


@dataclass(slots=True)
class Reading:
    """What a reader made of one file."""

    cards: list[ImportedCard] = field(default_factory=list)
    descriptions: list[tuple[DeckPath, str]] = field(default_factory=list)
    syntax: list[str] = field(default_factory=list)  # the file's text that rightly is in no card
    is_marked: bool = False  # a plugin's marks or a header say which of the text is cards
    cards_missed: int = 0
    detail: str = ""  # of the form, for the summary
    source: str | None = None  # the file's text without its comments and such, on the same lines


class TextFile(NamedTuple):
    path: Path
    text: str  # with Unix line endings and no control characters
    deck: DeckPath  # what its place in the source folder calls it; empty if it is the whole source
    folder: SourceFolder
    options: Options

    @property
    def title(self) -> str:
        return readable(self.path.stem)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower().replace(".markdown", ".md")

    def line(self, number: int) -> Span:
        return Span(self.path.as_posix(), number)

    def finder(self, *, anywhere: bool = False) -> FindMedia:
        return self.folder.finder(self.path, anywhere=anywhere)

    def note_named(self, name: str) -> str | None:
        """The text of another note in the vault, or without a name, of this one."""
        notes = map(self.other_text, self.folder.named(f"{name.removesuffix('.md')}.md"))
        text = next(notes, None) if name else self.text
        return text and without_front_matter(text)

    def other_text(self, path: Path) -> str | None:
        """That of another file in the source's folder, if it can be read."""
        with suppress(OSError, InputError):
            if path.resolve().is_relative_to(self.folder.root) and path.is_file():
                return cleaned(decode(path.read_bytes(), path.name, self.options.encoding))
        return None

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
        settings = None if LONG_KEY.search(found[1]) else tomllib.loads(found[1])
    except (ValueError, RecursionError):
        try:
            # A `#` would start a comment, but here it starts a tag.
            settings = yaml.load(re.sub(r"(?<=[ \[])#(?=\w)", "", found[1]), yaml.BaseLoader)
        except (yaml.YAMLError, ValueError, RecursionError):
            settings = None
    if not isinstance(settings, dict):
        return {}, text
    return settings, "\n" * found[0].count("\n") + text[found.end() :]


def without_front_matter(text: str) -> str:
    return split_front_matter(text)[1]


def tags_in(setting: object) -> list[str]:
    return [tag for word in words_in(setting) if (tag := word.lstrip("#").replace("::#", "::"))]


def words_in(setting: object) -> list[str]:
    """A setting such as `tags`, which may be a list or one line."""
    items = setting if isinstance(setting, list) else [setting]
    return [
        word for item in items if isinstance(item, str) for word in re.findall(r"[^\s,]+", item)
    ]
