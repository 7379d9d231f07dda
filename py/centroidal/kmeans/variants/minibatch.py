"""Mini-batch k-means (Sculley, 2010): each centre is the running mean of the rows drawn to it."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.driver import conclude, numbering
from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.results import Clustering, Step, Stop
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.kmeans.variants.one_round import one_round
from centroidal.rows.assign import assign, squared_to_own
from centroidal.rows.checks import within_limit
from centroidal.rows.distinct import Distinct, distinct_rows
from centroidal.rows.sampling import systematic_sample
from centroidal.rows.sums import exact_sum
from centroidal.work import Progress, Work, reporting

# The share of a full fit's refinement that the start gets, on a sample.
_START_EFFORT = 0.05
# A smaller fall in the smoothed inertia is the batches' noise.
_LEAST_GAIN = 5e-4
_LEAST_SMOOTHING = 0.02  # the newest batch's share of the smoothed inertia
_START_ROWS_A_CLUSTER, _TRIAL_ROWS_A_CLUSTER = 16, 10


@dataclass(frozen=True)
class BatchStep(Step):
    """One batch. `weights` is what each centre remembers, and `inertia` an estimate for all."""

    rows: np.ndarray | None = None  # (batch_size,) indices, which may repeat
    labels: np.ndarray | None = None  # (batch_size,) under `centers`


@dataclass(frozen=True, kw_only=True)
class BatchClustering(Clustering):
    n_steps: int
    memory: np.ndarray  # (k,) the weight behind each centre


class BatchTerms(NamedTuple):
    """The options that only the estimator has."""

    init_size: int | None = None
    reassignment_ratio: float = 0.0
    compute_labels: bool = True

    def start_rows(self, settings: Settings, n_rows: int) -> int:
        """How many rows the start is fitted on. For a plain run, as in scikit-learn."""
        k, size = settings.n_clusters, self.init_size or 3 * settings.batch_size
        if settings.refinement and not self.init_size:
            size = max(2 * settings.batch_size, _START_ROWS_A_CLUSTER * k)
        return min(size if size >= k else 3 * k, n_rows)


_USUAL = BatchTerms()


def _reassigned(
    centers: np.ndarray,
    memory: np.ndarray,
    batch: np.ndarray,
    ratio: float,
    rng: np.random.Generator,
) -> None:
    """Centres that remember less than `ratio` of the heaviest start anew, at rows of the batch."""
    light = np.flatnonzero(memory < min(ratio, 1) * memory.max())[: len(batch) // 2]
    centers[light] = batch[rng.choice(len(batch), len(light), replace=False)]
    memory[light] = np.delete(memory, light).min()


def _is_due(number: int, size: int, k: int) -> bool:
    """Whether enough rows have come since the last reassignment for a centre to prove itself."""
    return number % -(-_TRIAL_ROWS_A_CLUSTER * k // size) == 0


def _blended(
    centers: np.ndarray, memory: np.ndarray, means: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and their memory, the total weight of the rows behind each, after one more batch."""
    total = memory + weights
    moved = centers - means
    moved *= (memory / np.maximum(total, 1e-300))[:, None]
    moved += means
    return moved, total


def _batches(
    given: Intake,
    distinct: Distinct,
    start: np.ndarray | None,
    settings: Settings,
    terms: BatchTerms,
) -> Work[BatchStep]:
    """Returns the last step."""
    points, extent = given.points, given.extent
    n, k = int(np.count_nonzero(distinct.weights)), settings.n_clusters
    size = min(settings.batch_size, max(n, k))
    rng, is_even = np.random.default_rng(settings.random_state), np.ptp(distinct.weights) == 0
    totals = len(distinct.rows) if is_even else np.cumsum(distinct.weights)

    def draw(count: int) -> np.ndarray:
        """One row from each equal share of the weight, whatever order the rows came in."""
        return distinct.rows[systematic_sample(totals, count, rng.random(count))]

    count = terms.start_rows(settings, len(distinct.rows))
    is_small = len(distinct.rows) <= count
    sample = points.take(distinct.rows if is_small else draw(count), axis=0)
    sample_weights = within_limit(distinct.weights) if is_small else None
    if start is None:
        seeding = fit_kmeans(sample, sample_weights, _briefly(settings, min(k, len(sample))))
        first = yield from reporting(seeding, Progress("Choosing starting centres"))
        start = np.resize(first.centers, (k, points.shape[1]))
    zeros, mean, _ = one_round(sample, sample_weights, start[:1], extent, 1)
    variance = np.average(squared_to_own(sample, mean, zeros), 0, sample_weights)
    # Memory fades, which makes each step twice as long as the one that `tol` is meant for.
    least_shift = 4 * settings.tol * variance / points.shape[1]
    del sample

    centers, memory, total = start, np.zeros(k), distinct.weights.sum()
    smoothing = min(1.0, max(2 * size / (n + 1), _LEAST_SMOOTHING))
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
        if terms.reassignment_ratio and _is_due(number, size, k):
            _reassigned(moved, memory, batch, terms.reassignment_ratio, rng)
        moved = settings.space.project(moved)
        smoothed += (inertia - smoothed) * max(smoothing, 1 / number)
        waited, least = (
            (0, smoothed) if smoothed < least * (1 - _LEAST_GAIN) else (waited + 1, least)
        )
        stop: Stop | None = None
        if waited >= patience:
            stop = "settled"
        elif settings.tol and np.square(moved - centers).sum() <= least_shift:
            stop = "tolerance"
        elif (number + 1) * size > settings.max_iter * n:
            stop = "max_iter"
        step = BatchStep(
            number, centers, moved, memory, size, size * k, inertia, stop, rows=rows, labels=labels
        )
        yield step
        if stop:
            return step
        centers = moved


