"""The numbers, units and relations that are typed as prose beside a formula."""

import re

from proofdeck.algebra.cards.card import Standing

NUMBER = r"[-−]?(?:\d+(?:,\d+)*(?:\.\d+|/\d+)?|\.\d+)(?: ?%|°(?![CF]))?"
# With no letter or digit against it, as there is in H2O, 2nd and the mark of a formula.
NUMBER_IN_PROSE = re.compile(rf"(?<![A-Za-z\d§.,/_^-])({NUMBER})(?![A-Za-z\d]|[./]\d)")
UNMARKED_FORMULA = re.compile(r"[^\s§=<>!-] ?[=≈≤≥≠] ?[^\s=>]|\w[⁻ᵀ]|[a-zA-Z)][²³] ?[-+−/]|[√∫∑∂∇]")
UNMARKED = Standing(
    "unchecked",
    "",
    "a formula is typed as plain text",
    "put it between dollar signs, where Unicode is read too",
)
RELATIONS = {"=": "=", "==": "=", "≈": r"\approx", "≠": r"\ne", "<": "<", ">": ">"}
RELATIONS |= {"≤": r"\le", "<=": r"\le", "≥": r"\ge", ">=": r"\ge"}
RELATION = r"(?:[=<>]=?|[≈≠≤≥])"
_SYMBOL = (
    r"(?:[GMkcmµμnp]?(?:mol|Wh|eV|Pa|Hz|[mgsAKNJWVΩFHCTL])|°[CF]|m[lL]|min|h|rad|atm|mph"
    r"|(?:(?:kilo|centi|milli)?(?:met(?:er|re)|gram|second|joule|watt|lit(?:er|re))|minute|hour|day"
    r"|newton|volt|ohm)s?)"
    r"(?:[²³]|\^-?\d)?"
)
_SCALES = dict.fromkeys(("%", "percent", "per cent"), r"\%") | {"°": r"^\circ"}
_SCALES |= {
    word: rf" \times 10^{power}"
    for word, power in (("thousand", 3), ("million", 6), ("billion", 9))
}
UNIT = re.compile(
    rf" ?((?!A [a-z]){_SYMBOL}(?:[/·]{_SYMBOL})*|%|°|per ?cent|thousand|[mb]illion)(?![\w'’-])"
)


def as_tex(text: str) -> str:
    """Of a number, or of a little arithmetic."""
    for sign, tex in (
        ("−", "-"),
        ("%", r"\%"),
        ("°", r"^\circ"),
        ("×", r"\times "),
        ("π", r"\pi "),
    ):
        text = text.replace(sign, tex)
    return re.sub(r"\^(\d+)", r"^{\1}", text)


def unit_as_tex(unit: str) -> str:
    return _SCALES.get(unit) or rf"\,\text{{{unit}}}"
