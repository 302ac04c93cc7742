"""A document as the protocol shows it."""

from collections.abc import Iterator

from lsprotocol import types

from proofdeck.diagnostics import Diagnostic, Span
from proofdeck.lsp.completion import choices_after
from proofdeck.lsp.document import Document, Part, end_of
from proofdeck.lsp.fixes import Fix

_Severity = types.DiagnosticSeverity
_SHORT = ("partial", "unchecked")
_SEVERITIES = {"error": _Severity.Error, "warning": _Severity.Warning}


def diagnostics(document: Document) -> list[types.Diagnostic]:
    found = [_diagnostic(one, document.range(one.span)) for one in document.problems]
    found += map(on_first_line, document.elsewhere)
    for part in document.parts:
        found += diagnostics_of(document, part)
    return found


def diagnostics_of(document: Document, part: Part) -> list[types.Diagnostic]:
    problems, answer = list(part.diagnostics), part.answer
    is_listed = part.setting.mode not in ("survey", "answers")  # there it is an error already
    if answer and answer.status in _SHORT and is_listed and not answer.excuse:
        problems.append(Diagnostic(answer.status, _start(part), answer.shortfall, answer.remedy))
    return [_diagnostic(one, _extent(document, part, one.span)) for one in problems]


def _extent(document: Document, part: Part, start: Span) -> types.Range:
    """A verdict's fault runs to the end of its formula."""
    claim = part.claim_at(start)
    return document.range(start, claim and end_of(claim.span, claim.source))


def on_first_line(problem: Diagnostic) -> types.Diagnostic:
    """One of another file, which may not be open."""
    top = types.Range(types.Position(0, 0), types.Position(1, 0))
    return _diagnostic(problem._replace(message=f"{problem.span}: {problem.message}"), top)


def _diagnostic(problem: Diagnostic, place: types.Range) -> types.Diagnostic:
    # These are no mistakes of the author's.
    is_mild = problem.code in (*_SHORT, "scripts-not-allowed")
    return types.Diagnostic(
        place,
        f"{problem.message}\nhint: {problem.hint}" if problem.hint else problem.message,
        severity=_Severity.Hint if is_mild else _SEVERITIES[problem.severity],
        code=problem.code,
        source="proofdeck",
    )


def statuses(document: Document, shown: types.Range) -> Iterator[types.InlayHint]:
    for part in document.parts:
        if part.answer and shown.start.line < part.section.line <= shown.end.line + 1:
            end = end_of(_start(part), document.line(part.section.line))
            yield types.InlayHint(document.position(end), part.answer.status, padding_left=True)


def hover(document: Document, span: Span) -> types.Hover | None:
    """As plain text, so that nothing on a card becomes a link or a picture."""
    if not (part := document.part_at(span.line)):
        return None
    said = []
    if answer := part.answer:
        said += [answer.status, answer.statement, answer.reason]
        said += [answer.remedy and f"hint: {answer.remedy}"]
    if claim := part.claim_at(span):
        verdict = f"This formula: {claim.verdict}{': ' * bool(claim.detail)}{claim.detail}"
        said.append("\n- ".join((verdict, *claim.assumptions, *claim.steps)))
    content = types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(filter(None, said)))
    return types.Hover(content) if said else None


def symbols(document: Document) -> list[types.DocumentSymbol]:
    top: list[types.DocumentSymbol] = []
    cards = top
    for part in (part for part in document.parts if part.section.level):
        text, start = part.section.text.rstrip(), _start(part)
        words = (line.strip("# \t") for line in text.split("\n") if not line.startswith("<!--"))
        symbol = types.DocumentSymbol(
            name=next(filter(str.strip, words), "(empty)"),
            kind=types.SymbolKind.String if part.section.level == 2 else types.SymbolKind.Namespace,
            range=document.range(start, end_of(start, text)),
            selection_range=document.range(start, end_of(start, text.partition("\n")[0].rstrip())),
            detail=part.answer.status if part.answer else None,
        )
        if part.section.level == 1:
            symbol.children = cards = []
            top.append(symbol)
        else:
            cards.append(symbol)
            top[-1].range.end = symbol.range.end
    return top


def completions(document: Document, span: Span) -> Iterator[types.CompletionItem]:
    part = document.part_at(span.line)
    first = part.section.line if part and part.section.level else 1
    above = (f"{document.line(number)}\n" for number in range(first, span.line))
    text = "".join(above) + document.line(span.line)[: span.column - 1]
    typed, choices = choices_after(text, document.unsaved.project.root)
    place = document.range(span._replace(column=span.column - len(typed)), span)
    for name, about in choices.items():
        yield types.CompletionItem(
            name, detail=about or None, text_edit=types.TextEdit(place, name)
        )


def action(document: Document, uri: str, part: Part, fix: Fix) -> types.CodeAction:
    start, end = (_start(part).advanced(part.section.text, at) for at in (fix.start, fix.end))
    edit = types.TextEdit(document.range(start, end), fix.new.replace("\n", document.newline))
    return types.CodeAction(
        fix.title,
        kind=types.CodeActionKind.QuickFix,
        diagnostics=diagnostics_of(document, part),
        edit=types.WorkspaceEdit(changes={uri: [edit]}),
    )


def _start(part: Part) -> Span:
    return Span(part.setting.path, part.section.line)
