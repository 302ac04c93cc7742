"""The tree of a formula as it is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Syntax:
    op: str
    args: tuple["Syntax", ...] = ()
    text: str = ""
    at: int = field(default=0, compare=False)

    def walk(self) -> Iterator["Syntax"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def items(self) -> tuple["Syntax", ...]:
        return self.args if self.op == "list" else (self,)

    def arguments(self) -> tuple["Syntax", ...]:
        """Those of a call, on both sides of its bar."""
        return tuple(item for part in self.args[1:] if part is not NOTHING for item in part.items())

    def bare(self) -> "Syntax":
        """Without the round or square brackets that only group it."""
        return self.args[0].bare() if self.op == "bracket" and self.text in ("()", "[]") else self


NOTHING = Syntax("nothing")
UNIT = Syntax("number", text="1")


def label(node: Syntax) -> str:
    """The name of a symbol, with its subscripts and marks, or "" if it is not one."""
    if node.op == "name":
        return node.text
    if node.op in ("sub", "mark") and (base := label(node.args[0])):
        script = node.text if len(node.text) == 1 else f"{{{node.text}}}"
        return f"{base}{'_' if node.op == 'sub' else '^'}{script}"
    if node.op == "prime" and (base := label(node.args[0])):
        return base + "'"
    return ""


def stem(node: Syntax) -> str:
    """The name of a symbol without its subscripts."""
    return stem(node.args[0]) if node.op == "sub" else label(node)


def names_in(node: Syntax) -> set[str]:
    return {label(inner) for inner in node.walk()} - {""}
