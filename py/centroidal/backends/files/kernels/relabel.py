"""Nearest centres in a few columns, for rows that keep nothing but one byte of label.

Differences are taken in float32, with lanes across rows. Float64 settles the near ties.
"""

import math

import numpy as np

from centroidal.rows.kernels.distances import squared_distance
from centroidal.rows.kernels.sums import Moves
from centroidal.support.compiler.arrays import F64, I32, U8, F32x2, F64x2, Real, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    absolute,
    at,
    convert,
    fma,
    iota,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    rolled,
    root,
    select,
    smallest,
    splat,
    store,
    store_where,
)

WIDTH, STAGED_ROWS = 2 * LANES, 256
NO_LABEL = 255
# Between these squares, float32 neither loses digits nor overflows.
_LEAST, _GREATEST = 2.0**-120, 2.0**120


@inline
def _stage(points: Realx2, first: int, count: int, origin: Real, staged: F32x2, d: int) -> None:
    """Turn rows on their side. The last one repeats."""
    for f in range(d):
        rolled()
        shift = at(origin, f)
        for i in range(count):
            put(staged, f * STAGED_ROWS + i, at(points, (first + i) * d + f) - shift)
        for i in range(count, STAGED_ROWS):
            rolled()
            put(staged, f * STAGED_ROWS + i, at(staged, f * STAGED_ROWS + count - 1))


@inline
def _nearest(points: Realx2, row: int, centers: F64x2) -> int:
    best, label = math.inf, 0
    for j in range(len(centers)):
        rolled()
        squared = squared_distance(points, row, centers, j)
        if squared < best:
            best, label = squared, j
    return label


@inline
def _relabel(
    points: Realx2,
    centers: F64x2,
    origin: Real,
    shifted: F32x2,
    staged: F32x2,
    labels: U8,
    before: I32,
    moves: Moves,
    d: int,
) -> tuple[int, float]:
    n, n_moves, slacks = len(points), 0, splat(np.float32(math.inf), WIDTH)
    for first in range(0, n, WIDTH):
        place = first & (STAGED_ROWS - 1)
        if not place:
            _stage(points, first, min(STAGED_ROWS, n - first), origin, staged, d)
        for ahead in range(0, WIDTH * d, 16):
            prefetch(points, (first + 2 * STAGED_ROWS) * d + ahead)
        best = second = splat(np.float32(_GREATEST), WIDTH)
        winners = splat(np.int32(0), WIDTH)
        for j in range(len(centers)):
            rolled()
            squared = splat(np.float32(0), WIDTH)
            for f in range(d):
                gaps = load(staged, f * STAGED_ROWS + place, WIDTH) - at(shifted, j * d + f)
                squared = fma(gaps, gaps, squared)
            winners = select(squared < best, j, winners)
            best, second = minimum(best, squared), minimum(second, maximum(squared, best))
        # Rounding moves a distance by a share of itself, and of the row's offset from the origin.
        far = root(second)
        spoilt = far * (d + 4)
        for f in range(d):
            spoilt += absolute(load(staged, f * STAGED_ROWS + place, WIDTH)) * 2
        margins = far - root(best + _LEAST) - spoilt * 2.0**-22
        slacks = minimum(slacks, select(margins > 0, margins, 0))
        present = (1 << min(WIDTH, n - first)) - 1
        unsure = ~mask_bits(margins > 0) & present
        if unsure:
            store(before, first, winners)
            while unsure:
                row = first + lowest_bit(unsure)
                unsure &= unsure - 1
                put(before, row, _nearest(points, row, centers))
            winners = load(before, first, WIDTH)
        old = convert(load(labels, first, WIDTH), np.int32)
        switched = mask_bits(winners != old) & present
        store(before, first, select(old == NO_LABEL, -1, old))
        store(labels, first, winners)
        store_where(moves.rows, n_moves, iota(WIDTH) + first, switched)
        n_moves += store_where(moves.labels, n_moves, winners, switched)
    return n_moves, smallest(slacks)


@kernel
def relabel(
    points: Realx2,
    centers: F64x2,
    origin: Real,
    shifted: F32x2,
    staged: F32x2,
    labels: U8,
    before: I32,
    moves: Moves,
    slack: F64,
) -> int:
    """Update `labels`, list the rows that switch, and return how many.

    `before` gets their old labels, and `slack` the least lead of any row's centre over the next.
    `shifted` is `centers - origin`, and `staged` is (d, STAGED_ROWS). `labels` and `before` have
    `WIDTH` places to spare.
    """
    d = points.shape[1]
    # A constant lets the compiler drop the loops over columns.
    if d == 2:
        found = _relabel(points, centers, origin, shifted, staged, labels, before, moves, 2)
    else:
        found = _relabel(points, centers, origin, shifted, staged, labels, before, moves, d)
    n_moves, slack[0] = found
    return n_moves
