"""The average squared loss of a line, over its two weights."""

import matplotlib.pyplot as plt
import numpy as np
from samples import fit, line_sample

x, t = line_sample()
best_intercept, best_slope = fit(x, t, degree=1).coef
intercept, slope = np.meshgrid(np.linspace(-4, 6, 200), np.linspace(-1, 2.6, 200))
loss = np.mean((t - intercept[..., None] - slope[..., None] * x) ** 2, axis=-1)

contours = plt.contour(intercept, slope, loss, [2, 6, 15, 40], colors="C0", linewidths=1.2)
plt.clabel(contours, fmt="%g")
plt.plot(best_intercept, best_slope, "o", color="C1", label="least loss")
plt.xlabel("intercept $w_0$")
plt.ylabel("slope $w_1$")
plt.figlegend(loc="outside upper center")
