"""Nearest centres where there are many: a tile of similar rows is scored against a few of them.

For each tile and centre, a *margin* says by how much at least that centre is further from every row
than the row's `upper` bound on its own. This is Elkan's bound, for a tile at a time.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.kernels.codes import FAR, LENGTH, ROUNDING, product_error
from centroidal.rows.assigners.kernels.hamerly import CodedCenters
from centroidal.rows.assigners.kernels.tiles import (
    CENTERS,
    EVEN,
    ROWS,
    Leaders,
    Targets,
    Tile,
    load_codes,
    no_leaders,
    score,
    score_limits,
    score_some,
    settle,
)
from centroidal.rows.kernels.sums import Moves
from centroidal.support.compiler.arrays import F32, F64, I32, I64, F32x2, I16x2, I32x2, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    convert,
    gather,
    iota,
    largest,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    reinterpret,
    rolled,
    root,
    select,
    smallest,
    splat,
    store,
    store_where,
)

NEVER = 0x7F80  # the margin of a spare centre: infinity
N_SCORED, N_TIES = range(2)  # places in `GroupScratch.counts`


class Ordered(NamedTuple):
    """Coded rows, in the order of their tiles."""

    codes: I32x2
    lengths: F32
    error: float
    order: I32  # with two more tiles of any rows after the last


class Margins(NamedTuple):
    values: I16x2  # (tiles, centres up to whole vectors): the upper halves of float32
    upper: F32  # (tiles * ROWS,)


class GroupScratch(NamedTuple):
    tile: Tile
    chosen: I32
    gaps: F32  # one for each of `chosen`
    counts: I64


@inline
def _load_tile(rows: Ordered, first: int, tile: Tile) -> Vector:
    """Returns the rows' lengths."""
    load_codes(tile, rows.codes, rows.order, first)
    pairs = rows.codes.shape[1]
    for i in range(ROWS):
        rolled()
        for pair in range(0, pairs, 16):
            rolled()
            prefetch(rows.codes, at(rows.order, first + ROWS + i) * pairs + pair)
    return gather(rows.lengths, load(rows.order, first, ROWS))


@inline
def _padded(chosen: I32, count: int, spare: int) -> int:
    for place in range(count, count + CENTERS):
        put(chosen, place, spare)
    return (count + CENTERS - 1) & -CENTERS


@inline
def _switch(
    points: Storedx2,
    rows: Ordered,
    span: tuple[int, int],
    labels: I32,
    centers: CodedCenters,
    scratch: GroupScratch,
    count: int,
    leaders: Leaders,
    limits: Vector,
    moves: Moves,
    n_moves: int,
    handicap: tuple[int, float],
) -> int:
    """Settle the tile that begins the `span`, list its moves, and return their new number."""
    (first, stop), (_, second, winners), tile = span, leaders, scratch.tile
    real, listed = (1 << min(ROWS, stop - first)) - 1, load(rows.order, first, ROWS)
    unsure = ~mask_bits(second > limits) & real
    if unsure:
        store(tile.winners, 0, winners)
        settle(
            points,
            rows.order,
            first,
            centers.values,
            tile,
            limits,
            unsure,
            scratch.chosen,
            count,
            handicap,
        )
        winners = load(tile.winners, 0, ROWS)
        is_tied = mask_bits(load(tile.best, 0, ROWS) == load(tile.second, 0, ROWS)) & unsure
        put(scratch.counts, N_TIES, at(scratch.counts, N_TIES) + (is_tied != 0))
    put(
        scratch.counts,
        N_SCORED,
        at(scratch.counts, N_SCORED) + min(count, len(centers.values)) * min(ROWS, stop - first),
    )
    switched = mask_bits(winners != gather(labels, listed)) & real
    store_where(moves.rows, n_moves, listed, switched)
    return n_moves + store_where(moves.labels, n_moves, winners, switched)


@inline
def _margins(margins: I16x2, index: int) -> Vector:
    return reinterpret(convert(load(margins, index, LANES), np.int32) << 16, np.float32)


