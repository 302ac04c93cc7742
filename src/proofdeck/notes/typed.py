"""Gives a typed card whose answer is mathematics the key that its script judges by."""

import html
import re
from collections.abc import Iterable, Mapping

from proofdeck.algebra.library.tasks import task_named
from proofdeck.algebra.library.words import language_of, words_in
from proofdeck.cache import remembered
from proofdeck.checking.plain import NUMBER, UNIT, as_tex, unit_as_tex
from proofdeck.diagnostics import Diagnostic, Severity, Span
from proofdeck.model import CheckLine
from proofdeck.render.fields import Content
from proofdeck.render.typed import with_key_html
from proofdeck.source.accept import (
    ANTIDERIVATIVE,
    EQUAL,
    FORMS,
    TEXT,
    Accept,
    Precision,
    read_accept,
)
from proofdeck.source.cards import Card
from proofdeck.source.languages import AND, OR, has_decimal_comma
from proofdeck.source.pieces import PLACEHOLDER, index_of, pieces_in, plain_text
from proofdeck.tex.formula import Prepared

_PLAIN = re.compile(rf"(?!0[0-9])([-−]?[0-9]+,[0-9]+|{NUMBER})(?:{UNIT.pattern})?")
_JOINT = re.compile(rf"[,;]?\s*({'|'.join(OR + AND)})?")
_UNIT_WORDS = re.compile(rf"(?![,;:(]|(?:{'|'.join(OR + AND)}) )\S+(?: \S+)?")
_ENDS_IN_NUMBER = re.compile(r"(?:^|=|\\approx)(?:[^A-Za-z]|\\(?:[dt]?frac|sqrt|times|cdot|pi))+$")
# In `A x + B y + C` it is a coefficient like the others.
_ENDS_IN_CONSTANT = re.compile(r"(?!.*(?<![\\A-Za-z])[AB]).*\+\s*C[\s.]*", re.DOTALL)
_DIFFERENTIAL = re.compile(r"\\int.*(?<![A-Za-z])(?:d|\\mathrm\{d\})\s*\\?([A-Za-z]+)", re.DOTALL)


def with_key(
    content: Content,
    card: Card,
    formulas: Mapping[int, Prepared],
    lines: Iterable[CheckLine],
    span: Span,
    problems: list[Diagnostic],
    rounding: Precision | None = None,
) -> Content:
    """`rounding` is that of the drill's value which the answer ends in."""

    def report(message: str, hint: str, severity: Severity) -> Content:
        problems.append(Diagnostic("typed", span, message, hint, severity))
        return content

    written, lines = read_accept(card.settings.accept), list(lines)
    if not content.typed or written == Accept(TEXT):
        return content
    if any(problem.severity == "error" for one in formulas.values() for problem in one.problems):
        return content
    tex = _answer_tex(card, formulas, is_asked_for=bool(written))
    if not tex and written:
        message = f"`accept: {card.settings.accept}` needs an answer that starts with a formula"
        return report(message, "put it between dollars", "error")
    if not tex:
        places = {at for at, _ in pieces_in(card.answer[:1], card.pieces)} & {*formulas}
        if all(len(formulas[at].tex.strip()) == 1 for at in places):
            return content
        message = (
            "what is typed will be compared letter by letter, since the formula is among words"
        )
        return report(message, "put it in a paragraph of its own, or write `accept`", "warning")
    in_answer = {at for at, _ in pieces_in(card.answer + card.extra, card.pieces)}
    integrals = (
        _DIFFERENTIAL.search(one.tex) for at, one in formulas.items() if at not in in_answer
    )
    variable = next((found[1] for found in integrals if found), "")
    own = tuple((line.keyword, line.tex) for line in lines if line.keyword in ("let", "given"))
    # A question's words may name a form that is not the answer's, as "the factor of x" does.
    forms = dict.fromkeys((_asked_form(card, lines), EQUAL))
    for accept in [written] if written else (default_accept(tex, rounding, one) for one in forms):
        key, fault = _keyed(tex, accept, own, variable, has_decimal_comma(card.settings.lang))
        if not fault:
            break
    if not key:
        message = f"what is typed will be compared letter by letter, since {fault}"
        hint = "write `accept: text` if that is meant, or remove `kind: typed`"
        return report(message, hint, "warning")
    if fault:
        message = f"the card would not accept its own answer: {fault}"
        return report(message, "write the answer in that form, or change `accept`", "error")
    return content._replace(back=with_key_html(content.back, key, card))


def default_accept(tex: str, rounding: Precision | None, form: str = EQUAL) -> Accept:
    """What counts as right on a card that does not say."""
    if _ENDS_IN_CONSTANT.fullmatch(tex):
        return Accept(ANTIDERIVATIVE)
    return Accept(form, precision=rounding, is_shown=True)


def _asked_form(card: Card, lines: Iterable[CheckLine]) -> str:
    """That of the task which an `asks` line names, or else the question's words."""
    question = card.summary
    words = words_in(question, language_of([question]))
    names = [line.tex.strip() for line in lines if line.keyword == "asks"]
    names = names or [name for word in words for name in word.named("task:")]
    forms = {task.written for task in map(task_named, names) if task} & {*FORMS}
    return forms.pop() if len(forms) == 1 else EQUAL


@remembered
def _keyed(
    tex: str, accept: Accept, lines: tuple[tuple[str, str], ...], variable: str, has_comma: bool
) -> tuple[str, str]:
    from proofdeck.typed.key import key_of

    key, fault = key_of(tex, accept, lines, variable, has_comma)
    return key, fault


def _answer_tex(card: Card, formulas: Mapping[int, Prepared], is_asked_for: bool) -> str:
    """The first paragraph as one formula: a number, or formulas in a list, and then any unit.
    Empty if it is words, unless the card asks for its formula to be judged."""
    text = card.answer[0].text
    marks = [mark for mark in PLACEHOLDER.findall(text) if index_of(mark) in formulas]
    runs = re.split("|".join(marks), text) if marks else [text]
    first, *others = (html.unescape(plain_text(run, card.pieces)).strip(" *_") for run in runs)
    if not others:
        plain = None if PLACEHOLDER.search(text) else _PLAIN.fullmatch(first.rstrip(".*_"))
        return as_tex(plain[1]) + (unit_as_tex(plain[2]) if plain[2] else "") if plain else ""
    joints, ending = [_JOINT.fullmatch(run) for run in others[:-1]], others[-1].strip(" .!*_。")
    tex = formulas[index_of(marks[0])].tex
    for joint, mark in zip(joints, marks[1:], strict=True):
        if not joint:
            return ""
        tex += (rf" \text{{ {joint[1]} }} " if joint[1] else ", ") + formulas[index_of(mark)].tex
    is_unit = _ENDS_IN_NUMBER.search(tex) and _UNIT_WORDS.fullmatch(ending)
    if not is_asked_for and (first.strip("$€£¥") or (ending and not is_unit)):
        return ""
    return tex + (unit_as_tex(ending) if ending and is_unit else "")
