"""Makes a law of a distribution as it is written, or of the one that a variable is given."""

from proofdeck.algebra.context.laws import Stated, listed_family, read_law, unnamed_letter
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, INTEGER_DOMAINS, Variable
from proofdeck.algebra.core.terms import ONE, ZERO, Op, Term, make
from proofdeck.algebra.elaborate import symbols
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.library.distributions import DISTRIBUTIONS, MULTIVARIATES, VARIANTS
from proofdeck.algebra.probability.means import Product
from proofdeck.algebra.probability.scalars import (
    CONSTANTS,
    Formula,
    Law,
    Moved,
    Table,
    Weighted,
    syntax_of,
)
from proofdeck.algebra.probability.solving import bounds_on
from proofdeck.algebra.probability.vectors import (
    Categorical,
    Dirichlet,
    Gaussian,
    Multinomial,
    VectorLaw,
)
from proofdeck.algebra.syntax.tree import Node, Syntax, label

# Stands for the i of `X_i \sim N(m_i, 1)` in the law of a sequence.
MEMBER = make(Op.BOUND, name="i#member")
UNNAMED = "any"
ENDS = {"probability": (ZERO, ONE), "natural": (ONE, terms.INFINITY)} | dict.fromkeys(
    ("positive", "nonnegative", "count"), (ZERO, terms.INFINITY)
)


def law_from(elab: Elaborator, stated: Stated, scope: Scope, is_vector: bool = False) -> Law:
    name, arguments = stated
    if name in MULTIVARIATES:
        values = (
            *(elab.term(a, scope) for a in arguments[:-1]),
            vector(elab, arguments[-1], scope),
        )
        if not values[-1].shape:
            raise Unreadable("this distribution takes a vector", arguments[-1].at, "declare it")
        if name == "categorical" and not is_vector:
            index = elab.shapes.fresh("k")
            return Categorical(
                elab, name, (index, terms.entry(values[0], index), index, values[0].rows)
            )
        if name == "dirichlet":
            return Dirichlet(elab, name, values)
        return Multinomial(elab, "multinomial", (ONE, *values)[-2:])
    values = tuple(elab.term(argument, scope) for argument in arguments)
    if name == "normal" and any(value.shape for value in values):
        if not values[1].shape:
            hint = r"add `\mathbf{I}`"
            raise Unreadable("the covariance of a vector must be a matrix", arguments[1].at, hint)
        elab.shapes.square(values[1], arguments[1].at, "the place of a covariance")
        elab.shapes.same(values[0].rows, values[1].rows)
        mean = terms.zeros((values[1].rows, ONE)) if terms.is_zero(values[0]) else values[0]
        return Gaussian(elab, name, (mean, values[1]))
    if any(value.shape for value in values):
        raise Unreadable(f"the {name} distribution of a vector is beyond the checker")
    if not (variant := VARIANTS.get(name)):
        return Law(elab, name, values)
    own = CONSTANTS | dict(zip(variant.parameters, values, strict=True))
    shift, scale, *inner = (
        elab.term(syntax_of(tex), own) for tex in (variant.shift, variant.scale, *variant.arguments)
    )
    base = Law(elab, variant.base, tuple(inner))
    return base if (shift, scale) == (ZERO, ONE) else Moved(elab, name, (shift, scale), base)


def vector(elab: Elaborator, node: Syntax, scope: Scope) -> Term:
    """Also of the bare name of a sequence, and of `a_1, …, a_K`."""
    items, name, last = node.bare().items(), label(node), None
    if listed := listed_family(items):
        name, last = listed
    elif name not in scope and (lengths := elab.context.types.get(name, Type()).lengths):
        last = lengths[0]
    if last is None:
        return elab.shapes.matrix([[elab.term(item, scope)] for item in items], node.at)
    base = Syntax(Node.NAME, text=name, at=node.at)

    def member(i: Term, j: Term) -> Term:
        return elab.shapes.scalar(symbols.member(elab, base, (i,), scope), node.at, "a member")

    return elab.shapes.build((elab.size(last), ONE), member)


def stated_law(elab: Elaborator, node: Syntax, scope: Scope | None = None, owner: str = "") -> Law:
    """The law on the right of `X \\sim`."""
    context, scope = elab.context, scope or {}
    kind = context.types.get(owner, Type())
    if node.op == Node.TABLE:
        cells = (cell for row in node.args for cell in (row.args[0].args[1].args[1], row.args[1]))
        return Table(elab, "table", tuple(elab.scalar(cell, {}, "this") for cell in cells))
    if node.op == Node.EVALUATE:
        return _by_formula(elab, node, kind, scope)
    if stated := read_law(context, node):
        law = law_from(elab, stated, scope, bool(kind.shape))
        if kind.shape and isinstance(law, VectorLaw):
            law.fitted(make(Op.VAR, shape=tuple(map(elab.size, kind.shape))))
            return law.mapped(lambda part: elab.shapes.settled(part, law.size))
        return law
    if letter := unnamed_letter(context, node):
        is_own = node.op == Node.SUB and label(node.args[1]) in scope
        return _any_law(elab, letter, kind, is_own)
    hint = "the known ones are " + ", ".join((*DISTRIBUTIONS, "chi-squared", *MULTIVARIATES))
    raise Unreadable("this is not a known distribution with its parameters", node.at, hint)


