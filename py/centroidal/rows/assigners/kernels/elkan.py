"""Nearest centres with a lower bound for every row and centre (Elkan, 2003)."""

import math
from typing import NamedTuple

from centroidal.rows.assigners.kernels.codes import FAR, FLOOR, ROUNDING
from centroidal.rows.kernels.distances import squared_distance
from centroidal.rows.kernels.sums import Moves
from centroidal.support.compiler.arrays import F32, F64, I32, F32x2, F64x2, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import LANES, at, load, lowest_bit, mask_bits, put, store


class Bounds(NamedTuple):
    """Distances in the units of `Frame`. Rows of `lower` are padded to whole vectors."""

    upper: F64
    lower: F32x2
    row_distances: I32


class Centers(NamedTuple):
    values: F64x2
    drifts: F32
    halves: F32x2  # half of the distance between two centres; NaN for itself and for padding
    scale: float


@inline
def _below(distance: float) -> float:
    return distance * (1 - ROUNDING) - FLOOR if distance < FAR else FAR


@kernel
def measure_centers(before: F64x2, centers: Centers) -> None:
    values = centers.values
    for j in range(len(values)):
        drift = math.sqrt(squared_distance(before, j, values, j)) * centers.scale
        centers.drifts[j] = drift * (1 + ROUNDING) + FLOOR
        for other in range(j):
            half = math.sqrt(squared_distance(values, other, values, j)) * centers.scale / 2
            centers.halves[j, other] = centers.halves[other, j] = _below(half)


@kernel
def assign_elkan(
    points: Realx2, bounds: Bounds, labels: I32, centers: Centers, moves: Moves
) -> int:
    """List the rows that switch, and return how many."""
    size, n_moves = bounds.lower.shape[1], 0
    for row in range(len(points)):
        label = max(at(labels, row), 0)
        upper, best, computed = at(bounds.upper, row) + at(centers.drifts, label), -1.0, 0
        for start in range(0, size, LANES):
            lower = load(bounds.lower, row * size + start, LANES) * (1 - ROUNDING)
            store(bounds.lower, row * size + start, lower - load(centers.drifts, start, LANES))
        for start in range(0, size, LANES):
            near = load(centers.halves, label * size + start, LANES) <= upper
            close = mask_bits(near & (load(bounds.lower, row * size + start, LANES) <= upper))
            while close:
                j = start + lowest_bit(close)
                close &= close - 1
                if best < 0:
                    best, computed = squared_distance(points, row, centers.values, label), 1
                    upper = math.sqrt(best) * centers.scale * (1 + ROUNDING)
                    put(bounds.lower, row * size + label, _below(upper * (1 - ROUNDING)))
                possible = at(centers.halves, label * size + j) <= upper
                if possible and at(bounds.lower, row * size + j) <= upper and j != labels[row]:
                    squared = squared_distance(points, row, centers.values, j)
                    distance = math.sqrt(squared) * centers.scale
                    put(bounds.lower, row * size + j, _below(distance))
                    computed += 1
                    if squared < best or (squared == best and j < label):
                        best, label, upper = squared, j, distance * (1 + ROUNDING)
        put(bounds.upper, row, upper)
        put(bounds.row_distances, row, computed)
        put(moves.rows, n_moves, row)
        put(moves.labels, n_moves, label)
        n_moves += label != at(labels, row)
    return n_moves
