"""Tells a mistake from a relation that was never meant to hold for all values.

A law, a condition and the equation of a curve all have counterexamples. So a counterexample counts
only where the card's words assert the formula, and its form promises an identity.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from proofdeck.algebra.cards.card import ANSWER, QUESTION
from proofdeck.algebra.cards.facts import Fact, bearing_on, definition
from proofdeck.algebra.cards.names import UNKNOWN_FUNCTION, name_of, symbols_in
from proofdeck.algebra.cards.suspects import Promise, Suspect
from proofdeck.algebra.cards.trials import ARRAYS, is_verified
from proofdeck.algebra.cards.writing import related, tex_of, tokens_of
from proofdeck.algebra.cards.wrong_numbers import is_wrong_number
from proofdeck.algebra.context.usage import is_bold
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.tokens import Tok, spell, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS, STATISTICS

_OPERATORS = {r"\int", r"\iint", r"\iiint", r"\sum", r"\prod", "lim", r"\nabla", r"\partial", "'"}
_OPERATORS |= {r"\mathcal{L}", "det", "tr", "rank"}
_CONSTANTS_OF_INTEGRATION = {"C", "c", "K"}
_TRANSFORM_VARIABLES = {"s", "t", r"\omega"}
_REWRITING = re.compile(r"simplif|expand|factor|write|express|form\b|square|solve")
_MOVING = re.compile(r"reflect|shift|translat|stretch|rotat|invers|tangent|normal|asymptote")


class Case(Suspect):
    """A suspect, with what the card says for and against it."""

    def is_mistake(self, result: Result, promise: Promise) -> bool:
        if self.relation == r"\ne" or self.prose.has_other_arithmetic:
            return False
        if self.prose.is_denied(self.number) or not all(map(self._is_in_force, self.facts)):
            return False
        if self._is_said_otherwise or self._is_another_curve or self._is_no_statistic:
            return False
        if result.is_ill_shaped:
            is_guessed = any(fact.kind for fact in self.facts)  # words give no sizes
            is_declared = not is_guessed and self.letters <= {
                *self.context.types,
                *self.context.values,
            }
            is_plain = self._is_worked and not any(token.is_op("+", "-") for token in self.right)
            return is_declared and self._is_asserted(promise) and (is_plain or bool(self.slip))
        if not self.letters:
            return is_wrong_number(self, result, promise)
        if not self._is_asserted(promise) or not self._promises_identity(promise):
            return False
        return not any(self.trials.holds(self.step, facts) for facts in self._kinder_readings())

    @property
    def _is_said_otherwise(self) -> bool:
        """Whether the answer puts a question's formula right, or has moved on to another case."""
        reading = self.reading
        if reading.card.passages[self.number].part == QUESTION:
            replies = (chain for _, chain in reading.chains(ANSWER) if len(chain.sides) == 2)
            return any(len({*chain.sides, *self.step.sides}) == 3 for chain in replies)
        earlier = (c for n, c in reading.chains() if n < self.number and c.sides[0] == self.left)
        steps = (chain.between(0, 1) for chain in earlier if not reading.defined_by(chain))
        is_about_example = any(fact.name and not fact.is_value for fact in self.facts)
        if (
            is_about_example
            and not self.right_letters
            and any(self.trials.holds(step, self.facts) for step in steps)
        ):
            return True
        function = reading.definition_of(tex_of(self.left), self.facts)
        if function and function.is_function and not self.left_letters <= self.right_letters:
            return True  # its value at a point that only the words name
        is_renamed = name_of(self.left) and self.left[-1].kind != Tok.GROUP and self.facts
        is_bare = any(chain == self.step for chain, _, _ in reading.statements[self.number])
        words = re.sub(
            r"\b(?:so|then|hence|thus|therefore|and)\b", "", self.prose.before(self.number)
        )
        return bool(
            is_renamed and is_bare and not self.right_letters and re.search(r"\w{3}", words)
        )

    @property
    def _is_another_curve(self) -> bool:
        """The y = … of a tangent, an inverse or a reflection is not the y of the question."""
        is_bare = any(chain == self.step for chain, _, _ in self.reading.statements[self.number])
        is_redefined = is_bare and self.reading.definition_of(name_of(self.left), self.facts)
        question = self.prose.parts[QUESTION]
        is_curve = spell(self.left) == "y" and not _REWRITING.search(question)
        return bool(is_redefined and self.right_letters and (is_curve or _MOVING.search(question)))

    @property
    def _is_no_statistic(self) -> bool:
        """Whether the E of `E(z)` was read as an expectation, though nothing is random."""
        heads = (a.text for a, b in pairwise(self.left) if b.kind == Tok.GROUP or b.text == "_")
        is_open = any(
            head in "EPV" and not self.context.defines(head) for head in heads if head.isalpha()
        )
        is_applied = self.left[-1].kind == Tok.GROUP and not self.context.defines(
            name_of(self.left[:-1])
        )
        return is_open and is_applied and not self._is_random

    @property
    def _is_random(self) -> bool:
        return any(kind.is_random or kind.domain == "event" for kind in self.context.types.values())

    def _is_in_force(self, fact: Fact) -> bool:
        """A number that the answer gives a letter in passing may be of one case only."""
        if not fact.is_value or fact.source < 0:
            return True
        is_stated = self.reading.card.passages[fact.source].part == QUESTION
        is_result = any(
            len(chain.sides) > 2 for chain, _, _ in self.reading.statements[fact.source]
        )
        is_near = self.prose.in_one_sentence(fact.source, self.number)
        is_table = any(token.kind == Tok.TABLE for token in fact.value)
        return fact.is_firm and (is_stated or is_result or is_near or is_table)

    def _is_asserted(self, promise: Promise) -> bool:
        if promise > Promise.SHOWN:
            return True
        later = (name for name, found in self.reading.values.items() if found[-1][0] >= self.number)
        is_solved = self.reading.is_solving or not self.letters.isdisjoint(later)
        return not self.prose.is_conditional(self.number) and not (
            is_solved and not self._is_worked
        )

    def _promises_identity(self, promise: Promise) -> bool:
        is_transform = self.left[0].text in (r"\mathcal{L}", r"\mathcal{F}")
        new = _TRANSFORM_VARIABLES if is_transform else _CONSTANTS_OF_INTEGRATION
        is_within = self.right_letters - new <= self.left_letters
        if self.relation == r"\sim":
            return self._is_derived_law
        if self.relation == r"\propto" or any(
            token.text in ("O", r"\mathcal{O}") for token in self.right
        ):
            return (
                self._is_explicit(self.left_letters)
                and bool(self.right_letters & self.left_letters)
                and (
                    {name for name in self.right_letters if not name.endswith(UNKNOWN_FUNCTION)}
                    <= self.left_letters
                )
            )
        has_unknown = [
            any(name.endswith(UNKNOWN_FUNCTION) for name in side)
            for side in (self.left_letters, self.right_letters)
        ]
        has_functions = any(fact.kind == "function" for fact in self.facts)
        if has_unknown == [False, True] and not has_functions:
            return False
        if self.relation not in ("=", r"\approx", *ORDERS):
            return False
        if self.relation in ORDERS:
            return bool(self.right_letters and self.left_letters) and self._is_near_identity
        is_plain = self._is_explicit(self.letters)
        if self.relation == r"\approx" and self.right_letters:
            return False
        if promise == Promise.WORKED and is_plain and is_within:
            return True
        if not self.right_letters:
            return self._is_never_true(promise)
        if self._is_worked and is_plain and is_within and not self._refers_to_subject:
            return True
        is_series = any(token.is_op(r"\sum", r"\dots") for token in self.right)
        if is_series and is_plain and self.left_letters == self.right_letters:
            return True
        return self._is_near_identity or (is_plain and self._is_expansion)

    @property
    def _is_derived_law(self) -> bool:
        """A second law for a variable that has one is an approximation, or another case."""
        laws = {*self.context.laws}
        parameters = {name for name in self.right_letters if not name.endswith(UNKNOWN_FUNCTION)}
        is_derived = bool(laws & self.left_letters) and name_of(self.left) not in laws
        return is_derived and parameters <= self.left_letters and not self.prose.is_estimate

    def _is_explicit(self, letters: set[str]) -> bool:
        """Whether no letter is a function, a sequence or a random thing that is left open."""
        types, laws = self.context.types, self.context.laws
        return not any(
            name.endswith((UNKNOWN_FUNCTION, "_"))
            or (is_bold(name) and name not in types)
            or (
                name in types
                and name not in laws
                and (types[name].is_random or types[name].domain in ("event", "function"))
            )
            for name in letters
        )

    @cached_property
    def _is_worked(self) -> bool:
        """Whether the left side is one operation to be carried out, such as a derivative."""
        side = self.left
        if self.reading.is_partial(side):
            return True
        if fact := self.reading.definition_of(name_of(side), self.facts):
            side = fact.value
        if name_of(side) and self.reading.card.lines and self.reading.own.defines(name_of(side)):
            return True
        side = side[1:] if side[0].is_op("-") else side
        is_single = (
            not any(token.is_op("+", "-") for token in side)
            or r"\int" in side[0].text
            or side[0].text == "lim"
        )
        starts = (side[0], *side[1:2])
        is_derivative = side[0].kind == Tok.FRAC and spell(side[0].parts[0][:1]) in (
            "d",
            r"\partial",
        )
        is_statistic = side[0].text in STATISTICS and side[-1].kind == Tok.GROUP and self._is_random
        has_operator = any(
            token.text in _OPERATORS or token.text.startswith((r"\dot{", r"\ddot{"))
            for token in starts
        )
        return is_single and (is_derivative or is_statistic or has_operator)

    @property
    def _refers_to_subject(self) -> bool:
        """Whether it is an equation such as y′ = 2y, which the card's y need not meet."""
        names = {fact.name for fact in self.facts if fact.name and not fact.is_value}
        is_stated = all(
            self.reading.card.passages[f.source].part == QUESTION
            for f in self.facts
            if f.name and f.source >= 0
        )
        return not is_stated and bool(names & symbols_in(self.left) & symbols_in(self.right))

    def _is_never_true(self, promise: Promise) -> bool:
        """A side that is set to a number makes an equation to solve, unless it does not vary."""
        is_random = self._is_random
        is_worked_out = any(
            chain.relations[1:] for chain, _, _ in self.reading.statements[self.number]
        )
        is_result = (promise > Promise.SHOWN or is_worked_out) and not self.reading.is_solving
        if is_random or (is_result and self._is_conclusion):
            sides = (related(self.left, sign, self.right) for sign in "<>")
            return bool(self.facts) and any(
                is_verified(self.trials.step(one, self.facts, brief=not is_random)) for one in sides
            )
        has_functions = any(token.text in FUNCTIONS for token in walk(self.left))
        if not self._is_explicit(self.letters) or not (
            self._is_worked or has_functions or promise > Promise.SHOWN
        ):
            return False
        if all(map(self._is_constant_in, sorted(self.letters))):
            return True
        is_squared = sum(token.text == "^" for token in self.left) > 1
        return has_functions and is_squared and spell(self.right) == "1" and self._is_near_identity

    def _is_constant_in(self, letter: str) -> bool:
        rate = tokenize(rf"\frac{{\partial}}{{\partial {letter}}} \left[{tex_of(self.left)}\right]")
        return self.trials.holds(related(rate, "=", tokenize("0")), self.facts)

    @property
    def _is_near_identity(self) -> bool:
        left, right = (
            {name.removesuffix(UNKNOWN_FUNCTION) for name in side}
            for side in (self.left_letters, self.right_letters)
        )
        if self.prose.is_qualified or not (left <= right or right <= left or self._is_conclusion):
            return False
        return bool(self.slip)

    @property
    def _is_conclusion(self) -> bool:
        supposed = (symbols_in(fact.tokens) for fact in self.facts if fact.is_equation)
        return self.letters <= frozenset[str]().union(*supposed)

    @property
    def _is_expansion(self) -> bool:
        """Whether a product is multiplied out, or the reverse, with its leading term right."""
        is_sum = [any(token.is_op("+", "-") for token in side[1:]) for side in self.step.sides]
        product = self.step.sides[is_sum[0]]
        has_bracket = any(t.text == "()" or t.kind == Tok.SQRT for t in product)
        is_scalar = all(
            name not in self.context.types or not self.context.types[name].shape
            for name in self.letters
        )
        is_alike = self.left_letters == self.right_letters and is_sum[0] != is_sum[1]
        if (
            self.prose.is_qualified
            or (self.facts and any(f.name for f in self.facts))
            or not (has_bracket and is_scalar and is_alike)
        ):
            return False
        left, right = map(tex_of, self.step.sides)
        near = tokenize(rf"\left|\frac{{{left}}}{{{right}}} - 1\right| < 0.001")
        for large in sorted(self.letters):
            sizes = {name: "10^7" if name == large else "3" for name in sorted(self.letters)}
            point = [definition(tokenize(name), tokenize(size)) for name, size in sizes.items()]
            if is_verified(self.trials.formula(near, point, brief=True)):
                return True
        return False

    def _kinder_readings(self) -> Iterator[list[Fact]]:
        """The card's other equations as premises, and the ranges that authors leave unsaid."""
        tokens = tokens_of(self.step)
        if equations := bearing_on(tokens, self.reading.unexplained):
            yield [*self.facts, *equations]
            yield from ([*self.facts, one] for one in equations[-4:] if equations[1:])
        constrained = frozenset[str]().union(
            *(symbols_in(f.tokens) for f in self.facts if not f.name)
        )
        plain = [
            name
            for name in sorted(self.letters - constrained - {*self.context.types})
            if name.lstrip("\\").isalpha()
        ]
        is_scalar = plain and self.relation not in ORDERS and not ARRAYS.search(tex_of(tokens))
        for bounds in ("0 < # < 0.5", "# > 2", r"# \in \mathbb{N}") if is_scalar else ():
            yield [*self.facts, *(Fact(tokenize(bounds.replace("#", name))) for name in plain)]
