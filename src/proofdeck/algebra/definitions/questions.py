"""Finds the definitions that a question mentions, and whether it asks for one as it stands."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from proofdeck.algebra.definitions.spelling import bare, squashed, symbol_name, words
from proofdeck.algebra.library.definitions import Definition, definitions

_MATH = re.compile(r"\$\$?(.+?)\$\$?|\\[(\[](.+?)\\[)\]]", re.DOTALL)
_CLAUSE_END = re.compile(r"[,:;?!—]|\.(?:\s|$)|\n\s*\n|\s[-–]\s")
_HARMLESS = re.compile(  # subscripts, ranges and bounds do not make a special case
    r"_\{[^{}]*\}|_\w|\^\{?2\}?|\^\{\(\w\)\}|\\in(?![a-z]).*|(?:>|\\geq?)\s*0|1\s*,\s*\\[lc]?dots"
)
_SPECIAL = "0special"  # stands for a formula that may single out a case
_MAX_NAME_WORDS = 7

_ASKING = frozenset(
    words(
        """what is are was the a an of for its it as how do does you we one define defined defining
        definition formula formulae equation expression state give given write written down recall
        compute computed calculate calculated measured express expressed function mathematical
        mathematically formal formally general usual standard form called known by please to look
        like in symbols s and or aka"""
    )
)
_LINKS = frozenset(
    words("of for with between in on at over from given using where under when let if and here to")
)
_INTERROGATIVE = frozenset(words("what which how why find show derive prove is does"))
# After a name, these may ask for a relative or a special case of it.
_ALTERING = frozenset(
    words(
        """zero unit half twice double negative negated minus opposite reverse reversed inverse
        reciprocal complement without not no except ignoring dropping up proportional unnormalised
        log logarithm derivative gradient integral limit large small approximation approximate
        bound maximum minimum squared square root equal identical same itself independent
        uncorrelated centred centered fair perfect only special modified scaled shifted flipped
        mirrored wrong mistake error incorrect numerator denominator term factor part three four
        five ten versus vs instead bipolar maximise maximised reward"""
    )
) | {_SPECIAL}


class Mention(NamedTuple):
    definition: Definition
    is_asked: bool  # and not its derivative, a special case of it, or why it matters


@cache
def by_name() -> dict[str, list[Definition]]:
    found: dict[str, list[Definition]] = {}
    for definition in definitions().values():
        for name in dict.fromkeys(map(squashed, definition.names)):
            found.setdefault(name, []).append(definition)
    return found


def mentions(question: str) -> list[Mention]:
    text = _MATH.sub(lambda math: _in_words(math[1] or math[2]), question)
    clauses = [clause for part in _CLAUSE_END.split(text) if (clause := _marked(words(part)))]
    said = {word for clause in clauses for word in clause}
    named = {d.name: d for word in sorted(said) for d in by_name().get(word, ())}
    return [
        Mention(definition, _is_asked(definition, clauses))
        for definition in named.values()
        if not definition.needs
        or said.intersection(words(definition.needs))
        or squashed(definition.name) in said
    ]


def may_alter(question: str) -> bool:
    """Whether the question may be about a special case, or a relative, of what it names."""
    text = _MATH.sub(lambda math: _in_words(math[1] or math[2]), question)
    return any(map(_alters, _marked(words(text))))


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
    """A formula that is a name, as `L_2` is, becomes that name. Symbols become nothing."""
    word = squashed(bare(re.sub(r"\(.*\)", "", tex)).replace(r"\ell", "l"))
    is_special = re.search(r"[-+\d/]|\\frac|\\sqrt", _HARMLESS.sub("", tex))
    if is_special and word not in by_name():
        return f" {_SPECIAL} "
    is_name = word in by_name() or re.fullmatch(r"l[\dp]|linfty|chi2", word)
    return f" {word} " if is_name and not re.fullmatch(r"\\[a-zA-Z]+", tex) else " "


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


def _is_asked(definition: Definition, clauses: list[list[str]]) -> bool:
    own = {*map(squashed, definition.names), *words(f"{definition.needs} {definition.context}")}
    parts = {
        word for role in definition.roles.values() for word in words(f"{role.words} {role.letters}")
    }

    def is_idle(word: str) -> bool:
        return word in own or word in _ASKING

    def is_setting(word: str) -> bool:
        is_foreign = word in by_name() or _alters(word) or word in _INTERROGATIVE
        return is_idle(word) or word in parts or not is_foreign

    def is_plain(clause: list[str], is_before: bool) -> bool:
        """Idle words, and then perhaps a phrase such as "of a node in a tree"."""
        place = next((n for n, word in enumerate(clause) if not is_idle(word)), len(clause))
        lead, rest = clause[:place], clause[place:]
        named = next((n for n, w in enumerate(lead) if definition in by_name().get(w, ())), None)
        if named is None:
            opens = clause[0] in _LINKS or (is_before and clause[0] not in _INTERROGATIVE)
            opens &= not any(definition in by_name().get(word, ()) for word in rest)
        else:
            opens = not _LINKS.isdisjoint([*lead[named:], *rest[:1]])
            opens &= not (lead[-1] in ("its", "and", "or") or "what" in lead[named:])
        return not rest or (opens and all(map(is_setting, rest)))

    first = next(n for n, clause in enumerate(clauses) if own.intersection(clause))
    return all(is_plain(clause, place < first) for place, clause in enumerate(clauses))
