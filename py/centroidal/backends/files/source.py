"""K-means of a file, in bounded memory."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from centroidal.backends.files.blocks import FileBlocks
from centroidal.backends.files.checkpoints import Checkpoint
from centroidal.backends.files.forecast import Forecast
from centroidal.backends.files.sampling import FEWEST_ROWS_A_CLUSTER, first_pass
from centroidal.backends.files.sweeps import file_sweep
from centroidal.backends.shards import SweepPlan
from centroidal.kmeans.codebook import is_codebook
from centroidal.kmeans.driver import RowSource, Start
from centroidal.kmeans.fit import CODEBOOK_GAIN, QUICK_ROUNDS, fit_kmeans
from centroidal.kmeans.intake import Block
from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.rows.assign import assign
from centroidal.rows.checks import as_weights, within_limit
from centroidal.tables.formats.row_file import RowFile
from centroidal.work import Progress, Work, finish, relaying, reporting

_PILOT_PLACES, _FEWEST_PILOT_ROWS = 64, 1024


class FileSource(RowSource):
    """The start comes from a sample, which depends on the rows' order."""

    def __init__(self, file: RowFile, weights: Any, settings: Settings) -> None:
        self._file, self._settings, self.shape = file, settings, file.shape
        self._weights = as_weights(weights, file.shape[0])
        self._checkpoint = Checkpoint(file.identity, self._weights, settings)

    def start(self, given: np.ndarray | None, watch: bool) -> Work[Start]:
        file, settings = self._file, self._settings
        self._done, centers = self._checkpoint.load() or (0, None if settings.refinement else given)
        count = max(_FEWEST_PILOT_ROWS, FEWEST_ROWS_A_CLUSTER * settings.n_clusters)
        pilot = settings.space.embed(file.spread(_PILOT_PLACES, count // _PILOT_PLACES + 1)[0])
        least_shift = settings.tol * float(pilot.var(0, np.float64).mean())
        self._forecast = Forecast(settings.max_iter, least_shift, self._done)
        stage = f"Resuming after round {self._done}" if self._done else "Starting"
        looking = first_pass(file, self._weights, settings, pilot if centers is None else None)
        found = yield from relaying(looking, partial(self._forecast.describe, stage=stage))
        self.survey, plan = (
            found.survey,
            SweepPlan.of(found.survey, file.shape[0], file.dtype, settings),
        )
        most_rounds, least_gain = None, 0.0
        if settings.effort == "quick":
            most_rounds = 1 if centers is None else QUICK_ROUNDS
        if centers is None:
            centers = yield from _fit_sample(found.drawn, settings)
        if settings.refinement and is_codebook(*file.shape, settings.n_clusters):
            total = file.shape[0] if self._weights is None else float(self._weights.sum())
            least_gain = (
                CODEBOOK_GAIN
                * settings.tol
                * total
                * float(finish(assign(pilot, centers)).costs.mean())
            )
        blocks = FileBlocks.for_threads(file, self._weights, settings.n_threads)
        return Start(
            file_sweep(blocks, plan, pilot),
            centers,
            n_done=self._done,
            most_rounds=most_rounds,
            least_gain=least_gain,
        )

    def retell(self, report: Step | Progress) -> Step | Progress:
        if isinstance(report, Progress):
            return self._forecast.describe(report)
        step = replace(report, iteration=self._done + report.iteration)
        # A run cannot stop in its first round, so the one before the last is kept.
        if not step.stop:
            self._checkpoint.save(step)
        self._forecast.note(step)
        return step

    def finish(self, result: Clustering) -> Clustering:
        self._checkpoint.clear()
        return result


def _fit_sample(drawn: list[Block], settings: Settings) -> Work[np.ndarray]:
    points, weights = map(np.concatenate, zip(*drawn, strict=True))
    drawn.clear()
    if len(points) < settings.n_clusters:
        return np.resize(points, (settings.n_clusters, points.shape[1]))
    fit = fit_kmeans(points, within_limit(weights), settings)
    return (yield from reporting(fit, Progress("Choosing starting centres"))).centers
