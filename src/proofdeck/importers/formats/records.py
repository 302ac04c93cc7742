"""Lists of cards in JSON or YAML. Their keys are read as the names of a table's columns."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any

import yaml

from proofdeck.diagnostics import InputError
from proofdeck.importers.formats import table
from proofdeck.importers.formats.note_types import NOTE_TYPE
from proofdeck.importers.formats.rows import Row
from proofdeck.importers.harvest import DeckPath, Harvest, deck_path
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.from_plain import looks_like_html
from proofdeck.importers.markup.spelling import cleaned
from proofdeck.importers.text_file import Reading, TextFile

SUFFIXES = (".json", ".jsonl", ".yaml", ".yml")
JSON_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*\[\s*")')

_SIDES = ("front", "back", "question", "answer")  # which may hold more than a text
_AS_TYPED: dict[str, Any] = dict.fromkeys(("parse_float", "parse_int", "parse_constant"), str)
_LETTERS = "ABCDEFGH"
_KEY = re.compile(r"""([^\W\d][\w ]{0,40})["']?[ ]*:""")
_RENAMED = {"deckName": "deck", "modelName": "notetype", "sentence": "text"}
_NAMING = re.compile(r"(?i)(?:deck_?)?(?:name|title)|deck|topic|category|chapter")
# Any other key that holds cards is the name of their deck.
_LISTING = re.compile(
    r"(?i)\w*(?:card|note|deck|question|item|entrie|word|term|section|topic|categorie|chapter)s?"
    r"|data|vocab\w*|children|content|quiz|[0-9.]+"
)
_MARKDOWN = re.compile(r"\*\*\w[^*\n]*\*\*|`[^`\n]+`|!\[[^\[\]]*\]\(|```")
_SYNTAX = re.compile(r'"(?:[^"\\\n]*+\\.)++[^"\\\n]*+"|\bnull\b')  # escapes would cut words apart
# In double quotes, `\frac` is a form feed and "rac".
_LOST_BACKSLASH = re.compile(r"[\a\b\f\v\x1b\t\r](?=[a-z])|\n(?=(?:abla|eq?|u|ot|otin)\b)")
_FORMULA = re.compile(r"(\$\$?)[^$]+\1|\\[(\[](?:[^\\]|\\[^()\[\]])*")
_ESCAPES = dict(zip("\a\b\f\v\x1b\t\r\n", "abfvetrn", strict=True))


def lists_cards(file: TextFile) -> bool:
    """Whether several entries have keys such as `front` and `back`, or may have but for damage."""
    try:
        has_keys = _are_sides(set(_KEY.findall(file.text[:50_000])), file.text)
        return has_keys and len(list(_entries(parsed(file), (), []))) > 1
    except InputError:
        return True


def read(file: TextFile, harvest: Harvest) -> Reading:
    data, reading = parsed(file), Reading(syntax=_SYNTAX.findall(file.text))
    found = list(_entries(data, file.deck, reading.syntax))
    reading.is_marked = bool(found)
    if not found:  # no key is known, so the longest list at the top is taken as it is
        values = list(data.values()) if isinstance(data, dict) else []
        longest = max(
            (one for one in [data, *values] if isinstance(one, list)), key=len, default=[]
        )
        if values[1:] and all(isinstance(value, str) for value in values):
            longest = [list(pair) for pair in data.items()]
            harvest.guesses.append("each key is a question, and its value the answer")
        found = [(file.deck, entry) for entry in longest if isinstance(entry, dict | list)]
    reading.syntax += _KEY.findall(json.dumps([entry for _, entry in found], ensure_ascii=False))
    texts = [_text(entry) for _, entry in found]
    if any(_mended(text) != text for text in texts):
        harvest.guesses.append(r"in a formula, the likes of `\f` and `\t` start TeX's commands")
    converter: table.Converter = HtmlConverter(harvest, file.finder())
    if sum(bool(_MARKDOWN.search(text)) for text in texts) >= max(
        1, sum(map(looks_like_html, texts))
    ):
        converter = MarkdownConverter(file, harvest)
        harvest.guesses.append("the cards are written in Markdown")
    records = [(deck, _record(entry, reading.is_marked)) for deck, entry in found]
    filled = [(deck, record) for deck, record in records if "".join(record.values()).strip()]
    harvest.skipped["empty"] += len(records) - len(filled)
    for (deck, keys), group in groupby(filled, lambda one: (one[0], list(one[1]))):
        rows = [Row(1, [cleaned(_mended(text)) for text in one.values()]) for _, one in group]
        table.add_cards(Row(1, keys), rows, deck, converter, harvest, reading)
    return reading


