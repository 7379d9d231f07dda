"""Nearest centres of rows that are seen only once, and so do not repay a layout.

Each tile of rows is coded where it lies in the cache, in float32, and then scored like any other.
"""

import math

import numpy as np

from centroidal.rows.assigners.kernels.codes import LENGTH, product_error
from centroidal.rows.assigners.kernels.tiles import (
    EVEN,
    ROWS,
    Targets,
    Tile,
    score,
    score_limits,
    settle,
)
from centroidal.support.compiler.arrays import I32, F64x2, I32x2, Real, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    convert,
    fma,
    iota,
    load,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    reinterpret,
    rolled,
    root,
    smallest,
    splat,
    store,
    transpose,
)

_ROUNDER = 1.5 * 2.0**23
# Between these lengths, float32 squares neither overflow nor vanish.
SHORTEST, _LONGEST = 2.0**-40, 2.0**50


@inline
def _load_values(points: Realx2, first: int, origin: Real, tile: Tile) -> None:
    """Fill the columns with float32 offsets from the origin. Past the end, the last row repeats."""
    n, d = points.shape
    if (first + ROWS) * d + LANES > points.size:
        for i in range(ROWS):
            rolled()
            for f in range(d):
                rolled()
                value = np.float32(at(points, min(first + i, n - 1) * d + f) - at(origin, f))
                put(tile.columns, f * ROWS + i, reinterpret(value, np.int32))
        return
    spare = (d + LANES) * ROWS
    for i in range(LANES):
        put(tile.starts, i, i * LANES)
    for half in range(0, ROWS, LANES):
        rolled()
        for f in range(0, d, LANES):
            rolled()
            for i in range(LANES):
                prefetch(points, (first + half + ROWS) * d + (f + i) * LANES)
                values = load(points, (first + half + i) * d + f, LANES) - load(origin, f, LANES)
                store(
                    tile.columns,
                    spare + i * LANES,
                    reinterpret(convert(values, np.float32), np.int32),
                )
            transpose(tile.columns, tile.starts, spare, tile.columns, f * ROWS + half)


@inline
def _column(columns: I32x2, f: int) -> Vector:
    return reinterpret(load(columns, f * ROWS, ROWS), np.float32)


@inline
def _encode(columns: I32x2, d: int) -> Vector:
    """Replace the columns by pairs of codes, and return the length that each row was scaled by."""
    squares = splat(np.float32(0), ROWS)
    store(columns, d * ROWS, squares)
    for f in range(0, d, 2):
        rolled()
        even, odd = _column(columns, f), _column(columns, f + 1)
        squares += fma(even, even, odd * odd)
    lengths = maximum(root(squares), SHORTEST)
    factors = LENGTH / lengths
    for f in range(0, d, 2):
        rolled()
        low = reinterpret(fma(_column(columns, f), factors, _ROUNDER), np.int32)
        high = reinterpret(fma(_column(columns, f + 1), factors, _ROUNDER), np.int32)
        store(columns, (f >> 1) * ROWS, low & 0xFFFF | high << 16)
    return lengths


@kernel
def label_in_one_pass(
    points: Realx2,
    origin: Real,
    centers: F64x2,
    targets: Targets,
    target_error: float,
    tile: Tile,
    listed: I32,
    labels: I32,
) -> float:
    """Fill `labels`, and return a lower bound on how much further any row's runner-up is.

    It stops, and returns -1, at a row that is not finite or is too long.
    """
    n, d = points.shape
    # A code is off by half a unit in each column at most. The rest covers float32.
    error = product_error(0.51 * math.sqrt(d) + 0.1, target_error)
    slacks, spare = splat(np.float32(math.inf), ROWS), (d + 64) * 2.0**-22
    for first in range(0, n, ROWS):
        _load_values(points, first, origin, tile)
        lengths = _encode(tile.columns, d)
        if mask_bits(lengths < _LONGEST) != (1 << ROWS) - 1:
            return -1.0
        best, second, winners = score(tile, lengths, targets, error, labels, first)
        limits, count = score_limits(best, winners, lengths, targets, error), min(ROWS, n - first)
        squares = lengths * lengths
        lower = root(maximum(second + (squares * (1 - spare) - 2 * SHORTEST**2), 0)) * (1 - spare)
        slacks = minimum(slacks, lower - root(maximum(limits + squares * (1 + spare), 0)))
        store(tile.winners, 0, winners)
        unsure = mask_bits(second <= limits) & ((1 << count) - 1)
        if unsure:
            store(listed, 0, iota(ROWS) + first)
            settle(points, listed, 0, centers, tile, limits, unsure, None, len(centers), EVEN)
        if count == ROWS:
            store(labels, first, load(tile.winners, 0, ROWS))
        else:
            for i in range(count):
                rolled()
                put(labels, first + i, at(tile.winners, i))
    return max(0.0, smallest(slacks))
