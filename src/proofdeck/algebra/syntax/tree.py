"""The tree of a formula as it is written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from proofdeck.algebra.core.kinds import Kind


class Node(Kind):
    """What a piece of syntax is. Each comment lists the arguments."""

    NOTHING = "nothing"
    NUMBER = "number"
    NAME = "name"
    INFTY = "infty"
    DOTS = "dots"
    EMPTYSET = "emptyset"
    ADD = "add"
    NEG = "neg"
    PM = "pm"
    MP = "mp"
    MUL = "mul"  # factors side by side
    DOT = "dot"
    CROSS = "cross"
    DIV = "div"
    MOD = "mod"
    HADAMARD = "hadamard"
    KRONECKER = "kronecker"
    POW = "pow"
    ROOT = "root"
    BINOM = "binom"
    ABS = "abs"
    NORM = "norm"
    FLOOR = "floor"
    CEILING = "ceiling"
    INNER = "inner"
    BRACKET = "bracket"  # its text is the pair of brackets
    LIST = "list"
    ITEM = "item"  # one member of a tuple; its text is the place
    MATRIX = "matrix"
    CASES = "cases"
    SUB = "sub"  # base, subscript
    UPPER = "upper"  # base, and the i of x^{(i)}
    MARK = "mark"  # its text is a superscript that is no number, such as ⊤
    DIVERGENCE = "divergence"
    CURL = "curl"
    DIFFERENTIAL = "differential"
    PRIME = "prime"
    BAR = "bar"
    CALL = "call"  # head, arguments, what they are conditioned on
    FUNCTION = "function"  # one of the library's
    SUM = "sum"  # body, subscript, superscript; so have the next three
    PROD = "prod"
    BIGCUP = "bigcup"
    BIGCAP = "bigcap"
    DERIVATIVE = "derivative"  # body, variable, order
    INTEGRAL = "integral"  # body, variable, lower and upper limit
    CONTOUR = "contour"  # body, variable, z − a, radius
    EVALUATE = "evaluate"  # body, lower and upper limit
    LIMIT = "limit"  # body, variable, target
    OPTIMUM = "optimum"  # body, subscript, superscript
    CHAIN = "chain"  # sides; its text is the relations
    AND = "and"
    OR = "or"
    NOT = "not"
    WITHOUT = "without"
    TABLE = "table"  # the premises that list a finite distribution


FIELD_NODES = (Node.DIVERGENCE, Node.CURL)
LOOP_NODES = (Node.SUM, Node.PROD, Node.BIGCUP, Node.BIGCAP)


@dataclass(slots=True, unsafe_hash=True)  # never changed, but a frozen one is slow to make
class Syntax:
    op: Node
    args: tuple["Syntax", ...] = ()
    text: str = ""
    at: int = field(default=0, compare=False)

    def walk(self) -> list["Syntax"]:
        found = [self]
        for arg in self.args:
            found += arg.walk()
        return found

    def replaced(self, values: Mapping[str, "Syntax"]) -> "Syntax":
        """With these in place of the symbols that they are keyed by."""
        if (name := label(self)) in values:
            return values[name]
        args = tuple(arg.replaced(values) for arg in self.args)
        return replace(self, args=args) if args else self

    def items(self) -> tuple["Syntax", ...]:
        return self.args if self.op == Node.LIST else (self,)

    def arguments(self) -> tuple["Syntax", ...]:
        """Those of a call, on both sides of its bar."""
        return tuple(item for part in self.args[1:] if part is not NOTHING for item in part.items())

    def bare(self) -> "Syntax":
        """Without the round or square brackets that only group it."""
        return (
            self.args[0].bare() if self.op == Node.BRACKET and self.text in ("()", "[]") else self
        )


_LAYER = re.compile(r"[(\[](\d+|([a-zA-Z]|\\ell)([+-]\d)?)[)\]]")  # as in W^{(1)} and h^{[l-1]}
NOTHING = Syntax(Node.NOTHING)
UNIT = Syntax(Node.NUMBER, text="1")


def with_script(base: str, sign: str, script: str) -> str:
    return f"{base}{sign}{script}" if len(script) == 1 else f"{base}{sign}{{{script}}}"


def label(node: Syntax) -> str:
    """The name of a symbol, with its subscripts and marks, or "" if it is not one."""
    if node.op == Node.NAME:
        return node.text
    if node.op in (Node.SUB, Node.MARK) and (base := label(node.args[0])):
        return with_script(base, "_" if node.op == Node.SUB else "^", node.text)
    if node.op == Node.UPPER and _LAYER.fullmatch(node.text) and (base := label(node.args[0])):
        return "" if base == "e" else f"{base}^{{{node.text}}}"
    if node.op == Node.PRIME and (base := label(node.args[0])):
        return base + "'"
    return ""


def stem(node: Syntax) -> str:
    """The name of a symbol without its subscripts."""
    return stem(node.args[0]) if node.op == Node.SUB else label(node)


def names_in(node: Syntax) -> set[str]:
    return {label(inner) for inner in node.walk()} - {""}


def is_transpose(node: Syntax) -> bool:
    is_letter = node.op == Node.POW and label(node.args[1]) == "T"
    return is_letter or (node.op, node.text) == (Node.MARK, r"\top")
