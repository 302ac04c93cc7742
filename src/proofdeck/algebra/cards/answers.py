"""Judges an answer against what its question asks."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.facts import Fact, bearing_on
from proofdeck.algebra.cards.names import is_number, listed, name_of, symbols_in
from proofdeck.algebra.cards.questions import PLAIN, Question, Task
from proofdeck.algebra.cards.reading import NAMING, Reading
from proofdeck.algebra.cards.relations import judge_step
from proofdeck.algebra.cards.suspects import Promise
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.cards.writing import related, tex_of, tokens_of
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.syntax.statements import Chain, has_relation, trimmed
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, tokenize, walk
from proofdeck.algebra.syntax.vocabulary import FUNCTIONS

_OPENING = re.compile(
    r"\W*(?:(?:it is|it's|it equals|answer|result|just|simply|exactly)\W*)?(about|approximately"
    r"|roughly)?\s*"
)
_CLOSED = re.compile(
    r"\s*(?:$|[.,;:(\n—–]|- |(?:since|because|for|where|by|if|when|as|which|using|from|provided"
    r"|with|so)\b)"
)
_CONCLUSION = re.compile(
    r"(?:^(?:by|using|apply\w*|use)\b[^.]*[,:]|\b(?:answer|result|limit|derivative|integral) is|\b"
    r"(?:get|obtain|giving|gives))\W*$"
)
_SAMPLE = (Token(Tok.NAME, "X"),)
_USUAL_VARIABLES = ("x", "t", "z", r"\theta", "u", "y", "w", "s", "n")
_CONSTANTS = {"e", r"\pi", "d"}


class Answer(NamedTuple):
    number: int
    tokens: Tokens
    relation: str = "="
    is_outright: bool = True  # it is surely offered as the answer


def expression_in(tokens: Tokens) -> Tokens:
    """Without the conditions after it, as in `t^n, \\quad n > 0`; nothing if it is a relation."""
    tokens = trimmed(tokens)
    ends = (
        n for n, t in enumerate(tokens) if t.kind in (Tok.GAP, Tok.CONNECTIVE) or t.is_op(",", ";")
    )
    end = next(ends, len(tokens))
    aside = (
        tokens[-1:]
        and tokens[-1].text == "()"
        and tokens[-1].spaced
        and has_relation(tokens[-1].parts[0])
    )
    if has_relation(tokens[:end]):
        return ()
    rest = tuple(
        t for token in tokens[end:] for t in (token.parts[0] if token.text == "()" else (token,))
    )
    return trimmed(tokens[:end] if has_relation(rest) else tokens[:-1] if aside else tokens)


def answers_in(reading: Reading, part: int) -> list[Answer]:
    """The expression that opens the answer, or else each side that its formulas arrive at."""
    numbers = [
        n for n in reading.card.numbers_in(part) if reading.card.passages[n].exemption != "ignore"
    ]
    if not numbers:
        return []
    first, prose = numbers[0], reading.prose
    opening = (
        _OPENING.fullmatch(prose.before(first))
        if first == reading.card.numbers_in(part)[0]
        else None
    )
    is_listed = (
        numbers[1:]
        and re.fullmatch(r"[ ,]*(?:or|and)?[ ,]*", prose.after(first))
        and expression_in(reading.formulas[numbers[1]])
    )
    is_outright = bool(opening and _CLOSED.match(prose.after(first)) and not is_listed)
    tokens = trimmed(reading.formulas[first])
    sign = tokens[0].text if tokens and tokens[0].text in NAMING else ""
    if value := expression_in(tokens[bool(sign) :]):
        relation = r"\approx" if opening and opening[1] else sign or "="
        if is_outright:
            return [Answer(first, value, relation)]
    found = []
    last = numbers[-1]
    *earlier, value = (expression_in(reading.formulas[number]) for number in numbers)
    is_conclusion = _CONCLUSION.search(prose.before(last)) and not prose.after(last).strip(" .\n")
    if value and is_conclusion and not prose.is_denied(last):
        return [Answer(last, value, is_outright=not any(earlier))]
    chains = [(n, s.chain) for n in numbers for s in reading.statements[n] if s.role != "condition"]
    for number, chain in chains:
        signs = {relation.text for relation in chain.relations}
        if signs <= set(NAMING) and chain.sides[-1]:
            is_alone = len(chains) == 1 and number == first and is_outright
            found.append(Answer(number, chain.sides[-1], max(signs), is_alone))
    return found


def judge_answer(
    reading: Reading, question: Question, answers: list[Answer], facts: list[Fact]
) -> tuple[int, Ruling] | None:
    """The last answer that is right, or else the one that was offered, with its passage."""
    subjects = subjects_of(reading, question)
    if not subjects or not answers:
        return None
    facts = facts + _conditions(reading, question, answers[-1].number)
    if subjects[0][0].text in NAMES and subjects[0][-1].text == "()":  # "the mean of Bin(n, p)"
        facts.append(Fact((*_SAMPLE, Token(Tok.RELATION, r"\sim"), *subjects[0])))
        subjects = [_SAMPLE] if question.operation != PLAIN else subjects
    failures = []
    for answer in reversed(answers[-6:]):
        if any(answer.tokens == subject for subject in subjects) and question.operation.forms == (
            "#",
        ):
            continue
        own = [f for f in facts if f.source != answer.number or not f.name]
        for step in _claims(reading, question, subjects, answer):
            ruling = judge_step(
                reading, answer.number, step, own, _promise(question, subjects, answer)
            )
            ruling = ruling._replace(tex=reading.shown(tokens_of(step)), is_implied=True)
            if is_verified(ruling.result):
                return answer.number, ruling
            failures.append((answer, step, ruling))
    last = [(step, ruling) for answer, step, ruling in failures if answer == answers[-1]]
    if not last or not _is_offered(reading, question, answers[-1], last[0][0]):
        return None
    # A form that cannot be read, such as the modulus of a vector, is not the one that was meant.
    meant = [r for _, r in last if r.is_open or r.result.verdict == "refuted"] or [last[0][1]]
    ruling = next((one for one in meant if one.result.verdict != "refuted"), meant[0])
    is_claim = ruling.result.verdict == "refuted" or (
        question.operation != PLAIN and answers[-1].is_outright
    )
    return (
        (answers[-1].number, ruling)
        if is_claim and ruling.result.verdict not in ("definition", "skipped")
        else None
    )


def _is_offered(reading: Reading, question: Question, answer: Answer, step: Chain) -> bool:
    """Whether a failure would be that of an answer to this question, and not to another."""
    subject = step.sides[0]
    has_unit = reading.quantities.among(subject) or all(
        re.search("circ|%|pi", spell(side)) for side in step.sides
    )
    if "rank" in question.operation.nouns and symbols_in(subject):
        return False  # the rank in general is meant, which special values lower
    if re.fullmatch(r"\W*\[[^,]*,[^,]*\]\W*", spell(subject)):
        return False  # it may be an interval, and no vector
    if question.details.get("unit") and not has_unit:
        return False  # "in" may name anything, such as a base or a field
    if not answer.is_outright:
        chains = [statement.chain for statement in reading.statements[answer.number][-1:]]
        is_last = (
            answer.number == reading.card.numbers_in(reading.card.passages[answer.number].part)[-1]
        )
        return (
            is_last
            and question.operation != PLAIN
            and bool(symbols_in(answer.tokens))
            and not any(map(reading.defined_by, chains))
        )
    if question.operation != PLAIN:
        return True
    is_atom = len(subject) == 1 or is_number(subject) or Token(Tok.NAME, "i") in subject
    if question.is_bare and is_atom and subject[0].kind not in (Tok.BINOM, Tok.SQRT):
        return False  # the deck may be a table of anything
    variables = sorted(symbols_in(subject) - _CONSTANTS)
    rates = (
        related(tokenize(rf"\frac{{d}}{{d{variables[0]}}} \left[{tex_of(one)}\right]"), "=", other)
        for one, other in (step.sides, step.sides[::-1])
    )
    return (
        len(variables) != 1
        or not question.is_bare
        or not any(reading.trials.holds(rate, []) for rate in rates)
    )


def _promise(question: Question, subjects: list[Tokens], answer: Answer) -> Promise:
    is_at_a_point = not question.is_whole and not symbols_in(answer.tokens) - _CONSTANTS
    is_named = question.operation != PLAIN and "value" not in question.operation.nouns
    return (
        Promise.WORKED if is_named and answer.is_outright and not is_at_a_point else Promise.ASKED
    )


def subjects_of(reading: Reading, question: Question) -> list[Tokens]:
    """The f(x) of `f(x) = …` and the X of `X \\sim …`. With none named, the question's only one."""
    details = question.details.values()
    others = [n for n in reading.card.numbers_in(QUESTION) if f"§{n}" not in details]
    numbers = question.subjects or others
    subjects = []
    for number in numbers:
        found = reading.statements[number]
        if reading.card.passages[number].is_asked or reading.card.passages[number].exemption:
            return []
        if expression := expression_in(reading.formulas[number]):
            subjects.append(expression)
        elif found and question.operation != PLAIN:
            chain = found[0].chain
            is_meant = question.subjects or not _sets_a_parameter(chain)
            if (reading.defined_by(chain) and is_meant) or chain.relations[0].text == r"\sim":
                subjects.append(chain.sides[0])
    wanted = 1 + any("%" in form for form in question.operation.forms)
    is_complete = len(subjects) == len(numbers) or not question.subjects
    return subjects if len(subjects) == wanted and is_complete else []


