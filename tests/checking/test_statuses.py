"""Each card's status, the lines that tie an answer, and what happens when a status is lost."""

import json
import shutil
from pathlib import Path

import pytest
from support import git, report, run, write

VERIFIED = "## Differentiate $x^3$.\n<!-- id: a -->\n\n$3x^2$\n"
UNTIED = "## How many ways are there to pick 3 of 10?\n<!-- id: a -->\n\n120\n"
LAW = """
["Darcy's law"]
written = "Q"
unit = "m^3/s"
roles.K = { unit = "m/s" }
roles.A = { unit = "m^2" }
forms = ['K A']

["squash"]
written = "f"
forms = ['\\frac{x}{1 + k x}']
"""


def project(folder, text, config="", **files):
    return write(folder, {"deck.toml": f'id = "t"\n{config}', "a.md": text} | files)


def block(*lines):
    return "\n".join(["", "```check", *lines, "```", ""])


def outcome(folder):
    found = report(folder)
    problems = [(one["code"], one["severity"]) for one in found["diagnostics"]]
    return found["answers"][0]["status"], problems


@pytest.mark.parametrize(
    ("text", "status", "by_default", "when_strict", "for_answers"),
    [
        (VERIFIED, "verified", None, None, None),
        ("## Capital of France?\n\nParis\n", "prose", None, None, None),
        (UNTIED, "unchecked", None, None, "unverified"),
        (
            "## How many legs have 3 cats?\n\n$3 \\cdot 4 = 12$\n",
            "partial",
            None,
            None,
            "unverified",
        ),
        ("## Differentiate the cubic spline $x^3$.\n\n$x + 7$\n", "suspect", *["suspect"] * 3),
        (VERIFIED.replace("3x^2", "2x^2"), "refuted", *["refuted"] * 3),
    ],
)
def test_the_setting_says_what_a_status_costs(
    tmp_path, text, status, by_default, when_strict, for_answers
):
    configs = {"": by_default, "check = true": when_strict, 'check = "answers"': for_answers}
    for config, code in configs.items():
        severity = "warning" if code == "suspect" and not config else "error"
        assert outcome(project(tmp_path, text, config)) == (status, [(code, severity)] * bool(code))


def test_a_skip_excuses_from_the_error_but_not_from_the_count(tmp_path):
    result = run("check", project(tmp_path, UNTIED + block("skip it counts"), 'check = "answers"'))
    assert result.code == 0
    assert "answers       0 of 1 verified, 1 unchecked" in result.out


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        (UNTIED, r"answer \binom{10}{3}", ("verified", [])),
        (UNTIED, r"answer \binom{10}{2}", ("refuted", [("refuted", "error")])),
        ("## Türev: $x^3$\n\n$3x^2$\n", "asks derivative", ("verified", [])),
        ("## Türev: $x^3$\n\n$3x^2$\n", "asks integral", ("refuted", [("refuted", "error")])),
        (VERIFIED, "asks derivtive", ("unchecked", [("bad-check-line", "error")])),
    ],
)
def test_a_line_ties_the_answer(tmp_path, text, line, expected):
    assert outcome(project(tmp_path, text + block(line))) == expected


def test_the_line_that_is_offered_verifies_the_card(tmp_path):
    text = "## Türev: $x^3$\n\n$3x^2$\n"
    (answer,) = report(project(tmp_path, text))["answers"]
    assert (answer["status"], answer["lines"]) == ("partial", ["asks derivative"])


def test_the_statement_has_every_premise(tmp_path):
    (answer,) = report(project(tmp_path, "## With $n = 3$, what is $n^2$?\n\n$9$\n"))["answers"]
    assert answer["statement"] == "$n^2 = 9$, where $n = 3$"


