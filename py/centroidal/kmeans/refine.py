"""Improves a clustering beyond Lloyd's fixed point, within a budget of counted work."""

import numpy as np

from centroidal.kernels import hartigan, members, swaps
from centroidal.kernels.lanes import LANES
from centroidal.kmeans.results import Step
from centroidal.rows.checks import survey
from centroidal.rows.codes import scale_for
from centroidal.work import Progress, Work

_SLICE = 60_000_000  # work between two chances to cancel
_DRAWN_AT_ONCE = 128
HOPE = 4.0
PATIENCE = 40
LEAST = 1e-6


def _enrolled(
    points: np.ndarray, weights: np.ndarray, labels: np.ndarray, means: np.ndarray
) -> tuple[members.Members, members.Clusters]:
    (k, d), size = means.shape, -(-len(means) // 8) * 8
    columns = np.full((d, size), np.nan)
    columns[:, :k] = means.T
    rows = members.Members(points, weights, labels.copy(), *np.empty((2, len(points)), np.int32))
    clusters = members.Clusters(
        means.copy(),
        columns,
        np.zeros((members.N_FIGURES, size)),
        np.full(k, -1, np.int32),
        np.zeros(k, np.int32),
    )
    members.enrol(rows, clusters)
    return rows, clusters


def _journal(n: int, k: int, d: int) -> members.Journal:
    """Empty, with every cluster marked as changed so that each gets a first visit."""
    return members.Journal(
        np.array([0, 0, k], np.int64),
        np.empty(n, np.int32),
        np.full(n, -1, np.int32),
        np.empty(k, np.int32),
        np.zeros(k, bool),
        np.empty((k, d)),
        np.empty((k, members.N_FIGURES)),
        np.arange(k, dtype=np.int32),
        np.ones(k, bool),
    )


def _visits(k: int, d: int, scale: float) -> hartigan.Visits:
    lists = np.zeros((4, k), np.int32)
    # An odd number of vectors keeps the columns of a panel from sharing cache sets.
    offsets = np.zeros((d + 2, (-(-k // LANES) | 1) * LANES), np.float32)
    return hartigan.Visits(
        np.zeros(4, np.int64),
        lists[0],
        lists[1],
        lists[2],
        lists[3],
        offsets,
        np.empty(d, "f4"),
        scale,
    )


def refine(
    points: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    means: np.ndarray,
    budget: int,
    rng: np.random.Generator,
    watch: bool = False,
) -> Work[np.ndarray]:
    """Better centres, from the means of non-empty clusters of rows with positive weights.

    It ends when `budget` is spent or swaps have long failed. If watched, it yields each gain.
    """
    (k, d), heaviest = means.shape, float(weights.max())
    rows, clusters = _enrolled(points, weights / heaviest, labels, means)
    journal, visits = _journal(len(points), k, d), _visits(k, d, scale_for(survey(points)))
    # An endless fall makes the search begin with a round of visits.
    counts, changes = np.zeros(2, np.int64), np.array([0.0, np.inf])
    draws, failures, shown, n_gains = np.empty((0, swaps.N_DRAWS)), 0, means, 0
    while (spent := int(visits.counts[hartigan.WORK])) < budget and failures < PATIENCE * k:
        least_fall = float(clusters.figures[members.INERTIA].sum()) / k * LEAST
        state, tried = swaps.Search(counts, changes, least_fall, HOPE), counts[swaps.N_TRIALS]
        until = min(budget, spent + _SLICE)
        reason = swaps.search(rows, clusters, journal, visits, state, draws, until)
        failures = 0 if reason == swaps.IMPROVED else failures + counts[swaps.N_TRIALS] - tried
        if reason == swaps.OUT_OF_DRAWS:
            draws, counts[swaps.N_TRIALS] = rng.random((_DRAWN_AT_ONCE, swaps.N_DRAWS)), 0
        if watch and reason == swaps.IMPROVED:
            before, shown, n_gains = shown, clusters.centers.copy(), n_gains + 1
            figures = clusters.figures[:, :k] * heaviest
            inertia = float(figures[members.INERTIA].sum())
            yield Step(
                n_gains, before, shown, figures[members.WEIGHT], 0, 0, inertia, phase="escape"
            )
        else:
            yield Progress("Escaping local optima", spent / budget)
    if counts[swaps.STAGE] == swaps.TRYING:
        members.undo(rows, clusters, journal)
    return clusters.centers
