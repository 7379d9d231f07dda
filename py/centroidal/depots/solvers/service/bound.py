"""Bounds for a service level at listed sites, by Lagrangian relaxation.

As in `medoids.bound`, each customer has a price. The share to cover has one too: a toll on demand
beyond reach, which is tuned with the others. Capacities only rule plans out, so they are ignored.
Prices are tuned on a pool of the sites that earn most, and judged on all.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.kernels.service import site_earnings
from centroidal.depots.solvers.service.swaps import Choice, SwapSearch
from centroidal.medoids.volume import Ascent
from centroidal.work import Progress, Work

_RENEWALS, _ROUNDS_A_RENEWAL, _BUDGET = 24, 25, 600_000_000  # the last in pairs
_POOL, _POOL_A_DEPOT, _NEWCOMERS = 60, 8, 12
_BLEND, _FIRST_STEP, _LEAST_STEP = 0.1, 0.1, 0.004
_CLOSE_ENOUGH = 1e-8
_STARTS = 3


class Relaxed(NamedTuple):
    value: float
    starts: list[np.ndarray]  # the sites that it chose in its best rounds
    pool: np.ndarray  # sorted: the sites that it ever chose or that earn most, and the plan's


class _Dual(NamedTuple):
    value: float
    prices: np.ndarray  # the customers', and then the toll
    shortfall: np.ndarray
    ranked: np.ndarray  # the pinned sites, then the others by falling earnings
    n_open: int


def least_cost(search: SwapSearch, plan: Choice) -> Work[Relaxed]:
    """No plan that meets the share costs less. `plan` meets it."""
    nearest, demand = plan.served.nearest, search.problem.demand
    relaxation, total = _Relaxation(search, plan, 1.0), float(demand.sum())
    usual = float((nearest * demand).sum()) / total or search.reach
    scales = np.append(nearest + usual, usual * total / max(relaxation.allowed, total / 50))
    return relaxation.ascend(np.append(nearest, 0.0), scales, plan.score.cost)


def least_beyond(search: SwapSearch, plan: Choice) -> Work[Relaxed]:
    """No plan with as many depots leaves less demand beyond reach."""
    prices = np.append(0.25 + 0.75 * (plan.served.nearest > search.reach), 1)
    goal = plan.beyond / search.sizes.per_demand
    return _Relaxation(search, plan, 0.0).ascend(prices, np.ones(len(prices)), goal)


class _Relaxation:
    def __init__(self, search: SwapSearch, plan: Choice, weight: float) -> None:
        """The cost has a `weight` of 1, or of 0 and then the toll stays 1."""
        self._search, self._plan, self._weight, self._effort = search, plan, weight, 0
        self.allowed = weight * search.allowance / search.sizes.per_demand
        self._lanes = np.empty(len(search.problem.demand))

    def _evaluate(self, prices: np.ndarray, sites: np.ndarray) -> _Dual:
        search, weight, own, toll = self._search, self._weight, prices[:-1], prices[-1]
        demand, first, earnings = (
            search.problem.demand,
            search.problem.n_pinned,
            np.empty(len(sites)),
        )
        terms = np.array([weight, search.reach, toll])
        site_earnings(search.table, sites, demand, own, terms, self._lanes, earnings)
        self._effort += len(sites) * len(demand)
        gains = earnings - weight * search.fixed[sites]
        order = np.concatenate(
            [np.arange(first), first + np.argsort(-gains[first:], kind="stable")]
        )
        count = len(self._plan.sites)
        if search.aim.opening_cost is not None:
            count = max(first + int((gains[first:] > 0).sum()), 1)
        costs = search.table[sites[order[:count]]]
        is_far = costs > search.reach
        takes = weight * costs + toll * is_far < own
        beyond = float(((takes & is_far).sum(axis=0) * demand).sum()) - self.allowed
        paid = float((own * demand).sum()) * (1 - 1e-12)  # less any rounding
        value = paid - float(gains[order[:count]].sum()) - toll * self.allowed
        shortfall = np.append(1.0 - takes.sum(axis=0), weight * beyond / demand.sum())
        return _Dual(value, prices, shortfall, sites[order], count)

    def ascend(self, prices: np.ndarray, scales: np.ndarray, goal: float) -> Work[Relaxed]:
        demand, k = self._search.problem.demand, len(self._plan.sites)
        m, size = len(self._search.table), _POOL + _POOL_A_DEPOT * k
        everywhere = np.arange(m, dtype=np.int32)
        best = current = self._evaluate(prices, everywhere)
        weights = np.append(demand, demand.sum())
        ascent = Ascent(current.shortfall.copy(), scales, weights, _FIRST_STEP, _BLEND)
        pool, chosen = (
            np.union1d(self._plan.sites, everywhere[:: m // size + 1]),
            [self._plan.sites],
        )
        for turn in range(_RENEWALS):
            yield Progress("Proving a bound", turn / _RENEWALS)
            is_spent = ascent.step < _LEAST_STEP or self._effort > _BUDGET
            if is_spent or best.value >= goal * (1 - _CLOSE_ENOUGH):
                break
            pool = np.union1d(pool, current.ranked[: current.n_open + _NEWCOMERS + k])
            current = self._evaluate(current.prices, pool)
            for _ in range(_ROUNDS_A_RENEWAL):
                if (tried := ascent.next_prices(current.prices, goal - current.value)) is None:
                    break
                trial = self._evaluate(tried, pool)
                ascent.learn(trial.shortfall, trial.value > current.value)
                if trial.value > current.value:
                    current = trial
                    chosen.append(trial.ranked[: trial.n_open])
            pool = np.union1d(current.ranked[: max(size, 2 * current.n_open)], self._plan.sites)
            current = self._evaluate(current.prices, everywhere)
            best = max(best, current, key=lambda dual: dual.value)
        starts = list({np.sort(sites).tobytes(): sites for sites in chosen}.values())
        promising = np.unique(
            np.concatenate([best.ranked[:size], *starts[-size:], self._plan.sites])
        )
        return Relaxed(max(float(best.value), 0.0), starts[-_STARTS:], promising)
