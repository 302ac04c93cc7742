"""Chooses the points of a curve, and how much of it to show, so that poles and gaps look right."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

CurveFunction = Callable[[float], float]  # nan where undefined
Interval = tuple[float, float]

_STEPS = 240  # each is halved at least once
_MAX_HALVINGS = 32
_MAX_POINTS = 20_000  # sin(1/x) is never smooth
_TOLERANCE = 0.0005  # of the plot's height: under a pixel
_TAIL = 0.07  # the part of a curve that is left out of view beside its poles


def visible_values(function: CurveFunction, across: Interval) -> Interval | None:
    """The least and greatest values worth showing; None if the function has none."""
    points = [(y, x) for x in _grid(across, _STEPS) if math.isfinite(y := function(x))]
    if not points:
        return None
    points.sort()
    tail = int(len(points) * _TAIL)
    low, high = points[tail][0], points[-1 - tail][0]
    bulk = high - low
    falls = bulk and _is_pole(lambda x: -function(x), points[0][1], across, -low, bulk)
    rises = bulk and _is_pole(function, points[-1][1], across, high, bulk)
    return low - bulk / 4 if falls else points[0][0], high + bulk / 4 if rises else points[-1][0]


def view_of(extents: Sequence[Interval]) -> Interval:
    """A vertical range that holds them all, with a margin."""
    low, high = min(low for low, _ in extents), max(high for _, high in extents)
    size = max(abs(low), abs(high))
    # What varies only by rounding is a constant.
    margin = (high - low) * 0.06 if high - low > max(size * 1e-12, 1e-200) else size or 1
    return low - margin, high + margin


def trace(function: CurveFunction, across: Interval, up: Interval) -> list[tuple[float, float]]:
    """Points along the curve, close together where it bends, with nan where the pen lifts."""
    height = up[1] - up[0]
    tolerance = height * _TOLERANCE

    def point(x: float) -> tuple[float, float]:
        y = function(x)
        return x, y if math.isnan(y) else min(max(y, up[0] - height), up[1] + height)

    points = [point(x) for x in _grid(across, _STEPS)]
    rough = list(pairwise(points))
    for _ in range(_MAX_HALVINGS):
        if len(points) + len(rough) > _MAX_POINTS:
            return sorted(points)
        halves = []
        for left, right in rough:
            middle = point((left[0] + right[0]) / 2)
            points.append(middle)
            undefined = sum(math.isnan(y) for _, y in (left, middle, right))
            if undefined in (1, 2) or abs(middle[1] - (left[1] + right[1]) / 2) > tolerance:
                halves += [(left, middle), (middle, right)]
        rough = halves
    # What still rises over so short a step is a jump.
    jumps = [(a[0] + b[0]) / 2 for a, b in rough if abs(a[1] - b[1]) > 10 * tolerance]
    return sorted(points + [(x, math.nan) for x in jumps], key=lambda point: point[0])


def _is_pole(
    function: CurveFunction, x: float, across: Interval, usual: float, bulk: float
) -> bool:
    """Whether the peak near `x`, seen from very close, is still steep and far above the usual."""
    if function(x) < usual + bulk / 10:
        return False
    reach = (across[1] - across[0]) / _STEPS
    nearby = [(function(x), x)]
    for _ in range(6):
        peak, x = max(nearby)
        window = max(x - reach, across[0]), min(x + reach, across[1])
        nearby = [(y, at) for at in _grid(window, 21) if math.isfinite(y := function(at))]
        nearby.append((peak, x))
        reach /= 10
    peak = max(nearby)[0]
    return peak > usual + bulk and peak - min(nearby)[0] > bulk / 20


def _grid(interval: Interval, steps: int) -> list[float]:
    low, high = interval
    return [low + (high - low) * step / steps for step in range(steps)] + [high]
