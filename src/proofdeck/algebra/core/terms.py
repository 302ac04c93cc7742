"""The typed tree that both the evaluator and the prover work on.

Equal terms are one object, so comparing and hashing them costs nothing. A binder keeps its body in
`args[0]` and its variable in `args[1]`.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from weakref import WeakValueDictionary

from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.kinds import Kind

MAX_HEIGHT = 200
DOMAIN = "domain"  # names the one case in which a function has a value
TRANSFORM = "transform"  # names an integral that is stated only where it converges


class Op(Kind):
    """What a term is. Each comment lists the arguments."""

    NUMBER = "number"
    CONSTANT = "constant"
    VAR = "var"  # its indices, if it is a member of a family
    BOUND = "bound"
    RANDOM = "random"
    APPLY = "apply"  # an unknown function
    FUNCTION = "function"  # one of the library's
    ADD = "add"
    MUL = "mul"
    POW = "pow"
    DELTA = "delta"
    MATMUL = "matmul"
    MATPOW = "matpow"
    TRANSPOSE = "transpose"
    INVERSE = "inverse"
    DET = "det"
    OF_MATRIX = "of_matrix"  # one of the library's functions of a whole matrix
    MATRIX = "matrix"
    BLOCKS = "blocks"
    ZEROS = "zeros"
    ENTRY = "entry"
    BUILD = "build"  # a matrix from its entry, row index and column index
    SUM = "sum"  # body, index, first, last
    PROD = "prod"  # the same
    EXTREME = "extreme"  # the same; named min or max
    ALL = "all"  # the same, of a condition
    CASES = "cases"  # values and their conditions in turn
    COMPARE = "compare"  # named by its relation
    WHOLE = "whole"
    AND = "and"
    OR = "or"
    NOT = "not"
    DERIVATIVE = "derivative"  # body, variable, the point, the order
    LIMIT = "limit"  # body, variable, target; named "+" or "-" if from one side
    INTEGRAL = "integral"  # body, variable, lower and upper limit
    ANTIDERIVATIVE = "antiderivative"  # body, point
    OPTIMUM = "optimum"  # body, variable, domain; named min, max, argmin or argmax
    INVERSE_TRANSFORM = "inverse_transform"  # the transform, its variable, and a time
    OUTCOMES = "outcomes"  # body, a variable that runs over the values of a random variable
    OBSERVED = "observed"  # body, variable, the random variable whose value it takes
    EXPECT = "expect"
    DENSITY = "density"  # the random variable, a value


SYMBOLS = {Op.VAR, Op.BOUND, Op.RANDOM, Op.APPLY}
LOOPS = {Op.SUM, Op.PROD, Op.EXTREME, Op.ALL}
ANALYTIC = {Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT, Op.OPTIMUM}
BINDERS = LOOPS | ANALYTIC | {Op.BUILD, Op.INVERSE_TRANSFORM, Op.OUTCOMES, Op.OBSERVED}

Shape = tuple["Term", ...]  # rows and columns, or nothing for a scalar


_NO_VALUE = Fraction(0)


class Term:
    __slots__ = ("__weakref__", "args", "free", "height", "name", "op", "shape", "value")

    def __init__(self, op: Op, args: tuple["Term", ...], name: str, shape: Shape) -> None:
        self.op, self.args, self.name, self.shape = op, args, name, shape
        self.value = Fraction(name) if op is Op.NUMBER else _NO_VALUE
        self.height: int = 1 + max((arg.height for arg in args), default=0)
        if self.height > MAX_HEIGHT:
            raise Unreadable("the formula nests too deeply once its definitions are filled in")
        free = frozenset[str]().union(*(part.free for part in (*args, *shape)))
        if op in BINDERS:
            free -= {variable.name for variable in args[1 : 3 if op == Op.BUILD else 2]}
        self.free: frozenset[str] = free | {name} if op in SYMBOLS else free

    @property
    def rows(self) -> "Term":
        return self.shape[0] if self.shape else ONE

    @property
    def columns(self) -> "Term":
        return self.shape[1] if self.shape else ONE

    def __repr__(self) -> str:
        head = (
            self.name
            if self.op in (Op.NUMBER, Op.VAR, Op.BOUND)
            else f"{self.op.value} {self.name}"
        )
        return f"{head.strip()}({', '.join(map(repr, self.args))})" if self.args else head


_TERMS: "WeakValueDictionary[object, Term]" = WeakValueDictionary()


@lru_cache(maxsize=1 << 14)  # a card makes the same terms again and again
def make(op: Op, *args: Term, name: str = "", shape: Shape = ()) -> Term:
    if shape and shape[0] is shape[1] is ONE:
        shape = ()
    key = (op, args, name, shape)
    return _TERMS.get(key) or _TERMS.setdefault(key, Term(op, args, name, shape))


@lru_cache(maxsize=1 << 10)
def number(value: int | Fraction | str) -> Term:
    return make(Op.NUMBER, name=str(Fraction(value)))


ZERO, ONE, TWO, MINUS_ONE = map(number, (0, 1, 2, -1))
HALF = number(Fraction(1, 2))
E, PI, IMAGINARY, INFINITY = (make(Op.CONSTANT, name=name) for name in ("e", "pi", "i", "oo"))
TRUE = make(Op.AND)


def zeros(shape: Shape) -> Term:
    return make(Op.ZEROS, shape=shape) if shape and shape != (ONE, ONE) else ZERO


def is_zero(term: Term) -> bool:
    return term is ZERO or term.op == Op.ZEROS


def add(*terms: Term) -> Term:
    kept = [term for term in terms if not is_zero(term)]
    if len(kept) < 2:
        return kept[0] if kept else next(iter(terms), ZERO)
    if all(_is_small(term) for term in kept):
        return number(sum(term.value for term in kept))
    return make(Op.ADD, *kept, shape=kept[0].shape)


def mul(*terms: Term) -> Term:
    """A product in which at most one factor is a matrix. `0 · 1/0` stays undefined."""
    kept = [term for term in terms if term is not ONE]
    if len(kept) < 2:
        return kept[0] if kept else ONE
    if len(kept) == 2 and all(_is_small(term) for term in kept):
        return number(kept[0].value * kept[1].value)
    shape = next((term.shape for term in kept if term.shape), ())
    if ZERO in kept and all(term.op in (Op.NUMBER, Op.BUILD, Op.DELTA, Op.VAR) for term in kept):
        return zeros(shape)
    return make(Op.MUL, *kept, shape=shape)


def _is_small(term: Term) -> bool:
    return term.op == Op.NUMBER and len(term.name) < 50


def neg(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def power(base: Term, exponent: Term) -> Term:
    if exponent is MINUS_ONE and _is_small(base) and base.value:
        return number(1 / base.value)
    return base if exponent is ONE else make(Op.POW, base, exponent)


def div(above: Term, below: Term) -> Term:
    return mul(above, power(below, MINUS_ONE))


def function(name: str, *args: Term) -> Term:
    return make(Op.FUNCTION, *args, name=name)


def delta(left: Term, right: Term) -> Term:
    if left.op == right.op == Op.NUMBER:
        return ONE if left is right else ZERO
    return make(Op.DELTA, left, right)


def compare(relation: str, left: Term, right: Term) -> Term:
    return make(Op.COMPARE, left, right, name=relation)


def indicator(condition: Term) -> Term:
    return make(Op.CASES, ONE, condition, ZERO, TRUE)


def total(body: Term, index: Term, last: Term, first: Term = ONE) -> Term:
    return make(Op.SUM, body, index, first, last, shape=body.shape)


def transpose(term: Term) -> Term:
    return make(Op.TRANSPOSE, term, shape=term.shape[::-1]) if term.shape else term


def matmul(left: Term, right: Term) -> Term:
    if not left.shape or not right.shape:
        return mul(left, right)
    return make(Op.MATMUL, left, right, shape=(left.rows, right.columns))


def inverse(term: Term) -> Term:
    return make(Op.INVERSE, term, shape=term.shape) if term.shape else power(term, MINUS_ONE)


def entry(term: Term, row: Term, column: Term = ONE) -> Term:
    if not term.shape:
        return term
    if term.op == Op.BUILD and row.op != Op.NUMBER:
        body, i, j = term.args
        return substitute(body, {i.name: row, j.name: column})
    return make(Op.ENTRY, term, row, column)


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


_FOLDING: dict[Op, Callable[..., Term]] = {Op.ADD: add, Op.MUL: mul, Op.POW: power, Op.DELTA: delta}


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
            values.get(part.name, part) if part.op in (Op.BOUND, Op.VAR) and not part.args else part
        )

    return rewrite(term, rule, frozenset(values))


class Names:
    """Makes bound variables that no other term uses."""

    def __init__(self) -> None:
        self._count = 0

    def fresh(self, name: str = "i", shape: Shape = ()) -> Term:
        self._count += 1
        return make(Op.BOUND, name=f"{name}#{self._count}", shape=shape)

    def build(self, shape: Shape, entry_at: Callable[[Term, Term], Term]) -> Term:
        if not shape or shape == (ONE, ONE):
            return entry_at(ONE, ONE)
        i, j = self.fresh(), self.fresh()
        body = entry_at(ONE if shape[0] is ONE else i, ONE if shape[1] is ONE else j)
        return make(Op.BUILD, body, i, j, shape=shape)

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


def conjuncts(condition: Term) -> list[Term]:
    return (
        [c for part in condition.args for c in conjuncts(part)]
        if condition.op == Op.AND
        else [condition]
    )
