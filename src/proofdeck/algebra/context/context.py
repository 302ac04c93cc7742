"""All that a card's `let` and `given` lines say, sorted into kinds, definitions and premises."""

from collections.abc import Sequence
from typing import NamedTuple

from proofdeck.algebra.context.readings import reread, with_bases, with_differentials
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.context.usage import Usage, bold_forms, is_word
from proofdeck.algebra.core.assumptions import Assumption, Reading
from proofdeck.algebra.core.errors import FormulaError
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.syntax import vocabulary
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tokens, tokenize, walk
from proofdeck.algebra.syntax.tree import Node, Syntax, label, names_in, stem, with_script

CONSTANTS = {"e", r"\pi", r"\mathbf{I}", r"\mathbb{I}", r"\mathbf{0}", r"\mathbf{1}"}
SPECIAL_FUNCTIONS = {r"\Gamma", r"\zeta", r"\mathcal{N}", r"\mathbb{1}", r"\mathbb{I}"}
ORDERS_OF_GROWTH = {"O": "O", r"\mathcal{O}": "O", "o": "o", r"\Theta": "Θ", r"\Omega": "Ω"}
LEVI_CIVITA = (r"\epsilon", r"\varepsilon")
UNIONS = (Node.OR, Node.BIGCUP)

Given = Line | Tokens  # a line as it is typed, or a premise that is already read

FROM_FORMULA = -1  # in place of a line's number, for a condition in the formula itself


def tokens_in(line: Given) -> Tokens:
    return tokenize(line.tex) if isinstance(line, Line) else line


class Definition(NamedTuple):
    body: Syntax
    indices: tuple[str, ...]
    parameters: tuple[str, ...]
    line: int
    private: tuple[str, ...] = ()  # the parameters that the functions it calls do not see


class Premise(NamedTuple):
    condition: Syntax
    line: int
    guards: tuple[Syntax, ...] = ()  # for which indices it holds


class Independence(NamedTuple):
    groups: tuple[tuple[str, ...], ...]
    given: tuple[str, ...]


class Mode(NamedTuple):
    reading: Reading | None = None
    is_screening: bool = False  # whether a brief search will do, with no proof
    is_lenient: bool = False  # whether the card declares nothing, so that more is guessed
    is_claim: bool = False  # whether even a lone name on the left is compared, and not defined
    is_supposing: bool = False  # whether the conditions are the premise of an implication


