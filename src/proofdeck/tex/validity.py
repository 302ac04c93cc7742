"""Finds what Anki would reject, show in red or garble, and says where it is and how to mend it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from proofdeck.tex import mathjax, remedies
from proofdeck.tex.arguments import Expectation
from proofdeck.tex.problems import MAX_NESTING, Problem
from proofdeck.tex.tokens import Token, group_end, spaced

_MAX_UNKNOWN = 10  # commands reported for one formula
_OPENERS = {"}": "{", r"\right": r"\left", r"\end": r"\begin"}
_ESCAPES_IN_TEXT = (r"\$", r"\{", r"\}", r"\(")
_OPTION_TAKERS = (r"\begin{aligned}", r"\begin{gathered}")


def problems_of(tokens: list[Token]) -> list[Problem]:
    """The problems of an expanded formula, at its tokens' offsets."""
    if problem := _never_ending(tokens):
        return [problem]
    pieces = spaced(tokens)
    judgement = mathjax.judge("".join(pieces))
    unknown = judgement.unknown[:_MAX_UNKNOWN]
    problems = [remedies.unknown_command(name, _find(name, tokens)) for name in unknown]
    if judgement.error:
        index = len(tokens)
        if judgement.offset is not None:
            index = bisect_right(list(accumulate(map(len, pieces))), judgement.offset)
        error, token = _cause(judgement.error, tokens, index)
        problems.append(remedies.rejection(error, judgement.message, token))
    return sorted(problems or _garblings(tokens))


def _never_ending(tokens: list[Token]) -> Problem | None:
    """MathJax finds a formula's end by counting braces, and leaves one without an end as text."""
    opened = []
    for text, offset, _ in tokens:
        if text == "{":
            opened.append(offset)
            if len(opened) > MAX_NESTING:
                message = f"braces are nested more than {MAX_NESTING} deep here"
                return Problem(offset, "formula-limit", message, "split the formula")
        elif text == "}":
            if not opened:
                hint = r"remove it, or write `\}` to show a brace"
                return Problem(offset, "unbalanced", "this `}` closes nothing", hint)
            opened.pop()
        elif text == "\\":
            hint = r"remove it, or write `\backslash` to show one"
            return Problem(offset, "invalid-formula", "this backslash starts no command", hint)
        elif text.startswith(r"\verb") and _hides_the_end(text):
            message = r"Anki would lose the formula's end because of what this `\verb` holds"
            return Problem(offset, "invalid-formula", message, "show it as `code` instead")
    if opened:
        hint = r"add `}`, or write `\{` to show a brace"
        return Problem(opened[-1], "unbalanced", "this `{` is never closed", hint)
    return None


def _hides_the_end(verbatim: str) -> bool:
    balanced = group_end(f"{{{verbatim}}}", 0, len(verbatim) + 2) == len(verbatim) + 2
    return not balanced or r"\)" in verbatim or r"\]" in verbatim


def _find(name: str, tokens: list[Token]) -> int:
    """The offset of the first use of a command, outside text if possible."""
    uses = [(mode != "m", token[1]) for token, mode in _with_modes(tokens) if token[0] == name]
    return min(uses)[1] if uses else tokens[0][1]


def _cause(error: str, tokens: list[Token], index: int) -> tuple[str, Token]:
    """The mistake behind the error that MathJax noticed at `tokens[index]`, or at their end."""
    read = [token for token in tokens[: index + 1] if not token[0].isspace()]
    if index == len(tokens) and (suspects := remedies.SUSPECTS.get(error)) is not None:
        return error, next((token for token in read if token[0] in suspects), read[0])
    if error in ("ExtraLeftMissingRight", "EnvMissingEnd", "ExtraCloseMissingOpen"):
        # The braces match, so something else is cut short by the end of its group.
        if error == "ExtraCloseMissingOpen" and read[-1][0] != "}":
            return "MissingArgFor", read[-1]
        if read[-1][0] == "}" and read[-2][0] in "^_":
            return "MissingScript", read[-2]
        if opener := _unclosed(tokens):
            return "ExtraLeftMissingRight" if opener[0] == r"\left" else "EnvMissingEnd", opener
    return error, read[-1]


def _unclosed(tokens: list[Token]) -> Token | None:
    """The first `\\left` or `\\begin` found to be open at the end of its group."""
    opened = []
    for token in tokens:
        name = token[0] if token[0] == "{" else token[0].partition("{")[0].strip()
        if name in _OPENERS.values():
            opened.append((name, token))
        elif name in _OPENERS and opened:
            if opened[-1][0] != _OPENERS[name]:
                break
            opened.pop()
    return next((token for name, token in reversed(opened) if name != "{"), None)


def _garblings(tokens: list[Token]) -> Iterator[Problem]:
    """What MathJax accepts, but does not show as LaTeX would."""
    warned = False  # about the present run of text
    visible = [token for token in tokens if not token[0].isspace()]
    for index, ((text, offset, _), mode) in enumerate(_with_modes(visible)):
        if mode != "t":
            warned = False
        if text in (r"\ref", r"\eqref"):
            message = f"Anki shows `{text}` as ???, since cards have no labels"
            yield Problem(offset, "garbled", message, "write the equation's number", "warning")
        elif mode == "t" and not warned and text[0] in "\\~{" and text not in _ESCAPES_IN_TEXT:
            warned = True
            yield remedies.literal_in_text(text, offset)
        elif text == "[" and index and visible[index - 1][0] in _OPTION_TAKERS:
            option = "".join(token[0] for token in visible[index + 1 : index + 3])
            if option not in ("t]", "b]", "c]"):
                message = (
                    f"`{visible[index - 1][0]}` takes this bracket for an option, and hides it"
                )
                yield Problem(offset, "garbled", message, "put `{}` before it", "warning")


def _with_modes(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    expected = Expectation()
    for token in tokens:
        yield token, expected.group.mode
        if not token[0].isspace():
            expected.advance(token[0])
