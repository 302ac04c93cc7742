"""What a task can take from a question. Each slot gives its readings, which may be none."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import islice, permutations, takewhile

from mpmath import mp

from proofdeck.algebra.cards.card import QUESTION
from proofdeck.algebra.cards.reading.facts import Fact
from proofdeck.algebra.cards.reading.names import (
    UNKNOWN_FUNCTION,
    has_any,
    inside,
    is_number,
    listed,
    name_of,
    symbols_in,
)
from proofdeck.algebra.cards.reading.prose import first
from proofdeck.algebra.cards.tasks.question import INTERVALS, Part, Question
from proofdeck.algebra.cards.tasks.zeros import zeros
from proofdeck.algebra.library.distributions import NAMES
from proofdeck.algebra.library.relations import ORDERS
from proofdeck.algebra.syntax.tokens import Tok, Token, Tokens, spell, split, tokenize, walk
from proofdeck.algebra.syntax.writing import fill, joined, replaced, rewritten
from proofdeck.model import CELL_EDGE

Slot = Callable[[Question], list[Part]]

_USUAL_VARIABLES = ("x", "t", "z", r"\theta", "u", "y", "w", "s", "n", "q", "Q", "P", "p")
_AXES = ("x", "y", "z")
_NEAR = 3  # words before a formula that may say what it is
_RATE = r"\frac{\partial}{\partial #x}[#f]"


def _made(tokens: Tokens, *parts: Part) -> list[Part]:
    return [Part(tokens, frozenset().union(*(part.used for part in parts)))] if tokens else []


def _only(parts: Sequence[Part], count: int = 1, place: int = 0) -> list[Part]:
    return [parts[place]] if len(parts) == count else []


def components(vector: Tokens) -> list[Tokens]:
    """Of a list in brackets, or of a column."""
    cells = [t for t in walk(vector) if t.kind == Tok.TABLE] if len(vector) == 1 else []
    if not cells:
        return inside(vector, "()", "[]", "<>")
    return [
        cell for row in split(cells[0].parts[0], Tok.ROW) for cell in split(row, Tok.CELL) if cell
    ]


def table(rows: Sequence[Sequence[Tokens]]) -> Tokens:
    body = joined((joined(row, "&") for row in rows), r"\\")
    return (Token(Tok.TABLE, "bmatrix", (body,)),)


def without_step(tokens: Tokens) -> Tokens:
    """A one-sided transform starts at 0, so a factor u(t) says nothing more."""

    def in_row(row: Tokens) -> Tokens:
        found = re.search(r"(?:u|u_\{s\}|H|\\theta)\(t\)$", spell(row))
        rest = row[: -2 - ("_" in found[0])] if found else row
        return (rest[:-1] if rest[-1].is_op(r"\cdot") else rest) if rest else tokenize("1")

    return rewritten(tokens, lambda row: in_row(row) if row else row)


# Expressions and functions


def shown_subjects(q: Question) -> list[Part]:
    """The bare expressions, or else the name that is asked for."""
    facts = (fact for fact in (*q.facts, *q.engine.own_facts) if not fact.kind)
    known = frozenset[str]().union(*(symbols_in(fact.tokens) for fact in facts))
    return q.expressions or [Part(tokenize(n), name=n) for n in q.names if n in known][-1:]


def _subjects(q: Question) -> list[Part]:
    """What a task such as "simplify" is about, which may also be what the question defines."""
    defined = [part for part in q.things if part.used and part not in q.numbers]
    worked = [part for part in q.things if not is_number(part.tokens)]
    return q.expressions or defined or shown_subjects(q) or worked[:1]


def _function(q: Question) -> list[Part]:
    return _only(q.functions)


def _variables(q: Question) -> list[Part]:
    """The one that the question names, or else the likeliest."""
    letters = set[str]().union(*(q.letters(part.tokens) for part in q.functions))
    letters = {name for name in letters if not name.endswith((UNKNOWN_FUNCTION, "_"))}
    valued = [part.name for part in q.numbers]
    stated = [name for name in q.names if name in letters]
    found = stated[-1:] or [name for name in _parameters(q) if name in letters]
    found = found or [name for name in _USUAL_VARIABLES if name in letters and name in valued][:1]
    found = found or [name for name in _USUAL_VARIABLES if name in letters][:2]
    return [Part(tokenize(name)) for name in found or sorted(letters)[:3]]


def _parameters(q: Question) -> list[str]:
    names = [part.name for part in q.functions]
    heads = (fact.subject[-1:] for fact in q.definitions if fact.is_function and fact.name in names)
    return [name_of(one) for head in islice(heads, 1) for one in inside(head, "()", "[]")]


def _coordinates(q: Question, tokens: Tokens) -> list[Tokens]:
    letters = q.letters(tokens)
    names = _parameters(q) or [name for name in _AXES if name in letters] or sorted(letters)
    return [tokenize(name) for name in names if name and not name.endswith(UNKNOWN_FUNCTION)]


def _of_one_variable(q: Question) -> list[Part]:
    return [
        f for f in _function(q) if len(_coordinates(q, f.tokens)) == 1 or _variables(q)[1:] == []
    ]


def _with_zeros(q: Question) -> list[Part]:
    """`S = L + 2B` is an equation to rearrange, and no function whose zeros are asked for."""
    return [f for f in _function(q) if not f.name or _parameters(q) or len(q.letters(f.tokens)) < 2]


def _not_about(axis: str) -> Slot:
    """The curve, unless the question names this axis."""
    return lambda q: [] if axis in (*q.names, *(w.text for w in q.words)) else _of_one_variable(q)


def _rates(q: Question, template: str = _RATE, sign: str = ",") -> list[Part]:
    """One for each coordinate of a function that has several."""
    return [
        f._replace(tokens=joined((fill(template, f=f.tokens, x=x) for x in axes), sign))
        for f in _function(q)
        if (axes := _coordinates(q, f.tokens))[1:]
    ]


def _in_brackets(slot: Slot) -> Slot:
    return lambda q: [part._replace(tokens=fill("(#x)", x=part.tokens)) for part in slot(q)]


def _denominator(q: Question) -> list[Part]:
    return [
        f._replace(tokens=joined((fill("(#x)", x=below) for below in belows), r"\cdot"))
        for f in _function(q)
        if (
            belows := [
                t.parts[1] for t in f.tokens if t.kind == Tok.FRAC and symbols_in(t.parts[1])
            ]
        )
    ]


def _pair(q: Question) -> list[Part]:
    """Two functions, of which the second may be given by another equation for y."""
    others = [Part(i.right, frozenset({i})) for i in q.relations if i.name and i.signs == ("=",)]
    known = frozenset().union(*(part.used for part in q.functions))
    return q.functions + [
        part for part in others if not part.used & known and part not in q.numbers
    ]


def _crossings(q: Question) -> list[Part]:
    """Where two graphs meet, to thirty decimals."""
    pair, variables = _pair(q), _variables(q)
    if len(pair) != 2 or not variables:
        return []
    gap = fill("#f - #g", f=pair[0].tokens, g=pair[1].tokens)
    function = q.engine.function(gap, [name_of(variables[0].tokens)], [])
    found = sorted(islice(zeros(function, function.term), 3)) if function else []
    fractions = (Fraction(int(mp.nint(x * 10**30)), 10**30) for x in found)
    return [Part(tokenize(rf"\frac{{{x.numerator}}}{{{x.denominator}}}")) for x in fractions]


# Points and intervals


def _number(q: Question) -> list[Part]:
    """The one number that is no parameter of the function."""
    variables = {name_of(part.tokens) for part in _variables(q)}
    letters = set[str]().union(*(q.letters(part.tokens) for part in q.functions)) - variables
    return _only([part for part in q.numbers if part.name not in letters])


def _place(q: Question) -> list[Part]:
    """As `x = 1` or `x = 1, y = 2`."""
    curve = _function(q) or _curve(q)
    axes = _coordinates(q, curve[0].tokens) if curve else []
    points = [part for part in q.vectors if q.reading.is_closed(part.tokens)][:1]
    valued = [part for part in q.numbers if tokenize(part.name) in axes]
    if valued:
        pairs = [(tokenize(part.name), part.tokens) for part in valued]
    elif points:
        pairs, valued = list(zip(axes, components(points[0].tokens), strict=False)), points
    else:
        valued = _number(q)
        pairs = [(x.tokens, a.tokens) for x in _variables(q)[:1] for a in valued]
    is_one_point = len({x for x, _ in pairs}) == len(pairs)
    return _made(joined(fill("#x = #a", x=x, a=a) for x, a in pairs if is_one_point), *valued)


def intervals(q: Question) -> list[tuple[Part, list[Tokens]]]:
    """Each with its two ends."""
    found = [(p, ends) for p in q.expressions if len(ends := inside(p.tokens, *INTERVALS)) == 2]
    for item in q.relations:
        part = Part(item.tokens, frozenset({item}))
        if item.signs == (r"\in",) and len(ends := inside(item.right, *INTERVALS)) == 2:
            found.append((part, ends))
        elif (
            len(item.signs) == 2 and {*item.signs} <= {"<", r"\le"} and name_of(item.chain.sides[1])
        ):
            found.append((part, [item.left, item.right]))
    return found


def _end(place: int) -> Slot:
    def slot(q: Question) -> list[Part]:
        if len(stated := intervals(q)) == 1:
            return _made(stated[0][1][place], stated[0][0])
        variables = {"", *(name_of(part.tokens) for part in _variables(q))}
        return _only([part for part in q.numbers if part.name in variables], 2, place)

    return slot


def _approach(q: Question) -> list[Part]:
    stated = [Part(item.tokens, frozenset({item})) for item in q.items if item.signs == (r"\to",)]
    pairs = [(x, a) for x in _variables(q)[:1] for a in _number(q)]
    guessed = [p for x, a in pairs for p in _made(fill(r"#x \to #a", x=x.tokens, a=a.tokens), a)]
    is_sequence = [spell(part.tokens) for part in _variables(q)] == ["n"]
    return stated or guessed or [Part(tokenize(r"n \to \infty"))] * is_sequence


# Equations, curves and surfaces


def _equations(q: Question) -> list[Part]:
    """With the interval that limits them. "Or" parts the alternatives."""
    relations = [] if q.is_differential else q.relations
    tokens: Tokens = ()
    for item in relations:
        is_or = item.role == "or" or first(q.reading.prose.before(item.passage), "or")
        tokens += (Token(Tok.CONNECTIVE, "or" if is_or else "and"),) * bool(tokens) + item.tokens
    return [Part(tokens, frozenset(relations))] * bool(tokens)


def _differential(q: Question) -> list[Part]:
    """With the values that the functions start from."""
    starts = [
        i
        for i in q.items
        if i.signs == ("=",)
        and re.search(r"\([^a-zA-Z]*\)$|_\{\d\}$", spell(i.left).replace(r"\pi", "1"))
    ]
    is_recurrence = any(re.search(r"_\{[a-z][-+]\d\}", spell(item.tokens)) for item in q.relations)
    equations = [item for item in q.relations if q.has_rate(item) and item not in starts]
    own = [item for item in starts if is_recurrence or item.left[-1].kind == Tok.GROUP]
    tokens = joined((item.tokens for item in equations + own), r"\text{ and }")
    return [Part(tokens, frozenset(equations + starts))] * bool(equations)


def _curve(q: Question) -> list[Part]:
    """As an expression that is zero on it."""
    implicit = [
        Part(fill("#l - #r", l=item.left, r=item.right), frozenset({item}))
        for item in q.relations
        if item.signs == ("=",)
        and len(q.engine.letters(item.left) | q.engine.letters(item.right)) > 1
    ]
    graphs = [
        f._replace(tokens=fill("#f - #y", f=f.tokens, y=tokenize(_AXES[len(axes)])))
        for f in _function(q)
        if len(axes := _coordinates(q, f.tokens)) < 3
    ]
    return _only(implicit) if implicit else graphs


def _space(q: Question) -> list[Tokens]:
    for curve in _curve(q):
        letters = q.engine.letters(curve.tokens, [f for f in q.facts if f.is_function])
        own = [name for name in (*_parameters(q), *_AXES) if name in letters]
        return [tokenize(name) for name in dict.fromkeys(own if own[1:] else sorted(letters))]
    return list(map(tokenize, _AXES)) if any(3 in q.size(v.tokens) for v in q.vectors) else []


def _of_curve(template: str) -> Slot:
    """`#A`, `#B` and `#all` are the rates of a curve along its coordinates."""

    def slot(q: Question) -> list[Part]:
        axes = _space(q)
        if len(axes) not in ((2, 3) if "#all" in template else (2,)) or not _curve(q):
            return []
        (curve,) = _curve(q)
        rates = [fill(_RATE, f=curve.tokens, x=x) for x in axes]
        return [curve._replace(tokens=fill(template, A=rates[0], B=rates[1], all=joined(rates)))]

    return slot


def _contact(q: Question) -> list[Part]:
    """A point with all its coordinates, though only those of a graph's variables be given."""
    size = len(_space(q))
    if points := [part for part in q.vectors if max(q.size(part.tokens)) == size]:
        return points[:1]
    return [
        part
        for f in _function(q)
        for at in _place(q)
        if len(values := [split(one, Tok.RELATION)[1] for one in listed(at.tokens)]) == size - 1
        for part in _made(
            fill(r"(#a, \left. #f \right|_{#at})", a=joined(values), f=f.tokens, at=at.tokens), at
        )
    ]


