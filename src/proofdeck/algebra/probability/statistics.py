"""Gives their meaning to E, P, variances, densities and the other notation of probability."""

from proofdeck.algebra.context.densities import is_density_call, is_open, variables_in_subscript
from proofdeck.algebra.context.laws import as_density, listed_family
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, Variable
from proofdeck.algebra.core.terms import HALF, ONE, Op, Term, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.spellings import by_spelling
from proofdeck.algebra.probability import averages, bayes, densities, information, laws
from proofdeck.algebra.probability.evidence import (
    conditional,
    evidence,
    without_parameters,
)
from proofdeck.algebra.probability.means import RANKED, Spike, random_in
from proofdeck.algebra.probability.measures import (
    Mean,
    is_about_chance,
    mean_under,
)
from proofdeck.algebra.probability.scalars import Law
from proofdeck.algebra.probability.vectors import VectorLaw
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_CONSTANT_LETTERS = set("abck")
_OF_A_VARIABLE = ("F", "M", "G")
# What a letter is with one random variable as its subscript, and with two.
_BY_LETTER = {r"\mu": {1: "E"}, r"\sigma": {1: "SD", 2: "Cov"}, r"\rho": {2: "Corr"}}
SUMMARIES = by_spelling(
    {"mode": "mode Mode", "median": "median Median med", "Skew": "Skew skew Skewness skewness"}
)


