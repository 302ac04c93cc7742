"""The comment under a card's heading: `<!-- id: x; kind: reversed; tags: a b -->`."""

import json
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from proofdeck import limits
from proofdeck.config import is_language
from proofdeck.diagnostics import Diagnostic, Severity, Span
from proofdeck.kinds import Kind
from proofdeck.source.accept import CHOICES, read_accept

_OWN_KEYS = ("id", "guid", "kind", "tags")
SHARED_KEYS = ("source", "draft", "release", "lang")  # front matter can set these for a file
_KEYS_OF_KINDS = {"steps": Kind.STEPS, "accept": Kind.TYPED, "order": Kind.CHOICE}
KEYS = (*_OWN_KEYS, *SHARED_KEYS, *_KEYS_OF_KINDS)
KINDS = tuple(Kind)

_SETTINGS = f"a card's settings are {', '.join(KEYS)}, as in <!-- id: a; kind: typed -->"
_KEY, _OWN_KEY = "|".join(KEYS), "|".join(_OWN_KEYS)
# These are also ordinary words, so a comment that starts with one may be the author's own.
_OF_KIND = (
    r"steps(?=:[0-9\s,]*+$)|order(?=:\s*+(?:fixed|shuffled)\b)"
    r"|accept(?=:\s*+(?:[0-9]|equal|factor|expanded|lowest|antider|within|text))"
)
_IS_METADATA, _IS_OWN_METADATA = (
    re.compile(rf"\s*+(?:(?:{keys})|.*;[ \t]*+(?:gu)?id)[ \t]*+[:=]", re.IGNORECASE)
    for keys in ("|".join((*_OWN_KEYS, *SHARED_KEYS, _OF_KIND)), _OWN_KEY)
)
_MISSPELT = re.compile(
    r"\s*+(?:(?:tag|type|kinds|ids|deck)\s*+:|(?:kind\s+)?(?:reversed?|typed|draft)\s*+$)",
    re.IGNORECASE,
)
# A `;` may be left out before a setting, but `lang:en` in a list of tags is a tag.
_ENTRY = re.compile(
    rf"""[\s;,]*+(?P<key>[^\s:=;]++)[ \t]*+[:=]?[ \t]*+
    (?P<value>"(?:[^"\\\n]|\\.)*+"(?=\s*+(?:;|\n|$))
      | (?:(?![\s,](?:(?:{_OWN_KEY}):(?!:)|(?:{_KEY}):\s))[^;\n])*+)""",
    re.VERBOSE | re.IGNORECASE,
)
_ID = re.compile(r"\w(?:[\w.-]|[\u0300-\u1fff](?<!\s)){0,199}")  # with the marks of other scripts
_FIRST_ID = re.compile(rf" id: ({_ID.pattern})( |;.*)")
_GUID = re.compile(r"[^\x00-\x1f\ud800-\udfff]{1,200}")
_PLAIN_VALUE = re.compile(r'(?!["\[])(?:(?!--|[\s,]\w+:(?!:))[^;<>\n])+')
_QUOTED_TAG = r'(?<![^\s,])"([^"]*)"(?![^\s,])'
_YES, _NO = ("true", "yes"), ("false", "no")


class Metadata(NamedTuple):
    id: str = ""
    guid: str = ""
    kind: str = ""
    tags: str = ""
    source: str = ""
    draft: str = ""
    release: str = ""
    lang: str = ""
    steps: str = ""  # the number of each step's card, where that is not its place
    accept: str = ""
    order: str = ""  # of a choice's options

    @property
    def is_draft(self) -> bool:
        return self.draft.lower() in _YES

    @property
    def step_numbers(self) -> list[int]:
        return [int(number) for number in re.findall("[0-9]+", self.steps)]


NO_SETTINGS = Metadata()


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
    if '"' in text:
        text = re.sub(_QUOTED_TAG, lambda tag: "_".join(tag[1].split()), text)
    return [tag.removeprefix("#") for tag in re.findall(r"[^\s,\x00-\x1f\ud800-\udfff]+", text)]


