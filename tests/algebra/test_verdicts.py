"""Each line of cases/*.txt is `verdict formula`, then any `let` and `given` lines after " @ "."""

from pathlib import Path

import pytest

from proofdeck.algebra.check.formula import judge
from proofdeck.algebra.core.results import Line
from proofdeck.algebra.core.work import account, one_card

CASES = [
    pytest.param(line, id=f"{file.stem}:{number}")
    for file in sorted(Path(__file__).with_name("cases").glob("*.txt"))
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1)
    if line and not line.startswith("#")
]


@pytest.mark.parametrize("case", CASES)
def test_gets_its_verdict(case):
    verdict, rest = case.split(maxsplit=1)
    formula, *lines = rest.split(" @ ")
    result = judge(formula, [Line(*line.split(maxsplit=1)) for line in lines])
    assert result.verdict == verdict, result


def test_the_first_card_does_not_pay_for_sympys_tables(monkeypatch):
    def steps():
        with one_card():
            before = account().left
            judge(r"H(\mathrm{Laplace}(m,b)) = 1 + \log(2b)", [])
            return before - account().left

    monkeypatch.setattr("sympy.integrals.meijerint._lookup_table", None)
    assert steps() == pytest.approx(steps(), rel=0.15)
