"""Bounds for a service level at listed sites, by Lagrangian relaxation.

As in `medoids.bound`, each customer has a price. The share to cover has one too: a toll on demand
beyond reach, which is tuned with the others. Capacities only rule plans out, so they are ignored.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.kernels.service import site_earnings
from centroidal.depots.solvers.service.swaps import Choice, SwapSearch
from centroidal.medoids.volume import Ascent
from centroidal.work import Progress, Work

_MOST_ROUNDS, _FEWEST_ROUNDS, _BUDGET = 1000, 60, 400_000_000  # the last in pairs
_BLEND, _FIRST_STEP, _LEAST_STEP = 0.1, 0.1, 0.002
_CLOSE_ENOUGH = 1e-8
_STARTS = 3


class Relaxed(NamedTuple):
    value: float
    starts: list[np.ndarray]  # the sites that it chose in its best rounds


def least_cost(search: SwapSearch, plan: Choice) -> Work[Relaxed]:
    """No plan that meets the share costs less. `plan` meets it."""
    return _relax(search, plan, 1.0, plan.score.cost)


def least_beyond(search: SwapSearch, plan: Choice) -> Work[Relaxed]:
    """No plan with as many depots leaves less demand beyond reach."""
    return _relax(search, plan, 0.0, plan.beyond / search.sizes.per_demand)


def _relax(search: SwapSearch, plan: Choice, weight: float, goal: float) -> Work[Relaxed]:
    """The cost has a `weight` of 1, or of 0 and then the toll stays 1."""
    table, demand, reach = search.table, search.problem.demand, search.reach
    first, k, total = search.problem.n_pinned, len(plan.sites), float(demand.sum())
    allowed = weight * search.allowance / search.sizes.per_demand
    lanes, earnings = np.empty(len(demand)), np.empty(len(table))

    def evaluate(prices: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        own, toll = prices[:-1], prices[-1]
        site_earnings(table, demand, own, np.array([weight, reach, toll]), lanes, earnings)
        gains = earnings - weight * search.fixed
        order = first + np.argsort(-gains[first:], kind="stable")
        is_open = search.aim.opening_cost is not None
        count = max(int((gains[first:] > 0).sum()), first == 0) if is_open else k - first
        sites = np.concatenate([np.arange(first), order[:count]])
        is_far = table[sites] > reach
        takes = weight * table[sites] + toll * is_far < own
        beyond = float(((takes & is_far).sum(axis=0) * demand).sum())
        value = (
            float((own * demand).sum()) * (1 - 1e-12) - float(gains[sites].sum()) - toll * allowed
        )
        return value, np.append(1.0 - takes.sum(axis=0), weight * (beyond - allowed) / total), sites

    nearest = plan.served.nearest
    usual = float((nearest * demand).sum()) / total or reach
    prices = np.append(nearest, 0.0) if weight else np.append(0.25 + 0.75 * (nearest > reach), 1)
    scales = (
        np.append(nearest + usual, usual * total / max(allowed, total / 50))
        if weight
        else np.ones(len(prices))
    )
    best, shortfall, sites = evaluate(prices)
    ascent, starts = (
        Ascent(shortfall, scales, np.append(demand, total), _FIRST_STEP, _BLEND),
        [sites],
    )
    n_rounds = min(max(_BUDGET // table.size, _FEWEST_ROUNDS), _MOST_ROUNDS)
    for turn in range(n_rounds):
        yield Progress("Proving a bound", turn / n_rounds)
        if best >= goal * (1 - _CLOSE_ENOUGH) or ascent.step < _LEAST_STEP:
            break
        if (tried := ascent.next_prices(prices, goal - best)) is None:
            break
        value, shortfall, sites = evaluate(tried)
        ascent.learn(shortfall, value > best)
        if value > best:
            best, prices = value, tried
            starts.append(sites)
    distinct = {np.sort(sites).tobytes(): sites for sites in starts}
    return Relaxed(max(best, 0.0), list(distinct.values())[-_STARTS:])
