"""LaTeX's `note` environments, as two Anki importers define them, and `flashcard` ones."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from proofdeck.apkg.syntax import BLANK_OPENING
from proofdeck.importers.markup.from_latex import as_field, is_known, without_layout
from proofdeck.importers.markup.segments import Parts, masked
from proofdeck.importers.markup.spelling import joined
from proofdeck.importers.text_file import TextFile
from proofdeck.tex.formula import ExpansionError, expand
from proofdeck.tex.macros import Macros, definitions
from proofdeck.tex.tokens import group_end

NOTE = r"""\A(?P<syntax>(?s:.*?)\\begin\{document\})
         | \\begin\{(?P<syntax2>flashcard
               | note(?=\}(?s:(?!\\end|\{note).)*?[\\{]x?(?:field|plain)))\}  # and is no remark
           (?P<front>(?s:(?!\\begin\{(?P=syntax2)\}).)*?) \\end\{(?P=syntax2)\}
         | \\tags\{(?P<tags>[^{}]*)\}
         | \\(?P<level>(?:sub)*section)\*?\{(?P<topic>[^{}]*)\}"""

_FIELD = re.compile(
    r"""\\begin\{(?P<environment>field|plain)\}
        (?P<text>(?:(?!\\begin\{field).)*?) \\end\{(?P=environment)\}
      | \\(?P<command>xfield|xplain|tags)\s*(?=\{)
      | \\field\b(?P<text2>.*?)(?=\\field\b|\Z)""",
    re.DOTALL | re.VERBOSE,
)
_BLANK_MARKS = {r"\\cloze\{([0-9]+)\}\s*": r"{{c\1::", r"\\hint\b\s*": "::", r"\s*\\clend\b": "}}"}
_ID = re.compile(r"(?=.*[0-9])[\w.:-]+")
_INPUT = re.compile(r"\\(?:input|include|subfile|usepackage)(?:\[[^\]]*\])?\{([^{}]+)\}")
_ROUNDS = 5  # a macro's text may use another


def arrange(note: Parts, file: TextFile) -> list[Parts]:
    """The first two fields are the sides, after any that only identifies the note."""
    option, text = _group(note["front"].strip(), "[")
    name, text = _group(text, "{")
    numbers = re.findall(r"\\cloze\{([0-9]+)", text)
    parts = {"syntax": " ".join([note["syntax"], *numbers])}
    if note["syntax"].startswith("flashcard"):
        front, back = field_of(joined(option, name), file), field_of(text, file)
        return [parts | {"front": front, "back": back}]
    found = list(_fields(text))
    parts["tags"] = " ".join(field for kind, field in found if kind == "tags")
    found = [(kind, field) for kind, field in found if kind != "tags"]
    is_named = found and "plain" in found[0][0] and _ID.fullmatch(found[0][1])
    if is_named and not name and (found[2:] or BLANK_OPENING.search(found[-1][1])):
        name = found.pop(0)[1]
    parts["id"] = name
    fields = [field if "plain" in kind else field_of(field, file) for kind, field in found]
    if found[3:] and [kind for kind, _ in found] == ["xfield", "field"] * (len(found) // 2):
        pairs = zip(fields[::2], fields[1::2], strict=True)  # each short field asks for a long one
        return [parts | {"front": front, "back": back} for front, back in pairs if front or back]
    asked = next((n for n, field in enumerate(fields, 1) if BLANK_OPENING.search(field)), 1)
    sides = fields[:asked], fields[asked : asked + 1], fields[asked + 1 :]
    front, back, extra = ("<br><br>".join(filter(None, side)) for side in sides)
    return [parts | {"front": front, "back": back, "extra": extra}]


def _group(text: str, opener: str) -> tuple[str, str]:
    """What is in the group that opens the text, if one does, and the rest."""
    end = text.startswith(opener) and group_end(text, 0, len(text))
    return (text[1 : end - 1].strip(), text[end:].lstrip()) if end else ("", text)


def _fields(text: str) -> Iterator[tuple[str, str]]:
    while found := _FIELD.search(text):
        field, text = found["text"] or found["text2"] or "", text[found.end() :]
        if found["command"]:
            field, text = _group(text, "{")
        for mark, replacement in _BLANK_MARKS.items():
            field = re.sub(mark, replacement, field)
        yield found["environment"] or found["command"] or "", field.strip()


@lru_cache(maxsize=1)
def macros_of(file: TextFile) -> Macros:
    """Its own, after those of the document which includes it, and of the files that they load."""
    texts = [file.text]
    if file.suffix == ".tex" and r"\documentclass" not in file.text:
        documents = (file.other_text(path) or "" for path in file.folder.with_suffix(".tex"))
        is_included = re.compile(rf"[{{/]{re.escape(file.path.stem)}(?:\.tex)?\}}").search
        texts[:0] = [text for text in documents if r"\documentclass" in text and is_included(text)]
    names = ",".join(_INPUT.findall(without_layout("\n".join(texts)))).split(",")
    names = [name.strip() + suffix for name in names for suffix in ("", ".tex", ".sty")]
    loaded = (file.other_text(path) or "" for name in names for path in file.folder.named(name))
    return {name: one for text in (*loaded, *texts) for name, one in definitions(text).items()}


def field_of(latex: str, file: TextFile) -> str:
    """The macros outside its formulas are expanded. Those inside will move to deck.toml."""
    for _ in range(_ROUNDS):
        used = {name for name in re.findall(r"\\([A-Za-z]+)", masked(latex)) if not is_known(name)}
        if macros := {name: macro for name, macro in macros_of(file).items() if name in used}:
            with suppress(ExpansionError):
                latex = expand(latex, macros, unicode=False)
    return as_field(latex)
