"""Judges the stated solutions of equations, systems, differential equations and recurrences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofdeck.algebra.cards.answers import answers_in, expression_in
from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.facts import Fact, definition, premise
from proofdeck.algebra.cards.inequalities import judge_range
from proofdeck.algebra.cards.names import is_number, listed, name_of, symbols_in
from proofdeck.algebra.cards.prose import any_of
from proofdeck.algebra.cards.questions import Question, Task
from proofdeck.algebra.cards.reading import NAMING, Reading
from proofdeck.algebra.cards.relations import combined
from proofdeck.algebra.cards.trials import is_verified, judged
from proofdeck.algebra.cards.writing import bracketed, related, rewritten, tex_of, tokens_of
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import Chain, chain_of, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, tokenize, walk

_ZERO = (Token(Tok.NUMBER, "0"),)
_CONSTANTS = {"e", r"\pi", "i", "d"}
_ARBITRARY = re.compile(r"[A-DK]|[cCAkK]_\d|c|\\(?:var)?phi|\\delta")
_PERIODIC = {"sin", "cos", "tan", "cot", "sec", "csc"}
_JUST_ONE = re.compile(r"\b(?:an?|one|the) (?:\w+ )?(?:root|solution|zero)\b(?! set)|\bwhich\b")
_SIFTS = any_of(r"check\w*|candidates?|squaring|leaves|valid|only|domain|spurious|but|exclud\w+")
_SELECTS = any_of(
    r"positive|negative|principal|physical\w*|tak\w+|choos\w+|keep\w*|only|e\.g|example|one of"
)


class Value(NamedTuple):
    number: int  # of its passage
    tokens: Tokens
    is_exact: bool


def judge_solution(reading: Reading, question: Question, part: int) -> dict[int, Ruling]:
    """A ruling for each passage that states a solution."""
    problem = _problem(reading, question)
    if not problem:
        return {}
    if function := _unknown_function(problem):
        return _judge_function(reading, problem, function, part)
    if all(relation.text in ORDERS for chain in problem for relation in chain.relations):
        return judge_range(reading, problem, part)
    return _judge_values(reading, question, problem, part)


def _problem(reading: Reading, question: Question) -> list[Chain]:
    """The question's relations. An expression whose roots are wanted is set to zero."""
    stated = [chain for _, chain in reading.chains(QUESTION) if all(chain.sides)]
    subject = question.subjects[0] if question.subjects else None
    if (
        subject is None
        and question.operation.task == Task.SOLVE
        and not re.search("root|zero", reading.prose.parts[QUESTION])
    ):
        return stated
    body = expression_in(reading.formulas[subject]) if subject is not None else ()
    fact = (
        reading.definition_of(name_of(body))
        if body
        else next((f for f in reading.facts if f.name and subject in (None, f.source)), None)
    )
    body = fact.value if fact else body
    if question.operation.task == Task.EIGENVALUES:
        is_matrix = any(token.kind == Tok.TABLE for token in walk(body))
        return (
            [related(tokenize(rf"\det({tex_of(body)} - \lambda I)"), "=", _ZERO)]
            if is_matrix
            else []
        )
    if body and not name_of(body) and re.search("root|zero", reading.prose.parts[QUESTION]):
        return [
            related(body, "=", _ZERO),
            *(
                chain
                for chain in stated
                if not reading.defined_by(chain) or not symbols_in(chain.sides[-1])
            ),
        ]
    return stated


def _facts_beside(reading: Reading, unknowns: set[str]) -> list[Fact]:
    """Those that say nothing of the unknowns."""
    return [
        f
        for f in reading.facts
        if f.kind
        or unknowns.isdisjoint(
            {s.partition("_")[0] for s in symbols_in(f.tokens)} | symbols_in(f.tokens)
        )
        or (f.name and f.subject[-1].kind == Tok.GROUP and f.subject[0].text not in unknowns)
    ]


