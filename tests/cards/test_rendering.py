"""Sources, and what real Anki shows for them."""

import html
import re

import pytest

PIXEL = b'<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="1"/>'


def part(side, name):
    """The HTML of the question, answer, text or extra on one side of a card."""
    ending = r'</div>\s*(?:<hr id="answer">|<div class="(?:extra|card-id)"|\[\[type|</div><script>)'
    return re.search(rf'<div class="{name}">(.*?){ending}', side, re.DOTALL)[1]


def visible(markup):
    return html.unescape(re.sub(r"<(style|script)>.*?</\1>|<[^>]*>", "", markup, flags=re.DOTALL))


FORMULAS = [
    (
        r"$a_1*b_2*c$ and $\hat{y}_i - \bar{y}_{j}$",
        r"\(a_1*b_2*c\) and \(\hat{y}_i - \bar{y}_{j}\)",
    ),
    (r"$\{1,2\}\ \#S\ x\!y$ and $g'(t)$", r"\(\{1,2\}\ \#S\ x\!y\) and \(g'(t)\)"),
    ("$a<b$ and $c>d$", r"\(a&lt;b\) and \(c&gt;d\)"),
    ("$E[X](t)$", r"\(E[X](t)\)"),
    ("It is\n$$\na \\\\ b\n$$\nas shown.", "It is \\[a \\\\ b\\] as shown."),
    ("$$a\n\n+ b$$", "\\[a\n+ b\\]"),
    ("$$\na\n- b\n> 0\n---c\n$$", "\\[a\n- b\n&gt; 0\n---c\\]"),
    (r"Let $ x \in G $ be given.", r"Let \(x \in G\) be given."),
    (
        r"The cost is \(n^2\), or \[n^3\].",
        r'The cost is <span class="nowrap">\(n^2\),</span> or \[n^3\].',
    ),
    ("```math\na_1 * b_1\n```", r"\[a_1 * b_1\]"),
    ("$`a_1`$", r"\(a_1\)"),
    ("\\begin{align}\na &= b\n\\end{align}", "\\[\\begin{align}\na &amp;= b\n\\end{align}\\]"),
    (r"$x \text{ if $y$ holds}$", r"\(x \text{ if $y$ holds}\)"),
    ("$a$$b$", r"\(a\)\(b\)"),
    ("**$x$** is _$y$_", r"<strong>\(x\)</strong> is <em>\(y\)</em>"),
    ("One run costs $5 and two cost $10.", "One run costs $5 and two cost $10."),
    ("From $5-$10.", "From $5-$10."),
    ("It is $5 ($x$ each), 单价$3，数量$n$个", "It is $5 (\\(x\\) each), 单价$3，数量\\(n\\)个"),
    ('In $HOME/$USER or "$PATH"', 'In $HOME/$USER or "$PATH"'),
    ("Either 5$ or 6$.", "Either 5$ or 6$."),
    (
        "Set `$SEED` and `$LR`, or pay \\$4.",
        "Set <code>$SEED</code> and <code>$LR</code>, or pay &#36;4.",
    ),
    ("Pay $5 for `$x`", "Pay $5 for <code>$x</code>"),
    (r"$\frac{{a}}{{b}}$", r"\(\frac{{a}}{{b}}\)"),
    ("<code>$x$</code>", "<code>$x$</code>"),
]
INLINE = [
    (
        "*a* **b** ~~c~~ snake_case_name",
        "<em>a</em> <strong>b</strong> <del>c</del> snake_case_name",
    ),
    ("2 * 3 * 4 and a*(b+c)*d, about ~5 to ~6", "2 * 3 * 4 and a*(b+c)*d, about ~5 to ~6"),
    (r"\*not\* &copy; AT&T &nope;", "*not* © AT&amp;T &#38;nope;"),
    ("a  \nb\\\nc\n   d", "a<br> b<br> c d"),
    ("use a vector<int> here", "use a vector&lt;int&gt; here"),
    ("if a<b and c>d, the <b> tag", "if a&lt;b and c&gt;d, the &#60;b&#62; tag"),
    (
        'H<sub>2</sub>O <span style="color:red;position:fixed" id=x>hot</span>',
        'H<sub>2</sub>O <span style="color&#58;red">hot</span>',
    ),
    ("a </div> b", "a &#60;/div&#62; b"),
    (
        '[*a*](https://e.org/$x$_(y) "T")',
        '<a href="https://e.org/$x$_(y)" title="T"><em>a</em></a>',
    ),
    ("See https://e.org/a_b_c.", 'See <a href="https://e.org/a_b_c">https&#58;//e.org/a_b_c</a>.'),
    ("[a][b]\n\n[b]: https://e.org", '<a href="https://e.org">a</a>'),
    ("[speed]: km/h", "[speed]: km/h"),
    ("f[x](t) and [a](javascript:go())", "f[x](t) and [a](javascript:go())"),
    ("a <!-- hidden --> b \U000f0000", "a b \U000f0000"),
    (r"Type \newcommand{\a}{b} first", r"Type \newcommand{\a}{b} first"),
    ("`` a`b ``", "<code>a`b</code>"),
]
BLOCKS = [
    (
        "Steps:\n- one\n  - inner\n- two",
        "<p>Steps:</p><ul><li>one<ul><li>inner</li></ul></li><li>two</li></ul>",
    ),
    (
        "- one\n\t- inner\n\n- two",
        "<ul><li><p>one</p><ul><li>inner</li></ul></li><li><p>two</p></li></ul>",
    ),
    ("3. c\nlazy\n4. d", '<ol start="3"><li>c lazy</li><li>d</li></ol>'),
    ("It was\n1984. Then", "<p>It was 1984. Then</p>"),
    ("- [x] done\n- [ ] not", "<ul><li>☑ done</li><li>☐ not</li></ul>"),
    ("> $$\n> a+b\n> $$", r"<blockquote><p>\[a+b\]</p></blockquote>"),
    ("1. $$\n   a\n   - b\n   $$", "<ol><li>\\[a\n- b\\]</li></ol>"),
    ("```\n## x\n---\n\t$a$\n```", "<pre><code>## x\n---\n\t$a$</code></pre>"),
    (
        "- a\n  ```\n  ## b\n\n    c\n  ```\n- d",
        "<ul><li>a<pre><code>## b\n\n  c</code></pre></li><li>d</li></ul>",
    ),
    ("````\n```\n````", "<pre><code>```</code></pre>"),
    ("a\n\n    $x$ *y*\n\nb", "<p>a</p><pre><code>$x$ *y*</code></pre><p>b</p>"),
    (
        "```py\nif 1: x\n```",
        '<pre><code class="language-py"><span class="keyword">if</span> '
        '<span class="number">1</span>: x</code></pre>',
    ),
    ("```nope\n<x>\n```", '<pre><code class="language-nope">&lt;x&gt;</code></pre>'),
    ("### Part ###\na\n\n***\nb", "<h3>Part</h3><p>a</p><hr><p>b</p>"),
    ("> [!TIP]\n> a\n\nb", '<blockquote class="alert tip"><p>a</p></blockquote><p>b</p>'),
    (
        "<details><summary>a</summary>\n\nb\n\n</details>",
        "<details><summary>a</summary><p>b</p></details>",
    ),
    ("a\n<!--\n## Not a card\n<!-- id: x -->\n## Nor this\n-->\nb", "<p>a</p><p>b</p>"),
]


