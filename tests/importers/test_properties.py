"""Seeded random sources: no traceback, no word lost, and real Anki takes what is built.

PROOFDECK_FUZZ_SEEDS=200 makes a longer run of it.
"""

import csv
import html
import io
import os
import random
import re
import zipfile
from itertools import count

import pytest

from proofdeck.importers.forms import FORMS

SEEDS = range(int(os.environ.get("PROOFDECK_FUZZ_SEEDS", "3")))
CARDS = 60

MARKS = [
    *"* ** _ __ ` `` $ $$ # ## > - + 1. | [ ] ( ) { } ! ~~ \\ & : :: = == % ^ \" ' ; , é 語 😀".split(),
    *r"\( \) \[ \] {{c1:: {{c2:: }} \frac{a}{b} \alpah $x$ \(y\) --- ``` ![](a.png) ](x)".split(),
    *[" ", " ", " ", "\n", "\n", "\n\n", "\n- ", "\n> ", "\n    ", "\t", "\x1f", "\xa0", "\u2028"],
]
TAGS = "b i u div p ul ol li pre code table tr td th blockquote h2 sub span details ruby".split()
HTML = [
    *(f"<{slash}{tag}>" for tag in TAGS for slash in ("", "/")),
    *"<br> <br> <hr> &nbsp; &lt; &amp; &#1; [$] [/$] [sound:a.mp3] <x> <".split(),
]
PLAIN = [mark for mark in MARKS + HTML if not re.search(r"\$|\\[(\[]|\{\{c|\x1f|1\.|sound", mark)]


def soup(chance, pieces, words):
    """Random pieces, with words among them that are each used once."""
    parts = [chance.choice(pieces) for _ in range(chance.randrange(14))]
    for _ in range(chance.randrange(1, 4)):
        parts.insert(chance.randrange(len(parts) + 1), f" w{next(words)}w ")
    return "".join(parts)


def table(rows, header=""):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return header + text.getvalue()


def assert_all_words_arrive(result, cards, visible):
    assert result.code == 0, result.err
    shown = html.unescape(
        " ".join(visible(card.answer()) + card.question() for card in result.learner.cards())
    )
    lost = set(re.findall(r"w\d+w", str(cards))) - set(re.findall(r"w\d+w", shown))
    assert [card for card in cards if lost & set(re.findall(r"w\d+w", str(card)))] == []
    assert len(result.notes) == CARDS
    assert not result.learner.collection.get_empty_cards().notes


@pytest.mark.parametrize("seed", SEEDS)
def test_any_html(imported, visible, seed):
    chance, words = random.Random(seed), count()
    rows = [[soup(chance, MARKS + HTML, words) for _ in range(3)] for _ in range(CARDS)]
    source = table(rows, "#separator:comma\n#html:true\n")
    assert_all_words_arrive(imported({"a.txt": source}), rows, visible)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_plain_text_is_shown_character_for_character(imported, seed):
    chance, words = random.Random(seed), count()
    rows = [[soup(chance, PLAIN, words) for _ in range(2)] for _ in range(CARDS)]
    rows = [[re.sub(r"\\(?=[(\[])", "", cell) for cell in row] for row in rows]
    result = imported({"a.txt": table(rows, "#separator:comma\n#html:false\n")})
    assert result.sides == [tuple(" ".join(cell.split()) for cell in row) for row in rows]
    assert result.err == ""


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", ["Q: {}\nA: {}\n", "C: [x] {} {}\n"])
def test_any_markdown(imported, visible, form, seed):
    chance, words = random.Random(seed), count()
    # These end a card, or hide text in the source's own program too.
    pieces = [mark for mark in MARKS + HTML if mark not in ("---", "```", "!", "%", "#", "##")]
    cards = [form.format(*(soup(chance, pieces, words) for _ in range(2))) for _ in range(CARDS)]
    assert_all_words_arrive(imported({"a.md": "\n".join(cards)}), cards, visible)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("form", sorted(FORMS.keys() - {"apkg", "pattern"}))
