"""Reads what the subscript of an expectation averages over."""

from proofdeck.algebra.context.densities import DENSITY_LETTERS, capital_of, is_density_call
from proofdeck.algebra.context.laws import read_law
from proofdeck.algebra.context.types import Type
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.terms import ONE, Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import densities, laws
from proofdeck.algebra.probability.evidence import (
    variable_for,
)
from proofdeck.algebra.probability.means import loose_in, random_in
from proofdeck.algebra.probability.measures import (
    Mean,
    is_about_chance,
    mean_under,
    measure_named,
    sides_of,
    sources,
)
from proofdeck.algebra.probability.scalars import Law
from proofdeck.algebra.probability.vectors import VectorLaw
from proofdeck.algebra.syntax.tree import NOTHING, Node, Syntax, label, names_in, stem

# The mean, and the scope in which to read what it is taken of.
Average = tuple[Mean, Scope]


def average_for(elab: Elaborator, head: Syntax, body: Syntax, scope: Scope) -> Average:
    if head.op != Node.SUB:
        return mean_under(elab, scope), scope
    script = head.args[1]
    if script == NOTHING and (call := _as_density(elab, head.text)):
        return under_density(elab, call, scope)
    has_tilde = (script.op, script.text) == (Node.CHAIN, r"\sim")
    if script.op == Node.LIST and script.args[-1].text == r"\sim":  # x, y ~ p
        first, source = script.args[-1].args
        names, has_tilde = [*script.args[:-1], first], True
    else:
        names, source = (
            (list(script.args[0].bare().items()), script.args[1]) if has_tilde else ([], script)
        )
    if stated := read_law(elab.context, source, has_tilde):
        names = names or _variable_of(elab, source, body)
        return _under_law(elab, laws.law_from(elab, stated, scope), names, scope)
    letter = source.args[0] if source.op == Node.CALL else source
    if has_tilde or (stem(letter) in DENSITY_LETTERS and label(source) != r"\pi"):
        call = source if source.op == Node.CALL else _call_of(elab, letter, names, body)
        if call is None:
            return mean_under(elab, scope, measure_named(elab, letter)), scope
        return under_density(elab, call, scope)
    return _over_variables(elab, head, scope)


def _as_density(elab: Elaborator, text: str) -> Syntax | None:
    """p(x | y), of the subscript `x | y`."""
    sides = text.replace(r"\mid", "|").split("|")
    parts = [tuple(Syntax(Node.NAME, text=name) for name in side.split(",")) for side in sides]
    if len(parts) != 2 or not all(is_about_chance(elab, n) for side in parts for n in side):
        raise Unreadable("cannot tell what this subscript averages over")
    return Syntax(Node.CALL, (Syntax(Node.NAME, text="p"), *(Syntax(Node.LIST, p) for p in parts)))


def _variable_of(elab: Elaborator, source: Syntax, body: Syntax) -> list[Syntax]:
    head = source.args[0] if source.op == Node.CALL else source
    if rule := elab.context.functions.get(label(head)):
        return [Syntax(Node.NAME, text=rule.parameters[0])]
    if source.op == Node.CALL and source.args[2] != NOTHING:
        return [source.args[1]]
    names = sorted(filter(elab.context.is_random, elab.context.reach([body])[0]))
    return [Syntax(Node.NAME, text=name) for name in names]


def _under_law(elab: Elaborator, law: Law, names: list[Syntax], scope: Scope) -> Average:
    if len(names) != 1 or not label(names[0]):
        raise Unreadable("cannot tell which symbol has this distribution", 0, r"write `x \sim …`")
    x = elab.shapes.fresh("x", (law.size, ONE) if isinstance(law, VectorLaw) else ())
    laws.require(elab, law)
    return lambda body: law.expectation(body, x), {**scope, label(names[0]): x}


