"""Reads distributions and independence, and finds the symbols that are random."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, pairwise, product

from proofdeck.algebra.context.context import Context, Independence, Premise, tokens_in
from proofdeck.algebra.context.densities import (
    DENSITY_LETTERS,
    capital_of,
    define_density,
    factorisation,
    is_density_call,
    laws_by_formula,
    note_densities,
)
from proofdeck.algebra.context.laws import (
    INDEPENDENT,
    Stated,
    as_density,
    conventions_of,
    listed_family,
    parse_law,
    read_law,
    renaming,
    unnamed_letter,
)
from proofdeck.algebra.context.types import Type, read_declaration
from proofdeck.algebra.context.usage import is_capital
from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.library.distributions import (
    DISTRIBUTIONS,
    MULTIVARIATES,
    RECORDS,
    VARIANTS,
    is_discrete,
)
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, label, names_in, stem

_BARS = (r"\mid", "|")
_VARIABLES = set("TUVWXYZ")
# Where one convention is near universal: the letters that settle it, and those that unsettle it.
_LETTERS_OF = {
    "normal": ((), (r"\sigma", "s")),
    "exponential": ((r"\lambda",), (r"\theta", r"\beta")),
    "gamma": ((r"\lambda",), (r"\theta",)),
}


def assume_random(context: Context, line: int, chain: Chain) -> bool:
    """Takes a premise that states a distribution or an independence."""
    relations = [relation.text for relation in chain.relations]
    if set(relations) == {r"\perp"}:
        assume_orthogonal(context, line, chain)
    elif relations == [r"\sim"]:
        _assume_laws(context, line, chain)
    elif (
        relations == ["="] and chain.sides[0] and chain.sides[0][0].text in (*DENSITY_LETTERS, "F")
    ):
        left, right = map(context.parse, chain.sides)
        if _is_part_of_model(context, left, right):
            _assume_law(context, left.args[1], Premise(right, line))
            return True
        if not (fact := factorisation(context, left, right)):
            return define_density(context, line, left, right)
        _make_random(context, *fact.given, *(name for group in fact.groups for name in group))
        context.independences.append(fact)
        context.heads.pop(label(left.args[0]), None)
    else:
        return relations == ["="] and renaming(chain) is not None
    return True


def _is_part_of_model(context: Context, left: Syntax, right: Syntax) -> bool:
    """Whether it is p(θ) = Beta(θ | a, b), beside a line with `\\sim` that has θ in it."""
    found = as_density(context, right) if is_density_call(left) else None
    if not found or found[0] != left.args[1] or not label(found[0]):
        return False
    stated = (chain for _, chain in context.givens if chain.relations[0].text == r"\sim")
    return any(t.text == label(found[0]) for chain in stated for t in walk(chain.sides[1]))


def _make_random(context: Context, *names: str) -> None:
    for name in names:
        context.types[name] = context.types.get(name, Type())._replace(is_random=True)


def subject_and_given(context: Context, tokens: Tokens) -> tuple[Syntax, tuple[Syntax, ...]]:
    """The two sides of the bar in `X | Y = y \\sim …`."""
    if len(tokens) == 1 and tokens[0].text in ("()", "[]"):
        tokens = tokens[0].parts[0]
    bars = [n for n, token in enumerate(tokens) if token.is_op(*_BARS)]
    if len(bars) != 1:
        return context.parse(tokens), ()
    return context.parse(tokens[: bars[0]]), context.parse(tokens[bars[0] + 1 :]).bare().items()


def _assume_laws(context: Context, line: int, chain: Chain) -> None:
    subject, given = subject_and_given(context, chain.sides[0])
    law = parse_law(context, chain.sides[1])
    for item in given:
        if (item.op, item.text) == (Node.CHAIN, "=") and label(item.args[1]):
            law = law.replaced({label(item.args[1]): item.args[0]})
        elif item.op == Node.CHAIN or context.types.get(label(item), Type()).domain == "event":
            raise Unreadable("a distribution given an event is beyond the checker", item.at)
    items = subject.items()
    written = split(tokens_in(context.lines[line]), Tok.RELATION)[0] if line >= 0 else ()
    if (
        any(token.is_op(r"\dots") for token in written)
        and written[-len(chain.sides[0]) :] == chain.sides[0]
    ):
        items = context.parse(written).items()  # a statement keeps only the last of X_1, …, X_n
    if listed := listed_family(items):
        name, last = listed
        items = (Syntax(Node.SUB, (items[0].args[0], Syntax(Node.NAME, text="i")), "i"),)
        kind = context.types.get(name, Type())
        context.types[name] = kind._replace(lengths=kind.lengths or (last,))
        context.usage.counters |= names_in(last)
    items = tuple(item for item in items if item.op != Node.DOTS)
    for item in items:
        _assume_law(context, item, Premise(law, line))
    words = (*chain.relations[0].parts, chain.sides[1])
    if len(items) > 1 and any(INDEPENDENT.search(spell(part)) for part in words):
        names = (stem(item) if _is_member(context, item) else label(item) for item in items)
        context.independences.append(Independence(tuple((name,) for name in names), ()))


def _is_member(context: Context, item: Syntax) -> bool:
    return item.op in (Node.SUB, Node.UPPER) and label(item.args[1]) in context.usage.counters


def _assume_law(context: Context, item: Syntax, law: Premise) -> None:
    is_member = _is_member(context, item)
    name = label(item.args[0] if is_member else item)
    if not name:
        raise Unreadable("only a single symbol can be given a distribution", item.at)
    context.laws[name] = law
    _make_random(context, name)
    kind = context.types[name]
    if is_member or kind.lengths:
        context.law_indices[name] = label(item.args[1]) if is_member else "i"
    _take_shape(context, name, law, is_member)


def _take_shape(context: Context, name: str, law: Premise, is_member: bool) -> None:
    kind = context.types[name]
    with suppress(Unreadable):
        stated = read_law(context, law.condition)
        if stated and not kind.shape and (size := _size_of(context, stated)):
            is_whole = kind.lengths and not is_member  # the sequence is the vector
            context.types[name] = kind._replace(
                shape=(size, UNIT), lengths=() if is_whole else kind.lengths
            )
            context.law_indices.pop(name if is_whole else "", None)


def _size_of(context: Context, law: Stated) -> Syntax | None:
    """That of a random vector, as its parameters show it."""
    if law.name == "categorical":
        return None
    for node in law.arguments[-1:] if law.name in MULTIVARIATES else law.arguments:
        items = node.bare().items()
        if law.name in MULTIVARIATES and items[1:]:
            listed = listed_family(items)
            return listed[1] if listed else Syntax(Node.NUMBER, text=str(len(items)))
        if node.op == Node.MATRIX:
            return Syntax(Node.NUMBER, text=str(len(node.args)))
        kind = context.types.get(label(node), Type())
        sizes = (
            kind.lengths
            if law.name in MULTIVARIATES and kind.lengths
            else _plain_shape(context, node)
        )
        if sizes:
            return sizes[0]
    return None


def _plain_shape(context: Context, node: Syntax) -> tuple[Syntax, ...]:
    """That of the first matrix of `μ`, `σ²V` or `Xw + b`, unless a row may make it a number."""
    node = node.args[0] if node.op == Node.ADD else node
    factors = node.args if node.op == Node.MUL else (node,)
    bases = [f.args[0] if f.op == Node.POW and f.args[1].text != "T" else f for f in factors]
    shapes = [context.types.get(label(base), Type()).shape for base in bases]
    is_plain = all(
        base.op in (Node.NAME, Node.NUMBER) or shape
        for base, shape in zip(bases, shapes, strict=True)
    )
    return next(filter(None, shapes), ()) if is_plain else ()


def assume_orthogonal(context: Context, line: int, chain: Chain) -> None:
    last, *given = split(chain.sides[-1], Tok.OP, r"\mid", "|")
    sides = [context.parse(side).bare() for side in (*chain.sides[:-1], last, *given)]
    groups = tuple(tuple(label(item) for item in side.items()) for side in sides)
    if any(k.shape and not k.is_random for n, k in context.types.items() if n in groups[0]):
        zero = Syntax(Node.NUMBER, text="0")
        for left, right in combinations(sides[: len(chain.sides)], 2):
            for pair in product(left.items(), right.items()):
                inner = Syntax(Node.INNER, (Syntax(Node.LIST, pair),))
                context.premises.append(Premise(Syntax(Node.CHAIN, (inner, zero), "="), line))
        return
    members = [item for side in sides[: len(chain.sides)] for item in side.items()]
    if all(_is_member(context, item) for item in members):
        stems = tuple(dict.fromkeys(map(stem, members)))
        if context.types.get(stems[0], Type()).domain != "event":
            # Of two sequences, it is said of each as a whole. Of one, `settle_laws` reads it.
            if not stems[1:] and not _is_for_all_pairs(context, line, members):
                raise Unreadable(
                    "independence of only some members is beyond the checker", sides[0].at
                )
            is_paired = bool(stems[1:]) and len({item.args[1] for item in members}) == 1
            own = (
                (name, *group[:is_paired])
                for name, group in zip(stems * 2, groups[: len(chain.sides)], strict=False)
            )
            groups = (
                *own,
                *groups[len(chain.sides) :],
            )
    if not all(name for group in groups for name in group):
        raise Unreadable("only symbols can be independent", sides[0].at, "name each one")
    for name in (name for group in groups for name in group):
        if context.types.get(name, Type()).domain != "event":
            context.types[name] = context.types.get(name, Type())._replace(is_random=True)
    count = len(chain.sides)
    context.independences.append(Independence(groups[:count], groups[count] if given else ()))


def _is_for_all_pairs(context: Context, line: int, members: list[Syntax]) -> bool:
    indices = {label(member.args[1]) for member in members}
    beside = (c for n, c in context.givens if n == line >= 0 and c.relations[0].text != r"\perp")
    return all(set(map(spell, chain.sides)) == indices for chain in beside)


def settle_laws(context: Context) -> None:
    """What can be told of the distributions only once every line is read."""
    note_densities(context)
    laws_by_formula(context)
    for name, law in context.laws.items():  # its parameter may have been given a shape since
        _take_shape(context, name, law, is_member=name in context.law_indices)
    for fact in list(context.independences):
        if len(set(fact.groups)) == 1:  # X_i ⊥ X_j: each member has a distribution of its own
            context.independences.remove(fact)
            (name,), index = fact.groups[0], Syntax(Node.NAME, text="i")
            if fact.given:
                context.errors.append(
                    (0, Unreadable("state this as a distribution of each member"))
                )
            elif name not in context.laws:
                own = Syntax(Node.SUB, (Syntax(Node.NAME, text="F"), index), name)
                context.laws[name], context.law_indices[name] = Premise(own, -1), "i"
    letters = {}
    for name, law in context.laws.items():
        with suppress(Unreadable):
            letters[name] = unnamed_letter(context, law.condition)
    context.usage.bare -= set(letters.values()) & context.usage.applied
    for name, letter in letters.items():
        if letter and name not in context.law_indices and [*letters.values()].count(letter) == 1:
            del context.laws[name]  # it says no more than that it is random
    if context.laws and "I" not in context.usage.bare:  # as in I(σ²)
        context.usage.applied.add("I")
    words = {token.text for token in context.formula}
    for name in context.law_indices:
        has_mean = rf"\bar{{{name}}}" in words and not context.defines(rf"\bar{{{name}}}")
        is_ranked = any(spell(s).startswith("(") for s in context.usage.subscripts.get(name, ()))
        if (has_mean or is_ranked) and not context.types[name].lengths:
            size = Syntax(
                Node.NAME, text="N" if "N" in context.usage.bare and "n" not in words else "n"
            )
            context.types[name] = context.types[name]._replace(lengths=(size,))
            context.assumptions.append(Assumption("length", f"${name}$ has ${size.text}$ members"))


def _in_subscripts(context: Context) -> Iterator[str]:
    """The X and Y of f_{X|Y}(x | y), F_X(x) and M_X(t)."""
    for head in context.usage.bracketed & {*"fFpM"}:
        for script in context.usage.subscripts.get(head, ()):
            names = [token.text for token in script if token.kind == Tok.NAME]
            if set(names) <= _VARIABLES and not any(t.kind == Tok.SCRIPT for t in script):
                yield from (n for n in names if n not in context.types and not context.defines(n))


def guess_random(context: Context) -> dict[str, Type]:
    """Capitals in an E[…] or P(…) that would otherwise hold nothing random."""
    settle_laws(context)
    guessed = dict.fromkeys(_in_subscripts(context), Type(is_random=True))
    for statistic, inside in context.usage.statistics:
        names = _labels(inside)
        if any(
            context.is_random(n) or context.is_random(b) or context.defines(b) for n, b in names
        ):
            continue
        has_capital = statistic == "P" or any(
            is_capital(b) and b not in vocabulary.STATISTICS for _, b in names
        )
        is_event = statistic == "P" and not any(t.kind == Tok.RELATION for t in inside)
        for name, base in names:
            is_free = context.declared.isdisjoint((name, base))
            kind = context.types.get(name) or context.types.get(base, Type())
            is_operator = base in context.usage.bracketed and base in vocabulary.STATISTICS
            is_likely = is_capital(base) or (base.startswith(r"\hat") and not has_capital)
            if is_likely and is_free and not is_operator and not context.is_size(base):
                guessed[name] = Type("event") if is_event else kind._replace(is_random=True)
    return guessed


def _labels(tokens: Tokens) -> list[tuple[str, str]]:
    """Each letter in the tokens, with and without a number as its subscript."""
    found = []
    rows = [tokens]
    for row in rows:
        for before, token in pairwise((Token(Tok.END), *row)):
            is_label = token.text == "^" or (
                token.text == "_" and before.text in vocabulary.STATISTICS
            )
            rows += () if is_label else token.parts
    for token, after in (pair for row in rows for pair in pairwise((*row, Token(Tok.END)))):
        if token.kind == Tok.NAME:
            script = spell(after.parts[0]) if after.text == "_" else ""
            found.append((f"{token.text}_{script}" if script.isdigit() else token.text, token.text))
    return found


def _stated_in(context: Context, node: Syntax) -> Stated | None:
    is_law = any(node is law.condition for law in context.laws.values())
    if not is_law and node.op not in (Node.CALL, Node.MUL):
        return None
    with suppress(Unreadable):
        found = as_density(context, node)
        is_named = is_law or node.op == Node.CALL or node.args[1].text == "{}"
        return found[1] if found else read_law(context, node, is_law) if is_named else None
    return None


def whole_in_distributions(context: Context, node: Syntax) -> Iterator[tuple[Syntax, str]]:
    """The n of Bin(n, p), and the k of P(X = k) for an X that counts, each with its domain."""
    if stated := _stated_in(context, node):
        record = RECORDS[stated.name]
        named = zip(record.parameters, stated.arguments, strict=True)
        yield from ((value, record.whole[name]) for name, value in named if name in record.whole)
        if is_discrete(stated.name) and (found := as_density(context, node)):
            yield found[0], "count"
    if not context.laws or node.op not in (Node.CHAIN, Node.CALL):
        return
    laws = ((name, _stated_in(context, law.condition)) for name, law in context.laws.items())
    counting = {name for name, stated in laws if stated and is_discrete(stated.name)}

    def counts(side: Syntax) -> bool:
        parts = (
            side.args if side.op == Node.ADD else (side.args[0] if side.op == Node.SUM else side,)
        )
        return all(stem(part) in counting for part in parts)

    if node.op == Node.CHAIN and any(map(counts, node.args)):
        yield from ((side, "count") for side in node.args if not counts(side))
    elif node.op == Node.CALL and counting and stem(node.args[0]) in ("f", "p", "F"):
        own = (capital_of(label(item)) for item in node.arguments())
        for item, name in zip(node.arguments(), own, strict=True):
            if name in counting or (counting == set(context.laws) and item is node.args[1]):
                yield item, "count"


def random_conventions(context: Context, nodes: list[Syntax]) -> Iterator[Assumption]:
    """What is assumed of the random variables and distributions that the formula uses."""
    claimed = []
    for relation, after in pairwise(context.formula):
        with suppress(Unreadable, IndexError):
            if relation.text == r"\sim":
                place = context.formula.index(after, context.formula.index(relation))
                claimed.append(
                    read_law(context, parse_law(context, (after, context.formula[place + 1])))
                )
    used = [s for s in (*(_stated_in(context, node) for node in nodes), *claimed) if s]
    for stated in used:
        if stated.name in DISTRIBUTIONS and stated.name not in conventions_of(context):
            yield from _parametrisation(stated)
    names = {label(node) for node in nodes}
    kinds = {n: k for n, k in context.types.items() if k.is_random and n not in context.laws}
    heads = {stem(node.args[0]) for node in nodes if node.op == Node.CALL}
    has_moments = any(vocabulary.STATISTICS.get(head, "P") != "P" for head in heads)
    is_information = heads & {"H", r"\mathbb{H}", "I", "KL", "D"} and (context.laws or kinds)
    if (
        is_information
        and not any(t.text in ("log", "ln", "lg") for t in context.formula)
        and not context.bases
    ):
        bits = Rival(
            "information is in bits", Guards.REFUTATION, (Line("given", r"\log x = \log_2 x"),)
        )
        has_number = any(t.kind == Tok.NUMBER and t.text != "0" for t in context.formula)
        yield from [Assumption("unit", "information is in nats", (bits,))] * has_number
    if has_moments and names & set(kinds):
        yield Assumption("moments", "the means that it uses are finite")
    if has_moments and any(_has_heavy_tails(stated.name) for stated in used):
        rival = Rival("the means exist", Guards.LENIENT_REFUTATION, reading=Reading.CONVERGENT)
        yield Assumption("moments", "", (rival,))
    yield from _measures(
        context, nodes, [n for n, kind in kinds.items() if kind.is_discrete is None]
    )


def _has_heavy_tails(name: str) -> bool:
    record = DISTRIBUTIONS.get(VARIANTS[name].base if name in VARIANTS else name)
    return bool(record and (record.has_moment or record.has_generating))


def _parametrisation(stated: Stated) -> Iterator[Assumption]:
    record, last = DISTRIBUTIONS[stated.name], stated.arguments[-1]
    settling, unsettling = _LETTERS_OF.get(stated.name, ((), ()))
    is_square = last == UNIT or any(n.op in (Node.POW, Node.MATRIX) for n in last.walk())
    if not record.convention or (
        stated.name == "normal"
        and (is_square or (not stem(last).islower() and last.op != Node.NUMBER))
    ):
        return
    is_open = stated.name not in _LETTERS_OF or stem(last) in unsettling
    word = next(word for word in record.spellings.split() if word[1:].isalpha())
    rivals = (
        Rival(
            f"the {stated.name} distribution {variant.convention}",
            Guards.REFUTATION if is_open else Guards.LENIENT_REFUTATION,
            (Line("given", rf"\mathrm{{{word}}} = \mathrm{{{variant.spellings}}}"),),
        )
        for variant in VARIANTS.values()
        if variant.base == stated.name and variant.convention and not names_in(last) & {*settling}
    )
    yield Assumption("parameters", record.convention, tuple(rivals))


def _measures(context: Context, nodes: list[Syntax], names: list[str]) -> Iterator[Assumption]:
    """A claim about any variable may have been meant for discrete ones, or for continuous ones."""
    calls = [node for node in nodes if is_density_call(node) and context.is_free(node.args[0])]
    densities = [call for call in calls if stem(call.args[0]) in ("p", "q")]
    values = (label(item) for call in densities for item in call.args[1].items())
    names = names + [
        n for n in dict.fromkeys(values) if n and not {n, capital_of(n)} & {*context.types}
    ]
    events = [n for call in calls for n in call.args[1].walk() if n.op == Node.CHAIN]
    has_cdf = any(node.op == Node.CALL and stem(node.args[0]) == "F" for node in nodes)
    is_null = [token.text for token in context.formula[-2:]] == ["=", "0"]
    is_of_ranges = (events or has_cdf) and (is_null or all(event.text != "=" for event in events))
    starts = (node.args[1] for node in nodes if node.op == Node.SUM and node.args[1].text == "=")
    indices = {start.args[0] for start in starts}
    is_counted = any(side in indices for event in events for side in event.args)
    for word, applies in (
        ("nonnegative integer", is_counted),
        ("discrete", densities),
        ("continuous", is_of_ranges and (has_cdf or is_null or context.mode.is_lenient)),
    ):
        if names and applies:
            listed = ", ".join(f"${name}$" for name in names)
            text = f"{listed} {'take' if names[1:] else 'takes'} {word} values"
            lines = tuple(Line("let", f"{n} : {word} {_description(context, n)}") for n in names)
            yield Assumption("measure", "", (Rival(text, Guards.REFUTATION, lines),))


def _description(context: Context, name: str) -> str:
    """What its `let` line says, or else that it is random."""
    for keyword, tex in (line for line in reversed(context.lines) if isinstance(line, Line)):
        with suppress(Unreadable):
            if keyword == "let" and (kind := read_declaration(tex).get(name)):
                return "random " * (not kind.is_random) + tex.rpartition(":")[2].strip()
    return "random"
