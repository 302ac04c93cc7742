"""The comment under a card's heading: `<!-- id: x; kind: reversed; tags: a b -->`."""

import json
import re
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.kinds import Kind

KEYS = ("id", "guid", "kind", "tags")
KINDS = tuple(Kind)

_SETTINGS = "a card's settings are id, kind, tags and guid, as in <!-- id: a; kind: typed -->"
_KEY = "|".join(KEYS)
_IS_METADATA = re.compile(rf"\s*+(?:(?:{_KEY})|.*;[ \t]*+(?:gu)?id)[ \t]*+[:=]", re.IGNORECASE)
_MISSPELT = re.compile(
    r"\s*+(?:(?:tag|type|kinds|ids|deck)\s*+:|(?:kind\s+)?(?:reversed?|typed)\s*+$)", re.IGNORECASE
)
_ENTRY = re.compile(
    rf"""[\s;,]*+(?P<key>[^\s:=;]++)[ \t]*+[:=]?[ \t]*+
    (?P<value>"(?:[^"\\\n]|\\.)*+"(?=\s*+(?:;|\n|$))
      | (?:(?![\s,](?:{_KEY}):(?!:))[^;\n])*+)""",
    re.VERBOSE | re.IGNORECASE,
)
_ID = re.compile(r"\w(?:[\w.-]|[\u0300-\u1fff](?<!\s)){0,199}")  # with the marks of other scripts
_ONLY_ID = re.compile(rf" id: ({_ID.pattern}) ")
_GUID = re.compile(r"[^\x00-\x1f\ud800-\udfff]{1,200}")
_PLAIN_VALUE = re.compile(r'(?!["\[])(?:(?!--|[\s,]\w+:(?!:))[^;<>\n])+')


class Metadata(NamedTuple):
    id: str = ""
    guid: str = ""
    kind: str = ""
    tags: str = ""


def comment(**values: str) -> str:
    """The comment that holds these values. Empty ones are left out."""
    entries = (f"{key}: {_spelled(value)}" for key, value in values.items() if value)
    return f"<!-- {'; '.join(entries)} -->"


def _spelled(value: str) -> str:
    if _PLAIN_VALUE.fullmatch(value) and value == value.strip():
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return quoted.replace("--", r"-\u002d")


def split_tags(text: str) -> list[str]:
    """Anki's tags hold no space, so one in quotes gets a `_` for each."""
    text = re.sub(r'(?<![^\s,])"([^"]*)"(?![^\s,])', lambda tag: "_".join(tag[1].split()), text)
    return [tag.removeprefix("#") for tag in re.findall(r"[^\s,\x00-\x1f\ud800-\udfff]+", text)]


def is_metadata(text: str) -> bool:
    return bool(_IS_METADATA.match(text))


def read_metadata(comments: list[tuple[str, Span]]) -> tuple[Metadata, list[Diagnostic]]:
    """What a card's comments say of it. Other comments are the author's own."""
    if len(comments) == 1 and (only_id := _ONLY_ID.fullmatch(comments[0][0])):
        return Metadata(only_id[1]), []
    values: dict[str, str] = {}
    problems = []
    for text, span in comments:
        if not is_metadata(text):
            if _MISSPELT.match(text):
                message = "this comment looks like a setting but is none, so it does nothing"
                problems.append(Diagnostic("metadata", span, message, _SETTINGS, "warning"))
            continue
        for entry in _ENTRY.finditer(text):
            key, value = entry["key"].lower(), _unquoted(entry["value"].strip())
            value = value if key == "guid" else value.rstrip(",")
            value = value.lower() if key == "kind" else value
            if key == "tags":
                listed = entry["value"].startswith("[") and value.endswith("]")
                values[key] = f"{values.get(key, '')} {value[1:-1] if listed else value}"
            elif fault := _fault(key, value, values):
                place = span.advanced(f"<!--{text}", 4 + entry.start("key"))
                problems.append(Diagnostic("metadata", place, *fault))
            else:
                values[key] = value
    return Metadata(**values), problems


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value


def _fault(key: str, value: str, earlier: dict[str, str]) -> tuple[str, str] | None:
    if key not in KEYS:
        return f"`{key}` is no setting of a card", _SETTINGS
    if key in earlier:
        hint = "if another card starts before this line, give it a `## ` heading"
        return f"this card already has the {key} `{earlier[key]}`", hint
    if key == "id" and not _ID.fullmatch(value):
        return f"`{value}` cannot be an id", "use letters, digits, `-`, `_` and `.`, and no spaces"
    if key == "guid" and not _GUID.fullmatch(value):
        return "this cannot be a GUID", "restore the one that the import wrote, or remove it"
    if key == "kind" and value not in KINDS:
        return f"`{value}` is no kind of card", "the kinds are basic, reversed and typed"
    return None
