"""A deck's own style and its link to a report, in the pages."""

from pathlib import Path

import matplotlib
import pytest
from playwright.sync_api import expect
from support import run, write

HAS_FONT = "async () => (await document.fonts.load('1em Own')).length"


@pytest.fixture(autouse=True)
def styled(project):
    font = Path(matplotlib.get_data_path(), "fonts/ttf/cmr10.ttf").read_bytes()
    css = """@font-face { font-family: Own; src: url(own.ttf) }
        .heading { color: rgb(1, 2, 3) } /* </style><script>alert(1)</script> */ a {"""
    settings = "id = 'a'\nstyle = 'look/a.css'\nrepository = 'https://github.com/o/r'"
    cards = "## Question\n<!-- id: q -->\nAnswer"
    write(project, {"deck.toml": settings, "look/a.css": css, "look/own.ttf": font, "a.md": cards})


def test_the_site(project, page, card):
    assert run("preview", "--export", "../site").code == 0
    page.goto((project.parent / "site/index.html").as_uri())
    expect(card.locator(".heading")).to_have_css("color", "rgb(1, 2, 3)")
    assert card.evaluate(HAS_FONT) == 1
    expect(card.locator(".report")).to_be_hidden()
    page.keyboard.press("Space")
    link = card.get_by_role("link", name="Report a mistake")
    expect(link).to_have_attribute("href", "https://github.com/o/r/issues/new?title=Mistake+in+q")


def test_the_sheet(project, page):
    assert run("print", "-o", "../sheet.html").code == 0
    page.goto((project.parent / "sheet.html").as_uri())
    expect(page.locator(".heading")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("article")).to_have_css("display", "flex")
    assert page.evaluate(HAS_FONT) == 1
