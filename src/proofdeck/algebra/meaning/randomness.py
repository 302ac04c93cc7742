"""Reads distributions and independence, and finds the symbols that are random."""

from itertools import combinations, pairwise, product

from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.setting import (
    Independence,
    Premise,
    Setting,
)
from proofdeck.algebra.meaning.usage import is_capital
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.statements import Chain
from proofdeck.algebra.reading.syntax import UNIT, Syntax, label, stem
from proofdeck.algebra.reading.tokens import Token, Tokens, spell, split, walk


def assume_law(setting: Setting, item: Syntax, law: Premise) -> None:
    is_family = item.op == "sub" and label(item.args[1]) in setting.usage.counters
    name = stem(item) if is_family else label(item)
    if item.op == "dots":
        return
    if not name:
        raise Unreadable("only a single symbol can be given a distribution", item.at)
    setting.laws[name] = law
    if is_family:
        setting.law_indices[name] = label(item.args[1])
    spread = law.condition.arguments()[-1] if law.condition.op == "call" else law.condition
    if spread.op == "pow" and spread.args[1].text == "2" and label(spread.args[0]):
        setting.kinds.setdefault(label(spread.args[0]), Kind("positive"))  # a standard deviation
    sizes = (_plain_shape(setting, argument) for argument in law.condition.arguments()[:2])
    shape = next(((size[0], UNIT) for size in sizes if size and not is_family), ())
    setting.kinds[name] = setting.kinds.get(name, Kind())._replace(is_random=True)
    if shape and not setting.kinds[name].shape:  # a vector, since its mean is one
        setting.kinds[name] = setting.kinds[name]._replace(shape=shape)


def _plain_shape(setting: Setting, node: Syntax) -> tuple[Syntax, ...]:
    """That of the first factor of `μ` or `Xw + b`, if every factor is a declared matrix."""
    node = node.args[0] if node.op == "add" else node
    factors = node.args if node.op == "mul" else (node,)
    shapes = [setting.kinds.get(label(factor), Kind()).shape for factor in factors]
    return shapes[0] if all(shapes) else ()


def assume_orthogonal(setting: Setting, line: int, chain: Chain) -> None:
    last, *given = split(chain.sides[-1], "op", r"\mid", "|")
    sides = [setting.parse(side).bare() for side in (*chain.sides[:-1], last, *given)]
    groups = tuple(tuple(label(item) for item in side.items()) for side in sides)
    if any(k.shape and not k.is_random for n, k in setting.kinds.items() if n in groups[0]):
        zero = Syntax("number", text="0")
        for left, right in combinations(sides[: len(chain.sides)], 2):
            for pair in product(left.items(), right.items()):
                inner = Syntax("inner", (Syntax("list", pair),))
                setting.premises.append(Premise(Syntax("chain", (inner, zero), "="), line))
        return
    if not all(name for group in groups for name in group):
        raise Unreadable("only symbols can be independent", sides[0].at, "name each one")
    for name in (name for group in groups for name in group):
        if setting.kinds.get(name, Kind()).domain != "event":
            setting.kinds[name] = setting.kinds.get(name, Kind())._replace(is_random=True)
    count = len(chain.sides)
    setting.independences.append(Independence(groups[:count], groups[count] if given else ()))


def guess_random(setting: Setting) -> None:
    """Capitals in an E[…] or P(…) that would otherwise hold nothing random."""
    guessed: dict[str, Kind] = {}
    for statistic, inside in setting.usage.statistics:
        names = _labels(inside)
        if any(
            setting.is_random(n) or setting.is_random(b) or setting.defines(b) for n, b in names
        ):
            continue
        is_event = statistic == "P" and not any(t.kind == "relation" for t in inside)
        for name, base in names:
            is_free = name not in setting.kinds and base not in setting.kinds
            is_operator = base in setting.usage.bracketed and base in words.STATISTICS
            if is_capital(base) and is_free and not is_operator and not setting.is_size(base):
                guessed[name] = Kind("event") if is_event else Kind(is_random=True)
    setting.kinds |= guessed


def _labels(tokens: Tokens) -> list[tuple[str, str]]:
    """Each letter in the tokens, with and without a number as its subscript."""
    found = []
    rows = [tokens, *(part for t in walk(tokens) if t.text != "^" for part in t.parts)]
    for token, after in (pair for row in rows for pair in pairwise((*row, Token("")))):
        if token.kind == "name":
            script = spell(after.parts[0]) if after.text == "_" else ""
            found.append((f"{token.text}_{script}" if script.isdigit() else token.text, token.text))
    return found
