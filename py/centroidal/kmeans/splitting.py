"""Cutting clusters in two, as bisecting k-means and X-means do."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.errors import InputError
from centroidal.kmeans.fit import conclude
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import MemorySweep, memory_sweep
from centroidal.rows.checks import as_points, as_weights, refuse_few_rows, refuse_vanishing, survey
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.nearest import squared_to_own
from centroidal.seeding.starts import pick_start
from centroidal.work import Progress, Work, reporting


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

    def split(self, parent: int, rows: np.ndarray, halves: "Partition") -> "Partition":
        """With the `rows` of `parent` in two clusters. The labels are shared, and change."""
        self.labels[rows[halves.labels == 1]] = len(self.centers)

        def spliced(old: np.ndarray, new: np.ndarray) -> np.ndarray:
            return np.concatenate([old[:parent], new[:1], old[parent + 1 :], new[1:]])

        return Partition(
            spliced(self.centers, halves.centers),
            self.labels,
            spliced(self.weights, halves.weights),
            spliced(self.inertias, halves.inertias),
        )


class Splitter:
    """Runs Lloyd's loop on the distinct rows or on part of them, and counts the work.

    Their order depends only on their values, so plain sums over them are repeatable.
    """

    def __init__(self, points: Any, weights: Any, settings: Settings, fewest: int) -> None:
        if not isinstance(settings.init, str):
            raise InputError("init is an array, but each split draws its own start. Name a rule.")
        points = as_points(points)
        weights = as_weights(weights, len(points))
        refuse_few_rows(len(points), fewest)
        self._extent = survey(points, n_threads=settings.n_threads)
        refuse_vanishing(self._extent)
        distinct = distinct_rows(points, weights, settings.n_threads)
        self.points, self._groups = points.take(distinct.rows, axis=0), distinct.groups
        self.weights = None if (distinct.weights == 1).all() else distinct.weights
        self.has_weight = distinct.weights > 0
        self._settings, self._rng = settings, np.random.default_rng(settings.random_state)
        self._runs: list[Run] = []  # at most one, charged with all the work so far
        self._reported = 0

    def whole(self) -> Work[Partition]:
        """All rows as one cluster."""
        first = self.points[:1]
        return (yield from reporting(self.settle(first), Progress("Finding the mean")))

    def settle(self, centers: np.ndarray, watch: bool = False) -> Work[Partition]:
        """Lloyd's loop on all rows."""
        return self._run(self.points, self.weights, centers, watch)

    def halve(self, members: np.ndarray, progress: Progress) -> Work[Partition]:
        """The best of `n_init` runs of 2-means."""
        points = self.points.take(members, axis=0)
        weights = None if self.weights is None else self.weights[members]
        tries: list[Partition] = []
        for _ in range(self._settings.n_starts):
            seeding = pick_start(points, weights, 2, str(self._settings.init), self._rng)
            start = points[(yield from reporting(seeding, progress))]
            halves = yield from reporting(self._run(points, weights, start), progress)
            tries = [min([*tries, halves], key=lambda partition: partition.inertias.sum())]
        return tries[0]

    def step(
        self, number: int, before: np.ndarray, after: Partition, parents: list[int], watch: bool
    ) -> SplitStep:
        """The record of the split that turned the centres `before` into `after`."""
        labels = after.labels[self._groups] if watch else None
        n_distances, self._reported = (
            self._runs[0].n_distances - self._reported,
            self._runs[0].n_distances,
        )
        n_changed = 0 if labels is None else int(np.count_nonzero(labels >= len(before)))
        return SplitStep(
            number,
            before,
            after.centers,
            after.weights,
            n_changed,
            n_distances,
            float(after.inertias.sum()),
            phase="split",
            parents=tuple(parents),
            labels=labels,
        )

    def conclude(self, centers: np.ndarray, max_iter: int, watch: bool) -> Work[Clustering]:
        """Number the clusters after up to `max_iter` more rounds, and label the given rows."""
        sweep = self._sweep(self.points, self.weights, len(centers))
        run = yield from lloyd(sweep, centers, max_iter, self._settings.tol, watch)
        if not max_iter:
            run = dataclasses.replace(run, stop="settled")
        result = yield from conclude(sweep, run.after(run, *self._runs))
        return dataclasses.replace(result, labels=result.labels[self._groups])

    def _sweep(self, points: np.ndarray, weights: np.ndarray | None, k: int) -> MemorySweep:
        algorithm, n_threads = self._settings.algorithm, self._settings.n_threads
        return memory_sweep(points, weights, k, algorithm, n_threads, extent=self._extent)

    def _run(
        self, points: np.ndarray, weights: np.ndarray | None, start: np.ndarray, watch: bool = False
    ) -> Work[Partition]:
        sweep, settings = self._sweep(points, weights, len(start)), self._settings
        run = yield from lloyd(sweep, start, settings.max_iter, settings.tol, watch)
        self._runs = [run.after(run, *self._runs)]
        costs = squared_to_own(points, run.centers, sweep.labels)
        costs *= 1 if weights is None else weights
        inertias = np.bincount(sweep.labels, costs, len(start))
        return Partition(run.centers, sweep.labels, run.weights, inertias)
