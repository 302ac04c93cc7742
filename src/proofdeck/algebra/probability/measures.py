"""Tells which distribution a p, q or E speaks of, and at which values of its parameters."""

from collections.abc import Callable
from itertools import pairwise

from proofdeck.algebra.context.densities import (
    DENSITY_LETTERS,
    is_density_call,
    is_open,
    variables_in_subscript,
)
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability.means import (
    expect,
    loose_in,
)
from proofdeck.algebra.syntax.tokens import walk
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem
from proofdeck.algebra.syntax.vocabulary import STATISTICS

Mean = Callable[[Term], Term]


def is_about_chance(elab: Elaborator, node: Syntax) -> bool:
    return any(map(elab.context.is_random, elab.context.reach([node])[0]))


def density_calls(elab: Elaborator) -> list[Syntax]:
    return [
        node for node in elab.nodes if is_density_call(node) and is_open(elab.context, node.args[0])
    ]


def sources(elab: Elaborator) -> list[Syntax]:
    """The subscript of each mean, or what follows its `\\sim`. NOTHING for a bare E."""
    heads = (
        n.args[0]
        for n in elab.nodes
        if n.op == Node.CALL and (name := STATISTICS.get(stem(n.args[0]), "P")) != "P"
        if name == "E" or n.args[0].op == Node.SUB
    )
    angles = (n for n in elab.nodes if n.op == Node.SUB and n.args[0].op == Node.INNER)
    scripts = (h.args[1] if h.op == Node.SUB else NOTHING for h in (*heads, *angles))
    return [last.args[1] if (last := s.items()[-1]).text == r"\sim" else s for s in scripts]


def _letter(head: Syntax) -> str:
    return DENSITY_LETTERS.get(stem(head), stem(head))


def measure_named(elab: Elaborator, head: Syntax) -> str:
    """Which distribution p, q or p_θ is. The usual one has no name."""

    def script(node: Syntax) -> str:
        is_own = node.op == Node.SUB and not variables_in_subscript(elab.context, node)
        return node.text if is_own else ""

    bare = (
        Syntax(Node.CALL, (source, NOTHING, NOTHING))
        for source in sources(elab)
        if source.op != Node.CALL
    )
    calls = [
        call for call in (*density_calls(elab), *bare) if _letter(call.args[0]) == _letter(head)
    ]
    scripts = {script(call.args[0]) for call in calls} | {script(head)}
    uses = {(script(call.args[0]), call.args[1:]) for call in calls}
    # In p_θ(x | z) p(z) they are parts of one model, but not in p_θ(x) / p(x).
    is_one = len(scripts) == 1 or (
        len(scripts - {""}) == 1
        and max(scripts).startswith("\\")
        and len(uses) == len({arguments for _, arguments in uses})
    )
    if not is_one and script(head):
        return label(head)
    laws_stated = (chain for _, chain in elab.context.givens if chain.relations[0].text == r"\sim")
    if _letter(head) != "p" and any(chain.sides[1][0].text == stem(head) for chain in laws_stated):
        elab.doubt(f"`{stem(head)}` is read as a second distribution", head.at, "call it `p`")
    return "" if _letter(head) == "p" else _letter(head)


def _after_semicolon(elab: Elaborator, item: Syntax) -> bool:
    """The tree does not keep the difference between p(x; θ) and p(x, θ)."""
    rows = [elab.context.formula, *(list(walk(s)) for _, c in elab.context.givens for s in c.sides)]
    start = min(node.at for node in item.walk() if node.at or node is item)
    groups = (part for row in rows for token in row for part in token.parts)
    return any(
        a.is_op(";") and b.at == start and b.text in names_in(item)
        for g in groups
        for a, b in pairwise(g)
    )


def sides_of(elab: Elaborator, call: Syntax) -> tuple[tuple[Syntax, ...], tuple[Syntax, ...]]:
    """The arguments that it is the density of, and those that it is given."""
    inside, given = call.args[1].items(), () if call.args[2] == NOTHING else call.args[2].items()
    cut = next((n for n in range(1, len(inside)) if _after_semicolon(elab, inside[n])), len(inside))
    return inside[:cut], inside[cut:] + given


def varied_names(elab: Elaborator) -> set[str]:
    varying = (n for n in elab.nodes if n.op in (Node.DERIVATIVE, Node.OPTIMUM, Node.LIMIT))
    return {label(node.args[1]) for node in varying} - {""}


def smooth_parameters(elab: Elaborator, measure: str) -> list[str]:
    """The θ of ∂/∂θ log p(x | θ), of which the distribution is an unknown function."""
    if not (varied := {name for name in varied_names(elab) if not elab.context.is_random(name)}):
        return []
    found = []
    for call in (c for c in density_calls(elab) if measure_named(elab, c.args[0]) == measure):
        inside, given = sides_of(elab, call)
        varied -= set(map(label, inside))
        found.append({*map(label, given), *names_in(call.args[0])})
    heads = (n.args[0] for n in elab.nodes if n.op == Node.CALL and stem(n.args[0]) in STATISTICS)
    found += [
        {label(h.args[1])}
        for h in heads
        if not measure and h.op == Node.SUB and label(h.args[1]) in varied
    ]
    names = sorted(varied.intersection(set[str]().union(*found)))
    if not elab.context.laws and not all(own >= set(names) for own in found):
        elab.doubt(f"nothing says which of these densities depend on `{names[0]}`", 0, "")
    return names


def mean_under(elab: Elaborator, scope: Scope, measure: str = "") -> Mean:
    """The expectation, at the values that binders have given to the parameters."""
    context = elab.context
    stated = context.reach([law.condition for law in context.laws.values()])[0] if scope else set()
    sizes = (size for kind in context.types.values() if kind.is_random for size in kind.lengths)
    stated |= set(map(label, sizes)) & varied_names(elab)
    bound = {
        name: value
        for name, value in scope.items()
        if name in stated and isinstance(value, Term) and not context.is_random(name)
        if name not in context.law_indices.values() and not loose_in(value)
    }
    for name in smooth_parameters(elab, measure):
        bound[name] = elab.term(Syntax(Node.NAME, text=name), scope)

    def mean(body: Term) -> Term:
        if not bound:
            return expect(body, measure)
        values = {p.args[1] for p in terms.walk(body) if p.op in (Op.COMPARE, Op.DENSITY)}
        counters = context.usage.counters  # the n of Σ_n P(X = n) is not that of Bin(n, p)
        return expect(
            body, measure, {n: v for n, v in bound.items() if v not in values or n not in counters}
        )

    return mean
