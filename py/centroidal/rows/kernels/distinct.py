"""Groups equal rows, and orders the groups by their content alone."""

from typing import Any

import numpy as np

from centroidal.support.compiler.arrays import I32, U64, Storedx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put, reinterpret

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW = np.uint64(0xFFFFFFFF)


@inline
def _mix(bits: np.uint64) -> np.uint64:
    bits = (bits ^ (bits >> _HALF)) * _ODD
    return (bits ^ (bits >> np.uint64(29))) * _ODD


@kernel
def hash_rows(points: Storedx2, first: int, keys: U64) -> None:
    """Each key holds a hash of the row's values above its index, which counts from `first`."""
    n, d = points.shape
    for row in range(n):
        mixed = np.uint64(0)
        for f in range(d):
            # Adding zero makes float32 and float64 agree, and both signs of zero.
            bits = reinterpret(at(points, row * d + f) + 0.0, np.uint64)
            mixed += _mix(bits + np.uint64(f + 1) * _ODD)
        put(keys, row, (_mix(mixed) & ~_LOW) | np.uint64(first + row))


@inline
def _row_of(key: np.uint64) -> Any:
    return np.int64(key & _LOW)


@inline
def _compare(points: Storedx2, one: int, other: int) -> int:
    d = points.shape[1]
    for f in range(d):
        first, second = at(points, one * d + f), at(points, other * d + f)
        if first != second:
            return -1 if first < second else 1
    return 0


@kernel
def group_rows(points: Storedx2, keys: U64, rows: I32, groups: I32) -> int:
    """From sorted keys, write one row of each group and each row's group; returns their number."""
    count = start = 0
    while start < len(keys):
        stop, first = start + 1, count
        while stop < len(keys) and (at(keys, stop) ^ at(keys, start)) <= _LOW:
            stop += 1
        # Different rows that share a hash are put in order of their values.
        for i in range(start, stop):
            row, place, order = _row_of(at(keys, i)), first, 1
            while place < count:
                order = _compare(points, row, at(rows, place))
                if order <= 0:
                    break
                place += 1
            if order:
                for later in range(count, place, -1):
                    put(rows, later, at(rows, later - 1))
                put(rows, place, row)
                count += 1
        for i in range(start, stop):
            row, place = _row_of(at(keys, i)), first
            while place < count - 1 and _compare(points, row, at(rows, place)):
                place += 1
            put(groups, row, place)
        start = stop
    return count
