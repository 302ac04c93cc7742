"""The exported site, by touch on a phone."""

import pytest
from playwright.sync_api import expect
from support import run, write

SCREEN = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
SQUARE = "## Expand $(x+1)^2$\n<!-- id: giveaway; tags: secret -->\n\n$$(x+1)^2 = x^2 + 2x + 1$$\n"
LONG = "## Long\n<!-- id: long -->\n\n" + "Line\n\n" * 40 + "End\n"


@pytest.fixture
def visit(project, page):
    def visit(files, key=""):
        write(project, {"deck.toml": "id = 'd'\nname = 'Course'\ncheck = true"} | files)
        result = run("preview", "--export", "../site")
        assert result.code == 0, result.err
        page.goto(f"{(project.parent / 'site/index.html').as_uri()}#{key}")

    return visit


def test_the_address_hides_the_id_and_a_link_by_id_still_works(visit, page, card):
    visit({"a.md": LONG + SQUARE}, "giveaway")
    expect(card).to_contain_text("Expand")
    assert "giveaway" not in page.url
    page.reload()
    expect(card).to_contain_text("Expand")


def test_the_proof_is_one_tap_away_and_only_after_the_answer(visit, page, card):
    visit({"a.md": SQUARE})
    expect(card).to_contain_text("Expand")
    expect(page.locator("#about")).to_be_hidden()
    for word in ("2x", "giveaway", "secret"):
        expect(page.locator("body")).not_to_contain_text(word)
    card.locator(".heading").tap()
    expect(card.locator(".answer")).to_be_visible()
    page.get_by_role("button", name="Proof").tap()
    expect(page.locator(".claim .badge")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#details")).to_be_hidden()
    expect(card.locator(".answer")).to_be_visible()


def test_the_card_fills_the_screen_and_each_starts_at_its_top(visit, page, card):
    visit({"a.md": LONG + SQUARE})
    page.locator("#flip").tap()
    expect(card.locator("#more")).to_be_visible()
    card.get_by_text("End").scroll_into_view_if_needed()
    expect(card.locator("#more")).to_be_hidden()
    page.locator("#next").tap()
    expect(card.get_by_text("Expand")).to_be_in_viewport()
    page.locator("#flip").tap()
    for width, height in ((390, 720), (320, 640), (720, 390)):
        page.set_viewport_size({"width": width, "height": height})
        assert page.locator("#card").bounding_box()["height"] >= 0.9 * height
        boxes = [button.bounding_box() for button in page.locator("#bar button:visible").all()]
        assert len(boxes) == 5
        assert all(min(box["width"], box["height"]) >= 44 for box in boxes)
        start, size, room = ("x", "width", width) if width < height else ("y", "height", height)
        edges = [edge for box in boxes for edge in (box[start], box[start] + box[size])]
        assert edges == sorted(edges)
        assert edges[-1] <= room


def test_a_topic_is_chosen_and_kept_through_back_and_reload(visit, page, card):
    def topic(n):
        return f"# Topic {n:02}\n" + "".join(
            f"## Card {n}{x}\n<!-- id: {x}{n} -->\nA\n" for x in "abc"
        )

    visit({f"{n}.md": topic(n) for n in range(1, 14)})
    page.get_by_role("button", name="Topics").tap()
    last = page.get_by_role("button", name="Topic 13 3")
    assert last.bounding_box()["height"] >= 44
    last.tap()
    expect(card).to_contain_text("Card 13a")
    page.locator("#next").tap()
    page.locator("#next").tap()
    page.reload()
    expect(card).to_contain_text("Card 13c")
    expect(page.locator("#position")).to_have_text("3 / 3")
    page.go_back()
    expect(card).to_contain_text("Card 13b")
    expect(page.locator("#position")).to_have_text("2 / 3")


def test_a_tap_on_an_option_chooses_it_and_does_not_flip(visit, page, card):
    visit(
        {"a.md": "## Capital?\n<!-- id: x; kind: choice -->\n\n- [x] Paris\n- [ ] Lyon\n- [ ] Nice"}
    )
    card.get_by_text("Lyon").tap()
    expect(card.locator(".chosen")).to_have_text("Lyon")
    order = card.locator(".option > div").all_text_contents()
    page.locator("#flip").tap()
    expect(card.locator(".answer .wrong.chosen")).to_contain_text("Lyon")
    expect(card.locator(".answer .option > div")).to_have_text(order)


def test_no_later_step_is_in_view_on_the_card_or_in_the_list(visit, page, card):
    visit(
        {"a.md": "## Go\n<!-- id: x; kind: steps -->\n\n1. Okapi\n2. Quagga\n3. Zebu $1 + 1 = 2$"},
        "x/c2",
    )
    expect(card.get_by_text("Okapi")).to_be_visible()
    page.locator("#flip").tap()
    expect(card.get_by_text("Quagga")).to_be_visible()
    expect(card.get_by_text("Zebu")).to_be_hidden()
    expect(page.locator(".row .title")).to_have_text(["Go"] * 3)
    expect(page.locator("#about")).to_be_hidden()
    page.locator("#next").tap()
    page.locator("#flip").tap()
    expect(page.locator("#about")).to_have_text("Proof")


def test_a_drill_has_the_same_numbers_on_its_back_and_in_its_proof(visit, page, card):
    visit(
        {
            "a.md": "## Double $\\val{a}$\n<!-- id: x -->\n\n$\\val{a} + \\val{a} = \\val{2a}$\n\n```drill\na : 11 .. 15\n```"
        }
    )
    for _ in range(2):
        expect(card.locator(".answer")).to_have_count(0)
        a = int(card.locator(".heading math").text_content())
        page.locator("#flip").tap()
        expect(card.locator(".answer math")).to_have_text(f"{a}+{a}={2 * a}")
        expect(page.locator(".claim")).to_contain_text([f"For a = {a}: one of 5 variants"])
        card.locator(".answer").tap()
        expect(card.locator(".answer")).to_have_count(0)
        expect(card.locator(".heading math")).to_have_text(str(a))
        page.get_by_role("button", name="New numbers").tap()
        expect(card.locator(".heading math")).not_to_have_text(str(a))


TOPICS = {
    "1.md": "# One\n" + "".join(f"## Card 1{x}\n<!-- id: {x}1 -->\nA\n" for x in "abc"),
    "2.md": "# Two\n## Card 2a\n<!-- id: a2 -->\nBayes' rule has $\\lambda$\n"
    "## What is Bayes' rule?\n<!-- id: b2 -->\nA",
}


def choose(page, topic):
    page.get_by_role("button", name="Topics").tap()
    page.get_by_role("button", name=topic).last.tap()


def test_a_student_goes_on_from_where_they_stopped_and_into_the_next_topic(visit, page, card, edit):
    visit(TOPICS)
    home = page.url.partition("#")[0]
    choose(page, "One 3")
    page.locator("#next").tap()
    page.goto(home)
    expect(card).to_contain_text("Card 1b")
    expect(page.locator("#position")).to_have_text("2 / 3")
    choose(page, "Two 2")
    choose(page, "One 3")
    expect(card).to_contain_text("Card 1b")
    page.locator("#next").tap()
    page.get_by_role("button", name="Next topic").tap()
    expect(card).to_contain_text("Card 2a")
    expect(page.locator("#position")).to_have_text("1 / 2")
    edit("2.md", "id: a2", "id: other")
    assert run("preview", "--export", "../site").code == 0
    page.goto(home)
    expect(card).to_contain_text("Card 2a")  # the topic's first, as that card has gone


def test_a_search_covers_all_topics_with_questions_first_and_keeps_the_place(visit, page, card):
    visit(TOPICS, "b1?deck=Course::One")
    page.get_by_role("button", name="Topics").tap()
    page.fill("#search", "λ")
    expect(page.locator(".row")).to_have_text(["Card 2a"])
    page.fill("#search", "bayes’ rule")
    expect(page.locator(".row")).to_have_text(["What is Bayes' rule?", "Card 2a"])
    page.locator(".row").first.tap()
    page.get_by_role("button", name="Topics").tap()
    page.fill("#search", "")
    expect(card).to_contain_text("Card 1b")
    expect(page.locator("#position")).to_have_text("2 / 3")


def test_a_step_says_that_it_is_cut_off_only_if_it_is(visit, page, card):
    def steps(name, tex):
        return f"## Go\n<!-- id: {name}; kind: steps -->\n$$R = {tex}$$\n\nSo\n\n$$S = 1$$\n\n"

    near = r"\mathbf{t}^\top \mathbf{t} - 2 \mathbf{w}^\top \mathbf{X}^\top \mathbf{t} + \mathbf{w}^\top \mathbf{X}^\top \mathbf{X} \mathbf{w}"
    cards = steps("wide", f"{near} + {near}") + steps("near", near)
    visit({"deck.toml": "id = 'd'\ncheck = false", "a.md": cards}, "wide/c2")
    expect(card.locator(".cut")).to_be_visible()
    page.locator("#next").tap()
    page.locator("#next").tap()
    expect(card.locator(".cut")).to_have_count(0)
    expect(page.locator("#position")).to_have_text("4 / 4")
    card.evaluate("() => document.fonts.ready")
    assert card.locator(".text").evaluate("box => box.scrollWidth - box.clientWidth") <= 3


def test_a_proof_says_where_it_is_cut_off(visit, page, card):
    square = "a^2 + b^2 + c^2 + d^2 + 2ab + 2ac + 2ad + 2bc + 2bd + 2cd"
    visit({"a.md": f"## Square\n\n$$(a + b + c + d)^2 = {square}$$"})
    card.locator(".heading").tap()
    page.get_by_role("button", name="Proof").tap()
    formula = page.locator(".claim .formula .tex")
    expect(formula).to_have_class("tex cut")
    formula.evaluate("box => { box.scrollLeft = 9999; }")
    expect(formula).to_have_class("tex")
