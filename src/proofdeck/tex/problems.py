"""What can be wrong with a formula, and the limits on one."""

from typing import NamedTuple

from proofdeck.diagnostics import Severity

MAX_LENGTH = 10_000  # characters, before and after macros are expanded
MAX_NESTING = 100  # groups within groups, and macros within macros


class Problem(NamedTuple):
    offset: int  # into the formula's source
    code: str
    message: str
    hint: str = ""
    severity: Severity = "error"


class ExpansionError(ValueError):
    """The formula is past a limit, or a macro in it is wrongly defined or called."""

    def __init__(self, offset: int, code: str, message: str, hint: str) -> None:
        super().__init__(offset, code, message, hint)
        self.problem = Problem(offset, code, message, hint)

    def __str__(self) -> str:
        return self.problem.message
