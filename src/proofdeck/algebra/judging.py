"""Gives a formula its verdict, from those of its statements and their steps."""

from collections.abc import Sequence
from itertools import pairwise

from proofdeck.algebra.errors import FormulaError, IllShaped, Unreadable
from proofdeck.algebra.meaning.lone import follows_from_givens, is_lone_name, near_miss, subject_of
from proofdeck.algebra.meaning.posing import Step, check_shapes, pose
from proofdeck.algebra.meaning.setting import Setting
from proofdeck.algebra.reading import vocabulary as words
from proofdeck.algebra.reading.cursor import unexpected
from proofdeck.algebra.reading.statements import (
    Chain,
    Statement,
    hidden_relation,
    own_conditions,
    statements,
)
from proofdeck.algebra.reading.syntax import Syntax, label, names_in, stem
from proofdeck.algebra.reading.tokens import Tokens, spell, tokenize, walk
from proofdeck.algebra.rulings import FROM_WORST, Line, Ruling
from proofdeck.algebra.settling import settle

MAX_RELATIONS = 60
_SAME_SHAPE = (r"\approx", r"\leftarrow", r"\gets")
_OPPOSITES = {sign: words.NEGATIONS[sign] for sign in ("<", ">", r"\le", r"\ge")}
_DERIVATIVES = (r"\frac{d}", r"\frac{\partial}", r"\nabla")


def judge(tex: str, lines: Sequence[Line]) -> Ruling:
    try:
        return _formula(tokenize(tex), lines)
    except FormulaError as error:
        return _of_error(error)


def _of_error(error: FormulaError) -> Ruling:
    if isinstance(error, IllShaped):
        hint = error.hint or "check the order, the transposes and the `let` lines"
        return Ruling("refuted", error.message, hint, error.at, is_ill_shaped=True)
    return Ruling("undecided", error.message, error.hint, error.at)


def _worst(rulings: list[Ruling]) -> Ruling:
    return min(rulings, key=lambda ruling: FROM_WORST.index(ruling.verdict))


def _formula(tokens: Tokens, lines: Sequence[Line]) -> Ruling:
    connectives = {token.text for token in tokens if token.kind == "connective"}
    if connectives & {"iff", "exists"}:
        return Ruling("skipped", "an equivalence, or a claim of existence, is not judged")
    found = statements(tokens)
    if sum(len(statement.chain.relations) for statement in found) > MAX_RELATIONS:
        raise Unreadable(f"the formula has more than {MAX_RELATIONS} relations", 0, "split it up")
    if not found and (hidden := hidden_relation(tokens)):
        raise Unreadable("cannot read a relation in this place", hidden.at, "move it out")
    conditions = [s.chain for s in found if s.role == "condition"]
    claims = _grouped([s for s in found if s.role != "condition"])
    if any(s.role == "implies" for s in found) or (
        "implies" in connectives and tokens[0].kind != "connective"
    ):
        return _implication(tokens, lines, found)
    if not claims:
        return Ruling("skipped", "it states only a condition, or what follows from something else")
    is_several = len(claims) > 1
    rulings = []
    for place, group in enumerate(claims):
        # In `a = 2, b = 3, a + b = 5`, each definition serves the other statements.
        plain = Setting(lines, tokens, conditions)
        others = (
            [g[0] for n, g in enumerate(claims) if n != place and len(g) == 1] if is_several else []
        )
        definitions = [
            _first_step(c) for c in others if _defines(plain, c) and c.sides[0] != group[0].sides[0]
        ]
        own = own_conditions(found, group[0]) if is_several else conditions
        setting = Setting(lines, tokens, [*own, *definitions]) if is_several else plain
        rulings.append(
            _alternatives(setting, group) if len(group) > 1 else _chain(setting, group[0])
        )
        if is_several and rulings[-1].at < 0:
            rulings[-1] = rulings[-1]._replace(at=group[0].relations[0].at)
    return _worst(rulings)


def _grouped(found: list[Statement]) -> list[list[Chain]]:
    groups: list[list[Chain]] = []
    for statement in found:
        if statement.role == "or" and groups:
            groups[-1].append(statement.chain)
        else:
            groups.append([statement.chain])
    return groups


def _first_step(chain: Chain) -> Chain:
    return Chain(chain.sides[:2], chain.relations[:1])


def _defines(setting: Setting, chain: Chain) -> bool:
    return chain.relations[0].text == "=" and is_lone_name(setting, chain.sides[0])


