"""Whether the rows thin out between neighbouring clusters.

One cloud, however skewed or stretched, has no such valley, though cutting it may earn a fine
silhouette. Groups that touch have one, though their silhouette is no better than chance.
"""

import math

import numpy as np

from centroidal.rows.assign import nearest
from centroidal.segments.kernels.valleys import BINS, MARGIN, measure_valleys

_LIKELY, _SURE = 3.2, 3.6  # depths; an even spread seldom passes 3


def is_finely_valued(points: np.ndarray) -> bool:
    """Counts and categories have valleys between their values, which say nothing of groups."""
    return all(len(np.unique(axis)) >= max(len(points) / 4, 50) for axis in points.T)


def _depths(points: np.ndarray, centers: np.ndarray) -> np.ndarray:
    depths, counts = (
        np.zeros(len(centers)),
        np.zeros((len(centers), BINS + 2 * MARGIN + 1), np.int32),
    )
    labels = nearest(points, centers, 1)
    measure_valleys(points, centers, labels, np.empty((len(points), 2)), counts, depths)
    return depths


def mostly_have_valleys(points: np.ndarray, centers: np.ndarray) -> bool:
    return bool(np.median(_depths(points, centers)) >= _LIKELY)


def find_valleys(points: np.ndarray, centers: np.ndarray) -> tuple[bool, bool]:
    """Whether any cluster has a valley towards its nearest, and whether every one surely has."""
    depths = _depths(points, centers)
    # Few rows cannot make a sure valley, even if it is empty.
    needed = min(_LIKELY, math.sqrt(len(points) / len(centers)) / 3)
    return bool(depths.max() >= needed), bool(depths.min() >= _SURE)
