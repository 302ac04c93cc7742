"""The two note types.

Their ids, fields and templates can never be added to or removed: Anki would take the result as
another note type, and skip every note that learners already have. Template text and the style
sheet may change, along with MODIFIED.
"""

from pathlib import Path
from typing import NamedTuple

from proofdeck.kinds import BASIC_FIELDS, CLOZE_FIELDS, Kind

# Anki updates a note type only if this is newer than its copy. A test holds it to the text.
MODIFIED = 1_799_136_000


class Template(NamedTuple):
    name: str
    front: str
    back: str


class NoteType(NamedTuple):
    id: int
    name: str
    fields: tuple[str, ...]
    templates: tuple[Template, ...]


def _source(name: str) -> str:
    return (Path(__file__).parent / name).read_text(encoding="utf-8")


def typing_script() -> str:
    """Declares `proofdeckTyping` alone, since desktop Anki runs every card in the same page."""
    parts = (_source(f"typed/{name}.js") for name in ("reading", "values", "judging", "showing"))
    return (
        f"var proofdeckTyping = (() => {{\n{''.join(parts)}return {{ judge, showTyped }};\n}})();\n"
    )


def card_script() -> str:
    """For a page of ours. It declares `showProofdeckCard` and `proofdeckTyping.showTyped`, which
    take a side's outermost element."""
    return _source("card.js") + typing_script()


def _running(script: str, function: str) -> str:
    return f'<script>\n{script}{function}(document.querySelector(".proofdeck"));\n</script>'


# In the released note types, so that a card that becomes a drill or a choice keeps its history.
_SCRIPT = _running(_source("card.js"), "showProofdeckCard")
_JUDGING = (
    "{{#TypeAnswer}}" + _running(typing_script(), "proofdeckTyping.showTyped") + "{{/TypeAnswer}}"
)


def _side(body: str, foot: str = "", classes: str = "proofdeck") -> str:
    # A file without a title leaves Topic empty, so that renaming it rewrites no note.
    topic = "{{Topic}}{{^Topic}}{{text:Subdeck}}{{/Topic}}"
    return (
        f'<div class="{classes}">\n<div class="topic">{topic}</div>\n{body}\n{foot}</div>{_SCRIPT}'
    )


def _answer_side(body: str) -> str:
    # The id is on the back alone, since it often gives the answer away.
    extra = '{{#Extra}}<div class="extra">{{Extra}}</div>{{/Extra}}'
    return _side(body, extra + '\n<div class="card-id">{{ID}}</div>\n', "proofdeck back")


def _question(field: str) -> str:
    return f'<div class="question">{{{{{field}}}}}</div>'


def _answer(field: str) -> str:
    return f'\n<hr id="answer">\n<div class="answer">{{{{{field}}}}}</div>'


_TYPING = "{{#TypeAnswer}}{{type:TypeAnswer}}{{/TypeAnswer}}"
_CLOZE_TEXT = '<div class="text">{{cloze:Text}}</div>'

BASIC = NoteType(
    1_798_848_000_101,
    "proofdeck Basic",
    BASIC_FIELDS,
    (
        Template(
            "Forward",
            _side(_question("Front") + _TYPING),
            _answer_side(_question("Front") + _TYPING + _answer("Back")) + _JUDGING,
        ),
        Template(
            "Reverse",
            "{{#Reverse}}" + _side(_question("Back")) + "{{/Reverse}}",
            _answer_side(_question("Back") + _answer("Front")),
        ),
    ),
)
CLOZE = NoteType(
    1_798_848_000_201,
    "proofdeck Cloze",
    CLOZE_FIELDS,
    (Template("Cloze", _side(_CLOZE_TEXT), _answer_side(_CLOZE_TEXT)),),
)
ALL = (BASIC, CLOZE)


def note_type(kind: Kind) -> NoteType:
    return CLOZE if kind.is_cloze else BASIC


def style_sheet() -> str:
    return _source("card.css")
