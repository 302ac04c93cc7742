"""`proofdeck print`."""

import json
import re
import subprocess

import pytest
from playwright.sync_api import expect
from support import run, write

KINDS = """# Kinds

## Basic?
<!-- id: basic -->

Okapi $x^2$

## Blanks
<!-- id: blanks -->

{{c1::Quagga}} and {{c2::Zebu::a cow}}

## Steps
<!-- id: steps; kind: steps -->

1. Ibex
2. Kudu

## Choice
<!-- id: choice; kind: choice -->

- [x] Yes
- [ ] No

## Parts
<!-- id: parts; kind: occlusion -->

![A box](p.svg)

```masks
c1 : 10%, 20%, 30%, 15% : Eland
c2 : 55%, 40%, 25%, 10% : Oryx
```

## Typed
<!-- id: typed; kind: typed -->

Gnu

## Unfinished
<!-- id: draft; draft: true -->

Dodo
"""
FILES = {
    "a.md": KINDS,
    "p.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"/>',
}
ANSWERS = ["Okapi", "Quagga", "Zebu", "Ibex", "Kudu", "✓", "Eland", "Oryx", "Gnu"]


@pytest.fixture
def show(project, page):
    def show(*arguments, name="sheet.html"):
        result = run("print", *arguments, "-o", "../sheet.html")
        assert result.code == 0, result.err
        page.goto((project.parent / name).as_uri())
        expect(page.locator("body.finished")).to_be_attached()

    return show


def data_of(file):
    return json.loads(re.search(r'application/json">(.*?)</script>', file.read_text("utf-8"))[1])


def answers_in(part):
    text = part.inner_text()
    return [word for word in [*ANSWERS, "Dodo"] if word in text]


def test_a_revision_sheet_has_each_note_once_with_its_answer(project, page, show):
    write(project, FILES)
    show()
    expect(page.locator("article")).to_have_count(6)
    assert answers_in(page.locator("main")) == ANSWERS
    expect(page.locator("svg")).to_have_count(1)
    expect(page.locator("img")).to_have_js_property("naturalWidth", 300)


def test_a_worksheet_has_its_answers_in_another_file(project, page, show):
    write(project, FILES)
    show("--questions")
    main, numbers = page.locator("main"), [f"{n}." for n in range(1, 7)]
    assert answers_in(main) == []
    expect(main).to_contain_text("[a cow]")
    expect(main.locator(".steps .gap:visible")).to_have_count(2)
    expect(main.locator(".item-number")).to_have_text(numbers)
    show("--questions", name="sheet.answers.html")
    assert answers_in(main) == ANSWERS
    expect(main.locator(".item-number")).to_have_text(numbers)


def test_a_worksheet_has_no_later_text_or_folded_hint_and_a_line_in_a_formula(project, page, show):
    steps = (
        "## Go\n<!-- id: s; kind: steps -->\nFirst:\n\n$$a = b$$\n\nOkapi:\n\n$$c = d$$\n\nZebu\n\n"
    )
    hint = "## Q\n\n<details><summary>Hint</summary>Kudu</details>\n\n---\n\nA\n\n"
    drill = "## Sum\n<!-- id: d -->\n$\\val{a} + 1 = {{c1::\\val{a+1}}}$\n```drill\na : 2 .. 9\n```"
    write(project, {"deck.toml": "id = 'd'\ncheck = false", "a.md": steps + hint + drill})
    show("--questions", "--seed", "plum")
    assert answers_in(page.locator("main")) == []
    expect(page.locator("main")).to_contain_text(re.compile("Seed plum.*First:", re.DOTALL))
    expect(page.locator("details")).to_have_count(0)
    expect(page.locator("math mspace[mathbackground]")).to_have_count(1)


def test_a_question_that_shows_the_answer_to_another_is_named(project):
    loss = "$J = \\lVert t - Xw \\rVert^2$"
    cards = f"## Loss?\n<!-- id: a -->\n{loss}\n\n## Why is {loss} convex?\n<!-- id: b -->\nSquares"
    write(project, {"deck.toml": "id = 'd'\ncheck = false", "a.md": cards})
    lines = run("print", "--questions", "-o", "s.html").out.splitlines()
    assert lines[2:] == ["Question 2 shows a formula from the answer to 1 (b, a)"]


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ("--kind steps --kind choice", ["steps", "choice"]),
        ("--tag Exam", ["basic", "typed"]),
        ("--tag exam::final --tag quiz", ["cloze", "typed"]),
        ("--tag exam --kind typed", ["typed"]),
        ("--tag exa", None),
        ("--kind drill", None),
        ("--kind essay", None),
    ],
)
def test_cards_are_picked_by_tag_and_kind(project, edit, options, kinds):
    write(project, FILES)
    for name, tag in ("basic", "exam"), ("typed", "exam::final"), ("blanks", "quiz"):
        edit("a.md", f"id: {name}", f"tags: {tag}; id: {name}")
    result = run("print", *options.split(), "-o", "s.html")
    assert (result.code, (project / "s.html").exists()) == ((0, True) if kinds else (2, False))
    if kinds:
        assert [one["kind"] for one in data_of(project / "s.html")["topics"][0]["items"]] == kinds


