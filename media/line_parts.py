"""The parts of a line fit, with labels to mask."""

import matplotlib.pyplot as plt
import numpy as np
from samples import fit

x = np.array([0.6, 1.5, 2.5, 3.5, 4.2])
t = np.array([1.6, 1.5, 5.6, 3.2, 5.6])
line = fit(x, t, degree=1)
run = np.array([3.8, 4.8])


def label(text, point, at):
    arrow = {"arrowstyle": "->", "color": "0.35", "shrinkB": 5}
    plt.annotate(text, point, at, ha="center", va="center", arrowprops=arrow)


plt.plot(x, t, "o", color="C0", zorder=3)
plt.plot(*line.linspace(domain=(0, 5)), color="C2")
plt.vlines(x[2], line(x[2]), t[2], color="C1")
plt.plot([0, x[2]], line(np.array([0, x[2]])), "s", color="C2", clip_on=False, zorder=3)
plt.plot(run[[0, 1, 1]], line(run[[0, 0, 1]]), ":", color="C2")
plt.text(run.mean(), line(run[0]) - 0.1, "1", ha="center", va="top")

label("{{c1::target}}", (x[2], t[2]), (3.7, 6.4))
label("{{c2::prediction}}", (x[2], line(x[2])), (2.9, 1.7))
label("{{c3::residual}}", (x[2], (t[2] + line(x[2])) / 2), (1.1, 5))
label("{{c4::intercept}}", (0, line(0)), (1.1, 0.5))
label("{{c5::slope}}", (run[1], line(run.mean())), (5.2, 2.6))
plt.grid(False)
plt.xlim(0, 5.8)
plt.ylim(0, 7)
plt.xlabel("$x$")
plt.ylabel("$t$")
