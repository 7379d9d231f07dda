"""A lower bound for listed sites with capacities, by Lagrangian relaxation.

As in `medoids.bound`, each customer has a price and offers every site the excess over its cost.
Here a site takes only the best offers that fill it. The prices, less what the k best-earning sites
earn, are at most the optimum. They are tuned on a pool of sites, and judged on all.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.kernels.offers import Offers, fill_sites
from centroidal.depots.solvers.capacities.search import State
from centroidal.depots.solvers.coreset import summarise
from centroidal.depots.solvers.problem import Problem
from centroidal.work import Progress, Work

_MOST_PAIRS, _PAIRS_AT_ONCE, _EFFORT = 150_000_000, 8_000_000, 250_000_000
_PROVING = Progress("Proving a lower bound within the capacities")


class _Dual(NamedTuple):
    prices: np.ndarray
    value: float
    ranked: np.ndarray  # the pinned sites, then the others by falling earnings
    margins: np.ndarray  # (k,) the least offer that each of the first k takes


class _Relaxation:
    def __init__(self, problem: Problem, k: int) -> None:
        self.problem, self.k, self.effort = problem, k, 0
        own = problem.site_capacities
        self.capacities = np.where(np.isnan(own), problem.new_capacities.max(), own) * (1 + 1e-9)

    def evaluate(self, prices: np.ndarray, sites: np.ndarray) -> Work[_Dual]:
        """`sites` begin with the pinned ones."""
        problem, first, n = self.problem, self.problem.n_pinned, len(prices)
        matrix = np.empty((0, n)) if problem.matrix is None else problem.matrix
        offers = Offers(prices, self.capacities, np.empty(n), np.empty(n))
        filled, step = np.empty((len(sites), 2)), _PAIRS_AT_ONCE // n + 1
        for start in range(0, len(sites), step):
            part = slice(start, start + step)
            fill_sites(problem.customers, problem.sites, matrix, offers, sites[part], filled[part])
            yield _PROVING
        self.effort += n * (len(sites) + 4 * self.k) + 100_000
        earnings = filled[:, 0] - problem.fixed_costs[sites]
        order = np.argsort(-earnings[first:], kind="stable")
        order = np.concatenate([np.arange(first), first + order])
        paid, chosen = float((prices * problem.demand).sum()), order[: self.k]
        value = paid * (1 - 1e-9) - float(earnings[chosen].sum())  # less any rounding
        return _Dual(prices, value, sites[order], filled[chosen, 1])

    def shortfall(self, dual: _Dual) -> np.ndarray:
        """One, less how often the chosen sites take each customer: a subgradient."""
        problem, sites = self.problem, dual.ranked[: self.k]
        offers = dual.prices - problem.unit_costs(problem.at_sites(sites))
        taken = offers > dual.margins[:, None]
        tied = (offers == dual.margins[:, None]) & (offers > 0)
        left = self.capacities[sites] - (taken * problem.demand).sum(axis=1)
        parts = np.minimum(left / np.maximum((tied * problem.demand).sum(axis=1), 1e-300), 1)
        return 1 - taken.sum(axis=0) - (tied * parts[:, None]).sum(axis=0)


def bound_with_capacities(problem: Problem, plan: State) -> Work[float]:
    """0 for a problem that is too large. A summary of the customers gives the first prices."""
    n, m, k = len(problem.points), len(problem.sites), len(plan.layout.sites)
    if n * m > _MOST_PAIRS or plan.cost == 0:
        return 0.0
    spread = np.arange(0, m, m // (10 * k + 30) + 1)
    regions = nearest_sites(problem.sites, problem.sites[spread])[:, 0]
    pool = np.union1d(plan.layout.sites, spread).astype(np.int32)
    summary = (yield from summarise(problem, max(500, 30 * k))) if n > 1500 else problem
    dual, pool = yield from _raise(summary, plan, pool, regions, None)
    if summary is not problem:
        prices = dual.prices[nearest_sites(problem.points, summary.points)[:, 0]]
        kept = dual.ranked[np.isin(dual.ranked, pool)][: max(len(pool) // 2, k)]
        dual, _ = yield from _raise(problem, plan, np.sort(kept), regions, prices)
    return dual.value


def _raise(
    problem: Problem, plan: State, pool: np.ndarray, regions: np.ndarray, prices: np.ndarray | None
) -> Work[tuple[_Dual, np.ndarray]]:
    """The volume algorithm. After each look at all sites, each region's best joins the pool."""
    k = len(plan.layout.sites)
    relaxation, everywhere = _Relaxation(problem, k), np.arange(len(regions), dtype=np.int32)
    least = (problem.unit_costs(plan.layout) + plan.prices[:, None]).min(axis=0)
    scales = least + (float((least * problem.demand).sum() / problem.demand.sum()) or 1.0)
    step, failures = 0.1 if prices is None else 0.03, 0
    current = yield from relaxation.evaluate(least if prices is None else prices, everywhere)
    best, direction = current, relaxation.shortfall(current)
    for _ in range(24):
        leaders = np.sort(np.unique(regions[current.ranked], return_index=True)[1])
        pool = np.union1d(pool, current.ranked[np.union1d(leaders[: 4 * k], np.arange(k))])
        for _ in range(40):
            slope = float((direction * direction * scales * problem.demand).sum())
            length = step * (plan.cost - current.value) / slope if slope else 0.0
            prices = np.maximum(current.prices + length * scales * direction, 0)
            trial = yield from relaxation.evaluate(prices, pool)
            direction += 0.1 * (relaxation.shortfall(trial) - direction)
            failures = 0 if trial.value > current.value else failures + 1
            if not failures:
                current, step = trial, min(2.0, 1.1 * step)
            elif failures % 12 == 0:
                step *= 0.66
        current = yield from relaxation.evaluate(current.prices, everywhere)
        best = max(best, current, key=lambda dual: dual.value)
        if relaxation.effort > _EFFORT or step < 0.015 or best.value > plan.cost * (1 - 5e-4):
            break
    return best, pool
