"""What a learner sees of each kind of card. Each side is a new page, as on AnkiDroid."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from support import Learner, run, write

CARDS = r"""
## Double $\val{a}$
<!-- id: drill; kind: reversed -->
$\val{2a}$

> [!NOTE]
> Not $\val{3a}$
```drill
a : 11 .. 19
```

## Double $\val{a}$
<!-- id: choice; kind: choice -->
- [x] $\val{2a}$
- [ ] $\val{3a}$
- [ ] $\val{4a}$
- [ ] None of the above
```drill
a : 11 .. 19
```

## Halve $\val{a}$
<!-- id: typed; kind: typed -->
$\val{a/2}$
```drill
a : 11 .. 19 by 2
```

## Name $\val{a}$
<!-- id: worded; kind: typed -->
No. \val{a} here
```drill
a : 11 .. 19
```

## Wide
<!-- id: wide; kind: choice -->
- [x] $a + b + c + d + e + f + g + h + k + l + m + n + o + p + q + r + s + t$.
- [ ] short

## Tall
<!-- id: tall; kind: occlusion -->
![](tall.svg)
```masks
c1 : 50%, 90%, 50%, 10% : low
c2 : 0%, 0%, 50%, 10% : high
```

## Even?
<!-- id: several; kind: choice -->
- [x] 2
- [x] 4
- [ ] 5

## Count
<!-- id: steps; kind: steps -->
1. one
2. two
3. three

Done

## Name it
<!-- id: masks; kind: occlusion -->
![](p.svg)
```masks
c1 : 10%, 20%, 30%, 40% : dendrite
c2 : 50%, 20%, 30%, 40% : axon
```

## ما هي؟
<!-- id: arabic -->
- القاهرة (Cairo) هي العاصمة!
"""


@pytest.fixture(scope="module")
def anki(tmp_path_factory):
    picture = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100"/>'
    files = {"deck.toml": 'id = "t"\ncheck = false', "a.md": CARDS, "p.svg": picture}
    files["tall.svg"] = picture.replace("200 100", "100 800")
    root = write(tmp_path_factory.mktemp("deck"), files)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        assert run("build", root).code == 0
    learner = Learner(tmp_path_factory.mktemp("learner"))
    learner.import_package(root / "dist/t.apkg")
    yield learner
    learner.close()


@pytest.fixture
def show(page, anki):
    """Loads a side at a phone's width, and returns its text without the topic and the id."""
    page.set_viewport_size({"width": 340, "height": 600})
    media = Path(anki.collection.media.dir())
    # AnkiDroid's pages share a web origin. Between file: pages, Chromium may lag in its storage.
    page.route("**/*", lambda route: route.fulfill(path=media / route.request.url.split("/")[-1]))

    def side(card_id, face, ordinal=0, before="", typed=""):
        card = anki.cards(f"ID:{card_id}")[ordinal]
        body = f'<body class="card">{before}{getattr(card, face)()}'
        comparison = anki.collection.compare_answer(card.note().values()[4], typed) if typed else ""
        body = body.replace("[[type:TypeAnswer]]", comparison)
        (media / "side.html").write_text(
            f'<!doctype html><meta charset="utf-8">{body}', encoding="utf-8"
        )
        page.goto("http://127.0.0.1:8000/side.html")
        text = " ".join(page.locator(".proofdeck").inner_text().split()[1:])
        return re.sub(r"\\[()]", "", text).removesuffix(f" {card_id}")

    return side


@pytest.mark.parametrize("ordinal", [0, 1])
def test_a_drill_changes_at_each_review_and_its_sides_agree(show, ordinal):
    seen = []
    for _ in range(4):
        a = int(re.search(r"\d+", show("drill", "question", ordinal))[0]) // (ordinal + 1)
        sides = [f"Double {a}", f"{2 * a}"][:: -1 if ordinal else 1]
        assert show("drill", "answer", ordinal) == f"{' '.join(sides)} Not {3 * a}"
        assert [a] != seen[-1:]
        seen.append(a)


