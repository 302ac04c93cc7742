"""Choices, steps, occlusions and the settings of a course, as real Anki takes them."""

import hashlib
import html
import re
from datetime import date

import pytest
from support import report, run

from proofdeck.apkg import notetypes
from proofdeck.cache import Cache
from proofdeck.kinds import Kind, kind_of
from proofdeck.pipeline import compile_deck, released
from proofdeck.project import open_project
from proofdeck.render.rows import links_of, rows_of
from proofdeck.world import World

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"/>'
UNCHECKED = {"deck.toml": 'id = "t"\ncheck = false\n', "content/p.svg": PICTURE}
CHOICE = "## Q\n<!-- id: a; kind: choice -->\n"
STEPS = "## Q\n<!-- id: a; kind: steps -->\n"
MASKS = "## Q\n<!-- id: a; kind: occlusion -->\n![](p.svg)\n```masks\n"


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


@pytest.fixture
def deck(project, tmp_path):
    def compiled(text, **files):
        root = project({**UNCHECKED, "content/a.md": text, **files})
        return compile_deck(open_project(root), World(root.resolve(), Cache(tmp_path / "cache")))

    return compiled


def test_new_templates_or_styles_come_with_a_later_time():
    text = hashlib.sha256(repr((notetypes.ALL, notetypes.style_sheet())).encode()).hexdigest()[:12]
    assert (text, notetypes.MODIFIED) == ("1711a81c6b91", 1_799_136_000), "raise MODIFIED to today"


def test_the_script_holds_nothing_that_anki_would_read():
    marks = r"\{\{|\}\}|\[(?:sound:|anki:|latex|\$+\]|\[type)|</script|<!--|\(\?<[=!]"
    assert not re.search(marks, notetypes.card_script())
    # AnkiDroid loads MathJax for any side that has one of these.
    assert not re.search(r"\\[(\[]", notetypes.CLOZE.templates[0].back)


def test_the_front_of_a_choice_does_not_tell_the_answer(imported):
    (card,) = imported(
        f"{CHOICE}Stem\n\n- [x] yes\n- [ ] no\n  > Because\n- [ ] None of these\n\nWhy"
    )
    front, back = card.note()["Front"], card.note()["Back"]
    assert words(front) in ("Q Stem yes no None of these", "Q Stem no yes None of these")
    assert not re.search("right|wrong|✓|☑", front)
    assert re.findall(r'right">.*?<div>(\w+)', back) == ["yes"]
    assert "✗ no Because" in words(back)
    assert words(back).endswith("None of these Why")


@pytest.mark.parametrize(
    ("options", "setting", "staying"),
    [
        ("red|green|blue", "; order: fixed", 3),
        ("A. two|B. four|five", "", 3),
        ("two|four|Both A and B", "", 3),
        ("zwei|vier|A und B", "", 3),
        ("A. two|B. four|five", "; order: shuffled", 0),
        ("vier|sechs|Keine der obigen Antworten", "", 1),
        ("un|Toutes ces réponses|Aucune des réponses ci-dessus", "", 2),
        ("uno|dos|Ninguna de las anteriores", "", 1),
        ("一|二|以上都不是", "", 1),
        ("A cat or a dog|All birds fly|None", "", 0),
    ],
)
def test_options_that_name_others_keep_their_places(deck, options, setting, staying):
    first, *others = written = options.split("|")
    lines = "".join(f"- [ ] {one}\n" for one in others)
    (note,) = deck(f"## Q\n<!-- kind: choice{setting} -->\n- [x] {first}\n{lines}").notes
    assert re.findall('last"><div>(.*?)<', note.front) == written[3 - staying :]


@pytest.mark.parametrize(
    ("text", "count"),
    [("- [x] a\n- [ ] b", 1), ("- [ ] a\n- [ ] b", 0), ("<!-- kind: basic -->\n- [x] a\n- [ ] b", 0)],
)  # fmt: skip
def test_options_without_their_kind_are_warned_of(deck, text, count):
    found = deck(f"## Q\n{text}").diagnostics
    assert [(one.code, one.severity) for one in found] == [("choice", "warning")] * count


def test_the_right_option_is_not_always_packed_first(deck):
    cards = (
        f"## Q\n<!-- id: q{n}; kind: choice -->\n- [x] a\n- [ ] b\n- [ ] c\n" for n in range(12)
    )
    assert {words(note.front)[2] for note in deck("".join(cards)).notes} == set("abc")


