"""Tries a range of k on a sample, and scores each."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.metrics.agreement import adjusted_rand_score
from centroidal.metrics.silhouette import silhouette
from centroidal.metrics.spread import calinski_harabasz_score, davies_bouldin_score
from centroidal.rows.assign import nearest
from centroidal.rows.distinct import distinct_rows, sample_rows
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.segments.choosing.reference import Groupless, groupless_like
from centroidal.segments.choosing.valleys import find_valleys, is_finely_valued
from centroidal.segments.choosing.verdict import Choice, Trial, is_still_rising, recommend
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

FITTED_ROWS = 8_000
SCORED_ROWS = 2_000  # for the silhouette and for stability
RESAMPLES = 4
# Multiples of the usual refinement. A sweep makes over fifty fits, and none is the final one.
_SEARCH_EFFORT, _RESAMPLE_EFFORT = 0.3, 0.06
_FIRST_RANGE, _WIDEST_RANGE = 10, 40
# In so few columns, dozens of groups look like an even spread until k comes near their number.
_CROWDED_WIDTH = 3


def choose_k(
    points: np.ndarray,
    weights: np.ndarray | None,
    k_min: int,
    k_max: int | None,
    seed: int | None,
    categories: Sequence[slice] = (),
    metric: Metric = EUCLIDEAN,
) -> Work[Choice]:
    """`categories` are the spans of coordinates that each encode one."""
    if k_max is not None and k_max < k_min:
        raise InputError(
            f"The range of k runs from {k_min} down to {k_max}. Swap the two.", "k_min", "k_max"
        )
    yield Progress("Drawing a sample")
    rows = sample_rows(points, weights, FITTED_ROWS)
    sample = metric.embed(points[rows])
    origins = np.arange(len(rows)) if weights is None else distinct_rows(sample).groups
    n_distinct = len(distinct_rows(sample).rows)
    most = min(n_distinct, len(sample) - 1)
    if most < k_min:
        reason = f"No clear groups: there are too few different rows to try {k_min} clusters."
        return Choice(1, "no clear groups", reason, (), "")
    if k_max is None:
        most = min(most, max(len(np.unique(origins)) // 3, k_min))
    groupless = yield from groupless_like(sample[:SCORED_ROWS], categories, origins)
    last = asked = min(k_max or max(_FIRST_RANGE, 2 * k_min), most)
    attempt = partial(_try, sample, groupless, is_finely_valued(sample), seed)
    trials: list[Trial] = []
    while (k := k_min + len(trials)) <= last:
        progress = Progress(f"Trying k = {k}", (k - k_min) / (last - k_min + 1))
        trials.append((yield from reporting(attempt(k), progress)))
        further = min(last + _FIRST_RANGE, _WIDEST_RANGE, most)
        if k < last or k_max is not None or further <= last:
            continue
        if is_still_rising(trials, asked):
            last = further
        elif sample.shape[1] <= _CROWDED_WIDTH:
            ahead = yield from reporting(attempt(further), progress)
            last = further if is_still_rising([*trials, ahead], asked) else last
    return recommend(trials, asked, _sampling(len(sample), len(points)))


def _try(
    sample: np.ndarray, groupless: Groupless, is_fine: bool, seed: int | None, k: int
) -> Work[Trial]:
    rng = np.random.default_rng(None if seed is None else [seed, k])
    fit = yield from _fit(sample, k, seed)
    scored, labels = sample[:SCORED_ROWS], fit.labels[:SCORED_ROWS]
    score = yield from _silhouette(scored, labels)
    chance, luck = yield from _chance(groupless, len(scored), k, rng)
    has_valley, is_parted = find_valleys(sample, fit.centers, fit.labels)
    return Trial(
        k,
        fit.inertia / len(sample),
        score,
        chance,
        luck,
        davies_bouldin_score(sample, fit.labels),
        calinski_harabasz_score(sample, fit.labels),
        (yield from _stability(scored, labels, k, rng)),
        float(np.bincount(fit.labels).max() / len(sample)),
        has_valley,
        is_parted and is_fine,
    )


def _fit(sample: np.ndarray, k: int, seed: int | None) -> Work[Clustering]:
    """The search runs on part of the sample. A plain start on all of it finds far, rare rows."""
    searching = Settings(k, refine=_SEARCH_EFFORT, random_state=seed)
    found = yield from fit_kmeans(sample[: max(SCORED_ROWS, 40 * k)], None, searching)
    if len(found.labels) == len(sample):
        return found
    extended = yield from fit_kmeans(sample, None, Settings(k, init=found.centers))
    plain = yield from fit_kmeans(sample, None, Settings(k, refine=False, random_state=seed))
    return min(extended, plain, key=lambda fit: fit.inertia)


def _silhouette(points: np.ndarray, labels: np.ndarray) -> Work[float]:
    if not 1 < len(np.unique(labels)) < len(points):
        return 0.0
    return (yield from silhouette(points, labels)).score


def _chance(
    groupless: Groupless, size: int, k: int, rng: np.random.Generator
) -> Work[tuple[float, float]]:
    """The silhouette that data without groups gets, and by how much luck may raise it."""
    size = min(size, SCORED_ROWS // 2)
    scores = []
    for _ in range(min(SCORED_ROWS // 2 // size, 4)):
        points = groupless.draw(size, rng)
        fit = yield from fit_kmeans(points, None, Settings(k, refine=_SEARCH_EFFORT))
        scores.append((yield from _silhouette(points, fit.labels)))
    mean = math.fsum(scores) / len(scores)
    return mean, 3 * mean * (1 - mean) / math.sqrt(len(np.unique(groupless.origins[:size])))


def _stability(
    points: np.ndarray, labels: np.ndarray, k: int, rng: np.random.Generator
) -> Work[float]:
    agreements = []
    for _ in range(RESAMPLES):
        half = points[rng.permutation(len(points))[: max(len(points) // 2, k)]]
        fit = yield from fit_kmeans(half, None, Settings(k, refine=_RESAMPLE_EFFORT))
        agreements.append(adjusted_rand_score(labels, nearest(points, fit.centers)))
    return math.fsum(agreements) / RESAMPLES


def _sampling(n_sampled: int, n_rows: int) -> str:
    if n_rows <= SCORED_ROWS:
        return ""
    scored = (
        f"Silhouette and stability come from a sample of {SCORED_ROWS:,} of the {n_rows:,} rows"
    )
    return scored + (
        "." if n_sampled >= n_rows else f", and the other figures from one of {n_sampled:,}."
    )
