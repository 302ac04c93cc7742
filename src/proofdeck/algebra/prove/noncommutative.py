"""Cancels inverses. Chains of entries are read as words in letters that do not commute.

Each inverse brings the relations MV = VM = I, and premises bring more. Completing these to a
rewriting system gives the push-through and Woodbury identities without knowing either.
"""

from itertools import count
from typing import NamedTuple

import sympy
from sympy import Add, Mul, S

from proofdeck.algebra.prove.atoms import Delta, Expr
from proofdeck.algebra.prove.metering import metered
from proofdeck.algebra.prove.translation import Translator

_MAX_RULES = 60
_MAX_LENGTH = 7


class _Letter(NamedTuple):
    entry: Expr  # in the two indices below; a vector has only one of them
    row: Expr
    column: Expr


Word = tuple[int, ...]
Polynomial = dict[Word, Expr]


class Rewriter:
    def __init__(self, translator: Translator, equations: list[tuple[Expr, Expr, Expr]]) -> None:
        """Each equation is the entry of a matrix that is zero, and that entry's row and column."""
        self.atoms, self.sums = translator.atoms, translator.sums
        self.letters: list[_Letter] = []
        self.rules: dict[Word, Polynomial] = {}
        self._has_premises = bool(equations)
        self._equations = equations
        self._completed = -1

    def reduced(self, expr: Expr) -> Expr:
        for _ in range(3):
            chains = [
                atom
                for atom in self.atoms.within(expr)
                if atom.func in self.atoms.sums or atom.func in self.atoms.inverses
            ]
            words = {atom: self._word_of(atom) for atom in chains}
            self._complete()
            changes = {atom: self._rewritten(*found) for atom, found in words.items() if found}
            changed = expr.xreplace({atom: new for atom, new in changes.items() if new is not None})
            if changed == expr:
                break
            expr = changed
        return expr

    def _letter(self, factor: Expr, row: Expr, column: Expr) -> int:
        ends = [
            self.atoms.index(self.atoms.ranges[end], name) if end != 1 else end
            for end, name in ((row, "left"), (column, "right"))
        ]
        names = {old: new for old, new in zip((row, column), ends, strict=True) if old != 1}
        letter = _Letter(factor.xreplace(names), *ends)
        if letter not in self.letters:
            self.letters.append(letter)
        return self.letters.index(letter)

    def _transposed(self, word: Word) -> Word:
        return tuple(
            self._letter(entry, column, row)
            for entry, row, column in (self.letters[n] for n in reversed(word))
        )

    def _word_of(self, expr: Expr, start: Expr | None = None) -> tuple[Word, Expr, Expr] | None:
        """The word, and the indices at its ends: 1 for a vector's, and None for a trace's."""
        is_sum = expr.func in self.atoms.sums and not self._is_moment(expr)
        body, inner = self.atoms.opened(expr) if is_sum else (expr, [])
        factors = []
        for base, exponent in (factor.as_base_exp() for factor in Mul.make_args(body)):
            if not exponent.is_Integer or not 0 < exponent < 3:
                return None
            factors += [base] * int(exponent)
        slots = [
            sorted((s for s in f.free_symbols if s in self.atoms.ranges), key=str) for f in factors
        ]
        used = [index for slot in slots for index in slot]
        outer = sorted({index for index in used if index not in inner}, key=str)
        if any(not 0 < len(slot) < 3 for slot in slots) or any(
            used.count(i) != 1 + (i in inner) for i in used
        ):
            return None
        ends = [*outer, *[S.One] * sum(len(slot) == 1 for slot in slots)]
        if start in ends:
            ends.insert(0, ends.pop(ends.index(start)))
        here = ends[0] if ends else inner[0]
        word: list[int] = []
        while factors:
            place = next(
                (
                    n
                    for n, slot in enumerate(slots)
                    if here in slot or (here == 1 and len(slot) == 1 and not word)
                ),
                None,
            )
            if place is None:
                return None
            after = next((index for index in slots.pop(place) if index != here), S.One)
            word.append(self._letter(factors.pop(place), here, after))
            here = after
        return (tuple(word), ends[0], here) if ends else (tuple(word), None, None)

    def _is_moment(self, atom: Expr) -> bool:
        return any(
            self.atoms.ranges[i][1] in self.atoms.outcomes
            for i in self.atoms.sums[atom.func].indices
        )

    def _entry(self, word: Word, row: Expr, column: Expr) -> Expr:
        if not word:
            return Delta(row, column)
        inner = [
            self.atoms.index(self.atoms.ranges[c]) if c != 1 else c
            for c in (self.letters[n].column for n in word[:-1])
        ]
        path = [row, *inner, column]
        factors = (
            self.letters[n].entry.xreplace(
                {
                    old: new
                    for old, new in zip(self.letters[n][1:], path[k:], strict=False)
                    if old != 1
                }
            )
            for k, n in enumerate(word)
        )
        return self.sums.total(Mul(*factors), *(index for index in inner if index != 1))

    def _rewritten(self, word: Word, row: Expr, column: Expr) -> Expr | None:
        forms = [word]
        if row is None:
            forms = [word[k:] + word[:k] for k in range(len(word))]
        elif row == column == 1:
            forms.append(self._transposed(word))
        results = {form: self._normal({form: S.One}) for form in forms}
        best = min(forms, key=lambda form: max(map(self._order, results[form]), default=(-1,)))
        if results[best] == {best: 1}:
            return None
        if row is None:
            row = column = self.atoms.index(self.atoms.ranges[self.letters[best[0]].row])
            return self.sums.total(
                Add(*(c * self._entry(w, row, row) for w, c in results[best].items())), row
            )
        return Add(*(c * self._entry(w, row, column) for w, c in results[best].items()))

    def _polynomial(self, expr: Expr, row: Expr, column: Expr) -> Polynomial | None:
        ends = [end for end in (row, column) if end != 1]
        found: Polynomial = {}
        for monomial in self.sums.monomials(expr, set(ends)):
            coefficient, chain = monomial.as_independent(*ends, as_Add=False)
            read = ((), row, column) if chain.func is Delta else self._word_of(chain, row)
            if read is None or read[1:] != (row, column):
                return None
            found[read[0]] = found.get(read[0], 0) + coefficient
        return found

    def _relations(self) -> list[Polynomial]:
        found = [p for equation in self._equations if (p := self._polynomial(*equation))]
        for function, (value, a, b) in self.atoms.inverses.items():
            letter = (
                self._letter(
                    function(
                        a, b, *sorted(value.free_symbols - {a, b}, key=sympy.default_sort_key)
                    ),
                    a,
                    b,
                ),
            )
            if matrix := self._polynomial(value, a, b):
                found.append({word + letter: c for word, c in matrix.items()} | {(): S.NegativeOne})
                found.append({letter + word: c for word, c in matrix.items()} | {(): S.NegativeOne})
        for number, (entry, *ends) in enumerate(list(self.letters)):
            if self.atoms.known(entry).is_orthogonal and 1 not in ends:
                flipped = self._transposed((number,))
                found += [
                    {word: S.One, (): S.NegativeOne}
                    for word in ((number, *flipped), (*flipped, number))
                ]
        return found + [
            {self._transposed(word): c for word, c in relation.items()} for relation in found
        ]

    def _order(self, word: Word) -> tuple[int, ...]:
        return (len(word), *word)

    def _normal(self, polynomial: Polynomial) -> Polynomial:
        waiting, done = dict(polynomial), {}
        while waiting:
            word = max(waiting, key=self._order)
            coefficient = waiting.pop(word)
            if not (
                coefficient := coefficient
                if coefficient.is_Atom
                else metered(sympy.cancel, coefficient)
            ):
                continue
            spans = ((s, e) for s in range(len(word)) for e in range(s + 1, len(word) + 1))
            if (
                span := next(
                    (span for span in spans if word[span[0] : span[1]] in self.rules), None
                )
            ) is None:
                done[word] = coefficient
                continue
            for middle, factor in self.rules[word[span[0] : span[1]]].items():
                new = word[: span[0]] + middle + word[span[1] :]
                waiting[new] = waiting.get(new, 0) + coefficient * factor
        return done

    def _complete(self) -> None:
        """Buchberger's algorithm, for words of bounded length."""
        state = len(self.atoms.inverses) + sum(
            self.atoms.known(letter.entry).is_orthogonal for letter in self.letters
        )
        if state == self._completed:
            return
        self._completed, waiting = state, self._relations()
        for added in count():
            if not waiting or added > 8 * _MAX_RULES or len(self.rules) > _MAX_RULES:
                return
            waiting.sort(key=lambda relation: -max(map(len, relation), default=0))
            relation = self._normal(waiting.pop())
            head = max(relation, key=self._order, default=())
            lead = relation.pop(head, S.Zero)
            # Without premises, an identity that holds where `lead` is not zero holds by continuity.
            if not head or (self._has_premises and lead.is_zero is not False):
                continue
            for other in [
                w for w in self.rules if any(w[k : k + len(head)] == head for k in range(len(w)))
            ]:
                waiting.append({w: -c for w, c in self.rules.pop(other).items()} | {other: S.One})
            self.rules[head] = {word: -c / lead for word, c in relation.items()}
            for other in self.rules:
                waiting += self._overlaps(head, other) + (
                    self._overlaps(other, head) if other != head else []
                )

    def _overlaps(self, left: Word, right: Word) -> list[Polynomial]:
        found = []
        for size in range(1, min(len(left), len(right))):
            if left[-size:] == right[:size] and len(left) + len(right) - size <= _MAX_LENGTH:
                gap = {word + right[size:]: c for word, c in self.rules[left].items()}
                for word, c in self.rules[right].items():
                    gap[left[:-size] + word] = gap.get(left[:-size] + word, 0) - c
                found.append(gap)
        return found
