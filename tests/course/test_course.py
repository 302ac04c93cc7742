"""The course deck as a whole: what it covers, what is proved, and what Anki makes of it."""

import csv
import re
import shutil
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import REPOSITORY, Learner, report, run

SOURCE_CARDS = {"deterministic-models": 12, "linear-modelling": 58}

# The cards that state a definition, one each. Anywhere else, the verdict `definition` means that a
# result has lost its premises, and is passing unverified.
DEFINING_CARDS = [
    "line-weights",
    "squared-loss",
    "average-loss",
    "residual-sum",
    "intercept-derivative",
    "slope-derivative",
    "design-matrix-line",
    "singular-example",
    "ridge-objective",
    "ridge-gradient",
    "ridge-solution",
    "noise-model",
    "bias",
    "mse",
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy of the course, built once: its report, and a collection that has imported it."""
    root = tmp_path_factory.mktemp("course")
    shutil.copy(REPOSITORY / "deck.toml", root)
    for folder in ("content", "media"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROOFDECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        built = run("build", root, "--frozen", "--allow-scripts")
        assert built.code == 0, built.err
        checked = report(root, "--allow-scripts")
    learner = Learner(tmp_path_factory.mktemp("learner"))
    learner.import_package(root / "dist" / "Machine Learning.apkg")
    yield SimpleNamespace(report=checked, learner=learner)
    learner.close()


def claims_with(course, verdict):
    return [claim for claim in course.report["claims"] if claim["verdict"] == verdict]


def test_builds_without_a_warning_and_leaves_no_file_unchecked(course):
    assert course.report["diagnostics"] == []
    assert course.report["unchecked_equations"] == 0


def test_every_note_arrives_in_anki(course):
    assert course.learner.collection.note_count() == course.report["notes"] >= 100


def test_covers_every_card_of_the_students_notes(course):
    with Path(__file__).with_name("coverage.csv").open(encoding="utf-8", newline="") as table:
        rows = list(csv.DictReader(table))
    ids = {card.note()["ID"] for card in course.learner.cards()}

    assert [(row["file"], int(row["number"])) for row in rows] == [
        (file, number) for file, count in SOURCE_CARDS.items() for number in range(1, count + 1)
    ]
    for row in rows:
        assert row["cards"], row
        assert set(row["cards"].split()) <= ids, row


def test_most_formulas_are_proved_and_few_are_skipped(course):
    assert len(claims_with(course, "proved")) >= 45
    assert len({claim["card"] for claim in claims_with(course, "skipped")}) <= 3


@pytest.mark.parametrize(
    "card",
    [
        "line-intercept",
        "line-slope",
        "normal-equations",
        "ols-solution",
        "ols-hessian",
        "ridge-solution",
        "bernoulli-mle",
        "mle-weights",
        "mle-variance",
        "hessian-argument",
        "bias-variance-decomposition",
    ],
)
def test_a_main_result_is_proved_from_its_premises(course, card):
    verdicts = {claim["verdict"] for claim in course.report["claims"] if claim["card"] == card}
    assert verdicts - {"wrong", "definition"} == {"proved"}


def test_no_result_passes_as_a_definition(course):
    assert [claim["card"] for claim in claims_with(course, "definition")] == DEFINING_CARDS


def test_anki_sorts_the_subdecks_in_teaching_order(course):
    (top,) = course.learner.collection.decks.deck_tree().children
    by_position = [deck for deck, _ in groupby(card.did for card in course.learner.cards())]

    assert top.name == "Machine Learning"
    assert [deck.deck_id for deck in top.children] == by_position


def test_the_notation_is_described_without_formulas(course):
    """Anki's deck overview does not load MathJax."""
    decks = course.learner.collection.decks

    assert "design matrix" in decks.by_name("Machine Learning")["desc"]
    for deck in decks.all():
        assert not re.search(r"\\[(\[]", deck["desc"]), deck["name"]


def test_shows_at_least_ten_figures_each_with_alt_text(course):
    fields = "".join(card.note().joined_fields() for card in course.learner.cards())
    images = set(re.findall(r"<img [^>]*>", fields))

    assert len(images) >= 10
    assert course.learner.collection.media.check().missing == []
    for image in images:
        assert re.search(r'alt="(\S+ ){4}', image), image


@pytest.mark.parametrize("search", ['"note:proofdeck Cloze"', "Reverse:y", "TypeAnswer:_*"])
def test_uses_every_kind_of_card(course, search):
    assert course.learner.cards(search)
