"""The entropy, cross-entropy and KL divergence of named distributions, in nats."""

from proofdeck.algebra.context.context import Context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import ONE, Op, Term
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.distributions import DISTRIBUTIONS, NAMES
from proofdeck.algebra.probability.laws import Law, stated_law
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label

DIVERGENCES = ("D_{KL}", "KL", "D")


def is_in_bits(nodes: list[Syntax]) -> bool:
    """Whether there are logarithms, all to base 2. The parser writes one as log x / log 2."""
    logs = [node for node in nodes if (node.op, node.text) == (Node.FUNCTION, "log")]
    quotients = (node.args[1] for node in nodes if node.op == Node.DIV and node.text != "frac")
    bases = [node for node in quotients if node in logs and node.args[0].text == "2"]
    return bool(logs) and len(logs) == 2 * len(bases)


def names_law(context: Context, node: Syntax) -> bool:
    return _statement(context, node) is not None


def _statement(context: Context, node: Syntax) -> Syntax | None:
    """The N(m, v) that a node is, or that a `given` makes of it or of its density."""
    name = label(node)
    if name in context.laws and not context.types[name].lengths:
        node = context.laws[name].condition
        return None if node.op == Node.TABLE else node
    if name in context.values:
        node = context.values[name].body
    elif (rule := context.functions.get(name)) and rule.body.op == Node.CALL:
        point, *rest = rule.body.arguments()
        if (label(point),) != rule.parameters:
            return None
        node = Syntax(Node.CALL, (rule.body.args[0], Syntax(Node.LIST, tuple(rest)), NOTHING))
    if node.op != Node.CALL or context.defines(head := label(node.args[0])) or head not in NAMES:
        return None
    return node if len(node.arguments()) == len(DISTRIBUTIONS[NAMES[head]].parameters) else None


def of_named_laws(elab: Elaborator, node: Syntax, scope: Scope) -> Term | None:
    """The value of H(p), H(p, q) or KL(p ‖ q), or None unless p and q are named distributions."""
    context, items = elab.context, node.arguments()
    is_divergence = label(node.args[0]) in DIVERGENCES
    stated = [found for item in items if (found := _statement(context, item))]
    # H(X, Y) and H(X | Y) are about a pair of variables, not about two distributions.
    is_joint = len(items) > 1 and any(label(item) in context.laws for item in items)
    if len(stated) != len(items) or len(items) > 2:
        return None
    if len(items) != 2 if is_divergence else is_joint or node.args[2] is not NOTHING:
        return None
    laws = [stated_law(elab, statement, scope) for statement in stated]
    p, q = laws[0], laws[-1]
    if p.ends() != q.ends() or p.distribution.is_discrete != q.distribution.is_discrete:
        raise Unreadable("distributions over different ranges are beyond the checker", node.at)
    sizes = [value.rows for law in laws for value in law.parameters if value.shape]
    x = elab.shapes.fresh("x", (sizes[0], ONE) if sizes else ())
    gained, lost = _log_density(p, x) if is_divergence else [], _log_density(q, x)
    conditions = (law.requirement() for law in laws)
    elab.requirements += [c for c in conditions if not any("#" in name for name in c.free)]
    parts = [part for part in gained if part not in lost]
    parts += [terms.neg(part) for part in lost if part not in gained]
    return terms.add(*(p.expectation(part, x) for part in parts))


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
    return [ONE if factor is terms.E else terms.function("log", factor)]
