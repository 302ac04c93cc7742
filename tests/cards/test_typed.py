"""Typed mathematics: the build's key, judged by the card's own script."""

import html
import re
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofdeck.apkg.notetypes import typing_script
from proofdeck.config import Config
from proofdeck.notes.compiling import compile_outline, outline_of
from proofdeck.notes.drills import compile_variants
from proofdeck.tex.mathjax import judge as judge_tex
from proofdeck.typed.key import judged

VERDICTS = {"+": "right", "-": "wrong", "?": "unreadable"}


def compiled(answer, settings="", question="Q"):
    text = f"## {question}\n<!-- kind: typed{settings} -->\n\n{answer}\n"
    return compile_outline(outline_of(text.encode(), "a.md", Config("t", "T", False, {})), False)


def keys_in(note):
    return [html.unescape(key) for key in re.findall('data-answer="(.*?)"', note.back)]


@cache
def key_for(*card):
    whole = compiled(*card)
    assert whole.diagnostics == []
    (key,) = keys_in(whole.notes[0])
    return key


def cases():
    text = Path(__file__).with_name("typed.txt").read_text(encoding="utf-8")
    for group in text.strip().split("\n\n")[1:]:
        answer, *lines = group.split("\n")
        yield pytest.param(answer, lines, id=answer)


@pytest.mark.parametrize(("answer", "lines"), list(cases()))
def test_what_is_typed_gets_its_mark(answer, lines):
    tex, _, accept = answer.partition(" @ ")
    key = key_for(f"${tex}$", accept and f"; accept: {accept}")
    missed = []
    for line in lines:
        typed, _, words = line[2:].partition(" # ")
        mark = judged(typed, key)
        shown = judge_tex(mark.get("tex", ""))
        if (
            mark["verdict"] != VERDICTS[line[0]]
            or words not in mark["note"]
            or shown.error
            or shown.unknown
        ):
            missed.append((line, mark))
    assert missed == []


@pytest.mark.parametrize(
    ("typed", "tex"),
    [("1/2x", r"\frac{1}{2}x"), ("sin 2x^2", r"\operatorname{sin}\left(2{x}^{2}\right)"), ("-2^2", "-{2}^{2}"),
     ("2(-x)3", r"2\left(-x\right)\cdot3"), ("2^3^x", "{2}^{{3}^{x}}"), ("1.5e-3 theta_0", r"1.5\times10^{-3}\theta_{0}"),
     ("1-(x-1)", r"1-\left(x-1\right)"), ("√x+1", r"\sqrt{x}+1")],
)  # fmt: skip
def test_it_is_typeset_as_it_was_understood(typed, tex):
    assert judged(typed, key_for("$x$"))["tex"].replace(" ", "") == tex


@pytest.mark.parametrize(
    ("answer", "settings", "right", "wrong"),
    [
        ("34.0", "", "34", "35"),
        ("**1,200**.", "", "1200", "1.2"),
        ("9.81 m/s²", "", "981 cm/s^2", "9.81 m"),
        (r"\qty{3e8}{\metre\per\second}".join("$$"), "", "300000 km/s", "3e8 m"),
        ("$12$ apples.\n\nSince $3 + 9 = 12$.", "", "12", "3"),
        ("$x = 2$ or $x = -3$", "", "-3, 2", "2"),
        ("It is $2x$, by the power rule.", "; accept: equal", "x + x", "x"),
        (
            "$$\n\\begin{aligned} y &= (x+1)^2 \\\\ &= x^2 + 2x + 1 \\end{aligned}\n$$",
            "",
            "(1+x)^2",
            "x^2",
        ),
        ("$\\sqrt{x^2 y}$\n```check\nlet x : positive\n```", "", "x sqrt y", "xy"),
        ("$1{,}25$", "; lang: de", "1,250", "125"),
        ("$1{,}250$", "; lang: de", "1.25", "1250"),
        ("1,5", "; lang: fr", "3/2", "15"),
        ("$1250$", "; lang: de", "1.250", "1,250"),
        ("$x = 1{,}5$ oder $x = 2$", "; lang: de", "2 oder 1,5", "1, 5, 2"),
        ("$1; 2$", "; lang: de", "2,1", "1,5; 2"),
        ("$(0{,}5; 2)$", "; lang: de", "(1/2; 2)", "(2; 0,5)"),
    ],
)
def test_an_answer_may_be_written_as_on_any_card(answer, settings, right, wrong):
    key = key_for(answer, settings)
    assert [judged(typed, key)["verdict"] for typed in (right, wrong)] == ["right", "wrong"]


def test_the_question_names_the_variable_of_integration():
    key = key_for("$x v^2 + C$", "", r"$\int 2 x v \, dv$")
    assert [judged(typed, key)["verdict"] for typed in ("xv^2 + x", "xv^2 + v")] == [
        "right",
        "wrong",
    ]


