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

# The cards that only say what an example is, or what a letter is short for. Anywhere else, the
# verdict `definition` means that a formula has lost its premises, and is passing unverified.
CARDS_WITH_DATA = {
    "residual-drill",
    "loss-drill",
    "intercept-drill",
    "line-slope-steps",
    "fitted-line-choice",
    "squared-norm-drill",
    "gradient-quadratic-drill",
    "design-matrix-line",
    "singular-example",
    "ols-drill",
    "bayes-drill",
    "base-rate-drill",
    "bernoulli-log-likelihood-choice",
    "noise-model",
    "mle-weights-steps",
}
# Their answers are sizes, or are read off a picture.
DRILLS_WITHOUT_A_CLAIM = {"line-reading-drill", "product-shape-drill", "design-shape-drill"}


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


def cards_with(course, verdict):
    return {claim["card"] for claim in course.report["claims"] if claim["verdict"] == verdict}


def cards_that_write(pattern):
    files = (REPOSITORY / "content").glob("*.md")
    cards = [card for file in files for card in file.read_text(encoding="utf-8").split("\n## ")]
    return {re.search(r"id: ([\w-]+)", card)[1] for card in cards if re.search(pattern, card)}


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


def test_most_cards_with_a_formula_have_a_proof_and_only_two_are_set_aside(course):
    assert len(cards_with(course, "proved")) >= 110
    assert cards_with(course, "skipped") == {"solution-size", "line-reading-drill"}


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
        "line-intercept-steps",
        "line-slope-steps",
        "ols-steps",
        "ridge-steps",
        "bayes-steps",
        "bernoulli-mle-steps",
        "mle-variance-steps",
    ],
)
def test_a_main_result_is_proved_from_its_premises(course, card):
    verdicts = {claim["verdict"] for claim in course.report["claims"] if claim["card"] == card}
    assert verdicts - {"wrong", "definition"} == {"proved"}


def test_no_result_passes_as_a_definition(course):
    assert cards_with(course, "definition") <= CARDS_WITH_DATA & cards_with(course, "proved")


def test_has_twenty_drills_whose_answers_are_proved(course):
    drills = cards_that_write("```drill")

    assert drills - cards_with(course, "proved") <= DRILLS_WITHOUT_A_CLAIM
    assert len(drills - DRILLS_WITHOUT_A_CLAIM) >= 20


def test_a_choice_among_formulas_has_its_answer_proved_and_the_others_refuted(course):
    choices = cards_that_write(r"(?m)^- \[x\] \$[^$`]+\$$")

    assert len(choices) >= 10
    assert choices <= cards_with(course, "proved") & cards_with(course, "wrong")


@pytest.mark.parametrize(("kind", "least"), [("steps", 7), ("occlusion", 3)])
def test_derivations_and_diagrams_are_asked_part_by_part(course, kind, least):
    notes = cards_that_write(f"kind: {kind}")

    assert len(notes) >= least
    for note in notes:
        assert len(course.learner.cards(f"ID:{note}")) >= 3, note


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
