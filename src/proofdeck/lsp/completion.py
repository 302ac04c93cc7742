"""What can be typed at a place: settings and their values, `check` lines, tasks and definitions."""

import re
from collections.abc import Mapping
from pathlib import Path

from proofdeck.algebra.library.definitions import definitions
from proofdeck.algebra.library.tasks import tasks
from proofdeck.checking.directives import ARGUMENTS
from proofdeck.checking.library import adopt_definitions
from proofdeck.lsp.fixes import CHECKING_NOTHING
from proofdeck.source import accept, metadata

_VALUES = {
    "kind": metadata.KINDS,
    "accept": re.split(", | and ", accept.CHOICES),
    "order": ("fixed", "shuffled"),
    "draft": ("true", "false"),
}
_IN_CHECK = re.compile(
    r"(?im)^[ >]*(?:`{3,}|~{3,})[ \t]*check[ \t]*\n(?:(?![ >]*(?:```|~~~)).*\n)*[ >]*(.*)\Z"
)
_IN_COMMENT = re.compile(r"<!--(?:(?!-->)[^\n])*?([^;>\n]*)\Z")
_IN_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:(?!---|\.\.\.|##).*\n)*(.*)\Z")


def choices_after(text: str, root: Path) -> tuple[str, Mapping[str, str]]:
    """The end of `text` that a choice would replace, and each choice with its description."""
    if line := _IN_CHECK.search(text):
        keyword, space, typed = line[1].partition(" ")
        if not space:
            return keyword, {k: v for k, v in ARGUMENTS.items() if k not in CHECKING_NOTHING}
        if keyword == "asks":
            return typed.lstrip(), {task.name: task.about for task in tasks().values()}
        if keyword == "is":
            adopt_definitions(root)
            return typed.lstrip(), {one.name: one.forms[0] for one in definitions().values()}
    elif entry := _IN_COMMENT.search(text):
        # An import writes a GUID, and nobody should type one.
        return _of_setting(entry[1], [key for key in metadata.KEYS if key != "guid"])
    elif entry := _IN_FRONT_MATTER.match(text):
        return _of_setting(entry[1], ["deck", "tags", *metadata.SHARED_KEYS])
    return "", {}


def _of_setting(entry: str, keys: list[str]) -> tuple[str, Mapping[str, str]]:
    key, colon, value = entry.lstrip().partition(":")
    if not colon:
        return key, dict.fromkeys(keys, "")
    return value.lstrip(), dict.fromkeys(map(str, _VALUES.get(key.strip(), ())), "")
