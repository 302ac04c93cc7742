"""Checks unsaved text, a few cards at a time. The server runs this in another process."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from proofdeck.diagnostics import Diagnostic
from proofdeck.model import Answer, Claim, Deck, all_answers
from proofdeck.notes.compiled import Compiled
from proofdeck.notes.compiling import compile_outline, outline_of
from proofdeck.operations import check_project, quiet_world
from proofdeck.pipeline import compile_deck
from proofdeck.project import Project
from proofdeck.source.outline import Outline

_LARGEST_STEP = 16  # cards, or a 16th of the file; a keystroke loses the work of one step


class Unsaved(NamedTuple):
    project: Project  # narrowed to the one file
    data: bytes
    allow_scripts: bool = False

    def outline(self) -> Outline:
        return outline_of(self.data, self.project.files[0], self.project.config)


class Found(NamedTuple):
    """What checking a section adds to reading it."""

    line: int  # of the section at that time
    diagnostics: list[Diagnostic]
    claims: list[Claim]
    answers: list[Answer]


class Step(NamedTuple):
    found: dict[int, Found]  # by the section's index
    elsewhere: list[Diagnostic]  # in other files, such as definitions.toml


def check_in_steps(unsaved: Unsaved, first: list[int]) -> Iterator[Step]:
    """The sections `first`, in that order, and then the file as a whole."""
    outline, size = unsaved.outline(), 1
    while first:
        some, first = sorted(first[:size]), first[size:]
        compiled = compile_outline(Outline([outline.sections[n] for n in some], []), survey=False)
        deck = check_alone(unsaved, compiled)
        problems = [one for one in deck.diagnostics if one.code != "no-cards"]
        found = _by_section(outline, compiled, deck, problems).found
        yield Step({n: found[n] for n in some if outline.sections[n][1].level == 2}, [])
        size = min(2 * size, max(_LARGEST_STEP, len(outline.sections) // _LARGEST_STEP))

    project, compiled = unsaved.project, compile_outline(outline, survey=False)
    world = quiet_world(project.root, unsaved.allow_scripts)
    _, whole, problems = check_project(project, world, compiled)
    assert whole
    if not whole.notes:  # it may only describe a deck, or be new
        problems = [one for one in problems if one.code != "no-cards"]
    yield _by_section(outline, compiled, whole, problems)


def check_alone(unsaved: Unsaved, compiled: Compiled) -> Deck:
    """Without the other files and the pictures, which no verdict should wait for."""
    project = unsaved.project._replace(other_files=[])
    return compile_deck(project, quiet_world(project.root), unsaved=compiled._replace(media=[]))


def _by_section(outline: Outline, read: Compiled, deck: Deck, problems: list[Diagnostic]) -> Step:
    starts = [section.line for _, section in outline.sections]
    found = {n: Found(line, [], [], []) for n, line in enumerate(starts)}

    def at(line: int) -> Found:
        return found[max(0, bisect_right(starts, line) - 1)]

    known = {(one.code, one.span) for one in read.diagnostics}
    elsewhere: list[Diagnostic] = []
    for one in (one for one in problems if (one.code, one.span) not in known):
        is_here = starts and one.span.path == outline.sections[0][0].path
        (at(one.span.line).diagnostics if is_here else elsewhere).append(one)
    for claim in deck.claims:
        at(claim.span.line).claims.append(claim)
    for answer in all_answers(deck):
        at(answer.span.line).answers.append(answer)
    return Step(found, elsewhere)
