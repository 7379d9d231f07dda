"""Ward's method (1963): keep merging the two clusters whose union adds the least inertia."""

import numpy as np

from centroidal.comparisons.kernels.neighbors import merge_by_ward
from centroidal.comparisons.rows import Limit, padded_columns, prepare, roots
from centroidal.support.blocks import BATCH_COST
from centroidal.work import Progress, Work

LIMIT = Limit("Ward's method", 30_000, 100)


def ward(points: np.ndarray, k: int, weights: np.ndarray | None = None) -> Work[np.ndarray]:
    """The labels. Mutual nearest neighbours may merge in any order, which needs no matrix."""
    rows = prepare(points, weights, LIMIT, k)
    n, d = rows.points.shape
    columns = padded_columns(rows.points)
    sizes = padded_columns(rows.weights[:, None] / rows.weights.max(), 1.0)[0]
    names, parents = np.arange(n, dtype=np.int32), np.arange(n, dtype=np.int32)
    costs = np.full(n, np.inf)
    count = n
    while count > 1:
        goal = max(1, count - 1 - BATCH_COST // (3 * count * (d + 2)))
        merge_by_ward(columns, sizes, names, count, goal, parents, costs)
        count = goal
        yield Progress("Merging clusters", 1 - (count / n) ** 2)
    # Undo the dearest merges. The last cluster left, which was never absorbed, counts as one.
    undone = np.argsort(-costs, kind="stable")[:k]
    parents[undone] = undone
    return rows.numbered(roots(parents))
