"""X-means (Pelleg and Moore, 2000): the k of best Bayesian information criterion.

A cluster that holds many groups, as on a grid, often scores worse when cut in two, and the paper's
search would stop there. So splitting goes on to the upper limit, and at each stage the cheapest
merges are tried as well.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from centroidal.kernels.portable import log
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings, is_count
from centroidal.kmeans.splitting import Partition, Splitter
from centroidal.work import Progress, Work, reporting

# Values that are each repeated this often are groups, though none has any spread.
_REPEATS_OF_A_GROUP = 5


@dataclass(frozen=True)
class XMeansSettings(Settings):
    """`n_clusters` is not used."""

    min_clusters: int = 1
    max_clusters: int = 50

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require("min_clusters", is_count(self.min_clusters), "a whole number from 1 up")
        wanted = f"a whole number from min_clusters ({self.min_clusters}) up"
        self._require("max_clusters", is_count(self.max_clusters, self.min_clusters), wanted)


class _Model(NamedTuple):
    score: float
    centers: np.ndarray


def information(weights: np.ndarray, inertia: float, n: int, d: int) -> float:
    """The criterion for round Gaussians of one variance; higher is better.

    Only the `n` distinct rows count as evidence, so the unit of the weights does not matter.
    """
    shares = weights[weights > 0] / weights.sum()
    k = len(shares)
    if k >= n or not inertia:
        return -math.inf
    variance = inertia / weights.sum() * n / (d * (n - k))
    *logs, log_variance, log_n = log(np.append(shares, [2 * math.pi * variance, n]))
    likelihood = n * (shares * logs).sum() - n * d / 2 * log_variance - d * (n - k) / 2
    return float(likelihood - k * (d + 1) / 2 * log_n)


def fit_xmeans(
    points: Any, weights: Any, settings: XMeansSettings, watch: bool = False
) -> Work[Clustering]:
    """Yields a `SplitStep` for each stage and, if watched, the Lloyd steps that follow it."""
    fewest = settings.min_clusters
    splitter = Splitter(points, weights, settings, fewest)
    n = int(np.count_nonzero(splitter.has_weight))
    is_repeated = len(points) >= _REPEATS_OF_A_GROUP * n
    if n <= fewest or (is_repeated and n <= settings.max_clusters):
        rows = splitter.points[splitter.has_weight]
        return (
            yield from splitter.conclude(np.resize(rows, (max(n, fewest), rows.shape[1])), 0, watch)
        )

    most = max(fewest, min(settings.max_clusters, n // 2))
    search = _Search(splitter, n, fewest, most, watch)
    state = yield from splitter.whole()
    yield from search.consider(state)
    while (grown := (yield from search.grow(state, forced=True))) is not None:
        state = grown
    # Merging cannot part two groups that share a centre, so the winner gets its own splits.
    last_score = -math.inf
    while search.best.score > last_score:
        last_score = search.best.score
        state = yield from reporting(splitter.settle(search.best.centers), search.progress)
        yield from search.grow(state, forced=False)
    centers = np.resize(
        search.best.centers, (max(fewest, len(search.best.centers)), state.centers.shape[1])
    )
    return (yield from splitter.conclude(centers, settings.max_iter, watch))


class _Search:
    """Keeps the best model seen."""

    def __init__(self, splitter: Splitter, n: int, fewest: int, most: int, watch: bool) -> None:
        self._splitter, self._n, self._d = splitter, n, splitter.points.shape[1]
        self._fewest, self._most, self._watch, self._stage = fewest, most, watch, 0
        self.best = _Model(-math.inf, splitter.points[:1])
        self.progress = Progress("Choosing the number of clusters")

    def _score(self, weights: np.ndarray, inertia: float) -> float:
        is_allowed = np.count_nonzero(weights) >= self._fewest
        return information(weights, inertia, self._n, self._d) if is_allowed else -math.inf

    def consider(self, state: Partition) -> Work[None]:
        """Score `state`, and the best that merging makes of it."""
        score = self._score(state.weights, state.inertias.sum())
        if score > self.best.score or self.best.score == -math.inf:
            self.best = _Model(score, state.centers[state.weights > 0])
        merged = yield from self._best_merging(state)
        if merged.score > score:
            state = yield from reporting(self._splitter.settle(merged.centers), self.progress)
            yield from self.consider(state)

    def grow(self, state: Partition, forced: bool) -> Work[Partition | None]:
        """Split the clusters that gain by it, and if `forced` then the most spread of the rest."""
        k, offers = len(state.centers), []
        if k >= self._most:
            return None
        order = np.argsort(state.labels, kind="stable")
        for parent, rows in enumerate(
            np.split(order, np.cumsum(np.bincount(state.labels, minlength=k))[:-1])
        ):
            if state.inertias[parent]:
                halves = yield from self._splitter.halve(rows, self.progress)
                n, inertia = (
                    int(np.count_nonzero(self._splitter.has_weight[rows])),
                    halves.inertias.sum(),
                )
                whole = information(state.weights[[parent]], state.inertias[parent], n, self._d)
                gains = information(halves.weights, inertia, n, self._d) > whole
                if halves.weights.all() and (gains or forced):
                    offers.append(
                        (not gains, inertia - state.inertias[parent], parent, rows, halves)
                    )
        offers = sorted(offers, key=lambda offer: offer[:3])[: self._most - k]
        if not offers:
            return None
        before = state.centers
        for *_, parent, rows, halves in offers:
            state = state.split(parent, rows, halves)
        self._stage += 1
        yield self._splitter.step(
            self._stage, before, state, [offer[2] for offer in offers], self._watch
        )
        settling = self._splitter.settle(state.centers, self._watch)
        state = yield from (settling if self._watch else reporting(settling, self.progress))
        yield from self.consider(state)
        return state

    def _best_merging(self, state: Partition) -> Work[_Model]:
        """Ward's rule, which needs only the centres and their weights."""
        centers, weights = state.centers[state.weights > 0], state.weights[state.weights > 0]
        inertia, best = float(state.inertias.sum()), _Model(-math.inf, centers)

        def costs_of(one: int) -> np.ndarray:
            shares = weights / (weights + weights[one])
            costs = np.square(centers - centers[one]).sum(axis=1) * shares * weights[one]
            costs[one] = math.inf
            return np.where(weights > 0, costs, math.inf)

        table = np.array([costs_of(one) for one in range(len(centers))])
        for _ in range(len(centers) - self._fewest):
            kept, gone = divmod(int(table.argmin()), len(centers))
            inertia += table[kept, gone]
            weights[kept] += weights[gone]
            centers[kept] += (centers[gone] - centers[kept]) * (weights[gone] / weights[kept])
            weights[gone], table[gone], table[:, gone] = 0, math.inf, math.inf
            table[kept] = table[:, kept] = costs_of(kept)
            if (score := self._score(weights, inertia)) > best.score:
                best = _Model(score, centers[weights > 0])
            yield self.progress
        return best
