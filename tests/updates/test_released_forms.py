"""What learners' collections hold. A failure here is a warning, not an expectation to update."""

import hashlib

from support import run, write

from proofdeck.merge.package import read_package

SAMPLE = r"""# Title
## Basic *one*
<!-- id: basic -->
A $\bm{x}ᵀ$, `code`, <b>tag</b> and [link](https://example.com).

- $$\argmin_x x$$

| a | b |
|---|---|
| 1 | 2 |

> [!NOTE]
> ![alt](a.png)

## Cloze
<!-- id: cloze -->
{{c1::a::hint}} $x^{{c2::2}}$

```
{{c3::code}}
```
"""


def digest(value):
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]


def sample_notes(folder, learner):
    write(folder, {"deck.toml": "id = 'sample'", "a.md": SAMPLE, "a.png": "png"})
    assert run("build", folder).code == 0
    learner.import_package(folder / "dist/sample.apkg")
    return [learner.note("basic"), learner.note("cloze")]


def test_guids_and_note_types_never_change(tmp_path, learner):
    basic, cloze = sample_notes(tmp_path, learner)
    assert [basic.guid, cloze.guid] == ["c8733352076b5d564da5", "58efd4fc91780f099a05"]
    assert [basic.mid, cloze.mid] == [1_798_848_000_101, 1_798_848_000_201]
    assert basic.keys() == [
        "Front",
        "Back",
        "Extra",
        "Reverse",
        "TypeAnswer",
        "Topic",
        "ID",
        "Spare",
    ]
    assert cloze.keys() == ["Text", "Extra", "Topic", "ID", "Spare"]
    ids = [
        [template["id"] - note.mid for template in note.note_type()["tmpls"]]
        for note in (basic, cloze)
    ]
    assert ids == [[51, 52], [51]]


def test_the_same_source_gives_the_same_fields(tmp_path, learner):
    fields = digest([[*note.fields[:-1], ""] for note in sample_notes(tmp_path, learner)])
    assert fields == "7734199a94b1", "updates/earlier.py must be able to spell the old form"


def test_the_same_source_gives_the_same_digest(tmp_path):
    matter = "---\ntags: a\nlang: en\n---\n"
    config = "id = 'sample'\n[macros]\nbm = '\\mathbf{#1}'"
    write(tmp_path, {"deck.toml": config, "a.md": matter + SAMPLE, "a.png": "png"})
    assert run("build", tmp_path).code == 0
    assert read_package((tmp_path / "dist/sample.apkg").read_bytes()).sources == [
        "0a63ffe8",
        "1756c551",
    ]
