"""Elementary functions for kernels, built from + - * / and the square root.

Maths libraries differ in their last bits, and these do not. Each is within a few units in the
last place of the true value. `portable` has them for whole arrays.
"""

import math
from typing import Any

import numpy as np

from centroidal.support.compiler.kernel import inline
from centroidal.support.compiler.lanes import Vector, largest, minimum, reinterpret, root, select

HALF_PI = math.pi / 2
# Adding this leaves no bits for a fraction.
_ROUNDER = 1.5 * 2.0**52
# Constants in parts, the leading ones so short that their products with a count are exact.
_HALF_PI_HIGH, _HALF_PI_MIDDLE = 1.5707963267341256, 6.077100506303966e-11
_HALF_PI_LOW = 2.0222662487959506e-21
_LOG_TWO_HIGH, _LOG_TWO_LOW = 0.6931471803691238, 1.9082149292705877e-10
_SMALLEST_NORMAL = 2.0**-1022


@inline
def _rounded(x: float) -> float:
    return (x + _ROUNDER) - _ROUNDER


@inline
def _turned(rest: float, quarters: float) -> tuple[float, float]:
    """Sine and cosine of `quarters` right angles plus `rest`, by Taylor's series."""
    z = rest * rest
    odd = 1 / 39916800 - z * (1 / 6227020800 - z * (1 / 1307674368000 - z / 355687428096000))
    sine = rest - rest * z * (1 / 6 - z * (1 / 120 - z * (1 / 5040 - z * (1 / 362880 - z * odd))))
    even = 1 / 3628800 - z * (1 / 479001600 - z * (1 / 87178291200 - z / 20922789888000))
    cosine = 1 - z * (1 / 2 - z * (1 / 24 - z * (1 / 720 - z * (1 / 40320 - z * even))))
    quadrant = reinterpret(quarters + _ROUNDER, np.int64)
    if quadrant & 1:
        sine, cosine = cosine, 0.0 - sine
    return (0.0 - sine, 0.0 - cosine) if quadrant & 2 else (sine, cosine)


@inline
def sin_cos(x: float) -> tuple[float, float]:
    """Of an angle in radians. Accuracy fades beyond a million."""
    quarters = _rounded(x / HALF_PI)
    rest = x - quarters * _HALF_PI_HIGH - quarters * _HALF_PI_MIDDLE - quarters * _HALF_PI_LOW
    return _turned(rest, quarters)


@inline
def sin_cos_degrees(x: float) -> tuple[float, float]:
    """Exact at right angles, so that 180 and -180 are one meridian and a pole is one point."""
    quarters = _rounded(x / 90)
    return _turned((x - quarters * 90) * (math.pi / 180), quarters)


@inline
def _small_asin(x: Any, z: Any) -> Any:
    """For |x| up to 1/2, with z = x². Taylor's series, economised with Chebyshev polynomials."""
    square = z * z
    even = 0.007771439764541465 + square * -0.010908304349000291
    odd = 0.016129764409156765 + square * 0.028285381520428185
    even = 0.022372043664706378 + square * (0.013928781847841392 + square * even)
    odd = 0.017355334434132383 + square * (0.011882032645784925 + square * odd)
    even = 0.16666666666666646 + square * (0.04464285710146497 + square * even)
    odd = 0.07500000000021978 + square * (0.030381947490254527 + square * odd)
    return x + x * z * (even + z * odd)


@inline
def asin(x: float) -> float:
    if abs(x) <= 0.5:
        return _small_asin(x, x * x)
    z = (1 - abs(x)) * 0.5
    return math.copysign(HALF_PI - 2 * _small_asin(math.sqrt(z), z), x)


@inline
def arc(chord: float) -> float:
    """The angle between two unit vectors that are `chord` apart."""
    return 2 * asin(min(chord * 0.5, 1.0))


@inline
def arcs(chords: Vector) -> Vector:
    """`arc` in every lane, with the same bits."""
    half = minimum(chords * 0.5, 1.0)
    if largest(half) <= 0.5:
        return _small_asin(half, half * half) * 2.0
    near = half <= 0.5
    z = select(near, half * half, (1.0 - half) * 0.5)
    angle = _small_asin(select(near, half, root(z)), z)
    return select(near, angle, HALF_PI - angle * 2.0) * 2.0


@inline
def atan2(y: float, x: float) -> float:
    """The angle of the finite point (x, y)."""
    steep = abs(y) > abs(x)
    slope = abs(x / y) if steep else 0.0 if y == 0 and x == 0 else abs(y / x)
    # The sine of half the angle, which is small enough for the series.
    length = math.sqrt(1 + slope * slope)
    sine = slope / math.sqrt(2 * length * (1 + length))
    angle = math.pi / 4 if slope == 1 else 2 * _small_asin(sine, sine * sine)
    angle = HALF_PI - angle if steep else angle
    return math.copysign(math.pi - angle if math.copysign(1.0, x) < 0 else angle, y)


@inline
def log(x: float) -> float:
    if not 0 < x < math.inf:
        return -math.inf if x == 0 else x if x > 0 else math.nan
    shift = 54 if x < _SMALLEST_NORMAL else 0
    bits = reinterpret(x * 18014398509481984.0 if shift else x, np.int64)
    # Split off the power of two that leaves a factor between the roots of 1/2 and of 2.
    power = (bits - 0x3FE6A09E667F3BCD) >> 52
    excess = reinterpret(bits - (power << 52), np.float64) - 1
    ratio = excess / (2 + excess)
    z = ratio * ratio
    tail = 2 / 13 + z * (2 / 15 + z * (2 / 17 + z * (2 / 19 + z * (2 / 21))))
    tail = z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9 + z * (2 / 11 + z * tail)))))
    power -= shift
    return power * _LOG_TWO_HIGH + (excess - (ratio * (excess - tail) - power * _LOG_TWO_LOW))


@inline
def exp(x: float) -> float:
    if not -746 < x < 710:
        return 0.0 if x < 0 else x * math.inf
    power = _rounded(x * 1.4426950408889634)
    r = x - power * _LOG_TWO_HIGH - power * _LOG_TWO_LOW
    tail = 1 / 3628800 + r * (1 / 39916800 + r * (1 / 479001600 + r * (1 / 6227020800)))
    tail = 1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * (1 / 362880 + r * tail)))
    value = 1 + (r + r * r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * tail)))))
    # In two factors, because the whole power of two may not be a normal number.
    first = int(power) >> 1
    value *= reinterpret((first + 1023) << 52, np.float64)
    return value * reinterpret((int(power) - first + 1023) << 52, np.float64)
