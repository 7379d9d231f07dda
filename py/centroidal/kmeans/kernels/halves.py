"""A rough cut of each cluster in two, with the same bits on every processor."""

import numpy as np

from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64, I32, F64x2, F64x3, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, convert, load, put, store

_ROUNDS = 3


@inline
def _add(points: Storedx2, row: int, weight: float, sums: F64x2, side: int) -> None:
    d = points.shape[1]
    for f in range(0, d & -8, 8):
        values = convert(load(points, row * d + f, 8), np.float64) * weight
        store(sums, side * d + f, load(sums, side * d + f, 8) + values)
    for f in range(d & -8, d):
        put(sums, side * d + f, at(sums, side * d + f) + at(points, row * d + f) * weight)


@kernel
def halve_clusters(
    points: Storedx2,
    rows: I32,
    weights: F64,
    starts: I32,
    pair: F64x2,
    sums: F64x2,
    halves: F64x3,
    gains: F64,
) -> None:
    """Two means for the `rows` of each cluster, and the inertia that they save. They start from its
    first row and the furthest from that among the next few. `pair` and `sums` are scratch."""
    d = points.shape[1]
    for j in range(len(gains)):
        first, stop = at(starts, j), at(starts, j + 1)
        put(gains, j, 0.0)
        if stop - first < 2:
            continue
        for f in range(d):
            put(pair, f, at(points, at(rows, first) * d + f))
        other, furthest = first, 0.0
        for i in range(first + 1, min(first + 5, stop)):
            squared = squared_distance(points, at(rows, i), pair, 0)
            if squared > furthest:
                other, furthest = i, squared
        for f in range(d):
            put(pair, d + f, at(points, at(rows, other) * d + f))
        for _ in range(_ROUNDS):
            left = right = 0.0
            for f in range(2 * d):
                put(sums, f, 0.0)
            for i in range(first, stop):
                row, weight = at(rows, i), at(weights, i)
                is_right = squared_distance(points, row, pair, 1) < squared_distance(
                    points, row, pair, 0
                )
                left, right = left + weight * (not is_right), right + weight * is_right
                _add(points, row, weight, sums, int(is_right))
            if left == 0 or right == 0:
                break
            for f in range(d):
                put(pair, f, at(sums, f) / left)
                put(pair, d + f, at(sums, d + f) / right)
            put(gains, j, left * right / (left + right) * squared_distance(pair, 0, pair, 1))
        for f in range(2 * d):
            put(halves, 2 * j * d + f, at(pair, f))
