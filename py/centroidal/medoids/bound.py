"""A lower bound on the cost of any plan, by Lagrangian relaxation.

Give each customer a price, and let it pay every open site the excess of that price over its cost.
The prices, less what the k best-earning sites earn, are at most the optimum, whatever the prices.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from centroidal.medoids.fasterpam import RATING_COST, effort_per_site
from centroidal.medoids.kernels.relaxation import sum_gains
from centroidal.medoids.search import Search
from centroidal.medoids.volume import Ascent
from centroidal.rows.kernels.costs import BLOCK, TABLE
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

# A plan within this share of its bound counts as optimal. It covers the rounding of every sum.
TOLERANCE = 1e-9
_MOST_EFFORT, _MOST_ROUNDS = 3e8, 1500
# What a round costs in Python, however small the problem.
_ROUND_EFFORT = 5000
_PROVING = Progress("Proving a lower bound")
# In the plane, one site more saves up to half of what one cluster costs.
_OPENING = 0.25
# In a large problem most rounds see only a core of sites, which is renewed from all of them.
_CORE_EFFORT, _MOST_CORES, _ROUNDS_PER_CORE = 100_000, 20, 80
# A site stays in the core if chosen this often of late. Cores end at this share of the gap gained.
_USED, _STALLED = 1e-3, 0.01
_NOTHING = np.empty(0)
_BLEND, _FIRST_STEP, _LEAST_STEP = 0.05, 0.1, 1e-3
_ROUNDS_A_REPORT = 16
_WIDEST_SCALE = 4  # times a customer's own and the mean cost, so that a far runner-up cannot rule
_LEVELLING_ROUNDS = 4  # the first prices need only be roughly right
_LEAST_CORE_A_SLOT, _FEWEST_CORES_WORTH = 4, 3  # a core pays only if it is a small part of all
_LAST_EFFORT = _MOST_EFFORT / 8  # left for the final rounds, however much the cores spent


@dataclass(frozen=True)
class Certificate:
    lower: float
    proven: bool


@dataclass(frozen=True)
class Dual:
    """Some prices, and what follows from them for the sites that were considered."""

    prices: np.ndarray
    sites: np.ndarray  # int32
    n_forced: int  # so many of the first are open, whatever they earn
    earnings: np.ndarray  # each one's, less its fixed cost
    chosen: np.ndarray  # the places in `sites` of the forced, then of the best of the rest
    value: float  # lowered by more than rounding can have raised it
    usage: np.ndarray  # how often each of the layout's sites was chosen of late

    def penalties(self) -> np.ndarray:
        """What opening each site adds to the bound."""
        penalties = np.maximum(self.earnings[self.chosen[-1]] - self.earnings, 0)
        penalties[self.chosen] = 0
        return penalties * (1 - TOLERANCE)

    def narrowed(self, target: float) -> tuple[np.ndarray, int]:
        """The sites that a plan up to `target` may open, led by how many it must."""
        room = max(target - self.value, 0)
        runner_up = np.delete(self.earnings, self.chosen).max(initial=-np.inf)
        forced = np.arange(len(self.sites)) < self.n_forced
        forced[self.chosen] |= (self.earnings[self.chosen] - runner_up) * (1 - TOLERANCE) > room
        free = ~forced & (self.penalties() <= room)
        return np.concatenate([self.sites[forced], self.sites[free]]), int(forced.sum())


class Relaxation:
    """Raises the bound for a search's plan, and drops sites that no better plan can use."""

    def __init__(self, search: Search) -> None:
        layout = search.layout
        self.search, self.effort = search, 0.0
        self._site_effort = effort_per_site(search) / 2
        first, weights = search.service.first, layout.costs.weights
        typical = float((first * weights).sum() / weights.sum())
        # Each price moves in proportion to the costs around its customer.
        self._scales = np.minimum(search.service.second, _WIDEST_SCALE * (first + typical)) * (
            weights > 0
        )
        parts = (layout.costs.sites, layout.costs.weights[None], layout.fixed[None])
        self._is_whole = layout.costs.kind == TABLE and all(
            (row == np.rint(row)).all() for part in parts for row in part
        )

    @property
    def target(self) -> float:
        """The most that a better plan than the search's can cost."""
        cost = self.search.cost
        return min(cost * (1 - TOLERANCE), cost - 0.999 if self._is_whole else cost)

    def certificate(self, lower: float) -> Certificate:
        """From a bound that holds for every better plan than the search's."""
        if lower > self.target:
            return Certificate(self.search.cost, True)
        return Certificate(max(0.0, math.ceil(lower) if self._is_whole else lower), False)

    def evaluate(self, prices: np.ndarray, sites: np.ndarray, n_forced: int) -> Work[Dual]:
        search, layout = self.search, self.search.layout
        reach, gains = self._reach(prices), np.empty(len(sites))

        def measure(part: slice) -> None:
            sum_gains(layout.costs, prices, reach, sites[part], gains[part], _NOTHING)

        cost = self._site_effort * RATING_COST
        yield from map_spans(measure, len(sites), cost, _PROVING.message, search.n_threads)
        self.effort += len(sites) * self._site_effort + len(prices) + _ROUND_EFFORT
        earnings = gains - layout.fixed[sites]
        best = n_forced + np.argsort(-earnings[n_forced:], kind="stable")[: layout.k - n_forced]
        chosen = np.concatenate([np.arange(n_forced), best])
        paid = float((prices * layout.costs.weights).sum())
        size = paid + float(gains[chosen].sum() + layout.fixed[sites[chosen]].sum())
        rounding = size * (len(prices) / BLOCK + 64) * 2.0**-51
        value = paid - float(earnings[chosen].sum()) - rounding
        return Dual(prices, sites, n_forced, earnings, chosen, value, _NOTHING)

    def _reach(self, prices: np.ndarray) -> np.ndarray:
        reach = np.full(len(self.search.service.reach), -1.0)
        reach[: len(prices) // BLOCK] = prices.reshape(-1, BLOCK).max(axis=1)
        return reach

    def _shortfall(self, dual: Dual) -> np.ndarray:
        """One, less the number of chosen sites that each customer pays: a subgradient."""
        covers, sites = np.zeros(len(dual.prices)), dual.sites[dual.chosen]
        costs, reach = self.search.layout.costs, self._reach(dual.prices)
        sum_gains(costs, dual.prices, reach, sites, np.empty(len(sites)), covers)
        return 1 - covers

    def _first_prices(self) -> np.ndarray:
        """One level for each cluster, at which its site earns what one site more would save."""
        service, weights = self.search.service, self.search.layout.costs.weights
        slots, first, k = service.nearest, service.first, len(service.sites)
        wanted, levels = _OPENING * service.spent.sum() / k, np.zeros(k)
        paying = weights
        for _ in range(_LEVELLING_ROUNDS):
            paid, totals = (np.bincount(slots, part, k) for part in (paying * first, paying))
            np.divide(wanted + paid, totals, out=levels, where=totals > 0)
            paying = weights * (first <= levels[slots])
        return levels[slots].clip(first, service.second) * (weights > 0)

    def solve(self) -> Work[Dual]:
        """The best prices that the work allowed finds, for all sites."""
        layout = self.search.layout
        others = np.setdiff1d(np.arange(len(layout.names)), layout.pinned)
        sites = np.concatenate([layout.pinned, others]).astype(np.int32)
        best = latest = yield from self.evaluate(self._first_prices(), sites, len(layout.pinned))
        size = max(_LEAST_CORE_A_SLOT * layout.k, int(_CORE_EFFORT / self._site_effort))
        core = self.search.service.sites
        for _ in range(_MOST_CORES):
            sites, n_forced = best.narrowed(self.target)
            are_few = len(sites) < _FEWEST_CORES_WORTH * size
            if best.value > self.target or are_few or self.effort > _MOST_EFFORT:
                break
            core = np.union1d(core, self._best_spread(latest, size))
            core = np.concatenate([sites[:n_forced], np.setdiff1d(core, sites[:n_forced])])
            trial = yield from self.evaluate(latest.prices, core, n_forced)
            trial = yield from self.tighten(trial, _ROUNDS_PER_CORE)
            latest = yield from self.evaluate(trial.prices, sites, n_forced)
            stalled = abs(latest.value - best.value) < _STALLED * (self.search.cost - best.value)
            best = max(best, latest, key=lambda dual: dual.value)
            if stalled:
                return best
            core = np.union1d(
                self.search.service.sites, np.flatnonzero(trial.usage > _USED).astype(np.int32)
            )
        return (yield from self.tighten(best))

    def _best_spread(self, dual: Dual, size: int) -> np.ndarray:
        """The chosen sites, and the best earner in each of about `size` neighbourhoods."""
        ranked = dual.sites[np.argsort(-dual.earnings, kind="stable")]
        homes = self.search.layout.homes[ranked].astype(np.int64)
        places = np.searchsorted(np.sort(homes), homes) * size // len(homes)
        return np.union1d(dual.sites[dual.chosen], ranked[np.unique(places, return_index=True)[1]])

    def tighten(
        self, best: Dual, rounds: int = _MOST_ROUNDS, step: float = _FIRST_STEP
    ) -> Work[Dual]:
        """The best prices that the work allowed finds."""
        search, limit = self.search, max(self.effort + _LAST_EFFORT, _MOST_EFFORT)
        ascent = Ascent(
            self._shortfall(best), self._scales, search.layout.costs.weights, step, _BLEND
        )
        usage, (sites, n_forced) = np.zeros(len(search.layout.names)), best.narrowed(self.target)
        usage[best.sites[best.chosen]] = 1
        for done in range(1, rounds + 1):
            prices = ascent.next_prices(best.prices, search.cost - best.value)
            is_spent = ascent.step < _LEAST_STEP or self.effort > limit
            if prices is None or best.value > self.target or is_spent:
                break
            trial = yield from self.evaluate(prices, sites, n_forced)
            ascent.learn(self._shortfall(trial), trial.value > best.value)
            usage *= 1 - _BLEND
            usage[trial.sites[trial.chosen]] += _BLEND
            if trial.value > best.value:
                best, (sites, n_forced) = trial, trial.narrowed(self.target)
            if done % _ROUNDS_A_REPORT == 0:
                yield _PROVING
        return replace(best, usage=usage)


def certify(search: Search) -> Work[Certificate]:
    if not (search.has_choice and search.cost):
        return Certificate(search.cost, True)
    relaxation = Relaxation(search)
    return relaxation.certificate((yield from relaxation.solve()).value)
