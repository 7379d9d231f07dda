"""Nearest centres in a few columns: rows in compact blocks, each tested against few centres.

A centre is dropped for a block if the whole of its box is nearer to another (Kanungo et al., 2002).
Rows are held in float32 from the middle of their box, so rounding is relative to its size.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.kernels.codes import FAR, FLOOR, ROUNDING
from centroidal.rows.kernels.distances import squared_distance
from centroidal.rows.kernels.sums import Moves
from centroidal.support.compiler.arrays import F64, I32, I64, F32x2, F32x3, F64x2, I32x2, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    HALF_LANES,
    LANES,
    absolute,
    at,
    convert,
    fma,
    gather,
    largest,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    put,
    reinterpret,
    rolled,
    smallest,
    splat,
    store,
    store_where,
)

BLOCK = 64  # rows
STRIDE = 2 * HALF_LANES  # centres tested at once
_GROUP = 4 * LANES if LANES == 16 else 2 * LANES  # rows scored at once, within the registers
_NO_KEY = 0x7F7FFFFF  # the largest float32


class Boxes(NamedTuple):
    order: I32  # the row in each slot; the last block is filled up with its last row
    offsets: F32x3  # (blocks, d, BLOCK), scaled
    middles: F64x2
    reaches: F64x2  # half of each side of the box
    labels: I32  # by slot
    owners: I32  # the label that a whole block has, or -1
    scale: float


class Aim(NamedTuple):
    centers: F64x2
    columns: F64x2  # the same transposed, with NaN up to a multiple of `STRIDE`


class BoxScratch(NamedTuple):
    squared: F64  # from a box's middle to each centre
    survivors: I32
    offsets: F32x2  # (k, d), of the survivors
    n_distances: I64


@kernel
def order_rows(
    points: Realx2, low: F64, density: F64, curve: I32x2, cells: I32, starts: I32, order: I32
) -> None:
    """Sort rows by the cell of a grid. `curve[f, i]` is what step i of column f adds to a cell."""
    n, d = points.shape
    last = curve.shape[1] - 1.0
    for row in range(n):
        cell = 0
        for f in range(d):
            rolled()
            step = (at(points, row * d + f) - at(low, f)) * at(density, f)
            step = step if step > 0 else 0.0
            cell += at(curve, f * curve.shape[1] + np.int32(step if step < last else last))
        put(cells, row, cell)
        put(starts, cell, at(starts, cell) + 1)
    passed = 0
    for cell in range(len(starts)):
        size = at(starts, cell)
        put(starts, cell, passed)
        passed += size
    for row in range(n):
        slot = at(starts, at(cells, row))
        put(starts, at(cells, row), slot + 1)
        put(order, slot, row)


@kernel
def fill_blocks(points: Realx2, blocks: Boxes, column: F64) -> None:
    n, d = points.shape
    for slot in range(n, len(blocks.order)):
        put(blocks.order, slot, at(blocks.order, n - 1))
    for block in range(len(blocks.owners)):
        for f in range(d):
            low, high = splat(math.inf, STRIDE), splat(-math.inf, STRIDE)
            for i in range(0, BLOCK, STRIDE):
                places = load(blocks.order, block * BLOCK + i, STRIDE) * d + f
                values = convert(gather(points, places), np.float64)
                store(column, i, values)
                low, high = minimum(low, values), maximum(high, values)
            least, greatest = smallest(low), largest(high)
            middle = (least + greatest) / 2
            put(blocks.middles, block * d + f, middle)
            put(blocks.reaches, block * d + f, max(greatest - middle, middle - least))
            for i in range(0, BLOCK, STRIDE):
                scaled = (load(column, i, STRIDE) - middle) * blocks.scale
                store(blocks.offsets, (block * d + f) * BLOCK + i, scaled)


@inline
def _survivors(
    blocks: Boxes, block: int, columns: F64x2, area: float, scratch: BoxScratch, d: int
) -> int:
    """List the centres that may be nearest somewhere in a box, whose squared reach is `area`."""
    size = columns.shape[1]
    nearest = splat(math.inf, STRIDE)
    for j in range(0, size, STRIDE):
        rolled()
        squared = splat(0.0, STRIDE)
        for f in range(d):
            rolled()
            gaps = load(columns, f * size + j, STRIDE) - at(blocks.middles, block * d + f)
            squared = fma(gaps, gaps, squared)
        store(scratch.squared, j, squared)
        nearest = minimum(nearest, squared)
    least, pivot, count = smallest(nearest), 0, 0
    for j in range(0, size, STRIDE):
        rolled()
        found = mask_bits(load(scratch.squared, j, STRIDE) <= least)
        pivot = j + lowest_bit(found) if found else pivot
    # The margin is far above float64 rounding, here and in the distances that decide.
    limit = (least + area * 1e-12) * (0.5 + 1e-12) + 1e-300
    for j in range(0, size, STRIDE):
        rolled()
        allowed = splat(limit, STRIDE)
        for f in range(d):
            rolled()
            gaps = absolute(load(columns, f * size + j, STRIDE) - at(columns, f * size + pivot))
            allowed = fma(gaps, at(blocks.reaches, block * d + f) * (1 + 1e-12), allowed)
        alive = mask_bits(load(scratch.squared, j, STRIDE) * 0.5 <= allowed)
        while alive:
            put(scratch.survivors, count, j + lowest_bit(alive))
            alive &= alive - 1
            count += 1
    return count


@inline
def _settle(points: Realx2, row: int, centers: F64x2, survivors: I32, count: int) -> int:
    best, label = math.inf, 0
    for i in range(count):
        rolled()
        squared = squared_distance(points, row, centers, at(survivors, i))
        if squared < best:
            best, label = squared, at(survivors, i)
    return label


@inline
def _assign_blocks(
    points: Realx2, blocks: Boxes, aim: Aim, scratch: BoxScratch, moves: Moves, d: int
) -> int:
    n, centers, survivors = len(points), aim.centers, scratch.survivors
    mask, n_moves, n_distances = 1, 0, 0
    while mask < len(centers) - 1:
        mask = 2 * mask + 1
    growth = 1 + ROUNDING * (2 + d / 4) + mask * 2.0**-21
    for block in range(len(blocks.owners)):
        area = 0.0
        for f in range(d):
            rolled()
            area += at(blocks.reaches, block * d + f) ** 2
        count = _survivors(blocks, block, aim.columns, area, scratch, d)
        owner = at(survivors, 0) if count == 1 else -1
        if owner >= 0 and owner == at(blocks.owners, block):
            continue
        put(blocks.owners, block, owner)
        n_distances += count * min(BLOCK, n - block * BLOCK)
        margin = area * blocks.scale * blocks.scale * ROUNDING + FLOOR
        for i in range(count):
            rolled()
            for f in range(d):
                rolled()
                offset = at(centers, at(survivors, i) * d + f) - at(blocks.middles, block * d + f)
                put(scratch.offsets, i * d + f, offset * blocks.scale)
        for start in range(block * BLOCK, min(block * BLOCK + BLOCK, n), _GROUP):
            best = second = splat(np.int32(_NO_KEY), _GROUP)
            place = block * BLOCK * (d - 1) + start
            for i in range(count):
                rolled()
                squared = splat(np.float32(0), _GROUP)
                for f in range(d):
                    rolled()
                    values = load(blocks.offsets, place + f * BLOCK, _GROUP)
                    gaps = values - at(scratch.offsets, i * d + f)
                    squared = fma(gaps, gaps, squared)
                # Floats from zero up order as their bits do, so the least key names its centre.
                key = (reinterpret(squared, np.int32) & ~mask) | at(survivors, i)
                best, second = minimum(best, key), minimum(second, maximum(best, key))
            upper, winners = reinterpret(best, np.float32) * growth + margin, best & mask
            unsure = mask_bits(minimum(reinterpret(second, np.float32), FAR * FAR) <= upper)
            old = load(blocks.labels, start, _GROUP)
            if not unsure | mask_bits(winners != old):
                continue
            store(blocks.labels, start, winners)
            while unsure:
                slot = start + lowest_bit(unsure)
                unsure &= unsure - 1
                label = _settle(points, at(blocks.order, slot), centers, survivors, count)
                put(blocks.labels, slot, label)
            switched = mask_bits(load(blocks.labels, start, _GROUP) != old)
            switched &= (1 << (n - start)) - 1 if n - start < _GROUP else -1
            store_where(moves.rows, n_moves, load(blocks.order, start, _GROUP), switched)
            n_moves += store_where(
                moves.labels, n_moves, load(blocks.labels, start, _GROUP), switched
            )
    scratch.n_distances[0] = n_distances
    return n_moves


@kernel
def assign_blocks(
    points: Realx2, blocks: Boxes, aim: Aim, scratch: BoxScratch, moves: Moves
) -> int:
    """List the rows that switch, and return how many."""
    # A constant lets the compiler drop the loops over columns.
    if points.shape[1] == 2:
        return _assign_blocks(points, blocks, aim, scratch, moves, 2)
    if points.shape[1] == 3:
        return _assign_blocks(points, blocks, aim, scratch, moves, 3)
    return _assign_blocks(points, blocks, aim, scratch, moves, points.shape[1])
