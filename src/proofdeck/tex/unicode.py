"""The TeX that Unicode mathematics stands for."""

import unicodedata

from proofdeck.tex.tokens import SUBSCRIPTS, SUPERSCRIPTS

# Each word is a character and the name of its command.
_NAMED = """
αalpha βbeta γgamma δdelta εvarepsilon ϵepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa ϰvarkappa
λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon φvarphi ϕphi χchi
ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
±pm ∓mp ×times ⨯times ÷div ·cdot ⋅cdot ∙cdot •bullet ∘circ ⋆star ⊕oplus ⊖ominus ⊗otimes ⊙odot
∩cap ∪cup ⊔sqcup ∖setminus ∧wedge ∨vee ¬neg †dagger ‡ddagger ⊤top ⊺top ⊥perp ⟂perp ∥parallel ∣mid
∤nmid ≤le ≥ge ⩽le ⩾ge ≦le ≧ge ≠ne ≈approx ≃simeq ≅cong ≡equiv ∼sim ∝propto ≪ll ≫gg ≲lesssim ≳gtrsim
≺prec ≻succ ⪯preceq ⪰succeq ≼preceq ≽succeq ≐doteq ≜triangleq ≔coloneqq ∈in ∊in ∉notin ∋ni ⊂subset
⊃supset ⊆subseteq ⊇supseteq ⊊subsetneq ⊋supsetneq ⊢vdash ⊨vDash ∀forall ∃exists ∄nexists ∅emptyset
∞infty ∂partial ∇nabla ℓell ℏhbar ℵaleph ℘wp ℜRe ℑIm ∠angle △triangle □square ∴therefore ∵because
∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋂bigcap ⋃bigcup ⋀bigwedge ⋁bigvee ⨁bigoplus ⨂bigotimes
→to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟶longrightarrow
⟵longleftarrow ⟹implies ⟸impliedby ⟺iff ↦mapsto ⟼longmapsto ↑uparrow ↓downarrow ↪hookrightarrow
⇌rightleftharpoons …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle 〈langle 〉rangle ⌊lfloor ⌋rfloor
⌈lceil ⌉rceil ‖|
"""
_CHARACTERS = {
    **{word[0]: "\\" + word[1:] for word in _NAMED.split()},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **dict.fromkeys("−–‐‑", "-"),
    **dict.fromkeys("′’ʹ", "'"),
    **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\u2061\u2062\u2063\ufeff", ""),
    "″": "''",
    "‴": "'''",
    "∗": "*",
    "∕": "/",
    "⁄": "/",
    "∶": ":",
    "°": r"^{\circ}",
    "ℎ": "h",
}
_ACCENTS = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0305": "bar",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030a": "mathring",
    "\u030c": "check",
    "\u0332": "underline",
    "\u20d7": "vec",
    "\u20db": "dddot",
}
_NEGATION = "\u0338"
# By the words of a letter's Unicode name; the first that fits decides.
_FONTS = {
    "DOUBLE-STRUCK": "mathbb",
    "SCRIPT": "mathcal",
    "FRAKTUR": "mathfrak",
    "BLACK-LETTER": "mathfrak",
    "MONOSPACE": "mathtt",
    "BOLD ITALIC": "boldsymbol",
    "BOLD": "mathbf",
    "SANS-SERIF": "mathsf",
}


def translate(token: str) -> str:
    """The TeX for one token. What has none is returned as it is, for MathJax to show."""
    if token[0] in SUPERSCRIPTS:
        return "^{" + _script(token) + "}"
    if token[0] in SUBSCRIPTS:
        return "_{" + _script(token) + "}"
    composed = unicodedata.normalize("NFC", token)
    if composed in _CHARACTERS:
        return _CHARACTERS[composed]
    if token.removeprefix("\\").isspace():
        return token[:-1] + " "
    letters = unicodedata.normalize("NFD", token)
    base = letters.rstrip("".join(_ACCENTS) + _NEGATION)
    tex = base if base.isascii() else _character(base)
    if not tex or not tex.isascii() or tex in "^_&$#%\\ ":
        return token
    for mark in letters[len(base) :]:
        tex = f"\\not {tex}" if mark == _NEGATION else f"\\{_ACCENTS[mark]}{{{tex}}}"
    return tex


def _script(run: str) -> str:
    plain = unicodedata.normalize("NFKC", run.replace("ᵀ", "⊤").replace("ᵅ", "α"))
    pieces = (_CHARACTERS.get(character, character) for character in plain)
    return "".join(piece + " " * (len(piece) > 1) for piece in pieces).rstrip()


def _character(character: str) -> str:
    if character in _CHARACTERS or len(character) != 1:
        return _CHARACTERS.get(character, character)
    kind, *codes = unicodedata.decomposition(character).split() or [""]
    plain = "".join(chr(int(code, 16)) for code in codes)
    if kind == "<fraction>" and not plain.endswith("⁄"):
        return r"\frac{{{}}}{{{}}}".format(*plain.split("⁄"))
    if kind == "<wide>" and plain not in "{}\\^_&$#%~":
        return plain
    if kind != "<font>":
        return character
    name = unicodedata.name(character)
    letter = _CHARACTERS.get(plain, plain)
    font = next((font for words, font in _FONTS.items() if words in name), None)
    if font == "mathbf" and letter.startswith("\\"):
        font = "boldsymbol"  # \mathbf leaves small Greek letters as they are
    return f"\\{font}{{{letter}}}" if font else letter
