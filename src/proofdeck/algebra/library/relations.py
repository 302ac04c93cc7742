"""The relations. Their usual spelling is their name."""

from typing import NamedTuple

from proofdeck.algebra.library.spellings import by_spelling


class Relation(NamedTuple):
    spellings: str = ""  # the others
    signs: tuple[int, ...] = ()  # of left − right, where it holds; empty if it is no comparison
    sympy: str = ""
    definiteness: bool = False  # whether the signs are those of a quadratic form

    @property
    def direction(self) -> int:
        """1 if the left side is the greater, −1 if the right is, and 0 if it is no order."""
        return sum(self.signs)

    @property
    def is_strict(self) -> bool:
        return 0 not in self.signs


RELATIONS = {
    "=": Relation(r"\equiv \coloneqq \coloneq \triangleq \doteq \eqqcolon", (0,), "Eq"),
    r"\ne": Relation(r"\neq", (-1, 1), "Ne"),
    "<": Relation(r"\lt \ngeq", (-1,), "Lt"),
    ">": Relation(r"\gt \nleq", (1,), "Gt"),
    r"\le": Relation(r"\leq \leqslant \leqq \ngtr", (-1, 0), "Le"),
    r"\ge": Relation(r"\geq \geqslant \geqq \nless", (0, 1), "Ge"),
    r"\succ": Relation("", (1,), definiteness=True),
    r"\succeq": Relation(r"\succcurlyeq", (0, 1), definiteness=True),
    r"\prec": Relation("", (-1,), definiteness=True),
    r"\preceq": Relation(r"\preccurlyeq", (-1, 0), definiteness=True),
    r"\approx": Relation(r"\approxeq \simeq \thickapprox \cong"),
    r"\propto": Relation(r"\varpropto"),
    r"\sim": Relation(r"\thicksim"),
    r"\to": Relation(r"\rightarrow \longrightarrow \uparrow \downarrow \searrow \nearrow"),
    r"\leftrightarrow": Relation(r"\longleftrightarrow"),
    r"\perp": Relation(r"\bot"),
} | {
    "\\" + name: Relation()
    for name in """asymp ll gg lesssim gtrsim in notin ni subset subseteq subsetneq supset
    supseteq supsetneq nsubseteq parallel leftarrow gets mapsto longmapsto models vdash
    nsim ncong nmid""".split()
}
SPELLINGS = by_spelling({name: f"{name} {r.spellings}" for name, r in RELATIONS.items()})
COMPARISONS = {name for name, relation in RELATIONS.items() if relation.signs}
DEFINITENESS = {name for name in COMPARISONS if RELATIONS[name].definiteness}
ORDERS = {name for name in COMPARISONS - DEFINITENESS if RELATIONS[name].direction}
_BY_SIGNS = {frozenset(RELATIONS[name].signs): name for name in COMPARISONS - DEFINITENESS}
FLIPPED = {name: _BY_SIGNS[frozenset(-sign for sign in signs)] for signs, name in _BY_SIGNS.items()}
NEGATIONS = {name: _BY_SIGNS[frozenset({-1, 0, 1}) - signs] for signs, name in _BY_SIGNS.items()}


NEGATIONS.update({r"\in": r"\notin"})
