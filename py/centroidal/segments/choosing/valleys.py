"""Whether the rows thin out between neighbouring clusters.

One cloud, however skewed or stretched, has no such valley, though cutting it may earn a fine
silhouette. Groups that touch have one, though their silhouette is no better than chance.
"""

import math

import numpy as np

from centroidal.rows.assign import squared_to_own

_BINS = 12  # from one centre to the other
_WIDTHS = (1, 2, 4)  # of a valley, in bins
_LIKELY, _SURE = 3.2, 3.6  # depths; an even spread seldom passes 3


def is_finely_valued(points: np.ndarray) -> bool:
    """Counts and categories have valleys between their values, which say nothing of groups."""
    return all(len(np.unique(axis)) >= max(len(points) / 4, 50) for axis in points.T)


def find_valleys(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> tuple[bool, bool]:
    """Whether any cluster has a valley towards its nearest, and whether every one surely has."""
    depths = _depths(points, centers, labels)
    # Few rows cannot make a sure valley, even if it is empty.
    needed = min(_LIKELY, math.sqrt(len(points) / len(centers)) / 3)
    return max(depths) >= needed, min(depths) >= _SURE


def _depths(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> list[float]:
    """Between each centre and its nearest, in standard deviations of a count."""
    squared = [
        squared_to_own(points, centers, np.full(len(points), j, np.int32))
        for j in range(len(centers))
    ]
    depths = []
    for own, center in enumerate(centers):
        lengths = ((centers - center) ** 2).sum(axis=1)
        lengths[own] = np.inf
        other = int(lengths.argmin())
        members = (labels == own) | (labels == other)
        if not 0 < (length := lengths[other]) < np.inf or not members.any():
            depths.append(0.0)
            continue
        along = (squared[own] - squared[other]) / (2 * length) + 0.5
        aside = squared[own] - along * along * length
        # Rows of any cluster count, within a tube: two cells alone narrow where they meet.
        reach = np.sort(aside[members])[3 * members.sum() // 4] + 1e-6 * length
        depths.append(_depth(along[aside <= reach]))
    return depths


def _depth(along: np.ndarray) -> float:
    """How far the count in a window falls below the highest ones on both sides of it."""
    margin = max(_WIDTHS) // 2
    totals = np.searchsorted(np.sort(along), np.arange(-margin, _BINS + margin + 1) / _BINS)
    deepest = 0.0
    for width in _WIDTHS:
        counts = totals[width:] - totals[:-width]
        left, right = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        rim = np.minimum(left, right)
        deepest = max(deepest, ((rim - counts) / np.sqrt(np.maximum(rim + counts, 1))).max())
    return float(deepest)