@pytest.mark.parametrize(
    ("source", "expected"), [(a, f"<p>{b}</p>") for a, b in FORMULAS + INLINE] + BLOCKS
)
def test_answer(imported, source, expected):
    (card,) = imported(f"## Q\n\n{source}\n")
    assert part(card.answer(), "answer") == expected


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| $P(A|B)$ | 2 |", [r"\(P(A|B)\)", "2"]),
        (r"`a|b` | `c\|d` \| **e**", ["a|b", "c|d | e"]),
        (r"| $\|x\|$ |", [r"\(\|x\|\)", ""]),
        ("|5$|6$|", ["5$", "6$"]),
        ("|| b", ["", "b"]),
    ],
)
def test_table_cells(imported, row, cells):
    (card,) = imported(f"## Q\nAbove\n| a | b |\n|:--|--:|\n{row}\n")
    answer = part(card.answer(), "answer")
    assert answer.startswith('<p>Above</p><div class="table">')
    assert [visible(cell) for cell in re.findall(r"<td.*?</td>", answer)] == cells


@pytest.mark.parametrize("blank", ["", "{{c1::x}} "])
@pytest.mark.parametrize(
    "text",
    ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", '<a href="javascript:x">a</a>',
     '<a href=" java\tscript:x">', "<iframe src=x>", "<style>*{}</style>", "[sound:a.mp3]",
     "[latex]a[/latex]", "[anki:tts lang=en_US]a[/anki:tts]", "{{Front}}", "a::b {x}"],
)  # fmt: skip
def test_markup_stays_text(imported, blank, text):
    (card,) = imported(f"## Q\n{blank}{text}\n\n`{text}`\n")
    assert visible(card.answer()).count(text) == 2
    assert not card.answer_av_tags()
    assert not re.search(r"<(script|img|a|iframe)\b", "".join(card.note().fields))