def parsed(file: TextFile) -> Any:
    """Every value is text, as it was typed: `1.10` keeps its zero, and `no` is a word."""
    try:
        if file.suffix in (".yaml", ".yml"):
            room = iter(range(10 * len(file.text)))  # which aliases could multiply without end
            nodes = yaml.compose_all(file.text, yaml.SafeLoader)  # C's has no limit of depth
            documents = [_value(node, room) for node in nodes]
        else:
            documents = list(_json_documents(file.text))
        return documents[0] if len(documents) == 1 else documents
    except json.JSONDecodeError as error:
        line, problem = error.lineno, error.msg
    except yaml.MarkedYAMLError as error:
        line, problem = error.problem_mark.line + 1 if error.problem_mark else 1, str(error.problem)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        line, problem = 1, str(error)
    hint = "correct it there; in double quotes, a backslash is written twice"
    raise file.error(line, "format", f"this cannot be read: {problem}", hint)


def _json_documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_pairs_hook=_mapping, **_AS_TYPED)
    position = 0
    while start := re.compile(r"\S").search(text, position):
        document, position = decoder.raw_decode(text, start.start())
        yield document


def _value(node: yaml.Node, room: Iterator[int]) -> Any:
    if next(room, None) is None:
        raise ValueError("its aliases repeat too much")
    if isinstance(node, yaml.MappingNode):
        return _mapping([(str(key.value), _value(value, room)) for key, value in node.value])
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, room) for item in node.value]
    return None if node.tag.endswith(":null") else node.value


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if mapping.setdefault(key, value) != value:  # a parser would keep only the last
            raise ValueError(f"one entry has {key!r} twice, the second time as {value!r:.60}")
    return mapping


def _entries(data: Any, deck: DeckPath, syntax: list[str]) -> Iterator[tuple[DeckPath, Any]]:
    """Each card, and whatever is in a list with one. What holds them may name their deck."""
    if _is_card(data):
        yield deck, data
    elif isinstance(data, list):
        are_cards = any(map(_is_card, data))
        for item in filter(None, data):
            yield from list(_entries(item, deck, syntax)) or [(deck, item)] * are_cards
    elif isinstance(data, dict):
        names = (text for key, text in data.items() if _NAMING.fullmatch(key))
        name = next((text for text in names if isinstance(text, str)), "")
        deck = (() if "::" in name else deck) + deck_path(name)
        syntax += [name, *data]
        for key, item in data.items():
            is_deck = not (_LISTING.fullmatch(key) or _is_card(item))
            yield from _entries(item, deck + deck_path(key) * is_deck, syntax)


def _are_sides(keys: Iterable[str], text: str) -> bool:
    roles = {table.role_of(_RENAMED.get(key, key)) for key in keys}
    return "question" in roles and ("answer" in roles or "{{c" in text)


def _is_card(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if isinstance(fields := item.get("fields"), list):  # of a note, and not of its type
        return bool(fields) and isinstance(fields[0], str) and "templates" not in item
    own = item | fields if isinstance(fields, dict) else item
    texts = {key: one for key, one in own.items() if isinstance(one, str) or key in _SIDES}
    return "question" in texts or _are_sides(texts, str(texts))


def _record(entry: Any, has_known_keys: bool) -> dict[str, str]:
    """With one text for each column."""
    record: dict[str, str] = {}
    for key, value in (entry if isinstance(entry, dict) else {"fields": entry}).items():
        texts = [_text(one) for one in (value if isinstance(value, list) else [value])]
        if key == "fields" and isinstance(value, dict):
            record |= _record(value, False)
        elif key == "fields":
            names = ["Front", "Back", *(f"Field {n + 1}" for n in range(2, len(texts)))]
            record |= zip(names, texts, strict=False)
        elif key in ("options", "choices") and 1 < len(texts) <= len(_LETTERS):
            record |= {f"Option {_LETTERS[place]}": text for place, text in enumerate(texts)}
        elif key in ("type", "kind", "model") and NOTE_TYPE.match(_text(value)):
            record["notetype"] = _text(value)
        elif table.role_of(key) == "tags" and isinstance(value, list):
            record[key] = ",".join([*texts, ""])
        else:
            record[_RENAMED.get(key, key)] = _text(value)
    has_answer = "answer" in map(table.role_of, record)
    return record | {"Back": ""} if has_known_keys and not has_answer else record


def _text(value: Any) -> str:
    if isinstance(value, dict):
        texts = {key: text for key, one in value.items() if (text := _text(one))}
        return "\n".join(text if key == "text" else f"{key}: {text}" for key, text in texts.items())
    if isinstance(value, list):
        return "\n".join("• " * bool(value[1:]) + _text(one) for one in value)
    text = json.dumps(value) if isinstance(value, bool) else str(value or "")
    return text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair


def _mended(text: str) -> str:
    restored = partial(_LOST_BACKSLASH.sub, lambda control: "\\" + _ESCAPES[control[0]])
    return _FORMULA.sub(lambda formula: restored(formula[0]), text)
