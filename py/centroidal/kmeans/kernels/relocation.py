"""Hartigan's moves for sparse rows."""

import math
from typing import NamedTuple

from centroidal.rows.kernels.sparse import WIDTH, Entries, row_products
from centroidal.support.compiler.arrays import F64, I32, F64x2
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
    root,
)


class SparseClusters(NamedTuple):
    """Padding has `penalties` of infinity, which keeps rows out of it."""

    sums: F64x2  # a panel of each cluster's weighted sum
    squares: F64  # the squared length of each sum
    weights: F64
    penalties: F64
    sizes: I32
    products: F64  # of one row with each sum


@inline
def _saving(squares: Vector, weights: Vector, is_spherical: bool) -> Vector:
    """What clusters take off the inertia."""
    return root(maximum(squares, 0.0)) if is_spherical else squares / maximum(weights, 1e-300)


@inline
def _shift(rows: Entries, row: int, weight: float, clusters: SparseClusters, label: int) -> None:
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
    is_spherical: bool,
    clusters: SparseClusters,
    labels: I32,
) -> int:
    """Hartigan's rule: take each visited row out, and put it where it lowers the inertia most.

    A row leaves its cluster even at a loss of up to its `slack`. Returns how many moved.
    """
    n_moved = 0
    for visit in range(len(visits)):
        row = at(visits, visit)
        old, weight, own_square = at(labels, row), at(weights, row), 0.0
        if at(clusters.sizes, old) == 1:
            continue
        _shift(rows, row, -weight, clusters, old)
        put(clusters.penalties, old, at(slack, visit))
        for entry in range(at(rows.starts, row), at(rows.starts, row + 1)):
            own_square += at(rows.values, entry) * at(rows.values, entry)
        new, best = old, -math.inf
        row_products(rows, row, clusters.sums, clusters.products, 0)
        for first in range(0, len(clusters.penalties), WIDTH):
            squares, sizes = (
                load(clusters.squares, first, WIDTH),
                load(clusters.weights, first, WIDTH),
            )
            added = (load(clusters.products, first, WIDTH) * 2.0 + own_square * weight) * weight
            gains = _saving(squares + added, sizes + weight, is_spherical) - _saving(
                squares, sizes, is_spherical
            )
            gains -= load(clusters.penalties, first, WIDTH)
            if largest(gains) > best:
                best = largest(gains)
                new = first + lowest_bit(mask_bits(gains == best))
        put(clusters.penalties, old, 0.0)
        _shift(rows, row, weight, clusters, new)
        put(labels, row, new)
        n_moved += new != old
    return n_moved
