"""Integer programmes for HiGHS: listed sites with capacities, and covering."""

import math

import numpy as np

from centroidal.depots.solvers.capacities.allocator import Allocation
from centroidal.depots.solvers.capacities.transport import Sizes
from centroidal.depots.solvers.problem import SitingProblem
from centroidal.depots.solvers.reach import Reach
from centroidal.medoids.highs import Program, solve

MOST_EXACT_PAIRS = 10_000  # customers x sites
_MOST_COVER_ENTRIES, _COVER_NODES = 300_000, 300
_NODE_PAIRS, _FEWEST_NODES = 2_000_000, 50  # a node of the solver's tree costs as the pairs do
# The solver's tolerances are absolute, so costs are brought to one size whatever their unit.
_SCALED_COST, _GAP = 1e4, 1e-8


def capacitated_exactly(problem: SitingProblem, plan: Allocation) -> tuple[Allocation, float]:
    """The better of `plan` and the solver's, and a lower bound. New depots must be alike."""
    m, n, k = len(problem.sites), len(problem.points), len(plan.placement.sites)
    everywhere, sizes = problem.at_sites(np.arange(m)), Sizes(problem.demand)
    room, unit = sizes.room(problem.capacities(everywhere)), sizes.total / n
    costs = problem.unit_costs(everywhere) * problem.demand
    opened, serves = np.arange(m), m + np.arange(m * n).reshape(m, n)
    scale, pinned = _SCALED_COST / plan.cost, opened[: problem.n_pinned]
    program = Program(np.concatenate([problem.fixed_costs, costs.ravel()]) * scale, True)
    program.add(1, k, k, (0, opened, 1))
    program.add(len(pinned), 1, 1, (pinned, pinned, 1))
    program.add(n, 1, 1, (np.arange(n), serves, 1))
    loads = opened[:, None], serves, sizes.values / unit
    program.add(m, -np.inf, 0, loads, (opened, opened, -room / unit))
    program.add(m * n, -np.inf, 0, (serves - m, serves, 1), (serves - m, opened[:, None], -1))
    n_nodes = _NODE_PAIRS // (m * n) + _FEWEST_NODES
    answer = solve(program, n_nodes, _GAP, cutoff=_SCALED_COST * (1 - _GAP))
    if answer.values is not None:
        sites = np.flatnonzero(answer.values[:m] > 0.5)
        labels = answer.values[serves[sites]].argmax(axis=0).astype(np.int32)
        cost = float(costs[sites[labels], np.arange(n)].sum() + problem.fixed_costs[sites].sum())
        fits = (np.bincount(labels, sizes.values, k) <= room[sites]).all()
        if fits and cost < plan.cost * (1 - 1e-9):
            plan = plan._replace(placement=problem.at_sites(sites), cost=cost, labels=labels)
    return plan, answer.bound / scale


def fewest_exactly(
    reach: Reach, sizes: np.ndarray, target: float, first: int, best: list[int], least: int
) -> tuple[list[int], int]:
    """`best` and `least`, each improved if the solver can within its limit."""
    if np.bitwise_count(reach.covers).sum(dtype=np.int64) > _MOST_COVER_ENTRIES:
        return best, least
    m, n = len(reach.options.sites), len(sizes)
    covers = np.unpackbits(reach.covers, axis=1, count=m, bitorder="little")
    customers, pinned, unit = np.arange(n), np.arange(first), sizes.mean()
    is_site = np.arange(m + n) < m
    program = Program(is_site * 1.0, is_site)
    program.add(first, 1, 1, (pinned, pinned, 1))
    program.add(n, 0, np.inf, (*np.nonzero(covers), 1), (customers, m + customers, -1))
    program.add(1, target / unit, np.inf, (0, m + customers, sizes / unit))
    answer = solve(program, _COVER_NODES, gap=0)
    if answer.values is not None:
        sites = np.flatnonzero(answer.values[:m] > 0.5)
        if len(sites) < len(best) and sizes[covers[:, sites].any(axis=1)].sum() >= target:
            best = sites.tolist()
    proven = math.ceil(answer.bound - 1e-6) if math.isfinite(answer.bound) else least
    return best, min(max(least, proven), len(best))
