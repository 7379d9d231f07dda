"""Scores a tile of coded rows against every centre, and settles near ties in float64.

The tile is turned on its side, so that lanes run across rows and nothing is reduced across lanes.
A *score* is a lower bound on a squared distance, less the row's own squared length.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.rows.kernels.codes import FAR, FLOOR, LENGTH, ROUNDING, Frame, encode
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
def _rank(
    tile: Tile,
    targets: Targets,
    j: int,
    products: Vector,
    units: Vector,
    leaders: tuple[Vector, Vector, Vector],
) -> tuple[Vector, Vector, Vector]:
    best, second, winners = leaders
    found = fma(convert(products, np.float32) * at(targets.steps, j), units, at(targets.squares, j))
    store(tile.scores, j * ROWS, found)
    second = minimum(second, maximum(best, found))
    return minimum(best, found), second, select(found < best, j, winners)


@inline
def score(
    tile: Tile, lengths: Vector, targets: Targets, error: int, upcoming: np.ndarray, ahead: int
) -> tuple[Vector, Vector, Vector]:
    """Fill `tile.scores`, and return each row's best score, second-best score and best target.

    Meanwhile a tile's worth of `upcoming`, from `ahead` on, is drawn into the cache.
    """
    codes, pairs = targets.codes, targets.codes.shape[1]
    far, units = splat(np.float32(math.inf), ROWS), lengths * (-2 / LENGTH)
    leaders, pace = (far, far, splat(np.int32(0), ROWS)), (ROWS * CENTERS - 1) // len(codes) + 1
    for j in range(0, len(codes), CENTERS):
        rolled()
        sum0 = sum1 = sum2 = sum3 = splat(np.int32(error), ROWS)
        for pair in range(pairs):
            rolled()
            prefetch(upcoming, ahead)
            ahead += pace
            column = load(tile.columns, pair * ROWS, ROWS)
            sum0 = dot_pairs(column, at(codes, j * pairs + pair), sum0)
            sum1 = dot_pairs(column, at(codes, (j + 1) * pairs + pair), sum1)
            sum2 = dot_pairs(column, at(codes, (j + 2) * pairs + pair), sum2)
            sum3 = dot_pairs(column, at(codes, (j + 3) * pairs + pair), sum3)
        leaders = _rank(tile, targets, j, sum0, units, leaders)
        leaders = _rank(tile, targets, j + 1, sum1, units, leaders)
        leaders = _rank(tile, targets, j + 2, sum2, units, leaders)
        leaders = _rank(tile, targets, j + 3, sum3, units, leaders)
    return leaders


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
    points: Realx2, rows: I32, first: int, centers: F64x2, tile: Tile, limits: Vector, unsure: int
) -> None:
    """For lanes whose bit is set, find the two nearest centres among those within the limit."""
    d, waiting = points.shape[1], unsure
    while waiting:
        i = lowest_bit(waiting)
        waiting &= waiting - 1
        put(tile.best, i, math.inf)
        put(tile.second, i, math.inf)
        for f in range(0, d, 8):
            rolled()
            prefetch(points, at(rows, first + i) * d + f)
    for j in range(len(centers)):
        rolled()
        close = mask_bits(load(tile.scores, j * ROWS, ROWS) <= limits) & unsure
        while close:
            i = lowest_bit(close)
            close &= close - 1
            squared, best = (
                squared_distance(points, at(rows, first + i), centers, j),
                at(tile.best, i),
            )
            if squared < best:
                put(tile.winners, i, j)
                put(tile.best, i, squared)
                put(tile.second, i, best)
            elif squared < at(tile.second, i):
                put(tile.second, i, squared)