def _briefly(settings: Settings, k: int) -> Settings:
    """For the fit that gives the start."""
    return dataclasses.replace(
        settings, n_clusters=k, max_iter=2, refine=settings.refinement * _START_EFFORT
    )


def fit_minibatch(
    points: Any, weights: Any, settings: Settings, watch: bool = False, terms: BatchTerms = _USUAL
) -> Work[BatchClustering]:
    """Yields a `BatchStep` for each batch. Labels and inertia are those of all rows.

    `max_iter` counts passes. `refine` improves the start, and ends on a full round.
    """
    k, n_threads = settings.n_clusters, settings.n_threads
    given = Intake(points, weights, settings, k)
    points, weights = given.points, given.weights
    start = settings.given_start(points.shape[1])
    distinct = distinct_rows(points, weights, n_threads)
    last = yield from given.reported(_batches(given, distinct, start, settings, terms))
    n_iter = min(-(-last.iteration * last.n_changed // len(distinct.rows)), settings.max_iter)
    del distinct
    if not terms.compute_labels:
        assert last.inertia is not None and last.stop
        unlabelled = Clustering(last.moved, np.empty(0, np.int32), last.inertia, n_iter, last.stop)
        return BatchClustering(**vars(unlabelled), n_steps=last.iteration, memory=last.weights)

    sweep = memory_sweep(points, weights, k, "auto", n_threads, extent=given.extent)

    def rounds(centers: np.ndarray, count: int) -> Work[Run]:
        work = lloyd(sweep, centers, count, metric=settings.space)
        return reporting(work, Progress("Labelling all rows"))

    run = yield from rounds(last.moved, 1 if settings.refinement else 0)
    for _ in range(k):
        if not run.can_refill:
            break
        # Lloyd's loop has the one rule for empty clusters.
        refilled = yield from rounds(run.centers, 1)
        run = refilled.after(run, refilled)
    result = yield from given.reported(conclude(sweep, run, renumber=start is None))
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
    settings: Settings,
    earlier: tuple[np.ndarray, np.ndarray, int] | None,
    terms: BatchTerms = _USUAL,
) -> Work[BatchClustering]:
    """One more batch, after the centres, memory and step count of an `earlier` result."""
    given = Intake(points, weights, settings)
    points, weights = given.points, given.weights
    warnings: tuple[str, ...] = ()
    if earlier is None:
        start = settings.given_start(points.shape[1])
        if start is None:
            first = yield from fit_kmeans(points, weights, _briefly(settings, settings.n_clusters))
            start, warnings = first.centers, first.warnings
        earlier = start, np.zeros(len(start)), 0
    centers, memory, n_steps = earlier
    _, means, totals = one_round(points, weights, centers, given.extent, settings.n_threads)
    centers, memory = _blended(centers, memory, means, totals)
    if terms.reassignment_ratio and _is_due(n_steps + 1, len(points), len(centers)):
        rng = np.random.default_rng([n_steps, settings.random_state or 0])
        weighty = points if weights is None else points[weights > 0]
        _reassigned(centers, memory, weighty, terms.reassignment_ratio, rng)
    centers = settings.space.project(centers)
    found = yield from assign(points, centers, n_threads=settings.n_threads)
    inertia, n_distances = exact_sum(found.costs, weights), 2 * len(points) * len(centers)
    result = Clustering(
        centers, found.labels, inertia, 1, "max_iter", n_distances, warnings=warnings
    )
    return given.survey.in_units(
        BatchClustering(**vars(result), n_steps=n_steps + 1, memory=memory)
    )
