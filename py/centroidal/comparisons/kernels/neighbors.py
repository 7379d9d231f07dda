"""Neighbours among rows that are stored column by column, padded with infinity to whole vectors.

The searches need the rows sorted by their first column, which then bounds how far they look.
"""

import math

from centroidal.support.compiler.arrays import F64, I32, F64x2, I32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    lane,
    load,
    lowest_bit,
    mask_bits,
    splat,
)

# Fixed, so that sums over lanes have the same bits on every target.
WIDTH = 8


@inline
def _squared_from(columns: F64x2, row: int, first: int) -> Vector:
    """The squared distances from `row` to the rows from `first` on."""
    squared = splat(0.0, WIDTH)
    for column in range(columns.shape[0]):
        base = column * columns.shape[1]
        gap = load(columns, base + first, WIDTH) - at(columns, base + row)
        squared = squared + gap * gap
    return squared


@inline
def _keep_nearest(columns: F64x2, row: int, first: int, found: I32x2, squared: F64x2) -> None:
    last = found.shape[1] - 1
    offered = _squared_from(columns, row, first)
    nearer = mask_bits(offered < squared[row, last])
    while nearer:
        offset = lowest_bit(nearer)
        nearer &= nearer - 1
        value, place = lane(offered, offset), last
        if value >= squared[row, last]:
            continue
        while place > 0 and squared[row, place - 1] > value:
            squared[row, place], found[row, place] = squared[row, place - 1], found[row, place - 1]
            place -= 1
        squared[row, place], found[row, place] = value, first + offset


@kernel
def find_neighbors(columns: F64x2, start: int, stop: int, found: I32x2, squared: F64x2) -> None:
    """Each row's nearest rows, itself first, and their squared distances."""
    last = found.shape[1] - 1
    for row in range(start, stop):
        for place in range(last + 1):
            squared[row, place] = math.inf
        right = row - row % WIDTH
        left = right - WIDTH
        while left >= 0 or right < columns.shape[1]:
            if right < columns.shape[1]:
                _keep_nearest(columns, row, right, found, squared)
                gap = at(columns, right + WIDTH - 1) - at(columns, row)
                right = right + WIDTH if gap * gap <= squared[row, last] else columns.shape[1]
            if left >= 0:
                _keep_nearest(columns, row, left, found, squared)
                gap = at(columns, row) - at(columns, left)
                left = left - WIDTH if gap * gap <= squared[row, last] else -1


@inline
def _root(parents: I32, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def link_within(columns: F64x2, start: int, stop: int, squared_radius: float, parents: I32) -> None:
    """Join the tree of each row to those of the later rows within the radius."""
    for row in range(start, stop):
        root = _root(parents, row)
        for first in range(row - row % WIDTH, columns.shape[1], WIDTH):
            close = mask_bits(_squared_from(columns, row, first) <= squared_radius)
            close &= mask_bits(load(parents, first, WIDTH) != root)
            while close:
                other = first + lowest_bit(close)
                close &= close - 1
                other_root = _root(parents, other)
                parents[max(root, other_root)] = root = min(root, other_root)
                parents[other] = root
            gap = at(columns, first + WIDTH - 1) - at(columns, row)
            if gap * gap > squared_radius:
                break


@inline
def _cheapest_partner(
    columns: F64x2, sizes: F64, count: int, slot: int, earlier: int
) -> tuple[int, float]:
    """By Ward's cost. The `earlier` link of the chain wins a tie, so that the chain ends."""
    partner, least, earlier_cost = -1, math.inf, math.inf
    for first in range(0, count, WIDTH):
        others = load(sizes, first, WIDTH)
        costs = _squared_from(columns, slot, first) * (
            others * sizes[slot] / (others + sizes[slot])
        )
        if first <= earlier < first + WIDTH:
            earlier_cost = lane(costs, earlier - first)
        cheaper = mask_bits(costs < least)
        while cheaper:
            offset = lowest_bit(cheaper)
            cheaper &= cheaper - 1
            if first + offset != slot and lane(costs, offset) < least:
                partner, least = first + offset, lane(costs, offset)
    return (earlier if earlier_cost <= least else partner), least


@kernel
def merge_by_ward(
    columns: F64x2, sizes: F64, rows: I32, count: int, goal: int, parents: I32, costs: F64
) -> None:
    """Merge mutual nearest neighbours until `goal` of the first `count` slots are left.

    Each slot holds a cluster's mean, its size and the row that names it. A cluster that is
    absorbed leaves, under its row, the row of its absorber and the cost of the merge.
    """
    slot, earlier = 0, -1
    while count > goal:
        partner, cost = _cheapest_partner(columns, sizes, count, slot, earlier)
        if partner != earlier:
            slot, earlier = partner, slot
            continue
        kept, freed = min(slot, partner), max(slot, partner)
        parents[rows[freed]], costs[rows[freed]] = rows[kept], cost
        sizes[kept] += sizes[freed]
        count -= 1
        for column in range(columns.shape[0]):
            gap = columns[column, freed] - columns[column, kept]
            columns[column, kept] += gap * (sizes[freed] / sizes[kept])
            columns[column, freed] = columns[column, count]
            columns[column, count] = math.inf
        sizes[freed], rows[freed] = sizes[count], rows[count]
        slot, earlier = kept, -1
