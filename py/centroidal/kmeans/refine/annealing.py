"""Better centres for sparse rows, by Hartigan's moves with a falling tolerance for losses.

A short text resembles any centre that it is part of, so Lloyd's loop stops almost where it
starts. Hartigan's rule judges each row against its cluster without it, and does not.
"""

from functools import partial

import numpy as np

from centroidal.kmeans.kernels.relocation import SparseClusters, relocate_rows
from centroidal.kmeans.settings import Settings
from centroidal.rows.assign import assign
from centroidal.rows.sparse import SparseRows, as_panel
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work, reporting

# Passes in which a move may lose: as many as this many products allow, within these limits.
_BUDGET, _FEWEST_HOT_PASSES, _MOST_HOT_PASSES = 300_000_000, 4, 40
_MOST_COLD_PASSES, _USUAL_COLD_PASSES = 50, 12
_SETTLED = 1000  # the search ends when at most one row in so many moves
# As shares of what a row saves on average: the most that a move may lose at first, and rounding.
_FIRST_TOLERANCE, _ROUNDING = 0.5, 1e-12
# More rows are visited in their stored order, which is random too and kinder to the cache.
_MOST_SHUFFLED = 20_000
_MOVE_OVERHEAD = 12  # in entries of a row


def anneal(
    rows: SparseRows,
    weights: np.ndarray,
    start: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> Work[tuple[np.ndarray, float]]:
    """The centres, and the inertia that they save."""
    n, k, is_spherical = len(rows), len(start), settings.space.is_squared
    labels = (yield from assign(rows, start, n_threads=settings.n_threads)).labels
    clusters = _clusters(rows, weights, labels, k)
    cost = (len(rows.entries.values) + _MOVE_OVERHEAD * n) * len(clusters.penalties)
    n_hot = int(
        settings.refinement * min(max(_BUDGET / cost, _FEWEST_HOT_PASSES), _MOST_HOT_PASSES)
    )

    def visit(order: np.ndarray, slack: np.ndarray, span: slice) -> int:
        return relocate_rows(
            rows.entries, weights, order[span], slack[span], is_spherical, clusters, labels
        )

    for done in range(n_hot + _MOST_COLD_PASSES):
        order = (rng.permutation(n) if n < _MOST_SHUFFLED else np.arange(n)).astype(np.int32)
        tolerance = _FIRST_TOLERANCE * (1 - done / n_hot) if done < n_hot else 0.0
        usual = _saving(clusters, is_spherical) / n
        slack = (rng.random(n) * tolerance - _ROUNDING) * usual * weights[order]
        progress = Progress("Improving the clusters", min(done / (n_hot + _USUAL_COLD_PASSES), 1))
        yield progress
        visits = map_spans(partial(visit, order, slack), n, cost / n, progress.message)
        if sum((yield from reporting(visits, progress))) <= n // _SETTLED and not tolerance:
            break
    means = clusters.sums[:, :k].T / np.maximum(clusters.weights[:k, None], 1e-300)
    centers = settings.space.project(np.where(clusters.sizes[:k, None] > 0, means, start), start)
    return centers, _saving(clusters, is_spherical)


def _clusters(rows: SparseRows, weights: np.ndarray, labels: np.ndarray, k: int) -> SparseClusters:
    is_real = as_panel(np.ones((1, k)))[0] > 0
    width, owners = len(is_real), rows.owners()
    places = rows.entries.columns.astype(np.intp) * width + labels[owners]
    sums = np.bincount(places, rows.entries.values * weights[owners], rows.n_columns * width)
    panel = sums.reshape(-1, width)
    return SparseClusters(
        panel,
        np.square(panel).sum(axis=0),
        np.bincount(labels, weights, width),
        np.where(is_real, 0.0, np.inf),
        np.bincount(labels, minlength=width).astype(np.int32),
        np.empty(width),
    )


def _saving(clusters: SparseClusters, is_spherical: bool) -> float:
    squares = clusters.squares.clip(0)
    savings = np.sqrt(squares) if is_spherical else squares / np.maximum(clusters.weights, 1e-300)
    return float(savings.sum())
