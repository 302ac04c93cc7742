"""What the English around a formula says about whether it is asserted."""

import re
from functools import cached_property

from proofdeck.algebra.cards.card import ANSWER, MARK, QUESTION, Card


def any_of(words: str) -> re.Pattern[str]:
    """Whole words or phrases, given as patterns between bars."""
    return re.compile(rf"\b(?:{' '.join(words.split()).replace('| ', '|')})(?!\w)")


_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bi\.d)(?<!\br\.t)[.?!](?=\s|$)")
_DENIAL = any_of(
    r"""not|no|\w+n't|cannot|never|false\w*(?! (?:positive|negative|alarm))|wrong\w*|incorrect\w*|
    invalid|mistak\w+|contradict\w+|absurd|impossible|inconsistent|nonsense|na[iï]ve\w*|tempt\w+|
    think|thinks|(?:often|many|some|students?|people) (?:\w+ )?(?:write|say|assume|believe)s?|
    falsch|nicht|faux|fausse|pas|fals[oa]|errad[oa]|sbagliato|неверно|claims?|claimed|writes|wrote|
    says|would|fails?|instead|rather than|beware|avoid|trap|pitfall|myth|unless|reject\w*|
    extraneous|discard\w*|guess\w*|try|whether"""
)
_ABOUT_ERRORS = any_of(
    r"""mistakes?|wrong|fallac\w+|flaw\w*|paradox\w*|counter-?examples?|misconceptions?|pitfalls?|
    contradiction|disprove|false(?! (?:positive|negative|alarm))|incorrect|freshman's|bogus|blunder|
    (?:common|classic|typical|frequent|(?:find|spot|where is|where's) the) errors?|\w*fehler|erreur|
    errore|ошибк\w+"""
)
_VERDICT = re.compile(r"\W*(?:(?:this|that|which|it) is |that's |it's )?(?:no|not|false|wrong)\b")
_YES_OR_NO = re.compile(r"(?:^|[.:,\n] ?)(?:is|are|does|do|can|must|will|should|true or false)\b")
_YES = re.compile(r"\W*(?:yes|true|correct)(?:\W*$|[.!]|\W+(?:since|because|by)\b)")
_OTHER_ARITHMETIC = any_of(
    r"""mod|modulo|modular|congruen\w+|residues?|in binary|binary (?:add|arith|num|sum|sub|mul)\w+|
    base[ -](?:\d+|two|§\d+)|hex|hexadecimal|octal|boolean|xor|bitwise|logic\w*|gates?|gf|galois|
    finite fields?|characteristic (?:\d|§\d+|two)|rings?|semirings?|monoids?|abelian|
    permutations? group|cycle notation|quaternions?|tropical|floats?|floating|overflow\w*|
    (?:two|one|2|1)'?s'? complement|u?int\d+|unsigned|wraps? ?around|truncat\w+|
    integer division|remainder|python|java\w*|ordinals?|cardinals?|adic|regulari[sz]ed sum|
    ramanujan|zeta|ces[aà]ro|analytic continuation|dual numbers?|concatenat\w+|clock|commutators?|
    significant|sig figs?"""
)
_OTHER_NUMBERS = re.compile(
    r"\\mathbb\{[ZF]\}(?:_|\s*/)|\\[pb]?mod\b|GF"
    r"|(?<![\d.,}])(?<!\\, )\b0[01]{2,}\b(?<!\\,000)|\d\s*:\s*\d|\\oplus|\d\)?_\{?(?:2|8|16)\b"
)
_ESTIMATE = any_of(
    r"""approximat\w+|estimat\w+|roughly|rule of \w+|order of magnitude|lineari[sz]\w+|stirling\S*|
    trapez\w+|simpson\S*|midpoint|riemann|newton's|euler's method|taylor|continuity correction|
    clt|central limit|empirical|tables?|ballpark"""
)
_CONDITION = any_of(
    r"""if|iff|when|whenever|where|wherever|suppos\w+|assum\w+|let|given|provided|set|sets|setting|
    solv\w+|equat\w+|conditions?|requir\w+|needs?|must|want|satisf\w+|such that|so that|for which|
    constraints?|subject to|hypothes\w+|curves?|until|impos\w+|roots?|solutions?|consider"""
)
_RESTRICTION = re.compile(r"\W*(?:\w+ ){0,3}?(?:only|when|iff?|exactly|precisely|has|at|gives?)\b")
_SUPPOSITION = re.compile(
    r"\b(?:if|when|whenever|where|with|for|for (?:all|any|every)|at|let|given|provided|suppose"
    r"|assum\w+"
    r"|define|take|put|substitut\w+|using|since|here)(?: that| \w+ \w+| \w+)?:?\s*$"
)
_CLOSING = re.compile(
    r"\W*(?:valid |holds )?(?:where|with|for|if|when|whenever|provided|assuming|here)\b"
)
_LISTED = re.compile(r"[\s,;]*(?:(?:is|are) [\w -]+[\s,;]*)?(?:and|but)?\s*")
# Words that narrow what a letter stands for, in ways that no inferred line records.
_QUALIFIER = any_of(
    r"""small|tiny|large|limit of|near|orthogonal\w*|orthonormal|perpendicular|parallel|collinear|
    unit|(?:skew-|anti-?)?symmetric|hermitian|unitary|diagonal\w*|triangular|idempotent|nilpotent|
    projection|commut\w+|independen\w+|i\.?i\.?d|uncorrelated|disjoint|exclusive|zero[ -]mean|
    mean zero|cent[e]?red|normali[sz]ed|standardi[sz]ed|one-hot|even|odd|prime|coprime|
    complementary|supplementary|triangle(?! inequality)|equilibrium|steady|stationary|optimum|
    critical|fixed points?|equality|convex|concave|increasing|decreasing|negative|same sign|
    special case|indicator|binary|harmonic|conservative|incompressible|irrotational|solenoidal|
    homogeneous|intersect\w*|locus|implicit\w*|first[ -]order|equations? (?:of|for)|curves?|
    conditions?"""
)


