"""What a card's markup means, and not only its words, reaches the new deck."""

import re

import pytest
from support import run, write

ANSWER = "{{FrontSide}}<hr id=answer>{{Back}}"
X, TWO = "<mi>x</mi>", "<mn>2</mn>"

FIELDS = [
    (
        f"<math><mfrac>{X}{TWO}</mfrac><mo>+</mo><msup>{X}{TWO}</msup></math>",
        r"$\frac{x}{2}+x^{2}$",
    ),
    (f"<math display='block'><mroot>{X}{TWO}</mroot></math>", r"$$\sqrt[2]{x}$$"),
    (f"<math><munderover><mo>∑</mo>{X}{TWO}</munderover></math>", "$∑_{x}^{2}$"),
    (f"<math><mi>sin</mi><mo>&af;</mo><mover>{X}<mo>¯</mo></mover></math>", r"$\sin \overline{x}$"),
    (f"<math><msup><mrow>{X}<mspace width='1em'/>{X}</mrow>{TWO}</msup></math>", r"${x\;x}^{2}$"),
    (
        f"<math><mo>(</mo><mtable><mtr><mtd>{X}</mtd><mtd>{TWO}</mtd></mtr></mtable><mo>)</mo></math>",
        r"$\left( \begin{matrix} x & 2 \end{matrix} \right)$",
    ),
    (
        f"<span class='katex'><math><semantics>{X}<annotation encoding='application/x-tex'>\\xi"
        "</annotation></semantics></math><span class='katex-html'>ξ</span></span>",
        r"$\xi$",
    ),
    ("<script type='math/tex'>x^2</script>", "$x^2$"),
    ("<p>a:</p><p>&nbsp; &nbsp; b</p>", "a:\n\n&nbsp;\xa0\xa0\xa0b"),
    ("3 &nbsp; &nbsp;8&nbsp;and&nbsp; so", "3\xa0\xa0\xa0\xa08 and so"),
    ("<div style='white-space:pre'>a<br><span>  </span>b</div>", "a\\\n\xa0\xa0b"),
    ("<span lang='ja'>骨</span> <span lang='EN-US'>bone</span>", '<span lang="ja">骨</span> bone'),
    ("<p dir='rtl'>שלום!</p>", "שלום!"),
    ("<p dir='rtl'>DNA שלום</p>", '<div dir="rtl">\n\nDNA שלום\n\n</div>'),
    ("a <span dir='rtl'>שלום!</span>", 'a <span dir="rtl">שלום!</span>'),
    ("<ul dir='rtl'><li>a</li></ul>", '<div dir="rtl">\n\n- a\n\n</div>'),
    ("<p dir='ltr'>plain</p>", "plain"),
    ("&#xFA45;", "&#xFA45;"),
    ("<m:math><m:mfrac><m:mi>a</m:mi><m:mn>2</m:mn></m:mfrac></m:math>", r"$\frac{a}{2}$"),
    ("a<div style='margin-left: 40px'>b</div>", "a\\\n\xa0\xa0\xa0\xa0b"),
    ("<q>a</q> b", "“a” b"),
    (
        "<span style='text-decoration:overline'>A</span>",
        '<span style="text-decoration: overline">A</span>',
    ),
    ("<ol type='A'><li>x<li>y</ol>", "- A. x\n- B. y"),
    ("<ol style='list-style-type: lower-roman' start=4><li>x</ol>", "- iv. x"),
    (
        "<table><tr><th rowspan=2>a<th>b<tr><td>c</table>",
        "| a | b |\n| --- | --- |\n|  | c |",
    ),
    ("<div style='font-size:0'><b style='font-size:9px'>a</b></div>", "**a**"),
    (
        "<ruby><rb>漢</rb><rb>字</rb><rt>かん</rt><rt>じ</rt></ruby>",
        "<ruby><rb>漢</rb><rb>字</rb><rt>かん</rt><rt>じ</rt></ruby>",
    ),
    ("<img src='p.png' width='120' height='60'>", '<img width="120" src="../media/p.png" alt="">'),
    (
        "<img src='p.png' style='width: 50%'>",
        '<img style="width: 50%" src="../media/p.png" alt="">',
    ),
    ("[latex]$x$ [sound:s.mp3][/latex]", "$x$ ![](../media/s.mp3)"),
]


