"""Judges a chain of relations step by step, telling definitions from claims."""

from contextlib import suppress
from itertools import pairwise

from proofdeck.algebra import pretences
from proofdeck.algebra.errors import FormulaError, IllShaped, Unreadable
from proofdeck.algebra.meaning import lone
from proofdeck.algebra.meaning.lone import is_lone_name
from proofdeck.algebra.meaning.posing import Step, check_shapes, pose
from proofdeck.algebra.meaning.setting import FROM_FORMULA, Setting
from proofdeck.algebra.reading.cursor import unexpected
from proofdeck.algebra.reading.statements import Chain
from proofdeck.algebra.reading.syntax import Syntax, label, names_in, stem
from proofdeck.algebra.reading.tokens import spell, walk
from proofdeck.algebra.reading.vocabulary import JUDGED, NEGATIONS
from proofdeck.algebra.rulings import FROM_WORST, Ruling
from proofdeck.algebra.settling import settle

_SAME_SHAPE = (r"\approx", r"\leftarrow", r"\gets")
_ORDERS = ("<", ">", r"\le", r"\ge")
_DEFINITION = Ruling("definition")


def worst(rulings: list[Ruling]) -> Ruling:
    return min(rulings, key=lambda ruling: FROM_WORST.index(ruling.verdict))


def of_error(error: FormulaError) -> Ruling:
    if isinstance(error, IllShaped):
        hint = error.hint or "check the order, the transposes and the `let` lines"
        return Ruling("refuted", error.message, hint, error.at, is_ill_shaped=True)
    return Ruling("undecided", error.message, error.hint, error.at)


def judge_alternatives(setting: Setting, chains: list[Chain]) -> Ruling:
    """`x = 1 \\text{ or } x = -1`"""
    if any(chain.relations[1:] or chain.relations[0].text not in JUDGED for chain in chains):
        return Ruling("skipped", "these alternatives are not judged")
    if all(is_lone_name(setting, chain.sides[0]) for chain in chains):
        return _DEFINITION
    try:
        steps = [_parsed(setting, chain) for chain in chains]
        return settle(pose(setting, steps, [side for step in steps for side in step[::2]]))
    except FormulaError as error:
        return of_error(error)


def judge_chain(setting: Setting, chain: Chain) -> Ruling:
    first, last = int(not chain.sides[0]), len(chain.relations) - (not chain.sides[-1])
    if first >= last:
        return Ruling("skipped", "one side of the relation is not in the formula")
    chain = chain.between(first, last)
    context = []
    for side in chain.sides:
        with suppress(Unreadable):  # the step that needs it will say why
            context.append(setting.parse(side))
    rulings, count = _range_ends(setting, chain, context), len(chain.relations)
    for place, relation in enumerate(chain.relations):
        try:
            ruling = _step(setting, chain, place, context)
        except FormulaError as error:
            ruling = of_error(error)
        if count > 1 and ruling.verdict in ("refuted", "undecided"):
            message = f"step {place + 1} of {count}: {ruling.message}"
            ruling = ruling._replace(
                message=message, at=ruling.at if ruling.at > 0 else relation.at
            )
        rulings.append(ruling)
        if ruling.verdict == "refuted" or [r.verdict for r in rulings].count("undecided") > 1:
            break
    return worst(rulings)


def _parsed(setting: Setting, pair: Chain) -> Step:
    return Step(setting.parse(pair.sides[0]), pair.relations[0].text, setting.parse(pair.sides[1]))


def _range_ends(setting: Setting, chain: Chain, sides: list[Syntax]) -> list[Ruling]:
    """`5 < x < 3` says nothing of x, but is false."""
    rises = all(relation.text in ("<", r"\le") for relation in chain.relations)
    if not (rises and len(sides) == len(chain.sides) == 3) or names_in(sides[0]) | names_in(
        sides[2]
    ):
        return []
    return [settle(pose(setting, [Step(sides[0], r"\le", sides[2])], sides))]