def test_delimiters_in_code_are_not_a_formula_even_on_a_cloze(imported):
    (card,) = imported("## Q\n`\\(x` <b>{{c1::a}}</b> `\\)` and \\\\(y\\\\)")
    assert "\\(" not in card.answer()
    assert "<b>" in card.answer()
    assert "\\(x a \\) and \\(y\\)" in visible(card.answer())


CLOZES = [
    (r"{{c1::$\sqrt{d_{k}}$}}", ["[...]"], r"\(\sqrt{d_{k}}\)"),
    (r"$\frac{1}{ {{c1::1+e^{-z}}} }$", [r"\(\frac{1}{[...]}\)"], r"\(\frac{1}{1+e^{-z}}\)"),
    ("$x^{{c1::2n}}$", [r"\(x^{[...]}\)"], r"\(x^{2n}\)"),
    ("{{c1::`xs[::-1]`}}", ["[...]"], "xs[::-1]"),
    ("`{{c1::xs[::-1]}}`", ["[...]"], "xs[::-1]"),
    ("{{c1::outer {{c2::inner}}}}", ["[...]", "outer [...]"], "outer inner"),
    ("{{c1,2::a}} {{c2::b}}", ["[...] b", "[...] [...]"], "a b"),
    ("{{c1::Paris::a *city*}}", ["[a city]"], "Paris"),
    ("{{c1::the set {a}}} and {{c1::b:}}", ["[...] and [...]"], "the set {a} and b:"),
    ("{{c1::a\n\n- b\n\n}} c", ["[...] c"], "ab c"),
    ("```py\nd = {{c1::{1: {}}::a dict}}\n```", ["d = [a dict]"], "d = {1: {}}"),
    ("```cpp\n{{c1::std::map}} m;\n```", ["[...] m;"], "std::map m;"),
    ("`{{c1::std::move}}(x[{{c1::::-1}}])`", ["[...](x[[...]])"], "std::move(x[::-1])"),
    ("{{c1::US$}} or {{c1::CA$}}", ["[...] or [...]"], "US$ or CA$"),
    ("`{{c1::main() {}}`", ["[...]"], "main() {"),
    (r"{{c1::a}} \{{c2::b}} `\{{c3::c}}`", ["[...] {{c2::b}} {{c3::c}}"], "a {{c2::b}} {{c3::c}}"),
    ("| a | b |\n|-|-|\n| {{c1::x}} | y |", ["ab[...]y"], "abxy"),
]


@pytest.mark.parametrize(("source", "fronts", "back"), CLOZES)
def test_cloze(imported, source, fronts, back):
    def shown(side):
        text = "".join(visible(part(side, "text")).split()).removeprefix("Q")
        return re.sub(r"\{\{(\[...\]|1\+e\^\{-z\})\}\}", r"{\1}", text) if "\\(" in text else text

    cards = imported(f"## Q\n\n{source}\n")
    assert [shown(card.question()) for card in cards] == ["".join(f.split()) for f in fronts]
    assert shown(cards[0].answer()) == "".join(back.split())


def test_cloze_numbers_heading_and_extra(imported):
    cards = imported(
        "## Error\nbias + {{c2::variance}} + {{c3::noise}}\n\n---\nWhy\n\n> [!NOTE]\n> So"
    )
    assert [card.ord for card in cards] == [1, 2]
    assert "Error" in cards[0].question()
    assert "Why" not in cards[0].question()
    assert visible(part(cards[0].answer(), "extra")) == "WhySo"


@pytest.mark.parametrize("rule", ["---", "---  ", "-----", " ---"])
def test_question_of_several_lines(imported, rule):
    first, _ = imported(f"## Q  \nmore\n{rule}\nA\n\n{rule}\n\nB\n\n{rule}\n\n## R\nC\n{rule}\n")
    assert part(first.answer(), "question") == '<div class="heading">Q</div><p>more</p>'
    assert part(first.answer(), "answer") == "<p>A</p><hr><p>B</p>"


def test_reversed_card_keeps_its_extra_text_and_id_for_the_back(imported):
    cards = imported(
        "## LOOCV\n<!-- id: loocv; kind: reversed -->\nLeave one out\n> [!TIP]\n> K = N"
    )
    assert [visible(card.question()).split()[1:] for card in cards] == [
        ["LOOCV"],
        ["Leave", "one", "out"],
    ]
    assert all("K = N" in card.answer() and "loocv" in card.answer() for card in cards)


@pytest.mark.parametrize(
    ("answer", "typed"),
    [("**a** < `b_c`\n\nWhy.", "a < b_c"), ("$42$", "42"), ("```sh\nls -l\n```", "ls -l")],
)
def test_typed_card(imported, answer, typed):
    (card,) = imported(f"## Q\n<!-- kind: typed -->\n{answer}")
    assert "[[type:TypeAnswer]]" in card.question()
    assert html.unescape(card.note()["TypeAnswer"]) == typed


