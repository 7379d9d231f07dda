"""Builds the 16-bit codes by which kernels rule out most centres."""

import math

import numpy as np

from centroidal.kernels.codes import BATCH, PANEL, Frame, Panels, Scores, encode
from centroidal.rows.checks import LARGEST_VALUE, Extent

_SAMPLE = 256


def sample_of(points: np.ndarray) -> np.ndarray:
    """A few evenly spaced rows. They tune the filters, and never affect a label."""
    return points[:: max(1, len(points) // _SAMPLE)]


def scale_for(extent: Extent) -> float:
    """The power of two that brings the largest value to about 2**40, mid-range for float32."""
    return math.ldexp(1.0, 40 - math.frexp(max(extent.greatest, 1 / LARGEST_VALUE))[1])


def frame_for(points: np.ndarray, extent: Extent) -> Frame:
    """Codes are more precise near the origin, so it lies amid the rows, whatever the outliers."""
    sample = np.sort(sample_of(points)[::4], axis=0)
    trimmed = sample[len(sample) // 16 : len(sample) - len(sample) // 16]
    return Frame(trimmed.sum(axis=0, dtype=np.float64) / len(trimmed), scale_for(extent))


def encoded(points: np.ndarray, frame: Frame) -> tuple[np.ndarray, np.ndarray, float]:
    """Codes as int32 pairs, lengths, and the longest rounding error."""
    n, d = points.shape
    codes, lengths = np.empty((n, d + d % 2), np.int16), np.empty(n, np.float32)
    error = encode(points, frame, codes, lengths)
    return codes.view(np.int32), lengths, error


def empty_panels(n_lanes: int, n_columns: int) -> Panels:
    count = -(-n_lanes // PANEL)
    return Panels(
        np.zeros((count, (n_columns + 1) // 2, PANEL), np.int32),
        np.zeros(count * PANEL, np.float32),
        np.full(count * PANEL, np.inf, np.float32),
    )


def empty_scores(panels: Panels) -> Scores:
    return Scores(
        np.empty((BATCH, len(panels.steps)), np.float32), np.empty((3, BATCH), np.float32)
    )
