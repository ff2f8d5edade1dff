"""Adds and rounds points. Points are exact fractions until they are shown."""

from collections.abc import Iterable
from fractions import Fraction


def total(points: Iterable[Fraction]) -> Fraction:
    """Return the sum of some points.

    This is faster than `sum`, which reduces the fraction to its lowest terms after each addition.
    """
    sum_numerator, common_denominator = 0, 1
    for each in points:
        numerator, denominator = each.as_integer_ratio()
        if common_denominator % denominator:
            sum_numerator *= denominator
            common_denominator *= denominator
        sum_numerator += numerator * (common_denominator // denominator)
    return Fraction(sum_numerator, common_denominator)


def rounded(points: Fraction, out_of: Fraction | None = None, places: int = 4) -> int | float:
    """Round points that are not negative for display, to `places` decimal places.

    A score above zero is never rounded to zero, and one below `out_of` is never rounded up to it.
    """
    if points.denominator == 1 and (out_of is None or out_of.denominator == 1):
        return points.numerator
    scale: int = 10**places

    def units(value: Fraction) -> int:
        """Return the value in units of the last decimal place, so 1.25 is 125 for two places.

        A half rounds up, and a value above zero never becomes zero.
        """
        numerator, denominator = value.as_integer_ratio()
        nearest = (2 * numerator * scale + denominator) // (2 * denominator)
        return max(nearest, 1 if numerator else 0)

    shown = units(points)
    if out_of is not None and shown == units(out_of) and points < out_of:
        shown -= 1
    return shown // scale if shown % scale == 0 else shown / scale


def rounded_signed(points: Fraction, places: int = 4) -> int | float:
    """Round points that may be negative, such as a penalty, to `places` decimal places.

    A value other than zero is never rounded to zero.
    """
    return rounded(points, places=places) if points >= 0 else -rounded(-points, places=places)
