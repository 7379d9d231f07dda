"""A lower bound for listed sites with capacities, by Lagrangian relaxation.

As in `medoids.bound`, each customer has a price and offers every site the excess over its cost.
Here a site takes only the best offers that fill it. The prices, less what the k best-earning sites
earn, are at most the optimum. They are tuned on a pool of sites, and judged on all.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.kernels.offers import Offers, fill_sites
from centroidal.depots.solvers.capacities.allocator import Allocation
from centroidal.depots.solvers.coreset import coreset_of
from centroidal.depots.solvers.problem import SitingProblem
from centroidal.medoids.volume import Ascent
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

_MOST_PAIRS, _MOST_EFFORT = 150_000_000, 250_000_000
_PAIR_COST, _ROUND_EFFORT = 4, 100_000  # a round costs this much in Python, however small
_REGIONS, _REGIONS_A_DEPOT = 30, 10  # the pool is renewed region by region, so that it stays spread
_CORESET_FROM, _CORESET, _CORESET_A_DEPOT = 1500, 500, 30  # customers
_MOST_RENEWALS, _ROUNDS_A_RENEWAL, _NEWCOMERS_A_DEPOT = 24, 40, 4
# Prices from a coreset are nearly right, and start with shorter steps.
_BLEND, _FIRST_STEP, _WARM_STEP, _LEAST_STEP = 0.1, 0.1, 0.03, 0.015
_CLOSE_ENOUGH = 5e-4  # of the plan's cost
_PROVING = Progress("Proving a lower bound within the capacities")


class _Dual(NamedTuple):
    prices: np.ndarray
    value: float
    ranked: np.ndarray  # the pinned sites, then the others by falling earnings
    margins: np.ndarray  # (k,) the least offer that each of the first k takes


class _Relaxation:
    def __init__(self, problem: SitingProblem, k: int) -> None:
        self.problem, self.k, self.effort = problem, k, 0
        self.capacities = problem.most_capacities * (1 + 1e-9)

    def evaluate(self, prices: np.ndarray, sites: np.ndarray) -> Work[_Dual]:
        """`sites` begin with the pinned ones."""
        problem, first, n = self.problem, self.problem.n_pinned, len(prices)
        matrix = np.empty((0, n)) if problem.matrix is None else problem.matrix
        offers = Offers(prices, self.capacities, np.empty(n), np.empty(n))
        filled = np.empty((len(sites), 2))

        def fill(part: slice) -> None:
            fill_sites(problem.customers, problem.sites, matrix, offers, sites[part], filled[part])

        yield _PROVING
        yield from map_spans(fill, len(sites), n * _PAIR_COST, _PROVING.message)
        self.effort += n * (len(sites) + 4 * self.k) + _ROUND_EFFORT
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


def bound_with_capacities(problem: SitingProblem, plan: Allocation) -> Work[float]:
    """0 for a problem that is too large. A coreset of the customers gives the first prices."""
    n, m, k = len(problem.points), len(problem.sites), len(plan.placement.sites)
    if n * m > _MOST_PAIRS or plan.cost == 0:
        return 0.0
    spread = np.arange(0, m, m // (_REGIONS_A_DEPOT * k + _REGIONS) + 1)
    regions = nearest_sites(problem.sites, problem.sites[spread])[:, 0]
    pool = np.union1d(plan.placement.sites, spread).astype(np.int32)
    size = max(_CORESET, _CORESET_A_DEPOT * k)
    coreset = (yield from coreset_of(problem, size)) if n > _CORESET_FROM else problem
    dual, pool = yield from _raise(coreset, plan, pool, regions, None)
    if coreset is not problem:
        prices = dual.prices[nearest_sites(problem.points, coreset.points)[:, 0]]
        kept = dual.ranked[np.isin(dual.ranked, pool)][: max(len(pool) // 2, k)]
        dual, _ = yield from _raise(problem, plan, np.sort(kept), regions, prices)
    return dual.value


def _raise(
    problem: SitingProblem,
    plan: Allocation,
    pool: np.ndarray,
    regions: np.ndarray,
    prices: np.ndarray | None,
) -> Work[tuple[_Dual, np.ndarray]]:
    """After each look at all sites, each region's best joins the pool."""
    k = len(plan.placement.sites)
    relaxation, everywhere = _Relaxation(problem, k), np.arange(len(regions), dtype=np.int32)
    least = (problem.unit_costs(plan.placement) + plan.prices[:, None]).min(axis=0)
    scales = least + (float((least * problem.demand).sum() / problem.demand.sum()) or 1.0)
    current = yield from relaxation.evaluate(least if prices is None else prices, everywhere)
    best, step = current, _FIRST_STEP if prices is None else _WARM_STEP
    ascent = Ascent(relaxation.shortfall(current), scales, problem.demand, step, _BLEND)
    for _ in range(_MOST_RENEWALS):
        leaders = np.sort(np.unique(regions[current.ranked], return_index=True)[1])
        pool = np.union1d(
            pool, current.ranked[np.union1d(leaders[: _NEWCOMERS_A_DEPOT * k], np.arange(k))]
        )
        for _ in range(_ROUNDS_A_RENEWAL):
            if (prices := ascent.next_prices(current.prices, plan.cost - current.value)) is None:
                break
            trial = yield from relaxation.evaluate(prices, pool)
            ascent.learn(relaxation.shortfall(trial), trial.value > current.value)
            current = max(current, trial, key=lambda dual: dual.value)
        current = yield from relaxation.evaluate(current.prices, everywhere)
        best = max(best, current, key=lambda dual: dual.value)
        is_spent = relaxation.effort > _MOST_EFFORT or ascent.step < _LEAST_STEP
        if is_spent or best.value > plan.cost * (1 - _CLOSE_ENOUGH):
            break
    return best, pool
