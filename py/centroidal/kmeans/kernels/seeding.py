"""k-means++, classic and greedy. Codes only filter, so every runtime picks the same rows."""

from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.kernels.codes import FLOOR, ROUNDING
from centroidal.rows.assigners.kernels.tiles import (
    ROWS,
    Targets,
    Tile,
    least_squared,
    load_codes,
    measure_target,
    pad_rows,
    score,
)
from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F32, F64, I32, F64x2, I32x2, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    convert,
    gather,
    iota,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    put,
    rolled,
    select,
    splat,
    store,
    store_where,
    total,
)

MOST_TRIALS = 8
STRETCH = 64  # rows to each running total


class SeedRows(NamedTuple):
    points: Realx2
    weights: F64  # like the arrays of `SeedState`, padded with zeros to whole stretches
    codes: I32x2
    lengths: F32
    error: int
    scale: float


class SeedState(NamedTuple):
    chosen: I32
    squared: F64  # from each row to the nearest chosen one
    scaled: F32  # the same, rounded up, in the units of scores
    labels: I32


class SeedScratch(NamedTuple):
    totals: F64
    trials: I32
    hopes: F64x2  # (trials, ROWS): lane by lane, the most that each trial could gain
    targets: Targets
    tile: Tile
    reach: F32  # for each chosen row: its members within this of it cannot be won
    listed: I32
    close: I32x2  # (tiles of listed rows, trials): a bit for each row that the trial may win


@inline
def _draw(rows: SeedRows, state: SeedState, totals: F64, fraction: float) -> int:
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
def _score(rows: SeedRows, listed: I32, first: int, scratch: SeedScratch) -> tuple[Vector, Vector]:
    """Score a tile of listed rows against the trials; returns their best scores and lengths."""
    lengths = gather(rows.lengths, load(listed, first, ROWS))
    load_codes(scratch.tile, rows.codes, listed, first)
    ahead = at(listed, first + ROWS) * rows.codes.shape[1]
    return score(scratch.tile, lengths, scratch.targets, rows.error, rows.codes, ahead)[0], lengths


@inline
def _list_contested(rows: SeedRows, state: SeedState, scratch: SeedScratch, n_chosen: int) -> int:
    """Skip each row that is under half as far from its centre as that is from every trial."""
    count = 0
    for first in range(0, n_chosen, ROWS):
        best, lengths = _score(rows, state.chosen, first, scratch)
        store(scratch.reach, first, least_squared(best, lengths) / 4)
    for start in range(0, len(state.labels), LANES):
        reach = gather(scratch.reach, load(state.labels, start, LANES))
        contested = mask_bits(load(state.scaled, start, LANES) > reach)
        count += store_where(scratch.listed, count, iota(LANES) + start, contested)
    pad_rows(scratch.listed, count)
    return count


@inline
def _bound_gains(rows: SeedRows, state: SeedState, scratch: SeedScratch, count: int) -> None:
    n_trials = len(scratch.trials)
    for trial in range(n_trials):
        store(scratch.hopes, trial * ROWS, splat(0.0, ROWS))
    for first in range(0, count, ROWS):
        _, lengths = _score(rows, scratch.listed, first, scratch)
        listed = load(scratch.listed, first, ROWS)
        present = select(iota(ROWS) < count - first, gather(state.scaled, listed), 0)
        weights = gather(rows.weights, listed)
        for trial in range(n_trials):
            rolled()
            falls = present - least_squared(load(scratch.tile.scores, trial * ROWS, ROWS), lengths)
            put(scratch.close, first // ROWS * n_trials + trial, mask_bits(falls > 0))
            hopes = convert(maximum(falls, 0), np.float64) * weights
            store(scratch.hopes, trial * ROWS, load(scratch.hopes, trial * ROWS, ROWS) + hopes)


@inline
def _win_rows(
    rows: SeedRows, state: SeedState, scratch: SeedScratch, count: int, trial: int, j: int
) -> float:
    """A trial's exact gain. Unless `j` is negative, it also takes its rows, as centre `j`."""
    gain, drawn = 0.0, at(scratch.trials, trial)
    for first in range(0, count, ROWS):
        close = at(scratch.close, first // ROWS * len(scratch.trials) + trial) & ((1 << ROWS) - 1)
        while close:
            row = at(scratch.listed, first + lowest_bit(close))
            close &= close - 1
            squared = squared_distance(rows.points, row, rows.points, drawn)
            if squared < at(state.squared, row):
                gain += (at(state.squared, row) - squared) * at(rows.weights, row)
                if j >= 0:
                    _claim(rows, state, row, j, squared)
    return gain


@inline
def _best_trial(rows: SeedRows, state: SeedState, scratch: SeedScratch, count: int) -> int:
    """The first of those that gain most. One whose hope is below a known gain is not measured."""
    best, most, measured = 0, -1.0, 0
    while True:
        trial, hope = -1, most
        for other in range(len(scratch.trials)):
            rolled()
            bound = total(load(scratch.hopes, other * ROWS, ROWS)) * (1 + ROUNDING)
            bound = bound / rows.scale / rows.scale
            if not (measured >> other) & 1 and bound >= hope:
                trial, hope = other, bound
        if trial < 0:
            return best
        measured |= 1 << trial
        gain = _win_rows(rows, state, scratch, count, trial, -1)
        if gain > most or (gain == most and trial < best):
            best, most = trial, gain


@inline
def _claim(rows: SeedRows, state: SeedState, row: int, j: int, squared: float) -> None:
    put(state.squared, row, squared)
    put(state.scaled, row, squared * rows.scale * rows.scale * (1 + ROUNDING) + FLOOR)
    put(state.labels, row, j)


@kernel
def choose_rows(
    rows: SeedRows, state: SeedState, scratch: SeedScratch, first: int, draws: F64x2
) -> int:
    """Choose one more row for each line of `draws`, which has a uniform number for each trial.

    `first` rows are chosen already. Returns how many are afterwards: fewer if no row is left.
    """
    n_trials, pairs = draws.shape[1], rows.codes.shape[1]
    if first == 1:
        for row in range(len(rows.points)):
            _claim(
                rows,
                state,
                row,
                0,
                squared_distance(rows.points, row, rows.points, state.chosen[0]),
            )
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
            scratch.trials[trial] = drawn
            for pair in range(pairs):
                rolled()
                put(
                    scratch.targets.codes,
                    trial * pairs + pair,
                    at(rows.codes, drawn * pairs + pair),
                )
            put(scratch.targets.lengths, trial, at(rows.lengths, drawn))
            measure_target(scratch.targets, trial)
        count = _list_contested(rows, state, scratch, j)
        _bound_gains(rows, state, scratch, count)
        best = _best_trial(rows, state, scratch, count) if n_trials > 1 else 0
        put(state.chosen, j, scratch.trials[best])
        _win_rows(rows, state, scratch, count, best, j)
    return first + len(draws)
