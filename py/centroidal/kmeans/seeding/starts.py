"""The start rules, by name."""

from collections.abc import Callable
from typing import Any

import numpy as np

from centroidal.kmeans.seeding.parallel import parallel_start
from centroidal.kmeans.seeding.plus_plus import greedy_trials, plus_plus
from centroidal.rows.spans import Spans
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
    points: np.ndarray, weights: np.ndarray | None, k: int, rule: str, rng: np.random.Generator
) -> Work[np.ndarray]:
    """The indices of `k` rows, in the order drawn. Some repeat if too few rows have weight."""
    if rule == "random":
        return _random_rows(len(points), weights, k, rng).astype(np.intp)
    if rule != "k-means||":
        n_trials = {"classic": 1, "k-means++": greedy_trials(k)}[rule]
        return (yield from plus_plus(points, weights, k, n_trials, rng))
    spans = Spans(len(points), points.shape[1], 8 * k, n_threads=1)

    def each_block(function: Callable[..., Any]) -> Work[list[Any]]:
        return spans.run(
            lambda span: function(
                points[span], None if weights is None else weights[span], span.start
            ),
            spans.slices,
        )

    return (yield from parallel_start(each_block, k, rng)).indices.astype(np.intp)
