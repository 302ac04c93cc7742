"""deck.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, InputError, Span
from proofdeck.files import decode, encode_like, unix_lines
from proofdeck.tex.macros import Macro, Macros, from_config

CONFIG_FILE = "deck.toml"
DEFINITIONS_FILE = "definitions.toml"
CONTENT_FOLDER = "content"

# tomllib takes quadratic time and memory over one.
_KEY_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
LONG_KEY = re.compile(
    rf"(?:^|[\[{{,])(?:{_KEY_PART}\.){{{limits.SETTINGS_KEY_PARTS}}}", re.MULTILINE
)
_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_NOT_IN_NAMES = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_CARDS_OPENING = re.compile(r"""(?:^|(?<=\r))[ \t\xa0"']*cards[ \t\xa0"']*=\s*\[""", re.MULTILINE)
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:-[A-Za-z0-9]{1,8})*")
_REPOSITORY = re.compile(r"https?://[\w.-]+(?::\d+)?(?:/[\w.~%+-]+){2,}/?", re.ASCII)


class Config(NamedTuple):
    id: str
    name: str
    check: bool | str | None  # None where it is left out
    macros: Macros
    cards_folder: str = ""  # "content", or "" where the cards are under the root
    lang: str = ""
    cards: tuple[str, ...] = ()  # the deck's files and folders, if not all of `cards_folder`
    style: str | bool = ""  # the sheet's path; False if the deck is meant to have none
    repository: str = ""
    options: tuple[tuple[str, float], ...] = ()


def is_language(value: object) -> bool:
    """Whether it has the form of a language tag, such as `ja` or `pt-BR`."""
    return isinstance(value, str) and bool(_LANGUAGE.fullmatch(value))


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(_levels(value))


def _is_check_level(value: object) -> bool:
    return isinstance(value, bool) or value == "answers"


def _is_path_list(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(_is_inner_path, value))


def _is_inner_path(value: object) -> bool:
    if not isinstance(value, str) or _NOT_IN_NAMES.search(value):
        return False
    path = PureWindowsPath(value)  # which takes either slash
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def _is_style(value: object) -> bool:
    return value is False or (_is_inner_path(value) and str(value).lower().endswith(".css"))


def _is_daily_limit(value: object) -> bool:
    return type(value) is int and 0 <= value <= 9999


_Rules = dict[str, tuple[Callable[[object], bool], str]]  # what each key accepts, and an example
_OPTIONS: _Rules = {
    "new_per_day": (_is_daily_limit, "new_per_day = 15, from 0 to 9999"),
    "reviews_per_day": (_is_daily_limit, "reviews_per_day = 150, from 0 to 9999"),
    "retention": (
        lambda value: isinstance(value, float) and 0.7 <= value <= 0.99,
        "retention = 0.9, from 0.7 to 0.99",
    ),
}
_SETTINGS: _Rules = {
    "id": (lambda _: True, ""),  # which has a message of its own
    "name": (_is_name, 'name = "My Deck"'),
    "check": (_is_check_level, 'check = true, check = false or check = "answers"'),
    "lang": (is_language, 'lang = "ja" or lang = "pt-BR"'),
    "cards": (_is_path_list, 'cards = ["week-1.md", "a-folder"], with paths inside the project'),
    "style": (_is_style, 'style = "style.css", with a path inside the project'),
    "repository": (
        lambda value: isinstance(value, str) and bool(_REPOSITORY.fullmatch(value)),
        'repository = "https://github.com/OWNER/REPOSITORY"',
    ),
    "options": (
        lambda value: isinstance(value, dict),
        "an [options] table, with lines such as new_per_day = 15",
    ),
    "macros": (
        lambda value: isinstance(value, dict),
        "a [macros] table, with lines such as R = '\\mathbb{R}'",
    ),
}


def deck_name(top: str, *levels: str) -> str:
    """A full name as Anki keeps it. The top deck's name is not repeated below it."""
    above, below = _levels(top), _levels("::".join(levels))
    repeated = "::".join(below[: len(above)]).casefold() == "::".join(above).casefold()
    return "::".join(above + below[len(above) if repeated else 0 :])


def _levels(name: str) -> list[str]:
    name = unicodedata.normalize("NFC", _NOT_IN_NAMES.sub(" ", name))
    return [level for part in name.split("::") if (level := part.strip().strip(":").strip())]


