"""The sentences of a proof."""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.proof import ProofStep
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.library.printing import Unprintable, formula


def step(
    words: str, *shown: Term | None, otherwise: str = "", claim: Term | None = None
) -> list[ProofStep]:
    """With each term in place of a `{}`. If one cannot be shown, the other words, or nothing."""
    try:
        if None not in shown:
            return [ProofStep(words.format(*map(formula, filter(None, shown))), claim)]
    except Unprintable:
        pass
    return [ProofStep(otherwise, claim)] if otherwise else []


def equation(words: str, term: Term, value: Term | None, otherwise: str = "") -> list[ProofStep]:
    """A step that gives a term's value, which stands for the `{}`."""
    return step(words, value, otherwise=otherwise, claim=value and terms.compare("=", term, value))


def both_sides(claim: Term, value: Term | None) -> list[ProofStep]:
    sides = "the left side" if value is claim.args[1] else "each side"
    return equation(f"{verb(claim.args[0])}, {sides} is {{}}", claim.args[0], value)


def verb(side: Term) -> str:
    """What was done to a side, to begin a sentence with."""
    ops = {part.op for part in terms.walk(side)}
    verbs = {
        Op.DERIVATIVE: "Differentiated",
        Op.INTEGRAL: "Integrated",
        Op.LIMIT: "In the limit",
        Op.OPTIMUM: "At its optimum",
        Op.MATMUL: "Multiplied out",
        Op.SUM: "Written out",
    }
    return next((words for op, words in verbs.items() if op in ops), "Worked out")
