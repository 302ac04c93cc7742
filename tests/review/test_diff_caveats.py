"""What a learner would lose. The lines and searches on offer are tried, with the real Anki."""

import pytest
from support import run, write

OLS = "## Which weights minimise the squared loss?\n<!-- id: %s -->\n\nThose of least squares.\n"


def import_deck(project, learner):
    result = run("build", "-o", "../deck.apkg")
    assert result.code == 0, result.err
    learner.import_package(project.parent / "deck.apkg")


def found(learner, searches):
    notes = (note for search in searches for note in learner.collection.find_notes(search))
    return sorted(learner.collection.get_note(note)["ID"] for note in notes)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (OLS % "ols", OLS % "weights"),
        (OLS % "ols", (OLS % "weights").replace("Which", "What")),
        (OLS % "ols; kind: reversed; tags: a b", OLS % "weights; kind: reversed; tags: a b"),
        (OLS % "ols; guid: Xy<z;", OLS % "weights"),
        (OLS % "ols; guid: Xyz", OLS % "ols"),
    ],
    ids=["renamed", "and reworded", "with settings", "imported", "guid dropped"],
)
def test_the_line_on_offer_restores_the_card(project, commit, diff, before, after):
    commit({"a.md": before})
    write(project, {"a.md": after})
    warning = diff()["warnings"][0]
    assert warning["code"] in ("id-changed", "guid-changed")
    heading, _, *rest = after.split("\n")
    write(project, {"a.md": "\n".join([heading, *warning["lines"], *rest])})
    report = diff()
    assert report["warnings"] == []
    assert [change["what"] for change in report["changed"]] in ([], [["question"]])


@pytest.mark.parametrize(
    ("after", "code"),
    [
        (
            OLS.replace("Those of least squares.", "The least-squares ones.") % "weights",
            "id-changed",
        ),
        (
            "## How is the loss made least?\n<!-- id: best -->\n\nThose of least squares.\n",
            "id-changed",
        ),
        (OLS % "weights; kind: reversed", "id-changed"),
        (OLS.replace("least", "{{c1::least}}") % "weights", "kind-changed"),
    ],
    ids=["the answer", "the question", "reversed", "cloze"],
)
def test_a_new_id_with_another_edit_is_one_change(project, commit, diff, after, code):
    commit({"a.md": OLS % "ols"})
    write(project, {"a.md": after})
    report = diff()
    assert (list(report["ids"]), report["codes"]) == (["changed"], [code])


@pytest.mark.parametrize(
    "fault", [{"a.md": "## F\n<!-- id: f -->\n$\\alpah$\n"}, {"b.md": b"\xff"}]
)
def test_an_error_hides_no_warning(project, commit, diff, fault):
    commit({"a.md": OLS % "ols"})
    write(project, fault | {"a.md": OLS % "weights" + fault.get("a.md", "")})
    assert diff(code=1)["codes"] == ["id-changed"]


def test_the_search_tells_ids_apart_by_case_and_dots(project, commit, diff, learner):
    commit({"a.md": "".join(OLS % name for name in ("Sigma", "sigma", "a.b", "a-b", "a.bc"))})
    import_deck(project, learner)
    write(project, {"a.md": "".join(OLS % name for name in ("Sigma", "a-b", "a.bc"))})
    (warning,) = diff()["warnings"]
    assert found(learner, warning["lines"]) == ["a.b", "sigma"]


STEPS = "## Solve\n<!-- id: x; kind: steps; tags: t -->\n\n"
SUBTRACT, HALVE, CHECK, MOVE = (
    "Subtract three",
    "Halve both sides",
    "Put it back in",
    "Collect terms",
)


@pytest.mark.parametrize(
    ("steps", "codes", "numbers"),
    [
        ([MOVE, SUBTRACT, HALVE, CHECK], ["step-shifted"], "4 1 2 3"),
        ([SUBTRACT, MOVE, "Halve both the sides", CHECK], ["step-shifted"], "1 4 2 3"),
        ([SUBTRACT, CHECK], ["step-shifted", "step-removed"], "1 3"),
        ([HALVE, SUBTRACT, CHECK], ["step-shifted"], "2 1 3"),
        ([SUBTRACT, HALVE], ["step-removed"], None),
        ([SUBTRACT, HALVE, CHECK, MOVE], [], None),
        ([SUBTRACT, "Divide by 2", CHECK], [], None),
    ],
    ids=["first", "inside", "taken out", "swapped", "last taken out", "appended", "reworded"],
)
def test_steps_that_shift_get_the_numbers_that_keep_history(
    project, commit, diff, steps, codes, numbers
):
    def listed(steps):
        return "".join(f"1. {step}\n" for step in steps)

    commit({"a.md": STEPS + listed([SUBTRACT, HALVE, CHECK])})
    write(project, {"a.md": STEPS + listed(steps)})
    report = diff()
    assert report["codes"] == codes
    if numbers:
        (line,) = report["warnings"][0]["lines"]
        assert line == f"<!-- id: x; kind: steps; tags: t; steps: {numbers} -->"
        write(project, {"a.md": f"## Solve\n{line}\n\n{listed(steps)}"})
        assert diff()["codes"] == codes[1:]


