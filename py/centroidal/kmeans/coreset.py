"""A small weighted stand-in for a large data set, on which searching is cheap.

Rows are kept by their sensitivity (Bachem et al., 2017): a row far from a rough set of centres, or
in a small cluster, is almost sure to stay. A uniform sample would lose just those.
"""

from typing import NamedTuple

import numpy as np

from centroidal.kmeans.seeding.starts import pick_start
from centroidal.rows.assign import assign
from centroidal.rows.assigners.boxed import order_by_place
from centroidal.rows.assigners.choice import MOST_BOXED_COLUMNS
from centroidal.rows.checks import widened
from centroidal.rows.distinct import Distinct
from centroidal.rows.sampling import sample_by_chances
from centroidal.support.blocks import split_range
from centroidal.work import Work

_ROWS_A_CLUSTER, _FEWEST_ROWS = 128, 4096
_LEAST_SAVING = 4  # a coreset of more than a quarter of the rows would not repay its drawing
_PILOT_ROWS_A_CLUSTER, _FEWEST_PILOT_ROWS = 16, 512
_PART = 1 << 15  # rows, so that the copies stay small


class Coreset(NamedTuple):
    """Distinct rows with positive weights, in an order that depends only on their values."""

    points: np.ndarray
    weights: np.ndarray
    is_whole: bool


def draw_coreset(
    points: np.ndarray,
    distinct: Distinct,
    k: int,
    rng: np.random.Generator,
    n_threads: int | None,
) -> Work[Coreset]:
    rows, weights = distinct.rows, distinct.weights
    if not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    size = max(_FEWEST_ROWS, _ROWS_A_CLUSTER * k)
    if len(rows) <= _LEAST_SAVING * size:
        return Coreset(widened(points.take(rows, axis=0)), weights, True)

    if points.shape[1] > 2:
        # Sampling along a curve helps less with each column, so more rows must.
        size = max(size, min(len(rows) // (_LEAST_SAVING + 1), _LEAST_SAVING * size))
    pilot = slice(max(_FEWEST_PILOT_ROWS, _PILOT_ROWS_A_CLUSTER * k))
    sample = widened(points.take(rows[pilot], axis=0))
    centers = sample[(yield from pick_start(sample, weights[pilot], k, "k-means++", rng))]
    order = _visiting_order(points, rows)
    found = yield from assign(points, centers, n_threads=n_threads)
    kept, chances = _sensitive_rows(
        order, rows, weights, found.labels, found.costs, k, size, 1 - rng.random()
    )
    return Coreset(widened(points.take(rows[kept], axis=0)), weights[kept] / chances, False)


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
    offset: float,
) -> tuple[np.ndarray, np.ndarray]:
    """About `size` places in `rows`, and the chance that each had, by systematic sampling."""
    parts = split_range(len(rows), _PART)
    inertia, masses = 1e-300, np.full(k, 1e-300)
    for part in parts:
        inertia += float((squared.take(rows[part]) * weights[part]).sum())
        masses += np.bincount(labels.take(rows[part]), weights[part], k)
    floors, kept, kept_chances = 1 / (k * masses), [], []
    for part in parts:
        listed = rows.take(order[part])
        shares = squared.take(listed) / inertia + floors.take(labels.take(listed))
        chances = np.minimum(shares * weights.take(order[part]) * (size / 2), 1)
        found = sample_by_chances(chances, offset)
        kept.append(order[part][found])
        kept_chances.append(chances[found])
        offset = (offset - np.cumsum(chances)[-1]) % 1
    return np.concatenate(kept), np.concatenate(kept_chances)
