"""The start rules, by name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from centroidal.kmeans.kernels.seeding import MOST_TRIALS
from centroidal.kmeans.seeding.parallel import MOST_CANDIDATES, parallel_start
from centroidal.kmeans.seeding.plus_plus import greedy_trials, plus_plus
from centroidal.kmeans.seeding.sparse import sparse_plus_plus
from centroidal.rows.assigners.choice import row_cost, spans_for
from centroidal.rows.sparse import AnyRows, SparseRows
from centroidal.support.blocks import map_blocks
from centroidal.work import Work

RULES = ("k-means++", "classic", "k-means||", "random")


def _random_rows(
    n: int, weights: np.ndarray | None, k: int, rng: np.random.Generator
) -> np.ndarray:
    if weights is None or weights.min() == weights.max():
        return np.resize(rng.choice(n, min(k, n), replace=False), k)
    shares = weights / weights.sum()
    return np.resize(
        rng.choice(n, min(k, int(np.count_nonzero(shares))), replace=False, p=shares), k
    )


def pick_start(
    points: AnyRows,
    weights: np.ndarray | None,
    k: int,
    rule: str,
    rng: np.random.Generator,
    n_trials: int | None = None,
) -> Work[np.ndarray]:
    """The indices of `k` rows, in the order drawn. Some repeat if too few rows have weight."""
    n, d = points.shape
    if rule == "random":
        return _random_rows(n, weights, k, rng).astype(np.intp)
    if rule == "k-means||":
        spans = (
            [slice(0, n)]
            if isinstance(points, SparseRows)
            else spans_for(n, d, MOST_CANDIDATES * k, 1)
        )

        def each_block(function: Callable[..., Any]) -> Work[list[Any]]:
            def of_span(span: slice) -> Any:
                rows = points if isinstance(points, SparseRows) else points[span]
                return function(rows, None if weights is None else weights[span], span.start)

            return map_blocks(
                of_span, spans, n * row_cost(d, MOST_CANDIDATES * k), "Choosing starting centres"
            )

        return (yield from parallel_start(each_block, k, rng)).indices.astype(np.intp)
    n_trials = n_trials or (greedy_trials(k) if rule == "k-means++" else 1)
    if isinstance(points, SparseRows):
        weights = np.ones(n) if weights is None else weights
        return (yield from sparse_plus_plus(points, weights, k, n_trials > 1, rng))
    return (yield from plus_plus(points, weights, k, min(n_trials, MOST_TRIALS), rng))