@pytest.mark.parametrize("width", [560, 1366])
def test_a_wide_row_is_whole_in_its_column_from_any_window(project, page, show, width):
    row = " + ".join(f"{n}0 a^{n} b^{n} c^{n}" for n in range(2, 8))
    steps = f"$$\\begin{{aligned}} f(a, b, c) &= {row} \\\\ &= 1 + {row} \\end{{aligned}}$$"
    cards = f"## Go\n<!-- id: s; kind: steps -->\n{steps}\n\n## Wide\n\n$${row} + {row}$$"
    write(project, {"deck.toml": "id = 'd'\ncheck = false", "a.md": cards})
    page.set_viewport_size({"width": width, "height": 700})
    show()
    page.set_viewport_size({"width": 688, "height": 700})  # A4 within its margins
    page.emulate_media(media="print")
    spare = page.locator("mjx-container > svg").evaluate_all(
        "all => all.map((one) => one.closest('article').getBoundingClientRect().right"
        " - one.getBoundingClientRect().right)"
    )
    page.emulate_media(media="null")
    assert 0 <= min(spare) < 30


def test_no_printed_page_splits_a_card(project, page, show, find_tool):
    pdftotext = find_tool("Poppler", "pdftotext")
    lengths = [3, 17, 9, 90, 25, 1, 30, 12, 22, 28]
    cards = (
        f"## Start{n}\n\n" + "Line\n\n" * length + f"Stop{n}\n\n"
        for n, length in enumerate(lengths)
    )
    write(project, {"a.md": "".join(cards)})
    show()
    pdf = page.pdf(format="Letter", prefer_css_page_size=True)
    pages = subprocess.run(
        [pdftotext, "-", "-"], input=pdf, capture_output=True, check=True
    ).stdout.split(b"\f")
    starts, stops = (
        [sorted(re.findall(rb"%s(\d+)" % word, text)) for text in pages]
        for word in (b"Start", b"Stop")
    )
    assert starts == stops
    assert sum(map(len, starts)) == len(lengths) > max(map(len, starts))


def test_a_drill_gets_fresh_numbers_unless_a_seed_is_named(project):
    def numbers(*arguments):
        result = run("print", "--questions", "-o", "s.html", *arguments)
        question, answers = (
            data_of(project / name)["topics"][0]["items"][0]["html"].replace("\\,", "")
            for name in ("s.html", "s.answers.html")
        )
        asked, answer = re.findall(r"\\\((\d+)\\\)", answers)
        assert asked in question
        assert int(answer) == 2 * int(asked)
        return asked, result.out.split()[-1]

    write(
        project,
        {
            "a.md": "## Double $\\val{a}$\n<!-- id: x -->\n\n$\\val{2a}$\n\n```drill\na : 1 .. 4999\nvariants : 2\n```"
        },
    )
    first, seed = numbers()
    assert numbers("--seed", seed)[0] == first != numbers()[0]


def test_several_paths_are_printed_and_no_others(project):
    write(project, {f"{name}.md": f"## About {name * 5}\n\nA" for name in "xyz"})
    assert run("print", "x.md", "z.md", "-o", "s.html").code == 0
    assert re.findall(r"About (\w)\1+", (project / "s.html").read_text(encoding="utf-8")) == list(
        "xz"
    )


def test_nothing_false_is_printed_and_no_source_is_overwritten(project):
    source = "## Q\n\n$(a + b)^2 = a^2 + b^2$"
    write(project, {"deck.toml": "id = 'd'\ncheck = true", "a.md": source})
    assert run("print", "-o", "s.html").code == 1
    assert run("print", "-o", "a.md").code == 2
    assert not (project / "s.html").exists()
    assert (project / "a.md").read_text(encoding="utf-8") == source
