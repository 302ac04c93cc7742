"""What makes a variant not worth asking, or not safe to show, given its filled formulas."""

import re
from collections.abc import Iterable

from proofdeck.drills.neighbours import LETTER
from proofdeck.drills.slots import ParameterNames, parts_of, sides_of, slots_in
from proofdeck.tex.tokens import tokenize

_UNSEEN = re.compile(r"\s|\\[,;:! ]|\\left|\\right|(?<=\\)[dt](?=frac)|[{}]|[.,]\s*$")
_ASKING = re.compile(r"=\s*(?:\{?\?\}?|\\[lc]?dots|\\square)\s*$")
_UPRIGHT = re.compile(r"\\(?:text[a-z]*|mathrm|operatorname|begin|end)\s*\{[^{}]*\}")
_BEFORE_FRACTION = re.compile(r"\s*\\[dt]?frac\b")
_NUMBER_BY_FRACTION = re.compile(
    r"(?<![\w.^])([0-9]+) \\cdot\s+\\[dt]?frac\{([0-9]+)\}\{([0-9]+)\}"
)


def is_echo(question: str, answer: str) -> bool:
    """As in "Simplify 3/4", whose answer is 3/4."""
    asked, given = (_UNSEEN.sub("", tex) for tex in (_ASKING.sub("", question), answer))
    return asked in (given, _UNSEEN.sub("", sides_of(answer)[-1]))


def has_lost_its_letters(template: str, tex: str, names: ParameterNames) -> bool:
    """As when the a of `a x^n` is 0. A name before an `=` does not count."""
    first, *others = sides_of(template)
    start = int(bool(others) and not any(slots_in(first)))
    spelled = " ".join(
        one if isinstance(one, str) else one.tex
        for side in [first, *others][start:]
        for one in parts_of(side)
    )
    unknowns = (part for part in parts_of(names.in_slots(spelled)) if isinstance(part, str))
    return bool(letters_in(unknowns)) and not letters_in(sides_of(tex)[start:])


def mixed_number(template: str, tex: str) -> str:
    r"""What may have been meant where a value stands right before a proper fraction of numbers."""
    after_values = parts_of(template)[2::2]
    if any(_BEFORE_FRACTION.match(str(part)) for part in after_values):
        for whole, above, below in _NUMBER_BY_FRACTION.findall(tex):
            if int(above) < int(below):
                return f"{whole} {above}/{below}"
    return ""


def letters_in(formulas: Iterable[str]) -> set[str]:
    """But for the constants."""
    tokens = (token for tex in formulas for token, *_ in tokenize(_UPRIGHT.sub(" ", tex)))
    return set(filter(LETTER.fullmatch, tokens)) - {"e", "i", "j", r"\pi"}
