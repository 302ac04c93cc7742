"""Plain text pasted from a study site. It is read only if it shows where each card starts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from proofdeck.diagnostics import InputError
from proofdeck.importers.harvest import Harvest
from proofdeck.importers.markup.from_html import HtmlConverter
from proofdeck.importers.markup.from_plain import LIST_NUMBER, plain_as_field
from proofdeck.importers.text_file import Reading, TextFile

_LABEL = re.compile(
    r"""[ \t]*(?:[0-9]{1,6}[.)][ ]*)?
    (?: (?P<question>question|term|front|frage|pregunta|vraag|q(?=[ ]?[0-9]*[:.]))
      | (?P<answer>answer|ans|definition|back|antwort|respuesta|réponse|antwoord
          |a(?=[ ]?[0-9]*[:.])) )
    (?:[ ]?\#?(?P<number>[0-9]{1,6}))?[ \t]*(?:$|:|[.)](?=\s|$))[ \t]*""",
    re.IGNORECASE | re.VERBOSE,
)
_BOTH_SIDES = re.compile(
    r"((?:[0-9]+[.)] *)?(?:Q(?:uestion)?|Front) ?[0-9]*:.*?\S)(?:[,;|]| [-–—/|])?[ \t]++"
    r"(?=(?:A(?:nswer)?|Back) ?[0-9]*:)"
)
_CARD_COUNTER = re.compile(r"(?:(?:flash)?card ?#?\d+:?|\d+ ?(?:/|of) ?\d+|[-=_*]{3,})", re.I)


class _Pair(NamedTuple):
    line: int
    question: list[str]
    answer: list[str]


def is_labelled(text: str) -> bool:
    lines = [line for _, line in _lines(text[:50_000]) if line.strip()]
    labels = [found for line in lines if (found := _LABEL.match(line))]
    questions = sum(bool(label["question"]) for label in labels)
    is_the_rule = len(labels) * 20 > len(lines) or any(map(_LABEL.match, lines[:3]))
    return 0 < questions < len(labels) and is_the_rule


def shows_boundaries(text: str) -> bool:
    return is_labelled(text) or _by_layout(text.split("\n")) is not None


def read(file: TextFile, harvest: Harvest) -> Reading:
    lines, reading = file.text.split("\n"), Reading()
    if is_labelled(file.text):
        pairs = list(_by_labels(file, harvest))
    elif found := _by_layout(lines):
        pairs, rule = found
        harvest.guesses.append(rule)
    else:
        raise _unclear(file)
    converter = HtmlConverter(harvest, file.finder())
    if title := "\n".join(lines[: pairs[0].line - 1]).strip():
        reading.descriptions.append((file.deck, converter.field(plain_as_field(title))))
    for _, *sides in pairs:
        card = converter.card(*(plain_as_field("\n".join(side)) for side in sides))
        card.deck = file.deck
        reading.cards.append(card)
    marks = (_LABEL, _CARD_COUNTER, LIST_NUMBER)
    reading.syntax = [
        one[0] for _, line in _lines(file.text) for mark in marks if (one := mark.match(line))
    ]
    return reading


def _lines(text: str) -> list[tuple[int, str]]:
    """With their numbers. `Q: … A: …` on one line counts as two."""
    lines = text.split("\n")
    numbered = []
    for number, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        label = _LABEL.match(following)
        if (found := _BOTH_SIDES.match(line)) and not (label and label["answer"]):
            numbered += [(number, found[1]), (number, line[found.end() :])]
        else:
            numbered.append((number, line))
    return numbered


