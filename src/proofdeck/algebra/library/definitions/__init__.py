"""The standard definitions. Each TOML file beside this one is a topic.

A file has `[defaults]` for its definitions, the `[roles]` that their symbols play, and then one
table for each definition, whose keys are the fields of `Definition`. A definition may amend roles.
"""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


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

    @property
    def names(self) -> list[str]:
        return [self.name, *filter(None, map(str.strip, self.aliases.split(",")))]


@cache
def definitions() -> dict[str, Definition]:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    return {record.name: record for file in files for record in _read(file)}


def _read(file: Path) -> list[Definition]:
    tables = tomllib.loads(file.read_text(encoding="utf-8"))
    defaults, shared = tables.pop("defaults"), tables.pop("roles")
    usual = _roles(shared, {})
    return [
        Definition(
            **defaults | table | {"roles": _roles(table.get("roles", {}), usual)},
            name=name,
            topic=file.stem,
        )
        for name, table in tables.items()
    ]


def _roles(tables: dict[str, Any], earlier: dict[str, Role]) -> dict[str, Role]:
    return earlier | {
        symbol: earlier.get(symbol, Role(symbol))._replace(**fields)
        for symbol, fields in tables.items()
    }