class Prose:
    def __init__(self, card: Card) -> None:
        self.card = card
        self.parts = [words.lower().replace("’", "'") for words in card.words]
        self._places = {
            int(mark[1]): (part, mark.start(), mark.end())
            for part, words in enumerate(self.parts)
            for mark in MARK.finditer(words)
        }
        self.understood: set[str] = set()  # the qualifiers that inferred lines do record

    def before(self, number: int) -> str:
        """The words since the formula before."""
        part, start, _ = self._places[number]
        return MARK.split(self.parts[part][:start])[-1]

    def after(self, number: int) -> str:
        part, _, end = self._places[number]
        return self.parts[part][end:].partition("§")[0]

    def sentence(self, number: int) -> tuple[str, str, str]:
        """What comes before the formula in its sentence, what after, and the next sentence."""
        part, start, end = self._places[number]
        rest, following, *_ = *_SENTENCE_END.split(self.parts[part][end:], 2), ""
        return _SENTENCE_END.split(self.parts[part][:start])[-1], rest, following

    def in_one_sentence(self, first: int, second: int) -> bool:
        lead, rest, _ = self.sentence(second)
        return first == second or str(first) in MARK.findall(f"{lead} {rest}")

    @cached_property
    def text(self) -> str:
        return "\n".join(self.parts)

    @cached_property
    def has_other_arithmetic(self) -> bool:
        in_formulas = any(_OTHER_NUMBERS.search(one.tex) for one in self.card.passages)
        return in_formulas or bool(_OTHER_ARITHMETIC.search(self.text))

    @cached_property
    def has_arrays(self) -> bool:
        return bool(re.search("matri|vector|operator|tensor|commut|eigen|group|linear", self.text))

    @cached_property
    def is_estimate(self) -> bool:
        return bool(_ESTIMATE.search(self.text))

    @property
    def is_qualified(self) -> bool:
        return not self.understood.issuperset(_QUALIFIER.findall(self.text))

    def is_denied(self, number: int) -> bool:
        """Whether the card shows the formula as false, or as what might be."""
        lead, rest, following = self.sentence(number)
        if self.card.passages[number].part == QUESTION and _YES_OR_NO.search(lead):
            return not _YES.match(self.parts[ANSWER])
        paragraph = rest.split("\n§")[0]
        return bool(
            _ABOUT_ERRORS.search(self.parts[QUESTION])
            or _DENIAL.search(lead)
            or _DENIAL.search(_up_to_contrast(paragraph))
            or _VERDICT.match(following)
            or any(sign in lead + paragraph for sign in "✗✘❌⚡↯")
        )

    def is_conditional(self, number: int) -> bool:
        """Whether the formula is put as something that holds at times."""
        clause = re.split(r"[.?!,;] |\bthen\b|\bso\b(?! that)", self.before(number))[-1]
        if _CONDITION.search(clause) or _RESTRICTION.match(_words_only(self.after(number))):
            return True
        is_reply = self.card.numbers_in(ANSWER)[:1] == [number]
        if is_reply and re.search(
            r"\b(?:when (?:is|are|do|does)|for wh\w+|where)\b", self.parts[QUESTION]
        ):
            return True
        return self._continues(number) and self.is_conditional(number - 1)

    def is_supposed(self, number: int) -> bool:
        """Whether a word such as "let" or "where" brings the formula in."""
        if _SUPPOSITION.search(self.before(number)):
            return True
        return self._continues(number) and self.is_supposed(number - 1)

    def explains(self, number: int) -> int | None:
        """The formula that this one's "where" or "for" refers back to."""
        if number - 1 not in self._places or self._places[number - 1][0] != self._places[number][0]:
            return None
        before = self.before(number)
        if self._continues(number):
            return self.explains(number - 1)
        is_new_sentence = _SENTENCE_END.search(before) and "here" not in before
        is_closing = _CLOSING.match(before) and len(before.split()) < 6 and not is_new_sentence
        return number - 1 if is_closing else None

    def _continues(self, number: int) -> bool:
        is_next = self._places.get(number - 1, (-1,))[0] == self._places[number][0]
        return is_next and bool(_LISTED.fullmatch(self.before(number)))


def _up_to_contrast(words: str) -> str:
    """In "it is A, not B", only B is denied."""
    return re.split(r"(?:,|\band|\() ?not\b(?! true| in general)", words)[0]


def _words_only(after: str) -> str:
    """Leaves out an "if" that leads straight to a formula, which is read as a premise."""
    return "" if re.fullmatch(r"\W*(?:if|when)\s*", after) else after.partition("\n")[0]
