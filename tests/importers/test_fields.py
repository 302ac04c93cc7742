"""The HTML of Anki's fields, as its editor and other generators write it."""

import csv
import io

import pytest
from support import snapshot

from proofdeck.importers.formats import anki_batches

SPELLINGS = [
    ("one<br>two<br><br>three<br>", "one\\\ntwo\n\nthree"),
    ("<div>one</div><div>two</div><div><br></div><div>three</div>", "one\\\ntwo\n\nthree"),
    ("<p>one&nbsp;\n two</p><p>three&nbsp;</p>", "one two\n\nthree"),
    ("<b>bold </b>and<i>&nbsp;slanted</i>.", "**bold** and *slanted*."),
    ("un<b>believ</b>able <b>a</b><b>b</b><i></i>", "un<b>believ</b>able **ab**"),
    ("<b>one<div>two</div></b>", "**one**\\\n**two**"),
    ("<b><i>both</i></b> <s>no</s>", "***both*** ~~no~~"),
    ('<span style="font-weight: 600;">a</span> H<sub>2</sub>O', "**a** H<sub>2</sub>O"),
    ('<span style="color: rgb(255, 0, 0);">der</span>', '<span style="color: rgb(255, 0, 0)">der</span>'),
    ('<font color="#202122" face="Arial">pasted</font>', "pasted"),
    ('<span style="background-color: rgb(255, 255, 0);">key</span>', "<mark>key</mark>"),
    ("<ul><li>a</li><ul><li>b</li></ul><li>c<br></li></ul>", "- a\n  - b\n- c"),
    ('<ol start="3"><li>a<ul><li>b</li></ul></li></ol>', "3. a\n   - b"),
    ("<h1>Title</h1>a<hr>b", "### Title\n\na\n\n***\n\nb"),
    ("<blockquote>a<br>b</blockquote>", "> a\\\n> b"),
    ("<pre>if a &lt; b:<br>&nbsp; &nbsp; f(\\(x\\))</pre>", "```\nif a < b:\n    f(\\(x\\))\n```"),
    ("<code>a*b</code> <code>`</code>", "`a*b` `` ` ``"),
    ('<a href="https://example.com/a_(b)">link</a>', "[link](https://example.com/a_%28b%29)"),
    ('<a href="javascript:alert(1)">text</a><script>alert(1)</script>', "text"),
    (
        "<table><tr><th>a</th><th>b</th></tr><tr><td>x|y</td><td>\\(P(A|B)\\)</td></tr></table>",
        "| a | b |\n| --- | --- |\n| x\\|y | $P(A|B)$ |",
    ),
    (r"so \( a_1 * b_2 \) and \(x\)2", r"so $a_1 * b_2$ and \(x\)2"),
    (r"\(a&nbsp;&lt; <b>b</b><span>^2</span>\)", "$a < b^2$"),
    (r"\(a<b\) and \(c>d\)", "$a<b$ and $c>d$"),
    (r"is<div>\[a \\</div><div>b\]</div>so", "is\n\n$$\na \\\\\nb\n$$\n\nso"),
    (r"[$]x^2[/$] [$$]\sum x[/$$]", "$x^2$\n\n$$\\sum x$$"),
    (r"[latex]Let $x$ be \emph{odd}, 5\%.[/latex]", "Let $x$ be *odd*, 5%."),
    (r"[latex]\begin{equation*}a=a\end{equation*}[/latex]", r"$$\begin{equation*}a=a\end{equation*}$$"),
    (r"[latex]\frac{a}{b}[/latex]", r"$\frac{a}{b}$"),
    ('<anki-mathjax block="true">x^2</anki-mathjax>', "$$x^2$$"),
    ("if x:<div>&nbsp; &nbsp; y</div>", "if x:\\\n\xa0\xa0\xa0\xa0y"),
    ('<svg viewBox="0 0 1 1"><rect width="1"/></svg>', "![](../media/drawing.svg)"),
    ('<img src="data:image/png;base64,AAAA">', "![](../media/pasted.png)"),
    (
        '<table><tr><td><div class="linenodiv"><pre>1\n2</pre></div><td><pre>a\n b</pre></table>',
        "```\na\n b\n```",
    ),
    ("snake_case, 2 * 3, a[i] & R&amp;D", "snake_case, 2 * 3, a[i] & R&D"),
]  # fmt: skip