@pytest.mark.parametrize(
    ("matter", "comment"),
    [
        ("tags: [no, two words]", "tags: 1.10 x::y"),
        ("tags:\n  - no\n  - two words\naliases: [z]", "id: a\ntags: 1.10, x::y"),
        ("Tags: no, two_words", "id: a, tags: [1.10, x::y];"),
        ("dc.title: x\ntags:\n- #no\n- null\ndeck: ~", 'tags: "two words", 1.10 x::y'),
        ("tags: [#no, #two_words] # a comment", "tags: 1.10 x::y"),
        ("tags: #no #two_words", "TAGS:1.10 x::y no"),
    ],
)
def test_tags(imported, matter, comment):
    (card,) = imported(f"---\n{matter}\n---\n## Q\n<!-- {comment} -->\nA")
    assert card.note().tags == ["1.10", "no", "two_words", "x::y"]


def test_subdecks_and_order(imported, learner):
    cards = imported(
        {
            "content/10-y.md": "# *Why* `x`\nAbout.\n## 3\na\n# Other\n## 4\na",
            "content/2-x.md": "---\n## 1\na\n\n---\n## 2\na",
            "content/f/g.md": "Title\n=====\n## 5\na",
            "content/h.md": "---\ndeck: A::B\n---\n# Ignored\n## 6\na",
            "content/i.md": "# T\nTop.",
            "content/.drafts/j.md": "## 7\na",
            "README.md": "## 8\na",
        }
    )
    decks = learner.collection.decks
    assert [(visible(card.question()).split()[-1], decks.name(card.did)) for card in cards] == [
        ("1", "T::2-x"), ("2", "T::2-x"), ("3", "T::Why x"), ("4", "T::Other"),
        ("5", "T::f::Title"), ("6", "T::A::B"),
    ]  # fmt: skip
    assert '<div class="topic">2-x</div>' in cards[0].question()
    assert '<div class="topic">Why x</div>' in cards[2].question()
    assert decks.by_name("T::Why x")["desc"] == "<p>About.</p>"
    assert decks.by_name("T")["desc"] == "<p>Top.</p>"


def test_decks_that_differ_only_in_case_are_one(imported, learner):
    imported(
        {
            "content/a.md": "# Ridge\n## 1\na",
            "content/ridge/b.md": "---\ndeck: ridge::No #1\n---\n## 2\na",
        }
    )
    names = [deck.name for deck in learner.collection.decks.all_names_and_ids()]
    assert names == ["Default", "T", "T::Ridge", "T::Ridge::No #1"]


def test_markup_in_a_title_stays_text(imported):
    (card,) = imported("# vector<int> <script>\n## Q\nA")
    assert "vector<int> <script>" in visible(card.question())


def test_macros(imported):
    cards = imported(
        {
            "deck.toml": "id = 't'\n[macros]\nR = '\\mathbb{R}'",
            "a.md": "$\\newcommand{\\f}[1]{#1^2}$\n## A\n$\\R \\f{x} \\g$\n\n"
            "## B\n\\renewcommand{\\f}{y}\n\\newcommand{\\g}{z}\n\n$\\f$",
        }
    )
    shown = [part(card.answer(), "answer").replace(" ", "") for card in cards]
    assert shown == [r"<p>\(\mathbb{R}x^2z\)</p>", r"<p>\(y\)</p>"]


def test_media(imported, learner):
    (card,) = imported(
        {
            "content/a.md": "## Q\n![a $x$](../Übersicht/loss%20curve.svg) ![](svm/p.svg)\n"
            '![](<pca/p.svg> "T") <img alt="tree"\n src="t.svg" width=9> '
            "![](/my pic.svg?raw=true)\n"
            "![](..\\my pic.svg) ![bell](b.mp3)",
            "U\u0308bersicht/loss curve.svg": PIXEL % 1,
            "content/svm/p.svg": PIXEL % 2,
            "content/pca/p.svg": PIXEL % 3,
            "content/t.svg": PIXEL % 4,
            "my pic.svg": PIXEL % 5,
            "content/b.mp3": b"sound",
        }
    )

    def stored(name):
        with open(f"{learner.collection.media.dir()}/{name}", "rb") as file:  # noqa: PTH123
            return file.read()

    names = re.findall(r'src="([^"]+)"', card.answer())
    assert [stored(name) for name in names] == [PIXEL % n for n in (1, 2, 3, 4, 5, 5)]
    assert [stored(tag.filename) for tag in card.answer_av_tags()] == [b"sound"]
    assert 'alt="a x"' in card.answer()
    assert 'alt="tree" width="9"' in card.answer()