def _on_curve(q: Question) -> list[Part]:
    return [
        point._replace(
            tokens=joined(fill("#x = #a", x=x, a=a) for x, a in zip(_space(q), values, strict=True))
        )
        for point in _contact(q)
        if len(values := components(point.tokens)) == len(_space(q))
    ]


def _constraint(q: Question) -> list[Part]:
    """The variables of a function, and what limits them."""
    return [
        part
        for f in _function(q)
        if (axes := _coordinates(q, f.tokens))[1:]
        for limits in [[Part(i.tokens, frozenset({i})) for i in q.relations if i not in f.used]]
        for part in _made(joined([*axes, *(one.tokens for one in limits)]), *limits)
    ]


def _path(q: Question) -> list[Part]:
    """The point (x, y, z) of a curve whose coordinates the question gives in terms of t."""
    found = [part for axis in _AXES for part in q.things if part.name == axis]
    point = joined(part.tokens for part in found)
    return _made(fill("(#x)", x=point), *found) if found[1:] else []


def _field(q: Question) -> list[Part]:
    """With the unit vectors of the path's own space."""
    size = sum(len(components(path.tokens)) for path in _path(q))
    fields = _only([part for part in q.things if part.name and part.name not in _AXES])
    for place, letter in enumerate("ijk"[:size]):
        unit = tokenize(f"({','.join(str(int(n == place)) for n in range(size))})")
        basis = tokenize(rf"\mathbf{{{letter}}}")
        fields = [f._replace(tokens=replaced(f.tokens, basis, unit)) for f in fields]
    return fields


