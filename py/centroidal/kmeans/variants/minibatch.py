"""Mini-batch k-means (Sculley, 2010): each centre is the running mean of the rows drawn to it."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.kmeans.fit import conclude, fit_kmeans, given_start, numbering
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.one_round import one_round
from centroidal.kmeans.results import Clustering, Step, Stop
from centroidal.kmeans.settings import Settings, is_count
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.assigners.single_pass import nearest_at_a_glance
from centroidal.rows.distinct import Distinct, distinct_rows
from centroidal.rows.nearest import squared_to_own
from centroidal.rows.sums import exact_sum
from centroidal.work import Progress, Work, reporting

# The share of a full fit's refinement that the start gets, on a sample.
_START_EFFORT = 0.05
# A smaller fall in the smoothed inertia is the batches' noise.
_LEAST_GAIN = 5e-4


@dataclass(frozen=True)
class BatchSettings(Settings):
    """`max_iter` counts passes. `refine` improves the start, and ends on a full round."""

    batch_size: int = 1024
    max_no_improvement: int | None = 10

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("batch_size", is_count(self.batch_size), "a whole number from 1 up")
        is_patience = self.max_no_improvement is None or is_count(self.max_no_improvement, 0)
        self._require("max_no_improvement", is_patience, "None or a whole number")


@dataclass(frozen=True)
class BatchStep(Step):
    """One batch. `weights` is what each centre remembers, and `inertia` an estimate for all."""

    rows: np.ndarray | None = None  # (batch_size,) indices, which may repeat
    labels: np.ndarray | None = None  # (batch_size,) under `centers`


@dataclass(frozen=True, kw_only=True)
class BatchClustering(Clustering):
    n_steps: int
    memory: np.ndarray  # (k,) the weight behind each centre


def _blended(
    centers: np.ndarray, memory: np.ndarray, means: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and their memory, the total weight of the rows behind each, after one more batch."""
    total = memory + weights
    moved = centers - means
    moved *= (memory / np.maximum(total, 1e-300))[:, None]
    moved += means
    return moved, total


class _Draws:
    """Rows drawn by weight, one from each equal share of it, whatever order they came in."""

    def __init__(self, distinct: Distinct, rng: np.random.Generator) -> None:
        self._rows, self._rng = distinct.rows, rng
        is_even = distinct.weights.min() == distinct.weights.max()
        self._totals = None if is_even else np.cumsum(distinct.weights)

    def __call__(self, count: int) -> np.ndarray:
        shares = (np.arange(count) + self._rng.random(count)) * ((1 - 2.0**-50) / count)
        if self._totals is None:
            return self._rows[(shares * len(self._rows)).astype(np.intp)]
        return self._rows[np.searchsorted(self._totals, shares * self._totals[-1], "right")]


