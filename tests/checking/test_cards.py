"""What a card's formulas and `check` lines come to."""

import json
import os
import subprocess
import sys

import pytest
from support import report, write

from proofdeck.checking import jobs
from proofdeck.workers import Stopped


def check(folder, text, *options, config="check = true"):
    write(folder, {"deck.toml": f'id = "t"\n{config}', "a.md": text})
    return report(folder, *options)


def block(*lines):
    return "\n".join(["", "```check", *lines, "```", ""])


def verdicts(found):
    return [(claim["line"], claim["verdict"]) for claim in found["claims"]]


def problems(found):
    return [(problem["line"], problem["code"]) for problem in found["diagnostics"]]


def test_a_refutation_shows_values_and_what_would_make_it_true(tmp_path):
    lines = block("let w : vector(D)", "let C : matrix(D, D)")
    found = check(tmp_path, "## Q\n\n$\\nabla_w w^T C w = 2Cw$\n" + lines)
    (problem,) = found["diagnostics"]
    assert (problem["line"], problem["code"]) == (3, "refuted")
    assert "D = " in problem["message"]
    assert "the left side is (" in problem["message"]
    assert "holds if C is symmetric" in problem["hint"]


def test_clashing_shapes_are_named_even_in_a_definition(tmp_path):
    lines = block("let X : matrix(N, D)", "let w : vector(D)")
    (problem,) = check(tmp_path, "## Q\n\n$y = wX$\n" + lines)["diagnostics"]
    assert "cannot multiply D×1 by N×D" in problem["message"]


def test_the_wrong_step_of_a_derivation_is_named_at_its_line(tmp_path):
    rows = "(x+1)^2 &= (x+1)(x+1) \\\\\n&= x^2 + x + 1 \\\\\n&= 1 + x + x^2"
    found = check(tmp_path, f"## Q\n\n$$\\begin{{aligned}}\n{rows}\n\\end{{aligned}}$$\n")
    assert problems(found) == [(5, "refuted")]
    assert "step 2 of 3" in found["diagnostics"][0]["message"]


def test_what_cannot_be_read_is_pointed_at(tmp_path):
    (problem,) = check(tmp_path, "## Q\n\n$1 + \\aleph = 2$\n")["diagnostics"]
    assert (problem["line"], problem["column"], problem["code"]) == (3, 6, "undecided")
    assert "\\aleph" in problem["message"]


@pytest.mark.parametrize("ending", ["=$", "= ?$", "= \\;?$", "= \\text{?}$", "$ = ?", "= \\dots$"])
@pytest.mark.parametrize(
    ("answer", "verdict"), [("2x", "proved"), ("= 2x", "proved"), ("x", "refuted")]
)
def test_the_answer_completes_an_open_question(tmp_path, ending, answer, verdict):
    found = check(tmp_path, f"## Q\n\n$\\frac{{d}}{{dx}} x^2{ending}\n\n---\n\n${answer}$\n")
    assert verdicts(found) == [(7, verdict)]


@pytest.mark.parametrize(
    "text",
    [
        "$(a+b)^2 =$ {{c1::$a^2 + b^2$}}",
        "{{c1::$(a+b)^2$}} $= a^2 + b^2$",
        "$(a+b)^2$ = $a^2 + b^2$",
        "$$(a+b)^2 = (a+b)(a+b)$$\n\n$$= a^2 + b^2$$",
        "$(a+b)^2$\n\n---\n\n$= a^2 + b^2$",
        "$2 + 2 = ?$\n\n---\n\n5",
    ],
)
def test_formulas_that_read_as_one_are_judged_as_one(tmp_path, text):
    found = check(tmp_path, f"## Q\n\n{text}\n")
    assert [verdict for _, verdict in verdicts(found)] == ["refuted"]


def test_blanks_are_filled_in_as_the_learner_sees_them(tmp_path):
    found = check(tmp_path, "## Q\n\n$2a + b = 2{{c1::a + b}}$ and $1 + 1 = {{c2::3}}$\n")
    assert [verdict for _, verdict in verdicts(found)] == ["proved", "refuted"]


def test_formulas_that_state_nothing_get_no_verdict(tmp_path):
    text = "## $x^2$\n<!-- kind: reversed -->\n\n$P(X = 1)$, $\\sum_{i=1}^n i$, $n \\times m$\n"
    assert check(tmp_path, text)["claims"] == []


def test_a_cards_declaration_overrides_the_files(tmp_path):
    card = "$\\sqrt{x^2} = x$\n"
    found = check(
        tmp_path, f"{block('let x : positive')}## A\n{card}## B\n{card}{block('let x : real')}"
    )
    assert [verdict for _, verdict in verdicts(found)] == ["proved", "refuted"]


def test_skip_and_ignore_pass_but_are_counted(tmp_path):
    skipped = "## A\n$1 = 2$ and $x^2$\n" + block("skip a paradox")
    ignored = "## B\n$1 + 1 = 3$ and $2 + 2 = 5$\n" + block("ignore 1+1=3")
    found = check(tmp_path, skipped + ignored)
    assert [verdict for _, verdict in verdicts(found)] == ["skipped", "skipped", "refuted"]


