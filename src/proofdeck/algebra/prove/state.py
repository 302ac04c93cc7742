"""A goal in sympy's terms, with its premises as facts: what the tactics work on."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

import sympy

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.proof import Obligation
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.library.relations import DEFINITENESS, ORDERS, RELATIONS
from proofdeck.algebra.prove.atoms import Expr, ordered
from proofdeck.algebra.prove.facts import UNDEFINED, Facts, generators, reparametrised, solved_for
from proofdeck.algebra.prove.identities import Identities, numerator
from proofdeck.algebra.prove.optima import Optima
from proofdeck.algebra.prove.reflection import Reflector
from proofdeck.algebra.prove.signs import Signs
from proofdeck.algebra.prove.translation import Translator

_ORDERS = {name: (RELATIONS[name].direction, RELATIONS[name].is_strict) for name in ORDERS}


class ProofState:
    def __init__(self, goal: Goal) -> None:
        self.translator = Translator(goal, lambda term, bound: self.optima.solved(term, bound))
        self.identities = Identities(self.translator)
        self.signs = Signs(self.identities)
        self.optima = Optima(self.signs, self.are_equal)
        self.stated = goal.claim
        self.claim = self.translator.calculus.worked_out(goal.claim)
        premises = [self.translator.calculus.worked_out(premise) for premise in goal.premises]
        premises += [] if goal.is_complex else _domain(self.claim)
        self.facts = Facts()
        self._may_diverge = goal.may_diverge
        self.reflector = Reflector(self.translator, goal)
        self._note_vectors(premises)
        self._reparametrise(premises)
        for premise in premises:
            with suppress(Unprovable):  # a premise that is not used cannot make a proof wrong
                self._assume(premise, {})
        self.optima.facts = self.facts

    def obligations(self) -> tuple[Obligation, ...]:
        """The side conditions of the closed forms that have been used."""
        conditions = () if self._may_diverge else self.translator.forms.conditions
        return tuple(Obligation(text, self.is_met(condition)) for text, condition in conditions)

    def is_met(self, condition: Expr) -> bool:
        if condition.func in (sympy.And, sympy.Or):
            return (all if condition.func is sympy.And else any)(map(self.is_met, condition.args))
        if condition.func in (sympy.Lt, sympy.Gt, sympy.Le, sympy.Ge):
            strict = condition.func in (sympy.Lt, sympy.Gt)
            return self.signs.holds(condition.gts - condition.lts, strict, self.facts)
        return condition is sympy.true

    def are_equal(self, left: Term, right: Term) -> bool:
        for i, j in self._places(left):
            one, other = (self.translator.entry(side, i, j, {}) for side in (left, right))
            if one.has(*UNDEFINED) or not (one == other or self._is_same(one, other)):
                return False
        return True

    def _is_same(self, one: Expr, other: Expr) -> bool:
        if self.identities.is_zero(one - other, self.facts):
            return True
        has_roots = any(p.exp.is_Rational and p.exp.q == 2 for p in (one - other).atoms(sympy.Pow))
        if not has_roots or not self.identities.is_zero(one**2 - other**2, self.facts):
            return False
        is_shown = self.signs.holds(one * other, False, self.facts)
        self.identities.reason = "since the sides have the same square and the same sign"
        return is_shown

    def is_ordered(self, left: Term, relation: str, right: Term) -> bool:
        gap = terms.sub(left, right)
        if relation == r"\ne":
            return not gap.shape and any(self.is_ordered(left, sign, right) for sign in "><")
        sign, strict = RELATIONS[relation].direction, RELATIONS[relation].is_strict
        gap = terms.mul(terms.number(sign), gap)
        if relation in DEFINITENESS:
            return self.signs.is_definite(gap, strict, self.facts)
        entries = (self.translator.entry(gap, i, j, {}) for i, j in self._places(gap))
        entries = (
            self.identities.in_real_parts(e) if self.translator.is_complex else e
            for e in list(entries)
        )
        return all(self.signs.holds(entry, strict, self.facts) for entry in entries)

    def _places(self, term: Term) -> Iterator[tuple[Expr, Expr]]:
        return product(
            self.translator.places(term.rows, "i"), self.translator.places(term.columns, "j")
        )

    def _note_vectors(self, premises: list[Term]) -> None:
        for premise in premises:
            if (
                premise.name == r"\ne"
                and premise.args[0].op == Op.VAR
                and premise.args[1].op == Op.ZEROS
            ):
                variable = self.translator.variables[premise.args[0].name]
                noted = variable._replace(properties=variable.properties | {"nonzero"})
                self.translator.variables[premise.args[0].name] = noted

    def _reparametrise(self, premises: list[Term]) -> None:
        """Builds the simplest inequalities into the symbols, before anything is made of those."""
        translator = self.translator
        for premise in premises:
            is_simple = all(
                part.op in (Op.COMPARE, Op.VAR, Op.NUMBER, Op.ADD, Op.MUL) and not part.shape
                for part in terms.walk(premise)
            )
            if premise.name in _ORDERS and premise.op == Op.COMPARE and is_simple:
                sign, strict = _ORDERS[premise.name]
                gap = sign * translator.scalar(terms.sub(*premise.args), {})
                if not (gap.is_positive if strict else gap.is_nonnegative):
                    values = reparametrised(
                        translator.atoms, gap, "positive" if strict else "nonnegative"
                    )
                    if not any(symbol in translator.forms.probabilities for symbol in values):
                        translator.replace(values)

    def _assume(self, premise: Term, bound: dict[str, Expr]) -> None:
        translator = self.translator
        if premise.op == Op.ALL and not premise.name and premise.args[2] is terms.ONE:
            for index in translator.places(premise.args[3]):
                self._assume(premise.args[0], {**bound, premise.args[1].name: index})
        if premise.op != Op.COMPARE or (premise.args[0].shape and premise.name != "="):
            return
        if (
            premise.args[0].name == "abs"
            and premise.name in ("<", r"\le")
            and not translator.is_complex
        ):
            for side in (inside := premise.args[0].args[0], terms.neg(inside)):
                self._assume(terms.compare(premise.name, side, premise.args[1]), bound)
        gap = terms.sub(*premise.args)
        for i, j in self._places(gap):
            expr = translator.entry(gap, i, j, bound)
            if premise.name in _ORDERS:
                sign, strict = _ORDERS[premise.name]
                self.facts = self.facts.plus("positive" if strict else "nonnegative", sign * expr)
            elif premise.name == r"\ne":
                self.facts = self.facts.plus("nonzero", expr)
            elif premise.name == "=" and not self._becomes_rule(expr, {i, j, *bound.values()}):
                self.facts = self.facts.plus("zero", expr)
                if premise.args[0].op == Op.POW:  # as in ‖v‖ = 1
                    one, other = (translator.scalar(side, bound) for side in premise.args)
                    self.facts = self.facts.plus("zero", one**2 - other**2)
                if i.is_Symbol or j.is_Symbol:
                    self.identities.equations.append((expr, i, j))

    def _becomes_rule(self, expr: Expr, indices: set[Expr]) -> bool:
        """Whether the equation gives the value of a moment for all indices, as E[ε] = 0 does."""
        atoms, top = self.translator.atoms, numerator(expr)
        indices = {index for index in indices if index.is_Symbol}
        for atom in ordered(generators(top)) if indices else ():
            meaning = atoms.sums.get(atom.func)
            is_moment = meaning and all(
                atoms.ranges[i][1] in atoms.outcomes for i in meaning.indices
            )
            line = solved_for(top, atom) if is_moment and indices <= set(atom.args) else None
            if line and line[0].is_zero is False and not line[1].has(atom.func):
                atoms.rules[atom.func] = (line[1], atom.args)
                self.translator.replace({})
                return True
        return False


def _domain(claim: Term) -> list[Term]:
    """What must hold for the claim's logarithms, roots and quotients to have values."""
    found, seen, waiting = [], set(), [claim]
    while waiting:
        if (
            (part := waiting.pop()) in seen
            or part.op in (Op.CASES, Op.OR)
            or part.op in terms.BINDERS
        ):
            continue
        seen.add(part)
        waiting += part.args
        if (part.op, part.name) == (Op.FUNCTION, "log"):
            found.append(terms.compare(">", part.args[0], terms.ZERO))
        elif part.op == Op.POW and part.args[1].value.denominator > 1:
            found.append(terms.compare(r"\ge", part.args[0], terms.ZERO))
        elif part.op == Op.POW and part.args[1].value < 0:
            found.append(terms.compare(r"\ne", part.args[0], terms.ZERO))
    return [
        fact
        for fact in found
        if fact.free
        and not any(part.op in terms.BINDERS or part.shape for part in terms.walk(fact))
    ]
