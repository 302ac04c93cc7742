"""What must hold of any verdict, on seeded samples of the labelled claims.

PROOFDECK_FUZZ=10 takes ten times as many.
"""

import json
import re
from pathlib import Path
from random import Random

import pytest
from support import SCALE

from proofdeck.algebra.check import step
from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.core import terms
from proofdeck.algebra.core.goal import Variable
from proofdeck.algebra.core.proof import Obligation, ProofStep, is_complete
from proofdeck.algebra.core.results import VERIFIED, Line
from proofdeck.algebra.library.relations import NEGATIONS, SPELLINGS
from proofdeck.algebra.prove import tactics
from proofdeck.algebra.refute.search import QUICK, Search
from proofdeck.tex.tokens import tokenize
from proofdeck.tex.validity import problems_of

COUNT = 15 * SCALE
PIECE = re.compile(
    r"\\(?:text|mathrm|operatorname|begin|end)\*?\{[^{}]*\}|\\[a-zA-Z]+|.", re.DOTALL
)
CLAIMS = [
    claim
    for file in sorted((Path(__file__).parents[1] / "claims").glob("*.jsonl"))
    for claim in map(json.loads, file.read_text(encoding="utf-8").splitlines())
    if claim["claim"].isascii()
]


def lines_of(claim, change=str):
    lets = [Line("let", f"{change(name)} : {kind}") for name, kind in claim["symbols"].items()]
    return lets + [Line("given", change(premise)) for premise in claim["given"]]


def pieces_of(claim):
    return [p for text in (claim["claim"], *claim["given"]) for p in PIECE.findall(text)]


def replaced(tex, old, new):
    return "".join(new if piece == old else piece for piece in PIECE.findall(tex))


def sample(seed, is_suitable):
    suitable = list(filter(is_suitable, CLAIMS))
    chosen = Random(seed).sample(suitable, min(COUNT, len(suitable)))
    return pytest.mark.parametrize("claim", chosen, ids=lambda claim: claim["id"])


def renamable(claim):
    """Not x, which a prime is taken for, nor a letter with another case or font beside it."""
    text = " ".join((claim["claim"], *claim["given"]))
    return [
        name
        for name in claim["symbols"]
        if re.fullmatch("[A-Za-z]", name) and name != "x"
        if name.swapcase() not in pieces_of(claim) and f"{{{name}}}" not in text
        if not any(re.search(rf"\b{name}\b", kind) for kind in claim["symbols"].values())
    ]


@sample(
    1,
    lambda claim: (
        renamable(claim) and not re.search(r"(?<![\\a-z{])[a-zA-Z]{3,}[(\[]", claim["claim"])
    ),
)
def test_renaming_a_declared_letter_changes_no_verdict(claim):
    random = Random(claim["id"])
    old = random.choice(renamable(claim))
    used = "".join((*pieces_of(claim), *claim["symbols"], *claim["symbols"].values()))
    new = random.choice([n for n in (r"\Upsilon", r"\xi", "G", "Z", "q", r"\chi") if n not in used])

    def renamed(tex):
        return replaced(tex, old, f" {new} ")

    verdict = judge(renamed(claim["claim"]), lines_of(claim, renamed)).verdict
    assert verdict == judge(claim["claim"], lines_of(claim)).verdict


def substitutable(claim):
    """The plain real letters of a claim that binds none."""
    if (
        not claim["truth"]
        or claim["given"]
        or re.search(
            r"\\(int|lim|sum|prod|partial|nabla|arg|m[ia][nx]_|text|forall|q?quad|mathcal)|d\}|\{d|['_,]",
            claim["claim"],
        )
    ):
        return []
    letters = set(pieces_of(claim)) & set("abcxyz")
    return sorted(name for name in letters if claim["symbols"].get(name, "real") == "real")


@sample(2, substitutable)
def test_no_instance_of_a_proved_claim_is_refuted(claim):
    random = Random(claim["id"])
    value = random.choice(["-3", "0", r"\frac{1}{7}", "s - 2q", "q^2", r"\sin q", "-e^{q}", "1000"])
    instance = replaced(claim["claim"], random.choice(substitutable(claim)), f"{{({value})}}")
    is_proved = judge(claim["claim"], lines_of(claim)).verdict == "proved"
    assert not is_proved or judge(instance, lines_of(claim)).verdict != "refuted", instance


