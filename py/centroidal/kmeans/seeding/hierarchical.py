"""A start for many centres: a few cells first, and then k-means++ within each."""

import math

import numpy as np

from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.assign import assign, by_label
from centroidal.rows.checks import widened
from centroidal.support.blocks import map_blocks, split_range
from centroidal.work import Work, finish

_ROWS_A_CELL, _CELL_ROUNDS, _ROUNDS = 128, 6, 2
_COPIED_VALUES = 1 << 21


def hierarchical_start(
    points: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    settings: Settings,
    rng: np.random.Generator,
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The cells and the centres, from distinct `rows` in a random order, and their weights."""
    k, d, n_cells = settings.n_clusters, points.shape[1], math.isqrt(settings.n_clusters)
    seeds = rng.integers(2**31, size=n_cells + 1).tolist()

    def settled(
        places: np.ndarray | slice, count: int, n_rounds: int, seed: int
    ) -> Work[np.ndarray]:
        own, shares, draws = (
            widened(points[rows[places]]),
            weights[places],
            np.random.default_rng(seed),
        )
        start = own[(yield from pick_start(own, shares, count, "k-means++", draws))]
        sweep = memory_sweep(own, None if np.ptp(shares) == 0 else shares, count, "lloyd", 1)
        return (yield from lloyd(sweep, start, n_rounds, metric=settings.space)).centers

    cells = yield from settled(slice(_ROWS_A_CELL * n_cells), n_cells, _CELL_ROUNDS, seeds.pop())
    labels, costs = np.empty(len(rows), np.int32), np.empty(len(rows))

    def place(span: slice) -> None:
        found = finish(assign(widened(points[rows[span]]), cells, n_threads=1))
        labels[span], costs[span] = found.labels, found.costs

    yield from map_blocks(
        place, split_range(len(rows), _COPIED_VALUES / d), len(rows) * d, "", settings.n_threads
    )
    # A cell's share of the centres follows both its rows and their inertia.
    claims = np.sqrt(
        np.bincount(labels, weights * costs, n_cells) * np.bincount(labels, weights, n_cells)
    )
    ends = np.rint(np.append(0, claims.cumsum()) * (k / (claims.sum() or 1))).astype(int)
    order, starts = by_label(labels, n_cells)
    counts = np.minimum(np.diff(ends), np.diff(starts)).tolist()

    def split(cell: int) -> np.ndarray:
        return finish(
            settled(order[starts[cell] : starts[cell + 1]], counts[cell], _ROUNDS, seeds[cell])
        )

    parts = yield from map_blocks(
        split, np.flatnonzero(counts).tolist(), len(rows) * d * 4, "", settings.n_threads
    )
    return cells, settings.space.project(
        np.concatenate([*parts, points[rows[: k - sum(counts)]]], dtype=float)
    )
