"""The table of distributions is believed by the prover and the search alike, so it is tested."""

import pytest

from proofdeck.algebra.curves import read_curve
from proofdeck.algebra.library.distributions import DISTRIBUTIONS

VALUES = {"m": "0.5", "v": "0.25", "a": "5", "b": "3", "r": "1.5", "n": "9", "p": "0.6"}
OWN_VALUES = {
    "hypergeometric": {"m": "12", "r": "7", "n": "4"},
    "discrete uniform": {"a": "2", "b": "6"},
    "uniform": {"a": "2"},
    "F": {"m": "4"},
}
every = pytest.mark.parametrize("name", DISTRIBUTIONS)


def value(tex, name, **more):
    known = VALUES | OWN_VALUES.get(name, {})
    values = {letter: known[letter] for letter in DISTRIBUTIONS[name].parameters} | more
    for letter, number in reversed(values.items()):
        tex = rf"\left. {tex} \right|_{{{letter} = {number}}}"
    return read_curve(tex, "z")(0)


def mean(tex, name, last=None):
    record = DISTRIBUTIONS[name]
    ends = f"{record.values[0]}}}^{{{last or record.values[1]}}}"
    body = rf"({tex}) \cdot {record.density}"
    whole = rf"\sum_{{x = {ends} {body}" if record.is_discrete else rf"\int_{{{ends} {body} \, dx"
    return value(whole, name)


@every
def test_means_agree_with_the_density(name):
    record = DISTRIBUTIONS[name]
    powers = ["x", "x(x-1)", "x(x-1)(x-2)"] if record.is_discrete else ["x", "x^2", "x^3"]
    assert mean("1", name) == pytest.approx(1)
    for k, power in enumerate(powers if record.moment else [], 1):
        assert mean(power, name) == pytest.approx(value(record.moment, name, k=k), abs=1e-8)
    if record.generating:
        assert mean("e^{x/4}", name) == pytest.approx(value(record.generating, name, x=0.25))
    for k in (0, 1) if record.mean_log else ():
        ratio = mean(rf"x^{k} \ln x", name) / mean(f"x^{k}", name)
        assert ratio == pytest.approx(value(record.mean_log, name, k=k))


@every
def test_distribution_functions_agree_with_the_density(name):
    record = DISTRIBUTIONS[name]
    point = "3" if record.is_discrete else "2.5"
    if record.cumulative:
        assert mean("1", name, point) == pytest.approx(value(record.cumulative, name, x=point))
    if record.quantile:
        place = rf"\left. {record.quantile} \right|_{{x = 0.3}}"
        assert mean("1", name, place) == pytest.approx(0.3)
    if record.median:
        assert mean("1", name, record.median) == pytest.approx(0.5)


@pytest.mark.parametrize("name", [name for name, record in DISTRIBUTIONS.items() if record.summed])
def test_a_sum_of_copies_has_the_power_of_the_generating_function(name):
    other, *arguments = DISTRIBUTIONS[name].summed
    numbers = [value(argument, name, k=3) for argument in arguments]
    own = dict(zip(DISTRIBUTIONS[other].parameters, numbers, strict=True))
    one = value(DISTRIBUTIONS[name].generating, name, x=0.25)
    assert value(DISTRIBUTIONS[other].generating, other, x=0.25, **own) == pytest.approx(one**3)
