"""Near rows by whole-number distances, which are the same on every processor."""

import math
from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import I32, F32x2, I32x2, I32x3
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    dot_pairs,
    lane,
    load,
    lowest_bit,
    mask_bits,
    put,
    rolled,
    splat,
    total,
)
from centroidal.support.kernels.elementary import exp, log

PANEL, AT_ONCE = 32, 4  # rows that are offered together, and that look at them together
FAR = 1 << 30
_WIDTH = 2 * LANES


class CodedRows(NamedTuple):
    """Pairs of int16, in a multiple of 16 pairs, and filled up to whole panels."""

    pairs: I32x2
    panels: I32x3  # (panels, pairs, PANEL)
    squares: I32  # `FAR` for the filling


class Heaps(NamedTuple):
    """For each row its nearest so far, with the furthest of them first."""

    squared: I32x2
    others: I32x2


@inline
def _admit(heaps: Heaps, row: int, other: int, squared: int) -> None:
    size = heaps.squared.shape[1]
    first, place = row * size, 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size:
            child += at(heaps.squared, first + child + 1) > at(heaps.squared, first + child)
        if at(heaps.squared, first + child) <= squared:
            break
        put(heaps.squared, first + place, at(heaps.squared, first + child))
        put(heaps.others, first + place, at(heaps.others, first + child))
        place = child
    put(heaps.squared, first + place, squared)
    put(heaps.others, first + place, other)


@inline
def _offer(rows: CodedRows, heaps: Heaps, row: int, first: int, products: Vector) -> None:
    squared = load(rows.squares, first, _WIDTH) - products - products + at(rows.squares, row)
    top = row * heaps.squared.shape[1]
    nearer = mask_bits(squared < at(heaps.squared, top))
    while nearer:
        i = lowest_bit(nearer)
        nearer &= nearer - 1
        if first + i != row and lane(squared, i) < at(heaps.squared, top):
            _admit(heaps, row, first + i, lane(squared, i))


@kernel
def search_panels(rows: CodedRows, start: int, stop: int, offered: I32, heaps: Heaps) -> None:
    """Compare rows from `start` to `stop`, multiples of `AT_ONCE`, with the `offered` panels."""
    width = rows.pairs.shape[1]
    for panel in offered:
        for part in range(0, PANEL, _WIDTH):
            for row in range(start, stop, AT_ONCE):
                sum0 = sum1 = sum2 = sum3 = splat(np.int32(0), _WIDTH)
                for pair in range(width):
                    rolled()
                    column = load(rows.panels, (panel * width + pair) * PANEL + part, _WIDTH)
                    sum0 = dot_pairs(column, at(rows.pairs, row * width + pair), sum0)
                    sum1 = dot_pairs(column, at(rows.pairs, (row + 1) * width + pair), sum1)
                    sum2 = dot_pairs(column, at(rows.pairs, (row + 2) * width + pair), sum2)
                    sum3 = dot_pairs(column, at(rows.pairs, (row + 3) * width + pair), sum3)
                for step in range(AT_ONCE):
                    _offer(rows, heaps, row + step, panel * PANEL + part, sum0)
                    sum0, sum1, sum2 = sum1, sum2, sum3


@kernel
def visit_friends(
    rows: CodedRows, start: int, stop: int, friends: I32x2, seen: I32, heaps: Heaps
) -> None:
    """Offer each row the `friends` of its friends. `seen` starts at -1 for every row."""
    width, size, n_friends = rows.pairs.shape[1], heaps.others.shape[1], friends.shape[1]
    for row in range(start, stop):
        seen[row] = row
        for place in range(size):
            seen[heaps.others[row, place]] = row
        for step in range(n_friends * n_friends):
            other = friends[friends[row, step // n_friends], step % n_friends]
            if seen[other] == row:
                continue
            seen[other], sums = row, splat(np.int32(0), LANES)
            for pair in range(0, width, LANES):
                own = load(rows.pairs, row * width + pair, LANES)
                sums = dot_pairs(own, load(rows.pairs, other * width + pair, LANES), sums)
            squared = rows.squares[row] + rows.squares[other] - 2 * total(sums)
            if squared < heaps.squared[row, 0]:
                _admit(heaps, row, other, squared)


@kernel
def fill_affinities(squared: I32x2, perplexity: float, affinities: F32x2) -> None:
    """Gaussian shares of each row's rising distances, as wide as gives that perplexity."""
    size, wanted = squared.shape[1], log(perplexity)
    for row in range(len(squared)):
        least = squared[row, 0]
        sharpness, low, high = 4 / max(squared[row, size - 1] - least, 1.0), 0.0, math.inf
        for _ in range(40):
            mass = moment = 0.0
            for place in range(size):
                power = (squared[row, place] - least) * sharpness
                affinities[row, place] = share = exp(-min(power, 60.0))
                mass, moment = mass + share, moment + share * power
            excess = log(mass) + moment / mass - wanted
            if abs(excess) < 0.005:
                break
            low, high = (sharpness, high) if excess > 0 else (low, sharpness)
            sharpness = 2 * sharpness if high == math.inf else (low + high) / 2
        for place in range(size):
            affinities[row, place] /= mass
