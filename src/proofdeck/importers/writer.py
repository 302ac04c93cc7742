"""The one writer: cards as the files of a project, laid out as a person would have typed them."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from proofdeck.config import CONTENT_FOLDER, config_text, deck_name
from proofdeck.diagnostics import Span
from proofdeck.importers.harvest import TOPIC_SEPARATOR, DeckPath, Harvest, ImportedCard, Remark
from proofdeck.importers.markup import spelling
from proofdeck.importers.media import MEDIA_FOLDER, portable_name
from proofdeck.model import Note
from proofdeck.source.delimiters import closer_left_open
from proofdeck.source.ids import derive_id
from proofdeck.source.inline import InlineScanner
from proofdeck.source.metadata import comment, read_metadata

NO_QUESTION, NO_ANSWER = "*(no question)*", "*(no answer)*"

_CARDS_PER_FILE = 500
_FILE_CHARACTERS = 2_000_000
_HEADING_LENGTH = 240
_CLOZE_HEADING_LENGTH = 100  # a heading is bold, which hides the blanks of a long text
_DECK_DEPTH = 8  # of folders; deeper decks are named in front matter
_PLAIN_NAME = re.compile(r"\w(?:[\w .,()'+-]{0,78}[\w)])?")
_PLAIN_TAG = re.compile(r"\w(?:[\w./-]|::\w)*")
_HARD_BREAK = re.compile(r"(?<!\\)(?:\\\\)*+\\$|  $|(?<!\\)<br>$")
_ALERTS = re.compile(r"(?:> \[!.*(?:\n>.*)*\n*)+")
_COMMENTS = re.compile(r"<!--.*?-->", re.DOTALL)


@dataclass(slots=True, eq=False)
class Entry:
    """The text of one card, or with no card, of a deck's description."""

    text: str
    card: ImportedCard | None = None
    id: str = ""
    settings: str = ""  # the card's comment
    remarks: list[Remark] = field(default_factory=list)


class CardFile(NamedTuple):
    path: str
    opening: str  # the front matter and the title
    entries: list[Entry]

    def text(self) -> str:
        return "\n\n".join([self.opening, *(entry.text for entry in self.entries)]) + "\n"

    def lines(self) -> Iterator[tuple[int, Entry]]:
        """Each entry with the number of its first line."""
        line = self.opening.count("\n") + 3
        for entry in self.entries:
            yield line, entry
            line += entry.text.count("\n") + 2


def top_name(harvest: Harvest) -> str:
    """The deck that holds all others, or where there is none, the source's own name."""
    tops = {card.deck[:1] for card in harvest.cards}
    top = "".join(min(tops)) if len(tops) == 1 else ""
    return (top != "Default" and deck_name(top)) or deck_name(harvest.name) or "Deck"


def deck_toml(name: str, files: list[CardFile], macros: dict[str, str], media: bytes) -> str:
    """The same source gives the same id, so importing it again makes no second deck in Anki.

    Another gives another, though it may have the same name and number its cards alike.
    """
    digest = hashlib.sha256(name.encode() + media)
    for file in files:
        digest.update(file.text().encode(errors="replace"))
    slug = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:30] or "deck"
    lines = [config_text(f"{slug}-{digest.hexdigest()[:12]}", name)]
    lines += ["[macros]"] * bool(macros)
    for macro, body in macros.items():
        spelled = (
            f"'{body}'" if not re.search("['\n]", body) else json.dumps(body, ensure_ascii=False)
        )
        lines.append(f"{macro} = {spelled}")
    return "\n".join(lines).rstrip() + "\n"


def lay_out(
    harvest: Harvest, name: str, notes: Collection[Note] = (), paths: Collection[str] = ()
) -> list[CardFile]:
    """The new files. They share no id with the `notes`, and no path with the `paths`."""
    groups: dict[tuple[DeckPath, str], list[ImportedCard]] = {}
    for card in harvest.cards:
        deck = _below(name, card.deck)
        topic = "" if card.topic == (name, *deck)[-1] else card.topic
        groups.setdefault((deck, topic), []).append(card)
    descriptions = {_below(name, deck): text for deck, text in harvest.descriptions.items()}
    parents = {deck[:depth] for deck, _ in groups for depth in range(len(deck) + 1)}
    for deck in sorted(descriptions.keys() & parents - {deck for deck, _ in groups}):
        groups[deck, ""] = []

    files, identities, places = [], _Identities(notes), _Places(paths)
    for (deck, topic), cards in groups.items():
        shared = _shared_tags(cards)
        folder, stem, opening = places.of(name, deck, topic, shared)
        entries = [_entry(card, shared, identities) for card in cards]
        if description := descriptions.pop(deck, ""):
            entries.insert(0, Entry(description))
        for entry in entries:
            entry.text = _with_media_path(entry.text, folder)
        for part in _parts(entries):
            files.append(CardFile(places.free_path(folder, stem), opening, part))
    return files