def _judge_values(
    reading: Reading, question: Question, problem: list[Chain], part: int
) -> dict[int, Ruling]:
    given = {
        f.name
        for f in reading.facts
        if f.is_value and f.source in reading.card.numbers_in(QUESTION)
    }
    letters = frozenset[str]().union(
        *(
            symbols_in(
                reading.trials.reach(
                    tokens_of(c), [f for f in reading.facts if f.subject[-1].kind == Tok.GROUP]
                )
            )
            for c in problem
        )
    )
    letters -= {
        *given,
        *_CONSTANTS,
        "I",
        *reading.quantities.units,
        *(f.name for f in reading.facts if f.subject[-1].kind == Tok.GROUP),
    }
    asked = question.details.get("variable") or ""
    wanted = [name_of(reading.formulas[int(asked[1:])])] if asked else sorted(letters)
    values = _stated_values(reading, part, letters, wanted)
    if len({len(found) for found in values.values()}) != 1:
        return {}
    equations = [
        c
        for c in problem
        if c.relations[0].text == "=" and not symbols_in(tokens_of(c)).isdisjoint(values)
    ]
    equations = [
        c.between(n, n + 1)
        for c in equations
        for n in range(len(c.relations))
        if not (
            c.sides[n][-1].kind == Tok.GROUP
            and reading.defined_by(c)
            and len(problem) > 1
            and symbols_in(c.sides[n + 1])
        )
    ]
    if not equations or (
        len(equations) > 1 and not letters <= {*values} and len(values) < len(equations)
    ):
        return {}
    facts = _facts_beside(reading, {*values})
    is_sure = not reading.prose.has_other_arithmetic and not any(
        map(reading.prose.is_denied, reading.card.numbers_in(part))
    )
    rulings: dict[int, list[Ruling]] = {}
    for solution in zip(*values.values(), strict=True):
        point = dict(zip(values, solution, strict=True))
        used = frozenset[str]().union(*(symbols_in(value.tokens) for value in solution))
        is_determined = letters <= {*values} or bool(used & letters)
        ruling = combined(
            [_satisfies(reading, equation, point, facts, used - letters) for equation in equations]
        )
        if ruling.result.verdict == "refuted" and not (
            is_sure
            and is_determined
            and used - letters <= {*_CONSTANTS, *"knm", *reading.quantities.units}
        ):
            ruling = ruling._replace(
                result=ruling.result._replace(verdict="undecided"), is_open=True
            )
        for value in solution[-1:] if ruling.result.verdict == "refuted" else solution:
            rulings.setdefault(value.number, []).append(ruling)
    is_mixed = any(is_verified(one.result) for some in rulings.values() for one in some)
    if is_mixed and _SIFTS.search(reading.prose.parts[part]):  # some were only candidates
        rulings = {n: some for n, some in rulings.items() if is_verified(combined(some).result)}
    found = {number: combined(some) for number, some in rulings.items()}
    if (
        is_sure
        and letters == {*values}
        and len(values) == 1
        and all(is_verified(r.result) for r in found.values())
    ):
        ((unknown, roots),) = values.items()
        if missing := _missing(reading, question, problem, unknown, roots, facts):
            found[roots[-1].number] = found[roots[-1].number]._replace(result=missing)
    return found


def _stated_values(
    reading: Reading, part: int, letters: frozenset[str], wanted: list[str]
) -> dict[str, list[Value]]:
    """From `x = 2`, `x_{1,2} = ±3`, `x ∈ {2, 5}`, `(x, y) = (2, 3)`, or the numbers alone."""
    values: dict[str, list[Value]] = {}
    numbers, names = reading.card.numbers_in(part), wanted
    for number in numbers:
        before = reading.prose.before(number)
        if reading.card.passages[number].exemption == "ignore":
            return {}
        if not re.fullmatch(
            r"\W*(?:or|and|they are|it is)?\W*|.*multiplicity.*\b(?:and|,) ?", before
        ):
            names = []
        for piece in _pieces(reading.formulas[number]):
            chain = chain_of(piece)
            if chain.relations:
                signs = {relation.text for relation in chain.relations}
                subjects = [_unknown_in(side, letters) for side in _items(chain.sides[0], "()")]
                names = subjects if all(subjects) and signs <= {*NAMING, r"\in"} else []
            exact = len(list(_leading_equals(chain)))
            side = chain.sides[exact or -1]
            if chain.relations and chain.relations[0].text == r"\in" and spell(side)[:1] != "{":
                continue
            is_exact = bool(exact or not chain.relations or chain.relations[0].text == r"\in")
            repeats = sum(_unknown_in(one, letters) in names for one in chain.sides[:-1]) or 1
            for item in _items(side, "{}") * repeats if names and side else ():
                parts = _items(item, "()") if names[1:] else [item]
                if len(parts) == len(names) and symbols_in(item).isdisjoint(
                    {
                        *names,
                        *(
                            letters
                            if len(wanted) > 1
                            and wanted == sorted(letters)
                            and len(list(reading.chains(QUESTION))) > 1
                            else ()
                        ),
                    }
                ):
                    for name, tokens in zip(names, parts, strict=True):
                        values.setdefault(name, []).extend(
                            Value(number, signed, is_exact) for signed in _both_signs(tokens)
                        )
    if len(values) > 1 and len({len(found) for found in values.values()}) > 1:  # one was repeated
        return {name: list({v.tokens: v for v in found}.values()) for name, found in values.items()}
    return values


