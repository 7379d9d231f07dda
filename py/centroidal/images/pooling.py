"""Fewer, heavier points that stand for many: the means of the cells of a grid."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.images.kernels.colours import pool_points

# Beyond this, cells are smaller than the step between two 8-bit colours.
_FINEST = 2048.0


class Cloud(NamedTuple):
    points: np.ndarray  # (n, d) float32
    weights: np.ndarray  # (n,) float64


def pooled(cloud: Cloud, most: int) -> Cloud:
    """At most `most` points, and as a rule over a third as many, with the same weight and mean."""
    if len(cloud.points) <= most:
        return cloud
    fineness = 1.5 * math.sqrt(most)
    while (fewer := _on_grid(cloud, fineness, 4 * most)) is None:
        fineness /= 1.5
    while 3 * len(fewer.points) < most and fineness < _FINEST:
        finer = fineness * min(2.0, math.sqrt(0.8 * most / len(fewer.points)))
        if (more := _on_grid(cloud, finer, 8 * most)) is None:
            break
        fewer, fineness = more, finer
    while len(fewer.points) > most:
        fineness *= min(0.9, math.sqrt(most / len(fewer.points)))
        fewer = _on_grid(fewer, fineness, len(fewer.points)) or fewer
    return fewer


def _on_grid(cloud: Cloud, cells_per_unit: float, room: int) -> Cloud | None:
    """None if more than `room` cells hold points."""
    slots = np.zeros(2 << room.bit_length(), np.int32)
    sums = np.zeros((room, cloud.points.shape[1] + 1))
    count = pool_points(*cloud, cells_per_unit, slots, np.empty(room, np.int64), sums)
    if count < 0:
        return None
    return Cloud(
        (sums[:count, :-1] / sums[:count, -1:]).astype(np.float32), sums[:count, -1].copy()
    )
