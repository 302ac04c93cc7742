"""The seeded data that the figures share, and the fits to them."""

import numpy as np

NOISE = 0.25
GRID = np.linspace(-1, 1, 400)


def line_sample(size=12):
    """Points about the line t = 1 + 0.8x, with noise of standard deviation 0.6."""
    x = np.linspace(0.3, 4.7, size)
    return x, 1 + 0.8 * x + np.random.default_rng(19).normal(0, 0.6, size)


def curve(x):
    """The cubic that `curve_sample` draws from."""
    return 3 * x**3 + 0.9 * x**2 - 2.5 * x - 0.3


def curve_sample(seed, size=10):
    x = np.linspace(-1, 1, size)
    return x, curve(x) + np.random.default_rng(seed).normal(0, NOISE, size)


def training_set():
    return curve_sample(seed=220)


def fit(x, t, degree, penalty=0.0):
    """The polynomial with the least average squared loss plus `penalty` times wᵀw."""
    design = np.vander(x, degree + 1, increasing=True)
    gram = design.T @ design + len(x) * penalty * np.eye(degree + 1)
    return np.polynomial.Polynomial(np.linalg.solve(gram, design.T @ t))


def average_loss(model, x, t):
    return np.mean((t - model(x)) ** 2)
