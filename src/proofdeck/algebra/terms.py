"""The typed tree that both the evaluator and the prover work on.

Equal terms are one object, so comparing and hashing them costs nothing. A binder keeps its body in
`args[0]` and its variable in `args[1]`.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from weakref import WeakValueDictionary

from proofdeck.algebra.errors import Unreadable

MAX_HEIGHT = 200

SYMBOLS = {"var", "bound", "random", "apply"}
BINDERS = {
    "sum",  # body, index, first, last; also "prod", "extreme" (named min or max) and "all"
    "prod",
    "extreme",
    "all",
    "build",  # a matrix from its entry, row index and column index
    "derivative",  # body, variable, the point, the order
    "integral",  # body, variable, lower and upper limit
    "limit",  # body, variable, target; named "+" or "-" if from one side
    "optimum",  # body, variable, domain; named min, max, argmin or argmax
    "outcomes",  # body, a variable that runs over the values of a random variable
    "observed",  # body, variable, the random variable whose value it takes
}

Shape = tuple["Term", ...]  # rows and columns, or nothing for a scalar


class Term:
    __slots__ = ("__weakref__", "args", "free", "height", "name", "op", "shape", "value")

    def __init__(self, op: str, args: tuple["Term", ...], name: str, shape: Shape) -> None:
        self.op, self.args, self.name, self.shape = op, args, name, shape
        self.value = Fraction(name) if op == "number" else Fraction(0)
        self.height: int = 1 + max((arg.height for arg in args), default=0)
        if self.height > MAX_HEIGHT:
            raise Unreadable("the formula nests too deeply once its definitions are filled in")
        free = frozenset[str]().union(*(part.free for part in (*args, *shape)))
        if op in BINDERS:
            free -= {variable.name for variable in args[1 : 3 if op == "build" else 2]}
        self.free: frozenset[str] = free | {name} if op in SYMBOLS else free

    @property
    def rows(self) -> "Term":
        return self.shape[0] if self.shape else ONE

    @property
    def columns(self) -> "Term":
        return self.shape[1] if self.shape else ONE

    def __repr__(self) -> str:
        head = self.name if self.op in ("number", "var", "bound") else f"{self.op} {self.name}"
        return f"{head.strip()}({', '.join(map(repr, self.args))})" if self.args else head


_TERMS: "WeakValueDictionary[object, Term]" = WeakValueDictionary()


def make(op: str, *args: Term, name: str = "", shape: Shape = ()) -> Term:
    if shape and shape[0] is shape[1] is ONE:
        shape = ()
    key = (op, args, name, shape)
    return _TERMS.get(key) or _TERMS.setdefault(key, Term(op, args, name, shape))


def number(value: int | Fraction) -> Term:
    return make("number", name=str(value))


ZERO, ONE, TWO, MINUS_ONE = map(number, (0, 1, 2, -1))
HALF = number(Fraction(1, 2))
E, PI, IMAGINARY, INFINITY = (make("constant", name=name) for name in ("e", "pi", "i", "oo"))
TRUE = make("and")


def zeros(shape: Shape) -> Term:
    return make("zeros", shape=shape) if shape and shape != (ONE, ONE) else ZERO


def is_zero(term: Term) -> bool:
    return term is ZERO or term.op == "zeros"


def add(*terms: Term) -> Term:
    kept = [term for term in terms if not is_zero(term)]
    if len(kept) < 2:
        return kept[0] if kept else next(iter(terms), ZERO)
    if all(_is_small(term) for term in kept):
        return number(sum(term.value for term in kept))
    return make("add", *kept, shape=kept[0].shape)


def mul(*terms: Term) -> Term:
    """A product in which at most one factor is a matrix. `0 · 1/0` stays undefined."""
    kept = [term for term in terms if term is not ONE]
    if len(kept) < 2:
        return kept[0] if kept else ONE
    if len(kept) == 2 and all(_is_small(term) for term in kept):
        return number(kept[0].value * kept[1].value)
    shape = next((term.shape for term in kept if term.shape), ())
    if ZERO in kept and all(term.op in ("number", "build", "delta", "var") for term in kept):
        return zeros(shape)
    return make("mul", *kept, shape=shape)


def _is_small(term: Term) -> bool:
    return term.op == "number" and len(term.name) < 50


def neg(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def power(base: Term, exponent: Term) -> Term:
    if exponent is MINUS_ONE and _is_small(base) and base.value:
        return number(1 / base.value)
    return base if exponent is ONE else make("pow", base, exponent)


def div(above: Term, below: Term) -> Term:
    return mul(above, power(below, MINUS_ONE))


def function(name: str, *args: Term) -> Term:
    return make("function", *args, name=name)


def delta(left: Term, right: Term) -> Term:
    if left.op == right.op == "number":
        return ONE if left is right else ZERO
    return make("delta", left, right)


def compare(relation: str, left: Term, right: Term) -> Term:
    return make("compare", left, right, name=relation)


def indicator(condition: Term) -> Term:
    return make("cases", ONE, condition, ZERO, TRUE)


def total(body: Term, index: Term, last: Term, first: Term = ONE) -> Term:
    return make("sum", body, index, first, last, shape=body.shape)


def transpose(term: Term) -> Term:
    return make("transpose", term, shape=term.shape[::-1]) if term.shape else term


def matmul(left: Term, right: Term) -> Term:
    if not left.shape or not right.shape:
        return mul(left, right)
    return make("matmul", left, right, shape=(left.rows, right.columns))


def inverse(term: Term) -> Term:
    return make("inverse", term, shape=term.shape) if term.shape else power(term, MINUS_ONE)


def entry(term: Term, row: Term, column: Term = ONE) -> Term:
    if not term.shape:
        return term
    if term.op == "build" and row.op != "number":
        body, i, j = term.args
        return substitute(body, {i.name: row, j.name: column})
    return make("entry", term, row, column)


def walk(*terms: Term) -> Iterator[Term]:
    """Each distinct part once, in the order of reading."""
    seen: set[Term] = set()
    waiting = list(terms[::-1])
    while waiting:
        if (term := waiting.pop()) not in seen:
            seen.add(term)
            yield term
            waiting += term.args[::-1]


def rebuilt(term: Term, args: tuple[Term, ...], shape: Shape) -> Term:
    if term.op in _FOLDING:
        return _FOLDING[term.op](*args)
    return make(term.op, *args, name=term.name, shape=shape)


_FOLDING: dict[str, Callable[..., Term]] = {"add": add, "mul": mul, "pow": power, "delta": delta}


def rewrite(term: Term, rule: Callable[[Term], Term], names: frozenset[str] | None = None) -> Term:
    """Applies a rule from the leaves up; with `names`, only to the parts that have one free."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if names is not None and names.isdisjoint(part.free):
            return part
        if part not in done:
            args, shape = tuple(map(visit, part.args)), tuple(map(visit, part.shape))
            done[part] = rule(rebuilt(part, args, shape))
        return done[part]

    return visit(term)


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    def rule(part: Term) -> Term:
        return (
            values.get(part.name, part) if part.op in ("bound", "var") and not part.args else part
        )

    return rewrite(term, rule, frozenset(values))


