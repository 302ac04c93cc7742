"""The table of distributions is believed by the prover and the search alike, so it is tested."""

import pytest

from proofdeck.algebra.curves import read_curve
from proofdeck.algebra.library.distributions import DISTRIBUTIONS

VALUES = {"m": "0.5", "v": "0.25", "a": "2", "b": "3", "r": "1.5", "n": "5", "p": "0.3"}


def value(tex, distribution, **more):
    values = {name: VALUES[name] for name in distribution.parameters} | more
    for name, number in values.items():
        tex = rf"\left. {tex} \right|_{{{name} = {number}}}"
    return read_curve(tex, "z")(0)


def mean(tex, distribution):
    ends = f"{distribution.first}}}^{{{distribution.last}}}"
    body = rf"({tex}) \cdot {distribution.density}"
    whole = (
        rf"\sum_{{x = {ends} {body}" if distribution.is_discrete else rf"\int_{{{ends} {body} \, dx"
    )
    return value(whole, distribution)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS.values(), ids=DISTRIBUTIONS)
def test_moments_agree_with_the_density(distribution):
    powers = ["x", "x(x-1)", "x(x-1)(x-2)"] if distribution.is_discrete else ["x", "x^2", "x^3"]
    assert mean("1", distribution) == pytest.approx(1)
    for k, power in enumerate(powers, 1):
        assert mean(power, distribution) == pytest.approx(
            value(distribution.moment, distribution, k=k)
        )
    if distribution.generating:
        generated = value(distribution.generating, distribution, x=0.5)
        assert mean("e^{x/2}", distribution) == pytest.approx(generated)
