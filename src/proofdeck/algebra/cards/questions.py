"""What a question asks for. A question that does not fit this grammar asks for nothing."""

import re
from enum import Enum, auto
from typing import NamedTuple

from proofdeck.algebra.cards.card import MARK


class Task(Enum):
    EQUAL = auto()  # the answer is the value of one of the forms
    REWRITE = auto()  # it is the subject in another form, so an equal answer may yet be wrong
    SOLVE = auto()
    EIGENVALUES = auto()
    INVERT = auto()  # a matrix, or a function
    SERIES = auto()


class Operation(NamedTuple):
    verbs: str  # which come straight before the subject
    nouns: str  # which come before "of"
    forms: tuple[str, ...] = ("#",)  # `#` is the subject, `%` a second one and `@` the variable
    task: Task = Task.EQUAL
    relation: str = ""  # if it is not the answer's own


_D = r"\frac{d^%s}{d@^%s} \left[#\right]"
OPERATIONS = (
    Operation(
        "simplify|expand|factori[sz]e|factor|multiply out|rationali[sz]e|rewrite|reduce|combine"
        "|condense|decompose|write|express|complete the square(?: for| in| on| of)?|expand and "
        "simplify"
        "|rationali[sz]e the denominator (?:of|in)",
        "(?:binomial )?expansion|factori[sz]ation|(?:factored|expanded|simplest|simplified) form"
        "|partial fractions?(?: decomposition| expansion)?",
        task=Task.REWRITE,
    ),
    Operation(
        "differentiate",
        "(?:first |partial )?derivative|(?:slope|gradient) of the tangent(?: line)?|slope|gradient "
        "function",
        (r"\frac{d}{d@} \left[#\right]",),
    ),
    Operation("", "(?:second|2nd) derivative", (_D % (2, 2),)),
    Operation("", "(?:third|3rd) derivative", (_D % (3, 3),)),
    Operation(
        "integrate",
        "(?:indefinite |definite )?integral|anti-?derivative|primitive",
        (r"\int_? \left(#\right) \,d@",),
    ),
    Operation("", "limit", (r"\lim_? \left(#\right)",)),
    Operation("", "gradient", (r"\nabla_? \left(#\right)", r"\frac{d}{d@} \left[#\right]")),
    Operation("", "divergence", (r"\nabla \cdot \left(#\right)",)),
    Operation("", "curl", (r"\nabla \times \left(#\right)",)),
    Operation("", "laplacian", (r"\nabla \cdot \nabla \left(#\right)",)),
    Operation("", "laplace transform", (r"\mathcal{L}\{#\}",)),
    Operation("", "inverse laplace transform", (r"\mathcal{L}^{-1}\{#\}",)),
    Operation("", "(?:taylor|maclaurin|power) (?:series|expansion|polynomial)", task=Task.SERIES),
    Operation("", "determinant", (r"\det\left(#\right)",)),
    Operation("", "trace", (r"\mathrm{tr}\left(#\right)",)),
    Operation("", "rank", (r"\mathrm{rank}\left(#\right)",)),
    Operation("transpose", "transpose", (r"\left(#\right)^\top",)),
    Operation("invert", "inverse(?: function| matrix)?", (r"\left(#\right)^{-1}",), Task.INVERT),
    Operation("", "eigenvalues", task=Task.EIGENVALUES),
    Operation(
        "", "characteristic polynomial", (r"\det\left(# - @ I\right)", r"\det\left(@ I - #\right)")
    ),
    Operation("", "mean|expected value|expectation", (r"\mathbb{E}\left[#\right]",)),
    Operation("", "variance", (r"\mathrm{Var}\left(#\right)",)),
    Operation("", "standard deviation", (r"\sqrt{\mathrm{Var}\left(#\right)}",)),
    Operation("", "(?:sampling )?distribution|law", relation=r"\sim"),
    Operation("", "second moment", (r"\mathbb{E}\left[\left(#\right)^2\right]",)),
    Operation(
        "", "moment[ -]generating function|mgf", (r"\mathbb{E}\left[e^{@ \left(#\right)}\right]",)
    ),
    Operation(
        "",
        "modulus|absolute value|magnitude|length|(?:euclidean )?norm",
        (r"\left|#\right|", r"\left\|#\right\|"),
    ),
    Operation("", "(?:complex )?conjugate", (r"\overline{(#)}",)),
    Operation("", "real part", (r"\mathrm{Re}\left(#\right)",)),
    Operation("", "imaginary part", (r"\mathrm{Im}\left(#\right)",)),
    Operation("", "square root", (r"\sqrt{#}", r"\pm\sqrt{#}")),
    Operation("", "cube root", (r"\sqrt[3]{#}",)),
    Operation("square", "square", (r"\left(#\right)^2",)),
    Operation("", "reciprocal", (r"\frac{1}{#}",)),
    Operation("add", "sum", (r"\left(#\right) + \left(%\right)",)),
    Operation("multiply", "product", (r"\left(#\right) \cdot \left(%\right)",)),
    Operation("", "(?:dot|scalar|inner) product", (r"\left(#\right) \cdot \left(%\right)",)),
    Operation("", "(?:cross|vector) product", (r"\left(#\right) \times \left(%\right)",)),
    Operation(
        "", "gcd|hcf|greatest common (?:divisor|factor)|highest common factor", (r"\gcd(#, %)",)
    ),
    Operation("", "lcm|(?:least|lowest) common multiple", (r"\mathrm{lcm}(#, %)",)),
    Operation(
        "solve|rearrange",
        "(?:general |particular |real )?solutions?(?: set)?|(?:real )?(?:roots?|zeroe?s)"
        "|closed[ -]form(?: solution)?|explicit formula",
        task=Task.SOLVE,
    ),
    Operation("convert", "(?:exact )?value|sum|result"),
)
PLAIN = Operation("", "")
SOLVE = next(operation for operation in OPERATIONS if operation.task == Task.SOLVE)

