"""The entropy, cross-entropy and KL divergence of named distributions, in nats."""

from typing import TYPE_CHECKING

from proofdeck.algebra import terms
from proofdeck.algebra.errors import Unreadable
from proofdeck.algebra.meaning.distributions import DISTRIBUTIONS, NAMES
from proofdeck.algebra.meaning.laws import Law, stated_law
from proofdeck.algebra.meaning.setting import Setting
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label
from proofdeck.algebra.terms import ONE, Term

if TYPE_CHECKING:
    from proofdeck.algebra.meaning.elaboration import Elaborator

DIVERGENCES = ("D_{KL}", "KL", "D")


def is_in_bits(nodes: list[Syntax]) -> bool:
    """Whether there are logarithms, all to base 2. The parser writes one as log x / log 2."""
    logs = [node for node in nodes if (node.op, node.text) == ("function", "log")]
    quotients = (node.args[1] for node in nodes if node.op == "div" and node.text != "frac")
    bases = [node for node in quotients if node in logs and node.args[0].text == "2"]
    return bool(logs) and len(logs) == 2 * len(bases)


def names_law(setting: Setting, node: Syntax) -> bool:
    return _statement(setting, node) is not None


def _statement(setting: Setting, node: Syntax) -> Syntax | None:
    """The N(m, v) that a node is, or that a `given` makes of it or of its density."""
    name = label(node)
    if name in setting.laws and not setting.kinds[name].lengths:
        node = setting.laws[name].condition
        return None if node.op == "table" else node
    if name in setting.values:
        node = setting.values[name].body
    elif (rule := setting.functions.get(name)) and rule.body.op == "call":
        point, *rest = rule.body.arguments()
        if (label(point),) != rule.parameters:
            return None
        node = Syntax("call", (rule.body.args[0], Syntax("list", tuple(rest)), NOTHING))
    if node.op != "call" or setting.defines(head := label(node.args[0])) or head not in NAMES:
        return None
    return node if len(node.arguments()) == len(DISTRIBUTIONS[NAMES[head]].parameters) else None


def of_named_laws(meaning: "Elaborator", node: Syntax, scope: Scope) -> Term | None:
    """The value of H(p), H(p, q) or KL(p ‖ q), or None unless p and q are named distributions."""
    setting, items = meaning.setting, node.arguments()
    is_divergence = label(node.args[0]) in DIVERGENCES
    stated = [found for item in items if (found := _statement(setting, item))]
    # H(X, Y) and H(X | Y) are about a pair of variables, not about two distributions.
    is_joint = len(items) > 1 and any(label(item) in setting.laws for item in items)
    if len(stated) != len(items) or len(items) > 2:
        return None
    if len(items) != 2 if is_divergence else is_joint or node.args[2] is not NOTHING:
        return None
    laws = [stated_law(meaning, statement, scope) for statement in stated]
    p, q = laws[0], laws[-1]
    if p.ends() != q.ends() or p.distribution.is_discrete != q.distribution.is_discrete:
        raise Unreadable("distributions over different ranges are beyond the checker", node.at)
    sizes = [value.rows for law in laws for value in law.parameters if value.shape]
    x = meaning.shapes.fresh("x", (sizes[0], ONE) if sizes else ())
    gained, lost = _log_density(p, x) if is_divergence else [], _log_density(q, x)
    conditions = (law.requirement() for law in laws)
    meaning.requirements += [c for c in conditions if not any("#" in name for name in c.free)]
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
        if factor.op == "mul":
            return [part for arg in factor.args for part in _logarithms(arg, parameters)]
        if (factor.op, factor.name) == ("function", "exp"):
            return [factor.args[0]]
        if factor.op == "pow":
            base, exponent = factor.args
            return [terms.mul(exponent, part) for part in _logarithms(base, parameters)]
    return [ONE if factor is terms.E else terms.function("log", factor)]