def _sets_a_parameter(chain: Chain) -> bool:
    """In "With a = 2, what is the slope?" the slope is not that of a."""
    name, value = chain.sides[0], chain.sides[-1]
    is_array = any(token.kind == Tok.TABLE or token.is_op(",") for token in walk(value))
    varies = symbols_in(value) & {"x", "t", "z", r"\theta", "i", "j"}
    return name[-1].kind != Tok.GROUP and not is_array and not varies


def _conditions(reading: Reading, question: Question, number: int) -> list[Fact]:
    """Those beside a bare answer, in its own formula."""
    found = (s.chain for s in reading.statements[number] if s.role == "condition")
    return list(filter(None, (reading.supposed(chain, number) for chain in found)))


def detail(reading: Reading, question: Question, name: str) -> Tokens:
    text = question.details.get(name, "")
    return reading.formulas[int(text[1:])] if text.startswith("§") else tokenize(text)


def _claims(
    reading: Reading, question: Question, subjects: list[Tokens], answer: Answer
) -> Iterator[Chain]:
    """One for each way to read the question."""
    at = answer.tokens[0].at
    fact = reading.definition_of(name_of(subjects[0]))
    body = fact.value if fact and question.operation != PLAIN else subjects[0]
    variables = _variables(reading, question, body, fact, answer)
    task, forms = question.operation.task, question.operation.forms
    if task == Task.INVERT and not any(
        token.kind == Tok.TABLE for token in walk(reading.trials.reach(body, reading.facts))
    ):
        yield from (
            _inverse_function(fact, variables, answer)
            if fact and fact.subject[-1].kind == Tok.GROUP
            else ()
        )
        return
    if task == Task.SERIES:
        yield from _series(reading, question, body, variables, answer)
        return
    if "expan" in reading.prose.parts[QUESTION] and _is_no_polynomial(body):
        series = _series(reading, question, body, variables, answer)
        yield from (step for step in series if reading.trials.holds(step, []))
    if (
        name_of(body)
        and not bearing_on(body, reading.facts)
        and question.operation == PLAIN
        and spell(body) not in _CONSTANTS
    ):
        return
    for form, variable in dict.fromkeys(
        (f, v if "@" in f else "") for f, v in product(forms, variables or [""])
    ):
        if tex := _filled(reading, question, form, variable, [body, *subjects[1:]], fact):
            yield related(
                tokenize(tex), question.operation.relation or answer.relation, answer.tokens, at
            )