def _root(q: Question) -> list[Part]:
    """The x = a of a divisor x − a."""
    pair = q.functions if len(q.functions) == 2 else _pair(q) or []
    divisors = [*pair[1:], *(p for p in q.functions if not p.name)][-1:]
    return [
        part
        for divisor in divisors
        if re.fullmatch(r"[a-z][-+]\d+", spell(divisor.tokens))
        for part in _made(fill("#x = -#a", x=divisor.tokens[:1], a=divisor.tokens[1:]), divisor)
    ]


# Vectors and matrices


def _vector(place: int, component: int | None = None) -> Slot:
    def slot(q: Question) -> list[Part]:
        found = q.vectors[place : place + 1]
        if component is None:
            return found
        return [
            p._replace(tokens=all_[component])
            for p in found
            if len(all_ := components(p.tokens)) == 2
        ]

    return slot


def _projected(q: Question) -> list[Part]:
    """One vector onto the other: either way round, unless a word tells."""
    pairs, onto = permutations(q.vectors[:2], 2), _called("onto", "vectors")(q)
    form = r"\frac{#u \cdot #v}{#v \cdot #v} \cdot #v"
    kept = ((u, v) for u, v in pairs if v in onto or not onto)
    return [part for u, v in kept for part in _made(fill(form, u=u.tokens, v=v.tokens), u, v)]


