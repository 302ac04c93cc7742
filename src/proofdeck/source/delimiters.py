"""Where code spans and formulas end."""

import re
from functools import cache

_ENVIRONMENTS = (
    r"(?:align|alignat|aligned|alignedat|array|d?cases|eqnarray|equation|flalign|gather|gathered"
    r"|multline|split|[pbBvV]?matrix)\*?"
)
_COMMAND_OPENER = re.compile(rf"\\(?:[(\[]|begin\{{{_ENVIRONMENTS}\}})")
FORMULA_OPENER = rf"\$\$|{_COMMAND_OPENER.pattern}"

_CLOSERS = {"$$": "$$", "\\(": "\\)", "\\[": "\\]"}
_OPENER_OR_SKIPPED = re.compile(rf"(?P<opener>{FORMULA_OPENER})|\\.|`+|\$")
_BACKTICKS = re.compile(r"`+")
# A formula never holds a backtick, and its \text{…} may hold a formula of its own.
_TO_NEXT_DOLLAR = re.compile(
    r"(?:[^\\$`]++|\\(?:text[a-z]*|[mh]box)\{(?:[^{}$]++|\$[^$]++\$){1,20}+\}|\\.)*+(?=\$)",
    re.DOTALL,
)
# The second dollar starts something else: `$5 ($x$ each)`, `$HOME/$USER`, `US$}} or {{c2::CA$`.
_PROSE_UP_TO_DOLLAR = re.compile(
    r"""(?:[0-9]|[A-Z_]{2})[^\\$]*(?<=[("“/:\u3000-\u9fff\uff00-\uffef])\$[A-Za-z\\]"""
    r"|[^{}$]*+\}\}[^{$]*+\{\{c[0-9]"
)


def closer_of(opener: str) -> str:
    return _CLOSERS.get(opener) or opener.replace("begin", "end", 1)


@cache
def _up_to_delimiter(opener: str) -> re.Pattern[str]:
    either = f"{re.escape(closer_of(opener))}|{re.escape(opener)}"
    return re.compile(rf"(?:[^\\$]++|(?!{either})\\?+.)*+({either})", re.DOTALL)


class Delimiters:
    """Searches one text. It remembers what is not there, so that no search is made twice."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._absent: set[str] = set()

    def code_end(self, ticks: str, start: int) -> int:
        """Where the run of backticks that closes `ticks` starts, or -1."""
        if ticks not in self._absent:
            for run in _BACKTICKS.finditer(self._text, start):
                if run[0] == ticks:
                    return run.start()
            self._absent.add(ticks)
        return -1

    def formula_end(self, opener: str, start: int) -> int:
        """Where the closer of a formula that starts with `opener` starts, or -1."""
        if opener not in self._absent:
            closer, depth = closer_of(opener), 1
            nests = opener.startswith("\\begin")
            while found := _up_to_delimiter(opener).match(self._text, start):
                depth += -1 if found[1] == closer else nests
                if not depth:
                    return found.start(1)
                start = found.end()
            self._absent.add(opener)
        return -1

    def next_dollar(self, start: int) -> int:
        """The `$` that could close a formula that starts here, or -1."""
        found = _TO_NEXT_DOLLAR.match(self._text, start)
        return found.end() if found else -1

    def dollar_end(self, start: int) -> int:
        """Like `next_dollar`, but -1 for a pair that reads as prose: "$5 and $10"."""
        end, text = self.next_dollar(start), self._text
        if end <= start or text[end + 1 : end + 2].isdigit() or text[start:end].isspace():
            return -1
        if _PROSE_UP_TO_DOLLAR.match(text, start, end + 2):
            return -1
        return end if text[start].isspace() == text[end - 1].isspace() else -1


def closer_left_open(line: str) -> str:
    """The closer of a formula that starts on this line and does not end on it, or ""."""
    if "$$" not in line and not _COMMAND_OPENER.search(line):
        return ""
    delimiters, position = Delimiters(line), 0
    while found := _OPENER_OR_SKIPPED.search(line, position):
        position, token = found.end(), found[0]
        if found["opener"]:
            end = delimiters.formula_end(token, position)
            if end < 0:
                return closer_of(token)
            position = end + len(closer_of(token))
        elif token == "$":
            position = max(position, delimiters.dollar_end(position) + 1)
        elif token[0] == "`" and (end := delimiters.code_end(token, position)) >= 0:
            position = end + len(token)
    return ""
