"""A mistake from the students' notes, put on its card in the course deck, fails the build."""

import re
from typing import NamedTuple

import pytest
from support import REPOSITORY, report, run, write

OLS = r"\hat{\mathbf{w}} = (\mathbf{X}^\top \mathbf{X})^{-1} \mathbf{X}^\top \mathbf{t}"


class Mistake(NamedTuple):
    card: str
    right: str  # its first occurrence on the card is replaced
    wrong: str
    verdict: str = "refuted"


MISTAKES = {
    "one sum over the whole quotient": Mistake(
        "line-slope",
        r"\frac{\sum_{n=1}^{N} x_n t_n - N \bar{x} \bar{t}}{\sum_{n=1}^{N} x_n^2 - N \bar{x}^2}",
        r"\sum_{n=1}^{N} \frac{x_n t_n - N \bar{x} \bar{t}}{x_n^2 - N \bar{x}^2}",
    ),
    "slope and intercept swapped": Mistake(
        "fitted-line", r"\hat{w}_0 + \hat{w}_1 x", r"\hat{w}_0 x + \hat{w}_1"
    ),
    "the square flattened to a factor": Mistake("residual-sum", "x_n)^2", "x_n) 2"),
    "two entries for any number of features": Mistake(
        "solution-size", r"\hat{\mathbf{w}} =", r"\begin{bmatrix} a \\ b \end{bmatrix} ="
    ),
    "a square matrix taken as symmetric": Mistake(
        "gradient-quadratic", r"(\mathbf{C} + \mathbf{C}^\top) \mathbf{w}", r"2\mathbf{C}\mathbf{w}"
    ),
    "the index in place of the features": Mistake(
        "gaussian-log-likelihood", r"\mathbf{w}^\top \mathbf{x}_n", r"\mathbf{w}^\top n"
    ),
    "a strict inequality without full rank": Mistake("gram-semidefinite", r"\geq 0", "> 0"),
    "the 1 dropped out of the exponent": Mistake(
        "power-rule", "qa(ax + b)^{q-1}", "(q(ax + b)^q-1) a"
    ),
    "no inner derivative of a logarithm": Mistake(
        "log-derivative", r"\frac{a g'(x)}{g(x)}", r"\frac{a}{g(x)}"
    ),
    "no inner derivative of log(1 - r)": Mistake(
        "bernoulli-term-derivative", r"-\frac{1 - x_n}{1 - r}", r"\frac{1 - x_n}{1 - r}"
    ),
    "no inner derivative in the Bernoulli score": Mistake(
        "bernoulli-score", r"\frac{x_n}{r} -", r"\frac{x_n}{r} +"
    ),
    "a Gram matrix that always has an inverse": Mistake(
        "singular-example", r"\end{bmatrix} = 0", r"\end{bmatrix} \neq 0"
    ),
    "data without noise": Mistake("noise-model", r" + \epsilon_n", ""),
    "the scalar decomposition for a vector": Mistake(
        "bias-variance-vector",
        r"\lVert \mathbf{b} \rVert^2 + \mathrm{tr}(\mathbf{C})",
        r"\mathbf{b}^2 + \mathbf{C}",
    ),
    "a summand without brackets": Mistake(
        "bernoulli-log-likelihood",
        r"\bigl[ x_n \log r + (1 - x_n) \log(1 - r) \bigr]",
        r"x_n \log r + (1 - x_n) \log(1 - r)",
    ),
    "a for the partial sign": Mistake(
        "bernoulli-score", r"\frac{\partial \log L}{\partial r}", r"\frac{a \log L}{a r}"
    ),
    "a doubled p": Mistake("independence", "p(x) p(y)", "p(x) pp(y)"),
    "a stray bracket": Mistake("ols-loss-sum", r"_n)^2", r"_n)^2)", "undecided"),
}


def excerpt(card):
    """The card's file without its other cards: the premises that it shares, and the card."""
    for file in (REPOSITORY / "content").glob("*.md"):
        opening, *cards = re.split(r"(?m)^(?=## )", file.read_text(encoding="utf-8"))
        for text in cards:
            if re.search(rf"<!-- id: {card}[; ]", text):
                return opening, text
    raise LookupError(card)


def project(folder, text):
    return write(
        folder, {"deck.toml": (REPOSITORY / "deck.toml").read_bytes(), "content/card.md": text}
    )


def errors(folder, text):
    found = report(project(folder, text))["diagnostics"]
    return [(one["line"], one["code"]) for one in found if one["severity"] == "error"]


