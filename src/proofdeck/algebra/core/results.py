"""What the algebra is asked, and what it answers. Light to import, since verdicts are cached."""

from typing import NamedTuple

from proofdeck.model import Verdict

VERIFIED: tuple[Verdict, ...] = ("proved", "tested")


class Line(NamedTuple):
    keyword: str  # "let" or "given"
    tex: str


class Result(NamedTuple):
    verdict: Verdict
    message: str = ""
    hint: str = ""
    at: int = -1  # the offset of the cause in the formula, if it has one place
    is_ill_shaped: bool = False
    # For a reader: words, with TeX between dollars.
    assumptions: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    remedy: tuple[Line, ...] = ()  # lines under which it was tried, and is verified


class Fault(NamedTuple):
    """What is wrong with a `let` or `given` line."""

    line: int  # its place among the lines
    code: str
    message: str
    hint: str
    at: int = 0
