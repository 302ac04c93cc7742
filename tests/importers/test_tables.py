"""Spreadsheets, Quizlet, Anki's text export, and text pasted from study sites."""

import pytest

CARDS = [("big", "large, huge"), ("a*b*c", "x; y"), ("Öl", "oil")]

SAME_CARDS = {
    "comma.csv": 'big,"large, huge"\na*b*c,x; y\nÖl,oil\n',
    "header.csv": 'Front,Back\r\nbig,"large, huge"\r\na*b*c,x; y\r\nÖl,oil',
    "swapped.csv": 'Answer,Question\n"large, huge",big\nx; y,a*b*c\noil,Öl\n',
    "semicolon.csv": '\ufeffFrage;Antwort\nbig;large, huge\na*b*c;"x; y"\nÖl;oil\n',
    "excel.csv": "sep=|\nbig|large, huge\na*b*c|x; y\nÖl|oil\n",
    "title.csv": 'My words,,\n,,\nTerm,Definition,\nbig,"large, huge",\n,,\na*b*c,x; y,\nÖl,oil,\n,,\n',
    "bare-title.csv": 'My words\n\nbig,"large, huge"\na*b*c,x; y\nÖl,oil\n',
    "preamble.csv": 'Exported,1 May\n\nFront,Back\nbig,"large, huge"\na*b*c,x; y\nÖl,oil\n',
    "margin.csv": ',big,"large, huge"\n,a*b*c,x; y\n,Öl,oil\n',
    "index.csv": ',Front,Back\n0,big,"large, huge"\n1,a*b*c,x; y\n2,Öl,oil\n',
    "padded.csv": 'big, "large, huge"\na*b*c , x; y\nÖl , oil\n',
    "languages.tsv": "English\tGerman\nbig\tlarge, huge\na*b*c\tx; y\nÖl\toil\n",
    "utf-16.txt": "big\tlarge, huge\r\na*b*c\tx; y\r\nÖl\toil\r\n".encode("utf-16"),
    "tab-in-cell.csv": 'big,"large,\thuge"\na*b*c,x;\ty\nÖl,oil\n',
    "fenced.csv": '```csv\nbig,"large, huge"\na*b*c,x; y\nÖl,oil\n```\n',
    "table.md": "| Wort | Sinn |\n|---|:-:|\n| big | large, huge |\n| a*b*c | x; y |\n| Öl | oil |\n",
    "titled.md": "# Words\n\n| A | B |\n|---|---|\n| big | large, huge |\n| a*b*c | x; y |\n| Öl | oil |\n",
    "answers.txt": "big\nAnswer: large, huge\n\na*b*c\nAnswer:\nx; y\n\nÖl\nAnswer: oil\n",
    "resaved.txt": '#separator:tab,,\n#guid column:1,,\n1,big,"large, huge"\n2,a*b*c,x; y\n3,Öl,oil\n',
    "cards.txt": "#html:true\nbig\tbig<hr id=answer>large, huge\na*b*c\tx; y\nÖl\toil\n",
    "quizlet.txt": "big\tlarge, huge\na*b*c\tx; y\nÖl\toil\n",
    "quizlet-comma.txt": "big,large, huge\na*b*c,x; y\nÖl,oil",
    "quizlet-semicolon.txt": "big\tlarge, huge;a*b*c\tx; y;Öl\toil;",
    "quizlet-dash.txt": "big - large, huge\n\na*b*c - x; y\n\nÖl - oil\n\n",
    "numbered.txt": "Question 1\n\nbig\n\nAnswer 1\n\nlarge, huge\n\nQuestion 2\n\na*b*c\n\n"
    "Answer 2\n\nx; y\n\nQuestion 3\n\nÖl\n\nAnswer 3\n\noil",
    "marked.txt": "Q: big\nA: large, huge\nQ: a*b*c\nA: x; y\nQ: Öl\nA: oil\n",
    "terms.txt": "Term\nbig\nDefinition\nlarge, huge\n\nCard 2\nTerm\na*b*c\nDefinition\nx; y\n"
    "Term\nÖl\nDefinition\noil\n",
    "blocks.txt": "Week 1\n\nbig\nlarge, huge\n\na*b*c\nx; y\n\n\nÖl\noil\n",
}


