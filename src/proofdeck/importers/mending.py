"""Changes what the build refuses into something that it takes, and that still shows what was there.

The build's own errors say where. So the rules for a valid card are written once, in the build.
"""

import re
from bisect import bisect_right
from itertools import accumulate

from proofdeck.diagnostics import Diagnostic
from proofdeck.importers.harvest import Remark
from proofdeck.importers.markup import spelling
from proofdeck.importers.markup.segments import Segment, segments
from proofdeck.importers.writer import NO_ANSWER, Entry, card_text
from proofdeck.kinds import Kind
from proofdeck.model import Claim

_MEDIA = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|<(?:img|audio|source|video)\b[^<>]*>")
_NEEDS_ITS_TEXT = re.compile(r"; (?:kind: (?!reversed)\w+|steps: [0-9 ]*[0-9])")
_STRAY_MARK = re.compile(r"\$\$|\\(?:[(\[]|begin)|\{(?=\{c)|<(?=!--|<{6})|`{3,}|~{3,}|#")


def mend_spots(entry: Entry, first_line: int, errors: list[Diagnostic]) -> bool:
    """Turns each faulty formula or reference into code. False if an error is about none."""
    text = entry.text
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    parts = list(segments(text))
    starts = [part.start for part in parts]
    edits: dict[int, tuple[int, str, Remark]] = {}
    for code, span, message, hint, _ in errors:
        offset = line_starts[span.line - first_line] + span.column - 1
        part = parts[bisect_right(starts, offset) - 1]
        reason = message.partition("\n")[0]
        if code == "typed":
            start = text.index(entry.settings)
            end, new = start + len(entry.settings), entry.settings.replace("; kind: typed", "")
            entry.settings, outcome = new, "it is now a basic card"
        elif code != "blank" and part.kind == "formula":
            start, end = part.start, part.start + len(part.text)
            new, outcome = _as_code(part, text), "the formula is shown as code"
        elif found := _MEDIA.match(text, offset):
            start, end = found.span()
            new, outcome = spelling.code_span(found[0]), "the reference is shown as code"
        elif offset and (found := _STRAY_MARK.match(text, offset)):
            start, end = found.span()
            new = "\\" + "\\".join(found[0]) if found[0][0] != "\\" else "\\" + found[0]
            outcome = "it is shown as typed"
        else:
            return False
        edits.setdefault(start, (end, new, Remark(code, f"{reason}; {outcome}", new, hint)))
    for start, (end, new, _) in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    entry.text = text
    entry.remarks += [remark for _, _, remark in edits.values()]
    return True


def set_aside(entry: Entry, errors: list[Diagnostic], claims: list[Claim]) -> None:
    """Keeps the formulas that fail their check as they are, and has the checker pass over them."""
    failed = [claim for claim in claims if claim.verdict in {error.code for error in errors}]
    lines = list(dict.fromkeys(f"ignore {' '.join(claim.source.split())}" for claim in failed))
    if not lines or any(f"\n{line}\n" in entry.text or "```" in line for line in lines):
        lines = ["skip one of its formulas fails the check"]
    for code, span, message, _, _ in errors:
        # An error may point at one step inside its formula.
        source = next((one.source for one in reversed(failed) if one.span <= span), "")
        reason, excerpt = (text.strip().partition("\n")[0] for text in (message, source))
        outcome = f"a line `{lines[0].split()[0]} …` sets it aside, so that the deck builds"
        hint = "correct the formula, or declare its symbols; then remove that line"
        entry.remarks.append(Remark(code, f"{reason}; {outcome}", excerpt, hint))
    entry.text += "\n".join(["\n\n```check", *lines, "```"])


def show_as_source(entry: Entry, error: Diagnostic, *, keep_blanks: bool) -> None:
    """Puts each side in a code block, where nothing but a blank can be at fault."""
    reason = error.message.partition("\n")[0]
    remark = Remark(error.code, f"{reason}; the whole text is shown as code")
    entry.remarks = [*(one for one in entry.remarks if not one.excerpt), remark]
    if not (card := entry.card):
        entry.text = _fenced(entry.text)
        return
    question, answer, extra = (_fenced(side) for side in card.sides)
    if card.has_answer:
        card.kind = Kind.BASIC
    elif keep_blanks:
        question = spelling.fence(spelling.cleaned(card.question))
    else:
        card.kind, answer, extra = Kind.BASIC, extra or NO_ANSWER, ""
    entry.settings = _NEEDS_ITS_TEXT.sub("", entry.settings)
    entry.text = card_text(question, answer, extra, entry.settings, card)


def _fenced(markdown: str) -> str:
    shown = spelling.without_blanks(spelling.cleaned(markdown))
    return markdown and spelling.fence(shown)


def _as_code(formula: Segment, text: str) -> str:
    end = formula.start + len(formula.text)
    is_alone = text[: formula.start].endswith("\n\n") and text[end : end + 2] in ("", "\n\n")
    if "\n" in formula.text and is_alone:
        return spelling.fence(formula.text, "latex")
    line_start = text.rfind("\n", 0, formula.start) + 1
    margin = r"\n[ \t>]*" if text[line_start:].lstrip(" ").startswith(">") else r"\n[ \t]*"
    span = spelling.code_span(re.sub(margin, " ", formula.text))
    # Backticks that touch would be read as one run.
    return " " * (text[formula.start - 1] == "`") + span + " " * (text[end : end + 1] in ("`", "$"))