def _call_of(elab: Elaborator, letter: Syntax, names: list[Syntax], body: Syntax) -> Syntax | None:
    """The q(z | x) that a bare q stands for, or None if it averages over all that is random."""
    is_used = {label(name) for name in names}
    calls = [n for n in elab.nodes if is_density_call(n) and stem(n.args[0]) == stem(letter)]
    calls = [c for c in calls if letter.op == Node.NAME or c.args[0] == letter]
    if names:
        calls = [c for c in calls if set(map(label, sides_of(elab, c)[0])) == is_used]
    if len(found := list(dict.fromkeys(calls))) == 1 and (names or stem(letter) in "qQ"):
        return found[0]
    if names:
        head = letter if stem(letter) in DENSITY_LETTERS else Syntax(Node.NAME, text="p")
        has_other = any(is_density_call(n) and stem(n.args[0]) != "f" for n in elab.nodes)
        if head is not letter and (has_other or len(set(sources(elab))) > 1):
            raise Unreadable(f"nothing says what `{label(letter)}` is", letter.at)
        return Syntax(Node.CALL, (head, Syntax(Node.LIST, tuple(names)), NOTHING), at=letter.at)
    if is_about_chance(elab, body):
        return None
    if len(found) == 1:
        return found[0]
    raise Unreadable(
        f"cannot tell what `{label(letter)}` is the density of", letter.at, "add its arguments"
    )


def under_density(elab: Elaborator, call: Syntax, scope: Scope) -> Average:
    """The sum or integral, over all values of its variables, of the density times the body."""
    inner, values, context = dict(scope), [], elab.context
    for item in sides_of(elab, call)[0]:
        if not (name := label(item)):
            raise Unreadable("cannot tell what this subscript averages over", item.at)
        kind = context.types.get(name) or context.types.get(capital_of(name), Type())
        values.append(x := elab.shapes.fresh(name, tuple(map(elab.size, kind.shape))))
        twins = (capital_of(name), name.lower() if len(name) == 1 else name)
        inner |= dict.fromkeys(
            (name, *twins) if context.is_random(capital_of(name)) else (name,), x
        )
    weight = (
        densities.density(elab, call, inner, is_known=True)
        if context.is_free(call.args[0])
        else None
    )
    if weight is None:
        raise Unreadable(
            "cannot tell over which values this density runs", call.at, "write the sum"
        )
    if weight.op == Op.EXPECT and not weight.name and len(values) == 1:
        variable = weight.args[0].args[0]
        if variable.op == Op.RANDOM and variable.name in context.laws and not variable.args:
            law = laws.law_of(elab, variable.name)
            if not random_in(*law.all_parameters):
                laws.require(elab, law)
                return lambda body: law.expectation(body, values[0]), inner

    def mean(body: Term) -> Term:
        body = terms.mul(weight, body)
        for x in reversed(values):
            body = make(Op.OUTCOMES, body, x, name="mean", shape=body.shape)
        return body

    return mean, inner


def _over_variables(elab: Elaborator, head: Syntax, scope: Scope) -> Average:
    """E_X and E_{x,y}; or E_θ and E_D, whose subscript only names the distribution."""
    inner, covered = dict(scope), set[str]()
    for name in sorted(names_in(head.args[1])):
        if (variable := variable_for(elab, Syntax(Node.NAME, text=name), {})) is not None:
            covered.update(random_in(variable))
            inner[name] = variable
    others = {s for s in sources(elab) if s != NOTHING and not is_about_chance(elab, s)}
    is_own = not covered and len(others) > 1
    if not covered and NOTHING in sources(elab) and head.text != r"\theta":
        is_own = True
        elab.doubt(f"nothing says which distribution `{head.text}` is", head.at, "leave it out")
    plain = mean_under(elab, scope, head.text if is_own else "")
    is_whole = not covered and (label(head.args[1]) == r"\theta" or len(elab.random_names()) < 2)

    def mean(body: Term) -> Term:
        if not is_whole and not covered.issuperset(loose_in(body)):
            hint = r"write a conditional expectation, `E[X \mid Y]`"
            raise Unreadable("cannot tell what this subscript averages over", head.at, hint)
        return plain(body)

    return mean, inner
