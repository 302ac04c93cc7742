"""One spelling for each symbol and each name, whatever its font, case or spacing."""

import re
import unicodedata

_FONT = re.compile(
    r"\\(?:math(?:bf|rm|sf|tt|it|cal|scr|bb)|text(?:rm|bf|it|sf|tt)?|operatorname|boldsymbol|bm|vec"
    r"|left|right|displaystyle)(?![a-zA-Z])|(?<=\\)(?:var|wide)(?=[a-z])|\\[,;! ]|[{}\s]"
)
_WORD = re.compile(r"[a-zA-Z][a-zA-Z0-9.#]+(?:-[a-zA-Z]+)*")
_AMERICAN = re.compile(r"(?<=[a-z]{3}[iy])z(?=e|ation|ing)")


def bare(tex: str) -> str:
    """Without fonts, braces and spaces."""
    return _FONT.sub("", tex).replace(r"\overline", r"\bar")


def words(text: str) -> list[str]:
    """In lower case and the singular, without accents."""
    text = re.sub(r"['’]s\b|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.lower()))
    return [
        re.sub(r"(?<=...)(?<![siu])s$", "", _AMERICAN.sub("s", word))
        for word in re.findall(r"[^\W_]+", text)
    ]


def squashed(text: str) -> str:
    """So that "Cross entropy", "cross-entropy" and `CrossEntropy` are one."""
    return "".join(words(text))


def symbol_name(tex: str) -> str:
    """A letter keeps its case, and a word does not."""
    parts = bare(tex).split("_")
    return "_".join(squashed(part) if _WORD.fullmatch(part) else part for part in parts)