def _leading_equals(chain: Chain) -> Iterator[Token]:
    for relation in chain.relations:
        if relation.text != "=":
            return
        yield relation


def _pieces(tokens: Tokens) -> Iterator[Tokens]:
    """The statements and listed items of a formula."""
    piece: list[Token] = []
    rows = tokens[0].parts[0] if len(tokens) == 1 and tokens[0].text in ("cases", "{.") else tokens
    for place, token in enumerate(rows):
        is_continued = (
            next((t.kind for t in rows[place:] if t.kind not in (Tok.ROW, Tok.CELL, Tok.GAP)), None)
            == Tok.RELATION
        )
        if (
            token.kind == Tok.CONNECTIVE
            or token.is_op(",", ";")
            or (token.kind in (Tok.GAP, Tok.ROW) and not is_continued)
        ):
            yield from filter(None, [trimmed(tuple(piece))])
            piece = []
        elif token.kind not in (Tok.CELL, Tok.ROW, Tok.GAP):
            piece.append(token)
    yield from filter(None, [trimmed(tuple(piece))])


def _items(side: Tokens, brackets: str) -> list[Tokens]:
    is_list = len(side) == 1 and side[0].kind == Tok.GROUP and side[0].text == brackets
    return listed(side[0].parts[0]) if is_list else [side]


def _unknown_in(side: Tokens, letters: frozenset[str]) -> str:
    """The x of `x`, and of the numbered roots `x_1` and `x_{1,2}`."""
    if len(side) > 2 or not name_of(side) or side[-1].text in ("^", "()"):
        return ""
    names = (
        (*symbols_in(side[:2]), side[0].text)
        if side[1:] and re.fullmatch(r"[\d,/]+|\\pm", spell(side[1].parts[0]))
        else tuple(symbols_in(side))
    )
    return next((name for name in names if name in letters), "")


def _both_signs(tokens: Tokens) -> list[Tokens]:
    def signed(signs: dict[str, str]) -> Tokens:
        return rewritten(
            tokens, lambda row: tuple(replace(t, text=signs.get(t.text, t.text)) for t in row)
        )

    return list(dict.fromkeys(signed({r"\pm": one, r"\mp": other}) for one, other in ("+-", "-+")))


def _satisfies(
    reading: Reading,
    equation: Chain,
    point: dict[str, Value],
    facts: list[Fact],
    new: frozenset[str],
) -> Ruling:
    kinds = [Fact(tokenize(name), "integer") for name in sorted(new & {*"knm"})]
    kinds += (
        [Fact(tokenize("i"), "imaginary unit")]
        if "i" in new and not any(f.kind == "imaginary unit" for f in facts)
        else []
    )
    values = [definition(tokenize(name), value.tokens) for name, value in point.items()]
    result = reading.trials.step(equation, [*kinds, *facts, *values])
    is_rounded = any(not v.is_exact or "." in spell(v.tokens) for v in point.values())
    if not is_verified(result) and is_rounded:
        result = _is_near_root(reading, equation, point, facts) or result._replace(
            verdict="undecided"
        )
    stated = ", ".join(reading.shown(fact.tokens) for fact in values)
    if result.verdict == "refuted":
        message = (
            f"`{stated}` does not satisfy `{reading.shown(tokens_of(equation))}`: {result.message}"
        )
        result = result._replace(
            message=message, hint=_sign_hint(reading, equation, values, [*kinds, *facts]), at=-1
        )
    elif result.verdict == "definition":
        result = result._replace(
            verdict="undecided", message="it could not be put into the equation"
        )
    steps = (f"Put ${stated}$ into ${reading.shown(tokens_of(equation))}$.", *result.steps)
    return Ruling(
        result._replace(steps=steps),
        rf"{stated} \implies {reading.shown(tokens_of(equation))}",
        is_implied=True,
    )


