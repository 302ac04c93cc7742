"""The words that the checker knows. Each TOML file beside this one is a language.

A file lists phrases, parted by commas, under the sense that they have: `[tasks]` nominate a task,
`[kinds]` describe a symbol, and `[words]` are all the others. A `*` ends a stem. There is no
grammar: the longest phrase wins, wherever it stands.
"""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import filterfalse
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORD = re.compile(r"§\d+|[\u3040-\u30ff\u4e00-\u9fff]|[^\W\d_\u3040-\u9fff]+\*?|\d+|[^\s\-]|\n")
_PREFIXES = {"tasks": "task:", "kinds": "kind:", "words": ""}
_STOPS = frozenset(".?!。？！")
_CROSSES = frozenset("✗✘❌⚡↯")
_SHORTEST_STEM = 3
ENGLISH = "en"


class Word(NamedTuple):
    """A known phrase, an unknown word, a mark of punctuation, or the place of a formula."""

    text: str
    senses: frozenset[str]  # none, if it is unknown
    is_bound: bool = False  # a hyphen ties it to the word before, as in "skew-Hermitian"

    def means(self, *senses: str) -> bool:
        return not self.senses.isdisjoint(senses)

    def named(self, prefix: str) -> list[str]:
        """The tasks, or the kinds, that it names."""
        return sorted(one.removeprefix(prefix) for one in self.senses if one.startswith(prefix))

    @property
    def passage(self) -> int:
        return int(self.text[1:]) if "formula" in self.senses else -1


_Phrases = dict[tuple[str, ...], set[str]]


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.lower().replace("’", "'").replace("n't", " not"))
    return "".join(filterfalse(unicodedata.combining, letters))


@cache
def languages() -> dict[str, dict[str, _Phrases]]:
    """For each, its phrases by their first word."""
    found: dict[str, dict[str, _Phrases]] = {}
    for file in sorted(Path(__file__).parent.glob("*.toml")):
        index = found[file.stem] = {}
        for table, senses in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for sense, phrases in senses.items():
                for phrase in _plain(phrases.replace("\n", " ")).split(","):
                    words = tuple(_WORD.findall(phrase))
                    known = index.setdefault(words[0], {}).setdefault(words, set())
                    known.add(_PREFIXES[table] + sense)
    return found


@lru_cache(maxsize=1 << 14)
def _openings(word: str) -> dict[str, list[tuple[tuple[int, int], tuple[str, ...], set[str]]]]:
    """The phrases that may begin with it, the longest first: size, further words and senses."""
    keys = [word, *(word[:n] + "*" for n in range(len(word), _SHORTEST_STEM - 1, -1))]
    found = {
        language: [
            ((len(phrase), len("".join(phrase).replace("*", ""))), phrase[1:], senses)
            for key in keys
            for phrase, senses in index.get(key, {}).items()
        ]
        for language, index in languages().items()
    }
    return {
        name: sorted(own, key=itemgetter(0), reverse=True) for name, own in found.items() if own
    }


def language_of(texts: Sequence[str]) -> str:
    """The one that knows the most of their letters."""
    letters = Counter({ENGLISH: 0})
    words = _WORD.findall(_plain(" ".join(texts)))
    for place, word in enumerate(words):
        for language in _openings(word):
            length = _longest(words, place, language)[0]
            letters[language] += len("".join(words[place : place + length]))
    return letters.most_common(1)[0][0]


def words_in(text: str, language: str) -> list[Word]:
    text = _plain(text)
    matches = list(_WORD.finditer(text))
    words = [match[0] for match in matches]
    found, place = [], 0
    while place < len(words):
        length, senses = _longest(words, place, language)
        start, end = matches[place].start(), matches[place + max(length, 1) - 1].end()
        is_bound = text[start - 1 : start] == "-" and text[start - 2 : start - 1].isalpha()
        found.append(Word(text[start:end], senses or _by_form(words[place]), is_bound))
        place += max(length, 1)
    return found


def _longest(words: list[str], place: int, language: str) -> tuple[int, frozenset[str]]:
    """Of two phrases with as many words, the one with more letters."""
    best, found, following = (0, 0), frozenset[str](), words[place + 1 : place + 9]
    for size, rest, senses in _openings(words[place]).get(language, ()):
        if size < best:
            break
        if not rest or (len(rest) <= len(words) - place - 1 and all(map(_fits, rest, following))):
            best, found = size, found | senses
    return best[0], found


def _fits(stem: str, word: str) -> bool:
    return word.startswith(stem[:-1]) if stem[1:].endswith("*") else word == stem


def _by_form(word: str) -> frozenset[str]:
    if word[0].isalnum():
        return frozenset()
    sense = "formula" if word[0] == "§" else "denies" if word in _CROSSES else "punctuation"
    return frozenset({sense, "stop"} if word in _STOPS else {sense})
