"""The float64 distance that settles every decision."""

import math

import numpy as np

from centroidal.support.compiler.arrays import F64, I32, F64x2, Realx2, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, convert, load, put, rolled, splat, total


@inline
def squared_distance(points: np.ndarray, row: int, centers: np.ndarray, center: int) -> float:
    """Direct differences in eight running sums: up to 128 columns, NumPy's own order of adding."""
    d = points.shape[1]
    whole, result = d & -8, 0.0
    if whole:
        sums = splat(0.0, 8)
        for f in range(0, whole, 8):
            rolled()
            values = convert(load(points, row * d + f, 8), np.float64)
            gaps = values - convert(load(centers, center * d + f, 8), np.float64)
            sums += gaps * gaps
        result = total(sums)
    for f in range(d & 7):
        rolled()
        value = np.float64(at(points, row * d + whole + f))
        gap = value - at(centers, center * d + whole + f)
        result += gap * gap
    return result


@kernel
def squared_to_labels(points: Storedx2, centers: F64x2, labels: I32, squared: F64) -> None:
    for row in range(len(labels)):
        put(squared, row, squared_distance(points, row, centers, at(labels, row)))


@kernel
def squared_to_all(points: Realx2, centers: F64x2, table: F64x2) -> None:
    """`table` has a row for each centre."""
    n = len(points)
    for j in range(len(centers)):
        for row in range(n):
            put(table, j * n + row, squared_distance(points, row, centers, j))


@kernel
def scale_to_unit(points: Realx2, units: Realx2) -> None:
    d = points.shape[1]
    for row in range(len(points)):
        # Dividing by the largest value first keeps the squares within range.
        peak = 0.0
        for f in range(d):
            size = abs(at(points, row * d + f))
            peak = size if size > peak else peak
        factor = 1 / peak if peak > 1e-300 else 0.0
        sums = splat(0.0, 8)
        for f in range(0, d & -8, 8):
            values = convert(load(points, row * d + f, 8), np.float64) * factor
            sums += values * values
        squared = total(sums)
        for f in range(d & -8, d):
            squared += (at(points, row * d + f) * factor) ** 2
        factor = factor / math.sqrt(squared) if squared else 0.0
        for f in range(d):
            put(units, row * d + f, at(points, row * d + f) * factor)
