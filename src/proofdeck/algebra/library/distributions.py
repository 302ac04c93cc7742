"""The named distributions. Each is described in TeX, in x and its own parameters."""

from collections.abc import Mapping
from typing import NamedTuple

from proofdeck.algebra.library.spellings import by_spelling


class Distribution(NamedTuple):
    spellings: str
    parameters: str  # one letter each
    requires: str  # of the parameters
    values: tuple[str, str]  # the first and the last
    density: str  # or the mass at x
    moment: str = ""  # E[X^k], or for a discrete one, E[X (X − 1) … (X − k + 1)]
    is_discrete: bool = False
    has_moment: str = ""  # the condition on k, if there is one
    generating: str = ""  # E[e^{xX}], at least for x near 0
    has_generating: str = ""  # the condition on x, if there is one
    cumulative: str = ""  # P(X ≤ x), for x among its values
    quantile: str = ""
    median: str = ""
    mean_log: str = ""  # E[X^k log X] / E[X^k]
    summed: tuple[str, ...] = ()  # the name and parameters for a sum of k independent copies
    whole: Mapping[str, str] = {}  # the domains of the parameters that are whole numbers
    convention: str = ""  # where books disagree


class Variant(NamedTuple):
    """A distribution that is another with other parameters, moved and stretched."""

    spellings: str
    parameters: str
    base: str
    arguments: tuple[str, ...]
    convention: str = ""  # if some books mean this by the base's own name
    shift: str = "0"
    scale: str = "1"
    whole: Mapping[str, str] = {}


class Multivariate(NamedTuple):
    """A distribution whose last parameter is a vector."""

    spellings: str
    parameters: str
    is_discrete: bool
    whole: Mapping[str, str] = {}


