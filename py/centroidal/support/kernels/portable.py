"""Elementary functions of whole arrays, in float64, with the same bits in every runtime."""

import math

import numpy as np
from numpy.typing import ArrayLike

from centroidal.support.compiler.arrays import F64
from centroidal.support.compiler.kernel import kernel
from centroidal.support.kernels.elementary import asin as scalar_asin
from centroidal.support.kernels.elementary import atan2 as scalar_atan2
from centroidal.support.kernels.elementary import exp as scalar_exp
from centroidal.support.kernels.elementary import log as scalar_log
from centroidal.support.kernels.elementary import sin_cos, sin_cos_degrees

_LOG, _EXP, _ASIN = range(3)


@kernel
def _map(function: int, values: F64) -> None:
    for i in range(len(values)):
        if function == _LOG:
            values[i] = scalar_log(values[i])
        else:
            values[i] = scalar_exp(values[i]) if function == _EXP else scalar_asin(values[i])


@kernel
def _map_angles(values: F64, cosines: F64, in_degrees: bool) -> None:
    for i in range(len(values)):
        values[i], cosines[i] = sin_cos_degrees(values[i]) if in_degrees else sin_cos(values[i])


@kernel
def _map_directions(values: F64, x: F64) -> None:
    for i in range(len(values)):
        values[i] = scalar_atan2(values[i], x[i])


def _copy(values: ArrayLike) -> np.ndarray:
    return np.array(values, np.float64, order="C")


def _mapped(function: int, values: ArrayLike) -> np.ndarray:
    result = _copy(values)
    _map(function, result.reshape(-1))
    return result


def log(values: ArrayLike) -> np.ndarray:
    return _mapped(_LOG, values)


def exp(values: ArrayLike) -> np.ndarray:
    return _mapped(_EXP, values)


def asin(values: ArrayLike) -> np.ndarray:
    return _mapped(_ASIN, values)


def _sin_cos(angles: ArrayLike, in_degrees: bool) -> tuple[np.ndarray, np.ndarray]:
    sines = _copy(angles)
    cosines = np.empty_like(sines)
    _map_angles(sines.reshape(-1), cosines.reshape(-1), in_degrees)
    return sines, cosines


def sin(angles: ArrayLike) -> np.ndarray:
    return _sin_cos(angles, False)[0]


def cos(angles: ArrayLike) -> np.ndarray:
    return _sin_cos(angles, False)[1]


def atan2(y: ArrayLike, x: ArrayLike) -> np.ndarray:
    angles, across = map(_copy, np.broadcast_arrays(y, x))
    _map_directions(angles.reshape(-1), across.reshape(-1))
    return angles


def unit_vectors(latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
    """(n, 3) points of the unit sphere, from degrees. The north pole is (0, 0, 1)."""
    height, radius = _sin_cos(latitudes, True)
    east, ahead = _sin_cos(longitudes, True)
    return np.stack([radius * ahead, radius * east, height], axis=-1) + 0.0


def coordinates(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The latitudes and longitudes, in degrees, of (n, 3) vectors of any length."""
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    return atan2(z, np.sqrt(x * x + y * y)) / math.pi * 180, atan2(y, x) / math.pi * 180
