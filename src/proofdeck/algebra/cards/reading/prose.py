"""The words of a card, and where each formula stands among them."""

from collections.abc import Iterable
from functools import cached_property
from itertools import takewhile

from proofdeck.algebra.cards.card import ANSWER, QUESTION
from proofdeck.algebra.library.words import ENGLISH, Word, language_of, words_in

JOINTS = ("and", "or", "punctuation")
_COMMA_LANGUAGES = frozenset({"de", "es", "fr", "it", "nl", "pt", "ru"})
_NEAR = 4  # words, within which "where" or "if" governs a formula


def first(words: Iterable[Word], *senses: str) -> Word | None:
    return next((word for word in words if word.means(*senses)), None)


class Prose:
    def __init__(self, texts: tuple[str, ...]) -> None:
        language = language_of(texts)
        self.has_decimal_comma = language != ENGLISH and language in _COMMA_LANGUAGES
        self.parts = [words_in(text, language) for text in texts]
        self._places = {
            word.passage: (part, place)
            for part, words in enumerate(self.parts)
            for place, word in enumerate(words)
            if word.passage >= 0
        }

    @cached_property
    def words(self) -> list[Word]:
        return [word for words in self.parts for word in words]

    def says(self, *senses: str) -> Word | None:
        return first(self.words, *senses)

    def _around(self, passage: int) -> tuple[list[Word], list[Word]]:
        """The nearest first, on both sides."""
        part, place = self._places.get(passage, (0, -1))
        return (
            (self.parts[part][:place][::-1], self.parts[part][place + 1 :])
            if place >= 0
            else ([], [])
        )

    def before(self, passage: int) -> list[Word]:
        """The words since the formula before, the nearest first."""
        return list(takewhile(lambda word: word.passage < 0, self._around(passage)[0]))

    def after(self, passage: int) -> list[Word]:
        return list(takewhile(lambda word: word.passage < 0, self._around(passage)[1]))

    def sentence(self, passage: int) -> tuple[list[Word], list[Word]]:
        """What comes before the formula in its sentence, the nearest first, and what after."""
        lead, rest = (list(takewhile(_goes_on, words)) for words in self._around(passage))
        return lead, rest

    def in_one_sentence(self, one: int, other: int) -> bool:
        lead, rest = self.sentence(one)
        return one == other or any(word.passage == other for word in lead + rest)

    def explains(self, passage: int, earlier: int) -> bool:
        """Whether it follows the earlier formula in its sentence, or directly in the next."""
        while passage > earlier + 1 and self.continues(passage):
            passage -= 1
        is_next = passage == earlier + 1 and len(self.before(passage)) <= _NEAR
        is_apart = first(self.before(passage), "stop") and not first(self.before(passage), "here")
        return self.in_one_sentence(passage, earlier) or (is_next and not is_apart)

    def continues(self, passage: int) -> bool:
        """Whether no more than a comma, an "and" or an "or" parts it from the formula before."""
        is_next = self._places.get(passage - 1, (-1,))[0] == self._places.get(passage, (-2,))[0]
        return is_next and all(w.means(*JOINTS) and _goes_on(w) for w in self.before(passage))

    def is_brought_in_by(self, passage: int, *senses: str, directly: bool = False) -> bool:
        """Whether such a word stands shortly before it, or before the list that it is in."""
        while passage > 0 and self.continues(passage) and self.before(passage):
            passage -= 1
        clause = takewhile(lambda word: word.text not in ",.;?!", self.before(passage)[:_NEAR])
        return bool(
            first(
                takewhile(lambda word: not directly or word.means("filler", *senses), clause),
                *senses,
            )
        )

    def is_restricted(self, passage: int) -> bool:
        """Whether the formula is put as something that holds at times."""
        following = self.after(passage)
        # An "if" that leads straight to a formula brings in a premise, which is read.
        clause = list(takewhile(lambda word: word.text not in ".;\n", following[:_NEAR]))
        is_premise = len([word for word in following if not word.means("punctuation")]) < 2
        return self.is_brought_in_by(passage, "restricts") or (
            bool(first(clause, "restricts")) and not is_premise
        )

    def changes(self, passage: int) -> bool:
        """Whether words make something else of the formula, as in "half of 4" or "3 squared"."""
        lead = takewhile(lambda word: not word.means("punctuation"), self.before(passage)[:2])
        return bool(first((*lead, *self.after(passage)[:1]), "changes"))

    def denial(self, passage: int) -> Word | None:
        """The word by which the card may show the formula as false, or as what might be."""
        lead, rest = self.sentence(passage)
        if self._places.get(passage, (ANSWER,))[0] == QUESTION:
            openings = [
                w for w, before in zip(lead, [*lead[1:], None], strict=False) if _opens(before)
            ]
            if (asking := first(openings, "whether")) and not first(self.parts[ANSWER][:1], "yes"):
                return asking
        # In "it is A, not B", only B is denied.
        following = self._around(passage)[1]
        own = [
            w
            for w, after in zip(rest, following[1:] + rest[-1:], strict=False)
            if after.passage < 0
        ]
        verdict = following[len(rest) + 1 :][:3]  # as in "… . That is false."
        return first(self.parts[QUESTION], "mistake") or first((*lead, *own, *verdict), "denies")


def _goes_on(word: Word) -> bool:
    return not word.means("stop")


def _opens(before: Word | None) -> bool:
    return before is None or before.means("punctuation")
