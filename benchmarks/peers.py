"""proofdeck beside ankdown and md2anki, on the same cards."""

import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

import cards
from measuring import (
    PROOFDECK,
    commit_project,
    edit_one_card,
    forget,
    peak_megabytes,
    print_header,
    print_row,
    seconds,
)

_ENVIRONMENTS = Path(sys.prefix, "peers")
_SLOW_SECONDS = 30  # a peer that takes longer is timed once, and not on larger decks


def compare(
    scratch: Path, sizes: list[int], runs: int, md2anki_python: str, source: Path | None
) -> None:
    peers = {"ankdown": _install("ankdown==0.7.1", sys.executable)}
    if python := shutil.which(md2anki_python):
        peers["md2anki"] = _install("md2anki==3.1.0", python)
    print_header(
        "Cards", "ankdown", "md2anki", "Cold", "× ankdown", "One edit", "× ankdown", "Peak MB"
    )
    for size in sizes:
        folder = scratch / str(size)
        deck = cards.repeat_cards(source, size) if source else cards.make_cards(size)
        project = _write_decks(folder, list(enumerate(deck)))
        arguments = {
            "ankdown": ["--highlight", "-r", "ankdown", "-p", "ankdown.apkg"],
            "md2anki": [*sorted(folder.glob("md2anki/*.md")), "-o-anki", "md2anki.apkg"],
        }
        times = defaultdict(list)
        for _ in range(runs):
            for name, program in peers.items():
                if program and max(times[name], default=0) < _SLOW_SECONDS:
                    times[name].append(seconds(program, *arguments[name], folder=folder))
            forget(project)
            times["cold"].append(seconds(PROOFDECK, "build", folder=project))
            edit_one_card(project)
            times["edit"].append(seconds(PROOFDECK, "build", folder=project))
            subprocess.run(["git", "checkout", "-q", "."], cwd=project, check=True)
        forget(project)
        memory = max(peak_megabytes(PROOFDECK, "build", folder=project) for _ in ("cold", "warm"))
        took = {name: median(each) for name, each in times.items() if each}
        ours = [
            (took[n], took[n] / took["ankdown"] if "ankdown" in took else "–")
            for n in ("cold", "edit")
        ]
        theirs = [took.get(name, "–") for name in ("ankdown", "md2anki")]
        print_row(f"{size:,}", *theirs, *ours[0], *ours[1], round(memory))
        shutil.rmtree(folder)
        if took.get("md2anki", 0) > _SLOW_SECONDS:
            del peers["md2anki"]


def _install(requirement: str, python: str) -> Path | None:
    """In an environment of its own. None if it cannot run on this machine."""
    name = requirement.partition("=")[0]
    programs = _ENVIRONMENTS / name / "bin"
    if not (programs / name).exists():
        create = [python, "-m", "venv", programs.parent]
        for command in (create, [programs / "pip", "install", "--quiet", requirement]):
            if subprocess.run(command, capture_output=True).returncode:
                print(f"{requirement} cannot be installed with {python}", file=sys.stderr)
                return None
    return programs / name


def _write_decks(folder: Path, deck: list[tuple[int, cards.Card]]) -> Path:
    for subfolder, written, title in (
        ("proofdeck/content", cards.as_proofdeck, "# Topic {n}\n\n"),
        ("ankdown", cards.as_ankdown, ""),
        ("md2anki", cards.as_md2anki, "# Benchmark (1234567890)\n\n"),
    ):
        cards.write_files(folder / subfolder, [written(*card) for card in deck], 100, title)
    commit_project(folder / "proofdeck")
    return folder / "proofdeck"
