"""Rows as 16-bit integers, whose products bound distances at twice the speed of float32.

Each row, less an origin, is scaled to the length `_LENGTH` and rounded. By Cauchy-Schwarz, the
integer product of two such codes is then off by at most `_LENGTH` times their rounding errors'
lengths, which are measured. Bounds are in the units of `Frame`.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kernels.arrays import F32, F64, I32, F32x2, I16x2, I32x2, I32x3, Realx2
from centroidal.kernels.compiler import inline, kernel
from centroidal.kernels.lanes import (
    LANES,
    Vector,
    at,
    convert,
    dot_pairs,
    fma,
    load,
    put,
    reinterpret,
    splat,
    store,
    total,
)

TILE = 8  # rows scored at once
_LENGTH = 32700.0
_ROUNDER = 1.5 * 2.0**52
# Covers float32 rounding of the squared lengths and of the few operations that combine them.
ROUNDING = 2.0**-20
# Covers float32 underflow.
FLOOR = 2.0**-100
# A centre further out than this would overflow float32. Rows never are.
FAR = 2.0**60


class Frame(NamedTuple):
    """Where filters measure from, and a power of two that brings every row within float32."""

    origin: F64
    scale: float


class Panels(NamedTuple):
    """Coded centres, one to a lane. Spare lanes have an infinite `squares`."""

    codes: I32x3  # (panels, pairs of columns, LANES)
    steps: F32  # the length of one integer unit
    squares: F32  # a lower bound on the squared length


@kernel
def encode(points: Realx2, frame: Frame, codes: I16x2, lengths: F32) -> float:
    """Write each row's code and length, and return the longest rounding error of any code."""
    d, width, origin = points.shape[1], codes.shape[1], frame.origin
    whole, worst = d & -8, 0.0
    for row in range(len(points)):
        sums, squared = splat(0.0, 8), 0.0
        for f in range(0, whole, 8):
            values = convert(load(points, row * d + f, 8), np.float64) - load(origin, f, 8)
            values *= frame.scale
            sums = fma(values, values, sums)
        for f in range(d & 7):
            value = (at(points, row * d + whole + f) - at(origin, whole + f)) * frame.scale
            squared += value * value
        length = math.sqrt(squared + total(sums))
        put(lengths, row, length)
        put(codes, row * width + width - 1, 0)
        factor = _LENGTH * frame.scale / length if FLOOR < length < FAR else 0.0
        sums, squared = splat(0.0, 8), 0.0
        for f in range(0, whole, 8):
            values = convert(load(points, row * d + f, 8), np.float64) - load(origin, f, 8)
            values *= factor
            rounded = values + _ROUNDER
            store(codes, row * width + f, reinterpret(rounded, np.int64))
            values -= rounded - _ROUNDER
            sums = fma(values, values, sums)
        for f in range(d & 7):
            value = (at(points, row * d + whole + f) - at(origin, whole + f)) * factor
            put(codes, row * width + whole + f, reinterpret(value + _ROUNDER, np.int64))
            value -= (value + _ROUNDER) - _ROUNDER
            squared += value * value
        squared += total(sums)
        worst = squared if squared > worst else worst
    return math.sqrt(worst)


@inline
def product_error(first_error: float, second_error: float) -> int:
    """How far an integer product can be from the true one, given both rounding errors."""
    return int(first_error * _LENGTH + second_error * (_LENGTH + first_error)) + 2


@inline
def score_error(lengths: Vector, other_lengths: Vector, error: int) -> Vector:
    """How far a squared distance can lie above its score."""
    squares = lengths * lengths + other_lengths * other_lengths
    return lengths * other_lengths * (4.001 * error / _LENGTH**2) + squares * (2 * ROUNDING) + FLOOR


@inline
def set_lane(panels: Panels, j: int, codes: I32x2, lengths: F32, row: int) -> None:
    pairs, length = codes.shape[1], np.float64(at(lengths, row))
    start = (j // LANES) * pairs * LANES + j % LANES
    for pair in range(pairs):
        put(panels.codes, start + pair * LANES, at(codes, row * pairs + pair))
    near = length < FAR / 2
    put(panels.steps, j, length / _LENGTH if near else 0.0)
    put(panels.squares, j, length * length * (1 - ROUNDING) - FLOOR / 2 if near else FAR * FAR / 8)


@kernel
def fill_panels(panels: Panels, codes: I32x2, lengths: F32) -> None:
    for j in range(len(codes)):
        set_lane(panels, j, codes, lengths, j)


@inline
def _bound(products: Vector, length: float, steps: Vector, squares: Vector) -> Vector:
    cross = convert(products, np.float32) * steps
    own = length * length * np.float32(1 - ROUNDING)
    return fma(cross, length * np.float32(-2 / _LENGTH), squares) + own


@inline
def score(
    codes: I32x2,
    lengths: F32,
    rows: I32,
    first: int,
    count: int,
    panels: Panels,
    error: int,
    scores: F32x2,
) -> None:
    """Lower bounds on the squared distances from `count` listed rows to every centre.

    Whole tiles are read, so `rows` must go on with valid rows up to a multiple of `TILE`.
    """
    pairs, size = codes.shape[1], scores.shape[1]
    for panel in range(len(panels.codes)):
        steps = load(panels.steps, panel * LANES, LANES)
        squares = load(panels.squares, panel * LANES, LANES)
        for slot in range(0, count, TILE):
            i = first + slot
            r0, r1, r2, r3 = at(rows, i), at(rows, i + 1), at(rows, i + 2), at(rows, i + 3)
            r4, r5, r6, r7 = at(rows, i + 4), at(rows, i + 5), at(rows, i + 6), at(rows, i + 7)
            p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = splat(np.int32(error), LANES)
            for pair in range(pairs):
                column = load(panels.codes, (panel * pairs + pair) * LANES, LANES)
                p0 = dot_pairs(column, at(codes, r0 * pairs + pair), p0)
                p1 = dot_pairs(column, at(codes, r1 * pairs + pair), p1)
                p2 = dot_pairs(column, at(codes, r2 * pairs + pair), p2)
                p3 = dot_pairs(column, at(codes, r3 * pairs + pair), p3)
                p4 = dot_pairs(column, at(codes, r4 * pairs + pair), p4)
                p5 = dot_pairs(column, at(codes, r5 * pairs + pair), p5)
                p6 = dot_pairs(column, at(codes, r6 * pairs + pair), p6)
                p7 = dot_pairs(column, at(codes, r7 * pairs + pair), p7)
            out = slot * size + panel * LANES
            store(scores, out, _bound(p0, at(lengths, r0), steps, squares))
            store(scores, out + size, _bound(p1, at(lengths, r1), steps, squares))
            store(scores, out + 2 * size, _bound(p2, at(lengths, r2), steps, squares))
            store(scores, out + 3 * size, _bound(p3, at(lengths, r3), steps, squares))
            store(scores, out + 4 * size, _bound(p4, at(lengths, r4), steps, squares))
            store(scores, out + 5 * size, _bound(p5, at(lengths, r5), steps, squares))
            store(scores, out + 6 * size, _bound(p6, at(lengths, r6), steps, squares))
            store(scores, out + 7 * size, _bound(p7, at(lengths, r7), steps, squares))


@inline
def pad_rows(rows: I32, count: int, multiple: int) -> None:
    """Repeat the last listed row up to a multiple of a power of two."""
    for i in range(count, (count + multiple - 1) & -multiple):
        put(rows, i, at(rows, count - 1))
