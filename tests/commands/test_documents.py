"""The manual stays true."""

import re
import textwrap

import pytest
from support import REPOSITORY, report, write

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def test_the_cards_in_the_readme_get_the_verdicts_that_it_shows(tmp_path):
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    slip, drill = (card for _, card in re.findall(r"(`{3,})markdown\n(.*?)\1", readme, re.S))
    (error,) = report(write(tmp_path / "slip", {"cards.md": slip}))["diagnostics"]
    assert f"error[refuted]: {error['message']}" in readme
    assert error["hint"].partition(";")[0] in readme
    found = report(write(tmp_path / "drill", {"cards.md": drill}))
    assert (found["verdicts"], found["diagnostics"]) == ({"proved": 1}, [])


def test_the_cards_of_the_first_page_are_verified(tmp_path):
    page = (REPOSITORY / "docs/start.md").read_text(encoding="utf-8")
    cards = textwrap.dedent(re.search(r"````markdown\n(.*?) *````", page, re.S)[1])
    found = report(write(tmp_path, {"cards.md": cards}))
    assert [one["status"] for one in found["answers"]] == ["verified"] * 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(`+).*?\1", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
            ]
