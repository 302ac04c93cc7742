"""Formulas that name a standard definition, or only seem to. The cases are in named/*.txt."""

import subprocess
import sys
from pathlib import Path

import pytest

from proofdeck.algebra.core.results import Line
from proofdeck.algebra.definitions.comparison import compare
from proofdeck.algebra.definitions.naming import candidates
from proofdeck.cli.main import main

CASES = [
    pytest.param(line, id=f"{file.stem}:{number}")
    for file in sorted(Path(__file__).with_name("named").glob("*.txt"))
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    if line and not line.startswith("#")
]
SOUND = {"true": ("proved", "tested", "definition"), "false": ("refuted", "definition")}


@pytest.mark.parametrize("case", CASES)
def test_gets_its_verdict(case):
    head, rest = case.split(":: ")
    wanted, _, question = head.partition(" ")
    formula, *texts = rest.split(" @ ")
    lines = [Line(*text.split(maxsplit=1)) for text in texts]
    name = "".join(line.tex for line in lines if line.keyword == "is")
    result = compare(formula, [line for line in lines if line.keyword != "is"], question, name)
    assert (result.verdict if result else "definition") in SOUND.get(wanted, (wanted,)), result


@pytest.mark.parametrize(
    ("chain", "verdict"),
    [
        (r"F_1 = \frac{2PR}{P + R} = \frac{2TP}{2TP + FP + FN}", "proved"),
        (r"F_1 = \frac{2PR}{P + R} = \frac{TP}{2TP + FP + FN}", "refuted"),
        (r"\text{Recall} = \text{TPR} = \frac{TP}{TP + FN}", "proved"),
        (r"\text{Recall} = \text{PPV} = \frac{TP}{TP + FN}", None),
        (r"\text{Recall} = \frac{TP}{TP + FN} = 0.8", None),
        (r"\text{Recall} = \frac{TP}{TP + FN} > \frac{TP}{TP + FN}", None),
        (r"\sigma(x) = \frac{1}{1 + e^{-x}} = \frac{e^z}{1 + e^z}", None),
        (r"s^2 = \frac1n \sum (x_i - \bar x)^2 = \frac1{n-1} \sum (x_i - \bar x)^2", "refuted"),
    ],
)
def test_a_whole_chain_keeps_to_one_variant(chain, verdict):
    result = compare(chain, [], whole=True)
    assert (result and result.verdict) == verdict


def test_a_refutation_shows_the_standard_form_and_the_renaming():
    result = compare(r"\sigma(z) = \frac{1}{1 + e^z}", [])
    assert r"`\frac{1}{1 + e^{-x}}`" in result.message
    assert "a sign" in result.message
    assert "$z$ stands for $x$" in result.assumptions


def test_a_question_names_a_definition_only_if_it_asks_for_it():
    assert candidates(None, "How is the hinge loss defined?")
    assert not candidates(None, "What is the gradient of the hinge loss?")
    assert not candidates(None, "What is the capital of Peru?")


def test_a_card_that_names_nothing_loads_no_comparison():
    code = (
        "import sys; from proofdeck.algebra.definitions.comparison import compare;"
        "assert compare('y = m x + c', [], 'Why?') is None;"
        "assert not {'numpy', 'sympy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_command_lists_shows_and_suggests(capsys):
    assert main(["definitions"]) == 0
    assert "Gini impurity" in capsys.readouterr().out
    assert main(["definitions", "swish"]) == 0
    assert r"\frac{x}{1 + e^{-\beta x}}" in capsys.readouterr().out
    assert main(["definitions", "sigmod"]) == 2
    assert "did you mean `sigmoid`?" in capsys.readouterr().err
