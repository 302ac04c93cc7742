"""What MathJax's commands take as arguments, and so what it expects at each point of a formula."""

from typing import NamedTuple

# A signature has a letter for each argument:
#   m mathematics    t text    r raw: a name, colour or length    d a delimiter
#   ^ a script       o optional, in brackets                      * an optional star
_COMMANDS_BY_SIGNATURE = {
    "m": """acute bar breve check dot ddot dddot ddddot grave hat mathring tilde vec widehat
        widetilde overline underline overbrace underbrace overparen underparen overrightarrow
        underrightarrow overleftarrow underleftarrow overleftrightarrow underleftrightarrow
        mathbb mathbf mathbfcal mathbffrak mathbfit mathbfscr mathbfsf mathbfsfit mathbfsfup
        mathbfup mathcal mathfrak mathit mathnormal mathrm mathscr mathsf mathsfit mathsfup mathtt
        mathup symbb symbf symbfcal symbffrak symbfit symbfscr symbfsf symbfsfit symbfsfup symbfup
        symcal symfrak symit symnormal symrm symscr symsf symsfit symsfup symtt symup Bbb
        boldsymbol pmb mathop mathrel mathbin mathord mathopen mathclose mathpunct mathinner
        vcenter phantom vphantom hphantom llap rlap boxed pmod pod mod substack bra ket braket
        Bra Ket Braket set Set centernot shoveleft shoveright displaylines matrix pmatrix cases
        eqalign eqalignno leqalignno array Aboxed""",
    "mm": "frac dfrac tfrac binom dbinom tbinom overset underset stackrel stackbin ketbra Ketbra "
    "splitfrac splitdfrac centerOver",
    "mmm": "overunderset sideset prescript",
    "mmmm": "mathchoice",
    "om": """sqrt smash cancel bcancel xcancel bbox mathllap mathrlap mathclap cramped xrightarrow
        xleftarrow xleftrightarrow xRightarrow xLeftarrow xLeftrightarrow xmapsto xlongequal
        xhookleftarrow xhookrightarrow xtwoheadrightarrow xtwoheadleftarrow xtofrom
        xrightleftharpoons xleftrightharpoons xrightharpoonup xrightharpoondown xleftharpoonup
        xleftharpoondown""",
    "oom": "underbracket overbracket",
    "omm": "cfrac cancelto",
    "*m": "operatorname",
    "t": "text textbf textit textnormal textrm textsf texttt textup mbox hbox fbox clap textllap "
    "textrlap textclap",
    "oot": "framebox",
    "*t": "tag",
    "mt": "texttip",
    "or": "color",
    "orm": "textcolor",
    "rt": "colorbox",
    "rrt": "fcolorbox",
    "r": "hspace mspace ref eqref ce pu",
    "oor": "unicode",
    "rm": "href style class cssId",
    "rom": "enclose",
    "ror": "mmlToken",
    "rrrrmm": "genfrac",
    "d": """left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm
        Bigm biggm Biggm""",
}
_ENVIRONMENTS_BY_SIGNATURE = {
    "o": "aligned gathered multlined matrix* pmatrix* bmatrix* Bmatrix* vmatrix* Vmatrix*",
    "or": "array alignedat",
    "r": "subarray alignat alignat*",
}
_FORMS = {r"\%s": _COMMANDS_BY_SIGNATURE, r"\begin{%s}": _ENVIRONMENTS_BY_SIGNATURE}
SIGNATURES = {
    "^": "^",
    "_": "^",
    **{
        form % name: signature
        for form, table in _FORMS.items()
        for signature, names in table.items()
        for name in names.split()
    },
}
_MATH_IN_TEXT = {"$": "$", r"\(": r"\)"}


class Group(NamedTuple):
    closer: str
    mode: str  # m, t or r, as in a signature
    in_argument: bool  # MathJax cuts an argument out before it reads it; other groups it does not
    then: str  # the arguments still due once it closes


class Expectation:
    """Follows a formula token by token."""

    def __init__(self) -> None:
        self.group = Group("", "m", False, "")
        self.outer_groups: list[Group] = []
        self.due = ""  # what is left of the last command's signature

    @property
    def required(self) -> str:
        """The letter of the next argument that cannot be left out, if any."""
        return self.due.lstrip("*o")[:1]

    def advance(self, token: str) -> None:
        """Takes the next token, which is no space."""
        group, due = self.group, self.due
        if due:
            if token == "*" and due[0] == "*":
                self.due = due[1:]
                return
            if token == "[" and due.lstrip("*")[0] == "o":
                self._open(Group("]", "m", True, due.lstrip("*")[1:]))
                return
            due = due.lstrip("*o")
        if token == "{":
            if due and due[0] in "mtr":
                self._open(Group("}", due[0], True, due[1:]))
            else:
                self._open(Group("}", group.mode, group.in_argument, ""))
        elif token == group.closer:
            self.group, self.due = self.outer_groups.pop(), group.then
        elif due and due != "^":
            self.due = due[1:]
        elif group.mode == "m":
            self.due = SIGNATURES.get(token, "")
        elif token in _MATH_IN_TEXT:
            self._open(Group(_MATH_IN_TEXT[token], "m", True, ""))

    def _open(self, group: Group) -> None:
        self.outer_groups.append(self.group)
        self.group, self.due = group, ""
