"""Good centres for sparse rows.

A short text resembles any centre that it is part of, so Lloyd's loop stops almost where it
starts. Hartigan's rule judges each row against its cluster without it, and does not.
"""

import numpy as np

from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import unit_rows
from centroidal.rows.kernels.sparse import WIDTH, Clusters, relocate_rows
from centroidal.rows.sparse import SparseRows, nearest_sparse, padded
from centroidal.support.threads import split_range
from centroidal.work import Progress, Work, reporting

_SEEDED_ROWS = 10_000
_SLICE = 40_000_000  # multiplications between two chances to cancel
_BUDGET = 300_000_000  # for shaking
_MOST_SHAKES, _MOST_PASSES = 40, 50
_HEAT = 0.25  # at first, the most that a move may lose, as a share of what a row saves on average


def search_sparse(
    rows: SparseRows, weights: np.ndarray, given: np.ndarray | None, settings: Settings
) -> Work[np.ndarray]:
    """The same centres for any order of the rows, and for repeated rows as for weights."""
    rng, k = np.random.default_rng(settings.random_state), settings.n_clusters
    rows, weights = yield from _merged(rows, weights, rng)
    best, best_worth = np.empty(0), -np.inf
    for _ in range(settings.n_starts if given is None else 1):
        seeding = reporting(_seeds(rows, weights, settings, rng), Progress("Choosing a start"))
        start = given if given is not None else (yield from seeding)
        if len(rows) <= k or (not settings.effort and settings.n_starts == 1):
            return start
        centers, worth = yield from _improved(rows, weights, start, settings, rng)
        if worth > best_worth:
            best, best_worth = centers, worth
    return best


def _merged(
    rows: SparseRows, weights: np.ndarray, rng: np.random.Generator
) -> Work[tuple[SparseRows, np.ndarray]]:
    """The distinct rows that have weight, in the order of a random projection."""
    keys = (yield from rows.times(rng.random((rows.n_columns, 1))))[:, 0]
    weighty = np.flatnonzero(weights)
    _, firsts, groups = np.unique(keys[weighty], return_index=True, return_inverse=True)
    merged = np.bincount(groups, weights[weighty])
    return rows.take(weighty[firsts]), merged / merged.mean()


def _seeds(
    rows: SparseRows, weights: np.ndarray, settings: Settings, rng: np.random.Generator
) -> Work[np.ndarray]:
    """Random rows, or greedy k-means++ on a sample, with one vector's worth of trials a step."""
    k = settings.n_clusters
    if settings.init == "random":
        drawn = rng.choice(len(rows), min(k, len(rows)), replace=False, p=weights / weights.sum())
        return rows.take(np.resize(drawn, k)).dense()
    if len(rows) > max(_SEEDED_ROWS, 4 * k):
        sample = np.argsort(rng.random(len(rows)) / weights, kind="stable")[
            : max(_SEEDED_ROWS, 4 * k)
        ]
        rows, weights = rows.take(sample), weights[sample]
    chosen: list[int] = []
    closest, panel = np.full(len(rows), np.inf), np.zeros((rows.n_columns, WIDTH))
    for _ in range(k):
        odds = (weights * closest if chosen else weights).cumsum()
        trials = np.searchsorted(odds, rng.random(WIDTH) * odds[-1], "right").clip(
            max=len(rows) - 1
        )
        tried = rows.take(trials)
        panel[tried.entries.columns, tried.owners()] = tried.entries.values
        dots = (yield from rows.times(panel)).T.copy()
        panel[tried.entries.columns] = 0
        squared = (rows.squares - 2 * dots + tried.squares[:, None]).clip(0, closest)
        winner = int((squared * weights).sum(axis=1).argmin())
        chosen.append(trials[winner])
        closest = squared[winner]
    return rows.take(np.array(chosen)).dense()


def _improved(
    rows: SparseRows,
    weights: np.ndarray,
    start: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> Work[tuple[np.ndarray, float]]:
    """Shake the rows with falling force, then let them settle. Also returns the inertia saved."""
    (n, k), is_cosine = (len(rows), len(start)), settings.metric == "cosine"
    labels = yield from nearest_sparse(rows, start, is_cosine, settings.n_threads)
    clusters = _clusters(rows, weights, labels, k)
    cost = (len(rows.entries.values) + 12 * n) * len(clusters.toll)
    n_shakes = int(settings.effort * min(_MOST_SHAKES, max(_BUDGET / cost, 4)))
    for done in range(n_shakes + _MOST_PASSES):
        visits = rng.permutation(n).astype(np.int32) if n < 20_000 else np.arange(n, dtype=np.int32)
        heat = (
            max(0.0, 1 - done / n_shakes) * _HEAT * _saved(clusters, is_cosine) / n
            if n_shakes
            else 0.0
        )
        slack = (rng.random(n) * 2 * heat - 1e-12 * _saved(clusters, is_cosine) / n) * weights[
            visits
        ]
        n_moved = 0
        for low, high in split_range(n, _SLICE * n // cost):
            span = slice(low, high)
            n_moved += relocate_rows(
                rows.entries, weights, visits[span], slack[span], is_cosine, clusters, labels
            )
            yield Progress("Improving the clusters", min(done / (n_shakes + 12), 1))
        if not heat and n_moved <= n // 1000:
            break
    sums = clusters.sums[:, :k].T.copy()
    centers = (
        unit_rows(sums) if is_cosine else sums / np.maximum(clusters.weights[:k, None], 1e-300)
    )
    return np.where(clusters.sizes[:k, None] > 0, centers, start), _saved(clusters, is_cosine)


def _clusters(rows: SparseRows, weights: np.ndarray, labels: np.ndarray, k: int) -> Clusters:
    toll = padded(np.ones((1, k)))[0]
    width, owners = len(toll), rows.owners()
    places = rows.entries.columns.astype(np.intp) * width + labels[owners]
    sums = np.bincount(places, rows.entries.values * weights[owners], rows.n_columns * width)
    panel = sums.reshape(-1, width)
    sizes = np.bincount(labels, minlength=width).astype(np.int32)
    return Clusters(
        panel,
        np.square(panel).sum(axis=0),
        np.bincount(labels, weights, width),
        np.where(toll, 0.0, np.inf),
        sizes,
    )


def _saved(clusters: Clusters, is_cosine: bool) -> float:
    squares = clusters.squares.clip(0)
    return float(
        (np.sqrt(squares) if is_cosine else squares / np.maximum(clusters.weights, 1e-300)).sum()
    )
