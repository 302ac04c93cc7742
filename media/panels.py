"""Lettered panels, for the cards that ask which of several fits is which."""

import matplotlib.pyplot as plt


def lettered_panels(letters):
    """One panel for each letter, stacked so that each keeps the full width of a phone."""
    width, _ = plt.rcParams["figure.figsize"]
    size = (width, width * (0.15 + 0.28 * len(letters)))
    _, panels = plt.subplots(len(letters), sharex=True, sharey=True, figsize=size)
    for letter, panel in zip(letters, panels, strict=True):
        panel.text(0.03, 0.97, letter, transform=panel.transAxes, va="top", weight="bold")
        panel.set(ylabel="target $t$", ylim=(-1.9, 1.9))
    panels[-1].set_xlabel("input $x$")
    panels[-1].set_xticks([-1, -0.5, 0, 0.5, 1])
    return panels
