"""Sums of distances between clusters. A pair from two clusters is measured once, for both rows."""

from typing import NamedTuple

from centroidal.rows.kernels.costs import BLOCK, STRAIGHT, Costs, block_costs
from centroidal.support.compiler.arrays import F64, I32, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    HALF_LANES,
    Vector,
    at,
    load,
    mask_bits,
    root,
    select,
    splat,
    store,
    total,
)

ROWS_AT_ONCE = 4
_WIDTH = 2 * HALF_LANES
# A square below this share of the squared lengths has lost too many digits to cancellation.
_CANCELLED = 2.0**-16


class SortedClusters(NamedTuple):
    """Rows sorted by cluster, each cluster filled up to whole blocks. Sites are the same rows."""

    costs: Costs
    norms: F64  # each row's squared length
    starts: I32  # (k + 1,) each cluster's first block
    weights: F64  # (k,)


@inline
def _distances(clusters: SortedClusters, row: int, place: int, products: Vector) -> Vector:
    costs = clusters.costs
    lengths = load(clusters.norms, place, _WIDTH) + at(clusters.norms, row)
    squares = lengths - (products + products)
    cancelled = squares < lengths * _CANCELLED
    if mask_bits(cancelled):
        d, direct = costs.sites.shape[1], splat(0.0, _WIDTH)
        first = (place >> 4) * d * BLOCK + (place & (BLOCK - 1))
        for j in range(d):
            gap = load(costs.columns, first + j * BLOCK, _WIDTH) - at(costs.sites, row * d + j)
            direct += gap * gap
        squares = select(cancelled, direct, squares)
    return squares if costs.squared else root(squares)


@inline
def _add(sums: F64x2, place: int, vector: Vector) -> None:
    store(sums, place, load(sums, place, _WIDTH) + vector)


@inline
def _by_products(
    clusters: SortedClusters, start: int, block: int, row_sums: F64x2, column_sums: F64
) -> None:
    points, weights, d = clusters.costs.sites, clusters.costs.weights, clusters.costs.sites.shape[1]
    for part in range(BLOCK // _WIDTH):
        offset = part * _WIDTH
        place = block * BLOCK + offset
        column_weights, sums = load(weights, place, _WIDTH), load(column_sums, place, _WIDTH)
        for batch in range(len(row_sums) >> 2):
            i = batch * ROWS_AT_ONCE
            row = start + i
            first = second = third = fourth = splat(0.0, _WIDTH)
            for j in range(d):
                column = load(clusters.costs.columns, (block * d + j) * BLOCK + offset, _WIDTH)
                first += column * at(points, row * d + j)
                second += column * at(points, (row + 1) * d + j)
                third += column * at(points, (row + 2) * d + j)
                fourth += column * at(points, (row + 3) * d + j)
            for step in range(ROWS_AT_ONCE):
                found = _distances(clusters, row + step, place, first)
                _add(row_sums, (i + step) * BLOCK + offset, found * column_weights)
                sums += found * at(weights, row + step)
                first, second, third = second, third, fourth
        store(column_sums, place, sums)


@inline
def _directly(costs: Costs, start: int, block: int, row_sums: F64x2, column_sums: F64) -> None:
    weights, sums = load(costs.weights, block * BLOCK, BLOCK), splat(0.0, BLOCK)
    for i in range(len(row_sums)):
        found = block_costs(costs, start + i, block)
        store(row_sums, i * BLOCK, load(row_sums, i * BLOCK, BLOCK) + found * weights)
        sums += found * at(costs.weights, start + i)
    store(column_sums, block * BLOCK, sums)


@kernel
def sum_distances(
    clusters: SortedClusters,
    cluster: int,
    start: int,
    row_sums: F64x2,
    own: F64,
    other: F64,
    column_sums: F64,
) -> None:
    """Measure `len(row_sums)` rows of `cluster`, from `start` on, against it and all later ones.

    Those rows get the weighted sum over their `own` cluster, and `other` falls to their least mean
    over a later one. Later rows get their sum over these rows. Both kinds of sums start at zero.
    """
    for target in range(cluster, len(clusters.weights)):
        for block in range(clusters.starts[target], clusters.starts[target + 1]):
            if clusters.costs.kind == STRAIGHT:
                _by_products(clusters, start, block, row_sums, column_sums)
            else:
                _directly(clusters.costs, start, block, row_sums, column_sums)
        for i in range(len(row_sums)):
            summed = total(load(row_sums, i * BLOCK, BLOCK))
            store(row_sums, i * BLOCK, splat(0.0, BLOCK))
            if target == cluster:
                own[start + i] = summed
            else:
                other[start + i] = min(other[start + i], summed / clusters.weights[target])


@kernel
def square_lengths(costs: Costs, norms: F64) -> None:
    d = costs.columns.shape[1]
    for block in range(len(costs.columns)):
        squares = splat(0.0, BLOCK)
        for j in range(d):
            column = load(costs.columns, (block * d + j) * BLOCK, BLOCK)
            squares += column * column
        store(norms, block * BLOCK, squares)