@pytest.mark.parametrize("name", SAME_CARDS)
def test_every_way_of_saving_gives_the_same_cards(imported, name):
    result = imported({name: SAME_CARDS[name]})
    assert result.sides == CARDS
    assert result.err == ""


def test_further_columns_are_tags_decks_and_extra_text(imported):
    text = (
        "id,Front,Back,Example,Tags,Deck\n"
        'w1,"two\nlines","say ""hi""",as in <b>this</b>,"unit one, verbs",Words::A\n'
        "w1,{{c1::hidden}} text,more,,x y,Words::B\n"
    )
    result = imported({"words.csv": text})
    assert result.sides == [
        ("two lines", 'say "hi" Example: as in this'),
        ("[...] text", "hidden text more"),
    ]
    assert [note.tags for note in result.notes] == [["unit_one", "verbs"], ["x", "y"]]
    assert [note["ID"] for note in result.notes] == ["w1", "w1-2"]
    assert result.decks == ["Words::A", "Words::B"]


def test_an_unknown_header_is_a_card_until_an_option_says_otherwise(imported):
    files = {"a.csv": "Bone,Place\nfemur,thigh\n"}
    assert "--header" in imported(files).out
    assert len(imported(files).sides) == 2
    assert imported(files, "--header").sides == [("femur", "thigh")]
    assert len(imported({"a.csv": "Front,Back\nx,y\n"}, "--no-header").sides) == 2


def test_the_choices_of_a_quiz_are_part_of_its_question(imported):
    result = imported({"a.csv": "Question,A,B,C,Correct\nLargest?,1,3,,B\n"})
    assert result.sides == [("Largest? A: 1 B: 3", "B")]


def test_columns_that_are_chosen_by_their_place_are_named(imported):
    result = imported({"a.csv": "Question,Level,Reply,Tags\nq,1,a,t\n"})
    assert "column 'Level' is the answer" in result.out


@pytest.mark.parametrize("header", ["Front,Back\n", "a,b\n"])
def test_a_row_with_an_unquoted_separator_is_listed(imported, header):
    result = imported({"a.csv": header + "c,d\nIs 1, or 2, even?,two\n"})
    assert "a.csv:3:" in result.err
    assert "even?" in result.text


def test_a_header_that_might_be_a_card_is_told_of(imported):
    assert "--no-header" in imported({"a.csv": "word,name\nx,y\n"}).out


def test_a_separator_can_be_named(imported):
    assert imported({"a.txt": "a, b=>c, d\n"}, "--separator", "=>").sides == [("a, b", "c, d")]


def test_quizlet_quotes_nothing_and_breaks_lines_in_definitions(imported):
    result = imported({"set.txt": '"To be"\tHamlet\nsteps\tone\ntwo\n5" disk\t"old" thing\n'})
    assert result.sides == [('"To be"', "Hamlet"), ("steps", "one two"), ('5" disk', '"old" thing')]
    assert "set.txt:3:" in result.err


def test_a_stray_quote_swallows_no_rows(imported):
    result = imported({"a.csv": '"open,one\nb,two\n"c" or d,three\n'})
    assert result.sides == [('"open', "one"), ("b", "two"), ('"c" or d', "three")]


def test_dollars_are_formulas_only_around_tex(imported):
    result = imported({"a.tsv": "$5 or $6\t$x^2$\n$HOME_DIR/$USER\t\\(y\\)\n"})
    assert result.sides == [("$5 or $6", r"\(x^2\)"), ("$HOME_DIR/$USER", r"\(y\)")]


def test_anki_header_lines_and_media_beside_the_file(imported, picture):
    text = (
        "#separator:Semicolon\n#html:true\n#tags:all\n#deck:Top::Sub\n#guid column:1\n"
        '#notetype:Basic (and reversed card)\n"#a;b-->";<img src=x.png>;b\n'
    )
    result = imported({"a.txt": text, "collection.media/x.png": picture()}, only="a.txt")
    assert result.sides == [("[img]", "b"), ("b", "[img]")]
    assert [(note.guid, note.tags) for note in result.notes] == [("#a;b-->", ["all"])]
    assert result.decks == ["Top::Sub"] * 2


