"""k-means++, classic and greedy. Codes only filter, so every runtime picks the same rows."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import F32, F64, I32, U8, F64x2, I32x2, Realx2
from centroidal.kernels.codes import (
    BATCH,
    FLOOR,
    ROUNDING,
    Panels,
    Scores,
    pad_rows,
    score,
    set_lane,
)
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
    put,
    smallest,
    splat,
    store_where,
    total,
)

MOST_TRIALS = 8
STRETCH = 64  # rows to each running total


class Rows(NamedTuple):
    points: Realx2
    weights: F64  # like the arrays of `State`, padded with zeros to whole stretches
    codes: I32x2
    lengths: F32
    error: int
    scale: float


class State(NamedTuple):
    chosen: I32
    squared: F64  # from each row to the nearest chosen one
    scaled: F32  # the same, rounded up, in the units of scores
    labels: I32


class Scratch(NamedTuple):
    totals: F64
    trials: I32
    gains: F64
    panels: Panels
    scores: Scores
    reach: F32  # for each chosen row: its members within this of it cannot be won
    listed: I32
    winners: U8  # for each listed row, a bit for each trial that is nearer


@inline
def _draw(rows: Rows, state: State, totals: F64, fraction: float) -> int:
    """The row in which the running total of weight times squared distance passes a fraction."""
    target, low, high = fraction * at(totals, len(totals) - 1), 0, len(totals) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if at(totals, middle) > target else (middle + 1, high)
    passed, drawn = at(totals, low - 1) if low else 0.0, -1
    for row in range(low * STRETCH, (low + 1) * STRETCH):
        share = at(rows.weights, row) * at(state.squared, row)
        if share > 0 and passed <= target:
            drawn = row
        passed += share
    return drawn


@inline
def _list_contested(rows: Rows, state: State, scratch: Scratch, n_chosen: int) -> int:
    """Skip each row that is under half as far from its centre as that is from every trial."""
    size, count = scratch.scores.bounds.shape[1], 0
    for first in range(0, n_chosen, BATCH):
        batch = min(BATCH, n_chosen - first)
        _score(rows, state.chosen, first, scratch)
        for i in range(batch):
            put(
                scratch.reach,
                first + i,
                smallest(load(scratch.scores.bounds, i * size, MOST_TRIALS)) / 4,
            )
    for start in range(0, len(state.labels), LANES):
        reach = gather(scratch.reach, load(state.labels, start, LANES))
        contested = mask_bits(load(state.scaled, start, LANES) > maximum(reach, 0))
        count += store_where(scratch.listed, count, iota(LANES) + start, contested)
    return count


@inline
def _score(rows: Rows, listed: I32, first: int, scratch: Scratch) -> None:
    score(rows.codes, rows.lengths, listed, first, scratch.panels, rows.error, scratch.scores)


@inline
def _claim(rows: Rows, state: State, row: int, j: int) -> None:
    squared = squared_distance(rows.points, row, rows.points, at(state.chosen, j))
    put(state.squared, row, squared)
    put(state.scaled, row, squared * rows.scale * rows.scale * (1 + ROUNDING) + FLOOR)
    put(state.labels, row, j)


@kernel
def choose_rows(rows: Rows, state: State, scratch: Scratch, first: int, draws: F64x2) -> int:
    """Choose one more row for each line of `draws`, which has a uniform number for each trial.

    `first` rows are chosen already. Returns how many are afterwards: fewer if no row is left.
    """
    size, n_trials = scratch.scores.bounds.shape[1], draws.shape[1]
    if first == 1:
        for row in range(len(rows.points)):
            _claim(rows, state, row, 0)
    for j in range(first, first + len(draws)):
        passed = 0.0
        for stretch in range(len(scratch.totals)):
            shares = splat(0.0, 8)
            for row in range(stretch * STRETCH, (stretch + 1) * STRETCH, 8):
                shares += load(rows.weights, row, 8) * load(state.squared, row, 8)
            passed += total(shares)
            put(scratch.totals, stretch, passed)
        if not passed > 0:
            return j
        for trial in range(n_trials):
            drawn = _draw(rows, state, scratch.totals, draws[j - first, trial])
            scratch.trials[trial], scratch.gains[trial] = drawn, 0.0
            set_lane(scratch.panels, trial, rows.codes, rows.lengths, drawn)
        count = _list_contested(rows, state, scratch, j)
        pad_rows(scratch.listed, count)
        n_won = 0
        for start in range(0, count, BATCH):
            batch, first_won = min(BATCH, count - start), n_won
            _score(rows, scratch.listed, start, scratch)
            for i in range(batch):
                row = at(scratch.listed, start + i)
                close = mask_bits(load(scratch.scores.bounds, i * size, 8) < at(state.scaled, row))
                put(scratch.listed, n_won, row)
                put(scratch.winners, n_won, close)
                n_won += close != 0
            for i in range(first_won, n_won):
                row, close = at(scratch.listed, i), np.int64(at(scratch.winners, i))
                winners = 0
                while close:
                    trial = lowest_bit(close)
                    close &= close - 1
                    squared = squared_distance(rows.points, row, rows.points, scratch.trials[trial])
                    if squared < at(state.squared, row):
                        scratch.gains[trial] += (state.squared[row] - squared) * rows.weights[row]
                        winners |= 1 << trial
                put(scratch.winners, i, winners)
        best, most = 0, -math.inf
        for trial in range(n_trials):
            if scratch.gains[trial] > most:
                best, most = trial, scratch.gains[trial]
        put(state.chosen, j, scratch.trials[best])
        for i in range(n_won):
            if (at(scratch.winners, i) >> best) & 1:
                _claim(rows, state, at(scratch.listed, i), j)
    return first + len(draws)
