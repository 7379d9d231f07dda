"""Nearest centres of rows that are seen only once, and so do not repay a layout.

A tile of rows is turned on its side in the cache, so that lanes run across rows, and is coded there
as in `codes`. The products only filter: a row whose best two centres lie within their rounding
error is settled in float64.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import F32, I32, F32x2, F64x2, I32x2, Real, Realx2
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.distances import squared_distance
from centroidal.kernels.lanes import (
    LANES,
    Vector,
    at,
    convert,
    dot_pairs,
    fma,
    gather,
    lane,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    reinterpret,
    rolled,
    root,
    select,
    smallest,
    splat,
    store,
    zip_high,
    zip_low,
)

ROWS, CENTERS = 2 * LANES, 4  # of one tile
_SQUARE, _STAGES = LANES * LANES, LANES.bit_length() - 1
_LENGTH = 32700.0
_ROUNDER = 1.5 * 2.0**23
# Between these lengths, float32 squares neither overflow nor vanish.
_SHORTEST, _LONGEST = 2.0**-40, 2.0**50


class Filter(NamedTuple):
    """Centres as measured from `origin`, padded to a multiple of `CENTERS`."""

    origin: Real  # (d + LANES,)
    codes: I32x2  # pairs of 16-bit values
    steps: F32  # the length of one integer unit
    squares: F32  # a lower bound on the squared length; infinite for the padding
    centers: F64x2  # as given


class Scratch(NamedTuple):
    turning: F32  # (2 * LANES * LANES,)
    columns: F32x2  # (d + LANES, ROWS); the codes then take their place
    scores: F32x2  # (padded k, ROWS)


@kernel
def fill_filter(sieve: Filter) -> bool:
    """Given an `origin` and zeroed codes, fill the rest. Returns whether float32 will do."""
    (k, d), longest = sieve.centers.shape, 0.0
    for j in range(k):
        squared = 0.0
        for f in range(d):
            squared += (at(sieve.centers, j * d + f) - at(sieve.origin, f)) ** 2
        length = max(math.sqrt(squared), _SHORTEST)
        if not squared < _LONGEST * _LONGEST:
            return False
        for f in range(d):
            value = (at(sieve.centers, j * d + f) - at(sieve.origin, f)) * (_LENGTH / length)
            place, code = j * sieve.codes.shape[1] + (f >> 1), int(value + 65536.5) & 0xFFFF
            put(sieve.codes, place, at(sieve.codes, place) | code << 16 * (f & 1))
        put(sieve.steps, j, length / _LENGTH)
        put(sieve.squares, j, squared * (1 - 2.0**-20))
        longest = max(longest, length)
    return longest > 2.0**15 * _SHORTEST


@inline
def _turn(points: Realx2, first: int, origin: Real, scratch: Scratch) -> None:
    """Copy `ROWS` rows into the columns, less the origin. Past the end, the last row repeats."""
    (n, d), turning = points.shape, scratch.turning
    if (first + ROWS) * d + LANES > points.size:
        for i in range(ROWS):
            rolled()
            for f in range(d):
                rolled()
                value = at(points, min(first + i, n - 1) * d + f) - at(origin, f)
                put(scratch.columns, f * ROWS + i, value)
        return
    for half in range(0, ROWS, LANES):
        rolled()
        for f in range(0, d, LANES):
            rolled()
            offsets = load(origin, f, LANES)
            for i in range(LANES):
                prefetch(points, (first + half + ROWS) * d + (f + i) * LANES)
                store(turning, i * LANES, load(points, (first + half + i) * d + f, LANES) - offsets)
            # Interleaving the two halves of a square, once for each bit of its side, transposes it.
            for stage in range(_STAGES):
                source = (stage & 1) * _SQUARE
                for i in range(LANES // 2):
                    upper = load(turning, source + i * LANES, LANES)
                    lower = load(turning, source + i * LANES + _SQUARE // 2, LANES)
                    if stage < _STAGES - 1:
                        place = _SQUARE - source + 2 * i * LANES
                        store(turning, place, zip_low(upper, lower))
                        store(turning, place + LANES, zip_high(upper, lower))
                    else:
                        place = (f + 2 * i) * ROWS + half
                        store(scratch.columns, place, zip_low(upper, lower))
                        store(scratch.columns, place + ROWS, zip_high(upper, lower))


@inline
def _encode(columns: F32x2, d: int) -> Vector:
    """Replace the columns by pairs of codes, and return the length that each row was scaled by."""
    squares = splat(np.float32(0), ROWS)
    store(columns, d * ROWS, squares)
    for f in range(0, d, 2):
        rolled()
        even, odd = load(columns, f * ROWS, ROWS), load(columns, (f + 1) * ROWS, ROWS)
        squares += fma(even, even, odd * odd)
    lengths = maximum(root(squares), _SHORTEST)
    factors = _LENGTH / lengths
    for f in range(0, d, 2):
        rolled()
        low = reinterpret(fma(load(columns, f * ROWS, ROWS), factors, _ROUNDER), np.int32)
        high = reinterpret(fma(load(columns, (f + 1) * ROWS, ROWS), factors, _ROUNDER), np.int32)
        store(columns, (f >> 1) * ROWS, reinterpret(low & 0xFFFF | high << 16, np.float32))
    return lengths


@inline
def _rank(
    sieve: Filter,
    scores: F32x2,
    j: int,
    products: Vector,
    units: Vector,
    leaders: tuple[Vector, Vector, Vector],
) -> tuple[Vector, Vector, Vector]:
    """A score is a lower bound on the squared distance, less the row's squared length."""
    best, second, winner = leaders
    score = fma(convert(products, np.float32) * at(sieve.steps, j), units, at(sieve.squares, j))
    store(scores, j * ROWS, score)
    return (
        minimum(best, score),
        minimum(second, maximum(best, score)),
        select(score < best, j, winner),
    )


