"""hashcards, Obsidian_to_Anki, Obsidian Spaced Repetition and markdown-anki-decks."""

import json

import pytest


def test_hashcards(imported, picture):
    cards = (
        '---\nname = "Algebra"\n---\nAbout it.\n\n'
        "Q: A question\nwrapped, in $\\R$?\nA: So:\n\n# big\n\n```\nQ: code\n## x\n```\n\n"
        "## Next part\n\nQ: Which?\n\n![x](@/pics/x.png)\nA:\n- one\n- $\\v{a}$\n\n---\n"
        "C: The [order] of \\[G\\] is [a::b].\n"
    )
    files = {"sub/a.md": cards, "pics/x.png": picture(), "macros.tex": "\\v \\mathbf{#1}\n"}
    result = imported(files | {"b.md": "Q: b\nA: c\n", "README.md": "## Install\n\nText.\n"})
    assert result.sides == [
        (r"A question wrapped, in \(\mathbb{R}\)?", "So: big Q: code ## x"),
        ("Which? [img]", r"one \(\mathbf{a}\)"),
        ("The [...] of [G] is a::b.", "The order of [G] is a::b."),
        ("The order of [G] is [...].", "The order of [G] is a::b."),
        ("b", "c"),
    ]
    assert result.decks == [*["Cards::Algebra"] * 4, "Cards::b"]
    assert "About it." in result.text
    assert "README.md" in result.out
    assert result.err == ""


@pytest.mark.parametrize(
    ("cloze", "markdown"),
    [
        (r"$\frac{A + [A^T]}{2}$ is [x]", r"$\frac{A + {{c1::A^T}}}{2}$ is {{c2::x}}"),
        (r"$\sqrt[3]{x} \left[y\right]$ [z]", r"$\sqrt[3]{x} \left[y\right]$ {{c1::z}}"),
        (r"$E[X]$ is the [mean]", "$E[X]$ is the {{c1::mean}}"),
        ("[$[0, 1]$] and [`a[0]`]", "{{c1::$[0, 1]$}} and {{c2::`a[0]`}}"),
        ("`df['a']` is a [column]", "`df['a']` is a {{c1::column}}"),
        ("`np.[mean](x)`", "`np.{{c1::mean}}(x)`"),
        ("[a] [site](https://example.com)", "{{c1::a}} [site](https://example.com)"),
    ],
)
def test_brackets_of_code_and_mathematics_are_no_blanks(imported, cloze, markdown):
    assert imported({"a.md": f"C: {cloze}\n"}).body == f"## {markdown}"


def test_faults_in_one_card_cost_no_other(imported):
    text = (
        "A: stray\n\nQ: no answer\n\nQ: open fence\nA: ```python\nx = 1\n\n"
        "Q: open comment\nA: <!-- x\n\nQ: callout\nA: > [!NOTE]\n> only\n\n"
        "Q: table\nA:\n| a |\n|---|\n| 1 | 2 |\n\nQ: plot\nA: `x` <!-- id: y -->\n\n"
        "Q: choose\nA: one\nB: two\nC: three\n"
    )
    result = imported({"a.md": text})
    assert result.sides == [
        ("no answer", "(no answer)"),
        ("open fence", "```python x = 1"),
        ("open comment", "<!-- x"),
        ("callout", "Note only"),
        ("table", "| a | |---| | 1 | 2 |"),
        ("plot", "x"),
        ("choose", "one B: two C: three"),
    ]


def test_a_question_may_end_in_a_hash(imported):
    result = imported({"a.md": "Q: C#\nA: a\nQ: press #\nA: b\n"})
    assert result.sides == [("C#", "a"), ("press #", "b")]
    assert result.body.startswith("## C#\n")