def _columns(q: Question) -> list[Part]:
    return _only(q.matrices) or _made(
        table([[v.tokens for v in q.vectors]]) * bool(q.vectors[1:]), *q.vectors
    )


def _points(template: str) -> Slot:
    """A matrix with a row for each point of the plane, whose coordinates are `#A` and `#B`."""

    def slot(q: Question) -> list[Part]:
        stated = (
            Part(i.right, frozenset({i})) for i in q.items if i.signs == ("=",) and not i.name
        )
        points = [part for part in (*q.vectors, *stated) if len(components(part.tokens)) == 2]
        rows = [
            [fill(template, dict(zip("AB", components(p.tokens), strict=True)))] for p in points
        ]
        return _made(table(rows), *points) if rows[1:] else []

    return slot


def _system(side: int) -> Slot:
    """The A and the b of `A x = b`, or of a matrix and a vector."""

    def slot(q: Question) -> list[Part]:
        products = (i for i in q.relations if i.signs == ("=",) and len(i.left) == 2)
        written = (i for i in products if min(q.size(i.left[:1])) > 1 and _is_unknown(i.left[1:]))
        parts = [Part((i.left[:1], i.right)[side], frozenset({i})) for i in written]
        return _only(parts) or (_only((q.matrices, q.vectors)[side]) if q.matrices else [])

    return slot


