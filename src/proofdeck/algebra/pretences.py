"""Finds the formulas that have the form of a definition, but cannot be one."""

from dataclasses import replace

from proofdeck.algebra.errors import FormulaError, IllShaped
from proofdeck.algebra.meaning.givens import read_setting
from proofdeck.algebra.meaning.information import DIVERGENCES
from proofdeck.algebra.meaning.lone import subject_of
from proofdeck.algebra.meaning.posing import Step, pose
from proofdeck.algebra.meaning.setting import FROM_FORMULA, Setting, index_letters, parameters
from proofdeck.algebra.meaning.usage import COUNTERS
from proofdeck.algebra.reading.statements import Chain
from proofdeck.algebra.reading.syntax import NOTHING, UNIT, Syntax, label, names_in
from proofdeck.algebra.reading.tokens import Token, Tokens
from proofdeck.algebra.rulings import Line, Ruling
from proofdeck.algebra.settling import settle

_OUTCOMES = r"\varOmega"  # how many there are, where no sum says


def check_indices(setting: Setting, name: Syntax, value: Syntax) -> None:
    """Raises IllShaped if a sum runs over one index, while its terms have only another."""
    loops = [node for node in value.walk() if node.op in ("sum", "prod")]
    for loop in loops:
        body, lower, _ = loop.args
        index = label(lower.args[0] if lower.text == "=" else lower)
        names, nodes = setting.reach([body])
        is_counter = lower.text == "=" or index in COUNTERS
        if (
            not index
            or not is_counter
            or index in names
            or any(setting.defines(other) for other in names)
        ):
            continue
        inside = {id(node) for node in body.walk()}
        bound = {label(node) for node in (*name.walk(), *value.walk()) if id(node) not in inside}
        bound.update(*(names_in(limit) for other in loops for limit in other.args[1:]))
        scripted = (node for node in nodes if label(node) not in setting.kinds)
        letters = {i for node in scripted for i in index_letters(node, setting.usage.counters)}
        if letters and letters.isdisjoint(bound):
            message = f"the index is `{index}`, but the terms have `{min(letters)}`"
            raise IllShaped(message, loop.at, "use one letter for both")


def is_rule_of_probability(left: Syntax, right: Syntax) -> bool:
    """Bayes' rule, a marginal, or a rule of entropies, but no statement of independence."""
    if left.op != "call":
        return False
    heads = {label(node.args[0]) for node in (left, *right.walk()) if node.op == "call"}
    if heads != {"p"}:
        return heads <= {"H", "I", "KL", "D_{KL}"}
    if right.op in ("div", "sum", "integral"):
        return True
    factors = right.args if right.op == "mul" else (right,)
    is_product = all(factor.op == "call" for factor in factors)
    return is_product and names_in(left) == names_in(right) and not _factorises(left, factors)


def _factorises(whole: Syntax, factors: tuple[Syntax, ...]) -> bool:
    """Whether each variable has one factor, and some factor depends on none of the others."""
    variables = sorted(map(label, whole.args[1].items()))
    covered = sorted(label(item) for factor in factors for item in factor.args[1].items())
    return covered == variables and any(names_in(f.args[2]).isdisjoint(variables) for f in factors)


def of_divergence(setting: Setting, pair: Chain) -> Ruling | None:
    """Judges KL(p ‖ q) for any two distributions, if the other side speaks of nothing else."""
    call = subject_of(pair.sides[0])
    if not call or call.op != "call" or label(call.args[0]) not in DIVERGENCES[:2]:
        return None
    names = parameters(call)
    is_known = any(name in setting.kinds or setting.defines(name) for name in names)
    has_conditions = any(line == FROM_FORMULA for line, _ in setting.givens)
    if len(names) != 2 or is_known or has_conditions:
        return None
    loops = (node for node in setting.parse(pair.sides[1]).walk() if node.op == "sum")
    size = next((loop.args[2].text for loop in loops if loop.args[2].op in ("name", "number")), "")
    size = size or _OUTCOMES
    lines = [Line("let", f"{', '.join(names)} : sequence({size}) of positive")]
    lines += [Line("given", rf"\sum_i {name}_i = 1") for name in names]
    sides = [_subscripted(side, names) for side in pair.sides]
    general = read_setting([*setting.lines, *lines], sides[0] + sides[1])
    try:
        left, right = (_summed(general.parse(side)) for side in sides)
        step = Step(left, pair.relations[0].text, right)
        posed = pose(general, [step], [left, right])
    except FormulaError:
        return None
    # A plain number is the value for the card's own p and q, though a sign holds for all.
    is_general = (right.text == "0" and step.relation != "=") or set(names) & names_in(right)
    if not is_general or not posed.problem.claim.free <= {*names, size}:
        return None
    if any(
        loop.op == "sum" and loop.args[1].text == "=" and loop.args[1].args[1] != UNIT
        for loop in right.walk()
    ):
        return None  # the outcomes are numbered from 1 here
    ruling = settle(posed, suggests=False)
    return ruling if ruling.verdict in ("proved", "tested", "refuted") else None


def _subscripted(tokens: Tokens, names: tuple[str, ...]) -> Tokens:
    """With p_x for p(x)."""
    found: list[Token] = []
    for token in tokens:
        is_argument = token.text == "()" and [t.kind for t in token.parts[0]] == ["name"]
        if is_argument and found and found[-1].text in names:
            found.append(replace(token, kind="script", text="_"))
        else:
            found.append(replace(token, parts=tuple(_subscripted(p, names) for p in token.parts)))
    return tuple(found)


def _summed(node: Syntax) -> Syntax:
    """With a sum over the outcomes for each integral over all of them."""
    args = tuple(map(_summed, node.args))
    if node.op == "integral" and (args[2] is NOTHING or args[3].op == "infty"):
        return Syntax("sum", (args[0], args[1], NOTHING), at=node.at)
    return replace(node, args=args) if args else node
