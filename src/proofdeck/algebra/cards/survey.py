"""Tries a formula for which nothing is declared, and says only what is worth hearing.

Most equations on cards are no identities: they are to be solved, or they state a law, or they rest
on the prose around them. So a false one is a suspect only if its form promises an identity.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, takewhile

from proofdeck.algebra.check.definition import is_lone_name
from proofdeck.algebra.check.formula import MAX_RELATIONS
from proofdeck.algebra.check.goals import Comparison, Elaborated, elaborate_claim
from proofdeck.algebra.check.step import proof_of
from proofdeck.algebra.context.context import CONSTANTS, Context
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.context.usage import is_bold, is_capital
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.core.goal import HIDDEN, Goal
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.core.terms import Op
from proofdeck.algebra.refute.search import Effort, Search
from proofdeck.algebra.syntax.slips import slips
from proofdeck.algebra.syntax.statements import own_conditions, statements
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.tree import Node, Syntax

_MAX_SLIPS = 150
_LEAST_SIZE = 6  # nodes; `x^2 = x` is one slip from an identity, but is to be solved
_OPERATORS = (Node.DERIVATIVE, Node.INTEGRAL, Node.LIMIT, Node.SUM, Node.PROD)

_SLOW = (Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM)

_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": r"\ge", ">": r"\le"}
_PROOF_SHARE = 3  # of the usual steps, since a survey has a whole deck to get through
_FIRST_LOOK = Effort(points=10, tries=60, steps=1500, limit=15_000)
_BRIEF = Effort(points=6, tries=24, steps=1000, limit=20_000)


def survey(tex: str) -> Result | None:
    """A ruling of proved, or of refuted for a suspect."""
    try:
        tokens = tokenize(tex)
    except FormulaError:
        return None
    if any(token.kind == Tok.CONNECTIVE and token.text not in ("if", "and") for token in tokens):
        return None
    steps = list(islice(_steps(tokens), MAX_RELATIONS + 1))
    is_provable = 0 < len(steps) <= MAX_RELATIONS and None not in steps
    problems = []
    for context, step, elaborated, at in filter(None, steps):
        if elaborated.doubt and any(part.op in _SLOW for part in terms.walk(elaborated.goal.claim)):
            is_provable = False
            continue
        search = _search(elaborated.goal, _FIRST_LOOK)
        if search.counterexample and _looks_like_identity(context, step, elaborated):
            hint = "if it is meant to hold only under conditions, state them with `given`"
            return Result("refuted", search.counterexample, hint, at)
        is_provable &= (
            bool(search.held) and not search.counterexample and not elaborated.special_case
        )
        problems.append(elaborated.goal)
    methods = (
        list(takewhile(bool, (proof_of(goal, _PROOF_SHARE) for goal in problems)))
        if is_provable
        else []
    )
    return Result("proved", methods[0]) if is_provable and len(methods) == len(problems) else None


def _likely_kinds(tokens: Tokens) -> list[Line]:
    """Bold letters are vectors and square matrices, and `i` beside no sum is the imaginary unit."""
    inside = walk(tokens)
    names = list(
        dict.fromkeys(t.text for t in inside if t.kind == Tok.NAME and t.text not in CONSTANTS)
    )
    marks = {spell(t.parts[0]) if t.text == "^" else t.text for t in inside}
    has_matrices = bool(marks & {r"\top", "det", "tr", "trace", "Tr"}) or any(
        t.text == "^" and spell(t.parts[0]) == "T" for t in inside
    )
    size = "3" if r"\times" in marks else "n"
    lines = []
    for name in names:
        letter = name.rstrip("}")[-1]
        if (is_bold(name) and letter.isupper()) or (
            has_matrices and is_capital(name) and name not in "IT"
        ):
            lines.append(f"{name} : matrix({size}, {size})")
        elif is_bold(name):
            lines.append(f"{name} : vector({size})")
    scripts = {t.text for token in inside if token.text == "_" for t in walk(token.parts[0])}
    if "i" in names and "i" not in scripts:
        lines.append("i : imaginary unit")
    return [Line("let", line) for line in lines]


def _steps(tokens: Tokens) -> Iterator[tuple[Context, Comparison, Elaborated, int] | None]:
    """Each step with the place of its relation, or None for a definition or what cannot be read."""
    found, lines = statements(tokens), _likely_kinds(tokens)
    for claim in (statement for statement in found if statement.role == "claim"):
        context, chain = (
            read_context(lines, tokens, own_conditions(found, claim.chain)),
            claim.chain,
        )
        for place, (left, right) in enumerate(pairwise(chain.sides)):
            relation, result = chain.relations[place], None
            if relation.text in ("=", *_REVERSED) and (place or not is_lone_name(context, left)):
                with suppress(FormulaError):
                    step = Comparison(context.parse(left), relation.text, context.parse(right))
                    result = (
                        context,
                        step,
                        _posed(context, step),
                        relation.at,
                    )
            yield result


def _posed(context: Context, step: Comparison) -> Elaborated:
    elaborated = elaborate_claim(context, [step], [step.left, step.right])
    return elaborated._replace(goal=elaborated.goal._replace(may_diverge=True))


def _search(goal: Goal, effort: Effort) -> Search:
    search = Search(goal)
    search.run(effort)
    return search


def _holds(goal: Goal) -> bool:
    search = _search(goal, _BRIEF)
    return search.is_convincing and not search.counterexample


def _narrowed(goal: Goal) -> Iterator[Goal]:
    """With each of the conditions that prose usually supplies."""
    for domain in ("positive", "probability", "natural"):
        types = {
            n: v._replace(domain=domain)
            for n, v in goal.variables.items()
            if v.domain == "real" and not v.shape
        }
        yield goal._replace(variables=goal.variables | types)


def _looks_like_identity(context: Context, step: Comparison, elaborated: Elaborated) -> bool:
    goal = elaborated.goal
    if goal.claim.name == "±":
        return (
            len({side.free for side in goal.claim.args[0].args}) == 1
            and step.left.op == Node.FUNCTION
        )
    if goal.claim.op != Op.COMPARE:
        return False
    left, right = (
        {name for name in side.free if not _is_size(goal, name)} for side in goal.claim.args
    )
    if step.relation != "=":
        reverse = goal._replace(claim=terms.compare(_REVERSED[step.relation], *goal.claim.args))
        return (
            left == right
            and len(left) > 1
            and (
                _holds(reverse)
                or (_holds(next(_narrowed(reverse))) and not _holds(next(_narrowed(goal))))
            )
        )
    if any(map(_holds, _narrowed(goal))):
        return False
    nodes = [node for side in step[::2] for node in side.walk()]
    if not left and not right:
        is_rounded = any(node.op == Node.NUMBER and "." in node.text for node in nodes)
        return len(nodes) > 3 and not (
            is_rounded and _holds(goal._replace(claim=_nearly(*goal.claim.args)))
        )
    variables = [goal.variables[name] for name in left | right]
    has_unknowns = elaborated.doubt or any(
        v.lengths or v.shape or v.domain == "function" for v in variables
    )
    if (
        not has_unknowns
        and step.left.op in (*_OPERATORS, Node.CALL)
        and right - {"C", "c"} <= left
        and right
    ):
        return True
    is_series = any(node.op == Node.SUM for node in nodes)
    if (
        not has_unknowns
        and left == right
        and (is_series or (len(left) > 1 and _is_expansion(step, goal)))
    ):
        return True
    if len(nodes) < _LEAST_SIZE or (
        all(degree(side, left | right) in (0, 1) for side in goal.claim.args)
        and len(left) < 2
        and not has_unknowns
    ):
        return False
    if not (left <= right or right <= left):
        return False
    # A slip in a slow formula costs as much to try as many in a quick one.
    count = _MAX_SLIPS // (
        10
        if any(n.op in (Node.INTEGRAL, Node.LIMIT, Node.OPTIMUM, Node.INFTY) for n in nodes)
        else 1
    )
    return any(_is_theorem(context, mended, goal) for mended in islice(_mended(step), count))


def _is_size(goal: Goal, name: str) -> bool:
    return name.startswith(HIDDEN) or "size" in goal.variables[name].properties


def _nearly(left: terms.Term, right: terms.Term) -> terms.Term:
    gap = terms.function("abs", terms.sub(terms.div(left, right), terms.ONE))
    return terms.compare("<", terms.mul(terms.number(20), gap), terms.ONE)


def _is_expansion(step: Comparison, goal: Goal) -> bool:
    """Whether one side is a function or power of several letters, which the other takes apart."""
    degrees = {degree(side, set(goal.claim.free)) for side in goal.claim.args}
    is_applied = step.left.op in (Node.FUNCTION, Node.POW, Node.ROOT, Node.BINOM)
    return (
        is_applied
        and len(degrees) == 1
        and step.right.op in (Node.ADD, Node.MUL, Node.DIV, Node.DOT)
    )


def _mended(step: Comparison) -> Iterator[Comparison]:
    letters = list(dict.fromkeys(n for side in step[::2] for n in side.walk() if n.op == Node.NAME))
    yield from (step._replace(right=right) for right in slips(step.right, letters))
    yield from (step._replace(left=left) for left in slips(step.left, letters))


def _is_theorem(context: Context, step: Comparison, original: Goal) -> bool:
    """True, and for a better reason than that the sides are the same."""
    if _inventory(step.left) == _inventory(step.right) and not any(
        n.op in (Node.MARK, Node.POW, Node.FUNCTION, Node.CALL) for n in step.left.walk()
    ):
        return False
    try:
        goal = _posed(context, step).goal
    except FormulaError:
        return False
    sides = goal.claim.args
    if sides[0] is sides[-1] or goal.claim.free != original.claim.free or not _holds(goal):
        return False
    vanishes = goal._replace(claim=terms.compare("=", sides[0], terms.zeros(sides[0].shape)))
    return step.left.op == Node.ADD or not _holds(vanishes)


def _inventory(node: Syntax) -> list[str]:
    return sorted(part.text for part in node.walk() if part.op in (Node.NAME, Op.NUMBER))
