"""What a vault's plugins were set to: separators, the forms of blanks, and what they ignore."""

import json
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from proofdeck.importers.text_file import tags_in

_SPACED_REPETITION, _TO_ANKI = "obsidian-spaced-repetition", "obsidian-to-anki-plugin"
_SEPARATOR_SETTINGS = {
    "inline": "singleLineCardSeparator",
    "inline_reversed": "singleLineReversedCardSeparator",
    "multiline": "multilineCardSeparator",
    "multiline_reversed": "multilineReversedCardSeparator",
    "end": "multilineCardEndMarker",
}
# In the plugin's notation. It has put a hint and a number in either of two places.
_OPTIONS = r"[123;;]answer[;;hint]"
_SUFFIXES = r"[^\[hint\]][\[^123\]]"
BLANK_PATTERNS = {
    "Highlights": f"=={_OPTIONS}=={_SUFFIXES}",
    "BoldText": f"**{_OPTIONS}**{_SUFFIXES}",
    "CurlyBrackets": f"{{{{{_OPTIONS}}}}}{_SUFFIXES}",
}
NUMBERED_LIKE_ANKI = "{{123::answer[::hint]}}"  # which can be nothing else, so needs no setting

_PATTERN_PIECE = re.compile(r"\\+(.)|answer|hint|[0-9]+|.")
_PLACES = {"[": "(?:", "]": ")?", "hint": "(?P<hint{}>.{{0,200}}?)"}
_NUMBER = "(?P<number{}>[0-9]{{1,3}}|[ahs]+)"


class Syntax(NamedTuple):
    tags: tuple[str, ...] = ("flashcards",)
    inline: str = "::"
    inline_reversed: str = ":::"
    multiline: str = "?"
    multiline_reversed: str = "??"
    end: str = ""  # the line that ends a card, if a blank line does not
    blanks: tuple[str, ...] = (NUMBERED_LIKE_ANKI, BLANK_PATTERNS["Highlights"])
    folders: bool = False  # they are the decks, and notes need no tag

    @property
    def marks(self) -> tuple[str, ...]:
        """Those that have a line to themselves."""
        return self.multiline, self.multiline_reversed, self.end


def syntax_of(vault: Path) -> Syntax:
    """The settings of Spaced Repetition, or its defaults."""
    settings = _settings(vault, _SPACED_REPETITION)
    if not settings:
        return Syntax()
    chosen: dict[str, Any] = {
        name: str(settings[key]) for name, key in _SEPARATOR_SETTINGS.items() if settings.get(key)
    }
    if tags := tags_in(settings.get("flashcardTags")):
        chosen["tags"] = tuple(tags)
    patterns = [one for one in _texts(settings.get("clozePatterns")) if _is_pattern(one)] or [
        pattern
        for name, pattern in BLANK_PATTERNS.items()
        if settings.get(f"convert{name}ToClozes", name == "Highlights")
    ]
    widened = {pattern.removesuffix(_SUFFIXES): pattern for pattern in BLANK_PATTERNS.values()}
    blanks = (NUMBERED_LIKE_ANKI, *(widened.get(pattern, pattern) for pattern in patterns))
    return Syntax(**chosen, blanks=blanks, folders=bool(settings.get("convertFoldersToDecks")))


def ignored_paths(vault: Path) -> list[str]:
    """Folders and glob patterns, from the vault's top."""
    folders = _settings(vault, _SPACED_REPETITION).get("noteFoldersToIgnore")
    globs = _settings(vault, _TO_ANKI).get("IGNORED_FILE_GLOBS")
    return [pattern.strip("/") for pattern in _texts(folders) + _texts(globs)]


def is_ignored(file: Path, vault: Path, patterns: list[str]) -> bool:
    path = file.resolve().relative_to(vault).as_posix()
    globs = (form for one in patterns for form in (one, one.replace("**/", ""), f"{one}/*"))
    return any(fnmatchcase(path, glob) for glob in globs)


@lru_cache(maxsize=64)
def blank_regex(pattern: str) -> re.Pattern[str]:
    """Its groups are `hidden`, and any number that start with `hint` and `number`."""
    opener = re.escape(re.split(r"\[|answer|[0-9]", pattern)[0])
    pieces = []
    for place, piece in enumerate(_PATTERN_PIECE.finditer(pattern)):
        if piece[0] == "answer":
            pieces.append(rf"(?![\s=])(?P<hidden>(?:(?!{opener}).){{1,5000}}?)")
        else:
            shape = _NUMBER if piece[0].isdigit() else _PLACES.get(piece[0])
            pieces.append(shape.format(place) if shape else re.escape(piece[1] or piece[0]))
    return re.compile("".join(pieces))


def _is_pattern(pattern: str) -> bool:
    try:
        return "hidden" in blank_regex(pattern).groupindex
    except re.error:
        return False


def _texts(setting: object) -> list[str]:
    items = setting if isinstance(setting, list) else []
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def _settings(vault: Path, plugin: str) -> dict[str, Any]:
    try:
        file = vault / ".obsidian/plugins" / plugin / "data.json"
        return dict(json.loads(file.read_bytes())["settings"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}
