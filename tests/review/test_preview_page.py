"""The preview in a real browser."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import run, write

from proofdeck.cli.printing import make_world
from proofdeck.pipeline import compile_deck
from proofdeck.project import open_project
from proofdeck.review.preview.exporting import export
from proofdeck.review.preview.site import SiteMaker

FILES = {
    "1-algebra.md": """# Algebra

```check
let x : real
```

## Expand $(x+1)^2$
<!-- id: square; tags: exam -->

$$(x+1)^2 = x^2 + 2x + 1$$

![A bar](bar.svg)

## Two words
<!-- id: words -->

{{c1::alpha}} and {{c2::beta::a letter}}

## Six sides?
<!-- id: hexagon; kind: typed -->

hexagon
""",
    "2-text.md": r"""# \<b>Text\</b>

## \<img src=x onerror=alert(1)> \</script>
<!-- id: odd -->

Zebra
""",
    "bar.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="9"/>',
}


def review(project, page, files, key=""):
    write(project, files)
    run("preview", "--export", "../site", "--review")
    page.goto(f"{(project.parent / 'site/index.html').as_uri()}#{key}")


def test_an_export_for_review_opened_from_disk_shows_each_card(project, page, card):
    write(project, FILES)
    assert run("preview", "--export", "../site", "--review").code == 0
    page.goto((project.parent / "site/index.html").as_uri())
    expect(card.locator("mjx-container")).to_have_count(1)
    expect(page.locator("#details")).to_contain_text("1-algebra.md:7")
    expect(page.locator("#details .badge")).to_have_text(["verified", "proved"])
    page.keyboard.press("Space")
    expect(card.locator(".answer mjx-container[display=true]")).to_be_visible()
    expect(card.locator("img")).to_have_js_property("naturalWidth", 30)
    expect(card.locator("mjx-merror")).to_have_count(0)
    assert card.evaluate("async () => (await document.fonts.load('1em MJXTEX-I')).length") == 1

    page.keyboard.press("ArrowRight")
    expect(card).to_contain_text("[...] and beta")
    card.click()  # keys must work from inside the card too
    page.keyboard.press("ArrowRight")
    expect(card).to_contain_text("alpha and [a letter]")

    page.keyboard.press("ArrowRight")
    expect(card.locator("input")).to_be_focused()
    page.keyboard.type("hexapon")
    page.keyboard.press("Enter")
    expect(card.locator(".typeBad")).to_have_text("p")
    expect(card.locator(".typeMissed")).to_have_text("g")

    page.get_by_role("button", name="Night").click()
    expect(card).to_have_class("card nightMode")
    page.keyboard.press("p")
    expect(card).to_have_js_property("clientWidth", 375)


def test_search_tree_and_statuses_narrow_the_list(project, page, card):
    review(project, page, FILES, "words/c2")
    rows = page.locator(".row")
    expect(rows).to_have_count(5)
    expect(card).to_contain_text("alpha and [a letter]")
    page.keyboard.press("/")
    page.keyboard.type("ZEBRA")
    expect(rows).to_have_text(["<img src=x onerror=alert(1)> </script>"])
    expect(card.locator(".heading")).to_have_text("<img src=x onerror=alert(1)> </script>")
    page.fill("#search", "tag:exam")
    expect(card).to_contain_text("Expand")
    page.fill("#search", '"two words" "deck:course"')
    expect(rows).to_have_count(2)
    page.fill("#search", '"words two"')
    expect(page.get_by_text("No card matches.")).to_be_visible()
    page.fill("#search", "")
    page.get_by_role("button", name="<b>Text</b> 1").click()
    expect(rows).to_have_count(1)
    page.get_by_role("button", name="Course 5").click()
    page.get_by_role("button", name="1 verified").click()
    expect(rows).to_have_count(1)
    expect(card).to_contain_text("Expand")


def test_edits_and_errors_appear_without_losing_the_place(project, serve, page, card, edit):
    write(project, FILES)
    page.goto(serve() + "#words/c2")
    expect(card).to_contain_text("[a letter]")
    page.keyboard.press("Space")
    edit("1-algebra.md", "## Two words", "## New first\n\nA\n\n## Two Greek words")
    expect(card).to_contain_text("Two Greek words")
    expect(card.locator(".cloze")).to_have_text("beta")
    expect(page.locator("#position")).to_have_text("4 / 6")

    edit("1-algebra.md", "2x + 1", "2x + 2")
    expect(page.locator("#problems")).to_contain_text("1-algebra.md:10")
    expect(page.locator("#problems .excerpt")).to_contain_text("2x + 2")
    good = (project / "1-algebra.md").read_text(encoding="utf-8").replace("2x + 2", "2x + 1")
    write(project, {"1-algebra.md": b"\xff"})
    expect(page.locator("#problems")).to_contain_text("UTF-8")
    write(project, {"1-algebra.md": good})
    expect(page.locator("#problems")).to_be_hidden()
    expect(card.locator(".cloze")).to_have_text("beta")

    edit("2-text.md", "Zebra", "Giraffe")
    expect(page.locator("#status a")).to_have_text("odd")
    page.evaluate("receiveNews({ version: deck.version, activity: '' })")  # news may come late
    expect(page.locator("#status a")).to_be_visible()
    page.keyboard.press("e")
    expect(page.locator("#details")).to_contain_text("2-text.md:3")


def test_a_card_without_an_id_is_followed_through_edits(project, serve, page, card, edit):
    write(project, {"a.md": "## One\n\nA\n\n## Two\n\nB\n\n## Three\n\nC\n"})
    page.goto(serve())
    page.locator(".row", has_text="Two").click()
    expect(card).to_contain_text("Two")
    page.keyboard.press("Space")
    for old, new in (("B", "Better"), ("Better", "Best")):
        edit("a.md", old, new)
        expect(card.locator(".answer")).to_have_text(new)


def test_a_long_list_holds_only_the_rows_in_view(project, page, card):
    review(
        project,
        page,
        {"a.md": "".join(f"## Number {n}\n<!-- id: n{n} -->\nA\n" for n in range(2000))},
        "n1500",
    )
    expect(card).to_contain_text("Number 1500")
    expect(page.locator(".row[aria-current=true]")).to_be_in_viewport()
    assert page.locator(".row").count() < 50


def test_on_a_phone_the_list_is_a_drawer(project, page, card):
    page.set_viewport_size({"width": 360, "height": 700})
    review(project, page, FILES)
    page.get_by_role("button", name="Topics", exact=True).click()
    page.locator(".row", has_text="Six sides?").click()
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(card).to_contain_text("Six sides?")
    expect(page.locator("main")).to_have_js_property("scrollWidth", 360)


def test_a_card_that_is_not_there_is_named_and_not_replaced(project, serve, page, card, edit):
    write(project, FILES)
    url = serve()
    page.goto(url + "#no-such-card")
    expect(page.locator("#empty")).to_contain_text("“no-such-card” is not in the deck")
    page.goto(url + "#words/c2")
    expect(card).to_contain_text("[a letter]")
    edit("1-algebra.md", "{{c2::beta::a letter}}", "beta")
    expect(page.locator("#notices")).to_contain_text(
        "“words/c2” is not in the deck. This is “words/c1”"
    )
    edit("1-algebra.md", "id: words", "id: letters")
    expect(page.locator("#notices")).to_contain_text("“words” is gone. This is “letters”")
    (project / "1-algebra.md").unlink()
    expect(page.locator("#empty")).to_contain_text("is no longer in the deck")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator("#facts")).to_be_empty()
    page.keyboard.press("ArrowLeft")
    expect(card).to_contain_text("</script>")


def test_a_card_asked_for_while_the_server_is_stopped_comes_later(project, serve, page, card):
    first = "".join(f"## Number {n}\n<!-- id: n{n} -->\nA\n" for n in range(30))
    write(project, FILES | {"0-first.md": f"# First\n{first}"})
    page.goto(url := serve())
    expect(card).to_contain_text("Number 0")
    serve.process.terminate()
    expect(page.locator("#notices")).to_contain_text("has stopped")
    page.get_by_role("button", name="Algebra 4").click()
    expect(page.locator("#empty")).to_contain_text("could not be loaded")
    expect(page.locator("#card")).to_be_hidden()
    expect(page.locator("#facts")).to_be_empty()
    serve(port=urlsplit(url).port)
    expect(card).to_contain_text("Expand")
    expect(page.locator(".claim .badge")).to_have_text("proved")
    expect(page.locator("#notices")).to_be_empty()
    page.faults[:] = [fault for fault in page.faults if "net::ERR_" not in fault]


def test_the_card_stays_when_an_edit_takes_it_out_of_the_filter(project, serve, page, card, edit):
    write(
        project, FILES | {"3-more.md": "## Twice\n<!-- id: twice -->\n$x + x = 2x$\n```check\n```"}
    )
    page.goto(serve() + "#square?status=verified")
    expect(page.locator(".row")).to_have_count(2)
    edit("1-algebra.md", "2x + 1", "2x + 2")
    expect(page.locator(".claim .badge")).to_have_text("false")
    expect(page.locator("#notices")).to_contain_text("does not match the filter")
    for reach in (
        page.locator("#problems a").click,
        lambda: page.keyboard.press("e"),
        lambda: page.keyboard.press("x"),
    ):
        page.locator(".row", has_text="Twice").click()
        expect(page.locator(".row")).to_have_count(1)
        reach()
        expect(card).to_contain_text("Expand")


MIXED = r"""## Mixed
<!-- id: mixed -->
$f(x) = x^2$

