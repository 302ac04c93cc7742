"""Turns running LaTeX, as between Anki's [latex] tags, into HTML with formulas."""

import html
import re
import unicodedata
from collections.abc import Iterator

from proofdeck.importers.markup.segments import parts_of
from proofdeck.importers.markup.spelling import markup
from proofdeck.source.blanks import OPENER
from proofdeck.tex.tokens import group_end

_MATH_ENVIRONMENT = r"(?:align|alignat|eqnarray|equation|flalign|gather|multline)\*?"
_LATEX_TOKEN = re.compile(
    rf"""(?P<math>\$\$?|\\[(\[]|\\begin\{{(?:displaymath|math|{_MATH_ENVIRONMENT})\}})
      | (?P<blank>{OPENER}) | :: | \{{\\(?:bf|it|em|tt)(?:series|shape|family)?\b[ ]?
      | (?P<code>\\begin\{{(?P<name>tikz\w+|picture|verbatim)\}}.*?\\end\{{(?P=name)\}})
      | \\includegraphics\{{(?P<picture>[^{{}}]*)\}} | \\(?:begin|end)\{{\w+\*?\}}
      | \\[A-Za-z]+(?:\{{\}}|\{{|[ ])? | \\. | \n[ ]*\n | ---? | `` | '' | [{{}}~^_&] | %""",
    re.VERBOSE | re.DOTALL,
)
_BLANK = "blank"  # among the open groups
_COMMENT = re.compile(r"(\\.)|(%).*")
_LENGTH = r"(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\})"
_LAYOUT = re.compile(
    rf"""(?P<kept>\\\\)(?:\[[-0-9.]+[a-z]{{2}}\])? | (?P<kept2>\\\$)
      # In a formula, an author's own macro may have any of these names.
      | (?P<kept3>(?P<dollar>\$\$?)(?:[^$\\]|\\[\s\S])++(?P=dollar)
          | \\[(\[](?:[^\\]|\\[^()\[\]])*+ | \\ensuremath{_LENGTH}
          | \\begin\{{(?P<math>{_MATH_ENVIRONMENT}|displaymath|math)\}}
            (?s:.{{0,9999}}?)\\end\{{(?P=math)\}})
      | (?P<kept4>\\includegraphics|\\begin\{{(?:itemize|description|table|figure)\}})\[[^\[\]\n]*\]
      | \\begin\{{enumerate\}}\[(?P<labels>[^\[\]\n]*)\]
      | (?P<kept5>\\begin\{{(?:tabular|minipage)\}})(?:\[\w\])?{_LENGTH}
      | \\(?:vspace\*?|label|index){_LENGTH} | \\rule(?:\[[^\[\]\n]*\])?\{{\\\w+width\}}{_LENGTH}
      | \\(?P<accent>["'`^~]|[cvH](?=\{{))(?:\{{(?P<letter>[A-Za-z])\}}|(?P<letter2>[A-Za-z]))
      | \\(?P<sign>ss|S|o|O|ae|l)\b(?:\{{\}}|[ ](?=[a-z]))?""",
    re.VERBOSE,
)
_ACCENTS = dict(zip("\"'`^~cvH", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c\u030b", strict=True))
_SIGNS = {"ss": "ß", "S": "§", "o": "ø", "O": "Ø", "ae": "æ", "l": "ł"}
_COUNTERS = {"lettered": r"alph|\ba\b", "roman": r"roman|\bi\b"}  # of a list's items
_UNSEEN = r"""\noindent \centering \raggedright \hfill \vfill \smallskip \medskip \bigskip \hline
    \toprule \midrule \bottomrule \tiny \scriptsize \footnotesize \small \normalsize \large \Large
    \LARGE \huge \Huge \newpage \xspace \qed \- \/ \@ \! %"""
_NO_FORMULA = re.compile(
    r"\$|\\\[|\\begin\{(?!\w?matrix|array|cases|aligned)"
    r"|(?<![\\A-Za-z])[A-Za-z]{2,}+ [a-z]{2,}+ [a-z]{2}(?![^{}]{0,200}\})"  # a sentence
)
_LATEX_GROUPS = {
    **dict.fromkeys(("{", r"\mbox{", r"\text{", r"\textrm{", r"\textsc{", r"\textsf{"), "span"),
    **dict.fromkeys((r"\emph{", r"\textit{", r"\textsl{", r"{\em", r"{\it", r"{\itshape"), "i"),
    **dict.fromkeys((r"\textbf{", r"\paragraph{", r"{\bf", r"{\bfseries"), "b"),
    **dict.fromkeys((r"\texttt{", r"{\tt", r"{\ttfamily"), "code"),
    r"\underline{": "u",
    r"\textsuperscript{": "sup",
    r"\enquote{": "q",
    r"\caption{": "div",
}
_EMPTY_LAST_ROW = re.compile(r"<tr><td>\s*(?=</table>)")
_IN_TABLE = {"&": "</td><td>", r"\\": "</td></tr><tr><td>"}
_ENVIRONMENTS = {
    **dict.fromkeys(("itemize", "description", "compactitem"), "<ul>"),
    **dict.fromkeys(("enumerate", "compactenum"), "<ol>"),
    **dict.fromkeys(("center", "flushleft", "flushright", "table", "figure", "minipage"), "<div>"),
    **dict.fromkeys(("quote", "quotation"), "<blockquote>"),
    "lettered": '<ol type="a">',
    "roman": '<ol type="i">',
    "tabular": "<table><tr><td>",
}
_LATEX_WORDS = {
    **{f"\\{character}": html.escape(character) for character in "#$%&_{} "},
    **dict.fromkeys((r"\\", r"\newline"), "<br>"),
    **dict.fromkeys((r"\par", "\n\n"), "<br><br>"),
    **dict.fromkeys(_UNSEEN.split(), ""),
    **dict.fromkeys((r"\dots", r"\ldots"), "…"),
    **dict.fromkeys(("~", r"\quad", r"\qquad", r"\,", r"\;", "\\\n"), " "),
    r"\textbackslash": "&#92;",
    "&": "&amp;",
    "--": "–",
    "---": "—",
    "``": "“",
    "''": "”",
    r"\item": "<li>",
    **{rf"\begin{{{name}}}": tags for name, tags in _ENVIRONMENTS.items()},
    **{
        rf"\end{{{name}}}": "</" + re.split("[<> ]", tags)[1] + ">"
        for name, tags in _ENVIRONMENTS.items()
    },
}


def formula_element(tex: str, *, display: bool) -> str:
    block = ' block="true"' if display else ""
    return f"<anki-mathjax{block}>{html.escape(tex)}</anki-mathjax>"


def as_field(latex: str) -> str:
    return latex.strip() and f"[latex]{html.escape(latex, quote=False)}[/latex]"


def is_known(command: str) -> bool:
    return f"\\{command}" in _LATEX_WORDS or f"\\{command}{{" in _LATEX_GROUPS


def without_layout(latex: str) -> str:
    """On the same lines, without the text of comments and lengths, and with accents as Unicode."""
    latex = _COMMENT.sub(r"\1\2", latex)

    def plain(found: re.Match[str]) -> str:
        parts = parts_of(found, latex)
        if "labels" in parts:
            names = (name for name, sign in _COUNTERS.items() if re.search(sign, parts["labels"]))
            return rf"\begin{{{next(names, 'enumerate')}}}"
        letter = parts.get("letter", "") + _ACCENTS.get(parts.get("accent", ""), "")
        sign = _SIGNS.get(parts.get("sign", ""), "")
        return parts.get("kept") or sign or unicodedata.normalize("NFC", letter)

    return _LAYOUT.sub(plain, latex)


def latex_as_html(latex: str) -> str:
    """[latex] holds running text. What has no like in Markdown is shown as its source."""
    try:
        return _EMPTY_LAST_ROW.sub("", "".join(_latex_pieces(without_layout(latex))))
    except (KeyError, IndexError, ValueError):
        if not _NO_FORMULA.search(latex):
            return formula_element(latex, display=False)  # a preamble may open math mode
        return _as_source(latex)


def _as_source(latex: str) -> str:
    source = re.sub(OPENER, lambda blank: markup(blank[0]), html.escape(latex.strip()))
    return f'<pre class="language-latex unsupported">{source}</pre>'


def _latex_pieces(latex: str) -> Iterator[str]:
    groups: list[str] = []
    position = tables = 0
    while token := _LATEX_TOKEN.search(latex, position):
        yield html.escape(latex[position : token.start()])
        text, position = token[0], token.end()
        tables += (text == r"\begin{tabular}") - (text == r"\end{tabular}")
        if token["code"]:
            yield _as_source(text)
        elif token["picture"]:
            yield f'<img src="{html.escape(token["picture"])}">'
        elif tables and text in _IN_TABLE:
            yield _IN_TABLE[text]
        elif text == r"\ensuremath{" and (end := group_end(latex, position - 1, len(latex))):
            yield formula_element(latex[position : end - 1], display=False)
            position = end
        elif token["math"]:
            ending = {r"\(": r"\)", r"\[": r"\]"}.get(text, text.replace("begin", "end"))
            end = latex.index(ending, position)
            whole = re.fullmatch(rf"\\begin\{{{_MATH_ENVIRONMENT}\}}", text)
            tex = f"{text}{latex[position:end]}{ending}" if whole else latex[position:end]
            tex = re.sub(r"(?<!\\)%$", "", tex, flags=re.MULTILINE)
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
        elif text.rstrip() in _LATEX_GROUPS:
            groups.append(_LATEX_GROUPS[text.rstrip()])
            yield f"<{groups[-1]}>"
        elif text == "}":
            yield f"</{groups.pop()}>"
        else:  # a command without arguments may have a group after it
            word = text.removesuffix("{}").removesuffix("{") if text[2:] else text
            yield _LATEX_WORDS[word if word == "\\ " else word.replace(" ", "")]
            position -= text.endswith("{") and bool(text[2:])
    yield html.escape(latex[position:])
