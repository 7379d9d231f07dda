"""Speeds up the long, slow end of a descent, where centres creep the same way round after round."""

from dataclasses import replace

import numpy as np

from centroidal.kmeans.lloyd import Run
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import Sweep
from centroidal.work import Progress, Work

_MOMENTUM = 0.9
# Lloyd's loop would stop at a gain of about `tol / centers.size` of the inertia. These rounds stop
# at a share of that, or of `tol` itself where the centres are many.
_SHARE_OF_LAST_GAIN, _LEAST_SHARE_OF_TOL = 0.3, 1e-3


def descend_with_momentum(
    sweep: Sweep, run: Run, settings: Settings, least_gain: float = 0.0
) -> Work[Run]:
    """`run` with the means that are reached by overshooting each move along the last (Nesterov).

    Inertia may rise on the way and is not measured, so Lloyd's loop must follow.
    """
    previous = means = centers = run.centers
    n_distances, n_possible = run.n_distances, run.n_possible
    least_gain = least_gain or (
        run.inertia * settings.tol * max(_LEAST_SHARE_OF_TOL, _SHARE_OF_LAST_GAIN / centers.size)
    )
    for done in range(settings.max_iter // 2):
        tally = yield from sweep.assign(centers)
        n_distances += tally.n_distances
        n_possible += tally.n_rows * len(centers)
        means, weights, _ = tally.means(centers)
        means = settings.space.project(means, centers)
        pull, course = means - centers, means - previous
        if (np.square(pull).sum(axis=1) * weights).sum() <= least_gain:
            break
        # A centre that is being pulled back has overshot, and starts again from rest.
        is_on_course = (pull * course).sum(axis=1, keepdims=True) > 0
        momentum = is_on_course * min(_MOMENTUM, done / (done + 3))
        centers, previous = means + course * momentum, means
        yield Progress("Clustering all rows")
    return replace(run, centers=means, n_distances=n_distances, n_possible=n_possible)