_F = r"§\d+"
_LEAD = (
    r"(?:what(?: is|'s| are)|which(?: of (?:these|the following))? (?:is|are|equals)|how much is"
    r"|find"
    r"|compute|calculate|evaluate|determine|give|state|work out|derive|write down|recall)(?: equal "
    r"to)?"
)
_THING = (
    r"(?:(?:the|an?|this|following) )*(?:(?:quadratic|linear|differential|simultaneous|definite"
    r"|indefinite"
    r"|double|infinite|geometric|complex|random|improper) )?(?:(?:function|curve|expression|matrix"
    r"|vectors?|integral|limit|sum|series"
    r"|product|fraction|polynomial|quadratic|cubic|number|variable|field|equations?|inequality"
    r"|system(?: of equations)?"
    r"|ode|ivp|initial[ -]value problem|recurrence(?: relation)?|determinant|derivative)\b)?"
)
# In "the softplus §1" a word only names the formula, but in "the logarithm §1" it may act on it.
_EPITHET = (
    r"(?!inver|recipr|squar|cub|root|log(?:arithm)?\b|neg|power|exp)[\w-]+(?: function| loss)?"
)
_LIST = rf"{_F}(?:(?:,? and |, ?| |\n){_F})*"
_DETAILS = (
    rf"(?:with respect to|w\.?r\.?t\.?|in|for) (?P<variable>{_F})",
    rf"(?:at|as|about|around) (?P<point>{_F})",
    rf"(?:from|between) (?P<start>{_F}|-?\d+) (?:to|and) (?P<end>{_F}|-?\d+)",
)
_MODIFIERS = (
    *_DETAILS,
    rf"in the form {_F}",
    rf"for (?:an? )?(?:symmetric|invertible|positive|constant)(?: matrix)? {_F}",
    r"(?:with|where|when|if|for|given(?: that)?|subject to|assuming|on|over|and)(?: the)?"
    rf"(?: (?:initial|boundary) (?:conditions?|values?))? {_LIST}",
    rf"(?:(?:correct |rounded )?to|up to) (?:\w+|{_F}) "
    r"(?:decimal places?|d\.?p\.?|significant figures|s\.?f\.?|order|terms)|to the nearest \w+",
    r"(?:to|in|into|as) (?:an? )?(?:[\w-]+ ){0,2}"
    r"(?:form|terms|fractions?|decimal|percent(?:age)?|logarithm|power|sum|product|surd"
    r"|factors)\b(?! of)",
    rf"up to (?:the )?{_F}(?: term)?|with the [\w ]+ (?:formula|method|rule)",
    r"in terms of [^.?]*|(?:by|using|via|without) [^.?§]*",
    r"fully|completely|exactly|equal to|equals?|over the reals|and simplify",
    r"(?:converge|evaluate|simplify) to|random variable|distribution",
)
_UNIT = rf"(?P<unit> (?:to|into|in) (?:{_F}|[a-z/ ]{{1,30}}?))?"
_MODIFIER = "|".join(re.sub(r"\?P<\w+>", "?:", one) for one in _MODIFIERS)
_TAIL = rf"(?P<tail>(?:[ ,\n]*\(?(?:{_MODIFIER})\)?)*+)"
_AFTERTHOUGHT = (
    r"why|explain|show (?:your )?work\w*|simplify|definition"
    r"|(?:give|leave) [\w ]*(?:exact|simplest)[\w ]*"
)
_END = rf"[ \n]*[.?!:]*(?:[ \n]*(?:{_AFTERTHOUGHT})[.?]?)*[ \n]*$"
_START = (
    r"(?:^|(?<=[.?!:;,\n])|(?<=\bthen)|(?<=\bto)|(?<=\bhence)|(?<=§\d)|(?<=§\d\d)) ?(?:\(?\w[.)] )?"
)
_SETTING = re.compile(
    r"(?:\W|\d|\b(?:if|let|for|given|that|with|and|suppose|when|where|at|then|consider|assume"
    r"|q)\b)*"
)


