"""The text and Markdown reports."""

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


def test_text_shows_the_lines_that_differ(edited):
    lines = [line.strip() for line in run("diff", "HEAD").out.splitlines()]
    assert "area  What is the area?  (a.md:1)  [answer, figure]" in lines
    assert {r"- $\pi r^3$", r"+ $\pi r^2$", "figure: `disc.svg`"} <= set(lines)
    assert lines[-2:] == [
        "1 added, 2 changed, 1 removed; the deck has 3 notes. An import rewrites 2 notes."
        " Answers: 0 of 3 verified, 3 unchecked.",
        "Needs a look: 1 note removed.",
    ]


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("a **b**\n\nc", "a b\n\nc", ["- a **b**", "+ a b"]),
        ("It is 100", "It is {{c1::100}}", ["- It is 100", "+ It is {{c1::100}}"]),
        (
            "[n](https://a.org/1)",
            "[n](https://a.org/2)",
            ["- [n](https://a.org/1)", "+ [n](https://a.org/2)"],
        ),
    ],
    ids=["emphasis", "basic turned cloze", "a link's address"],
)
@pytest.mark.parametrize("old", ["HEAD", "../old.apkg"])
def test_only_lines_that_differ_are_shown_and_never_html(
    project, commit, old, before, after, lines
):
    commit({"a.md": f"## Q\n<!-- id: x -->\n\n{before}"})
    assert run("build", "-o", "../old.apkg").code == 0
    write(project, {"a.md": f"## Q\n<!-- id: x -->\n\n{after}"})
    assert re.findall(r"(?m)^ +([-+] .*)", run("diff", old).out) == lines


def test_markdown_leads_with_errors_losses_and_lost_verification(project, commit):
    def cards(power, name, check):
        return (
            f"## Square\n<!-- id: square -->\n$(a+b)^{power} = a^2 + 2ab + b^2$\n\n"
            f"## Capital of France?\n<!-- id: {name} -->\nParis\n\n"
            f"## Double\n<!-- id: double -->\n$x + x = 2x$\n\n{check}"
        )

    commit({"deck.toml": "id = 'd'\ncheck = true", "a.md": cards(2, "paris", "")})
    write(project, {"a.md": cards(3, "france", "```check\nskip later\n```")})
    _, answer, *_ = (report := run("diff", "HEAD", "--format", "markdown").out).split("\n\n")
    assert answer == (
        "❌ **Not ready to merge: 1 error, 1 note with history at risk, 1 formula no longer verified.**"
    )
    _, errors, learners, unverified, changed = report.split("\n### ")
    assert re.search(r"`a.md:3` in `square`.*false.*a = ", errors, re.DOTALL)
    assert "<!-- id: paris -->" in learners
    assert "`x + x = 2x` was proved, now not checked" in unverified
    assert changed.index("`square`") < changed.index("`france`") < changed.index("`double`")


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
    assert sum(block.type == "heading_open" for block in blocks) == 3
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
