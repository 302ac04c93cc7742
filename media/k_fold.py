"""Which points each round of 5-fold cross-validation holds out."""

import matplotlib.pyplot as plt
import numpy as np

points = np.arange(1, 21)
blocks = np.array_split(points, 5)

for round_number, held_out in enumerate(blocks, start=1):
    kept = np.setdiff1d(points, held_out)
    training = plt.barh(round_number, 0.8, 0.6, kept - 0.4, color="C0", alpha=0.3)
    validation = plt.barh(round_number, 0.8, 0.6, held_out - 0.4, color="C1")

plt.gca().invert_yaxis()
plt.grid(False)
plt.xticks([1, 5, 10, 15, 20])
plt.yticks(range(1, len(blocks) + 1))
plt.xlabel("data point $n$")
plt.ylabel("round")
plt.figlegend(
    [training, validation], ["training", "validation"], loc="outside upper center", ncols=2
)
