"""sympy has no budget of its own, so the expressions that it makes are counted as steps.

Its long algorithms work on bare polynomials and make few expressions. Their function calls are
counted instead, which halves their speed.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import FrameType
from typing import Any

import sympy

from proofdeck.algebra.core.work import Budget

_CALLS_IN_A_STEP = 10
_STEPS_OF_AN_EXPRESSION = 4
_BUDGET: ContextVar[Budget | None] = ContextVar("budget", default=None)
_new_expression = sympy.Basic.__new__


def _counted_new(cls: type, *args: object) -> object:
    if budget := _BUDGET.get():
        budget.spend(_STEPS_OF_AN_EXPRESSION)
    return _new_expression(cls, *args)


sympy.Basic.__new__ = staticmethod(_counted_new)


@contextmanager
def within(steps: int) -> Iterator[None]:
    token = _BUDGET.set(Budget(steps))
    try:
        yield
    finally:
        _BUDGET.reset(token)


def metered(algorithm: Callable[..., Any], *args: object, **options: object) -> Any:
    budget, calls = _BUDGET.get(), 0

    def count(frame: FrameType, event: str, argument: object) -> None:
        nonlocal calls
        calls += 1
        is_plain_call = frame.f_code.co_flags & 0x21 == 0x01  # not an import or a generator
        if calls >= 100 * _CALLS_IN_A_STEP and budget and is_plain_call:
            calls = 0
            budget.spend(100)

    before, token = sys.gettrace(), _BUDGET.set(None)
    sys.settrace(count)
    try:
        return algorithm(*args, **options)
    finally:
        sys.settrace(before)
        _BUDGET.reset(token)
