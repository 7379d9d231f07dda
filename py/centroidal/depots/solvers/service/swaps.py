"""Swaps among the rows of a table of costs, with the cost and the cover both in view.

One pass prices every swap. A descent charges a toll for demand beyond the allowance, and raises it
until the aim is met, so that it can cross plans that fall short. Kicks then start it elsewhere.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.kernels.service import Served, price_swaps, rank_sites
from centroidal.depots.options import MOST_DEPOTS
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.depots.solvers.service.aim import Aim, Score
from centroidal.depots.solvers.sizes import Sizes
from centroidal.rows.sampling import independent_sample
from centroidal.work import Progress, Work

_PASS_OVERHEAD = 60_000  # in pairs of a site and a customer
_PATIENCE, _PATIENCE_A_DEPOT = 30, 8  # kicks without a gain
_TOLL_GROWTH, _TOLL_STEPS = 4.0, 3
_MOST_KICKED, _TOLERANCE = 3, 0.01
_LEAST_GAIN = 1e-11
_SEARCHING = "Weighing the cost against the cover"


class Choice(NamedTuple):
    score: Score
    sites: np.ndarray  # (k,) int32 rows of the table, the pinned ones first
    served: Served
    beyond: float  # the demand out of reach, in whole units


class SwapSearch:
    def __init__(self, problem: SitingProblem, aim: Aim, options: Placement) -> None:
        """`options` begin with the pinned depots."""
        self.problem, self.aim, self.options = problem, aim, options
        self.table = np.ascontiguousarray(problem.unit_costs(options))
        self.reach = aim.reach * aim.reach if problem.squared else aim.reach
        self.sizes = Sizes(problem.demand)
        self.allowance, self.effort = aim.allowance(self.sizes), 0
        self.fixed = np.full(len(self.table), aim.opening_cost or 0.0)
        if not problem.free:
            self.fixed = problem.fixed_costs[options.sites]
        self._unserved = 2 * max(float(self.table.max()), self.reach)
        self._near = np.empty(len(problem.demand) + 1, np.int32)

    def state(self, sites: np.ndarray) -> Choice:
        n, demand, sites = len(self.problem.demand), self.problem.demand, sites.astype(np.int32)
        ranks = np.empty(n, np.int32), np.empty(n), np.full(n, self._unserved)
        served = Served(demand, self.sizes.values, *ranks, self.reach)
        rank_sites(self.table, sites, served)
        beyond = float((self.sizes.values * (served.nearest > self.reach)).sum())
        cost = float((demand * served.nearest).sum() + self.fixed[np.sort(sites)].sum())
        return Choice(Score(max(beyond - self.allowance, 0), cost), sites, served, beyond)

    def placement(self, sites: np.ndarray) -> Placement:
        return Placement(*(values[sites] for values in self.options))

    def neighbours(self, state: Choice) -> tuple[np.ndarray, np.ndarray]:
        """The excess and the cost after site s opens and depot j closes. The last row opens none,
        and the last column closes none."""
        served, sites, m, k = state.served, state.sites, len(self.table), len(state.sites)
        costs, losses = np.zeros((2, m + 1, k + 1))
        price_swaps(self.table, served, self._near, costs[:m], losses[:m])
        self.effort += self.table.size + 8 * costs.size + _PASS_OVERHEAD
        is_alone = (served.nearest <= self.reach) & (served.second > self.reach)
        detours = served.demand * (served.second - served.nearest)
        costs[:m, k] += self.fixed
        costs[:, :k] += costs[:, k:] + np.bincount(served.labels, detours, k) - self.fixed[sites]
        losses[:, :k] += losses[:, k:] + np.bincount(served.labels, served.sizes * is_alone, k)
        costs += state.score.cost
        excess = np.maximum(losses + (state.beyond - self.allowance), 0)
        is_open = self.aim.opening_cost is not None
        excess[sites] = excess[:, : self.problem.n_pinned] = np.inf
        if not is_open or k == 1:
            excess[m] = np.inf
        if not is_open or k == MOST_DEPOTS:
            excess[:, k] = np.inf
        return excess, costs

    def moved(self, state: Choice, move: int) -> Choice:
        site, depot = divmod(move, len(state.sites) + 1)
        sites = state.sites.tolist()
        sites[depot : depot + 1] = [site] * (site < len(self.table))
        return self.state(np.array(sites))

    def descend(self, state: Choice, toll: float, budget: float = np.inf) -> Work[Choice]:
        """The best plan on the way, or one swap from it. `toll` is for a whole unit of demand."""
        best, steps = state, 0
        while self.effort < budget:
            yield Progress(_SEARCHING)
            excess, costs = self.neighbours(state)
            if (least := excess.min()) == np.inf:
                break
            move = int(np.where(excess == least, costs, np.inf).argmin())
            strict = state
            if _is_better(Score(least, costs.flat[move]), state.score):
                strict = self.moved(state, move)
                best = strict if _is_better(strict.score, best.score) else best
            while steps < _TOLL_STEPS:
                charged = costs + toll * excess
                move, here = int(charged.argmin()), state.score.cost + toll * state.score.excess
                if charged.flat[move] < here * (1 - 1e-9):
                    break
                toll, steps = toll * _TOLL_GROWTH, steps + 1
            if steps < _TOLL_STEPS:
                following = self.moved(state, move)
                # Against a missing route's vast cost, the change that was priced may be rounding.
                steps += following.score.cost + toll * following.score.excess >= here
            elif _is_better(strict.score, state.score):
                following = strict
            else:
                break
            state = following
        return state if _is_better(state.score, best.score) else best

    def run(
        self,
        starts: list[np.ndarray],
        rng: np.random.Generator,
        budget: float,
        floor: Score | None = None,
        kicks: bool = True,
    ) -> Work[Choice]:
        """`floor` is a score that cannot be beaten."""
        states = [self.state(sites) for sites in starts]
        best = min(states, key=lambda state: state.score)
        usual = (self.reach + best.score.cost / self.problem.demand.sum()) / self.sizes.per_demand
        for state in states:
            found = yield from self.descend(state, usual, budget)
            best = found if _is_better(found.score, best.score) else best
        current, idle, movable = best, 0, len(best.sites) - self.problem.n_pinned
        while kicks and self.effort < budget and idle < _PATIENCE + _PATIENCE_A_DEPOT * movable:
            if (
                len(self.table) == len(current.sites)
                or not movable
                or (floor and not _is_better(floor, best.score, 1e-7))
            ):
                break
            toll = usual * 2.0 ** int(rng.integers(-5, 3))
            found = yield from self.descend(self._kicked(current, rng), toll, budget)
            idle += 1
            if _is_better(found.score, best.score):
                best, idle = found, 0
            slack = 1 + _TOLERANCE * rng.random()
            if self.aim.share is None or best.score.excess:
                is_close = found.beyond <= best.beyond + (slack - 1) * self.sizes.total
            else:
                is_close = not found.score.excess and found.score.cost <= best.score.cost * slack
            current = found if is_close else current
        return best

    def _kicked(self, state: Choice, rng: np.random.Generator) -> Choice:
        """A few depots go to sites near customers who are far from any."""
        sites, first, served = state.sites.copy(), self.problem.n_pinned, state.served
        if len(sites) == first:
            return state
        weights = served.demand * (served.nearest + self.reach * (served.nearest > self.reach))
        count = int(rng.integers(1, _MOST_KICKED + 1))
        for row in independent_sample(weights if weights.any() else served.demand, count, rng):
            costs = self.table[:, row].copy()
            costs[sites] = np.inf
            near = np.flatnonzero(costs <= max(self.reach, costs.min()))
            is_own = rng.random() < 0.5 and served.labels[row] >= first
            depot = served.labels[row] if is_own else rng.integers(first, len(sites))
            sites[depot] = near[rng.integers(len(near))]
        return self.state(sites)


def _is_better(score: Score, other: Score, gain: float = _LEAST_GAIN) -> bool:
    return score < Score(other.excess, other.cost * (1 - gain))
