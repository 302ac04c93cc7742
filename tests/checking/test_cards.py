"""What a card's formulas and `check` lines come to."""

import json
import os
import subprocess
import sys

import pytest
from support import report, run, write

from proofdeck.checking import jobs, work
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


def test_the_clock_fails_the_build_and_gives_no_verdict(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        stopped = [(0, Stopped(timed_out=True))]
        patch.setattr("proofdeck.workers.run_in_workers", lambda *args, **options: stopped)
        found = check(tmp_path, "## Q\n$2 + 2 = 4$\n", config="")
    assert (verdicts(found), problems(found)) == ([], [(1, "stopped")])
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


LAW, SLIP = "## Law\n$pV = nRT$\n", "## What is $\\frac{d}{dx} x^3$?\n$2x^2$\n"


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ("", [(4, "refuted")]),
        ("check = true", [(2, "refuted"), (4, "refuted")]),
        ("check = false", []),
    ],
)
def test_the_setting_decides_what_fails(tmp_path, config, expected):
    assert problems(check(tmp_path, LAW + SLIP, config=config)) == expected


def test_a_card_with_its_own_block_is_strict_unless_it_only_ignores(tmp_path):
    text = (
        LAW + block("let p : positive") + "## B\n$pV = nRT$, $1 + 1 = 3$\n" + block("ignore 1+1=3")
    )
    assert problems(check(tmp_path, text, config="")) == [(2, "refuted")]


def test_what_is_not_verified_is_listed(tmp_path):
    write(tmp_path, {"deck.toml": 'id = "t"', "a.md": LAW})
    result = run("check", tmp_path)
    assert result.code == 0
    assert "a.md:1: unchecked: `pV = nRT`" in result.out
    assert "answers       0 of 1 verified, 1 unchecked" in result.out
    assert "1 undecided" in result.out


def test_what_the_card_supposes_is_shown_and_a_given_line_wins(tmp_path):
    card = "## With $n = 3$, what is the square?\n$n^2 = 9$\n"
    found = check(tmp_path, card, config="")
    assert verdicts(found) == [(1, "definition"), (2, "proved")]
    assert "$n = 3$" in found["claims"][1]["assumptions"]
    assert (2, "refuted") in problems(check(tmp_path, card + block("given n = 4"), config=""))


def test_a_refutation_names_the_slip_and_points_at_it(tmp_path):
    text = "## Q\n$\\cos 2x = \\cos^2 x + \\sin^2 x$\n"
    (problem,) = check(tmp_path, text, config="")["diagnostics"]
    assert problem["hint"].startswith("true if this sign is flipped")
    assert text.splitlines()[1][problem["column"] - 1] == "+"


@pytest.mark.parametrize(
    ("config", "text", "verdict"),
    [
        ("", "## Q\n$\\sqrt{x^2} = x$\n", "proved"),
        ("check = true", "## Q\n$\\sqrt{x^2} = x$\n", "proved"),
    ],
)
def test_pasting_the_remedy_gives_a_card_that_builds(tmp_path, config, text, verdict):
    remedy = check(tmp_path, text, config=config)["claims"][0]["remedy"]
    found = check(tmp_path, text + block(*remedy), config=config)
    assert (found["claims"][0]["verdict"], found["diagnostics"]) == (verdict, [])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("# Why $1 + 1 = 3$\n## Q\nA", "refuted"),
        ("## Q\n$2^{10}$ = 1042", "refuted"),
        ("## Q\nSo 1024 = $2^{10}$.", "proved"),
        ("## Q\n$\\pi$ ≈ 7", "refuted"),
        ("## Q\n$\\bar{x}$ = sum(x) / len(x)", "skipped"),
    ],
)
def test_a_relation_in_a_title_or_half_in_prose_is_counted(tmp_path, text, verdict):
    assert [one for _, one in verdicts(check(tmp_path, text, config=""))] == [verdict]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("- [x] $2x \\cos x^2$\n- [ ] $\\cos x^2$", []),
        ("- [x] $\\cos x^2$\n- [ ] $2x \\cos x^2$", [(3, "refuted"), (4, "not-wrong")]),
    ],
)
def test_options_are_held_to_their_marks(tmp_path, options, expected):
    text = f"## Which is the derivative of $\\sin x^2$?\n<!-- kind: choice -->\n{options}\n"
    assert problems(check(tmp_path, text, config="")) == expected


def test_each_equation_of_a_derivation_follows_from_the_last(tmp_path):
    text = "## Solve $2x + 3 = 7$\n<!-- kind: steps -->\n1. $2x = 10$\n2. $x = 2$\n"
    assert problems(check(tmp_path, text, config=""))[0] == (3, "refuted")


@pytest.mark.parametrize(
    ("name", "sign", "expected"),
    [("sigmoid", "-", []), ("sigmoid", "", ["refuted"]), ("sigmod", "-", ["bad-check-line"])],
)
def test_an_is_line_asks_for_the_standard_definition(tmp_path, name, sign, expected):
    text = f"## Squash\n$g(z) = \\frac{{1}}{{1 + e^{{{sign}z}}}}$\n" + block(f"is {name}")
    assert [code for _, code in problems(check(tmp_path, text, config=""))] == expected


def test_a_bug_of_ours_is_named_but_fails_no_gradual_build(tmp_path, monkeypatch):
    monkeypatch.setattr(work, "judge_card", lambda card: 1 / 0)
    (problem,) = check(tmp_path, "## Q\n$41 + 1 = 42$\n", config="")["diagnostics"]
    assert (problem["code"], problem["severity"]) == ("bug", "warning")


def test_a_card_with_no_formula_is_no_job(tmp_path, monkeypatch):
    monkeypatch.delattr(jobs, "_computed")
    found = check(tmp_path, "## When was Hastings?\nIn 1066\n## Who won?\nWilliam\n", config="")
    assert [answer["status"] for answer in found["answers"]] == ["unchecked", "prose"]


def test_what_the_words_declare_never_turns_a_claim_into_a_definition(tmp_path):
    lines = block("let x : vector(n)", "given \\hat{\\sigma} = \\|x\\|")
    text = "## For a vector $x$ and $c > 0$?\n$\\hat{\\sigma}^2 = c\\, x^\\top x$\n" + lines
    assert problems(check(tmp_path, text)) == [(2, "refuted")]


def test_the_questions_values_reach_the_cards_given_lines(tmp_path):
    text = "## With $a = 2$ and $b = 5$?\n$f(x) = 2 + 5x$\n" + block("given f(x) = a + b x")
    assert verdicts(check(tmp_path, text))[-1] == (2, "proved")