@kernel
def glance(points: Realx2, sieve: Filter, scratch: Scratch, labels: I32) -> float:
    """Fill `labels`, and return a lower bound on how much further any row's runner-up is.

    It stops, and returns -1, at a row that is not finite or is too long.
    """
    (n, d), codes, pairs = points.shape, sieve.codes, sieve.codes.shape[1]
    # Each of two codes is off by half a unit in each column at most. The rest covers float32.
    error = int((1.01 * math.sqrt(d) + 0.1) * _LENGTH)
    slacks, spare = splat(np.float32(math.inf), ROWS), (d + 64) * 2.0**-22
    for first in range(0, n, ROWS):
        _turn(points, first, sieve.origin, scratch)
        lengths = _encode(scratch.columns, d)
        if mask_bits(lengths < _LONGEST) != (1 << ROWS) - 1:
            return -1.0
        far, units = splat(np.float32(math.inf), ROWS), lengths * (-2 / _LENGTH)
        leaders = far, far, splat(np.int32(0), ROWS)
        for j in range(0, len(codes), CENTERS):
            rolled()
            sum0 = sum1 = sum2 = sum3 = splat(np.int32(error), ROWS)
            for pair in range(pairs):
                rolled()
                column = reinterpret(load(scratch.columns, pair * ROWS, ROWS), np.int32)
                sum0 = dot_pairs(column, at(codes, j * pairs + pair), sum0)
                sum1 = dot_pairs(column, at(codes, (j + 1) * pairs + pair), sum1)
                sum2 = dot_pairs(column, at(codes, (j + 2) * pairs + pair), sum2)
                sum3 = dot_pairs(column, at(codes, (j + 3) * pairs + pair), sum3)
            leaders = _rank(sieve, scratch.scores, j, sum0, units, leaders)
            leaders = _rank(sieve, scratch.scores, j + 1, sum1, units, leaders)
            leaders = _rank(sieve, scratch.scores, j + 2, sum2, units, leaders)
            leaders = _rank(sieve, scratch.scores, j + 3, sum3, units, leaders)
        best, second, winners = leaders
        own = gather(sieve.steps, winners) * _LENGTH
        limits = best + lengths * own * (4.001 * error / _LENGTH**2)
        limits += own * own * 2.0**-18 + lengths * lengths * 2.0**-36
        squares = lengths * lengths
        lower = root(maximum(second + (squares * (1 - spare) - 2 * _SHORTEST**2), 0))
        slacks = minimum(
            slacks, lower * (1 - spare) - root(maximum(limits + squares * (1 + spare), 0))
        )
        count = min(ROWS, n - first)
        if count == ROWS:
            store(labels, first, winners)
        else:
            for i in range(count):
                put(labels, first + i, lane(winners, i))
        unsure = mask_bits(second <= limits) & ((1 << count) - 1)
        while unsure:
            i = lowest_bit(unsure)
            unsure &= unsure - 1
            least, limit = math.inf, lane(limits, i)
            for j in range(len(sieve.centers)):
                rolled()
                if at(scratch.scores, j * ROWS + i) <= limit:
                    squared = squared_distance(points, first + i, sieve.centers, j)
                    if squared < least:
                        least = squared
                        put(labels, first + i, j)
    return max(0.0, smallest(slacks))
