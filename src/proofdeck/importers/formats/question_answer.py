"""Markdown with `Q:`, `A:`, `C:`, `P:` and `S:` lines: hashcards and Obsidian_to_Anki."""

import re
from dataclasses import dataclass, field

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.formats import katex_macros, plugin_notes
from proofdeck.importers.formats.bracket_blanks import with_blanks
from proofdeck.importers.formats.plugin_notes import NOTE_ID
from proofdeck.importers.harvest import Harvest, ImportedCard, Remark, deck_path
from proofdeck.importers.markup.from_markdown import MarkdownConverter
from proofdeck.importers.markup.segments import fenced_lines, masked, replaced
from proofdeck.importers.text_file import Reading, TextFile, split_front_matter, tags_in

_CLOZE_LINE = re.compile(r"^C:[^\n]*(?:\n(?![QAC]:)[^\n]*){0,5}?\]", re.MULTILINE)
_BOLD_LABEL = re.compile(r"^\*\*(?=([QA]))(?:Q|A|Question|Answer) ?\d*(?::\*\*|\*\*:)", re.M)
_PROBLEM = re.compile(r"^P:(?P<problem>.*\n(?:(?![QACPS]:).*\n)*+)S:", re.MULTILINE)
# Among other cards, `P: pressure` over `S: entropy` may be a part of an answer.
_PROBLEM_APART = re.compile(
    rf"(?<![^\n>-]\n)(?!P:(?:[ ]*+[^\s?]++){{1,3}}\nS:){_PROBLEM.pattern}", re.MULTILINE
)
_PLUGIN = re.compile(r"^(?:TARGET DECK|FILE TAGS|<!--ID: ?\d)", re.MULTILINE)
_SETTING = re.compile(r"^(TARGET DECK|FILE TAGS)(?::[ ]*|[ ]*\n)(.*)", re.MULTILINE)
_QUESTION_TAG = re.compile(r"(?<=\S)[ ]++#flashcard$")
_SYNTAX = re.compile(rf"^(?:[QACPS]:|Tags: |{NOTE_ID.pattern})|#flashcard$", re.MULTILINE)
_MISTYPED_LABEL = re.compile(r"\s*[Qq]\b")
_LAST_HEADING = re.compile(r"\n\n#{1,6} ([^\n]*)\s*\Z")


@dataclass
class _Draft:
    """A card's lines, by side. A `C:` card has only a question."""

    line: int
    sides: list[list[str]]
    cloze: bool = False
    is_mistyped: bool = False
    tags: list[str] = field(default_factory=list)


def recognises(text: str) -> bool:
    prose = masked(text) if "```" in text else text
    starts = set(re.findall("^[QA]:", _in_usual_labels(prose), re.MULTILINE))
    lines = text.split("\n") if "ID:" in text else []
    has_ids = any(
        line.startswith("<!--") and NOTE_ID.match(line) and not fenced
        for line, fenced in zip(lines, fenced_lines(lines), strict=True)
    )
    return len(starts) == 2 or has_own_labels(prose) or has_ids or plugin_notes.has_notes(text)


def has_own_labels(text: str) -> bool:
    """Those that pasted text does not have."""
    return bool(_CLOZE_LINE.search(text) or _PROBLEM_APART.search(text))


def _in_usual_labels(text: str) -> str:
    has_usual = re.search("^Q:", text, re.MULTILINE)
    text = text if has_usual else _BOLD_LABEL.sub(r"\1:", text)
    problem = _PROBLEM_APART if has_usual else _PROBLEM
    return replaced(text, problem, "Q:{problem}A:", by_line=True)


def read(file: TextFile, harvest: Harvest) -> Reading:
    settings, text = split_front_matter(file.text)
    plugin = bool(_PLUGIN.search(file.text)) or plugin_notes.has_notes(text)
    obsidian = plugin or "![[" in text or file.folder.is_vault
    reading = Reading(syntax=_SYNTAX.findall(text), is_marked=obsidian)
    if plugin:
        settings |= dict(_SETTING.findall(text))
        reading.syntax += [found[0] for found in _SETTING.finditer(text)]
        text = _SETTING.sub(lambda found: "\n" * found[0].count("\n"), text)
    reading.syntax += [found[0] for found in _BOLD_LABEL.finditer(text)]
    text = _in_usual_labels(text)
    name = settings.get("TARGET DECK") or settings.get("name")
    deck = deck_path(name) if isinstance(name, str) else file.deck
    tags = tags_in(settings.get("FILE TAGS")) + tags_in(settings.get("tags"))

    converter = MarkdownConverter(file, harvest, obsidian=obsidian)
    marked, lines = plugin_notes.take_notes(text, converter, reading.syntax)
    drafts, outside = _drafts(lines, plugin)
    marked += [(draft.line, _card(draft, converter)) for draft in drafts]
    for _, card in sorted(marked, key=lambda pair: pair[0]):
        card.deck, card.tags = deck, (*tags, *tags_in(list(card.tags)))
        reading.cards.append(card)

    if drafts and not plugin:
        opening = [lines[number - 1] for number in outside if number < drafts[0].line]
        reading.descriptions.append((deck, converter.text("\n".join(opening))))
        outside = outside[len(opening) :]
    for number in outside:
        if NOTE_ID.match(lines[number - 1]):
            hint = "mark it with `Q:` and `A:`, or export the deck from Anki and import that"
            harvest.miss_card(file.line(number), hint)
            reading.cards_missed += 1

    harvest.preambles += katex_macros.from_file(file.other_text(file.folder.root / "macros.tex"))
    if not obsidian:
        harvest.preambles[:0] = katex_macros.built_in(text)
    return reading


