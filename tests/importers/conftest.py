import io
import re
from functools import cached_property
from itertools import count

import pytest
from anki.collection import ExportAnkiPackageOptions, NoteIdsLimit
from PIL import Image
from selectolax.lexbor import LexborHTMLParser
from support import Learner, run, write


def visible(html):
    """The text that a learner reads, with a space for each break and "[img]" for each picture."""
    html = re.sub(r"<(?:br|hr|/?(?:div|p|li|td|th|pre|h\d|blockquote|summary))\b", r" \g<0>", html)
    page = LexborHTMLParser("<body>" + re.sub(r"<img\b", r"[img]\g<0>", html))
    for node in page.css("script, style, .topic, .card-id"):
        node.remove()
    return " ".join(re.sub(r"\[anki:play:.:\d\]", "[sound]", page.body.text()).split())


class Imported:
    """An import, and what real Anki makes of the project when it is built."""

    def __init__(self, source, folder, options):
        self.root = folder / "project"
        self.code, self.out, self.err = run("import", source, "-o", self.root, *options)

    @property
    def text(self):
        assert self.code == 0, self.err
        files = sorted(self.root.glob("content/**/*.md"))
        return "".join(file.read_text(encoding="utf-8") for file in files)

    @property
    def body(self):
        """The cards' Markdown, without their comments."""
        return re.sub(r"\n<!-- id: .*", "", self.text[self.text.index("##") :]).strip()

    @cached_property
    def package(self):
        assert self.code == 0, self.err
        package = self.root.with_name("rebuilt.apkg")
        result = run("build", self.root, "-o", package, "--frozen")
        assert result.code == 0, result.err + self.text
        return package

    @cached_property
    def learner(self):
        learner = Learner(self.root.with_name("learner"))
        learner.import_package(self.package)
        return learner

    @property
    def sides(self):
        """Each card's front, and what its back shows besides."""
        pairs = [(visible(c.question()), visible(c.answer())) for c in self.learner.cards()]
        return [(front, back.removeprefix(front).strip()) for front, back in pairs]

    @property
    def notes(self):
        return list({card.nid: card.note() for card in self.learner.cards()}.values())

    @property
    def decks(self):
        return [self.learner.collection.decks.name(card.did) for card in self.learner.cards()]

    def close(self):
        if "learner" in vars(self):
            self.learner.close()


@pytest.fixture
def imported(tmp_path):
    """Imports a path, or else files: the only one, the one named by `only`, or their folder."""
    made, numbers = [], count()

    def do_import(source, *options, only=None):
        folder = tmp_path / f"import-{next(numbers)}"
        if isinstance(source, dict):
            only = only or (min(source) if len(source) == 1 else "")
            source = write(folder / "Cards", source) / only
        made.append(Imported(source, folder, options))
        return made[-1]

    yield do_import
    for one in made:
        one.close()


class Author(Learner):
    """Makes decks with the real Anki library."""

    def __init__(self, folder):
        super().__init__(folder)
        self.folder = folder

    def add(self, note_type, *fields, deck="Deck", tags=()):
        note = self.collection.new_note(self.collection.models.by_name(note_type))
        note.fields[: len(fields)] = fields
        note.tags = list(tags)
        self.collection.add_note(note, self.collection.decks.id(deck))
        return note

    def note_type(self, name, fields, *templates, cloze=False, **settings):
        models = self.collection.models
        model = models.new(name)
        model.update(type=int(cloze), **settings)
        for field in fields:
            models.add_field(model, models.new_field(field))
        for number, (front, back) in enumerate(templates, 1):
            template = models.new_template(f"Card {number}")
            models.add_template(model, template | {"qfmt": front, "afmt": back})
        models.add(model)

    def package(self, legacy=False):
        path = self.folder / "Deck.apkg"
        options = ExportAnkiPackageOptions(with_media=True, with_scheduling=True, legacy=legacy)
        self.collection.export_anki_package(out_path=str(path), options=options, limit=None)
        return path

    def text_export(self, **options):
        path = self.folder / "Deck.txt"
        names = ("html", "tags", "deck", "notetype", "guid")
        options = {f"with_{name}": options.get(name, True) for name in names}
        limit = NoteIdsLimit(self.collection.find_notes(""))
        self.collection.export_note_csv(out_path=str(path), limit=limit, **options)
        return path


@pytest.fixture
def author(tmp_path):
    author = Author(tmp_path / "author")
    yield author
    author.close()


@pytest.fixture
def picture():
    def png(colour="red", size=(40, 20)):
        Image.new("RGB", size, colour).save(content := io.BytesIO(), "PNG")
        return content.getvalue()

    return png


@pytest.fixture(name="visible")
def visible_fixture():
    return visible
