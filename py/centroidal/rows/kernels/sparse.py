"""Passes over rows that store only their non-zero values."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.kernels.sums import SumGrid, two_sum
from centroidal.support.compiler.arrays import F64, I32, F64x2, I64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    count_bits,
    load,
    lowest_bit,
    mask_bits,
    minimum,
    prefetch,
    put,
    reinterpret,
    smallest,
    splat,
    store,
    total,
)

# A panel is a matrix with one column for each centre, padded to a multiple of this.
WIDTH = 8
_TWO, _THREE, _FOUR = 2 * WIDTH, 3 * WIDTH, 4 * WIDTH
_PANEL_TILE = 64
_LOOK_AHEAD = 48  # entries: a large panel lies beyond the nearest caches


class Entries(NamedTuple):
    starts: I32  # (rows + 1,) where each row's entries begin
    columns: I32  # rising within a row
    values: F64


@inline
def _products(
    rows: Entries, row: int, panel: F64x2, first: int, count: int, sums: Vector
) -> Vector:
    """With `count` columns of the panel from `first` on. `sums` has as many zeros."""
    for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
        ahead = at(rows.columns, min(entry + _LOOK_AHEAD, len(rows.columns) - 1))
        for part in range(0, count, WIDTH):
            prefetch(panel, ahead * panel.shape[1] + first + part)
        line = load(panel, at(rows.columns, entry) * panel.shape[1] + first, sums)
        sums += line * at(rows.values, entry)
    return sums


@inline
def row_products(rows: Entries, row: int, panel: F64x2, out: F64, start: int) -> None:
    """Several vectors at a time, because each sum must wait for the one before."""
    first, width = 0, panel.shape[1]
    while width - first > 3 * WIDTH:
        store(out, start + first, _products(rows, row, panel, first, _FOUR, splat(0.0, _FOUR)))
        first += _FOUR
    if width - first == _THREE:
        store(out, start + first, _products(rows, row, panel, first, _THREE, splat(0.0, _THREE)))
    elif width - first == _TWO:
        store(out, start + first, _products(rows, row, panel, first, _TWO, splat(0.0, _TWO)))
    elif width > first:
        store(out, start + first, _products(rows, row, panel, first, WIDTH, splat(0.0, WIDTH)))


@kernel
def sparse_product(rows: Entries, low: int, panel: F64x2, out: F64x2) -> None:
    """The rows from `low` on, times `panel`."""
    for index in range(len(out)):
        row_products(rows, low + index, panel, out, index * panel.shape[1])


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
def _add_square(sums: F64, column: int, d: int, value: float) -> None:
    """`sums` (16,) holds the eight running sums of the dense kernels, then the last columns."""
    place = (column & 7) + 8 * (column >= d & -8)
    put(sums, place, at(sums, place) + value * value)


@inline
def _take_total(sums: F64) -> float:
    """Adds up as the dense kernels do, so that sparse rows get the same bits. Clears `sums`."""
    result = total(load(sums, 0, 8))
    for place in range(8, 16):
        result += at(sums, place)
    store(sums, 0, splat(0.0, 16))
    return result


@kernel
def scale_sparse_to_unit(rows: Entries, d: int, sums: F64, units: F64) -> None:
    for row in range(len(rows.starts) - 1):
        first, last, peak = at(rows.starts, row), at(rows.starts, row + 1), 0.0
        for entry in range(first, last):
            peak = max(peak, abs(at(rows.values, entry)))
        factor = 1 / peak if peak > 1e-300 else 0.0
        for entry in range(first, last):
            _add_square(sums, at(rows.columns, entry), d, at(rows.values, entry) * factor)
        squared = _take_total(sums)
        factor = factor / math.sqrt(squared) if squared else 0.0
        for entry in range(first, last):
            put(units, entry, at(rows.values, entry) * factor)


@inline
def _direct(rows: Entries, row: int, centers: Entries, center: int, d: int, sums: F64) -> float:
    """The dense kernels' squared distance, from the columns in which either has a value."""
    own, own_end = at(rows.starts, row), at(rows.starts, row + 1)
    other, other_end = at(centers.starts, center), at(centers.starts, center + 1)
    while own < own_end or other < other_end:
        left = at(rows.columns, own) if own < own_end else d
        right = at(centers.columns, other) if other < other_end else d
        gap = at(rows.values, own) if left <= right else 0.0
        gap -= at(centers.values, other) if right <= left else 0.0
        _add_square(sums, min(left, right), d, gap)
        own, other = own + (left <= right), other + (right <= left)
    return _take_total(sums)


