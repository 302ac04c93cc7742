"""Transforms, the signals that go with them, and differentials."""

import re
from collections.abc import Iterator

from proofdeck.algebra.context.context import (
    CONSTANTS,
    FROM_FORMULA,
    Definition,
    transform_of,
)
from proofdeck.algebra.context.conventions.written import Written
from proofdeck.algebra.context.usage import (
    is_capital,
)
from proofdeck.algebra.core.assumptions import Assumption, Guards, Reading, Rival
from proofdeck.algebra.syntax.tokens import tokenize
from proofdeck.algebra.syntax.tree import (
    Node,
    Syntax,
    label,
)

# By name, and by whether square brackets make it a sequence.
_SIGNALS = {
    (name, False): (r"\operatorname{Heaviside}(n)", "step") for name in ("u", "H", r"\theta")
}
_SIGNALS |= {("u", True): (r"[n \ge 0]", "step"), (r"\delta", True): ("[n = 0]", "impulse")}
_COEFFICIENT = r"\b([abcknA-E]|alpha|beta|lambda)\b"


def transform_pairs(written: Written) -> Iterator[Assumption]:
    context = written.context
    heads = {transform_of(context, node) for node in written.nodes} - {""}
    if r"\mathcal{L}" in heads:
        context.domains |= {name: "positive" for name in ("s", "t") if name not in context.declared}
        yield Assumption(
            "laplace", "the Laplace transform goes from $t$ to $s$, for large enough $s$"
        )
    if r"\mathcal{Z}" in heads:
        yield Assumption(
            "z",
            "the z-transform sums over all $n$, at a $z$ where it converges",
            (Rival("the transform starts at 0", Guards.REFUTATION, reading=Reading.OTHER_KERNEL),),
        )
    if r"\mathcal{F}" in heads:
        unitary = Rival(
            "the transform is unitary", Guards.REFUTATION, reading=Reading.ANGULAR_UNITARY
        )
        yield Assumption(
            "fourier",
            "the Fourier transform has no factor before its integral",
            (
                unitary,
                Rival(
                    "its frequency is of the other kind",
                    Guards.REFUTATION,
                    reading=Reading.OTHER_KERNEL,
                ),
            ),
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


def differentials(written: Written) -> Iterator[Assumption]:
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
