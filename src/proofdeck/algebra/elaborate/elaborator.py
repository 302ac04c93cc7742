"""What every rule of elaboration shares: the context, the variables so far, and recursion."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from proofdeck.algebra.context.context import FROM_FORMULA, Context
from proofdeck.algebra.context.dependence import implied_arguments
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import FormulaError, Unreadable
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.terms import ONE, Op, Term
from proofdeck.algebra.core.work import account
from proofdeck.algebra.elaborate.shapes import Shapes
from proofdeck.algebra.library.relations import DEFINITENESS
from proofdeck.algebra.syntax.ellipsis import without_dots
from proofdeck.algebra.syntax.tree import Node, Syntax, label, stem

_GAMMAS = {
    r"\Gamma",
    "Gam",
    "Gamma",
    "Ga",
    "Beta",
    "Bet",
    "Dir",
    "B",
    r"\gamma",
    "!",
}  # beside which ψ is Γ′/Γ
MAX_STEPS = 20_000
_STEPS_OF_A_NODE = 5  # reading one takes about as long as five evaluations
MAX_DEFINITION_DEPTH = 30
PLUS_OR_MINUS = "±"


Family = Callable[[tuple[Term, ...]], Term]
# What binders and arguments have put in place of names. A family's key ends in "_".
Scope = Mapping[str, Term | Family]


class Elaborator(ABC):
    def __init__(self, context: Context, sides: Sequence[Syntax]) -> None:
        self.context = context
        self.shapes = Shapes()
        self.variables: dict[str, Variable] = {}
        self.ranges: dict[str, Term] = {}  # the last value of each index, by where it is used
        self.doubts: list[Unreadable] = []  # guesses on which no refutation may rest
        self.unread: list[Unreadable] = []  # those on which no verdict at all may rest
        self.assumptions: list[str] = []
        self.unfolded: dict[str, None] = {}  # the definitions that were used
        self.requirements: list[Term] = []  # of the distributions that the formula names
        self.mentioned, self.nodes = context.reach(sides)
        self.has_matrices = any(node.op == Node.MATRIX for node in self.nodes) or any(
            kind.shape for name, kind in context.types.items() if name in self.mentioned
        )
        self.dependence = implied_arguments(context, self.nodes)
        self.has_gamma = any(
            t.text in _GAMMAS
            for t in (*context.formula, *(t for _, c in context.givens for s in c.sides for t in s))
        )
        self.has_counting = any(
            n.op == Node.BINOM or n.text == "factorial" for n in self.nodes
        ) or not any(
            n.op == Node.NAME and n.text not in ("C", "P", "n", "k", "r") for n in self.nodes
        )
        self.twins: dict[str, Term] = {}  # second values of letters, with the same premises
        self.members: dict[tuple[str, Term], Term] = {}  # of the recurrences, once worked out
        self.has_entropy = False
        self._steps, self._card = 0, account()
        self._open: list[tuple[str, int]] = []  # the definitions being filled in, and their uses

    def term(self, node: Syntax, scope: Scope) -> Term:
        self._steps += 1
        self._card.left -= _STEPS_OF_A_NODE
        if self._steps > MAX_STEPS:
            raise Unreadable("the formula is too large once its definitions are filled in")
        return self.by_rule(without_dots(node), scope)

    @abstractmethod
    def by_rule(self, node: Syntax, scope: Scope) -> Term: ...
    @abstractmethod
    def condition(self, node: Syntax, scope: Scope) -> Term: ...
    @abstractmethod
    def apply(self, head: Syntax, values: list[Term], scope: Scope) -> Term: ...
    @abstractmethod
    def implied(self, node: Syntax, scope: Scope) -> Term | None: ...

    def scalar(self, node: Syntax, scope: Scope, role: str) -> Term:
        return self.shapes.scalar(self.term(node, scope), node.at, role)

    def size(self, node: Syntax) -> Term:
        size = self.scalar(node, {}, "a size")
        for part in terms.walk(size):
            if part.op == Op.VAR and self.variables[part.name].domain != "index":
                self.variables[part.name] = Variable("natural", properties=frozenset({"size"}))
        return size

    def note_index(self, index: Term, length: Term | None) -> None:
        if length is not None and index.op == Op.BOUND:
            self.ranges.setdefault(index.name, length)
        is_open = index.op == Op.VAR and not index.args and not self.variables[index.name].choices
        if (
            is_open
            and length is not None
            and index.name not in length.free
            and "size" not in self.variables[index.name].properties
        ):
            self.variables[index.name] = Variable("index", choices=(length,))

    def doubt(self, message: str, at: int, hint: str) -> None:
        self.doubts.append(Unreadable(message, self._open[0][1] if self._open else at, hint))

    @contextmanager
    def inside(self, name: str, line: int, at: int) -> Iterator[None]:
        """Reports what is wrong in a definition at the place where the formula uses it."""
        if len(self._open) > MAX_DEFINITION_DEPTH:
            raise Unreadable(f"`{name}` is defined in terms of itself", at)
        self._open.append((name, at))
        self.unfolded |= {name: None} if self.context.defines(name) else {}
        try:
            yield
        except FormulaError as error:
            if line != FROM_FORMULA and len(self._open) == 1:
                raise type(error)(f"in `{name}`, {error.message}", at, error.hint) from None
            raise
        finally:
            self._open.pop()

    def random_names(self) -> set[str]:
        return set(filter(self.context.is_random, self.mentioned))

    def is_event(self, node: Syntax) -> bool:
        kind = self.context.types.get(label(node)) or self.context.types.get(stem(node))
        if kind:
            return kind.domain == "event"
        if label(node) in self.context.values:
            return self.is_event(self.context.values[label(node)].body)
        if node.op == Node.NAME and node.text.startswith(r"\bar{"):
            return self.is_event(Syntax(Node.NAME, text=node.text[5:-1]))
        is_derived = node.op in (
            Node.BRACKET,
            Node.BAR,
            Node.MARK,
            Node.POW,
            Node.PRIME,
            Node.MUL,
            Node.ADD,
        )
        return node.op in (
            Node.AND,
            Node.OR,
            Node.NOT,
            Node.WITHOUT,
            Node.EMPTYSET,
            Node.BIGCUP,
            Node.BIGCAP,
        ) or (is_derived and self.is_event(node.args[0]))

    def compare(self, left: Term, sign: str, right: Term, at: int) -> Term:
        complaint = "the left side is {}, but the right side is {}"
        left, right = self.shapes.alike([left, right], at, complaint)
        if sign in DEFINITENESS:
            self.shapes.square(left, at, "definiteness")
        elif sign not in ("=", r"\ne") and left.shape and ONE not in left.shape:
            hint = r"write `\succ` or `\succeq` for definiteness"
            raise Unreadable(f"`{sign}` between matrices has more than one meaning", at, hint)
        return terms.compare(sign, left, right)

    def shaped(self, node: Syntax, scope: Scope, operation: str) -> Term:
        """An operand that is plainly meant as a vector or matrix, so must be declared."""
        term = self.term(node, scope)
        parts = list(terms.walk(term))
        if not any(part.shape for part in parts):
            for part in parts:
                if part.op == Op.VAR and not self.variables[part.name].declared:
                    name = part.name.strip()
                    hint = f"add `let {name} : matrix(m, n)` or `let {name} : vector(n)`"
                    raise Unreadable(f"`{name}` has {operation}, but no size", node.at, hint)
        return term

    def is_complex(self, names: set[str]) -> bool:
        reached = self.context.reach([Syntax(Node.NAME, text=name) for name in sorted(names)])[0]
        types = (self.context.types[name] for name in reached if name in self.context.types)
        return any(kind.domain in ("complex", "imaginary unit") for kind in types)


def unreadable(node: Syntax) -> Unreadable:
    if node.op == Node.DOTS:
        hint = r"write it with `\sum` or `\prod`"
        return Unreadable("cannot tell what the dots stand for", node.at, hint)
    thing = "a relation" if node.op == Node.CHAIN else "a set"
    return Unreadable(f"cannot read {thing} here", node.at)
