"""Puts MathJax's complaints in words that say what to do."""

import difflib
import re
from functools import lru_cache

from proofdeck.tex import mathjax
from proofdeck.tex.macros import BUILT_IN, Macros
from proofdeck.tex.problems import Problem
from proofdeck.tex.tokens import Token
from proofdeck.tex.vocabulary import COMMON_TOKENS

# For errors that MathJax gives no place to: the commands that can cause each.
SUSPECTS = {
    "Unsafe": (r"\href", r"\style", r"\bbox", r"\unicode", r"\mmlToken"),
    "Crash": (r"\prescript",),
    "Exhausted": (),
}

_LATIN_LOOKING = "Alpha Beta Epsilon Zeta Eta Iota Kappa Mu Nu Omicron Rho Tau Chi"
# What LaTeX's packages have, by what Anki has in its place.
_EQUIVALENTS = {
    **{name: rf"\mathbb{{{name[0]}}}" for name in ("R", "N", "Z", "Q", "C", "E", "RR", "NN", "ZZ")},
    **{name: rf"\operatorname{{{name}}}" for name in ("Var", "Cov", "tr", "Tr", "rank", "diag")},
    **{name: rf"\operatorname{{{name}}}" for name in ("sgn", "sign", "lcm", "sech", "softmax")},
    **dict(zip(_LATIN_LOOKING.split(), "ABEZHIKMNOPTX", strict=True)),
    "abs": r"\lvert … \rvert",
    "norm": r"\lVert … \rVert",
    "mathds": r"\mathbb",
    "bold": r"\mathbf",
    "emph": r"\textit",
    "textsc": r"\text",
    "intertext": r"\text",
    "nicefrac": r"\tfrac",
    "sfrac": r"\tfrac",
    "llbracket": r"[\![",
    "rrbracket": r"]\!]",
}
# By MathJax's name for the error: the message, with @ for the token at fault, and the remedy.
_REJECTIONS = {
    "MissingArgFor": (
        "`@` lacks an argument",
        r"brace each one: `\frac{a}{b}`, `\hat{\mathbf{x}}`",
    ),
    "EnvMissingEnd": (r"this `@` has no `\end`", "add it, inside the same braces"),
    "MissingBeginExtraEnd": (r"this `@` has no `\begin`", "add one, or remove this"),
    "DoubleExponent": ("this is a second exponent", "write `x^{ab}` or `{x^a}^b`"),
    "DoubleExponentPrime": ("this prime is a second exponent", "write `x'^2` or `{x^2}'`"),
    "DoubleSubscripts": ("this is a second subscript", r"write `x_{a_b}`, or `\_` to show a `_`"),
    "MissingScript": ("this `@` has nothing after it", r"add the script, or `\_` for a `_`"),
    "MissingOpenForSup": ("this exponent needs braces", "write `^{…}`"),
    "MissingOpenForSub": ("this subscript needs braces", r"write `_{…}`, or `\_` to show a `_`"),
    "CantUseHash1": ("`#` cannot stand in a formula", r"write `\#`"),
    "ExtraLeftMissingRight": (r"this `\left` has no `\right`", r"add one; `\right.` shows nothing"),
    "MissingLeftExtraRight": (r"this `\right` has no `\left`", r"add one; `\left.` shows nothing"),
    "MathNotTerminated": ("a `$` in this text is not closed", r"close it, or write `\$`"),
    "MaxBufferSize": ("MathJax's own macros fail in a formula this long", "split the formula"),
    "Exhausted": ("this formula is too much work for MathJax", "split it, or simplify it"),
}
_HINTS = {
    "MissingCloseBracket": "add `]`",
    "MissingDimOrUnits": "give a length such as `1em` or `2pt`",
    "MissingOrUnrecognizedDelim": r"put a bracket after it, such as `(`, `\{` or `\|`",
    "BracketMustBeDimension": r"put a space between `\\` and `[`",
    "MisplacedLimits": r"put it straight after an operator such as `\sum`, or use `\mathop{…}`",
    "EnvBadEnd": "use the same name in both",
    "ErroneousNestingEq": "use `aligned` or `gathered` for the inner one",
    "Misplaced": r"it belongs in `aligned`, `cases` or a matrix, outside any braces or `\left`",
}
_CODES = {
    "MissingArgFor": "missing-argument",
    "Exhausted": "formula-limit",
    "MaxBufferSize": "formula-limit",
    "ExtraLeftMissingRight": "unbalanced",
    "MissingLeftExtraRight": "unbalanced",
    "EnvMissingEnd": "unbalanced",
    "MissingBeginExtraEnd": "unbalanced",
}


