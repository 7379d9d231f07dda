"""Lloyd's loop, over any sweep."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from centroidal.kmeans.results import Step, Stop
from centroidal.kmeans.sweeps import Sweep
from centroidal.kmeans.tally import Cost, Means, Tally
from centroidal.rows.assign import assign
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.work import Work, finish

# Embedded rows of length one that are nearer than this, squared, differ only by rounding.
_SAME_PLACE = 2.0**-90
_LEAST_LEFT = 1e-6  # of a cluster's weight: the mean of less would be mostly rounding


class Effort(Protocol):
    @property
    def n_iter(self) -> int: ...
    @property
    def n_distances(self) -> int: ...
    @property
    def n_possible(self) -> int: ...


@dataclass(frozen=True)
class Run:
    """Where the loop ended. The sweep's labels are those of `centers`."""

    centers: np.ndarray
    tally: Tally
    weights: np.ndarray
    inertia: float
    n_iter: int
    stop: Stop
    n_distances: int
    n_possible: int  # distances that a search without bounds would have computed
    can_refill: bool = False  # whether a cluster is empty, though a row could start it anew

    def after(self, *runs: Effort) -> "Run":
        """This result, charged with the distances of `runs` and the rounds of the longest."""
        return replace(
            self,
            n_iter=max(run.n_iter for run in runs),
            n_distances=sum(run.n_distances for run in runs),
            n_possible=sum(run.n_possible for run in runs),
        )


def _mean_variance(sweep: Sweep, means: Means, metric: Metric) -> Work[float]:
    """Of the columns: the scale of `tol`, as in scikit-learn."""
    weight = means.weights.sum()
    overall = (means.centers * (means.weights / weight)[:, None]).sum(axis=0)
    cost = yield from sweep.measure(np.tile(overall, (len(means.weights), 1)))
    # Float32 directions lie just off the sphere, and a spread below that distance is rounding.
    rounding = np.square(metric.project(overall[None])[0] - overall).sum()
    return max(cost.inertia / weight, float(rounding)) / len(overall)


def _spare_rows(cost: Cost, centers: np.ndarray, metric: Metric) -> np.ndarray:
    """Which of the rows furthest from their centres can be the centre of an empty cluster."""
    rows = metric.project(cost.farthest)
    if rows is cost.farthest:
        return np.arange(len(rows))
    # A float32 row lies just off the sphere, and its direction is known no better than that.
    rounding = np.square(rows - cost.farthest).sum(axis=1) + _SAME_PLACE
    return np.flatnonzero(finish(assign(rows, centers)).costs > rounding)


def _refill(means: Means, cost: Cost, centers: np.ndarray, metric: Metric) -> bool:
    """Empty clusters take far rows, which leave the means of their own, as in scikit-learn."""
    if not len(spare := _spare_rows(cost, centers, metric)):
        return False
    rows, left = cost.farthest[spare].astype(np.float64), means.weights.copy()
    donors = finish(assign(rows, centers)).labels
    pulls = np.zeros_like(centers)
    for row, weight, donor in zip(rows, cost.weights[spare], donors, strict=True):
        if left[donor] - weight > _LEAST_LEFT * means.weights[donor]:
            left[donor] -= weight
            pulls[donor] += (row - means.centers[donor]) * weight
    means.centers[donors] -= pulls[donors] / left[donors, None]
    means.centers[np.flatnonzero(means.weights == 0)[: len(rows)]] = rows
    return True


def lloyd(
    sweep: Sweep,
    centers: np.ndarray,
    max_iter: int,
    tol: float = 0.0,
    watch: bool = False,
    metric: Metric = EUCLIDEAN,
    least_gain: float = 0.0,
) -> Work[Run]:
    """Yield a `Step` for each round. A watched run spends a further pass on each one's inertia.

    It also stops once moving the centres lowers the inertia by less than `least_gain`.
    """
    centers = metric.project(np.array(centers, np.float64, order="C"), centers)
    n_distances, least_shift, refilled = 0, -math.inf, False
    stop: Stop | None = None if max_iter else "max_iter"
    iteration = 0
    while stop is None:
        iteration += 1
        tally = yield from sweep.assign(centers)
        n_distances += tally.n_distances
        means = tally.means(centers)
        if iteration == 1 and tol:
            least_shift = tol * (yield from _mean_variance(sweep, means, metric))
        was_refilled, refilled = refilled, False
        if means.n_empty:
            cost = yield from sweep.measure(centers, means.n_empty)
            refilled = _refill(means, cost, centers, metric)
        means = means._replace(centers=metric.project(means.centers, centers))
        if iteration > 1 and not tally.n_changed and not (refilled or was_refilled):
            stop = "settled"
        elif not refilled and (
            (tol and np.square(means.centers - centers).sum() <= least_shift)
            or (least_gain and means.gain_over(centers) < least_gain)
        ):
            stop = "tolerance"
        elif iteration == max_iter:
            stop = "max_iter"
        inertia = (yield from sweep.measure(centers)).inertia if watch else None
        yield Step(
            iteration,
            centers,
            means.centers,
            means.weights,
            tally.n_changed,
            tally.n_distances,
            inertia,
            stop,
            row_distances=tally.row_distances,
        )
        centers = means.centers
    if stop != "settled":
        tally = yield from sweep.assign(centers)
        n_distances += tally.n_distances
        means = tally.means(centers)
    cost = yield from sweep.measure(centers, min(means.n_empty, 1))
    can_refill = means.n_empty > 0 and len(_spare_rows(cost, centers, metric)) > 0
    n_possible = (iteration + (stop != "settled")) * tally.n_rows * len(centers)
    return Run(
        centers,
        tally,
        means.weights,
        cost.inertia,
        iteration,
        stop,
        n_distances,
        n_possible,
        can_refill,
    )
