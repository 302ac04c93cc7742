"""Turns the running text between Anki's [latex] tags into HTML with formulas."""

import html
import re
from collections.abc import Iterator

from proofdeck.importers.markup.spelling import markup
from proofdeck.source.blanks import OPENER

_MATH_ENVIRONMENT = r"(?:align|alignat|eqnarray|equation|gather|multline)\*?"
_LATEX_TOKEN = re.compile(
    rf"""(?P<math>\$\$?|\\[(\[]|\\begin\{{(?:displaymath|math|{_MATH_ENVIRONMENT})\}})
      | (?P<blank>{OPENER}) | :: | \{{\\(?:bf|it|em|tt)[ ]
      | \\(?:begin|end)\{{\w+\}} | \\[A-Za-z]+(?:\{{|[ ])? | \\. | \n[ ]*\n | ---? | `` | ''
      | [{{}}~^_] | %[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_BLANK = "blank"  # among the open groups
_NO_FORMULA = re.compile(
    r"\$|\\\[|\\begin\{(?!\w?matrix|array|cases|aligned)"
    r"|(?<![\\A-Za-z])[A-Za-z]{2,}+ [a-z]{2,}+ [a-z]{2}(?![^{}]{0,200}\})"  # a sentence
)
_LATEX_GROUPS = {
    **dict.fromkeys(("{", r"\mbox{", r"\text{", r"\textrm{", r"\textsc{", r"\textsf{"), "span"),
    **dict.fromkeys((r"\emph{", r"\textit{", r"{\em ", r"{\it "), "i"),
    **dict.fromkeys((r"\textbf{", r"{\bf "), "b"),
    **dict.fromkeys((r"\texttt{", r"{\tt "), "code"),
    r"\underline{": "u",
}
_LATEX_WORDS = {
    **{f"\\{character}": html.escape(character) for character in "#$%&_{} "},
    **dict.fromkeys((r"\\", r"\newline"), "<br>"),
    **dict.fromkeys((r"\par", "\n\n"), "<br><br>"),
    **dict.fromkeys((r"\noindent", r"\centering"), ""),
    **dict.fromkeys((r"\dots", r"\ldots"), "…"),
    **dict.fromkeys(("~", r"\quad", r"\qquad"), " "),
    "--": "–",
    "---": "—",
    "``": "“",
    "''": "”",
    r"\item": "<li>",
    r"\begin{itemize}": "<ul>",
    r"\end{itemize}": "</ul>",
    r"\begin{enumerate}": "<ol>",
    r"\end{enumerate}": "</ol>",
    r"\begin{center}": "<div>",
    r"\end{center}": "</div>",
}


def formula_element(tex: str, *, display: bool) -> str:
    block = ' block="true"' if display else ""
    return f"<anki-mathjax{block}>{html.escape(tex)}</anki-mathjax>"


def latex_as_html(latex: str) -> str:
    """[latex] holds running text. What has no like in Markdown is shown as its source."""
    try:
        return "".join(_latex_pieces(latex))
    except (KeyError, IndexError, ValueError):
        if not _NO_FORMULA.search(latex):
            return formula_element(latex, display=False)  # a preamble may open math mode
        source = re.sub(OPENER, lambda blank: markup(blank[0]), html.escape(latex.strip()))
        return f'<pre class="language-latex unsupported">{source}</pre>'


def _latex_pieces(latex: str) -> Iterator[str]:
    groups: list[str] = []
    position = 0
    while token := _LATEX_TOKEN.search(latex, position):
        yield html.escape(latex[position : token.start()])
        text, position = token[0], token.end()
        if token["math"]:
            ending = {r"\(": r"\)", r"\[": r"\]"}.get(text, text.replace("begin", "end"))
            end = latex.index(ending, position)
            whole = re.fullmatch(rf"\\begin\{{{_MATH_ENVIRONMENT}\}}", text)
            tex = f"{text}{latex[position:end]}{ending}" if whole else latex[position:end]
            yield formula_element(tex, display=text not in ("$", r"\(", r"\begin{math}"))
            position = end + len(ending)
        elif token["blank"]:
            groups.append(_BLANK)
            yield markup(text)
        elif text == "::":
            yield markup(text) if _BLANK in groups else text
        elif text == "}" and groups[-1] == _BLANK:
            groups.pop()
            position += latex.startswith("}", position)
            yield markup("}}")
        elif text in _LATEX_GROUPS:
            groups.append(_LATEX_GROUPS[text])
            yield f"<{groups[-1]}>"
        elif text == "}":
            yield f"</{groups.pop()}>"
        elif not text.startswith("%"):
            yield _LATEX_WORDS[text if text == "\\ " else text.replace(" ", "")]
    yield html.escape(latex[position:])
