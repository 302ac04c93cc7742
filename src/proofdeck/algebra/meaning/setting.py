"""All that a card's `let` and `given` lines say, sorted into kinds, definitions and premises."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from proofdeck.algebra.errors import FormulaError, Unreadable
from proofdeck.algebra.meaning.guards import guards_in
from proofdeck.algebra.meaning.kinds import Kind, read_declaration
from proofdeck.algebra.meaning.partitions import covering_family, disjoint_family
from proofdeck.algebra.meaning.refinements import probability_tables, refined
from proofdeck.algebra.meaning.usage import Usage, bold_forms, is_capital, is_word
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.operators import LOOPS
from proofdeck.algebra.reading.parser import parse
from proofdeck.algebra.reading.statements import Chain, statements
from proofdeck.algebra.reading.syntax import NOTHING, UNIT, Syntax, label, names_in, stem
from proofdeck.algebra.reading.tokens import Token, Tokens, spell, split, tokenize, walk
from proofdeck.algebra.rulings import Line

CONSTANTS = {"e", r"\pi", r"\mathbf{I}", r"\mathbb{I}", r"\mathbf{0}", r"\mathbf{1}"}
SPECIAL_FUNCTIONS = {r"\Gamma", r"\zeta", r"\mathcal{N}", r"\mathbb{1}", r"\mathbb{I}"}
_UNIONS = ("or", "bigcup")
FROM_FORMULA = -1  # in place of a line's number, for a condition in the formula itself


class Definition(NamedTuple):
    body: Syntax
    indices: tuple[str, ...]
    parameters: tuple[str, ...]
    line: int


class Premise(NamedTuple):
    condition: Syntax
    line: int
    guards: tuple[Syntax, ...] = ()  # for which indices it holds


class Independence(NamedTuple):
    groups: tuple[tuple[str, ...], ...]
    given: tuple[str, ...]


class Setting:
    def __init__(
        self,
        lines: Sequence[Line],
        formula: Tokens = (),
        conditions: Sequence[Chain] = (),
    ) -> None:
        self.lines = lines
        self.kinds: dict[str, Kind] = {}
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
        self.givens = [(FROM_FORMULA, chain) for chain in conditions]
        for number, line in enumerate(lines):
            try:
                self._read(number, line)
            except FormulaError as error:
                self.errors.append((number, error))
        self._formula = list(walk(formula))
        self.usage = Usage([formula, *(side for _, c in self.givens for side in c.sides)])
        self.usage.counters |= self._counting_letters()
        self._heads = {h for _, chain in self.givens if (h := self._defined_head(chain))}
        for number, group in groupby(self.givens, key=itemgetter(0)):
            for chain in self._assume_guarded(number, [chain for _, chain in group]):
                try:
                    self._assume(number, chain)
                except FormulaError as error:
                    self.errors.append((number, error))
        self._find_partitions()
        self._guess_random()
        for name, rows in probability_tables([p.condition for p in self.premises]).items():
            lines_used = [p.line for p in self.premises if p.condition in rows]
            self.laws[name] = Premise(Syntax("table", rows), lines_used[-1])
            self.premises = [p for p in self.premises if p.condition not in rows]

    def parse(self, tokens: Tokens) -> Syntax:
        return parse(tokens, self.is_function)

    def is_function(self, name: str, base: str) -> bool:
        """Whether a bracket after this symbol holds arguments."""
        if name in self._heads or base in self._heads:
            return True
        if kind := self.kinds.get(name) or self.kinds.get(base):
            return kind.domain == "function"
        if base in words.FUNCTIONS:
            return False
        if base in words.STATISTICS:
            return len(base) > 1 or base not in self.usage.bare
        is_applied = base in self.usage.applied and base not in self.usage.bare
        return is_applied or base in SPECIAL_FUNCTIONS or is_word(base) or base == r"\mathbf{1}"

    def defines(self, name: str) -> bool:
        return name in self.values or name in self.functions or name in self.families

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
        if node.op != "sub" or self.defines(label(node)) or label(node) in self.kinds:
            return ()
        rule, script = self.functions.get(label(node.args[0])), node.args[1]
        letters = script.args if script.op == "mul" else (script,)
        is_partial = rule and not rule.indices and set(map(label, letters)) <= set(rule.parameters)
        return letters if is_partial else ()

    def is_random(self, name: str) -> bool:
        return name in self.kinds and self.kinds[name].is_random

    def matrix_of(self, letter: str, indices: int) -> str:
        """The vector or matrix that x_i or a_{ij} is an entry of, or ""."""
        forms = bold_forms(letter)
        if indices == 2:
            forms += (letter.upper(), *bold_forms(letter.upper()))
        for form in forms:
            kind = self.kinds.get(form)
            is_matrix = (kind and kind.shape and not kind.lengths) or (
                not kind and form in self.values
            )
            if is_matrix and not self.spells_out(form, letter):
                return form
        return ""

    def spells_out(self, name: str, letter: str) -> bool:
        """Whether a name is defined by subscripted letters, as in w = (w_1, w_2)."""
        nodes = self.values[name].body.walk() if name in self.values else ()
        return any(node.op == "sub" and label(node.args[0]) == letter for node in nodes)

    def _read(self, number: int, line: Line) -> None:
        if line.keyword == "let":
            self.kinds |= read_declaration(line.tex)
            return
        tokens = tokenize(line.tex)
        found = statements(tokens)
        if any(statement.role in ("or", "implies") for statement in found):
            raise Unreadable(
                "a premise cannot hold `or` or an implication", 0, "state one relation"
            )
        if not found:
            raise Unreadable("a `given` line needs a relation", 0, "write it as in `given x > 0`")
        self.givens += [(number, _oriented(statement.chain)) for statement in found]

    def _counting_letters(self) -> set[str]:
        sizes = [size for kind in self.kinds.values() for size in (*kind.shape, *kind.lengths)]
        whole = {n for n, kind in self.kinds.items() if kind.domain in ("integer", "natural")}
        return whole.union(*map(names_in, sizes))

    def _defined_head(self, chain: Chain) -> str:
        """The f of `f(x) = …`, which has to be known before anything is parsed."""
        side = chain.sides[0]
        if chain.relations[0].text != "=" or len(side) < 2 or side[-1].text != "()":
            return ""
        try:
            node = parse(side, lambda name, base: True)
        except Unreadable:
            return ""
        if node.op != "call" or not parameters(node) or node.args[0].op == "prime":
            return ""
        head = stem(node.args[0])
        if head in words.STATISTICS:
            given = parameters(node)
            is_known = head != "V" and head != "E" and head != "P"
            if is_known or any(is_capital(p[0]) or self.is_random(p) for p in given):
                return ""
        kind = self.kinds.get(head)
        is_product = (
            kind and kind.shape and len(parameters(node)) == 1 and side[0] in chain.sides[1]
        )
        return "" if is_product else label(node.args[0])

    def _assume(self, line: int, chain: Chain) -> None:
        relations = [relation.text for relation in chain.relations]
        if relations[0] == r"\ni":
            self._assume(line, Chain(chain.sides[1::-1], (Token("relation", r"\in"),)))
            return (
                self._assume(line, Chain(chain.sides[1:], chain.relations[1:]))
                if relations[1:]
                else None
            )
        if set(relations) == {r"\perp"}:
            return self._assume_orthogonal(line, chain)
        if relations == [r"\sim"]:
            law = parse(chain.sides[1], lambda name, base: len(base) > 1 or base.isupper())
            for item in self.parse(chain.sides[0]).items():
                self._assume_law(item, Premise(law, line))
            return None
        if (
            relations == ["="]
            and any(token.is_op(r"\dots") for token in chain.sides[1])
            and any(token.is_op(",") for token in chain.sides[1])
        ):
            return self._assume_range(line, chain)
        sides = [self.parse(side) for side in chain.sides]
        if names := refined(self.kinds, sides, relations, self.usage.counters):
            self.kinds |= names
        lone = next((side for side in sides[:1] if self._can_define(side)), None)
        for (left, right), relation in zip(pairwise(sides), relations, strict=True):
            if label(left) == r"\Omega" and right.op in _UNIONS and relation == "=":
                left, right = right, left
            if relation == "=" and self._define(line, left, right):
                continue
            if relation == "=" and not lone and self._is_abbreviation(right, left):
                self._define(line, right, left)
                self.constrained |= names_in(left)
                continue
            if relation == "=":
                self.constrained |= names_in(left) | names_in(right)
            elif relation not in (*words.JUDGED, r"\in", r"\subseteq", r"\subset"):
                at = chain.relations[relations.index(relation)].at
                raise Unreadable(f"`{relation}` cannot be used as a premise", at, "remove the line")
            lefts, rights = (_listed(side, relation) for side in (left, right))
            self.premises += [
                Premise(Syntax("chain", (one, other), relation, one.at), line)
                for one in lefts
                for other in rights
            ]
        return None

    def _assume_guarded(self, line: int, chains: list[Chain]) -> list[Chain]:
        """Takes `A_{ij} = 0, i \\ne j` as one premise, and returns the rest of its line."""
        nodes: dict[Chain, Syntax] = {}
        for chain in chains if len(chains) > 1 and line != FROM_FORMULA else ():
            signs = [relation.text for relation in chain.relations]
            if set(signs) <= set(words.JUDGED):
                with suppress(FormulaError):  # `_assume` reports it
                    sides = tuple(map(self.parse, chain.sides))
                    nodes[chain] = Syntax("chain", sides, " ".join(signs))
        used = set()
        for chain, node in nodes.items():
            found = {other: guards_in(self.kinds, nodes[other], node) for other in nodes}
            if guards := tuple(guard for own in found.values() for guard in own):
                self.premises.append(Premise(node, line, guards))
                self.constrained |= names_in(node) if node.text == "=" else set()
                used |= {chain, *(other for other in found if found[other])}
        return [chain for chain in chains if chain not in used]

    def _find_partitions(self) -> None:
        """Takes out the premises that the model of a sequence of events meets by its form."""
        apart = {p: disjoint_family(self.kinds, p.condition, p.guards) for p in self.premises}
        self.disjoint = set(apart.values()) - {""}
        whole = {p: covering_family(self.kinds, p.condition) for p in self.premises}
        self.partitions = self.disjoint.intersection(whole.values())
        self.premises = [p for p in self.premises if not apart[p] and whole[p] not in self.disjoint]

    def _assume_range(self, line: int, chain: Chain) -> None:
        """`k = 0, 1, \\dots, n`"""
        name, items = self.parse(chain.sides[0]), self.parse(chain.sides[1]).items()
        self.kinds[label(name)] = Kind("integer")
        ends = (items[0], name) if items[-1].op == "dots" else (items[0], name, items[-1])
        self.premises += [Premise(Syntax("chain", pair, r"\le"), line) for pair in pairwise(ends)]

    def _assume_law(self, item: Syntax, law: Premise) -> None:
        is_family = item.op == "sub" and label(item.args[1]) in self.usage.counters
        name = stem(item) if is_family else label(item)
        if item.op == "dots":
            return
        if not name:
            raise Unreadable("only a single symbol can be given a distribution", item.at)
        self.laws[name] = law
        if is_family:
            self.law_indices[name] = label(item.args[1])
        spread = law.condition.arguments()[-1] if law.condition.op == "call" else law.condition
        if spread.op == "pow" and spread.args[1].text == "2" and label(spread.args[0]):
            self.kinds.setdefault(label(spread.args[0]), Kind("positive"))  # a standard deviation
        sizes = map(self._plain_shape, law.condition.arguments()[:2])
        shape = next(((size[0], UNIT) for size in sizes if size and not is_family), ())
        self.kinds[name] = self.kinds.get(name, Kind())._replace(is_random=True)
        if shape and not self.kinds[name].shape:  # a vector, since its mean is one
            self.kinds[name] = self.kinds[name]._replace(shape=shape)

    def _plain_shape(self, node: Syntax) -> tuple[Syntax, ...]:
        """That of the first factor of `μ` or `Xw + b`, if every factor is a declared matrix."""
        node = node.args[0] if node.op == "add" else node
        factors = node.args if node.op == "mul" else (node,)
        shapes = [self.kinds.get(label(factor), Kind()).shape for factor in factors]
        return shapes[0] if all(shapes) else ()

    def _assume_orthogonal(self, line: int, chain: Chain) -> None:
        last, *given = split(chain.sides[-1], "op", r"\mid", "|")
        sides = [self.parse(side).bare() for side in (*chain.sides[:-1], last, *given)]
        groups = tuple(tuple(label(item) for item in side.items()) for side in sides)
        if any(k.shape and not k.is_random for n, k in self.kinds.items() if n in groups[0]):
            product = Syntax("inner", (Syntax("list", tuple(sides[:2])),))
            zero = Syntax("number", text="0")
            self.premises.append(Premise(Syntax("chain", (product, zero), "="), line))
            return
        if not all(name for group in groups for name in group):
            raise Unreadable("only symbols can be independent", sides[0].at, "name each one")
        for name in (name for group in groups for name in group):
            if self.kinds.get(name, Kind()).domain != "event":
                self.kinds[name] = self.kinds.get(name, Kind())._replace(is_random=True)
        count = len(chain.sides)
        self.independences.append(Independence(groups[:count], groups[count] if given else ()))

    def _can_define(self, side: Syntax) -> bool:
        if side.op == "call":
            name = label(side.args[0])
            return name in self._heads and name not in self.functions and bool(parameters(side))
        name = side.text if side.op == "bar" else label(side)
        if side.op == "prime" and self.is_function(stem(side.args[0]), stem(side.args[0])):
            return False
        is_constant = name in CONSTANTS and name not in self.kinds and name != "e"
        return bool(name) and name not in self.values and not is_constant

    def _is_abbreviation(self, side: Syntax, meaning: Syntax) -> bool:
        """Whether `meaning = side` names a quantity, as `E[X] = \\mu` does."""
        name = label(side)
        kind = self.kinds.get(name, Kind())
        is_plain = not kind.properties and kind.domain in ("real", "positive", "probability")
        is_size = name in self.usage.counters
        is_plain &= name != r"\Omega" or meaning.op not in _UNIONS  # the union of a partition
        has_matrices = any(self.kinds.get(n, Kind()).shape for n in self.reach([meaning])[0])
        is_plain &= name not in ("I", "O") or name in self.kinds or not has_matrices
        is_plain &= not self._is_common_value(side, meaning, is_last=True)
        is_new = name not in self.constrained and not self._uses(meaning, name)
        return self._can_define(side) and side.op != "sub" and is_plain and is_new and not is_size

    def _is_common_value(self, side: Syntax, body: Syntax, is_last: bool = False) -> bool:
        """Whether it is the μ of `\\mu = E[X_i]` or the c of `x_i^2 = c`: one value for every i."""
        loops = [node.args[1] for node in body.walk() if "\\" + node.op in LOOPS]
        is_statistic = body.op == "call" and stem(body.args[0]) in words.STATISTICS
        if side.op != "name" or NOTHING in loops or not (is_statistic or is_last):
            return False
        bound = set[str]().union(*map(names_in, loops))
        has_loop = any(token.is_op(*LOOPS) for token in self._formula)
        for node in body.walk():
            free = set(index_letters(node, self.usage.counters)) - bound
            kind = self.kinds.get(stem(node), Kind())
            is_named = any(token.text in free for token in self._formula)
            is_general = (
                kind.lengths if is_statistic else kind.shape and not kind.lengths and not is_named
            )
            if free and stem(node) not in self.laws and (has_loop or is_general):
                return True
        return False

    def _define(self, line: int, side: Syntax, body: Syntax) -> bool:
        if len(parts := _tuple_items(side)) > 1 and all(map(self._can_define, parts)):
            for place, part in enumerate(parts, 1):
                self._define(line, part, Syntax("item", (body,), str(place), body.at))
            return True
        if not self._can_define(side) or self._is_common_value(side, body):
            return False
        head = side.args[0] if side.op == "call" else side
        name = head.text if head.op == "bar" else label(head)
        indices = index_letters(head, self.usage.counters) if name not in self.kinds else ()
        if indices and (set(indices) & names_in(body) or stem(head) in self.kinds):
            name = label(head.args[0])
        else:
            indices = ()
        kind = self.kinds.get(stem(head), Kind())
        is_member = bool(indices) and (bool(kind.lengths) or not kind.shape)
        is_entry = head.op == "sub" and not is_member and bool(kind.lengths or kind.shape)
        if (
            is_entry
            or self._uses(body, name, side.op == "call", bool(indices))
            or (indices and name in self.families)
        ):
            return False
        table = self.functions if side.op == "call" else self.families if indices else self.values
        table[name] = Definition(body, indices, parameters(side), line)
        return True

    def _uses(
        self, node: Syntax, name: str, as_function: bool = False, indexed: bool = False
    ) -> bool:
        """Whether a definition of `name` by `node` would be circular."""
        seen: set[str] = set()
        waiting = [node]
        while waiting:
            current = waiting.pop()
            bound = {n for s in current.walk() if s.op == "optimum" for n in names_in(s.args[1])}
            names = names_in(current) - bound - seen
            calls = {label(s.args[0]) for s in current.walk() if s.op == "call"}
            stems = [label(s.args[0]) for s in current.walk() if s.op == "sub"]
            is_bare = [label(s) for s in current.walk()].count(name) > stems.count(name)
            is_same_use = name in calls if as_function else name in stems if indexed else is_bare
            if name in names and is_same_use:
                return True
            seen |= names
            for table in (self.values, self.families, self.functions):
                found = (table[other] for other in sorted(names) if other in table)
                waiting += [d.body for d in found if name not in d.parameters]
        return False

    def _guess_random(self) -> None:
        """Capitals in an E[…] or P(…) that would otherwise hold nothing random."""
        guessed: dict[str, Kind] = {}
        for statistic, inside in self.usage.statistics:
            names = _labels(inside)
            if any(self.is_random(n) or self.is_random(b) or self.defines(b) for n, b in names):
                continue
            is_event = statistic == "P" and not any(t.kind == "relation" for t in inside)
            for name, base in names:
                is_free = name not in self.kinds and base not in self.kinds
                is_operator = base in self.usage.bracketed and base in words.STATISTICS
                if is_capital(base) and is_free and not is_operator and not self.is_size(base):
                    guessed[name] = Kind("event") if is_event else Kind(is_random=True)
        self.kinds |= guessed

    def is_size(self, name: str) -> bool:
        return name in self.usage.counters


def _oriented(chain: Chain) -> Chain:
    """`F'(x) = f(x)` is turned round, so that it defines f."""
    left, right = chain.sides[0], chain.sides[-1]
    is_call = [token.kind for token in right] == ["name", "group"] and right[0] not in walk(left)
    is_derivative = any(token.is_op("'") for token in left) or spell(left).startswith(r"\frac{d")
    is_turned = (
        is_call and is_derivative and [relation.text for relation in chain.relations] == ["="]
    )
    return Chain((right, left), chain.relations) if is_turned else chain


def parameters(call: Syntax) -> tuple[str, ...]:
    """The arguments of a call, if they are distinct symbols."""
    if call.op != "call":
        return ()
    names = tuple(map(label, call.arguments()))
    return names if all(names) and len(set(names)) == len(names) else ()


def index_letters(node: Syntax, counters: set[str]) -> tuple[str, ...]:
    if node.op not in ("sub", "upper"):
        return ()
    script = node.args[1]
    letters = tuple(map(label, script.args if script.op in ("mul", "list") else (script,)))
    return letters if set(letters) <= counters else ()


def _tuple_items(side: Syntax) -> tuple[Syntax, ...]:
    return side.bare().items()


def _listed(side: Syntax, relation: str) -> tuple[Syntax, ...]:
    """`a, b > 0` says something of each."""
    return (side,) if relation == "=" else side.items()


def _labels(tokens: Tokens) -> list[tuple[str, str]]:
    """Each letter in the tokens, with and without a number as its subscript."""
    found = []
    rows = [tokens, *(part for t in walk(tokens) if t.text != "^" for part in t.parts)]
    for token, after in (pair for row in rows for pair in pairwise((*row, Token("")))):
        if token.kind == "name":
            script = spell(after.parts[0]) if after.text == "_" else ""
            found.append((f"{token.text}_{script}" if script.isdigit() else token.text, token.text))
    return found
