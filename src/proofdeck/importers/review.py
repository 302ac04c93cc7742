"""Lists what a reading of text files lost, and refuses one that cannot be what they mean."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic, InputError, Span, counted
from proofdeck.importers import accounting
from proofdeck.importers.forms import FORMS
from proofdeck.importers.harvest import Harvest, ImportedCard, Remark
from proofdeck.importers.markup.segments import masked
from proofdeck.importers.text_file import Options, Reading, TextFile, without_front_matter

_SIDE_NAME = r"(?:front|back|question|answer)"
# What starts or parts a card in one form or another.
_CARD_MARK = re.compile(
    rf"""^(?: (?:\?\??|%)[ ]*\\?$ | Q[ ]?\d*: | Back: | START[ ]*\\?$ | (?:Basic|Cloze)[ ]*\\?$
      | q:(?=.*\na:) | [PT]:(?=.*\n(?:.*\n){{0,30}}?[SD]:)
      | (?i:[\#=:*{{. ]{{2,}}+{_SIDE_NAME}(?:[=:* ]*+\\?$|[ ][^\n}}]*\}}$)) )""",
    re.MULTILINE | re.VERBOSE,
)
_LABEL_ALONE = re.compile(rf"(?i)\W*+(?:{_SIDE_NAME}|(?:q|card)(?=\W*\d))\W*+(?P<number>\d*+)\W*")
_ESCAPED_BLANK = re.compile(r"\\\{\{c[0-9]+::")
_FROM_ANKI = ("anki-text", "crowdanki", "ki")
_LABELLED = (*_FROM_ANKI, "hashcards", "text")  # forms that say which text is the question
_OPEN_QUESTION = re.compile(r"\?[*_ ]*$", re.MULTILINE)
_ANSWERED_QUESTION = re.compile(
    r"^.*(?:\?(?:[*_ ]|</\w+>)*+$(?=\s*+[^\n?]++$)|\?[*_]* ?(?:::|[-–—:|] ).)", re.MULTILINE
)
_SECOND_ANSWER = re.compile(r"^A:(?!.*\n\s*B:)", re.MULTILINE)  # and not the first of some choices
_RANGES_LISTED = 12
_LEAST_FOR_A_PATTERN = 6  # cards; among fewer, a repeated question may be chance


class Tally(NamedTuple):
    """Of one file."""

    form: str
    is_marked: bool
    cards: list[ImportedCard]
    words: int
    words_lost: int
    cards_missed: int  # of which only a mark was seen


def account_for(file: TextFile, form: str, reading: Reading, harvest: Harvest) -> Tally:
    """Warns of all in the file that is neither in a card nor syntax."""
    text = without_front_matter(file.text) if reading.source is None else reading.source
    cards, described = reading.cards, [markdown for _, markdown in reading.descriptions]
    reached = [part for card in cards for part in accounting.texts_of(card)]
    account = accounting.compare(text, [*reached, *reading.syntax, *described])
    missed = reading.cards_missed + _list_losses(account, text.split("\n"), file, harvest)
    for card in cards if form not in _FROM_ANKI else ():
        if blank := _ESCAPED_BLANK.search(masked(card.answer) if "{{" in card.answer else ""):
            message = "a blank outside the question is shown as typed"
            card.remarks.append(Remark("cloze", message, blank[0]))
        if form not in ("table", "records", "latex") and (marks := _marks_in(card, form)):
            message = (
                f"{marks[0][:60]!r} may be a part of another card, which has run into this one"
            )
            card.remarks.append(Remark("card-boundaries", message, marks[0]))
            missed += len(marks)
    asked = [text for text in described if _OPEN_QUESTION.search(text)]
    lost = account.words_lost + sum(map(accounting.count_words, asked))
    return Tally(form, reading.is_marked, cards, account.words, lost, missed)


def _marks_in(card: ImportedCard, form: str) -> list[str]:
    """Under a heading that asks nothing, questions with text after each are marks as well."""
    text = "\n".join(card.sides)
    marks = _CARD_MARK.findall(masked(text)) if _CARD_MARK.search(text) else []
    if form == "markdown-anki-decks" and "?" in card.answer and "?" not in card.question:
        places = _ANSWERED_QUESTION.finditer(masked(card.answer))
        asked = [card.answer[slice(*place.span())] for place in places]
        marks += asked if len(asked) > 1 else []
    return marks + (_SECOND_ANSWER.findall(masked(card.answer)) if form == "hashcards" else [])


def _list_losses(
    account: accounting.Account, lines: list[str], file: TextFile, harvest: Harvest
) -> int:
    """Prose gets one warning for the file, and each passage that looks like a card its own."""
    prose: list[list[int]] = []
    missed = 0
    for _, group in groupby(enumerate(account.lost), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        passage = "\n".join(lines[run[0] - 1 : run[-1] + 1])
        if _CARD_MARK.search(passage) and "<!--ID:" not in passage:  # a reader tells of those
            missed += 1
            message = "this looks like a card, but is not written as one, and is not imported"
            hint = "compare its marks with those of the cards around it"
            harvest.warn("unread-card", file.line(run[0]), message, hint)
        else:
            prose.append(run)
    harvest.skipped["written in a way that is not recognised"] += missed
    if prose:
        harvest.left_behind["lines of text outside any card"] += sum(map(len, prose))
        first = prose[0][0]
        message = f"{accounting.quoted(account.lost[first])} is in no card, and is not imported"
        if prose[1:] or prose[0][1:]:
            ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in prose]
            more = ", …" * bool(ranges[_RANGES_LISTED:])
            message += f" (lines with such text: {', '.join(ranges[:_RANGES_LISTED])}{more})"
        harvest.warn("not-a-card", file.line(first), message)
    return missed


def judge(
    tallies: list[Tally], unread: Sequence[str], source: Span, options: Options, harvest: Harvest
) -> None:
    """Raises InputError, unless the form was named: then a doubt is only a warning."""
    if not (tallies and (doubt := _doubt(tallies, unread, harvest))):
        return
    form = Counter(tally.form for tally in tallies).most_common(1)[0][0]
    message = f"read as {FORMS[form]}, {doubt}"
    if options.form:
        harvest.warn("misread", source, message, "look through the new cards")
        return
    remedy = "put `Q:` before each question and `A:` before each answer"
    if form == "table":
        remedy = "name its columns Front and Back in a first row, or name its --separator"
    hint = (
        f"if the cards are in Anki, export them from there and import that; otherwise {remedy}."
        f" To take this reading all the same: {options.command_with('--from', form)}"
    )
    raise InputError(*harvest.warnings, Diagnostic("misread", source, message, hint))


def _doubt(tallies: list[Tally], unread: Sequence[str], harvest: Harvest) -> str:
    cards = [card for tally in tallies for card in tally.cards]
    count = counted(len(cards), "card")
    missed = sum(tally.cards_missed for tally in tallies)
    if missed > 1 and missed >= len(cards):
        return f"this gives {count}, but has the marks of {missed:,} more"
    # Notes in a vault hold much besides cards, and there the marks say which is which.
    if any(tally.is_marked for tally in tallies):
        return ""
    guessed = {one.sides for t in tallies if t.form not in _LABELLED for one in t.cards}
    questions = Counter(question for question, _, _ in guessed)
    repeats = _LEAST_FOR_A_PATTERN <= len(guessed) >= 3 * len(questions)
    if repeats or sum(_is_label(*sides[:2]) for sides in guessed) * 2 >= max(3, len(guessed)):
        commonest = " and ".join(repr(text[:40]) for text, _ in questions.most_common(2))
        return f"its {count} would mostly ask the likes of {commonest}"
    if sum(map(_lacks_a_side, cards)) * 2 > max(4, len(cards)):
        return f"its {count} would mostly lack a question or an answer"
    if guessed and len(unread) > len(cards):
        return f"this gives {count}, and passes over {counted(len(unread), 'file')} like theirs"
    unread_words = sum(map(accounting.count_words, unread))
    lost = unread_words + sum(tally.words_lost for tally in tallies)
    words = unread_words + sum(tally.words for tally in tallies)
    if lost * 2 > words:
        passed = counted(len(harvest.files_passed_over), "file")
        files = f", with {passed} passed over" if unread_words else ""
        return f"this gives {count}{files}, and leaves out {lost / words:.0%} of the text"
    return ""


def _is_label(question: str, answer: str) -> bool:
    """Such as "Front", or "Question 1" where the real question follows."""
    found = _LABEL_ALONE.fullmatch(question)
    return bool(found and (not found["number"] or _OPEN_QUESTION.search(answer)))


def _lacks_a_side(card: ImportedCard) -> bool:
    return not (card.question and (card.answer or card.extra or card.kind.is_cloze))
