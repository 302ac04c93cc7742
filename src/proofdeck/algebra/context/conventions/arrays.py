"""Letters that may be vectors or matrices, and what is said of their entries and spectra."""

import re
from collections.abc import Iterator

from proofdeck.algebra.context.context import (
    CONSTANTS,
    FROM_FORMULA,
    Context,
    Definition,
)
from proofdeck.algebra.context.conventions.written import EITHER, LENIENT, Written, are, let
from proofdeck.algebra.context.types import read_declaration
from proofdeck.algebra.context.usage import (
    LOSSES,
    is_bold,
    is_capital,
)
from proofdeck.algebra.core.assumptions import Assumption, Guards, Rival
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import (
    FIELD_NODES,
    NOTHING,
    UNIT,
    Node,
    Syntax,
    label,
    names_in,
    stem,
)
from proofdeck.algebra.syntax.vocabulary import OF_MATRICES

_VECTORS = (*"uvwxyzh", r"\beta", r"\theta", r"\mu")


def guess_arrays(written: Written) -> Assumption | None:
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
    for line in let(matrices, square) + let(vectors, f"vector({size})"):
        context.types |= read_declaration(line.tex)
    texts = [
        are(matrices, "a square matrix", "square matrices") if matrices else "",
        are(vectors, "a vector", "vectors") if vectors else "",
    ]
    groups = (
        [matrices, *([name] for name in matrices[: 2 * (len(matrices) > 1)])] if matrices else []
    )
    rivals = (
        Rival(are(group, word, word), LENIENT, let(group, f"{word} {square}"))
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


def array_rivals(written: Written, names: list[str]) -> Iterator[Rival]:
    """Capitals that multiply may be matrices, and u × v a cross product."""
    capitals = [name for name in names if is_capital(name) and name not in ("I", "O")]
    is_plain = all(
        node.op not in (Node.DIV, Node.SUB) or not set(capitals) & names_in(node)
        for node in written.nodes
    )

    def is_product(node: Syntax) -> bool:
        count = sum(bool(names_in(arg) & set(capitals)) for arg in node.args)
        return count > (node.op != Node.POW) and node.op in (Node.MUL, Node.DOT, Node.POW)

    if len(capitals) + ("I" in names) > 1 and is_plain and any(map(is_product, written.nodes)):
        yield Rival(
            are(capitals, "a matrix", "matrices"),
            EITHER,
            let(capitals, f"matrix({_new_size(written)}, {_new_size(written)})"),
        )
    if twice := [
        label(n.args[0])
        for n in written.nodes
        if n.op == Node.CROSS and n.args[0] == n.args[1] and label(n.args[0]) in names
    ]:
        yield Rival(are(twice, "a vector", "vectors"), Guards.REFUTATION, let(twice, "vector(3)"))
    crossed = {label(arg) for node in written.nodes if node.op == Node.CROSS for arg in node.args}
    if len(
        arrows := [name for name in names if name in ("u", "v", "w") or is_capital(name)]
    ) > 1 and crossed & set(arrows):
        yield Rival(are(arrows, "", "vectors"), EITHER, let(arrows, "vector(3)"))


def sequence_lengths(written: Written) -> Iterator[Assumption]:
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


def eigenvalue_letters(written: Written) -> Iterator[Assumption]:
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
