import html
import re

import pytest
from support import run, write

from proofdeck.source.blanks import blanks_in_tex
from proofdeck.tex.formula import prepare
from proofdeck.tex.macros import from_config

MACROS = {"sq": from_config("sq", "#1^2 #1"), "first": from_config("first", "#1#3")}
CASES = [
    (r"x^{{c1::2n}}", r"x^{2n}"),
    (r"\frac{1}{ {{c1::1+e^{-z}}} }", r"\frac{1}{ 1+e^{-z} }"),
    (r"\frac{{c1::a+b}}{{c2::c}}", r"\frac{a+b}{c}"),
    (r"a - {{c1::b + c}}", "a - b + c"),
    (r"{{c1::a+b}}^2", "a+b^2"),
    (r"a {{c1::= b}} {{c2::\sum}}_i", r"a = b \sum_i"),
    (r"\alpha{{c1::x}}{{c2::\beta}}y", r"\alpha x\beta y"),
    (r"\sqrt{{c1::xy}} \sqrt[{{c2::3}}]{z}", r"\sqrt{xy} \sqrt[{3}]{z}"),
    (r"\begin{matrix}a\\{{c1::[b]}}\end{matrix}", r"\begin{matrix}a\\ [b]\end{matrix}"),
    (r"\begin{matrix}{{c1::a&b\\c}}&d\end{matrix}", r"\begin{matrix}a&b\\c&d\end{matrix}"),
    (r"\text{a {{c1::b c::two words}} d}", r"\text{a b c d}"),
    (r"\text{\(x\)} {{c1::y::\bm{v}}}", r"\text{$x$} y"),
    (r"\sq{{c1::x}}", "x^2 x"),
    (r"{{c1::a^{{c2::b_{c}}}}}", "a^{b_{c}}"),
    (r"{{c1::ŵ}}² √{{c2::x+1}}", r"\hat{w}^{2} \sqrt{x+1}"),
]


def prepared(source):
    return prepare(source, MACROS, blanks_in_tex(source).blanks)


@pytest.mark.parametrize(("source", "tex"), CASES)
def test_a_blank_is_a_group_only_where_it_is_an_argument(source, tex):
    assert (prepared(source).tex, prepared(source).problems) == (tex, ())


def test_in_anki_each_front_is_valid_and_each_back_is_the_checked_formula(
    tmp_path, learner, mathml
):
    cards = "".join(f"## Case {n}\n\n${source}$\n\n" for n, (source, _) in enumerate(CASES))
    project = write(
        tmp_path / "deck", {"a.md": cards, "deck.toml": "id = 'x'\n[macros]\nsq = '#1^2 #1'"}
    )
    assert run("build", project, "-o", tmp_path / "a.apkg").code == 0
    learner.import_package(tmp_path / "a.apkg")
    assert len(learner.cards()) == sum(source.count("{{c") for source, _ in CASES)
    for card in learner.cards():
        front, back = (
            html.unescape(re.search(r"\\\((.*)\\\)", side)[1])
            for side in (card.question(), card.answer())
        )
        assert "[" in front and mathml(front)
        assert mathml(back) == mathml(CASES[int(re.search(r"Case (\d+)", card.question())[1])][1])


def test_a_hidden_blank_is_not_taken_for_an_option():
    marked = prepared(r"\begin{aligned}{{c1::a}}\end{aligned}").marked
    assert marked == "\\begin{aligned}{}\U000f0000a\U000f0001\\end{aligned}"


def test_hints_become_tex():
    source = r"{{c1::a::50% off}} {{c1::b::α²}} {{c1::c}} \text{ {{c1::d::a word}} {{c1::e::x^2}} }"
    assert prepared(source).hints == (r"\text{50% off}", r"\alpha^{2}", "", "a word", "$x^2$")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (r"x+y+{{c1::\left(}} x \right)", r"has no `\left`"),
        (r"x+y+{{c1::a::\alpah}}", r"no `\alpah`"),
        (r"x %+{{c1::a}}", "not be shown"),
    ],
)
def test_a_blank_that_cannot_be_shown_is_an_error_at_the_blank(source, words):
    (error,) = (problem for problem in prepared(source).problems if problem.severity == "error")
    assert error.offset == 4
    assert words in error.message


def test_a_blank_in_an_unused_argument_is_not_lost_in_silence():
    assert [problem.code for problem in prepared(r"\first a{{c1::b}}c").problems] == ["blank"]
