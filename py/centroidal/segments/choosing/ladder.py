"""Fits of rising k, each of which starts from the one before."""

from typing import NamedTuple

import numpy as np

from centroidal.kmeans.refine.swaps import refine
from centroidal.rows.assign import nearest, squared_to_own
from centroidal.rows.sampling import independent_sample
from centroidal.rows.sums import means_of
from centroidal.work import Work

_CANDIDATES = 3  # for each new centre, as in greedy k-means++
_NEIGHBOURS = 6  # a row is compared only with centres near its own
_ROW_OVERHEAD = 16  # in columns


class Rung(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray
    squared: np.ndarray  # each row's distance to its own centre


class Ladder:
    """Each fit may do the work of so many `passes`, over the rows."""

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray | None,
        passes: float,
        rng: np.random.Generator,
    ) -> None:
        self._points, self._passes, self._rng = np.ascontiguousarray(points), passes, rng
        self._weights = np.ones(len(points)) if weights is None else weights
        self._zeros = np.zeros(len(points), np.int32)
        self._rungs = [self._rung(self._means(self._zeros, 1))]

    def _means(self, labels: np.ndarray, k: int) -> np.ndarray:
        return means_of(self._points, self._weights, labels, np.zeros((k, self._points.shape[1])))[
            0
        ]

    def _rung(self, centers: np.ndarray) -> Rung:
        labels = nearest(self._points, centers, 1)
        return Rung(centers, labels, squared_to_own(self._points, centers, labels))

    def fit(self, k: int) -> Work[Rung]:
        """With fewer centres, if the rows are all on one by then."""
        while len(self._rungs) < k:
            self._rungs.append((yield from self._above(self._rungs[-1])))
        return self._rungs[k - 1]

    def _above(self, below: Rung) -> Work[Rung]:
        points, weights, k = self._points, self._weights, len(below.centers) + 1
        costs = below.squared * weights
        if not costs.any():
            return below
        drawn = independent_sample(costs, _CANDIDATES, self._rng).tolist()
        reaches = [squared_to_own(points, points[row : row + 1], self._zeros) for row in drawn]
        reach = min(reaches, key=lambda each: (np.minimum(each, below.squared) * weights).sum())
        labels = np.where(reach < below.squared, np.int32(k - 1), below.labels)
        if not np.bincount(labels, minlength=k).all():
            return below
        budget = int(
            self._passes * len(points) * min(k, _NEIGHBOURS) * (points.shape[1] + _ROW_OVERHEAD)
        )
        start = self._means(labels, k)
        return self._rung((yield from refine(points, weights, labels, start, budget, self._rng)))
