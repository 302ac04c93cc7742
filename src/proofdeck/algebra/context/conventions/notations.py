"""Notation on which books disagree."""

from collections.abc import Callable, Iterator
from itertools import pairwise

from proofdeck.algebra.context.context import (
    Context,
    Definition,
)
from proofdeck.algebra.context.conventions.written import EITHER, LENIENT, Written
from proofdeck.algebra.context.readings import (
    column_of_two,
    is_plain_angle,
    open_sum,
    repeated_indices,
)
from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.syntax.tokens import Tok, Token, walk
from proofdeck.algebra.syntax.tree import (
    Node,
    Syntax,
    label,
    names_in,
    stem,
)


def logarithm_bases(written: Written) -> Iterator[Assumption]:
    context = written.context
    tokens = [
        *context.formula,
        *(t for _, chain in context.givens for s in chain.sides for t in walk(s)),
    ]
    plain = {
        t.text
        for t, after in pairwise((*tokens, Token(Tok.END)))
        if t.kind == Tok.WORD and after.text != "_"
    }
    is_used = any(node.op == Node.FUNCTION and node.text in ("log", "lg") for node in written.nodes)
    for word, usual, bases in (
        ("log", "the natural logarithm", ("10", "2")),
        ("lg", "to base 10", ("2",)),
    ):
        if is_used and word in plain - set(context.bases):
            rivals = (
                Rival(
                    rf"$\{word}$ is to base {b}",
                    Guards.REFUTATION,
                    (Line("given", rf"\{word} x = \log_{{{b}}} x"),),
                )
                for b in bases
            )
            yield Assumption("base", rf"$\{word}$ is {usual}", tuple(rivals))


def disputed_notations(written: Written) -> Iterator[Assumption]:
    """Those on which books disagree, and that need no more than a look at one node."""
    context, nodes = written.context, written.nodes
    has_arrays = any(
        context.types[n].shape for node in nodes if (n := label(node)) in context.types
    )
    is_summed = any(node.op == Node.SUM for node in nodes)
    found = [
        (
            any(node.text == r"\dagger" for node in nodes),
            r"$\dagger$ is the pseudoinverse of a real matrix",
            Rival(r"$\dagger$ is the adjoint", Guards.REFUTATION, reading=Reading.ADJOINT),
        ),
        (
            has_arrays
            and any(
                n.op == Node.CALL
                and not context.defines(stem(n.args[0]))
                and context.types.get(stem(n.args[0]))
                for n in nodes
            ),
            "",
            Rival("an activation acts on each entry", Guards.REFUTATION, reading=Reading.ENTRYWISE),
        ),
        (
            any(map(is_plain_angle, nodes)),
            "angles are in radians",
            Rival("angles are in degrees", Guards.REFUTATION, reading=Reading.DEGREES),
        ),
        (
            is_summed and any(map(column_of_two, nodes)),
            "",
            Rival("a column of two is a binomial coefficient", LENIENT, reading=Reading.BINOMIALS),
        ),
        (
            not is_summed and any(map(repeated_indices, nodes)),
            "",
            Rival("a repeated index is summed over", Guards.REFUTATION, reading=Reading.EINSTEIN),
        ),
        (
            any(open_sum(node) is not None for node in nodes),
            "a sum ends at the next + or −",
            Rival(
                "the sum takes in the terms after it",
                LENIENT,
                reading=Reading.WIDE_SUMS,
            ),
        ),
        (
            has_arrays and any(node.op == Node.DERIVATIVE for node in nodes),
            "a gradient has the shape of its variable",
            Rival(
                "a gradient is a row",
                LENIENT,
                reading=Reading.NUMERATOR_LAYOUT,
            ),
        ),
        (
            has_arrays
            and any(
                n.op == Node.SUB and n.args[0].op == Node.NORM and n.text == "2" for n in nodes
            ),
            "",
            Rival(
                r"$\|\cdot\|_2$ is the Frobenius norm",
                Guards.REFUTATION if any(n.op == Node.DERIVATIVE for n in nodes) else LENIENT,
                reading=Reading.FROBENIUS,
            ),
        ),
        (
            any(node.op in (Node.INFTY, Node.DOTS) for node in nodes) and bool(written.letters),
            "",
            Rival("it is taken only where it converges", LENIENT, reading=Reading.CONVERGENT),
        ),
        (
            any(map(_shares_a_letter(context), context.functions.values())),
            "a parameter also stands for its letter in the functions that are called",
            Rival("each function keeps its own letters", EITHER, reading=Reading.LEXICAL),
        ),
    ]
    yield from (Assumption("notation", text, (rival,)) for applies, text, rival in found if applies)


def _captured(context: Context, rule: Definition) -> Iterator[tuple[str, Syntax]]:
    """Each parameter that is also a constant of a function that the body calls, with that call."""
    for call in (node for node in rule.body.walk() if node.op == Node.CALL):
        if inner := context.functions.get(label(call.args[0])):
            constants = context.reach([inner.body])[0] - set(inner.parameters)
            yield from ((name, call) for name in rule.parameters if name in constants)


def _shares_a_letter(context: Context) -> Callable[[Definition], bool]:
    """L(w) may reach the w of a model. If it also has a w of its own, that is only a guess."""
    return lambda rule: any(
        name in names_in(rule.body) and name not in rule.private
        for name, _ in _captured(context, rule)
    )


def hide_parameters(context: Context) -> None:
    """In g(a) = f(a), the a that is passed to f is not also the constant a of f."""
    for head, rule in context.functions.items():
        is_lexical = context.mode.reading is Reading.LEXICAL
        found = _captured(context, rule)
        private = (
            name for name, call in found if name in names_in(rule.body if is_lexical else call)
        )
        context.functions[head] = rule._replace(private=tuple(dict.fromkeys(private)))
