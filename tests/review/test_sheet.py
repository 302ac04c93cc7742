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
    def show(*arguments):
        result = run("print", *arguments, "-o", "../sheet.html")
        assert result.code == 0, result.err
        page.goto((project.parent / "sheet.html").as_uri())
        expect(page.locator("body.finished")).to_be_attached()

    return show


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


def test_a_worksheet_keeps_its_answers_for_the_end(project, page, show):
    write(project, FILES)
    show("--questions")
    questions = page.locator("main > div")
    assert answers_in(questions) == []
    expect(questions).to_contain_text("[a cow]")
    expect(questions.locator(".steps .gap:visible")).to_have_count(2)
    assert answers_in(page.locator("#answers")) == ANSWERS
    for part in (questions, page.locator("#answers")):
        expect(part.locator(".item-number")).to_have_text([f"{n}." for n in range(1, 7)])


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
        page = (project / "s.html").read_text(encoding="utf-8")
        (item,) = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["topics"][0][
            "items"
        ]
        asked, answer = re.findall(r"\\\((\d+)\\\)", item["answer"].replace("\\,", ""))
        assert asked in item["question"]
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
        "xxzz"
    )


def test_nothing_false_is_printed_and_no_source_is_overwritten(project):
    source = "## Q\n\n$(a + b)^2 = a^2 + b^2$"
    write(project, {"deck.toml": "id = 'd'\ncheck = true", "a.md": source})
    assert run("print", "-o", "s.html").code == 1
    assert run("print", "-o", "a.md").code == 2
    assert not (project / "s.html").exists()
    assert (project / "a.md").read_text(encoding="utf-8") == source