@pytest.mark.parametrize(("field", "markdown"), FIELDS)
def test_a_field_keeps_its_meaning(imported, picture, field, markdown):
    files = {"a.txt": f"#html:true\nQ\t{field}\n", "p.png": picture(), "s.mp3": b"sound"}
    result = imported(files, only="a.txt")
    assert (result.body, result.err) == (f"## Q\n\n{markdown}", "")


def test_mathml_that_has_no_like_is_shown_as_its_source(imported):
    result = imported(
        {"a.txt": f"#html:true\nQ\t<math><mmultiscripts>{X}</mmultiscripts></math>\n"}
    )
    assert "warning[mathml]" in result.err
    assert "<mmultiscripts>" in result.sides[0][1]


@pytest.mark.parametrize("legacy", [False, True])
def test_what_a_class_hides_stays_off_the_front(author, imported, legacy):
    css = """/* .seen { display: none } */ .hid, .card1 .first { display: none }
        .back .hid { display: block } @media print { .seen { display: none } }
        .front rt { visibility: hidden }"""
    front = '<p class="front seen">{{Front}}</p><p class="hid">{{Back}}</p>'
    back = '<div class="back">{{Front}}<hr id=answer><p class="hid">{{Back}}</p></div>'
    author.note_type("Hiding", ["Front", "Back"], (front, back), css=css)
    author.add("Hiding", 'Peru?<span class="first"> Starts with L</span>', "Lima")
    author.add("Hiding", "<ruby>山<rt>やま</rt></ruby>", "mountain")
    result = imported(author.package(legacy))
    assert result.sides == [
        ("Peru?", "Lima Hidden text Starts with L"),
        ("山", "mountain Hidden text 山やま"),
    ]
    assert result.err == ""


def test_a_card_that_a_script_shows_is_not_hidden(author, imported):
    author.note_type("Fading", ["Front", "Back"], ("{{Front}}", ANSWER), css=".card { opacity: 0 }")
    author.add("Fading", "q", "a")
    assert imported(author.package()).sides == [("q", "a")]


def test_a_templates_language_and_direction_reach_both_sides(author, imported):
    back = '<div lang="ar">{{Front}}<hr id=answer>{{Back}}</div>'
    css = ".card { direction: rtl }"
    author.note_type("Arabic", ["Front", "Back"], ("{{Front}}", back), css=css)
    author.add("Arabic", "مصر؟", "القاهرة (Cairo)!")
    (note,) = imported(author.package()).notes
    assert 'dir="rtl"' in note["Front"]
    assert 'dir="rtl"' in note["Back"] and 'lang="ar"' in note["Back"]


def test_typing_boxes_are_kept_or_counted(author, imported):
    author.note_type("Lax", ["Front", "Back"], ("{{Front}}{{type:nc:Back}}", "{{type:nc:Back}}"))
    cloze = "{{cloze:Text}}{{type:cloze:Text}}"
    author.note_type("Typed cloze", ["Text"], (cloze, cloze), cloze=True)
    author.add("Lax", "summer", "été")
    author.add("Typed cloze", "Ich {{c1::bin}}")
    result = imported(author.package())
    assert result.notes[0]["TypeAnswer"] == "été"
    assert "not carried  typing boxes of clozes: 1" in result.out


def test_ankis_latex_in_markdown_is_a_formula(imported):
    text = "## Pad?\n\n[latex]\na \\rightarrow\nb\n[/latex] [$]y^2[/$] `[$]z[/$]`\n"
    assert imported({"d.md": text}).body.endswith("$a \\rightarrow b$ $y^2$ `[$]z[/$]`")


def test_variables_are_no_formula(imported):
    assert imported({"a.csv": "PHP,$a=$b\nsh,$x_1;$y\n"}).sides == [
        ("PHP", "$a=$b"),
        ("sh", "$x_1;$y"),
    ]


