"""Every row's distance to every centre, from differences, so that nothing cancels."""

import math
from typing import NamedTuple

from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64x2, Real, Realx2, Realx3
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    fma,
    lane,
    load,
    lowest_bit,
    mask_bits,
    put,
    root,
    store,
)

# Lanes run across centres, which is the order of the result.
WIDTH = 2 * LANES
_TILE = 4
STAGED_ROWS = 16 * _TILE


class Panels(NamedTuple):
    """Centres in the rows' own type, `WIDTH` to a panel."""

    origin: Real  # (d,) subtracted from rows and centres alike
    shifted: Realx3  # (panels, d, WIDTH)
    floors: Realx2  # (panels, WIDTH) a smaller distance may be spoilt by rounding
    centers: F64x2  # (k, d) as given


@inline
def _careful_distance(points: Realx2, row: int, centers: F64x2, center: int) -> float:
    """In float64, and scaled so that no square overflows or vanishes."""
    total = squared_distance(points, row, centers, center)
    if not (total < 1e-280 or total > 1e300):
        return math.sqrt(total)
    d, widest, total = points.shape[1], 1e-307, 0.0
    for j in range(d):
        widest = max(widest, abs(at(points, row * d + j) - at(centers, center * d + j)))
    for j in range(d):
        gap = (at(points, row * d + j) - at(centers, center * d + j)) / widest
        total += gap * gap
    return widest * math.sqrt(total)


@inline
def _write(
    squares: Vector, floors: Vector, distances: Realx2, row: int, first: int, count: int
) -> int:
    """Store one row's part of a panel, and return a bit for each distance that may be inexact."""
    if row >= len(distances):
        return 0
    roots, place = root(squares), row * distances.shape[1] + first
    if place + WIDTH <= distances.size:
        # A short panel spills into places that are written later.
        store(distances, place, roots)
    else:
        for i in range(count):
            put(distances, place + i, lane(roots, i))
    return ~mask_bits((roots >= floors) & (roots - roots == 0)) & ((1 << count) - 1)


@kernel
def fill_distances(points: Realx2, panels: Panels, staged: Realx2, distances: Realx2) -> bool:
    """Fill `distances` (n, k), and return whether none is NaN. `staged` is (STAGED_ROWS, d)."""
    (n, d), k = points.shape, len(panels.centers)
    origin, shifted, all_floors, centers = panels
    clean = True
    for start in range(0, n, STAGED_ROWS):
        rows = min(STAGED_ROWS, n - start)
        for i in range(rows):
            for j in range(d):
                put(staged, i * d + j, at(points, (start + i) * d + j) - at(origin, j))
        for panel in range(len(shifted) - 1, -1, -1):
            first = panel * WIDTH
            count, floors = min(WIDTH, k - first), load(all_floors, first, WIDTH)
            for i in range(0, rows, _TILE):
                sum0 = sum1 = sum2 = sum3 = floors * 0
                for j in range(d):
                    column = load(shifted, (panel * d + j) * WIDTH, WIDTH)
                    gap0 = column - at(staged, i * d + j)
                    gap1 = column - at(staged, (i + 1) * d + j)
                    gap2 = column - at(staged, (i + 2) * d + j)
                    gap3 = column - at(staged, (i + 3) * d + j)
                    sum0, sum1 = fma(gap0, gap0, sum0), fma(gap1, gap1, sum1)
                    sum2, sum3 = fma(gap2, gap2, sum2), fma(gap3, gap3, sum3)
                row = start + i
                upper = _write(sum0, floors, distances, row, first, count)
                upper |= _write(sum1, floors, distances, row + 1, first, count) << 32
                lower = _write(sum2, floors, distances, row + 2, first, count)
                lower |= _write(sum3, floors, distances, row + 3, first, count) << 32
                while upper or lower:
                    if upper:
                        bit = lowest_bit(upper)
                        upper &= upper - 1
                    else:
                        bit = 64 + lowest_bit(lower)
                        lower &= lower - 1
                    inexact, center = row + (bit >> 5), first + (bit & 31)
                    distance = _careful_distance(points, inexact, centers, center)
                    put(distances, inexact * k + center, distance)
                    clean &= distance == distance
    return clean
