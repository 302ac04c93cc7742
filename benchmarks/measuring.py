"""Times whole processes."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

PROOFDECK = Path(sys.executable).with_name("proofdeck")


def seconds(*command: object, folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


def peak_megabytes(*command: object, folder: Path) -> float:
    """Of a process and its children together, shared pages counted once. Linux only."""
    process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            texts = [
                Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in [process.pid, *children]
            ]
            peak = max(peak, sum(int(text.split("Pss:")[1].split()[0]) for text in texts))
        time.sleep(0.005)
    return peak * 1024 / 10**6


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> None:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", *identity, "-c", "commit.gpgsign=false", "-c", "gc.auto=0", *arguments]
    subprocess.run(command, cwd=folder, input=stdin, check=True, capture_output=True)


def commit_project(folder: Path, checks: bool = False) -> None:
    settings = 'id = "benchmark"\nname = "Benchmark"\n' + ("" if checks else "check = false\n")
    (folder / "deck.toml").write_text(settings)
    for arguments in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "Add the cards"]):
        git(folder, *arguments)


def forget(project: Path) -> None:
    """As in a fresh clone on a fresh machine."""
    forget_cache()
    for folder in (project / ".proofdeck", project / "dist"):
        shutil.rmtree(folder, ignore_errors=True)


def forget_cache() -> None:
    shutil.rmtree(os.environ["PROOFDECK_CACHE_DIR"], ignore_errors=True)


def edit_one_card(project: Path, name: str = "0.md") -> None:
    file = project / "content" / name
    text = file.read_text(encoding="utf-8")
    file.write_text(text.replace("-->\n\n", "-->\n\nNew words.\n\n", 1), encoding="utf-8")


def print_row(*cells: object) -> None:
    shown = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|---" * len(names) + "|")
