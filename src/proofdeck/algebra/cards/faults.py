"""What a counterexample counts for. A law, a condition and the equation of a curve all have one."""

import re
from collections.abc import Sequence

from mpmath import mp

from proofdeck.algebra.cards.card import QUESTION, Grade, Ruling
from proofdeck.algebra.cards.reading.engine import Engine
from proofdeck.algebra.cards.reading.facts import Fact, bearing_on
from proofdeck.algebra.cards.reading.items import NAMING, Item
from proofdeck.algebra.cards.reading.names import (
    CONSTANT_LETTERS,
    UNKNOWN_FUNCTION,
    has_any,
    has_decimals,
    is_number,
    name_of,
    operator_of,
    symbols_in,
)
from proofdeck.algebra.cards.reading.quantities import System
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.slips import Slip, find_slip
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import FLIPPED, ORDERS
from proofdeck.algebra.library.tasks import tasks
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Tokens, spell, tokenize
from proofdeck.algebra.syntax.tree import Node
from proofdeck.algebra.syntax.writing import fill, related, tokens_of

NO_IDENTITY = "it does not hold for all values, so it reads as a law, a condition or an equation"
_BROUGHT_BY_OPERATORS = {"C", "c", "K", "s", "t", r"\omega"}  # a constant, or a new variable
_ROUNDING, _ESTIMATING = 0.02, 0.3  # relative errors
_MODULUS = re.compile(r"(?:\\pmod|\\mathbb\{[ZF]\}_)\s*\{?(\d+)")
_OWN_OPERATION = re.compile(r"(?<![\^{])\\(?:star|diamond|[a-z]+suit|bowtie|odot)\b")
_OF_EQUATIONS = ("eigen", "equation", "polar", "zeros")  # methods whose results are equations
_LONG_WORKING = 5  # relations


def graded(reading: Reading, passage: int, result: Result, grade: Grade) -> Ruling:
    """A doubting word turns an error into a warning that names it, and does no more."""
    denial = reading.prose.denial(passage)
    doubt = reading.other_notation or (denial.text if denial else "")
    if grade and doubt and not reading.card.is_strict:
        message = f"{result.message}; but the card says “{doubt}”, so it may be meant"
        result, grade = result._replace(message=message), Grade.SUSPECT
    verdict = result.verdict if grade == Grade.REFUTED else "undecided"
    return Ruling(result._replace(verdict=verdict), grade=grade)


def is_excused(reading: Reading, step: Chain, facts: Sequence[Fact], is_first: bool) -> bool:
    """Whether rounding, an estimate or a unit that is not shown may explain two unequal numbers."""
    engine, quantities = reading.engine, reading.quantities
    reached = [engine.reach(side, facts) for side in step.sides]
    units = [quantities.among(side) for side in reached]
    if not all(unit.is_sure for side in units for unit in side):
        return True
    ratios = [_ratio(reading, step, facts, system) for system in (System.SI, System.NONE)]
    errors = [abs(ratio - 1) for ratio in ratios[: 1 + (not all(units))] if ratio is not None]
    is_inexact = has_decimals(step.sides[1]) or step.relations[0].text != "="
    if reading.prose.says("estimate") and is_inexact:
        return any(error < _ESTIMATING for error in errors)
    is_worked = not is_first or any(f.source and f.source.part != QUESTION for f in facts)
    is_rounded = (is_worked and has_decimals(reached[0])) or (
        any(units) and not is_number(step.sides[0])
    )
    is_rounded |= has_decimals(reached[0]) and spell(step.sides[1]).isdigit()
    is_rounded |= has_decimals(step.sides[1]) and not quantities.is_quantity(step.sides[1])
    is_scaled = any(units) and not all(units) and any(map(_is_power_of_ten, ratios))
    return is_scaled or (is_rounded and any(0 < error < _ROUNDING for error in errors))


def is_contradicted(engine: Engine, step: Chain, facts: Sequence[Fact]) -> bool:
    """Whether no values that the facts allow make the two sides equal."""
    # A brief search may find no values that meet several equations at once.
    orders = (related(step.sides[0], sign, step.sides[1]) for sign in "<>")
    return any(engine.compare(order, facts).is_verified for order in orders)


def _ratio(reading: Reading, step: Chain, facts: Sequence[Fact], system: System) -> float | None:
    sides = reading.quantities.sides_in(step.sides[0], step.sides[1], system)
    left, right = (reading.engine.number(side, facts) for side in sides)
    return left / right if left is not None and right else None