def _implication(tokens: Tokens, lines: Sequence[Line], found: list[Statement]) -> Ruling:
    """Judged only if the formula holds all that is needed, since prose may hold the rest."""
    skipped = Ruling(
        "skipped", "an implication that rests on more than the formula says is not judged"
    )
    stages: list[list[Statement]] = [[]]
    for statement in found:
        if statement.role == "implies":
            stages.append([])
        if statement.role != "condition" or len(stages) == 1:
            stages[-1].append(statement)
    late = [s.chain for s in found if s.role == "condition" and s not in stages[0]]
    rulings = [skipped] * (len(stages) == 1)
    for earlier, later in pairwise(stages):
        if any(statement.role == "or" for statement in earlier):
            rulings.append(skipped)
            continue
        premises = [s.chain for s in earlier] + late
        setting = Setting(lines, tokens, premises)
        for group in _grouped(later):
            ruling = _alternatives(setting, group) if len(group) > 1 else _chain(setting, group[0])
            known = {t.text for chain in premises for side in chain.sides for t in walk(side)}
            letters = {
                t.text for c in group for side in c.sides for t in walk(side) if t.kind == "name"
            }
            known |= set.intersection(*({t.text for t in walk(side)} for side in group[0].sides))
            is_whole = all(
                name in known or name in setting.kinds or setting.defines(name) for name in letters
            )
            is_settled = ruling.verdict in ("proved", "tested") or (
                ruling.verdict == "refuted" and is_whole
            )
            rulings.append(ruling if is_settled else skipped)
    plain = Setting(lines, tokens)
    for chain in (statement.chain for statement in stages[0] if len(statement.chain.relations) > 1):
        # In `f'(x) = 2x - 4 = 0 \implies …`, only the last step is a hypothesis.
        if any(plain.defines(token.text) for token in walk(chain.sides[0])) or spell(
            chain.sides[0]
        ).startswith(_DERIVATIVES):
            rulings.append(_chain(plain, Chain(chain.sides[:-1], chain.relations[:-1])))
    if _worst(rulings) is skipped:
        closed = [
            s.chain
            for s in found
            if not any(
                t.kind in ("name", "word", "text") for side in s.chain.sides for t in walk(side)
            )
        ]
        rulings += [r for chain in closed if (r := _chain(plain, chain)).verdict == "refuted"]
    return _worst(rulings)


def _alternatives(setting: Setting, chains: list[Chain]) -> Ruling:
    """`x = 1 or x = −1`"""
    if any(
        len(chain.relations) > 1 or chain.relations[0].text not in words.JUDGED for chain in chains
    ):
        return Ruling("skipped", "these alternatives are not judged")
    if all(is_lone_name(setting, chain.sides[0]) for chain in chains):
        return Ruling("definition")
    try:
        steps = [
            Step(setting.parse(c.sides[0]), c.relations[0].text, setting.parse(c.sides[1]))
            for c in chains
        ]
        return settle(pose(setting, steps, [side for step in steps for side in step[::2]]))
    except FormulaError as error:
        return _of_error(error)


def _chain(setting: Setting, chain: Chain) -> Ruling:
    if not chain.sides[0] or not chain.sides[-1]:
        if len(chain.relations) == 1:
            return Ruling("skipped", "one side of the relation is not in the formula")
        start, end = not chain.sides[0], len(chain.relations) - (not chain.sides[-1])
        if start < end:
            return _chain(setting, Chain(chain.sides[start : end + 1], chain.relations[start:end]))
    sides: list[Syntax | FormulaError] = []
    for side in chain.sides:
        try:
            sides.append(setting.parse(side))
        except FormulaError as error:
            sides.append(error)
    rulings = []
    signs = {relation.text for relation in chain.relations}
    # 5 < x < 3
    if (
        len(sides) == 3
        and signs <= {"<", r"\le"}
        and is_lone_name(setting, chain.sides[1])
        and all(isinstance(end, Syntax) and not names_in(end) for end in sides[::2])
    ):
        rulings.append(_step(setting, Chain(chain.sides[::2], chain.relations[:1]), sides[::2], 0))
    for place in range(len(chain.relations)):
        ruling = _step(setting, chain, sides, place)
        if len(chain.relations) > 1 and ruling.verdict in ("refuted", "undecided"):
            at = ruling.at if ruling.at > 0 else chain.relations[place].at
            ruling = ruling._replace(
                message=f"step {place + 1} of {len(chain.relations)}: {ruling.message}", at=at
            )
        rulings.append(ruling)
        if ruling.verdict == "refuted" or [r.verdict for r in rulings].count("undecided") > 1:
            break
    return _worst(rulings)


