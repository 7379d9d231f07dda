"""Nearest centres of coded rows, skipping rows that no drift can have switched (Hamerly, 2010).

A row's two bounds are kept as their difference, its *slack*: how much further the runner-up is
than its own centre, at the least.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import F32, I32, F32x2, F64x2, I32x2, Realx2
from centroidal.kernels.codes import (
    BATCH,
    FAR,
    ROUNDING,
    Panels,
    Scores,
    pad_rows,
    score,
    score_error,
)
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.distances import squared_distance
from centroidal.kernels.keys import key_mask, rank
from centroidal.kernels.lanes import (
    LANES,
    at,
    gather,
    iota,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    prefetch,
    put,
    reinterpret,
    rolled,
    root,
    select,
    store,
    store_where,
)
from centroidal.kernels.sums import Moves


class CodedRows(NamedTuple):
    codes: I32x2
    lengths: F32
    error: float
    slack: F32


class CodedCenters(NamedTuple):
    values: F64x2
    panels: Panels
    lengths: F32
    error: float
    scale: float
    decay: F32  # for each label, the most that a row's slack can have shrunk


class Scratch(NamedTuple):
    stale: I32  # rows to look at, with room for a further batch
    scores: Scores
    keys: I32x2  # (2, LANES * LANES): each row's best and second keys
    limits: F32  # (LANES,)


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


@inline
def _settle(
    points: Realx2, row: int, centers: CodedCenters, scores: F32x2, slot: int, limit: float
) -> tuple[int, float]:
    """The label and slack of a row, from float64 distances to the centres scoring up to `limit`."""
    size, best, second, label = scores.shape[1], math.inf, math.inf, 0
    for start in range(0, size, LANES):
        rolled()
        close = mask_bits(load(scores, slot * size + start, LANES) <= limit)
        while close:
            j = start + lowest_bit(close)
            close &= close - 1
            if j < len(centers.values):
                squared = squared_distance(points, row, centers.values, j)
                if squared < best:
                    best, second, label = squared, best, j
                elif squared < second:
                    second = squared
    lower = math.sqrt(second) * centers.scale
    others = math.sqrt(limit)
    lower = others if others < lower else lower
    return label, lower * (1 - ROUNDING) - math.sqrt(best) * centers.scale


@kernel
def assign_coded(
    points: Realx2,
    rows: CodedRows,
    labels: I32,
    centers: CodedCenters,
    error: int,
    scratch: Scratch,
    n_stale: int,
    moves: Moves,
) -> int:
    """List the moves among the stale rows, renew their slack, and return the number of moves."""
    stale, scores, keys = scratch.stale, scratch.scores.bounds, scratch.keys
    d, mask, n_moves = points.shape[1], key_mask(scores.shape[1]), 0
    pad_rows(stale, n_stale)
    for first in range(0, n_stale, BATCH):
        score(rows.codes, rows.lengths, stale, first, centers.panels, error, scratch.scores)
        for slot in range(0, min(BATCH, n_stale - first), LANES):
            start = first + slot
            rank(scores, slot, mask, keys)
            best, second = load(keys, 0, LANES), load(keys, LANES * LANES, LANES)
            listed, winners = load(stale, start, LANES), best & mask
            own = gather(centers.lengths, winners)
            upper = maximum(reinterpret(best | mask, np.float32), 0)
            upper += score_error(load(scratch.scores.terms, slot, LANES), own, error)
            upper = select(own < FAR / 2, upper, math.inf)
            lower = maximum(reinterpret(second & ~mask, np.float32), 0)
            slack = root(lower) * (1 - ROUNDING) - root(upper)
            real = (1 << min(LANES, n_stale - start)) - 1
            unsure = ~mask_bits(slack > 0) & real
            switched = mask_bits(winners != gather(labels, listed)) & real & ~unsure
            store(scratch.limits, 0, slack)
            for i in range(LANES):
                put(rows.slack, at(stale, start + i), at(scratch.limits, i))
            store_where(moves.rows, n_moves, listed, switched)
            n_moves += store_where(moves.labels, n_moves, winners, switched)
            if not unsure:
                continue
            store(scratch.limits, 0, upper * (1 + ROUNDING))
            waiting = unsure
            while waiting:
                for f in range(0, d, 8):
                    rolled()
                    prefetch(points, at(stale, start + lowest_bit(waiting)) * d + f)
                waiting &= waiting - 1
            while unsure:
                i = lowest_bit(unsure)
                unsure &= unsure - 1
                row = at(stale, start + i)
                label, left = _settle(points, row, centers, scores, slot + i, at(scratch.limits, i))
                put(rows.slack, row, left)
                put(moves.rows, n_moves, row)
                put(moves.labels, n_moves, label)
                n_moves += label != at(labels, row)
    return n_moves
