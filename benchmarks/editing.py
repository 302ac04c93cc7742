"""The language server as an editor sees it, the Python functions, and typed cards."""

import json
import os
import random
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from queue import Queue
from statistics import median
from threading import Thread

import cards
from measuring import PROOFDECK, forget_cache, print_header, print_row

import proofdeck

_KEYSTROKES = 15
_TYPED = (
    ("Expand $(x + {a})(x + {b})$", "$x^2 + {sum}x + {product}$"),
    ("Factor $x^2 + {sum}x + {product}$", "$(x + {a})(x + {b})$"),
    (r"Differentiate $\sin({a}x) + {b}x$", r"${a}\cos({a}x) + {b}$"),
    (r"$\int {product} e^{{{a}x}} \, dx = ?$", "${b} e^{{{a}x}} + C$"),
    ("Solve $x^2 - {sum}x + {product} = 0$", "$x = {a}$ or $x = {b}$"),
    (
        r"What force gives ${a}\,\mathrm{{kg}}$ ${b}\,\mathrm{{m/s^2}}$?",
        r"${product}\,\mathrm{{N}}$",
    ),
)


def time_editing(scratch: Path, scale: float, folder: Path | None) -> None:
    def made(count: int) -> list[str]:
        found = cards.repeat_cards(folder, count) if folder else cards.make_cards(count, seed=2)
        return [cards.as_proofdeck(*one) for one in enumerate(found)]

    project, large = scratch / "edited", int(1_000 * scale)
    project.mkdir()
    (project / "deck.toml").write_text('id = "benchmark"\n')
    columns = "First verdict", "All verdicts", "Syntax error", "Verdict", "Slowest verdict"
    print_header("Editor: seconds (processor)", *columns)
    for name, texts in (
        ("100 cards", made(100)),
        ("100 typed cards", list(_typed(100))),
        (f"{large:,} cards", made(large)),
    ):
        forget_cache()
        print_row(name, *map(_shown, _edit(project / "cards.md", texts)))

    print_header("Python and typed cards", "Seconds (processor)")
    forget_cache()
    first, *others = _typed(41, is_typed=False)
    print_row("`check_text` of one card, first call", _shown(_timed(proofdeck.check_text, first)))
    calls = [_timed(proofdeck.check_text, text) for text in others]
    print_row("The same, median of 40 further cards", _shown(_middle(calls)))
    for name, texts, settings in (
        (f"{large:,} cards", made(large), ""),
        (
            f"{large:,} plain cards, `check = false`",
            _typed(large, False),
            "check = false",
        ),
        (f"{large:,} typed cards, `check = false`", _typed(large), "check = false"),
    ):
        shutil.rmtree(project)
        cards.write_files(project / "content", list(texts), 100)
        (project / "deck.toml").write_text(f'id = "benchmark"\n{settings}\n')
        print_row(f"`build` of {name}, cold", _shown(_timed(proofdeck.build, project)))
        print_row("`check` of the same", _shown(_timed(proofdeck.check, project)))
    shutil.rmtree(project)


def _typed(count: int, is_typed: bool = True) -> Iterator[str]:
    chance = random.Random(3)
    for number in range(count):
        a, b = chance.sample(range(2, 200), 2)
        sides = _TYPED[number % len(_TYPED)]
        card = cards.Card(*(side.format(a=a, b=b, sum=a + b, product=a * b) for side in sides))
        yield cards.as_proofdeck(number, card).replace(" -->", "; kind: typed" * is_typed + " -->")