@pytest.mark.parametrize(
    ("question", "status"),
    [
        ("What is the norm in case 215?", "unchecked"),
        ("What is the square root in exercise 9?", "unchecked"),
        ("What is the square root of 9?", "refuted"),
        ("Find the taxicab distance between $(1, 2)$ and $(4, 4)$.", "unchecked"),
        ("A car travels 150 km in 2 hours. What is its average speed?", "unchecked"),
        ("The square root of a number is 9. Find the number.", "unchecked"),
        ("Which number has the square 25?", "unchecked"),
        ("To differentiate $x^2$, which power is used?", "unchecked"),
        ("Halve $7 + 3$.", "unchecked"),
        ("Harmonic mean of 2 and 6", "unchecked"),
        ("Calculer la moyenne géométrique de 4 et 9.", "unchecked"),
        (r"What is the argument of $\sin 2$?", "unchecked"),
        ("What is the sum of the angles of a polygon with 6 sides?", "unchecked"),
        ("Find the height of $2 + 4$.", "unchecked"),
    ],
)
def test_a_result_is_held_only_to_what_is_asked_about(tmp_path, question, status):
    assert outcome(project(tmp_path, f"## {question}\n\n$5$\n"))[0] == status


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Expand $(x + 1)^3$.", "$1 + 3x$"),
        ("Find the product: $(b + 4)(b - 4)$", "$(b + 4)(b - 4)$"),
        ("Solve $S = L + 2B$ for $L$.", "$L = -2B$"),
        ("Derivative of a product", r"$\frac{d}{dx}(uv) = u\frac{dv}{dx}$"),
        (r"Solve $\ln x = 30$.", "No solution"),
        ("Solve $x + y = 2$ for $y$.", "$x = 2-y$"),
        ("Find the projection of $(1,2)$ onto $(3,0)$.", "$(3/5,6/5)$"),
        (
            r"Find the volume when $y=x$, $0\le x\le 2$, is revolved about the $x$-axis.",
            r"$\frac{16\pi}{3}$",
        ),
        ("Find the marginal revenue for $p=10-q$.", "$-1$"),
        ("Is $91$ prime?", "Yes, since $91 = 90 + 1$."),
        ("Differentiate $x^2$.", "Twice $2x$."),
        ("Solve $ax = 1$.", "No solution"),
        ("Product rule", "$(fg)' = fg'$"),
        ("Differentiate $e^{2x}$.", "$3^{100} e^{2x}$"),
        ("Find the infinity norm of $(3, -4)$.", "$5$"),
        ("Convert $x^2 + y^2 = 6y$ to polar coordinates.", "$r = 0$"),
        ("Solve $y^{(4)} - 2y'' + y = 0$.", "$y = c_1 e^x + c_2 x e^x$"),
        ("Solve $4xy'' + 2y' + y = 0$.", r"$y = c_1 \cos\sqrt{x} + 2 c_2 \cos\sqrt{x}$"),
    ],
)
def test_an_answer_that_fits_only_a_weaker_claim_is_not_verified(tmp_path, question, answer):
    assert outcome(project(tmp_path, f"## {question}\n\n{answer}\n"))[0] != "verified"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (r"What is $\binom{5}{2}$?", "The number of ways to choose 2 from 5."),
        ("Divide 17 by 5.", r"$17 \div 5 = 3$ remainder $2$"),
        ("Find the range of 2, 4 and 9.", "From 2 to 9"),
        ("What is $3 + 4i$?", "A complex number with modulus $5$."),
        ("Solve $3x + 1 = 13$.", "Step 1: $3x = 12$. Step 2: $x = 4$."),
        (r"Evaluate $\int_{-1}^1 x^3 dx$.", "Zero, since $x^3$ is odd."),
    ],
)
def test_a_formula_that_an_answer_only_mentions_is_no_result(tmp_path, question, answer):
    assert outcome(project(tmp_path, f"## {question}\n\n{answer}\n"))[1] == []


def test_a_formula_without_dollars_is_counted(tmp_path):
    (answer,) = report(project(tmp_path, "## Weights?\n\nŵ = (XᵀX)⁻¹Xᵀt\n"))["answers"]
    assert answer["status"] == "unchecked"
    assert "dollar signs" in answer["remedy"]


