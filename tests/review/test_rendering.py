"""The preview fills the templates as the real Anki does."""

import html
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import run, write

from proofdeck.cli.printing import make_world
from proofdeck.pipeline import compile_deck
from proofdeck.project import open_project
from proofdeck.review.rendering import render_cards

CARDS = {
    "basic": "## What is $a<b$?\n\n**Less**\n\n> [!NOTE]\n> Extra",
    "reversed": "## LOOCV\n<!-- kind: reversed -->\n\nLeave one out",
    "typed": "## Six sides?\n<!-- kind: typed -->\n\nhexagon & <co>",
    "sound": "## Say it\n\n![](a.mp3)\n\n---\n\n![](b.mp3) and `[sound:c.mp3]`",
    "hidden sound": "## Hear\n\n{{c1::![](a.mp3)}} and {{c2::![](b.mp3)}}",
    "nested": "## N\n\n{{c1::outer {{c2::inner::hint}}}} {{c4::last}}\n\n---\n\nExtra",
    "several numbers": "## M\n\n{{c1,2::both}} and {{c2::second}}",
    "in formulas": "## F\n\n$\\frac{1}{ {{c1::1+e^{-z}}} } < x^{{c2::2n::power}}$",
    "display": "## D\n\n$$\na \\\\\n{{c1::b}} {{c2::c}}\n$$",
    "around formulas": "## A\n\n{{c1::$\\sqrt{d_{k}}$}} and {{c2::$x$ or $y$}}",
    "in code": "## C\n\n{{c1::`xs[::-1]`}} and `\\(x {{c2::y}} \\)`",
    "like a template": "## {{Back}} {{#Extra}}\n\n{{Front}} `{{type:Back}}` {{/Extra}}",
}


def as_anki_shows(card):
    """With the marks that Anki's reviewer replaces, replaced."""
    output = card.render_output(reload=True)
    expected = dict(card.note().items()).get("TypeAnswer")
    sides = (
        (output.question_text, output.question_av_tags, "<input>"),
        (
            output.answer_text,
            output.answer_av_tags,
            f'<div><code id="typeans">{expected}</code></div>',
        ),
    )
    for text, sounds, typing in sides:
        text = text.partition("<script>")[0]
        text = re.sub(r' data-cloze="[^"]*"', "", text).replace("[[type:TypeAnswer]]", typing)
        for number, sound in enumerate(sounds):
            player = f'<audio controls src="{html.escape(sound.filename)}"></audio>'
            text = re.sub(rf"\[anki:play:\w:{number}\]", player, text)
        yield text


def as_we_show(note):
    return [
        [re.sub("<center><input[^>]*></center>", "<input>", card.front), card.back]
        for card in render_cards(note)
    ]


def build(project, learner, source):
    write(project, {"cards.md": source, "a.mp3": b"ID3a", "b.mp3": b"ID3b"})
    result = run("build", "-o", "out.apkg")
    assert result.code == 0, result.err
    learner.import_package(project / "out.apkg")
    (note,) = compile_deck(open_project(project), make_world(project)).notes
    return note


@pytest.mark.parametrize("source", CARDS.values(), ids=CARDS)
def test_a_card_is_filled_as_in_anki(project, learner, source):
    note = build(project, learner, source)
    assert as_we_show(note) == [list(as_anki_shows(card)) for card in learner.cards()]


def test_the_topic_is_the_title_if_there_is_one(project, learner):
    note = build(project, learner, "# Sets & maps\n\n## Q\n\nA")
    assert as_we_show(note) == [list(as_anki_shows(card)) for card in learner.cards()]
    assert ">Sets & maps<" in html.unescape(render_cards(note)[0].front)


WORDS = st.sampled_from(["a", " ", "<b>x</b>", "{ }", "&lt;", ": "])


def blanks(inside):
    numbers = st.sampled_from(["1", "2", "3", "1,2"])
    hints = st.sampled_from(["", "::hint", "::"])
    blank = st.builds("{{{{c{}::{} {}}}}}".format, numbers, inside, hints)
    return st.lists(WORDS | blank, min_size=1, max_size=3).map(" ".join)


NESTED = st.recursive(WORDS, blanks, max_leaves=6)


def test_random_blanks_are_filled_as_in_anki(project, learner):
    note = build(project, learner, "## N\n\n{{c1::a}}")
    (card,) = learner.cards()

    @settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=HealthCheck)
    @given(prose=NESTED, formula=NESTED)
    def check(prose, formula):
        text = "{{c1::a}} " + f"{prose} \\({formula}\\)"
        card.note()["Text"] = text
        learner.collection.update_note(card.note())
        changed = note._replace(fields=(text, *note.fields[1:]))
        assert as_we_show(changed) == [list(as_anki_shows(card))]

    check()