def test_any_text_in_any_form_builds_or_is_refused(imported, form, seed):
    chance, words = random.Random(seed), count()
    starts = [
        "\nQ: ",
        "\nA: ",
        "\nC: ",
        "\n## ",
        "\n# ",
        "\n?\n",
        "\nSTART\n",
        "\nEND\n",
        "<!--",
        "-->",
        *(
            "\n* x :drill:\n",
            "\n** ",
            "\n%\n",
            "\n---\n",
            "\n::: front\n",
            "\n:::\n::: back\n",
            "\n:::\n",
        ),
        *(r"\begin{note}\xfield{", r"}\begin{field}", r"\end{field}\end{note}"),
    ]
    pieces = [*MARKS, *HTML, *starts * 3, "![[a]]", "%%", " #flashcards/a ", r"\\(", r"\\)"]
    source = "".join(soup(chance, pieces, words) for _ in range(CARDS))
    result = imported({"a.md": source}, "--from", form)
    if result.code:
        assert re.search(r"error\[(no-cards|card-boundaries|table|format)\]", result.err), (
            result.err
        )
    else:
        assert f"written      {len(result.notes)} note" in result.out


@pytest.mark.parametrize("seed", SEEDS)
def test_a_package_with_any_bytes_changed_builds_or_is_refused(author, imported, seed):
    chance = random.Random(seed)
    author.add("Cloze", "{{c1::a}}", "b")
    with zipfile.ZipFile(author.package(legacy=True)) as archive:
        database = archive.read("collection.anki21")
    used = [place for place, byte in enumerate(database) if byte]
    for _ in range(10):
        changed = bytearray(database)
        for place in chance.sample(used, 4):
            changed[place] = chance.randrange(256)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("collection.anki21", bytes(changed))
        result = imported({"a.apkg": content.getvalue()})
        assert "error[" in result.err if result.code else len(result.notes) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_any_deck_names_tags_and_guids_are_kept(author, imported, seed):
    chance = random.Random(seed)
    pieces = [*"a A b con .md . .. / \\ * _ ` $ # [ ] < > & : :: ' \" ; -- é 語 1 no".split(), " "]

    def name():
        return "".join(chance.choices(pieces, k=chance.randrange(1, 5)))

    def tag():
        return re.sub(":+", "::t", name()) + "t"

    shared = tag()
    for number in range(20):
        deck = f"Top::{name()}"
        for side in "ab":
            note = author.add("Basic", f"{number}{side}", "b", deck=deck, tags=[shared, tag()])
            note.guid = f"{name()}{number}{side}{name()}"
            author.collection.update_note(note)

    def facts(learner):
        names = learner.collection.decks.name
        return {(c.note().guid, names(c.did), *c.note().tags) for c in learner.cards()}

    assert facts(imported(author.package()).learner) == facts(author)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_templates_drop_no_field(author, imported, visible, seed):
    chance, words = random.Random(seed), count()
    pieces = [
        *(f"{{{{{prefix}{field}}}}}" for field in "ABCD" for prefix in ("", "", "text:", "hint:")),
        *("{{#C}}c: {{C}}{{/C}}", "{{^D}}{{B}}{{/D}}", "{{#B}}<p>{{D}}</p>{{/B}}", "{{type:B}}"),
        *("<hr>", "<hr id=answer>", "<br>", "text ", "<div>", "</div>", "<b>", "</b>", "{{Tags}}"),
        *("<script>{{A}}</script>", "<i hidden>{{C}}</i>", '<a href="{{D}}">', "{{tts en_US:C}}"),
    ]
    sources = []
    for number in range(10):
        sides = [
            (
                f"{{{{{field}}}}}" + "".join(chance.choices(pieces, k=chance.randrange(3))),
                "".join(chance.choices([*pieces, "{{FrontSide}}"], k=chance.randrange(6))),
            )
            for field in "ABC"[: chance.randrange(1, 4)]
        ]
        author.note_type(f"Type {number}", "ABCD", *sides)
        for _ in range(3):
            fields = [
                f" word w{next(words)}w " * (not n or chance.random() < 0.7) for n in range(4)
            ]
            author.add(f"Type {number}", *fields)
            sources.append((fields, sides))
    result = imported(author.package())
    shown = " ".join(visible(card.answer()) for card in result.learner.cards())
    assert [one for one in sources if any(f.strip() not in shown for f in one[0])] == []
    blank = re.findall(r"no field on their front: (\d+)", result.out)
    assert len(result.sides) + sum(map(int, blank)) == len(author.cards())
