"""K-means on a Dask array. Rows stay with their workers; centres go out and tallies come back."""

from functools import partial
from typing import Any

import dask
import numpy as np

from centroidal.backends.dask.blocks import BlockFunction, DaskBlocks, as_whole_rows, lazy_labels
from centroidal.backends.shards import ShardedSweep, ShardRequest, SweepPlan, forget_shards, serve
from centroidal.kmeans.driver import RowSource, Start
from centroidal.kmeans.intake import Survey, embed_block, survey_block
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.search import best_of
from centroidal.kmeans.seeding.parallel import parallel_start
from centroidal.kmeans.settings import Settings
from centroidal.rows.assign import nearest
from centroidal.rows.checks import survey
from centroidal.rows.metric import Metric
from centroidal.work import Work, finish


class DaskSweep(ShardedSweep):
    def __init__(self, plan: SweepPlan, blocks: DaskBlocks, points: Any) -> None:
        """`points` are as the caller gave them, so that the labels outlive this fit's copies."""
        super().__init__(plan)
        self._blocks, self._points = blocks, points

    def total(self, request: ShardRequest) -> Work[Any]:
        return self._blocks.total(partial(_serve, request, self.name))

    def read_labels(self) -> Work[Any]:
        """A lazy Dask array."""
        yield from ()
        return lazy_labels(self._points, partial(_label, self.last, self.plan.metric))

    def close(self) -> None:
        forget_shards(self.name)
        client: Any = getattr(dask.base.get_scheduler(), "__self__", None)
        if getattr(client, "status", None) == "running":
            client.run(forget_shards, self.name, on_error="ignore")


def _serve(
    request: ShardRequest, fit: str, points: np.ndarray, weights: Any, first_row: int
) -> Any:
    return finish(serve(request, (fit, first_row), (points, weights)))


def _label(centers: Any, metric: Metric, points: np.ndarray) -> np.ndarray:
    return nearest(metric.embed(points), centers, 1)


def _survey(metric: Metric, points: np.ndarray, weights: Any, first_row: int) -> Survey:
    return survey_block(points, weights, metric, survey(points, first_row=first_row, n_threads=1))[
        1
    ]


def _embedded(
    function: BlockFunction, metric: Metric, points: np.ndarray, weights: Any, first_row: int
) -> Any:
    return function(*embed_block(points, weights, metric), first_row)


class DaskSource(RowSource):
    """Every start rule means k-means||, and the labels are a Dask array."""

    def __init__(self, array: Any, weights: Any, settings: Settings) -> None:
        self._points, self._weights, self._settings = as_whole_rows(array), weights, settings
        self.shape = self._points.shape
        self._sweep: DaskSweep | None = None

    def start(self, given: np.ndarray | None, watch: bool) -> Work[Start]:
        settings, metric = self._settings, self._settings.space
        blocks = DaskBlocks(self._points, self._weights)
        self.survey = yield from blocks.total(partial(_survey, metric))
        plan = SweepPlan.of(self.survey, self.shape[0], self._points.dtype, settings)
        self._sweep = sweep = DaskSweep(plan, blocks, self._points)

        def draw(rng: np.random.Generator) -> Work[np.ndarray]:
            def each_block(function: BlockFunction) -> Work[list[Any]]:
                return blocks.each(partial(_embedded, function, metric))

            return (yield from parallel_start(each_block, settings.n_clusters, rng)).rows

        def attempt(rng: np.random.Generator, watched: bool) -> Work[Run]:
            start = yield from draw(rng)
            return (
                yield from lloyd(sweep, start, settings.max_iter, settings.tol, watched, metric)
            )

        rng = np.random.default_rng(settings.random_state)
        if settings.n_starts == 1:
            return Start(sweep, (yield from draw(rng)) if given is None else given)
        best = yield from best_of(attempt, settings.n_starts, rng, watch)
        return Start(sweep, best.centers, best, shows_steps=False)

    def close(self) -> None:
        if self._sweep:
            self._sweep.close()