def test_a_draft_has_no_history_to_lose(project, commit, diff):
    other = "## Gone\n<!-- id: gone; draft: true -->\n\nSheep\n"
    commit({"a.md": OLS % "ols; draft: true" + other, "b.md": "## Q\n<!-- id: q -->\nA"})
    write(project, {"a.md": OLS % "weights"})
    report = diff()
    assert report["changed"][0]["what"] == ["release", "id"]
    assert (report["warnings"], report["outcome"], report["rewritten"]) == ([], "ready", 0)


def test_unlike_cards_are_not_taken_for_one(project, commit, diff):
    commit({"a.md": "## What is the mean?\n<!-- id: a -->\nThe sum over the count."})
    write(project, {"a.md": "## What is the mode?\n<!-- id: b -->\nThe most frequent value."})
    assert diff()["codes"] == ["removed"]


@pytest.mark.parametrize("old", ["HEAD", "../deck.apkg"])
def test_a_new_deck_id_is_one_warning_with_the_old_line(project, commit, diff, old):
    commit({"a.md": OLS % "a" + OLS % "b"})
    assert run("build", "-o", "../deck.apkg").code == 0
    write(project, {"deck.toml": 'id = "other"\nname = "Course"'})
    (warning,) = diff(old)["warnings"]
    assert (warning["ids"], warning["lines"]) == (["a", "b"], ['id = "test-deck"'])


def test_the_search_finds_the_removed_notes_and_no_others(project, commit, diff, learner):
    cloze = "## C\n<!-- id: Übung.1 -->\n{{c1::x}}\n"
    cards = [OLS % "a_b", cloze, *(OLS % f"n{number}" for number in range(1200))]
    write(project, {"deck.toml": 'id = "other"\nname = "Other"', "a.md": OLS % "a_b"})
    import_deck(project, learner)
    commit({"deck.toml": 'id = "d"\nname = \'A "b" (c_d)*\'', "a.md": "".join(cards) + OLS % "a-b"})
    import_deck(project, learner)
    write(project, {"a.md": OLS % "a-b"})
    report = diff()
    (warning,) = report["warnings"]
    assert found(learner, warning["lines"]) == sorted(report["ids"]["removed"])
    assert len(report["removed"]) == len(cards)
    assert found(learner, [report["removed"][0]["search"]]) == ["a_b"]


def test_basic_turned_cloze_leaves_the_old_note_to_be_found(project, commit, diff, learner):
    commit({"a.md": OLS % "ols"})
    import_deck(project, learner)
    write(project, {"a.md": (OLS % "ols").replace("least", "{{c1::least}}")})
    report = diff()
    assert (report["ids"], report["codes"]) == ({"changed": ["ols"]}, ["kind-changed"])
    import_deck(project, learner)
    assert learner.collection.note_count() == 2
    (card,) = learner.cards(report["warnings"][0]["lines"][0])
    assert "Back" in card.note()


def test_a_reverse_card_that_is_taken_away(project, commit, diff):
    commit({"a.md": OLS % "ols; kind: reversed"})
    write(project, {"a.md": OLS % "ols"})
    assert diff()["codes"] == ["reverse-removed"]


