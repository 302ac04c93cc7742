"""Which form a file has, and which files of a folder hold its cards."""

import re
from collections import Counter

from proofdeck.importers.accounting import count_words
from proofdeck.importers.formats import (
    anki_folders,
    anki_text,
    headings,
    obsidian,
    obsidian_settings,
    pasted,
    patterns,
    question_answer,
    records,
    rows,
    table,
)
from proofdeck.importers.text_file import TextFile, without_front_matter

Found = list[tuple[str, TextFile]]  # each with its form

_SHAPES = [form for form, pattern in patterns.PATTERNS.items() if not pattern.is_marked]
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "changelog", "contributing", "requirements")
_OTHER_MARK = re.compile(r"^(?:##? |---|[%?]\??$)|\w:::?[ \w]", re.MULTILINE)
_LONGEST_FRONT = 1000  # characters, where only a rule says that a file is a card


def form_of(file: TextFile) -> str:
    return file.options.form or _marked_form(file) or _likely_form(file) or "text"


def may_be_deck(file: TextFile) -> bool:
    return bool(file.text.strip()) and file.path.stem.lower() not in _ABOUT_THE_FOLDER


def with_cards(files: list[TextFile], form: str | None) -> tuple[Found, Found]:
    """The files that most surely hold cards, and those that were their nearest rivals.

    Where some notes are marked as cards, the headings and `key:: values` of others are none.
    """
    decks = list(filter(may_be_deck, files))
    if form in (*_SHAPES, "pattern"):
        return [(form, file) for file in decks if patterns.cards_in(form, file)], []
    marked = [(found, file) for file in files if (found := _marked_form(file))]
    data = [file for file in decks if file.suffix in records.SUFFIXES and not _marked_form(file)]
    listed = [("records", file) for file in data if records.lists_cards(file)]
    notes = [file for file in decks if file.suffix == ".md"]
    if form:
        chosen = [pair for pair in marked + listed if pair[0] == form]
        return chosen or [(form, file) for file in (data if form == "records" else notes)], []
    if marked:
        return marked, listed
    likely = _by_neighbours([(_likely_form(file) or "", file) for file in notes])
    likely = [pair for pair in likely if pair[0] not in ("", "table")]
    sure = [(found, file) for found, file in likely if found in _SHAPES or headings.ask(file.text)]
    if not (listed or any(found in _SHAPES for found, _ in sure)):
        return likely, []
    return sure or listed, [pair for pair in likely + listed if pair not in (sure or listed)]


def _by_neighbours(likely: Found) -> Found:
    """One card to a file is the way of a whole folder, and never of a few notes with a rule."""
    votes: Counter[object] = Counter()
    for form, file in likely:
        votes[file.path.parent] += 1 if form == "card-per-file" else -1

    are_several = sum(form == "card-per-file" for form, _ in likely) > 1

    def form_there(form: str, file: TextFile) -> str:
        if (
            are_several
            and votes[file.path.parent] >= 0
            and patterns.cards_in("card-per-file", file)
        ):
            return "card-per-file"
        return "" if form == "card-per-file" else form

    return [(form_there(form, file), file) for form, file in likely]


def _marked_form(file: TextFile) -> str | None:
    """The form, if the text says so itself."""
    text = file.text
    if file.suffix in records.SUFFIXES or records.JSON_START.match(text):
        return "crowdanki" if anki_folders.CROWDANKI.search(text) else None
    if anki_folders.KI.match(text):
        return "ki"
    for form, pattern in patterns.PATTERNS.items():
        if pattern.is_marked and patterns.cards_in(form, file):
            return form
    if file.suffix in (".org", ".tex"):
        return None
    if anki_text.recognises(text):
        return "anki-text"
    if file.suffix in table.SPREADSHEET_SUFFIXES or file.options.separator:
        return "table"
    if file.suffix != ".md" and not question_answer.has_own_labels(text):
        return "text" if pasted.is_labelled(text) and not _has_tabs(text) else None
    syntax = obsidian_settings.syntax_of(file.folder.root)
    is_tagged = obsidian.is_tagged(text, syntax)
    if (is_tagged or syntax.folders) and obsidian.has_cards(text, syntax):
        return "obsidian"
    if question_answer.recognises(text):
        return "hashcards"
    return "obsidian" if is_tagged else None  # it may have only blanks


def _likely_form(file: TextFile) -> str | None:
    syntax = obsidian_settings.syntax_of(file.folder.root)
    if file.suffix in records.SUFFIXES or records.JSON_START.match(file.text):
        return "records"
    if file.suffix == ".md":
        asked, text = headings.questions(file.text), without_front_matter(file.text)
        if shape := next((form for form in _SHAPES if _has_shape(form, file)), None):
            return shape
        if not headings.ask(text) and obsidian.has_cards(text, syntax, len(asked) + 1):
            return "obsidian"
        if asked:
            return "markdown-anki-decks"
    if _has_tabs(file.text) or "{{c1::" in file.text or not pasted.shows_boundaries(file.text):
        if table.recognises(file):
            return "table"
        if obsidian.has_cards(file.text, syntax, at_least=len(file.text.split("\n")) // 3 + 1):
            return "obsidian"
    return None


def _has_shape(form: str, file: TextFile) -> bool:
    """Notes have rules and lists too, so these must make up the file, and look like cards."""
    (text, found), cards = patterns.matches(form, file), patterns.cards_in(form, file)

    def mostly(side: str, pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, card[side])) for card in cards) > len(cards)

    covered = " ".join(part for parts in found for part in parts.values())
    if not mostly("back", r"\S") or count_words(covered) < 0.7 * count_words(text):
        return False
    if form == "card-per-file":
        front, back = cards[0]["front"], cards[0]["back"]
        has_more = (
            _OTHER_MARK.search(front + back) or back.count("?\n") > 1 or pasted.is_labelled(back)
        )
        return len(front) < _LONGEST_FRONT and not has_more
    if form == "nested-list":
        are_apart = mostly("back", r"\A\n[ \t]*\n") and not headings.questions(text)
        return not headings.ask(text) and (are_apart or mostly("front", r"\?"))
    return True


def _has_tabs(text: str) -> bool:
    return rows.tabbed_share(text) > 0.5
