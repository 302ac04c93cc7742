"""The normal form of a sum: a polynomial in atoms, each the sum of one connected monomial.

Matrix products, traces, norms and expectations are all such sums, so one form decides them all.
"""

from collections.abc import Callable
from itertools import permutations, product

import sympy
from sympy import Add, Mul, S, Symbol

from proofdeck.algebra.core.errors import Unprovable
from proofdeck.algebra.prove.atoms import Accumulation, Atoms, Delta, Expr, Range, ordered
from proofdeck.algebra.prove.metering import metered

_MAX_POWER = 8
_MAX_PEELED = 3


class Sums:
    def __init__(
        self, atoms: Atoms, closed_form: Callable[[Expr, Symbol, Range], Expr | None]
    ) -> None:
        self.atoms = atoms
        self._closed_form = closed_form

    def total(self, body: Expr, *indices: Symbol) -> Expr:
        if not indices:
            return body
        first, last = self.atoms.ranges[indices[0]]
        if (
            len(indices) == 1
            and body.has(indices[0])
            and not any(
                atom.has(indices[0]) for atom in (*self.atoms.within(body), *body.atoms(Delta))
            )
            and (closed := self._closed_form(body, indices[0], (first, last))) is not None
        ):
            return closed
        return Add(
            *(self._of_monomial(m, list(indices)) for m in self.monomials(body, set(indices)))
        )

    def monomials(self, expr: Expr, indices: set[Symbol]) -> list[Expr]:
        """Multiplies out only what depends on the indices."""
        if expr.free_symbols.isdisjoint(indices):
            return [expr]
        if expr.is_Add:
            return _collected([m for part in expr.args for m in self.monomials(part, indices)])
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and 1 < expr.exp <= _MAX_POWER):
            found = [S.One]
            for part in expr.args if expr.is_Mul else [expr.base] * int(expr.exp):
                found = _collected(
                    [a * b for a, b in product(found, self.monomials(part, indices))]
                )
            return found
        if expr.func is sympy.log and (expanded := self.logarithm(expr.args[0])) != expr:
            return [
                m
                for part in Add.make_args(expanded)
                for m in ([part] if part.func is sympy.log else self._no_logs(part, indices))
            ]
        if expr.is_Pow or expr.func is sympy.exp:
            base, exponent = expr.as_base_exp()
            if base.is_Add and exponent.is_Integer:
                return [metered(sympy.factor, base) ** exponent]
            return [Mul(*(base**part for part in Add.make_args(sympy.expand_mul(exponent))))]
        return [expr]

    def _no_logs(self, part: Expr, indices: set[Symbol]) -> list[Expr]:
        logs = [factor for factor in Mul.make_args(part) if factor.func is sympy.log]
        rest = Mul(*(factor for factor in Mul.make_args(part) if factor.func is not sympy.log))
        return [Mul(monomial, *logs) for monomial in self.monomials(rest, indices)]

    def logarithm(self, argument: Expr) -> Expr:
        """log |argument|, taken apart. That is the logarithm itself wherever it is defined."""
        if argument.func is sympy.Abs:
            return self.logarithm(argument.args[0])
        if argument.is_Add:
            argument = metered(sympy.factor, argument)
        if argument.is_Rational:
            primes = metered(sympy.factorrat, abs(argument), limit=1000)
            return Add(*(count * sympy.log(prime) for prime, count in primes.items()))
        if argument.is_Mul:
            return Add(*map(self.logarithm, argument.args))
        if argument.is_Pow or argument.func is sympy.exp:
            base, exponent = argument.as_base_exp()
            return Add(*(exponent * part for part in Add.make_args(self.logarithm(base))))
        if argument.func in self.atoms.products:
            body, indices = self.atoms.opened(argument)
            return self.total(self.logarithm(body), *indices)
        return sympy.log(sympy.Abs(argument))

    def _of_monomial(self, monomial: Expr, indices: list[Symbol]) -> Expr:
        atoms, factors, waiting = self.atoms, [], list(Mul.make_args(monomial))
        own = set(indices)
        is_over_outcomes = any(atoms.ranges[index][1] in atoms.outcomes for index in indices)
        while waiting:
            base, exponent = (factor := waiting.pop()).as_base_exp()
            meaning = atoms.sums.get(base.func)
            is_moment = meaning and any(
                atoms.ranges[i][1] in atoms.outcomes for i in meaning.indices
            )
            if (
                meaning
                and meaning.is_flat
                and exponent.is_Integer
                and 0 < exponent <= _MAX_POWER
                and not own.isdisjoint(base.args)
                and (is_over_outcomes or not is_moment)
            ):
                for _ in range(exponent):
                    body, inner = atoms.opened(base)
                    indices += inner
                    own.update(inner)
                    waiting += Mul.make_args(body)
                continue
            factors.append(base if atoms.has(base, "binary") and exponent.is_positive else factor)
        for delta in (factor for factor in factors if factor.func is Delta):
            for index, other in (delta.args, delta.args[::-1]):
                if index in indices and self._covers(index, other):
                    rest = Mul(*factors).xreplace({index: other})
                    return self.total(rest, *(i for i in indices if i != index))
        inner = [index for index in indices if atoms.ranges[index][1] in atoms.outcomes]
        if inner and len(inner) < len(indices):  # a moment stays whole, as an entry of a matrix
            moments = self._components(factors, inner)
            return self.total(moments, *(index for index in indices if index not in inner))
        return self._components(factors, indices)

    def _covers(self, index: Symbol, other: Expr) -> bool:
        span = self.atoms.ranges[index]
        return bool(
            self.atoms.ranges.get(other) == span or (other == 1 == span[0] and span[1].is_positive)
        )

    def _components(self, factors: list[Expr], indices: list[Symbol]) -> Expr:
        groups: list[tuple[list[Symbol], list[Expr]]] = [([index], []) for index in indices]
        result = []
        for factor in factors:
            symbols = factor.free_symbols
            linked = [group for group in groups if not symbols.isdisjoint(group[0])]
            if linked:
                joined = (
                    [i for g in linked for i in g[0]],
                    [factor, *(f for g in linked for f in g[1])],
                )
                groups = [group for group in groups if group not in linked] + [joined]
            else:
                result.append(factor)
        for own, parts in groups:
            first, last = self.atoms.ranges[own[0]]
            result.append(self._component(Mul(*parts), own) if parts else last - first + 1)
        return Mul(*result)

    def _component(self, body: Expr, indices: list[Symbol]) -> Expr:
        if len(indices) == 1:
            index, span = indices[0], self.atoms.ranges[indices[0]]
            if (
                not any(atom.has(index) for atom in (*self.atoms.within(body), *body.atoms(Delta)))
                and (closed := self._closed_form(body, index, span)) is not None
            ):
                return closed
            if (moved := self._from_one(body, index)) is not None:
                return moved
        return self.atoms.ruled(self._atom(body, indices, self.atoms.sums))

    def _from_one(self, body: Expr, index: Symbol) -> Expr | None:
        """Shifts x_{k+1} to x_k, and peels terms off a range until it is 1 … n."""
        first, last = self.atoms.ranges[index]
        shifts = [
            (arg - index) for atom in self.atoms.within(body) for arg in atom.args if arg.has(index)
        ]
        if shifts and all(shift.is_Integer for shift in shifts) and (shift := min(shifts)):
            moved = self.atoms.index((first + shift, last + shift))
            return self.total(body.xreplace({index: moved - shift}), moved)
        extra, plain = last.as_coeff_Add()
        if (
            not first.is_Integer
            or (first == 1 and not extra)
            or max(abs(extra), abs(first)) > _MAX_PEELED
        ):
            return None
        signed = [(1, k) for k in range(first, 1)] + [(-1, k) for k in range(1, first)]
        signed += [(1, plain + k + 1) for k in range(extra)] + [
            (-1, plain - k) for k in range(-extra)
        ]
        peeled = Add(*(sign * body.xreplace({index: S(k)}) for sign, k in signed))
        if peeled.has(S.NaN, S.ComplexInfinity) or not plain.is_nonnegative:
            return None
        whole = self.atoms.index((S.One, plain))
        return peeled + self.total(body.xreplace({index: whole}), whole)

    def product(self, body: Expr, index: Symbol) -> Expr:
        first, last = self.atoms.ranges[index]
        if not any(atom.has(index) for atom in self.atoms.within(body)):
            closed = metered(sympy.product, metered(sympy.factor, body), (index, first, last))
            if not closed.has(sympy.Product):
                return closed
        bits = [atom for atom in self.atoms.within(body) if self.atoms.has(atom, "binary")]
        if len(bits) == 1 and body.is_Add:
            off, on = (sympy.expand(body.xreplace({bits[0]: value})) for value in (S.Zero, S.One))
            body = off ** (1 - bits[0]) * on ** bits[0]
        found = []
        for factor in Mul.make_args(metered(sympy.factor, body) if body.is_Add else body):
            base, exponent = factor.as_base_exp()
            if not base.has(index):
                found.append(base ** self.total(exponent, index))
            elif exponent.has(index) or not (exponent.is_integer or base.is_nonnegative):
                found.append(self._atom(factor, [index], self.atoms.products))
            else:
                found.append(self._atom(base, [index], self.atoms.products) ** exponent)
        return Mul(*found)

    def _atom(self, body: Expr, indices: list[Symbol], table: dict[type, Accumulation]) -> Expr:
        """The same atom for the same sum, whatever its indices are called."""
        atoms = self.atoms
        ends = [end for index in indices for end in atoms.ranges[index]]
        symbols = body.free_symbols.union(*(end.free_symbols for end in ends)) - set(indices)
        in_ends = set().union(*(end.free_symbols for end in ends))
        outer = ordered(s for s in symbols if s in atoms.ranges and s not in in_ends)
        others = ordered(symbols - set(outer))
        if in_ends & set(indices):
            raise Unprovable
        forms = {}
        for order in permutations(outer) if len(outer) <= 3 else [tuple(outer)]:
            parameters = [atoms.index(atoms.ranges[s], f"p{n}") for n, s in enumerate(order)]
            named = body.xreplace(dict(zip(order, parameters, strict=True)))
            forms[order] = (*self._labelled(named, indices), tuple(parameters))
        order = min(forms, key=lambda order: atoms.number(forms[order]))
        form = forms[order]
        is_empty = not all(
            (last - first + 1).is_positive for first, last in map(atoms.ranges.__getitem__, indices)
        )
        is_positive = body.is_positive or self._is_total_weight(body, indices)
        sign = (
            {"positive": True}
            if is_positive and not is_empty
            else {"nonnegative": True}
            if body.is_nonnegative
            else {}
        )
        is_symmetric = len(outer) == 2 and len(set(forms.values())) == 1
        function = atoms.function(
            (table is atoms.sums, form),
            {
                "real"
                if body.is_extended_real
                or (not body.has(S.ImaginaryUnit) and all(s.is_real for s in symbols))
                else "complex": True,
                **sign,
            },
            pair=0 if is_symmetric else -1,
        )
        is_flat = table is atoms.sums and in_ends.isdisjoint(atoms.ranges)
        table.setdefault(function, Accumulation(form[0], form[1], (*form[2], *others), is_flat))
        return function(*order, *others)

    def _is_total_weight(self, body: Expr, indices: list[Symbol]) -> bool:
        """Every probability is divided by it, so it is not zero."""
        count = len(indices)
        return self.atoms.has(body, f"{count} axes") and set(body.args[-count:]) == set(indices)

    def _labelled(self, body: Expr, indices: list[Symbol]) -> tuple[Expr, tuple[Symbol, ...]]:
        """Names the indices by their place in the monomial, by colour refinement."""
        atoms = self.atoms
        factors = Mul.make_args(body)
        touching = {index: [f for f in factors if index in f.free_symbols] for index in indices}
        colours = {index: atoms.number(atoms.ranges[index]) for index in indices}
        while (count := len(set(colours.values()))) < len(indices):
            painted = {
                i: atoms.index(atoms.ranges[i], f"c{colour}") for i, colour in colours.items()
            }
            for index in indices:
                marked = painted | {index: atoms.index(atoms.ranges[index], "self")}
                seen = sorted(atoms.number(factor.xreplace(marked)) for factor in touching[index])
                colours[index] = atoms.number((colours[index], *seen))
            if len(set(colours.values())) == count:
                values = list(colours.values())
                tied = min(
                    (i for i in indices if values.count(colours[i]) > 1), key=colours.__getitem__
                )
                colours[tied] = atoms.number((colours[tied], "chosen"))
        ranked = sorted(indices, key=colours.__getitem__)
        names = {index: atoms.index(atoms.ranges[index], f"b{n}") for n, index in enumerate(ranked)}
        return body.xreplace(names), tuple(names.values())


def _collected(monomials: list[Expr]) -> list[Expr]:
    return list(Add.make_args(Add(*monomials)))
