"""A task put to a question, and the plain way to judge a result: by putting it in."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from proofdeck.algebra.cards.reading.facts import Fact
from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.reading.names import has_decimals, is_number, symbols_in
from proofdeck.algebra.cards.tasks.question import Question
from proofdeck.algebra.cards.tasks.slots import components, without_step
from proofdeck.algebra.check.chain import worst
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.tasks import Task
from proofdeck.algebra.syntax.statements import Chain, chain_of, has_relation
from proofdeck.algebra.syntax.tokens import Tok, Tokens, split, tokenize
from proofdeck.algebra.syntax.writing import fill, joined, related, slots_in, tokens_of

RESULT_SLOTS = frozenset({"r", "rA", "rB", "rSignal", "t", "R", "k"})


class Value(NamedTuple):
    """One thing that an answer ends on."""

    item: Item
    tokens: Tokens
    sign: str = "="  # or `\approx`

    @property
    def label(self) -> Tokens:
        """What stands before it, as the x of `x = 2`."""
        return self.item.left if self.item.signs else ()


class Goal(NamedTuple):
    """One reading of a task: a form, with what the question puts in its slots."""

    question: Question
    task: Task
    form: str
    slots: dict[str, Tokens]
    used: frozenset[Item]
    facts: tuple[Fact, ...]  # the question's, but for those that a slot has taken

    @property
    def tokens(self) -> Tokens:
        return fill(self.form, self.slots)


class Attempt(NamedTuple):
    result: Result
    claim: Tokens  # what was checked
    step: Chain | None = None  # the comparison that failed, if one did
    cases: tuple[tuple[Fact, ...], ...] = ()  # the solutions, at which the working has to hold
    reads_labels: bool = False  # whether it has judged what stands before each value, too
    goal: Goal | None = None

    @property
    def rank(self) -> int:
        """Among those that fail: an open question first, and last what could not be read."""
        if self.result.verdict == "refuted":
            return 1
        return 0 if self.result.verdict == "undecided" and self.result.at <= 0 else 2


Method = Callable[[Goal, Sequence[Value], bool], Attempt | None]  # the flag asks for brevity


def all_of(goal: Goal, steps: Sequence[Chain], brief: bool, facts: Sequence[Fact] = ()) -> Attempt:
    """The attempt at several claims, which stops at the first that fails."""
    results = []
    for step in steps:
        results.append(goal.question.engine.compare(step, [*goal.facts, *facts], brief))
        if results[-1].verdict == "refuted":
            return Attempt(results[-1], tokens_of(step), step)
    return Attempt(worst(results), joined(map(tokens_of, steps), r", \quad"))


def by_substitution(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    (value,) = values
    slots = goal.slots | _of_result(goal, value)
    if not all(slots.get(name) for name in slots_in(goal.form)):
        return None
    is_arithmetic = "given" not in slots and all(map(is_number, goal.slots.values()))
    if is_arithmetic and goal.question.letters(value.tokens) - {*goal.task.fresh.split(), "i", "j"}:
        return None
    tokens = fill(goal.form, slots)
    if has_relation(tokens):
        return all_of(goal, [chain_of(one) for one in split(tokens, Tok.OP, ";")], brief)
    attempt = all_of(goal, [related(tokens, value.sign, value.tokens)], brief)
    has_digits = has_decimals(value.tokens) or goal.question.reading.quantities.is_quantity(
        value.tokens
    )
    is_loose = value.sign != "=" and not has_digits and attempt.result.is_verified
    if is_loose and not goal.question.engine.holds(related(tokens, "=", value.tokens), goal.facts):
        message = "it is near, but has no last digit to say how near it should be"
        return attempt._replace(result=Result("undecided", message))
    return attempt


def _of_result(goal: Goal, value: Value) -> dict[str, Tokens]:
    """`#t` is the result's own variable: one that the question lacks, or else the question's."""
    fresh = [name for name in goal.task.fresh.split() if name in symbols_in(value.tokens)]
    new = [name for name in fresh if name not in goal.question.symbols] or fresh
    pair = components(value.tokens)
    return {
        "r": value.tokens,
        "rSignal": without_step(value.tokens),
        "t": tokenize(new[0]) if new else goal.slots.get("x", ()),
        **(dict(zip(("rA", "rB"), pair, strict=True)) if len(pair) == 2 else {}),
    }


def confirmed(message: str) -> Result:
    """By numerical methods."""
    return Result("tested", message, steps=(f"{message[0].upper()}{message[1:]}.",))


def incomplete(message: str) -> Result:
    return Result("refuted", message, reason="incomplete")
