"""The manual stays true."""

import re

import pytest
from support import REPOSITORY, report, write

PAGES = sorted([*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")])


def test_the_card_in_the_readme_is_proved(tmp_path):
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")
    found = report(
        write(tmp_path, {"a.md": re.search(r"````markdown\n(.*?)````", readme, re.S)[1]})
    )
    assert ([claim["verdict"] for claim in found["claims"]], found["diagnostics"]) == (
        ["proved"],
        [],
    )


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