def _is_no_polynomial(body: Tokens) -> bool:
    return any(
        token.text in (*FUNCTIONS, "e")
        or token.kind == Tok.SQRT
        or (token.kind == Tok.FRAC and symbols_in(token.parts[1]))
        or (token.text == "^" and not spell(token.parts[0]).isdigit())
        for token in walk(body)
    )


def _variables(
    reading: Reading, question: Question, body: Tokens, fact: Fact | None, answer: Answer
) -> list[str]:
    if name_of(stated := detail(reading, question, "variable")):
        return [tex_of(stated)]
    point = detail(reading, question, "point")
    if point[1:] and point[1].kind == Tok.RELATION:
        return [tex_of(point[:1])]
    form = question.operation.forms[0]
    if "@" in form and not form.startswith((r"\frac", r"\int")):  # a new letter, as the t of an MGF
        return sorted(
            symbols_in(answer.tokens)
            - symbols_in(reading.trials.reach(body, reading.facts))
            - _CONSTANTS,
            key=lambda name: name not in ("t", "s"),
        )[:2]
    if fact and fact.subject[-1].kind == Tok.GROUP:
        return [tex_of(item) for item in listed(fact.subject[-1].parts[0])]
    letters = symbols_in(body) - _CONSTANTS
    return (
        [name for name in _USUAL_VARIABLES if name in letters][:2] or sorted(letters)[:3] or ["x"]
    )


