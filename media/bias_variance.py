"""Squared bias and variance of polynomial fits, measured over many data sets."""

import matplotlib.pyplot as plt
import numpy as np
from samples import GRID, curve, curve_sample, fit

data_sets = [curve_sample(seed) for seed in range(300)]
degrees = range(10)
# Indexed by degree, data set and input.
fits = np.array([[fit(x, t, degree)(GRID) for x, t in data_sets] for degree in degrees])
squared_bias = np.mean((fits.mean(axis=1) - curve(GRID)) ** 2, axis=1)
variance = np.mean(fits.var(axis=1), axis=1)

plt.plot(degrees, squared_bias, "o-", label="squared bias")
plt.plot(degrees, variance, "s-", label="variance")
plt.plot(degrees, squared_bias + variance, linewidth=7, alpha=0.3, label="their sum", zorder=1)
plt.xticks(degrees)
plt.xlabel("degree $M$")
plt.ylabel("error of the fit")
plt.legend(loc="upper center")
