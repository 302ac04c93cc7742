"""Runs work in a process that ends the moment its results are no longer wanted."""

import asyncio
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Result = TypeVar("Result")

_CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_starter = ThreadPoolExecutor(1)  # one thread, so that a process is stopped after it is started


def prepare() -> None:
    os.environ["PYTHONSAFEPATH"] = "1"  # or a deck's `random.py` would be imported for Python's
    _CONTEXT.set_forkserver_preload(["proofdeck.lsp.preloaded"])
    _starter.submit(_CONTEXT.Process(target=int).start)


async def run_apart(work: Callable[[], Iterable[Result]], take: Callable[[Result], object]) -> None:
    """Raises ChildProcessError if the work fails."""
    receiver, sender = _CONTEXT.Pipe(duplex=False)
    process = _CONTEXT.Process(target=_send, args=(work, sender))

    def start() -> None:
        with sender:
            process.start()

    def stop() -> None:
        if process.pid:
            process.kill()  # its workers follow it
            process.join()

    try:
        await asyncio.wrap_future(_starter.submit(start))
        while (result := await asyncio.to_thread(receiver.recv)) is not None:
            take(result)
    except EOFError:
        raise ChildProcessError from None
    finally:
        _starter.submit(stop)


def _send(work: Callable[[], Iterable[object]], sender: Connection) -> None:
    with suppress(BrokenPipeError):  # the server was killed
        for result in work():
            sender.send(result)
        sender.send(None)
