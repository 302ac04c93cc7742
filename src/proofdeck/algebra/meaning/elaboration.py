"""Turns syntax into typed terms, filling in definitions and checking shapes on the way."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise

from proofdeck.algebra import terms
from proofdeck.algebra.errors import FormulaError, Unreadable
from proofdeck.algebra.meaning import calculus, calls, derivatives, ranges, symbols
from proofdeck.algebra.meaning.kinds import Kind
from proofdeck.algebra.meaning.refinements import NUMBER_SETS
from proofdeck.algebra.meaning.setting import FROM_FORMULA, Setting
from proofdeck.algebra.meaning.shapes import Shapes
from proofdeck.algebra.meaning.symbols import Scope
from proofdeck.algebra.meaning.usage import is_word
from proofdeck.algebra.problem import Variable
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.ellipsis import without_dots
from proofdeck.algebra.reading.syntax import NOTHING, Syntax, label, names_in, stem
from proofdeck.algebra.terms import ONE, TRUE, Term, make

MAX_STEPS = 20_000
MAX_DEFINITION_DEPTH = 30
PLUS_OR_MINUS = "±"
DEFINITENESS = (r"\succ", r"\succeq", r"\prec", r"\preceq")


class Elaborator:
    def __init__(self, setting: Setting, sides: Sequence[Syntax]) -> None:
        self.setting = setting
        self.shapes = Shapes()
        self.variables: dict[str, Variable] = {}
        self.ranges: dict[str, Term] = {}  # the last value of each index, by where it is used
        self.doubts: list[Unreadable] = []  # guesses on which no refutation may rest
        self.requirements: list[Term] = []  # of the distributions that the formula names
        self.mentioned, self.nodes = setting.reach(sides)
        self.has_matrices = any(node.op == "matrix" for node in self.nodes) or any(
            kind.shape for name, kind in setting.kinds.items() if name in self.mentioned
        )
        self.dependence = derivatives.dependence(setting, self.nodes)
        self.has_transform = False  # a Laplace transform is stated where it converges
        self.has_entropy = False
        self._steps = 0
        self._open: list[tuple[str, int]] = []  # the definitions being filled in, and their uses

    def term(self, node: Syntax, scope: Scope) -> Term:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Unreadable("the formula is too large once its definitions are filled in")
        node, at, shapes = without_dots(node), node.at, self.shapes
        if node.op in _DELEGATED:
            return _DELEGATED[node.op](self, node, scope)
        match node.op:
            case "number":
                return terms.number(Fraction(node.text))
            case "infty":
                return terms.INFINITY
            case "add":
                return shapes.add([self.term(arg, scope) for arg in node.args], at)
            case "neg":
                return terms.neg(self.term(node.args[0], scope))
            case "pm" | "mp":
                self.variables[PLUS_OR_MINUS] = Variable(choices=(ONE, terms.MINUS_ONE))
                signed = terms.mul(make("var", name=PLUS_OR_MINUS), self.term(node.args[0], scope))
                return signed if node.op == "pm" else terms.neg(signed)
            case "mul":
                for word in (arg for arg in node.args[1:-1] if self._is_prose(arg)):
                    hint = r"part the statements with `\quad`, or declare the word"
                    raise Unreadable(f"cannot read “{word.text}” here", word.at, hint)
                return shapes.product(
                    [self.term(arg, scope) for arg in calls.applied(self, node.args)], at
                )
            case "div":
                above, below = (self.term(arg, scope) for arg in node.args)
                return shapes.quotient(above, below, node.args[1].at)
            case "hadamard" if calls.names_functions(self, node) and label(node.args[0]):
                return self.apply(node.args[0], [self.term(node.args[1], scope)], scope)
            case "hadamard":
                return self._binary(node, *(calls.by_entry(self, arg, scope) for arg in node.args))
            case "kronecker":
                left, right = (self.shaped(arg, scope, "a Kronecker product") for arg in node.args)
                return shapes.kronecker(left, right, at)
            case "dot" | "cross" | "mod":
                return self._binary(node, *(self.term(arg, scope) for arg in node.args))
            case "bracket" | "list":
                return self._bracket(node, scope)
            case "item":
                return terms.entry(self.term(node.args[0], scope), terms.number(int(node.text)))
            case "sub" if node.args[0].op == "norm":
                return self._norm(node.args[0], node, scope)
            case "sub" if variables := self.setting.partials(node):
                return self.term(derivatives.partial(node.args[0], variables), scope)
            case "sub":
                return symbols.subscripted(self, node, scope)
            case "norm":
                return self._norm(node, None, scope)
            case "pow" | "mark" | "bar":
                return self._raised(node, scope)
            case "matrix":
                rows = [[self.term(cell, scope) for cell in row.args] for row in node.args]
                return shapes.matrix(rows, at)
            case "cases":
                values = [self.term(value, scope) for value in node.args[::2]]
                values = shapes.alike(values, at, "one case is {}, and another {}")
                tests = [self.condition(test, scope) for test in node.args[1::2]]
                pairs = (part for pair in zip(values, tests, strict=True) for part in pair)
                return make("cases", *pairs, shape=values[0].shape)
        raise _unknown(node)

    def _is_prose(self, node: Syntax) -> bool:
        is_known = self.setting.defines(node.text) or node.text in self.setting.kinds
        return node.op == "name" and is_word(node.text) and not node.text.isupper() and not is_known

    def scalar(self, node: Syntax, scope: Scope, role: str) -> Term:
        return self.shapes.scalar(self.term(node, scope), node.at, role)

    def size(self, node: Syntax) -> Term:
        size = self.scalar(node, {}, "a size")
        for part in terms.walk(size):
            if part.op == "var" and self.variables[part.name].domain != "index":
                self.variables[part.name] = Variable("natural", properties=frozenset({"size"}))
        return size

    def narrow(self, term: Term, domain: str) -> None:
        """Makes undeclared letters whole numbers, where no other value would be defined."""
        if term.op in ("add", "mul"):
            for part in term.args:
                self.narrow(part, domain)
        elif term.op == "var" and not term.args:
            variable = self.variables[term.name]
            if variable.domain == "real" or (variable.domain == "count" and not variable.declared):
                self.variables[term.name] = variable._replace(domain=domain)

    def note_index(self, index: Term, length: Term | None) -> None:
        if length is not None and index.op == "bound":
            self.ranges.setdefault(index.name, length)
        is_open = index.op == "var" and not index.args and not self.variables[index.name].choices
        if (
            is_open
            and length is not None
            and index.name not in length.free
            and "size" not in self.variables[index.name].properties
        ):
            self.variables[index.name] = Variable("index", choices=(length,))
        self.narrow(index, "natural")

    def doubt(self, message: str, at: int, hint: str) -> None:
        self.doubts.append(Unreadable(message, self._open[0][1] if self._open else at, hint))

    @contextmanager
    def inside(self, name: str, line: int, at: int) -> Iterator[None]:
        """Reports what is wrong in a definition at the place where the formula uses it."""
        if len(self._open) > MAX_DEFINITION_DEPTH:
            raise Unreadable(f"`{name}` is defined in terms of itself", at)
        self._open.append((name, at))
        try:
            yield
        except FormulaError as error:
            if line != FROM_FORMULA and len(self._open) == 1:
                raise type(error)(f"in `{name}`, {error.message}", at, error.hint) from None
            raise
        finally:
            self._open.pop()

    def apply(self, head: Syntax, values: list[Term], scope: Scope) -> Term:
        return calls.apply(self, head, values, scope)

    def implied_call(self, node: Syntax, scope: Scope) -> Term | None:
        return calls.implied(self, node, scope)

    def random_names(self) -> set[str]:
        return set(filter(self.setting.is_random, self.mentioned))

    def is_event(self, node: Syntax) -> bool:
        kind = self.setting.kinds.get(label(node)) or self.setting.kinds.get(stem(node))
        if kind:
            return kind.domain == "event"
        if label(node) in self.setting.values:
            return self.is_event(self.setting.values[label(node)].body)
        if node.op == "name" and node.text.startswith(r"\bar{"):
            return self.is_event(Syntax("name", text=node.text[5:-1]))
        is_derived = node.op in ("bracket", "bar", "mark", "pow", "prime", "mul", "add")
        return node.op in ("and", "or", "not", "without", "emptyset", "bigcup", "bigcap") or (
            is_derived and self.is_event(node.args[0])
        )

    def condition(self, node: Syntax, scope: Scope) -> Term:
        """A relation or an event, as something that is true or false."""
        if node is NOTHING or (label(node) == r"\Omega" and not self.is_event(node)):
            return TRUE
        if node.op == "chain":
            pairs = zip(pairwise(node.args), node.text.split(), strict=True)
            parts = [self.relation(left, sign, right, scope) for (left, right), sign in pairs]
            return parts[0] if len(parts) == 1 else make("and", *parts)
        if node.op in ("and", "or", "not", "list", "mul", "without", "emptyset"):
            parts = [self.condition(arg, scope) for arg in node.args]
            if node.op == "without":
                parts[1] = make("not", parts[1])
            return make({"emptyset": "or", "or": "or", "not": "not"}.get(node.op, "and"), *parts)
        if node.op in ("bigcup", "bigcap"):
            return ranges.joined(self, node, scope)
        if node.op == "bracket":
            return self.condition(node.args[0], scope)
        if node.op == "add" and len(node.args) == 2 and node.args[1].op == "neg":
            return self.condition(Syntax("without", (node.args[0], node.args[1].args[0])), scope)
        if not self.is_event(node):
            hint = "write a relation, or declare it with `let A : event`"
            raise Unreadable("this is neither a condition nor an event", node.at, hint)
        if label(node) in self.setting.values:
            return self.condition(self.setting.values[label(node)].body, scope)
        if label(node) in self.setting.kinds or node.op == "sub":
            return terms.compare("=", self.term(node, scope), ONE)
        if node.op == "pow" and label(node.args[1]) not in ("c", "C"):
            raise _unknown(node)
        inner = node.args[0] if node.args else Syntax("name", text=node.text[5:-1], at=node.at)
        return make("not", self.condition(inner, scope))

    def relation(self, left: Syntax, sign: str, right: Syntax, scope: Scope) -> Term:
        if sign == r"\in":
            return self._membership(left, right, scope)
        if sign == r"\notin":
            return make("not", self._membership(left, right, scope))
        if sign in ("=", r"\subseteq", r"\subset") and self.is_event(left):
            one, other = (self.condition(side, scope) for side in (left, right))
            if sign != "=":
                other = make("and", one, other)
            gap = terms.power(terms.sub(terms.indicator(one), terms.indicator(other)), terms.TWO)
            return terms.compare("=", make("expect", gap), terms.ZERO)
        if sign not in words.JUDGED:
            raise Unreadable(f"`{sign}` cannot be used in a condition", right.at)
        return self.compare(self.term(left, scope), sign, self.term(right, scope), right.at)

    def compare(self, left: Term, sign: str, right: Term, at: int) -> Term:
        problem = "the left side is {}, but the right side is {}"
        left, right = self.shapes.alike([left, right], at, problem)
        if sign in DEFINITENESS:
            self.shapes.square(left, at, "definiteness")
        elif sign not in ("=", r"\ne") and left.shape and ONE not in left.shape:
            hint = r"write `\succ` or `\succeq` for definiteness"
            raise Unreadable(f"`{sign}` between matrices has more than one meaning", at, hint)
        return terms.compare(sign, left, right)

    def _membership(self, item: Syntax, collection: Syntax, scope: Scope) -> Term:
        if collection.op == "pow" and label(collection.args[0]) == r"\mathbb{R}" and label(item):
            return TRUE  # it has become the symbol's shape
        if domain := NUMBER_SETS.get(label(collection)):
            return make("and", *ranges.within(self.term(item, scope), domain))
        ends = collection.args[0].items() if collection.op == "bracket" else ()
        if collection.text == "{}" and ends and not any(end.op == "dots" for end in ends):
            return make("or", *(self.relation(item, "=", end, scope) for end in ends))
        if len(ends) != 2 and collection.text != "{}":
            raise Unreadable("cannot read this set", collection.at, "write an interval or a list")
        signs = ["<" if bracket in "()" else r"\le" for bracket in collection.text]
        bounds = [(ends[0], signs[0], item), (item, signs[1], ends[-1])]
        kept = [bound for bound in bounds if "dots" not in (bound[0].op, bound[2].op)]
        return make("and", *(self.relation(*bound, scope) for bound in kept))

    def _binary(self, node: Syntax, left: Term, right: Term) -> Term:
        are_vectors = bool(left.shape and right.shape) and left.columns is right.columns is ONE
        if node.op == "mod":
            return terms.function(
                "mod", *(self.shapes.scalar(t, node.at, "this") for t in (left, right))
            )
        if node.op == "hadamard" and not (left.shape and right.shape):
            raise Unreadable("cannot read this product", node.at, "write f(g(x)) for a composition")
        if node.op == "hadamard":
            return self.shapes.hadamard(left, right, node.at)
        if are_vectors and node.op == "dot":
            return self.shapes.inner(left, right, node.at)
        if are_vectors and left.rows is right.rows is terms.number(3):
            return self.shapes.cross(left, right)
        return self.shapes.product([left, right], node.at)

    def _bracket(self, node: Syntax, scope: Scope) -> Term:
        inside = node.args[0] if node.op == "bracket" else node
        if node.text == "[]" and inside.op == "chain":
            return terms.indicator(self.condition(inside, scope))
        if node.op == "list" or (inside.op == "list" and node.text not in ("()", "[]")):
            raise Unreadable("cannot read a list or a set here", node.at, "state one value")
        if inside.op == "list":
            return self.shapes.matrix([[self.term(arg, scope)] for arg in inside.args], node.at)
        if node.text not in ("()", "[]", "{}", "..") and "." not in node.text:
            raise Unreadable(
                f"the brackets `{node.text}` do not match", node.at, "make them a pair"
            )
        return self.term(inside, scope)

    def _norm(self, norm: Syntax, scripted: Syntax | None, scope: Scope) -> Term:
        inside = self.shaped(norm.args[0], scope, "a norm")
        if scripted is None and inside.shape and ONE not in inside.shape:
            hint = r"write `\|A\|_F` or `\|A\|_2`"
            self.doubt("it is false for the Frobenius norm, but names no norm", norm.at, hint)
        if scripted is None or scripted.text in ("F", "Fro"):
            return self.shapes.norm(inside, None, norm.at)
        order = self.term(scripted.args[1], scope)
        if order.shape:
            square = self.shapes.product([terms.transpose(inside), order, inside], norm.at)
            return terms.power(square, terms.HALF)
        return self.shapes.norm(inside, order, norm.at)

    def shaped(self, node: Syntax, scope: Scope, operation: str) -> Term:
        """An operand that is plainly meant as a vector or matrix, so must be declared."""
        term = self.term(node, scope)
        parts = list(terms.walk(term))
        if not any(part.shape for part in parts):
            for part in parts:
                if part.op == "var" and not self.variables[part.name].declared:
                    name = part.name.strip()
                    hint = f"add `let {name} : matrix(m, n)` or `let {name} : vector(n)`"
                    raise Unreadable(f"`{name}` has {operation}, but no size", node.at, hint)
        return term

    def _raised(self, node: Syntax, scope: Scope) -> Term:
        base, name = node.args[0], label(node) or node.text
        if node.op != "pow" and (name in scope or name in self.setting.kinds):
            return symbols.symbol(self, node, scope)
        if node.op != "pow" and name in self.setting.values:
            return symbols.symbol(self, node, scope)
        if node.op == "pow" and base.op == "sub" and base.args[0].op == "matrix":
            raise _unknown(node)
        mark = "*" if node.op == "bar" else node.text
        if node.op == "pow" and label(node.args[1]) == "T" and "T" not in scope:
            is_number = "T" in self.setting.kinds or not self.setting.usage.transposes_only
            if any(part.shape for part in terms.walk(self.term(base, scope))) or not (
                is_number or label(base) == "e" or base.op == "number"
            ):
                mark = r"\top"
        if mark == r"\top":
            is_row = base.op == "bracket" and base.args[0].op == "list"
            term = self.shaped(base, scope, "a transpose") if not is_row else self.term(base, scope)
            return term if is_row else terms.transpose(term)
        if node.op == "pow":
            exponent = self.term(node.args[1], scope)
            if (
                exponent is terms.MINUS_ONE
                and base.bare().op == "mul"
                and {"A", "B"} <= names_in(base)
            ):
                self.shaped(base, scope, "an inverse")  # (AB)⁻¹ is never about numbers
            value = self.term(base, scope)
            if base.op in ("function", "call") and ONE in value.shape and not exponent.shape:
                return self.shapes.entry_powers(value, exponent)  # as in tanh²(z)
            return self.shapes.power(value, exponent, node.at)
        if mark == r"\circ":
            return terms.mul(self.scalar(base, scope, "an angle"), _DEGREE)
        if mark == "*" and self.is_complex(names_in(base)):
            return terms.function("conjugate", self.scalar(base, scope, "this"))
        if node.op == "bar" or label(node):
            self.doubt(f"nothing says what `{name}` is", node.at, f"add `given {name} = …`")
            return symbols.symbol(self, node, scope)
        raise Unreadable(f"cannot read the superscript `{mark}`", node.at)

    def is_complex(self, names: set[str]) -> bool:
        reached = self.setting.reach([Syntax("name", text=name) for name in sorted(names)])[0]
        kinds = (self.setting.kinds[name] for name in reached if name in self.setting.kinds)
        return any(kind.domain in ("complex", "imaginary unit") for kind in kinds)


def _name(meaning: Elaborator, node: Syntax, scope: Scope) -> Term:
    setting, name = meaning.setting, node.text
    accent, _, rest = name.partition("{")
    if rest and not (name in scope or name in setting.kinds or setting.defines(name)):
        inner = Syntax("name", text=rest[:-1], at=node.at)
        if accent == r"\bar" and meaning.is_complex({inner.text}):
            return terms.function("conjugate", meaning.scalar(inner, scope, "this"))
        if accent == r"\bar" and (lengths := setting.kinds.get(inner.text, Kind()).lengths):
            length = meaning.size(lengths[0])
            whole = meaning.shapes.total(
                length, lambda n: symbols.member(meaning, inner, (n,), scope)
            )
            return terms.div(whole, length)
        if accent in (r"\dot", r"\ddot"):
            order = Syntax("number", text=str(accent.count("d")))
            time = Syntax("name", text="t")
            return meaning.term(Syntax("derivative", (inner, time, order), at=node.at), scope)
    return symbols.symbol(meaning, node, scope)


def _unknown(node: Syntax) -> Unreadable:
    if node.op == "dots":
        hint = r"write it with `\sum` or `\prod`"
        return Unreadable("cannot tell what the dots stand for", node.at, hint)
    thing = "a relation" if node.op == "chain" else "a set"
    return Unreadable(f"cannot read {thing} here", node.at)


_DEGREE = terms.div(terms.PI, terms.number(180))
_DELEGATED = {
    "name": _name,
    "call": calls.call,
    "function": calls.standard,
    "root": calls.root,
    "binom": calls.binomial,
    "abs": calls.enclosed,
    "floor": calls.enclosed,
    "ceiling": calls.enclosed,
    "inner": calls.enclosed,
    "prime": derivatives.primed,
    "upper": derivatives.upper_index,
    "derivative": derivatives.derivative,
    "integral": calculus.integral,
    "evaluate": calculus.evaluated,
    "limit": calculus.limit,
    "sum": ranges.accumulated,
    "prod": ranges.accumulated,
    "optimum": ranges.optimum,
}