def test_obsidian_to_anki(imported, picture):
    text = (
        "TARGET DECK: Top::Sub\nFILE TAGS: all\n\n# Notes\n\n"
        "Q: First\nA: one\ntwo ![[x.png]]\nTags: own\n<!--ID: 1566052191670-->\n\nProse.\n\n"
        "Q: Second\nA: [[Page|shown]]\n\nMore prose.\n\n"
        "START\nBasic (and reversed card)\ndog\nBack: chien\n<!--ID: 1566052191671-->\nEND\n\n"
        "START\nCloze\nText: {a} and {2:$x^2$}\nBack Extra: more\nEND\n\n"
        "See STARTI [Basic] inline Back: note ENDI\n"
    )
    result = imported({"a.md": text, "files/x.png": picture()})
    assert result.sides == [
        ("First", "one two [img]"),
        ("Second", "shown"),
        ("dog", "chien"),
        ("chien", "dog"),
        (r"[...] and \(x^2\)", r"a and \(x^2\) more"),
        ("a and [...]", r"a and \(x^2\) more"),
        ("inline", "note"),
    ]
    assert set(result.decks) == {"Top::Sub"}
    assert result.notes[0].tags == ["all", "own"]
    assert "a.md:4:" in result.err
    assert "outside any card: 4" in result.out


@pytest.mark.parametrize(
    "text",
    [
        "## Notes\n\n%%ANKI\nBasic\nq\nBack: a\n<!--ID: 1566052191670-->\nEND%%\n",
        "```anki\nSTART\nBasic\nq\nBack: a\nEND\n```\n",
        "START\nVocabulary\nWord: q\nMeaning: a\nEND\n",
        "Prose.\n\nq #flashcard\n\na\n<!--ID: 1566052191670-->\n",
        "**Q:** q\n**A:** a\n",
    ],
)
def test_other_ways_to_mark_a_card(imported, text):
    assert imported({"a.md": text}).sides == [("q", "a")]


def test_start_and_end_in_an_answers_code_are_no_note(imported):
    result = imported({"a.md": "Q: q\nA:\n```\nSTART\nx = 1\nEND\n```\n"})
    assert result.sides == [("q", "START x = 1 END")]


@pytest.mark.parametrize(
    ("known", "mark"),
    [
        ("Q: q\nA: a\n", "<!--ID: 1566052191670-->"),
        ("#flashcards\nq::a\n", "<!--SR:!2024,3,250-->"),
    ],
)
def test_a_card_in_a_syntax_of_its_authors_own_is_counted_and_listed(imported, known, mark):
    result = imported({"a.md": known, "b.md": f"dog ->> chien\n{mark}\n"})
    assert result.sides == [("q", "a")]
    assert "b.md:2:1: warning[unread-card]" in result.err
    assert "2 notes" in result.out


def test_a_studied_note_as_the_plugin_and_formatters_leave_it(imported):
    schedule = "<!--SR:!2024-01-01,3,250-->"
    text = (
        f"q\n?\nsee [this](My%20note.md)\n> [!sr|card-metadata] \n>  {schedule} ^abc123\n\n"
        f"spaced\n\n?\n\nout\n\nA {{{{curly}}}} one. {schedule}\n"
    )
    result = imported({"a.md": text})
    assert result.sides == [("q", "see this"), ("spaced", "out"), ("A [...] one.", "A curly one.")]
    assert result.err == ""


VAULT_NOTE = """\
---
tags: [biology]
---
#flashcards/cells
# Heading

Prose with `a::b` and $c::d$.

- one::1
<!--SR:!2024-01-01,3,250-->
two:::2 <!--SR:!2024-01-01,3,250!2024-01-01,3,250-->
#flashcards/other three :: ![[My Picture.png|300]]

Two
lines
?
first ==marked==
second::still

left
??
```
a

b
```

The ==sun==^[star] and ==$x == y$==.

==a==[^2] ==b==[^2]
"""


def test_obsidian_spaced_repetition(imported, picture):
    files = {
        "notes/a.md": VAULT_NOTE,
        "deep/down/my picture.png": picture(),
        "diary.md": "mood:: fine\n",
        ".trash/old.md": "#flashcards\nold::gone\n",
    }
    result = imported(files)
    assert result.sides == [
        ("one", "1"),
        ("two", "2"),
        ("2", "two"),
        ("Two lines", "first marked second::still"),
        ("left", "a b"),
        ("a b", "left"),
        (r"The [star] and \(x == y\).", r"The sun and \(x == y\)."),
        ("The sun and [...].", r"The sun and \(x == y\)."),
        ("[...] [...]", "a b"),
        ("three", "[img]"),
    ]
    assert result.decks == [*["Cards::cells"] * 9, "Cards::other"]
    assert all(note.tags == ["biology"] for note in result.notes)
    assert "<br>" in result.notes[2]["Back"]
    assert result.notes[0]["Topic"] == "a › Heading"
    assert "SR:" not in result.text
    assert "diary.md" in result.out


