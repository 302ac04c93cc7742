"""Packages and text exports that the real Anki library wrote."""

import re

import pytest
from support import REPOSITORY, Learner, run, snapshot, write

REVERSED, OPTIONAL = "Basic (and reversed card)", "Basic (optional reversed card)"


@pytest.mark.parametrize("form", ["current", "legacy", "collection", "text"])
def test_the_stock_note_types_keep_their_cards_guids_decks_and_tags(author, imported, form):
    notes = [
        author.add("Basic", "front", "back", deck="Deck::A", tags=["#exam::#one", "ünï"]),
        author.add(REVERSED, "dog", "chien", deck="Deck::A"),
        author.add(OPTIONAL, "cat", "chat", "y", deck="Deck::B: 1/2::C"),
        author.add(OPTIONAL, "cow", "vache", deck="Deck::B: 1/2::C"),
        author.add("Basic (type in the answer)", "2 + 2", "4"),
        author.add("Cloze", "{{c1::a}} {{c3::c}}", "more"),
    ]

    def facts(learner):
        names = learner.collection.decks.name
        return {(c.note().guid, c.ord, names(c.did), *c.note().tags) for c in learner.cards()}

    before = facts(author)
    if form == "collection":
        source = author.folder / "all.colpkg"
        author.collection.export_collection_package(str(source), True, False)
    else:
        source = author.text_export() if form == "text" else author.package(form == "legacy")
    result = imported(source)
    assert facts(result.learner) == before
    assert sorted(result.sides) == [
        ("2 + 2 [[type:TypeAnswer]]", "4"),
        ("[...] c", "a c more"),
        ("a [...]", "a c more"),
        ("cat", "chat"),
        ("chat", "cat"),
        ("chien", "dog"),
        ("cow", "vache"),
        ("dog", "chien"),
        ("front", "back"),
    ]
    assert f"read         {len(notes)} notes" in result.out
    assert result.err == ""


@pytest.mark.parametrize("legacy", [False, True])
def test_media_arrives(author, imported, picture, legacy):
    media = author.collection.media
    media.write_data("a b (1).png", picture("red"))
    media.write_data("ü&.png", picture("blue"))
    media.write_data("say.mp3", b"sound")
    media.write_data("run.py", b"print()")
    author.add(
        "Basic", '<img src="a b (1).png" alt="red">', '<img src="ü&amp;.png">[sound:say.mp3]'
    )
    media.write_data("fetch.php", picture("green"))
    author.add("Basic", '<img src="a%20b%20(1).png">', '<img src="run.py"><img src="gone.png">')
    author.add("Basic", "odd name", '<img src="fetch.php">')
    result = imported(author.package(legacy))
    assert result.sides == [
        ("[img]", "[img][sound]"),
        ("[img]", '<img src="run.py"> <img src="gone.png">'),
        ("odd name", "[img]"),
    ]
    assert not (result.root / "media/run.py").exists()
    arrived = snapshot(result.learner.collection.media.dir())
    assert set(arrived.values()) == {picture("red"), picture("blue"), picture("green"), b"sound"}
    assert "![red](../media/a-b-1.png)" in result.text


def test_other_note_types_go_by_their_templates_and_drop_no_field(author, imported):
    author.note_type(
        "Country",
        ["Name", "Capital", "Flag", "Notes", "Source"],
        (
            "<script>x = '{{Source}}'</script>What is the capital of <b>{{Name}}</b>?",
            "{{FrontSide}}<hr id=answer>{{Capital}}{{#Notes}}<p>Note: {{Notes}}</p>{{/Notes}}",
        ),
        ("{{Capital}} is the capital of?", "{{Capital}} is the capital of?<hr>{{Name}}"),
        ("{{#Flag}}Whose flag? {{Flag}}{{/Flag}}", "{{FrontSide}}<hr>{{Name}}"),
    )
    note = author.add("Country", "France", "Paris", "", "On the Seine", "Atlas")
    result = imported(author.package())
    assert result.sides == [
        ("What is the capital of France?", "Paris Note: On the Seine Source: Atlas"),
        ("Paris is the capital of?", "France"),
    ]
    assert result.notes[0].guid == note.guid
    assert "'Card 2' is now a note of its own" in result.err
    assert "read         1 note" in result.out


def test_filters_hidden_parts_and_formulas_in_templates(author, imported):
    author.note_type(
        "Word",
        ["Word", "Meaning", "Clue", "TeX"],
        (
            r'<div style="display: none">\(\def\R{\mathbb{R} }\){{Meaning}}</div>'
            '<a href="https://example.com/{{Clue}}"></a>{{kanji:Word}}{{hint:Clue}}{{tts ja_JP:Word}}',
            r"{{furigana:Word}}<hr id=answer>{{text:Meaning}} \({{TeX}}\)",
        ),
    )
    author.add("Word", "日本[にほん]", "Japan", "islands", r"\R")
    result = imported(author.package())
    assert result.sides == [("日本 Clue islands", r"日本にほん Japan \(\mathbb{R}\)")]
    assert "<ruby>日本<rt>にほん</rt></ruby>" in result.text
    assert "<details><summary>Clue</summary>" in result.text
    assert "text-to-speech" in result.out


