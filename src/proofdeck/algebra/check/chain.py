"""Judges a chain of relations step by step, telling definitions from claims."""

from contextlib import suppress
from itertools import pairwise

from proofdeck.algebra.check import definition, disguised_claims
from proofdeck.algebra.check.comparison import JUDGES
from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.check.distributed import judge_distribution
from proofdeck.algebra.check.goals import Comparison, check_shapes, elaborate_claim
from proofdeck.algebra.check.solutions import judge_solution
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import FROM_FORMULA, Context
from proofdeck.algebra.core.errors import FormulaError, IllShaped, Unreadable
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.library.relations import COMPARISONS, NEGATIONS, ORDERS
from proofdeck.algebra.syntax.cursor import unexpected
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, split, walk
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in, stem
from proofdeck.model import FROM_WORST

_SAME_SHAPE = (r"\approx", r"\leftarrow", r"\gets")
_MODULI = (r"\pmod", r"\pod", r"\mod")
_DEFINITION = Result("definition")


def worst(results: list[Result]) -> Result:
    """With the steps and assumptions of them all."""
    found = min(results, key=lambda result: FROM_WORST.index(result.verdict))
    steps = tuple(step for result in results for step in result.steps)
    assumptions = tuple(dict.fromkeys(text for result in results for text in result.assumptions))
    return found._replace(steps=steps if found.verdict in VERIFIED else (), assumptions=assumptions)


def of_error(error: FormulaError) -> Result:
    if isinstance(error, IllShaped):
        hint = error.hint or "check the order, the transposes and the `let` lines"
        return Result("refuted", error.message, hint, error.at, "ill-shaped")
    return Result("undecided", error.message, error.hint, error.at)


def judge_alternatives(context: Context, chains: list[Chain]) -> Result:
    """`x = 1 \\text{ or } x = -1`"""
    if any(chain.relations[1:] or chain.relations[0].text not in COMPARISONS for chain in chains):
        return Result("skipped", "these alternatives are not judged")
    if all(is_lone_name(context, chain.sides[0]) for chain in chains):
        return _DEFINITION
    try:
        steps = [_parsed(context, chain) for chain in chains]
        return decide(
            elaborate_claim(context, steps, [side for step in steps for side in step[::2]])
        )
    except FormulaError as error:
        return of_error(error)


def judge_chain(context: Context, chain: Chain) -> Result:
    first, last = int(not chain.sides[0]), len(chain.relations) - (not chain.sides[-1])
    if first >= last:
        return Result("skipped", "one side of the relation is not in the formula")
    chain = _without_words(chain.between(first, last))
    neighbours = []
    for side in chain.sides:
        with suppress(Unreadable):  # the step that needs it will say why
            neighbours.append(context.parse(side))
    results, count = _range_ends(context, chain, neighbours), len(chain.relations)
    for place, relation in enumerate(chain.relations):
        try:
            result = _step(context, chain, place, neighbours)
        except FormulaError as error:
            result = of_error(error)
        if count > 1 and result.verdict in ("refuted", "undecided"):
            message = f"step {place + 1} of {count}: {result.message}"
            result = result._replace(
                message=message, at=result.at if result.at > 0 else relation.at
            )
        if count > 1 and result.steps:
            result = result._replace(
                steps=(f"Step {place + 1} of {count}: {result.steps[0]}", *result.steps[1:])
            )
        results.append(result)
        if result.verdict == "refuted" or [r.verdict for r in results].count("undecided") > 1:
            break
    # A chain that opens with a name, or uses a `given` as it stands, claims only its other steps.
    signs = [relation.text for relation in chain.relations]
    named = [
        r
        for r, sign in zip(results[-count:], signs, strict=False)
        if r is _DEFINITION and sign not in ORDERS
    ]
    return worst(
        [r for r in results if r is not _DEFINITION]
        if 0 < len(named) == results.count(_DEFINITION) < count
        else results
    )


