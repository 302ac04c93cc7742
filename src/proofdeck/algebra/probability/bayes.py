"""Densities that `given` lines state one by one, and those that follow from them."""

from itertools import combinations

from proofdeck.algebra.context.densities import Signature, signature
from proofdeck.algebra.context.laws import as_density
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.errors import Unreadable
from proofdeck.algebra.core.goal import HIDDEN, INTEGER_DOMAINS, Variable
from proofdeck.algebra.core.terms import Op, Term, make
from proofdeck.algebra.elaborate.elaborator import Elaborator, Scope
from proofdeck.algebra.probability import laws
from proofdeck.algebra.syntax.tree import Node, Syntax, label


def has_table(elab: Elaborator, call: Syntax) -> bool:
    rule = elab.context.functions.get(label(call.args[0]))
    return rule is not None and rule.body.op == Node.TABLE


def from_table(elab: Elaborator, call: Syntax, scope: Scope) -> Term:
    head = label(call.args[0])
    rule = elab.context.functions[head]
    rows = {signature(row.args[0]): row.args[1] for row in rule.body.args}
    with elab.inside(head, rule.line, call.at):
        return _Table(elab, rows).density(signature(call), scope, call.at)


class _Table:
    def __init__(self, elab: Elaborator, rows: dict[Signature, Syntax]) -> None:
        self.elab, self.rows = elab, rows
        self.variables = frozenset[str]().union(*(inside for inside, _ in rows))

    def density(self, wanted: Signature, scope: Scope, at: int) -> Term:
        inside, given = wanted
        if wanted in self.rows and not self._is_open(self.rows[wanted]):
            return self.elab.term(self.rows[wanted], scope)
        conditions = frozenset[str]().union(*(own for _, own in self.rows))
        if not inside <= self.variables or not given <= self.variables | conditions:
            raise Unreadable("no `given` states this density, or those that it follows from", at)
        joint = self._joint(inside | given & self.variables, scope, at)
        return terms.div(joint, self._joint(given & self.variables, scope, at))

    def _is_open(self, body: Syntax) -> bool:
        """Whether it only repeats a rule, in terms of densities that no row states."""
        calls = (n for n in body.walk() if n.op == Node.CALL and has_table(self.elab, n))
        return any(signature(call) not in self.rows for call in calls)

    def _factors(self, names: frozenset[str], at: int) -> list[Signature]:
        """The rows whose product is the density of these variables and of all that they rest on."""
        found: list[Signature] = []
        usable = [row for row in self.rows if not self._is_open(self.rows[row])]
        waiting = set(names)
        while waiting:
            name, covered = min(waiting), set[str]().union(*(row[0] for row in found))
            options = (r for r in usable if name in r[0] and not r[0] & covered)
            # The row for a variable is the first that does not close a circle.
            row = next(
                (r for r in options if not any(f[0] & r[1] and f[1] & r[0] for f in found)), None
            )
            if row is None:
                raise Unreadable(f"no `given` states the density of `{name}`", at)
            found.append(row)
            waiting = (waiting | row[1] & self.variables) - covered - row[0]
        return found

    def _joint(self, names: frozenset[str], scope: Scope, at: int) -> Term:
        elab, factors = self.elab, self._factors(names, at)
        for one, other in combinations(factors, 2):
            if not (one[0] & other[1] or one[1] & other[0]) and not elab.context.independences:
                message = (
                    f"nothing says how `{min(one[0])}` and `{min(other[0])}` depend on each other"
                )
                elab.unread.append(Unreadable(message, at, "state their joint density"))
        hidden = sorted(set[str]().union(*(row[0] for row in factors)) - names)
        plain = [elab.term(Syntax(Node.NAME, text=name), {}) for name in hidden]
        is_proportion = any(token.text == r"\propto" for token in elab.context.formula)
        if hidden and is_proportion and names.isdisjoint(scope):
            elab.variables[name := f"{HIDDEN}evidence of {sorted(names)}"] = Variable("positive")
            return make(Op.VAR, name=name)
        if hidden[1:] or any(value.shape for value in plain):
            raise Unreadable(f"an integral over `{hidden[-1]}` is beyond the checker", at)
        inner = {**scope, **{name: elab.shapes.fresh(name) for name in hidden}}
        whole = terms.mul(*(elab.term(self.rows[row], inner) for row in factors))
        if not hidden:
            return whole
        x = inner[hidden[0]]
        assert isinstance(x, Term)
        own = next(self.rows[row] for row in factors if hidden[0] in row[0])
        if found := as_density(elab.context, own):
            return laws.law_from(elab, found[1], scope).over_support(whole, x)
        domain = elab.variables[plain[0].name].domain
        if domain not in laws.ENDS and hidden[0] not in elab.context.declared:
            hint = f"declare it, as in `let {hidden[0]} : positive`"
            raise Unreadable(f"nothing says which values `{hidden[0]}` takes", at, hint)
        ends = laws.ENDS.get(domain, (terms.neg(terms.INFINITY), terms.INFINITY))
        return make(Op.SUM if domain in INTEGER_DOMAINS else Op.INTEGRAL, whole, x, *ends)