def _is_power_of_ten(ratio: float | None) -> bool:
    power = mp.log10(abs(ratio)) if ratio else 0.5
    return bool(abs(power - mp.nint(power)) < 0.01 and mp.nint(power))


class Failure:
    """A link of the working that has a counterexample under the facts that bear on it."""

    def __init__(self, reading: Reading, item: Item, step: Chain, facts: Sequence[Fact]) -> None:
        self.reading, self.engine, self.item, self.step = reading, reading.engine, item, step
        self.facts = self.engine.bearing_on(tokens_of(step), facts)
        self.left, self.right = step.sides
        self.sign = step.relations[0].text
        self.left_letters, self.right_letters = (
            self.engine.letters(s, self.facts) for s in step.sides
        )
        self.letters = self.left_letters | self.right_letters
        self.is_asked = reading.card.passages[item.passage].is_asked
        self.slip: Slip | None = None

    def grade(self, result: Result) -> Grade:
        if self.sign == r"\ne" or self._renames or self._is_in_own_notation:
            return Grade.OPEN
        if re.match(r"[a-z]\^\{-1\}\(", spell(self.left)) and self._has_bound:
            return Grade.OPEN  # an inverse may be of one branch
        if result.is_ill_shaped:
            return self._of_shapes()
        return self._of_letters() if self.letters else self._of_numbers(result)

    @property
    def _has_bound(self) -> bool:
        return any(sign in ORDERS for item in self.reading.items for sign in item.signs)

    @property
    def _renames(self) -> bool:
        """A name that gets a second meaning has moved on to another case, or another curve."""
        name = self.item.name
        if self.left != self.item.left or self.reading.is_own(name) or name in CONSTANT_LETTERS:
            return False
        earlier = self.reading.items[: self.reading.items.index(self.item)]
        is_again = any(
            one.left == self.left and one.signs and one.part != QUESTION for one in earlier
        )
        return bool(name) or (is_again and "y" in symbols_in(self.left))

    @property
    def _is_in_own_notation(self) -> bool:
        """Whether it has an operation that the card defines, or holds in the card's modulus."""
        passages = self.reading.card.passages
        moduli = {found for passage in passages for found in _MODULUS.findall(passage.tex)}
        sides = (
            (self.left, (*self.right, *tokenize(rf"\pmod{{{modulus}}}")))
            for modulus in sorted(moduli)
        )
        is_inverse = bool(moduli) and "^{-1}" in spell(self.left + self.right)
        return (
            is_inverse
            or self._has_own_operation
            or any(
                self.engine.holds(related(left, r"\equiv", right), self.facts)
                for left, right in sides
            )
        )

    @property
    def _has_own_operation(self) -> bool:
        tex, places = self.reading.card.passages[self.item.passage].tex, self.left + self.right
        start = min(token.at for token in places)
        return bool(_OWN_OPERATION.search(tex, start if self.left != self.item.left else 0))

    @property
    def _is_conditional(self) -> bool:
        return not self.is_asked and self.reading.prose.is_restricted(self.item.passage)

    def _of_shapes(self) -> Grade:
        types = self.engine.context(tokens_of(self.step), self.facts).types
        is_declared = self.letters <= {*types} and not any(fact.kind for fact in self.facts)
        return (
            Grade.REFUTED if is_declared and self.letters and self._is_carried_out else Grade.OPEN
        )

    def _of_numbers(self, result: Result) -> Grade:
        quantities, reading = self.reading.quantities, self.reading
        is_alone = len(self.item.signs) == 1 and not self.is_asked
        if (
            is_alone
            and all(map(quantities.is_quantity, self.step.sides))
            and self.sign not in ORDERS
        ):
            # `1 = 0` is shown to be absurd, and `1 L = 1 kg` is said of water.
            units = [unit for side in self.step.sides for unit in quantities.among(side)]
            kinds = {unit.other_size / unit.size for unit in units}
            is_compound = result.reason == "dimensions" and any(unit.is_compound for unit in units)
            is_plain = len(self.left) + len(self.right) < 3 + (not units)
            if (
                (len(kinds) > 1 and not is_compound)
                or len(units) == 1
                or (is_plain and not has_any(self.right, r"\%"))
            ):
                return Grade.OPEN
        if self.sign == r"\approx" and not quantities.is_quantity(self.right):
            return Grade.OPEN
        if self.right == self.item.right and reading.prose.changes(self.item.passage):
            return Grade.OPEN  # as in "17 ÷ 5 = 3 remainder 2"
        is_first = self.left == self.item.left
        if (
            self.sign in NAMING
            and result.reason != "dimensions"
            and is_excused(reading, self.step, self.facts, is_first)
        ):
            return Grade.OPEN
        named = [fact for fact in self.facts if fact.name]
        if not named or self.is_asked:
            return Grade.REFUTED
        is_law = is_first and all(bearing_on(side, named) for side in self.step.sides)
        if is_law or self.sign in ORDERS or self.item.part == QUESTION or self._is_conditional:
            return Grade.OPEN
        return min(map(self._firmness, named))

    def _firmness(self, fact: Fact) -> Grade:
        """A number that the answer gives a letter in passing may be of one case only."""
        source = fact.source
        if not source:
            return Grade.REFUTED
        beside = (item for item in self.reading.items if item.passage == source.passage)
        is_piece = fact.is_function and any(not {*ORDERS}.isdisjoint(one.signs) for one in beside)
        is_gathered = has_any(self.left, r"\int", r"\sum")  # perhaps beyond where the piece holds
        if not self.reading.has_one_meaning(fact.name) or (is_piece and is_gathered):
            return Grade.OPEN
        is_near = self.reading.prose.in_one_sentence(source.passage, self.item.passage)
        if source.part == QUESTION or not fact.is_value or is_near or has_any(fact.value, "&"):
            return Grade.REFUTED
        is_worked_out = len(self.item.signs) > 1 or self.item.is_boxed
        return Grade.SUSPECT if is_worked_out else Grade.OPEN

    def _of_letters(self) -> Grade:
        reading = self.reading
        if (
            self._is_conditional
            or reading.other_notation
            or reading.prose.denial(self.item.passage)
        ):
            return Grade.SUSPECT if self._is_worked_out and not self._is_conditional else Grade.OPEN
        firmness = min([Grade.REFUTED, *(self._firmness(fact) for fact in self.facts if fact.name)])
        if self._is_worked_out:
            return firmness
        if self._is_equation or reading.qualifier or not firmness:
            return Grade.OPEN
        is_long = (
            sum(len(item.signs) > 0 for item in reading.items_of(self.item.part)) > _LONG_WORKING
        )
        is_measured = has_decimals(self.left) and has_decimals(
            self.right
        )  # its letters may be units
        if (
            self._is_expansion
            or (not is_measured and self._has_slip())
            or self._contradicts_premises
        ):
            return Grade.SUSPECT if is_long else firmness
        return Grade.OPEN

    @property
    def _is_carried_out(self) -> bool:
        """Whether the left side is one operation to be carried out, such as a derivative."""
        name = name_of(self.left)
        side = next((fact.value for fact in self.facts if name and fact.name == name), self.left)
        own, other = (operator_of(self.engine.tree(one, self.facts)) for one in (side, self.right))
        is_lawless = own == "statistic" and not self.engine.context(side, self.facts).laws
        functions = {fact.name for fact in self.facts if fact.is_function}
        is_partial = self.left[0].text in functions and [t.text for t in self.left[1:2]] == ["_"]
        is_operation = own not in ("", other) and not (is_lawless and self.letters)
        return is_operation or is_partial or self.reading.own.defines(name)

    @property
    def _is_worked_out(self) -> bool:
        """Whether the right side is all that the left comes to, and nothing in it is left open."""
        if self.sign not in ("=", r"\propto") or not self._is_explicit or self._is_differential:
            return False
        is_series = has_any(self.right, r"\sum", r"\dots") or self.sign == r"\propto"
        is_restated = self.left_letters == self.right_letters and (self.is_asked or is_series)
        is_within = self.right_letters - _BROUGHT_BY_OPERATORS <= self.left_letters
        is_drawn = self.letters <= {*self.engine.context(self.left, self.facts).laws}
        is_varying = bool(self.right_letters) or self.is_asked or is_drawn
        is_promised = is_restated or (self._is_carried_out and is_within)
        return is_promised and (is_varying or self._is_constant)

    @property
    def _is_differential(self) -> bool:
        """y′ = 2y is an equation, which a y of the working need not meet."""
        shared = symbols_in(self.left) & symbols_in(self.right)
        worked = (fact for fact in self.facts if fact.source and fact.source.part != QUESTION)
        return any(fact.name in shared and not fact.is_value for fact in worked)

    @property
    def _is_explicit(self) -> bool:
        """Whether no letter is a function, a sequence or a random thing that is left open."""
        context = self.engine.context(tokens_of(self.step), self.facts)

        def is_open(name: str) -> bool:
            kind = context.types.get(name)
            is_vague = (
                kind
                and name not in context.laws
                and (kind.is_random or kind.domain in ("event", "function"))
            )
            return bool(
                name.endswith((UNKNOWN_FUNCTION, "_")) or (is_bold(name) and not kind) or is_vague
            )

        return not any(map(is_open, self.letters))

    @property
    def _is_constant(self) -> bool:
        """A side that is set to a number makes an equation to solve, unless it does not vary."""
        rates = (
            fill(r"\frac{\partial}{\partial #x}[#f]", x=tokenize(x), f=self.left)
            for x in sorted(self.letters)
        )
        return self._is_explicit and all(
            self.engine.holds(related(rate, "=", tokenize("0")), self.facts) for rate in rates
        )

    @property
    def _is_equation(self) -> bool:
        """Whether its letters are unknowns, which the card goes on to give values."""
        solved = {name for name, items in self.reading.values.items() if items[-1].part != QUESTION}
        asked = self.reading.prose.parts[QUESTION]
        named = (tasks()[name] for word in asked for name in word.named("task:"))
        methods = _OF_EQUATIONS if self.reading.items_of(QUESTION) else ()
        is_solving = any(task.name == "solve" or task.method in methods for task in named)
        return not self.is_asked and (
            is_solving or not solved.isdisjoint(symbols_in(tokens_of(self.step)))
        )

    @property
    def _is_expansion(self) -> bool:
        """Whether a product is multiplied out, or the reverse, with its leading term right."""
        trees = [self.engine.tree(side, self.facts) for side in self.step.sides]
        products = [tree for tree in trees if tree and tree.op in (Node.MUL, Node.POW, Node.ROOT)]
        sums = [tree for tree in trees if tree and tree.op == Node.ADD]
        has_bracket = any(node.op == Node.ADD for tree in products for node in tree.walk())
        if (
            self.sign != "="
            or not (sums and has_bracket)
            or self.left_letters != self.right_letters
        ):
            return False
        letters = sorted(self.letters)
        ratio = self.engine.function(
            fill(r"\frac{#l}{#r}", l=self.left, r=self.right), letters, self.facts
        )
        values = (
            (ratio(*(10**7 if x == large else 3 for x in letters)) for large in letters)
            if ratio
            else ()
        )
        return self._is_explicit and any(
            isinstance(v, mp.mpf | int) and abs(v - 1) < 1e-3 for v in values
        )

    @property
    def _contradicts_premises(self) -> bool:
        """Whether the question's own numbers leave the left side no other value."""
        supposed = (
            symbols_in(f.tokens)
            for f in self.facts
            if f.is_equation and f.source and f.source.part == QUESTION
        )
        is_random = operator_of(self.engine.tree(self.left, self.facts)) == "statistic"
        if (
            self.right_letters
            or not (is_random or self.is_asked)
            or not self.letters <= frozenset[str]().union(*supposed)
        ):
            return False
        return is_contradicted(self.engine, self.step, self.facts)

    def _has_slip(self) -> bool:
        """Whether one change makes it an identity that says something."""
        left, right = (
            {name.removesuffix(UNKNOWN_FUNCTION) for name in side}
            for side in (self.left_letters, self.right_letters)
        )
        is_supposed = any(fact.is_equation or fact.is_declaration for fact in self.facts)
        # A function that nothing explains would be taken for a constant.
        unexplained = (left - self.left_letters - right).difference(
            *(symbols_in(fact.tokens) for fact in self.facts)
        )
        if not (left <= right or right <= left or is_supposed) or not left or unexplained:
            return False
        if self.sign in ORDERS:
            small = sorted(name for name in self.letters if len(name) == 1 and name.islower())
            positive = [
                Fact(tokenize(name), "positive") for name in small if small[1:] and not self.facts
            ]
            turned = related(self.left, FLIPPED[self.sign], self.right)
            return bool(right) and self.engine.holds(turned, [*self.facts, *positive])
        self.slip = self.mend(1) or (self.mend(0) if right or self._is_explicit else None)
        return bool(self.slip)

    def mend(self, place: int) -> Slip | None:
        """By a change to one side, which does not merely make both sides zero."""

        def judge(side: Tokens) -> Result | None:
            sides = (self.left, side) if place else (side, self.right)
            result = self.engine.compare(
                related(sides[0], self.sign, sides[1]), self.facts, brief=True
            )
            zero = related(sides[0], "=", tokenize("0"))
            is_empty = (
                result.is_verified
                and spell(sides[1]) != "0"
                and self.engine.holds(zero, self.facts)
            )
            return None if is_empty else result

        is_table = any(token.kind == Tok.TABLE for token in self.step.sides[place])
        return (
            None
            if is_table and not place
            else find_slip(self.step.sides[place], self.step.sides[1 - place], judge)
        )
