"""What the peers do not have: checking by default, drills, `sync`, `pull` and `print`."""

import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import cards
from measuring import (
    PROOFDECK,
    commit_project,
    edit_one_card,
    forget,
    forget_cache,
    print_header,
    print_row,
    seconds,
)

# The question, the answer and the block, in which TOP makes each drill differ from the others.
_DRILLS = (
    (
        r"Differentiate $\val{a} x^{\val{n}}$",
        r"$\val{\frac{d}{dx} a x^n}$",
        "a : 2 .. TOP\nn : 3, 4, 5\ngiven a \\ne n",
    ),
    (
        r"$\frac{d}{dx} \sin(\val{a}x + \val{b}) = ?$",
        r"$\val{\frac{d}{dx} \sin(ax + b)}$",
        "a : 2 .. TOP\nb : -5 .. 5",
    ),
    (
        r"Solve $\val{a}x + \val{b} = \val{c}$",
        r"$x = \val{\frac{c - b}{a}}$",
        "a : 2 .. TOP\nb, c : -9 .. 9",
    ),
    (r"$\val{A}\val{v} = ?$", r"$\val{A v}$", "A : 2 x 2 of -3 .. TOP\nv : 2 x 1 of 0 .. 4"),
    (
        r"$\int_0^{\val{a}} x^{\val{n}} \, dx = ?$",
        r"$\val{\int_0^a x^n dx}$",
        "a : 1 .. TOP\nn : 1 .. 4",
    ),
    (
        r"Chance of $\val{k}$ heads in $\val{n}$ tosses at $\val{p}$?",
        r"$\binom{\val{n}}{\val{k}} \val{p}^{\val{k}} \val{1 - p}^{\val{n - k}}"
        r" \approx \val[3 s.f.]{\binom{n}{k} p^k (1 - p)^{n - k}}$",
        "n : 4 .. TOP\nk : 1 .. 3\np : 0.1 .. 0.9 by 0.1",
    ),
    (r"Expand $(x + \val{a})(x + \val{b})$", r"$\val[expand]{(x + a)(x + b)}$", "a, b : -9 .. TOP"),
    (
        r"Mean of $\val{a}, \val{b}, \val{c}$?",
        r"$\frac{\val{a} + \val{b} + \val{c}}{3} = \val{\frac{a + b + c}{3}}$",
        "a, b, c : 1 .. TOP",
    ),
)


def time_features(scratch: Path, scale: float) -> None:
    count, drills = int(10_000 * scale), int(200 * scale)
    print_header("Work", "Seconds")
    project = scratch / "checked"
    _write(project, list(_cards(count)))
    print_row(f"Check and build {count:,} cards, cold", seconds(PROOFDECK, "build", folder=project))
    edit_one_card(project)
    print_row("The same, one edit of words", seconds(PROOFDECK, "build", folder=project))
    _edit_one_claim(project)
    print_row("The same, one edit of a claim", seconds(PROOFDECK, "build", folder=project))
    sheet = seconds(PROOFDECK, "print", "-o", "sheet.html", folder=project)
    print_row(f"`print` of the {count:,} cards", sheet)
    if find_spec("anki"):
        _time_sync(project, count)
        _time_pull(project, count, max(1, count // 100))
        _write(small := scratch / "small", list(_cards(100)))
        seconds(PROOFDECK, "build", folder=small)
        _time_pull(small, 100, 1)
    else:
        print_row("`sync` and `pull`, for which the benchmark needs `pip install anki`", "–")
    forget_cache()
    imported = seconds(
        PROOFDECK, "import", project / "dist/Benchmark.apkg", "-o", "in", folder=scratch
    )
    print_row(f"`import` of the {count:,} cards, which checks them, cold", imported)
    shutil.rmtree(project)

    _write(project, list(_drills(drills)))
    print_row(f"Check and build {drills} drills, cold", seconds(PROOFDECK, "build", folder=project))
    print_row("The same, nothing changed", seconds(PROOFDECK, "build", folder=project))
    worksheet = seconds(PROOFDECK, "print", "--questions", "-o", "sheet.html", folder=project)
    print_row(f"`print --questions` of the {drills} drills, with new numbers", worksheet)
    shutil.rmtree(project)


def _cards(count: int) -> Iterator[str]:
    return (cards.as_proofdeck(*one) for one in enumerate(cards.make_cards(count)))


def _write(project: Path, texts: list[str]) -> None:
    cards.write_files(project / "content", texts, 100, "# Topic {n}\n\n")
    commit_project(project, checks=True)
    forget(project)


def _edit_one_claim(project: Path) -> None:
    file = project / "content/0.md"
    text = re.sub(r"(?m)^\$\$", "$$0 + ", file.read_text(encoding="utf-8"), count=1)
    file.write_text(text, encoding="utf-8")


def _drills(count: int) -> Iterator[str]:
    for number in range(count):
        turn, kind = divmod(number, len(_DRILLS))
        question, answer, block = _DRILLS[kind]
        answer += f"\n\n```drill\n{block.replace('TOP', str(9 + 2 * turn))}\n```"
        yield cards.as_proofdeck(number, cards.Card(question, answer))


def _time_sync(project: Path, count: int) -> None:
    from anki.collection import Collection

    collection = project / "dist/collection.anki2"
    Collection(str(collection)).close()
    sync = (PROOFDECK, "sync", "dist/Benchmark.apkg", "--collection", collection)
    print_row(f"`sync` of {count:,} new notes", seconds(*sync, folder=project))
    files = list(project.glob("content/*.md"))
    for file in files:
        edit_one_card(project, file.name)
    seconds(PROOFDECK, "build", folder=project)
    print_row(f"`sync` of the same, {len(files)} changed", seconds(*sync, folder=project))


def _time_pull(project: Path, count: int, edits: int) -> None:
    from anki.collection import Collection

    path = project / "dist/author.anki2"
    Collection(str(path)).close()
    seconds(PROOFDECK, "sync", "dist/Benchmark.apkg", "--collection", path, folder=project)
    with closing(Collection(str(path))) as collection:
        notes = list(map(collection.get_note, collection.find_notes("")[:: count // edits]))
        for note in notes:
            note["Extra"] += "<div>Added in Anki</div>"
        collection.update_notes(notes)
    pulled = seconds(PROOFDECK, "pull", path, folder=project)
    print_row(f"`pull` of {count:,} notes, {len(notes):,} edited", pulled)