def test_a_legacy_encoding_gets_a_message_that_names_the_option(imported):
    files = {"a.csv": "eins,one\nGrüße,greetings\n".encode("cp1252")}
    refused = imported(files)
    assert refused.code == 1
    assert "a.csv:2:" in refused.err
    assert "--encoding" in refused.err
    assert not refused.root.exists()
    assert imported(files, "--encoding", "latin-1").sides[1] == ("Grüße", "greetings")
    assert imported(files, "--encoding", "klingon").code == 2


def test_pasted_text_stays_as_typed_and_its_bullets_become_a_list(imported):
    text = (
        "Part 1\n\nQuestion 1\n\nDerive\nw^T * c*w\n\nAnswer 1\n\n• one\n•\ttwo\n\n"
        "- (1/s) * z <0\nDefinition: a_b_ c\n\n1. first\n2. second\n"
    )
    result = imported({"notes.txt": text})
    assert result.sides == [
        ("Derive w^T * c*w", "one two - (1/s) * z <0 Definition: a_b_ c first second")
    ]
    assert "<ul><li>one</li><li>two</li></ul>" in result.notes[0]["Back"]
    assert "Part 1" in result.text


def test_questions_that_alternate_with_answers_are_paired_and_the_rule_is_told(imported):
    result = imported({"a.txt": "Quiz\nWhy, then?\nSo, yes.\nHow?\nThus.\n"})
    assert result.sides == [("Why, then?", "So, yes."), ("How?", "Thus.")]
    assert "alternate" in result.out


@pytest.mark.parametrize(
    "text",
    [
        "Mean\nThe average, roughly.\nWhat is this?\nx = 1\nA value.\nMode\nThe commonest.\nEnd\n",
        "one\ntwo\nthree\nfour\n",
        "Mean\nThe average.\n\nWhat is\nthis thing?\nA value.\n",
        "Question 1\na\nQuestion 2\nb\nAnswer 1\nc\nAnswer 2\nd\n",
    ],
)
def test_lines_are_never_paired_by_guesswork(imported, text):
    result = imported({"a.txt": text})
    assert result.code == 1
    assert "card-boundaries" in result.err
    assert "hint: put" in result.err
    assert not result.root.exists()


def test_a_first_column_of_topics_is_not_what_is_asked(imported):
    result = imported({"a.csv": "Geo,Peru?,Lima\nSea,Red?,Nile\n"})
    assert result.body.startswith("## Peru?\n\nLima\n\n> [!NOTE]\n> Geo")
    assert "column 2 is the question" in result.out


@pytest.mark.parametrize("name", ["a.json", "a.txt", "a.csv"])
def test_json_is_no_table(imported, name):
    result = imported({name: '[{"front":"a","back":"b"},\n{"front":"c","back":"d"}]'})
    assert result.sides == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(
    "text",
    [
        "Q: one? | A: 1\nQ: two? | A: 2",
        "Q: one?, A: 1\nQ: two?, A: 2",
        "Q: one?\nAns: 1\nQ: two?\nAns: 2",
    ],
)
def test_what_parts_the_sides_is_on_neither(imported, text):
    assert imported({"a.txt": text}).body == "## one?\n\n1\n\n## two?\n\n2"


def test_merged_cells_and_fractions_read_as_excel_shows_them(imported, tmp_path):
    from openpyxl import Workbook

    sheet = (book := Workbook()).active
    for row in (["Tags", "Front", "Back"], ["t", "a", 0.5], [None, "b", -4 / 3], [None, "c", 0.5]):
        sheet.append(row)
    sheet.merge_cells("A2:A3")
    for place, shape in (("C2", "# ?/?"), ("C3", "# ??/??"), ("C4", "?/8")):
        sheet[place].number_format = shape
    book.save(tmp_path / "a.xlsx")
    result = imported(tmp_path / "a.xlsx")
    assert result.body == "## a\n\n1/2\n\n## b\n\n-1 1/3\n\n## c\n\n4/8"
    assert result.text.count("tags: t") == 2
