"""A formula for a function that the premises give by a differential equation or a recurrence.

It is put into each of them, and there have to be enough of them to leave no other solution.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, pairwise, zip_longest

from proofdeck.algebra.check.goals import Comparison, elaborate_claim
from proofdeck.algebra.check.step import decide
from proofdeck.algebra.context.context import CONSTANTS, FROM_FORMULA, Context
from proofdeck.algebra.context.givens import read_context
from proofdeck.algebra.core.results import VERIFIED, Result
from proofdeck.algebra.syntax.fingerprints import fingerprint
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.tree import UNIT, Node, Syntax, label, names_in, stem
from proofdeck.model import FROM_WORST

_DOTS = (r"\dot{", r"\ddot{")


def _mentions(tokens: Tokens, name: str, as_function: bool = False) -> bool:
    """The constant x_0 is not the function x."""
    spellings = (name, *(f"{dot}{name}}}" for dot in _DOTS))
    return any(
        token.kind == Tok.NAME
        and token.text in spellings
        and not (as_function and after.text == "_")
        for token, after in pairwise((*walk(tokens), Token(Tok.END)))
    )


def _order(node: Syntax, name: str) -> int:
    """Of the highest derivative of the function."""
    inner = max(
        (_order(arg, name) for arg in node.args[: 1 if node.op == Node.DERIVATIVE else None]),
        default=0,
    )
    if node.op == Node.NAME and node.text.endswith(f"dot{{{name}}}"):
        return node.text.partition("{")[0].count("d")
    if node.op in (Node.PRIME, Node.DERIVATIVE, Node.UPPER) and name in names_in(node.args[0]):
        count = "1" if node.op == Node.PRIME else node.args[-1].bare().text
        return inner + (int(count) if count.isdigit() else 1)
    return inner


def judge_solution(
    context: Context, pair: Chain, judge_chain: Callable[[Context, Chain], Result]
) -> Result | None:
    """None unless it is `y = …`, `y(t) = …` or `a_n = …` for such a function."""
    left, right = pair.sides
    name = left[0].text
    is_named = left[0].kind == Tok.NAME and (
        not left[1:]
        or (
            len(left) == 2
            and len(left[1].parts) == 1
            and [t.kind for t in left[1].parts[0]] == [Tok.NAME]
            and left[1].text in ("()", "_")
        )
    )
    about = (
        [(line, chain) for line, chain in context.givens if _mentions(sum(chain.sides, ()), name)]
        if is_named
        else []
    )
    if (
        not about
        or _mentions(right, name, as_function=name not in context.recurrences)
        or (context.defines(name) and name not in context.recurrences)
    ):
        return None
    sides = [[context.parse(side) for side in chain.sides] for _, chain in about]
    order = max(_order(side, name) for both in sides for side in both)
    if rule := context.recurrences.get(name):
        members = (n for n in rule.body.walk() if n.op == Node.SUB and stem(n) == name)
        order = max(-int(fingerprint(n.args[1], {rule.indices[0]: Fraction(0)})) for n in members)
    if not order or bool(rule) != (spell(left[1:2])[:1] == "_"):
        return None
    value, stated = (
        context.parse(right),
        set[str]().union(*(names_in(side) for both in sides for side in both)),
    )
    varied = [
        label(n.args[1])
        for both in sides
        for s in both
        for n in s.walk()
        if n.op == Node.DERIVATIVE
    ]
    if len(set(varied)) > 1:
        return None
    variable = (
        spell(left[1].parts[0])
        if left[1:]
        else next(
            (v for v in (*varied, "t", "x") if v != name and (varied or v in names_in(value))), "t"
        )
    )
    head = left if left[1:] else (*left, *tokenize(f"({variable})"))
    lines = [line for number, line in enumerate(context.lines) if number not in dict(about)]
    others = [
        chain
        for line, chain in context.givens
        if (line == FROM_FORMULA or line in dict(about)) and (line, chain) not in about
    ]
    conditions = [Chain((head, right), pair.relations), *others]
    results: list[Result] = []
    for _, chain in about:
        whole = tuple(
            t
            for side, sign in zip_longest(chain.sides, chain.relations)
            for t in (*side, sign)
            if t
        )
        result = judge_chain(read_context(lines, whole, conditions, context.mode), chain)
        if rule and result.verdict == "undecided":
            return None  # its first members can still be compared
        if result.verdict not in VERIFIED:
            return result._replace(message=f"put into `{spell(whole)}`, {result.message}", at=-1)
        results.append(
            result._replace(
                steps=(
                    "Put it into the next premise." if results else "Put it into the premise.",
                    *result.steps,
                )
            )
        )
    letters = {label(n) for n in value.walk() if n.op == Node.SUB} or names_in(value)
    constants = sorted(
        n for n in letters - stated - CONSTANTS - {variable, "i", "j"} if not context.defines(n)
    )
    if len(constants) + sum(chain.relations[0].text == "=" for _, chain in about) - 1 < order:
        return Result(
            "undecided",
            "it is a solution, but there are others",
            "add the initial values",
            reason="incomplete",
        )
    if 1 < order == len(constants) and not rule:
        without_equation = read_context(lines, right, others, context.mode)
        vanishing = _wronskians_vanish(without_equation, value, constants, variable)
        if "tested" in vanishing:
            message = "its constants multiply dependent functions, so solutions are missing"
            return Result("refuted", message)
        if vanishing - {"refuted"}:
            return Result("undecided", "it is a solution, but its parts may not be independent")
    roots = (n for both in sides for side in both for n in side.walk() if _is_root(n))
    if not rule and not constants and any(name in names_in(root) for root in roots):
        return Result("undecided", "it is a solution, but such an equation may have others")
    assumption = "the constants take any values" if constants else "the premises have one solution"
    verdict = min((result.verdict for result in results), key=FROM_WORST.index)
    return Result(
        verdict,
        "it meets each premise",
        assumptions=(assumption,),
        steps=tuple(s for r in results for s in r.steps),
    )


def _is_root(node: Syntax) -> bool:
    return node.op == Node.ROOT or (node.op == Node.POW and node.args[1].op == Node.DIV)


def _wronskians_vanish(
    context: Context, value: Syntax, constants: list[str], variable: str
) -> set[str]:
    """The verdicts on that claim, for the functions that each two constants multiply."""

    def rate(node: Syntax, name: str) -> Syntax:
        return Syntax(Node.DERIVATIVE, (node, context.parse(tokenize(name)), UNIT), "operator")

    def vanishes(pair: tuple[Syntax, Syntax]) -> str:
        left, right = (Syntax(Node.MUL, (a, rate(b, variable))) for a, b in (pair, pair[::-1]))
        found = elaborate_claim(context, [Comparison(left, "=", right)], [left, right])
        return decide(found._replace(is_screening=True)).verdict

    return set(map(vanishes, combinations((rate(value, name) for name in constants), 2)))