def test_a_wrong_line_excuses_one_false_formula(tmp_path):
    mistake = "(a+b)^2 = a^2+b^2"
    text = f"## Q\n${mistake}$\n\n> [!WARNING]\n> Not ${mistake}$.\n" + block(f"wrong {mistake}")
    assert verdicts(check(tmp_path, text)) == [(2, "refuted"), (5, "wrong")]


@pytest.mark.parametrize("formula", ["1 + 1 = 2", "y = 2x", "\\pi \\approx 3"])
def test_a_wrong_line_on_a_formula_that_is_not_false_is_an_error(tmp_path, formula):
    found = check(tmp_path, f"## Q\n${formula}$\n" + block(f"wrong {formula}"))
    assert problems(found) == [(2, "not-wrong")]


@pytest.mark.parametrize(
    ("lines", "code"),
    [
        (["assume x > 0"], "bad-check-line"),
        (["skip"], "bad-check-line"),
        (["let x : postive"], "bad-let"),
        (["let x positive"], "bad-let"),
        (["let A : symmetric matrix(m, n)"], "bad-let"),
        (["given x"], "bad-given"),
        (["given X \\sim \\mathrm{Foo}(1)"], "bad-given"),
        (["given x^2 < 0"], "unsatisfiable"),
        (["given x > 1", "given x < 0"], "unsatisfiable"),
        (["given x = 1", "given x = 2"], "unsatisfiable"),
        (["let x : positive", "given x = -1"], "unsatisfiable"),
        (["let A : event", "given P(A) = 2"], "unsatisfiable"),
        (["let v : vector(n)", "given y = v v"], "ill-shaped"),
        (["wrong 1 = 2"], "unmatched-line"),
        (["ignore 1 = 2"], "unmatched-line"),
    ],
)
def test_a_bad_line_of_the_file_is_reported_once_with_a_remedy(tmp_path, lines, code):
    found = check(tmp_path, block(*lines) + "## A\n$a$\n## B\n$b$\n")
    assert problems(found) == [(2 + len(lines), code)]
    assert found["diagnostics"][0]["hint"]


def test_premises_that_nothing_meets_prove_nothing(tmp_path):
    found = check(tmp_path, "## Q\n$2x = 7$\n" + block("given x > 1", "given x < 0"))
    assert verdicts(found) == [(2, "undecided")]


def test_a_survey_lists_only_what_looks_like_a_false_identity(tmp_path):
    true = ["\\sin^2 x + \\cos^2 x = 1", "(AB)^T = B^T A^T", "e^{i\\pi} = -1"]
    suspect = [
        "\\cos 2x = \\cos^2 x + \\sin^2 x",
        "(a + b)^2 = a^2 + b^2",
        "\\frac{d}{dx} \\cos x = \\sin x",
        "\\int x\\,dx = x^2 + C",
        "7 \\times 8 = 54",
    ]
    quiet = [
        "2x + 3 = 7",
        "x^2 - 5x + 6 = 0",
        "x^2 = 2x",
        "\\sin x = \\cos x",
        "a^2 + b^2 = c^2",
        "F = ma",
        "pV = nRT",
        "m_1 v_1 + m_2 v_2 = (m_1 + m_2) v",
        "\\frac{dy}{dx} = ky",
        "\\sqrt{x^2} = x",
        "\\oint f = 0",
    ]
    text = "".join(f"## Q{n}\n${formula}$\n" for n, formula in enumerate(true + suspect + quiet))
    found = check(tmp_path, text, "--survey", config="check = false")
    lines = text.splitlines()
    assert [claim["tex"] for claim in found["claims"]] == true
    assert [lines[d["line"] - 1].strip("$") for d in found["diagnostics"]] == suspect
    assert {d["severity"] for d in found["diagnostics"]} == {"warning"}


def test_a_verdict_from_the_clock_is_not_kept(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stopped = [(0, Stopped(timed_out=True))]
        patch.setattr("proofdeck.workers.run_in_workers", lambda *args, **options: stopped)
        assert verdicts(check(tmp_path, "## Q\n$2 + 2 = 4$\n")) == [(2, "undecided")]
    assert verdicts(report(tmp_path)) == [(2, "proved")]


def test_a_moved_formula_is_not_checked_again(tmp_path, monkeypatch):
    check(tmp_path, "## Q\n$2 + 2 = 5$\n")
    monkeypatch.delattr(jobs, "_computed")
    assert problems(check(tmp_path, "\n\n## Q\n$2 + 2 = 5$\n")) == [(4, "refuted")]


def test_the_report_does_not_depend_on_the_hash_seed(tmp_path):
    lines = block("let A, B : matrix(n, n)", "let X, Y : random", "given p + q = 1")
    formulas = ["AB = BA", "E[XY] = E[X]E[Y]", "pq = p", "\\mathrm{tr}(AB) = \\mathrm{tr}(BA)"]
    check(tmp_path, lines + "".join(f"## Q{n}\n${tex}$\n" for n, tex in enumerate(formulas)))
    reports = [
        subprocess.run(
            [sys.executable, "-m", "proofdeck", "check", tmp_path, "--format", "json"],
            env=os.environ | {"PYTHONHASHSEED": seed, "PROOFDECK_CACHE_DIR": f"{tmp_path}/.{seed}"},
            capture_output=True,
            check=False,
        ).stdout
        for seed in ("1", "2")
    ]
    assert reports[0] == reports[1]
    assert len(json.loads(reports[0])["diagnostics"]) == 3
