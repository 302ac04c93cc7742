"""A linear classifier, fitted by least squares to the labels -1 and 1."""

import matplotlib.pyplot as plt
import numpy as np

random = np.random.default_rng(4)
first = random.normal((1.6, 3.5), 0.5, (25, 2))
second = random.normal((3.4, 1.8), 0.5, (25, 2))
design = np.column_stack([np.ones(50), np.vstack([first, second])])
w0, w1, w2 = np.linalg.lstsq(design, np.repeat([-1, 1], 25))[0]

plt.plot(*first.T, "o", color="C0")
plt.plot(*second.T, "^", color="C1")
plt.axline((0, -w0 / w2), slope=-w1 / w2, color="C2", label="boundary")
plt.xlim(0, 5)
plt.ylim(0, 5)
plt.xlabel("feature $x_1$")
plt.ylabel("feature $x_2$")
plt.legend(loc="lower right")
