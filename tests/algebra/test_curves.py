import math

import pytest

from proofdeck.algebra.curves import CurveError, read_curve


def test_gives_the_value_at_each_point():
    sigmoid = read_curve(r"\frac{1}{1 + e^{-x}}", "x")
    assert [sigmoid(0), sigmoid(math.log(3))] == pytest.approx([0.5, 0.75])


def test_reads_any_symbol_as_the_variable():
    assert read_curve(r"\frac{d}{d\theta} \sin\theta", r"\theta")(0) == pytest.approx(1)


@pytest.mark.parametrize("tex", [r"\frac{1}{x}", r"\log x", r"\sqrt{x - 1}", r"e^{e^{e^{e^{9}}}}"])
def test_is_nan_where_there_is_no_value(tex):
    assert math.isnan(read_curve(tex, "x")(0))


@pytest.mark.parametrize(
    ("tex", "cause"), [("a x", "`a`"), ("x +", "stops short"), ("(x, 1)", "single number")]
)
def test_refuses_what_is_no_curve(tex, cause):
    with pytest.raises(CurveError, match=cause):
        read_curve(tex, "x")
