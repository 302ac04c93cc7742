"""Finds the definitions that a question mentions, and whether it asks for one as it stands."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from proofdeck.algebra.definitions.spelling import bare, squashed, symbol_name, words
from proofdeck.algebra.library.definitions import PROJECT, Definition, definitions, per_library

_MATH = re.compile(r"\$\$?(.+?)\$\$?|\\[(\[](.+?)\\[)\]]", re.DOTALL)
_CLAUSE_END = re.compile(r"[,:;?!—]|\.(?:\s|$)|\n\s*\n|\s[-–]\s")
_HARMLESS = re.compile(  # subscripts, ranges and bounds do not make a special case
    r"_\{[^{}]*\}|_\w|(?:sigma|\b[sSR])\^\{?2\}?|\^\{\(\w\)\}|\\in(?![a-z]).*"
    r"|(?:>|\\geq?)\s*0|1\s*,\s*\\[lc]?dots"
)
_OPERATION = re.compile(r"[-+\d/<>']|\\(?:frac|sqrt|[lg]eq?|nabla|log|ln)(?![a-z])")
_DEFINING = re.compile(r"[^=]+=.*[a-zA-Z]", re.DOTALL)
_LETTER_IN_NAME = re.compile(r"\$([a-zA-Z])\$(?=[- ](?:statistic|test|score|norm|distribution))")
_ASIDE = re.compile(r"\(([^()]*)\)")
_CALL = re.compile(r"([^-+=(]+?)(\([^()]*\)|(?<=h) [a-z])?")
_SYMBOL = "asymbol"  # stands for a plain one
_SPECIAL = "0special"  # stands for a formula that may single out a case
_MAX_NAME_WORDS = 7
_REDEFINING = frozenset(
    words(
        """negative negated opposite reverse reversed modified flipped mirrored bipolar least wrong
        mistake incorrect instead"""
    )
)

_ASKING = frozenset(
    words(
        """what is are was the a an of for its it as how do does you we one define defined defining
        definition formula formulae equation expression state give given write written down recall
        compute computed calculate calculated measured express expressed function mathematical
        mathematically formal formally general usual standard form called known by please to look
        like in symbols s and or aka has have"""
    )
)
_LINKS = frozenset(
    words("of for with between in on at over from given using where under when let if and here to")
)
_MODIFYING = frozenset(words("with using under when if where over"))
_INTERROGATIVE = frozenset(words("what which how why find show derive prove is does"))
# After a name, these may ask for a relative or a special case of it.
_ALTERING = (
    frozenset(
        words(
            """sum difference product ratio total combination mixture transform power inverted
        zero unit half twice double minus inverse
        reciprocal complement without not no except ignoring dropping up proportional unnormalised
        log logarithm derivative gradient integral limit large small approximation approximate
        bound maximum minimum squared square root equal identical same itself independent
        uncorrelated centred centered fair perfect only special scaled shifted
        error numerator denominator term factor part three four
        five ten versus vs maximise maximised reward cdf cumulative survival
        tail against ascent"""
        )
    )
    | _REDEFINING
)


# These only set the scene, as in "of a node in a tree".
_SCENERY = frozenset(
    words(
        """one two single each any some all this that these their be has have having are we our
        terms via vector vectors matrix scalar real number value values point points pair set data
        dataset sample samples observation example examples instance batch size class classes
        category multi multiclass binary label labels target targets true truth ground actual
        prediction predictions predicted estimate estimator parameter parameters model classifier
        classification regression linear line fit network neural layer neuron node tree decision
        split machine learning ml deep statistic probability probabilities distribution discrete
        continuous random variable variables outcome outcomes event events count counts input
        inputs output outputs feature features score scores weight weights training test dimension
        dimensional length entry entries component components element index success successes
        trials failures hot bits nats svm svms transformer closed used theory information
        respect n tp fp tn fn confusion probabilistic forecast residual document token sequence"""
    )
)


class Certainty(IntEnum):
    """That a formula is meant to be the definition. It limits what can be held against it."""

    NONE = 0
    POSSIBLE = 1  # it can only agree
    LIKELY = 2  # a changed sign, number, letter or function is a slip
    SURE = 3  # so is a part that is missing or extra, and any other formula in its usual letters
    DECLARED = 4  # any difference is a mistake, whatever the letters


class Candidate(NamedTuple):
    definition: Definition
    certainty: Certainty


@per_library
def by_name() -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for definition in definitions().values():
        for name in dict.fromkeys(map(squashed, definition.names)):
            found.setdefault(name, []).append(definition)
    return {name: [d for d in all_ if d.topic == PROJECT] or all_ for name, all_ in found.items()}


def mentions(question: str) -> list[Candidate]:
    """The question may ask for one, or for its derivative, a special case, or why it matters."""
    clauses = _clauses(question)
    said = {word for clause in clauses for word in clause}
    named: dict[str, Definition] = {}
    for word in sorted(said):
        found = [
            each
            for each in by_name().get(word, ())
            if not each.needs or word == squashed(each.name) or said & set(words(each.needs))
        ]
        named |= {each.name: each for each in [each for each in found if each.needs] or found}
    return [Candidate(each, _certainty(each, clauses)) for each in named.values()]


def may_alter(question: str) -> bool:
    """Whether the question may be about a special case, or a relative, of what it names."""
    return any(_alters(word) for clause in _clauses(question) for word in clause)


def may_redefine(question: str) -> bool:
    """Whether it may be about a version that differs from the standard by as little as a sign."""
    return not _REDEFINING.isdisjoint(words(question))


def up_to(tex: str, question: str) -> str:
    """Where the formula is part of the text, as in a cloze, the sentence that leads to it."""
    before, found, after = question.partition(f"${tex}$")
    return f"{before.rpartition('. ')[2]} {_CLAUSE_END.split(after)[0]}" if found else question


@per_library
def _clauses(question: str) -> list[list[str]]:
    text = _LETTER_IN_NAME.sub(r"\1", question)
    text = _MATH.sub(lambda math: _in_words(math[1] or math[2]), text)
    parts = [*_CLAUSE_END.split(_ASIDE.sub(" ", text)), *_ASIDE.findall(text)]
    return [clause for part in parts if (clause := _marked(words(part)))]


def introductions(question: str) -> Iterator[tuple[str, str]]:
    """Each symbol, with each of the two words before it: "rate parameter $r$"."""
    end = 0
    for math in _MATH.finditer(question):
        before = words(_CLAUSE_END.split(question[end : math.start()])[-1])[-2:]
        symbol = symbol_name(re.split(r"\\in(?![a-z])|[>(]|_\{?[in]\b", math[1] or math[2])[0])
        if before and before[-1] not in _LINKS:
            yield from ((symbol, word) for word in before)
        end = math.end()


def _in_words(tex: str) -> str:
    """A formula that is a name, as `L_2` is, becomes that name."""
    if _DEFINING.match(tex) and not _is_operation(tex.split("=")[0]):
        return " "
    call = _CALL.fullmatch(tex.rpartition(r"\sim")[2].strip())
    head, arguments = (bare(call[1]), call[2] or "") if call else ("", "")
    word = "normal" if head == "N" and arguments else squashed(head.replace(r"\ell", "l"))
    is_name = word in by_name() or re.fullmatch(r"l[\dp]|linfty|chi2", word)
    if is_name and head not in (r"\beta", r"\gamma"):
        return f" {word} {_SPECIAL if _is_operation(arguments) else ''} "
    return f" {_SPECIAL if _is_operation(tex) else _SYMBOL} "


def _is_operation(tex: str) -> bool:
    return bool(_OPERATION.search(_HARMLESS.sub("", tex)))


def _marked(clause: list[str]) -> list[str]:
    """With the words of each name run together, the longest name first."""
    result: list[str] = []
    while clause:
        lengths = range(min(len(clause), _MAX_NAME_WORDS), 1, -1)
        length = next((n for n in lengths if "".join(clause[:n]) in by_name()), 1)
        result.append("".join(clause[:length]))
        clause = clause[length:]
    return result


def _alters(word: str) -> bool:
    return word in _ALTERING or word[0].isdigit()


def _certainty(definition: Definition, clauses: list[list[str]]) -> Certainty:
    names = set(map(squashed, definition.names))
    idle = {_SYMBOL, *names, *_ASKING, *words(f"{definition.needs} {definition.context}")}
    roles = definition.roles.values()
    known = (
        idle | _LINKS | {word for role in roles for word in words(f"{role.words} {role.letters}")}
    )

    def of_clause(clause: list[str], is_before: bool) -> Certainty:
        """Idle words, and then perhaps a phrase that sets the scene."""
        place = next((n for n, word in enumerate(clause) if word not in idle), len(clause))
        lead, rest = clause[:place], clause[place:]
        start = next((n for n, word in enumerate(lead) if word in names), None)
        if _SYMBOL in lead[:start] and clause[0] not in _LINKS - {"to"}:
            return Certainty.POSSIBLE  # it asks for that symbol: "S(x) of the exponential …"
        if not rest:
            return Certainty.SURE
        if start is not None:
            is_joined = lead[-1] in ("its", "and", "or") or "what" in lead[start:]
            opens = not is_joined and not _LINKS.isdisjoint([*lead[start:], rest[0]])
        else:
            opens = clause[0] in _LINKS or (is_before and clause[0] not in _INTERROGATIVE)
            opens = (opens or set(rest) <= _SCENERY | _LINKS | {_SYMBOL}) and names.isdisjoint(rest)
        new = [word for word in rest if word not in known]
        if not opens or any(w in by_name() or w in _INTERROGATIVE or _alters(w) for w in new):
            return Certainty.POSSIBLE
        if set(new) <= _SCENERY:
            return Certainty.SURE
        # "with momentum" may change the formula, and "of a house price" does not.
        return Certainty.POSSIBLE if _MODIFYING.intersection(clause) else Certainty.LIKELY

    first = next(n for n, clause in enumerate(clauses) if names.intersection(clause))
    return min(of_clause(clause, place < first) for place, clause in enumerate(clauses))