@inline
def _list_due(
    margins: I16x2, base: int, drifts: F32, least: float, most: float, chosen: I32, count: int
) -> int:
    """Add the centres whose margin, less their drift, is above `least` and not above `most`."""
    for j in range(0, len(drifts), LANES):
        left = _margins(margins, base + j) - load(drifts, j, LANES)
        due = mask_bits((left > least) & (left <= most))
        if due:
            count += store_where(chosen, count, iota(LANES) + j, due)
    return count


@inline
def _shrink(margins: I16x2, base: int, drifts: F32, growth: float) -> None:
    for j in range(0, len(drifts), LANES):
        left = (_margins(margins, base + j) - load(drifts, j, LANES)) * (1 - ROUNDING) - growth
        store(margins, base + j, reinterpret(maximum(left * (1 - ROUNDING), 0), np.int32) >> 16)


@inline
def _upper(limits: Vector, lengths: Vector) -> Vector:
    return minimum(root(maximum(limits + lengths * lengths, 0)) * (1 + ROUNDING), 4 * FAR)


@inline
def _renew(
    margins: I16x2, base: int, scratch: GroupScratch, count: int, limits: Vector, lengths: Vector
) -> None:
    """A lead in squared distance is worth least to the row that is furthest from its own centre."""
    bars, widest = limits + lengths * lengths * (2 * ROUNDING), largest(_upper(limits, lengths))
    for place in range(count):
        rolled()
        put(scratch.gaps, place, smallest(load(scratch.tile.scores, place * ROWS, ROWS) - bars))
    for place in range(0, count, LANES):
        gaps = load(scratch.gaps, place, LANES)
        leads = root(select(gaps > 0, gaps, 0) + widest * widest) * (1 - 2 * ROUNDING)
        leads -= widest * (1 + 2 * ROUNDING)
        store(scratch.gaps, place, select(leads > 0, leads, 0))
    for place in range(count):
        rolled()
        put(
            margins,
            base + at(scratch.chosen, place),
            reinterpret(at(scratch.gaps, place), np.int32) >> 16,
        )


@kernel
def assign_grouped(
    points: Storedx2,
    rows: Ordered,
    start: int,
    stop: int,
    margins: Margins,
    labels: I32,
    centers: CodedCenters,
    scratch: GroupScratch,
    moves: Moves,
) -> int:
    """List the moves in a span of whole tiles. `centers.decay` holds each centre's drift."""
    tile, chosen, targets, drifts = scratch.tile, scratch.chosen, centers.targets, centers.decay
    error, n_moves, k = product_error(rows.error, centers.error), 0, len(centers.values)
    for first in range(start, stop, ROWS):
        base, before = first // ROWS * len(drifts), load(margins.upper, first, ROWS)
        own = gather(labels, load(rows.order, first, ROWS))
        label = smallest(own)
        if label == largest(own) and label >= 0:
            # A tile within one cluster need not be read while no other centre is due.
            drift = at(drifts, label) * (1 + ROUNDING) + largest(before) * 4 * ROUNDING
            if _list_due(margins.values, base, drifts, -math.inf, drift, chosen, 0) == 1:
                _shrink(margins.values, base, drifts, drift)
                store(margins.upper, first, (before + at(drifts, label)) * (1 + ROUNDING))
                continue
        lengths = _load_tile(rows, first, tile)
        # First the centres that are surely due, the rows' own among them. These show how much
        # further the rows now are from their nearest, which is far less than that one's drift.
        sure = _padded(
            chosen, _list_due(margins.values, base, drifts, -math.inf, 0.0, chosen, 0), k
        )
        leaders = score_some(
            tile, lengths, targets, error, chosen, (0, sure), no_leaders(), labels, 0, 0
        )
        upper = _upper(score_limits(leaders[0], leaders[2], lengths, targets, error), lengths)
        growth = largest(upper - before) + largest(maximum(upper, before)) * ROUNDING
        count = _padded(
            chosen, _list_due(margins.values, base, drifts, 0.0, growth, chosen, sure), k
        )
        leaders = score_some(
            tile, lengths, targets, error, chosen, (sure, count), leaders, labels, 0, 0
        )
        limits = score_limits(leaders[0], leaders[2], lengths, targets, error)
        _shrink(margins.values, base, drifts, growth)
        _renew(margins.values, base, scratch, count, limits, lengths)
        put(margins.values, base + k, NEVER)
        store(margins.upper, first, minimum(upper, _upper(limits, lengths)))
        n_moves = _switch(
            points,
            rows,
            (first, stop),
            labels,
            centers,
            scratch,
            count,
            leaders,
            limits,
            moves,
            n_moves,
            EVEN,
        )
    return n_moves