def _sign_hint(reading: Reading, equation: Chain, values: list[Fact], facts: list[Fact]) -> str:
    flipped = definition(values[0].subject, (Token(Tok.OP, "-"), bracketed(values[0].value)))
    is_mended = len(values) == 1 and reading.trials.holds(equation, [*facts, flipped])
    return "true if its sign is flipped" if is_mended else ""


def _is_near_root(
    reading: Reading, equation: Chain, point: dict[str, Value], facts: list[Fact]
) -> Result | None:
    """A rounded root is right if the sides cross within one in its last digit."""
    ((name, value), *others) = point.items()
    number = spell(value.tokens).removeprefix("+")
    if others or not re.fullmatch(r"-?\d*\.?\d+", number):
        return None
    digits = len(number.partition(".")[2])
    left, right = equation.sides
    signs = []
    for sign in "-+":
        end = definition(tokenize(name), tokenize(rf"{number} {sign} 10^{{-{digits}}}"))
        signs.append(
            [
                reading.trials.holds(related(left, order, right), [*facts, end])
                for order in (r"\le", r"\ge")
            ]
        )
    if not all(map(any, signs)):
        return None
    if signs[0] != signs[1]:
        return Result("tested", "the sides cross within one in its last digit")
    return Result("refuted", "the sides do not meet within one in its last digit")


def _missing(
    reading: Reading,
    question: Question,
    problem: list[Chain],
    unknown: str,
    roots: list[Value],
    facts: list[Fact],
) -> Result | None:
    """A further solution, where all were asked for."""
    words, texts = (
        reading.prose,
        {
            token.text
            for chain in problem
            for token in walk(reading.trials.reach(tokens_of(chain), facts))
        },
    )
    if any(not root.is_exact or "." in spell(root.tokens) for root in roots) or texts & _PERIODIC:
        return None
    if question.operation.task == Task.EIGENVALUES:
        return _wrong_trace(reading, problem[0], roots, facts)
    if (
        not question.is_whole
        or question.is_bare
        or _JUST_ONE.search(words.parts[QUESTION])
        or _SELECTS.search(words.text)
    ):
        return None
    if any(symbols_in(root.tokens) - {"e", r"\pi"} for root in roots):
        return None
    claim = r" \text{ or } ".join(f"{unknown} = {tex_of(root.tokens)}" for root in roots)
    premises = [
        premise(chain)
        for chain in problem
        if not reading.defined_by(chain) or unknown in symbols_in(chain.sides[0][:2])
    ]
    result = judged(claim, reading.trials.lines([*facts, *premises]))
    if result.verdict != "refuted":
        return None
    return Result(
        "refuted",
        f"a solution is missing: {result.message.partition(', the left')[0].removeprefix('for ')}",
        "add it, or say which are wanted",
    )


def _wrong_trace(
    reading: Reading, equation: Chain, roots: list[Value], facts: list[Fact]
) -> Result | None:
    """As many eigenvalues as rows add up to the trace."""
    matrix = equation.sides[0][1].parts[0][:-3]
    rows = next(
        len([*filter(None, split(t.parts[0], Tok.ROW))])
        for t in walk(matrix)
        if t.kind == Tok.TABLE
    )
    total = tokenize(" + ".join(f"({tex_of(root.tokens)})" for root in roots))
    trace = related(tokenize(rf"\mathrm{{tr}}({tex_of(matrix)})"), "=", total)
    if len(roots) != rows or reading.trials.step(trace, facts, brief=True).verdict != "refuted":
        return None
    return Result("refuted", "an eigenvalue is missing: these do not add up to the trace")


class _Function(NamedTuple):
    name: str
    variable: str  # if the equation names it
    is_sequence: bool


