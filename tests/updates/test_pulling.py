"""`proofdeck pull`. The fields' HTML is as desktop Anki's editor writes it."""

import codecs

import pytest
from anki.collection import ExportAnkiPackageOptions
from support import run, snapshot, write

CARDS = r"""# Norms

## What is the _length_ of $\norm{x}$?
<!-- id: length; tags: a -->

It is $\norm{x} = 2$, as [the book][b]
says <!-- ask Ann --> on pgae one.

<!-- A note to myself -->

Second paragraph.

```check
skip no claim
```

[b]: https://example.com/book

## Show it
<!-- id: shown -->
```math
a + b
```
> [!WARNING]
> Careful.

## A {{c1::group}} has one identity
<!-- id: group -->

## Which is prime?
<!-- id: prime; kind: choice -->

- [ ] four
- [x] sevn
  > It has no factor.
- [ ] nine

## Double $\val{a}$
<!-- id: drill -->

$\val{2 a}$

```drill
a : 2 .. 5
```

## Last
<!-- id: last -->
![A shape](../media/shape.svg) End"""


@pytest.fixture
def author(course):
    settings = "id = 'a'\ncheck = false\nrepository = 'https://github.com/o/r'\n[macros]\n"
    for file in (course.folder / "content").iterdir():
        file.unlink()
    settings += r"norm = '\lVert #1 \rVert'"
    write(course.folder, {"deck.toml": settings, "content/a.md": CARDS})
    course.learner.import_package(course.build())
    course.file = course.folder / "content/a.md"
    return course


def edit(author, card, field, old, new):
    text = author.learner.note(card)[field]
    assert old in text
    author.change(card, **{field: text.replace(old, new) if old else text + new})


def pull(author, *options):
    """From a collection that is open, as while Anki runs."""
    return run("pull", author.collection.path, author.folder, *options)


EDITS = [
    ("length", "Back", "pgae", "page", "pgae", "page"),
    ("length", "Back", "= 2", "= 3", "= 2", "= 3"),
    ("length", "Front", "What is", "How <b>big</b>&nbsp;is", "What is", "How **big** is"),
    ("length", "Back", r"\lVert x \rVert", "y", r"$\norm{x} =", "$y ="),
    ("length", "Back", "Second", "2 * 3 &lt; 7", "Second", "2 * 3 < 7"),
    ("length", "Extra", "", r"See \(y\)", "paragraph.", "paragraph.\n\n> [!NOTE]\n> See $y$"),
    ("shown", "Back", "a + b", "a - b", "a + b", "a - b"),
    ("shown", "Extra", "", "<div>More</div>", "Careful.", "Careful.\n\n> [!NOTE]\n> More"),
    ("group", "Text", "identity", "{{c2::identity}}", "identity", "{{c2::identity}}"),
    ("group", "Extra", "", "Why?", "id: group -->", "id: group -->\n\n---\n\nWhy?"),
    ("prime", "Back", "sevn", "seven", "sevn", "seven"),
    ("prime", "Front", "sevn", "seven", "sevn", "seven"),
    ("last", "Back", "End", "The end</p><p>Really", "End", "The end\n\nReally"),
]


@pytest.mark.parametrize("case", EDITS, ids=lambda case: f"{case[0]} {case[3]}")
def test_an_edit_changes_nothing_else_and_comes_back_once(author, case):
    edit(author, *case[:4])
    result = pull(author)
    assert (result.code, result.err) == (0, "")
    assert author.file.read_text() == CARDS.replace(*case[4:])
    assert "0 cards" in pull(author).out
    assert not any(one.kept_in for one in author.merge().corrections)
    assert "0 cards" in pull(author).out


@pytest.mark.parametrize(
    "encoded",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: text.replace("-->\n", "-->\r\n", 3).encode(),
    ],
)
def test_a_file_keeps_its_encoding_and_line_ends(author, encoded, tmp_path):
    author.file.write_bytes(encoded(CARDS))
    expected = CARDS
    for case in EDITS[0], EDITS[7], EDITS[-1]:
        edit(author, *case[:4])
        expected = expected.replace(*case[4:])
    package = tmp_path / "exported.apkg"
    options = ExportAnkiPackageOptions(with_media=True)
    author.collection.export_anki_package(out_path=str(package), options=options, limit=None)
    assert run("pull", package, author.folder).code == 0
    assert author.file.read_bytes() == encoded(expected)


def test_comments_outlast_the_text_around_them(author):
    author.change("length", Back="Short")
    assert pull(author).code == 0
    text = author.file.read_text()
    assert "Short" in text and "Second" not in text
    assert all(part in text for part in ("ask Ann", "to myself", "skip no claim", "[b]: https"))


def test_a_pasted_picture_joins_the_project(author):
    author.collection.media.write_data("paste 1.png", b"pixels")
    edit(author, "last", "Back", "End", 'End <img src="paste%201.png">')
    before = snapshot(author.folder)
    assert "+![A shape]" in pull(author, "--dry-run").out and snapshot(author.folder) == before
    assert pull(author).code == 0
    (name,) = snapshot(author.folder).keys() - before.keys()
    assert author.file.read_text() == f"{CARDS} ![](../{name})"
    assert (author.folder / name).read_bytes() == b"pixels"
    assert "0 cards" in pull(author).out
    author.merge()
    assert author.learner.note("last").joined_fields().count("<img") == 2


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (("drill", "Front", "Double", "Twice"), "it is a drill"),
        (("shown", "Back", "a + b", r"\alpah"), "would not build"),
        (("shown", "Back", "", '<img src="gone.png">'), "no picture or sound"),
        (("shown", "Back", "", "<script>f()</script>"), "holds no <script>"),
        (("shown", "Reverse", "", "y"), "no place for the edit to Reverse"),
        (("shown", "Topic", "Norms", "Other"), "no place for the edit to Topic"),
        (("group", "Text", "{{c1::group}}", "group"), "not pulled"),
        (("last", "Front", "Last", "Final"), "changed both in Anki and here"),
    ],
)
def test_a_refusal_gives_its_reason_and_holds_back_no_other_card(author, change, reason):
    author.edit(" End", " Fin", "content/a.md")
    edit(author, *change)
    edit(author, *EDITS[0][:4])
    result = pull(author)
    assert result.code == 1 and f"`{change[0]}` is not pulled" in result.err
    assert reason in result.err
    assert author.file.read_text() == CARDS.replace("pgae", "page").replace(" End", " Fin")


def test_what_is_no_edit_of_a_card_is_left_and_said(author):
    collection = author.collection
    edit(author, "shown", "Back", "", "<br>")
    edit(author, "last", "Back", "End", "Fin")
    collection.tags.bulk_add([author.learner.note("group").id], "mine")
    collection.tags.bulk_add([author.learner.note("prime").id], "leech")
    note = collection.new_note(collection.models.by_name("Basic"))
    note["Front"] = "New"
    collection.add_note(note, author.learner.cards()[0].did)
    author.file.write_text(text := CARDS.partition("## Last")[0])
    result = pull(author)
    assert result.code == 0 and author.file.read_text() == text
    for words in ("`last` is not pulled", "1 note with other tags", "1 note in this deck"):
        assert words in result.err


def test_a_source_that_is_of_no_use(author, tmp_path, format_1):
    for name in "a.anki2", "a.apkg":
        result = run("pull", write(tmp_path, {name: "text" * 99}) / name, author.folder)
        assert result.code == 1 and "damaged" in result.err
    assert "no note from this deck" in run("pull", format_1 / "Released.apkg", author.folder).err
    assert run("pull", tmp_path / "gone.apkg", author.folder).code == 2
