"""Fits of rising k, each of which starts from the one before."""

from typing import NamedTuple

import numpy as np

from centroidal.kmeans.refine.swaps import refine
from centroidal.rows.costs import costs_from, lay_out
from centroidal.rows.kernels.algebra import add_by_label
from centroidal.rows.kernels.costs import take_cheapest
from centroidal.rows.metric import EUCLIDEAN
from centroidal.rows.sampling import independent_sample
from centroidal.work import Work

_CANDIDATES = 3  # for each new centre, as in greedy k-means++
_NEIGHBOURS = 6  # a row is compared only with centres near its own
_ROW_OVERHEAD = 16  # in columns


class Rung(NamedTuple):
    centers: np.ndarray
    labels: np.ndarray
    squared: np.ndarray  # each row's distance to its own centre


class Ladder:
    """Each fit may do the work of so many `passes` over the rows.

    The rows are laid out once, because a small sample's fits would be all overhead otherwise.
    """

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray | None,
        passes: float,
        rng: np.random.Generator,
    ) -> None:
        self._points, self._passes, self._rng = np.ascontiguousarray(points), passes, rng
        self._weights = np.ones(len(points)) if weights is None else weights
        self._costs = lay_out(points, self._weights, points, EUCLIDEAN, squared=True, boxed=False)
        n, d = points.shape
        self._terms = np.zeros((n, d // 8 * 8 + 8))
        self._terms[:, :d], self._terms[:, d] = points * self._weights[:, None], self._weights
        self._rungs = [self.rung(self._means(np.zeros(n, np.int32), 1))]

    def _means(self, labels: np.ndarray, k: int) -> np.ndarray:
        sums, d = np.zeros((k, self._terms.shape[1])), self._points.shape[1]
        add_by_label(self._terms, labels, sums)
        return sums[:, :d] / sums[:, d : d + 1]

    def rung(self, centers: np.ndarray) -> Rung:
        size, n = len(self._costs.weights), len(self._points)
        labels, squared = np.empty(size, np.int32), np.empty(size)
        take_cheapest(self._costs._replace(sites=centers), labels, squared)
        return Rung(centers, labels[:n], squared[:n])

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
        drawn = independent_sample(costs, _CANDIDATES, self._rng)
        reaches = costs_from(self._costs, drawn)[:, : len(points)]
        reach = reaches[(np.minimum(reaches, below.squared) * weights).sum(axis=1).argmin()]
        labels = np.where(reach < below.squared, np.int32(k - 1), below.labels)
        if not np.bincount(labels, minlength=k).all():
            return below
        budget = int(
            self._passes * len(points) * min(k, _NEIGHBOURS) * (points.shape[1] + _ROW_OVERHEAD)
        )
        start = self._means(labels, k)
        return self.rung((yield from refine(points, weights, labels, start, budget, self._rng)))
