"""Polynomials that underfit, fit and overfit the same points."""

from panels import lettered_panels
from samples import GRID, fit, training_set

x, t = training_set()

for panel, degree in zip(lettered_panels("ABC"), (1, 3, 9), strict=True):
    panel.plot(x, t, "o", color="C0", zorder=3)
    panel.plot(GRID, fit(x, t, degree)(GRID), color="C1")
