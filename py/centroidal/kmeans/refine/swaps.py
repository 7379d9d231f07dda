"""Improves a clustering beyond Lloyd's fixed point, within a budget of counted work."""

import numpy as np

from centroidal.kmeans.kernels import hartigan, members, swaps
from centroidal.kmeans.results import Step
from centroidal.rows.assigners.codes import scale_for
from centroidal.rows.checks import survey
from centroidal.support.compiler.lanes import LANES
from centroidal.work import Progress, Work

_WORK_AT_ONCE = 60_000_000  # the search is resumed at counted places, so this is part of it
_DRAWN_AT_ONCE = 128
_PAUSE_WORK = 20_000  # charged for each return to Python
# In failed trials for each cluster: when the leeway is fully open, and when the search gives up.
_RAMP, _PATIENCE = 20, 100
# In an average cluster's inertia: how far above the best the search may roam, and the least gain.
_LEEWAY, _LEAST_GAIN = 0.5, 1e-6
_LEAST_RECORD = 10 * _LEAST_GAIN  # a smaller one may be the rounding of many changes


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


class _Search:
    """The arrays of one search, and the calls that advance it."""

    def __init__(
        self, points: np.ndarray, weights: np.ndarray, labels: np.ndarray, means: np.ndarray
    ) -> None:
        self._unit = float(weights.max())
        self._members, self._clusters = _enrolled(points, weights / self._unit, labels, means)
        self._journal = _journal(len(points), *means.shape)
        self._visits = _visits(len(means), means.shape[1], scale_for(survey(points)))
        self._counts, self._changes = np.array([swaps.UNVISITED, 0], np.int64), np.zeros(2)
        self._draws = np.empty((0, swaps.N_DRAWS))
        self.centers, self.n_trials = self._clusters.centers, 0

    def figures(self, which: int) -> np.ndarray:
        return self._clusters.figures[which, : len(self.centers)] * self._unit

    @property
    def spent(self) -> int:
        return self._visits.counts.item(hartigan.WORK)

    def advance(
        self, budget: int, least_gain: float, leeway: float, rng: np.random.Generator
    ) -> float | None:
        """The change in inertia since the last change, if the centres now show a new one."""
        counts, tried = self._counts, self._counts.item(swaps.N_TRIALS)
        state = swaps.SwapState(counts, self._changes, least_gain / self._unit, leeway / self._unit)
        until = min(budget, self.spent + _WORK_AT_ONCE)
        reason = swaps.search(
            self._members, self._clusters, self._journal, self._visits, state, self._draws, until
        )
        self._visits.counts[hartigan.WORK] += _PAUSE_WORK
        self.n_trials += counts.item(swaps.N_TRIALS) - tried
        if reason == swaps.OUT_OF_DRAWS:
            self._draws, counts[swaps.N_TRIALS] = rng.random((_DRAWN_AT_ONCE, swaps.N_DRAWS)), 0
        is_cut_short = self.spent >= budget and counts[swaps.STAGE] == swaps.KEPT
        if reason == swaps.MOVED_ON or is_cut_short:
            return self._changes.item(swaps.EXCESS) * self._unit
        return None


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
    search, k = _Search(points, weights, labels, means), len(means)
    best, above_best, best_trial, n_gains = means, 0.0, 0, 0
    inertia = float(search.figures(members.INERTIA).sum())
    while search.spent < budget and (failures := search.n_trials - best_trial) < _PATIENCE * k:
        # Once plain swaps fail, worse ones are kept too, to reach optima that are several away.
        leeway = _LEEWAY * min(1, failures / (_RAMP * k)) * inertia / k - above_best
        change = search.advance(budget, _LEAST_GAIN * inertia / k, leeway, rng)
        above_best += change or 0.0
        if above_best < -_LEAST_RECORD * inertia / k:
            before, best = best, search.centers.copy()
            above_best, best_trial, n_gains = 0.0, search.n_trials, n_gains + 1
            inertia = float(search.figures(members.INERTIA).sum())
            if watch:
                sizes = search.figures(members.WEIGHT)
                yield Step(n_gains, before, best, sizes, 0, 0, inertia, phase="escape")
        yield Progress("Escaping local optima", min(1.0, search.spent / budget))
    return best
