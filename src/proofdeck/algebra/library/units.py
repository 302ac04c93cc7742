"""Units of measurement, by pint, which is loaded when the first one is looked up."""

import re
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

# Any system of units will do for a true equation. One whose base units are distinct primes shows
# up a difference of dimension as a difference of value.
_PRIMES = (2, 3, 5, 7, 11, 13, 17)
_DIMENSIONS = ("length", "mass", "time", "current", "temperature", "substance", "luminosity")
# Their size, or what they measure, differs with the country or the trade.
_UNSURE = re.compile(
    "byte|bit$|gallon|pint|quart|cup|^ton$|ounce|year|month|calorie|horsepower|turn|revolution"
    "|atomic_mass|dalton|molar|gravity|speed_of_light|gauss"
)
# Nobody means an attohour by `ah`.
_PREFIXED = re.compile(r"(?:yocto|zepto|atto|femto|pico|centi|deci)(?:hour|day|year|metric_ton)")
_SPELLINGS = {"AU": "au", "Cal": "kcal", "yrs": "yr", "hrs": "hr", "kmh": "kph", "Nm": "(N*m)"}


class Unit(NamedTuple):
    size: Fraction  # in SI base units
    other_size: Fraction  # in the system of primes
    zero: Fraction  # of a temperature scale, in kelvin
    is_sure: bool
    is_compound: bool


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry(non_int_type=Fraction)


@cache
def unit_named(factors: tuple[tuple[str, int], ...]) -> Unit | None:
    """The product of these symbols, each to its power; None if one is no unit."""
    size, other, zero, is_sure = Fraction(1), Fraction(1), Fraction(0), True
    for symbol, power in factors:
        try:
            unit = _registry().Unit(_SPELLINGS.get(symbol, symbol))
            zero, one = (_registry().Quantity(Fraction(n), unit).to_base_units().m for n in (0, 1))
        except Exception:  # pint raises errors of many kinds for what it cannot parse
            return None
        if _PREFIXED.fullmatch(str(unit)):
            return None
        size *= Fraction(one - zero) ** power
        for dimension, prime in zip(_DIMENSIONS, _PRIMES, strict=True):
            other *= Fraction(prime) ** int(power * unit.dimensionality.get(f"[{dimension}]", 0))
        is_sure &= not _UNSURE.search(str(unit))
    is_compound = len(factors) > 1 or factors[0][1] != 1
    return Unit(size, size * other, Fraction(0 if is_compound else zero), is_sure, is_compound)