_LINE, _HALF_LINE = (r"-\infty", r"\infty"), ("0", r"\infty")
_PSI = r"\operatorname{digamma}"
_TRIALS = {"n": "natural"}
DISTRIBUTIONS = {
    "normal": Distribution(
        r"\mathcal{N} N Normal Gaussian Gauss Norm MVN",
        "mv",
        "v > 0",
        _LINE,
        r"\frac{1}{\sqrt{2 \pi v}} \exp(-\frac{(x - m)^2}{2v})",
        r"\sum_{j=0}^{\lfloor k/2 \rfloor} \frac{k!}{(k - 2j)! j! 2^j} m^{k - 2j} v^j",
        generating=r"\exp(m x + \frac{v x^2}{2})",
        cumulative=r"\frac{1}{2} (1 + \operatorname{erf}(\frac{x - m}{\sqrt{2} \sqrt{v}}))",
        median="m",
        summed=("normal", "k m", "k v"),
        convention="the normal distribution takes a mean and a variance",
    ),
    "uniform": Distribution(
        r"\mathcal{U} U Uniform Unif Uni",
        "ab",
        "a < b",
        ("a", "b"),
        r"\frac{1}{b - a}",
        r"\frac{b^{k+1} - a^{k+1}}{(k + 1)(b - a)}",
        cumulative=r"\frac{x - a}{b - a}",
        quantile="a + (b - a) x",
    ),
    "exponential": Distribution(
        r"Exp Exponential Expo Expon \mathcal{E}",
        "r",
        "r > 0",
        _HALF_LINE,
        "r e^{-r x}",
        r"\frac{k!}{r^k}",
        generating=r"\frac{r}{r - x}",
        has_generating="x < r",
        cumulative="1 - e^{-r x}",
        quantile=r"-\frac{\ln(1 - x)}{r}",
        mean_log=rf"{_PSI}(1 + k) - \ln r",
        summed=("gamma", "k", "r"),
        convention="the exponential distribution takes a rate",
    ),
    "gamma": Distribution(
        r"Gamma Gam Ga \Gamma \mathcal{G} Erlang",
        "ab",
        "a > 0, b > 0",
        _HALF_LINE,
        r"\frac{b^a}{\Gamma(a)} x^{a - 1} e^{-b x}",
        r"\frac{1}{b^k} \prod_{j=1}^k (a + j - 1)",
        generating=r"(\frac{b}{b - x})^a",
        has_generating="x < b",
        mean_log=rf"{_PSI}(a + k) - \ln b",
        summed=("gamma", "k a", "b"),
        convention="the gamma distribution takes a shape and a rate",
    ),
    "inverse gamma": Distribution(
        "InvGamma Inv-Gamma InverseGamma Inverse-Gamma IG",
        "ab",
        "a > 0, b > 0",
        _HALF_LINE,
        r"\frac{b^a}{\Gamma(a)} x^{-a - 1} \exp(-\frac{b}{x})",
        r"b^k \prod_{j=1}^k \frac{1}{a - j}",
        has_moment="k < a",
    ),
    "beta": Distribution(
        "Beta Bet Be",
        "ab",
        "a > 0, b > 0",
        ("0", "1"),
        r"\frac{\Gamma(a + b)}{\Gamma(a) \Gamma(b)} x^{a - 1} (1 - x)^{b - 1}",
        r"\prod_{j=1}^k \frac{a + j - 1}{a + b + j - 1}",
        mean_log=rf"{_PSI}(a + k) - {_PSI}(a + b + k)",
    ),
    "t": Distribution(
        r"t T \mathcal{T} Student Student-t StudentT St",
        "n",
        "n > 0",
        _LINE,
        r"\frac{\Gamma(\frac{n + 1}{2})}{\sqrt{n \pi} \Gamma(\frac{n}{2})}"
        r" (1 + \frac{x^2}{n})^{-\frac{n + 1}{2}}",
        r"\frac{1 + (-1)^k}{2} \prod_{j=1}^{\lfloor k/2 \rfloor} \frac{(2j - 1) n}{n - 2j}",
        has_moment="k < n",
        median="0",
    ),
    "F": Distribution(
        r"F \mathcal{F}",
        "mn",
        "m > 0, n > 0",
        _HALF_LINE,
        r"\frac{\Gamma(\frac{m + n}{2})}{\Gamma(\frac{m}{2}) \Gamma(\frac{n}{2})}"
        r" (\frac{m}{n})^{m/2} x^{m/2 - 1} (1 + \frac{m x}{n})^{-\frac{m + n}{2}}",
        r"(\frac{n}{m})^k \prod_{j=1}^k \frac{m + 2j - 2}{n - 2j}",
        has_moment="2k < n",
    ),
    "cauchy": Distribution(
        "Cauchy",
        "mb",
        "b > 0",
        _LINE,
        r"\frac{b}{\pi (b^2 + (x - m)^2)}",
        cumulative=r"\frac{1}{2} + \frac{1}{\pi} \arctan(\frac{x - m}{b})",
        quantile=r"m + b \tan(\pi (x - \frac{1}{2}))",
    ),
    "laplace": Distribution(
        "Laplace Lap",
        "mb",
        "b > 0",
        _LINE,
        r"\frac{1}{2b} \exp(-\frac{|x - m|}{b})",
        r"\sum_{j=0}^{\lfloor k/2 \rfloor} \frac{k!}{(k - 2j)!} m^{k - 2j} b^{2j}",
        generating=r"\frac{e^{m x}}{1 - b^2 x^2}",
        has_generating="b |x| < 1",
        median="m",
    ),
    "logistic": Distribution(
        "Logistic",
        "mb",
        "b > 0",
        _LINE,
        r"\frac{1}{4 b \cosh^2(\frac{x - m}{2b})}",
        cumulative=r"\frac{1}{1 + \exp(-\frac{x - m}{b})}",
        quantile=r"m + b \ln \frac{x}{1 - x}",
    ),
    "log-normal": Distribution(
        r"LogNormal Lognormal Log-Normal Log-normal LogN LN \mathcal{LN}",
        "mv",
        "v > 0",
        _HALF_LINE,
        r"\frac{1}{x \sqrt{2 \pi v}} \exp(-\frac{(\log x - m)^2}{2v})",
        r"\exp(k m + \frac{k^2 v}{2})",
        cumulative=r"\frac{1}{2} (1 + \operatorname{erf}(\frac{\ln x - m}{\sqrt{2} \sqrt{v}}))",
        median="e^m",
        mean_log="m + k v",
    ),
    "weibull": Distribution(
        "Weibull Weib",
        "ba",
        "a > 0, b > 0",
        _HALF_LINE,
        r"\frac{a}{b} (\frac{x}{b})^{a - 1} \exp(-(\frac{x}{b})^a)",
        r"b^k \Gamma(1 + \frac{k}{a})",
        cumulative=r"1 - \exp(-(\frac{x}{b})^a)",
        quantile=r"b (-\ln(1 - x))^{1/a}",
        convention="the Weibull distribution takes a scale and then a shape",
    ),
    "pareto": Distribution(
        "Pareto",
        "ma",
        "a > 0, m > 0",
        ("m", r"\infty"),
        r"\frac{a m^a}{x^{a + 1}}",
        r"\frac{a m^k}{a - k}",
        has_moment="k < a",
        cumulative=r"1 - (\frac{m}{x})^a",
        quantile="m (1 - x)^{-1/a}",
        convention="the Pareto distribution takes its least value and then a shape",
    ),
    "wald": Distribution(
        "Wald",
        "ba",
        "a > 0, b > 0",
        _HALF_LINE,
        r"\frac{a}{\sqrt{2 \pi x^3}} \exp(-\frac{(a - b x)^2}{2x})",
        r"(\frac{a}{b})^k \sum_{j=0}^{k-1} \frac{(k - 1 + j)!}{j! (k - 1 - j)! (2 a b)^j}",
        convention="the Wald distribution takes a drift and then a threshold",
    ),
    "bernoulli": Distribution(
        "Bernoulli Bern Ber",
        "p",
        r"0 \le p \le 1",
        ("0", "1"),
        "p^x (1 - p)^{1 - x}",
        r"\binom{1}{k} p^k",
        True,
        generating="1 - p + p e^x",
        summed=("binomial", "k", "p"),
    ),
    "binomial": Distribution(
        r"Binomial Binom Bin B \mathcal{B}",
        "np",
        r"0 \le p \le 1, n \ge 0",
        ("0", "n"),
        r"\binom{n}{x} p^x (1 - p)^{n - x}",
        r"p^k \prod_{j=1}^k (n - j + 1)",
        True,
        generating="(1 - p + p e^x)^n",
        summed=("binomial", "k n", "p"),
        whole=_TRIALS,
    ),
    "beta-binomial": Distribution(
        "BetaBinomial Beta-Binomial BetaBinom BetaBin BetBin Bb",
        "nab",
        r"a > 0, b > 0, n \ge 0",
        ("0", "n"),
        r"\binom{n}{x} \frac{\Gamma(x + a) \Gamma(n - x + b) \Gamma(a + b)}"
        r"{\Gamma(n + a + b) \Gamma(a) \Gamma(b)}",
        r"\prod_{j=1}^k \frac{(n - j + 1)(a + j - 1)}{a + b + j - 1}",
        True,
        whole=_TRIALS,
    ),
    "hypergeometric": Distribution(
        "Hypergeometric Hypergeom HyperGeom Hyp Hyper HG",
        "mrn",
        r"0 \le r \le m, 0 \le n \le m",
        ("0", "n"),
        r"\frac{\binom{r}{x} \binom{m - r}{n - x}}{\binom{m}{n}}",
        r"\prod_{j=1}^k \frac{(r - j + 1)(n - j + 1)}{m - j + 1}",
        True,
        whole=dict.fromkeys("mrn", "natural"),
        convention="the hypergeometric distribution takes the population, successes and draws",
    ),
    "discrete uniform": Distribution(
        "DiscreteUniform DUnif",
        "ab",
        r"a \le b",
        ("a", "b"),
        r"\frac{1}{b - a + 1}",
        r"\frac{\prod_{j=0}^k (b + 1 - j) - \prod_{j=0}^k (a - j)}{(k + 1)(b - a + 1)}",
        True,
        cumulative=r"\frac{x - a + 1}{b - a + 1}",
        whole={"a": "integer", "b": "integer"},
    ),
    "poisson": Distribution(
        r"Poisson Poiss Pois Poi Po \mathcal{P}",
        "r",
        "r > 0",
        _HALF_LINE,
        r"\frac{r^x e^{-r}}{x!}",
        "r^k",
        True,
        generating=r"\exp(r (e^x - 1))",
        summed=("poisson", "k r"),
    ),
    "geometric": Distribution(
        "Geometric Geom Geo",
        "p",
        r"0 < p \le 1",
        ("1", r"\infty"),
        "(1 - p)^{x - 1} p",
        r"\frac{k! (1 - p)^{k - 1}}{p^k}",
        True,
        generating=r"\frac{p e^x}{1 - (1 - p) e^x}",
        has_generating="(1 - p) e^x < 1",
        cumulative="1 - (1 - p)^x",
        convention="the geometric distribution counts trials, from 1",
    ),
    "negative binomial": Distribution(
        "NegativeBinomial NegBinomial NegBinom NegBin NBinom NBin NB",
        "rp",
        r"0 < p \le 1, r > 0",
        _HALF_LINE,
        r"\frac{\Gamma(x + r)}{x! \Gamma(r)} p^r (1 - p)^x",
        r"(\frac{1 - p}{p})^k \prod_{j=1}^k (r + j - 1)",
        True,
        generating=r"(\frac{p}{1 - (1 - p) e^x})^r",
        has_generating="(1 - p) e^x < 1",
        summed=("negative binomial", "k r", "p"),
        convention="the negative binomial distribution counts failures before the last success",
    ),
}
VARIANTS = {
    "chi-squared": Variant(r"\chi ChiSquared ChiSq", "n", "gamma", ("n/2", "1/2")),
    "first success": Variant("FS", "p", "geometric", ("p",)),
    "rayleigh": Variant("Rayleigh", "b", "weibull", (r"\sqrt{2} b", "2")),
    "located t": Variant(DISTRIBUTIONS["t"].spellings, "mvn", "t", ("n",), "", "m", r"\sqrt{v}"),
    "normal by deviation": Variant(
        "NormalSD", "ms", "normal", ("m", "s^2"), "takes a standard deviation"
    ),
    "exponential by scale": Variant("ExpScale", "b", "exponential", ("1/b",), "takes a scale"),
    "gamma by scale": Variant("GammaScale", "ab", "gamma", ("a", "1/b"), "takes a scale"),
    "weibull by shape": Variant(
        "WeibullShape", "ab", "weibull", ("b", "a"), "takes the shape first"
    ),
    "pareto by shape": Variant("ParetoShape", "am", "pareto", ("m", "a"), "takes the shape first"),
    "wald by mean": Variant(
        "InverseGaussian",
        "mr",
        "wald",
        (r"\frac{\sqrt{r}}{m}", r"\sqrt{r}"),
        "takes a mean and a shape",
    ),
    "geometric from 0": Variant(
        "GeomFailures", "p", "geometric", ("p",), "counts failures, from 0", "-1"
    ),
    "pascal": Variant(
        "Pascal",
        "rp",
        "negative binomial",
        ("r", "p"),
        "counts trials",
        "r",
        whole={"r": "natural"},
    ),
    "negative binomial of successes": Variant(
        "NegBinSuccesses", "rp", "negative binomial", ("r", "1 - p"), "counts successes"
    ),
    "hypergeometric by colours": Variant(
        "HGeom",
        "abn",
        "hypergeometric",
        ("a + b", "a", "n"),
        "takes the successes, failures and draws",
        whole=dict.fromkeys("abn", "natural"),
    ),
    "hypergeometric by draws": Variant(
        "HypergeomDraws",
        "nrm",
        "hypergeometric",
        ("m", "r", "n"),
        "takes the draws, successes and population",
        whole=dict.fromkeys("mrn", "natural"),
    ),
}
MULTIVARIATES = {
    "dirichlet": Multivariate("Dirichlet Dir", "a", False),
    "multinomial": Multivariate("Multinomial Multinom Multi Mult Mu", "np", True, _TRIALS),
    "categorical": Multivariate("Categorical Cat Multinoulli", "p", True),
}
RECORDS: dict[str, Distribution | Variant | Multivariate] = {
    **DISTRIBUTIONS,
    **VARIANTS,
    **MULTIVARIATES,
}
SPELLINGS = by_spelling({name: r.spellings for name, r in reversed(RECORDS.items())})
# These are more often something else, unless `\sim` stands before them.
_LETTERS = {*"tTF", r"\mathcal{F}", r"\mathcal{E}", r"\mathcal{G}", "LN"}
NAMES = {spelling: name for spelling, name in SPELLINGS.items() if spelling not in _LETTERS}


def is_discrete(name: str) -> bool:
    record = RECORDS[name]
    return is_discrete(record.base) if isinstance(record, Variant) else record.is_discrete
