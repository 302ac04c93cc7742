"""The named distributions. Each is described in TeX, in x and its own parameters."""

from collections.abc import Mapping
from typing import NamedTuple

from proofdeck.algebra.library.spellings import by_spelling


class Distribution(NamedTuple):
    parameters: tuple[str, ...]
    requires: str  # of the parameters
    is_discrete: bool
    first: str  # value
    last: str
    density: str  # or the mass at x
    moment: str  # E[X^k], or for a discrete one, E[X (X − 1) … (X − k + 1)]
    generating: str = ""  # E[e^{xX}]
    whole: Mapping[str, str] = {}  # the domains of the parameters that are whole numbers


_INFINITY = r"\infty"
DISTRIBUTIONS = {
    "normal": Distribution(
        ("m", "v"),
        "v > 0",
        False,
        r"-\infty",
        _INFINITY,
        r"\frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x - m)^2}{2v})",
        r"\sum_{j=0}^{\lfloor k/2 \rfloor} \frac{k!}{(k - 2j)! j! 2^j} m^{k - 2j} v^j",
        r"\exp(m x + \frac{v x^2}{2})",
    ),
    "uniform": Distribution(
        ("a", "b"),
        "a < b",
        False,
        "a",
        "b",
        r"\frac{1}{b - a}",
        r"\frac{b^{k+1} - a^{k+1}}{(k + 1)(b - a)}",
    ),
    "exponential": Distribution(
        ("r",), "r > 0", False, "0", _INFINITY, "r e^{-r x}", r"\frac{k!}{r^k}"
    ),
    "gamma": Distribution(
        ("a", "b"),
        "a > 0, b > 0",
        False,
        "0",
        _INFINITY,
        r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}",
        r"\frac{1}{b^k} \prod_{j=1}^k (a + j - 1)",
    ),
    "beta": Distribution(
        ("a", "b"),
        "a > 0, b > 0",
        False,
        "0",
        "1",
        r"\frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} x^{a - 1} (1 - x)^{b - 1}",
        r"\prod_{j=1}^k \frac{a + j - 1}{a + b + j - 1}",
    ),
    "chi-squared": Distribution(
        ("n",),
        "n > 0",
        False,
        "0",
        _INFINITY,
        r"\frac{x^{n/2 - 1} e^{-x/2}}{2^{n/2} \Gamma(n/2)}",
        r"\prod_{j=1}^k (n + 2j - 2)",
    ),
    "laplace": Distribution(
        ("m", "b"),
        "b > 0",
        False,
        r"-\infty",
        _INFINITY,
        r"\frac{1}{2b} \exp(-\frac{|x - m|}{b})",
        r"\sum_{j=0}^{\lfloor k/2 \rfloor} \frac{k!}{(k - 2j)!} m^{k - 2j} b^{2j}",
    ),
    "log-normal": Distribution(
        ("m", "v"),
        "v > 0",
        False,
        "0",
        _INFINITY,
        r"\frac{1}{x \sqrt{2 \pi v}} \exp(-\frac{(\log x - m)^2}{2v})",
        r"\exp(k m + \frac{k^2 v}{2})",
    ),
    "bernoulli": Distribution(
        ("p",), r"0 \le p \le 1", True, "0", "1", "p^x (1 - p)^{1 - x}", r"\binom{1}{k} p^k"
    ),
    "binomial": Distribution(
        ("n", "p"),
        r"0 \le p \le 1, n \ge 0",
        True,
        "0",
        "n",
        r"\binom{n}{x} p^x (1 - p)^{n - x}",
        r"p^k \prod_{j=1}^k (n - j + 1)",
        "(1 - p + p e^x)^n",
        whole={"n": "natural"},
    ),
    "discrete uniform": Distribution(
        ("a", "b"),
        r"a \le b",
        True,
        "a",
        "b",
        r"\frac{1}{b - a + 1}",
        r"\frac{\prod_{j=0}^k (b + 1 - j) - \prod_{j=0}^k (a - j)}{(k + 1)(b - a + 1)}",
        whole={"a": "integer", "b": "integer"},
    ),
    "poisson": Distribution(
        ("r",),
        "r > 0",
        True,
        "0",
        _INFINITY,
        r"\frac{r^x e^{-r}}{x!}",
        "r^k",
        r"\exp(r (e^x - 1))",
    ),
    "geometric": Distribution(
        ("p",),
        r"0 < p \le 1",
        True,
        "1",
        _INFINITY,
        "(1 - p)^{x - 1} p",
        r"\frac{k! (1 - p)^{k - 1}}{p^k}",
    ),
}
NAMES = by_spelling(
    {
        "normal": r"\mathcal{N} N Normal Gaussian Norm",
        "uniform": r"\mathcal{U} U Uniform Unif",
        "exponential": "Exp Exponential Expo",
        "gamma": r"Gamma Gam Ga \Gamma",
        "beta": "Beta",
        "chi-squared": r"\chi",
        "laplace": "Laplace Lap",
        "log-normal": "LogNormal Lognormal",
        "bernoulli": "Bernoulli Bern Ber",
        "binomial": r"Binomial Binom Bin B \mathcal{B}",
        "discrete uniform": "DiscreteUniform DUnif",
        "poisson": r"Poisson Pois Poi Po \mathcal{P}",
        "geometric": "Geometric Geom Geo",
    }
)
# Books disagree on these, so a refutation says which was meant.
CONVENTIONS = {
    "geometric": "the geometric distribution counts trials, from 1",
    "gamma": "the gamma distribution takes a shape and a rate",
    "exponential": "the exponential distribution takes a rate",
}
