"""A sketch of the two losses against a model's flexibility, with labels to mask."""

import matplotlib.pyplot as plt
import numpy as np

degree = np.linspace(0, 9, 200)
training = 0.08 + 0.8 * np.exp(-degree / 1.8)
validation = training + 0.06 + 0.008 * degree**2
best = degree[np.argmin(validation)]

plt.plot(degree, training, color="C0")
plt.plot(degree, validation, color="C1")
plt.axvspan(0, best - 0.6, color="0.5", alpha=0.12, linewidth=0)
plt.axvspan(best + 0.6, 9, color="0.5", alpha=0.12, linewidth=0)
plt.text(8.8, 0.15, "{{c1::training loss}}", color="C0", ha="right")
plt.text(7.8, 0.72, "{{c2::validation loss}}", color="C1", ha="right")
plt.text((best - 0.6) / 2, 1.08, "{{c3::underfitting}}", ha="center")
plt.text((best + 9.6) / 2, 1.08, "{{c4::overfitting}}", ha="center")
plt.grid(False)
plt.xlim(0, 9)
plt.ylim(0, 1.25)
plt.yticks([])
plt.xlabel("degree $M$")
plt.ylabel("loss")
