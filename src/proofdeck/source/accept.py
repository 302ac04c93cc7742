"""The `accept` setting, which says what counts as right on a typed card."""

import re
from typing import NamedTuple

EQUAL, ANTIDERIVATIVE, TEXT = "equal", "antiderivative", "text"
FORMS = ("factored", "expanded", "lowest terms")
CHOICES = f"{EQUAL}, {', '.join(FORMS)}, {ANTIDERIVATIVE}, within 2%, 3 s.f., 2 d.p. and {TEXT}"

_PRECISION = re.compile(r"([12]?[0-9])(?: ?(?:(s\.? ?f)|d\.? ?p)\.?)?")
_WITHIN = re.compile(r"within ([0-9]{1,2}(?:\.[0-9]{1,9})?) ?%")


class Precision(NamedTuple):
    digits: int
    is_significant: bool  # or else they are decimal places


class Accept(NamedTuple):
    form: str = EQUAL
    within: float = 0  # as a share of the answer
    precision: Precision | None = None
    is_shown: bool = False  # the precision is only that of a drill's value, if the answer is one


def read_precision(text: str) -> Precision | None:
    """`3 s.f.` or `2 d.p.`; a number alone counts decimal places."""
    found = _PRECISION.fullmatch(text)
    if not found or (found[2] and found[1] == "0"):
        return None
    return Precision(int(found[1]), bool(found[2]))


def read_accept(text: str) -> Accept | None:
    text = " ".join(text.lower().split())
    text = "factored" if re.fullmatch("factori[sz]ed", text) else text
    if text in (EQUAL, ANTIDERIVATIVE, TEXT, *FORMS):
        return Accept(text)
    if within := _WITHIN.fullmatch(text):
        return Accept(within=float(within[1]) / 100)
    precision = None if text.isdigit() else read_precision(text)
    return Accept(precision=precision) if precision else None
