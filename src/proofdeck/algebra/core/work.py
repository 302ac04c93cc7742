"""Work is counted in steps, so that no verdict depends on the machine. A step is one evaluation."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from sys import maxsize
from typing import Any

from proofdeck.algebra.core.errors import OutOfSteps

_STEPS_OF_A_CARD = 500_000
_LEAST_SHARE = 2_500


class Account:
    """The steps that a card has left, and the answers that it has already paid for."""

    def __init__(self, steps: int) -> None:
        self.left = steps
        self.known: dict[object, Any] = {}
        self.has_used_sympy = False

    @property
    def share(self) -> int:
        """What the next search or proof may take. One formula cannot starve those after it."""
        return max(self.left * 2 // 3, _LEAST_SHARE)


_ACCOUNT: ContextVar[Account] = ContextVar("account")


def account() -> Account:
    return _ACCOUNT.get(None) or Account(maxsize)


@contextmanager
def one_card() -> Iterator[None]:
    token = _ACCOUNT.set(Account(_STEPS_OF_A_CARD))
    try:
        yield
    finally:
        _ACCOUNT.reset(token)


class Budget:
    """Of one search, which draws on the account of its card."""

    def __init__(self, steps: int) -> None:
        self.spent, self._account = 0, account()
        self.allow(steps)

    def allow(self, steps: int) -> None:
        self.steps = min(steps, self.spent + self._account.share)

    def spend(self, steps: int) -> None:
        self.spent += steps
        self._account.left -= steps
        if self.spent > self.steps:
            raise OutOfSteps
