"""The common part of MathJax's vocabulary, sorted by how each token behaves.

The letter of each kind is used by the grammar in `plain`. What is missing here is only slower.
"""

from string import ascii_letters, digits

from proofdeck.tex.arguments import SIGNATURES

_COMMANDS_BY_KIND = {
    # symbols and spaces
    "a": r"""! # $ % & , : ; > _ alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta
        iota kappa varkappa lambda mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon
        phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma
        varDelta varTheta varLambda varPi varSigma varPhi varPsi varOmega aleph beth ell hbar imath
        jmath wp Re Im S partial nabla infty emptyset varnothing forall exists nexists neg lnot top
        bot angle measuredangle triangle square Box blacksquare Diamond checkmark prime degree
        dagger ddagger flat sharp natural clubsuit diamondsuit heartsuit spadesuit complement surd
        pm mp times div cdot cdotp circ bullet ast star diamond oplus ominus otimes oslash odot cap
        cup uplus sqcap sqcup amalg vee wedge lor land veebar setminus smallsetminus wr ltimes
        rtimes boxplus boxtimes bigcirc bigstar
        bigtriangleup bigtriangledown intercal bmod colon le leq ge
        geq leqq geqq leqslant geqslant ne neq nleq ngeq nless ngtr ll gg lesssim gtrsim equiv sim
        nsim simeq approx approxeq cong ncong asymp propto doteq triangleq coloneqq eqqcolon prec
        preceq succ succeq preccurlyeq succcurlyeq in ni notin subset subseteq subsetneq nsubseteq
        supset supseteq supsetneq nsupseteq sqsubseteq sqsupseteq mid nmid parallel nparallel perp
        models vdash dashv vDash Vdash nvdash bowtie lhd rhd unlhd unrhd triangleleft triangleright
        trianglelefteq trianglerighteq therefore because to gets mapsto longmapsto leftarrow
        rightarrow leftrightarrow Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow
        longleftrightarrow Longleftarrow Longrightarrow Longleftrightarrow nrightarrow nRightarrow
        nLeftrightarrow hookleftarrow hookrightarrow twoheadrightarrow rightarrowtail nearrow
        searrow swarrow nwarrow leadsto rightsquigarrow rightrightarrows rightleftarrows
        rightharpoonup rightleftharpoons restriction upharpoonright ldots cdots vdots ddots dotsb
        dotsc dotsi dotsm dotso quad qquad enspace thinspace space mathstrut strut""",
    # symbols that are also delimiters
    "d": r"""{ } | langle rangle lbrace rbrace lbrack rbrack lceil rceil lfloor rfloor lvert rvert
        lVert rVert vert Vert backslash lt gt uparrow downarrow Uparrow Downarrow updownarrow""",
    # operators, which take \limits
    "o": """sum prod coprod int iint iiint oint bigcap bigcup bigodot bigoplus bigotimes bigsqcup
        biguplus bigvee bigwedge lim liminf limsup max min sup inf det gcd Pr""",
    "m": "limits nolimits",
    # what can carry a script, but not be one
    "n": """sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth exp log ln lg arg deg
        dim hom ker dots iff implies impliedby""",
    # switches, which can do neither
    "z": """displaystyle textstyle scriptstyle scriptscriptstyle rm bf it sf tt cal tiny small
        normalsize large Large LARGE huge Huge not nonumber notag""",
    # commands of one argument
    "f": """acute bar breve check dot ddot dddot grave hat mathring tilde vec widehat widetilde
        overline underline overbrace underbrace overrightarrow overleftarrow overleftrightarrow
        mathbb mathbf mathcal mathfrak mathit mathrm mathscr mathsf mathtt Bbb pmb mathrel mathbin
        mathord mathopen mathclose phantom vphantom hphantom boxed""",
    "p": "substack bra ket",  # the same, but they cannot be a script
    "q": "pmod mod",  # the same, and their argument loses its braces
    "O": "mathop",
    "N": "operatorname",
    "B": "boldsymbol",
    "r": "sqrt xrightarrow xleftarrow cancel",  # with an optional argument first
    "F": "frac dfrac tfrac binom dbinom tbinom overset underset stackrel",  # of two arguments
    "C": "cfrac",
    "v": "over choose atop",
    "L": "left",
    "M": "middle",
    "R": "right",
    "b": "big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm",
    "h": "hline",
}
_TABLES = "matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix cases dcases rcases split"
_ENVIRONMENTS_BY_KIND = {
    "T": _TABLES,
    "A": "aligned gathered",  # they take a following [ for an option
    "Y": "array",
    "D": "align align* gather gather* eqnarray eqnarray*",  # at most one to a formula
    "Q": "equation equation*",  # the same, and without columns
}


def _kinds() -> dict[str, str]:
    kinds = {
        **dict.fromkeys(ascii_letters + digits + '+-=,;:!?@"~', "a"),
        **dict.fromkeys("()|/<>", "d"),
        **{character: character for character in "{}[]^_'&*."},
        "\\ ": "n",
        "\\\n": "n",
        "\\\\": ";",
    }
    for kind, names in _COMMANDS_BY_KIND.items():
        kinds.update(("\\" + name, kind) for name in names.split())
    for kind, names in _ENVIRONMENTS_BY_KIND.items():
        for name in names.split():
            identity = chr(0x100 + len(kinds))
            kinds[f"\\begin{{{name}}}"] = kind + identity
            kinds[f"\\end{{{name}}}"] = "E" + identity
    return kinds


KINDS = _kinds()
COMMON_TOKENS = KINDS.keys() | SIGNATURES.keys()
