"""Code spans and blocks, with their blanks."""

from proofdeck.cache import remembered
from proofdeck.render.escaping import attribute, escaped
from proofdeck.source.blanks import unescaped
from proofdeck.source.pieces import Code
from proofdeck.tex.formula import Blank


def blank_edges(blank: Blank, hint: str) -> tuple[str, str]:
    """Anki's syntax before and after a blank's text. The hint is HTML."""
    numbers = ",".join(map(str, blank.numbers))
    return "{{c" + numbers + "::", f"::{hint}}}}}" if hint else "}}"


def code_html(code: Code, cloze: bool) -> str:
    if code.language is None and not code.blanks:
        return f"<code>{escaped(unescaped(code.text), cloze)}</code>"
    return _marked_html(code, cloze)


@remembered
def _marked_html(code: Code, cloze: bool) -> str:
    text, edges = _filled(code)
    runs = [("", text)]
    if code.language:
        from proofdeck.render import highlighting

        runs = highlighting.runs(text, code.language)
    html, position = [], 0
    edges.reverse()
    for name, run in runs:
        start, end = position, position + len(run)
        while position < end or (edges and edges[-1][0] == position):
            stop = min(end, edges[-1][0]) if edges else end
            if stop == position:
                html.append(edges.pop()[1])
                continue
            part = escaped(run[position - start : stop - start], cloze)
            html.append(f'<span class="{name}">{part}</span>' if name else part)
            position = stop
    if code.language is None:
        return f"<code>{''.join(html)}</code>"
    language = f' class="language-{attribute(code.language)}"' if code.language else ""
    return f"<pre><code{language}>{''.join(html)}</code></pre>"


def _filled(code: Code) -> tuple[str, list[tuple[int, str]]]:
    """The code without its blanks' syntax, so that it can be lexed, and where that syntax goes."""
    cuts = []
    for blank in code.blanks:
        opening, closing = blank_edges(blank, escaped(blank.hint or "", cloze=True))
        cuts += [(blank.start, blank.body_start, opening), (blank.body_end, blank.end, closing)]
    text, edges, position = "", [], 0
    for start, end, syntax in sorted(cuts):
        text += unescaped(code.text[position:start])
        edges.append((len(text), syntax))
        position = end
    return text + unescaped(code.text[position:]), edges
