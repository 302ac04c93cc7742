"""Which tasks a question asks, by its `check` lines or its words, and how each is judged."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from itertools import groupby, islice, pairwise, product, takewhile
from typing import NamedTuple

from mpmath import mp

from proofdeck.algebra.cards.reading.engine import failure
from proofdeck.algebra.cards.reading.facts import BASE_TEN, Fact
from proofdeck.algebra.cards.reading.items import NAMING, Item
from proofdeck.algebra.cards.reading.names import operator_of
from proofdeck.algebra.cards.tasks import (
    differential,
    equations,
    extrema,
    geometry,
    regions,
    series,
)
from proofdeck.algebra.cards.tasks.forms import FORMS
from proofdeck.algebra.cards.tasks.goals import (
    RESULT_SLOTS,
    Attempt,
    Goal,
    Method,
    Value,
    by_substitution,
)
from proofdeck.algebra.cards.tasks.laws import LAW, by_law, goals_by_law
from proofdeck.algebra.cards.tasks.question import Part, Question
from proofdeck.algebra.cards.tasks.slots import SLOTS, intervals, shown_subjects
from proofdeck.algebra.core.errors import FormulaError, OutOfSteps
from proofdeck.algebra.core.results import Line, Result
from proofdeck.algebra.library.tasks import Task, task_named, tasks
from proofdeck.algebra.library.words import Word
from proofdeck.algebra.refute.search import BITS
from proofdeck.algebra.syntax.parser import parse
from proofdeck.algebra.syntax.tokens import Tokens, spell, tokenize
from proofdeck.algebra.syntax.tree import Node, Syntax
from proofdeck.algebra.syntax.vocabulary import STATISTICS
from proofdeck.algebra.syntax.writing import fill, slots_in, tex_of

METHODS: dict[str, Method] = {
    "": by_substitution,
    "solve": equations.by_solving,
    "region": regions.by_region,
    "stretches": regions.by_stretches,
    "differential": differential.by_differentiating,
    "maximum": extrema.by_maximum,
    "minimum": extrema.by_minimum,
    "range": extrema.by_range,
    "series": series.by_expanding,
    "convergence": series.by_convergence,
    "radius": series.by_radius,
    "interval": series.by_interval,
    "sequence": series.by_members,
    "members": series.by_listing,
    "set": regions.by_set,
    "zeros": equations.by_zeros,
    "polar": geometry.by_polar,
    "equation": geometry.by_equation,
    "eigen": geometry.by_eigen,
    "vectors": geometry.by_vectors,
    LAW: by_law,
}
_ONE_VALUE = ("", "series", "radius", "sequence", "convergence", LAW)  # others take a list
_WITHIN = (
    "solve",
    "maximum",
    "minimum",
    "range",
    "differential",
)  # heed an interval, wherever it stands
_GIVING = {*NAMING, r"\sim", r"\to"}  # relations that give a result
_MAX_READINGS = 6
_ENDS_OF_CLAUSES = ("punctuation", "supposes", "asks", "relative")
_OPENING = Word("", frozenset({"punctuation"}))


class Source(Enum):
    LINE = auto()  # `asks` or `answer`
    WORD = auto()
    GUESS = auto()


class Ask(NamedTuple):
    """A task, with each way to read it. One that fits is enough."""

    task: Task
    goals: list[Goal]
    source: Source
    word: Word | None = None
    subject: int = 0  # which of the question's several expressions it is about

    @property
    def takes_one(self) -> bool:
        return self.task.method in _ONE_VALUE

    @property
    def needs_label(self) -> bool:
        """Under "find the extrema", a result is a maximum only if the answer calls it one."""
        is_one_of_several = bool(self.word and self.word.named("task:")[1:])
        return is_one_of_several and self.task.method in ("maximum", "minimum", "stretches")

    @property
    def wording(self) -> str:
        subject = self.goals[0].slots.get("e")
        shown = f"${self.goals[0].question.reading.shown(subject)}$" if subject else self.task.name
        return self.word.text if self.word and not self.subject else shown

    def is_rival_of(self, other: "Ask") -> bool:
        """Whether the two are readings of one question, so that one result settles both."""
        is_same = (self.word, self.subject) == (other.word, other.subject)
        return self is other or (is_same and self.source != Source.LINE)

    def judge(self, values: Sequence[Value], brief: bool = False) -> Attempt | None:
        """None if the result is no answer to it at all, as a number is none to "find the line"."""
        attempts = []
        for goal in self.goals:
            if attempt := _attempt(goal, values, brief):
                attempts.append(attempt._replace(goal=goal))
                if attempt.result.is_verified:
                    return attempts[-1]
        return min(attempts, key=lambda one: (one.result.is_ill_shaped, one.rank), default=None)


def _attempt(goal: Goal, values: Sequence[Value], brief: bool) -> Attempt | None:
    if goal.task.method in _ONE_VALUE and not {*values[0].item.signs} <= _GIVING:
        return None
    try:
        with mp.workprec(BITS):
            attempt = METHODS[goal.task.method](goal, values, brief)
    except OutOfSteps:
        message = "it could not be searched within the limit on work"
        return Attempt(Result("undecided", message, reason="limit"), values[0].tokens)
    except FormulaError:
        return None
    except Exception as error:  # which costs this task alone
        return Attempt(failure(error), values[0].tokens)
    if not attempt or not attempt.result.is_verified:
        return attempt and (_in_base_ten(goal, values, attempt) or attempt)
    is_rewriting = goal.form in ("#e", "#lone") or goal.task.name == "rearrange"
    if is_rewriting and {values[0].tokens, values[0].item.tokens} & {*goal.slots.values()}:
        return None  # it only repeats the question
    tree = goal.question.engine.tree(values[0].tokens, goal.facts) if goal.task.written else None
    fault = tree and FORMS[goal.task.written](tree, bool(goal.question.says("fully")))
    return attempt._replace(result=fault) if fault else attempt


def _in_base_ten(goal: Goal, values: Sequence[Value], attempt: Attempt) -> Attempt | None:
    """A search takes `\\log` to be natural, so what fits the common one is no mistake."""
    reached = (goal.question.engine.reach(one, goal.facts) for one in goal.slots.values())
    is_open = re.search("log(?!_)", " ".join(map(spell, reached))) and BASE_TEN not in goal.facts
    if attempt.result.verdict != "refuted" or not goal.task.method or not is_open:
        return None
    found = _attempt(goal._replace(facts=(*goal.facts, BASE_TEN)), values, True)
    if not found or not found.result.is_verified:
        return None
    remedy = (Line("given", tex_of(BASE_TEN.tokens)),)
    return attempt._replace(
        result=Result("undecided", "it fits if `\\log` is to base 10", remedy=remedy)
    )


def asks_of(question: Question) -> list[Ask]:
    """Those that the card's lines name; or else its words; or else a guess."""
    card = question.reading.card
    if card.said("answer") or card.said("asks"):
        expected = enumerate(question.reading.expected)
        named = filter(None, map(task_named, card.said("asks")))
        asks = [_expecting(question, place, tokens) for place, tokens in expected if tokens]
        return asks + [ask for task in named for ask in put(question, task, Source.LINE)]
    laws = goals_by_law(question)
    source = Source.LINE if card.said("is") else Source.WORD
    lawful = [Ask(goals[0].task, _using_most(goals), source) for goals in laws]
    is_whole = any(ask.goals[0].used >= {*question.items} for ask in lawful)
    return lawful if is_whole else _in_words(question) or lawful or _guessed(question)


