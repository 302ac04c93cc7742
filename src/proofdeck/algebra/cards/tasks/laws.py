"""Puts a question's quantities into a law that it names: by their letters, words or units."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from proofdeck.algebra.cards.reading.facts import Fact, definition
from proofdeck.algebra.cards.reading.names import has_any, has_decimals, symbols_in
from proofdeck.algebra.cards.reading.notation import read_formulas
from proofdeck.algebra.cards.reading.quantities import System, dimension_of
from proofdeck.algebra.cards.tasks.goals import Attempt, Goal, Value, by_substitution
from proofdeck.algebra.cards.tasks.question import Part, Question
from proofdeck.algebra.cards.tasks.zeros import is_near
from proofdeck.algebra.definitions.naming import called
from proofdeck.algebra.definitions.questions import mentions
from proofdeck.algebra.definitions.spelling import symbol_name, words
from proofdeck.algebra.library.definitions import Definition, Role, definitions
from proofdeck.algebra.library.tasks import Task
from proofdeck.algebra.syntax.statements import chain_of
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens
from proofdeck.algebra.syntax.writing import fill, rewritten

LAW = "law"  # the method of each such task
_NEAR = 3  # words before a number that may say what it is
_MAX_BINDINGS = 24

_Binding = dict[str, Part]  # by role


def goals_by_law(question: Question) -> list[list[Goal]]:
    """For each law that the card names and whose letters the question fills, its readings."""
    if not question.numbers:
        return []
    reading = question.reading
    named = [law for name in reading.card.said("is") for law in called(name)]
    named = named or [law for law, _ in mentions(reading.question_text)]
    families = ([law, *(definitions()[name] for name in law.includes)] for law in named)
    found = ([goal for law in laws for goal in _goals(question, law)] for laws in families)
    return list(filter(None, found))


def _goals(question: Question, law: Definition) -> Iterator[Goal]:
    task = Task(law.name, "", law.forms, LAW)
    for form in law.forms:
        tokens = _read(question, law, form)
        letters = {symbol_name(one) for one in symbols_in(tokens)}
        roles = [role for role in law.roles.values() if symbol_name(role.symbol) in letters]
        if not roles or has_any(tokens, r"\sum", r"\prod") or any(role.axes for role in roles):
            continue
        for binding in _bindings(question, law, roles, tokens):
            used = frozenset().union(*(part.used for part in binding.values()))
            facts = _facts(question, law, binding)
            yield Goal(question, task, "#law", {"law": tokens}, used, facts)


def _read(question: Question, law: Definition, tex: str) -> Tokens:
    """A role before a bracket is a factor."""
    (tokens,) = read_formulas([tex], question.reading.quantities, law.roles)

    def with_dots(row: Tokens) -> Iterator[Token]:
        for before, token in pairwise((Token(Tok.END), *row)):
            yield from fill(r"\cdot") if before.text in law.roles and token.text == "()" else ()
            yield token

    return rewritten(tokens, lambda row: tuple(with_dots(row)))


def _facts(question: Question, law: Definition, binding: _Binding) -> tuple[Fact, ...]:
    return tuple(definition(_read(question, law, r), part.tokens) for r, part in binding.items())


def _bindings(
    question: Question, law: Definition, roles: list[Role], form: Tokens
) -> list[_Binding]:
    """None if two quantities could change places, to another result."""
    engine, options = (
        question.engine,
        {role.symbol: _fitting(question, law, role) for role in roles},
    )
    found = []
    for parts in islice(product(*options.values()), _MAX_BINDINGS):
        stated = [part for part in parts if part.used]
        binding = dict(zip(options, parts, strict=True))
        facts = _facts(question, law, binding)
        conditions = (chain_of(_read(question, law, tex)) for tex in law.given)
        if (
            stated
            and len({*stated}) == len(stated)
            and all(engine.holds(c, facts) for c in conditions)
        ):
            found.append((binding, [p for p in parts if not p.used], engine.number(form, facts)))
    is_ambiguous = any(
        value is None or (constants == others and not is_near(value, other or 0))
        for (_, constants, value), (_, others, other) in product(found, repeat=2)
    )
    return [] if is_ambiguous else [binding for binding, _, _ in found]


def _fitting(question: Question, law: Definition, role: Role) -> list[Part]:
    """A quantity of another dimension fits no role, whatever it is called."""
    quantities, prose = question.reading.quantities, question.reading.prose
    wanted = dimension_of(role.unit)
    sizes = {part: quantities.dimension(part.tokens) for part in question.numbers}
    parts = [part for part, size in sizes.items() if size in (wanted, None)]

    def is_described(part: Part) -> bool:
        before = (word.text for item in part.used for word in prose.before(item.passage)[:_NEAR])
        return not {*words(" ".join(before))}.isdisjoint(words(role.words))

    letters = set(map(symbol_name, f"{role.symbol} {role.letters}".split()))
    found = (
        [part for part in parts if part.name and symbol_name(part.name) in letters]
        or [part for part in parts if is_described(part)]
        or [part for part in parts if wanted and sizes[part]]
    )
    constants = (_read(question, law, rf"{x}\,\mathrm{{{role.unit}}}") for x in role.values)
    if role.unit == "K":  # a law takes a temperature from absolute zero
        kelvin = _read(question, law, r"1\,\mathrm{K}")
        absolute = ((part, quantities.in_system(part.tokens, System.ABSOLUTE)) for part in found)
        found = [part._replace(tokens=fill(r"#x \cdot #K", x=x, K=kelvin)) for part, x in absolute]
    return found or [Part(tokens) for tokens in constants]


def by_law(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    """A result in a unit of another dimension answers something else, unless its number fits."""
    measured = [v._replace(sign=r"\approx") if has_decimals(v.tokens) else v for v in values]
    attempt = by_substitution(goal, measured, brief)
    if not attempt or not goal.question.reading.is_closed(values[0].tokens):
        return None
    size = goal.question.reading.quantities.dimension(values[0].tokens)
    is_other = size is not None and size != dimension_of(definitions()[goal.task.name].unit)
    if is_other and attempt.result.reason != "dimensions":
        return None
    message = f"by the {goal.task.name}, `{goal.question.reading.shown(goal.slots['law'])}`, "
    result = attempt.result._replace(message=message + attempt.result.message)
    return attempt._replace(result=result, cases=(goal.facts,))
