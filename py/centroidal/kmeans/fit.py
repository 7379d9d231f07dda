"""K-means of dense rows in memory."""

from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.kmeans.coreset import draw_coreset
from centroidal.kmeans.driver import RowSource, Start, fit_source
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.refine.momentum import descend_with_momentum
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.search import search_centers
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, MakeSweep, memory_sweep
from centroidal.kmeans.variants.line import line_centers
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.metric import EUCLIDEAN
from centroidal.work import Work


class MemorySource(RowSource):
    """`make_sweep` serves the passes over all rows."""

    def __init__(
        self, points: Any, weights: Any, settings: Settings, make_sweep: MakeSweep
    ) -> None:
        self._rows, self._settings = Intake(points, weights, settings), settings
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
        if given is not None and not settings.effort:
            return Start(self._sweep(points, weights), given)
        if d == 1 and given is None and settings.effort and settings.space == EUCLIDEAN:
            best = np.resize((yield from line_centers(points[:, 0], weights, k)), (k, 1))
            return Start(self._sweep(points, weights), best, shows_steps=watch)

        distinct = distinct_rows(points, weights, settings.n_threads)
        rng, n_distinct = (
            np.random.default_rng(settings.random_state),
            int(np.count_nonzero(distinct.weights)),
        )
        coreset = yield from draw_coreset(points, distinct, k, rng, settings.n_threads)
        search = yield from search_centers(coreset, given, settings, n_distinct, rng, watch)
        is_rough = not coreset.is_whole
        # Merging only what halves the work keeps the copy small.
        if 2 * len(distinct.rows) <= n:
            points, weights = points.take(distinct.rows, axis=0), distinct.weights
            self._groups = distinct.groups
        del distinct, coreset
        sweep = self._sweep(points, weights)
        if is_rough and settings.effort:
            search = yield from descend_with_momentum(sweep, search, settings)
        return Start(sweep, search.centers, search, shows_steps=watch and is_rough)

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