def _in_words(question: Question) -> list[Ask]:
    words = [w for w in _asking(question.words) if w.named("task:") and not _is_stated(question, w)]
    words = [word for word in words if not any(word is one for one in question.asides)] or words
    named = [(tasks()[name], word) for word in words for name in word.named("task:")]
    asks = [ask for task, word in named for ask in put(question, task, Source.WORD, word)]
    for name in question.named_by_formulas:
        asks += put(question, tasks()[name], Source.WORD)
    # "Differentiate and simplify" asks for no expression that is equal to the question's.
    others = {id(ask.word) for ask in asks if not ask.task.is_plain and ask.task.name != "series"}
    return [
        ask
        for ask in asks
        if not ask.task.is_plain or ask.task.name == "value" or others <= {id(ask.word)}
    ]


def _is_stated(question: Question, task: Word) -> bool:
    """As in "the derivative of f is 2x", "what has the derivative 2x", or "To solve …, what?"."""
    before, after = question.around(task)
    clause = list(takewhile(lambda word: not word.means(*_ENDS_OF_CLAUSES), after))
    third, second, last = [*[_OPENING] * 3, *before][-3:]
    is_subject = any(a.means("copula") and b.means("formula") for a, b in pairwise(clause))
    is_predicate = second.means("copula", "relative") and not third.means("asks", "punctuation")
    is_purpose = last.means("purpose") and second.means("punctuation")
    return is_subject or (is_predicate and last.means("the")) or is_purpose


def _asking(words: Sequence[Word]) -> list[Word]:
    """Without the sentences that only set the scene, as "Let B be a basis." does."""
    sentences = [
        list(own) for is_stop, own in groupby(words, lambda w: w.means("stop")) if not is_stop
    ]
    has_ask = [any(word.means("asks") for word in own) for own in sentences]
    return [
        word
        for place, own in enumerate(sentences)
        if has_ask[place] or not own[0].means("supposes") or not any(has_ask[place:])
        for word in own
    ]


