"""A random walk over placements, which leaves the local optimum of a descent."""

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.solvers.capacities.allocator import Allocation, Allocator
from centroidal.depots.solvers.problem import Placement, Round, SitingProblem
from centroidal.rows.sampling import independent_sample
from centroidal.work import Progress, Work, finish

_TRIALS_A_DEPOT, _MOST_TRIALS = 150, 700
_BUDGET, _TRIAL_OVERHEAD = 1_500_000, 1200  # in pairs of a customer and a depot
_FIRST_TOLERANCE = 0.02  # the share by which a step may raise the cost; it falls to nothing
_DESCENT_ROUNDS = 30
# Whole customers cost far more than a trial, so they are tried briefly, and on half as many.
_FEWEST_ROUNDINGS, _BRIEF_TURNS, _BRIEF_POLISHES = 30, 120, 2
# A whole plan this far above the best may still beat it once it is polished. Listed sites that
# have settled gain less by that.
_MARGIN, _SETTLED_MARGIN = 1.01, 1.005
_LEAST_SHOWN_GAIN = 1e-4
# The chances of the jumps: two depots exchange capacities; a customer's own depot is the one to go
# to it; a listed depot goes to a site near that customer, and not just anywhere.
_EXCHANGE, _OWN_DEPOT, _NEARBY = 0.25, 0.4, 0.7


def walk(
    allocator: Allocator,
    split: Allocation,
    whole: Allocation | None,
    rng: np.random.Generator,
    effort: float,
) -> Work[Allocation]:
    """The best plan of whole customers if one is given, or else the best split one."""
    problem, best = allocator.problem, whole or split
    k, n = len(split.placement.sites), len(problem.points)
    affordable = _BUDGET // (n * k + _TRIAL_OVERHEAD)
    n_trials = int(effort * min(_TRIALS_A_DEPOT * (k - problem.n_pinned), affordable, _MOST_TRIALS))
    rounding = _Rounding(allocator, max(n_trials // 2, _FEWEST_ROUNDINGS))
    for trial in range(n_trials if best.cost > 0 else 0):
        yield Progress("Trying other places within the capacities", trial / n_trials)
        jumped = finish(allocator.split(_jump(problem, split, rng), split.prices))
        # A little worse is accepted early on, and so is any placement that may still hide a plan.
        tolerance = _FIRST_TOLERANCE * rng.random() * (1 - trial / n_trials)
        goal = max(split.cost * (1 + tolerance), best.cost)
        settled, before = finish(allocator.descend(jumped, _DESCENT_ROUNDS, goal)), best
        if whole:
            has_settled = not problem.free and settled is not jumped
            best = rounding.improve(best, settled, _SETTLED_MARGIN if has_settled else _MARGIN)
            best = rounding.improve(best, jumped, _MARGIN)
        elif settled.cost < best.cost:
            best = settled
        if best.cost < before.cost * (1 - _LEAST_SHOWN_GAIN):
            yield Round(best.placement.places, best.cost, "capacity")
        if settled.cost < goal:
            split = settled
    return best


class _Rounding:
    """Gives whole customers to up to `most` different placements."""

    def __init__(self, allocator: Allocator, most: int) -> None:
        self._allocator, self._most, self._seen = allocator, most, set[str]()

    def improve(self, best: Allocation, split: Allocation, margin: float) -> Allocation:
        # A placement is known by its cost. Free depots never settle at quite the same places.
        key = f"{split.cost:.{3 if self._allocator.problem.free else 9}e}"
        if split.cost >= best.cost or key in self._seen or len(self._seen) >= self._most:
            return best
        self._seen.add(key)
        found = finish(self._allocator.whole(split, _BRIEF_TURNS, best.cost * margin))
        found = found and finish(self._allocator.polish(found, _BRIEF_POLISHES, _BRIEF_TURNS))
        return found if found and found.cost < best.cost else best


def _jump(problem: SitingProblem, state: Allocation, rng: np.random.Generator) -> Placement:
    """One depot goes to a customer or a site, or two of different capacity change places."""
    places, sites = state.placement.places.copy(), state.placement.sites.copy()
    depot, other = rng.integers(problem.n_pinned, len(sites), size=2)
    exchanges, takes_own, stays_near = rng.random(3) < (_EXCHANGE, _OWN_DEPOT, _NEARBY)
    if exchanges and len(problem.new_capacities) > 1:
        order = np.arange(len(sites))
        order[[depot, other]] = other, depot
        return Placement(places[order], sites[order])
    row = independent_sample(problem.demand, 1, rng)[0]
    if takes_own and state.labels[row] >= problem.n_pinned:
        depot = state.labels[row]
    places[depot] = problem.points[row]
    if problem.free:
        return Placement(places, sites)
    if problem.matrix is None and stays_near:
        near = nearest_sites(places[[depot]], problem.sites, len(sites) + 1)[0]
    else:
        near = rng.integers(len(problem.sites), size=len(sites) + 1)
    sites[depot] = next((site for site in near if site not in sites), sites[depot])
    return problem.at_sites(sites)