def test_a_card_that_becomes_a_choice_or_a_drill_keeps_its_history(imported):
    (before,) = imported("## Q\n<!-- id: a -->\nA")
    (choice,) = imported(f"{CHOICE}- [x] A\n- [ ] B")
    (drill,) = imported("## Q $\\val{a}$\n<!-- id: a -->\nA\n```drill\na : 1, 2\n```")
    assert before.id == choice.id == drill.id
    assert "variant" in drill.note()["Front"]


ROWS = [
    (r"\begin{aligned} a &= b \\ &= c \\ \end{aligned}.", ["a|=|b", "|=|c"]),
    (r"\begin{align*} a =& b && \text{as } x = 1 \\[2pt] \le& c \tag{2} \end{align*}", [r"a|=|b|\text{as } x = 1", r"|\le|c|\text{(2)}"]),
    (r"\begin{eqnarray} P(X = 1) & = & b \nonumber \\ & & + c \\ & \overset{!}{=} & d \end{eqnarray}", ["P(X = 1)|=|b/{}+ c", r"|\overset{!}{=}|d"]),
    (r"2x + 3 = 7 \\ \implies x = 2 % so \\ not", ["2x + 3|=|7", r"\implies x|=|2"]),
    (r"\begin{equation}\begin{split} A &= \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \\ &= \left< B \right> \end{split}\end{equation}", [r"A|=|\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", r"|=|\left< B \right>"]),
    (r"\begin{array}{rcl} \sum_{i=1}^n i & := & s \\ & > & 0 \end{array}", [r"\sum_{i=1}^n i|:=|s", "|>|0"]),
    (r"\begin{aligned} & a + b && \text{for } a > 0 \\ &= c \end{aligned}", [r"||a + b|\text{for } a > 0", "|=|c"]),
]  # fmt: skip


def spelled(row):
    return "|".join([row.left, row.relation, "/".join(row.right), row.reason]).removesuffix("|")


@pytest.mark.parametrize(("tex", "rows"), ROWS)
def test_rows(tex, rows):
    assert list(map(spelled, rows_of(tex))) == rows


def test_a_chain_on_one_line_has_a_step_for_each_relation():
    (row,) = rows_of(r"f(x = 1) = b \le c")
    assert list(map(spelled, links_of(row))) == ["f(x = 1)|=|b", r"|\le|c"]


@pytest.mark.parametrize(
    ("body", "asked"),
    [
        (r"$$a = \frac{1}{e^{x}} \\ = c$$", [r"\frac{1}{e^{x} }", "c"]),
        (r"$$a + b \\ = c \\ = d$$", ["c", "d"]),
        (r"$$2x = 4 \\ x = 2$$", ["4", "x 2"]),
        ("From $$s$$ we get $$a = b \\\\ = c$$ and so $$t$$", ["b", "c"]),
        ("First $$a = b$$\n\nThen $$c = d$$", ["a = b", "c = d"]),
        ("More\n\n---\n1. one::1\n2. two\n\nDone", ["one::1", "two"]),
        ("1. one\n\n$$x$$\n\n2. two\n\n$$y$$", ["one x", "two y"]),
        ("1. one\n2. two\n\n---\nExtra", ["one", "two"]),
    ],
)
def test_each_step_is_a_card(imported, body, asked):
    def hidden(card):
        texts = re.findall(r'data-cloze="([^"]*)"', card.question())
        return words(re.sub(r"\\[()\[\]]|\\displaystyle", " ", html.unescape(" ".join(texts))))

    assert list(map(hidden, imported({**UNCHECKED, "content/a.md": STEPS + body}))) == asked


def test_steps_can_keep_their_numbers_when_one_is_inserted(deck):
    (note,) = deck("## Q\n<!-- kind: steps; steps: 1 3 2 -->\n1. a\n2. new\n3. b").notes
    assert re.findall(r"c(\d)::<div>(\w+)", note.front) == [("1", "a"), ("3", "new"), ("2", "b")]


def test_masks(imported):
    lines = "c2 : 10%, 20%, 30%, 15.5% : a: *b*\nc2 : ellipse 0% 0% 5% 5%\nc5 : polygon 50% 50%, 100% 50%, 50% 90%"
    cards = imported({**UNCHECKED, "content/a.md": f"{MASKS}{lines}\n```\n---\nExtra"})
    text = cards[0].note()["Text"]
    assert [card.ord for card in cards] == [1, 4]
    assert re.findall(r'style="([^"]*)"', text) == [
        "left:10%;top:20%;width:30%;height:15.5%",
        "left:0%;top:0%;width:5%;height:5%",
        "left:50%;top:50%;width:50%;height:40%;clip-path:polygon(0% 0%,100% 0%,0% 100%)",
    ]
    assert "{{c2::a: <em>b</em>}}" in text
    assert words(cards[0].note()["Extra"]) == "Extra"