KINDS = r"""---
lang: de
---
## Which?
<!-- id: which; kind: choice; source: A book, p. 3 -->

- [x] $2x$
  > By the rule.
- [ ] None of these

It is linear.

## Expand
<!-- id: rows; kind: steps; steps: 3 1 -->

$$\begin{aligned} (a + b)^2 &= (a + b)(a + b) && \text{why} \\ &= a^{2} + 2ab + b^{2} \end{aligned}$$

## Brew
<!-- id: items; kind: steps -->

1. Boil *water*
2. Pour

## Name them
<!-- id: parts; kind: occlusion -->

<img width="200" src="../p.png" alt="">

```masks
hide : one
c1 : 10%, 20%, 30%, 15% : $x$
c2 : ellipse 50%, 50%, 10%, 10%
c4 : polygon 10% 20%, 40% 20%, 25% 50% : tip
```

---

More.
"""


SETTINGS = "".join(
    f"## Factorise it\n<!-- id: t{n}; kind: typed; accept: {accept} -->\n\n{answer}\n\n"
    for n, (accept, answer) in enumerate(
        [
            ("equal", "$x (x + 1)$"),
            ("expanded", "$x^2 + x$"),
            ("antiderivative", "$x^2$"),
            ("within 2.5%", "$9.81$"),
            ("3 s.f.", "$12345$"),
            ("2 d.p.", r"$\pi$"),
            ("text", "1789"),
        ]
    )
) + "".join(
    f"## Which?\n<!-- id: c{len(order)}; kind: choice{order} -->\n\n"
    "- [ ] one\n- [x] two\n- [ ] three\n- [ ] four\n- [ ] None of these\n\n"
    for order in ("", "; order: fixed")
)


def test_settings_and_the_order_of_options_come_back(imported, tmp_path):
    settings = 'id = "t"\ncheck = false\nrepository = "https://github.com/o/r"'
    source = write(tmp_path / "own", {"deck.toml": settings, "content/a.md": SETTINGS})
    assert run("build", source, "-o", tmp_path / "t.apkg").code == 0
    result = imported(tmp_path / "t.apkg")
    assert SETTINGS.strip() in re.sub("; guid: \\w+", "", result.text)
    assert "`repository`" in result.out


def test_a_package_of_every_kind_imports_to_the_same_notes(imported, tmp_path, picture, learner):
    files = {"deck.toml": 'id = "t"', "content/a.md": KINDS, "p.png": picture()}
    package = tmp_path / "t.apkg"
    assert run("build", write(tmp_path / "own", files), "-o", package).code == 0
    learner.import_package(package)
    result = imported(package)

    def shown(cards):
        return sorted((card.note().guid, card.ord, card.note().fields[:-3]) for card in cards)

    assert shown(result.learner.cards()) == shown(learner.cards())
    assert result.err == ""


def test_a_front_that_a_script_fills_in_is_not_its_placeholder(author, imported):
    front = "<div id=q>Loading</div><script>q.innerHTML = `{{Front}}`</script>"
    author.note_type("Scripted", ["Front", "Back"], (front, ANSWER))
    author.add("Scripted", "q", "a")
    assert imported(author.package()).sides == [("q", "a")]


@pytest.mark.parametrize(
    "css",
    [
        ".x { color: #000; background: #000 }",
        ".x { max-height: 0; overflow: hidden }",
        ".x { font-size: 0 }",
        ".x { position: absolute; left: -9999px }",
        ".x { filter: blur(6px) }",
        "@media screen { .x { display: none } }",
    ],
)
def test_other_ways_to_hide_an_answer_keep_it_off_the_front(author, imported, css):
    author.note_type("T", ["Front", "Back"], ("{{Front}}", ANSWER), css=css)
    author.add("T", "Peru? <span class=x>Lima</span>", "b")
    question, _, rest = imported(author.package()).body.partition("\n")
    assert (question, "Lima" in rest) == ("## Peru?", True)


def test_a_class_may_strike_or_raise_a_word(author, imported):
    css = ".no { text-decoration: line-through } .up { vertical-align: super } div { font-weight: bold }"
    author.note_type("T", ["Front", "Back"], ("<div>{{Front}}</div>", ANSWER), css=css)
    author.add("T", "<span class=no>goed</span> x<span class=up>2</span>", "b")
    assert imported(author.package()).body == "## ~~goed~~ x<sup>2</sup>\n\nb"
