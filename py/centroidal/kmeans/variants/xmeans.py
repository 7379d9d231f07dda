"""X-means (Pelleg and Moore, 2000): the k of best Bayesian information criterion.

A cluster that holds many groups, as on a grid, often scores worse when cut in two, and the paper's
search would stop there. So splitting goes on to the upper limit, and at each stage the cheapest
merges are tried as well.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.variants.splitting import Partition, Splitter
from centroidal.rows.metric import EUCLIDEAN
from centroidal.support.errors import InputError
from centroidal.support.kernels.portable import log
from centroidal.work import Progress, Work, reporting

# Values that are each repeated this often are groups, though none has any spread.
_REPEATS_OF_A_GROUP = 5
_PROGRESS = Progress("Choosing the number of clusters")


class _Model(NamedTuple):
    score: float
    centers: np.ndarray


def information(weights: np.ndarray, inertias: np.ndarray, n: int, d: int) -> float:
    """The criterion for round Gaussians of one variance; higher is better.

    Only the `n` distinct rows count as evidence, so the unit of the weights does not matter.
    """
    shares, inertia = weights[weights > 0] / weights.sum(), inertias[weights > 0].sum()
    k = len(shares)
    if k >= n or not inertia:
        return -math.inf
    variance = inertia / weights.sum() * n / (d * (n - k))
    logs = log(np.append(shares, [2 * math.pi * variance, n]))
    likelihood = n * (shares * logs[:k]).sum() - n * d / 2 * logs[k] - d * (n - k) / 2
    return float(likelihood - k * (d + 1) / 2 * logs[k + 1])


def fit_xmeans(
    points: Any, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    """Yields a `SplitStep` for each stage and, if watched, the Lloyd steps that follow it."""
    if (fewest := settings.min_clusters) > settings.max_clusters:
        raise InputError(
            f"max_clusters is {settings.max_clusters}, "
            f"but must be min_clusters, {fewest}, or more.",
            "max_clusters",
        )
    splitter = Splitter(points, weights, settings, fewest, settings.max_clusters)
    n = len(splitter.points)
    is_repeated = len(points) >= _REPEATS_OF_A_GROUP * n
    if n <= fewest or (is_repeated and n <= settings.max_clusters):
        centers = splitter.points
    else:
        most = max(fewest, min(settings.max_clusters, n // 2))
        centers = yield from _Search(splitter, n, fewest, most, watch).run()
    centers = np.resize(centers, (max(fewest, len(centers)), centers.shape[1]))
    return (yield from splitter.conclude(centers, settings.max_iter, watch))


class _Search:
    """Keeps the best model seen."""

    def __init__(self, splitter: Splitter, n: int, fewest: int, most: int, watch: bool) -> None:
        self._splitter, self._n, self._d = splitter, n, splitter.points.shape[1]
        self._fewest, self._most, self._watch, self._stage = fewest, most, watch, 0
        # Plain means are centres only in Euclidean space.
        self._shows_rounds = watch and splitter.metric == EUCLIDEAN
        self._best = _Model(-math.inf, splitter.points[:1])

    def run(self) -> Work[np.ndarray]:
        state = self._splitter.whole()
        yield from self._consider(state)
        while (grown := (yield from self._grow(state, is_forced=True))) is not None:
            state = grown
        # The winner may still have two groups under one centre, or a spare centre between two.
        last = _Model(-math.inf, state.centers)
        while self._best.score > last.score:
            last, state = self._best, (yield from self._settle(self._best.centers))
            for merged in (yield from self._mergings(state))[1:]:
                yield from self._consider((yield from self._settle(merged.centers)))
            yield from self._grow(state, is_forced=False)
        return self._without_strays((yield from self._settle(self._best.centers)))

    def _without_strays(self, state: Partition) -> np.ndarray:
        """In many columns one row of a long tail pays for a centre, though it is no group.

        It keeps that centre only if it lies further from the groups than they do from each other.
        """
        centers, sizes = state.centers, np.bincount(state.labels, minlength=len(state.centers))
        is_kept = (sizes > 1) | (state.weights * self._n >= 2 * state.weights.sum())
        groups = centers[is_kept]
        if len(groups) < max(2, self._fewest):
            return self._best.centers
        for lone in np.flatnonzero(~is_kept & (sizes > 0)):
            gaps = np.square(groups - centers[lone]).sum(axis=1)
            spacing = np.sort(np.square(groups - groups[gaps.argmin()]).sum(axis=1))[1]
            is_kept[lone] = gaps.min() > spacing
        return self._best.centers if is_kept.all() else centers[is_kept]

    def _settle(self, centers: np.ndarray) -> Work[Partition]:
        return reporting(self._splitter.settle(centers), _PROGRESS)

    def _score(self, weights: np.ndarray, inertias: np.ndarray) -> float:
        is_allowed = np.count_nonzero(weights) >= self._fewest
        return information(weights, inertias, self._n, self._d) if is_allowed else -math.inf

    def _consider(self, state: Partition) -> Work[None]:
        """Score `state`, and the best that merging makes of it."""
        model = _Model(self._score(state.weights, state.inertias), state.centers[state.weights > 0])
        if model.score > self._best.score or self._best.score == -math.inf:
            self._best = model
        merged, *_ = yield from self._mergings(state)
        if merged.score > model.score:
            yield from self._consider((yield from self._settle(merged.centers)))

    def _grow(self, state: Partition, is_forced: bool) -> Work[Partition | None]:
        """Split the clusters that gain by it, and if forced then the most spread of the rest."""
        k, splitter, offers = len(state.centers), self._splitter, []
        for parent in np.flatnonzero(state.inertias).tolist() if k < self._most else ():
            rows = np.flatnonzero(state.labels == parent)
            halves = yield from splitter.halve(state, rows, _PROGRESS)
            shape = len(rows), self._d
            whole = information(state.weights[[parent]], state.inertias[[parent]], *shape)
            gains = information(halves.weights, halves.inertias, *shape) > whole
            if halves.weights.all() and (gains or is_forced):
                change = halves.inertias.sum() - state.inertias[parent]
                offers.append((not gains, change, parent, rows, halves))
        offers = sorted(offers, key=lambda offer: offer[:3])[: self._most - k]
        if not offers:
            return None
        before, self._stage = state.centers, self._stage + 1
        for *_, parent, rows, halves in offers:
            state = state.split(parent, rows, halves)
        yield splitter.step(self._stage, before, state, [offer[2] for offer in offers], self._watch)
        state = yield from (
            splitter.settle(state.centers, True)
            if self._shows_rounds
            else self._settle(state.centers)
        )
        yield from self._consider(state)
        return state

    def _mergings(self, state: Partition) -> Work[list[_Model]]:
        """The best model that merging by Ward's rule gives, and then some at set sizes.

        Their scores are too low, because the centres have not yet settled.
        """
        used = state.weights > 0
        centers, weights, inertias = state.centers[used], state.weights[used], state.inertias[used]

        def costs_of(one: int) -> np.ndarray:
            shares = weights / (weights + weights[one])
            costs = np.square(centers - centers[one]).sum(axis=1) * shares * weights[one]
            costs[one] = math.inf
            return np.where(weights > 0, costs, math.inf)

        k, models = len(centers), [_Model(-math.inf, centers)]
        table = np.array([costs_of(one) for one in range(k)])
        for left in range(k - 1, self._fewest - 1, -1):
            kept, gone = divmod(int(table.argmin()), k)
            inertias[kept] += inertias[gone] + table[kept, gone]
            weights[kept] += weights[gone]
            centers[kept] += (centers[gone] - centers[kept]) * (weights[gone] / weights[kept])
            weights[gone], table[gone], table[:, gone] = 0, math.inf, math.inf
            table[kept] = table[:, kept] = costs_of(kept)
            score = self._score(weights, inertias)
            if score > models[0].score:
                models[0] = _Model(score, centers[weights > 0])
            if left in (k - 1, k - 2, 3 * k // 4, k // 2):
                models.append(_Model(score, centers[weights > 0]))
            yield _PROGRESS
        return models