def _is_unknown(vector: Tokens) -> bool:
    return all(map(name_of, components(vector) or [vector]))


# Chance and data


def _random(q: Question) -> list[Part]:
    """An expression in variables that have laws, one such variable, or a law by itself."""
    drawn = [i for i in q.items if i.signs == (r"\sim",)]
    names = {name_of(item.left) for item in drawn} | {*q.reading.own.laws}
    for part in q.expressions:
        if part.tokens[0].text in NAMES and part.tokens[-1].text == "()":
            law = Fact(fill(r"X \sim #law", law=part.tokens))
            return [part._replace(tokens=tokenize("X"), facts=(law,))]
    asked = [p for p in q.things if not names.isdisjoint(q.letters(p.tokens))]
    asked = asked or [Part(tokenize(name)) for name in q.names if name in names]
    return _only(asked) or _only([Part(item.left, frozenset({item})) for item in drawn])


def _density(q: Question) -> list[Part]:
    """With no constant left to be worked out."""
    named = (f for f in _function(q) if f.name and q.says("density"))
    return [f for f in named if len(q.letters(f.tokens)) == 1]


def _data(q: Question) -> list[Part]:
    """The numbers that the question lists."""
    lists = (p for p in q.things if len(inside(p.tokens, *INTERVALS)) != 2)
    members = [p._replace(tokens=one) for p in lists for one in inside(p.tokens, "{}", "()", "[]")]
    bare = [part for part in q.numbers if not part.name]
    found = bare if bare[1:] else members
    if len({q.reading.quantities.dimension(part.tokens) for part in found} - {None}) > 1:
        return []
    if CELL_EDGE in q.reading.card.words[QUESTION]:
        return []  # a table may hold weights, or another variable's values
    return found if found[1:] and all(q.reading.is_closed(part.tokens) for part in found) else []


def _of_data(make: Callable[[list[Tokens], Question], Sequence[Tokens]]) -> Slot:
    """`make` gets the numbers in ascending order."""

    def slot(q: Question) -> list[Part]:
        data = _data(q)
        sizes = {part.tokens: q.engine.number(part.tokens) for part in data}
        if not data or not all(size is not None and size == size.real for size in sizes.values()):
            return []
        ordered = sorted((part.tokens for part in data), key=lambda tokens: sizes[tokens] or 0)
        return [part for tokens in make(ordered, q) for part in _made(tokens, *data)]

    return slot


def _mean(data: list[Tokens]) -> Tokens:
    total = joined((fill("(#x)", x=x) for x in data), "+")
    return fill(r"\frac{#total}{#n}", total=total, n=tokenize(str(len(data))))


def _freedom(data: list[Tokens], q: Question) -> list[Tokens]:
    """A sample's, a population's, or either if the question does not say."""
    lost = [0] if q.says("population") else [1] if q.says("sample") else [0, 1]
    return [tokenize(str(len(data) - one)) for one in lost]


def _squares(data: list[Tokens], q: Question) -> list[Tokens]:
    return [joined((fill("(#x - #mean)^2", x=x, mean=_mean(data)) for x in data), "+")]


def _with(*texts: str) -> Slot:
    return lambda q: _only(
        [p for p in _subjects(q) if has_any(q.engine.reach(p.tokens, q.facts), *texts)]
    )


def _called(sense: str, kind: str = "numbers") -> Slot:
    """The number or vector that such a word brings in, as "slope" does."""

    def slot(q: Question) -> list[Part]:
        def is_called(part: Part) -> bool:
            words = (q.reading.prose.before(item.passage)[:_NEAR] for item in part.used)
            clauses = (takewhile(lambda word: word.text not in ",;:", one) for one in words)
            return any(first(clause, sense) for clause in clauses)

        return _only(list(filter(is_called, getattr(q, kind))))

    return slot


def _roots(q: Question) -> list[Part]:
    stated = [Part(i.right, frozenset({i})) for i in q.relations if i.name and i.signs == ("=",)]
    parts = q.expressions + stated
    return _made(joined(part.tokens for part in parts), *parts)


def _sequence(q: Question) -> list[Part]:
    """The letter of the one sequence that the question defines."""
    members = (item.left for item in q.items if item.signs == ("=",))
    letters = {left[:1] for left in members if [token.text for token in left[1:]] == ["_"]}
    return _only([Part(letter, frozenset(q.relations)) for letter in letters])


def _closed(parts: list[Part], q: Question) -> list[Part]:
    return [part for part in parts if q.reading.is_closed(part.tokens)]


