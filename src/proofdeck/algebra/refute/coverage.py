"""Whether the points at which a claim held were any test of it.

Solving `Av = λv` may give v = 0 every time, and a premise on P(X = 7) is met without trying where
X is never 7.
"""

from proofdeck.algebra.core import terms
from proofdeck.algebra.core.degrees import degree
from proofdeck.algebra.core.goal import Goal
from proofdeck.algebra.core.terms import Op, Term
from proofdeck.algebra.refute.points import Point


class Coverage:
    def __init__(self, goal: Goal) -> None:
        equations = [p for p in terms.walk(*goal.premises) if (p.op, p.name) == (Op.COMPARE, "=")]
        sizes = {name for name, kind in goal.variables.items() if "size" in kind.properties}
        gaps = (terms.sub(*equation.args) for equation in equations)
        unknowns = ((gap, {n for n in gap.free - sizes if "#" not in n}) for gap in gaps)
        solved = set[str]().union(*(own for gap, own in unknowns if degree(gap, own) != 1))
        pinned = {
            side.name for equation in equations for side in equation.args if side.op == Op.VAR
        }
        # A lone unknown, as in x² = 0, may well have no other value.
        self._always_zero = set(solved & goal.claim.free - pinned) if len(solved) > 1 else set()
        self._always_one = sizes & goal.claim.free - pinned
        tied = frozenset[str]().union(*(equation.free for equation in equations))
        bounded = frozenset[str]().union(*(premise.free for premise in goal.premises)) - tied
        lists = (name for name in bounded & goal.claim.free if goal.variables[name].lengths)
        self._always_level = set(lists)
        self._always_zero |= {
            n for n in goal.claim.free - tied - bounded if not goal.variables[n].properties
        }
        self._seen: set[str] = set()
        cases = (part for part in terms.walk(*goal.premises) if part.op == Op.CASES)
        self._never_taken = {
            test for part in cases for test in part.args[1::2] if _is_a_value(test)
        }

    def note(self, point: Point) -> None:
        firsts: dict[str, object] = {}
        for (name, _), value in point.cells.items():
            self._seen.add(name)
            if firsts.setdefault(name, value) != value:
                self._always_level.discard(name)
            if value:
                self._always_zero.discard(name.removesuffix(" im"))
            if value != 1:
                self._always_one.discard(name)
        self._never_taken -= point.taken

    @property
    def is_full(self) -> bool:
        return not (
            self._always_zero & self._seen
            or self._always_one & self._seen
            or self._always_level
            or self._never_taken
        )


def _is_a_value(test: Term) -> bool:
    return (test.op, test.name) == (Op.COMPARE, "=") and test.args[0].op == Op.VAR