def _without_words(chain: Chain) -> Chain:
    """`a = \\text{its name} = b` says that a = b."""
    for place, side in enumerate(chain.sides[1:-1], 1):
        is_words = len(side) == 1 and side[0].kind == Tok.TEXT and " " in side[0].text
        if is_words and chain.relations[place].text == "=":
            before, after = chain.between(0, place - 1), chain.between(place + 1, len(chain.sides))
            signs = (*before.relations, chain.relations[place - 1], *after.relations)
            return Chain(before.sides + after.sides, signs)
    return chain


def _parsed(context: Context, pair: Chain) -> Comparison:
    return Comparison(
        context.parse(pair.sides[0]), pair.relations[0].text, context.parse(pair.sides[1])
    )


def _range_ends(context: Context, chain: Chain, sides: list[Syntax]) -> list[Result]:
    """`5 < x < 3` says nothing of x, but is false."""
    rises = all(relation.text in ("<", r"\le") for relation in chain.relations)
    if not (rises and len(sides) == len(chain.sides) == 3) or names_in(sides[0]) | names_in(
        sides[2]
    ):
        return []
    return [decide(elaborate_claim(context, [Comparison(sides[0], r"\le", sides[2])], sides))]


def _step(context: Context, chain: Chain, place: int, neighbours: list[Syntax]) -> Result:
    pair = chain.between(place, place + 1)
    relation = pair.relations[0].text
    may_define = not context.mode.is_claim
    if may_define and any(n != FROM_FORMULA and _repeats(pair, one) for n, one in context.givens):
        _check_shapes(context, pair)
        return _DEFINITION
    if relation == r"\sim" and (found := judge_distribution(context, pair, neighbours)):
        return found
    is_exact = relation in COMPARISONS
    is_opening = may_define and not is_exact and not place
    if relation not in JUDGES or (is_opening and _introduces_name(context, pair)):
        _check_shapes(context, pair)
        is_naming = relation in JUDGES and len(chain.relations) > 1
        return _DEFINITION if is_naming else Result("skipped", f"`{relation}` is not judged")
    parts = split(chain.sides[-1], Tok.OP, *_MODULI)
    if len(parts) > 1 and not any(token.is_op(r"\mod") for token in chain.sides[0]):
        return _congruence(context, pair, parts[-1])
    if relation == "=" and not place and (found := judge_solution(context, pair, judge_chain)):
        return found
    if is_exact and may_define and _is_definition(context, chain, place):
        return _definition(context, pair)
    try:
        step = _parsed(context, pair)
        if not is_exact:
            return JUDGES[relation](context, step, neighbours)
    except Unreadable as error:
        if is_exact:
            raise
        return Result("skipped", error.message)
    if (
        step.left.op == Node.SUB
        and step.left.text in ("1,2", r"\pm")
        and stem(step.left) in context.constrained
        and label(step.left) not in context.constrained
    ):
        step = step._replace(left=step.left.args[0])  # the two roots
    result = JUDGES[relation](context, step, neighbours)
    word = spell(pair.sides[0])
    is_acronym = (
        word.isalpha()
        and word.isupper()
        and set(word).isdisjoint({*context.types, *names_in(step.right)})
    )
    if result.verdict == "refuted" and is_acronym:
        return result._replace(
            hint=rf"`{word}` reads as a product; as a name, write `\mathrm{{{word}}}`"
        )
    return result


def _introduces_name(context: Context, pair: Chain) -> bool:
    """`F \\propto 1/r^2` does, but `f(x) \\approx f(a) + …` does not."""
    left, right = pair.sides
    return is_lone_name(context, left) and not (left[1:] and left[0] in walk(right))


def _congruence(context: Context, pair: Chain, modulus: Tokens) -> Result:
    """Only of plain numbers, since what its letters are is usually said in words."""
    sides = (split(side, Tok.OP, *_MODULI)[0] for side in pair.sides)
    with suppress(Unreadable):
        left, right, size = map(context.parse, (*sides, modulus))
        if pair.relations[0].text == "=" and not any(map(names_in, (left, right, size))):
            rests = [Syntax(Node.MOD, (side, size)) for side in (left, right)]
            return decide(elaborate_claim(context, [Comparison(rests[0], "=", rests[1])], rests))
    return Result("skipped", "this congruence is not judged")


