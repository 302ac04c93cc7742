"""Every guess that is made where no line says what a symbol is.

A convention notes its guess in the context, and returns it as an assumption: its words for the
reader, and the rival readings under which the verdict is tried again.
"""

from collections.abc import Callable, Iterator

from proofdeck.algebra.context.context import LEVI_CIVITA, Context
from proofdeck.algebra.context.conventions.analysis import differentials, transform_pairs
from proofdeck.algebra.context.conventions.arrays import (
    eigenvalue_letters,
    guess_arrays,
    sequence_lengths,
)
from proofdeck.algebra.context.conventions.letters import (
    factors_and_calls,
    imaginary_unit,
    real_letters,
    standard_deviations,
    whole_letters,
)
from proofdeck.algebra.context.conventions.notations import (
    disputed_notations,
    hide_parameters,
    logarithm_bases,
)
from proofdeck.algebra.context.conventions.space import space_conventions
from proofdeck.algebra.context.conventions.written import Written, are, survey
from proofdeck.algebra.context.randomness import guess_random, random_conventions
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core.assumptions import Assumption, Reading
from proofdeck.algebra.syntax.tokens import Tokens

Convention = Callable[[Written], Iterator[Assumption]]


def apply_conventions(context: Context, formula: Tokens) -> None:
    guessed = guess_random(context)
    context.types |= guessed
    hide_parameters(context)
    if _sums_over_repeated_indices(context):
        context.mode = context.mode._replace(reading=Reading.EINSTEIN)
    written = survey(context, formula)
    context.assumptions += _random_letters(guessed)
    if context.mode.is_lenient and (arrays := guess_arrays(written)):
        context.assumptions.append(arrays)
        written = survey(context, formula)
    for convention in CONVENTIONS:
        context.assumptions += convention(written)


def _sums_over_repeated_indices(context: Context) -> bool:
    """The Levi-Civita symbol with no sum sign is written in Einstein's convention."""
    subscripts = (s for name in LEVI_CIVITA for s in context.usage.subscripts.get(name, ()))
    return (
        not context.mode.reading
        and any(len(subscript) == 3 for subscript in subscripts)
        and not any(token.is_op(r"\sum") for token in context.formula)
    )


def _random_letters(guessed: dict[str, Type]) -> Iterator[Assumption]:
    events = [name for name, kind in guessed.items() if kind.domain == "event"]
    if variables := [name for name in guessed if name not in events]:
        yield Assumption("random", are(variables, "a random variable", "random variables"))
    if events:
        yield Assumption("random", are(events, "an event", "events"))


CONVENTIONS: list[Convention] = [
    whole_letters,
    standard_deviations,
    transform_pairs,
    imaginary_unit,
    lambda written: space_conventions(written.context, written.nodes),
    differentials,
    eigenvalue_letters,
    sequence_lengths,
    real_letters,
    factors_and_calls,
    lambda written: random_conventions(written.context, written.nodes),
    logarithm_bases,
    disputed_notations,
]
