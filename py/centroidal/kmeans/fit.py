"""K-means of dense rows in memory."""

from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.codebook import CodebookSearch, is_codebook
from centroidal.kmeans.coreset import draw_coreset
from centroidal.kmeans.driver import RowSource, Start, fit_source
from centroidal.kmeans.grouped import GroupedSweep
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.refine.momentum import descend_with_momentum
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.search import search_centers
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, MakeSweep, memory_sweep
from centroidal.kmeans.variants.line import line_centers
from centroidal.rows.distinct import Distinct, distinct_rows
from centroidal.rows.metric import EUCLIDEAN
from centroidal.rows.sums import grid_of
from centroidal.work import Progress, Work, reporting

QUICK_ROUNDS = 10
# Many centres never all come to rest, so their rounds end at a gain of this share of `tol`.
CODEBOOK_GAIN = 0.4


class MemorySource(RowSource):
    """`make_sweep` serves the passes over all rows."""

    def __init__(
        self, points: Any, weights: Any, settings: Settings, make_sweep: MakeSweep
    ) -> None:
        is_coded = settings.space == EUCLIDEAN and settings.algorithm != "elkan"
        self._rows = Intake(
            points, weights, settings, keeps_narrow=is_coded and make_sweep is memory_sweep
        )
        self._settings = settings
        self.shape, self.survey = self._rows.points.shape, self._rows.survey
        self._make_sweep = make_sweep
        self._groups: np.ndarray | None = None  # each row's place, if equal rows were merged

    def _sweep(self, points: np.ndarray, weights: np.ndarray | None) -> LabelledSweep:
        settings = self._settings
        options = settings.n_clusters, settings.algorithm, settings.n_threads
        return self._make_sweep(points, weights, *options, extent=self._rows.extent)

    def start(self, given: np.ndarray | None, watch: bool) -> Work[Start]:
        points, weights, settings = self._rows.points, self._rows.weights, self._settings
        (n, d), k = self.shape, settings.n_clusters
        is_quick = settings.effort == "quick"
        if given is not None and not settings.refinement:
            return Start(
                self._sweep(points, weights), given, most_rounds=QUICK_ROUNDS if is_quick else None
            )
        if d == 1 and given is None and settings.refinement and settings.space == EUCLIDEAN:
            best = np.resize((yield from line_centers(points[:, 0], weights, k)), (k, 1))
            return Start(self._sweep(points, weights), best, shows_steps=watch)

        distinct = distinct_rows(points, weights, settings.n_threads)
        rng, n_distinct = (
            np.random.default_rng(settings.random_state),
            int(np.count_nonzero(distinct.weights)),
        )
        is_open = given is None and settings.init == "k-means++" and settings.n_starts == 1
        if is_open and (is_quick or settings.refinement) and is_codebook(n_distinct, d, k):
            return (yield from self._as_codebook(distinct, watch))
        if is_quick:
            settings = replace(settings, max_iter=min(settings.max_iter, QUICK_ROUNDS))
        coreset = yield from draw_coreset(points, distinct, k, rng, settings.n_threads)
        search = yield from search_centers(coreset, given, settings, n_distinct, rng, watch)
        is_rough = not coreset.is_whole
        # Merging only what halves the work keeps the copy small.
        if 2 * len(distinct.rows) <= n:
            points, weights = points.take(distinct.rows, axis=0), distinct.weights
            self._groups = distinct.groups
        del distinct, coreset
        sweep = self._sweep(points, weights)
        if is_rough and settings.refinement:
            search = yield from descend_with_momentum(sweep, search, settings)
        most_rounds = int(is_rough) if is_quick else None
        return Start(sweep, search.centers, search, watch and is_rough, most_rounds=most_rounds)

    def _as_codebook(self, distinct: Distinct, watch: bool) -> Work[Start]:
        points, weights, settings = self._rows.points, self._rows.weights, self._settings
        sweep = own = self._sweep(points, weights)
        if len(distinct.rows) < len(points) or not isinstance(own, GroupedSweep):
            if len(distinct.rows) < len(points):  # one row stands for all that equal it
                weights = np.zeros(len(points))
                weights[distinct.rows] = distinct.weights
            grid = grid_of(points, weights, self._rows.extent)
            own = GroupedSweep(
                points, weights, settings.n_clusters, self._rows.extent, grid, settings.n_threads
            )
        search = CodebookSearch(points, distinct, own, settings)
        centers = yield from search.centers()
        if not settings.refinement:
            own.is_last_round = True
            return Start(sweep, centers, search, watch, most_rounds=0)
        run = yield from reporting(lloyd(sweep, centers, 0), Progress("Clustering all rows"))
        least_gain = run.inertia * settings.tol * CODEBOOK_GAIN
        run = yield from descend_with_momentum(sweep, run.after(search, run), settings, least_gain)
        return Start(sweep, run.centers, run, watch, least_gain=least_gain)

    def finish(self, result: Clustering) -> Clustering:
        return (
            result if self._groups is None else replace(result, labels=result.labels[self._groups])
        )


def fit_kmeans(
    points: Any,
    weights: Any,
    settings: Settings,
    watch: bool = False,
    make_sweep: MakeSweep = memory_sweep,
) -> Work[Clustering]:
    return (
        yield from fit_source(MemorySource(points, weights, settings, make_sweep), settings, watch)
    )
