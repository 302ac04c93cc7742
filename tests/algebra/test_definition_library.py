"""Every standard definition, against a value worked out apart from it, or against its dimension."""

from math import comb, erf, factorial, gamma, pi, sqrt
from statistics import NormalDist, correlation, covariance, geometric_mean, harmonic_mean
from types import SimpleNamespace

import numpy as np
import pytest
from numpy import exp, log
from numpy.linalg import norm

from proofdeck.algebra.cards.reading.quantities import dimension_of
from proofdeck.algebra.definitions.comparison import compare
from proofdeck.algebra.definitions.naming import called
from proofdeck.algebra.definitions.screening import evaluate, point
from proofdeck.algebra.definitions.spelling import symbol_name
from proofdeck.algebra.definitions.variants import variants_of
from proofdeck.algebra.library.definitions import definitions


def expit(x):
    return (1 + np.tanh(x / 2)) / 2


def softmax(z):
    return exp(z - np.logaddexp.reduce(z))


def slope(cdf, x):
    """A density, as the derivative of its distribution function."""
    return (cdf(x + 1e-6) - cdf(x - 1e-6)) / 2e-6


def gamma_density(x, shape, scale):
    return exp((shape - 1) * log(x / scale) - x / scale) / gamma(shape) / scale


def binomial(k, n, p):
    return np.polynomial.polynomial.polypow([1 - p, p], int(n))[int(k)]


def huber(r, delta):
    inner = min(abs(r), delta)
    return inner**2 / 2 + delta * (abs(r) - inner)


def kl(p, q):
    return p @ (log(p) - log(q))


def share(part, rest):
    return 1 / (1 + rest / part)


def moment(x, order):
    return np.mean(((x - x.mean()) / x.std()) ** order)


def cosine(x, y):
    return (x / norm(x)) @ (y / norm(y))


def matthews(v):
    weights = [v.tp, v.fp, v.fn, v.tn]
    table = np.cov([1, 1, 0, 0], [1, 0, 1, 0], aweights=weights)
    return table[0, 1] / sqrt(table[0, 0] * table[1, 1])


def matern(v, *coefficients):
    z = sqrt(2 * len(coefficients) - 1) * v.r / v.ell
    return np.polyval(coefficients, z) / exp(z)


def ridge(x, y, strength):
    stacked = np.vstack([x, sqrt(strength) * np.eye(3)])
    return np.linalg.lstsq(stacked, np.append(y, np.zeros(3)))[0]


