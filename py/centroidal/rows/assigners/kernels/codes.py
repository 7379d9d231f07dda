"""Rows as 16-bit integers, whose products bound distances at twice the speed of float32.

Each row, less an origin, is scaled to the length `LENGTH` and rounded. By Cauchy-Schwarz, the
integer product of two such codes is then off by at most `LENGTH` times their rounding errors'
lengths, which are measured. Bounds are in the units of `Frame`.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import F32, F64, I16x2, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    at,
    convert,
    fma,
    load,
    put,
    reinterpret,
    rolled,
    splat,
    store,
    total,
)

LENGTH = 32700.0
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


@kernel
def encode(points: Storedx2, frame: Frame, codes: I16x2, lengths: F32) -> float:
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
        factor = LENGTH * frame.scale / length if FLOOR < length < FAR else 0.0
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
    return int(first_error * LENGTH + second_error * (LENGTH + first_error)) + 2