def _by_labels(file: TextFile, harvest: Harvest) -> Iterator[_Pair]:
    """Only the commonest pair of labels counts, so that "Definition: …" can be text."""
    lines = [(number, line, _LABEL.match(line)) for number, line in _lines(file.text)]
    labels = [label for _, _, label in lines if label]
    asking, answering = (_usual_word(labels, side) for side in ("question", "answer"))
    pair, side, counted, unanswered = None, list[str](), "", set[str]()
    for number, line, label in lines:
        if label and _word(label) == asking:
            if pair:
                unanswered |= set() if pair.answer else {counted}
                yield _without_counter(pair)
            pair, counted = _Pair(number, [line[label.end() :]], []), label["number"]
            side = pair.question
        elif label and _word(label) == answering and pair and not pair.answer:
            if label["number"] and counted and label["number"] != counted:
                message = f"answer {label['number']} follows question {counted}"
                hint = "put each answer right after its question"
                if label["number"] in unanswered:
                    raise file.error(number, "card-boundaries", message, hint)
                harvest.warn("card-boundaries", file.line(number), message, "check that card")
            side = pair.answer
            side.append(line[label.end() :])
        else:
            if label and _word(label) == answering:
                message = "this answer has no question of its own, so it stays with the text above"
                harvest.warn("card-boundaries", file.line(number), message)
            side.append(line)
    if pair:
        yield _without_counter(pair)


def _usual_word(labels: Iterable[re.Match[str]], side: str) -> str:
    words = Counter(_word(label) for label in labels if label[side])
    return max(words, key=lambda word: words[word])


def _word(label: re.Match[str]) -> str:
    word = label["question"] or label["answer"]
    return word if len(word) == 1 else word.lower()


def _without_counter(pair: _Pair) -> _Pair:
    """Without the "Card 2" or the rule that stands before the next question."""
    filled = [index for index, line in enumerate(pair.answer) if line.strip()]
    last = filled[-1] if len(filled) > 1 else 0
    if (
        last
        and not pair.answer[last - 1].strip()
        and _CARD_COUNTER.fullmatch(pair.answer[last].strip())
    ):
        del pair.answer[last:]
    return pair


def _by_layout(lines: list[str]) -> tuple[list[_Pair], str] | None:
    """The cards and how they were told apart, if one rule holds for the whole text."""
    blocks: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines, 1):
        if line.strip() and (number == 1 or not lines[number - 2].strip()):
            blocks.append((number, []))
        if line.strip():
            blocks[-1][1].append(line)
    single = [(start + n, [line]) for start, block in blocks for n, line in enumerate(block)]
    for skipped in (0, 1):  # a title may come first
        cards = blocks[skipped:]
        if skipped and not (blocks and len(blocks[0][1]) == 1):
            break
        labelled = [pair for card in cards if (pair := _cut_at_answer_label(*card))]
        if len(cards) == len(labelled) > 1:
            return labelled, "blank lines part the cards, and a label starts the answer of each"
        if len(cards) > 1 and all(_is_card(block) for _, block in cards):
            pairs = [_Pair(start, block[:1], block[1:]) for start, block in cards]
            return pairs, "blank lines part the cards, and the first line of each is its question"
    for units, name in ((blocks, "paragraphs"), (single, "lines")):
        units = units[len(units) % 2 :]
        asks = [_asks(unit[-1]) for _, unit in units]
        if len(units) > 1 and all(asks[::2]) and not any(asks[1::2]):
            halves = zip(units[::2], units[1::2], strict=True)
            pairs = [_Pair(start, question, answer) for (start, question), (_, answer) in halves]
            return pairs, f"{name} that end in a question mark alternate with their answers"
    return None


def _cut_at_answer_label(start: int, block: list[str]) -> _Pair | None:
    """The label must be a word, since "A." may be one of a question's choices."""
    labels = [
        (index, label.end())
        for index, label in enumerate(map(_LABEL.match, block))
        if index and label and len(label["answer"] or "") > 1
    ]
    if len(labels) != 1:
        return None
    index, end = labels[0]
    return _Pair(start, block[:index], [block[index][end:], *block[index + 1 :]])


def _asks(line: str) -> bool:
    return line.rstrip().endswith(("?", "？"))


def _is_card(block: list[str]) -> bool:
    if len(block) == 2:
        return _asks(block[0]) or not _asks(block[1])
    answer = block[1:]
    is_list = all(line.lstrip().startswith("•") for line in answer)
    return bool(answer) and is_list and not any(map(_asks, answer))


def _unclear(file: TextFile) -> InputError:
    message = "nothing in this text shows where a question ends, or where the next card starts"
    hint = (
        "put `Q:` before each question and `A:` before each answer (either may run over several"
        " lines), and import it again; if it is a table, name its --separator"
    )
    return file.error(1, "card-boundaries", message, hint)
