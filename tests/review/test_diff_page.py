"""The HTML diff in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from support import run, write

CHECKED = {"deck.toml": "id = 'test-deck'\nname = 'Course'\ncheck = true\n"}
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20"/>'
MINUS, PLUS = "2212", "2B"  # as MathJax names their glyphs


def card(card_id, answer, settings=""):
    return f"## About {card_id}?\n<!-- id: {card_id}{settings} -->\n\n{answer}\n\n"


@pytest.fixture
def show(project, page):
    def show(*arguments, code=0):
        result = run("diff", *(arguments or ["HEAD"]), "--format", "html")
        assert result.code == code, result.err
        page.goto((write(project.parent, {"diff.html": result.out}) / "diff.html").as_uri())

    return show


def entry(page, card_id):
    return page.locator(f'[id="card/{card_id}"]')


def marked_glyphs(side):
    expect(side.locator("rect.marked").first).to_be_attached()
    return side.locator("rect.marked ~ [data-c]").evaluate_all(
        "all => all.map((one) => one.dataset.c)"
    )


def test_both_sides_are_rendered(project, commit, page, show):
    def cards(n, last):
        return (
            card("area", f"$\\pi r^{n}$\n\n![disc](disc.svg)")
            + card("blanks", f"{{{{c1::one}}}} {{{{c2::two}}}} {n}")
            + last
        )

    commit({"a.md": cards(3, card("gone", "Sheep graze")), "disc.svg": PICTURE % 30})
    write(
        project,
        {
            "a.md": cards(2, card("odd", r"\<img src=x onerror=alert(1)> \</script>")),
            "disc.svg": PICTURE % 40,
        },
    )
    show()
    entry(page, "area").scroll_into_view_if_needed()
    before, after = (entry(page, "area").locator(".side").nth(n) for n in (0, 1))
    expect(before.locator("math")).to_have_text("πr3")
    expect(after.locator("math")).to_have_text("πr2")
    expect(before.locator("img")).to_have_js_property("naturalWidth", 30)
    expect(after.locator("img.marked")).to_have_js_property("naturalWidth", 40)
    expect(entry(page, "odd").locator(".answer")).to_have_text(
        "<img src=x onerror=alert(1)> </script>"
    )
    expect(page.locator("#Learners .copyable")).to_contain_text("(gone)")
    entry(page, "blanks").get_by_role("button", name="c2").click()
    page.get_by_role("button", name="Questions only").click()
    expect(entry(page, "blanks").locator(".side").last).to_contain_text("one [...] 2")


def test_nothing_runs_from_a_package_made_elsewhere(project, page, show):
    import genanki

    active = "</div></script><script>alert(1)</script><img src=x onerror=alert(2)>"
    deck = genanki.Deck(1, "<b>Theirs</b>")
    deck.add_note(
        genanki.Note(
            genanki.BASIC_MODEL, [active, "<style>main { display: none }</style>still here"]
        )
    )
    deck.write_to_file("../theirs.apkg")
    write(project, {"a.md": "## Q\n\nA"})
    show("../theirs.apkg")
    expect(page.get_by_text("still here")).to_be_visible()
    expect(page.locator("#Removed .place")).to_have_text("<b>Theirs</b>")
    page.faults[:] = [fault for fault in page.faults if "has been blocked" not in fault]


def test_a_false_formula_is_red_at_the_top_and_on_its_card(project, commit, page, show):
    commit(
        CHECKED | {"a.md": card("slope", "$(a-b)^2 = a^2 - 2ab + b^2$") + card("named", "Paris")}
    )
    false = card("slope", "$(a-b)^2 = a^2 + 2ab + b^2$\n\nA new sentence.") + card(
        "fresh", "$(a+b)^2 = a^2 + b^2$"
    )
    write(project, {"a.md": false + card("named", "Paris").replace("id: named", "id: other")})
    show(code=1)
    expect(page.locator("#outcome.error")).to_contain_text(
        "Not ready to merge: 2 errors, 1 note with history at risk"
    )
    expect(page.locator("#Errors .problem").first).to_be_in_viewport()
    for place in (page.locator("#Errors"), entry(page, "slope"), entry(page, "fresh")):
        expect(place.locator(".problem.error").first).to_contain_text(
            re.compile(r"false.*a = ", re.DOTALL)
        )
    expect(entry(page, "other")).to_contain_text("<!-- id: named -->")
    page.locator("#Errors").get_by_role("link", name="slope").click()
    before, after = (entry(page, "slope").locator(".side").nth(n) for n in (0, 1))
    expect(after.locator(".label")).to_have_text("After: has an error")
    assert (marked_glyphs(before), marked_glyphs(after)) == ([MINUS], [PLUS])
    expect(after.locator("mark")).to_have_text(["A new sentence."])


def test_an_answer_that_is_not_verified_is_listed_and_typeset(project, commit, page, show):
    commit({"a.md": card("x", "A")})
    write(project, {"b.md": "## Pairs among 5 people?\n<!-- id: pairs -->\n$\\binom{5}{2} = 10$"})
    show()
    expect(page.locator("#Answers")).to_contain_text(re.compile("partial pairs.*answer line"))
    expect(entry(page, "pairs").locator(".answer-status svg")).to_be_visible()


def test_every_error_has_its_message_and_line(project, commit, page, show):
    commit({"a.md": card("x", "A") + card("y", "B") + card("z", "![f](f.py)"), "f.py": "1 / 0\n"})
    write(
        project,
        {"a.md": card("x", "$\\alpah$") + card("y", "![p](no.png)") + card("z", "![g](f.py)")},
    )
    show("HEAD", "--allow-scripts", code=1)
    for name, words in {
        "x": r"a.md:4.*\\alpah",
        "y": "a.md:9.*no.png",
        "z": "f.py:1.*ZeroDivisionError",
    }.items():
        expect(entry(page, name).locator(".problem")).to_contain_text(re.compile(words))
    expect(page.locator("header").first).not_to_contain_text("--allow-scripts")


def test_a_changed_figure_shows_the_lines_that_changed(project, commit, page, show, edit):
    cards = card("plot", "```plot\ny = 2x\nx : 0 .. 1\n```") + card("script", "![f](f.py)")
    commit({"a.md": cards, "f.py": "import panels\n", "panels.py": "WIDTH = 3\nHEIGHT = 2\n"})
    edit("a.md", "2x", "3x")
    edit("panels.py", "3", "4")
    show()
    expect(entry(page, "plot").locator(".edits")).to_have_text("- y = 2x+ y = 3x")
    expect(entry(page, "script").locator(".edits")).to_have_text(
        "figure: panels.py- WIDTH = 3+ WIDTH = 4"
    )


def test_a_change_at_the_end_of_a_wide_formula_is_in_view(project, commit, page, show, edit):
    commit({"a.md": card("wide", "$$" + " + ".join(f"a_{{{n}}}" for n in range(40)) + " - z$$")})
    edit("a.md", "- z", "+ z")
    show()
    for side in entry(page, "wide").locator(".side").all():
        expect(side.locator("rect.marked")).to_be_in_viewport()


def test_a_large_change_can_be_navigated_searched_and_printed(project, commit, page, show, edit):
    settings = CHECKED["deck.toml"] + "[macros]\nR = '\\mathbb{R}'\n"
    cards = [card(f"n{n}", f"$\\mathbf{{v}}_{{{n}}}$ of okapi{n}") for n in range(60)]
    cards[49] = card("false", "$\\mathbf{v}$ and $x - x = 0$")
    cards += [card(f"m{n}", "$\\R$") for n in range(3)]
    commit({"deck.toml": settings, "a.md": "".join(cards)})
    edit("a.md", "\\mathbf", "\\boldsymbol")
    edit("a.md", "x - x", "x + x")
    edit("deck.toml", "mathbb", "mathcal")
    write(project, {"b.md": "".join(card(f"a{n}", f"$y^{{{n}}}$ zebu{n}") for n in range(40))})
    show(code=1)
    index = page.locator("#index li")
    expect(index.nth(0)).to_contain_text("false")
    expect(index.nth(1)).to_contain_text("59 notes with the same edit: \\mathbf → \\boldsymbol")
    expect(index.nth(2)).to_contain_text("3 notes with the same edit: macro \\R")
    expect(entry(page, "a39").locator("svg")).to_have_count(0)
    assert page.evaluate("find('zebu38')")
    page.keyboard.press("/")
    page.keyboard.type("okapi57")
    expect(page.locator("#matches")).to_have_text("1 of 103 notes")
    page.locator("summary:visible").click()
    expect(entry(page, "n57").locator("rect.marked").first).to_be_visible()
    page.fill("#search", "")
    page.pdf()
    expect(page.locator("#Added article:has(svg)")).to_have_count(40)


def test_a_retitled_deck_shows_its_new_description_and_moves_nothing(project, commit, page, show):
    commit({"a.md": "# Old\n\nFirst words.\n\n" + card("x", "A") + card("y", "B")})
    write(project, {"a.md": "# New\n\nSecond words.\n\n" + card("x", "A") + card("y", "B")})
    show()
    expect(page.locator("#outcome")).to_contain_text(
        "1 deck renamed, 1 deck description changed; the deck has 2 notes. An import rewrites no note."
    )
    expect(page.locator("#Descriptions .added")).to_have_text("+ Second words.")


def test_a_derivation_and_a_diagram_are_shown_whole(project, commit, page, show, edit):
    masks = (
        "![p](p.svg)\n\n```masks\nc1 : 1%, 1%, 9%, 9% : Eland\nc2 : 50%, 50%, 9%, 9% : Oryx\n```"
    )
    cards = card("steps", "1. Ibex\n1. Kudu", "; kind: steps") + card(
        "parts", masks, "; kind: occlusion"
    )
    commit({"a.md": cards, "p.svg": PICTURE % 300})
    edit("a.md", "1. Kudu", "1. Gnu\n1. Kudu")
    edit("a.md", "50%, 50%", "60%, 50%")
    show()
    expect(entry(page, "steps")).to_contain_text("steps: 1 3 2")
    expect(entry(page, "steps").locator(".new").get_by_text("Kudu")).to_be_visible()
    entry(page, "parts").scroll_into_view_if_needed()
    expect(entry(page, "parts").locator(".new .mask.marked")).to_have_attribute("data-mask", "2")
    expect(entry(page, "parts").locator(".new").get_by_text("Oryx")).to_be_visible()


def test_a_card_that_only_moved_is_in_the_index_and_is_found(project, commit, page, show):
    cards = [card(name, f"{name}s graze") for name in ("okapi", "zebu", "gnu")]
    commit({"a.md": card("a", "A") + "".join(cards), "b.md": card("b", "B")})
    write(project, {"a.md": card("a", "A"), "b.md": card("b", "B") + "".join(cards)})
    show()
    expect(page.locator("#index .badge")).to_have_text(["moved"] * 3)
    page.fill("#search", "zebus")
    expect(page.locator("#matches")).to_have_text("1 of 3 notes")
    expect(page.locator("#Moved li:visible")).to_have_text(["zebu About zebu?"])


def test_small_edits_get_plain_entries(project, commit, page, show):
    kept = card("kept", "A")
    commit(
        {
            "a.md": kept
            + card("blank", "{{c1::a}} {{c2::b}}")
            + card("rule", "Given\n\n---\n\nB")
            + card("go", "C"),
            "b.md": card("b", "D"),
        }
    )
    edited = kept + card("blank", "{{c1::a}} {{c3::b}}") + card("rule", "Given\n\nB")
    write(project, {"a.md": edited, "b.md": card("b", "D") + card("go", "C", "; tags: t")})
    show()
    expect(entry(page, "blank").locator("[aria-pressed=true]")).to_have_text("c3")
    expect(entry(page, "rule").locator(".edits")).to_have_text("- ---")
    expect(entry(page, "go")).to_contain_text("moved: Course::a → Course::b")
    expect(entry(page, "go")).to_contain_text("tags: added t")
