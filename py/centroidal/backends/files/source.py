"""A whole k-means fit of a file, in bounded memory."""

import dataclasses
from typing import Any

import numpy as np

from centroidal.backends.files.blocks import Blocks
from centroidal.backends.files.checkpoints import Checkpoint
from centroidal.backends.files.forecast import Forecast
from centroidal.backends.files.sampling import first_pass, pilot_rows
from centroidal.backends.files.spool import RowFile
from centroidal.backends.files.sweeps import Job, file_sweep
from centroidal.kmeans.fit import conclude, fit_kmeans, given_start
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.results import Clustering, Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import SphericalSweep
from centroidal.rows.checks import as_weights, refuse_few_rows
from centroidal.work import Progress, Work, relaying, reporting


def _start_from(drawn: list[tuple[np.ndarray, np.ndarray]], settings: Settings) -> Work[np.ndarray]:
    points, weights = map(np.concatenate, zip(*drawn, strict=True))
    drawn.clear()
    shape = settings.n_clusters, points.shape[1]
    if len(points) < settings.n_clusters:
        return np.resize(points, shape)
    fit = fit_kmeans(points, weights, settings)
    return (yield from reporting(fit, Progress("Choosing starting centres"))).centers


def fit_file(
    file: RowFile, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    """As `fit_kmeans`, but the start comes from a sample, which depends on the rows' order."""
    (n, d), k, is_spherical = file.shape, settings.n_clusters, settings.metric == "cosine"
    weights = as_weights(weights, n)
    refuse_few_rows(n, k)
    given, checkpoint = given_start(settings, d), Checkpoint(file.identity, weights, settings)
    done, start = checkpoint.load() or (0, None if settings.effort else given)
    pilot = pilot_rows(file, max(1024, 8 * k), is_spherical)
    forecast = Forecast(
        settings.max_iter, settings.tol * float(pilot.var(0, np.float64).mean()), done
    )

    opening = f"Resuming after round {done}" if done else "Starting"
    looking = first_pass(file, weights, settings, pilot if start is None else None)
    found = yield from relaying(looking, lambda progress: forecast.describe(progress, opening))
    grid = found.census.grid(n, file.dtype, weights is not None)
    if start is None:
        start = yield from _start_from(found.drawn, settings)

    def retell(report: Step | Progress) -> Step | Progress:
        if isinstance(report, Progress):
            return forecast.describe(report)
        step = dataclasses.replace(report, iteration=done + report.iteration)
        # A run cannot stop in its first round, so the one before the last is kept.
        if not step.stop:
            checkpoint.save(step)
        forecast.note(step)
        return step

    blocks = Blocks.for_threads(file, weights, settings.n_threads)
    sweep = file_sweep(
        Job(blocks, pilot, found.census.values, grid, k, settings.algorithm, is_spherical)
    )
    sweep = SphericalSweep(sweep) if is_spherical else sweep
    run = yield from relaying(
        lloyd(sweep, start, settings.max_iter - done, settings.tol, watch), retell
    )
    result = yield from relaying(conclude(sweep, run, renumber=given is None), retell)
    checkpoint.clear()
    inertia = found.census.cosine_inertia(result.inertia) if is_spherical else result.inertia
    return dataclasses.replace(result, inertia=inertia, n_iter=done + result.n_iter)
