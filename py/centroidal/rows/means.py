"""The means of clusters whose labels are known."""

import numpy as np

from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.sums import Moves, cluster_means, move_rows
from centroidal.rows.sums import UNWEIGHTED, empty_sums, grid_for


def means_of(
    points: np.ndarray,
    weights: np.ndarray | None,
    labels: np.ndarray,
    centers: np.ndarray,
    extent: Extent | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Means and weights, from exact sums over int32 labels. An empty cluster keeps its centre."""
    n, weight_extent = len(points), None if weights is None else survey(weights)
    grid = grid_for(extent or survey(points), weight_extent, n, points.dtype)
    sums, moves = empty_sums(grid, *centers.shape), Moves(np.arange(n, dtype=np.int32), labels)
    before = np.full(n, -1, np.int32)
    move_rows(points, UNWEIGHTED if weights is None else weights, before, moves, n, grid, sums)
    means, totals = np.empty_like(centers), np.empty(len(centers))
    cluster_means(sums, grid, centers, means, totals)
    return means, totals