def _repeats(pair: Chain, given: Chain) -> bool:
    steps = zip(pairwise(given.sides), given.relations, strict=True)
    orders = (pair.sides, pair.sides[::-1]) if pair.relations[0].text == "=" else (pair.sides,)
    return any(sides in orders and relation == pair.relations[0] for sides, relation in steps)


def _is_definition(context: Context, chain: Chain, place: int) -> bool:
    """Whether a step starts from a lone name, or bounds one as both steps of `0 < p < 1` do."""
    pair = chain.between(place, place + 1)
    inner = [side for side in pair.sides if side in chain.sides[1:-1]]
    if pair.relations[0].text != "=" and any(is_lone_name(context, side) for side in inner):
        return True
    if place or not is_lone_name(context, pair.sides[0]):
        return False
    try:
        return not definition.follows_from_givens(context, *_parsed(context, pair))
    except Unreadable:
        return True


def _check_shapes(context: Context, pair: Chain) -> None:
    """Of a step that is not judged, as far as it can be read."""
    relation = pair.relations[0].text
    if relation in COMPARISONS or relation in _SAME_SHAPE:
        with suppress(Unreadable):
            name, value = definition.subject_of(pair.sides[0]), context.parse(pair.sides[1])
            if name:
                disguised_claims.check_indices(context, name, value)
            check_shapes(context, name, relation if relation in COMPARISONS else "=", value)


def _definition(context: Context, pair: Chain) -> Result:
    """Nothing is verified but the shapes, unless the relation is more than it seems."""
    if stray := next((t for t in walk(pair.sides[1]) if t.kind in (Tok.OPEN, Tok.CLOSE)), None):
        raise unexpected(stray)
    _check_shapes(context, pair)
    try:
        step = _parsed(context, pair)
        return (
            _misspelt(context, step)
            or disguised_claims.of_divergence(context, pair)
            or _theorem(context, step)
            or _impossible(context, step)
            or _DEFINITION
        )
    except Unreadable:
        return _DEFINITION


def _misspelt(context: Context, step: Comparison) -> Result | None:
    name = label(step.left)
    if meant := definition.near_miss(context, name):
        hint = f"write it the same way, or if it is another symbol, add `let {name} : …`"
        return Result("undecided", f"a `given` defines `{meant}`, but not `{name}`", hint)
    return None


def _theorem(context: Context, step: Comparison) -> Result | None:
    """With the name on both sides, `x \\le |x|` is proved, but `A = A^T` stays a definition."""
    left, _, right = step
    name = label(left.args[0] if left.op == Node.CALL else left)
    is_bounded = step.relation != "=" and any(
        stem(left) in names_in(p.condition) for p in context.premises
    )
    if name not in names_in(right) and not is_bounded:
        return None
    result = decide(elaborate_claim(context, [step], [left, right]), suggests=False)
    is_judged = result.verdict in ("refuted", "tested") and disguised_claims.is_rule_of_probability(
        left, right
    )
    # `x = |x|` can be no definition, but `x = x + 1` may be an update.
    is_judged |= (
        result.verdict == "refuted"
        and names_in(right) == {label(left)}
        and right.op in (Node.ABS, Node.ROOT, Node.FUNCTION)
    )
    is_judged |= is_bounded and result.verdict == "tested"
    return result if result.verdict == "proved" or is_judged else None


def _impossible(context: Context, step: Comparison) -> Result | None:
    """`x < 0`, of an x that is declared positive."""
    name = label(step.left)
    if name not in context.types or step.relation not in ORDERS:
        return None
    opposite = elaborate_claim(
        context, [step._replace(relation=NEGATIONS[step.relation])], [step.left, step.right]
    )
    if decide(opposite, suggests=False).verdict != "proved":
        return None
    return Result("refuted", f"no value that `{name}` can take meets it")
