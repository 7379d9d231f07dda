"""Builds the 16-bit codes by which kernels rule out most centres."""

import math

import numpy as np

from centroidal.rows.assigners.kernels.codes import Frame, encode
from centroidal.rows.assigners.kernels.tiles import CENTERS, ROWS, Targets, Tile
from centroidal.rows.checks import LARGEST_VALUE, Extent
from centroidal.support.compiler.arrays import aligned
from centroidal.support.compiler.lanes import LANES

_SAMPLE = 256


def padded(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def sample_of(points: np.ndarray) -> np.ndarray:
    """A few evenly spaced rows. They tune the filters, and never affect a label."""
    return points[:: max(1, len(points) // _SAMPLE)]


def scale_for(extent: Extent) -> float:
    """The power of two that brings the largest value to about 2**40, mid-range for float32."""
    return math.ldexp(1.0, 40 - math.frexp(max(extent.greatest, 1 / LARGEST_VALUE))[1])


def frame_for(points: np.ndarray, extent: Extent) -> Frame:
    """Codes are more precise near the origin, so it lies amid the rows, whatever the outliers."""
    sample = np.sort(points[:: max(1, len(points) // 32)], axis=0)
    trimmed = sample[len(sample) // 16 : len(sample) - len(sample) // 16]
    return Frame(trimmed.sum(axis=0, dtype=np.float64) / len(trimmed), scale_for(extent))


def empty_codes(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    pairs = (d + 1) // 2
    return aligned(n + LANES, pairs, np.int32), np.empty(n, np.float32)


def encoded(points: np.ndarray, frame: Frame) -> tuple[np.ndarray, np.ndarray, float]:
    """Codes as int32 pairs, with spare rows; lengths; and the longest rounding error."""
    codes, lengths = empty_codes(*points.shape)
    return codes, lengths, encode(points, frame, codes.view(np.int16), lengths)


def empty_targets(count: int, n_columns: int) -> Targets:
    size = padded(count, CENTERS)
    lengths, steps = np.zeros((2, size), np.float32)
    codes = np.zeros((size, (n_columns + 1) // 2), np.int32)
    return Targets(codes, lengths, steps, np.full(size, np.inf, np.float32))


def empty_tile(targets: Targets, n_columns: int, spare: int = 0) -> Tile:
    size = len(targets.codes) + spare
    lines = aligned(n_columns + 2 * LANES + size + 1, ROWS, np.int32)
    columns, scores = lines[: -size - 1], lines[-size - 1 : -1].view(np.float32)
    return Tile(np.empty(LANES, np.int64), columns, scores, lines[-1], *np.empty((2, ROWS)))
