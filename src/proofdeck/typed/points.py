"""The points at which a typed formula is compared with the answer, and its values there."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice

import sympy
from mpmath import mp

from proofdeck.drills.arithmetic import Unworkable
from proofdeck.drills.writing import Expr

Point = tuple[float, ...]
Values = list[mp.mpc]

_DIGITS = 40
_TRIES = 12  # for each point, among which one with moderate values is sought
_FEWEST, _LAST_TRIES = 4, 600
_MIXED = 0
# The sign of every letter, and whether it is beyond the formula's own numbers, where a kink may be.
_PLACES = ((1, False),) * 3 + ((_MIXED, False),) * 3 + ((-1, False), (1, True), (-1, True))
_WHOLE = ("integer", "natural", "count")
_POSITIVE = ("positive", "nonnegative", "probability", "natural", "count")


class Sampler:
    """`letters` has the kind of each, such as "natural", or nothing if it is just real."""

    def __init__(self, formulas: Sequence[Expr], letters: Mapping[Expr, str]) -> None:
        self._letters = letters
        # The product of two roots of negative numbers is real, and yet outside the domain.
        inner = [part for one in formulas for part in one.atoms(sympy.Pow, sympy.Function)]
        self._are_real = [not one.has(sympy.I) for one in (*formulas, *inner)]
        self._count = len(formulas)
        self._function: Callable[..., Values] = sympy.lambdify(
            [*letters], [*formulas, *inner], "mpmath", dummify=True, docstring_limit=0
        )
        numbers = (abs(number) for one in formulas for number in one.atoms(sympy.Rational))
        self._reach = float(min(max([3, *numbers]), 1000))

    def values_at(self, point: Sequence[float]) -> Values | None:
        """None outside the formulas' real domain, and where a double could not hold them."""
        try:
            values = self._worked_out(point, _DIGITS)
            if any(0 < abs(one) < 10 ** (15 - _DIGITS) for one in values):
                # What shrinks with more digits is the rounding of a zero.
                finer = self._worked_out(point, 2 * _DIGITS)
                values = [
                    one if 2 * abs(fine) >= abs(one) else mp.mpc()
                    for one, fine in zip(values, finer, strict=True)
                ]
        except (ArithmeticError, TypeError, ValueError):
            return None
        except NameError:
            raise Unworkable("it has a function that the card cannot work out") from None
        for value, is_real in zip(values, self._are_real, strict=True):
            is_held = not value or 1e-250 < abs(value) < 1e250 or mp.isinf(value)
            if not is_held or (is_real and value.imag):
                return None
        return values[: self._count]

    def _worked_out(self, point: Sequence[float], digits: int) -> Values:
        with mp.workdps(digits):
            return [mp.mpc(one) for one in self._function(*map(mp.mpf, point))]

    def points(self, step: Point) -> dict[Point, Values]:
        """Each is in the domain, and so is the point that `step` leads to. Raises Unworkable."""
        found: dict[Point, Values] = {}

        def usable(sign: int, scale: float, seed: str) -> dict[Point, Values]:
            point = tuple(self._drawn(one, sign, scale, f"{seed} {one}") for one in self._letters)
            values = None if point in found else self.values_at(point)
            is_inside = values and (not any(step) or self.values_at(moved(point, step)))
            return (
                {point: values} if values and is_inside and self._is_steady(point, values) else {}
            )

        for place, (sign, is_far) in enumerate(_PLACES):
            best: dict[Point, Values] = {}
            for attempt in range(_TRIES):
                scale = self._reach * 2 if is_far else (1, 1, 3, 0.4)[attempt % 4]
                drawn = usable(sign, scale, f"{place} {attempt}")
                best = best or drawn
                if drawn and (is_far or all(map(_is_moderate, *drawn.values()))):
                    best = drawn
                    break
            found |= best
        scales = (0.1, 1, 3, self._reach, 3 * self._reach, self._reach**2)
        for attempt in range(_LAST_TRIES):
            if len(found) > _FEWEST:
                break
            found |= usable(_MIXED, scales[attempt % len(scales)], f"{attempt}")
        if len(found) < _FEWEST:
            raise Unworkable("it has a real value at too few points")
        return dict(islice(found.items(), len(_PLACES)))

    def _is_steady(self, point: Point, values: Values) -> bool:
        """Whether a double's rounding of the letters leaves the values as they are."""
        beside = self.values_at([one if one % 1 == 0 else one * (1 + 1e-15) for one in point]) or []
        pairs = zip(values, beside, strict=False)
        return all(one == other or abs(one - other) < 1e-11 * abs(one) for one, other in pairs)

    def _drawn(self, letter: Expr, sign: int, scale: float, seed: str) -> float:
        """From a hash, so that the key is the same in every build."""
        digest = hashlib.sha256(seed.encode()).digest()
        share, domain = int.from_bytes(digest[:4]) / 2**32, self._letters[letter]
        sign = 1 if domain in _POSITIVE else sign or (-1) ** digest[4]
        if domain in _WHOLE:
            return sign * (2 + int(share * 10))
        size = 0.05 + 0.9 * share if domain == "probability" else scale * (0.2 + 1.6 * share)
        return sign * float(f"{size:.5g}")


def moved(point: Point, step: Point) -> Point:
    return tuple(start + length for start, length in zip(point, step, strict=True))


def _is_moderate(value: mp.mpc) -> bool:
    """A large value would hide a small slip, and a small one is lost to rounding."""
    return bool(not value or 0.01 < abs(value) < 1e4 or mp.isinf(value))