def config_text(deck_id: str, name: str, cards: Sequence[str] = ()) -> str:
    return (
        f"id = {_quoted(deck_id)}  # part of every card's identity in Anki: never change it\n"
        f"name = {_quoted(name)}\n"
    ) + (f"cards = [{_quoted(*cards)}]  # nothing else here is in the deck\n" if cards else "")


def with_cards(data: bytes, paths: Sequence[str]) -> bytes:
    """A deck.toml with more paths at the start of its `cards`, and otherwise as it was."""
    text = decode(data, CONFIG_FILE)
    longer = _CARDS_OPENING.sub(lambda found: f"{found[0]}{_quoted(*paths)}, ", text, count=1)
    return encode_like(data, longer)


def _quoted(*texts: str) -> str:
    import json

    return ", ".join(json.dumps(text, ensure_ascii=False) for text in texts)


def read_config(data: bytes, earlier_id: Callable[[], str] = str) -> Config:
    """Raises InputError with every fault that the file has."""
    text = unix_lines(decode(data, CONFIG_FILE)).replace("\xa0", " ")  # as pasted from a page
    table = _parse(text)
    options = table["options"] if isinstance(table.get("options"), dict) else {}
    problems = [
        *_faults(text, table, _SETTINGS, "setting"),
        *_faults(text, options, _OPTIONS, "option"),
    ]
    if not _is_name(table.get("id")):
        hint = (
            f"put its line back at the top: {config_text(known, '').splitlines()[0]}"
            if (known := earlier_id())
            else "if it was ever built, put the old line back, since another id doubles every"
            " card in Anki; it is in the file proofdeck.json inside each package. A new deck may"
            ' have any word of its own, as `id = "…"`'
        )
        problems.append(
            _problem(
                text,
                "id",
                "the deck has no `id` in quotes" if "id" in table else "the deck has no `id`",
                hint,
            )
        )
    macros = {}
    for name, body in table["macros"].items() if isinstance(table.get("macros"), dict) else ():
        try:
            macros[name.removeprefix("\\")] = _macro(name, body)
        except ValueError as error:
            hint = "write a macro in single quotes: norm = '\\lVert #1 \\rVert'"
            if name in _SETTINGS:
                hint = f"if you meant the deck's `{name}`, move this line above [macros]"
            problems.append(_problem(text, name, f"macro `{name}`: {error}", hint))
    if problems:
        raise InputError(*problems)
    style = table.get("style", "")
    return Config(
        table["id"],
        deck_name(table.get("name", table["id"])),
        table.get("check"),
        macros,
        lang=table.get("lang", ""),
        cards=tuple(PureWindowsPath(path).as_posix() for path in table.get("cards", ())),
        style=style and PureWindowsPath(style).as_posix(),
        repository=table.get("repository", "").removesuffix("/").removesuffix(".git"),
        options=tuple(sorted(options.items())),
    )


def _faults(text: str, table: dict[str, Any], rules: _Rules, noun: str) -> Iterator[Diagnostic]:
    for key, value in table.items():
        if key not in rules:
            hint = f"the {noun}s are {', '.join(rules)}"
            if key in _SETTINGS | _OPTIONS:
                hint = f"move this line {'above' if key in _SETTINGS else 'under'} [options]"
            yield _problem(text, key, f"`{key}` is no {noun}", hint)
        elif not rules[key][0](value):
            message = f"`{key}` cannot have this value"
            yield _problem(text, key, message, f"write it like {rules[key][1]}")


def _parse(text: str) -> dict[str, Any]:
    span, limit = Span(CONFIG_FILE), limits.SETTINGS_CHARACTERS
    if len(text) > limit:
        raise InputError(limits.exceeded(span, "this file", limit, "characters", ""))
    if long_key := LONG_KEY.search(text):
        span, parts = span.advanced(text, long_key.start()), limits.SETTINGS_KEY_PARTS
        raise InputError(limits.exceeded(span, "this dotted key", parts, "parts", ""))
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
    if name in ("style", "repository") and _SETTINGS[name][0](body):
        raise ValueError("its value is no TeX")
    return from_config(name.removeprefix("\\"), body)


def _problem(text: str, key: str, message: str, hint: str) -> Diagnostic:
    found = re.search(rf"""^[ \t\["']*{re.escape(key)}["']?[ \t]*[=\]]""", text, re.MULTILINE)
    span = Span(CONFIG_FILE).advanced(text, found.start() if found else 0)
    return Diagnostic("config", span, message, hint)
