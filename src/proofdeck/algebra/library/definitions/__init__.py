"""The standard definitions and laws. Each TOML file beside this one is a topic.

A file has `[defaults]` for its definitions, the `[roles]` that their symbols play, and then one
table for each definition, whose keys are the fields of `Definition`. A definition may amend roles.
A project's own file is one more topic, and wins over the others.
"""

import tomllib
from collections.abc import Callable, Mapping, Sequence
from functools import _lru_cache_wrapper, cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

PROJECT = "project"  # the topic of a project's own definitions
_T = TypeVar("_T")


class Role(NamedTuple):
    """What a symbol of a form stands for, and the letters that authors give it."""

    symbol: str
    letters: str = ""  # usual ones, besides `symbol`; `\hat` is any with a hat
    rarer: str = ""  # ones that it has only if no other role has a better claim
    reserved: str = ""  # ones that can play no other role
    is_closed: bool = False  # whether no other letter can play it
    words: str = ""  # that introduce it in a question, as in "rate $r$"
    # real, positive, probability, bit, count (from 0), natural, distribution or covariance
    kind: str = "real"
    between: Sequence[float] = ()  # where it is sampled, if not all over its kind
    axes: str = ""  # of a vector or matrix: `n` counts samples, and `d` features
    varies: bool = False  # whether a sum with no index runs over it
    counts: str = ""  # the axis whose length it is
    means: str = ""  # its value in terms of other roles
    unit: str = ""  # makes it a quantity, which is positive and closed unless it says otherwise
    values: Sequence[str] = ()  # that a constant is usually given, in that unit


class Definition(NamedTuple):
    name: str
    topic: str
    roles: Mapping[str, Role]
    forms: Sequence[str]  # the standard one, then its accepted variants
    tolerated: Sequence[str] = ()  # neither verified nor refuted
    includes: Sequence[str] = ()  # other definitions that also go by this name
    aliases: str = ""  # parted by commas
    needs: str = ""  # a question names it only if it has one of these words too
    context: str = ""  # words that add nothing to the name
    named_by: str = ""  # left sides that name it on any card; `_` is an argument
    written: str = ""  # left sides that it has where the question names it
    arguments: str = ""  # a word for the role of each of the first arguments on the left
    updates: str = ""  # the role that is the old value of the left side
    also: str = ""  # each form may be: summed, averaged, halved, percent, in any `base`
    given: Sequence[str] = ()  # what holds between the roles
    support: str = ""  # outside of which a density is 0
    unit: str = ""  # of its value

    @property
    def names(self) -> list[str]:
        return [self.name, *filter(None, map(str.strip, self.aliases.split(",")))]


class _Project:
    text = ""
    caches: list["_lru_cache_wrapper[Any]"] = []  # noqa: RUF012


def per_library(function: Callable[..., _T]) -> Callable[..., _T]:
    """Caches what is worked out from the definitions, until a project brings others."""
    _Project.caches.append(cached := cache(function))
    return cached


def adopt(text: str) -> None:
    """Makes this the text of the project's file."""
    if text != _Project.text:
        _Project.text = text
        for cached in _Project.caches:
            cached.cache_clear()


@per_library
def definitions() -> dict[str, Definition]:
    return {record.name: record for record in (*_built_in(), *read_topic(PROJECT, _Project.text))}


@cache
def _built_in() -> list[Definition]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return [one for file in files for one in read_topic(file.stem, file.read_text("utf-8"))]


def read_topic(topic: str, text: str) -> list[Definition]:
    """Raises ValueError, with the reason, if the text is no topic."""
    tables = tomllib.loads(text)
    defaults, usual = tables.pop("defaults", {}), _roles(tables.pop("roles", {}), {})
    found = []
    for name, table in tables.items():
        fields = _checked(Definition, name, defaults) | _checked(Definition, name, table)
        if not fields.get("forms"):
            raise ValueError(f"`{name}` has no `forms`")
        roles = _roles(table.get("roles", {}), usual)
        fields |= {"name": name, "topic": topic, "roles": roles}
        found.append(Definition(**fields))
    return found


def _roles(tables: dict[str, Any], earlier: dict[str, Role]) -> dict[str, Role]:
    found = dict(earlier)
    for symbol, table in tables.items():
        fields = _checked(Role, symbol, table)
        new = Role(symbol, kind="positive", is_closed=True) if "unit" in fields else Role(symbol)
        found[symbol] = earlier.get(symbol, new)._replace(**fields)
    return found


def _checked(record: type[Role] | type[Definition], name: str, table: object) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ValueError(f"`{name}` has to be a table")
    samples: dict[str, Any] = record._field_defaults | (
        {"forms": (), "roles": {}} if record is Definition else {}
    )
    for key, value in table.items():
        if key not in samples:
            raise ValueError(f"`{name}` has the unknown key `{key}`")
        kind = list if samples[key] == () else type(samples[key])
        members = value if isinstance(value, list) and key != "between" else ()
        if not isinstance(value, kind) or not all(isinstance(one, str) for one in members):
            noun = {list: "a list of strings", str: "a string", bool: "true or false"}
            raise ValueError(f"`{key}` of `{name}` has to be {noun.get(kind, 'a table')}")
    return table
