"""JSON and YAML lists, CrowdAnki and ki, which go through the readers of tables and Anki notes."""

import json
import sys

import pytest
from support import write

SUMS = [(r"What is \(2 + 2\)?", r"\(4\)"), ("Is 1.10 whole?", "no")]
ONE, TWO = ("What is $2 + 2$?", "$4$"), ("Is 1.10 whole?", "no")


def entries(front, back):
    return [{front: question, back: answer} for question, answer in (ONE, TWO)]


LISTS = {
    "a.json": json.dumps(entries("front", "back")),
    "turned.json": json.dumps([{"a": back, "q": front} for front, back in (ONE, TWO)], indent="\t"),
    "pairs.json": json.dumps([ONE, TWO]),
    "keys.json": json.dumps(dict([ONE, TWO])),
    "by-id.json": json.dumps({"cards": dict(enumerate(entries("Term", "Definition")))}),
    "fields.json": json.dumps({"notes": [{"fields": one} for one in entries("Front", "Back")]}),
    "a.jsonl": "\n".join(map(json.dumps, entries("question", "answer"))),
    "a.yaml": "notes:\n  - front: What is $2 + 2$?\n    back: $4$\n  - {front: 'Is 1.10 whole?', back: no}\n",
    "a.yml": "fields:\n- What is $2 + 2$?\n- $4$\n---\nfront: >\n  Is 1.10\n  whole?\nback: no\n",
}  # fmt: skip


@pytest.mark.parametrize("name", LISTS)
def test_each_layout_gives_the_same_cards(imported, name):
    result = imported({name: LISTS[name], "package.json": '{"name": "x", "text": "y"}'}, only=name)
    assert (result.sides, result.err) == (SUMS, "")


def test_a_list_in_a_folder_wins_over_settings_and_prose(imported):
    others = {"ci.yml": "- name: a\n  run: b\n", "guide.md": "## Setup\n\nRun it.\n"}
    result = imported(others | {"cards.json": LISTS["a.json"]})
    assert result.sides == SUMS
    assert "guide.md:1:1: warning[unread-card]" in result.err


def test_decks_kinds_tags_and_further_keys(imported):
    text = """name: Top
decks:
  - name: Words
    cards:
      - {id: w1, type: reversed, front: dog, back: chien, tags: [pets, first year]}
      - {type: cloze, text: "{{c1::Lima}} is in Peru", extra: null, level: 007}
      - {front: Unanswered, hint: soon}
  - Sums:
      - {question: Even, options: [one, two], answer: B, d: more}
"""
    result = imported({"a.yaml": text})
    assert sorted(zip(result.decks, result.sides, strict=True)) == [
        ("Top::Sums", ("Even A: one B: two", "B d: more")),
        ("Top::Words", ("Unanswered", "hint: soon")),
        ("Top::Words", ("[...] is in Peru", "Lima is in Peru level: 007")),
        ("Top::Words", ("chien", "dog")),
        ("Top::Words", ("dog", "chien")),
    ]
    assert "id: w1; kind: reversed; tags: pets first_year" in result.text
    assert result.err == ""


@pytest.mark.parametrize(
    ("back", "shown"),
    [
        ("**so** `a*b`\n\n- one", "so a*b one"),
        ("a*b*c\nd", "a*b*c d"),
        ("<b>so</b> $x^2$", r"so \(x^2\)"),
    ],
)
def test_markdown_plain_text_and_html_are_told_apart(imported, back, shown):
    result = imported({"a.json": json.dumps([{"front": "café", "back": back}])})
    assert (result.sides, result.err) == ([("café", shown)], "")


def test_a_backslash_that_json_took_for_an_escape_is_put_back(imported):
    result = imported({"a.json": r'[{"front": "a\nb", "back": "$\frac{\theta}{2} \neq \beta$"}]'})
    assert result.sides == [("a b", r"\(\frac{\theta}{2} \neq \beta\)")]


def test_what_a_list_leaves_in_doubt_is_listed(imported):
    text = "- question: Even\n  options: [one, two]\n  answer: 1\n- front: Count\n  back: the # of sides\n"
    result = imported({"a.yaml": text})
    assert "warning[choice]" in result.err
    assert "a.yaml:5:1: warning[not-a-card]: 'of sides'" in result.err


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.yaml": "- front: a\n  back: b\n  front: c\n  back: d\n"}, "has 'front' twice"),
        ({"a.yaml": "- front: a\n  back: b: c\n"}, "a.yaml:2:1: error[format]"),
        ({"a.json": '[{"front": "a",\n"back": "\\sum"}]'}, "a.json:2:1: error[format]"),
        ({"a.json": "[" * 100_000}, "error[format]"),
        ({"a.yaml": "[" * 100_000}, "error[format]"),
        ({"a.json": '[[], {"x": ""}]'}, "holds no cards"),
        ({"a.yaml": ALIASES}, "aliases"),
        ({"a.yaml": "spec:\n  env:\n  - {name: a, value: b}\n"}, "holds no cards"),
        ({"deck.json": '{"__type__": "Deck", "name": "a", "notes": [1]}'}, "not a CrowdAnki deck"),
    ],
)
def test_data_that_cannot_be_read_says_why(imported, files, words):
    result = imported(files)
    assert (result.code, words in result.err, result.root.exists()) == (1, True, False)


