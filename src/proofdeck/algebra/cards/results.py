"""Finds what an answer ends on."""

from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from proofdeck.algebra.cards.card import IN_WORDS, QUESTION
from proofdeck.algebra.cards.reading.items import NAMING, Item
from proofdeck.algebra.cards.reading.names import listed, name_of
from proofdeck.algebra.cards.reading.prose import JOINTS, first
from proofdeck.algebra.cards.reading.reading import Reading
from proofdeck.algebra.cards.tasks.goals import Value
from proofdeck.algebra.cards.tasks.series import BEHAVIOURS
from proofdeck.algebra.cards.tasks.slots import components
from proofdeck.algebra.library.words import Word
from proofdeck.algebra.syntax.statements import Chain
from proofdeck.algebra.syntax.tokens import Tok, Token, tokenize

SAID = {"none": r"\emptyset", "everything": r"\mathbb{R}"} | dict.fromkeys(BEHAVIOURS, "")
_LONGEST_LIST = 4
_SHORT = 3  # words that may come before an answer that opens with its result


class Run(NamedTuple):
    """Formulas that stand side by side, as `x = 1` or `x = 2` do."""

    items: list[Item]
    lead: list[Word]  # the words before it, the nearest first
    is_aside: bool = False  # "since" or "where" brings it in

    @property
    def is_bare(self) -> bool:
        return not any(item.signs for item in self.items if item.role != "condition")


def runs_of(reading: Reading, items: Sequence[Item]) -> list[Run]:
    prose = reading.prose
    runs: list[Run] = []
    for item in (one for one in items if one.role != "hypothesis" and _may_be_result(reading, one)):
        gap = item.passage - runs[-1].items[-1].passage if runs else None
        is_next = gap == 0 or (gap == 1 and prose.continues(item.passage))
        if is_next and item.role not in ("implies", "iff"):
            runs[-1].items.append(item)
        else:
            is_aside = prose.is_brought_in_by(item.passage, "supposes", "explains")
            runs.append(Run([item], prose.before(item.passage), is_aside))
    return runs


def _may_be_result(reading: Reading, item: Item) -> bool:
    """A lone name may be, where it is all that a clause says, or one of a list that is."""
    if not item.is_mention:
        return not is_restated(reading, item)
    lead, rest = reading.prose.sentence(item.passage)
    opening = (word for word in lead if not word.means("formula", "and", "or") and word.text != ",")
    is_opened = all(word.means("copula", "punctuation") for word in islice(opening, 1))
    return is_opened and all(word.means(*JOINTS) for word in rest[:1])


def is_restated(reading: Reading, item: Item) -> bool:
    """Whether it is the question's equation, as in "sin t = 0 when t = kπ"."""
    is_asked = any(item.tokens == one.tokens for one in reading.items_of(QUESTION) if one.signs)
    return is_asked and bool(first(reading.prose.after(item.passage)[:1], "supposes"))


def said_in_words(reading: Reading, part: int) -> list[Run]:
    """An answer such as "no solution"."""
    words = reading.prose.parts[part]
    word = first(words, *SAID)
    if not word or first(words[: words.index(word)], "negates", "formula"):
        return []
    sense = next(sense for sense in SAID if word.means(sense))
    tokens = tokenize(SAID[sense]) or (Token(Tok.WORD, sense),)
    return [Run([Item(IN_WORDS, part, Chain((tokens,), ()))], [])]


def final_runs(reading: Reading, runs: Sequence[Run]) -> list[Run]:
    """Those in a box; or the one that opens the answer; or the last that is no aside."""
    if boxed := [run for run in runs if any(item.is_boxed for item in run.items)]:
        return boxed[-1:]
    if runs and _opens_with_result(reading, runs):
        return [runs[0]]
    return [run for run in runs if not run.is_aside][-1:] or list(runs[-1:])


def _opens_with_result(reading: Reading, runs: Sequence[Run]) -> bool:
    """As "6, since …" does."""
    items, lead, _ = runs[0]
    spoken = [word for word in lead if not word.means("punctuation")]
    is_first = items[0] is reading.items_of(items[0].part)[0] and len(spoken) <= _SHORT
    following = reading.prose.after(items[-1].passage)
    is_closed = all(word.means("punctuation", "explains", "supposes") for word in following[:1])
    is_a_step = first(spoken, "explains") or (first(following, "concludes") and runs[1:])
    return runs[0].is_bare and is_first and is_closed and not is_a_step


def values_of(reading: Reading, run: Run) -> list[Value]:
    """Of its last items that give something a value; or of a short list; or else of its last."""
    items = [item for item in run.items if item.role != "condition"] or run.items
    items = [item for item in items if item.is_boxed] or items
    simple = list(takewhile(_is_simple, reversed(items)))[::-1]
    is_alike = len({len(item.signs) for item in items}) == 1 and not reading.card.is_derivation
    is_list = is_alike and len({item.left for item in items}) == len(items) <= _LONGEST_LIST
    is_rough = first(run.lead[:2], "about") or first(
        reading.prose.parts[QUESTION], "about", "digits"
    )
    values = []
    for item in simple or (items if is_list else items[-1:]):
        opening = reading.formulas[item.passage][:1] if item.passage != IN_WORDS else ()
        signs = {*item.signs, *(token.text for token in opening)}
        sign = r"\approx" if r"\approx" in signs or is_rough else "="
        values += [Value(item, one, sign) for one in listed(item.right)]
    return values


def _is_simple(item: Item) -> bool:
    """Whether it says what a name is, or where it lies."""
    if item.signs in ((), (r"\leftrightarrow",)):
        return True
    names = [name_of(one) for side in item.chain.sides for one in components(side) or [side]]
    return bool(names[0]) if item.signs[0] in NAMING else any(names)
