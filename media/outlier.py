"""One outlier is enough to tilt a least-squares line."""

import matplotlib.pyplot as plt
import numpy as np
from samples import fit, line_sample

x, t = line_sample()
outlier_x, outlier_t = 4.8, -4
clean = fit(x, t, degree=1)
pulled = fit(np.append(x, outlier_x), np.append(t, outlier_t), degree=1)

plt.plot(x, t, "o", color="C0")
plt.plot(outlier_x, outlier_t, "X", color="C1")
plt.annotate("outlier", (outlier_x - 0.15, outlier_t), ha="right", va="center", color="C1")
plt.plot(*clean.linspace(domain=(0, 5)), "--", color="C0", label="fit without it")
plt.plot(*pulled.linspace(domain=(0, 5)), color="C1", label="fit with it")
plt.xlabel("input $x$")
plt.ylabel("target $t$")
plt.legend(loc="lower left")
