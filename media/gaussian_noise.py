"""At every input, the target is a Gaussian about the line."""

import matplotlib.pyplot as plt
import numpy as np

SIGMA = 0.6


def mean(x):
    return 1 + 0.8 * x


random = np.random.default_rng(1)
x = random.uniform(0, 5, 60)
ends = np.array([0, 5])
noise = np.linspace(-3 * SIGMA, 3 * SIGMA, 100)
density = np.exp(-(noise**2) / (2 * SIGMA**2)) / np.sqrt(2 * np.pi * SIGMA**2)

plt.plot(x, random.normal(mean(x), SIGMA), ".", color="C0")
plt.plot(ends, mean(ends), color="C2", label="prediction")
for at in (0.8, 2.4, 4):
    bell = plt.fill_betweenx(mean(at) + noise, at, at + density, color="C1", alpha=0.35)
bell.set_label("density of $t$")
plt.xlabel("input $x$")
plt.ylabel("target $t$")
plt.legend(loc="upper left")
