"""Lloyd's loop for two centres, on listed rows, with the same bits on every processor.

A row's side is the sign of one product. Sums are plain, so the order of the rows must be fixed.
"""

from typing import NamedTuple

import numpy as np

from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64, I32, F64x2, F64x3, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    convert,
    load,
    prefetch,
    put,
    rolled,
    splat,
    store,
    total,
)

_ROUGH_ROUNDS = 3
N_LINES = 4
_MIDDLE, _ACROSS = 2, 3  # lines of `Cut.lines`, after the two sides' sums


class Cut(NamedTuple):
    pair: F64x2  # (2, d) the centres
    totals: F64  # (2,) their weights
    lines: F64x2  # (N_LINES, d) scratch


@inline
def _eight(points: Storedx2, start: int, lines: F64x2, f: int) -> Vector:
    middle = load(lines, _MIDDLE * lines.shape[1] + f, 8)
    return convert(load(points, start + f, 8), np.float64) - middle


@inline
def _round(
    points: Storedx2, rows: I32, weights: F64, span: tuple[int, int], cut: Cut, sides: I32
) -> float:
    """Move the pair to its sides' means. Returns its squared shift, or -1 if a side is empty."""
    (pair, totals, lines), d = cut, points.shape[1]
    for f in range(d):
        put(lines, f, 0.0)
        put(lines, d + f, 0.0)
        put(lines, _MIDDLE * d + f, (at(pair, f) + at(pair, d + f)) / 2)
        put(lines, _ACROSS * d + f, at(pair, d + f) - at(pair, f))
    left = right = 0.0
    for i in range(span[0], span[1]):
        start, weight, sums = at(rows, i) * d, at(weights, i), splat(0.0, 8)
        ahead = at(rows, min(i + 2, span[1] - 1)) * d
        for f in range(0, d & -8, 8):
            rolled()
            prefetch(points, ahead + f)
            sums += _eight(points, start, lines, f) * load(lines, _ACROSS * d + f, 8)
        along = total(sums)
        for f in range(d & -8, d):
            rolled()
            along += (at(points, start + f) - at(lines, _MIDDLE * d + f)) * at(
                lines, _ACROSS * d + f
            )
        side = int(along > 0)
        put(sides, i, side)
        left, right = left + weight * (1 - side), right + weight * side
        for f in range(0, d & -8, 8):
            rolled()
            store(
                lines,
                side * d + f,
                load(lines, side * d + f, 8) + _eight(points, start, lines, f) * weight,
            )
        for f in range(d & -8, d):
            rolled()
            offset = at(points, start + f) - at(lines, _MIDDLE * d + f)
            put(lines, side * d + f, at(lines, side * d + f) + offset * weight)
    totals[0], totals[1] = left, right
    if left == 0 or right == 0:
        return -1.0
    shift = 0.0
    for side in range(2):
        for f in range(d):
            mean = at(lines, _MIDDLE * d + f) + at(lines, side * d + f) / at(totals, side)
            shift += (mean - at(pair, side * d + f)) ** 2
            put(pair, side * d + f, mean)
    return shift


@kernel
def two_means(
    points: Storedx2,
    rows: I32,
    weights: F64,
    cut: Cut,
    most_rounds: int,
    least_shift: float,
    sides: I32,
    costs: F64,
) -> int:
    """From `cut.pair` to the means of `sides`, with weighted costs. Returns the rounds."""
    n_rounds, shift = 0, np.inf
    while n_rounds < most_rounds and shift > least_shift:
        shift, n_rounds = _round(points, rows, weights, (0, len(rows)), cut, sides), n_rounds + 1
    for i in range(len(rows)):
        put(
            costs, i, at(weights, i) * squared_distance(points, at(rows, i), cut.pair, at(sides, i))
        )
    return n_rounds


@kernel
def halve_clusters(
    points: Storedx2,
    rows: I32,
    weights: F64,
    starts: I32,
    cut: Cut,
    sides: I32,
    halves: F64x3,
    gains: F64,
) -> None:
    """Two rough means for the `rows` of each cluster, and the inertia that they save. They start
    from its first row and the furthest from that among the next few."""
    d, pair = points.shape[1], cut.pair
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
        for _ in range(_ROUGH_ROUNDS):
            if _round(points, rows, weights, (first, stop), cut, sides) <= 0:
                break
        left, right = at(cut.totals, 0), at(cut.totals, 1)
        put(gains, j, left * right / (left + right) * squared_distance(pair, 0, pair, 1))
        for f in range(2 * d):
            put(halves, 2 * j * d + f, at(pair, f))