# Each takes the values of the roles, named without backslashes and brackets.
VALUES = {
    "sigmoid": lambda v: expit(v.x),
    "hyperbolic tangent": lambda v: np.tanh(v.x),
    "ReLU": lambda v: v.x * (v.x > 0),
    "leaky ReLU": lambda v: v.x if v.x > 0 else v.alpha * v.x,
    "ReLU6": lambda v: np.clip(v.x, 0, 6),
    "ELU": lambda v: v.x if v.x > 0 else v.alpha * np.expm1(v.x),
    "SELU": lambda v: v.lam * (v.x if v.x > 0 else v.alpha * np.expm1(v.x)),
    "CELU": lambda v: v.x if v.x > 0 else v.alpha * np.expm1(v.x / v.alpha),
    "GELU": lambda v: v.x * NormalDist().cdf(v.x),
    "SiLU": lambda v: v.x * expit(v.x),
    "Mish": lambda v: v.x * np.tanh(np.logaddexp(0, v.x)),
    "softplus": lambda v: np.logaddexp(0, v.x),
    "softsign": lambda v: np.sign(v.x) * share(abs(v.x), 1),
    "hard tanh": lambda v: np.clip(v.x, -1, 1),
    "hard sigmoid": lambda v: np.interp(v.x, [-3, 3], [0, 1]),
    "hard swish": lambda v: v.x * np.interp(v.x, [-3, 3], [0, 1]),
    "log-sigmoid": lambda v: log(expit(v.x)),
    "Heaviside step": lambda v: np.heaviside(v.x, 1),
    "soft threshold": lambda v: v.x - np.clip(v.x, -v.lam, v.lam),
    "logit": lambda v: 2 * np.arctanh(2 * v.p - 1),
    "odds": lambda v: 1 / (1 / v.p - 1),
    "logistic regression model": lambda v: expit(v.z),
    "softmax": lambda v: softmax(v.z)[0],
    "log-softmax": lambda v: log(softmax(v.z)[0]),
    "softmin": lambda v: softmax(-v.z)[0],
    "log-sum-exp": lambda v: np.logaddexp.reduce(v.z),
    "hyperbolic sine": lambda v: np.sinh(v.x),
    "hyperbolic cosine": lambda v: np.cosh(v.x),
    # Densities
    "normal density": lambda v: NormalDist(v.mu, v.sigma).pdf(v.x),
    "standard normal density": lambda v: NormalDist().pdf(v.x),
    "multivariate normal density": lambda v: np.prod([NormalDist().pdf(z) for z in np.linalg.solve(np.linalg.cholesky(v.Sigma), v.x - v.mu)]) / np.linalg.cholesky(v.Sigma).diagonal().prod(),
    "log-normal density": lambda v: slope(lambda x: NormalDist(v.mu, v.sigma).cdf(log(x)), v.x),
    "half-normal density": lambda v: slope(lambda x: erf(x / v.sigma / sqrt(2)), v.x),
    "uniform density": lambda v: 1 / np.ptp([v.a, v.b]),
    "exponential density": lambda v: gamma_density(v.x, 1, 1 / v.lam),
    "gamma density": lambda v: gamma_density(v.x, v.alpha, 1 / v.lam),
    "inverse gamma density": lambda v: gamma_density(1 / v.x, v.alpha, 1 / v.beta) / v.x**2,
    "Erlang density": lambda v: gamma_density(v.x, v.k, 1 / v.lam),
    "beta density": lambda v: gamma_density(v.x, v.alpha, 1) * gamma_density(1 - v.x, v.beta, 1) / gamma_density(1, v.alpha + v.beta, 1),
    "chi-squared density": lambda v: gamma_density(v.x, v.nu / 2, 2),
    "Student's t density": lambda v: gamma(v.nu / 2 + 0.5) / gamma(v.nu / 2) / gamma(0.5) * v.nu ** (v.nu / 2) / np.hypot(sqrt(v.nu), v.x) ** (v.nu + 1),
    "Cauchy density": lambda v: slope(lambda x: np.arctan((x - v.mu) / v.gamma) / pi, v.x),
    "Laplace density": lambda v: gamma_density(abs(v.x - v.mu), 1, v.b) / 2,
    "logistic density": lambda v: slope(lambda x: expit((x - v.mu) / v.sigma), v.x),
    "Gumbel density": lambda v: slope(lambda x: exp(-exp((v.mu - x) / v.beta)), v.x),
    "Weibull density": lambda v: slope(lambda x: -exp(-((x / v.lam) ** v.k)), v.x),
    "Rayleigh density": lambda v: 2 * v.x * gamma_density(v.x**2, 1, 2 * v.sigma**2),
    "Pareto density": lambda v: slope(lambda x: -((v.x_m / x) ** v.alpha), v.x),
    "Dirichlet density": lambda v: gamma(v.alpha.sum()) * np.prod([gamma_density(x, a, 1) * exp(x) for x, a in zip(v.x, v.alpha, strict=True)]),
    "Bernoulli mass function": lambda v: v.p if v.k else 1 - v.p,
    "binomial mass function": lambda v: binomial(v.k, v.n, v.p),
    "Poisson mass function": lambda v: gamma_density(v.lam, v.k + 1, 1),
    "geometric mass function": lambda v: binomial(0, v.n - 1, v.p) * v.p,
    "negative binomial mass function": lambda v: binomial(v.r - 1, v.k + v.r - 1, v.p) * v.p,
    "hypergeometric mass function": lambda v: comb(int(v.n), int(v.k)) * comb(int(v.N - v.n), int(v.K - v.k)) / comb(int(v.N), int(v.K)),
    "multinomial mass function": lambda v: factorial(int(v.n)) * np.prod([p**k / factorial(int(k)) for p, k in zip(v.p, v.k, strict=True)]),
    "categorical mass function": lambda v: exp(v.k @ log(v.p)),
    "discrete uniform mass function": lambda v: 1 / (np.ptp([v.a, v.b]) + 1),
    "Boltzmann distribution": lambda v: softmax(-v.E / v.k / v.T)[0],
    "exponential CDF": lambda v: -np.expm1(-v.lam * v.x),
    "uniform CDF": lambda v: np.polyval(np.polyfit([v.a, v.b], [0, 1], 1), v.x),
    "Weibull CDF": lambda v: -np.expm1(-np.power(v.x / v.lam, v.k)),
    "geometric CDF": lambda v: sum(v.p * (1 - v.p) ** i for i in range(int(v.n))),
    "Pareto CDF": lambda v: -np.expm1(-v.alpha * log(v.x / v.x_m)),
    "Rayleigh CDF": lambda v: 1 - NormalDist(0, v.sigma).pdf(v.x) / NormalDist(0, v.sigma).pdf(0),
    # Losses
    "squared loss": lambda v: np.square(v.haty - v.y),
    "mean squared error": lambda v: np.mean(np.square(v.haty - v.y)),
    "least-squares objective": lambda v: norm(v.haty - v.y) ** 2,
    "root mean squared error": lambda v: norm(v.haty - v.y) / sqrt(len(v.y)),
    "residual sum of squares": lambda v: norm(v.haty - v.y) ** 2,
    "total sum of squares": lambda v: v.y.var() * len(v.y),
    "absolute loss": lambda v: np.ptp([v.y, v.haty]),
    "mean absolute error": lambda v: norm(v.haty - v.y, 1) / len(v.y),
    "mean absolute percentage error": lambda v: np.mean(abs(v.haty / v.y - 1)),
    "symmetric mean absolute percentage error": lambda v: np.mean(abs(v.haty - v.y) / np.mean(np.abs([v.y, v.haty]), axis=0)),
    "mean squared logarithmic error": lambda v: np.mean(np.square(np.log1p(v.haty) - np.log1p(v.y))),
    "coefficient of determination": lambda v: 1 - np.mean(np.square(v.haty - v.y)) / v.y.var(),
    "adjusted R squared": lambda v: v.R**2 - (1 - v.R**2) * v.p / (v.n - v.p - 1),
    "Huber loss": lambda v: huber(v.r, v.delta),
    "smooth L1 loss": lambda v: huber(v.r, 1),
    "pseudo-Huber loss": lambda v: v.delta * (np.hypot(v.delta, v.r) - v.delta),
    "log-cosh loss": lambda v: np.logaddexp(v.y - v.haty, v.haty - v.y) - log(2),
    "quantile loss": lambda v: abs(v.y - v.haty) * (v.tau if v.y > v.haty else 1 - v.tau),
    "epsilon-insensitive loss": lambda v: abs(v.y - np.clip(v.y, v.haty - v.epsilon, v.haty + v.epsilon)),
    "binary cross-entropy": lambda v: -log(v.haty**v.y * (1 - v.haty) ** (1 - v.y)),
    "categorical cross-entropy": lambda v: -log(np.prod(v.haty**v.y)),
    "negative log-likelihood": lambda v: log(1 / v.p),
    "logistic loss": lambda v: -log(expit(v.y * v.haty)),
    "focal loss": lambda v: log(1 / v.p) * np.power(1 - v.p, v.gamma),
    "hinge loss": lambda v: 1 - min(v.y * v.haty, 1),
    "squared hinge loss": lambda v: (min(v.y * v.haty, 1) - 1) ** 2,
    "perceptron loss": lambda v: -min(v.y * v.haty, 0),
    "exponential loss": lambda v: 1 / exp(v.y * v.haty),
    "zero-one loss": lambda v: float(v.y != v.haty),
    "Brier score": lambda v: norm(v.y - v.haty) ** 2 / len(v.y),
    "Poisson loss": lambda v: -log(v.haty**v.y * exp(-v.haty)),
    "triplet loss": lambda v: v.m - min(v.d_n - v.d_p, v.m),
    "contrastive loss": lambda v: np.dot([v.y, 1 - v.y], np.square([v.D, v.m - min(v.D, v.m)])),
    "ridge objective": lambda v: norm(v.y - v.haty) ** 2 + v.lam * v.w @ v.w,
    "lasso objective": lambda v: norm(v.y - v.haty) ** 2 + v.lam * abs(v.w).sum(),
    "L2 penalty": lambda v: v.lam * v.w @ v.w,
    "L1 penalty": lambda v: v.lam * abs(v.w).sum(),
    "elastic net penalty": lambda v: v.lam_1 * abs(v.w).sum() + v.lam_2 * v.w @ v.w,
    "Gaussian likelihood": lambda v: np.prod([NormalDist(0, v.sigma).pdf(r) for r in v.y - v.haty]),
    "Gaussian log-likelihood": lambda v: len(v.y) * log(NormalDist(0, v.sigma).pdf(0)) - norm((v.y - v.haty) / v.sigma) ** 2 / 2,
    "empirical risk": lambda v: v.L.mean(),
    # Metrics
    "accuracy": lambda v: share(v.tp + v.tn, v.fp + v.fn),
    "error rate": lambda v: share(v.fp + v.fn, v.tp + v.tn),
    "precision": lambda v: share(v.tp, v.fp),
    "recall": lambda v: share(v.tp, v.fn),
    "specificity": lambda v: share(v.tn, v.fp),
    "negative predictive value": lambda v: share(v.tn, v.fn),
    "false positive rate": lambda v: 1 - share(v.tn, v.fp),
    "false negative rate": lambda v: 1 - share(v.tp, v.fn),
    "false discovery rate": lambda v: 1 - share(v.tp, v.fp),
    "false omission rate": lambda v: 1 - share(v.tn, v.fn),
    "prevalence": lambda v: share(v.tp + v.fn, v.tn + v.fp),
    "F1 score": lambda v: harmonic_mean([share(v.tp, v.fp), share(v.tp, v.fn)]),
    "F-beta score": lambda v: harmonic_mean([share(v.tp, v.fp), share(v.tp, v.fn)], [1, v.beta**2]),
    "balanced accuracy": lambda v: np.mean([share(v.tp, v.fn), share(v.tn, v.fp)]),
    "Youden's J": lambda v: share(v.tp, v.fn) - share(v.fp, v.tn),
    "G-mean": lambda v: geometric_mean([share(v.tp, v.fn), share(v.tn, v.fp)]),
    "Fowlkes-Mallows index": lambda v: geometric_mean([share(v.tp, v.fp), share(v.tp, v.fn)]),
    "Matthews correlation coefficient": matthews,
    "Jaccard index": lambda v: share(v.tp, v.fp + v.fn),
    "Dice coefficient": lambda v: harmonic_mean([share(v.tp, v.fp), share(v.tp, v.fn)]),
    "positive likelihood ratio": lambda v: share(v.tp, v.fn) / share(v.fp, v.tn),
    "negative likelihood ratio": lambda v: share(v.fn, v.tp) / share(v.tn, v.fp),
    "diagnostic odds ratio": lambda v: (v.tp / v.fn) / (v.fp / v.tn),
    "Cohen's kappa": lambda v: 1 - (1 - v.p_o) / (1 - v.p_e),
    "silhouette coefficient": lambda v: 1 - v.a / v.b if v.a < v.b else v.b / v.a - 1,
    "mean reciprocal rank": lambda v: 1 / harmonic_mean(v.r),
    # Information
    "entropy": lambda v: v.p @ log(1 / v.p),
    "binary entropy": lambda v: -log(v.p**v.p * (1 - v.p) ** (1 - v.p)),
    "differential entropy": lambda v: v.px @ log(1 / v.px),
    "self-information": lambda v: log(1 / v.p),
    "cross-entropy": lambda v: v.p @ log(1 / v.p) + kl(v.p, v.q),
    "joint entropy": lambda v: np.vdot(v.pxy, log(1 / v.pxy)),
    "conditional entropy": lambda v: np.vdot(v.pxy, log(1 / v.pxgiveny)),
    "mutual information": lambda v: kl(v.pxy.ravel(), np.outer(v.px, v.py).ravel()),
    "pointwise mutual information": lambda v: log(v.pxy) - log(v.px) - log(v.py),
    "KL divergence": lambda v: kl(v.p, v.q),
    "Jensen-Shannon divergence": lambda v: np.mean([kl(each, (v.p + v.q) / 2) for each in (v.p, v.q)]),
    "Rényi entropy": lambda v: v.alpha / (1 - v.alpha) * log(norm(v.p, v.alpha)),
    "Tsallis entropy": lambda v: v.p @ (v.p ** (v.alpha - 1) - 1) / (1 - v.alpha),
    "min-entropy": lambda v: min(log(1 / v.p)),
    "perplexity": lambda v: 1 / geometric_mean(v.p),
    "Gini impurity": lambda v: v.p @ (1 - v.p),
    "misclassification error": lambda v: np.sort(v.p)[:-1].sum(),
    "total variation distance": lambda v: 1 - np.minimum(v.p, v.q).sum(),
    "Hellinger distance": lambda v: sqrt(1 - np.sqrt(v.p) @ np.sqrt(v.q)),
    "Bhattacharyya coefficient": lambda v: np.sqrt(v.p) @ np.sqrt(v.q),
    "Bhattacharyya distance": lambda v: log(1 / (np.sqrt(v.p) @ np.sqrt(v.q))),
    "Akaike information criterion": lambda v: 2 * log(exp(v.k) / v.L),
    "Bayesian information criterion": lambda v: log(v.n**v.k / v.L**2),
    # Estimators and statistics
    "sample mean": lambda v: v.x.mean(),
    "weighted mean": lambda v: np.average(v.x, weights=v.w),
    "geometric mean": lambda v: geometric_mean(v.x),
    "harmonic mean": lambda v: harmonic_mean(v.x),
    "root mean square": lambda v: np.hypot(v.x.mean(), v.x.std()),
    "expected value": lambda v: np.average(v.x, weights=v.p),
    "variance": lambda v: v.x.var(),
    "variance of a distribution": lambda v: np.cov(v.x, aweights=v.p, ddof=0),
    "sample variance": lambda v: v.x.var(ddof=1),
    "unbiased sample variance": lambda v: v.x.var(ddof=1),
    "population variance": lambda v: v.x.var(),
    "standard deviation": lambda v: v.x.std(ddof=1),
    "population standard deviation": lambda v: v.x.std(),
    "mean absolute deviation": lambda v: norm(v.x - v.x.mean(), 1) / len(v.x),
    "covariance": lambda v: np.cov(v.x, v.y, ddof=0)[0, 1],
    "sample covariance": lambda v: covariance(v.x.tolist(), v.y.tolist()),
    "Pearson correlation": lambda v: correlation(v.x.tolist(), v.y.tolist()),
    "Spearman correlation": lambda v: 1 - v.d @ v.d / (2 * len(v.d) * np.arange(len(v.d)).var()),
    "skewness": lambda v: moment(v.x, 3),
    "kurtosis": lambda v: moment(v.x, 4),
    "excess kurtosis": lambda v: moment(v.x, 4) - 3,
    "moment generating function": lambda v: np.mean(exp(v.x) ** v.t),
    "bias": lambda v: np.mean(v.hattheta - v.theta),
    "mean squared error of an estimator": lambda v: v.hattheta.var() + (v.hattheta.mean() - v.theta) ** 2,
    "least-squares slope": lambda v: np.polyfit(v.x, v.y, 1)[0],
    "least-squares intercept": lambda v: np.polyfit([v.barx - 1, v.barx + 1], [v.bary - v.b_1, v.bary + v.b_1], 1)[1],
    "Laplace smoothing": lambda v: np.average([v.c / v.n, 1 / v.K], weights=[v.n, v.K]),
    "z-score": lambda v: NormalDist(v.mu, v.sigma).zscore(v.x),
    "min-max scaling": lambda v: np.polyval(np.polyfit([v.x_min, v.x_max], [0, 1], 1), v.x),
    "standard error": lambda v: (sum([NormalDist(0, v.sigma)] * int(v.n)) / v.n).stdev,
    "standard error of a proportion": lambda v: sqrt(np.cov([1, 0], aweights=[v.p, 1 - v.p], ddof=0) / v.n),
    "coefficient of variation": lambda v: 1 / NormalDist(0, v.sigma).zscore(v.mu),
    "t statistic": lambda v: NormalDist(v.mu, v.sigma).zscore(v.barx) * sqrt(v.n),
    "Welch's t statistic": lambda v: -(NormalDist(v.barx_1, v.s_1 / sqrt(v.n_1)) - NormalDist(v.barx_2, v.s_2 / sqrt(v.n_2))).zscore(0),
    "pooled variance": lambda v: np.average(np.square([v.s_1, v.s_2]), weights=[v.n_1 - 1, v.n_2 - 1]),
    "Cohen's d": lambda v: NormalDist(v.barx_2, v.sigma).zscore(v.barx_1),
    "chi-squared statistic": lambda v: v.E @ np.square(v.O / v.E - 1),
    "interquartile range": lambda v: np.diff([v.Q_1, v.Q_3])[0],
    "variance inflation factor": lambda v: 1 / ((1 - v.R) * (1 + v.R)),
    "odds ratio": lambda v: exp(2 * np.arctanh(2 * v.p - 1) - 2 * np.arctanh(2 * v.q - 1)),
    # Norms and kernels
    "L1 norm": lambda v: norm(v.x, 1),
    "L2 norm": lambda v: norm(v.x),
    "Lp norm": lambda v: norm(v.x, v.p),
    "maximum norm": lambda v: norm(v.x, np.inf),
    "Frobenius norm": lambda v: norm(v.A, "fro"),
    "matrix 1-norm": lambda v: norm(v.A, 1),
    "matrix infinity norm": lambda v: norm(v.A, np.inf),
    "dot product": lambda v: v.x @ v.y,
    "Euclidean distance": lambda v: norm(v.x - v.y),
    "Manhattan distance": lambda v: norm(v.x - v.y, 1),
    "Chebyshev distance": lambda v: norm(v.x - v.y, np.inf),
    "Minkowski distance": lambda v: norm(v.x - v.y, v.p),
    "Canberra distance": lambda v: norm((v.x - v.y) / (abs(v.x) + abs(v.y)), 1),
    "Hamming distance": lambda v: norm(v.x - v.y, 0),
    "Mahalanobis distance": lambda v: norm(np.linalg.solve(np.linalg.cholesky(v.Sigma), v.x - v.y)),
    "cosine similarity": lambda v: cosine(v.x, v.y),
    "cosine distance": lambda v: norm(v.x / norm(v.x) - v.y / norm(v.y)) ** 2 / 2,
    "linear kernel": lambda v: v.x @ v.y,
    "polynomial kernel": lambda v: np.power(np.append(v.x, v.c) @ np.append(v.y, 1), v.d),
    "RBF kernel": lambda v: NormalDist(0, v.sigma).pdf(norm(v.x - v.y)) / NormalDist(0, v.sigma).pdf(0),
    "Laplacian kernel": lambda v: v.sigma * gamma_density(norm(v.x - v.y), 1, v.sigma),
    "sigmoid kernel": lambda v: 2 * expit(2 * (v.gamma * v.x @ v.y + v.c)) - 1,
    "rational quadratic kernel": lambda v: share(2 * v.alpha, norm((v.x - v.y) / v.ell) ** 2) ** v.alpha,
    "periodic kernel": lambda v: exp((np.cos(2 * pi * (v.u - v.v) / v.p) - 1) / v.ell**2),
    "Matérn 3/2 kernel": lambda v: matern(v, 1, 1),
    "Matérn 5/2 kernel": lambda v: matern(v, 1 / 3, 1, 1),
    "Gaussian smoothing kernel": lambda v: NormalDist().pdf(v.u),
    "Epanechnikov kernel": lambda v: np.polyval([-0.75, 0, 0.75], v.u),
    # Models
    "straight line": lambda v: np.polyval([v.w_1, v.w_0], v.x),
    "linear model with noise": lambda v: sum([v.epsilon, v.f]),
    "least-squares estimator": lambda v: np.linalg.lstsq(v.X, v.y)[0],
    "ridge estimator": lambda v: ridge(v.X, v.y, v.lam),
    "hat matrix": lambda v: v.X @ np.linalg.pinv(v.X),
    "scaled dot-product attention": lambda v: np.array([softmax(v.K @ query / sqrt(v.d_k)) @ v.V for query in v.Q]),
    "batch normalisation": lambda v: v.gamma * NormalDist(v.mu, np.hypot(v.sigma, sqrt(v.epsilon))).zscore(v.x) + v.beta,
    "RMS normalisation": lambda v: v.gamma * v.x[0] / sqrt(v.x.var() + v.x.mean() ** 2 + v.epsilon),
    "gradient descent": lambda v: np.polyval([-v.g, v.theta], v.eta),
    "exponential moving average": lambda v: np.interp(v.beta, [0, 1], [v.x, v.s]),
    "Adam update": lambda v: np.polyval([-v.hatm / (sqrt(v.hatv) + v.epsilon), v.theta], v.eta),
    "convolution output size": lambda v: len(np.convolve(np.ones(int(v.n + 2 * v.p)), np.ones(int(v.k)), "valid")[:: int(v.s)]),
    "inverse document frequency": lambda v: log(v.N) - log(v.df),
}  # fmt: skip


