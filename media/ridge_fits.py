"""One polynomial model under no penalty, a small one and a large one."""

from panels import lettered_panels
from samples import GRID, fit, training_set

x, t = training_set()

for panel, penalty in zip(lettered_panels("ABC"), (0, 0.001, 5), strict=True):
    panel.plot(x, t, "o", color="C0", zorder=3)
    panel.plot(GRID, fit(x, t, degree=9, penalty=penalty)(GRID), color="C1")
