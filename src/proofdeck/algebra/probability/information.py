"""Entropy, cross-entropy, mutual information, KL divergence and Fisher information."""

from proofdeck.algebra.context.context import Context
from proofdeck.algebra.context.densities import DENSITY_LETTERS, is_density_call
from proofdeck.algebra.context.laws import Stated, as_density, read_law
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import HALF, ONE, TWO, ZERO, Op, Term, compare, entry, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import averages, densities, laws
from proofdeck.algebra.probability.evidence import (
    Evidence,
    conditional,
    evidence,
)
from proofdeck.algebra.probability.means import Spike, loose_in, random_in, with_values
from proofdeck.algebra.probability.measures import (
    Mean,
    is_about_chance,
    mean_under,
    sides_of,
)
from proofdeck.algebra.probability.named import NamedVariables, laws_for
from proofdeck.algebra.probability.scalars import Law, Table
from proofdeck.algebra.probability.solving import line_in
from proofdeck.algebra.probability.usage import RandomUsage
from proofdeck.algebra.probability.vectors import VectorLaw
from proofdeck.algebra.syntax.tokens import spell
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, stem

DIVERGENCES = ("D_{KL}", "KL", "D", "D_{kl}")
ENTROPIES = ("H", r"\mathbb{H}", "h")
INFORMATIONS = ("I", r"\mathbb{I}", r"\mathcal{I}", "MI")


