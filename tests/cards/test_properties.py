"""Seeded soups of Markdown's marks. PROOFDECK_FUZZ_ROUNDS makes a longer run."""

import os
import random
import re

import pytest
from support import run, write

from proofdeck.config import Config
from proofdeck.diagnostics import Span, has_errors
from proofdeck.notes.compiling import compile_outline, outline_of
from proofdeck.source.blocks import BlockScanner
from proofdeck.source.ids import with_ids
from proofdeck.source.sections import split_sections

ROUNDS = int(os.environ.get("PROOFDECK_FUZZ_ROUNDS", "3000"))
CONFIG = Config("t", "T", False, {})
MARKS = [
    *["\n"] * 12, *[" "] * 12, *["\n\n"] * 4, "\n## ", "\n## ", "\n# ", "\n### ", "\n---\n", "\n- ",
    "\n  - ", "\n1. ", "\n> ", "\n    ", "\t", "\n```\n", "\n  ```", "\n~~~", "`", "``", "$", "$", "$$",
    "\\(", "\\)", "\\[", "\\]", "\\", "\\\\", "{{c1::", "{{c2::", "}}", "}}", "::", ":", "{", "}", "*",
    "**", "_", "~~", "[", "]", "(", ")", "](https://e.org)", "|", "\n|-|-|\n", "<", ">", "<b>", "</b>",
    "<br>", "<div>", "</div>", "<code>", "<pre>", "</pre>", "&", "&amp;", "&#0;", "&#31;", "[sound:",
    "<!-- x -->", "\n> [!NOTE]\n> ", "é", "\u2028", "\xa0", "\U000f0001", "^", "#", "=", "\r\n",
    "\n<!-- kind: reversed -->\n", "\n<!-- kind: typed -->\n",
]  # fmt: skip


def soups(seed, rounds=ROUNDS, marks=MARKS):
    """Texts with numbered words among the marks."""
    chance = random.Random(seed)
    for _ in range(rounds):
        parts = chance.choices(marks, k=chance.randint(1, 14))
        words = (f"w{n}w" if chance.random() < 0.6 else "" for n in range(len(parts)))
        yield "## Q" + "".join(word + part for word, part in zip(words, parts, strict=True)) + "\nA"


def compiled(text):
    return compile_outline(outline_of(text.encode(), "a.md", CONFIG), survey=True)


def test_no_word_is_lost_in_silence():
    for text in soups(1):
        result = compiled(text)
        if not result.diagnostics:
            kept = repr([result.notes, result.descriptions])
            assert set(re.findall(r"w\d+w", text)) <= set(re.findall(r"w\d+w", kept)), text
            assert not re.search(
                r"[\x00-\x08\x1f]", "".join(f for n in result.notes for f in n.fields)
            )


def test_anything_at_all_gives_notes_or_diagnostics():
    wild = ["<!--", "-->", "![", "](a.png)", "<img src=", '"', "\\begin{align}", "\\end{align}", "\n```check\n",
            "\n```plot\n", "\n```math\n", "\\newcommand{\\a}", "\\a", "[a]: b/c\n", "[a]", "id:", ";", "\0",
            "\n===\n", "www.", "<audio>", "\ufeff", "tags:", "\\text{", "%", "&#x110000;"]  # fmt: skip
    for number, text in enumerate(soups(2, marks=MARKS + wild * 2)):
        text = ["", "---\ntags:", "# "][number % 3] + text[number % 2 * 4 :]
        result = compiled(text)
        lines = len(re.split(r"\r\n|\r|\n", text))
        assert all(1 <= one.span.line <= lines for one in result.diagnostics + result.notes), text


def test_the_quick_cut_into_sections_agrees_with_the_scanner():
    for text in soups(3, marks=[*MARKS, "\n ## ", "\n<!--", "-->"]):
        lines, starts = text.split("\n"), [0]
        while (end := BlockScanner(lines, starts[-1], Span("")).end) < len(lines):
            starts.append(end)
        assert [section.line for section in split_sections(text, 0)] == starts, text


def test_pinning_changes_no_note():
    for text in soups(4):
        before = compiled(text)
        if not has_errors(before.diagnostics):
            pinned = with_ids(text.encode(), "a.md", {note.line: note.id for note in before.notes})
            after = compiled(pinned.decode())
            assert re.sub(r"(\r\n|\n)<!-- id: [-\w]+ -->", "", pinned.decode()) == text
            assert [note[:7] for note in after.notes] == [note[:7] for note in before.notes], text
            assert not after.unpinned


def test_whatever_builds_is_accepted_by_anki(tmp_path, learner):
    texts = [text for text in soups(5) if not has_errors(compiled(text).diagnostics)]
    write(tmp_path, {"deck.toml": "id = 't'"} | {f"{n}.md": text for n, text in enumerate(texts)})
    result = run("build", tmp_path)
    learner.import_package(tmp_path / "dist/t.apkg")
    cards = learner.cards()
    assert f"{learner.collection.note_count():,} notes, {len(cards):,} cards" in result.out
    assert not learner.collection.get_empty_cards().notes
    for card in cards:
        assert not card.answer_av_tags()
        if card.note_type()["type"]:  # a cloze, whose syntax Anki must have used up
            assert not re.search(
                r"\{\{c\d|\}\}",
                re.sub(r'data-cloze="[^"]*"|\\[(\[].*\\[)\]]', "", card.answer(), flags=re.S),
            ), card.note().fields


@pytest.mark.parametrize(
    "unit",
    ["$", "$a ", "$ a", "$$a\n", "[", "![", "[a](", "[]", "*", "*a ", "*a* ", "_", "~~a ", ">", "> ", "- ",
     "{{c1::", "{{c1::a}}", "{", "`", "`a``", "\\[", "\\(\n", "<", "<a ", "<b>", "<!--", "|", "a|b\n-|-\n",
     "\\begin{align}", "$\\text{", "&", "[a]:", " ", "\n", "#", "https://", "\\def\\a{"],
)  # fmt: skip
def test_long_runs_end_with_a_result(unit):
    """Quadratic work on these would take minutes, and recursion would overflow the stack."""
    result = compiled("## Q\nA\n\n" + unit * (99_000 // len(unit)))
    assert result.notes or result.diagnostics