@kernel
def assign_among(
    points: Storedx2,
    rows: Ordered,
    starts: I32,
    shortlists: I32x2,
    handicaps: F64,
    first_group: int,
    labels: I32,
    centers: CodedCenters,
    scratch: GroupScratch,
    moves: Moves,
) -> int:
    """List the moves to the nearest centre in each group's shortlist. Groups begin at `starts`.

    Each group's squared distances to the centre of its own number count `handicaps` times.
    """
    tile, chosen, targets = scratch.tile, scratch.chosen, centers.targets
    error, n_moves, width = product_error(rows.error, centers.error), 0, shortlists.shape[1]
    for group in range(len(shortlists)):
        for place in range(width):
            put(chosen, place, at(shortlists, group * width + place))
        count, stop = _padded(chosen, width, len(centers.values)), at(starts, group + 1)
        factor = at(handicaps, group)
        for first in range(at(starts, group), stop, ROWS):
            lengths = _load_tile(rows, first, tile)
            leaders = score_some(
                tile, lengths, targets, error, chosen, (0, count), no_leaders(), labels, 0, 0
            )
            limits = score_limits(leaders[0], leaders[2], lengths, targets, error)
            wider = limits + (limits + lengths * lengths) * (
                (factor - 1) * (1 + ROUNDING) + ROUNDING
            )
            limits = select(leaders[2] == first_group + group, wider, limits)
            n_moves = _switch(
                points,
                rows,
                (first, stop),
                labels,
                centers,
                scratch,
                count,
                leaders,
                limits,
                moves,
                n_moves,
                (first_group + group, factor),
            )
    return n_moves


@kernel
def shortlist_targets(
    codes: I32x2,
    rows: I32,
    targets: Targets,
    tile: Tile,
    filled: I32,
    minima: F32x2,
    shortlists: I32x2,
) -> None:
    """For each listed row, the targets of the lowest scores, the first on a tie, in no order.

    Targets that lie `len(minima)` apart share a place, which only their best can take.
    Codes are so short that every score is a whole number, and the same on every processor.
    """
    (n, width), k, n_places = shortlists.shape, len(targets.codes), len(minima)
    for first in range(0, n, ROWS):
        load_codes(tile, codes, rows, first)
        low, _, _ = score(tile, splat(np.float32(LENGTH), ROWS), targets, 0, codes, 0)
        for place in range(n_places):
            least, j = load(tile.scores, place * ROWS, ROWS), place + n_places
            while j < k:
                least, j = minimum(least, load(tile.scores, j * ROWS, ROWS)), j + n_places
            store(minima, place * ROWS, least)
        below, step = low - 1, np.float32(2**23)
        while step >= 1:
            counts = splat(np.int32(0), ROWS)
            for place in range(n_places):
                is_within = load(minima, place * ROWS, ROWS) <= below + step
                counts = select(is_within, counts + 1, counts)
            below, step = select(counts < width, below + step, below), step * np.float32(0.5)
        store(filled, 0, splat(np.int32(0), ROWS))
        for is_last in range(2):
            for place in range(n_places):
                scores = load(minima, place * ROWS, ROWS)
                taken = mask_bits(scores == below + 1) if is_last else mask_bits(scores <= below)
                taken &= (1 << min(ROWS, n - first)) - 1
                while taken:
                    i, j = lowest_bit(taken), place
                    taken &= taken - 1
                    while at(tile.scores, j * ROWS + i) != at(minima, place * ROWS + i):
                        j += n_places
                    if at(filled, i) < width:
                        put(shortlists, (first + i) * width + at(filled, i), j)
                        put(filled, i, at(filled, i) + 1)
