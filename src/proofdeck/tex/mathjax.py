"""Asks MathJax itself, the release that Anki ships, in an embedded JavaScript engine."""

import json
import threading
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

import quickjs

from proofdeck.cache import remembered

_SECONDS = 8  # of processor time, for one formula; the longest allowed needs a quarter of it
_MEMORY = 256 * 2**20
_STACK = (
    1536 * 2**10
)  # less than a thread has on Windows, so that QuickJS stops before the system does
_FILES = ("startup.js", "core.js", "input/tex-full.js")

NameClass = Literal["macro", "environment"]

_one_at_a_time = threading.Lock()


class Judgement(NamedTuple):
    error: str  # MathJax's name for it, or one of ours: Lasting, Unsafe, Crash, Exhausted
    message: str
    offset: int | None  # None if the error shows only once the whole formula has been read
    unknown: list[str]  # commands, which Anki would show in red


@remembered
@lru_cache(maxsize=4096)
def judge(tex: str) -> Judgement:
    try:
        return Judgement(**_call("judge", tex))
    except quickjs.JSException:
        _engine.cache_clear()  # it was stopped half way
        return Judgement("Exhausted", "", None, [])


@cache
def names(of: NameClass) -> list[str]:
    """Every command or environment that MathJax knows."""
    return sorted(set(_call("names", of)))


def _call(function: str, argument: str) -> Any:
    with _one_at_a_time:
        return json.loads(_engine().eval(f"{function}({json.dumps(argument)})"))


@cache
def _engine() -> Any:
    engine = quickjs.Context()
    engine.set_max_stack_size(_STACK)
    engine.eval("var global = globalThis;")
    folder = files("mathjax") / "static" / "mathjax" / "es5"
    for script in (*(folder / name for name in _FILES), files("proofdeck.tex") / "judge.js"):
        engine.eval(script.read_text(encoding="utf-8"))
    engine.set_memory_limit(_MEMORY)
    engine.set_time_limit(_SECONDS)
    return engine