def test_tasks_are_listed():
    assert "  derivative " in run("tasks").out
    assert "factor" not in run("tasks", "deriv").out
    assert run("tasks", "cooking").code == 2


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("## Squash\n\n$f(x) = \\frac{x}{1 + kx}$\n", "verified"),
        ("## Squash\n\n$f(x) = \\frac{x}{1 - kx}$\n", "refuted"),
        ("## By Darcy's law, what flows at $2\\,\\mathrm{m/s}$ through $3\\,\\mathrm{m^2}$?\n\n$6\\,\\mathrm{m^3/s}$\n", "verified"),
        ("## By Darcy's law, what flows at $2\\,\\mathrm{m/s}$ through $3\\,\\mathrm{m^2}$?\n\n$12\\,\\mathrm{m^3/s}$\n", "refuted"),
    ],
)  # fmt: skip
def test_cards_are_held_to_the_projects_definitions(tmp_path, text, status):
    assert outcome(project(tmp_path, text))[0] in ("unchecked", "partial")
    assert outcome(project(tmp_path, text, **{"definitions.toml": LAW}))[0] == status


def test_a_projects_definition_wins(tmp_path):
    text, own = "## Sigmoid\n\n$f(x) = \\frac{2}{1 + e^{-x}}$\n", "[sigmoid]\nwritten = 'f'\n"
    assert outcome(project(tmp_path, text))[0] == "refuted"
    own += "forms = ['\\frac{2}{1 + e^{-x}}']"
    assert outcome(project(tmp_path, text, **{"definitions.toml": own}))[0] == "verified"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[a", "line 1"),
        ("[a]\nwritten = 'f'", "no `forms`"),
        ("[a]\nforms = 'x'", "list of strings"),
        ("[a]\nform = ['x']", "unknown key `form`"),
        ("[a]\nforms = ['\\frac{x']", "cannot be read"),
        ("a = 1", "has to be a table"),
    ],
)
def test_a_fault_in_the_definitions_is_named(tmp_path, text, cause):
    (problem,) = report(project(tmp_path, VERIFIED, **{"definitions.toml": text + "\n"}))[
        "diagnostics"
    ]
    assert (problem["path"], problem["code"]) == ("definitions.toml", "bad-definition")
    assert cause in problem["message"]


def test_a_build_warns_until_the_card_is_verified_again_or_skipped(tmp_path):
    def warns(text):
        result = run("build", project(tmp_path, text))
        assert result.code == 0
        return "no-longer-verified" in result.err

    history = [VERIFIED, UNTIED, UNTIED, VERIFIED, UNTIED + block("skip it counts"), UNTIED]
    assert list(map(warns, history)) == [False, True, True, False, False, False]


def test_a_diff_fails_where_a_card_is_no_longer_verified(tmp_path, monkeypatch):
    monkeypatch.chdir(project(tmp_path, VERIFIED, **{"definitions.toml": LAW}))
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(tmp_path, *command)
    project(tmp_path, UNTIED)
    result = run("diff", "HEAD", "--format", "json")
    (change,) = json.loads(result.out)["changed"]
    assert (result.code, change["status"]) == (1, {"old": "verified", "new": "unchecked"})
    assert "was verified, and is now unchecked" in run("diff", "HEAD", "--format", "markdown").out
    project(tmp_path, UNTIED + block("skip it counts"))
    result = run("diff", "HEAD")
    assert result.code == 0
    assert "a  unchecked: it is skipped" in result.out


@pytest.mark.parametrize("starter", sorted(Path(__file__).with_name("starters").iterdir()))
def test_the_starter_project_of_each_release_builds(tmp_path, starter):
    result = run("build", shutil.copytree(starter, tmp_path / "p"))
    assert (result.code, result.err) == (0, "")


@pytest.mark.parametrize(
    "case", sorted(Path(__file__).with_name("hard").glob("*.md")), ids=lambda f: f.stem
)
def test_a_hard_card_neither_breaks_the_checker_nor_hides_a_false_formula(tmp_path, case):
    card = case.read_text(encoding="utf-8").split("\n## ")[0].rstrip() + "\n\n$3 \\times 6 = 19$\n"
    found = report(project(tmp_path, card))
    assert found["answers"][0]["status"] in ("refuted", "suspect")
    assert not {"bug", "stopped"} & {one["code"] for one in found["diagnostics"]}
