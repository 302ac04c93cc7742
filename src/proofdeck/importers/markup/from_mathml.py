"""MathML as TeX. Symbols stay as Unicode, which a build translates."""

import re

from selectolax.lexbor import LexborNode

_MAX_DEPTH = 40
_FUNCTIONS = frozenset(
    """arccos arcsin arctan arg cos cosh cot coth csc deg det dim exp gcd inf ker lg lim ln log max
    min sec sin sinh sup tan tanh""".split()
)
_FONTS = {
    "normal": "mathrm",
    "bold": "mathbf",
    "bold-italic": "boldsymbol",
    "double-struck": "mathbb",
    "script": "mathcal",
    "fraktur": "mathfrak",
    "sans-serif": "mathsf",
    "monospace": "mathtt",
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", ""),  # "invisible times" and its like
        "\\": r"\backslash ",
        "~": r"\sim ",
        "^": r"\wedge ",
    }
)
_ABOVE = {
    **dict.fromkeys("^ˆ\u0302", "hat"),
    **dict.fromkeys("~˜\u0303", "tilde"),
    **dict.fromkeys("¯‾―_\u0304\u0305", "overline"),
    **dict.fromkeys("→\u20d7", "vec"),
    **dict.fromkeys("˙.\u0307", "dot"),
    **dict.fromkeys("¨\u0308", "ddot"),
    "⏞": "overbrace",
}
_BELOW = {**dict.fromkeys("_¯‾―\u0332", "underline"), "⏟": "underbrace"}
_TAKES_LIMITS = re.compile(r"[∑∏∐⋃⋂⨁⨂⋀⋁∫∬∭∮]|\\(?:lim|max|min|sup|inf) |\\(?:ov|und)erbrace.*")
_LAYOUTS = {
    ("mfrac", 2): r"\frac{#0}{#1}",
    ("mroot", 2): r"\sqrt[#1]{#0}",
    ("msub", 2): "#0_{#1}",
    ("msup", 2): "#0^{#1}",
    ("msubsup", 3): "#0_{#1}^{#2}",
    ("munder", 2): r"\underset{#1}{#0}",
    ("mover", 2): r"\overset{#1}{#0}",
    ("munderover", 3): r"\overset{#2}{\underset{#1}{#0}}",
}
_AS_SCRIPTS = {"munder": "msub", "mover": "msup", "munderover": "msubsup"}
_WRAPPERS = {"msqrt": "sqrt", "mphantom": "phantom"}
_ENCLOSURES = {"box": "boxed", "radical": "sqrt", "top": "overline", "bottom": "underline"}
_ENCLOSURES |= {"updiagonalstrike": "cancel", "downdiagonalstrike": "bcancel"}
_ROWS = ("math", "mrow", "mstyle", "mpadded", "merror", "mtd", "none")
_OPENERS, _CLOSERS = frozenset("([{|‖⟨"), frozenset(")]}|‖⟩")


def tex_of(math: LexborNode) -> str:
    """Raises ValueError for MathML that has no like here."""
    if source := math.css_first('annotation[encoding*="tex" i]:not([encoding*="text" i])'):
        return source.text()
    return _tex(math, 0).strip()


def _tex(node: LexborNode, depth: int) -> str:
    tag = node.tag or ""
    if depth > _MAX_DEPTH:
        raise ValueError("it is nested too deeply")
    if tag in ("mi", "mn", "mo", "mtext", "ms", "mspace", "-text"):
        return _token(node)
    children = [
        child
        for child in node.iter(include_text=True)
        if child.is_element_node or (child.is_text_node and child.text().strip())
    ]
    if tag in ("semantics", "maction"):
        return "".join(_tex(child, depth + 1) for child in children[:1])
    parts = [_tex(child, depth + 1) for child in children]
    if tag in _ROWS:
        return _row(children, parts)
    if tag in ("mtr", "mlabeledtr"):
        return " & ".join(parts)
    if tag == "mtable":
        return r"\begin{matrix} " + r" \\ ".join(parts) + r" \end{matrix}"
    if tag == "mfenced":
        setting = {"open": "(", "close": ")", "separators": ","} | node.attributes
        separator = (setting["separators"] or "").strip()[:1].translate(_ESCAPES)
        return _fenced(setting["open"] or "", separator.join(parts), setting["close"] or "")
    if wrapper := _WRAPPERS.get(tag) or _ENCLOSURES.get(node.attributes.get("notation") or ""):
        return f"\\{wrapper}{{{''.join(parts)}}}"
    return _layout(node, children, parts)


def _token(node: LexborNode) -> str:
    text = " ".join(node.text().split())
    if node.tag == "mspace" or (node.tag == "mtext" and not text):
        return r"\;"
    if node.tag in ("mtext", "ms"):
        return r"\text{" + re.sub(r"[${}]", r"\\\g<0>", re.sub(r"\s+", " ", node.text())) + "}"
    if text in _FUNCTIONS:
        return f"\\{text} "
    is_word = len(text) > 1 and text.isalpha()
    font = _FONTS.get(node.attributes.get("mathvariant") or ("normal" if is_word else ""))
    tex = text.translate(_ESCAPES)
    return f"\\{font}{{{tex}}}" if font and (text.isascii() or font != "mathrm") else tex


def _row(children: list[LexborNode], parts: list[str]) -> str:
    """Brackets stretch around a table or a fraction."""
    signs = [child.text().strip() if child.tag == "mo" else "" for child in children]
    is_tall = any(r"\begin" in part or r"\frac" in part for part in parts)
    if is_tall and signs[0] in _OPENERS and not (_OPENERS | _CLOSERS) & set(signs[1:-1]):
        closer = signs[-1] if signs[-1] in _CLOSERS else ""
        return _fenced(signs[0], "".join(parts[1 : -1 if closer else None]), closer)
    return "".join(parts)


def _fenced(opener: str, tex: str, closer: str) -> str:
    left, right = (sign.translate(_ESCAPES) or "." for sign in (opener, closer))
    return rf"\left{left} {tex} \right{right}"


def _layout(node: LexborNode, children: list[LexborNode], parts: list[str]) -> str:
    tag = node.tag or ""
    if (tag, len(parts)) not in _LAYOUTS:
        raise ValueError(f"it has a <{tag}> with {len(parts)} parts")
    accents = {"mover": _ABOVE, "munder": _BELOW}.get(tag, {})
    if accent := accents.get(children[1].text().strip()):
        return f"\\{accent}{{{parts[0]}}}"
    if _TAKES_LIMITS.fullmatch(parts[0]):
        tag = _AS_SCRIPTS.get(tag, tag)
    elif tag.startswith("msu") and (children[0].tag not in ("mi", "mn", "mo") or not parts[0]):
        parts[0] = f"{{{parts[0]}}}"
    layout = _LAYOUTS[tag, len(parts)]
    if re.fullmatch(r"0+[.0]*[a-z]*", node.attributes.get("linethickness") or ""):
        layout = r"{#0 \atop #1}"
    return re.sub(r"#(\d)", lambda slot: parts[int(slot[1])], layout)
