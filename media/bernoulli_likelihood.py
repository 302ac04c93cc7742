"""The likelihood of seven heads and three tails."""

import matplotlib.pyplot as plt
import numpy as np

r = np.linspace(0, 1, 501)
likelihood = r**7 * (1 - r) ** 3
best = np.argmax(likelihood)

plt.plot(r, likelihood)
plt.vlines(r[best], 0, likelihood[best], color="C1", linestyle="--")
plt.plot(r[best], likelihood[best], "o", color="C1")
plt.annotate(rf"$\hat{{r}} = {r[best]:.1f}$", (r[best] + 0.07, likelihood[best]), va="center")
plt.ylim(bottom=0)
plt.xlabel("probability of heads $r$")
plt.ylabel("likelihood $L(r)$")