def _with_media_path(markdown: str, folder: str) -> str:
    return markdown.replace(MEDIA_FOLDER, "../" * (folder.count("/") + 1) + "media/")


def card_text(question: str, answer: str, extra: str, settings: str, card: ImportedCard) -> str:
    heading, rest = _split_heading(question, card)
    blocks = [f"## {heading}".rstrip() + f"\n{settings}", rest]
    if not card.has_answer:
        blocks += ["---", extra] if extra else []
    else:
        alerts = own[0] if card.headed is not None and (own := _ALERTS.match(extra)) else ""
        other = extra.removeprefix(alerts)
        note = other and spelling.prefixed(f"[!NOTE]\n{other}", "> ", "> ")
        blocks += ["---" if rest else "", answer, alerts.rstrip(), note]
    return spelling.joined(*blocks)


def _below(name: str, deck: DeckPath) -> DeckPath:
    """A deck's path from the top deck."""
    deck = () if deck == ("Default",) else deck
    return tuple(deck_name(name, *deck).split("::")[name.count("::") + 1 :])


def _shared_tags(cards: list[ImportedCard]) -> list[str]:
    if len(cards) < 2:
        return []
    shared = set(cards[0].tags).intersection(*(card.tags for card in cards))
    return [
        tag for tag in dict.fromkeys(cards[0].tags) if tag in shared and _PLAIN_TAG.fullmatch(tag)
    ]


def _parts(entries: list[Entry]) -> Iterator[list[Entry]]:
    part: list[Entry] = []
    size = 0
    for entry in entries:
        if len(part) == _CARDS_PER_FILE or size > _FILE_CHARACTERS:
            yield part
            part, size = [], 0
        part.append(entry)
        size += len(entry.text)
    yield part


class _Places:
    """Gives out paths that differ even where case does not count."""

    def __init__(self, taken: Collection[str]) -> None:
        self._paths = {path.casefold() for path in taken}
        folders = (path.rpartition("/")[0] for path in taken)
        self._folders = {folder.casefold(): folder for folder in folders}
        self._counts: dict[str, int] = {}

    def of(self, name: str, deck: DeckPath, topic: str, tags: list[str]) -> tuple[str, str, str]:
        """A file's folder, stem and opening. Front matter names a deck that folders cannot."""
        title = topic or (name, *deck)[-1]
        folder, is_exact = CONTENT_FOLDER, not topic and len(deck) <= _DECK_DEPTH
        for level in deck[:-1][:_DECK_DEPTH]:
            wanted = f"{folder}/{_folder_name(level)}"
            folder = self._folders.setdefault(wanted.casefold(), wanted)
            is_exact &= folder.rpartition("/")[2] == level
        is_exact &= bool(_PLAIN_NAME.fullmatch(title)) and name not in deck[:1]
        matter = [f"tags: [{', '.join(tags)}]"] if tags else []
        if not is_exact:
            matter.append(f"deck: {json.dumps('::'.join((name, *deck)), ensure_ascii=False)}")
        opening = ["---", *matter, "---"] if matter else []
        heading = spelling.spell_line(spelling.markup("") + spelling.cleaned(title))
        heading = re.sub(" #+$", lambda hashes: hashes[0].replace("#", r"\#"), heading)
        return (
            folder,
            portable_name(title.partition(TOPIC_SEPARATOR)[0].lower()),
            "\n".join([*opening, f"# {heading}"]),
        )

    def free_path(self, folder: str, stem: str) -> str:
        wanted = f"{folder}/{stem}"
        while True:
            count = self._counts[wanted] = self._counts.get(wanted, 0) + 1
            path = f"{wanted}-{count}.md" if count > 1 else f"{wanted}.md"
            if path.casefold() not in self._paths:
                self._paths.add(path.casefold())
                return path


def _folder_name(level: str) -> str:
    portable = portable_name(level)
    is_plain = (
        _PLAIN_NAME.fullmatch(level) and portable[0] == level[0] and not level.endswith(".md")
    )
    return level if is_plain and len(level.encode()) < 100 else portable.replace(".", "-")


