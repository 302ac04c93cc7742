"""The fast path and the judge, each compared with stock MathJax."""

import random
from collections import defaultdict
from pathlib import Path

import pytest

from proofdeck.tex.formula import prepare
from proofdeck.tex.plain import is_plain
from proofdeck.tex.tokens import tokenize
from proofdeck.tex.vocabulary import KINDS

FORMULAS = Path(__file__).with_name("formulas.txt").read_text(encoding="utf-8").splitlines()
BY_KIND = defaultdict(list)
for token, kind in KINDS.items():
    BY_KIND[kind[0]].append(token + " " * (len(token) > 1 and token[-1].isalpha()))
ODDITIES = r"""^ _ ^ _ ' x 2 ab .5 {} {x} {x^2} \text{a} \text{} \text{$x$} \text{$} \tag{1} \\[1em]
    \\[x] \hspace{1em} \color{red} \textcolor{red} \foo # $ \) \ce{H2O} \set{a|b}""".split()


def any_token(chance):
    return chance.choice(ODDITIES if chance.random() < 0.5 else chance.choice([*BY_KIND.values()]))


def soup(chance, depth=2):
    pieces = []
    for _ in range(chance.randrange(5)):
        begin = chance.choice(BY_KIND[chance.choice("TAYDQ")])
        around = [("{", "}")] * 4 + [
            (r"\left(", r"\right."),
            (begin, begin.replace("begin", "end")),
        ]
        if depth and chance.random() < 0.35:
            pieces.append(soup(chance, depth - 1).join(chance.choice(around)))
        else:
            pieces.append(any_token(chance))
    return "".join(pieces)


def damaged(chance):
    pieces = [text for text, _, _ in tokenize(chance.choice(FORMULAS))]
    place = chance.randrange(len(pieces))
    pieces[place : place + chance.randrange(2)] = [any_token(chance)] * chance.randrange(2)
    return "".join(pieces)


@pytest.mark.parametrize("formula", FORMULAS)
def test_everyday_formulas_take_the_fast_path(formula, mathml):
    assert mathml(formula)
    assert is_plain(formula)
    assert prepare(formula, {})[:3] == (formula, formula, ())


def test_each_word_of_the_vocabulary_behaves_as_its_kind_says(mathml):
    uses = ["x^@_@ @'", "@_a^b", r"\frac@@", r"@\limits_a", "x^@{a}", "@{a^b}^c", "@{a}{b}^c"]
    uses += ["x^@{a}{b}", "@(", r"\left@ x\right@", "@[a]{b}", r"\begin{matrix}@\end{matrix}"]
    words = [word for words in BY_KIND.values() for word in words]
    passed = [text for word in words for use in uses if is_plain(text := use.replace("@", word))]
    assert len(passed) > 3000
    assert [text for text in passed if not mathml(text)] == []


def test_the_fast_path_passes_nothing_that_mathjax_rejects(mathml):
    chance = random.Random(1)
    passed = [text for text in {soup(chance) for _ in range(25_000)} if is_plain(text)]
    assert len(passed) > 1000
    assert [text for text in passed if not mathml(text)] == []


@pytest.mark.parametrize(("make", "count"), [(soup, 1200), (damaged, 500)])
def test_a_formula_is_refused_exactly_when_mathjax_rejects_it(make, count, mathml):
    chance = random.Random(2)
    verdicts = set()
    for source in (make(chance) for _ in range(count)):
        errors = [
            problem for problem in prepare(source, {}).problems if problem.severity == "error"
        ]
        assert bool(errors) == (mathml(source) is None), source
        assert all(0 <= error.offset < len(source) and error.hint for error in errors), source
        verdicts.add(bool(errors))
    assert verdicts == {True, False}
