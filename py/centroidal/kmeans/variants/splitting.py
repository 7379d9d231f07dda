"""Cutting clusters in two, as bisecting k-means and X-means do."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from centroidal.kmeans.driver import conclude
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.kernels.halves import N_LINES, Cut, two_means
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.kmeans.variants.one_round import one_round
from centroidal.rows.assign import nearest, squared_to_own
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.sampling import sample_by_chances
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

Draw: TypeAlias = Callable[[np.ndarray], np.ndarray]
# Rows that a cut is tried on. The more groups a cluster may hold, the more it takes.
_FEWEST_SAMPLED, _SAMPLED_A_GROUP, _MOST_SAMPLED = 256, 4, 1024


@dataclass(frozen=True)
class SplitStep(Step):
    """Each of `parents` was cut in two: one half kept its number, and the other took a new one."""

    parents: tuple[int, ...] = ()
    labels: np.ndarray | None = None  # (n,) after the split; only watched runs have them


@dataclass(frozen=True)
class Partition:
    """Clusters of some distinct rows."""

    centers: np.ndarray  # (k, d)
    labels: np.ndarray  # (n,)
    weights: np.ndarray  # (k,)
    inertias: np.ndarray  # (k,)
    costs: np.ndarray  # (n,) each row's part of the inertia

    @classmethod
    def of(
        cls,
        points: np.ndarray,
        weights: np.ndarray | None,
        labels: np.ndarray,
        centers: np.ndarray,
        totals: np.ndarray,
    ) -> "Partition":
        costs = squared_to_own(points, centers, labels)
        costs *= 1 if weights is None else weights
        return cls(centers, labels, totals, np.bincount(labels, costs, len(centers)), costs)

    def split(self, parent: int, rows: np.ndarray, halves: "Partition") -> "Partition":
        """With the `rows` of `parent` in two clusters. Labels and costs are shared, and change."""
        self.labels[rows[halves.labels == 1]] = len(self.centers)
        self.costs[rows] = halves.costs

        def spliced(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            return np.concatenate([old[:parent], new[:1], old[parent + 1 :], new[1:]])

        return Partition(
            spliced(self.centers, halves.centers),
            self.labels,
            spliced(self.weights, halves.weights),
            spliced(self.inertias, halves.inertias),
            self.costs,
        )


class Splitter:
    """Runs Lloyd's loop on the distinct rows with weight, or on part of them, and counts the work.

    Their order depends only on their values, so plain sums over them are repeatable.
    """

    def __init__(
        self,
        points: Any,
        weights: Any,
        settings: Settings,
        fewest: int,
        most: int,
        draw: Draw | None = None,
    ) -> None:
        """`draw` gives the start of a split, in place of the rule."""
        self._draw = draw
        if not isinstance(settings.init, str):
            raise InputError(
                "init is an array, but each split draws its own start. Name a rule.", "init"
            )
        self._given = given = Intake(points, weights, settings, fewest)
        points, self._extent = given.points, given.extent
        distinct = distinct_rows(points, given.weights, settings.n_threads)
        self._groups, self._has_weight = distinct.groups, distinct.weights > 0
        self.points = points.take(distinct.rows[self._has_weight], axis=0)
        self._weightless = points.take(distinct.rows[~self._has_weight], axis=0)
        totals = distinct.weights[self._has_weight]
        self.weights = None if (totals == 1).all() else totals
        self._settings, self._rng = settings, np.random.default_rng(settings.random_state)
        self.metric = settings.space
        self._sample_rows = min(_FEWEST_SAMPLED + _SAMPLED_A_GROUP * most, _MOST_SAMPLED)
        self._n_iter = self._n_distances = self._n_skipped = self._reported = 0

    def whole(self) -> Partition:
        """All rows as one cluster."""
        return self._averaged(self.points, self.weights, self.points[:1].astype(np.float64))

    def settle(self, centers: np.ndarray, watch: bool = False) -> Work[Partition]:
        """Lloyd's loop on all rows. Its centres are plain means, whatever the metric."""
        return self._run(self.points, self.weights, centers, watch)

    def halve(self, state: Partition, members: np.ndarray, progress: Progress) -> Work[Partition]:
        """The best of `n_init` runs of 2-means on one cluster: on a sample, if it is large."""
        weights = np.ones(len(members)) if self.weights is None else self.weights[members]
        drawn, shares, costs = members, weights, state.costs[members]
        least_shift = self._settings.tol * costs.sum() / weights.sum() / self.points.shape[1]
        if len(members) > 2 * self._sample_rows:
            # Half the draws follow weight and half follow cost, so no small, far group is missed.
            chances = np.minimum(
                (weights / weights.sum() + costs / costs.sum()) * self._sample_rows / 2, 1
            )
            kept = sample_by_chances(chances, self._rng.random())
            drawn, shares = members[kept], weights[kept] / chances[kept]
        points, tries = self.points.take(drawn, axis=0), []
        for _ in range(self._settings.n_starts):
            seeding = pick_start(points, shares, 2, str(self._settings.init), self._rng)
            start = (
                self._draw(points)
                if self._draw
                else points[(yield from reporting(seeding, progress))]
            )
            tries.append(self._cut(drawn, shares, start, self._settings.max_iter, least_shift))
            yield progress
        best = min(tries, key=lambda partition: partition.inertias.sum())
        if drawn is members:
            return best
        return self._cut(members, weights, best.centers, 1, least_shift)

    def _cut(
        self,
        rows: np.ndarray,
        weights: np.ndarray,
        start: np.ndarray,
        most_rounds: int,
        least_shift: float,
    ) -> Partition:
        cut = Cut(start.astype(np.float64), np.empty(2), np.empty((N_LINES, start.shape[1])))
        sides, costs = np.empty(len(rows), np.int32), np.empty(len(rows))
        n_rounds = two_means(
            self.points,
            rows.astype(np.int32, copy=False),
            weights,
            cut,
            most_rounds,
            least_shift,
            sides,
            costs,
        )
        self._n_iter = max(self._n_iter, n_rounds)
        self._n_distances += 2 * n_rounds * len(rows)
        return Partition(cut.pair, sides, cut.totals, np.bincount(sides, costs, 2), costs)

    def step(
        self, number: int, before: np.ndarray, after: Partition, parents: list[int], watch: bool
    ) -> SplitStep:
        """The record of the split that turned the centres `before` into `after`."""
        labels = self._of_given_rows(after.labels, after.centers) if watch else None
        n_distances, self._reported = self._n_distances - self._reported, self._n_distances
        n_changed = 0 if labels is None else int(np.count_nonzero(labels >= len(before)))
        before, centers = map(self.metric.project, (before, after.centers))
        offsets = np.square(centers - after.centers).sum(axis=1)
        step = SplitStep(
            number,
            before,
            centers,
            after.weights,
            n_changed,
            n_distances,
            float((after.inertias + after.weights * offsets).sum()),
            phase="split",
            parents=tuple(parents),
            labels=labels,
        )
        return self._given.survey.in_units(step)

    def conclude(self, centers: np.ndarray, max_iter: int, watch: bool) -> Work[Clustering]:
        """Number the clusters after up to `max_iter` more rounds, and label the given rows."""
        sweep, metric = self._sweep(self.points, self.weights, len(centers)), self.metric
        rounds = lloyd(sweep, metric.project(centers), max_iter, self._settings.tol, watch, metric)
        run = yield from self._given.reported(rounds)
        if not max_iter:
            run = dataclasses.replace(run, stop="settled")
        result = yield from self._given.reported(conclude(sweep, run))
        return dataclasses.replace(
            result,
            labels=self._of_given_rows(result.labels, result.centers),
            n_iter=max(result.n_iter, self._n_iter),
            n_distances=result.n_distances + self._n_distances,
            n_skipped=result.n_skipped + self._n_skipped,
        )

    def _of_given_rows(self, labels: np.ndarray, centers: np.ndarray) -> np.ndarray:
        by_group = np.empty(len(self._has_weight), np.int32)
        by_group[self._has_weight] = labels
        by_group[~self._has_weight] = nearest(self._weightless, centers, self._settings.n_threads)
        return by_group[self._groups]

    def _sweep(self, points: np.ndarray, weights: np.ndarray | None, k: int) -> LabelledSweep:
        algorithm, n_threads = self._settings.algorithm, self._settings.n_threads
        return memory_sweep(points, weights, k, algorithm, n_threads, extent=self._extent)

    def _run(
        self, points: np.ndarray, weights: np.ndarray | None, start: np.ndarray, watch: bool = False
    ) -> Work[Partition]:
        sweep, settings = self._sweep(points, weights, len(start)), self._settings
        run = yield from lloyd(sweep, start, settings.max_iter, settings.tol, watch)
        self._n_iter = max(self._n_iter, run.n_iter)
        self._n_distances += run.n_distances
        self._n_skipped += max(0, run.n_possible - run.n_distances)
        labels = yield from sweep.read_labels()
        return Partition.of(points, weights, labels, run.centers, run.weights)

    def _averaged(
        self, points: np.ndarray, weights: np.ndarray | None, centers: np.ndarray
    ) -> Partition:
        labels, means, totals = one_round(
            points, weights, centers, self._extent, self._settings.n_threads
        )
        self._n_distances += len(points) * len(centers)
        return Partition.of(points, weights, labels, means, totals)
