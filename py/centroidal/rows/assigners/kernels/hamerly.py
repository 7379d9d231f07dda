"""Nearest centres of coded rows, skipping rows that no drift can have switched (Hamerly, 2010).

A row's two bounds are kept as their difference, its *slack*: how much further the runner-up is
than its own centre, at the least.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.kernels.codes import ROUNDING, product_error
from centroidal.rows.assigners.kernels.tiles import (
    EVEN,
    ROWS,
    Targets,
    Tile,
    least_squared,
    load_codes,
    pad_rows,
    score,
    score_limits,
    settle,
)
from centroidal.rows.kernels.distances import squared_distance
from centroidal.rows.kernels.sums import Moves
from centroidal.support.compiler.arrays import F32, I32, I64, F32x2, F64x2, I32x2, Storedx2
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import (
    LANES,
    at,
    gather,
    iota,
    load,
    lowest_bit,
    mask_bits,
    put,
    rolled,
    root,
    store,
    store_where,
)


class CodedRows(NamedTuple):
    codes: I32x2
    lengths: F32
    error: float
    slack: F32


class CodedCenters(NamedTuple):
    values: F64x2
    targets: Targets
    error: float
    scale: float
    decay: F32  # for each label, the most that a row's slack can have shrunk


class BoundScratch(NamedTuple):
    stale: I32  # rows to look at, with room for two more tiles
    n_stale: I64
    tile: Tile
    slack: F32x2  # (2, ROWS): a tile's slack, and the least distance to a centre past the limit


@kernel
def measure_decay(before: F64x2, after: F64x2, scale: float, decay: F32) -> None:
    """A row's own centre may have moved away, and the fastest other one closer."""
    fastest = next_fastest = 0.0
    leader = 0
    for j in range(len(decay)):
        drift = math.sqrt(squared_distance(before, j, after, j)) * scale * (1 + ROUNDING)
        put(decay, j, drift)
        if drift > fastest:
            fastest, next_fastest, leader = drift, fastest, j
        elif drift > next_fastest:
            next_fastest = drift
    for j in range(len(decay)):
        put(decay, j, at(decay, j) + (next_fastest if j == leader else fastest))


@kernel
def list_stale(slack: F32, labels: I32, decay: F32, stale: I32) -> int:
    """Shrink each row's slack, and list the rows that have none left."""
    count, whole = 0, len(labels) & -LANES
    for start in range(0, whole, LANES):
        left = load(slack, start, LANES) * (1 - ROUNDING)
        left -= gather(decay, load(labels, start, LANES))
        store(slack, start, left)
        due = ~mask_bits(left > 0)
        count += store_where(stale, count, iota(LANES) + start, due)
    for row in range(whole, len(labels)):
        rolled()
        put(slack, row, at(slack, row) * np.float32(1 - ROUNDING) - at(decay, at(labels, row)))
        put(stale, count, row)
        count += not at(slack, row) > 0
    return count


@kernel
def assign_coded(
    points: Storedx2,
    rows: CodedRows,
    labels: I32,
    centers: CodedCenters,
    scratch: BoundScratch,
    moves: Moves,
) -> int:
    """List the moves among the stale rows, renew their slack, and return the number of moves."""
    stale, tile, targets = scratch.stale, scratch.tile, centers.targets
    if at(labels, 0) < 0:
        n_stale = len(labels)
        for row in range(n_stale):
            put(stale, row, row)
    else:
        n_stale = list_stale(rows.slack, labels, centers.decay, stale)
    pad_rows(stale, n_stale)
    error, n_moves = product_error(rows.error, centers.error), 0
    for first in range(0, n_stale, ROWS):
        listed = load(stale, first, ROWS)
        lengths, ahead = gather(rows.lengths, listed), at(stale, first + ROWS) * rows.codes.shape[1]
        load_codes(tile, rows.codes, stale, first)
        best, second, winners = score(tile, lengths, targets, error, rows.codes, ahead)
        limits = score_limits(best, winners, lengths, targets, error)
        slack = root(least_squared(second, lengths)) * (1 - ROUNDING)
        slack -= root(limits + lengths * lengths)
        store(scratch.slack, 0, slack)
        real = (1 << min(ROWS, n_stale - first)) - 1
        unsure = ~mask_bits(slack > 0) & real
        if unsure:
            store(tile.winners, 0, winners)
            settle(
                points,
                stale,
                first,
                centers.values,
                tile,
                limits,
                unsure,
                None,
                len(centers.values),
                EVEN,
            )
            winners = load(tile.winners, 0, ROWS)
            store(scratch.slack, ROWS, root(least_squared(limits, lengths)))
        while unsure:
            i = lowest_bit(unsure)
            unsure &= unsure - 1
            lower = min(math.sqrt(at(tile.second, i)) * centers.scale, at(scratch.slack, ROWS + i))
            put(
                scratch.slack,
                i,
                lower * (1 - ROUNDING) - math.sqrt(at(tile.best, i)) * centers.scale,
            )
        # Backwards, so that the last row's own slack replaces that of its repeats.
        for i in range(ROWS - 1, -1, -1):
            put(rows.slack, at(stale, first + i), at(scratch.slack, i))
        switched = mask_bits(winners != gather(labels, listed)) & real
        if switched:
            store_where(moves.rows, n_moves, listed, switched)
            n_moves += store_where(moves.labels, n_moves, winners, switched)
    put(scratch.n_stale, 0, n_stale)
    return n_moves