class Context:
    """`read_context` fills it in. Nothing changes it after that."""

    def __init__(self, lines: Sequence[Given], formula: Tokens, mode: Mode) -> None:
        self.lines, self.mode = lines, mode
        self.declared: set[str] = set()  # by a `let` line, which no guess overrides
        self.domains: dict[str, str] = {}  # guessed, of letters that no `let` line declares
        self.lengths: dict[str, Syntax] = {}  # guessed, of such letters that have an index
        self.coordinates: tuple[str, ...] = ()  # where ∇ is about space
        self.fields: dict[str, tuple[str, ...]] = {}  # the functions of space, with their arguments
        self.transformed: dict[
            str, str
        ] = {}  # the F of F(s), with the transform that makes it of f
        self.moving: set[str] = set()  # the letters that a differential varies
        self.recurrences: dict[str, Definition] = {}  # a_n = … a_{n-1} …
        self.supposed: set[str] = set()  # the names in the premise of an implication
        self.assumptions: list[Assumption] = []
        self.bases: dict[str, Tokens] = {}  # of `log` and `lg`, where a `given` states one
        self.types: dict[str, Type] = {}
        self.values: dict[str, Definition] = {}  # x = …
        self.families: dict[str, Definition] = {}  # s_i = …
        self.functions: dict[str, Definition] = {}  # f(x) = …
        self.laws: dict[str, Premise] = {}  # X \sim …
        self.law_indices: dict[str, str] = {}  # the i of X_i \sim …
        self.independences: list[Independence] = []
        self.premises: list[Premise] = []
        self.disjoint: set[str] = set()  # the sequences of events of which no two happen at once
        self.partitions: set[str] = set()  # of those, the ones that leave nothing out
        self.constrained: set[str] = set()  # the names in equations that define no one of them
        self.errors: list[tuple[int, FormulaError]] = []
        self.givens: list[tuple[int, Chain]] = []  # each with the number of its line
        self.formula = list(walk(formula))
        self.usage = Usage([])
        self.heads: dict[str, tuple[str, ...]] = {}  # the f and x of each `f(x) = …`

    def parse(self, tokens: Tokens) -> Syntax:
        if (
            self.usage.differentials > 1
            and not self.usage.lone_ds
            and "d" not in {*self.types, *self.heads}
        ):
            tokens = with_differentials(tokens)
        node = parse(with_bases(tokens, self.bases) if self.bases else tokens, self.is_function)
        return reread(node, self.mode.reading) if self.mode.reading else node

    def is_function(self, name: str, base: str) -> bool:
        """Whether a bracket after this symbol holds arguments."""
        if name in self.heads:
            return True
        if base in ORDERS_OF_GROWTH and base not in self.types and base not in self.usage.bare:
            return True
        if base in self.heads:  # f_x is a partial derivative, but V_0 is a constant
            return all(
                any(letter in p for p in self.heads[base])
                for letter in name[len(base) :].strip("_{}")
            )
        if kind := self.types.get(name) or self.types.get(base):
            return kind.domain == "function"
        if base in vocabulary.FUNCTIONS or base in vocabulary.FIELD_WORDS:
            return False
        if base in vocabulary.STATISTICS:
            return len(base) > 1 or base not in self.usage.bare
        is_applied = base in self.usage.applied and base not in self.usage.bare
        if base == r"\delta" and len(name) > len(r"\delta_i"):
            return False
        if name in self.usage.primed & self.usage.evaluated:
            return True
        if base != name and name in self.usage.applied_labels:
            return name not in self.usage.bare_labels or is_applied
        return is_applied or base in SPECIAL_FUNCTIONS or is_word(base) or base == r"\mathbf{1}"

    def defines(self, name: str) -> bool:
        return name in self.values or name in self.functions or name in self.families

    def is_free(self, node: Syntax) -> bool:
        """Whether no line declares or defines the symbol, so that it keeps its usual meaning."""
        return not any(self.defines(n) or n in self.types for n in (label(node), stem(node)))

    def reach(self, sides: Sequence[Syntax]) -> tuple[set[str], list[Syntax]]:
        """The names and nodes of the sides, and of the definitions that they use."""
        names: set[str] = set()
        nodes: list[Syntax] = []
        waiting = list(sides)[::-1]
        while waiting:
            side = waiting.pop()
            nodes += side.walk()
            new = names_in(side) - names
            new |= {name[5:-1] for name in new if name.startswith((r"\bar{", r"\dot{"))} - names
            names |= new
            for table in (self.values, self.families, self.functions):
                waiting += [table[name].body for name in sorted(new) if name in table]
        return names, nodes

    def partials(self, node: Syntax) -> tuple[Syntax, ...]:
        """The variables of f_{xy}, if a `given` defines f in terms of them."""
        if node.op != Node.SUB or self.defines(label(node)) or label(node) in self.types:
            return ()
        rule, script = self.functions.get(label(node.args[0])), node.args[1]
        letters = script.args if script.op == Node.MUL else (script,)
        is_partial = rule and not rule.indices and set(map(label, letters)) <= set(rule.parameters)
        return letters if is_partial else ()

    def first_member(self, letter: str) -> int | None:
        """The index at which a recurrence starts, if it is given a start."""
        starts = (n for n in (0, 1, 2) if with_script(letter, "_", str(n)) in self.values)
        return next(starts, None) if letter in self.recurrences else None

    def domain_of(self, rule: Definition) -> list[Syntax]:
        """The conditions that a function's own line puts on its arguments, as `x > 0`."""
        beside = (p.condition for p in self.premises if p.line == rule.line != FROM_FORMULA)
        return [c for c in beside if any(label(side) in rule.parameters for side in c.args)]

    def type_of(self, node: Syntax) -> Type | None:
        """X_1 is as random as X is."""
        kind = self.types.get(stem(node))
        is_inherited = kind and (kind.is_random or kind.domain == "event") and not kind.lengths
        return self.types.get(label(node)) or (kind if is_inherited else None)

    def is_random(self, name: str) -> bool:
        return name in self.types and self.types[name].is_random

    def matrix_of(self, letter: str, indices: int) -> str:
        """The vector or matrix that x_i or a_{ij} is an entry of, or ""."""
        forms = bold_forms(letter)
        if indices == 2:
            forms += (letter.upper(), *bold_forms(letter.upper()))
        for form in forms:
            kind = self.types.get(form)
            is_matrix = (kind and kind.shape and not kind.lengths) or (
                not kind and form in self.values
            )
            if is_matrix and not self.spells_out(form, letter):
                return form
        return ""

    def spells_out(self, name: str, letter: str) -> bool:
        """Whether a name is defined by subscripted letters, as in w = (w_1, w_2)."""
        nodes = self.values[name].body.walk() if name in self.values else ()
        return any(node.op == Node.SUB and label(node.args[0]) == letter for node in nodes)

    def is_size(self, name: str) -> bool:
        return name in self.usage.counters


def transform_of(context: Context, node: Syntax) -> str:
    """The 𝓛 of 𝓛{f} or 𝓛⁻¹{F}, unless it is a function of the card's own."""
    if node.op != Node.CALL:
        return ""
    head = node.args[0].args[0] if node.args[0].op == Node.POW else node.args[0]
    is_plain = node.text == "()" and all(label(item) for item in node.arguments())  # as in 𝓛(θ)
    is_transform = label(head) in vocabulary.TRANSFORMS and context.is_free(head) and not is_plain
    return label(head) if is_transform and len(node.arguments()) == 1 else ""


def parameters(call: Syntax) -> tuple[str, ...]:
    """The arguments of a call, if they are distinct symbols."""
    if call.op != Node.CALL:
        return ()
    names = tuple(map(label, call.arguments()))
    return names if all(names) and len(set(names)) == len(names) else ()


def index_letters(node: Syntax, counters: set[str]) -> tuple[str, ...]:
    if node.op not in (Node.SUB, Node.UPPER):
        return ()
    script = node.args[1]
    letters = tuple(map(label, script.args if script.op in (Node.MUL, Node.LIST) else (script,)))
    return letters if set(letters) <= counters else ()