def _step(setting: Setting, chain: Chain, sides: list[Syntax | FormulaError], place: int) -> Ruling:
    relation = chain.relations[place].text
    pair = Chain(chain.sides[place : place + 2], (chain.relations[place],))
    if any(line >= 0 and _repeats(pair, given) for line, given in setting.givens):
        return _definition(setting, pair, sides[place : place + 2], is_given=True)
    if relation not in words.JUDGED:
        return _unjudged(setting, relation, sides[place : place + 2])
    if any(token.text == r"\pmod" or token.is_op(r"\pod") for token in chain.sides[-1]):
        return Ruling("skipped", "a congruence is not judged")
    left, right = sides[place : place + 2]
    is_range = relation != "=" and any(is_lone_name(setting, side) for side in chain.sides[1:-1])
    is_bound = is_range and any(is_lone_name(setting, side) for side in pair.sides)
    subject = subject_of(pair.sides[0])
    if (
        subject
        and subject.op == "sub"
        and subject.text in ("1,2", r"\pm")
        and stem(subject) in setting.constrained
    ):
        left = subject.args[0]  # the two roots
    is_conclusion = (
        isinstance(left, Syntax)
        and isinstance(right, Syntax)
        and follows_from_givens(setting, left, relation, right)
    )
    if (place == 0 and is_lone_name(setting, chain.sides[0]) and not is_conclusion) or is_bound:
        return _definition(setting, pair, [left, right], is_given=False)
    if isinstance(left, FormulaError) or isinstance(right, FormulaError):
        return _of_error(left if isinstance(left, FormulaError) else right)  # type: ignore[arg-type]
    context = [side for side in sides if isinstance(side, Syntax)]
    try:
        ruling = settle(pose(setting, [Step(left, relation, right)], context))
    except FormulaError as error:
        return _of_error(error)
    word = spell(pair.sides[0])
    if (
        ruling.verdict == "refuted"
        and word.isalpha()
        and word.isupper()
        and not set(word) & (set(setting.kinds) | names_in(right))
    ):
        return ruling._replace(
            hint=rf"`{word}` reads as a product; as a name, write `\mathrm{{{word}}}`"
        )
    return ruling


def _unjudged(setting: Setting, relation: str, sides: list[Syntax | FormulaError]) -> Ruling:
    """The sides of an approximation or an update must still have one shape."""
    left, right = sides
    if relation in _SAME_SHAPE and isinstance(left, Syntax) and isinstance(right, Syntax):
        try:
            check_shapes(setting, [right, left], left, "=")
        except IllShaped as error:
            return _of_error(error)
        except Unreadable:
            pass
    return Ruling("skipped", f"`{relation}` is not judged")


def _repeats(pair: Chain, given: Chain) -> bool:
    steps = zip(pairwise(given.sides), given.relations, strict=True)
    orders = (pair.sides, pair.sides[::-1]) if pair.relations[0].text == "=" else (pair.sides,)
    return any(sides in orders and relation == pair.relations[0] for sides, relation in steps)


def _definition(
    setting: Setting, pair: Chain, sides: list[Syntax | FormulaError], is_given: bool
) -> Ruling:
    """Nothing is verified but the shapes, unless the relation happens to be a theorem."""
    left, right = sides
    relation = pair.relations[0].text
    if relation not in words.JUDGED:
        return Ruling("definition")
    if not is_given and isinstance(left, Syntax) and (meant := near_miss(setting, label(left))):
        hint = f"write it the same way, or if it is another symbol, add `let {label(left)} : …`"
        return Ruling("undecided", f"a `given` defines `{meant}`, but not `{label(left)}`", hint)
    if stray := next((t for t in walk(pair.sides[1]) if t.kind in ("open", "close")), None):
        return _of_error(unexpected(stray))
    if isinstance(right, FormulaError):
        return Ruling("definition")
    try:
        check_shapes(setting, [right], subject_of(pair.sides[0]), relation)
        if isinstance(left, Syntax) and not is_given and _could_be_theorem(left, right):
            ruling = settle(
                pose(setting, [Step(left, relation, right)], [left, right]), suggests=False
            )
            is_judged = ruling.verdict == "refuted" and _is_rule_of_probability(left, right)
            return ruling if ruling.verdict == "proved" or is_judged else Ruling("definition")
        if (
            isinstance(left, Syntax)
            and label(left) in setting.kinds
            and relation in _OPPOSITES
            and not is_given
        ):
            opposite = Step(left, _OPPOSITES[relation], right)
            if settle(pose(setting, [opposite], [left, right]), suggests=False).verdict == "proved":
                return Ruling("refuted", f"no value that `{label(left)}` can take meets it")
    except IllShaped as error:
        return _of_error(error)
    except Unreadable:
        pass
    return Ruling("definition")


def _is_rule_of_probability(left: Syntax, right: Syntax) -> bool:
    """Bayes' rule or a marginal. A mere product of densities may define independence."""
    heads = {
        label(node.args[0]) for side in (left, right) for node in side.walk() if node.op == "call"
    }
    return left.op == "call" and heads == {"p"} and right.op in ("div", "sum", "integral")


def _could_be_theorem(left: Syntax, right: Syntax) -> bool:
    """Whether the name is on both sides, as in `x \\le |x|` or Bayes' rule for p(x | y)."""
    return label(left.args[0] if left.op == "call" else left) in names_in(right)
