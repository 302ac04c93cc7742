"""The YAML at the top of a file."""

import re
from typing import TYPE_CHECKING, NamedTuple

from proofdeck import limits
from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.source.metadata import (
    KINDS,
    NO_SETTINGS,
    SHARED_KEYS,
    Metadata,
    severity_of,
    shared_fault,
    split_tags,
)

if TYPE_CHECKING:
    from yaml import MappingNode, Node, ScalarNode

# A file may also start with a divider, so the first line inside must look like a setting.
_OPENING = re.compile(
    r"\s*+---[ \t]*\n(?=(?:[ \t]*+(?:#(?!#).*)?\n)*+[ \t]*+[\w\"'-][-\w. \"']*+[:=])"
)
_CLOSING = re.compile(r"^(?:(?P<fence>---|\.\.\.)[ \t]*$|##[ \t])", re.MULTILINE)
# YAML would take the `#` of `tags: #a` and of `deck: Week #1` for the start of a comment.
_HASH_IN_VALUE = re.compile(r"^(?:tags|deck|source|[ ]*-)[: ].*", re.MULTILINE | re.IGNORECASE)
_HASH = "\ue000"
_MISSPELT = {"tag": "tags", "decks": "deck", "subdeck": "deck", "drafts": "draft"}
_EXAMPLE = "front matter is YAML, such as `tags: [a, b]` and `deck: Topic::Part`"


class FrontMatter(NamedTuple):
    tags: tuple[str, ...] = ()
    deck: str = ""
    defaults: Metadata = NO_SETTINGS  # for the file's cards
    end: int = 0  # the offset of the text after it


def read_front_matter(text: str, path: str) -> tuple[FrontMatter, list[Diagnostic]]:
    opening = _OPENING.match(text)
    if not opening:
        return FrontMatter(), []
    span = Span(path).advanced(text, opening.end())
    closing = _CLOSING.search(text, opening.end())
    if not closing or not closing["fence"]:
        message = "this front matter is not closed before the first card"
        return FrontMatter(), [
            Diagnostic("front-matter", span, message, "end it with a `---` line")
        ]
    empty = FrontMatter(end=closing.end())
    source = text[opening.end() : closing.start()].replace("\xa0", " ").replace("\t", " ")
    if len(source) > limits.SETTINGS_CHARACTERS:
        limit = limits.SETTINGS_CHARACTERS
        return empty, [limits.exceeded(span, "this front matter", limit, "characters", _EXAMPLE)]
    import yaml

    try:
        # The base loader builds nothing but strings, so that `no` and `1.10` stay as typed.
        root = yaml.compose(_HASH_IN_VALUE.sub(_with_hashes_hidden, source), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = span.advanced(source, min(mark.index, len(source) - 1)) if mark else span
        message = (
            f"this front matter cannot be read: {getattr(error, 'problem', 'it is malformed')}"
        )
        return empty, [Diagnostic("front-matter", place, message, _EXAMPLE)]
    if not isinstance(root, yaml.MappingNode):
        return empty, [Diagnostic("front-matter", span, "this holds no settings", _EXAMPLE)]
    return _read_settings(root, empty, span)


def _read_settings(
    root: "MappingNode", matter: FrontMatter, span: Span
) -> tuple[FrontMatter, list[Diagnostic]]:
    import yaml

    problems = []
    for key, node in root.value:
        name = key.value.lower() if isinstance(key, yaml.ScalarNode) else ""
        place = span._replace(line=span.line + key.start_mark.line)
        single = isinstance(node, yaml.ScalarNode)
        if name == "deck" and single:
            matter = matter._replace(deck=_text(node))
        elif name == "tags" and single:
            matter = matter._replace(tags=(*matter.tags, *split_tags(_text(node))))
        elif name == "tags" and all(isinstance(item, yaml.ScalarNode) for item in node.value):
            # Anki's tags cannot hold a space.
            tags = ("_".join(split_tags(_text(item))) for item in node.value)
            matter = matter._replace(tags=(*matter.tags, *tags))
        elif name in ("deck", "tags"):
            wanted = "one name" if name == "deck" else "a list of words"
            problems.append(Diagnostic("front-matter", place, f"`{name}` takes {wanted}", _EXAMPLE))
        elif name in SHARED_KEYS:
            value = _joined_text(node)
            fault = shared_fault(name, value) if value else None
            if fault or (node.value and not single and not value):
                message, hint = fault or (f"`{name}` takes text", "put it in quotes")
                problems.append(Diagnostic("front-matter", place, message, hint, severity_of(name)))
            else:
                matter = matter._replace(defaults=matter.defaults._replace(**{name: value}))
        elif name == "kind" and _joined_text(node).lower() in KINDS:
            message, hint = "`kind` does nothing here", "put it in each card's comment"
            problems.append(Diagnostic("front-matter", place, message, hint, "warning"))
        elif name in _MISSPELT:  # other keys belong to other tools
            message, hint = f"`{name}` is no setting", f"did you mean `{_MISSPELT[name]}`?"
            problems.append(Diagnostic("front-matter", place, message, hint, "warning"))
    if len(matter.tags) > limits.TAGS:
        problems.append(limits.exceeded(span, "this list", limits.TAGS, "tags", "use fewer"))
        matter = matter._replace(tags=())
    return matter, problems


def _joined_text(node: "Node") -> str:
    """Of one value, or a list of them."""
    import yaml

    items = [node] if isinstance(node, yaml.ScalarNode) else node.value
    texts = (_text(item) for item in items if isinstance(item, yaml.ScalarNode))
    return " ".join("; ".join(texts).split())


def _with_hashes_hidden(line: re.Match[str]) -> str:
    return re.sub(r"#(?=\w)", _HASH, line[0])


def _text(node: "ScalarNode") -> str:
    is_null = not node.style and node.value in ("~", "null")
    return "" if is_null else str(node.value).replace(_HASH, "#")