def _guessed(question: Question) -> list[Ask]:
    """With no word to go by, equations are there to be solved, and an expression for its value."""
    values = {fact.source for fact in question.facts if fact.is_value}
    is_about_another = any(question.letters(part.tokens) for part in question.expressions)
    has_equation = not values.issuperset(question.relations) and not is_about_another
    names = ["solve", "differential equation"] * has_equation
    names += ["percentage"] * bool(question.slot("share", SLOTS["share"]) and question.numbers[1:])
    names += (
        ["value"]
        * ("percentage" not in names)
        * (0 < len(shown_subjects(question)) <= _MAX_READINGS)
    )
    return [ask for name in names for ask in put(question, tasks()[name], Source.GUESS)]


def _expecting(question: Question, place: int, tokens: Tokens) -> Ask:
    goal = Goal(
        question,
        tasks()["value"],
        "#given",
        {"given": tokens},
        frozenset(question.items),
        tuple(question.facts),
    )
    return Ask(goal.task, [goal], Source.LINE, subject=place)


def put(question: Question, task: Task, source: Source, word: Word | None = None) -> list[Ask]:
    """One for each expression that the task is about; none if the question lacks what it needs."""
    # The question may show the operation that it names, as in "evaluate the integral ∫ x dx".
    tops = [_top(question.engine.tree(one.tokens, question.facts)) for one in question.expressions]
    own = [] if task.is_plain or task.method else list(map(_top_of_form, task.forms))
    shown = [top for top in tops if top in own]
    is_operator = bool(shown) and isinstance(shown[0], str)  # and not only of the same build
    own_source = source if is_operator else Source.GUESS
    plain = put(question, tasks()["value"], own_source, word) if shown else []
    if plain and is_operator:
        return plain
    find = shown_subjects if source == Source.GUESS else SLOTS["e"]
    subjects = find(question) if any("#e" in form for form in task.forms) else []
    if task.name == "value":  # a whole number is a label or a count, and has no other value
        subjects = [part for part in subjects if not spell(part.tokens).isdigit()]
    fixed: list[dict[str, list[Part]]] = [{"e": [part]} for part in subjects]
    if not subjects or (subjects[1:] and any(_goals(question, task, {"e": []}))):
        fixed = [{"e": []}]  # one form takes them all
    groups = filter(None, (list(_goals(question, task, one)) for one in fixed))
    return plain + [Ask(task, _using_most(one), source, word, n) for n, one in enumerate(groups)]


def _goals(question: Question, task: Task, fixed: dict[str, list[Part]]) -> Iterator[Goal]:
    limits = [part for part, _ in intervals(question)] if task.method in _WITHIN else []
    for form in task.forms:
        names = [name for name in slots_in(form) if name not in RESULT_SLOTS]
        found = (fixed[n] if n in fixed else question.slot(n, SLOTS[n]) for n in names)
        readings = list(takewhile(bool, found))
        is_solved = not {"E", "F", "rise"}.isdisjoint(names) or task.method in ("equation", "polar")
        for parts in islice(product(*readings), _MAX_READINGS * (len(readings) == len(names))):
            used = frozenset[Item]().union(*(part.used for part in (*parts, *limits)))
            facts = [
                fact
                for fact in question.facts
                if "e" in names or fact.source not in used or _outlasts_use(fact, is_solved)
            ]
            facts += [fact for part in parts for fact in part.facts]
            slots = {name: part.tokens for name, part in zip(names, parts, strict=True)}
            yield Goal(question, task, form, slots, used, tuple(facts))


def _outlasts_use(fact: Fact, is_solved: bool) -> bool:
    """A slot that takes the point x = 2, or an equation to solve, leaves it no premise."""
    is_kind = fact.is_declaration and fact.tokens[1:2] != fill(r"\in")
    return is_kind or (bool(fact.name) and not fact.is_value and not is_solved)


def _using_most(goals: list[Goal]) -> list[Goal]:
    """With a point in the question, the derivative is asked at that point."""
    most = max(len(goal.used) for goal in goals)
    return [goal for goal in goals if len(goal.used) == most]


def _top(tree: Syntax | None) -> object:
    """The name of its operator, or else the kind of its topmost node."""
    top = tree and tree.bare()
    return top and (operator_of(tree) or (top.op, top.text if top.op == Node.FUNCTION else ""))


@cache
def _top_of_form(form: str) -> object:
    if form.lstrip("#").isalpha():
        return ()
    dummies = {name: tokenize(r"x \to 0" if name == "approach" else "x") for name in slots_in(form)}
    with suppress(FormulaError):
        return _top(parse(fill(form, dummies), lambda name, stem: name in STATISTICS))
    return ()