def test_the_latex_preamble_of_a_note_type_becomes_macros(author, imported):
    preamble = r"\usepackage{amsmath}\DeclareMathOperator{\Tr}{Tr}\begin{document}"
    author.note_type("TeX", ["F", "B"], ("{{F}}", "{{B}}"), latexPre=preamble)
    author.add("TeX", "trace", r"[$]\Tr A[/$]")
    assert imported(author.package()).sides == [("trace", r"\(\operatorname{Tr} A\)")]


def test_filtered_and_divided_notes_go_to_a_home_deck(author, imported):
    collection = author.collection
    author.add("Basic", "borrowed", "b", deck="Deck::Home")
    divided = author.add(REVERSED, "x", "y", deck="Deck::One")
    collection.set_deck([divided.cards()[1].id], collection.decks.id("Deck::Two"))
    filtered = collection.sched.get_or_create_filtered_deck(0)
    filtered.config.search_terms[0].search = "borrowed"
    collection.sched.add_or_update_filtered_deck(filtered)
    assert author.cards("borrowed")[0].odid
    result = imported(author.package())
    assert result.decks == ["Deck::Home", "Deck::One", "Deck::One"]
    assert "'Deck::Two'" in result.err


def test_decks_that_no_folder_can_name_keep_their_names_and_descriptions(author, imported):
    names = [
        "Top::con::a",
        "Top::..::b",
        "Top::.hidden",
        "Top::C# *x* <y>",
        "Top::Top",
        "Top::Top::z",
    ]
    for name in names:
        author.add("Basic", "q", "a", deck=name)
    top = author.collection.decks.by_name("Top")
    author.collection.decks.save(top | {"desc": "About <b>this</b>"})
    result = imported(author.package())
    assert sorted(result.decks) == sorted(names)
    assert "About <strong>this</strong>" in result.learner.collection.decks.by_name("Top")["desc"]


def test_image_occlusion_keeps_a_card_for_each_mask(author, imported, picture):
    collection = author.collection
    file = write(author.folder, {"map.png": picture("red", (200, 100))}) / "map.png"
    masks = (
        "{{c1::image-occlusion:rect:left=.1:top=.1:width=.3:height=.3:oi=1}}<br>"
        "{{c3::image-occlusion:ellipse:left=.5:top=.5:rx=.1:ry=.2:oi=1}}<br>"
        "{{c4::image-occlusion:polygon:left=.7:top=.1:points=.7,.1 .9,.1 .8,.3:oi=1}}<br>"
    )
    collection.add_image_occlusion_note(0, str(file), masks, "Name it", "More", [])
    result = imported(author.package())
    assert [card.ord for card in result.learner.cards()] == [0, 2, 3]
    assert result.body.split("```")[1].splitlines() == [
        "masks",
        "c1 : 10%, 10%, 30%, 30%",
        "c3 : ellipse 50%, 50%, 20%, 40%",
        "c4 : polygon 70% 10%, 90% 10%, 80% 30%",
    ]
    assert "kind: occlusion" in result.text
    assert result.sides[0][1].endswith("More")
    assert result.err == ""


def test_masks_may_be_turned_leave_the_picture_or_carry_text(author, imported, picture):
    file = write(author.folder, {"map.png": picture("red", (200, 100))}) / "map.png"
    masks = (
        "{{c1::image-occlusion:rect:left=.5:top=.2:width=.2:height=.2:angle=2500}}<br>"
        "{{c2::image-occlusion:rect:left=-.1:top=.9:width=.3:height=.3}}<br>"
        "{{c0::image-occlusion:text:left=.6:top=.1:text=North\\: up:scale=1}}"
    )
    author.collection.add_image_occlusion_note(0, str(file), masks, "", "", [])
    result = imported(author.package())
    assert result.body.split("```")[1].splitlines()[1:] == [
        "hide : one",
        "c1 : polygon 50% 20%, 50% 60%, 40% 60%, 40% 20%",
        "c2 : 0%, 90%, 20%, 10%",
    ]
    assert "North: up" in result.sides[0][0]


def test_the_occlusion_add_on_still_hides_its_answer(author, imported, picture):
    fields = ["Header", "Image", "Question Mask", "Answer Mask", "Remarks"]
    author.note_type("IOE", fields, ("{{Question Mask}}{{Image}}", "{{Answer Mask}}{{Image}}"))
    author.collection.media.write_data("i.png", picture())
    for name in "qa":
        author.collection.media.write_data(
            f"{name}.svg", f'<svg><rect id="{name}"/></svg>'.encode()
        )
    author.add("IOE", "Bones", *(f'<img src="{n}">' for n in ("i.png", "q.svg", "a.svg")), "More")
    result = imported(author.package())
    assert result.sides == [("Bones [img]", "[img] More")]
    drawing = (result.root / "media/q-card.svg").read_text()
    assert drawing.index("data:image/png") < drawing.index('<rect id="q"')