def test_the_back_of_a_choice_has_the_fronts_order_and_tap(show, page):
    places = set()
    for _ in range(20):
        a, *options = map(int, re.findall(r"\d+", front := show("choice", "question")))
        assert front.endswith("None of the above")
        page.get_by_role("radio").nth(0).click()
        page.get_by_role("radio").nth(1).click()
        assert list(map(int, re.findall(r"\d+", show("choice", "answer")))) == [a, *options]
        assert str(options[1]) in page.locator(".answer .chosen").inner_text()
        assert str(2 * a) in page.locator(".right").inner_text()
        places.add(options.index(2 * a))
        if len(places) > 1:
            break
    assert len(places) > 1


def test_what_a_learner_wrote_beside_the_variants_stays(show, anki):
    note = anki.note("worded")
    note["Back"] = note["Back"].removesuffix("</div>") + "My hint</div>"
    anki.collection.update_note(note)
    show("worded", "question")
    assert show("worded", "answer").endswith("here My hint")


def test_an_answer_fits_its_question_in_a_damaged_note(show, anki):
    note = anki.note("worded")
    whole, note["Back"] = (
        note["Back"],
        re.sub('<div class="variant" hidden.*', "</div>", note["Back"]),
    )
    anki.collection.update_note(note)
    shown = []
    for _ in range(2):
        show("worded", "question")
        shown.append(frozenset(re.findall(r"\d\d", show("worded", "answer"))))
    note["Back"] = whole
    anki.collection.update_note(note)
    assert ([len(one) for one in shown], len(set(shown))) == ([1, 1], 1)


def test_a_front_that_is_shown_again_keeps_its_numbers_and_its_tap(show, page):
    front = show("choice", "question")
    page.get_by_role("radio").nth(1).click()
    assert [show("choice", "question") for _ in range(3)] == [front] * 3
    assert page.get_by_role("radio").nth(1).is_checked()


def test_typing_is_judged_by_the_variant_that_was_shown(show, page):
    for _ in range(2):
        a = int(re.search(r"\d+", show("typed", "question"))[0])
        for typed, verdict in (f"{a / 2}", "right"), (f"-{a}/2", "wrong"), ("<b>1", "unreadable"):
            show("typed", "answer", typed=typed)
            assert page.locator("[data-typed]").get_attribute("data-typed") == verdict
            assert page.locator("#typeans").inner_text() == typed
    assert "off by a sign" in show("typed", "answer", typed=f"-{a}/2")
    assert (
        page.locator(".understood").inner_text().replace(" ", "").endswith(rf"-\frac{{{a}}}{{2}}\)")
    )


def test_words_are_compared_with_the_variant_that_was_shown(show, page):
    for _ in range(2):
        a = re.search(r"\d+", show("worded", "question"))[0]
        show("worded", "answer", typed=f"No.{a} here")
        assert page.locator("[data-typed=right]").inner_text() == f"No.{a} here"
        show("worded", "answer", typed="No. 1")
        assert page.locator("[data-typed=wrong]").inner_text() == f"No. 1 → No. {a} here"


def test_options_take_digits_and_tab_and_a_missed_one_is_told_apart(show, page):
    shown = re.findall(r"\d", show("several", "question"))
    page.keyboard.press(str(shown.index("2") + 1))
    for key in ["Tab"] * (shown.index("5") + 1) + ["Space"]:
        page.keyboard.press(key)
    show("several", "answer")
    assert sorted(page.locator(".answer .chosen > div").all_inner_texts()) == ["2", "5"]
    assert page.locator(".missed > div").all_inner_texts() == ["4"]


def test_on_ankidroid_a_tap_on_an_option_is_on_a_link_that_leads_nowhere(show, page):
    show(
        "several",
        "question",
        before="<script>document.documentElement.className = 'android'</script>",
    )
    page.locator("a[href] .option").first.click()
    assert (page.locator(".chosen").count(), page.url[-5:]) == (1, ".html")


