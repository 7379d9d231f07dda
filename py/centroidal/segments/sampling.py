"""Samples that depend on the rows' values and weights, and not on their order."""

import numpy as np

from centroidal.rows.distinct import distinct_rows


def sample_rows(points: np.ndarray, weights: np.ndarray | None, most: int) -> np.ndarray:
    """At most `most` row numbers, shuffled, so that the first few are a fair sample too.

    A heavy row is drawn repeatedly, as its copies would be. Without weights, a table that is
    small enough is taken whole.
    """
    distinct = distinct_rows(points, weights)
    ends = np.cumsum(distinct.weights)
    size = int(min(most, max(len(points), ends[-1])))
    marks = (np.arange(size) + 0.5) * (ends[-1] / size)
    drawn = distinct.rows[np.searchsorted(ends, marks)]
    return np.random.default_rng(0).permutation(drawn)
