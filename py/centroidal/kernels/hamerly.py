"""Nearest centres of coded rows, skipping rows that no drift can have switched (Hamerly, 2010).

A row's two bounds are kept as their difference, its *slack*: how much further the runner-up is
than its own centre, at the least.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import F32, I32, F32x2, F64x2, I32x2, Realx2
from centroidal.kernels.codes import FAR, ROUNDING, Panels, pad_rows, score, score_error
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.distances import squared_distance
from centroidal.kernels.lanes import (
    LANES,
    at,
    gather,
    iota,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    reinterpret,
    root,
    select,
    splat,
    store,
    zip_high,
    zip_low,
)
from centroidal.kernels.sums import Moves

BATCH = 32  # rows scored between two readings of the panels
_NO_KEY = 0x7F7FFFFF  # the largest float32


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
    scores: F32x2  # (BATCH, lanes of all panels)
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
    count = 0
    for row in range(len(labels)):
        left = at(slack, row) * np.float32(1 - ROUNDING) - at(decay, at(labels, row))
        put(slack, row, left)
        put(stale, count, row)
        count += not left > 0
    return count


@inline
def _rank(scores: F32x2, slot: int, mask: int, keys: I32x2) -> None:
    """The two least keys of `LANES` rows, left in the first vector of each half of `keys`.

    A key is a score with its centre in the low bits; floats from zero up order as their bits do.
    """
    size, half = scores.shape[1], LANES * LANES
    for i in range(LANES):
        best = second = splat(np.int32(_NO_KEY), LANES)
        index = iota(LANES)
        for j in range(0, size, LANES):
            key = (
                reinterpret(load(scores, (slot + i) * size + j, LANES), np.int32) & ~mask
            ) | index
            second = minimum(second, maximum(best, key))
            best = minimum(best, key)
            index += LANES
        store(keys, i * LANES, best)
        store(keys, half + i * LANES, second)
    # Folding pairs of rows together costs a few operations a row; reducing each alone, dozens.
    apart = half // 2
    while apart >= LANES:
        for i in range(0, apart, LANES):
            one, other = load(keys, i, LANES), load(keys, i + apart, LANES)
            low, high = zip_low(one, other), zip_high(one, other)
            one, other = load(keys, half + i, LANES), load(keys, half + i + apart, LANES)
            seconds = minimum(zip_low(one, other), zip_high(one, other))
            store(keys, i, minimum(low, high))
            store(keys, half + i, minimum(seconds, maximum(low, high)))
        apart //= 2


@inline
def _settle(
    points: Realx2, row: int, centers: CodedCenters, scores: F32x2, slot: int, limit: float
) -> tuple[int, float]:
    """The label and slack of a row, from float64 distances to the centres scoring up to `limit`."""
    size, best, second, label = scores.shape[1], math.inf, math.inf, 0
    for start in range(0, size, LANES):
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
    stale, scores, keys = scratch.stale, scratch.scores, scratch.keys
    d, pairs, mask, n_moves = points.shape[1], rows.codes.shape[1], 1, 0
    while mask < scores.shape[1] - 1:
        mask = 2 * mask + 1
    pad_rows(stale, n_stale, BATCH)
    for first in range(0, n_stale, BATCH):
        score(rows.codes, rows.lengths, stale, first, BATCH, centers.panels, error, scores)
        for slot in range(0, min(BATCH, n_stale - first), LANES):
            start = first + slot
            for i in range(start + BATCH, min(start + BATCH + LANES, n_stale)):
                for pair in range(0, pairs, 16):
                    prefetch(rows.codes, at(stale, i) * pairs + pair)
            _rank(scores, slot, mask, keys)
            best, second = load(keys, 0, LANES), load(keys, LANES * LANES, LANES)
            listed, winners = load(stale, start, LANES), best & mask
            own = gather(centers.lengths, winners)
            upper = maximum(reinterpret(best | mask, np.float32), 0)
            upper += score_error(gather(rows.lengths, listed), own, error)
            upper = select(own < FAR / 2, upper, math.inf)
            lower = maximum(reinterpret(second & ~mask, np.float32), 0)
            slack = root(lower) * (1 - ROUNDING) - root(upper)
            real = (1 << min(LANES, n_stale - start)) - 1
            unsure = ~mask_bits(slack > 0) & real
            switched = mask_bits(winners != gather(labels, listed)) & real & ~unsure
            store(keys, 0, winners)
            store(scratch.limits, 0, slack)
            for i in range(LANES):
                put(rows.slack, at(stale, start + i), at(scratch.limits, i))
            while switched:
                i = lowest_bit(switched)
                switched &= switched - 1
                put(moves.rows, n_moves, at(stale, start + i))
                put(moves.labels, n_moves, at(keys, i))
                n_moves += 1
            if not unsure:
                continue
            store(scratch.limits, 0, upper * (1 + ROUNDING))
            waiting = unsure
            while waiting:
                for f in range(0, d, 8):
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
