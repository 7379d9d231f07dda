"""The distances between all rows of a sample, which give the silhouette of any number of cuts."""

import numpy as np

from centroidal.metrics.silhouette import silhouette_values
from centroidal.rows.costs import costs_from, lay_out
from centroidal.rows.kernels.algebra import add_by_label
from centroidal.rows.metric import EUCLIDEAN


class Closeness:
    def __init__(self, points: np.ndarray) -> None:
        points, self._rows = np.asarray(points, np.float64), np.arange(len(points))
        costs = lay_out(points, np.ones(len(points)), points, EUCLIDEAN, boxed=False)
        self._distances = costs_from(costs, self._rows)

    def silhouette(self, labels: np.ndarray) -> float:
        """Of the first labels. It is 0 where it is not defined."""
        rows, labels = self._rows, labels[: len(self._rows)]
        sizes = np.bincount(labels)
        if not 1 < np.count_nonzero(sizes) < len(rows):
            return 0.0
        sums = np.zeros((len(sizes), self._distances.shape[1]))
        add_by_label(self._distances, labels, sums)
        own, sums[labels, rows], sums[sizes == 0] = sums[labels, rows], np.inf, np.inf
        other = (sums[:, : len(rows)] / np.maximum(sizes, 1)[:, None]).min(axis=0)
        return float(silhouette_values(own, sizes[labels] - 1, other).sum() / len(rows))