def is_metadata(text: str, own_only: bool = False) -> bool:
    return bool((_IS_OWN_METADATA if own_only else _IS_METADATA).match(text))


def read_metadata(
    comments: list[tuple[str, Span]], defaults: Metadata = NO_SETTINGS
) -> tuple[Metadata, list[Diagnostic]]:
    """What a card's comments say of it. Other comments are the author's own."""
    if len(comments) == 1 and (found := _FIRST_ID.fullmatch(comments[0][0])):
        others, problems = _after_id(found[2], defaults)
        if not problems:
            return Metadata._make((found[1], *others[1:])), []
    return _read_comments(comments, defaults)


@lru_cache(maxsize=256)  # most cards differ from their neighbours in their id alone
def _after_id(text: str, defaults: Metadata) -> tuple[Metadata, list[Diagnostic]]:
    return _read_comments([(f" id: any{text}", Span(""))], defaults)


def _read_comments(
    comments: list[tuple[str, Span]], defaults: Metadata
) -> tuple[Metadata, list[Diagnostic]]:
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
            value = value.lower() if key in ("kind", "order") else value
            if key == "tags":
                listed = entry["value"].startswith("[") and value.endswith("]")
                values[key] = f"{values.get(key, '')} {value[1:-1] if listed else value}"
            elif fault := _fault(key, value, values):
                place = span.advanced(f"<!--{text}", 4 + entry.start("key"))
                is_sure = is_metadata(text, own_only=True)
                severity = "error" if is_sure else severity_of(key)
                problems.append(Diagnostic("metadata", place, *fault, severity))
            else:
                values[key] = value
    return defaults._replace(**values), problems


def _unquoted(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value


def _fault(key: str, value: str, earlier: dict[str, str]) -> tuple[str, str] | None:
    if key not in KEYS and "source" in earlier:
        return f"`{key}` is no setting of a card", "put a source that holds a `;` in double quotes"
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
        return f"`{value}` is no kind of card", f"the kinds are {', '.join(KINDS)}"
    if key == "steps" and not _are_card_numbers(value):
        hint = f"give each step a number of its own up to {limits.CLOZE_NUMBER}: `steps: 1 4 2 3`"
        return f"`{value}` cannot number the steps", hint
    if key == "accept" and not read_accept(value):
        return f"a card cannot accept `{value}`", f"the choices are {CHOICES}"
    if key == "order" and value not in ("fixed", "shuffled"):
        return f"`{value}` is no order of options", "write `order: fixed`, or leave it out"
    return shared_fault(key, value)


def idle_settings(settings: Metadata, kind: Kind, span: Span) -> list[Diagnostic]:
    """Those that belong to another kind of card."""
    return [
        Diagnostic(
            "metadata",
            span,
            f"`{key}` does nothing on this card",
            f"add `kind: {needed}`, or remove it",
            "warning",
        )
        for key, needed in _KEYS_OF_KINDS.items()
        if getattr(settings, key) and kind != needed
    ]


def severity_of(key: str) -> Severity:
    """Of a bad setting where it may be the author's own remark, or be meant for another tool.
    To pass over these two could give a card away before its time."""
    return "error" if key in ("draft", "release") else "warning"


def shared_fault(key: str, value: str) -> tuple[str, str] | None:
    """What is wrong with the value of one of SHARED_KEYS, and the remedy."""
    if key == "draft" and value.lower() not in _YES + _NO:
        return f"`draft` cannot be `{value}`", "write `draft: true` or `draft: false`"
    if key == "release" and not _is_day(value):
        return f"`{value}` is no day", "write year, month and day, as in `release: 2027-02-01`"
    if key == "lang" and not is_language(value):
        return f"`{value}` is no language's tag", "write one such as `ja` or `pt-BR`"
    return None


def _is_day(value: str) -> bool:
    try:
        return date.fromisoformat(value).isoformat() == value
    except ValueError:
        return False


def _are_card_numbers(value: str) -> bool:
    words = value.replace(",", " ").split()
    return len(words) == len(set(words) & set(map(str, range(1, limits.CLOZE_NUMBER + 1))))
