"""Finds the formulas that have the form of a definition, but cannot be one."""

from dataclasses import replace

from proofdeck.algebra.check.definition import subject_of
from proofdeck.algebra.check.goals import Comparison, elaborate_claim
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import FROM_FORMULA, Context, index_letters, parameters
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import COUNTERS
from proofdeck.algebra.core.errors import FormulaError, IllShaped
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.probability.information import DIVERGENCES, ENTROPIES
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, walk
from proofdeck.algebra.syntax.tree import NOTHING, UNIT, Node, Syntax, label, names_in

_OUTCOMES = r"\varOmega"  # how many there are, where no sum says


def check_indices(context: Context, name: Syntax, value: Syntax) -> None:
    """Raises IllShaped if a sum runs over one index, while its terms have only another."""
    loops = [node for node in value.walk() if node.op in (Node.SUM, Node.PROD)]
    for loop in loops:
        body, lower, _ = loop.args
        index = label(lower.args[0] if lower.text == "=" else lower)
        names, nodes = context.reach([body])
        is_counter = lower.text == "=" or index in COUNTERS
        if (
            not index
            or not is_counter
            or index in names
            or any(context.defines(other) for other in names)
        ):
            continue
        inside = {id(node) for node in body.walk()}
        bound = {label(node) for node in (*name.walk(), *value.walk()) if id(node) not in inside}
        bound.update(*(names_in(limit) for other in loops for limit in other.args[1:]))
        scripted = (node for node in nodes if label(node) not in context.types)
        letters = {i for node in scripted for i in index_letters(node, context.usage.counters)}
        if letters and letters.isdisjoint(bound):
            message = f"the index is `{index}`, but the terms have `{min(letters)}`"
            raise IllShaped(message, loop.at, "use one letter for both")


def is_rule_of_probability(left: Syntax, right: Syntax) -> bool:
    """Bayes' rule, a marginal, or a rule of entropies, but no statement of independence."""
    if left.op != Node.CALL:
        return False
    heads = {label(node.args[0]) for node in (left, *right.walk()) if node.op == Node.CALL}
    if heads not in ({"p"}, {"P"}):
        return heads <= {"H", "I", "KL", "D_{KL}"}
    if right.op in (Node.DIV, Node.SUM, Node.INTEGRAL):
        return True
    factors = right.args if right.op == Node.MUL else (right,)
    is_product = all(factor.op == Node.CALL for factor in factors)
    return is_product and names_in(left) == names_in(right) and not _factorises(left, factors)


def _factorises(whole: Syntax, factors: tuple[Syntax, ...]) -> bool:
    """Whether each variable has one factor, and some factor depends on none of the others."""
    variables = sorted(map(label, whole.args[1].items()))
    covered = sorted(label(item) for factor in factors for item in factor.args[1].items())
    return covered == variables and any(names_in(f.args[2]).isdisjoint(variables) for f in factors)


def of_divergence(context: Context, pair: Chain) -> Result | None:
    """Judges KL(p ‖ q) for any two distributions, if the other side speaks of nothing else."""
    if {"P", "Q"} <= {token.text for token in walk(pair.sides[0])} - context.declared:
        pair = pair._replace(sides=tuple(map(_in_lower_case, pair.sides)))
    call = subject_of(pair.sides[0])
    if not call or call.op != Node.CALL:
        return None
    head, names = label(call.args[0]), parameters(call)
    if head not in DIVERGENCES[:2] and not (head in ENTROPIES[:2] and set(names) == {"p", "q"}):
        return None
    is_known = any(name in context.types or context.defines(name) for name in names)
    is_known |= any(context.defines(name.upper()) for name in names)
    has_conditions = any(line == FROM_FORMULA for line, _ in context.givens)
    if len(names) != 2 or is_known or has_conditions:
        return None
    loops = (node for node in context.parse(pair.sides[1]).walk() if node.op == Node.SUM)
    size = next(
        (loop.args[2].text for loop in loops if loop.args[2].op in (Node.NAME, Node.NUMBER)), ""
    )
    size = size or _OUTCOMES
    lines = [Line("let", f"{', '.join(names)} : sequence({size}) of positive")]
    lines += [Line("given", rf"\sum_i {name}_i = 1") for name in names]
    sides = [_subscripted(side, names) for side in pair.sides]
    general = read_context([*context.lines, *lines], sides[0] + sides[1], (), context.mode)
    try:
        left, right = (_summed(general.parse(side)) for side in sides)
        step = Comparison(left, pair.relations[0].text, right)
        elaborated = elaborate_claim(general, [step], [left, right])
    except FormulaError:
        return None
    # A plain number is the value for the card's own p and q, though a sign holds for all.
    is_general = (right.text == "0" and step.relation != "=") or set(names) & names_in(right)
    if not is_general or not elaborated.goal.claim.free <= {*names, size}:
        return None
    if any(
        loop.op == Node.SUM and loop.args[1].text == "=" and loop.args[1].args[1] != UNIT
        for loop in right.walk()
    ):
        return None  # the outcomes are numbered from 1 here
    result = decide(elaborated, suggests=False)
    return result if result.verdict in ("proved", "tested", "refuted") else None


def _in_lower_case(tokens: Tokens) -> Tokens:
    """With the densities p and q for the distributions P and Q."""
    return tuple(
        replace(
            token,
            text=token.text.lower() if token.text in ("P", "Q") else token.text,
            parts=tuple(map(_in_lower_case, token.parts)),
        )
        for token in tokens
    )


def _subscripted(tokens: Tokens, names: tuple[str, ...]) -> Tokens:
    """With p_x for p(x)."""
    found: list[Token] = []
    for token in tokens:
        is_argument = token.text == "()" and [t.kind for t in token.parts[0]] == [Tok.NAME]
        if is_argument and found and found[-1].text in names:
            found.append(replace(token, kind=Tok.SCRIPT, text="_"))
        else:
            found.append(replace(token, parts=tuple(_subscripted(p, names) for p in token.parts)))
    return tuple(found)


def _summed(node: Syntax) -> Syntax:
    """With a sum over the outcomes for each integral over all of them."""
    args = tuple(map(_summed, node.args))
    if node.op == Node.INTEGRAL and (args[2] is NOTHING or args[3].op == Node.INFTY):
        return Syntax(Node.SUM, (args[0], args[1], NOTHING), at=node.at)
    return replace(node, args=args) if args else node
