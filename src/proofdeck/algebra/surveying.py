"""Tries a formula for which nothing is declared, and says only what is worth hearing.

Most equations on cards are no identities: they are to be solved, or they state a law, or they rest
on the prose around them. So a false one is a suspect only if its form promises an identity.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise, takewhile

from proofdeck.algebra import terms
from proofdeck.algebra.degrees import degree
from proofdeck.algebra.errors import FormulaError
from proofdeck.algebra.judging import MAX_RELATIONS
from proofdeck.algebra.meaning.givens import read_setting
from proofdeck.algebra.meaning.lone import is_lone_name
from proofdeck.algebra.meaning.posing import Posed, Step, pose
from proofdeck.algebra.meaning.setting import CONSTANTS, Setting
from proofdeck.algebra.meaning.usage import is_bold, is_capital
from proofdeck.algebra.numeric.search import Effort, Search
from proofdeck.algebra.problem import HIDDEN, Problem
from proofdeck.algebra.reading.slips import slips
from proofdeck.algebra.reading.statements import own_conditions, statements
from proofdeck.algebra.reading.syntax import Syntax
from proofdeck.algebra.reading.tokens import Tokens, spell, tokenize, walk
from proofdeck.algebra.rulings import Line, Ruling
from proofdeck.algebra.settling import proof_of

_MAX_SLIPS = 150
_LEAST_SIZE = 6  # nodes; `x^2 = x` is one slip from an identity, but is to be solved
_OPERATORS = ("derivative", "integral", "limit", "sum", "prod")
_SLOW = ("integral", "limit", "optimum")
_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": r"\ge", ">": r"\le"}
_PROOF_SHARE = 3  # of the usual steps, since a survey has a whole deck to get through
_FIRST_LOOK = Effort(points=10, tries=60, steps=1500, limit=15_000)
_BRIEF = Effort(points=6, tries=24, steps=1000, limit=20_000)


def survey(tex: str) -> Ruling | None:
    """A ruling of proved, or of refuted for a suspect."""
    try:
        tokens = tokenize(tex)
    except FormulaError:
        return None
    if any(token.kind == "connective" and token.text not in ("if", "and") for token in tokens):
        return None
    steps = list(islice(_steps(tokens), MAX_RELATIONS + 1))
    is_provable = 0 < len(steps) <= MAX_RELATIONS and None not in steps
    problems = []
    for setting, step, posed, at in filter(None, steps):
        if posed.doubt and any(part.op in _SLOW for part in terms.walk(posed.problem.claim)):
            is_provable = False
            continue
        search = _search(posed.problem, _FIRST_LOOK)
        if search.counterexample and _looks_like_identity(setting, step, posed):
            hint = "if it is meant to hold only under conditions, state them with `given`"
            return Ruling("refuted", search.counterexample, hint, at)
        is_provable &= bool(search.held) and not search.counterexample and not posed.special_case
        problems.append(posed.problem)
    methods = (
        list(takewhile(bool, (proof_of(problem, _PROOF_SHARE) for problem in problems)))
        if is_provable
        else []
    )
    return Ruling("proved", methods[0]) if is_provable and len(methods) == len(problems) else None


def _likely_kinds(tokens: Tokens) -> list[Line]:
    """Bold letters are vectors and square matrices, and `i` beside no sum is the imaginary unit."""
    inside = walk(tokens)
    names = list(
        dict.fromkeys(t.text for t in inside if t.kind == "name" and t.text not in CONSTANTS)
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


def _steps(tokens: Tokens) -> Iterator[tuple[Setting, Step, Posed, int] | None]:
    """Each step with the place of its relation, or None for a definition or what cannot be read."""
    found, lines = statements(tokens), _likely_kinds(tokens)
    for claim in (statement for statement in found if statement.role == "claim"):
        setting, chain = (
            read_setting(lines, tokens, own_conditions(found, claim.chain)),
            claim.chain,
        )
        for place, (left, right) in enumerate(pairwise(chain.sides)):
            relation, result = chain.relations[place], None
            if relation.text in ("=", *_REVERSED) and (place or not is_lone_name(setting, left)):
                with suppress(FormulaError):
                    step = Step(setting.parse(left), relation.text, setting.parse(right))
                    result = (
                        setting,
                        step,
                        _posed(setting, step),
                        relation.at,
                    )
            yield result


def _posed(setting: Setting, step: Step) -> Posed:
    posed = pose(setting, [step], [step.left, step.right])
    return posed._replace(problem=posed.problem._replace(may_diverge=True))


def _search(problem: Problem, effort: Effort) -> Search:
    search = Search(problem)
    search.run(effort)
    return search


def _holds(problem: Problem) -> bool:
    search = _search(problem, _BRIEF)
    return search.is_convincing and not search.counterexample


def _narrowed(problem: Problem) -> Iterator[Problem]:
    """With each of the conditions that prose usually supplies."""
    for domain in ("positive", "probability", "natural"):
        kinds = {
            n: v._replace(domain=domain)
            for n, v in problem.variables.items()
            if v.domain == "real" and not v.shape
        }
        yield problem._replace(variables=problem.variables | kinds)


def _looks_like_identity(setting: Setting, step: Step, posed: Posed) -> bool:
    problem = posed.problem
    if problem.claim.name == "±":
        return (
            len({side.free for side in problem.claim.args[0].args}) == 1
            and step.left.op == "function"
        )
    if problem.claim.op != "compare":
        return False
    left, right = (
        {name for name in side.free if not _is_size(problem, name)} for side in problem.claim.args
    )
    if step.relation != "=":
        reverse = problem._replace(
            claim=terms.compare(_REVERSED[step.relation], *problem.claim.args)
        )
        return (
            left == right
            and len(left) > 1
            and (
                _holds(reverse)
                or (_holds(next(_narrowed(reverse))) and not _holds(next(_narrowed(problem))))
            )
        )
    if any(map(_holds, _narrowed(problem))):
        return False
    nodes = [node for side in step[::2] for node in side.walk()]
    if not left and not right:
        is_rounded = any(node.op == "number" and "." in node.text for node in nodes)
        return len(nodes) > 3 and not (
            is_rounded and _holds(problem._replace(claim=_nearly(*problem.claim.args)))
        )
    variables = [problem.variables[name] for name in left | right]
    has_unknowns = posed.doubt or any(
        v.lengths or v.shape or v.domain == "function" for v in variables
    )
    if (
        not has_unknowns
        and step.left.op in (*_OPERATORS, "call")
        and right - {"C", "c"} <= left
        and right
    ):
        return True
    is_series = any(node.op == "sum" for node in nodes)
    if (
        not has_unknowns
        and left == right
        and (is_series or (len(left) > 1 and _is_expansion(step, problem)))
    ):
        return True
    if len(nodes) < _LEAST_SIZE or (
        all(degree(side, left | right) in (0, 1) for side in problem.claim.args)
        and len(left) < 2
        and not has_unknowns
    ):
        return False
    if not (left <= right or right <= left):
        return False
    # A slip in a slow formula costs as much to try as many in a quick one.
    count = _MAX_SLIPS // (10 if any(n.op in _SLOW or n.op == "infty" for n in nodes) else 1)
    return any(_is_theorem(setting, mended, problem) for mended in islice(_mended(step), count))


def _is_size(problem: Problem, name: str) -> bool:
    return name.startswith(HIDDEN) or "size" in problem.variables[name].properties


def _nearly(left: terms.Term, right: terms.Term) -> terms.Term:
    gap = terms.function("abs", terms.sub(terms.div(left, right), terms.ONE))
    return terms.compare("<", terms.mul(terms.number(20), gap), terms.ONE)


def _is_expansion(step: Step, problem: Problem) -> bool:
    """Whether one side is a function or power of several letters, which the other takes apart."""
    degrees = {degree(side, set(problem.claim.free)) for side in problem.claim.args}
    is_applied = step.left.op in ("function", "pow", "root", "binom")
    return is_applied and len(degrees) == 1 and step.right.op in ("add", "mul", "div", "dot")


def _mended(step: Step) -> Iterator[Step]:
    letters = list(dict.fromkeys(n for side in step[::2] for n in side.walk() if n.op == "name"))
    yield from (step._replace(right=right) for right in slips(step.right, letters))
    yield from (step._replace(left=left) for left in slips(step.left, letters))


def _is_theorem(setting: Setting, step: Step, original: Problem) -> bool:
    """True, and for a better reason than that the sides are the same."""
    if _inventory(step.left) == _inventory(step.right) and not any(
        n.op in ("mark", "pow", "function", "call") for n in step.left.walk()
    ):
        return False
    try:
        problem = _posed(setting, step).problem
    except FormulaError:
        return False
    sides = problem.claim.args
    if sides[0] is sides[-1] or problem.claim.free != original.claim.free or not _holds(problem):
        return False
    vanishes = problem._replace(claim=terms.compare("=", sides[0], terms.zeros(sides[0].shape)))
    return step.left.op == "add" or not _holds(vanishes)


def _inventory(node: Syntax) -> list[str]:
    return sorted(part.text for part in node.walk() if part.op in ("name", "number"))
