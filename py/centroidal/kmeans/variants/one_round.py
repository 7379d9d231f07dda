"""A single round of assigning and averaging, for rows that no later round will see."""

import numpy as np

from centroidal.rows.assign import nearest
from centroidal.rows.checks import Extent
from centroidal.rows.sums import means_of


def one_round(
    points: np.ndarray,
    weights: np.ndarray | None,
    centers: np.ndarray,
    extent: Extent,
    n_threads: int | None,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The labels, means and weights of a sweep, without the layout and bounds that it builds."""
    if len(centers) == 1:
        labels = np.zeros(len(points), np.int32)
    else:
        labels = nearest(points, centers, n_threads)
    return labels, *means_of(points, weights, labels, centers, extent)
