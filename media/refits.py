"""A flexible and a rigid model, each fitted to many data sets."""

from panels import lettered_panels
from samples import GRID, curve, curve_sample, fit

data_sets = [curve_sample(seed) for seed in range(20)]

for panel, degree in zip(lettered_panels("AB"), (8, 1), strict=True):
    for x, t in data_sets:
        panel.plot(GRID, fit(x, t, degree)(GRID), color="C1", alpha=0.4, linewidth=1)
    panel.plot(GRID, curve(GRID), "--", color="C0")