def test_the_add_ons_plain_shapes_become_masks(author, imported, picture):
    fields = ["Header", "Image", "Question Mask", "Answer Mask"]
    author.note_type("IOE", fields, ("{{Question Mask}}{{Image}}", "{{Answer Mask}}{{Image}}"))
    other = '<rect id="other" x="0" y="0" width="9" height="9"/>'
    asked = '<rect x="20" y="10" width="40" height="30"/><ellipse cx="99" cy="50" rx="9" ry="5"/>'
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><g>%s</g></svg>'
    author.collection.media.write_data("i.png", picture())
    for name, shapes in (("q.svg", f'{other}<g class="qshape">{asked}</g>'), ("a.svg", other)):
        author.collection.media.write_data(name, (svg % shapes).encode())
    author.add("IOE", "Bones", *(f'<img src="{n}">' for n in ("i.png", "q.svg", "a.svg")))
    result = imported(author.package())
    assert result.body.split("```")[1].splitlines()[1:] == [
        "c1 : 10%, 10%, 20%, 30%",
        "c1 : ellipse 45%, 45%, 9%, 10%",
    ]
    assert (len(result.learner.cards()), result.err) == (1, "")
    assert 'id="other"' in (result.root / "media/a-card.svg").read_text()


@pytest.mark.parametrize("form", ["package", "text_export"])
def test_the_documented_steps_move_a_learner_with_their_history(author, imported, form):
    collection = author.collection
    author.add("Basic", "front", "<div>back</div>")
    author.add(REVERSED, "dog", "chien")
    author.add(OPTIONAL, "cat", "chat", "y")
    author.add(OPTIONAL, "cow", "vache")
    author.add("Basic (type in the answer)", "2 + 2", "4")
    author.add("Cloze", "{{c1::a}} {{c3::c}}", "more")
    old_types = {card.note().mid for card in author.cards()}
    for card in author.cards():
        card.start_timer()
        collection.sched.answerCard(card, 4)

    def history():
        cards = collection.db.all(
            "select id, nid, ord, type, due, ivl, reps from cards order by id"
        )
        return cards, collection.db.all("select * from revlog")

    before = history()
    rebuilt = imported(getattr(author, form)())

    assert len(author.import_package(rebuilt.package).conflicting) == 6  # step 1
    for old in old_types:  # step 2, with the dialog's own mapping
        is_cloze = collection.models.get(old)["type"] == 1
        new = collection.models.id_for_name("proofdeck Cloze" if is_cloze else "proofdeck Basic")
        change = collection.models.change_notetype_info(
            old_notetype_id=old, new_notetype_id=new
        ).input
        change.note_ids.extend(collection.find_notes(f"mid:{old}"))
        change.new_fields[2:] = [-1] * len(change.new_fields[2:])
        collection.models.change_notetype_of_notes(change)
    collection.close()
    merged = run("sync", rebuilt.package, "--collection", collection.path)  # step 3
    collection.reopen()
    assert merged.code == 0, merged.err

    assert history() == before
    assert {c.question() for c in author.cards()} == {c.question() for c in rebuilt.learner.cards()}
    assert not collection.get_empty_cards().notes


def test_the_course_deck_survives_build_import_and_build(tmp_path, imported, visible):
    # Checking changes nothing that a card shows, and has its own tests.
    texts = {f"content/{name}": data for name, data in snapshot(REPOSITORY / "content").items()}
    settings = (REPOSITORY / "deck.toml").read_bytes()
    texts["deck.toml"] = re.sub(rb"(?m)^check = .*", b"check = false", settings)
    checks = re.compile(rb"^```check.*?^```", re.DOTALL | re.MULTILINE)
    source = write(tmp_path / "course", {name: checks.sub(b"", texts[name]) for name in texts})
    write(source / "media", snapshot(REPOSITORY / "media"))
    package = tmp_path / "course.apkg"
    built = run("build", source, "-o", package, "--allow-scripts")
    assert built.code == 0, built.err
    original = Learner(tmp_path / "original")
    original.import_package(package)
    result = imported(package)

    drills = {c.note().guid for c in original.cards() if 'class="variants"' in c.note().fields[0]}

    def shown(learner):
        names = learner.collection.decks.name
        return sorted(
            (c.note().guid, c.note()["ID"], c.note()["Topic"], c.ord, names(c.did), c.note().tags,
             () if c.note().guid in drills else sides(c))
            for c in learner.cards()
        )  # fmt: skip

    def sides(card):
        answer = card.answer()
        words = [visible(side).split() for side in (card.question(), answer)]
        is_shuffled = 'class="options' in card.note().fields[0]
        return [sorted(one) if is_shuffled else one for one in words], answer.count(
            'class="figure"'
        )

    pairs = zip(shown(result.learner), shown(original), strict=True)
    assert [pair for pair in pairs if pair[0] != pair[1]] == []
    kept, packed = (snapshot(one.collection.media.dir()) for one in (result.learner, original))
    assert kept.items() <= packed.items()
    # A drill comes back as its first variant, and that is all that is lost.
    warnings = re.findall(r"warning\[([\w-]+)\]", result.err)
    assert set(warnings) == {"drill", "suspect"}
    assert warnings.count("suspect") == result.err.count("so it may be meant")  # had `wrong` lines
    original.close()