@pytest.mark.parametrize(
    ("after", "codes"),
    [
        ("{{c1::bias}} + variance + {{c3::noise}}", ["cloze-removed"]),
        ("{{c2::bias}} + {{c1::variance}} + {{c3::noise}}", ["cloze-reused"]),
        ("{{c1::bias}} + variance + {{c2::noise}}", ["cloze-reused", "cloze-removed"]),
        ("{{c1::bias}} + {{c2::entropy}} + {{c3::noise}}", ["cloze-reused"]),
        ("{{c1::squared bias}} + {{c2::variances}} + {{c3::noise::hint}}", []),
        ("{{c3::noise}} + {{c1::bias}} + {{c2::variance}} + {{c4::more}}", []),
    ],
    ids=["removed", "swapped", "renumbered", "replaced", "corrected", "added"],
)
def test_history_belongs_to_the_cloze_number(project, commit, diff, after, codes):
    head = "## Error\n<!-- id: x -->\n\n"
    commit({"a.md": head + "{{c1::bias}} + {{c2::variance}} + {{c3::noise}}"})
    write(project, {"a.md": head + after})
    assert diff()["codes"] == codes


def test_another_font_or_macro_reuses_no_blank(project, commit, diff):
    def files(font, body):
        blanks = f"## Q\n<!-- id: x -->\n${{{{c1::\\{font}{{w}} }}}}$\n## R\n<!-- id: y -->\n${{{{c1::\\loss}}}}$"
        return {"deck.toml": f"id = 'd'\n[macros]\nloss = '{body}'", "a.md": blanks}

    commit(files("mathbf", "L"))
    write(project, files("boldsymbol", "\\ell"))
    report = diff()
    assert (report["ids"], report["warnings"]) == ({"changed": ["x", "y"]}, [])


def test_a_renamed_deck_is_named_once_for_all_its_subdecks(project, commit, diff):
    commit({"a.md": OLS % "a", "b.md": OLS % "b"})
    write(project, {"deck.toml": 'id = "test-deck"\nname = "Lectures"'})
    (warning,) = diff()["warnings"]
    assert warning["code"] == "deck-renamed"
    assert "“Course” was renamed “Lectures”" in warning["message"]


def test_a_moved_card_stays_where_the_learner_has_it(project, commit, diff, learner):
    commit({"a.md": OLS % "a" + OLS % "b", "c.md": OLS % "c"})
    import_deck(project, learner)
    write(project, {"a.md": OLS % "a", "c.md": OLS % "c" + OLS % "b"})
    (warning,) = diff()["warnings"]
    assert warning["code"] == "deck-changed"
    assert found(learner, warning["lines"]) == ["b"]


def test_a_package_made_elsewhere_is_matched_by_guid(project, diff):
    import genanki

    deck = genanki.Deck(1, "Course::a")
    deck.add_note(genanki.Note(genanki.BASIC_MODEL, ["Q", "A"], guid="kept"))
    deck.add_note(genanki.Note(genanki.BASIC_MODEL, ["Gone", "B"], guid="gone"))
    deck.write_to_file("../theirs.apkg")
    write(project, {"a.md": "## Q\n<!-- id: x; guid: kept -->\nA"})
    report = diff("../theirs.apkg")
    assert report["ids"] == {"changed": ["x"], "removed": ["gone"]}
    assert report["codes"] == ["note-type-changed"]
    assert report["answer"] == "Needs a look: 1 note with history at risk, 1 note removed."
    assert report["rewritten"] == 0


FRANCE = "## Capital of France?\n<!-- id: %s -->\n\nParis\n"
WATER = "## Boiling point of water?\n<!-- id: %s -->\n\n100 °C\n"


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        (FRANCE % "a" + WATER % "b", FRANCE % "b" + WATER % "a", {"b": "a", "a": "b"}),
        (FRANCE % "a", FRANCE % "z" + WATER % "a", {"z": "a"}),
        (FRANCE % "a" + WATER % "b", WATER % "a", {"a": "b"}),
    ],
    ids=["swapped", "given to a new card", "left behind by a removed card"],
)
def test_an_id_that_passes_to_another_card(project, commit, diff, before, after, lines):
    commit({"a.md": before})
    write(project, {"a.md": after})
    warnings = [one for one in diff()["warnings"] if one["code"] == "id-changed"]
    assert all("wrong card" in one["message"] for one in warnings)
    offered = {one["ids"][0]: one["lines"] for one in warnings}
    assert offered == {now: [f"<!-- id: {was} -->"] for now, was in lines.items()}


@pytest.mark.parametrize("old", ["HEAD", "../deck.apkg"])
def test_the_search_spares_another_deck_under_the_same_parent(project, commit, diff, learner, old):
    write(project, {"deck.toml": 'id = "x"\nname = "Term::Other"', "a.md": WATER % "gone"})
    import_deck(project, learner)
    commit({"deck.toml": 'id = "y"\nname = "Term::Ours"', "a.md": OLS % "a" + FRANCE % "gone"})
    import_deck(project, learner)
    write(project, {"a.md": OLS % "a"})
    (card,) = learner.cards(diff(old)["removed"][0]["search"])
    assert "France" in card.note()["Front"]