def known(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    name = label(node.args[0])
    if name in INFORMATIONS and (parameter := fisher_parameter(elab.context, node)):
        return _fisher(elab, node.args[1], parameter, scope)
    if stem(node.args[0]) == "H" and node.args[0].text == "2" and is_about_chance(elab, node):
        value = _of_variables(elab, node, scope)
        return value and terms.div(value, terms.function("log", TWO))
    if name not in (*DIVERGENCES, *ENTROPIES, *INFORMATIONS) or (
        name == "h" and not _is_differential(elab, node)
    ):
        return None
    readings = (_of_named_laws, _of_densities, _of_variables, _of_vectors)
    value = next(filter(None, (read(elab, node, scope) for read in readings)), None)
    if value and (base := _base(elab, scope)):
        return terms.div(value, terms.function("log", base))
    elab.has_entropy |= value is not None and name in ENTROPIES
    return value


def _is_differential(elab: Elaborator, node: Syntax) -> bool:
    """h(X) is an entropy, unless h is a function that is averaged or applied to numbers."""
    calls = [n for n in elab.nodes if n.op == Node.CALL and label(n.args[0]) == "h"]
    others = (n for n in elab.nodes if n.op == Node.CALL and n not in calls)
    is_inside = any(part in calls for other in others for part in other.walk())
    return not is_inside and all(
        is_about_chance(elab, call) or _law(elab.context, call.args[1]) for call in calls
    )


def _base(elab: Elaborator, scope: Scope) -> Term | None:
    """That of all the logarithms, if they show one. The parser writes one as log x / log b."""
    logs = [node for node in elab.nodes if (node.op, node.text) == (Node.FUNCTION, "log")]
    quotients = (n for n in elab.nodes if n.op == Node.DIV and n.text != "frac")
    bases = [n.args[1].args[0] for n in quotients if all(arg in logs for arg in n.args)]
    if not logs and (stated := elab.context.bases.get("log")):
        return elab.term(elab.context.parse(stated), scope) if spell(stated) != "e" else None
    return (
        elab.term(bases[0], scope) if len(logs) == 2 * len(bases) and len(set(bases)) == 1 else None
    )


def names_law(context: Context, node: Syntax) -> bool:
    return _law(context, node) is not None


def _law(context: Context, node: Syntax) -> Stated | None:
    """The N(m, v) that a node is, or that a `given` makes of it or of its density."""
    name = label(node)
    if name in context.laws:
        condition = context.laws[name].condition
        is_fixed = not any(map(context.is_random, context.reach([condition])[0]))
        return (
            read_law(context, condition) if is_fixed and name not in context.law_indices else None
        )
    return found[1] if (found := as_density(context, node)) else read_law(context, node, False)


def _of_named_laws(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """H(p), H(p, q) or KL(p ‖ q), where p and q are named distributions."""
    context, items, name = elab.context, node.arguments(), label(node.args[0])
    is_divergence = name in DIVERGENCES
    stated = [found for item in items if (found := _law(context, item))]
    # H(X, Y) and H(X | Y) are about a pair of variables, not about two distributions.
    is_joint = len(items) > 1 and any(label(item) in context.laws for item in items)
    if len(stated) != len(items) or len(items) > 2 or name in INFORMATIONS:
        return None
    if len(items) != 2 if is_divergence else is_joint or node.args[2] != NOTHING:
        return None
    p, q = (laws.law_from(elab, statement, scope) for statement in (stated[0], stated[-1]))
    if p.is_discrete != q.is_discrete or isinstance(p, VectorLaw) != isinstance(q, VectorLaw):
        raise Unreadable("distributions over different ranges are beyond the checker", node.at)
    if not isinstance(p, (VectorLaw, Table)) and p.ends() != q.ends():
        (first, last), (low, high) = p.ends(), q.ends()
        x = elab.shapes.fresh("x")
        inside = [compare(r"\le", low, first), compare(r"\le", last, high)]
        gap = terms.sub(
            _mean_log(p, q if not is_divergence else p), _mean_log(p, q) if is_divergence else ZERO
        )
        value = gap if is_divergence else terms.neg(gap)
        infinite = make(Op.INTEGRAL, ONE, x, ZERO, terms.INFINITY)
        laws.require(elab, p)
        laws.require(elab, q)
        return make(Op.CASES, value, make(Op.AND, *inside), infinite, terms.TRUE)
    laws.require(elab, p)
    laws.require(elab, q)
    return _mean_log(p, p, q) if is_divergence else terms.neg(_mean_log(p, q))


def _mean_log(law: Law, above: Law, below: Law | None = None) -> Term:
    """The mean logarithm of a density, or of the ratio of two."""
    x = law.elab.shapes.fresh("x", (law.size, ONE) if isinstance(law, VectorLaw) else ())
    gained, lost = _log_density(above, x), _log_density(below, x) if below else []
    parts = [part for part in gained if part not in lost]
    parts += [terms.neg(part) for part in lost if part not in gained]
    return terms.add(*(_mean(law, part, x) for part in parts))


def _mean(law: Law, part: Term, x: Term) -> Term:
    """With the constant factors outside, and a sum over entries by their own distributions."""
    if part.op == Op.MUL and len(inner := [arg for arg in part.args if x.name in arg.free]) == 1:
        return terms.mul(*(_mean(law, arg, x) if arg in inner else arg for arg in part.args))
    if isinstance(law, VectorLaw) and part.op == Op.SUM and (own := law.marginal(part.args[1])):
        one, member = law.elab.shapes.fresh("x"), entry(x, part.args[1])
        body = terms.rewrite(part.args[0], lambda term: one if term is member else term)
        if x.name not in body.free:
            return make(Op.SUM, _mean(own, body, one), *part.args[1:])
    return law.expectation(part, x)


def _log_density(law: Law, x: Term) -> list[Term]:
    """Its distinct terms, most of which are polynomials in x and so have known means."""
    parts = _logarithms(law.density(x), law.parameters)
    return [terms.mul(terms.number(parts.count(part)), part) for part in dict.fromkeys(parts)]


def _logarithms(factor: Term, parameters: tuple[Term, ...]) -> list[Term]:
    """A parameter is left whole: it is positive, but its factors need not be."""
    if factor not in parameters:
        if factor.op == Op.MUL:
            return [part for arg in factor.args for part in _logarithms(arg, parameters)]
        if (factor.op, factor.name) == (Op.FUNCTION, "exp"):
            return [factor.args[0]]
        if factor.op == Op.POW:
            base, exponent = factor.args
            return [terms.mul(exponent, part) for part in _logarithms(base, parameters)]
        if factor.op == Op.PROD:
            parts = _logarithms(factor.args[0], parameters)
            return [make(Op.SUM, part, *factor.args[1:]) for part in parts]
    return [ONE if factor is terms.E else terms.function("log", factor)]


def _of_densities(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """KL(q(z) ‖ p(z | x)), H[q] or H(p, q), where nothing says what the densities are."""
    context, items, name = elab.context, list(node.arguments()), label(node.args[0])
    heads = [item.args[0] if item.op == Node.CALL else item for item in items]
    is_product = (
        len(items) == 2 and items[0].op == Node.CALL and items[1].op in (Node.MUL, Node.DOT)
    )
    is_open = all(
        stem(h) in DENSITY_LETTERS and context.is_free(h) for h in heads[: 2 - is_product]
    )
    if (
        not is_open
        or name in INFORMATIONS
        or len(items) > 2
        or (name in DIVERGENCES and len(items) < 2)
    ):
        return None
    calls = [n for n in elab.nodes if is_density_call(n)]
    for place, item in enumerate(items[: 2 - is_product]):
        if item.op != Node.CALL:
            own = {
                c for c in calls if DENSITY_LETTERS[stem(c.args[0])] == DENSITY_LETTERS[stem(item)]
            }
            own = {c for c in own if item.op == Node.NAME or c.args[0].text == item.text}
            other = next((c for c in (*items, *calls) if c.op == Node.CALL), None)
            if len(own) > 1 or other is None:
                return None
            items[place] = next(iter(own), Syntax(Node.CALL, (item, other.args[1], NOTHING)))
    mean, inner = averages.under_density(elab, items[0], scope)
    p, q = (
        densities.density(elab, item, inner, is_known=True)
        if item.op == Node.CALL
        else elab.term(item, inner)
        for item in (items[0], items[-1])
    )
    if p is None or q is None:
        return None
    return (
        mean(terms.function("log", terms.div(p, q)))
        if name in DIVERGENCES
        else terms.neg(mean(terms.function("log", q)))
    )


def _of_variables(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    name, (inside, given) = stem(node.args[0]), node.args[1:]
    items = () if given == NOTHING else given.items()
    events = [item for item in items if item.op == Node.CHAIN or elab.is_event(item)]
    others = [item for item in items if item not in events]
    if name in DIVERGENCES or not all(is_about_chance(elab, i) for i in (*inside.items(), *others)):
        return None
    if any(item.op == Node.CHAIN for item in inside.items()):
        return None  # an indicator
    known = evidence(elab, events, scope, Spike.CONDITION)
    mean = conditional(elab, known, mean_under(elab, scope))
    values, fixed = ([elab.term(item, scope) for item in part] for part in (inside.items(), others))
    if not all(map(loose_in, values)):
        return None
    has_density = any(n.op == Node.CALL and label(n.args[0]) == "h" for n in elab.nodes)

    def entropy(*variables: Term) -> Term:
        found, joint = Evidence([], [], []), list(dict.fromkeys([*variables, *fixed]))
        if joint and not events and (gaussian := _of_gaussians(elab, joint, mean)):
            return gaussian
        if has_density and len(joint) == 1 and (parts := _as_line(elab, joint[0])):
            return terms.add(
                entropy(parts[0]), terms.function("log", terms.function("abs", parts[1]))
            )
        for variable in joint:
            found.fix(elab, variable, variable, Spike.DENSITY if has_density else Spike.MASS)
        if not found.pins:
            return ZERO
        return terms.neg(mean(terms.function("log", found.around(mean(found.weighing(ONE))))))

    if name not in INFORMATIONS:
        return terms.sub(entropy(*values), entropy())
    cut = len(sides_of(elab, node)[0]) if len(values) > 2 else 1
    if cut == len(values) or (
        len(values) - cut > 1
        and len(
            sides_of(
                elab,
                Syntax(Node.CALL, (node.args[0], Syntax(Node.LIST, inside.items()[cut:]), NOTHING)),
            )[0]
        )
        < len(values) - cut
    ):
        return None
    apart = terms.add(entropy(*values[:cut]), entropy(*values[cut:]))
    return terms.sub(apart, terms.add(entropy(*values), entropy()))


def _as_line(elab: Elaborator, term: Term) -> tuple[Term, Term] | None:
    """The X and a of aX + b, if X is continuous."""
    variables = [part for part in terms.walk(term) if part.op == Op.RANDOM]
    if len(variables) != 1 or (x := variables[0]) is term or x.args:
        return None
    named = laws_for(elab, [x.name]).get(x.name)
    is_discrete = named.is_discrete if named else RandomUsage(elab, []).said(x.name)
    line = (
        None
        if is_discrete
        else line_in(elab, with_values(term, x.name, t := elab.shapes.fresh()), t)
    )
    return line and (x, line[0])


def _of_gaussians(elab: Elaborator, variables: list[Term], mean: Mean) -> Term | None:
    """Their joint entropy, if they are jointly normal."""
    named = NamedVariables(elab, laws_for(elab, random_in(*variables)))
    whole = elab.shapes.matrix([[variable] for variable in variables], 0)
    if not all(map(named.is_gaussian, variables)):
        return None
    named.check_dependence(whole, is_mean=False)
    if named.special_case:
        return None

    def covariance(x: Term, y: Term) -> Term:
        together = mean(terms.matmul(x, terms.transpose(y)))
        return terms.sub(together, terms.matmul(mean(x), terms.transpose(mean(y))))

    spread = elab.shapes.matrix([[covariance(x, y) for y in variables] for x in variables], 0)
    each = terms.function("log", terms.mul(TWO, terms.PI, terms.E))
    volume = terms.function("log", elab.shapes.determinant(spread, 0))
    return terms.mul(HALF, terms.add(terms.mul(whole.rows, each), volume))


def _of_vectors(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """Where p and q are lists of probabilities."""
    name, items = label(node.args[0]), node.arguments()
    if name in INFORMATIONS or len(items) > 2 or any(item.op == Node.CHAIN for item in items):
        return None
    values = [elab.term(item, scope) for item in items]
    if not all(v.shape and v.columns is ONE and not random_in(v) for v in values):
        return None
    p, q = elab.shapes.alike(
        [values[0], values[-1]], node.at, "one distribution is {}, the other {}"
    )
    for weights in (p, q) if name in DIVERGENCES else ():
        is_free = not any("#" in free for free in weights.free)
        if is_free and degree(weights, set(weights.free)) == 1:
            elab.requirements += [
                compare(r"\ge", weights, terms.zeros(weights.shape)),
                compare("=", elab.shapes.sum_of_entries(weights), ONE),
            ]

    def term_at(i: Term) -> Term:
        ratio = terms.div(entry(p, i) if name in DIVERGENCES else ONE, entry(q, i))
        return terms.mul(entry(p, i), terms.function("log", ratio))

    return elab.shapes.total(p.rows, term_at)


def fisher_parameter(context: Context, call: Syntax) -> str:
    """The θ of I(θ) or the σ of I(σ²), if it is a parameter of the one variable with a law."""
    argument = call.args[1]
    name = label(
        argument.args[0] if argument.op == Node.POW and argument.args[1].text == "2" else argument
    )
    if len(context.laws) != 1 or context.law_indices or call.args[2] != NOTHING:
        return ""
    (law,) = context.laws.values()
    is_fixed = not any(map(context.is_random, names := context.reach([law.condition])[0]))
    return name if name in names and is_fixed and not context.defines(name) else ""


def _fisher(elab: Elaborator, argument: Syntax, name: str, scope: Scope) -> Term:
    """The curvature of the cross-entropy, as the second distribution leaves the first."""
    (owner,), t = elab.context.laws, elab.shapes.fresh("t")
    point = elab.scalar(argument, scope, "the parameter")
    law = laws.law_of(elab, owner, scope)
    moved = laws.law_of(
        elab, owner, {**scope, name: t if label(argument) else terms.power(t, HALF)}
    )
    if isinstance(law, (VectorLaw, Table)) or law.ends() != moved.ends():
        raise Unreadable("this Fisher information is beyond the checker", argument.at)
    laws.require(elab, law)
    elab.assumptions.append(f"the Fisher information is that of one observation of ${owner}$")
    x = elab.shapes.fresh("x")
    parts = (part for part in _log_density(moved, x) if t.name in part.free)
    return make(
        Op.DERIVATIVE, terms.neg(terms.add(*(_mean(law, p, x) for p in parts))), t, point, TWO
    )
