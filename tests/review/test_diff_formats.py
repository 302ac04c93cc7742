"""The text, Markdown and HTML reports."""

import re

import pytest
from markdown_it import MarkdownIt
from support import run, write

from proofdeck.review.diff.as_markdown import MAX_CHARACTERS

AWKWARD = (
    r"\<img src=x onerror=alert(1)> \</script> \*a\* &#91;b&#93;(c) @team #12 `` ``` `` \| &amp;lt;"
)
AS_SHOWN = "<img src=x onerror=alert(1)> </script> *a* [b](c) @team #12 ``` | &lt;"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20"/>'


@pytest.fixture
def edited(project, commit):
    def cards(power, last):
        return (
            f"## What is the area?\n<!-- id: area -->\n\n$\\pi r^{power}$\n\n![disc](disc.svg)\n\n"
            f"## Blanks\n<!-- id: blanks -->\n\n{{{{c1::one}}}} {{{{c2::two}}}} {power}\n\n{last}"
        )

    commit({"a.md": cards(3, "## Gone\n<!-- id: gone -->\n\nOld"), "disc.svg": PICTURE % 30})
    added = f"## {AWKWARD}\n<!-- id: odd -->\n\n{AWKWARD}"
    write(project, {"a.md": cards(2, added), "disc.svg": PICTURE % 40})


def open_report(page, project, *sides):
    result = run("diff", *sides, "--format", "html")
    assert result.code == 0, result.err
    page.goto((write(project.parent, {"diff.html": result.out}) / "diff.html").as_uri())


def test_text_shows_the_lines_that_differ(edited):
    lines = [line.strip() for line in run("diff", "HEAD").out.splitlines()]
    assert "area  What is the area?  (a.md:1)  [answer, figure]" in lines
    assert {r"- \(\pi r^3\)", r"+ \(\pi r^2\)", "figure: disc.svg"} <= set(lines)
    assert lines[-1] == "1 added, 2 changed, 1 removed; the deck has 3 notes."


def test_a_changed_link_is_shown_though_its_text_is_the_same(project, commit):
    source = "## Q\n<!-- id: x -->\n[notes](https://example.org/%s)"
    commit({"a.md": source % "old"})
    write(project, {"a.md": source % "new"})
    assert "+ link to https://example.org/new" in run("diff", "HEAD").out


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("a **b**\n\nc", "a *b*\n\nc", ["- a <strong>b</strong>", "+ a <em>b</em>"]),
        ("It is 100", "It is {{c1::100}}", ["- It is 100", "+ It is {{c1::100}}"]),
    ],
    ids=["markup alone", "basic turned cloze"],
)
def test_lines_that_stay_are_not_shown(project, commit, before, after, lines):
    commit({"a.md": f"## Q\n<!-- id: x -->\n\n{before}"})
    write(project, {"a.md": f"## Q\n<!-- id: x -->\n\n{after}"})
    assert re.findall(r"(?m)^ +([-+] .*)", run("diff", "HEAD").out) == lines


def test_card_text_stays_text_in_markdown(project, commit):
    commit({"a.md": "## Q\n<!-- id: x -->\nA"})
    write(project, {"a.md": f"# {AWKWARD}\n## {AWKWARD}\n<!-- id: x -->\n\n~~~\n```\n# h\n~~~"})
    report = run("diff", "HEAD", "--format", "markdown").out
    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(report)
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} <= {
        "text",
        "code_inline",
        "strong_open",
        "strong_close",
    }
    assert sum(block.type == "heading_open" for block in blocks) == 4
    prose = "".join(token.content for token in inline if token.type == "text")
    assert AS_SHOWN in prose.replace("\u2060", "")
    assert not re.search(r"[@#]\w", prose)
    assert any("+ ```\n+ # h" in block.content for block in blocks if block.type == "fence")


def test_markdown_fits_on_github_and_says_what_it_left_out(project, commit):
    commit({"a.md": "## Gone\n<!-- id: gone -->\nOld"})
    write(
        project, {"a.md": "".join(f"## Number {n}?\n<!-- id: n{n} -->\nA\n" for n in range(3000))}
    )
    report = run("diff", "HEAD", "--format", "markdown").out
    assert len(report) < MAX_CHARACTERS + 1000
    left_out = int(re.search(r"… and ([\d,]+) more", report)[1].replace(",", ""))
    assert report.count("Number") + left_out == 3000
    assert "`gone`" in report


def test_html_shows_both_sides_rendered(edited, project, page):
    from playwright.sync_api import expect

    open_report(page, project, "HEAD")
    before, after = (
        page.locator("article", has_text="area").locator(".side").nth(n) for n in (0, 1)
    )
    expect(before.locator("mjx-container math")).to_have_text("πr3")
    expect(after.locator("mjx-container math")).to_have_text("πr2")
    expect(before.locator("img")).to_have_js_property("naturalWidth", 30)
    expect(after.locator("img")).to_have_js_property("naturalWidth", 40)
    assert before.bounding_box()["y"] == after.bounding_box()["y"]
    expect(page.locator("article", has_text="odd").locator(".answer")).to_have_text(AS_SHOWN)
    expect(page.locator(".caveat")).to_contain_text("ID:gone")

    blanks = page.locator("article", has_text="blanks")
    blanks.get_by_role("button", name="c2").click()
    page.get_by_role("button", name="Questions only").click()
    expect(blanks.locator(".side").last).to_contain_text("one [...] 2")


def test_html_runs_nothing_from_a_package_made_elsewhere(project, page):
    import genanki
    from playwright.sync_api import expect

    active = "</div></script><script>alert(1)</script><img src=x onerror=alert(2)>"
    style = "<style>main { display: none }</style>still here"
    deck = genanki.Deck(1, "<b>Theirs</b>")
    deck.add_note(genanki.Note(genanki.BASIC_MODEL, [active, style]))
    deck.write_to_file("../theirs.apkg")
    write(project, {"a.md": "## Q\n\nA"})
    open_report(page, project, "../theirs.apkg")
    expect(page.get_by_text("still here")).to_be_visible()
    expect(page.locator(".removed ~ .place")).to_have_text("<b>Theirs</b>")
    page.faults[:] = [fault for fault in page.faults if "has been blocked" not in fault]
