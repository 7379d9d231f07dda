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
    gather,
    load,
    prefetch,
    put,
    reinterpret,
    rolled,
    splat,
    store,
    total,
)

# Rows and centres scored at once: eight registers of sums keep the multipliers busy.
TILE, PANEL = (8, LANES) if LANES == 16 else (4, 2 * LANES)
BATCH = 32  # rows scored between two readings of the panels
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

    codes: I32x3  # (panels, pairs of columns, PANEL)
    steps: F32  # the length of one integer unit
    squares: F32  # a lower bound on the squared length


class Scores(NamedTuple):
    """What `score` finds for one batch of rows."""

    bounds: F32x2  # (BATCH, lanes of all panels): no squared distance is less
    terms: F32x2  # (3, BATCH): each row's length, and the two multiples of it that scores need


@kernel
def encode(points: Realx2, frame: Frame, codes: I16x2, lengths: F32) -> float:
    """Write each row's code and length, and return the longest rounding error of any code."""
    d, width, origin = points.shape[1], codes.shape[1], frame.origin
    whole, worst = d & -8, 0.0
    for row in range(len(points)):
        sums, squared = splat(0.0, 8), 0.0
        for f in range(0, whole, 8):
            rolled()
            values = convert(load(points, row * d + f, 8), np.float64) - load(origin, f, 8)
            values *= frame.scale
            sums = fma(values, values, sums)
        for f in range(d & 7):
            rolled()
            value = (at(points, row * d + whole + f) - at(origin, whole + f)) * frame.scale
            squared += value * value
        length = math.sqrt(squared + total(sums))
        put(lengths, row, length)
        put(codes, row * width + width - 1, 0)
        factor = _LENGTH * frame.scale / length if FLOOR < length < FAR else 0.0
        sums, squared = splat(0.0, 8), 0.0
        for f in range(0, whole, 8):
            rolled()
            values = convert(load(points, row * d + f, 8), np.float64) - load(origin, f, 8)
            values *= factor
            rounded = values + _ROUNDER
            store(codes, row * width + f, reinterpret(rounded, np.int64))
            values -= rounded - _ROUNDER
            sums = fma(values, values, sums)
        for f in range(d & 7):
            rolled()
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
    start = (j // PANEL) * pairs * PANEL + j % PANEL
    for pair in range(pairs):
        rolled()
        put(panels.codes, start + pair * PANEL, at(codes, row * pairs + pair))
    near = length < FAR / 2
    put(panels.steps, j, length / _LENGTH if near else 0.0)
    put(panels.squares, j, length * length * (1 - ROUNDING) - FLOOR / 2 if near else FAR * FAR / 8)


@kernel
def fill_panels(panels: Panels, codes: I32x2, lengths: F32) -> None:
    for j in range(len(codes)):
        set_lane(panels, j, codes, lengths, j)


@inline
def _write_bound(scores: Scores, slot: int, start: int, products: Vector, panels: Panels) -> None:
    cross = convert(products, np.float32) * load(panels.steps, start, PANEL)
    bound = fma(cross, at(scores.terms, BATCH + slot), load(panels.squares, start, PANEL))
    bound += at(scores.terms, 2 * BATCH + slot)
    store(scores.bounds, slot * scores.bounds.shape[1] + start, bound)


@inline
def score(
    codes: I32x2, lengths: F32, rows: I32, first: int, panels: Panels, error: int, scores: Scores
) -> None:
    """Bound the squared distances from `BATCH` listed rows to every centre."""
    pairs, own = codes.shape[1], gather(lengths, load(rows, first, BATCH))
    store(scores.terms, 0, own)
    store(scores.terms, BATCH, own * (-2 / _LENGTH))
    store(scores.terms, 2 * BATCH, own * own * (1 - ROUNDING))
    ahead = (at(rows, first + BATCH - 1) + 1) * pairs
    for start in range(0, len(panels.steps), PANEL):
        for slot in range(0, BATCH, TILE):
            rolled()
            i = first + slot
            r0, r1 = at(rows, i) * pairs, at(rows, i + 1) * pairs
            r2, r3 = at(rows, i + 2) * pairs, at(rows, i + 3) * pairs
            r4, r5 = at(rows, i + TILE - 4) * pairs, at(rows, i + TILE - 3) * pairs
            r6, r7 = at(rows, i + TILE - 2) * pairs, at(rows, i + TILE - 1) * pairs
            p0 = p1 = p2 = p3 = p4 = p5 = p6 = p7 = splat(np.int32(error), PANEL)
            for pair in range(pairs):
                rolled()
                prefetch(codes, ahead + slot * pairs + pair * TILE)
                column = load(panels.codes, start * pairs + pair * PANEL, PANEL)
                p0 = dot_pairs(column, at(codes, r0 + pair), p0)
                p1 = dot_pairs(column, at(codes, r1 + pair), p1)
                p2 = dot_pairs(column, at(codes, r2 + pair), p2)
                p3 = dot_pairs(column, at(codes, r3 + pair), p3)
                if TILE > 4:
                    p4 = dot_pairs(column, at(codes, r4 + pair), p4)
                    p5 = dot_pairs(column, at(codes, r5 + pair), p5)
                    p6 = dot_pairs(column, at(codes, r6 + pair), p6)
                    p7 = dot_pairs(column, at(codes, r7 + pair), p7)
            _write_bound(scores, slot, start, p0, panels)
            _write_bound(scores, slot + 1, start, p1, panels)
            _write_bound(scores, slot + 2, start, p2, panels)
            _write_bound(scores, slot + 3, start, p3, panels)
            if TILE > 4:
                _write_bound(scores, slot + 4, start, p4, panels)
                _write_bound(scores, slot + 5, start, p5, panels)
                _write_bound(scores, slot + 6, start, p6, panels)
                _write_bound(scores, slot + 7, start, p7, panels)


@inline
def pad_rows(rows: I32, count: int) -> None:
    """Repeat the last listed row up to a whole batch."""
    for i in range(count, (count + BATCH - 1) & -BATCH):
        rolled()
        put(rows, i, at(rows, count - 1))