def _drafts(lines: list[str], plugin: bool) -> tuple[list[_Draft], list[int]]:
    """The cards, and the numbers of the lines that are in none."""
    drafts: list[_Draft] = []
    outside: list[int] = []
    draft = None
    for index, (line, fenced) in enumerate(zip(lines, fenced_lines(lines), strict=True)):
        mark = "" if fenced else line.rstrip()
        if mark.startswith("Q:") or (mark.startswith("C:") and _starts_cloze(lines, index, draft)):
            drafts.append(draft := _Draft(index + 1, [[line[2:].lstrip()]], cloze=mark[0] == "C"))
        elif mark.startswith("A:") and draft and len(draft.sides) == 1:
            draft.sides.append([line[2:].lstrip()])
        elif mark and draft and _is_mistyped_question(lines, index, draft):
            drafts.append(draft := _Draft(index + 1, [[line]], is_mistyped=True))
        elif plugin and not draft and (tag := _QUESTION_TAG.search(mark)):
            question = [mark[: tag.start()]]
            while outside and outside[-1] == index + 1 - len(question):
                if not lines[outside[-1] - 1].strip():
                    break
                question.insert(0, lines[outside.pop() - 1])
            drafts.append(draft := _Draft(index + 1, [question, []]))
        elif mark.strip() == "---" or (draft and NOTE_ID.match(mark)):
            if draft and (draft.cloze or len(draft.sides) == 2):
                draft = None
        elif draft and plugin and mark.startswith("Tags: "):
            draft.tags += mark.split()[1:]
        elif draft and (fenced or not plugin or not _ends_answer(lines, index, draft)):
            draft.sides[-1].append(line)
        else:
            draft = None
            outside.append(index + 1)
    return drafts, outside


def _card(draft: _Draft, converter: MarkdownConverter) -> ImportedCard:
    sides = ["\n".join(lines).rstrip() for lines in draft.sides]
    # A heading with nothing under it is over the cards that follow.
    sides[-1] = _LAST_HEADING.sub(lambda m: f"\n\n<!-- {m[1].replace('--', '–')} -->", sides[-1])
    remarks: list[Remark] = []
    if draft.cloze and not BLANK_OPENING.search(sides[0]):
        sides[0], remarks = with_blanks(sides[0])
    if draft.is_mistyped:
        message = "this question's `Q:` seems to be mistyped, so it was read as a card of its own"
        remarks.append(Remark("card-boundaries", message))
    card = converter.card(*sides)
    card.tags, card.remarks = tuple(draft.tags), card.remarks + remarks
    return card


def _is_mistyped_question(lines: list[str], index: int, draft: _Draft) -> bool:
    """Such as `Q;` or `q:` after an answer, with an `A:` right under it."""
    is_answered = len(draft.sides) == 2 and "".join(lines[index + 1 : index + 2]).startswith("A:")
    return is_answered and bool(_MISTYPED_LABEL.match(lines[index]))


def _starts_cloze(lines: list[str], index: int, draft: _Draft | None) -> bool:
    r"""Within a card, a line may also start with the choice "C:" or the path "C:\Users"."""
    if draft is None:
        return True
    is_choice = lines[index - 1].startswith("B:") or lines[index][2:3] in ("\\", "/")
    return not is_choice


def _ends_answer(lines: list[str], index: int, draft: _Draft) -> bool:
    """The plugin ends an answer at a blank line, unless the note's id is further on."""
    if lines[index].strip() or len(draft.sides) < 2 or not "".join(draft.sides[-1][-2:]).strip():
        return False
    for line in lines[index : index + 100]:
        if NOTE_ID.match(line):
            return False
        if line.startswith(("Q:", "C:", "---", "#")) or _QUESTION_TAG.search(line.rstrip()):
            break
    return True
