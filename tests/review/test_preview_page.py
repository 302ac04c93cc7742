"""The preview in a real browser."""

import pytest
from playwright.sync_api import expect
from support import run, write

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


@pytest.fixture
def card(page):
    return page.frame_locator("#card").locator("body")


def edit(project, name, old, new):
    write(project, {name: (project / name).read_text().replace(old, new)})


def test_an_export_opened_from_disk_shows_each_card(project, page, card):
    write(project, FILES)
    assert run("preview", "--export", "../site").code == 0
    page.goto((project.parent / "site/index.html").as_uri())
    expect(card.locator("mjx-container")).to_have_count(1)
    expect(page.locator("#details")).to_contain_text("1-algebra.md:7")
    expect(page.locator("#details .badge")).to_have_text("proved")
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
    card.locator("input").press_sequentially("hexapon")
    page.keyboard.press("Enter")
    expect(card.locator(".typeBad")).to_have_text("p")
    expect(card.locator(".typeMissed")).to_have_text("g")

    page.get_by_role("button", name="Night").click()
    expect(card).to_have_class("card nightMode")
    page.keyboard.press("p")
    expect(card).to_have_js_property("clientWidth", 375)


def test_search_tree_and_verdicts_narrow_the_list(project, serve, page, card):
    write(project, FILES)
    page.goto(serve() + "#words/c2")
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
    page.get_by_role("button", name="1 proved").click()
    expect(rows).to_have_count(1)
    expect(card).to_contain_text("Expand")


def test_edits_and_errors_appear_without_losing_the_place(project, serve, page, card):
    write(project, FILES)
    page.goto(serve() + "#words/c2")
    expect(card).to_contain_text("[a letter]")
    page.keyboard.press("Space")
    edit(project, "1-algebra.md", "## Two words", "## New first\n\nA\n\n## Two Greek words")
    expect(card).to_contain_text("Two Greek words")
    expect(card.locator(".cloze")).to_have_text("beta")
    expect(page.locator("#position")).to_have_text("4 / 6")

    edit(project, "1-algebra.md", "2x + 1", "2x + 2")
    expect(page.locator("#problems")).to_contain_text("1-algebra.md:10")
    expect(page.locator("#problems .excerpt")).to_contain_text("2x + 2")
    good = (project / "1-algebra.md").read_text().replace("2x + 2", "2x + 1")
    write(project, {"1-algebra.md": b"\xff"})
    expect(page.locator("#problems")).to_contain_text("UTF-8")
    write(project, {"1-algebra.md": good})
    expect(page.locator("#problems")).to_be_hidden()
    expect(card.locator(".cloze")).to_have_text("beta")

    edit(project, "2-text.md", "Zebra", "Giraffe")
    expect(page.locator("#status a")).to_have_text("odd")
    page.keyboard.press("e")
    expect(page.locator("#details")).to_contain_text("2-text.md:3")


def test_a_card_without_an_id_is_followed_through_edits(project, serve, page, card):
    write(project, {"a.md": "## One\n\nA\n\n## Two\n\nB\n\n## Three\n\nC\n"})
    page.goto(serve())
    page.locator(".row", has_text="Two").click()
    expect(card).to_contain_text("Two")
    page.keyboard.press("Space")
    for old, new in (("B", "Better"), ("Better", "Best")):
        edit(project, "a.md", old, new)
        expect(card.locator(".answer")).to_have_text(new)


def test_a_long_list_holds_only_the_rows_in_view(project, serve, page, card):
    write(project, {"a.md": "".join(f"## Number {n}\n<!-- id: n{n} -->\nA\n" for n in range(2000))})
    page.goto(serve() + "#n1500")
    expect(card).to_contain_text("Number 1500")
    expect(page.locator(".row[aria-current=true]")).to_be_in_viewport()
    assert page.locator(".row").count() < 50


def test_on_a_phone_the_list_is_a_drawer(project, serve, page, card):
    write(project, FILES)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve())
    page.get_by_role("button", name="Cards", exact=True).click()
    page.locator(".row", has_text="Six sides?").click()
    expect(page.locator("#sidebar")).to_be_hidden()
    expect(card).to_contain_text("Six sides?")
    expect(page.locator("main")).to_have_js_property("scrollWidth", 360)