def _patterns(operation: Operation) -> list[str]:
    subjects = rf"{_THING}(?: for (?P<variable>{_F}))?(?: below[?.])?[ :\n]*(?P<subjects>{_LIST})"
    forms = [rf"(?:{operation.verbs})\b ?{subjects}"] if operation.verbs else []
    if operation == SOLVE:
        unknown = rf"(?: all)?(?: the)?(?: real)?(?: values? of| numbers?)? (?P<variable>{_F})"
        link = "such that|for which|satisfying|that satisf(?:y|ies)|so that|is|does|do we have"
        forms += [
            rf"(?:find|determine|for which|for what){unknown} (?:{link}) (?P<subjects>{_LIST})(?: "
            r"hold| true)?",
            rf"(?:make|solve for|isolate) (?P<variable>{_F}) (?:the subject )?(?:of|in"
            rf"|from) {_THING} ?(?P<subjects>{_F})",
        ]
        forms.append(r"solve(?: it| this)?(?P<subjects>)")
    if operation.nouns:
        noun = rf"(?:{_LEAD} )?(?:the |an? |its |all (?:the )?)?(?:{operation.nouns})"
        forms += [
            rf"{noun}(?: (?:of|to|for)\b|:| ?(?=\n)) ?{subjects}",
            rf"{noun} of the {_EPITHET} (?P<subjects>{_F})",
            rf"{noun}(?P<subjects>)",
        ]
    return (
        forms
        if operation != PLAIN
        else [rf"{_LEAD} ?{subjects}", rf"what does (?P<subjects>{_F})", rf"^(?P<subjects>{_F})"]
    )


class Question(NamedTuple):
    operation: Operation
    subjects: tuple[int, ...]  # none, if it is "its variance" or the like
    details: dict[str, str]  # the variable, the point, and the start and end, as they are marked
    is_whole: bool  # no word of the question is left unread
    is_bare: bool = False  # the question is a formula and nothing else


def question_in(words: str) -> Question | None:
    if "§" not in words or len(words) > 600:
        return None
    for operation in (*OPERATIONS, PLAIN):
        if operation not in (PLAIN, SOLVE) and not re.search(
            "|".join(filter(None, operation[:2])), words
        ):
            continue
        for pattern in _patterns(operation):
            if found := re.search(f"{_START}(?:{pattern}){_TAIL}{_UNIT}{_END}", words):
                return _question(operation, found, is_setting(words[: found.start()]))
    return None


def is_setting(words: str) -> bool:
    """Whether they do no more than bring in formulas."""
    return bool(_SETTING.fullmatch(words))


def stated_answers(words: str) -> list[tuple[Question, int]]:
    """Each "the derivative of A is B", with the number of B."""
    found = []
    for operation in OPERATIONS if re.search(r"(?: is| are| equals) §", words) else ():
        if operation.task != Task.SOLVE and re.search(operation.nouns, words):
            asked = (
                rf"(?:^|(?<=[.:;,] )|(?<=\n)|\bthe )(?:{operation.nouns}) of {_THING} ?"
                rf"(?P<subjects>{_LIST}){_TAIL}"
            )
            for one in re.finditer(rf"{asked} (?:is|are|equals) §(?P<answer>\d+)", words):
                found.append((_question(operation, one, is_whole=True), int(one["answer"])))
    return found


def _question(operation: Operation, found: re.Match[str], is_whole: bool) -> Question:
    details = {key: found.groupdict().get(key) or "" for key in ("variable", "unit")}
    for pattern in _DETAILS:
        if modifier := re.search(rf"\b{pattern}", found["tail"]):
            details |= modifier.groupdict()
    subjects = tuple(map(int, MARK.findall(found["subjects"])))
    return Question(operation, subjects, details, is_whole, found[0].lstrip().startswith("§"))


def questions_in_one(words: str) -> list[Question]:
    """The two of "the mean and variance of X"."""
    nouns = "|".join(operation.nouns for operation in OPERATIONS)
    both = " and " in words and re.search(rf"\b({nouns}) and (?:the |its )?({nouns})\b", words)
    found = [question_in(words.replace(both[0], noun)) for noun in both.groups()] if both else []
    return [question for question in found if question] if all(found) else []