def _filled(
    reading: Reading,
    question: Question,
    form: str,
    variable: str,
    subjects: list[Tokens],
    fact: Fact | None,
) -> str:
    start, end, point = (detail(reading, question, name) for name in ("start", "end", "point"))
    stated = detail(reading, question, "variable")
    is_placed = bool(fact and fact.is_function) and [token.text for token in point] == ["()"]
    if (
        ("@" in form and not variable)
        or (point and form.startswith(r"\nabla") and not is_placed)
        or (start and r"\int" not in form)
    ):
        return ""
    script = ""
    if form.startswith(r"\int") and start:
        script = "_{{{}}}^{{{}}}".format(
            *(tex_of(one[2:] if has_relation(one) else one) for one in (start, end))
        )
    elif form.startswith(r"\lim"):
        if not point and symbols_in(subjects[0]) - _CONSTANTS == {"n"}:  # a sequence
            point = tokenize(r"n \to \infty")
        if not any(token.text == r"\to" for token in point):
            return ""
        script = f"_{{{tex_of(point)}}}"
    elif form.startswith(r"\nabla_") and name_of(stated):
        script = f"_{{{tex_of(stated)}}}"
    texts = [tex_of(subject) for subject in subjects]
    data = listed(subjects[0])
    if "mean" in question.operation.nouns and data[1:] and all(map(is_number, data)):
        return rf"\frac{{{'+'.join(f'({tex_of(one)})' for one in data)}}}{{{len(data)}}}"
    if form.startswith(r"\nabla") and fact and not script:
        if spell(fact.subject) == "y" and symbols_in(fact.value) == {"x"}:
            return ""  # the gradient of a curve is its slope
        texts[0] = tex_of(fact.subject)  # its parameters are the coordinates
        if is_placed:
            return (
                rf"\nabla {tex_of(fact.subject[:-1] + point)}"
                if form.startswith(r"\nabla_")
                else ""
            )
    parts = {"_?": script, "#": texts[0], "%": texts[-1], "@": f" {variable} "}
    tex = re.sub(r"_\?|[#%@]", lambda found: parts[found[0]], form)
    if point and form.startswith(r"\frac{d"):
        place = tex_of(point) if has_relation(point) else f"{variable} = {tex_of(point)}"
        return "" if "," in place else rf"\left. {tex} \right|_{{{place}}}"
    return tex


def _inverse_function(fact: Fact, variables: list[str], answer: Answer) -> Iterator[Chain]:
    letters = sorted(symbols_in(answer.tokens) - symbols_in(fact.value) - _CONSTANTS) or variables
    if len(variables) == len(letters) == 1:
        applied = (*fact.subject[:-1], Token(Tok.GROUP, "()", (answer.tokens,)))
        yield related(applied, "=", tokenize(letters[0]), answer.tokens[0].at)


def _series(
    reading: Reading, question: Question, body: Tokens, variables: list[str], answer: Answer
) -> Iterator[Chain]:
    """A series that stops, or trails off, is right up to its last power."""
    tokens, at = answer.tokens, answer.tokens[0].at
    if any(token.text in (r"\sum", "O", r"\mathcal{O}") for token in tokens):
        yield related(body, "=", tokens, at)
        return
    point = spell(detail(reading, question, "point")).rpartition("=")[2]
    if tokens[-1].is_op(r"\dots"):
        tokens = tokens[:-2]
    if (
        len(variables) != 1
        or point not in ("", "0")
        or any(t.text in ("()", r"\dots") for t in tokens)
    ):
        return
    powers = re.findall(re.escape(variables[0]) + r"(?:\^\{(\d+)\})?", spell(tokens))
    if powers:
        order = max(int(power or 1) for power in powers) + 1
        yield related(body, "=", (*tokens, *tokenize(f"+ O({variables[0]}^{{{order}}})")), at)


def pair_in(reading: Reading, part: int) -> list[list[Answer]]:
    """The two expressions of an answer that is no more than "A and B"."""
    numbers = reading.card.numbers_in(part)
    values = [expression_in(reading.formulas[number]) for number in numbers]
    is_pair = re.fullmatch(
        r"§\d+(?:,| and|, and) §\d+\W*(?:respectively\W*)?", reading.prose.parts[part]
    )
    return (
        [[Answer(*pair)] for pair in zip(numbers, values, strict=True)]
        if is_pair and all(values)
        else []
    )
