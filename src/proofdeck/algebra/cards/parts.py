"""A question in parts (a), (b), …, each of which is tied to the answer's part of that letter."""

from collections.abc import Sequence

from proofdeck.algebra.cards.reading.items import Item
from proofdeck.algebra.cards.results import final_runs, runs_of
from proofdeck.algebra.cards.tasks.asks import asks_of
from proofdeck.algebra.cards.tasks.question import Question
from proofdeck.algebra.cards.ties import Tie
from proofdeck.algebra.library.words import Word

_LETTERS = "abcdefgh"


def lettered_parts(whole: Question, part: int) -> list[Tie]:
    """None unless both sides have the same letters, and the card's lines leave the tie to them."""
    reading = whole.reading
    (stem, *questions), (_, *answers) = _cut(whole.words), _cut(reading.prose.parts[part])
    if len(questions) != len(answers) or not questions[1:] or reading.card.ties:
        return []

    def items_in(words: Sequence[Word]) -> list[Item]:
        passages = {word.passage for word in words}
        return [item for item in reading.items if item.passage in passages]

    shared = items_in(stem)
    ties = []
    for asked, said in zip(questions, answers, strict=True):
        own = items_in(asked)
        facts = [fact for fact in whole.facts if not fact.source or fact.source in shared]
        facts += filter(None, (reading.fact_of(item.chain, item) for item in own))
        question = Question(reading, stem + asked, shared + own, facts)
        runs = runs_of(reading, items_in(said))
        ties.append(Tie(question, asks_of(question), runs, final_runs(reading, runs)))
    return ties


def _cut(words: Sequence[Word]) -> list[list[Word]]:
    """What comes before the first label, and then what follows each."""
    parts: list[list[Word]] = [[]]
    for word in words:
        last = [one.text for one in parts[-1][-2:]]
        if word.text == ")" and last[-1:] == [_LETTERS[len(parts) - 1 :][:1]]:
            del parts[-1][-2 if last[0] == "(" else -1 :]
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
