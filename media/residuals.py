"""Residuals are vertical distances to the fitted line."""

import matplotlib.pyplot as plt
from samples import fit, line_sample

x, t = line_sample()
line = fit(x, t, degree=1)

plt.plot(x, t, "o", color="C0", label="data", zorder=3)
plt.plot(*line.linspace(domain=(0, 5)), color="C2", label="fitted line")
plt.vlines(x, line(x), t, color="C1", label="residuals")
plt.xlabel("input $x$")
plt.ylabel("target $t$")
plt.legend(loc="upper left")