def test_a_packed_note_tells_its_kind(deck):
    cards = [f"{CHOICE}- [x] a\n- [ ] b", f"{STEPS}1. a", f"{MASKS}c1 : 1% 1% 1% 1%\n```"]
    cards += ['## Q\n`<ul class="options">`', "## Q\n{{c1::a}}", "## Q\n<!-- kind: typed -->\nA"]
    notes = deck("\n".join(cards)).notes
    found = [kind_of(dict(zip(note.kind.fields, note.fields, strict=True))) for note in notes]
    assert found == [Kind.CHOICE, Kind.STEPS, Kind.OCCLUSION, Kind.BASIC, Kind.CLOZE, Kind.TYPED]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (f"{CHOICE}- [ ] a\n- [ ] b", "choice", 3),
        (f"{CHOICE}- [x] a", "choice", 3),
        (f"{CHOICE}- [x] a\n- b", "choice", 4),
        (f"{CHOICE}- [x] a\n- [ ] b\n* [ ] c", "choice", 5),
        (f"{CHOICE}- [x] a\n- [ ] a", "choice", 4),
        (f"{CHOICE}- a\n- b", "choice", 1),
        (f"{CHOICE}- [x] {{{{c1::a}}}}\n- [ ] b", "blank", 3),
        (f"{STEPS}Only words", "steps", 1),
        ("## Q\n<!-- kind: steps; steps: 1 2 -->\n1. a", "steps", 1),
        ("## Q\n<!-- kind: steps; steps: 1 1 -->\n1. a\n2. b", "metadata", 2),
        (f"{MASKS}c1 : 1% 1% 1% 1%\nc2 : 80%, 20%, 30%, 15%\n```", "mask", 6),
        (f"{MASKS}c1 : -1%, 20%, 30%, 15%\n```", "mask", 5),
        (f"{MASKS}c1 : 10, 20, 30, 15\n```", "mask", 5),
        (f"{MASKS}c1 : 10%, 20%, 0%, 15%\n```", "mask", 5),
        (f"{MASKS}c1 : 10%, 20%, 30%\n```", "mask", 5),
        (f"{MASKS}c0 : 1% 1% 1% 1%\n```", "mask", 5),
        (f"{MASKS}dendrite\n```", "mask", 5),
        (f"{MASKS}```", "mask", 1),
        ("## Q\n<!-- kind: occlusion -->\n![](p.svg)", "mask", 1),
        ("## Q\nA\n```masks\nc1 : 1% 1% 1% 1%\n```", "mask", 3),
        ("## Q\n<!-- kind: reversed -->\n![](p.svg)\n```masks\nc1 : 1% 1% 1% 1%\n```", "mask", 4),
        ("## Q\n<!-- release: 2027-02-30 -->\nA", "metadata", 2),
        ("## Q\n<!-- draft: maybe -->\nA", "metadata", 2),
        ("## Q\n<!-- id: a; source: Bishop; p. 3 -->\nA", "metadata", 2),
        ('## Q\n<!-- id: a; lang: en"> -->\nA', "metadata", 2),
        ("---\ntags: a\nrelease: 1 Feb\n---\n## Q\nA", "front-matter", 3),
    ],
)
def test_a_bad_card_gets_one_error_at_its_line(deck, text, code, line):
    assert [(one.code, one.span.line, one.severity) for one in deck(text).diagnostics] == [(code, line, "error")]  # fmt: skip


def test_what_may_be_meant_for_another_tool_fails_no_build(deck):
    found = deck(
        "---\nsource: [[A note]]\nlang: Old Norse\n---\n## Q\n<!-- source: a; see b -->\nA"
    )
    assert [one.severity for one in found.diagnostics] == ["warning"] * 3


def test_places_are_right_in_a_large_file_that_is_cached_in_parts(deck):
    filler = "".join(f"## {n}\n<!-- id: n{n} -->\n{'word ' * 60}\n" for n in range(400))
    last = "## $2 + 2 =$\n5\n## $\\val{1/a}$\nA\n```drill\na : 0\n```\n## R\n![](no.png)"
    for above in ("", "## New\nCard\n"):
        found = deck(above + filler + last, **{"deck.toml": "id = 't'\ncheck = true"}).diagnostics
        assert [one.span.line - 1200 - above.count("\n") for one in found] == [2, 3, 9]


