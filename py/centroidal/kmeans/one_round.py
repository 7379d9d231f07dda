"""A single round of assigning and averaging, for rows that no later round will see."""

import numpy as np

from centroidal.kernels.sums import Moves, move_rows
from centroidal.kmeans.tally import Means, Tally
from centroidal.rows.checks import Extent, survey
from centroidal.rows.glance import nearest_at_a_glance
from centroidal.rows.sums import UNWEIGHTED, empty_sums, grid_for


def one_round(
    points: np.ndarray,
    weights: np.ndarray | None,
    centers: np.ndarray,
    extent: Extent,
    n_threads: int | None,
) -> tuple[np.ndarray, Means]:
    """The labels and means of a sweep, without the layout and the bounds that it builds."""
    n, labels = len(points), nearest_at_a_glance(points, centers, n_threads)
    grid = grid_for(extent, None if weights is None else survey(weights), n, points.dtype)
    sums, moves = empty_sums(grid, *centers.shape), Moves(np.arange(n, dtype=np.int32), labels)
    before = np.full(n, -1, np.int32)
    move_rows(points, UNWEIGHTED if weights is None else weights, before, moves, n, grid, sums)
    return labels, Tally(sums, grid, n, n * len(centers)).means(centers)
