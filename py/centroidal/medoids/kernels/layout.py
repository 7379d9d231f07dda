"""Lays customers out in blocks, and bounds the costs within each, so that most can be skipped."""

import numpy as np

from centroidal.rows.kernels.costs import (
    ARC,
    BLOCK,
    TABLE,
    TAXICAB,
    Costs,
    block_costs,
    block_count,
)
from centroidal.support.compiler.arrays import I32, U64, F64x2, F64x3, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    put,
    reinterpret,
    root,
    smallest,
    splat,
)


@inline
def group_floors(costs: Costs, site: int, group: int) -> Vector:
    """For each block of a group, at most its least cost. Rounding is monotonic, so keeps that."""
    d = costs.low.shape[1]
    if costs.kind == TABLE:
        return load(costs.low, (site * d + group) * BLOCK, BLOCK)
    sums = splat(0.0, BLOCK)
    for j in range(d):
        place, value = (group * d + j) * BLOCK, at(costs.sites, site * d + j)
        gap = maximum(load(costs.low, place, BLOCK) - value, value - load(costs.high, place, BLOCK))
        gap = maximum(gap, 0.0)
        sums += gap if costs.kind == TAXICAB else gap * gap
    if costs.kind == TAXICAB:
        return sums * sums if costs.squared else sums
    # An arc is no shorter than its chord.
    chords = root(sums)
    if costs.kind == ARC and costs.squared:
        return chords * chords
    return sums if costs.squared else chords


@inline
def block_floor(costs: Costs, site: int, block: int) -> float:
    """A little under one lane of `group_floors`."""
    d, group, offset = costs.low.shape[1], block >> 4, block & (BLOCK - 1)
    if costs.kind == TABLE:
        return at(costs.low, site * d * BLOCK + block)
    total = 0.0
    for j in range(d):
        place, value = (group * d + j) * BLOCK + offset, at(costs.sites, site * d + j)
        gap = max(at(costs.low, place) - value, value - at(costs.high, place), 0.0)
        total += gap * gap
    # No distance here is shorter than the straight one.
    return (total if costs.squared else np.sqrt(total)) * (1 - 1e-14)


@kernel
def fill_floors(table: F64x2, floors: F64x3) -> None:
    """The least cost in each block of each row."""
    width = table.shape[1]
    for site in range(len(table)):
        for block in range(width >> 4):
            least = smallest(load(table, site * width + block * BLOCK, BLOCK))
            put(floors, site * floors.shape[1] * BLOCK + block, least)


@kernel
def find_homes(costs: Costs, start: int, stop: int, homes: I32) -> None:
    """The customer that each site from `start` to `stop` serves at least cost."""
    blocks = block_count(costs)
    for site in range(start, stop):
        least = np.inf
        for group in range((blocks + BLOCK - 1) >> 4):
            near = mask_bits(group_floors(costs, site, group) < least)
            while near:
                block = group * BLOCK + lowest_bit(near)
                near &= near - 1
                if block < blocks:
                    found = block_costs(costs, site, block)
                    if smallest(found) < least:
                        least = smallest(found)
                        homes[site] = block * BLOCK + lowest_bit(mask_bits(found == least))


@kernel
def fingerprint(matrix: Realx2, of_rows: U64, of_columns: U64) -> None:
    """Add up a hash of each row and of each column, which does not depend on their order."""
    for i in range(matrix.shape[0]):
        total = np.uint64(0)
        for j in range(matrix.shape[1]):
            bits = reinterpret(np.float64(matrix[i, j]) + 0.0, np.uint64)
            bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            bits ^= bits >> np.uint64(29)
            total += bits
            of_columns[j] += bits
        of_rows[i] = total


@kernel
def copy_table(matrix: Realx2, rows: I32, places: I32, table: F64x2) -> None:
    """`table[places[j], i] = matrix[rows[i], j]`, for whole blocks of rows."""
    m = matrix.shape[1]
    for block in range(len(rows) >> 4):
        for j in range(m):
            for i in range(BLOCK):
                row = block * BLOCK + i
                put(table, at(places, j) * len(rows) + row, at(matrix, at(rows, row) * m + j))


@inline
def _widest_column(points: F64x2, order: I32, start: int, stop: int) -> int:
    d, widest, chosen = points.shape[1], -1.0, 0
    for j in range(d):
        low, high = np.inf, -np.inf
        for i in range(start, stop):
            value = at(points, at(order, i) * d + j)
            low, high = min(low, value), max(high, value)
        if high - low > widest:
            widest, chosen = high - low, j
    return chosen


@kernel
def halve_spans(points: F64x2, order: I32, half: int) -> None:
    """One level of a k-d tree: split each span of `2 * half` rows on its widest column."""
    n, start = len(order), 0
    while start + half < n:
        low, middle, high = start, start + half, min(start + 2 * half, n) - 1
        column = _widest_column(points, order, low, high + 1)
        while low < high:
            pivot, left, right = points[order[middle], column], low, high
            while left <= right:
                while points[order[left], column] < pivot:
                    left += 1
                while points[order[right], column] > pivot:
                    right -= 1
                if left <= right:
                    order[left], order[right] = order[right], order[left]
                    left, right = left + 1, right - 1
            low = left if right < middle else low
            high = right if middle < left else high
        start += 2 * half
