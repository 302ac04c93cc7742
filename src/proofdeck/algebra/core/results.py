"""What the algebra is asked, and what it answers. Light to import, since verdicts are cached."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from proofdeck.model import Verdict

VERIFIED: tuple[Verdict, ...] = ("proved", "tested")
# What a caller may need to know of a verdict's cause.
Reason = Literal[
    "",
    "ill-shaped",
    "dimensions",  # the numbers agree, but not their units
    "differs",  # the sides of `≠` are not always equal
    "domain",  # its right side is undefined for some values that are allowed
    "incomplete",  # it is a solution, but there are others
    "rounding",  # a number is off in its last digit
    "limit",  # the work ran out
    "bug",
]


class Line(NamedTuple):
    keyword: str  # "let" or "given"
    tex: str


class Result(NamedTuple):
    verdict: Verdict
    message: str = ""
    hint: str = ""
    at: int = -1  # the offset of the cause in the formula, if it has one place
    reason: Reason = ""
    # For a reader: words, with TeX between dollars.
    assumptions: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    remedy: tuple[Line, ...] = ()  # lines under which it was tried, and is verified
    find_hint: Callable[[], str] | None = None  # costly, and most counterexamples are never shown

    @property
    def is_verified(self) -> bool:
        return self.verdict in VERIFIED

    @property
    def is_ill_shaped(self) -> bool:
        return self.reason == "ill-shaped"


class Fault(NamedTuple):
    """What is wrong with a `let` or `given` line."""

    line: int  # its place among the lines
    code: str
    message: str
    hint: str
    at: int = 0