@sample(3, lambda claim: claim["truth"])
def test_every_step_of_a_proof_survives_the_search_and_typesets(claim, monkeypatch):
    proofs, grant = [], step._proved

    def noting(proof, elaborated):
        proofs.append((proof, elaborated.to_prove or elaborated.goal))
        return grant(proof, elaborated)

    monkeypatch.setattr(step, "_proved", noting)
    result = judge(claim["claim"], lines_of(claim))
    assert result.verdict != "proved" or result.steps
    for proof, goal in proofs:
        for asserted in filter(None, (one.claim for one in proof if is_complete(proof))):
            parts = list(terms.walk(asserted))
            if any(part.op in (terms.Op.EXPECT, terms.Op.RANDOM) for part in parts):
                continue  # worded for a reader, in terms that have no value at a point
            points = {p.name: Variable(shape=p.shape) for p in parts if p.op == terms.Op.VAR}
            search = Search(goal._replace(claim=asserted, variables=points | goal.variables))
            search.run(QUICK)
            assert not search.counterexample, asserted
    for text in (*result.steps, *result.assumptions):
        assert [
            problem for tex in text.split("$")[1::2] for problem in problems_of(tokenize(tex))
        ] == []


def relations_of(claim):
    return [piece for piece in PIECE.findall(claim["claim"]) if piece in SPELLINGS]


@sample(4, lambda claim: [SPELLINGS[sign] in NEGATIONS for sign in relations_of(claim)] == [True])
def test_a_formula_and_its_negation_are_never_both_verified(claim):
    (sign,) = relations_of(claim)
    both = (claim["claim"], replaced(claim["claim"], sign, f" {NEGATIONS[SPELLINGS[sign]]} "))
    assert not all(judge(tex, lines_of(claim)).verdict in VERIFIED for tex in both)


def test_a_proof_needs_steps_and_each_obligation_met():
    met, unmet = Obligation("it converges", True), Obligation("it is not zero", False)
    assert is_complete([ProofStep("one", obligations=(met,))])
    assert not is_complete(
        [ProofStep("one", obligations=(met,)), ProofStep("two", obligations=(unmet,))]
    )
    assert not is_complete([])


def test_a_bug_in_a_tactic_is_not_swallowed(monkeypatch):
    monkeypatch.setattr(tactics, "_equated", lambda state: state.no_such_thing)
    with pytest.raises(AttributeError):
        judge(r"\sin 2x = 2 \sin x \cos x", [])


def test_the_steps_are_those_of_the_proof():
    lines = [
        Line("let", "X : full rank matrix(N, D)"),
        Line("let", "t : vector(N)"),
        Line("let", "w : vector(D)"),
        Line("given", r"\hat{w} = \arg\min_w \|t - Xw\|^2"),
    ]
    assert judge(r"\hat{w} = (X^\top X)^{-1} X^\top t", lines).steps[1:] == (
        r"The gradient of the objective is $-2 X^\top t + 2 X^\top X w$.",
        "The gradient vanishes at the stated point.",
        r"The Hessian $2 X^\top X$ is positive definite, so that is the only minimum.",
    )


def test_a_guess_is_shown_and_its_remedy_works():
    assert "$n$ is a whole number from 0" in judge(r"(n + 1)! \ge 1", []).assumptions
    doubted = judge("(CD)^{-1} = C^{-1} D^{-1}", [])
    assert (doubted.verdict, doubted.remedy) == ("undecided", (Line("let", "C, D : real"),))
    assert judge("(CD)^{-1} = C^{-1} D^{-1}", doubted.remedy).verdict == "proved"


def test_a_counterexample_has_decimals_where_the_formula_does():
    assert (
        "the left side is 0.35 and the right side is 0.53" in judge("0.1 + 0.25 = 0.53", []).message
    )
    assert "the left side is 7/20" in judge(r"\frac{1}{10} + \frac{1}{4} = 1", []).message