def _edit(file: Path, texts: list[str]) -> list[tuple[float, float]]:
    """Opens the file with an empty cache, and then edits cards that have formulas."""
    with subprocess.Popen([PROOFDECK, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as lsp:
        editor, watch = _Editor(lsp, file.as_uri()), _stopwatch()
        editor.send(
            "initialize",
            {"capabilities": {"workspace": {"inlayHint": {"refreshSupport": True}}}},
            id=0,
        )
        opened = {"uri": editor.uri, "languageId": "markdown", "version": 0, "text": "".join(texts)}
        editor.send("textDocument/didOpen", {"textDocument": opened})
        editor.wait_for("workspace/inlayHint/refresh")
        first = watch()
        while editor.count_statuses() < len(texts):
            time.sleep(len(texts) / 1000)
        whole, errors, verdicts = watch(), [], []
        with_formulas = [n for n, text in enumerate(texts) if "$" in text]
        for n in random.Random(4).sample(with_formulas, _KEYSTROKES):
            text = texts[n]
            for ending, times in ((r" $\alpah$", errors), (" As is known.", verdicts)):
                time.sleep(0.3)
                texts[n] = f"{text.rstrip()}\n\n{ending}\n\n"
                watch = _stopwatch()
                published = editor.type("".join(texts))
                if times is errors:
                    assert any("alpah" in one["message"] for one in published["diagnostics"])
                else:
                    editor.wait_for("workspace/inlayHint/refresh")
                times.append(watch())
            assert editor.count_statuses() == len(texts)
        editor.send("shutdown", None, id=0)
        editor.send("exit", None)
        lsp.wait()
    return [first, whole, _middle(errors), _middle(verdicts), max(verdicts)]


class _Editor:
    def __init__(self, server: subprocess.Popen, uri: str) -> None:
        self.server, self.uri, self.version = server, uri, 0
        self._messages: Queue[dict] = Queue()
        Thread(target=self._read, daemon=True).start()  # or both ends could wait on a full pipe

    def send(self, method: str, params: object, **more: object) -> None:
        self._write({"method": method, "params": params, **more})

    def type(self, text: str) -> dict:
        """The first diagnostics of the new text."""
        self.version += 1
        named = {"uri": self.uri, "version": self.version}
        self.send(
            "textDocument/didChange", {"textDocument": named, "contentChanges": [{"text": text}]}
        )
        while True:
            published = self.wait_for("textDocument/publishDiagnostics")["params"]
            if published["version"] == self.version:
                return published

    def count_statuses(self) -> int:
        ends = {"start": {"line": 0, "character": 0}, "end": {"line": 10**7, "character": 0}}
        self.send(
            "textDocument/inlayHint", {"textDocument": {"uri": self.uri}, "range": ends}, id=1
        )
        return len(self.wait_for(None)["result"])

    def wait_for(self, method: str | None) -> dict:
        while True:
            message = self._messages.get(timeout=300)
            if "method" in message and "id" in message:
                self._write({"id": message["id"], "result": None})
            if message.get("method") == method:
                return message

    def _read(self) -> None:
        while header := b"".join(takewhile(bytes.strip, self.server.stdout)):
            size = int(re.search(rb"\d+", header)[0])
            self._messages.put(json.loads(self.server.stdout.read(size)))

    def _write(self, message: dict) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()


def _processor_seconds(process: int) -> float:
    """Of the processes below one, running or ended."""
    ticks = sum(
        map(int, Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15])
    )
    seconds = ticks / os.sysconf("SC_CLK_TCK") * (process != os.getpid())
    for listed in Path(f"/proc/{process}/task").glob("*/children"):
        for child in listed.read_text().split():
            with suppress(OSError):
                seconds += _processor_seconds(int(child))
    return seconds


def _stopwatch() -> Callable[[], tuple[float, float]]:
    used, start = _processor_seconds(os.getpid()), time.perf_counter()
    return lambda: (time.perf_counter() - start, _processor_seconds(os.getpid()) - used)


def _timed(function: Callable[..., proofdeck.Report], argument: object) -> tuple[float, float]:
    watch = _stopwatch()
    assert function(argument).notes
    return watch()


def _middle(times: list[tuple[float, float]]) -> tuple[float, float]:
    return tuple(map(median, zip(*times, strict=True)))


def _shown(times: tuple[float, float]) -> str:
    return "{:.3f} ({:.2f})".format(*times)