def _batches(
    given: Intake, distinct: Distinct, start: np.ndarray | None, settings: BatchSettings
) -> Work[BatchStep]:
    """Returns the last step."""
    points, extent = given.points, given.extent
    n, k = int(np.count_nonzero(distinct.weights)), settings.n_clusters
    size = min(settings.batch_size, max(n, k))
    draw = _Draws(distinct, np.random.default_rng(settings.random_state))
    count = max(2 * size, 16 * k)
    is_small = len(distinct.rows) <= count
    sample = points.take(distinct.rows if is_small else draw(count), axis=0)
    sample_weights = distinct.weights if is_small else None
    if start is None:
        seeding = fit_kmeans(sample, sample_weights, _briefly(settings, min(k, len(sample))))
        first = yield from reporting(seeding, Progress("Choosing starting centres"))
        start = np.resize(first.centers, (k, points.shape[1]))
    zeros, mean, _ = one_round(sample, sample_weights, start[:1], extent, 1)
    variance = np.average(squared_to_own(sample, mean, zeros), 0, sample_weights)
    least_shift = settings.tol * variance / points.shape[1]
    del sample

    centers, memory, total = start, np.zeros(k), distinct.weights.sum()
    smoothing = min(1.0, max(2 * size / (n + 1), 0.02))
    # A whole pass without gain is proof enough.
    waiting = settings.max_no_improvement
    patience = math.inf if waiting is None else max(1, min(waiting, n // size + 1))
    smoothed, least, number, waited = 0.0, math.inf, 0, 0
    while True:
        number += 1
        batch = points.take(rows := draw(size), axis=0)
        labels, means, weights = one_round(batch, None, centers, extent, settings.n_threads)
        inertia = float(squared_to_own(batch, centers, labels).mean() * total)
        # Early rows went to centres that have since moved on, so they fade.
        moved, memory = _blended(centers, memory * ((number - 1) / number), means, weights)
        moved = given.centers(moved)
        smoothed += (inertia - smoothed) * max(smoothing, 1 / number)
        waited, least = (
            (0, smoothed) if smoothed < least * (1 - _LEAST_GAIN) else (waited + 1, least)
        )
        stop: Stop | None = None
        if waited >= patience:
            stop = "settled"
        elif np.square(moved - centers).sum() <= least_shift:
            stop = "tolerance"
        elif number * size >= settings.max_iter * n:
            stop = "max_iter"
        step = BatchStep(
            number, centers, moved, memory, size, size * k, inertia, stop, rows=rows, labels=labels
        )
        yield step
        if stop:
            return step
        centers = moved


def _briefly(settings: BatchSettings, k: int) -> BatchSettings:
    """For the fit that gives the start."""
    return dataclasses.replace(
        settings, n_clusters=k, max_iter=2, refine=settings.effort * _START_EFFORT
    )


def fit_minibatch(
    points: Any, weights: Any, settings: BatchSettings, watch: bool = False
) -> Work[BatchClustering]:
    """Yields a `BatchStep` for each batch. Labels and inertia are those of all rows."""
    k, n_threads = settings.n_clusters, settings.n_threads
    given = Intake(points, weights, settings, k)
    points, weights = given.points, given.weights
    start = given_start(settings, points.shape[1])
    distinct = distinct_rows(points, weights, n_threads)
    last = yield from _batches(given, distinct, start, settings)
    n_iter = -(-last.iteration * last.n_changed // len(distinct.rows))
    del distinct

    sweep = given.sweep(memory_sweep(points, weights, k, "auto", n_threads, extent=given.extent))
    ending = Progress("Labelling all rows")
    run = yield from reporting(lloyd(sweep, last.moved, 1 if settings.effort else 0), ending)
    for _ in range(k):
        if run.weights.all() or not run.inertia:
            break
        # Lloyd's loop has the one rule for empty clusters.
        refilled = yield from reporting(lloyd(sweep, run.centers, 1), ending)
        run = refilled.after(run, refilled)
    result = given.result((yield from conclude(sweep, run, renumber=start is None)))
    memory = run.weights if start is not None else run.weights[numbering(run.centers, run.weights)]
    counts: dict[str, Any] = {
        "n_iter": n_iter,
        "n_distances": result.n_distances + last.iteration * last.n_distances,
        "stop": last.stop,
    }
    return BatchClustering(**vars(result) | counts, n_steps=last.iteration, memory=memory)


def learn_batch(
    points: Any,
    weights: Any,
    settings: BatchSettings,
    earlier: tuple[np.ndarray, np.ndarray, int] | None,
) -> Work[BatchClustering]:
    """One more batch, after the centres, memory and step count of an `earlier` result."""
    given = Intake(points, weights, settings, 1)
    points, weights = given.points, given.weights
    warnings: tuple[str, ...] = ()
    if earlier is None:
        start = given_start(settings, points.shape[1])
        if start is None:
            first = yield from fit_kmeans(points, weights, _briefly(settings, settings.n_clusters))
            start, warnings = first.centers, first.warnings
        earlier = start, np.zeros(len(start)), 0
    centers, memory, n_steps = earlier
    _, means, totals = one_round(points, weights, centers, given.extent, settings.n_threads)
    centers, memory = _blended(centers, memory, means, totals)
    centers = given.centers(centers)
    labels = nearest_at_a_glance(points, centers, settings.n_threads)
    inertia = exact_sum(squared_to_own(points, centers, labels), weights)
    n_distances = 2 * len(points) * len(centers)
    result = BatchClustering(
        centers,
        labels,
        inertia,
        1,
        "max_iter",
        n_distances,
        warnings=warnings,
        n_steps=n_steps + 1,
        memory=memory,
    )
    return given.result(result)