def test_the_search_works_before_and_after_the_learner_renames_the_deck(
    project, commit, diff, learner
):
    commit({"a.md": OLS % "a" + FRANCE % "gone"})
    import_deck(project, learner)
    write(project, {"deck.toml": 'id = "test-deck"\nname = "Lectures"', "a.md": OLS % "a"})
    searches = diff()["warnings"][-1]["lines"]
    assert found(learner, searches) == ["gone"]
    decks = learner.collection.decks
    decks.rename(decks.id_for_name("Course"), "Lectures")
    assert found(learner, searches) == ["gone"]


def test_another_case_in_a_title_costs_learners_nothing(project, commit, diff, learner):
    commit({"a.md": "# Linear algebra\n" + OLS % "a"})
    import_deck(project, learner)
    write(project, {"a.md": "# Linear Algebra\n" + OLS % "a" + FRANCE % "b"})
    assert diff()["warnings"] == []
    import_deck(project, learner)
    assert len({card.did for card in learner.cards()}) == 1


MASKS = "## Parts\n<!-- id: x -->\n![](p.svg)\n```masks\nc%d : %s\nc%d : %s\n```"
LEFT, NUDGED, RIGHT = "10%, 20%, 9%, 9%", "12%, 21%, 9%, 9%", "60%, 20%, 9%, 9%"
DRILL = (
    "## Sum\n<!-- id: x -->\n{{c%d::$\\val{a}$}} and {{c%d::$\\val{7a}$}}\n```drill\na : %s\n```"
)


@pytest.mark.parametrize("old", ["HEAD", "../deck.apkg"])
@pytest.mark.parametrize(
    ("before", "harmless", "swapped"),
    [
        [
            MASKS % one
            for one in [(1, LEFT, 2, RIGHT), (1, NUDGED, 2, RIGHT), (2, NUDGED, 1, RIGHT)]
        ],
        [
            MASKS % (a, f"{LEFT} : {label}", b, f"{RIGHT} : soma")
            for a, label, b in [(1, "axon", 2), (1, "an axon", 2), (2, "axon", 1)]
        ],
        [DRILL % one for one in [(1, 2, "2 .. 4"), (1, 2, "12 .. 15"), (2, 1, "12 .. 15")]],
    ],
    ids=["masks", "labelled masks", "a drill with a new range"],
)
def test_swapped_numbers_swap_histories(project, commit, diff, old, before, harmless, swapped):
    commit({"a.md": before, "p.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'})
    assert run("build", "-o", "../deck.apkg").code == 0
    write(project, {"a.md": harmless})
    assert diff(old)["codes"] == []
    write(project, {"a.md": swapped})
    (warning,) = diff(old)["warnings"]
    assert "swap histories" in warning["message"]


def test_the_labels_of_a_script_are_compared_whether_or_not_it_runs(project, commit, diff):
    script = (
        "import matplotlib.pyplot as plt\n"
        "plt.text(0.1, 0.1, '{{c%d::slope}}')\nplt.text(0.7, %s, '{{c%d::target}}')"
    )
    source = "## Parts\n<!-- id: x; kind: occlusion -->\n![A fit](f.py)"
    commit({"a.md": source, "f.py": script % (1, 0.7, 2)})
    assert run("build", "--allow-scripts", "-o", "../deck.apkg").code == 0
    assert diff("../deck.apkg")["codes"] == []
    write(project, {"f.py": script % (1, 0.5, 2)})
    assert diff()["codes"] == []
    write(project, {"f.py": script % (2, 0.7, 1)})
    assert "c1 (“slope”) and c2 (“target”)" in diff()["warnings"][0]["message"]
    assert diff("../deck.apkg")["codes"] == ["masks-unknown"]
    assert diff("../deck.apkg", "--allow-scripts")["codes"] == ["cloze-reused"]


def test_a_new_range_is_a_change_to_the_drill_alone(project, commit, diff):
    commit({"a.md": DRILL % (1, 2, "2 .. 4")})
    write(project, {"a.md": DRILL % (1, 2, "5 .. 9")})
    report = diff()
    assert (report["changed"][0]["what"], report["rewritten"]) == (["drill"], 1)
