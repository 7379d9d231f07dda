"""A whole k-means fit of rows in memory."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from centroidal.kmeans.coreset import summarise
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.refine.momentum import coast
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.search import search_centers
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import unit_rows
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.kmeans.variants.line import line_centers
from centroidal.rows.checks import (
    as_points,
    survey,
)
from centroidal.rows.distinct import distinct_rows
from centroidal.support.errors import InputError
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, relaying, reporting

# Called as `memory_sweep` is: (points, weights, n_clusters, algorithm, n_threads, extent=...).
MakeSweep = Callable[..., LabelledSweep]


def numbering(centers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The order in which clusters are numbered: the heaviest first, and ties by centre."""
    by_first = np.lexsort((centers[:, 0], -weights))
    is_tied = (np.diff(weights[by_first]) == 0) & (np.diff(centers[by_first, 0]) == 0)
    return np.lexsort((*centers.T[::-1], -weights)) if is_tied.any() else by_first


def given_start(settings: Settings, n_columns: int) -> np.ndarray | None:
    """The centres that `settings.init` holds, if it is an array."""
    if isinstance(settings.init, str):
        return None
    start = as_points(settings.init, "init").astype(np.float64)
    if start.shape != (settings.n_clusters, n_columns):
        raise InputError(
            f"init has shape {start.shape}, but n_clusters is {settings.n_clusters} and the data "
            f"has {n_columns} columns. Give one row for each cluster."
        )
    survey(start, "init")
    return unit_rows(start) if settings.metric == "cosine" else start


def conclude(sweep: LabelledSweep, run: Run, *, renumber: bool = True) -> Work[Clustering]:
    """The clustering at the end of the sweep's last run."""
    centers, warnings = run.centers, []
    if renumber:
        order = numbering(centers, run.weights)
        if (np.diff(order) < 0).any():
            # Assigning anew, not permuting labels, keeps a tied row with its lowest centre.
            centers = centers[order]
            yield from sweep.assign(centers)
    if (found := int(np.count_nonzero(run.weights))) < len(centers):
        warnings.append(
            f"Only {found} of the {len(centers)} clusters have rows, because "
            + (
                "the run stopped early. Raise max_iter, or lower tol."
                if run.inertia and run.stop != "settled"
                else f"the data has only {counted(found, 'distinct row')}. Ask for fewer clusters."
            )
        )
    labels = yield from sweep.read_labels()
    n_skipped = max(0, run.n_possible - run.n_distances)
    return Clustering(
        centers, labels, run.inertia, run.n_iter, run.stop, run.n_distances, n_skipped, (*warnings,)
    )


def _fit(
    intake: Intake, settings: Settings, watch: bool, make_sweep: MakeSweep
) -> Work[Clustering]:
    points, weights, extent = intake.points, intake.weights, intake.extent
    (n, d), k, n_threads = points.shape, settings.n_clusters, settings.n_threads
    is_spherical, given = settings.metric == "cosine", given_start(settings, d)

    def sweep_over(rows: np.ndarray, row_weights: np.ndarray | None) -> LabelledSweep:
        sweep = make_sweep(rows, row_weights, k, settings.algorithm, n_threads, extent=extent)
        return intake.sweep(sweep)

    def descend(sweep: LabelledSweep, start: np.ndarray, watched: bool) -> Work[Run]:
        work = lloyd(sweep, start, settings.max_iter, settings.tol, watched)
        return work if watched else reporting(work, Progress("Clustering all rows"))

    if given is not None and not settings.effort:
        sweep = sweep_over(points, weights)
        run = yield from lloyd(sweep, given, settings.max_iter, settings.tol, watch)
        return (yield from conclude(sweep, run, renumber=False))
    if d == 1 and given is None and settings.effort and not is_spherical:
        best = np.resize((yield from line_centers(points[:, 0], weights, k)), (k, 1))
        sweep = sweep_over(points, weights)
        return (yield from conclude(sweep, (yield from descend(sweep, best, watch))))

    distinct = distinct_rows(points, weights, n_threads)
    rng, n_distinct = (
        np.random.default_rng(settings.random_state),
        np.count_nonzero(distinct.weights),
    )
    summary = yield from summarise(points, distinct, k, rng, extent, n_threads)
    searched = yield from search_centers(summary, given, settings, int(n_distinct), rng, watch)
    is_rough = not summary.is_whole
    # Merging only what halves the work keeps the copy small.
    groups = distinct.groups if 2 * len(distinct.rows) <= n else None
    if groups is not None:
        points, weights = points.take(distinct.rows, axis=0), distinct.weights
    del distinct, summary
    sweep = sweep_over(points, weights)
    if is_rough and settings.effort:
        searched = yield from coast(sweep, searched, settings.max_iter, settings.tol)
    run = yield from descend(sweep, searched.centers, watch and is_rough)
    result = yield from conclude(sweep, run.after(searched, run), renumber=given is None)
    return result if groups is None else dataclasses.replace(result, labels=result.labels[groups])


def fit_kmeans(
    points: Any,
    weights: Any,
    settings: Settings,
    watch: bool = False,
    make_sweep: MakeSweep = memory_sweep,
) -> Work[Clustering]:
    """Yields `Step` and `Progress`. `make_sweep` serves the passes over all rows.

    Under the cosine metric, inertia is the weighted sum of one minus each row's cosine.
    """
    intake = Intake(points, weights, settings, settings.n_clusters)
    work = _fit(intake, settings, watch, make_sweep)
    return intake.result((yield from relaying(work, intake.report) if watch else work))