def rejection(error: str, message: str, token: Token) -> Problem:
    text, offset, _ = token
    if error == "UnknownEnv":
        name = message.partition("'")[2][:-1]
        better = "array" if name == "tabular" else closest(name, "environment")
        hint = f"did you mean `{better}`?" if better else "use `aligned`, `cases` or a matrix"
        if name.startswith("tikz"):
            hint = r"show it as a picture, or write a square as `\begin{CD} A @>f>> B … \end{CD}`"
        message = f"Anki's MathJax has no environment `{name}`"
        return Problem(offset, "unknown-environment", message, hint)
    if error == "Unsafe":
        message = f"`{message[:60]}` could run code, fetch something or cover the card"
        return Problem(offset, "unsafe-formula", message, "use an https link, or a plain colour")
    if error == "Lasting":
        message = f"`{message}` would stay in force on every later card"
        return Problem(offset, "macro", message, r"remove it, or use `\newcommand`")
    if error == "Crash":
        what = f"`{text}`" if text.isprintable() else f"the character U+{ord(text[0]):04X}"
        hint = "write `{}^{a}_{b}X`" if text == r"\prescript" else "remove it"
        return Problem(offset, "invalid-formula", f"Anki's MathJax fails on {what}", hint)
    if error in _REJECTIONS:
        message, hint = _REJECTIONS[error]
        message = message.replace("@", text)
    else:
        message = re.sub(r"\\[A-Za-z]+(\{[\w*]*\})?|\\\\|&", r"`\g<0>`", message)
        message = message[:1].lower() + message[1:]
        hint = _HINTS.get(error, "Anki would show this formula as an error")
        if text == "&":
            hint = rf"write `\&` to show it; otherwise {hint}"
    return Problem(offset, _CODES.get(error, "invalid-formula"), message, hint)


def unknown_command(command: str, offset: int) -> Problem:
    name = command[1:]
    if name in "()[]":
        hint = "remove the backslash: a formula cannot start or end inside another"
    elif name == "val":
        hint = r"`\val` works on a card with a `drill` block"
    elif name in _EQUIVALENTS:
        hint = f"write `{_EQUIVALENTS[name]}`, or define `{name}` under [macros] in deck.toml"
    elif better := closest(name, "macro"):
        hint = f"did you mean `\\{better}`?"
    elif name.isalpha():
        hint = r"define it with `\newcommand`, or under [macros] in deck.toml"
    else:
        hint = "remove the backslash"
    return Problem(offset, "unknown-command", f"Anki's MathJax has no `{command}`", hint)


def with_own_macros(problem: Problem, source: str, macros: Macros) -> Problem:
    """Names the deck's macro that is at fault, or suggests one for an unknown command."""
    word = re.compile(r"\\([A-Za-z]+)").match(source, problem.offset)
    if not word:
        return problem
    if word[1] in macros:
        return problem._replace(message=f"{problem.message}, in the macro `{word[0]}`")
    if problem.code == "unknown-command":
        for name in difflib.get_close_matches(word[1], macros, 1, 0.74):
            return problem._replace(hint=f"did you mean `\\{name}`?")
    return problem


def literal_in_text(text: str, offset: int) -> Problem:
    if text in (r"\_", r"\%", r"\&", r"\#"):
        hint = f"write a bare `{text[1]}` there"
    elif text in ("~", "\\ ", r"\,"):
        hint = "write a space"
    elif text == "{":
        hint = r"remove the braces, or write `\{` and `\}` if they are meant"
    else:
        hint = r"close the text before it, as in `\text{one }\textbf{two}`"
    shown = "\\" if text == "\\\\" else text
    message = f"inside text, Anki shows this literally, as `{shown}`"
    return Problem(offset, "garbled", message, hint, "warning")


@lru_cache(maxsize=1024)
def closest(name: str, kind: mathjax.NameClass) -> str:
    known = [other.lstrip("\\") for other in mathjax.names(kind)]
    known += BUILT_IN if kind == "macro" else ()
    common = [other for other in known if "\\" + other in COMMON_TOKENS or other in BUILT_IN]
    shuffled = [other for other in known if sorted(other.lower()) == sorted(name.lower())]
    if shuffled and len(name) > 2:
        return difflib.get_close_matches(name, shuffled, 1, 0)[0]
    # `\alphax` is two things run together.
    starts = [start for start in common if len(start) > 1 and name[:-1] == start]
    near = difflib.get_close_matches(name[:40], common, 1, 0.74)
    if starts and near in ([], starts):
        return f"{starts[0]} {name[-1]}"
    return next(iter(near or difflib.get_close_matches(name[:40], known, 1, 0.74)), "")