@pytest.mark.parametrize(
    ("answer", "settings"),
    [("hexagon", ""), ("007", ""), ("3 blind mice", ""), ("$x$ is prime", ""), ("$a$ divides $b$", ""), ("`1.50`", ""), ("$2x$", "; accept: text")],
)  # fmt: skip
def test_words_are_left_to_anki(answer, settings):
    whole = compiled(answer, settings)
    assert (whole.diagnostics, keys_in(whole.notes[0])) == ([], [])


@pytest.mark.parametrize(
    ("answer", "settings", "severity", "words"),
    [
        ("$x^2 - 1$", "; accept: factored", "error", "own answer: it is equal, but not factored"),
        (r"$\frac{2}{4}$", "; accept: lowest terms", "error", "own answer"),
        ("hexagon", "; accept: equal", "error", "starts with a formula"),
        ("$1$", "; accept: roughly", "error", "cannot accept `roughly`"),
        ("$1$", "; accept: 0 s.f.", "error", "cannot accept"),
        ("$0.5x$", "; accept: 2 d.p.", "error", "has a letter"),
        ("$0.001$", "; accept: 2 d.p.", "error", "to zero"),
        ("$1$", "; order: fixed", "warning", "does nothing"),
        ("The derivative is $2x$.", "", "warning", "among words"),
        (r"$\sum_k k$", "", "warning", "letter by letter"),
        (r"$\mathbf{a} + \mathbf{b}$", "", "warning", "letter by letter"),
        ("$B^{-1} A^{-1}$", "", "warning", "matrices"),
        ("$A B$\n```check\nlet A, B : matrix(n, n)\n```", "", "warning", "letter by letter"),
        (r"$\operatorname{erf}(x)$", "", "warning", "letter by letter"),
        ("$9^{9^{9^9}}$", "", "warning", "too large"),
    ],
)
def test_what_cannot_be_judged_is_said(answer, settings, severity, words):
    (problem,) = compiled(answer, settings).diagnostics
    assert problem.severity == severity
    assert words in problem.message


def test_each_variant_has_its_own_key_and_a_rounded_one_takes_more_digits():
    text = "$\\val[2 s.f.]{1000/a}\\,\\mathrm{m}$\n```drill\na : 3, 7\n```"
    whole = compile_variants(compiled(text, "", r"Q $\val{a}$").drills[0].job, "")
    keys = dict(zip(whole.notes[0].variants, keys_in(whole.notes[0]), strict=True))
    marks = [
        judged(typed, keys["a = 3"])["verdict"] for typed in ("330 m", "1/3 km", "340 m", "140 m")
    ]
    assert (whole.diagnostics, marks) == ([], ["right", "right", "wrong", "wrong"])
    assert judged("142.9 m", keys["a = 7"])["verdict"] == "right"


@pytest.mark.parametrize("answer", [r"\val[1]{a} \times 10^{-9}", r"\val[1]{a} x"])
def test_a_rounded_part_of_an_answer_gives_it_no_margin(answer):
    whole = compile_variants(compiled(f"${answer}$\n```drill\na : 3\n```").drills[0].job, "")
    assert (whole.diagnostics, judged("0", *keys_in(whole.notes[0]))["verdict"]) == ([], "wrong")


def test_the_scripts_units_have_the_checkers_sizes():
    tables = "".join(re.findall(r"UNITS = \{.*?\};", typing_script(), re.S))
    for symbol in re.findall(r'(\w+): "', tables):
        key = key_for(rf"$1\,\text{{{symbol}}}$").replace(f'"{symbol}":', '"other":')
        assert '"unit":' in key
        assert judged(f"1 {symbol}", key)["verdict"] == "right", symbol


PIECES = "x y 2 0 1.5 10 + - * / ^ ( ) [ ] { } | , ; = < ! ± ° % _ ' . sin sqrt log max \\frac matrix pi or m ∅ e".split()


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.sampled_from([("$x + 1$", "; accept: factored"), ("$2$", "; accept: lowest terms"), ("$x = 1, 2$",), (r"$\emptyset$",),
                     ("$(1, 2)$",), (r"$2\,\mathrm{m}$",), ("$x < 2$",), ("$x + C$",), ("$x + y = 1$",)]),
    st.lists(st.sampled_from([*PIECES, " "]), min_size=1, max_size=7).map("".join) | st.text(min_size=1),
)  # fmt: skip
def test_anything_typed_gets_a_verdict_and_valid_tex(card, typed):
    mark = judged(typed, key_for(*card))
    shown = judge_tex(mark.get("tex", ""))
    assert (mark["verdict"] in VERDICTS.values(), shown.error, shown.unknown) == (True, "", [])
