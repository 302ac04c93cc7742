"""What kind of number a letter is, and whether it is a function."""

from collections.abc import Iterator

from proofdeck.algebra.context.context import (
    transform_of,
)
from proofdeck.algebra.context.conventions.arrays import array_rivals
from proofdeck.algebra.context.conventions.whole_numbers import guess_whole
from proofdeck.algebra.context.conventions.written import EITHER, LENIENT, Written, are, let
from proofdeck.algebra.context.dependence import implied_arguments
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import (
    COUNTERS,
    COUNTING_LIMITS,
)
from proofdeck.algebra.core.assumptions import Assumption, Guards, Rival
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.library.functions import BY_LETTER
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.tree import (
    Node,
    label,
    names_in,
    stem,
)
from proofdeck.algebra.syntax.vocabulary import STATISTICS

_DEVIATIONS = (r"\sigma", r"\tau", "s")


_WHOLE_IN_WORDS = {"natural": "from 1", "count": "from 0", "integer": "of either sign"}


def whole_letters(written: Written) -> Iterator[Assumption]:
    context = written.context
    for name, domain in guess_whole(context, written.nodes).items():
        # `given x > 0` leaves the x of x! a real number, though not the n of n!.
        is_open = name not in context.types or name in context.usage.counters
        if is_open and name not in context.declared:
            context.domains[name] = domain
    sizes = {
        name
        for kind in context.types.values()
        for size in (*kind.shape, *kind.lengths)
        for name in names_in(size)
    }
    for domain, start in _WHOLE_IN_WORDS.items():
        if names := [
            n for n in written.letters if context.domains.get(n) == domain and n not in sizes
        ]:
            yield Assumption(
                "whole", are(names, f"a whole number {start}", f"whole numbers {start}")
            )
    for node in written.nodes:
        if (
            node.op == Node.LIMIT
            and label(node.args[1]) in COUNTING_LIMITS - context.declared
            and node.args[2].op == Node.INFTY
        ):
            yield Assumption("whole", f"${label(node.args[1])}$ runs through the whole numbers")


def standard_deviations(written: Written) -> Iterator[Assumption]:
    laws = (n for n in written.nodes if n.op == Node.CALL and label(n.args[0]) in NAMES)
    squares = (last for law in laws if (last := law.arguments()[-1]).op == Node.POW)
    for base in (square.args[0] for square in squares if square.args[1].text == "2"):
        if stem(base) in _DEVIATIONS and label(base) in written.letters:
            written.context.domains[label(base)] = "positive"
            yield Assumption("deviation", f"${label(base)}$ is a standard deviation, so positive")


def imaginary_unit(written: Written) -> Iterator[Assumption]:
    context, nodes = written.context, written.nodes
    exponents = [
        n.args[-1]
        for n in nodes
        if (n.op == Node.POW and label(n.args[0]) == "e")
        or (n.op, n.text) == (Node.FUNCTION, "exp")
    ]
    is_analysis = any(
        n.op == Node.CONTOUR or transform_of(context, n) == r"\mathcal{F}" for n in nodes
    )
    for name in (
        n
        for n in ("i", "j")
        if n in written.letters and n not in {*context.domains, *context.types}
    ):
        is_usual = context.mode.is_lenient and (name == "i" or r"\omega" in written.letters)
        if is_analysis or is_usual or any(name in names_in(exponent) for exponent in exponents):
            context.types[name] = Type("imaginary unit")
            written.letters.remove(name)
            rival = Rival(f"${name}$ is a real number", Guards.REFUTATION, let([name], "real"))
            yield Assumption("imaginary", f"${name}$ is the imaginary unit", (rival,))
            return


def real_letters(written: Written) -> Iterator[Assumption]:
    context = written.context
    functions = implied_arguments(context, written.nodes)
    for name, arguments in functions.items():
        if arguments and name in written.letters and name not in context.fields:
            variables = ", ".join(f"${argument}$" for argument in arguments)
            yield Assumption("dependence", f"${name}$ is a smooth function of {variables}")
    has_matrices = any(
        context.types[n].shape for node in written.nodes if (n := label(node)) in context.types
    )
    names = [
        name
        for name in written.letters
        if name
        not in {
            *functions,
            *context.domains,
            *context.values,
            *context.families,
            *context.usage.counters - COUNTERS,
        }
        if context.types.get(name, Type()).domain != "event"
        and not context.types.get(name, Type()).shape
        if not (has_matrices and name in ("I", "O"))
        and not name.startswith((r"\bar", r"\dot", r"\delta"))
    ]
    if not names:
        return
    units = [name for name in names if name in ("i", "j")][:1]
    others = [name for name in names if name not in units and name not in context.types]
    whole = [name for name in others if name in COUNTERS]
    rest = [name for name in others if name not in whole]
    imaginary = let(units, "imaginary unit")
    narrowings = [
        (are(others, "positive", "positive"), let(others, "positive")) if others else None,
        (
            are(whole, "a whole number", "whole numbers"),
            let(whole, "natural") + let(rest, "positive"),
        )
        if whole
        else None,
        (
            are(rest, "between 0 and 1", "between 0 and 1"),
            let(whole, "natural") + let(rest, "probability"),
        )
        if rest
        else None,
    ]
    rivals = [
        Rival(f"${unit}$ is the imaginary unit", Guards.REFUTATION, imaginary) for unit in units
    ]
    minds_signs = any(
        node.op == Node.ABS and node.args[0].op in (Node.ADD, Node.NAME) for node in written.nodes
    ) and any(t.text in ORDERS for t in context.formula)
    rivals += [
        Rival(text, LENIENT, lines + imaginary)
        for text, lines in filter(None, narrowings)
        if not minds_signs
    ]
    rivals += array_rivals(written, others)
    plain = [name for name in names if name not in context.types]
    yield Assumption(
        "real", are(names, "a real number", "real numbers"), tuple(rivals), let(plain, "real")
    )


def factors_and_calls(written: Written) -> Iterator[Assumption]:
    """x[n − 1] is no product, and a(b + c) is no call. Between them, both are tried."""
    context, usage = written.context, written.context.usage
    tokens = [*context.formula, *(sign for _, chain in context.givens for sign in chain.relations)]
    for name in written.letters:
        is_open = name in usage.applied or (name in usage.doubtful and name not in usage.bare)
        is_open &= not (name in NAMES and any(t.text == r"\sim" for t in tokens))
        if (
            is_open
            and not usage.is_indexed(name)
            and name not in {*context.types, *context.fields}
            and not context.is_function(name, name)
        ):
            guards = EITHER if name in usage.bare | usage.varied else EITHER | Guards.UNTRIED
            rival = Rival(f"${name}$ is a function", guards, let([name], "function"))
            yield Assumption(
                "factor",
                f"${name}$ multiplies the bracket after it",
                (rival,),
                let([name], "real"),
            )
    heads = (stem(node.args[0]) for node in written.nodes if node.op == Node.CALL)
    for name in dict.fromkeys(heads):
        if name in BY_LETTER and name not in context.types and not context.defines(name):
            yield Assumption("special", f"${name}$ is the {BY_LETTER[name]} function")
        elif (
            len(name) == 1
            and name
            not in (*STATISTICS, *NAMES, "p", "H", "I", "D", "O", "o", *context.transformed)
            and not context.defines(name)
        ):
            yield Assumption("function", f"${name}$ is any smooth function")
