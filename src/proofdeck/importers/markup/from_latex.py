"""Turns the running text between Anki's [latex] tags into HTML with formulas."""

import html
import re
from collections.abc import Iterator

_MATH_ENVIRONMENT = r"(?:align|alignat|eqnarray|equation|gather|multline)\*?"
_LATEX_TOKEN = re.compile(
    rf"""(?P<math>\$\$?|\\[(\[]|\\begin\{{(?:displaymath|math|{_MATH_ENVIRONMENT})\}})
      | \\(?:begin|end)\{{\w+\}} | \\[A-Za-z]+(?:\{{|[ ])? | \\. | \n[ ]*\n | ---? | `` | ''
      | [{{}}~^_] | %[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_LATEX_GROUPS = {
    "{": "span",
    r"\emph{": "i",
    r"\text{": "span",
    r"\textbf{": "b",
    r"\textit{": "i",
    r"\textrm{": "span",
    r"\texttt{": "code",
    r"\underline{": "u",
}
_LATEX_WORDS = {
    **{f"\\{character}": html.escape(character) for character in "#$%&_{} "},
    **dict.fromkeys((r"\\", r"\newline"), "<br>"),
    **dict.fromkeys((r"\par", "\n\n"), "<br><br>"),
    **dict.fromkeys((r"\noindent", r"\centering"), ""),
    **dict.fromkeys((r"\dots", r"\ldots"), "…"),
    "~": " ",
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
        if not re.search(r"\$|\\\[|\\begin\{(?!\w?matrix|array|cases|aligned)", latex):
            return formula_element(latex, display=False)  # a preamble may open math mode
        return f'<pre class="language-latex unsupported">{html.escape(latex.strip())}</pre>'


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
        elif text in _LATEX_GROUPS:
            groups.append(_LATEX_GROUPS[text])
            yield f"<{groups[-1]}>"
        elif text == "}":
            yield f"</{groups.pop()}>"
        elif not text.startswith("%"):
            yield _LATEX_WORDS[text if text == "\\ " else text.replace(" ", "")]
    yield html.escape(latex[position:])
