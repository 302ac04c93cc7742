"""Reads the left side of a definition: a name, perhaps with a subscript and plain arguments."""

import re
from typing import NamedTuple

from proofdeck.algebra.definitions.spelling import bare, squashed

_LETTER = r"(?:\\(?:hat|bar|tilde) ?)?(?:\\[a-zA-Z]+ ?|[a-zA-Z])"
_SCRIPTS = r"(?:_\{[^{}]*\}|\^\{\(\w\)\}|\^\{[2*]\})*"
_HEAD = re.compile(
    r"(?P<name>[^_^(\[]+)(?P<scripts>(?:[_^]\{[^{}]*\})*(?:-?[sS]core)?)"
    r"(?:[(\[](?P<arguments>.+)[)\]])?(?:_\{(?P<entry>[a-z])\})?"
)
_NORM = re.compile(r"(?:\\\||\|\||‖)(?P<inside>[^|‖]+?)(?:\\\||\|\||‖)(?P<scripts>(?:_\{.+\})?)")
_SEPARATOR = re.compile(r"(\\mid ?|\\parallel ?|\\\||\|\|?|[,;:=]|\\le ?|<)(?![^{]*\})")
_PLAIN = re.compile(rf"({_LETTER}|[a-zA-Z]{{3,}})'?{_SCRIPTS}'?(?:\(\w\))?|\\dots ?")
_OPERATORS = re.compile(
    r"\\(?:nabla|partial|Delta|frac|sqrt|sum|int|dot|ddot|cdot|times)|[+/|]|(?<!^x)'"
)


class Left(NamedTuple):
    keys: tuple[str, ...]  # as the library spells left sides, from the most exact
    word: str  # the name and its label as one word, such as "lhinge"
    arguments: tuple[str, ...] = ()  # their letters
    indices: tuple[str, ...] = ()
    is_squared: bool = False
    subjects: tuple[str, ...] = ()  # letters that the right side cannot do without
    letter: str = ""

    @property
    def is_event(self) -> bool:
        """Whether it is the probability of one, as P(X = k) is."""
        return any("=" in key or "<" in key for key in self.keys)


def read_left(tex: str) -> Left | None:
    """Of TeX in which every script has braces. None if it is more than a name."""
    pieces = re.split(r"([_^])(\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\})", tex)
    text = "".join(
        f"{{{bare(piece)}}}" if place % 3 == 2 else bare(piece)
        for place, piece in enumerate(pieces)
    )
    if norm := _NORM.fullmatch(text):
        letters = [_letter(part) for part in norm["inside"].split("-", 1)]
        key = f"|{'-'.join('_' * len(letters))}|{bare(norm['scripts'])}"
        order = re.findall(r"(?<=\{)[pq](?=\})", norm["scripts"])
        return Left((key,), "", subjects=(*letters, *order)) if all(letters) else None
    head = _HEAD.fullmatch(text)
    if not head or _OPERATORS.search(head["name"]) or not head["name"].lstrip("\\")[:1].isalpha():
        return None
    name, scripts = head["name"], head["scripts"]
    powers = [power for power in re.findall(r"\^\{(.*?)\}", scripts) if power[:1] not in "(*"]
    if powers not in ([], ["2"]):
        return None
    parts = _SEPARATOR.split(head["arguments"]) if head["arguments"] else []
    is_positive_class = parts[1:3] == ["=", "1"]  # P(y = 1 | x)
    letters = [_letter(part) for part in parts[: 1 if is_positive_class else None : 2]]
    if not all(letters):
        return None
    label = "".join(re.findall(r"_\{(.*?)\}", scripts))
    indices = re.findall(r"(?<![a-zA-Z])[_^]?\{\(?([a-z])\)?\}", text)
    square, shapes = "^2" * len(powers), ["(_=1)"] if is_positive_class else _shapes(parts)
    heads = [f"{name}{square}_{label}"] if label else []
    is_index = len(label) < 2 or re.fullmatch(r"\\[a-z]+|[ijkxyXY,]{2,3}|[tkn]\+1|new", label)
    heads += [name + square] if is_index and not label.isdigit() else []
    heads += [re.sub(r"(?<=^\\bar)\\?[a-zA-Z]+|(?<=^\\hat)\\?[a-zA-Z]+", "_", h) for h in heads]
    word = name + square + ("" if is_index and not label.isdigit() and name[1:] else label)
    return Left(
        tuple(dict.fromkeys(stem + shape for stem in heads for shape in shapes)),
        squashed(word.replace(r"\ell", "l") + "score" * scripts.endswith("core")),
        tuple(letters),
        tuple(indices),
        bool(powers),
        (*re.findall(r"^\\bar(.+)", name), *(each for each in letters if each.startswith(r"\bar"))),
        name,
    )


def _letter(argument: str) -> str:
    plain = _PLAIN.fullmatch(argument)
    return (plain[1] or argument) if plain else ""


def _shapes(parts: list[str]) -> list[str]:
    """`(_|_)` for two arguments and a bar; then "", which stands for any arguments or none."""
    marks = [
        {",": ",", ";": ",", ":": ",", "=": "=", "<": "<", r"\le": "<"}.get(m, "|")
        for m in parts[1::2]
    ]
    if marks[:1] in (["="], ["<"]):
        return [f"(_{marks[0]}_)"]
    return [f"({'_'.join(['', *marks, ''])})", ""] if parts else [""]
