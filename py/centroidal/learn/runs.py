"""Plain runs of the mean and the medoid, under the depot example's rules for seeds and stopping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Problem
from centroidal.rows.assign import squared_to_own
from centroidal.work import Work

MOST_ROUNDS = 50
RESTARTS = 10
_MOST_PROVEN = 130
# The stage's names for the start rules, and the engine's. Its "k-means++" is the greedy kind.
START_RULES = {"random": "random", "k-means++": "classic", "greedy": "k-means++"}


@dataclass(frozen=True)
class Ending:
    """Scored in both objectives, whichever of them it was found by."""

    centers: np.ndarray
    labels: np.ndarray
    inertia: float  # the sum of squared distances
    distances: float  # the sum of distances
    n_moves: int = 0  # rounds in which the centres moved
    run: int | None = None  # its number and its rule, where it was the best of several
    start: str | None = None
    gap: float | None = None  # the optimum is at most this share lower

    def objective(self, center: str) -> float:
        return self.inertia if center == "mean" else self.distances


def scored(points: np.ndarray, centers: np.ndarray, labels: np.ndarray, n_moves: int = 0) -> Ending:
    squared = squared_to_own(points, centers, labels)
    return Ending(centers, labels, float(squared.sum()), float(np.sqrt(squared).sum()), n_moves)


def run_seeds(count: int) -> list[int]:
    """The seeds of runs 1 to `count`."""
    return np.random.default_rng(1).integers(0, 2**31 - 1, count, np.int64).tolist()


def start_rows(points: np.ndarray, k: int, start: str, seed: int) -> Work[np.ndarray]:
    return pick_start(points, None, k, START_RULES[start], np.random.default_rng(seed))


def plain_settings(start: np.ndarray, algorithm: str = "lloyd") -> Settings:
    return Settings(len(start), init=start, max_iter=MOST_ROUNDS, tol=0, algorithm=algorithm)


def solve(
    points: np.ndarray, k: int, center: str, start: str, seed: int, search: str = "alternate"
) -> Work[Ending]:
    """One run. `search` is how medoids are improved."""
    rows = yield from start_rows(points, k, start, seed)
    if center == "mean":
        fit = yield from fit_kmeans(points, None, plain_settings(points[rows]))
        return scored(points, fit.centers, fit.labels, fit.n_iter - (fit.stop == "settled"))
    plan = yield from fit_medoids(
        Problem(points, k), method=search, start=rows, refine=False, max_iter=MOST_ROUNDS
    )
    return scored(points, points[plan.sites], plan.labels, plan.n_iter)


def best_of(
    points: np.ndarray,
    k: int,
    center: str,
    count: int = RESTARTS,
    search: str = "alternate",
    starts: Sequence[str] = ("k-means++",),
) -> Work[Ending]:
    """Of the first `count` runs from each of `starts`, the earliest with the least objective."""
    solutions = yield from each(
        solve(points, k, center, start, seed, search)
        for start in starts
        for seed in run_seeds(count)
    )
    best = int(np.argmin([solution.objective(center) for solution in solutions]))
    return replace(solutions[best], run=best % count + 1, start=starts[best // count])


def optimal_medoids(points: np.ndarray, k: int) -> Work[Ending]:
    """The p-median, proven for few points. For more it is bounded: rings can take minutes."""
    method = "exact" if len(points) <= _MOST_PROVEN else "fasterpam"
    plan = yield from fit_medoids(Problem(points, k), method, bound=True)
    gap = 0 if plan.proven else 1 - (plan.lower_bound or 0) / plan.cost
    return replace(scored(points, points[plan.sites], plan.labels), gap=gap)


def each(works: Iterable[Work[Ending]]) -> Work[list[Ending]]:
    solutions = []
    for work in works:
        solutions.append((yield from work))
    return solutions
