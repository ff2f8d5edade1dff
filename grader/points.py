"""Sums and rounding of points, which are exact fractions until they are shown."""

from collections.abc import Iterable
from fractions import Fraction


def total(points: Iterable[Fraction]) -> Fraction:
    """Their sum. Adding fractions one by one would reduce each step, which is slow."""
    above, below = 0, 1
    for each in points:
        numerator, denominator = each.as_integer_ratio()
        if below % denominator:
            above, below = above * denominator, below * denominator
        above += numerator * (below // denominator)
    return Fraction(above, below)


def rounded(points: Fraction, out_of: Fraction | None = None, places: int = 4) -> int | float:
    """Points for output. Rounding never turns some into none, or most into all."""
    if points.denominator == 1 and (out_of is None or out_of.denominator == 1):
        return points.numerator
    scale: int = 10**places

    def units(value: Fraction) -> int:
        above, below = value.as_integer_ratio()
        return max((2 * above * scale + below) // (2 * below), 1 if above else 0)

    shown = units(points)
    if out_of is not None and shown == units(out_of) and points < out_of:
        shown -= 1
    return shown // scale if shown % scale == 0 else shown / scale


def signed(points: Fraction, places: int = 4) -> int | float:
    """The same, for points that may be taken off."""
    return rounded(points, places=places) if points >= 0 else -rounded(-points, places=places)
