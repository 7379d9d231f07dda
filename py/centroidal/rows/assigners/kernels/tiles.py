"""Scores a tile of coded rows against every centre, and settles near ties in float64.

The tile is turned on its side, so that lanes run across rows and nothing is reduced across lanes.
A *score* is a lower bound on a squared distance, less the row's own squared length.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from centroidal.rows.assigners.kernels.codes import FAR, FLOOR, LENGTH, ROUNDING, Frame, encode
from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import (
    F32,
    F64,
    I32,
    I64,
    F32x2,
    F64x2,
    I16x2,
    I32x2,
    Realx2,
)
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    convert,
    dot_pairs,
    fma,
    gather,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    prefetch,
    put,
    rolled,
    select,
    splat,
    store,
    transpose,
)

# Scored at once: eight registers of sums keep the multipliers busy.
ROWS, CENTERS = 2 * LANES, 4
EVEN = (-1, 1.0)  # no handicap
Leaders: TypeAlias = tuple[Vector, Vector, Vector]  # the best score, the second and the best target


class Targets(NamedTuple):
    """Coded centres, up to a multiple of `CENTERS`. Spare ones have an infinite `squares`."""

    codes: I32x2
    lengths: F32
    steps: F32  # the length of one integer unit
    squares: F32  # a lower bound on the squared length


class Tile(NamedTuple):
    starts: I64  # (LANES,) of the rows being turned
    columns: I32x2  # (columns + 2 * LANES, ROWS): pairs of codes, or values being coded
    scores: F32x2  # (targets, ROWS)
    winners: I32  # (ROWS,), like those below
    best: F64
    second: F64


@inline
def measure_target(targets: Targets, j: int) -> None:
    """Fill in what follows from a target's length."""
    length = np.float64(at(targets.lengths, j))
    is_near = length < FAR / 2
    put(targets.steps, j, length / LENGTH if is_near else 0.0)
    put(targets.squares, j, length**2 * (1 - ROUNDING) - FLOOR / 2 if is_near else FAR * FAR / 8)


@kernel
def aim_targets(centers: F64x2, frame: Frame, targets: Targets, halves: I16x2) -> float:
    """Code the centres; `halves` is a view of `targets.codes`. Returns the rounding error."""
    error = encode(centers, frame, halves, targets.lengths)
    for j in range(len(centers)):
        rolled()
        measure_target(targets, j)
    return error


@inline
def pad_rows(rows: I32, count: int) -> None:
    """Repeat the last listed row to the end of its tile, and through the next."""
    for i in range(count, count + 2 * ROWS if count else 0):
        rolled()
        put(rows, i, at(rows, count - 1))


@inline
def load_codes(tile: Tile, codes: I32x2, rows: I32, first: int) -> None:
    """Fill the columns from listed rows. Reading runs into the spare rows of `codes`."""
    pairs = codes.shape[1]
    for half in range(0, ROWS, LANES):
        rolled()
        for i in range(LANES):
            prefetch(codes, at(rows, first + half + i + ROWS) * pairs)
            put(tile.starts, i, at(rows, first + half + i) * pairs)
        for pair in range(0, pairs, LANES):
            rolled()
            transpose(codes, tile.starts, pair, tile.columns, pair * ROWS + half)


@inline
def _target(chosen: Any, place: int) -> int:
    """Without a list, every target is in its own place."""
    if chosen is not None:
        place = at(chosen, place)
    return place


@inline
def _rank(
    tile: Tile,
    targets: Targets,
    place: int,
    j: int,
    products: Vector,
    units: Vector,
    leaders: Leaders,
) -> Leaders:
    best, second, winners = leaders
    found = fma(convert(products, np.float32) * at(targets.steps, j), units, at(targets.squares, j))
    store(tile.scores, place * ROWS, found)
    second = minimum(second, maximum(best, found))
    return minimum(best, found), second, select(found < best, j, winners)


@inline
def no_leaders() -> Leaders:
    far = splat(np.float32(math.inf), ROWS)
    return far, far, splat(np.int32(0), ROWS)


