"""Runs a function over many items in other processes, which can be stopped at any moment."""

import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

if TYPE_CHECKING:  # multiprocessing takes longer to load than a small deck to read
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 8


class Stopped(NamedTuple):
    """Stands for the result of an item whose process ran out of time, or died."""

    timed_out: bool


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


def can_fork() -> bool:
    """A fork copies the locks that other threads hold, but not the threads."""
    return sys.platform == "linux" and threading.active_count() == 1


@contextmanager
def meanwhile(chore: Callable[[], object]) -> Iterator[None]:
    """Does on another core, if it can, what would otherwise fall due after the block.

    The chore must be one that only fills the cache: it may fail, or not be done at all.
    """
    child = None
    if sys.platform == "linux" and can_fork() and core_count() > 1:
        with suppress(OSError):
            child = os.fork()
    if child == 0:
        try:
            chore()
        finally:
            os._exit(0)
    try:
        yield
    finally:
        if child:
            with suppress(ChildProcessError):  # whoever started us may ignore SIGCHLD
                os.waitpid(child, 0)


def run_in_workers(
    task: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    seconds: float | None = None,
    fresh: bool = False,
) -> Iterator[tuple[int, Result | Stopped]]:
    """Yields each item's index and result, as they come.

    `seconds` limits the time for one item, and `fresh` gives each item a process of its own.
    `task`, the items and the results must be picklable. On Linux the workers are forked, so they
    start with all that the caller has imported.
    """
    from multiprocessing.connection import wait

    waiting = list(enumerate(items))[::-1]
    busy: dict[Any, _Worker[Item, Result]] = {}
    idle: list[_Worker[Item, Result]] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < core_count():
                worker = idle.pop() if idle else _Worker(task)
                busy[worker.pipe] = worker
                worker.begin(*waiting.pop())
            oldest = min(busy.values(), key=lambda worker: worker.began)
            left = None if seconds is None else oldest.began + seconds - time.monotonic()
            ready = wait(list(busy), left)
            worker = busy[ready[0]] if ready else oldest
            result = worker.result() if ready else Stopped(timed_out=True)
            index = worker.index
            if fresh or isinstance(result, Stopped):
                busy.pop(worker.pipe).stop()
            elif waiting:
                worker.begin(*waiting.pop())
            else:
                idle.append(busy.pop(worker.pipe))
            yield index, result
    finally:
        for worker in (*idle, *busy.values()):
            worker.stop()


class _Worker(Generic[Item, Result]):
    def __init__(self, task: Callable[[Item], Result]) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context("fork" if can_fork() else "spawn")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(task, far_end), daemon=True)
        self._process.start()
        far_end.close()
        self.index, self.began = 0, 0.0

    def begin(self, index: int, item: Item) -> None:
        self.index, self.began = index, time.monotonic()
        with suppress(ConnectionError):  # a dead worker shows when its result is read
            self.pipe.send(item)

    def result(self) -> Result | Stopped:
        try:
            failure, value = self.pipe.recv()
        except (EOFError, ConnectionError):
            return Stopped(timed_out=False)
        if failure:
            raise RuntimeError(f"a worker failed:\n{failure}")
        result: Result = value
        return result

    def stop(self) -> None:
        self._process.kill()
        _kill_group(self._process.pid)
        self._process.join()
        self.pipe.close()


def _serve(task: Callable[[Any], object], pipe: "Connection") -> None:
    import traceback

    gc.freeze()  # a collection would copy every page that the worker inherits
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    if sys.platform != "win32":
        os.setsid()  # so that whatever a task starts can be stopped with it
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            item = pipe.recv()
            try:
                answer = ("", on_a_long_stack(task, item))
            except Exception:
                answer = (traceback.format_exc(), None)
            pipe.send(answer)
    _kill_group(os.getpid())


def on_a_long_stack(function: Callable[..., Result], *args: object) -> Result:
    """CPython maps and unmaps 16 kB each time that recursion crosses the end of a piece of stack.

    This frame claims just over a power of two, and leaves the other half to what it calls.
    """
    return function(*args)


on_a_long_stack.__code__ = on_a_long_stack.__code__.replace(co_stacksize=2**16)


def _exit_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
    _kill_group(os.getpid())
    os._exit(1)


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)