class Names:
    """Makes bound variables that no other term uses."""

    def __init__(self) -> None:
        self._count = 0

    def fresh(self, name: str = "i", shape: Shape = ()) -> Term:
        self._count += 1
        return make("bound", name=f"{name}#{self._count}", shape=shape)

    def build(self, shape: Shape, entry_at: Callable[[Term, Term], Term]) -> Term:
        if not shape or shape == (ONE, ONE):
            return entry_at(ONE, ONE)
        i, j = self.fresh(), self.fresh()
        body = entry_at(ONE if shape[0] is ONE else i, ONE if shape[1] is ONE else j)
        return make("build", body, i, j, shape=shape)

    def total(self, last: Term, term_at: Callable[[Term], Term]) -> Term:
        if last is ONE:
            return term_at(ONE)
        index = self.fresh()
        return total(term_at(index), index, last)

    def inner_product(self, left: Term, right: Term) -> Term:
        def row(i: Term) -> Term:
            return self.total(left.columns, lambda j: mul(entry(left, i, j), entry(right, i, j)))

        return self.total(left.rows, row)

    def unit(self, shape: Shape, row: Term, column: Term) -> Term:
        """The matrix whose only entry that is not zero is a 1 at this place."""
        return self.build(shape, lambda i, j: mul(delta(i, row), delta(j, column)))