def _unknown_function(problem: list[Chain]) -> _Function | None:
    """What is differentiated, or taken at a shifted index."""
    spelled = " ".join(
        tex_of(tokens_of(chain)).replace(" ", "").replace(r"\,", "") for chain in problem
    )
    letter = r"\\[a-z]+|[a-zA-Z]"
    forms = (
        rf"\\frac\{{d(?:\^\d)?(?P<name>{letter})(?:\(.\))?\}}\{{d(?P<variable>{letter})(?:\^\d)?\}}",
        rf"\\d?dot\{{(?P<name>{letter})\}}(?P<variable>)",
        rf"(?P<name>{letter})(?:'|\^\{{\\prime)(?P<variable>)",
        r"(?P<name>[a-zA-Z])_\{(?P<variable>[ijknt])[-+]\d\}",
        r"(?P<name>[a-zA-Z])\((?P<variable>n)(?:[-+/]\d)\)",
    )
    for place, form in enumerate(forms):
        if found := re.search(form, spelled):
            return _Function(found["name"], found["variable"] or "t" * (place == 1), place == 3)
    return None


def _judge_function(
    reading: Reading, problem: list[Chain], function: _Function, part: int
) -> dict[int, Ruling]:
    """The last formula for the function is put into the equation and its initial conditions."""
    stated = [
        (n, c)
        for n, c in reading.chains(part)
        if c.sides[0][:1] == tokenize(function.name)
        and c.relations[0].text == "="
        and _is_general(c.sides[0], function)
    ]
    bare = [
        answer
        for answer in answers_in(reading, part)
        if expression_in(reading.formulas[answer.number])
    ]
    if not stated and not bare:
        return {}
    number, subject, value = (
        (stated[-1][0], stated[-1][1].sides[0], stated[-1][1].sides[-1])
        if stated
        else (bare[0].number, (), bare[0].tokens)
    )
    if (
        not value
        or function.name in symbols_in(value)
        or any(t.text in ("O", r"\Theta", r"\pm", r"\int") for t in walk(value))
    ):
        return {}
    letters = symbols_in(value)
    own = tex_of(subject[-1].parts[0]) if subject[1:] else ""
    variable = (
        own
        or function.variable
        or next((v for v in "xtnz" if v in letters and v != function.name), "x")
    )
    head = (
        f"{function.name}_{{{variable}}}"
        if function.is_sequence
        else f"{function.name}({variable})"
    )
    solution = definition(tokenize(head), value)
    facts = [f for f in _facts_beside(reading, {function.name}) if f.name != variable]
    equations = [
        c.between(n, n + 1)
        for c in problem
        for n, sign in enumerate(c.relations)
        if sign.text == "="
        and any(
            t.text in (function.name, rf"\dot{{{function.name}}}", rf"\ddot{{{function.name}}}")
            for t in walk(tokens_of(c))
        )
    ]
    known = frozenset[str]().union(*(symbols_in(tokens_of(chain)) for chain in problem))
    new = (
        symbols_in(reading.trials.reach(value, facts))
        - known
        - {f.name for f in facts}
        - {variable, *_CONSTANTS}
    )
    facts += [Fact(tokenize(name), "real") for name in sorted(new) if name in "ABCDK"]
    rulings = []
    for equation in equations:
        if new and equation is not equations[0] and is_number(equation.sides[1]):
            continue  # an initial condition, which a general solution is yet to meet
        result = reading.trials.step(equation, [*facts, solution])
        shown = reading.shown(tokens_of(equation))
        is_sure = (
            all(map(_ARBITRARY.fullmatch, new))
            and not reading.prose.is_denied(number)
            and (variable in letters or not letters)
            and known & {"x", "t"} <= {variable, function.name}
        )
        if result.verdict == "refuted":
            result = result._replace(
                message=f"it does not satisfy `{shown}`: {result.message}", hint="", at=-1
            )
        if result.verdict == "definition" or (result.verdict == "refuted" and not is_sure):
            result = result._replace(verdict="undecided")
        steps = (f"Put ${reading.shown(solution.tokens)}$ into ${shown}$.", *result.steps)
        rulings.append(
            Ruling(
                result._replace(steps=steps),
                rf"{reading.shown(solution.tokens)} \implies {shown}",
                is_implied=True,
            )
        )
    return {number: combined(rulings)} if rulings else {}


def _is_general(side: Tokens, function: _Function) -> bool:
    """`y`, `y(t)` or `a_n`, but not `y(0)`, `y_h` or `a_{n+1}`."""
    if len(side) != 2:
        return len(side) == 1
    is_its_form = side[1].text == ("_" if function.is_sequence else "()")
    return is_its_form and [token.kind for token in side[1].parts[0]] == [Tok.NAME]
