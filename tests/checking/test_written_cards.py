"""Cards that declare nothing, under the default settings. All are correct as they stand."""

import re
from pathlib import Path

import pytest
from support import report, write

FILES = sorted(Path(__file__).with_name("cards").glob("*.md"))
SLIP = re.compile(r"<!-- slip: «(.*?)» «(.*?)» -->\n")
SETTINGS = r"""id = "t"
[macros]
R = '\mathbb{R}'
E = '\mathbb{E}'
Var = '\operatorname{Var}'
"""


def cards_in(file):
    cards = re.split(r"^(?=## )", file.read_text(encoding="utf-8"), flags=re.M)[1:]
    return {re.search(r"id: ([\w-]+)", card)[1]: card for card in cards}


def planted(card):
    """With the last copy of the slip's old text replaced."""
    old, new = SLIP.search(card).groups()
    heading, comment, rest = SLIP.sub("", card).split("\n", 2)
    if old in rest:
        return "\n".join([heading, comment, new.join(rest.rsplit(old, 1))])
    return "\n".join([new.join(heading.rsplit(old, 1)), comment, rest])


def judged(folder, cards, excusing=False):
    """The names of the cards that have a problem, and of those with a verified formula."""
    files = {f"content/{name}.md": card for name, card in cards.items()}
    found = report(write(folder, files | {"deck.toml": SETTINGS}))
    problems = [one for one in found["diagnostics"] if one["code"] in ("refuted", "suspect")]
    problems = [one for one in problems if not excusing or "may be meant" not in one["message"]]
    verified = {one["card"] for one in found["claims"] if one["verdict"] in ("proved", "tested")}
    return {Path(one["path"]).stem for one in problems}, verified


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_no_correct_card_fails(tmp_path, file):
    cards = {name: SLIP.sub("", card) for name, card in cards_in(file).items()}
    failing, verified = judged(tmp_path, cards, excusing=True)  # 1 + 1 = 1 gets a warning
    assert failing == set()
    # A card with no slip to plant may have no formula that could be verified.
    claiming = {name for name, card in cards_in(file).items() if SLIP.search(card)}
    assert len(verified & claiming) >= len(claiming) * 2 / 3
    assert len(verified) >= len(cards) / 3


@pytest.mark.parametrize("file", [f for f in FILES if f.stem != "lecture"], ids=lambda f: f.stem)
def test_nine_slips_in_ten_are_caught(tmp_path, file):
    cards = {name: planted(card) for name, card in cards_in(file).items() if SLIP.search(card)}
    failing, _ = judged(tmp_path, cards)
    assert len(failing) >= 0.9 * len(cards), sorted(set(cards) - failing)