def test_what_is_cut_off_says_so_until_it_is_scrolled(show, page):
    show("wide", "question")
    cut = page.locator(".cut")
    expect(cut).to_have_text(re.compile(r"a \+ b"))
    cut.evaluate("box => { box.scrollLeft = 9999; }")
    expect(cut).to_have_count(0)


def test_the_mask_that_is_asked_comes_into_view_and_the_others_can_be_opened(show, page):
    for face, ordinal in ("question", 0), ("answer", 0), ("answer", 1):
        show("tall", face, ordinal)
        expect(page.locator(".mask > .cloze")).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_text("high")).to_be_in_viewport()
    page.get_by_role("button", name="Open the other masks").click()
    expect(page.locator(".mask > .cloze-inactive")).to_be_hidden()


def test_several_options_can_be_tapped(show, page):
    show("several", "question")
    for text in "2454":
        page.get_by_role("checkbox", name=text).click()
    show("several", "answer")
    assert sorted(page.locator(".answer .chosen > div").all_inner_texts()) == ["2", "5"]


def test_sides_agree_where_nothing_can_be_stored(show):
    refusal = "<script>Storage.prototype.setItem = () => { throw new Error(); };</script>"
    front, back = (show("choice", face, before=refusal) for face in ("question", "answer"))
    assert len(re.findall(r"\d+", front)) == 4
    assert re.findall(r"\d+", front) == re.findall(r"\d+", back)


def test_no_later_step_is_in_view(show):
    assert show("steps", "question", 1) == "Count 1. one 2. [...]"
    assert show("steps", "answer", 1) == "Count 1. one 2. two"
    assert show("steps", "question", 2) == "Count 1. one 2. two 3. [...]"
    assert show("steps", "answer", 2) == "Count 1. one 2. two 3. three Done"


def test_only_the_mask_that_is_asked_opens(show, page):
    def are_open():
        fills = page.locator(".mask > *").evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)")  # fmt: skip
        return [fill == "rgba(0, 0, 0, 0)" for fill in fills]

    assert (show("masks", "question", 1), are_open()) == ("Name it [?]", [False, False])
    picture, mask = (page.locator(one).bounding_box() for one in ("img", ".mask > .cloze"))
    assert mask["x"] == pytest.approx(picture["x"] + 0.5 * picture["width"], abs=1)
    assert mask["y"] == pytest.approx(picture["y"] + 0.2 * picture["height"], abs=1)
    assert mask["height"] == pytest.approx(0.4 * picture["height"], abs=1)
    assert (show("masks", "answer", 1), are_open()) == (
        "Name it axon Open the other masks",
        [False, True],
    )


def test_arabic_starts_on_the_right(show, page):
    show("arabic", "answer")
    start = "one => { const range = new Range(); range.selectNodeContents(one); return range.getBoundingClientRect().right; }"
    assert page.locator(".heading").evaluate(start) > 300
    assert 280 < page.locator("li > div").evaluate(start) < 320


@pytest.mark.parametrize("card_id", ["choice", "masks", "steps"])
def test_a_card_fits_when_ankidroid_centres_it(show, page, card_id):
    centred = "<style>body { position: absolute; width: 100%; height: 100%; display: -webkit-box; -webkit-box-pack: center; -webkit-box-orient: vertical; }</style>"
    show(card_id, "question", before=centred)
    size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert page.evaluate(size) == [340, 600]
    assert page.locator(".proofdeck").bounding_box()["width"] > 300


@pytest.mark.parametrize("options", [[], ["--review"]], ids=["site", "preview"])
def test_our_pages_judge_typing_too(project, page, options):
    write(project, {"a.md": CARDS[CARDS.index("## Halve") : CARDS.index("## Name $")]})
    assert run("preview", "--export", "../site", *options).code == 0
    page.goto((project.parent / "site/index.html").as_uri() + "#typed")
    card = page.frame_locator("iframe")
    a = int(card.locator(".heading mjx-assistive-mml").text_content())
    card.locator("input").fill(f"{a // 2} + 1/2")
    page.keyboard.press("Enter")
    expect(card.locator("[data-typed=right] .understood mjx-mfrac")).to_be_visible()