def test_one_note_of_a_vault_finds_its_pictures_and_the_plugins_settings(imported, picture):
    settings = {
        "flashcardTags": ["#learn"],
        "singleLineCardSeparator": ";;",
        "multilineCardEndMarker": "+++",
    }
    files = {
        ".obsidian/plugins/obsidian-spaced-repetition/data.json": json.dumps(
            {"settings": settings}
        ),
        "notes/a.md": "#learn\nstd::sort;;![[x.png]] ![[Other note]]\n\nq\n?\na\n\nb\n+++\n",
        "files/x.png": picture(),
    }
    result = imported(files, only="notes/a.md")
    assert result.sides == [("std::sort", "[img] ![[Other note]]"), ("q", "a b")]
    assert "another note" in result.err


def test_a_note_without_the_tag_is_still_recognised(imported):
    assert imported({"a.md": "## Part\n\na::b\nc::d\n"}).sides == [("a", "b"), ("c", "d")]


def test_markdown_anki_decks(imported, picture):
    text = r"""---
css: own.css
---
# Maths

## What is \\(a\_1 \* \\{b\\}\\)?

\\[\begin{matrix} a \\\\ b \end{matrix}\\]

`\\(code\\)` ![](x.png) [sound:y.mp3]

<h2 markdown="block">
- a
- list
</h2>

answer

<div data-question markdown="block">Plain</div>

text

## The {{c1::blank}}

extra
"""
    result = imported({"a.md": text, "x.png": picture(), "y.mp3": b"sound"})
    assert result.sides == [
        (
            r"What is \(a_1 * \{b\}\)?",
            r"\[\begin{matrix} a \\ b \end{matrix}\] \\(code\\) [img] [sound]",
        ),
        ("a list", "answer"),
        ("Plain", "text"),
        ("The [...]", "The blank extra"),
    ]
    assert set(result.decks) == {"Maths"}
    assert result.err == ""


def test_a_stray_dollar_hides_no_later_card(imported):
    text = "#flashcards\nprice::$a\ncheap::b$\nposh::$$\n\nposher::$$$\n"
    assert [front for front, _ in imported({"a.md": text}).sides] == [
        "price", "cheap", "posh", "posher"
    ]  # fmt: skip


def test_scoped_names_do_not_make_a_deck_of_headings_an_obsidian_note(imported):
    text = "## What sorts?\n\nstd::sort\nor std::stable_sort\n"
    assert imported({"a.md": text}).sides == [("What sorts?", "std::sort or std::stable_sort")]


def test_from_overrules_what_is_recognised(imported):
    files = {"a.md": "## std::sort\n\na::b\n"}
    assert imported(files, "--from", "markdown-anki-decks").sides == [("std::sort", "a::b")]
    assert imported(files, "--from", "obsidian").sides == [("std", "sort"), ("a", "b")]


def test_a_question_above_its_mark_may_hold_two_colons(imported):
    result = imported({"a.md": "#flashcards\nWhat is std::vector\n?\nAn array\n"})
    assert result.sides == [("What is std::vector", "An array")]


def test_a_picture_may_be_named_by_reference(imported, picture):
    result = imported({"a.md": "Q: q\nA: ![p][1]\n\n[1]: x.png\n", "x.png": picture()})
    assert result.sides == [("q", "[img]")]


@pytest.mark.parametrize("label", ["Q", "q:", "Q;", " Q:"])
def test_a_mistyped_label_spoils_no_other_card(imported, label):
    result = imported({"a.md": f"Q: one?\nA: 1\n\n{label} two?\nA: 2\n\nQ: three?\nA: 3\n"})
    assert result.body.startswith(f"## one?\n\n1\n\n## {label.strip()} two?\n\n2\n\n## three?")
    assert "mistyped" in result.err


def test_a_blank_that_was_only_hidden_is_listed(imported):
    result = imported({"a.md": "#flashcards\n\nA ==ah;;one== and ==ha;;two==\n"})
    assert result.body == "## A {{c1::one}} and {{c2::two}}"
    assert "cannot hide" in result.err
