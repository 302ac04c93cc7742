"""What stands in for `\\require`, which in Anki would stay in force on every later card."""

# Anki has these loaded already, except `siunitx` and `textmacros`, whose lack gets warnings.
NEEDLESS = frozenset(
    """action ams amscd bbox boldsymbol braket bussproofs cancel cases centernot color colortbl
    configmacros empheq enclose extpfeil gensymb html mathtools mhchem newcommand noerrors
    noundefined siunitx tagformat textcomp textmacros unicode upgreek verb""".split()
)

# The commands that tex/siunitx.py expands in every deck.
SIUNITX = frozenset(
    r"""\SI \qty \si \unit \num \ang \SIrange \qtyrange \numrange \SIlist \qtylist
    \numlist""".split()
)

# The commands of the `physics` package that are in common use.
PHYSICS = {
    "abs": r"\left| #1 \right|",
    "norm": r"\left\| #1 \right\|",
    "eval": r"\left. #1 \right|",
    "order": r"\mathcal{O}\left( #1 \right)",
    "comm": r"\left[ #1, #2 \right]",
    "acomm": r"\left\{ #1, #2 \right\}",
    "mel": r"\left\langle #1 \middle| #2 \middle| #3 \right\rangle",
    "pqty": r"\left( #1 \right)",
    "bqty": r"\left[ #1 \right]",
    "vb": r"\mathbf{#1}",
    "va": r"\vec{\mathbf{#1}}",
    "vu": r"\hat{\mathbf{#1}}",
    "vdot": r"\cdot",
    "cross": r"\times",
    "grad": r"\nabla",
    "div": r"\nabla \cdot",
    "curl": r"\nabla \times",
    "laplacian": r"\nabla^2",
    "qq": r"\quad\text{#1}\quad",
    **{
        name: rf"\operatorname{{{name}}}" for name in ("tr", "Tr", "rank", "erf", "Res", "Re", "Im")
    },
}


def _derivatives(d: str) -> dict[str, str]:
    return {
        "{}": rf"\frac{{{d}}}{{{d} #1}}",
        "{}{}": rf"\frac{{{d} #1}}{{{d} #2}}",
        "[]{}": rf"\frac{{{d}^{{#1}}}}{{{d} #2^{{#1}}}}",
        "[]{}{}": rf"\frac{{{d}^{{#1}} #2}}{{{d} #3^{{#1}}}}",
    }


_EXPECTED_VALUE = {
    "{}": r"\left\langle #1 \right\rangle",
    "{}{}": r"\left\langle #2 \middle| #1 \middle| #2 \right\rangle",
}
PHYSICS_OVERLOADS = {
    "dd": {"": r"\mathrm{d}", "{}": r"\,\mathrm{d}#1", "[]{}": r"\,\mathrm{d}^{#1}#2"},
    "dv": _derivatives(r"\mathrm{d}"),
    "pdv": _derivatives(r"\partial") | {"{}{}{}": r"\frac{\partial^2 #1}{\partial #2 \partial #3}"},
    "ev": _EXPECTED_VALUE,
    "expval": _EXPECTED_VALUE,
    "braket": {
        "{}": r"\left\langle #1 \middle| #1 \right\rangle",
        "{}{}": r"\left\langle #1 \middle| #2 \right\rangle",
    },
    "qty": {"{}": r"\left\{ #1 \right\}", "()": r"\left( #1 \right)", "[]": r"\left[ #1 \right]"},
}