class _Identities:
    def __init__(self, notes: Collection[Note]) -> None:
        self._ids = {note.id.casefold() for note in notes}
        self._guids = {note.guid for note in notes}
        self._counts: dict[str, int] = {}

    def id_of(self, card: ImportedCard) -> str:
        text = "\n".join(card.sides).replace(MEDIA_FOLDER, "")
        words = re.sub(r"\]\([^()]*\)|&#?\w+;|```masks[^`]*", " ", card.question[:400])
        free = wanted = card.id if _is_valid("id", card.id) else derive_id(words, text)
        while free.casefold() in self._ids:
            self._counts[wanted] = self._counts.get(wanted, 1) + 1
            free = f"{wanted[:190]}-{self._counts[wanted]}"
        self._ids.add(free.casefold())
        return free

    def guid_of(self, card: ImportedCard) -> str:
        if card.guid and (card.guid in self._guids or not _is_valid("guid", card.guid)):
            message = "this note's GUID is taken or malformed, so Anki will see it as a new note"
            card.remarks.append(Remark("guid", message))
            return ""
        self._guids.add(card.guid)
        return card.guid


def _is_valid(key: str, value: str) -> bool:
    if not value:
        return False
    inside = comment(**{key: value}).removeprefix("<!--").removesuffix("-->")
    return bool(getattr(read_metadata([(inside, Span(""))])[0], key) == value)


def _entry(card: ImportedCard, shared_tags: list[str], identities: _Identities) -> Entry:
    question, answer, extra = card.sides
    if _is_blank(answer) and card.has_answer:
        if extra and not extra.startswith("> [!"):
            answer, extra = f"{answer}\n\n{extra}".strip(), ""
        else:
            answer = f"{NO_ANSWER}\n\n{answer}".strip()
            card.remarks.append(Remark("no-answer", "this note has no answer", NO_ANSWER))
    if _is_blank(question):
        question = f"{NO_QUESTION}\n\n{question}".strip()
        card.remarks.append(Remark("no-question", "this note has no question"))
    card.question, card.answer, card.extra = question, answer, extra
    tags = (_spelled_tag(tag) for tag in card.tags if tag not in shared_tags)
    card_id = identities.id_of(card)
    settings = comment(
        id=card_id,
        guid=identities.guid_of(card),
        kind="" if card.kind.is_inferred else card.kind,
        tags=" ".join(dict.fromkeys(tags)),
        **card.settings,
    )
    return Entry(
        card_text(question, answer, extra, settings, card), card, card_id, settings, card.remarks
    )


def _spelled_tag(tag: str) -> str:
    """A comma would part it in two, and one `#` before it is not read as a part of it."""
    return "#" * tag.startswith("#") + re.sub(r"[\s,\x00-\x1f]", "_", tag)


def _is_blank(markdown: str) -> bool:
    return not (_COMMENTS.sub("", markdown) if "-->" in markdown else markdown).strip()


def _split_heading(question: str, card: ImportedCard) -> tuple[str, str]:
    """What of the question goes on the `##` line, and the rest."""
    lines = question.split("\n")
    # The first paragraph ends at a blank line, a block, or a line break that is shown.
    end = next(
        (
            number
            for number, (above, line) in enumerate(pairwise(lines), 1)
            if not line.strip()
            or line.startswith("$$")
            or spelling.NOT_PARAGRAPH.match(line.lstrip())
            or _HARD_BREAK.search(above)
        ),
        len(lines),
    )
    first = " ".join(line.strip() for line in lines[:end])
    rest = "\n".join(lines[end:]).lstrip("\n")
    if _HARD_BREAK.search(lines[end - 1]):
        if card.kind.is_cloze:  # its lines are one text
            return "", question
        first = re.sub(r"\\$|<br>$", "", first)
    if card.headed is False or (end > 1 and "%" in first) or closer_left_open(first):
        return "", question
    limit = _CLOZE_HEADING_LENGTH if card.kind.is_cloze else _HEADING_LENGTH
    is_short = card.headed or (len(first) <= limit and not first.startswith(("![", "<img")))
    if is_short and spelling.fits_heading(first) and (not rest or _is_closed(first)):
        return first, rest
    return "", question


def _is_closed(line: str) -> bool:
    """Whether every blank that the line opens also ends on it, as it must in a heading."""
    if "{{c" not in line:
        return True
    scanner = InlineScanner({})
    scanner.scan(line, Span(""))
    scanner.end_side()
    return not scanner.problems
