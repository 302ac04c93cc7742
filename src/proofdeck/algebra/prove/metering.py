"""sympy has no budget of its own, so the expressions that it makes are counted as steps.

Its long algorithms work on bare polynomials and make few expressions. Their function calls are
counted instead, which halves their speed.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from types import FrameType
from typing import Any

import sympy

from proofdeck.algebra.core.work import Budget

_CALLS_IN_A_STEP = 10
_STEPS_OF_AN_EXPRESSION = 4
# Each runs once in a process. The card that came first would pay, or leave a table half made.
_TABLE_MAKERS = (
    ("sympy.integrals.meijerint", "_create_lookup_table"),
    ("sympy.simplify.hyperexpand", "FormulaCollection"),
    ("sympy.simplify.hyperexpand", "MeijerFormulaCollection"),
    ("sympy.simplify.trigsimp", "_trigpats"),
)
_BUDGET: ContextVar[Budget | None] = ContextVar("budget", default=None)
_new_expression = sympy.Basic.__new__


def _counted_new(cls: type, *args: object) -> object:
    if budget := _BUDGET.get():
        budget.spend(_STEPS_OF_AN_EXPRESSION)
    return _new_expression(cls, *args)


def _free_of_charge(function: Callable[..., Any]) -> Callable[..., Any]:
    def run(*args: object) -> Any:
        with _traced_by(None):
            return function(*args)

    return run


@contextmanager
def _traced_by(tracer: Callable[..., Any] | None) -> Iterator[None]:
    before, token = sys.gettrace(), _BUDGET.set(None)
    sys.settrace(tracer)
    try:
        yield
    finally:
        sys.settrace(before)
        _BUDGET.reset(token)


sympy.Basic.__new__ = staticmethod(_counted_new)
for _path, _name in _TABLE_MAKERS:
    _module = import_module(_path)
    setattr(_module, _name, _free_of_charge(getattr(_module, _name)))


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

    with _traced_by(count):
        return algorithm(*args, **options)