$x + x = 2x$

```check
let x : real
```

## Slip
<!-- id: slip -->
$(a + b)^2 = a^2 + b^2$

```check
wrong (a + b)^2 = a^2 + b^2
```
"""


def test_each_card_shows_its_status(project, page):
    unchecked = "## Unchecked\n<!-- id: off -->\n$1 + 1 = 2$"
    review(
        project,
        page,
        {"deck.toml": "id = 'd'\ncheck = false", "a.md": MIXED, "b.md": unchecked},
        "slip",
    )
    expect(page.locator(".row .dot")).to_have_class(["dot partial", "dot ", "dot unchecked"])
    expect(page.locator("#statuses button")).to_have_text(
        ["2 not verified", "1 unchecked", "1 partial"]
    )
    expect(page.locator(".claim details .muted")).to_be_hidden()  # the counterexample
    page.keyboard.press("v")
    expect(page.locator(".row")).to_have_text([re.compile("Mixed"), re.compile("Unchecked")])
    page.reload()
    expect(page.get_by_role("button", name="2 not verified")).to_have_attribute(
        "aria-pressed", "true"
    )
    expect(page.locator(".row")).to_have_count(2)


def test_a_verdict_comes_with_its_assumptions_steps_and_remedy(project, page, tmp_path):
    write(project, {"a.md": MIXED})
    deck = compile_deck(open_project(project), make_world(project))
    claim = deck.claims[0]._replace(
        verdict="undecided",
        assumptions=("$n$ is a whole number",),
        steps=("expand $(a+b)^2$", "`<b>` stays text"),
        remedy=("let n : integer",),
    )
    export(SiteMaker(project, live=False).make(deck._replace(claims=[claim])), tmp_path / "site")
    page.goto((tmp_path / "site/index.html").as_uri())
    box = page.locator(".claim")
    expect(box.locator(".meaning")).to_contain_text("neither proved nor refuted")
    expect(box.locator("li math")).to_have_text(["n", "(a+b)2"])
    expect(box.locator("li").last).to_have_text("<b> stays text")
    expect(box.locator("pre")).to_have_text("```check\nlet n : integer\n```")


def test_all_is_reached_by_keyboard(project, page, card):
    review(
        project,
        page,
        FILES | {"0-long.md": "## Long\n<!-- id: long -->\n" + "Line\n\n" * 40 + "End"},
    )
    expect(card).to_contain_text("Long")
    page.keyboard.press("a")
    expect(card.get_by_text("End")).not_to_be_in_viewport()
    page.keyboard.press("ArrowDown")
    expect(card.locator(".topic")).not_to_be_in_viewport()
    page.keyboard.press("End")
    expect(card.get_by_text("End")).to_be_in_viewport()
    for key in ("a", "l", "ArrowDown", "Enter", "Space"):
        page.keyboard.press(key)
    expect(card.locator(".answer")).to_contain_text("2x+1")
    page.get_by_role("button", name="1 verified").press("Enter")
    expect(page.get_by_role("button", name="1 verified")).to_be_focused()
    page.set_viewport_size({"width": 500, "height": 650})
    expect(page.locator("#sidebar")).to_be_hidden()
    page.keyboard.press("/")
    page.keyboard.type("expand")
    expect(page.locator("#search")).to_have_value("expand")
    page.keyboard.press("Enter")
    expect(page.locator("#sidebar")).to_be_hidden()


@pytest.mark.parametrize(
    ("damage", "message"), [("id = ", "not valid TOML"), (None, 'id = "test-deck"')]
)
def test_without_its_settings_the_deck_is_marked_as_stale(
    project, serve, page, edit, damage, message
):
    write(project, FILES)
    settings = (project / "deck.toml").read_text(encoding="utf-8")
    page.goto(serve())
    expect(page.locator(".claim .badge")).to_have_text("proved")
    write(project, {"deck.toml": damage}) if damage else (project / "deck.toml").unlink()
    edit("1-algebra.md", "2x + 1", "2x + 2")
    expect(page.locator("#problems")).to_contain_text(message)
    expect(page.locator("#notices")).to_contain_text("out of date")
    expect(page.locator(".claim, #statuses *")).to_have_count(0)
    write(project, {"deck.toml": settings})
    expect(page.locator(".claim .badge")).to_have_text("false")
    expect(page.locator("#notices")).to_be_empty()


def test_a_pasted_card_has_its_own_verdicts(project, page):
    pasted = "## Q\n<!-- id: x -->\n$x + x = %dx$\n"
    review(
        project,
        page,
        {"deck.toml": "id = 'd'\ncheck = true", "a.md": "# One two\n" + pasted % 2 + pasted % 3},
    )
    expect(page.locator(".claim .badge")).to_have_text(["proved"])
    page.keyboard.press("ArrowRight")
    page.reload()
    expect(page.locator(".claim .badge")).to_have_text(["false"])
    page.fill("#search", 'deck:"one two"')
    expect(page.locator("#position")).to_have_text("2 / 2")


def test_an_option_is_ticked_by_its_number(project, page, card):
    review(project, page, {"a.md": "## Q\n<!-- id: x; kind: choice -->\n- [x] Paris\n- [ ] Lyon"})
    expect(card.locator(".tappable")).to_have_count(2)
    page.keyboard.press("2")
    expect(card.locator(".option").nth(1)).to_have_attribute("aria-checked", "true")


def test_a_draft_is_shown_as_one(project, page):
    review(project, page, {"a.md": "## Q\n<!-- id: x; draft: true -->\nA\n## R\n<!-- id: y -->\nB"})
    expect(page.locator("#notices")).to_have_text("Not in the package: draft.")
    expect(page.locator(".row .badge")).to_have_text(["draft"])


def test_a_drill_opens_on_its_failing_variant_and_steps_through_all(project, page, card):
    drill = "## Root of $\\val{a}$\n<!-- id: x -->\n$\\sqrt{(\\val{a})^2} = \\val{a}$\n```drill\na : 3, 4, -5, 6\n```"
    review(project, page, {"deck.toml": "id = 'd'\ncheck = true", "a.md": drill})
    number = card.locator(".heading math")
    expect(number).to_have_text("−5")
    seen = []
    for _ in range(3):
        seen.append(number.text_content())
        page.keyboard.press("r")
        expect(number).not_to_have_text(seen[-1])
    assert {*seen, number.text_content()} == {"3", "4", "−5", "6"}
    page.locator("#problems a").first.click()
    expect(number).to_have_text("−5")


def test_premises_are_shown_and_no_exemption_is_offered_for_a_false_formula(project, page):
    given = "## Root\n<!-- id: a -->\n$\\sqrt{x^2} = -x$\n```check\ngiven x < 0\n```\n"
    false = "## Square\n<!-- id: b -->\n$(a + b)^2 = a^2 + b^2$\n"
    tasks = "## Pick\n<!-- id: c -->\n- [x] Yes\n- [ ] No\n"
    page.set_viewport_size({"width": 375, "height": 700})
    review(project, page, {"a.md": given + false + tasks + MIXED})
    expect(page.locator(".answer-status.verified")).to_contain_text("x<0")
    expect(page.locator("#problems")).to_contain_text("kind: choice")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".answer-status.refuted")).to_contain_text("Next step")
    expect(page.locator("#details")).not_to_contain_text(re.compile("ignore|skip"))
    page.get_by_role("button", name="Topics", exact=True).click()
    assert page.locator("#statuses button").evaluate_all(
        "all => all.length > 3 && all.every((one) => one.scrollWidth <= one.clientWidth)"
    )
