"""Passes over rows that store only their non-zero values."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.kernels.sums import Grid, two_sum
from centroidal.support.compiler.arrays import F64, I32, F64x2, I64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    largest,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    put,
    reinterpret,
    root,
    splat,
    store,
)

# A panel is a matrix with one column for each centre, padded to a multiple of this.
WIDTH = 8


class Entries(NamedTuple):
    starts: I32  # (rows + 1,) where each row's entries begin
    columns: I32  # rising within a row
    values: F64


class Clusters(NamedTuple):
    """Padding has a `toll` of infinity, which keeps rows out of it."""

    sums: F64x2  # a panel of each cluster's weighted sum
    squares: F64  # the squared length of each sum
    weights: F64
    toll: F64
    sizes: I32


@inline
def _products(rows: Entries, row: int, panel: F64x2, first: int) -> Vector:
    total = splat(0.0, WIDTH)
    for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
        line = load(panel, at(rows.columns, entry) * panel.shape[1] + first, WIDTH)
        total += line * at(rows.values, entry)
    return total


@kernel
def sparse_product(rows: Entries, low: int, panel: F64x2, out: F64x2) -> None:
    """The rows from `low` on, times `panel`."""
    for index in range(len(out)):
        for first in range(0, panel.shape[1], WIDTH):
            store(out, index * panel.shape[1] + first, _products(rows, low + index, panel, first))


@kernel
def sparse_squares(
    rows: Entries, picked: I32, labels: I32, centers: F64x2, lengths: F64x2, out: F64
) -> None:
    """Squared distances from the `picked` rows to centres `labels`, free of cancellation.

    `lengths` (k, 2) keeps each centre's squared length as two floats, and starts as NaN.
    """
    d = centers.shape[1]
    for index in range(len(out)):
        row, label = at(picked, index), at(labels, index)
        if math.isnan(lengths[label, 0]):
            high = low = 0.0
            for column in range(d):
                own = at(centers, label * d + column)
                high, low = two_sum(high, low, own * own)
            lengths[label, 0], lengths[label, 1] = high, low
        high, low, shared = lengths[label, 0], lengths[label, 1], 0.0
        for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
            own = at(centers, label * d + at(rows.columns, entry))
            high, low = two_sum(high, low, -(own * own))
            shared += (at(rows.values, entry) - own) * (at(rows.values, entry) - own)
        put(out, index, shared + max(high + low, 0.0))


@inline
def _add(value: float, cutters: F64, sums: I64x2, place: int, step: int) -> None:
    for limb in range(len(cutters)):
        rounded = abs(value) + at(cutters, limb)
        units = reinterpret(rounded, np.int64) - reinterpret(at(cutters, limb), np.int64)
        put(
            sums,
            place + limb * step,
            at(sums, place + limb * step) + (units if value > 0 else -units),
        )
        value -= math.copysign(1.0, value) * (rounded - at(cutters, limb))


@kernel
def sparse_sums(
    rows: Entries, weights: F64, old: I32, new: I32, d: int, grid: Grid, sums: I64x2
) -> None:
    """Shift the rows whose label changed between the exact sums of `kernels.sums`; -1 is none."""
    size = sums.shape[1]
    for row in range(len(new)):
        if at(old, row) == at(new, row):
            continue
        for side in range(at(old, row) < 0, 2):
            base, sign = (at(new, row) if side else at(old, row)) * size, 2 * side - 1
            weight = sign * at(weights, row)
            for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
                value = at(rows.values, entry) * weight
                _add(value, grid.for_values, sums, base + at(rows.columns, entry), d)
            _add(weight, grid.for_weights, sums, base + d * len(grid.for_values), 1)
            put(sums, base + size - 1, at(sums, base + size - 1) + sign)


@inline
def _worth(squares: Vector, weights: Vector, is_cosine: bool) -> Vector:
    """What clusters take off the inertia."""
    return root(maximum(squares, 0.0)) if is_cosine else squares / maximum(weights, 1e-300)


@inline
def _shift(rows: Entries, row: int, weight: float, clusters: Clusters, label: int) -> None:
    for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
        place = at(rows.columns, entry) * clusters.sums.shape[1] + label
        before = at(clusters.sums, place)
        after = before + weight * at(rows.values, entry)
        put(clusters.sums, place, after)
        clusters.squares[label] += (after - before) * (after + before)
    clusters.weights[label] += weight
    clusters.sizes[label] += 1 if weight > 0 else -1


@kernel
def relocate_rows(
    rows: Entries,
    weights: F64,
    visits: I32,
    slack: F64,
    is_cosine: bool,
    clusters: Clusters,
    labels: I32,
) -> int:
    """Hartigan's rule: take each visited row out, and put it where it lowers the inertia most.

    A row leaves its cluster even at a loss of up to its `slack`. Returns how many moved.
    """
    n_moved = 0
    for visit in range(len(visits)):
        row = at(visits, visit)
        old, weight, own_square = at(labels, row), at(weights, row), 0.0
        if old >= 0:
            if at(clusters.sizes, old) == 1:
                continue
            _shift(rows, row, -weight, clusters, old)
            put(clusters.toll, old, at(slack, visit))
        for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
            own_square += at(rows.values, entry) * at(rows.values, entry)
        new, best = max(old, 0), -math.inf
        for first in range(0, len(clusters.toll), WIDTH):
            squares, sizes = (
                load(clusters.squares, first, WIDTH),
                load(clusters.weights, first, WIDTH),
            )
            added = (
                _products(rows, row, clusters.sums, first) * 2.0 + own_square * weight
            ) * weight
            gains = _worth(squares + added, sizes + weight, is_cosine) - _worth(
                squares, sizes, is_cosine
            )
            gains -= load(clusters.toll, first, WIDTH)
            if largest(gains) > best:
                best = largest(gains)
                new = first + lowest_bit(mask_bits(gains == best))
        if old >= 0:
            put(clusters.toll, old, 0.0)
        _shift(rows, row, weight, clusters, new)
        put(labels, row, new)
        n_moved += new != old
    return n_moved
