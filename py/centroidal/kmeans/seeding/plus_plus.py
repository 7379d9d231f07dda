"""k-means++: each row is drawn by its weight times its squared distance from those chosen."""

import math

import numpy as np

from centroidal.kmeans.kernels import seeding
from centroidal.rows.assigners.codes import empty_targets, empty_tile, encoded, frame_for
from centroidal.rows.assigners.kernels.codes import product_error
from centroidal.rows.assigners.kernels.tiles import ROWS
from centroidal.rows.checks import survey
from centroidal.support.blocks import BATCH_COST
from centroidal.work import Progress, Work


def greedy_trials(k: int) -> int:
    """As in Arthur and Vassilvitskii (2007) and scikit-learn, up to one vector of trials."""
    return min(2 + int(math.log(k)), seeding.MOST_TRIALS)


def _workspace(
    points: np.ndarray, weights: np.ndarray | None, k: int, n_trials: int
) -> tuple[seeding.SeedRows, seeding.SeedState, seeding.SeedScratch]:
    n, d = points.shape
    stretches = -(-n // seeding.STRETCH)
    padded, squared = np.zeros((2, stretches * seeding.STRETCH))
    padded[:n] = 1 if weights is None else weights
    frame, targets = frame_for(points, survey(points)), empty_targets(n_trials, d)
    codes, lengths, error = encoded(points, frame)
    return (
        seeding.SeedRows(points, padded, codes, lengths, product_error(error, error), frame.scale),
        seeding.SeedState(
            np.zeros(k + 2 * ROWS, np.int32),
            squared,
            np.zeros(len(squared), np.float32),
            np.zeros(len(squared), np.int32),
        ),
        seeding.SeedScratch(
            np.empty(stretches),
            np.empty(n_trials, np.int32),
            np.empty((n_trials, ROWS)),
            targets,
            empty_tile(targets, d),
            np.empty(k + ROWS, np.float32),
            np.empty(len(squared) + 2 * ROWS, np.int32),
            np.empty((n // ROWS + 1, n_trials), np.int32),
        ),
    )


def plus_plus(
    points: np.ndarray, weights: np.ndarray | None, k: int, n_trials: int, rng: np.random.Generator
) -> Work[np.ndarray]:
    """Row indices in the order drawn. Of each round's trials, the one that gains most is kept.

    With one trial it draws just as `rng.integers` and then `rng.choice` would. If fewer than `k`
    distinct rows have weight, the first is repeated.
    """
    n, d = points.shape
    rows, state, scratch = _workspace(points, weights, k, n_trials)
    is_even = weights is None or weights.min() == weights.max()
    state.chosen[:] = rng.integers(n) if is_even else rng.choice(n, p=weights / rows.weights.sum())
    at_once = max(1, 2 * BATCH_COST // (n * (d + 16)))
    for first in range(1, k, at_once):
        draws = rng.random((min(at_once, k - first), n_trials))
        if seeding.choose_rows(rows, state, scratch, first, draws) < first + len(draws):
            break
        yield Progress("Choosing starting centres", first / k)
    return state.chosen[:k].astype(np.intp)