def test_a_tag_may_start_like_a_setting(deck):
    (note,) = deck("## Q\n<!-- tags: a lang:en source:book, lang: de -->\nA").notes
    assert (note.tags, note.back[:15]) == (("a", "lang:en", "source:book"), '<div lang="de">')


def test_a_cards_own_setting_wins_over_its_files(deck):
    matter = "---\nsource: Bishop, *PRML* #3\nlang: de\n---\n"
    one, other = deck(
        f"{matter}## Q\nA\n## R\n<!-- lang: fr; source: https://a.example/b -->\nB"
    ).notes
    assert (
        one.field("Extra")
        == '<div lang="de"><div class="source">Bishop, <em>PRML</em> #3</div></div>'
    )
    assert other.back == '<div lang="fr"><p>B</p></div>'
    assert '<a href="https://a.example/b">' in other.field("Extra")


def test_nothing_of_a_withheld_card_is_released(deck):
    text = "## A\nA\n# Exam\nSecret\n## B\n<!-- draft: true -->\n![](p.svg)\n## C\n<!-- release: 2027-02-01 -->\nC"
    whole = deck(text)
    before, after = (released(whole, day) for day in (date(2027, 1, 31), date(2027, 2, 1)))
    assert [[note.question for note in one.notes] for one in (whole, before, after)] == [list("ABC"), ["A"], list("AC")]  # fmt: skip
    assert (before.media, before.descriptions, len(whole.media)) == ({}, {}, 1)
    assert [note.question for note in before.withheld] == list("BC")


def test_a_drafts_mistakes_hold_up_no_build(project):
    root = project("## A\n<!-- draft: yes -->\n$\\alpah$\n## B\n<!-- draft: true -->\n## C\nC")
    assert {one["severity"] for one in report(root)["diagnostics"]} == {"warning"}
    assert run("build", root).code == 0


@pytest.mark.parametrize(
    ("source", "packed"),
    [
        ("{{c1,2::a::h}} ${{c2,3::x}}$", r"{{c1::{{c2::a::h}}::h}} \({{c2::{{c3::x}}}}\)"),
        ("|a|b|c|\n|-|-|-|\n| {{c1::x | *y*}} | z |", "<td>{{c1::x}}</td><td>{{c1::<em>y</em>}}</td><td>z</td>"),
        ("1. a {{c1::b\n2. {{c2::c}} d}}\n3. e", "<li>a {{c1::b}}</li><li>{{c1::{{c2::c}} d}}</li><li>e</li>"),
        ("{{c1::a\n\n- b}}\n- c", "<p>{{c1::a}}</p><ul><li>{{c1::b}}</li><li>c</li></ul>"),
        ("[[type:Back]] `[[type:ID]]`", "[&#91;type:Back]] <code>[&#91;type:ID]]</code>"),
        ("&#xFA45; \ufa45", "&#64069; &#64069;"),
        ("<ruby><rb>川<rt>かわ</ruby>", "<ruby><rb>川<rt>かわ</ruby>"),
        ("![A cell|120](p.svg)", '<img width="120" alt="A cell"'),
        ("$x$ عدد (one)!\n\n- أولا\n\nIn English", r'<p dir="rtl">\(x\) عدد (one)!</p><ul dir="rtl"><li><div dir="rtl">أولا</div></li></ul><p dir="ltr">'),
    ],
)  # fmt: skip
def test_what_anki_would_show_wrongly_is_respelled(deck, source, packed):
    (note,) = deck(f"## Q\n{source}").notes
    assert packed in note.front + note.back


@pytest.mark.parametrize(
    "source",
    ["It is שלום.", "<bdi>שלום</bdi> is peace.", '<div dir="rtl">\n\nשלום\n\n</div>', "{{c1::a\n\n- b\n\n}} c", "- {{c1::a}}", "{{c1::a}} [[type:b]]"],
)  # fmt: skip
def test_what_it_shows_rightly_is_not(deck, source):
    (note,) = deck(f"## Q\n{source}").notes
    assert not note.unsplit
    assert (note.front + note.back).count("dir=") == source.count("dir=")


def test_ruby_is_not_typed(deck):
    (note,) = deck("## Q\n<!-- kind: typed -->\n<ruby>山<rp>(<rt>やま<rp>)</ruby>です").notes
    assert note.field("TypeAnswer") == "山です"


def test_line_endings_do_not_rename_a_picture(deck):
    names = [list(deck("## Q\n![](p.svg)", **{"content/p.svg": PICTURE + end}).media) for end in ("\n", "\r\n")]  # fmt: skip
    assert names[0] == names[1]
