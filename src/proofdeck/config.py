"""deck.toml."""

import re
import tomllib
import unicodedata
from typing import Any, NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode, unix_lines
from proofdeck.tex.macros import Macro, Macros, from_config

CONFIG_FILE = "deck.toml"
CONTENT_FOLDER = "content"

_EXAMPLES = {
    "id": 'id = "my-deck-7f3a"',
    "name": 'name = "My Deck"',
    "check": "check = true",
    "macros": "a [macros] table, with lines such as R = '\\mathbb{R}'",
}
_TYPES = {"id": str, "name": str, "check": bool, "macros": dict}
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_NOT_IN_NAMES = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class Config(NamedTuple):
    id: str
    name: str
    check: bool
    macros: Macros
    cards_folder: str = ""  # "content", or "" where the cards are under the root


def deck_name(top: str, *levels: str) -> str:
    """A full name as Anki keeps it. The top deck's name is not repeated below it."""
    above, below = _levels(top), _levels("::".join(levels))
    repeated = "::".join(below[: len(above)]).casefold() == "::".join(above).casefold()
    return "::".join(above + below[len(above) if repeated else 0 :])


def _levels(name: str) -> list[str]:
    name = unicodedata.normalize("NFC", _NOT_IN_NAMES.sub(" ", name))
    return [level for part in name.split("::") if (level := part.strip().strip(":").strip())]


def config_text(deck_id: str, name: str) -> str:
    import json

    return (
        f"id = {json.dumps(deck_id)}  # part of every card's identity in Anki: never change it\n"
        f"name = {json.dumps(name, ensure_ascii=False)}\n"
    )


def read_config(data: bytes) -> Config:
    """Raises InputError with every fault that the file has."""
    text = unix_lines(decode(data, CONFIG_FILE)).replace("\xa0", " ")  # as pasted from a page
    table = _parse(text)
    problems = []
    for key, value in table.items():
        if key not in _TYPES:
            hint = f"the settings are {', '.join(_TYPES)}"
            problems.append(_problem(text, key, f"`{key}` is no setting", hint))
        elif not isinstance(value, _TYPES[key]) or (isinstance(value, str) and not _levels(value)):
            message = f"`{key}` cannot have this value"
            problems.append(_problem(text, key, message, f"write it like {_EXAMPLES[key]}"))
    if "id" not in table:
        hint = f"add a line such as {_EXAMPLES['id']} at the top, and never change it"
        problems.append(_problem(text, "id", "the deck has no `id`", hint))
    macros = {}
    for name, body in table["macros"].items() if isinstance(table.get("macros"), dict) else ():
        try:
            macros[name.removeprefix("\\")] = _macro(name, body)
        except ValueError as error:
            hint = "write a macro in single quotes: norm = '\\lVert #1 \\rVert'"
            if name in _TYPES:
                hint = f"if you meant the deck's `{name}`, move this line above [macros]"
            problems.append(_problem(text, name, f"macro `{name}`: {error}", hint))
    if problems:
        raise InputError(*problems)
    name = deck_name(table.get("name", table["id"]))
    return Config(table["id"], name, table.get("check", False), macros)


def _parse(text: str) -> dict[str, Any]:
    span, limit = Span(CONFIG_FILE), limits.SETTINGS_CHARACTERS
    if len(text) > limit:
        raise InputError(limits.exceeded(span, "this file", limit, "characters", ""))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        if (position := _POSITION.search(str(error))) and position[1]:
            span = Span(CONFIG_FILE, int(position[1]), int(position[2]))
        message = f"this is not valid TOML: {_POSITION.sub('', str(error))}"
        hint = "put text in straight quotes, name = \"My Deck\", and TeX in single ones, '\\alpha'"
        raise InputError(Diagnostic("config", span, message, hint)) from None


def _macro(name: str, body: object) -> Macro:
    if not isinstance(body, str):
        raise ValueError("its value must be text")
    return from_config(name.removeprefix("\\"), body)


def _problem(text: str, key: str, message: str, hint: str) -> Diagnostic:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["']?[ \t]*[=\]]""", text, re.MULTILINE)
    span = Span(CONFIG_FILE).advanced(text, found.start() if found else 0)
    return Diagnostic("config", span, message, hint)