SLOTS: dict[str, Slot] = {
    "e": _subjects,  # each of these is asked for; of any other slot's readings, one is meant
    "p": lambda q: _only(q.expressions or q.things, 2, 0),
    "q": lambda q: _only(q.expressions or q.things, 2, 1),
    "share": lambda q: _only([p for p in q.numbers if has_any(p.tokens, r"\%")]),
    "whole": lambda q: _only([p for p in q.numbers if not has_any(p.tokens, r"\%")]),
    "dividend": lambda q: _closed(_only(q.expressions, 2, 0), q),
    "divisor": lambda q: _closed(_only(q.expressions, 2, 1), q),
    "polynomial": lambda q: [p for p in q.things if q.letters(p.tokens)][:1],
    "root": _root,
    "complex": _with("i", "j"),
    "f": _function,
    "vanishing": _with_zeros,
    "curve": _of_one_variable,
    "aboutX": _not_about("y"),
    "aboutY": _not_about("x"),
    "revenue": lambda q: [f for f in _function(q) if f.name.lower() != "p"],
    "signal": lambda q: [f._replace(tokens=without_step(f.tokens)) for f in _function(q)],
    "price": lambda q: [f for f in _function(q) if f.name.lower() == "p"],
    "first": lambda q: _only(_pair(q), 2, 0),
    "second": lambda q: _only(_pair(q), 2, 1),
    "meeting": lambda q: _only(_crossings(q), 2, 0),
    "parting": lambda q: _only(_crossings(q), 2, 1),
    "below": _denominator,
    "series": lambda q: _with(r"\sum")(q),
    "members": lambda q: _made(
        joined(p.tokens for p in q.numbers if q.numbers[2:] and spell(p.tokens) != r"\dots"),
        *q.numbers,
    ),
    "sequence": _sequence,
    "roots": _roots,
    "lone": lambda q: _only(q.expressions) if len(q.items) == 1 else [],
    "unbounded": lambda q: [] if any({*i.signs} & {*ORDERS} for i in q.items) else _function(q),
    "slope": _called("task:slope"),
    "intercept": _called("task:y-intercept"),
    "point": _called("point", "vectors"),
    "direction": _called("kind:vector", "vectors"),
    "rise": _of_curve(r"-\frac{#A}{#B}"),
    "x": _variables,
    "xs": lambda q: [
        Part(fill("(#x)", x=joined(axes)))
        for f in _function(q)
        if (axes := _coordinates(q, f.tokens))
    ],
    "gradientList": _rates,
    "gradient": _in_brackets(_rates),
    "laplacian": lambda q: _rates(q, r"\frac{\partial^2}{\partial #x^2}[#f]", "+"),
    "stationary": lambda q: _rates(q, _RATE + " = 0", r"\text{ and }"),
    "path": _path,
    "field": _field,
    "constraint": _constraint,
    "a": _number,
    "at": _place,
    "lo": _end(0),
    "hi": _end(1),
    "approach": _approach,
    "E": _equations,
    "D": _differential,
    "F": _curve,
    "space": lambda q: [Part(fill("(#x)", x=joined(axes)))] if (axes := _space(q)) else [],
    "normal": _of_curve("(#all)"),
    "along": _of_curve("(#B, -#A)"),
    "implicit": lambda q: [] if _function(q) else _of_curve(r"-\frac{#A}{#B}")(q),
    "contact": _contact,
    "on": _on_curve,
    **{name: _vector(place) for place, name in enumerate("uvw")},
    **{f"{name}{end}": _vector(n, k) for n, name in enumerate("uv") for k, end in enumerate("AB")},
    "A": lambda q: _only(q.matrices),
    "M": _columns,
    "projected": _projected,
    "columns": lambda q: [Part(tokenize(str(q.size(a.tokens)[1]))) for a in _only(q.matrices)],
    "points": _points("#A & #B"),
    "ones": _points("1 & #A"),
    "heights": _points("#B"),
    "design": _system(0),
    "targets": _system(1),
    "X": _random,
    "density": _density,
    "data": _of_data(lambda data, q: [joined(data)]),
    "mean": _of_data(lambda data, q: [_mean(data)]),
    "median": _of_data(lambda data, q: [_mean(data[(len(data) - 1) // 2 : len(data) // 2 + 1])]),
    "mode": _of_data(
        lambda data, q: [
            x for x in dict.fromkeys(data) if data.count(x) == max(Counter(data).values())
        ]
    ),
    "squares": _of_data(_squares),
    "freedom": _of_data(_freedom),
}
