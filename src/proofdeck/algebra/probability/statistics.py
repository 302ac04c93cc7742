"""E, P, variance, densities and entropies, all in terms of one operator: the expectation."""

from collections.abc import Callable

from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import HALF, ONE, TRUE, ZERO, Op, Term, compare, entry, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.probability import information, laws
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem

_CONSTANT_LETTERS = set("abck")


def known(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """The value of a call, if its head is something that probability gives a meaning."""
    if node.op != Node.CALL or not elab.context.is_free(node.args[0]):
        return None
    head, inside, given = node.args
    name, items = stem(head), inside.items()
    is_plain = all(label(i) and not elab.is_event(i) for i in items)
    if name in vocabulary.STATISTICS and (name != "V" or _mentions_random(elab, inside)):
        if vocabulary.STATISTICS[name] != "P":
            return _moment(elab, node, scope)
        if not (is_plain and _mentions_random(elab, inside, by_value=True)):
            return _probability(elab, inside, given, scope)
    arguments = node.arguments()
    if name in NAMES and (len(name) > 1 or given is not NOTHING) and len(arguments) > 1:
        values = [elab.term(argument, scope) for argument in arguments]
        if name != "Beta" or len(values) > 2:
            if (law := laws.law_of(elab, head, values[1:])) is None:
                raise Unreadable("a density takes a point, then its parameters", node.at)
            is_flat = law.name.endswith("uniform")
            return law.density_anywhere(values[0]) if is_flat else law.density(values[0])
    if name in ("f", "p", "F", "M") and (owner := _law_owner(elab, head, inside)):
        return _of_law(elab, name, owner, elab.term(inside, scope))
    if vocabulary.STATISTICS.get(name, name) in ("p", "P") and is_plain:
        return _joint_density(elab, node, scope)
    if name in ("H", r"\mathbb{H}", "I") or label(head) in information.DIVERGENCES:
        value = _information(elab, node, scope)
        if value is not None and information.is_in_bits(elab.nodes):
            return terms.div(value, terms.function("log", terms.TWO))
        elab.has_entropy |= value is not None and name in ("H", r"\mathbb{H}")
        return value
    return None


def _mentions_random(elab: Elaborator, node: Syntax, by_value: bool = False) -> bool:
    names = names_in(node)
    return any(map(elab.context.is_random, names | {n.upper() for n in names if by_value}))


def expect(body: Term) -> Term:
    return make(Op.EXPECT, body, shape=body.shape)


def _conditional(
    elab: Elaborator,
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
        if item.op == Node.CHAIN or elab.is_event(item) or not label(item):
            tests.append(elab.condition(item, scope))
        elif (variable := elab.term(item, scope)).op == Op.RANDOM:
            observed.append((elab.shapes.fresh("y", variable.shape), variable))
            tests.append(compare("=", variable, observed[-1][0]))
        elif elab.context.is_random(label(item).upper()):
            tests.append(_takes_value(elab, item, scope))
        else:
            hint = f"add `let {label(item)} : random` or `let {label(item)} : event`"
            raise Unreadable(f"`{label(item)}` is neither random nor an event", item.at, hint)
    weight = terms.indicator(make(Op.AND, *tests))

    def mean(body: Term) -> Term:
        if body.op == Op.CASES and body.args[::2] == (ONE, ZERO):
            joint = terms.indicator(make(Op.AND, body.args[1], *tests))
        else:
            joint = terms.mul(weight, body)
        result = terms.div(expect(joint), expect(weight))
        for bound, variable in observed:
            result = make(Op.OBSERVED, result, bound, variable, shape=result.shape)
        return result

    return value(mean)


def _probability(elab: Elaborator, inside: Syntax, given: Syntax, scope: Scope) -> Term:
    event = terms.indicator(elab.condition(inside, scope))
    if not any(part.op == Op.RANDOM for part in terms.walk(event)) and event.free:
        raise Unreadable("nothing here is random", inside.at, "add `let X : random`")
    return _conditional(elab, given, scope, lambda mean: mean(event))


def _moment(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    head, inside, given = node.args
    statistic, shapes = vocabulary.STATISTICS[stem(head)], elab.shapes
    if (
        head.op == Node.SUB
        and head.args[1].text == r"\sim"
        and statistic == "E"
        and given is NOTHING
    ):
        variable, law = head.args[1].args
        x = shapes.fresh("x")
        body = elab.term(inside, {**scope, label(variable): x})
        return laws.stated_law(elab, law).expectation(body, x)
    if (
        head.op == Node.SUB
        and (head.args[1].op == Node.CHAIN or len(elab.random_names()) > 1)
        and not elab.random_names()
        <= {name.upper() for name in names_in(head.args[1])} | names_in(head.args[1])
        and label(head.args[1]) != r"\theta"
    ):
        hint = r"write a conditional expectation, `E[X \mid Y]`"
        raise Unreadable("cannot tell what this subscript averages over", head.at, hint)
    values = [elab.term(item, scope) for item in inside.items()]
    if not any(part.op == Op.RANDOM for part in terms.walk(*values)) and not elab.random_names():
        for name in sorted(names_in(inside) - _CONSTANT_LETTERS - set(elab.context.types)):
            if name in elab.variables:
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

    return _conditional(elab, given, scope, value)


def _law_owner(elab: Elaborator, head: Syntax, inside: Syntax) -> str:
    name = label(head.args[1]) if head.op == Node.SUB else label(inside).upper()
    if head.op != Node.SUB and len(elab.context.laws) == 1 and inside.op != Node.LIST:
        name = next(iter(elab.context.laws))
    return name if name in elab.context.laws else ""


def _of_law(elab: Elaborator, letter: str, owner: str, x: Term) -> Term:
    """f_X and p_X are the density, F_X the distribution function, M_X the generating function."""
    variable = elab.term(Syntax(Node.NAME, text=owner), {})
    if letter == "F":
        return expect(terms.indicator(compare(r"\le", variable, x)))
    if letter == "M":
        return expect(terms.function("exp", terms.mul(x, variable)))
    return make(Op.DENSITY, variable, x)


def _takes_value(elab: Elaborator, item: Syntax, scope: Scope) -> Term:
    """X = x, for the x of p(x)."""
    name, context = label(item), elab.context
    owner = name if context.is_random(name) or not context.is_random(name.upper()) else name.upper()
    key = owner if context.is_random(owner) else owner + " as a random variable"
    variable = symbols.free(
        elab, key, context.types[key] if key in context.types else Type(is_random=True), ()
    )
    if name in scope or owner != name or key != owner:
        value = scope.get(name) or symbols.free(elab, name, None, ())
        assert isinstance(value, Term)
        return compare("=", variable, value)
    return compare("=", variable, symbols.free(elab, name + " ", None, ()))


def _joint_density(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """p(x, y | z) is the probability that X, Y and Z take the values x, y and z."""
    inside, given = (() if part is NOTHING else part.items() for part in node.args[1:])
    if not all(
        item.op == Node.NAME and item.text not in elab.context.values for item in (*inside, *given)
    ):
        return None
    tests = [_takes_value(elab, item, scope) for item in (*inside, *given)]
    joint = expect(terms.indicator(make(Op.AND, *tests)))
    return (
        terms.div(joint, expect(terms.indicator(make(Op.AND, *tests[len(inside) :]))))
        if given
        else joint
    )


def _information(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """Entropy, cross-entropy, mutual information and KL divergence, in nats."""
    name = stem(node.args[0])
    if name != "I" and (named := information.of_named_laws(elab, node, scope)) is not None:
        return named
    inside, given = (
        [] if p is NOTHING else [elab.term(i, scope) for i in p.items()] for p in node.args[1:]
    )
    values = inside + given
    if all(value.op == Op.RANDOM and not value.shape for value in values) and name not in (
        "D",
        "KL",
    ):

        def entropy(*variables: Term) -> Term:
            return _joint_entropy(elab, [*dict.fromkeys([*variables, *given])])

        if name == "I" and len(inside) == 2:
            apart = terms.add(entropy(inside[0]), entropy(inside[1]))
            return terms.sub(apart, terms.add(entropy(*inside), entropy()))
        return terms.sub(entropy(*inside), entropy()) if name != "I" else None
    if name == "I" or len(values) > 2 or not all(v.shape and v.columns is ONE for v in values):
        return None
    p, q = elab.shapes.alike(
        [values[0], values[-1]], node.at, "one distribution is {}, the other {}"
    )

    for weights in (p, q) if name in ("D", "KL") else ():
        if (
            not any("#" in free for free in weights.free)
            and degree(weights, set(weights.free)) == 1
        ):
            elab.requirements += [
                compare(r"\ge", weights, terms.zeros(weights.shape)),
                compare("=", elab.shapes.sum_of_entries(weights), ONE),
            ]

    def term_at(i: Term) -> Term:
        ratio = terms.div(entry(p, i) if name in ("D", "KL") else ONE, entry(q, i))
        return terms.mul(entry(p, i), terms.function("log", ratio))

    return elab.shapes.total(p.rows, term_at)


def _joint_entropy(elab: Elaborator, variables: list[Term]) -> Term:
    if not variables:
        return ZERO
    values = [elab.shapes.fresh("y") for _ in variables]
    tests = (
        compare("=", variable, value) for variable, value in zip(variables, values, strict=True)
    )
    chance = expect(terms.indicator(make(Op.AND, TRUE, *tests)))
    for variable, value in zip(variables, values, strict=True):
        chance = make(Op.OBSERVED, chance, value, variable)
    return terms.neg(expect(terms.function("log", chance)))
