"""Compares what a source holds with what reached its cards, whatever its form.

Words stand for all of it: those of the text, the letters and digits of formulas, and the names of
pictures and sounds. A reader says only which text was syntax, so it cannot lose any unnoticed.
"""

import html
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.harvest import ImportedCard, Remark
from proofdeck.importers.markup.anki_syntax import KNOWN_TAG

_WORD = re.compile(r"[^\W_]+|[\u2190-\u21ff\u2600-\u27bf\U0001f300-\U0001faff]")
_MEDIA = re.compile(
    r"""<(?:img|audio|video|source)\b[^<>]*?\ssrc=(?:"([^"]*)"|'([^']*)'|([^\s<>]*))[^<>]*>
      | \[sound:([^\[\]]*)\] | !\[\[(?:([^\[\]|\#\n]*)(?:\|[^\[\]\n]*)?|[^\[\]\n]*())\]\]
      | (?<=\]\()(data:[^()]*)
      | (?<=\]\()<?([^()<>:"\n]+\.(?!md\b)\w{2,4})>?(?:[ ]"[^"\n]*")?(?=\))""",
    re.IGNORECASE | re.VERBOSE,
)
# What no card shows in any form, or only names a way of showing.
_NO_TEXT = re.compile(
    r"""<(script|style|svg|annotation(?:-xml)?)\b(?:[^<]|<(?!/?\1\b))*+</\1\s*>
      | <!--(?:[^-<]|-(?!->)|<(?!!--))*+-->
      | \\(?:begin|end)\{\w+\*?\} | \\[A-Za-z]+ | \[/?(?:latex|anki:tts[^\[\]]*)\]
      | (?<=\[)!\w+(?=\]) | (?<=\]\()[^():\n]+\.md(?:\#[^()\n]*)?(?=\))
      | \[\[[^\[\]|\n]*\| | \|[0-9x]+(?=\]) | [ ]\^[A-Za-z0-9-]{4,}$
      | (?:```|~~~)[ ]*(?:check|plot|drill|masks)\b | </?[\w:-]++\s[^<>=]*+=[^<>]*+>""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_CLOSED_TAG = re.compile(r"</([\w:-]+)>")
_BARE_TAG = re.compile(r"</?([\w:-]+)(?: hidden| open)?\s*/?>")
# Beside such a formula or code stands a drawing of it, or its line numbers.
_DECORATED = re.compile(r'<math\b|class="?(?:katex|linenodiv)', re.IGNORECASE)
_NAME_LENGTH = 20  # a file's name may be shortened past this
_WORDS_QUOTED = 8


class Account(NamedTuple):
    words: int  # in the source
    lost: dict[int, list[str]]  # by the number of the line

    @property
    def words_lost(self) -> int:
        return sum(map(len, self.lost.values()))


def texts_of(card: ImportedCard) -> Iterator[str]:
    yield from (*card.sides, *card.tags, *card.settings.values(), card.id, card.guid)


def compare(source: str, reached: Iterable[str]) -> Account:
    """Each word counts as often as it occurs. The loss is put down to the likeliest lines."""
    text = _source_text(source)
    wanted, shown = Counter(_words(text)), "\n".join(reached)
    missing = wanted - _shown_words(shown)
    if missing and "</" in source:
        missing = Counter({word: missing[word] for word in _not_run_together(missing, shown)})
    if not missing:
        return Account(wanted.total(), {})

    lines = [(n, words) for n, words in enumerate(map(_words, text.split("\n")), 1) if words]
    sure = [number for number, words in lines if any(missing[w] == wanted[w] for w in words)]

    def likelihood(line: tuple[int, list[str]]) -> float:
        """By its words, and by how near it is to a line with a word that no card has."""
        number, words = line
        place = bisect_left(sure, number)
        near = (1 / (1 + abs(other - number)) for other in sure[max(0, place - 1) : place + 1])
        return sum(missing[word] / wanted[word] for word in words) / len(words) + max(
            near, default=0
        )

    lost: dict[int, list[str]] = {}
    for number, words in sorted(lines, key=likelihood, reverse=True):
        for word in words:
            if missing[word] > 0:
                missing[word] -= 1
                lost.setdefault(number, []).append(word)
    return Account(wanted.total(), dict(sorted(lost.items())))


def remark_on_loss(fields: Iterable[str], cards: list[ImportedCard]) -> list[Remark]:
    """For an Anki note, whose templates may show a field once for several that repeat it."""
    source = "\n".join(field for field in fields if not _DECORATED.search(field))
    shown = "\n".join(text for card in cards for text in texts_of(card))
    present = _shown_words(shown)
    missing = [word for word in dict.fromkeys(_words(_source_text(source))) if word not in present]
    if lost := missing and _not_run_together(missing, shown):
        return [Remark("lost-text", f"the note's {quoted(lost)} did not reach its card")]
    return []


def count_words(text: str) -> int:
    return len(_words(_source_text(text)))


def quoted(words: list[str]) -> str:
    return repr(" ".join(words[:_WORDS_QUOTED])[:80] + " …" * bool(words[_WORDS_QUOTED:]))


def _words(text: str) -> list[str]:
    text = BLANK_OPENING.sub(" ", html.unescape(text))
    return _WORD.findall(unicodedata.normalize("NFC", text).casefold())


def _shown_words(markdown: str) -> Counter[str]:
    """In code, and after a backslash, what looks like an entity is shown as typed.

    A word may also start right after a command, as in `\\to0`.
    """
    words, bare = Counter(_words(markdown)), re.sub(r"&|\\[A-Za-z]+", " ", markdown)
    return words if bare == markdown else words | Counter(_words(bare))


def _source_text(source: str) -> str:
    """With its lines where they were."""

    def gap(found: re.Match[str]) -> str:
        return " " + "\n" * found[0].count("\n")

    def name(found: re.Match[str]) -> str:
        address = unquote(html.unescape(found[found.lastindex or 0]))
        stem = "" if ":" in address else address.rpartition("/")[2].rpartition(".")[0]
        return (
            gap(found) + "".join(w for w in _WORD.findall(stem)[:1] if len(w) < _NAME_LENGTH) + " "
        )

    text = _NO_TEXT.sub(gap, _MEDIA.sub(name, source))
    closed = set(_CLOSED_TAG.findall(text))
    return _BARE_TAG.sub(
        lambda tag: gap(tag) if tag[1] in closed or KNOWN_TAG.fullmatch(tag[0]) else tag[0], text
    )


def _not_run_together(missing: Iterable[str], shown: str) -> list[str]:
    """Tags may cut a word in two, as in `<font>un</font>do`, and then the card has it whole."""
    words, missing = _words(shown), list(missing)
    whole, present = "".join(words), set(words)
    if len(whole) * len(missing) > 10**9:
        return missing
    return [word for word in missing if word in present or word not in whole]
