"""Finds each row's two nearest centres with integer minima alone.

A *key* is a float32 score with its centre's index in the low bits. Floats from zero up order as
their bits do, so the least key names its own centre.
"""

import numpy as np

from centroidal.kernels.arrays import F32x2, I32x2
from centroidal.kernels.compiler import inline
from centroidal.kernels.lanes import (
    LANES,
    Vector,
    iota,
    load,
    maximum,
    minimum,
    reinterpret,
    rolled,
    splat,
    store,
    zip_high,
    zip_low,
)

NO_KEY = 0x7F7FFFFF  # the largest float32


@inline
def key_mask(count: int) -> int:
    """The low bits that hold an index below `count`."""
    mask = 1
    while mask < count - 1:
        mask = 2 * mask + 1
    return mask


@inline
def best_two(best: Vector, second: Vector, key: Vector) -> tuple[Vector, Vector]:
    return minimum(best, key), minimum(second, maximum(best, key))


@inline
def _keys(scores: F32x2, start: int, mask: int, index: Vector) -> Vector:
    return (reinterpret(load(scores, start, LANES), np.int32) & ~mask) | index


@inline
def rank(scores: F32x2, slot: int, mask: int, keys: I32x2) -> None:
    """The two least keys of `LANES` rows, left in the first vector of each half of `keys`."""
    size, half = scores.shape[1], LANES * LANES
    for i in range(0, LANES, 2):
        one, other, index = (slot + i) * size, (slot + i + 1) * size, iota(LANES)
        best, other_best = _keys(scores, one, mask, index), _keys(scores, other, mask, index)
        second = other_second = splat(np.int32(NO_KEY), LANES)
        for j in range(LANES, size, LANES):
            rolled()
            index += LANES
            best, second = best_two(best, second, _keys(scores, one + j, mask, index))
            other_best, other_second = best_two(
                other_best, other_second, _keys(scores, other + j, mask, index)
            )
        store(keys, i * LANES, best)
        store(keys, i * LANES + LANES, other_best)
        store(keys, half + i * LANES, second)
        store(keys, half + i * LANES + LANES, other_second)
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
