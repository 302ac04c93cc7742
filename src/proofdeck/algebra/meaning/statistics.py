"""E, P, variance, densities and entropies, all in terms of one operator: the expectation."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.degrees import degree
from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning import information, laws, symbols
from proofdeck.algebra.meaning.distributions import NAMES
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, names_in, stem
from proofdeck.algebra.terms import HALF, ONE, TRUE, ZERO, Term, compare, entry, make

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator

_CONSTANT_LETTERS = set("abck")


def known(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    """The value of a call, if its head is something that probability gives a meaning."""
    head, inside, given = node.args
    name, items = stem(head), inside.items()
    is_plain = all(label(i) and not meaning.is_event(i) for i in items)
    if name in words.STATISTICS and (name != "V" or _mentions_random(meaning, inside)):
        if words.STATISTICS[name] != "P":
            return _moment(meaning, node, scope)
        if not (is_plain and _mentions_random(meaning, inside, by_value=True)):
            return _probability(meaning, inside, given, scope)
    arguments = node.arguments()
    if name in NAMES and (len(name) > 1 or given is not NOTHING) and len(arguments) > 1:
        values = [meaning.term(argument, scope) for argument in arguments]
        if name != "Beta" or len(values) > 2:
            if (law := laws.law_of(meaning, head, values[1:])) is None:
                raise Unreadable("a density takes a point, then its parameters", node.at)
            is_flat = law.name.endswith("uniform")
            return law.density_anywhere(values[0]) if is_flat else law.density(values[0])
    if name in ("f", "p", "F", "M") and (owner := _law_owner(meaning, head, inside)):
        return _of_law(meaning, name, owner, meaning.term(inside, scope))
    if words.STATISTICS.get(name, name) in ("p", "P") and is_plain:
        return _joint_density(meaning, node, scope)
    if name in ("H", r"\mathbb{H}", "I") or label(head) in information.DIVERGENCES:
        value = _information(meaning, node, scope)
        if value is not None and information.is_in_bits(meaning.nodes):
            return terms.div(value, terms.function("log", terms.TWO))
        meaning.has_entropy |= value is not None and name in ("H", r"\mathbb{H}")
        return value
    return None


def _mentions_random(meaning: "Elaborator", node: Syntax, by_value: bool = False) -> bool:
    names = names_in(node)
    return any(map(meaning.setting.is_random, names | {n.upper() for n in names if by_value}))


def expect(body: Term) -> Term:
    return make("expect", body, shape=body.shape)


def _conditional(
    meaning: "Elaborator",
    given: Syntax,
    scope: Scope,
    value: Callable[[Callable[[Term], Term]], Term],
) -> Term:
    """Works out `value` with the expectation given an event, or given random variables."""
    if given is NOTHING:
        return value(expect)
    observed: list[tuple[Term, Term]] = []
    tests = []
    for item in given.items():
        if item.op == "chain" or meaning.is_event(item) or not label(item):
            tests.append(meaning.condition(item, scope))
        elif (variable := meaning.term(item, scope)).op == "random":
            observed.append((meaning.shapes.fresh("y", variable.shape), variable))
            tests.append(compare("=", variable, observed[-1][0]))
        elif meaning.setting.is_random(label(item).upper()):
            tests.append(_takes_value(meaning, item, scope))
        else:
            hint = f"add `let {label(item)} : random` or `let {label(item)} : event`"
            raise Unreadable(f"`{label(item)}` is neither random nor an event", item.at, hint)
    weight = terms.indicator(make("and", *tests))

    def mean(body: Term) -> Term:
        if body.op == "cases" and body.args[::2] == (ONE, ZERO):
            joint = terms.indicator(make("and", body.args[1], *tests))
        else:
            joint = terms.mul(weight, body)
        result = terms.div(expect(joint), expect(weight))
        for bound, variable in observed:
            result = make("observed", result, bound, variable, shape=result.shape)
        return result

    return value(mean)


def _probability(meaning: "Elaborator", inside: Syntax, given: Syntax, scope: Scope) -> Term:
    event = terms.indicator(meaning.condition(inside, scope))
    if not any(part.op == "random" for part in terms.walk(event)) and event.free:
        raise Unreadable("nothing here is random", inside.at, "add `let X : random`")
    return _conditional(meaning, given, scope, lambda mean: mean(event))


def _moment(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term:
    head, inside, given = node.args
    statistic, shapes = words.STATISTICS[stem(head)], meaning.shapes
    if head.op == "sub" and head.args[1].text == r"\sim" and statistic == "E" and given is NOTHING:
        variable, law = head.args[1].args
        x = shapes.fresh("x")
        body = meaning.term(inside, {**scope, label(variable): x})
        return laws.stated_law(meaning, law).expectation(body, x)
    if (
        head.op == "sub"
        and (head.args[1].op == "chain" or len(meaning.random_names()) > 1)
        and not meaning.random_names()
        <= {name.upper() for name in names_in(head.args[1])} | names_in(head.args[1])
        and label(head.args[1]) != r"\theta"
    ):
        hint = r"write a conditional expectation, `E[X \mid Y]`"
        raise Unreadable("cannot tell what this subscript averages over", head.at, hint)
    values = [meaning.term(item, scope) for item in inside.items()]
    if not any(part.op == "random" for part in terms.walk(*values)) and not meaning.random_names():
        for name in sorted(names_in(inside) - _CONSTANT_LETTERS - set(meaning.setting.kinds)):
            if name in meaning.variables:
                raise Unreadable(f"`{name}` is not random", inside.at, f"add `let {name} : random`")
    if len(values) > (2 if statistic in ("Cov", "Corr") else 1):
        raise Unreadable(f"`{stem(head)}` cannot take this many arguments", node.at)

    def value(mean: Callable[[Term], Term]) -> Term:
        def covariance(x: Term, y: Term) -> Term:
            together = mean(shapes.product([x, terms.transpose(y)], node.at))
            return terms.sub(together, shapes.product([mean(x), terms.transpose(mean(y))], node.at))

        x, y = values[0], values[-1]
        if statistic == "E":
            return mean(x)
        if statistic == "SD":
            return shapes.power(covariance(x, x), HALF, node.at)
        if statistic == "Corr":
            spread = shapes.scalar(terms.mul(covariance(x, x), covariance(y, y)), node.at, "this")
            return terms.div(covariance(x, y), terms.power(spread, HALF))
        return covariance(x, y)

    return _conditional(meaning, given, scope, value)


def _law_owner(meaning: "Elaborator", head: Syntax, inside: Syntax) -> str:
    name = label(head.args[1]) if head.op == "sub" else label(inside).upper()
    if head.op != "sub" and len(meaning.setting.laws) == 1 and inside.op != "list":
        name = next(iter(meaning.setting.laws))
    return name if name in meaning.setting.laws else ""


def _of_law(meaning: "Elaborator", letter: str, owner: str, x: Term) -> Term:
    """f_X and p_X are the density, F_X the distribution function, M_X the generating function."""
    variable = meaning.term(Syntax("name", text=owner), {})
    if letter == "F":
        return expect(terms.indicator(compare(r"\le", variable, x)))
    if letter == "M":
        return expect(terms.function("exp", terms.mul(x, variable)))
    return make("density", variable, x)


def _takes_value(meaning: "Elaborator", item: Syntax, scope: Scope) -> Term:
    """X = x, for the x of p(x)."""
    name, setting = label(item), meaning.setting
    owner = name if setting.is_random(name) or not setting.is_random(name.upper()) else name.upper()
    key = owner if setting.is_random(owner) else owner + " as a random variable"
    variable = symbols.free(
        meaning, key, setting.kinds[key] if key in setting.kinds else Kind(is_random=True), ()
    )
    if name in scope or owner != name or key != owner:
        value = scope.get(name) or symbols.free(meaning, name, None, ())
        assert isinstance(value, Term)
        return compare("=", variable, value)
    return compare("=", variable, symbols.free(meaning, name + " ", None, ()))


def _joint_density(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    """p(x, y | z) is the probability that X, Y and Z take the values x, y and z."""
    inside, given = (() if part is NOTHING else part.items() for part in node.args[1:])
    if not all(
        item.op == "name" and item.text not in meaning.setting.values for item in (*inside, *given)
    ):
        return None
    tests = [_takes_value(meaning, item, scope) for item in (*inside, *given)]
    joint = expect(terms.indicator(make("and", *tests)))
    return (
        terms.div(joint, expect(terms.indicator(make("and", *tests[len(inside) :]))))
        if given
        else joint
    )


def _information(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    """Entropy, cross-entropy, mutual information and KL divergence, in nats."""
    name = stem(node.args[0])
    if name != "I" and (named := information.of_named_laws(meaning, node, scope)) is not None:
        return named
    inside, given = (
        [] if p is NOTHING else [meaning.term(i, scope) for i in p.items()] for p in node.args[1:]
    )
    values = inside + given
    if all(value.op == "random" and not value.shape for value in values) and name not in (
        "D",
        "KL",
    ):

        def entropy(*variables: Term) -> Term:
            return _joint_entropy(meaning, [*dict.fromkeys([*variables, *given])])

        if name == "I" and len(inside) == 2:
            apart = terms.add(entropy(inside[0]), entropy(inside[1]))
            return terms.sub(apart, terms.add(entropy(*inside), entropy()))
        return terms.sub(entropy(*inside), entropy()) if name != "I" else None
    if name == "I" or len(values) > 2 or not all(v.shape and v.columns is ONE for v in values):
        return None
    p, q = meaning.shapes.alike(
        [values[0], values[-1]], node.at, "one distribution is {}, the other {}"
    )

    for weights in (p, q) if name in ("D", "KL") else ():
        if (
            not any("#" in free for free in weights.free)
            and degree(weights, set(weights.free)) == 1
        ):
            meaning.requirements += [
                compare(r"\ge", weights, terms.zeros(weights.shape)),
                compare("=", meaning.shapes.sum_of_entries(weights), ONE),
            ]

    def term_at(i: Term) -> Term:
        ratio = terms.div(entry(p, i) if name in ("D", "KL") else ONE, entry(q, i))
        return terms.mul(entry(p, i), terms.function("log", ratio))

    return meaning.shapes.total(p.rows, term_at)


def _joint_entropy(meaning: "Elaborator", variables: list[Term]) -> Term:
    if not variables:
        return ZERO
    values = [meaning.shapes.fresh("y") for _ in variables]
    tests = (
        compare("=", variable, value) for variable, value in zip(variables, values, strict=True)
    )
    chance = expect(terms.indicator(make("and", TRUE, *tests)))
    for variable, value in zip(variables, values, strict=True):
        chance = make("observed", chance, value, variable)
    return terms.neg(expect(terms.function("log", chance)))