def line_of(part, text):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("mistake", MISTAKES.values(), ids=MISTAKES)
def test_a_wrong_formula_is_an_error_at_its_line(tmp_path, mistake):
    opening, card = excerpt(mistake.card)
    line = opening.count("\n") + line_of(mistake.right, card)
    mistaken = card.replace(mistake.right, mistake.wrong, 1)

    assert errors(tmp_path, opening + mistaken) == [(line, mistake.verdict)]


@pytest.mark.parametrize(
    ("card", "premise", "weaker"),
    [
        ("negative-definite", r"given \mathbf{z} \neq \mathbf{0}", ""),
        ("hessian-argument", r"given \mathbf{z} \neq \mathbf{0}", ""),
        ("hessian-argument", "full rank matrix", "matrix"),
        ("gradient-symmetric", "symmetric matrix", "matrix"),
        ("independence", r"given X \perp Y", ""),
    ],
)
def test_a_formula_is_refuted_without_the_premise_it_needs(tmp_path, card, premise, weaker):
    text = "".join(excerpt(card)).replace(premise, weaker)

    assert {code for _, code in errors(tmp_path, text)} == {"refuted"}


def test_a_diagonal_matrix_with_a_zero_is_given_no_inverse(tmp_path):
    text = "".join(excerpt("diagonal-inverse")) + "```check\ngiven a = 0\n```\n"

    assert [line for line, _ in errors(tmp_path, text)] == [line_of("^{-1}", text)]


@pytest.mark.parametrize(
    "false",
    [
        OLS.replace("^{-1}", ""),
        OLS.replace("= ", "= -"),
        OLS.replace("= ", "= 2 "),
        OLS.replace(r"(\mathbf{X}^\top \mathbf{X})", r"(\mathbf{X} \mathbf{X}^\top)"),
        OLS.replace(r"\mathbf{X})", r"\mathbf{X} + \mathbf{I})"),
    ],
)
def test_a_false_least_squares_solution_stops_the_build_at_its_line(tmp_path, false):
    text = "".join(excerpt("ols-solution"))

    result = run("build", project(tmp_path, text.replace(OLS, false)))

    assert result.code == 1
    assert re.search(rf"card\.md:{line_of(OLS, text)}:\d+: error\[refuted\]", result.err)
    assert not list(tmp_path.rglob("*.apkg"))


@pytest.mark.parametrize(
    ("card", "right", "wrong"),
    [
        ("power-rule-drill", r"^{\val{q - 1}}", r"^{\val{q}} - 1"),
        ("log-derivative-drill", r"\val{2 a b} x", r"\val{a}"),
        ("gradient-quadratic-drill", r"\val{A + A^\top}", r"\val{2 A}"),
        ("normal-equations-drill", r"\val{X^\top y}", r"\val{2 X^\top y}"),
        ("bayes-drill", r"{\val{l}} = \val{\frac{c s}{l}}", r"{\val{s}} = \val{c}"),
        ("line-slope-steps", r"\hat{w}_1 (x_n - \bar{x})", r"\hat{w}_1 (x_n + \bar{x})"),
        ("ridge-steps", r"+ N\lambda \hat{\mathbf{w}}", r"+ \lambda \hat{\mathbf{w}}"),
        ("bernoulli-mle-steps", r"\frac{k}{r} -", r"\frac{k}{r} +"),
        ("mle-variance", r"\frac{1}{N}", r"\frac{1}{N - 1}"),
    ],
)
def test_a_slip_in_a_drill_or_derivation_is_refuted(tmp_path, card, right, wrong):
    text = re.sub(r"variants : \d+\n", "", "".join(excerpt(card)))
    text = text.replace("```drill\n", "```drill\nvariants : 2\n")

    assert {code for _, code in errors(tmp_path, text.replace(right, wrong, 1))} == {"refuted"}


@pytest.mark.parametrize(
    "card", ["power-rule-choice", "line-slope-choice", "gaussian-log-likelihood-choice"]
)
def test_marking_the_students_mistake_in_place_of_the_answer_is_an_error_at_both(tmp_path, card):
    text = "".join(excerpt(card))
    swapped = text.replace("- [ ]", "- [x]", 1).replace("- [x]", "- [ ]", 1)

    lines = [line for line, _ in errors(tmp_path, swapped)]

    assert lines == [line_of("- [x]", text), line_of("- [ ]", text)]
