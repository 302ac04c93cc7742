"""Every guess that is made where no line says what a symbol is.

A convention notes its guess in the context, and returns it as an assumption: its words for the
reader, and the rival readings under which the verdict is tried again.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from proofdeck.algebra.context.context import (
    CONSTANTS,
    FROM_FORMULA,
    LEVI_CIVITA,
    Context,
    Definition,
    transform_of,
)
from proofdeck.algebra.context.dependence import implied_arguments
from proofdeck.algebra.context.randomness import guess_random, random_conventions
from proofdeck.algebra.context.readings import is_plain_angle, open_sum, repeated_indices
from proofdeck.algebra.context.refinements import NUMBER_SETS
from proofdeck.algebra.context.space import space_conventions
from proofdeck.algebra.context.types import Type, read_declaration
from proofdeck.algebra.context.usage import (
    COUNTERS,
    COUNTING_LIMITS,
    LOSSES,
    is_bold,
    is_capital,
    is_word,
)
from proofdeck.algebra.context.whole_numbers import guess_whole
from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.library.functions import BY_LETTER
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import statements
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, tokenize, walk
from proofdeck.algebra.syntax.tree import (
    FIELD_NODES,
    LOOP_NODES,
    NOTHING,
    UNIT,
    Node,
    Syntax,
    label,
    names_in,
    stem,
)
from proofdeck.algebra.syntax.vocabulary import OF_MATRICES, STATISTICS

_EITHER = Guards.PROOF | Guards.REFUTATION
_LENIENT = Guards.LENIENT_REFUTATION
_VECTORS = (*"uvwxyzh", r"\beta", r"\theta", r"\mu")
# By name, and by whether square brackets make it a sequence.
_SIGNALS = {
    (name, False): (r"\operatorname{Heaviside}(n)", "step") for name in ("u", "H", r"\theta")
}
_SIGNALS |= {("u", True): (r"[n \ge 0]", "step"), (r"\delta", True): ("[n = 0]", "impulse")}
_COEFFICIENT = r"\b([abcknA-E]|alpha|beta|lambda)\b"
_DEVIATIONS = (r"\sigma", r"\tau", "s")
_WHOLE_IN_WORDS = {"natural": "from 1", "count": "from 0", "integer": "of either sign"}


class Written(NamedTuple):
    """The formula, with the definitions and premises that it uses."""

    context: Context
    nodes: list[Syntax]
    letters: list[str]  # the free ones that no `let` line declares


Convention = Callable[[Written], Iterator[Assumption]]


def apply_conventions(context: Context, formula: Tokens) -> None:
    guessed = guess_random(context)
    context.types |= guessed
    _hide_parameters(context)
    if not context.mode.reading and any(
        len(s) == 3 for name in LEVI_CIVITA for s in context.usage.subscripts.get(name, ())
    ):
        context.mode = context.mode._replace(
            reading=Reading.EINSTEIN if not any(t.is_op(r"\sum") for t in context.formula) else None
        )
    written = _written(context, formula)
    for is_event, (one, many) in enumerate(
        [("a random variable", "random variables"), ("an event", "events")]
    ):
        if names := [
            name for name, kind in guessed.items() if (kind.domain == "event") == is_event
        ]:
            context.assumptions.append(Assumption("random", _are(names, one, many)))
    if context.mode.is_lenient and (arrays := _arrays(written)):
        context.assumptions.append(arrays)
        written = _written(context, formula)
    for convention in CONVENTIONS:
        context.assumptions += convention(written)


def _written(context: Context, formula: Tokens) -> Written:
    sides = []
    with suppress(Unreadable):
        for side in (side for found in statements(formula) for side in found.chain.sides):
            with suppress(Unreadable):  # the step that needs it will say why
                sides.append(context.parse(side))
    names, nodes = context.reach(sides)
    stated = [law.condition for name, law in context.laws.items() if name in names or not formula]
    stated += [
        p.condition for p in context.premises if names & names_in(p.condition) or not formula
    ]
    nodes += context.reach(stated)[1] if stated else []
    return Written(context, nodes, _free_letters(context, nodes))


def _free_letters(context: Context, nodes: list[Syntax]) -> list[str]:
    """A subscript is part of a name, unless it is an index."""
    hidden: set[int] = set()
    bound = {
        p
        for rule in context.functions.values()
        for p in rule.parameters
        if p not in {t.text for t in context.formula}
    }
    found = []
    for node in nodes:
        if node.op in (*LOOP_NODES, Node.OPTIMUM):
            bound |= {
                label(item.args[0] if item.op == Node.CHAIN else item)
                for item in node.args[1].items()
            }
        elif node.op == Node.LIMIT or (node.op == Node.INTEGRAL and node.args[2] is not NOTHING):
            bound.add(label(node.args[1]))
        elif node.op == Node.CALL:
            hidden |= set(map(id, node.args[0].walk()))
        elif node.op == Node.POW and label(node.args[1]) == "T" and context.usage.transposes_only:
            hidden.add(id(node.args[1]))
        elif node.op == Node.SUB and not names_in(node.args[1]) & context.usage.counters:
            found += [label(node)] * (id(node) not in hidden and stem(node) not in context.declared)
            hidden |= set(map(id, node.walk() if label(node) else node.args[1].walk()))
        elif node.op == Node.NAME and id(node) not in hidden:
            found.append(node.text)
    return [
        name
        for name in dict.fromkeys(found)
        if name and name not in {*bound, *context.declared, *CONSTANTS, *NUMBER_SETS}
        if not (
            context.defines(name)
            or context.is_random(name)
            or is_bold(name)
            or (is_word(name) and "_" not in name)
        )
    ]


def _are(names: Iterable[str], one: str, many: str) -> str:
    *others, last = (f"${name}$" for name in names)
    return f"{', '.join(others)} and {last} are {many}" if others else f"{last} is {one}"


def _let(names: Iterable[str], kind: str) -> tuple[Line, ...]:
    listed = ", ".join(names)
    return (Line("let", f"{listed} : {kind}"),) if listed else ()


def _arrays(written: Written) -> Assumption | None:
    """On a card that declares nothing, what is bold, transposed or under det has size n."""
    context, nodes = written.context, written.nodes
    called = {label(node.args[0]) for node in nodes if node.op == Node.CALL}
    bold = [
        n.text
        for n in nodes
        if n.op == Node.NAME and is_bold(n.text) and n.text not in {*CONSTANTS, *called}
    ]
    operands = set[str]().union(*(names_in(n.args[0]) for n in nodes if _takes_array(context, n)))
    indexed = {
        stem(n) for n in nodes if n.op == Node.SUB and names_in(n.args[1]) & context.usage.counters
    }
    if any(node.op in FIELD_NODES for node in nodes) or not (bold or operands):
        return None
    tables = [node for node in nodes if node.op == Node.MATRIX]
    sizes = (size for kind in context.types.values() for size in (*kind.shape, *kind.lengths))
    entries = set[str]().union(*map(names_in, (*tables, *sizes)))
    losses = {label(node.args[0]) for node in nodes if node.op == Node.DERIVATIVE} & LOSSES
    plain = [
        name
        for name in written.letters
        if not bold and name not in ("I", "O", "N", *losses, *entries, *context.usage.counters)
        if is_capital(name[0])
        or name in (r"\Sigma", r"\Lambda")
        or name in _VECTORS
        or (name in operands and name in ("a", "b", "t"))
    ]
    names = [
        n
        for n in dict.fromkeys(bold + plain)
        if context.is_free(Syntax(Node.NAME, text=n)) and n not in indexed
    ]
    matrices = [name for name in names if re.search(r"(?<![a-zA-Z])\\?[A-Z]", name)]
    vectors = [name for name in names if name not in matrices]
    size = "3" if any(node.op == Node.CROSS for node in nodes) else _new_size(written)
    square = f"matrix({size}, {size})"
    context.usage.counters |= {size} - {"3"}
    for line in _let(matrices, square) + _let(vectors, f"vector({size})"):
        context.types |= read_declaration(line.tex)
    texts = [
        _are(matrices, "a square matrix", "square matrices") if matrices else "",
        _are(vectors, "a vector", "vectors") if vectors else "",
    ]
    groups = (
        [matrices, *([name] for name in matrices[: 2 * (len(matrices) > 1)])] if matrices else []
    )
    rivals = (
        Rival(_are(group, word, word), _LENIENT, _let(group, f"{word} {square}"))
        for group in groups
        for word in ("positive definite", "orthogonal", "diagonal")[: 2 + (len(group) == 1)]
    )
    return Assumption("arrays", "; ".join(filter(None, texts)), tuple(rivals)) if names else None


def _new_size(written: Written) -> str:
    used = {label(node) for node in written.nodes} | set(written.context.types)
    return next((name for name in "nmdpq" if name not in used), r"\varXi")


def _takes_array(context: Context, node: Syntax) -> bool:
    if node.op == Node.POW:
        return (
            label(node.args[1]) == "T"
            and context.usage.transposes_only
            and label(node.args[0]) not in ("e", "")
        )
    is_function = node.op == Node.FUNCTION and node.text in OF_MATRICES
    return (
        is_function
        or node.op in (Node.NORM, Node.INNER)
        or (node.op, node.text) == (Node.MARK, r"\top")
    )


def _whole_letters(written: Written) -> Iterator[Assumption]:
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
                "whole", _are(names, f"a whole number {start}", f"whole numbers {start}")
            )
    for node in written.nodes:
        if (
            node.op == Node.LIMIT
            and label(node.args[1]) in COUNTING_LIMITS - context.declared
            and node.args[2].op == Node.INFTY
        ):
            yield Assumption("whole", f"${label(node.args[1])}$ runs through the whole numbers")


def _standard_deviations(written: Written) -> Iterator[Assumption]:
    laws = (n for n in written.nodes if n.op == Node.CALL and label(n.args[0]) in NAMES)
    squares = (last for law in laws if (last := law.arguments()[-1]).op == Node.POW)
    for base in (square.args[0] for square in squares if square.args[1].text == "2"):
        if stem(base) in _DEVIATIONS and label(base) in written.letters:
            written.context.domains[label(base)] = "positive"
            yield Assumption("deviation", f"${label(base)}$ is a standard deviation, so positive")


def _transforms(written: Written) -> Iterator[Assumption]:
    context = written.context
    heads = {transform_of(context, node) for node in written.nodes} - {""}
    if r"\mathcal{L}" in heads:
        context.domains |= {name: "positive" for name in ("s", "t") if name not in context.declared}
        yield Assumption(
            "laplace", "the Laplace transform goes from $t$ to $s$, for large enough $s$"
        )
    if r"\mathcal{Z}" in heads:
        yield Assumption("z", "the z-transform sums over all $n$, at a $z$ where it converges")
    if r"\mathcal{F}" in heads:
        unitary = Rival(
            "the transform is unitary", Guards.REFUTATION, reading=Reading.ANGULAR_UNITARY
        )
        yield Assumption(
            "fourier", "the Fourier transform has no factor before its integral", (unitary,)
        )
    called = (
        dict.fromkeys(label(n.args[0]) for n in written.nodes if n.op == Node.CALL) if heads else {}
    )
    for name in (name for name in called if is_capital(name) and name.lower() in called):
        if not context.defines(name):
            context.transformed[name] = min(heads)
            yield Assumption("transform", f"${name}$ is the transform of ${name.lower()}$")
    signals = {label(n.args[0]) for n in written.nodes if n.op == Node.CALL and n.text == "[]"}
    known = {
        name: _SIGNALS[name, name in signals]
        for name in (*called, *sorted(signals))
        if (name, name in signals) in _SIGNALS
    }
    for name, (tex, noun) in known.items():
        if context.is_free(Syntax(Node.NAME, text=name)) and not {name, name.upper()} & set(
            context.transformed
        ):
            context.functions[name] = Definition(
                context.parse(tokenize(tex)), (), ("n",), FROM_FORMULA
            )
            context.domains |= (
                {"n": "integer"} if name in signals and "n" not in context.declared else {}
            )
            yield Assumption("signal", f"${name}$ is the unit {noun}")


def _imaginary_unit(written: Written) -> Iterator[Assumption]:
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
            rival = Rival(f"${name}$ is a real number", Guards.REFUTATION, _let([name], "real"))
            yield Assumption("imaginary", f"${name}$ is the imaginary unit", (rival,))
            return


def _space(written: Written) -> Iterator[Assumption]:
    return space_conventions(written.context, written.nodes)


def _differentials(written: Written) -> Iterator[Assumption]:
    operands = [node.args[0].bare() for node in written.nodes if node.op == Node.DIFFERENTIAL]
    inside = written.context.reach(operands)[0] if operands else set()
    has_variable = any(re.search(r"\b[t-zW-Z]\b", name) for name in inside)
    constant = _COEFFICIENT if has_variable else _COEFFICIENT.replace("A-E", "")
    moving = {name for name in inside if not re.search(constant, name)} - CONSTANTS - {"T"}
    moving |= set(map(label, operands)) | (
        {"T"} & inside if not written.context.usage.transposes_only else set()
    )
    written.context.moving = moving - {""}
    for name in sorted(inside - moving - CONSTANTS - {"T"}):
        if not written.context.defines(name):
            yield Assumption("constant", f"${name}$ is constant")


def _spectra(written: Written) -> Iterator[Assumption]:
    """Beside one matrix, an undeclared λ_i is its eigenvalue and σ_i its singular value."""
    context, nodes = written.context, written.nodes
    arrays = {n for node in nodes if (n := label(node)) in context.types and context.types[n].shape}
    is_measured = any(n.op == Node.NORM or n.text in ("det", "trace") for n in nodes)
    called = {stem(node.args[0]) for node in nodes if node.op == Node.CALL}
    for letter, word, noun in (
        (r"\lambda", "eig", "eigenvalue"),
        (r"\sigma", "svdvals", "singular value"),
    ):
        is_indexed = any(
            n.op == Node.SUB and stem(n) == letter for n in nodes
        ) and context.usage.is_indexed(letter)
        if (
            len(arrays) == 1
            and is_measured
            and is_indexed
            and letter not in {*called, *context.types, *context.constrained}
            and not context.defines(letter)
        ):
            body = context.parse(tokenize(rf"\operatorname{{{word}}}({min(arrays)})_i"))
            context.families[letter] = Definition(body, ("i",), (), FROM_FORMULA)
            yield Assumption(
                "spectrum", f"${letter}_i$ is the $i$th greatest {noun} of ${min(arrays)}$"
            )


def _lengths(written: Written) -> Iterator[Assumption]:
    """The i of e^{z_i} / Σ_k e^{z_k} is one of the k."""
    context, ends = written.context, dict[str, set[Syntax | None]]()
    indexed = [n for n in written.nodes if n.op == Node.SUB and label(n.args[0]) in written.letters]
    for loop in (node for node in written.nodes if node.op in (Node.SUM, Node.PROD)):
        body, lower, upper = loop.args
        index = lower.args[0] if lower.text == "=" else lower
        is_whole = (lower.text == "=" and lower.args[1] == UNIT and label(upper)) or (
            label(lower) and upper is NOTHING
        )
        for node in body.walk():
            if node in indexed and node.args[1] == index:
                ends.setdefault(stem(node), set()).add(upper if is_whole else None)
    for name, (end, *others) in ends.items():
        scripts = [node.args[1] for node in indexed if stem(node) == name]
        is_plain = all(label(script) in context.usage.counters for script in scripts)
        if (
            end
            and not others
            and is_plain
            and any(label(s) in written.letters and s != end for s in scripts)
        ):
            context.lengths[name] = end
            yield Assumption("length", f"every index of ${name}$ lies in the range of its sum")


def _numbers(written: Written) -> Iterator[Assumption]:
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
    imaginary = _let(units, "imaginary unit")
    narrowings = [
        (_are(others, "positive", "positive"), _let(others, "positive")) if others else None,
        (
            _are(whole, "a whole number", "whole numbers"),
            _let(whole, "natural") + _let(rest, "positive"),
        )
        if whole
        else None,
        (
            _are(rest, "between 0 and 1", "between 0 and 1"),
            _let(whole, "natural") + _let(rest, "probability"),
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
        Rival(text, _LENIENT, lines + imaginary)
        for text, lines in filter(None, narrowings)
        if not minds_signs
    ]
    rivals += _as_arrays(written, others)
    plain = [name for name in names if name not in context.types]
    yield Assumption(
        "real", _are(names, "a real number", "real numbers"), tuple(rivals), _let(plain, "real")
    )


def _as_arrays(written: Written, names: list[str]) -> Iterator[Rival]:
    """Capitals that multiply may be matrices, and u × v a cross product."""
    capitals = [name for name in names if is_capital(name) and name not in ("I", "O")]
    is_plain = all(
        node.op not in (Node.DIV, Node.SUB) or not set(capitals) & names_in(node)
        for node in written.nodes
    )

    def is_product(node: Syntax) -> bool:
        count = sum(bool(names_in(arg) & set(capitals)) for arg in node.args)
        return count > (node.op != Node.POW) and node.op in (Node.MUL, Node.DOT, Node.POW)

    if len(capitals) > 1 and is_plain and any(map(is_product, written.nodes)):
        yield Rival(
            _are(capitals, "", "matrices"),
            _EITHER,
            _let(capitals, f"matrix({_new_size(written)}, {_new_size(written)})"),
        )
    crossed = {label(arg) for node in written.nodes if node.op == Node.CROSS for arg in node.args}
    if len(
        arrows := [name for name in names if name in ("u", "v", "w") or is_capital(name)]
    ) > 1 and crossed & set(arrows):
        yield Rival(_are(arrows, "", "vectors"), _EITHER, _let(arrows, "vector(3)"))


def _brackets(written: Written) -> Iterator[Assumption]:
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
            guards = _EITHER if name in usage.bare | usage.varied else _EITHER | Guards.UNTRIED
            rival = Rival(f"${name}$ is a function", guards, _let([name], "function"))
            yield Assumption(
                "factor",
                f"${name}$ multiplies the bracket after it",
                (rival,),
                _let([name], "real"),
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


def _distributions(written: Written) -> Iterator[Assumption]:
    return random_conventions(written.context, written.nodes)


def _logarithms(written: Written) -> Iterator[Assumption]:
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


def _notations(written: Written) -> Iterator[Assumption]:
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
            not is_summed and any(map(repeated_indices, nodes)),
            "",
            Rival("a repeated index is summed over", Guards.REFUTATION, reading=Reading.EINSTEIN),
        ),
        (
            any(open_sum(node) is not None for node in nodes),
            "a sum ends at the next + or −",
            Rival(
                "the sum takes in the terms after it",
                _LENIENT,
                reading=Reading.WIDE_SUMS,
            ),
        ),
        (
            has_arrays and any(node.op == Node.DERIVATIVE for node in nodes),
            "a gradient has the shape of its variable",
            Rival("a gradient is a row", _LENIENT, reading=Reading.NUMERATOR_LAYOUT),
        ),
        (
            has_arrays
            and any(
                n.op == Node.SUB and n.args[0].op == Node.NORM and n.text == "2" for n in nodes
            ),
            "",
            Rival(
                r"$\|\cdot\|_2$ is the Frobenius norm",
                Guards.REFUTATION if any(n.op == Node.DERIVATIVE for n in nodes) else _LENIENT,
                reading=Reading.FROBENIUS,
            ),
        ),
        (
            any(node.op in (Node.INFTY, Node.DOTS) for node in nodes) and bool(written.letters),
            "",
            Rival("it is taken only where it converges", _LENIENT, reading=Reading.CONVERGENT),
        ),
        (
            any(map(_shares_a_letter(context), context.functions.values())),
            "a parameter also stands for its letter in the functions that are called",
            Rival("each function keeps its own letters", _EITHER, reading=Reading.LEXICAL),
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


def _hide_parameters(context: Context) -> None:
    """In g(a) = f(a), the a that is passed to f is not also the constant a of f."""
    for head, rule in context.functions.items():
        is_lexical = context.mode.reading is Reading.LEXICAL
        found = _captured(context, rule)
        private = (
            name for name, call in found if name in names_in(rule.body if is_lexical else call)
        )
        context.functions[head] = rule._replace(private=tuple(dict.fromkeys(private)))


CONVENTIONS: list[Convention] = [
    _whole_letters,
    _standard_deviations,
    _transforms,
    _imaginary_unit,
    _space,
    _differentials,
    _spectra,
    _lengths,
    _numbers,
    _brackets,
    _distributions,
    _logarithms,
    _notations,
]
