"""Rows, centres and sums in the forms that the shaders take."""

import math
import struct
from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.codes import frame_for
from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.sums import SumGrid
from centroidal.rows.sums import UNWEIGHTED

# As in the shaders: rows to a workgroup and centres to a panel; columns to a step.
TILE, _DEPTH = 128, 8
_DIGIT_BITS, _LEAST_EXPONENT = 32, -1074
# Squared lengths: of a centre too far out for float32, and of a place that holds no centre.
_FAR, _ABSENT = 1e35, 1e38


class _Limbs(NamedTuple):
    size: int
    unit: int  # the power of two that the last stands for

    @property
    def cutters(self) -> np.ndarray:
        return np.ldexp(1.5, 52 + self.unit + _DIGIT_BITS * np.arange(self.size)[::-1])


def _limbs(extent: Extent, digits: int) -> _Limbs:
    """Enough to hold every bit of every value."""
    if not extent.greatest:
        return _Limbs(1, 0)
    unit = max(math.frexp(max(extent.least, math.ulp(0)))[1] - digits, _LEAST_EXPONENT)
    return _Limbs(math.ceil((math.frexp(extent.greatest)[1] - unit) / _DIGIT_BITS), unit)


class Formats:
    """Plain float32 rows go up as they are. Others go up rounded to filter, and exact to sum."""

    def __init__(
        self, points: np.ndarray, weights: np.ndarray | None, k: int, extent: Extent
    ) -> None:
        self.k, self.d = k, points.shape[1]
        self._is_double = weights is not None or points.dtype == np.float64
        self.is_plain = not self._is_double and 1e-9 < extent.greatest < 1e30
        origin, self._scale = frame_for(points, extent)
        self._origin = origin.astype(np.float32).astype(np.float64) if self.is_plain else origin
        self._weight_limbs = _Limbs(0, 0)
        if weights is not None:
            spread = survey(weights)
            self._weight_limbs = _limbs(spread, 53)
            extent = Extent(extent.least * spread.least, extent.greatest * spread.greatest)
        self._value_limbs = _limbs(extent, 53 if self._is_double else 24)
        for_weights = UNWEIGHTED if weights is None else self._weight_limbs.cutters
        self.grid = SumGrid(self._value_limbs.cutters, for_weights)
        self.term_bytes = (self.d + (weights is not None)) * (8 if self._is_double else 4)
        self.n_panels = math.ceil(k / TILE)
        # WGSL may round either way, and need not fuse: each of d terms can lose 2**-23 of the sum.
        self._error = (self.d + 8) * 2.0**-23

    def origin(self) -> np.ndarray:
        return self._origin.astype(np.float32) if self.is_plain else np.zeros(self.d, np.float32)

    def assign_shape(self, n_rows: int) -> np.ndarray:
        scale = self._scale if self.is_plain else 1.0
        rounding = 2.1 * self._error / (1 - self._error)
        packed = struct.pack("<3I2f12x", n_rows, self.d, self.n_panels, scale, rounding)
        return np.frombuffer(packed, np.uint8)

    def update_shape(self, n_rows: int) -> np.ndarray:
        shape = n_rows, self.d, self.k, self._is_double, *self._value_limbs, *self._weight_limbs
        return np.array(shape, np.int32)

    def rows(self, points: np.ndarray) -> np.ndarray:
        return (
            points if self.is_plain else ((points - self._origin) * self._scale).astype(np.float32)
        )

    def terms(self, points: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        return points if weights is None else np.column_stack([points * weights[:, None], weights])

    def panels(self, centers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `panels` and `lengths` of `assign.wgsl`."""
        with np.errstate(over="ignore"):
            shifted = (centers - self._origin) * self._scale
            squares = np.minimum((shifted * shifted).sum(axis=1), _FAR)
        is_far = squares == _FAR
        shifted[is_far], squares[is_far] = 0, _FAR / 4
        lengths = np.full(self.n_panels * TILE, _ABSENT, np.float32)
        lengths[: self.k] = squares * (1 - self._error)
        panels = np.zeros((len(lengths), math.ceil(self.d / _DEPTH) * _DEPTH), np.float32)
        panels[: self.k, : self.d] = -2 * shifted
        return panels.reshape(self.n_panels, TILE, -1).transpose(0, 2, 1).copy(), lengths
