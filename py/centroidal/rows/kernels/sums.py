"""Sums that are exact, and so do not depend on the order of rows.

A value is cut into limbs, each a whole multiple of one power of two. Adding `1.5 * 2**52` times
that power (a *cutter*) rounds to such a multiple and leaves it in the low bits of the result.
A cluster's row of `sums` holds each limb of its column sums, then of its weight, then its count.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import (
    F64,
    I32,
    I64,
    F64x2,
    I64x2,
    Realx2,
    Stored,
    Storedx2,
)
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    absolute,
    at,
    convert,
    largest,
    load,
    maximum,
    minimum,
    prefetch,
    put,
    reinterpret,
    rolled,
    select,
    smallest,
    splat,
    store,
    total,
)

_LOOK_AHEAD = 16
_CUTTER = 1.5 * 2.0**52


class SumGrid(NamedTuple):
    """Cutters, largest first. Sums add only if they share a grid."""

    for_values: F64
    for_weights: F64  # empty if every row weighs 1


class Moves(NamedTuple):
    """Rows that switch cluster."""

    rows: I32
    labels: I32


@kernel
def magnitudes(values: Stored, extremes: F64) -> bool:
    """Write the least non-zero and the greatest magnitude; tell whether all values are finite."""
    least, greatest, poison, whole = math.inf, 0.0, 0.0, len(values) & -LANES
    if whole:
        high = spoiled = load(values, 0, LANES) * 0
        low = high + math.inf
        for i in range(0, whole, LANES):
            sizes = absolute(load(values, i, LANES))
            low = minimum(low, select(sizes > 0, sizes, math.inf))
            high = maximum(high, sizes)
            spoiled += sizes * 0
        least, greatest, poison = smallest(low), largest(high), total(spoiled)
    for i in range(whole, len(values)):
        size = abs(at(values, i))
        least = size if 0 < size < least else least
        greatest = size if size > greatest else greatest
        poison += size * 0.0
    extremes[0], extremes[1] = least, greatest
    return poison == 0


@inline
def _transfer(
    rest: Vector, cutters: F64, n_limbs: int, sums: I64x2, source: int, target: int, step: int
) -> None:
    """Move each limb of `rest` from one place in `sums` to another; a negative source is none."""
    for limb in range(n_limbs):
        rolled()
        cutter = at(cutters, limb)
        rounded = rest + cutter
        rest -= rounded - cutter
        units = reinterpret(rounded, np.int64) - reinterpret(cutter, np.int64)
        store(sums, target + limb * step, load(sums, target + limb * step, units) + units)
        if source >= 0:
            store(sums, source + limb * step, load(sums, source + limb * step, units) - units)


@inline
def _move_rows(
    points: Realx2,
    weights: F64,
    labels: I32,
    moves: Moves,
    count: int,
    grid: SumGrid,
    sums: I64x2,
    d: int,
    n_limbs: int,
) -> None:
    size, cutters, weighted = sums.shape[1], grid.for_values, len(weights) > 0
    distance = _LOOK_AHEAD if d < 64 else 2
    for move in range(count):
        ahead = at(moves.rows, min(move + distance, count - 1))
        prefetch(points, ahead * d)
        prefetch(labels, ahead)
        row, label = at(moves.rows, move), at(moves.labels, move)
        source, target = at(labels, row) * size, label * size
        put(labels, row, label)
        weight = at(weights, row) if weighted else 1.0
        for f in range(0, d & -8, 8):
            prefetch(points, ahead * d + f + 7)
            eight = convert(load(points, row * d + f, 8), np.float64) * weight
            _transfer(eight, cutters, n_limbs, sums, source + f, target + f, d)
        for f in range(d & -8, d & -2, 2):
            two = convert(load(points, row * d + f, 2), np.float64) * weight
            _transfer(two, cutters, n_limbs, sums, source + f, target + f, d)
        if d & 1:
            one = splat(at(points, row * d + d - 1) * weight, 1)
            _transfer(one, cutters, n_limbs, sums, source + d - 1, target + d - 1, d)
        if weighted:
            f, parts = d * n_limbs, grid.for_weights
            _transfer(splat(weight, 1), parts, len(parts), sums, source + f, target + f, 1)
        put(sums, target + size - 1, at(sums, target + size - 1) + 1)
        if source >= 0:
            put(sums, source + size - 1, at(sums, source + size - 1) - 1)


@kernel
def move_rows(
    points: Storedx2,
    weights: F64,
    labels: I32,
    moves: Moves,
    count: int,
    grid: SumGrid,
    sums: I64x2,
) -> None:
    """Relabel the first `count` of `moves`, and shift their share of `sums`. Label -1 is none."""
    d, n_limbs = points.shape[1], len(grid.for_values)
    # Constants let the compiler drop the loops, which cost more than the sums in the usual cases.
    if n_limbs == 2 and d == 2:
        _move_rows(points, weights, labels, moves, count, grid, sums, 2, 2)
    elif n_limbs == 2 and d == 3:
        _move_rows(points, weights, labels, moves, count, grid, sums, 3, 2)
    elif n_limbs == 2:
        _move_rows(points, weights, labels, moves, count, grid, sums, d, 2)
    else:
        _move_rows(points, weights, labels, moves, count, grid, sums, d, n_limbs)


@inline
def two_sum(high: Any, low: Any, term: Any) -> tuple[Any, Any]:
    """Add to a number kept as two floats (Knuth)."""
    result = high + term
    part = result - high
    return result, low + ((high - (result - part)) + (term - part))


@inline
def _join(sums: I64x2, start: int, step: int, cutters: F64, zero: Vector) -> tuple[Vector, Vector]:
    """The value of a run of limbs, as a high and a low float."""
    high = low = zero
    for limb in range(len(cutters)):
        rolled()
        unit, units = at(cutters, limb) / _CUTTER, load(sums, start + limb * step, zero)
        high, low = two_sum(high, low, convert(units & -(1 << 32), np.float64) * unit)
        high, low = two_sum(high, low, convert(units & ((1 << 32) - 1), np.float64) * unit)
    result = high + low
    return result, low - (result - high)


@inline
def _leading_half(value: Any) -> Any:
    spread = value * 134217729.0
    return spread - (spread - value)


@inline
def _quotient(high: Vector, low: Vector, weight: float) -> Vector:
    """Corrected by its exact remainder (Dekker), so that the mean of equal rows is that row."""
    guess = high / weight
    guess_high, weight_high = _leading_half(guess), _leading_half(weight)
    guess_low, weight_low = guess - guess_high, weight - weight_high
    product = guess * weight
    error = guess_high * weight_high - product + guess_high * weight_low + guess_low * weight_high
    return guess + ((high - product) - (error + guess_low * weight_low) + low) / weight


@kernel
def cluster_means(sums: I64x2, grid: SumGrid, centers: F64x2, means: F64x2, weights: F64) -> int:
    """Write each cluster's mean and weight. Empty ones keep their centre; returns how many."""
    d, size, n_empty = means.shape[1], sums.shape[1], 0
    cutters, one, eight = grid.for_values, splat(0.0, 1), splat(0.0, 8)
    for j in range(len(weights)):
        weight = float(at(sums, j * size + size - 1))
        if len(grid.for_weights):
            weight = total(_join(sums, j * size + d * len(cutters), 1, grid.for_weights, one)[0])
        put(weights, j, weight)
        if weight == 0:
            n_empty += 1
            for f in range(d):
                put(means, j * d + f, at(centers, j * d + f))
            continue
        for f in range(0, d & -8, 8):
            high8, low8 = _join(sums, j * size + f, d, cutters, eight)
            store(means, j * d + f, _quotient(high8, low8, weight))
        for f in range(d & -8, d):
            high, low = _join(sums, j * size + f, d, cutters, one)
            store(means, j * d + f, _quotient(high, low, weight))
    return n_empty


@kernel
def add_terms(values: F64, weights: F64, buckets: I64) -> None:
    """Add non-negative terms to `buckets`: for each exponent, the two halves of the mantissas."""
    for i in range(len(values)):
        term = at(values, i) * at(weights, i) if len(weights) else at(values, i)
        bits = reinterpret(term, np.int64)
        exponent = (bits >> 52) & 2047
        mantissa = (bits & ((1 << 52) - 1)) | (min(exponent, 1) << 52)
        put(buckets, 2 * exponent, at(buckets, 2 * exponent) + (mantissa >> 26))
        put(buckets, 2 * exponent + 1, at(buckets, 2 * exponent + 1) + (mantissa & ((1 << 26) - 1)))


@kernel
def bucket_total(buckets: I64) -> float:
    high = low = 0.0
    for exponent in range(2047):
        upper, lower = at(buckets, 2 * exponent), at(buckets, 2 * exponent + 1)
        if upper | lower:
            power = reinterpret(max(exponent, 1) << 52, np.float64)
            high, low = two_sum(high, low, lower * 2.0**-52 * power)
            high, low = two_sum(high, low, upper * 2.0**-26 * power)
    return high + low