@kernel
def direct_squares(
    rows: Entries, labels: I32, centers: Entries, d: int, sums: F64, out: F64
) -> None:
    for row in range(len(out)):
        put(out, row, _direct(rows, row, centers, at(labels, row), d, sums))


@kernel
def label_sparse(
    rows: Entries,
    picked: I32,
    panel: F64x2,
    halves: F64,
    centers: Entries,
    scratch: F64,
    labels: I32,
) -> None:
    """Label the `picked` rows by products, and near ties directly, or as -1 without `centers`.

    `halves` is half of each centre's squared length, and infinite in the padding. `scratch` has 16
    zeros, and then room for a score for each.
    """
    d, width = panel.shape
    error = (d + 64) * 2.0**-51  # covers the rounding of the products and of the direct distance
    for index in range(len(picked)):
        row, square, least = at(picked, index), 0.0, splat(math.inf, WIDTH)
        for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
            square += at(rows.values, entry) * at(rows.values, entry)
        row_products(rows, row, panel, scratch, 16)
        for first in range(0, width, WIDTH):
            half, products = load(halves, first, WIDTH), load(scratch, 16 + first, WIDTH)
            least = minimum(least, half * (1 + error) - products)
            store(scratch, 16 + first, half * (1 - error) - products)
        limit, label, n_rivals = smallest(least) + error * square, -1, 0
        for first in range(0, width, WIDTH):
            rivals = mask_bits(load(scratch, 16 + first, WIDTH) <= limit)
            n_rivals += count_bits(rivals)
            label = first + lowest_bit(rivals) if rivals else label
        if n_rivals > 1:
            label, best = -1, math.inf
            for center in range(len(centers.starts) - 1):
                if at(scratch, 16 + center) <= limit:
                    squared = _direct(rows, row, centers, center, d, scratch)
                    if squared < best:
                        label, best = center, squared
        put(labels, row, label)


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
    rows: Entries, weights: F64, moved: I32, signs: F64, d: int, grid: SumGrid, sums: I64x2
) -> None:
    """Add the `moved` rows to one cluster's exact sums, as in `kernels.sums`, or take them out."""
    for index in range(len(moved)):
        row, sign = at(moved, index), at(signs, index)
        weight, ahead = (
            sign * at(weights, row),
            at(rows.starts, at(moved, min(index + 4, len(moved) - 1))),
        )
        prefetch(rows.columns, ahead)
        for line in range(0, 24, 8):
            prefetch(rows.values, ahead + line)
        for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
            _add(at(rows.values, entry) * weight, grid.for_values, sums, at(rows.columns, entry), d)
        _add(weight, grid.for_weights, sums, d * len(grid.for_values), 1)
        put(sums, sums.size - 1, at(sums, sums.size - 1) + int(sign))


@kernel
def fill_panel(centers: F64x2, start: int, stop: int, panel: F64x2, squares: F64) -> None:
    """Turn some columns of the centres into lines of the panel, and add their squares up."""
    (k, d), width = centers.shape, panel.shape[1]
    for tile in range(start, stop, _PANEL_TILE):
        end = min(tile + _PANEL_TILE, stop)
        for j in range(k):
            for column in range(tile, end):
                put(panel, column * width + j, at(centers, j * d + column))
        for column in range(tile, end):
            for j in range(k, width):
                put(panel, column * width + j, 0.0)
            for first in range(0, width, WIDTH):
                line = load(panel, column * width + first, WIDTH)
                store(squares, first, load(squares, first, WIDTH) + line * line)
