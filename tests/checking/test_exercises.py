"""Questions that declare nothing, each with a right answer and a wrong one. Model-labelled."""

import json
import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from support import SCALE, report, write

from proofdeck.algebra.library.tasks import tasks
from proofdeck.algebra.library.words import languages

FOLDER = Path(__file__).with_name("exercises")
CAUGHT = ("refuted", "suspect")
ROWS = [
    line.split(" || ")
    for line in (FOLDER / "tasks.txt").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]


def statuses(folder, cards):
    files = {f"content/{n}.md": re.sub(r"<!-- id:.*?-->", "", card) for n, card in enumerate(cards)}
    found = report(write(folder, files | {"deck.toml": 'id = "t"'}))
    assert [one for one in found["diagnostics"] if one["code"] == "bug"] == []
    by_file = {Path(one["path"]).stem: one["status"] for one in found["answers"]}
    return [by_file[str(n)] for n in range(len(cards))]


def counted(folder, name, side):
    lines = (FOLDER / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return Counter(
        statuses(folder / side, list(filter(None, (json.loads(x)[side] for x in lines))))
    )


def test_each_task_verifies_its_right_answer(tmp_path):
    found = statuses(tmp_path, [f"## {row[0]}\n\n{row[1]}\n" for row in ROWS])
    wanted = ["partial" if row[3:] else "verified" for row in ROWS]
    assert [
        (row[0], got) for row, got, want in zip(ROWS, found, wanted, strict=True) if got != want
    ] == []


def test_each_task_catches_its_wrong_answer(tmp_path):
    found = statuses(tmp_path, [f"## {row[0]}\n\n{row[2]}\n" for row in ROWS])
    assert [(row[0], got) for row, got in zip(ROWS, found, strict=True) if got not in CAUGHT] == []


@pytest.mark.parametrize(
    "word",
    ["not", "wrong", "modulo", "approximately", "symmetric", "positive", "nearly", "Ableitung"],
)
def test_no_added_word_verifies_a_wrong_answer(tmp_path, word):
    rows = Random(word).sample(ROWS, min(len(ROWS), 5 * SCALE))
    cards = [f"## {word} {row[0]}\n\n{row[2]}\n" for row in rows]
    cards += [f"## {row[0]}\n\n{row[2]} {word}\n" for row in rows]
    found = statuses(tmp_path, cards)
    assert [card for card, got in zip(cards, found, strict=True) if got == "verified"] == []


def test_ten_languages(tmp_path):
    assert counted(tmp_path, "languages", "right") == {"verified": 60}
    assert counted(tmp_path, "languages", "wrong") == {"refuted": 60}


def test_traps_neither_alarm_nor_pass(tmp_path):
    right, wrong = (counted(tmp_path, "traps", side) for side in ("right", "wrong"))
    assert (right["refuted"], right["suspect"], wrong["verified"]) == (0, 0, 0)


def test_students_mistakes(tmp_path):
    right, wrong = (counted(tmp_path, "mistakes", side) for side in ("right", "wrong"))
    assert (right["refuted"], right["suspect"], wrong["verified"]) == (0, 0, 0)
    assert wrong["refuted"] + wrong["suspect"] >= 0.6 * wrong.total()


@pytest.mark.parametrize("language", languages())
def test_a_word_list_names_only_what_exists(language):
    def senses(name):
        return {s for index in languages()[name].values() for own in index.values() for s in own}

    assert senses(language) <= senses("en")
    assert {s.removeprefix("task:") for s in senses(language) if "task:" in s} <= {*tasks()}
