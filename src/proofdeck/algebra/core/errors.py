"""The ways in which a formula fails before it can be judged."""


class FormulaError(Exception):
    def __init__(self, message: str, at: int = 0, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.at = at  # an offset into the formula
        self.hint = hint


class Unreadable(FormulaError):
    """The formula has no single meaning that the checker knows."""


class IllShaped(FormulaError):
    """The formula joins vectors or matrices whose shapes do not fit."""


class OutOfSteps(BaseException):
    """The budget of work is spent. Not an Exception, so that no library swallows it."""


class Unprovable(Exception):
    """The prover has no method for this."""