LITERALS = [
    "w^T * c*w and a*b, _x_ and __init__",
    "$5 and $x$ and $$",
    "## not a card",
    "##tight",
    "---",
    "1. one",
    "1) one",
    "- dash",
    "> quote",
    "```python",
    "[a](https://example.com) ![b](c.png)",
    "[ref]: a/b.c",
    "[!NOTE] no alert",
    "vector<int> <b> &amp; &#35; <!-- id: x -->",
    r"C:\new\ \* \begin{align} \newcommand{\a}{b} ends in \ ".strip(),
    "~~kept~~ {{c1::no blank}}",
    "https://example.com/a_b_*c* www.example.com/$x$",
]


def export(*rows, html=True, notetype=""):
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(rows)
    return {"deck.txt": f"#separator:tab\n#html:{html}\n#notetype:{notetype}\n{text.getvalue()}"}


@pytest.mark.parametrize(("field", "markdown"), SPELLINGS)
def test_html_becomes_the_markdown_that_a_person_would_type(imported, field, markdown):
    result = imported(export(("Q", field)))
    assert result.body == f"## Q\n\n{markdown}"
    assert result.err == ""


def test_text_that_looks_like_markup_is_shown_as_it_was(imported):
    rows = [(text, f"{text}\n{text}") for text in LITERALS]
    result = imported(export(*rows, html=False, notetype="Basic"))
    assert result.sides == [(text, f"{text} {text}") for text in LITERALS]
    assert result.err == ""


@pytest.mark.parametrize(
    ("field", "fronts"),
    [
        ("{{c2::b::hint}} and {{c5::e}}", ["[hint] and e", "b and [...]"]),
        ("{{c1::outer {{c2::inner}}}}", ["[...]", "outer [...]"]),
        ("x {{c1::<div>one</div><div>two</div>}} y", ["x [...] y"]),
        ("Steps {{c1::<ul><li>one</li><li>two</li></ul>}}", ["Steps [...]"]),
        ("<b>{{c1::a</b>}} {{c1::<i>b</i>}}", ["[...] [...]"]),
        (r"so {{c1::\(\frac{a}{b^{2} }\)}}", ["so [...]"]),
        ("<code>f({{c1::x}})</code> {{c2::std:&#58;sort}}", ["f([...]) std::sort", "f(x) [...]"]),
        ("{{c1::<code>a}} b</code>", ["[...] b"]),
        ("{{c1::a { b}} and {{c2::never closed", ["[...] and {{c2::never closed"]),
    ],
)
def test_blanks_keep_their_numbers_hints_and_extent(imported, field, fronts):
    result = imported(export((field, "")))
    assert [front for front, _ in result.sides] == fronts
    assert result.err == ""


def test_a_blank_inside_a_formula_stays_there(imported):
    result = imported(export((r"\(x^{ {{c3::2n}} }\)", "extra")))
    assert result.body == "## $x^{ {{c3::2n}} }$\n\n---\n\nextra"
    assert [card.ord for card in result.learner.cards()] == [2]


def test_what_would_not_build_is_kept_visibly_and_listed_by_line(imported):
    result = imported(
        export(
            ("fine", r"\(x\) and \(\frac{a}{b\)"),
            ("picture", '<img src="gone.png">'),
            ("empty", "<br>"),
            ("drawing", r"[latex]\begin{tikzpicture}\draw (0,0);\end{tikzpicture}[/latex]"),
            (r"{{c1::\(\alpah\)}} {{c0::zero}}", ""),
        )
    )
    assert result.sides == [
        ("fine", r"\(x\) and $\frac{a}{b$"),
        ("picture", '<img src="gone.png">'),
        ("empty", "(no answer)"),
        ("drawing", r"\begin{tikzpicture}\draw (0,0);\end{tikzpicture}"),
        ("[...] {{c0::zero}}", r"$\alpah$ {{c0::zero}}"),
    ]
    lines = result.text.split("\n")
    for spot in (r"\frac", "gone.png", "no answer", "tikzpicture", r"\alpah"):
        number = next(n for n, line in enumerate(lines, 1) if spot in line and "<!--" not in line)
        assert f"deck.md:{number}:" in result.err


