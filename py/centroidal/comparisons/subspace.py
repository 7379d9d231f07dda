"""Sparse k-means (Witten and Tibshirani, 2010), which learns which columns tell groups apart.

A column's weight is the share of its variance between the clusters, less what chance gives the
luckiest of so many columns. That sets the sparsity, and no unit of measure matters.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from centroidal.comparisons.rows import by_pieces, sampled
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.rows.algebra import multiply
from centroidal.rows.pieces import Pieces
from centroidal.rows.sampling import highest
from centroidal.rows.sums import means_of
from centroidal.support.kernels.portable import exp, log
from centroidal.work import Progress, Work, reporting

_SAMPLED_ROWS, _ROWS_A_CLUSTER = 3000, 100
_MOST_PAIRED, _PAIRED_ROWS, _PAIRED_AT_ONCE = 4000, 1000, 256
_START_WIDTHS = (1, 2, 4, 8, 32)
_ROUNDS, _QUICK = 8, 0.01
_FURTHEST = 3.0  # in deviations, or a column would tell by its outliers alone
# Cutting up columns without groups gains up to this share of the labels' entropy.
_IDLE_GAIN = 0.8
_WEIGHING = Progress("Weighing the columns")


class _Weighing(NamedTuple):
    weights: np.ndarray
    merit: float


class _Sample:
    """Standardised distinct rows."""

    def __init__(self, points: np.ndarray, weights: np.ndarray, settings: Settings) -> None:
        (n, d), k = points.shape, settings.n_clusters
        self._shares = weights / weights.sum()
        self._settings = Settings(
            min(k, n), refine=_QUICK, n_threads=1, random_state=settings.random_state
        )
        offsets = points - points[0]
        offsets -= self._mean(offsets)
        spreads = np.sqrt(self._mean(offsets * offsets))
        self.units = (spreads > 0) / np.where(spreads > 0, spreads, 1)
        clipped = np.clip(offsets * self.units, -_FURTHEST, _FURTHEST)
        self._values = clipped - self._mean(clipped)
        # A value stands for a whole step of its scale, or any column of two would be two groups.
        gaps = np.diff(np.sort(self._values, axis=0), axis=0)
        self._blur = (
            np.square(np.where(gaps > 0, gaps, math.sqrt(n)).min(axis=0, initial=math.sqrt(n))) / 12
        )
        # The greatest of d chi-squared values seldom passes this (Laurent and Massart, 2000).
        tail = float(log([d])[0])
        self._luck = (k - 1 + 2 * math.sqrt((k - 1) * tail) + 2 * tail) / n

    def _mean(self, values: np.ndarray) -> np.ndarray:
        return (values * self._shares[:, None]).sum(axis=0)

    def starts(self) -> Work[list[np.ndarray]]:
        """All columns; those that go best with another; and those with the flattest tops."""
        values, squares = self._values, np.square(self._values)
        peaks = self._mean(squares * squares) - np.square(self._mean(squares * values))
        flatness = np.where(self.units > 0, -peaks, -np.inf)
        paired, kinship = highest(flatness, _MOST_PAIRED), np.full(len(flatness), -np.inf)
        some = (values * np.sqrt(self._shares)[:, None])[:_PAIRED_ROWS].take(paired, axis=1)
        for first in range(0, len(paired), _PAIRED_AT_ONCE):
            span = slice(first, first + _PAIRED_AT_ONCE)
            products = np.square((yield from reporting(multiply(some.T[span], some), _WEIGHING)))
            np.fill_diagonal(products[:, first:], 0)
            kinship[paired[span]] = (products * products).sum(axis=1)
        ranks = [np.argsort(np.argsort(-each, kind="stable")) for each in (kinship, flatness)]
        widths = [width for width in _START_WIDTHS if width < len(flatness)]
        return [
            np.ones(len(flatness)),
            *((rank < width) * 1.0 for rank in ranks for width in widths),
        ]

    def weigh(self, weights: np.ndarray) -> Work[_Weighing]:
        """Cluster under these weights, and weigh the columns by the clusters."""
        used = np.flatnonzero(weights)
        rows = self._values.take(used, axis=1) * np.sqrt(weights[used])
        fit = yield from reporting(fit_kmeans(rows, self._shares, self._settings), _WEIGHING)
        means, sizes = means_of(
            self._values, self._shares, fit.labels, np.zeros((len(fit.centers), len(weights)))
        )
        between = np.minimum((means * means * sizes[:, None]).sum(axis=0), 1)
        excess = np.maximum(between - (1 - exp([-self._luck])[0]), 0)
        gains = (log((1 + self._blur) / (1 - between + self._blur + 1e-12)) - self._luck) / 2
        entropy = -(sizes[sizes > 0] * log(sizes[sizes > 0])).sum()
        merit = float(np.maximum(gains, 0).sum() - _IDLE_GAIN * entropy)
        found = excess if excess.any() else weights
        return _Weighing(found / math.sqrt((found * found).sum()), merit)


def weigh_columns(
    points: np.ndarray, weights: np.ndarray | None, settings: Settings
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Each column's weight, of length one together, and the factor that gives it that weight."""
    yield _WEIGHING
    sample = _Sample(
        *sampled(points, weights, max(_SAMPLED_ROWS, _ROWS_A_CLUSTER * settings.n_clusters)),
        settings,
    )
    ends, seen = [], set()
    for start in (yield from sample.starts()):
        weighing = _Weighing(start, -math.inf)
        for _ in range(_ROUNDS):
            if (
                chosen := np.rint(weighing.weights * 20).tobytes()
                + (weighing.weights > 0).tobytes()
            ) in seen:
                break
            seen.add(chosen)
            weighing = yield from sample.weigh(weighing.weights)
        ends.append(weighing)
    best = max(ends, key=lambda end: end.merit).weights
    scales = np.sqrt(best) * sample.units
    return best, scales if scales.any() else np.sqrt(best)


def fit_subspace(
    points: Any, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    rows = Intake(points, weights, settings, settings.n_clusters)
    column_weights, scales = yield from weigh_columns(rows.points, rows.weights, settings)
    view = Pieces.scaling(scales)
    fitting = fit_kmeans(view.scaled(rows.points), rows.weights, settings)
    fit = yield from reporting(fitting, Progress("Clustering by the weighted columns"))
    found = yield from by_pieces(rows, view.about(fit.centers), settings)
    return replace(found, n_iter=fit.n_iter, column_weights=column_weights)
