"""The commands and words of mathematics, and the one spelling that the reader gives each."""

from proofdeck.algebra.library import functions
from proofdeck.algebra.library.matrix_functions import MATRIX_FUNCTIONS
from proofdeck.algebra.library.spellings import by_spelling


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _commands(text: str) -> frozenset[str]:
    return frozenset("\\" + word for word in text.split())


LETTERS = _commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda
    mu nu xi omicron pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma
    Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega varGamma varDelta varTheta varLambda varXi
    varPi varSigma varPhi varPsi varOmega ell hbar imath jmath"""
)
INVISIBLE = _commands(
    """displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag hline
    mathstrut strut allowbreak nobreak tiny small normalsize large Large LARGE huge Huge scriptsize
    footnotesize ! negthinspace negmedspace negthickspace"""
)
THIN_SPACES = _commands(", ; : > thinspace medspace thickspace enspace space") | {"~", "\\ "}
INVISIBLE_WITH_ARGUMENT = _commands("tag label color phantom hphantom vphantom vspace require")
# The last argument shows as it would alone; the number says how many come before it.
DECORATIONS = dict.fromkeys(
    _commands(
        """boxed underline underbrace overbrace cancel bcancel xcancel mathop mathrel mathbin
        mathord mathopen mathclose mathinner smash mathclap mathllap mathrlap mathit mathnormal
        bbox substack displaylines shoveleft shoveright"""
    ),
    0,
) | dict.fromkeys(_commands("textcolor class style cssId href enclose"), 1)
SIZES = _commands(
    """left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm
    biggm Biggm"""
)
FONTS = by_spelling(
    {
        r"\mathbf": r"\mathbf \boldsymbol \bm \pmb \mathbfit \bf",
        r"\mathrm": r"\mathrm \mathsf \mathtt \operatorname \rm \sf \tt",
        r"\mathbb": r"\mathbb \mathbbm \Bbb",
        r"\mathcal": r"\mathcal \mathscr \cal",
        r"\mathfrak": r"\mathfrak \frak",
    }
)
FONT_SWITCHES = _commands("bf rm sf tt cal frak")
TEXTS = _commands("text textrm textit textbf textsf texttt textnormal textup mbox hbox fbox")
ACCENTS = by_spelling(
    {
        r"\hat": r"\hat \widehat",
        r"\bar": r"\bar \overline",
        r"\tilde": r"\tilde \widetilde",
        r"\vec": r"\vec \overrightarrow",
        r"\dot": r"\dot",
        r"\ddot": r"\ddot",
        r"\check": r"\check",
        r"\breve": r"\breve",
    }
)
FRACTIONS = by_spelling({"frac": r"\frac \dfrac \tfrac \cfrac", "binom": r"\binom \dbinom \tbinom"})
INFIX_FRACTIONS = {r"\over": "frac", r"\choose": "binom"}

CONNECTIVES = by_spelling(
    {
        "implies": r"\implies \Rightarrow \Longrightarrow \therefore",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow",
        "because": r"\impliedby \Leftarrow \Longleftarrow",
        "and": r"\land \wedge",
        "or": r"\lor \vee",
        "if": r"\forall",
        "exists": r"\exists \nexists",
    }
)
SYMBOLS = by_spelling(
    {
        r"\dots": r"\vdots \dots \ldots \cdots \dotsb \dotsc \dotsm",
        r"\top": r"\top \intercal",
        r"\cdot": r"\cdot \cdotp \bullet \centerdot",
        "*": r"\ast \star",
        "/": r"\div",
        "|": r"\vert",
        r"\|": r"\Vert",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        ":": r"\colon",
        r"\emptyset": r"\varnothing",
        r"\setminus": r"\backslash \smallsetminus",
        r"\neg": r"\lnot",
    }
)
OPENING = {
    "(": "(",
    "[": "[",
    r"\{": "{",
    r"\langle": "<",
    r"\lfloor": "⌊",
    r"\lceil": "⌈",
    r"\lvert": "|",
    r"\lVert": "‖",
}
CLOSING = {
    ")": ")",
    "]": "]",
    r"\}": "}",
    r"\rangle": ">",
    r"\rfloor": "⌋",
    r"\rceil": "⌉",
    r"\rvert": "|",
    r"\rVert": "‖",
}
MATRICES = _words("matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix array")
CASES = _words("cases dcases")

OF_MATRICES = {
    "det": "det Det",
    "trace": "tr Tr trace Trace",
    "vec": "vec",
    "diag": "diag Diag",
    "adj": "adj",
    "softmax": "softmax Softmax",
    "logsumexp": "logsumexp LSE",
} | {name: record.spellings for name, record in MATRIX_FUNCTIONS.items()}
FUNCTIONS = by_spelling(
    {name: f.spellings for name, f in functions.FUNCTIONS.items()} | OF_MATRICES
)
STATISTICS = by_spelling(
    {
        "E": r"E \mathbb{E} \mathbf{E}",
        "P": r"P \mathbb{P} \mathbf{P} Pr Prob",
        "Var": r"Var var V \mathbb{V}",
        "Cov": "Cov cov",
        "Corr": "Corr corr Cor cor",
        "SD": "SD sd Std std",
    }
)
OPTIMA = _words("min max argmin argmax sup inf")
OPERATOR_COMMANDS = _commands(
    """sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan log ln lg exp det gcd arg
    min max sup inf lim Pr Re Im argmin argmax dim ker deg"""
)
CONDITION_WORDS = _words(
    """for if when whenever where with provided given assuming since all any every each that number
    numbers"""
)
KINDS_IN_WORDS = {
    "real": "\\mathbb{R}",
    "positive": "\\mathbb{R}^+",
    "positive real": "\\mathbb{R}^+",
    "nonnegative": "\\mathbb{R}_+",
    "integer": "\\mathbb{Z}",
    "positive integer": "\\mathbb{N}",
    "natural": "\\mathbb{N}",
    "complex": "\\mathbb{C}",
}


TRANSFORMS = (r"\mathcal{L}", r"\mathcal{F}", r"\mathcal{Z}")


FIELD_WORDS = {"div": r"\cdot", "curl": r"\times", "rot": r"\times", "grad": ""}  # what follows ∇