@inline
def score_some(
    tile: Tile,
    lengths: Vector,
    targets: Targets,
    error: int,
    chosen: Any,
    span: tuple[int, int],
    leaders: Leaders,
    upcoming: np.ndarray,
    ahead: int,
    pace: int,
) -> Leaders:
    """Fill a `span` of `tile.scores`, a multiple of `CENTERS` long, for the `chosen` targets.

    Meanwhile `upcoming`, from `ahead` on, is drawn into the cache.
    """
    codes, pairs, units = targets.codes, targets.codes.shape[1], lengths * (-2 / LENGTH)
    for place in range(span[0], span[1], CENTERS):
        rolled()
        j0, j1 = _target(chosen, place), _target(chosen, place + 1)
        j2, j3 = _target(chosen, place + 2), _target(chosen, place + 3)
        sum0 = sum1 = sum2 = sum3 = splat(np.int32(error), ROWS)
        for pair in range(pairs):
            rolled()
            prefetch(upcoming, ahead)
            ahead += pace
            column = load(tile.columns, pair * ROWS, ROWS)
            sum0 = dot_pairs(column, at(codes, j0 * pairs + pair), sum0)
            sum1 = dot_pairs(column, at(codes, j1 * pairs + pair), sum1)
            sum2 = dot_pairs(column, at(codes, j2 * pairs + pair), sum2)
            sum3 = dot_pairs(column, at(codes, j3 * pairs + pair), sum3)
        leaders = _rank(tile, targets, place, j0, sum0, units, leaders)
        leaders = _rank(tile, targets, place + 1, j1, sum1, units, leaders)
        leaders = _rank(tile, targets, place + 2, j2, sum2, units, leaders)
        leaders = _rank(tile, targets, place + 3, j3, sum3, units, leaders)
    return leaders


@inline
def score(
    tile: Tile, lengths: Vector, targets: Targets, error: int, upcoming: np.ndarray, ahead: int
) -> Leaders:
    """Score every target, and meanwhile draw a tile's worth of `upcoming` into the cache."""
    count = len(targets.codes)
    pace = (ROWS * CENTERS - 1) // count + 1
    return score_some(
        tile, lengths, targets, error, None, (0, count), no_leaders(), upcoming, ahead, pace
    )


@inline
def score_limits(
    best: Vector, winners: Vector, lengths: Vector, targets: Targets, error: int
) -> Vector:
    """A centre that scores above its row's limit is surely further away than the winner."""
    own = gather(targets.lengths, winners)
    limits = best + lengths * own * (4.001 * error / LENGTH**2)
    limits += (lengths * lengths + own * own) * (2 * ROUNDING) + FLOOR
    return select(own < FAR / 2, limits, math.inf)


@inline
def least_squared(scores: Vector, lengths: Vector) -> Vector:
    """The least squared distances that scores allow."""
    return maximum(scores + lengths * lengths * (1 - ROUNDING), 0)


@inline
def settle(
    points: Realx2,
    rows: I32,
    first: int,
    centers: F64x2,
    tile: Tile,
    limits: Vector,
    unsure: int,
    chosen: Any,
    count: int,
    handicap: tuple[int, float],
) -> None:
    """For lanes whose bit is set, find the two nearest centres among those within the limit.

    `handicap` is a centre, or -1, and a factor on its squared distances.
    """
    d, waiting = points.shape[1], unsure
    while waiting:
        i = lowest_bit(waiting)
        waiting &= waiting - 1
        put(tile.best, i, math.inf)
        put(tile.second, i, math.inf)
        for f in range(0, d, 8):
            rolled()
            prefetch(points, at(rows, first + i) * d + f)
    for place in range(count):
        rolled()
        close = mask_bits(load(tile.scores, place * ROWS, ROWS) <= limits) & unsure
        j = _target(chosen, place)
        while close and j < len(centers):
            i = lowest_bit(close)
            close &= close - 1
            squared, best = (
                squared_distance(points, at(rows, first + i), centers, j),
                at(tile.best, i),
            )
            squared *= handicap[1] if j == handicap[0] else 1.0
            if squared < best or (squared == best and j < at(tile.winners, i)):
                put(tile.winners, i, j)
                put(tile.best, i, squared)
                put(tile.second, i, best)
            elif squared < at(tile.second, i):
                put(tile.second, i, squared)
