"""`∝`: the ratio of the sides does not depend on their variable."""

from collections import Counter

from proofdeck.algebra.check.goals import Comparison, elaborator_for, with_premises
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import CONSTANTS, Context
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.core.terms import Op, make
from proofdeck.algebra.syntax.tree import LOOP_NODES, NOTHING, Node, Syntax, label, names_in, stem
from proofdeck.model import FROM_WORST

_USUAL = ("x", r"\theta", r"\mu", r"\lambda", "w", r"\beta", "p", r"\tau", "z", "r", "t", "y")
_LAW = Result("skipped", "a proportion between different quantities is not judged")


def judge_proportion(context: Context, step: Comparison, neighbours: list[Syntax]) -> Result:
    elab = elaborator_for(context, neighbours)
    if elab.has_matrices:
        sides = [elab.term(side, {}) for side in (step.left, step.right)]
        if all(side.shape and side.columns is terms.ONE for side in sides):
            u, v = elab.compare(sides[0], "=", sides[1], step.right.at).args
            claim = terms.compare(
                "=", *(terms.matmul(a, terms.transpose(b)) for a, b in ((u, v), (v, u)))
            )
            return decide(
                with_premises(
                    elab,
                    claim,
                    context.premises,
                    "once each is multiplied by the other's transpose",
                ),
                suggests=False,
            )
    first = neighbours[0] if neighbours else step.left
    if first.op == Node.CALL and (stated := _arguments(first)):
        return _is_constant_in(context, step, stated, neighbours)
    left, right = (_letters(context, side) for side in (step.left, step.right))
    shared = [name for name in right if name in left]
    if not shared or len(shared) < len(right):
        return _LAW
    shared.sort(key=lambda name: (-right[name], name not in _USUAL))
    likeliest = [
        name
        for name in shared
        if right[name] == right[shared[0]] and (name in _USUAL) == (shared[0] in _USUAL)
    ]
    results = [_is_constant_in(context, step, [name], neighbours) for name in likeliest]
    best = max(results, key=lambda result: FROM_WORST.index(result.verdict))
    if best.verdict in VERIFIED and any(result.verdict == "refuted" for result in results):
        return Result(
            "undecided",
            "it holds in one of its letters, but not in another",
            "write the left side as a function of its variable",
        )
    for name in (name for name in shared if name in _USUAL and name not in likeliest):
        if (
            best.verdict == "refuted"
            and _is_constant_in(context, step, [name], neighbours).verdict in VERIFIED
        ):
            return Result(
                "undecided",
                f"it holds only if the variable is `{name}`",
                "write the left side as a function of its variable",
            )
    return best


def _arguments(call: Syntax) -> list[str]:
    """Those before the bar; of a named density, only the first."""
    items = call.args[1].items()[
        : 1 if len(stem(call.args[0])) > 1 and call.args[2] is NOTHING else None
    ]
    names = [label(item.args[-1] if item.op == Node.CHAIN else item) for item in items]
    return names if all(names) else []


def _letters(context: Context, side: Syntax) -> Counter[str]:
    nodes = context.reach([side])[1]
    heads = {label(node.args[0]) for node in nodes if node.op == Node.CALL}
    indices = {
        name
        for node in nodes
        if node.op in LOOP_NODES
        for part in node.args[1:]
        for name in names_in(part)
    }
    whole = {id(part) for node in nodes if node.op == Node.SUB for part in node.walk()}
    names = (
        label(n)
        for n in nodes
        if (n.op == Node.NAME and id(n) not in whole)
        or (n.op == Node.SUB and not names_in(n.args[1]))
    )
    return Counter(
        name
        for name in names
        if name not in {*heads, *indices, *CONSTANTS, "T"} and not context.defines(name)
    )


def _is_constant_in(
    context: Context, step: Comparison, names: list[str], neighbours: list[Syntax]
) -> Result:
    """L(x) R(x′) = L(x′) R(x)"""
    elab = elaborator_for(context, neighbours)
    left, right = (elab.term(side, {}) for side in (step.left, step.right))
    if any(name in context.constrained and not context.is_random(name) for name in names):
        return _LAW  # other letters move with it
    for name in names:
        variable = elab.variables.get(name, Variable())
        if variable.lengths:
            return _LAW
        elab.variables[name + "'"] = (
            Variable(shape=variable.shape) if context.is_random(name) else variable
        )
        elab.twins[name] = make(Op.VAR, name=name + "'", shape=variable.shape)
    other_left, other_right = (elab.term(side, elab.twins) for side in (step.left, step.right))
    if left is other_left or left.shape or right.shape:
        return _LAW
    elab.twins = {name: twin for name, twin in elab.twins.items() if not context.is_random(name)}
    claim = terms.compare("=", terms.mul(left, other_right), terms.mul(other_left, right))
    result = decide(with_premises(elab, claim, context.premises, ""), suggests=False)
    listed = ", ".join(names)
    if result.verdict == "refuted":
        return result._replace(
            message=f"the ratio of the sides depends on `{listed}`",
            hint="check each factor and exponent",
        )
    steps = (
        f"Take the ratio of the sides at two values of ${listed}$, and multiply across.",
        *result.steps,
    )
    return result._replace(
        assumptions=(f"the variable is ${listed}$", *result.assumptions), steps=steps
    )
