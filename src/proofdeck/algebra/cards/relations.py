"""Judges the relations that one formula shows, step by step, with the card as their context."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from proofdeck.algebra.cards.card import QUESTION, Ruling
from proofdeck.algebra.cards.dependence import has_stray_letter
from proofdeck.algebra.cards.evidence import Case
from proofdeck.algebra.cards.facts import Fact, bearing_on
from proofdeck.algebra.cards.names import is_number, name_of, symbols_in
from proofdeck.algebra.cards.reading import NAMING, Reading
from proofdeck.algebra.cards.suspects import Promise, Suspect
from proofdeck.algebra.cards.trials import is_verified
from proofdeck.algebra.cards.writing import related, tex_of, tokens_of
from proofdeck.algebra.context.context import CONSTANTS
from proofdeck.algebra.core.results import Result
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.statements import Chain, own_conditions
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, tokenize, walk
from proofdeck.model import FROM_WORST

DEFINITION = Ruling(Result("definition"), "")
_MEASURES = ("H", "I", "D", "KL")
NO_IDENTITY = "it does not hold for all values, so it reads as a law, a condition or an equation"
_OPEN = Ruling(Result("undecided", NO_IDENTITY), "", is_open=True)


def combined(rulings: Sequence[Ruling]) -> Ruling:
    """The worst, with the assumptions and steps of all."""
    worst = min(rulings, key=lambda one: (FROM_WORST.index(one.result.verdict), one.is_open))
    if not is_verified(worst.result):
        return worst
    assumptions = dict.fromkeys(text for one in rulings for text in one.result.assumptions)
    steps = dict.fromkeys(text for one in rulings for text in one.result.steps)
    return worst._replace(
        result=worst.result._replace(assumptions=(*assumptions,), steps=(*steps,))
    )


def judge_step(
    reading: Reading, number: int, step: Chain, facts: Sequence[Fact], promise: Promise
) -> Ruling:
    facts = reading.trials.bearing_on(tokens_of(step), facts)
    ties = (
        facts
        if step.relations[0].text != "="
        else [f for f in facts if f.name or f.is_equation or f.is_declaration]
    )
    is_alone = not ties and not reading.card.lines and not reading.quantities.units
    if is_alone and promise == Promise.SHOWN and has_stray_letter(step):
        return _OPEN
    result, facts = _best_result(reading, step, facts)
    is_rule = result.verdict == "undecided" and promise == Promise.SHOWN
    if functions := _as_functions(reading, step, facts) if is_rule else []:
        general = reading.trials.step(step, facts + functions)
        result, facts = (
            (general, facts + functions) if general.verdict == "refuted" else (result, facts)
        )
    if result.verdict == "definition" and facts:  # the formula repeats what was supposed
        return DEFINITION
    result = result._replace(at=step.relations[0].at)
    if result.verdict != "refuted":
        return Ruling(result, "")
    suspect = Case(reading, number, step, facts)
    if suspect.is_mistake(result, promise):
        return Ruling(with_slip(result, suspect), "")
    return Ruling(result, "").withdrawn(NO_IDENTITY if suspect.letters else "")


def _best_result(reading: Reading, step: Chain, facts: list[Fact]) -> tuple[Result, list[Fact]]:
    """Under the facts, or failing that, under fewer: a value may be meant for one point only."""
    subsets = (facts, [f for f in facts if not f.is_value], [f for f in facts if f.is_declaration])
    tried: list[tuple[Result, list[Fact]]] = []
    for some in (one for n, one in enumerate(subsets) if one not in subsets[:n]):
        is_afterthought = bool(tried) and tried[0][0].verdict == "refuted"
        if is_afterthought and not reading.trials.holds(step, some):
            continue
        result = reading.trials.step(step, some)
        if numbers := _as_numbers(reading, step, result):
            result = reading.trials.step(step, [*some, *numbers])
        if is_verified(result) or result.verdict == "definition":
            return result, some
        tried.append((result, some))
    return next((pair for pair in tried if pair[0].verdict == "refuted"), tried[0])


def with_slip(result: Result, suspect: Suspect) -> Result:
    if not (slip := suspect.slip):
        return result
    hint = f"true if {slip.change}: `{suspect.reading.shown(slip.tokens)}`"
    return result._replace(hint=hint, at=slip.at)


def judge_relations(reading: Reading, number: int, closing: Sequence[Fact]) -> Ruling:
    """`closing` is what a "where" or "for" after the formula says."""
    found, rulings = reading.statements[number], []
    claims = [statement.chain for statement in found if statement.role != "condition"]
    is_asked = reading.card.passages[number].is_asked
    local = [
        reading.supposed(chain, number)
        for chain in claims[1:]
        if _is_explained(reading, chain, claims[0])
    ]
    for chain in claims:
        conditions = (reading.supposed(one, number) for one in own_conditions(found, chain))
        extra = [
            *closing,
            *filter(None, conditions),
            *filter(None, local if chain is claims[0] else ()),
        ]
        names = {fact.name for fact in extra} - {""}
        facts = [*(fact for fact in reading.facts if fact.name not in names), *extra]
        ruling = _judge_chain(
            reading, number, chain, facts, Promise.ASKED if is_asked else Promise.SHOWN
        )
        if reading.card.is_derivation:
            ruling = _from_the_last(reading, number, chain, ruling)
        rulings.append(_take_in(reading, number, chain, ruling))
    for statement in found:
        if statement.role == "condition" and reading.card.passages[number].part == QUESTION:
            reading.learn(statement.chain, number)
    if arrows := list(_judge_arrows(reading, number, [*reading.facts, *closing])):
        rulings = [one for one in rulings if one.result.verdict == "refuted"] + (
            arrows if all(is_verified(one.result) for one in arrows) else arrows + rulings
        )
    used = [
        one
        for chain, one in zip(claims, rulings, strict=False)
        if one != DEFINITION or not _serves(chain, claims)
    ]
    return combined(rulings if arrows else used or rulings) if rulings else DEFINITION


def _is_explained(reading: Reading, chain: Chain, claim: Chain) -> bool:
    """Whether a later statement of a formula defines a name in its first."""
    return reading.defined_by(chain) in symbols_in(tokens_of(claim)) - {name_of(claim.sides[0])}


def _serves(chain: Chain, claims: list[Chain]) -> bool:
    others = (tokens_of(other) for other in claims if other is not chain)
    return any(symbols_in(chain.sides[0][:2]) & symbols_in(tokens) for tokens in others)


def _take_in(reading: Reading, number: int, chain: Chain, ruling: Ruling) -> Ruling:
    """What the card supposes is a fact from here on, and no claim."""
    if ruling.result.verdict == "refuted" or any(
        s.role == "or" for s in reading.statements[number]
    ):
        return ruling
    passage = reading.card.passages[number]
    is_supposed = (passage.part == QUESTION and not passage.is_asked) or reading.prose.is_supposed(
        number
    )
    is_doubted = reading.prose.is_denied(number) and passage.part != QUESTION
    if not reading.is_used_elsewhere(number):
        is_premise = is_supposed and not is_doubted and not is_verified(ruling.result)
        return DEFINITION if is_premise and not reading.defined_by(chain) else ruling
    if name := reading.defined_by(chain):
        if not is_doubted and not (is_verified(ruling.result) and reading.definition_of(name)):
            reading.learn(chain, number)
    elif not is_verified(ruling.result):
        if is_supposed and not is_doubted:
            reading.learn(chain, number)
            return DEFINITION
        if chain.relations[0].text == "=" and (fact := reading.supposed(chain, number)):
            reading.unexplained.append(fact)
    return ruling


def _judge_chain(
    reading: Reading, number: int, chain: Chain, facts: list[Fact], promise: Promise
) -> Ruling:
    first, last = int(not chain.sides[0]), len(chain.relations) - (not chain.sides[-1])
    if first >= last or not all(chain.sides[first : last + 1]):
        return Ruling(Result("skipped", "one side of the relation is not in the formula"), "")
    chain, rulings, taken = chain.between(first, last), [], []
    for place, relation in enumerate(chain.relations):
        step = related(_start(chain, place), relation.text, chain.sides[place + 1], relation.at)
        if _only_names(reading, chain, place, facts):
            continue
        ruling = judge_step(reading, number, step, facts, promise)
        if ruling.result.verdict == "refuted" and _is_carried(reading, chain, place, facts):
            ruling = ruling.withdrawn()
        if ruling.result.verdict == "refuted":
            where = f"step {place + 1} of {last - first}: " * (last - first > 1)
            return ruling._replace(
                result=ruling.result._replace(message=where + ruling.result.message)
            )
        is_settled = is_verified(ruling.result)
        if not is_settled and not place and reading.defined_by(chain):
            continue  # the name is given a new meaning
        if not is_settled and _is_taken_as_given(reading, chain, place, ruling):
            taken.append((step, ruling))
        elif ruling != DEFINITION:
            rulings.append(ruling)
    if not rulings:
        return taken[0][1] if taken and not reading.defined_by(chain) else DEFINITION
    ruling = combined(rulings)
    assumed = (f"${reading.shown(tokens_of(step))}$, which is not checked" for step, _ in taken)
    return ruling._replace(
        result=ruling.result._replace(assumptions=(*assumed, *ruling.result.assumptions))
    )


def _start(chain: Chain, place: int) -> Tokens:
    """Two antiderivatives may differ by a constant, so each is compared with the integral."""
    for side in reversed(chain.sides[: place + 1]):
        if any(a.is_op(r"\int") and b.text != "_" for a, b in pairwise(side)):
            return side
    return chain.sides[place]


def _only_names(reading: Reading, chain: Chain, place: int, facts: list[Fact]) -> bool:
    """Whether the step gives a name its value, or bounds a name that nothing else explains."""
    step = chain.between(place, place + 1)
    left, right = step.sides
    relation = step.relations[0].text
    is_apart = symbols_in(left).isdisjoint(symbols_in(right))
    if relation in (*ORDERS, r"\ne", r"\in"):
        return is_apart and any(_is_free(reading, side, step, facts) for side in step.sides)
    if place:  # as in `x^2 + 1 = y`, at the end of a chain
        reached = symbols_in(reading.trials.reach(chain.sides[0] + left, facts))
        is_last = relation == "=" and place + 1 == len(chain.relations)
        name = name_of(right) if is_last and reached.isdisjoint(symbols_in(right)) else ""
        return bool(name) and name not in CONSTANTS and not reading.definition_of(name, facts)
    if not (name := reading.defined_by(step)) or reading.is_own(name):
        return False
    has_law = any(token.text == r"\sim" for fact in facts for token in fact.tokens)
    if (
        has_law
        and left[0].text in "fFpM"
        and left[-1].kind == Tok.GROUP
        and not reading.definition_of(name, facts)
    ):
        return False  # its density, or another function that the law settles
    fact = reading.definition_of(name, facts)
    is_rule = left[0].text in _MEASURES or (left[0].text == "p" and "p" in symbols_in(right))
    if is_rule and left[-1].kind == Tok.GROUP:
        return False  # such as Bayes' rule, which has the form of a definition
    is_member = left[1:] and left[1].text == "_" and is_number(left[1].parts[0])
    if (
        is_member
        and not fact
        and any(reading.definition_of(f"{left[0].text}_{n}", facts) for n in "nkij")
    ):
        return False
    if re.match(r"\\d?dot", name) and any(one.name in symbols_in(left[:1]) for one in facts):
        return False  # the rate of something that is defined
    is_conversion = bool(reading.quantities.among(right))
    return not fact or (reading.quantities.is_quantity(fact.value) and not is_conversion)


def _is_free(reading: Reading, side: Tokens, step: Chain, facts: list[Fact]) -> bool:
    """Whether it is a name about which nothing is known that could settle the step."""
    name = name_of(side)
    if not name or name in CONSTANTS or reading.is_own(name):
        return False
    if fact := reading.definition_of(name, facts):
        return any(token.text in ("lim", r"\infty") for token in walk(fact.value))
    is_concluded = bool(reading.card.numbers_in(QUESTION)) and step.relations[0].text in ORDERS
    return not (is_concluded and any(not f.kind for f in bearing_on(side, facts)))


def _is_taken_as_given(reading: Reading, chain: Chain, place: int, ruling: Ruling) -> bool:
    """The step that says what a chain is about, puts numbers in for letters, or sets it to 0."""
    relation, opening = chain.relations[place].text, chain.sides[0]
    if reading.card.is_strict or len(chain.relations) < 2 or relation not in (*NAMING, r"\propto"):
        return False
    constants = {"e", r"\pi", r"\Phi", *reading.quantities.units}
    left, right = (symbols_in(side) - constants for side in chain.sides[place : place + 2])
    is_label = not place and opening[-1].kind == Tok.GROUP and bool(name_of(opening[:-1]))
    value = chain.sides[place + 1]
    is_leap = is_number(value) and spell(value) != "0" and bool(place) and ruling.is_open
    return (bool(left) and not right and not is_leap) or (is_label and not ruling.is_open)


def _is_carried(reading: Reading, chain: Chain, place: int, facts: list[Fact]) -> bool:
    """Whether a result agrees with an earlier side, from which more digits were carried."""
    has_decimals = any("." in token.text for token in walk(chain.sides[place]))
    earlier = (
        related(side, chain.relations[place].text, chain.sides[place + 1])
        for side in chain.sides[:place]
        if not name_of(side)
    )
    return has_decimals and any(reading.trials.holds(step, facts) for step in earlier)


def _judge_arrows(reading: Reading, number: int, facts: list[Fact]) -> Iterator[Ruling]:
    """Each implication or equivalence, under what held before the formula."""
    tokens = reading.formulas[number]
    arrows = [t for t in tokens if t.kind == Tok.CONNECTIVE and t.text in ("implies", "iff")]
    stages = split(tokens, Tok.CONNECTIVE, "implies", "iff") if arrows else []
    facts = [fact for fact in facts if fact.source != number]
    for (before, after), arrow in zip(pairwise(stages), arrows, strict=True):
        yield judge_inference(reading, number, (before, arrow, after), facts)


def judge_inference(
    reading: Reading, number: int, inference: tuple[Tokens, Token, Tokens], facts: list[Fact]
) -> Ruling:
    """It is a mistake if neither side follows from the other, though they have the same letters."""
    before, arrow, after = inference
    result = reading.trials.formula((*before, arrow, *after), facts)._replace(at=arrow.at)
    if result.verdict != "refuted":
        return Ruling(result, "")
    known = {fact.name for fact in facts if fact.is_value and fact.is_firm} | {"e", r"\pi"}
    implies = Token(Tok.CONNECTIVE, "implies")
    directions = ((*before, implies, *after), (*after, implies, *before))
    is_plain = not any(
        t.text in (r"\approx", "'", r"\partial", "d", "_") or "." in t.text
        for t in walk(before + after)
    )
    is_mistake = (
        symbols_in(before) - known == symbols_in(after) - known
        and is_plain
        and not (reading.prose.is_denied(number) or reading.prose.has_other_arithmetic)
        and all(reading.trials.formula(one, facts).verdict == "refuted" for one in directions)
    )
    if is_mistake:
        return Ruling(result, "")
    reason = f"`{tex_of(after).strip()}` may rest on more than the card says"
    return Ruling(result, "").withdrawn(reason)


def _as_functions(reading: Reading, step: Chain, facts: Sequence[Fact]) -> list[Fact]:
    """A rule of calculus is about any functions, if both sides have the same ones."""
    left, right = map(symbols_in, step.sides)
    is_calculus = any(
        token.text in ("'", "d", r"\nabla", r"\int", r"\mathcal{L}")
        for token in walk(tokens_of(step))
    )
    known = {*reading.own.types, *(name for fact in facts for name in symbols_in(fact.subject))}
    names = sorted(left & right & {*"fghuv"} - known) if is_calculus else []
    return [Fact((Token(Tok.NAME, name),), "function") for name in names]


def _as_numbers(reading: Reading, step: Chain, result: Result) -> list[Fact]:
    """Capitals among small letters are numbers, on a card that speaks of no matrix."""
    lines = [
        line.tex.removesuffix(" : real") for line in result.remedy if line.tex.endswith(" : real")
    ]
    is_mixed = any(name.islower() for name in symbols_in(tokens_of(step)))
    if not is_mixed or reading.prose.has_arrays or len(lines) != len(result.remedy):
        return []
    return [
        Fact(tokenize(names), "real")
        for names in lines
        if re.fullmatch(r"[A-Z](?:, [A-Z])+", names)
    ]


def _from_the_last(reading: Reading, number: int, chain: Chain, ruling: Ruling) -> Ruling:
    """An equation in a derivation that is no identity has to follow from the one before."""
    is_settled = is_verified(ruling.result) or ruling.result.verdict == "refuted"
    if is_settled or len(chain.relations) > 1 or not all(chain.sides):
        return ruling
    last, reading.last_equation = reading.last_equation, chain
    if last is None:
        return DEFINITION if ruling.is_open else ruling
    arrow = Token(Tok.CONNECTIVE, "implies", at=chain.relations[0].at)
    facts = [
        fact
        for fact in reading.facts
        if fact.is_declaration
        or (fact.is_value and reading.card.passages[fact.source].part == QUESTION)
    ]
    found = judge_inference(reading, number, (tokens_of(last), arrow, tokens_of(chain)), facts)
    if found.result.verdict == "refuted":
        message = (
            f"it does not follow from `{reading.shown(tokens_of(last))}`: {found.result.message}"
        )
        return Ruling(found.result._replace(message=message), "")
    return found if is_verified(found.result) else ruling
