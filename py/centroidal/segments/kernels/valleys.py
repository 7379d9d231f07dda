"""Counts the rows along the line from each centre to its nearest."""

import math

from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64, I32, F64x2, I32x2
from centroidal.support.compiler.kernel import inline, kernel

BINS, MARGIN = 12, 3  # from one centre to the other, and beyond each
_WIDEST = 4  # of a valley, in bins
_TUBE = 1.4  # its squared radius, over the mean of the wider cluster


@inline
def _depth(counts: I32x2, j: int) -> float:
    """How far the count in a window falls below the highest ones on both sides of it."""
    deepest, width, size = 0.0, 1, counts.shape[1]
    while width <= _WIDEST:
        for middle in range(1, size - width - 1):
            floor, left, right = counts[j, middle + width] - counts[j, middle], 0, 0
            for first in range(size - width):
                count = counts[j, first + width] - counts[j, first]
                left = max(left, count) if first <= middle else left
                right = max(right, count) if first >= middle else right
            rim = min(left, right)
            deepest = max(deepest, (rim - floor) / math.sqrt(max(rim + floor, 1)))
        width *= 2
    return deepest


@kernel
def measure_valleys(
    points: F64x2, centers: F64x2, labels: I32, places: F64x2, counts: I32x2, depths: F64
) -> None:
    """In standard deviations of a count. `places` is (n, 2), and `counts` starts at zero."""
    for own in range(len(centers)):
        other, length = own, math.inf
        for j in range(len(centers)):
            squared = squared_distance(centers, own, centers, j)
            if 0 < squared < length:
                other, length = j, squared
        if other == own:
            continue
        own_sum = other_sum = own_count = other_count = 0.0
        for row in range(len(points)):
            squared = squared_distance(points, row, centers, own)
            along = (squared - squared_distance(points, row, centers, other)) / (2 * length) + 0.5
            aside = squared - along * along * length
            places[row, 0], places[row, 1] = along, aside
            if labels[row] == own:
                own_sum, own_count = own_sum + aside, own_count + 1
            elif labels[row] == other:
                other_sum, other_count = other_sum + aside, other_count + 1
        # Rows of any cluster count, within a tube: two cells alone narrow where they meet.
        wider = max(own_sum / max(own_count, 1), other_sum / max(other_count, 1))
        for row in range(len(points)):
            place = places[row, 0] * BINS + MARGIN
            if places[row, 1] <= _TUBE * wider + 1e-6 * length and 0 <= place < BINS + 2 * MARGIN:
                counts[own, int(place) + 1] += 1
        for edge in range(1, counts.shape[1]):
            counts[own, edge] += counts[own, edge - 1]
        depths[own] = _depth(counts, own)
