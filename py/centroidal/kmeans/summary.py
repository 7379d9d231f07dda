"""A small weighted stand-in for a large data set, on which searching is cheap.

Rows are kept by their sensitivity (Bachem et al., 2017): a row far from a rough set of centres, or
in a small cluster, is almost sure to stay. A uniform sample would lose just those.
"""

from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners import MOST_BOXED_COLUMNS
from centroidal.rows.boxed import order_by_place
from centroidal.rows.checks import Extent
from centroidal.rows.distinct import Distinct
from centroidal.rows.nearest import find_nearest, squared_to_own
from centroidal.seeding.starts import pick_start
from centroidal.work import Work

_ROWS_A_CLUSTER = 128
_FEWEST_ROWS = 4096
_PILOT_ROWS_A_CLUSTER = 16


class Summary(NamedTuple):
    """Distinct rows with positive weights, in an order that depends only on their values."""

    points: np.ndarray
    weights: np.ndarray
    is_whole: bool


def summarise(
    points: np.ndarray,
    distinct: Distinct,
    k: int,
    rng: np.random.Generator,
    extent: Extent,
    n_threads: int | None,
) -> Work[Summary]:
    rows, weights = distinct.rows, distinct.weights
    if not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    size = max(_FEWEST_ROWS, _ROWS_A_CLUSTER * k)
    if len(rows) <= 4 * size:
        return Summary(points.take(rows, axis=0), weights, True)

    if points.shape[1] > 2:
        # Sampling along a curve helps less with each column, so more rows must.
        size = max(size, min(len(rows) // 5, 4 * size))
    pilot = slice(max(512, _PILOT_ROWS_A_CLUSTER * k))
    sample = points.take(rows[pilot], axis=0)
    centers = sample[(yield from pick_start(sample, weights[pilot], k, "k-means++", rng))]
    if points.shape[1] <= MOST_BOXED_COLUMNS:
        # Taken evenly along a space-filling curve, the same number of rows is far less noisy.
        order, cells = np.empty((2, len(rows)), np.int32)
        order_by_place(points.take(rows, axis=0), order, cells)
        rows, weights = rows.take(order), weights.take(order)
    labels = yield from find_nearest(points, centers, n_threads, extent)
    chances = squared_to_own(points, centers, labels).take(rows)
    labels = labels.take(rows)
    chances *= 1 / max(float((chances * weights).sum()), 1e-300)
    chances += (1 / (k * np.maximum(np.bincount(labels, weights), 1e-300))).take(labels)
    chances *= weights
    chances *= size / 2
    np.minimum(chances, 1, out=chances)
    # Systematic sampling: a row is kept where the running total of chances passes a whole number.
    totals = np.cumsum(chances)
    kept = np.unique(np.searchsorted(totals, np.arange(rng.random(), totals[-1], 1.0)))
    return Summary(points.take(rows[kept], axis=0), weights[kept] / chances[kept], False)