def _by_formula(elab: Elaborator, node: Syntax, kind: Type, scope: Scope) -> Law:
    """Its arguments are the formula, the variable, and the conditions on that."""
    body, variable, conditions = node.args
    x = elab.shapes.fresh("x")
    inner = {**scope, label(variable): x}
    is_mass = node.text == "mass" or kind.domain in INTEGER_DOMAINS
    first, last = ENDS.get(
        kind.domain, (ZERO if is_mass else terms.neg(terms.INFINITY), terms.INFINITY)
    )
    density = elab.scalar(body, inner, "a density")
    tests = [*terms.conjuncts(elab.condition(conditions, inner)), *Product.of(density).tests]
    for test in tests:
        for sign, value in bounds_on(elab, test, x) or ():
            value = terms.add(value, terms.number({">": 1, "<": -1}.get(sign, 0) * is_mass))
            first, last = (value, last) if sign in (">", r"\ge") else (first, value)
    if node.text == "cumulative":
        t = elab.shapes.fresh("t")
        density = make(Op.DERIVATIVE, terms.substitute(density, {x.name: t}), t, x, ONE)
    return Formula(elab, "mass" if is_mass else "density", (density, x, first, last))


def _any_law(elab: Elaborator, letter: str, kind: Type, is_own: bool) -> Law:
    """With `is_own`, each member of a sequence has another."""
    if kind.shape:
        raise Unreadable("vectors with a distribution that is not named are beyond the checker")
    size = make(Op.VAR, name=f"{HIDDEN}outcomes of {letter}")
    elab.variables[size.name] = Variable("natural", properties=frozenset({"size", "outcomes"}))
    index, lengths = elab.shapes.fresh("ω"), (None,) * is_own + (size,)
    values, weights = f"the values of {letter}", f"the weights of {letter}"
    elab.variables[values] = Variable(
        kind.domain,
        lengths=lengths,
        properties=frozenset({"outcome"}),
        choices=tuple(elab.term(choice, {}) for choice in kind.choices),
    )
    elab.variables[weights] = Variable(
        "nonnegative", lengths=lengths, properties=frozenset({"weights", "1 axes"})
    )
    value, weight = (make(Op.VAR, *[MEMBER] * is_own, index, name=n) for n in (values, weights))
    return Weighted(elab, UNNAMED, (value, weight, index, size))


def law_of(elab: Elaborator, name: str, scope: Scope | None = None) -> Law:
    """That of a variable, or of the member MEMBER of a sequence."""
    context = elab.context
    own = {context.law_indices[name]: MEMBER} if name in context.law_indices else {}
    return stated_law(elab, context.laws[name].condition, {**(scope or {}), **own}, name)


def at_member(law: Law, index: Term) -> Law:
    return law.mapped(lambda part: terms.substitute(part, {MEMBER.name: index}))


def depends_on(elab: Elaborator, name: str) -> set[str]:
    """The symbols in a variable's distribution, and in those of its random parameters."""
    found, waiting = set[str](), [name]
    while waiting:
        if (current := waiting.pop()) in elab.context.laws:
            own = set[str]().union(*(p.free for p in law_of(elab, current).all_parameters))
            waiting += own - found
            found |= own
    return {symbol for symbol in found if symbol in elab.variables}


def domain_of(law: Law) -> str:
    """The narrowest kind of number that holds its values, but for the ends of an interval."""
    if isinstance(law, VectorLaw):
        return "count" if law.is_discrete else "positive" if isinstance(law, Dirichlet) else "real"
    if isinstance(law, Table):
        return "natural" if isinstance(law, Categorical) else "real"
    first, last = law.ends()
    if law.is_discrete:
        return {ZERO: "count", ONE: "natural"}.get(first, "integer")
    return "real" if first is not ZERO else "probability" if last is ONE else "positive"


def require(elab: Elaborator, law: Law) -> None:
    """Makes premises of the conditions on its parameters, where those are free symbols."""
    for condition in terms.conjuncts(law.requirement()):
        is_free = not any("#" in name for name in condition.free)
        if is_free and not any(part.op == Op.RANDOM for part in terms.walk(condition)):
            elab.requirements.append(condition)
