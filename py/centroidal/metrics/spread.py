"""Scores that compare the spread within clusters to the distances between their centres."""

from typing import Any

import numpy as np

from centroidal.metrics.groups import Groups, group_rows
from centroidal.rows.assign import squared_to_own
from centroidal.rows.checks import as_points
from centroidal.rows.costs import costs_from, lay_out
from centroidal.rows.metric import EUCLIDEAN
from centroidal.rows.sparse import as_dense
from centroidal.rows.sums import means_of
from centroidal.support.blocks import split_range

_PAIRS_IN_MEMORY = 1 << 20


def _spread(X: Any, labels: Any, weights: Any) -> tuple[Groups, np.ndarray, np.ndarray]:
    """The groups, their centres, and each row's squared distance to its own."""
    points = as_points(as_dense(X, "this score"))
    groups = group_rows(labels, weights, len(points))
    # Rows of a weightless cluster add nothing, wherever they are counted.
    groups = Groups(np.maximum(groups.codes, 0), groups.weights, groups.totals)
    given = None if weights is None else groups.weights
    centers, _ = means_of(
        points, given, groups.codes, np.zeros((len(groups.totals), points.shape[1]))
    )
    return groups, centers, squared_to_own(points, centers, groups.codes)


def calinski_harabasz_score(X: Any, labels: Any, sample_weight: Any = None) -> float:
    """The variance between clusters over the variance within them. Higher is better.

    A row of weight w counts as w rows, and as one if w is less.
    """
    return calinski_harabasz(*_spread(X, labels, sample_weight))


def calinski_harabasz(groups: Groups, centers: np.ndarray, squared: np.ndarray) -> float:
    k, totals = len(centers), groups.totals
    offsets = centers - centers[0]
    offsets -= (offsets * totals[:, None]).sum(axis=0) / totals.sum()
    between = float(((offsets * offsets).sum(axis=1) * totals).sum())
    within = float((squared * groups.weights).sum())
    count = float(np.maximum(groups.weights, groups.weights > 0).sum())
    return between * (count - k) / (within * (k - 1)) if within else 1.0


def davies_bouldin_score(X: Any, labels: Any, sample_weight: Any = None) -> float:
    """The mean overlap of each cluster with its closest rival. Lower is better."""
    return davies_bouldin(*_spread(X, labels, sample_weight))


def davies_bouldin(groups: Groups, centers: np.ndarray, squared: np.ndarray) -> float:
    k = len(centers)
    radii = np.bincount(groups.codes, np.sqrt(squared) * groups.weights, k) / groups.totals
    costs, worst = lay_out(centers, groups.totals, centers, EUCLIDEAN), np.empty(k)
    for span in split_range(k, _PAIRS_IN_MEMORY // k):
        gaps = costs_from(costs, np.arange(span.start, span.stop))[:, :k]
        gaps[gaps == 0] = np.inf
        worst[span] = ((radii[span, None] + radii) / gaps).max(axis=1)
    return float(worst.sum() / k)
