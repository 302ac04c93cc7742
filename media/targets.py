"""Four estimators as shots at a target, with labels to mask."""

import matplotlib.pyplot as plt
import numpy as np

# Out of order, so that a panel's place does not give its answer away.
ESTIMATORS = [
    ("{{c1::high bias,\nlow variance}}", (0.45, 0.45), 0.08),
    ("{{c2::low bias,\nhigh variance}}", (0, 0), 0.38),
    ("{{c3::low bias,\nlow variance}}", (0, 0), 0.08),
    ("{{c4::high bias,\nhigh variance}}", (-0.6, 0.2), 0.3),
]

random = np.random.default_rng(3)
width, _ = plt.rcParams["figure.figsize"]
_, panels = plt.subplots(2, 2, figsize=(width, width * 0.85))

for panel, (label, bias, spread) in zip(panels.flat, ESTIMATORS, strict=True):
    shots = random.normal(size=(14, 2))
    shots = bias + spread * (shots - shots.mean(axis=0)) / shots.std(axis=0)
    for radius in (0.25, 0.6, 1):
        panel.add_patch(plt.Circle((0, 0), radius, color="C0", alpha=0.13, linewidth=0))
    panel.plot(*shots.T, ".", color="C1", clip_on=False)
    panel.set(xlim=(-1.15, 1.15), ylim=(-1.1, 1.15), aspect="equal")
    panel.text(0, 1.15, label, ha="center", va="bottom")
    panel.axis("off")
