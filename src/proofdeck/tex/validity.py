"""Finds what Anki would reject, show in red or garble, and says where it is and how to mend it."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from proofdeck.tex import mathjax, remedies
from proofdeck.tex.arguments import Expectation
from proofdeck.tex.problems import MAX_NESTING, Problem
from proofdeck.tex.tokens import Token, group_end, spaced

_ESCAPES_IN_TEXT = (r"\$", r"\{", r"\}", r"\(")
_OPTION_TAKERS = (r"\begin{aligned}", r"\begin{gathered}")


def problems_of(tokens: list[Token]) -> list[Problem]:
    """The problems of an expanded formula, at its tokens' offsets."""
    if problem := _never_ending(tokens):
        return [problem]
    pieces = spaced(tokens)
    judgement = mathjax.judge("".join(pieces))
    problems = [remedies.unknown_command(name, _find(name, tokens)) for name in judgement.unknown]
    if judgement.error:
        if judgement.offset is None or judgement.error in remedies.UNCLOSED:
            token = _culprit(judgement, tokens)
        else:
            token = tokens[bisect_right(list(accumulate(map(len, pieces))), judgement.offset)]
        problems.append(remedies.rejection(judgement, token))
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


def _culprit(judgement: mathjax.Judgement, tokens: list[Token]) -> Token:
    """The token behind an error that MathJax noticed only later."""
    if judgement.error == "Unsafe":
        return next((token for token in tokens if token[0] in remedies.STYLING), tokens[0])
    if judgement.error == "Exhausted":
        return tokens[0]
    if judgement.error in remedies.UNCLOSED:
        opener, closer = remedies.UNCLOSED[judgement.error]
        opened: list[tuple[Token, int]] = []
        depth = 0
        for token in tokens:
            name = token[0].partition("{")[0].strip()
            depth += (token[0] == "{") - (token[0] == "}")
            if opened and depth < opened[-1][1]:
                break
            if name == opener:
                opened.append((token, depth))
            elif name == closer and opened and depth == opened[-1][1]:
                opened.pop()
        if opened:
            return opened[-1][0]
    return next(token for token in reversed(tokens) if not token[0].isspace())


def _garblings(tokens: list[Token]) -> Iterator[Problem]:
    """What MathJax accepts, but does not show as LaTeX would."""
    warned = False  # about the present stretch of text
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
