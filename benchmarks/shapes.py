"""Every command, on decks of awkward shapes."""

import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import median

import cards
import previewing
from measuring import (
    PROOFDECK,
    commit_project,
    edit_one_card,
    forget,
    forget_cache,
    git,
    print_header,
    print_row,
    seconds,
)

Shape = Callable[[Path, int], None]  # writes and commits a project of about that many cards


def _texts(count: int, change: Callable[[int, str], str] = lambda _, answer: answer) -> list[str]:
    made = enumerate(cards.make_cards(count, seed=2))
    return [cards.as_proofdeck(n, card._replace(answer=change(n, card.answer))) for n, card in made]


def _plain(per_file: int, share: float = 1, title: str = "") -> Shape:
    def write(project: Path, count: int) -> None:
        cards.write_files(project / "content", _texts(int(count * share)), per_file, title)
        commit_project(project)

    return write


def _images(project: Path, count: int) -> None:
    chance = random.Random(3)
    (project / "media").mkdir(parents=True)
    for number in range(count // 5):
        (project / f"media/{number}.png").write_bytes(chance.randbytes(30_000))
    texts = _texts(count // 5, lambda n, answer: f"{answer}\n\n![Picture](../media/{n}.png)")
    cards.write_files(project / "content", texts, 100)
    commit_project(project)


def _each_with(addition: str) -> Shape:
    """N stands for the card's number."""

    def write(project: Path, count: int) -> None:
        texts = _texts(count, lambda n, answer: f"{answer}\n\n{addition.replace('N', str(n))}")
        cards.write_files(project / "content", texts, 100)
        commit_project(project)

    return write


def _history(project: Path, count: int) -> None:
    _plain(100)(project, count)
    chance, stream = random.Random(4), [b"reset refs/heads/edits\nfrom refs/heads/main\n"]
    files = {file.name: file.read_bytes() for file in sorted(project.glob("content/*.md"))}
    for number in range(count // 5):
        name = chance.choice(list(files))
        parts = files[name].split(b"\n\nThe ")
        parts[chance.randrange(1, len(parts))] += b"\nEdit %d." % number
        files[name] = data = b"\n\nThe ".join(parts)
        stream.append(
            b"commit refs/heads/edits\ncommitter Benchmark <benchmark@example.com> now\n"
            b"data 4\nEdit\nM 644 inline content/%s\ndata %d\n%s\n"
            % (name.encode(), len(data), data)
        )
    git(project, "fast-import", "--date-format=now", stdin=b"".join(stream))
    git(project, "merge", "--ff-only", "edits")


SHAPES: dict[str, Shape] = {
    "100 cards to a file": _plain(100),
    "One file": _plain(10**9),
    "One card to a file (half the cards)": _plain(1, share=0.5),
    "Five cards to a subdeck": _plain(5, title="# Topic {n}\n\n"),
    "An image on each card (a fifth of the cards)": _images,
    "All cloze": _each_with("{{c1::Case N}} has $x^{{c2::N}}$."),
    "A table on each card": _each_with("| A | **B** |\n|:--|--:|\n| $x_{N}$ | `N` |\n| *y* | 4 |"),
    "A commit for every five cards": _history,
}


def time_shapes(scratch: Path, scale: float) -> None:
    count = int(10_000 * scale)
    steps = ("Cold build", "One edit", "Check", "Diff", "Preview start", "Reload")
    print_header(f"{count:,} cards", *steps)
    for name, write in SHAPES.items():
        project = scratch / "shape"
        write(project, count)
        forget(project)
        cold = seconds(PROOFDECK, "build", folder=project)
        edit_one_card(project)
        warm = [
            seconds(PROOFDECK, *words, folder=project)
            for words in (["build"], ["check"], ["diff", "HEAD"])
        ]
        preview = previewing.start_and_reload(project)
        print_row(name, cold, *warm, *preview)
        shutil.rmtree(project)


def _time_claims(project: Path, repository: Path, runs: int) -> float:
    """The false ones are marked `wrong`, which is the same work and lets the check pass."""
    texts = []
    for line in (repository / "tests/claims/sample.jsonl").read_text(encoding="utf-8").splitlines():
        claim = json.loads(line)
        lines = [f"let {symbol} : {kind}" for symbol, kind in claim["symbols"].items()]
        lines += [f"given {premise}" for premise in claim["given"]]
        lines += [] if claim["truth"] else [f"wrong {claim['claim']}"]
        texts.append(
            "\n".join([f"## {claim['id']}", f"$${claim['claim']}$$", "```check", *lines, "```\n"])
        )
    cards.write_files(project, texts, 100)
    times = []
    for _ in range(runs):
        forget(project)
        times.append(seconds(PROOFDECK, "check", ".", folder=project))
    return median(times)


def time_course(scratch: Path, repository: Path, runs: int) -> None:
    def make_deck() -> float:
        return seconds("make", "deck", "ARGS=", folder=repository)

    cold = []
    for _ in range(runs):
        forget_cache()
        cold.append(make_deck())
    warm = median(make_deck() for _ in range(runs))
    print_header("Work", "Seconds")
    print_row(
        "`check` of 180 claims, cold cache", _time_claims(scratch / "claims", repository, runs)
    )
    print_row("`make deck`, cold cache: every proof and figure", median(cold))
    print_row("`make deck`, nothing changed", warm)
    print_row(
        "`proofdeck --help`",
        median(seconds(PROOFDECK, "--help", folder=scratch) for _ in range(runs)),
    )
