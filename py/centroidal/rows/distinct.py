"""Distinct rows in an order that depends only on their values."""

from dataclasses import dataclass

import numpy as np

from centroidal.rows.kernels.distinct import group_rows, hash_rows
from centroidal.rows.sampling import systematic_sample
from centroidal.support.blocks import map_spans
from centroidal.work import finish


@dataclass(frozen=True)
class Distinct:
    """`points[rows][groups]` equals `points`. The order is that of a hash, so it looks shuffled."""

    rows: np.ndarray  # (m,) int32: one row of each group
    weights: np.ndarray  # (m,) each group's total, which may be zero
    groups: np.ndarray  # (n,) int32


def distinct_rows(
    points: np.ndarray, weights: np.ndarray | None = None, n_threads: int | None = None
) -> Distinct:
    n, d = points.shape
    keys = np.empty(n, np.uint64)
    finish(
        map_spans(
            lambda span: hash_rows(points[span], span.start, keys[span]),
            n,
            d / 4,
            "Merging equal rows",
            n_threads,
        )
    )
    keys.sort()
    rows, groups = np.empty(n, np.int32), np.empty(n, np.int32)
    count = group_rows(points, keys, rows, groups)
    if count == n:
        return Distinct(rows, np.ones(n) if weights is None else weights[rows], groups)
    if weights is None:
        return Distinct(rows[:count].copy(), np.bincount(groups).astype(np.float64), groups)
    # Adding each group's weights from the least up makes the total independent of row order.
    order = np.argsort(weights)
    return Distinct(rows[:count].copy(), np.bincount(groups[order], weights[order]), groups)


def sample_rows(points: np.ndarray, weights: np.ndarray | None, most: int) -> np.ndarray:
    """At most `most` row numbers, shuffled, so that the first few are a fair sample too.

    A heavy row is drawn repeatedly, as its copies would be. Without weights, a table that is
    small enough is taken whole.
    """
    distinct = distinct_rows(points, weights)
    ends = np.cumsum(distinct.weights)
    size = int(min(most, max(len(points), ends[-1])))
    return np.random.default_rng(0).permutation(distinct.rows[systematic_sample(ends, size)])