@pytest.fixture
def collection(author, picture):
    """Notes of several types, with what importing their package gives."""
    author.collection.media.write_data("p.png", picture())
    author.note_type("Word", ["Id", "Word", "Sense"], ("{{Word}}", "<hr id=answer>{{Sense}}"))
    author.add(
        "Basic", r"a &lt; \(x^2\)", 'one<br>two <img src="p.png">', deck="Top", tags=["t::u"]
    )
    author.add("Basic (optional reversed card)", "dog", "chien", "y", deck="Top::Sub")
    author.add("Basic (optional reversed card)", "cat", "chat", deck="Top::Sub")
    author.add("Cloze", "{{c1::Lima}} {{c3::Peru}}", "more", deck="Top::Sub")
    author.add("Word", "7", "Hund", "dog", deck="Top::Sub")
    return author.collection


def stored(collection):
    notes = map(collection.get_note, sorted(collection.find_notes("")))
    return [(note, collection.decks.name(note.cards()[0].did)) for note in notes]


def facts(result):
    return sorted((c.note().guid, *c.note().tags) for c in result.learner.cards()), sorted(
        zip(result.decks, result.sides, strict=True)
    )


def test_crowdanki_gives_what_the_package_does(author, collection, imported, picture):
    def deck(name):
        notes = [
            {"guid": n.guid, "fields": n.fields, "tags": n.tags, "note_model_uuid": f"m{n.mid}"}
            for n, home in stored(collection)
            if home.split("::")[-1] == name
        ]
        return {"__type__": "Deck", "name": name, "notes": notes, "desc": f"About <b>{name}</b>"}

    models = [model | {"crowdanki_uuid": f"m{model['id']}"} for model in collection.models.all()]
    top = deck("Top") | {"children": [deck("Sub")], "note_models": models}
    files = {
        "Top/deck.json": json.dumps(top),
        "Top/media/p.png": picture(),
        "a.md": "## Use\n\nSo.",
    }
    result = imported(files)
    assert (result.err, "not carried" in result.out) == ("", False)
    assert "About **Sub**" in result.text
    assert facts(result) == facts(imported(author.package()))


def test_ki_gives_what_the_package_does(author, collection, imported, picture):
    files = {"models.json": json.dumps({one["id"]: one for one in collection.models.all()})}
    for note, deck in stored(collection):
        header = f"# Note\n```\nguid: {note.guid}\nnotetype: {note.note_type()['name']}\n```\n\n"
        tags = "\n".join(["### Tags\n```", *note.tags, "```\n"])
        fields = "".join(f"\n## {name}\n{text}\n" for name, text in note.items())
        text = header + tags + fields.replace("<br>", "\n").replace("&lt;", "<")
        files[f"{deck.replace('::', '/')}/{note.id}.md"] = text
    result = imported(files | {"_media/p.png": picture()})
    assert (result.err, "assumed" in result.out) == ("", False)
    assert facts(result) == facts(imported(author.package()))


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_note_that_ki_links_into_a_second_deck_is_read_once(imported, tmp_path):
    text = (
        "# Note\n```\nguid: g\nnotetype: Basic\n```\n### Tags\n```\n```\n## Front\na\n## Back\nb\n"
    )
    clone = write(tmp_path / "clone", {"One/n.md": text, "Two/models.json": "{}", ".ki/config": ""})
    (clone / "Two/n.md").symlink_to(clone / "One/n.md")
    assert imported(clone).sides == imported(clone / "Two").sides == [("a", "b")]


def test_ki_without_its_note_types(imported):
    text = "# Note\n```\nguid: g`1\nnotetype: Basic\n```\n\n### Tags\n```\n```\n\n## Front\na\n\n## Back\nb\n"
    result = imported({"n.md": text})
    assert (result.sides, result.notes[0].guid) == ([("a", "b")], "g`1")


@pytest.mark.parametrize("options", [(), ("--separator", "semicolon")])
def test_blanks_in_a_second_column_make_clozes(imported, options):
    text = "# Number; Sentence; Source\nN1; A {{c1::prime}}; p. 3\n\n# verbs; later\nN2; {{c1::Two}} is even; p. 5\n"
    result = imported({"a.txt": text}, *options)
    assert result.sides == [
        ("A [...]", "A prime p. 3 N1"),
        ("[...] is even", "Two is even p. 5 N2"),
    ]
    assert (result.err, "comment lines: 2" in result.out) == ("", True)


def test_what_stands_before_a_cloze_is_its_prompt_unless_it_is_the_answer(imported):
    result = imported({"a.csv": "Capital of Peru,{{c1::Lima}}\nrun,I {{c1::run}} fast\n"})
    assert [front for front, _ in result.sides] == ["Capital of Peru [...]", "I [...] fast"]


def test_blanks_in_a_second_field_of_an_export(imported):
    result = imported({"a.txt": "#separator:tab\nN1\tA {{c1::prime}}\n"})
    assert result.sides == [("A [...]", "A prime N1")]


def test_a_stray_blank_in_an_answer_is_listed(imported):
    result = imported({"a.csv": "# of sides,3\nb,c\nThe syntax?,{{c1::x}}\n"})
    assert result.sides == [("# of sides", "3"), ("b", "c"), ("The syntax?", "{{c1::x}}")]
    assert "warning[cloze]" in result.err


@pytest.mark.parametrize("cell", ["5$-10$", "$5 or 6$", "$HOME$"])
def test_dollars_around_no_formula_stay_in_a_cell(imported, cell):
    assert imported({"a.tsv": f"q\t{cell}\n"}).sides == [("q", cell)]


def test_a_comment_in_latex_is_no_loss(author, imported):
    author.note_type("TeX", "FB", ("[latex]{{F}}[/latex]", "<hr id=answer>[latex]{{B}}[/latex]"))
    author.add("TeX", "Sum?", r"% from page nine<br>It is $n \to0$.")
    result = imported(author.package())
    assert (result.sides, result.err) == ([("Sum?", r"It is \(n \to0\).")], "")
