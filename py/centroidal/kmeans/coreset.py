"""A small weighted stand-in for a large data set, on which searching is cheap.

Rows are kept by their sensitivity (Bachem et al., 2017): a row far from a rough set of centres, or
in a small cluster, is almost sure to stay. A uniform sample would lose just those.
"""

from typing import NamedTuple

import numpy as np

from centroidal.kmeans.seeding.starts import pick_start
from centroidal.rows.assigners.boxed import order_by_place
from centroidal.rows.assigners.choice import MOST_BOXED_COLUMNS
from centroidal.rows.checks import Extent
from centroidal.rows.distinct import Distinct
from centroidal.rows.nearest import find_nearest, squared_to_own
from centroidal.support.threads import split_range
from centroidal.work import Work

_ROWS_A_CLUSTER = 128
_FEWEST_ROWS = 4096
_PART = 1 << 15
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
    order = _visiting_order(points, rows)
    labels = yield from find_nearest(points, centers, n_threads, extent)
    squared = squared_to_own(points, centers, labels)
    kept, chances = _sensitive_rows(order, rows, weights, labels, squared, k, size, rng.random())
    return Summary(points.take(rows[kept], axis=0), weights[kept] / chances, False)


def _visiting_order(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Taken evenly along a space-filling curve, the same number of rows is far less noisy."""
    order = np.arange(len(rows), dtype=np.int32)
    if points.shape[1] <= MOST_BOXED_COLUMNS:
        order_by_place(points.take(rows, axis=0), order, np.empty_like(order))
    return order


def _sensitive_rows(
    order: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    squared: np.ndarray,
    k: int,
    size: int,
    passed: float,
) -> tuple[np.ndarray, np.ndarray]:
    """About `size` places in `rows`, and the chance that each had. Parts keep the copies small.

    A row is kept where the running total of chances, from `passed` on, passes a whole number.
    """
    parts = [slice(*span) for span in split_range(len(rows), _PART)]
    inertia, masses = 1e-300, np.full(k, 1e-300)
    for part in parts:
        inertia += float((squared.take(rows[part]) * weights[part]).sum())
        masses += np.bincount(labels.take(rows[part]), weights[part], k)
    floors, kept, kept_chances = 1 / (k * masses), [], []
    for part in parts:
        listed = rows.take(order[part])
        shares = squared.take(listed) / inertia + floors.take(labels.take(listed))
        chances = np.minimum(shares * weights.take(order[part]) * (size / 2), 1)
        totals = np.cumsum(chances) + passed
        found = np.unique(np.searchsorted(totals, np.arange(1, int(totals[-1]) + 1)))
        kept.append(order[part][found])
        kept_chances.append(chances[found])
        passed = totals[-1] % 1
    return np.concatenate(kept), np.concatenate(kept_chances)
