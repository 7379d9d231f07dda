"""k-means++ for sparse rows."""

import numpy as np

from centroidal.rows.kernels.sparse import WIDTH
from centroidal.rows.sampling import independent_sample, priority_sample
from centroidal.rows.sparse import SparseRows
from centroidal.work import Progress, Work

# Each centre takes a pass, so more rows than this are sampled, though never under a few a cluster.
_MOST_ROWS, _FEWEST_ROWS_A_CLUSTER = 10_000, 4


def sparse_plus_plus(
    rows: SparseRows, weights: np.ndarray, k: int, is_greedy: bool, rng: np.random.Generator
) -> Work[np.ndarray]:
    """Row indices in the order drawn. A vector's worth of trials costs no more than one."""
    sample, size = np.arange(len(rows)), max(_MOST_ROWS, _FEWEST_ROWS_A_CLUSTER * k)
    if len(rows) > size:
        sample = priority_sample(weights, rng.random(len(rows)), size)[0]
        rows, weights = rows.take(sample), weights[sample]
    chosen: list[int] = []
    closest, panel = np.full(len(rows), np.inf), np.zeros((rows.n_columns, WIDTH))
    while len(chosen) < k:
        trials = independent_sample(
            weights * closest if chosen else weights, WIDTH if is_greedy else 1, rng
        )
        tried = rows.take(trials)
        panel[tried.entries.columns, tried.owners()] = tried.entries.values
        dots = (yield from rows.times(panel)).T[: len(trials)].copy()
        panel[tried.entries.columns] = 0
        squared = (rows.squares - 2 * dots + tried.squares[:, None]).clip(0, closest)
        winner = int((squared * weights).sum(axis=1).argmin())
        chosen.append(trials[winner])
        closest = squared[winner]
        yield Progress("Choosing starting centres", len(chosen) / k)
    return sample[chosen]