def _step(setting: Setting, chain: Chain, place: int, context: list[Syntax]) -> Ruling:
    pair = chain.between(place, place + 1)
    relation = pair.relations[0].text
    if any(line != FROM_FORMULA and _repeats(pair, given) for line, given in setting.givens):
        _check_shapes(setting, pair)
        return _DEFINITION
    if relation not in JUDGED:
        _check_shapes(setting, pair)
        return Ruling("skipped", f"`{relation}` is not judged")
    if any(token.is_op(r"\pmod", r"\pod") for token in chain.sides[-1]):
        return Ruling("skipped", "a congruence is not judged")
    if _is_definition(setting, chain, place):
        return _definition(setting, pair)
    step = _parsed(setting, pair)
    if (
        step.left.op == "sub"
        and step.left.text in ("1,2", r"\pm")
        and stem(step.left) in setting.constrained
    ):
        step = step._replace(left=step.left.args[0])  # the two roots
    ruling = settle(pose(setting, [step], context))
    word = spell(pair.sides[0])
    is_acronym = (
        word.isalpha()
        and word.isupper()
        and set(word).isdisjoint({*setting.kinds, *names_in(step.right)})
    )
    if ruling.verdict == "refuted" and is_acronym:
        return ruling._replace(
            hint=rf"`{word}` reads as a product; as a name, write `\mathrm{{{word}}}`"
        )
    return ruling


def _repeats(pair: Chain, given: Chain) -> bool:
    steps = zip(pairwise(given.sides), given.relations, strict=True)
    orders = (pair.sides, pair.sides[::-1]) if pair.relations[0].text == "=" else (pair.sides,)
    return any(sides in orders and relation == pair.relations[0] for sides, relation in steps)


def _is_definition(setting: Setting, chain: Chain, place: int) -> bool:
    """Whether a step starts from a lone name, or bounds one as both steps of `0 < p < 1` do."""
    pair = chain.between(place, place + 1)
    inner = [side for side in pair.sides if side in chain.sides[1:-1]]
    if pair.relations[0].text != "=" and any(is_lone_name(setting, side) for side in inner):
        return True
    if place or not is_lone_name(setting, pair.sides[0]):
        return False
    try:
        return not lone.follows_from_givens(setting, *_parsed(setting, pair))
    except Unreadable:
        return True


def _check_shapes(setting: Setting, pair: Chain) -> None:
    """Of a step that is not judged, as far as it can be read."""
    relation = pair.relations[0].text
    if relation in JUDGED or relation in _SAME_SHAPE:
        with suppress(Unreadable):
            name, value = lone.subject_of(pair.sides[0]), setting.parse(pair.sides[1])
            if name:
                pretences.check_indices(setting, name, value)
            check_shapes(setting, name, relation if relation in JUDGED else "=", value)


def _definition(setting: Setting, pair: Chain) -> Ruling:
    """Nothing is verified but the shapes, unless the relation is more than it seems."""
    if stray := next((t for t in walk(pair.sides[1]) if t.kind in ("open", "close")), None):
        raise unexpected(stray)
    _check_shapes(setting, pair)
    try:
        step = _parsed(setting, pair)
        return (
            _misspelt(setting, step)
            or pretences.of_divergence(setting, pair)
            or _theorem(setting, step)
            or _impossible(setting, step)
            or _DEFINITION
        )
    except Unreadable:
        return _DEFINITION


def _misspelt(setting: Setting, step: Step) -> Ruling | None:
    name = label(step.left)
    if meant := lone.near_miss(setting, name):
        hint = f"write it the same way, or if it is another symbol, add `let {name} : …`"
        return Ruling("undecided", f"a `given` defines `{meant}`, but not `{name}`", hint)
    return None


def _theorem(setting: Setting, step: Step) -> Ruling | None:
    """With the name on both sides, `x \\le |x|` is proved, but `A = A^T` stays a definition."""
    left, _, right = step
    if label(left.args[0] if left.op == "call" else left) not in names_in(right):
        return None
    ruling = settle(pose(setting, [step], [left, right]), suggests=False)
    is_judged = ruling.verdict in ("refuted", "tested") and pretences.is_rule_of_probability(
        left, right
    )
    # `x = |x|` can be no definition, but `x = x + 1` may be an update.
    is_judged |= (
        ruling.verdict == "refuted"
        and names_in(right) == {label(left)}
        and right.op in ("abs", "root", "function")
    )
    return ruling if ruling.verdict == "proved" or is_judged else None


def _impossible(setting: Setting, step: Step) -> Ruling | None:
    """`x < 0`, of an x that is declared positive."""
    name = label(step.left)
    if name not in setting.kinds or step.relation not in _ORDERS:
        return None
    opposite = pose(
        setting, [step._replace(relation=NEGATIONS[step.relation])], [step.left, step.right]
    )
    if settle(opposite, suggests=False).verdict != "proved":
        return None
    return Ruling("refuted", f"no value that `{name}` can take meets it")
