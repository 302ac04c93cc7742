"""The commands and words of mathematics, and the one spelling that the reader gives each."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _commands(text: str) -> frozenset[str]:
    return frozenset("\\" + word for word in text.split())


def spellings(groups: dict[str, str]) -> dict[str, str]:
    return {other: usual for usual, others in groups.items() for other in others.split()}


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
FONTS = spellings(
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
ACCENTS = spellings(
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
FRACTIONS = spellings({"frac": r"\frac \dfrac \tfrac \cfrac", "binom": r"\binom \dbinom \tbinom"})
INFIX_FRACTIONS = {r"\over": "frac", r"\choose": "binom"}

JUDGED = _words(r"= < > \le \ge \ne \succ \succeq \prec \preceq")
FLIPPED = {"<": ">", r"\le": r"\ge", ">": "<", r"\ge": r"\le", "=": "=", r"\ne": r"\ne"}
NEGATIONS = {"=": r"\ne", "<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", r"\in": r"\notin"}
RELATIONS = spellings(
    {
        "=": r"= \equiv \coloneqq \coloneq \triangleq \doteq \eqqcolon",
        "<": r"< \lt \ngeq",
        ">": r"> \gt \nleq",
        r"\le": r"\le \leq \leqslant \leqq \ngtr",
        r"\ge": r"\ge \geq \geqslant \geqq \nless",
        r"\ne": r"\ne \neq",
        r"\succeq": r"\succeq \succcurlyeq",
        r"\preceq": r"\preceq \preccurlyeq",
        r"\to": r"\to \rightarrow \longrightarrow \uparrow \downarrow \searrow \nearrow",
        r"\perp": r"\perp \bot",
    }
) | {
    name: name
    for name in _commands(
        """succ prec approx approxeq simeq sim cong propto asymp ll gg lesssim gtrsim in notin ni
        subset subseteq subsetneq supset supseteq supsetneq nsubseteq parallel leftarrow gets
        mapsto longmapsto models vdash nsim ncong nmid leftrightarrow"""
    )
}
CONNECTIVES = spellings(
    {
        "implies": r"\implies \Rightarrow \Longrightarrow \therefore",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow \impliedby \Leftarrow \Longleftarrow",
        "and": r"\land \wedge",
        "or": r"\lor \vee",
        "if": r"\forall",
        "exists": r"\exists \nexists",
    }
)
SYMBOLS = spellings(
    {
        r"\dots": r"\dots \ldots \cdots \dotsb \dotsc \dotsm",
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
        r"\bmod": r"\mod",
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

TRIGONOMETRIC = _words("sin cos tan cot sec csc sinh cosh tanh coth sech csch")
FUNCTIONS = (
    {name: name for name in TRIGONOMETRIC}
    | {prefix + name: "a" + name for name in TRIGONOMETRIC for prefix in ("arc", "a", "ar")}
    | spellings(
        {
            "csc": "cosec",
            "log": "log ln",
            "lg": "lg",
            "exp": "exp",
            "sign": "sgn sign",
            "abs": "abs",
            "re": "Re",
            "im": "Im",
            "arg": "arg Arg",
            "erf": "erf",
            "erfc": "erfc",
            "gcd": "gcd",
            "lcm": "lcm",
            "det": "det Det",
            "trace": "tr Tr trace Trace",
            "rank": "rank rk Rank",
            "diag": "diag Diag",
            "adj": "adj",
            "sigmoid": "sigmoid Sigmoid logistic expit sigm",
            "softmax": "softmax Softmax",
            "softplus": "softplus Softplus",
            "relu": "ReLU relu Relu",
            "logit": "logit",
            "logsumexp": "logsumexp LSE",
        }
    )
)
STATISTICS = spellings(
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