def known(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """Its value, if it is something that probability gives a meaning."""
    match node.op:
        case Node.CALL if node.args[0].op in (Node.PRIME, Node.UPPER):
            return _differentiated(elab, node, scope)
        case Node.CALL if is_open(elab.context, node.args[0]):
            return _call(elab, node, scope)
        case Node.CALL if bayes.has_table(elab, node):
            return bayes.from_table(elab, node, scope)
        case Node.INTEGRAL:
            return densities.over_all_values(elab, node, scope)
        case Node.SUB if node.args[0].op == Node.INNER and node.args[0].args[0].op != Node.LIST:
            head = Syntax(Node.SUB, (Syntax(Node.NAME, text="E"), node.args[1]), node.text, node.at)
            return _moment(
                elab, Syntax(Node.CALL, (head, *node.args[0].args, NOTHING), at=node.at), scope
            )
        case Node.SUB if label(node.args[0]) in _BY_LETTER and _names_statistic(elab, node, scope):
            return _by_letter(elab, label(node.args[0]), node.args[1], scope)
        case Node.SUB | Node.FUNCTION if elab.context.laws or node.op == Node.SUB:
            return _of_sample(elab, node, scope)
        case Node.POW if _may_be_inside(node):
            hint = "write the power inside or outside a second pair of brackets"
            elab.doubt("it is false unless the power is inside the expectation", node.at, hint)
    return None


def _differentiated(elab: Elaborator, call: Syntax, scope: Scope) -> Term | None:
    """F′(x), M_X″(0) or M^{(n)}(0)."""
    head, counts = call.args[0], []
    while head.op in (Node.PRIME, Node.UPPER):
        counts.append(UNIT if head.op == Node.PRIME else head.args[1])
        head = head.args[0]
    if stem(head) not in _OF_A_VARIABLE or not elab.context.is_free(head):
        return None
    order = terms.add(*(elab.scalar(count, scope, "the order") for count in counts))
    t, own = elab.shapes.fresh("t"), Syntax(Node.NAME, text=HIDDEN + "t")
    inner = Syntax(Node.CALL, (head, own, NOTHING), at=call.at)
    body = densities.distribution_function(elab, inner, {**scope, own.text: t})
    return body and make(Op.DERIVATIVE, body, t, elab.scalar(call.args[1], scope, "this"), order)


def _names_statistic(elab: Elaborator, node: Syntax, scope: Scope) -> bool:
    """Whether it is the μ_X or σ_X of a random X, and no line gives it a meaning of its own."""
    context, name = elab.context, label(node)
    stated = context.reach([law.condition for law in context.laws.values()])[0]
    is_taken = name in {*scope, *stated, *context.declared} or context.defines(name)
    is_capital = any(map(str.isupper, node.text))
    return is_capital and not is_taken and is_about_chance(elab, node.args[1])


def _by_letter(elab: Elaborator, letter: str, script: Syntax, scope: Scope) -> Term:
    is_pair = script.op == Node.MUL and all(is_about_chance(elab, arg) for arg in script.args)
    items = script.args if is_pair and letter != r"\mu" else script.items()
    if not (name := _BY_LETTER[letter].get(len(items))):
        raise Unreadable("cannot tell what this subscript is about", script.at)
    values = [elab.term(item, scope) for item in items]
    return _statistic(elab, name, values[0], values[-1], mean_under(elab, scope), script.at)


def _may_be_inside(power: Syntax) -> bool:
    """Many books write E(X − μ)² for the mean of the square."""
    call = power.args[0]
    is_mean = (
        call.op == Node.CALL and call.text == "()" and STATISTICS.get(label(call.args[0])) == "E"
    )
    return is_mean and call.args[1].op == Node.ADD


def _call(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    head, inside, _ = node.args
    name, context = stem(head), elab.context
    if STATISTICS.get(name, "P") != "P" and (name != "V" or is_about_chance(elab, inside)):
        return _moment(elab, node, scope)
    if label(head) == r"\rho" and len(inside.items()) == 2 and is_about_chance(elab, inside):
        return _by_letter(elab, name, inside, scope)
    if name in SUMMARIES and is_about_chance(elab, inside):
        return (
            _moment(elab, node, scope) if SUMMARIES[name] == "Skew" else _summary(elab, node, scope)
        )
    if found := as_density(context, node):
        point = found[0]
        is_sequence = context.types.get(label(point), Type()).lengths
        x = laws.vector(elab, point, scope) if is_sequence else elab.term(point, scope)
        law = laws.law_from(elab, found[1], scope, bool(x.shape))
        if x.shape and not isinstance(law, VectorLaw):
            raise Unreadable(
                "the covariance of a vector must be a matrix", hint=r"add `\mathbf{I}`"
            )
        return law.density_anywhere(x) if law.name.endswith("uniform") else law.density(x)
    if name == "Q" and (owners := variables_in_subscript(context, head)):
        return _quantile(
            elab, _law_of(elab, owners[0][0], scope), elab.term(inside, scope), node.at
        )
    if is_density_call(node) and (value := densities.density(elab, node, scope)) is not None:
        return value
    if name in _OF_A_VARIABLE and any(kind.is_random for kind in context.types.values()):
        return densities.distribution_function(elab, node, scope)
    return information.known(elab, node, scope)


def _of_sample(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """X_{(k)}, max(X_1, …, X_n), and the mean of the first n members."""
    context, base = elab.context, node.args[0]
    if node.op == Node.FUNCTION:
        listed = listed_family(node.args) if node.text in ("min", "max") else None
        if not listed or listed[0] not in context.laws:
            return None
        count = elab.size(listed[1])
        return _ranked(elab, listed[0], ONE if node.text == "min" else count, count)
    if label(node) in scope or label(node) in context.types or context.defines(label(node)):
        return None
    name, script = label(base), node.args[1]
    if script.op == Node.BRACKET and context.is_random(name):
        if name not in context.laws or not (lengths := context.types[name].lengths):
            hint = rf"add `let {name} : sequence(n)` and `given {name}_i \sim F`"
            raise Unreadable(
                f"an order statistic needs the distribution of `{name}`", node.at, hint
            )
        return _ranked(elab, name, elab.scalar(script, scope, "a rank"), elab.size(lengths[0]))
    if name.startswith(r"\bar{") and context.is_random(name[5:-1]):
        is_whole = context.types[name[5:-1]].lengths == (script,) and label(script) not in scope
        return elab.term(base, scope) if is_whole else None
    return None


def _ranked(elab: Elaborator, name: str, rank: Term, count: Term) -> Term:
    member = symbols.member(elab, Syntax(Node.NAME, text=name), (ONE,), {})
    if not any("#" in symbol for symbol in rank.free):
        elab.requirements += [terms.compare(r"\le", rank, count)] * (rank not in (ONE, count))
    return terms.function(RANKED, member, rank, count)


def _law_of(elab: Elaborator, node: Syntax, scope: Scope) -> Law:
    variable = elab.term(node, scope)
    if variable.op != Op.RANDOM or variable.name not in elab.context.laws:
        raise Unreadable("this needs a variable with a named distribution", node.at)
    law = laws.at_member(laws.law_of(elab, variable.name, scope), next(iter(variable.args), ONE))
    if random_in(*law.all_parameters):
        raise Unreadable("this needs a distribution with fixed parameters", node.at)
    laws.require(elab, law)
    return law


def _quantile(elab: Elaborator, law: Law, chance: Term, at: int) -> Term:
    if (found := law.quantile(chance)) is None:
        raise Unreadable(f"this quantile of the {law.name} distribution is beyond the checker", at)
    if not any("#" in name for name in chance.free):
        elab.requirements += [
            terms.compare("<", *pair) for pair in ((terms.ZERO, chance), (chance, ONE))
        ]
    return found


def _summary(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """The median or the mode."""
    head, inside, given = node.args
    if given != NOTHING:
        raise Unreadable(f"a conditional {stem(head)} is beyond the checker", node.at)
    if SUMMARIES[stem(head)] == "median":
        return _quantile(elab, _law_of(elab, inside, scope), HALF, node.at)
    is_entry = (value := elab.term(inside, scope)).op == Op.ENTRY and inside.op == Node.SUB
    law = _law_of(elab, Syntax(Node.NAME, text=value.args[0].name) if is_entry else inside, scope)
    if isinstance(law, VectorLaw) and (mode := law.mode()):
        return terms.entry(mode, value.args[1]) if is_entry else mode
    if law.is_discrete or isinstance(law, VectorLaw):
        raise Unreadable(f"the mode of the {law.name} distribution is beyond the checker", node.at)
    x = elab.shapes.fresh("x")
    elab.variables[x.name] = Variable(laws.domain_of(law))
    domain = make(Op.AND, *law.support(x))
    return make(Op.OPTIMUM, law.density(x), x, domain, name="argmax")


def _moment(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    head, inside, given = node.args
    statistic = STATISTICS.get(stem(head)) or SUMMARIES[stem(head)]
    if given != NOTHING and head.op == Node.SUB and is_about_chance(elab, head.args[1]):
        head = head.args[0]  # in E_X[X | Y], the bar says it all
    mean, inner = averages.average_for(elab, head, inside, scope)
    values = [elab.term(item, inner) for item in inside.items()]
    if not random_in(*values) and not elab.random_names() and inner is scope:
        for name in sorted(names_in(inside) - _CONSTANT_LETTERS - elab.context.declared):
            if name in elab.variables:
                raise Unreadable(f"`{name}` is not random", inside.at, f"add `let {name} : random`")
    if len(values) > (2 if statistic in ("Cov", "Corr") else 1):
        raise Unreadable(f"`{stem(head)}` cannot take this many arguments", node.at)
    if given != NOTHING:
        if inner is not scope:
            raise Unreadable("cannot tell what this subscript averages over", head.at)
        items = without_parameters(elab, given.items(), values, "")
        mean = conditional(elab, evidence(elab, items, scope, Spike.CONDITION), mean)
    return _statistic(elab, statistic, values[0], values[-1], mean, node.at)


def _statistic(elab: Elaborator, name: str, x: Term, y: Term, mean: Mean, at: int) -> Term:
    shapes = elab.shapes

    def covariance(x: Term, y: Term) -> Term:
        together = mean(shapes.product([x, terms.transpose(y)], at))
        return terms.sub(together, shapes.product([mean(x), terms.transpose(mean(y))], at))

    match name:
        case "E":
            return mean(x)
        case "SD":
            return shapes.power(covariance(x, x), HALF, at)
        case "Corr":
            spread = shapes.scalar(terms.mul(covariance(x, x), covariance(y, y)), at, "this")
            return terms.div(covariance(x, y), terms.power(spread, HALF))
        case "Skew":
            third = mean(
                terms.power(terms.sub(shapes.scalar(x, at, "this"), mean(x)), terms.number(3))
            )
            return terms.div(third, terms.power(covariance(x, x), terms.mul(terms.number(3), HALF)))
    return covariance(x, y)
