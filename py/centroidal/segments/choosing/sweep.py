"""Tries a range of k on a sample, and scores each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from centroidal.metrics.agreement import adjusted_rand_score
from centroidal.metrics.groups import Groups
from centroidal.metrics.spread import calinski_harabasz, davies_bouldin
from centroidal.rows.assign import squared_to_own
from centroidal.rows.distinct import distinct_rows, sample_rows
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.rows.sampling import highest
from centroidal.rows.sums import exact_sum
from centroidal.segments.choosing.closeness import Closeness
from centroidal.segments.choosing.ladder import Ladder
from centroidal.segments.choosing.reference import groupless_like, one_cloud_like
from centroidal.segments.choosing.valleys import find_valleys, is_finely_valued
from centroidal.segments.choosing.verdict import (
    Choice,
    Trial,
    check_range,
    is_still_rising,
    pick,
    recommend,
    too_few_rows,
)
from centroidal.work import Progress, Work, reporting

SCORED_ROWS = 2_000
_ROWS_A_CLUSTER, _GROUPLESS_ROWS, _FAR_ROWS = 40, 1_000, 16
_COUNTED_VALUES = 32_000  # for valleys, which small groups show only with many rows
# The work of one fit. Those to halves and to data without groups only feed a diagnostic.
_PASSES, _HALF_PASSES, _GROUPLESS_PASSES = 20, 10, 3
_FIRST_RANGE, _WIDEST_RANGE = 10, 40
# In so few columns, dozens of groups look like an even spread until k comes near their number.
_CROWDED_WIDTH = 3


class Scan(NamedTuple):
    choice: Choice
    rows: np.ndarray  # the sample
    labels: dict[int, np.ndarray]  # its labels under each alternative


def choose_k(
    points: np.ndarray,
    weights: np.ndarray | None,
    k_min: int,
    k_max: int | None,
    seed: int | None,
    categories: Sequence[slice] = (),
    metric: Metric = EUCLIDEAN,
    least_useful: int = 2,
) -> Work[Scan]:
    """`categories` are the spans of coordinates that each encode one.

    Fewer than `least_useful` clusters are recommended only if they are clear groups.
    """
    check_range(k_min, k_max)
    yield Progress("Drawing a sample")
    size = max(SCORED_ROWS, _ROWS_A_CLUSTER * (k_max or 0))
    rows = sample_rows(points, weights, max(size, _COUNTED_VALUES // max(points.shape[1], 4)))
    counted = np.ascontiguousarray(metric.embed(points[rows]), np.float64)
    sample = counted[:size]
    distinct = distinct_rows(sample)
    origins = np.arange(len(sample)) if weights is None else distinct.groups
    most = min(len(distinct.rows), len(sample) - 1)
    if most < k_min:
        return Scan(too_few_rows(k_min), rows, {})
    if k_max is None:
        most = min(most, max(len(np.unique(origins)) // 3, k_min))
    rng = np.random.default_rng(seed)
    far = _far_rows(points, weights, sample, metric)
    groupless = yield from groupless_like(sample[:SCORED_ROWS], categories, origins)
    trier = _Trier(
        sample, counted, far, groupless.draw(min(len(sample), _GROUPLESS_ROWS), rng), rng
    )
    n_free = len(np.unique(origins[:_GROUPLESS_ROWS]))
    last = asked = min(k_max or max(_FIRST_RANGE, 2 * k_min), most)
    trials: list[Trial] = []
    while (k := k_min + len(trials)) <= last:
        progress = Progress(f"Trying k = {k}", (k - k_min) / (last - k_min + 1))
        yield progress
        trials.append((yield from reporting(trier.attempt(k, n_free), progress)))
        further = min(last + _FIRST_RANGE, _WIDEST_RANGE, most)
        if k < last or k_max is not None or further <= last:
            continue
        if is_still_rising(trials, asked):
            last = further
        elif sample.shape[1] <= _CROWDED_WIDTH and len(sample) >= _ROWS_A_CLUSTER * further:
            ahead = yield from reporting(trier.attempt(further, n_free), progress)
            last = further if is_still_rising([*trials, ahead], asked) else last
    chosen = pick(trials, asked, least_useful)
    if chosen.is_grouped and not chosen.has_valley:
        cloud = yield from one_cloud_like(sample[:_GROUPLESS_ROWS], categories, rng)
        labels = (yield from Ladder(cloud, None, _HALF_PASSES, rng).fit(chosen.k)).labels
        chance = max(chosen.chance, Closeness(cloud).silhouette(labels))
        trials[chosen.k - k_min] = chosen = replace(chosen, chance=chance)
    choice = recommend(trials, chosen, asked, _sampling(len(sample), len(points)))
    cuts = {}
    for k in choice.alternatives:
        cuts[k] = (yield from trier.ladder.fit(k)).labels[: len(sample)]
    return Scan(choice, rows[: len(sample)], cuts)


def _far_rows(
    points: np.ndarray, weights: np.ndarray | None, sample: np.ndarray, metric: Metric
) -> tuple[np.ndarray, np.ndarray]:
    """A few rows that the sample may lack, and that would draw a centre; weighted as its rows."""
    if len(sample) >= len(points) or metric != EUCLIDEAN:
        return sample[:0], np.empty(0)
    middle = sample.sum(axis=0, keepdims=True) / len(sample)
    squared = squared_to_own(points, middle, np.zeros(len(points), np.int32))
    rows = highest(squared if weights is None else squared * (weights > 0), _FAR_ROWS)
    shares = (
        np.full(len(rows), 1 / len(points))
        if weights is None
        else weights[rows] / exact_sum(weights)
    )
    return points[rows[shares > 0]], shares[shares > 0] * len(sample)


class _Trier:
    """All that the trials of one sample share."""

    def __init__(
        self,
        sample: np.ndarray,
        counted: np.ndarray,
        far: tuple[np.ndarray, np.ndarray],
        groupless: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        self._sample, self._counted, self._is_fine = sample, counted, is_finely_valued(sample)
        weights = np.append(np.ones(len(sample)), far[1])
        self.ladder = Ladder(np.vstack([sample, far[0]]), weights, _PASSES, rng)
        self._halves = [Ladder(sample[side::2], None, _HALF_PASSES, rng) for side in range(2)]
        self._groupless = Ladder(groupless, None, _GROUPLESS_PASSES, rng)
        self._closeness = Closeness(sample[:SCORED_ROWS]), Closeness(groupless)

    def attempt(self, k: int, n_free: int) -> Work[Trial]:
        """`n_free` rows of the data without groups were drawn independently."""
        sample, inertias = self._sample, []
        for each in (k - 1, k + 1, k):
            centers, labels, squared = yield from self.ladder.fit(each)
            labels, squared = labels[: len(sample)], squared[: len(sample)]
            inertias.append(float(squared.sum() / len(sample)))
        before, after, inertia = inertias
        gain = max(1 - after / inertia, 1e-9) if inertia else 1e-9
        agreement = 0.0
        for half in self._halves:
            others = self.ladder.rung((yield from half.fit(k)).centers).labels[: len(sample)]
            agreement += adjusted_rand_score(labels, others) / len(self._halves)
        chance = self._closeness[1].silhouette((yield from self._groupless.fit(k)).labels)
        sizes = np.bincount(labels, minlength=len(centers))
        used = sizes > 0
        groups = Groups((np.cumsum(used) - 1)[labels], np.ones(len(sample)), sizes[used] * 1.0)
        has_valley, is_parted = find_valleys(self._counted, centers[used])
        return Trial(
            k,
            inertia,
            self._closeness[0].silhouette(labels),
            chance,
            3 * chance * (1 - chance) / math.sqrt(n_free),
            davies_bouldin(groups, centers[used], squared),
            calinski_harabasz(groups, centers[used], squared),
            agreement,
            float(sizes.max() / len(sample)),
            has_valley,
            is_parted and self._is_fine,
            (1 - inertia / before) / gain if before else 0.0,
        )


def _sampling(n_sampled: int, n_rows: int) -> str:
    if n_rows <= SCORED_ROWS:
        return ""
    if n_sampled <= SCORED_ROWS:
        return f"These figures come from a sample of {SCORED_ROWS:,} of the {n_rows:,} rows."
    return f"The silhouette comes from a sample of {SCORED_ROWS:,} of the {n_rows:,} rows."