def test_an_answer_that_cannot_be_typed_makes_a_basic_card(imported):
    result = imported(export(("q", "<ul><li>a</li></ul>"), notetype="Basic (type in the answer)"))
    assert result.sides == [("q", "a")]
    assert "now a basic card" in result.err


def test_a_card_past_the_limits_is_set_aside_whole(imported):
    result = imported(export(("long", "word " * 30_000), ("short", "answer")))
    assert result.sides == [("short", "answer")]
    assert (result.root / "not-imported.txt").read_text().count("word") == 30_000
    assert "2 notes" in result.out
    assert "1 note: set aside in not-imported.txt" in result.out


def test_a_repeated_preamble_becomes_macros(imported):
    preamble = (
        r'<div style="display:none">\(\newcommand{\R}{\mathbb{R}}<br>\def\n#1{\|#1\|}\)</div>'
    )
    result = imported(
        export(
            (preamble + r"What is \(\R\)?", r"\(\n{x}\)"),
            (preamble + "Second", r"\[\newcommand{\R}{\mathbb{R}} \R^2\]"),
            (r"\(\newcommand{\R}{\mathcal{R}}\)Other \(\R\)", r"\(\newcommand{\o}[1][2]{x^#1}\o\)"),
        )
    )
    config = (result.root / "deck.toml").read_text()
    assert config.endswith("[macros]\nR = '\\mathbb{R}'\nn = '\\|#1\\|'\n")
    assert "newcommand" not in result.text
    assert result.sides == [
        (r"What is \(\mathbb{R}\)?", r"\(\|x\|\)"),
        ("Second", r"\[\mathbb{R}^2\]"),
        (r"Other \(\mathcal{R}\)", r"\(x^2\)"),
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [(r"\(\R\) is?", r"\(\mathbb{R}\) is?"), ("*a* b", "*a* b"), ("$5", "$5"), ("- a", "- a")],
)
def test_taking_out_a_preamble_leaves_the_text_after_it_whole(imported, text, shown):
    preamble = r"\(\def\R{\mathbb{R}}\)"
    result = imported(export((preamble + text, f"{preamble}<br>{text}")))
    assert result.sides == [(shown, shown)]


@pytest.mark.parametrize(
    ("latex", "fronts"),
    [
        (r"A {{c1::{\bf big}::size}} {{c2::$x$}}", [r"A [size] \(x\)", "A big [...]"]),
        (r"See \cite{x}: $y$ is {{c1::even}}", [r"See \cite{x}: $y$ is [...]"]),
    ],
)
def test_blanks_in_running_latex_stay_blanks(imported, latex, fronts):
    result = imported(export((f"[latex]{latex}[/latex]", "")))
    assert [front for front, _ in result.sides] == fronts


def test_a_sentence_of_latex_is_never_set_as_a_formula(imported):
    result = imported(export((r"[latex]\alpha x[/latex]", r"[latex]The \Foo set of all[/latex]")))
    assert result.sides == [(r"\(\alpha x\)", r"The \Foo set of all")]


def test_a_card_about_merge_conflicts_is_no_conflict(imported):
    result = imported(export(("q", "&lt;" * 7 + " HEAD<br>=======")))
    assert result.sides == [("q", "<<<<<<< HEAD =======")]
    assert result.err == ""


def test_a_large_deck_converts_on_all_cores_as_it_does_on_one(imported, picture, monkeypatch):
    fields = ["<b>a</b><script></script>", '<img src="x.png">', r"\(\oops\)", "plain"]
    rows = [(f"q{number}", fields[number % 4]) for number in range(24)]
    files = {**export(*rows), "x.png": picture()}
    alone = imported(files, only=min(files))
    monkeypatch.setattr(anki_batches, "_WORTH_WORKERS", 1)
    monkeypatch.setattr(anki_batches, "_BATCH", 4)
    shared = imported(files, only=min(files))
    assert snapshot(shared.root) == snapshot(alone.root)
    assert "<script> elements: 6" in shared.out