def spelled(role):
    return (
        role.replace("lambda", "lam")
        .replace("|", "given")
        .translate(str.maketrans("", "", "\\(),"))
    )


def test_there_are_at_least_150():
    assert len(definitions()) >= 150


LAWS = [name for name, one in definitions().items() if any(r.unit for r in one.roles.values())]


@pytest.mark.parametrize("name", [name for name in LAWS if definitions()[name].unit])
def test_a_law_has_the_dimension_of_its_unit(name):
    """With other base units, its value changes as that of its unit does."""
    law = definitions()[name]
    units = {symbol_name(symbol): role.unit for symbol, role in law.roles.items()}
    standard = variants_of(name)[0]
    values = point(standard.setting, 0)
    scaled = {role: value * float(dimension_of(units[role]) or 1) for role, value in values.items()}
    ratio = evaluate(standard.placed, scaled) / evaluate(standard.placed, values)
    assert ratio == pytest.approx(float(dimension_of(law.unit)))


@pytest.mark.parametrize("name", [name for name in definitions() if name not in LAWS])
def test_has_the_value_worked_out_apart(name):
    standard = variants_of(name)[0]
    for number in range(12):
        values = point(standard.setting, number)
        roles = SimpleNamespace(**{spelled(role): value for role, value in values.items()})
        assert evaluate(standard.placed, values) == pytest.approx(
            VALUES[name](roles), rel=1e-5, abs=1e-8
        )


@pytest.mark.parametrize("name", definitions())
def test_goes_by_its_names_and_accepts_its_variants(name):
    definition = definitions()[name]
    assert called(name) == [definition]
    assert set(definition.includes) <= set(definitions())
    for form in definition.forms:
        assert compare(form, [], name=name).verdict == "proved", form
    for form in definition.tolerated:
        assert compare(form, [], name=name).verdict != "refuted", form
