"""Integer programmes for HiGHS: listed sites with capacities or a service level, and covering."""

import math
from dataclasses import replace

import numpy as np

from centroidal.depots.options import MOST_DEPOTS
from centroidal.depots.solvers.capacities.allocator import Allocation, Allocator
from centroidal.depots.solvers.problem import SitingProblem, Solution
from centroidal.depots.solvers.service.aim import Aim, Score, score_of
from centroidal.depots.solvers.service.reach import Reach
from centroidal.depots.solvers.sizes import Sizes
from centroidal.medoids.highs import Program, solve

MOST_EXACT_PAIRS = 10_000  # customers x sites
_MOST_COVER_ENTRIES, _COVER_NODES = 300_000, 300
_NODE_PAIRS, _FEWEST_NODES = 2_000_000, 50  # a node of the solver's tree costs as the pairs do
# The solver's tolerances are absolute, so costs are brought to one size whatever their unit.
_SCALED_COST, _GAP = 1e4, 1e-8


class _SitingProgram(Program):
    """Which sites open, and which serves each customer. New depots must be alike."""

    def __init__(self, problem: SitingProblem, k: int | None) -> None:
        m, n = len(problem.sites), len(problem.points)
        self.problem, self.sizes = problem, Sizes(problem.demand)
        self.everywhere, self.unit = problem.at_sites(np.arange(m)), self.sizes.total / n
        opened, self.serves = np.arange(m), m + np.arange(m * n).reshape(m, n)
        costs = problem.unit_costs(self.everywhere) * problem.demand
        is_whole = problem.has_capacities | (np.arange(m + m * n) < m)
        super().__init__(np.concatenate([problem.fixed_costs, costs.ravel()]), is_whole)
        pinned, serves = opened[: problem.n_pinned], self.serves
        self.add(1, k or 1, k or MOST_DEPOTS, (0, opened, 1))
        self.add(len(pinned), 1, 1, (pinned, pinned, 1))
        self.add(n, 1, 1, (np.arange(n), serves, 1))
        self.room = self.sizes.room(problem.capacities(self.everywhere))
        if problem.has_capacities:
            loads = opened[:, None], serves, self.sizes.values / self.unit
            self.add(m, -np.inf, 0, loads, (opened, opened, -self.room / self.unit))
        self.add(m * n, -np.inf, 0, (serves - m, serves, 1), (serves - m, opened[:, None], -1))

    def minimise(
        self, costs: np.ndarray, known: float, is_reached: bool = True
    ) -> tuple[Solution | None, float]:
        """A plan below `known` if one is found, and a bound. Unless `is_reached`, any plan."""
        scale, m = _SCALED_COST / known, len(self.serves)
        self.costs, n_nodes = costs * scale, _NODE_PAIRS // self.serves.size + _FEWEST_NODES
        answer = solve(self, n_nodes, _GAP, _SCALED_COST * (1 - _GAP) if is_reached else np.inf)
        if answer.values is None:
            return None, answer.bound / scale
        sites = np.flatnonzero(answer.values[:m] > 0.5)
        labels = answer.values[self.serves[sites]].argmax(axis=0).astype(np.int32)
        found = Solution(
            self.problem.at_sites(sites), labels if self.problem.has_capacities else None
        )
        fits = (np.bincount(labels, self.sizes.values, len(sites)) <= self.room[sites]).all()
        return found if fits else None, answer.bound / scale


def is_provable(problem: SitingProblem, most_pairs: int = MOST_EXACT_PAIRS) -> bool:
    pairs = len(problem.points) * len(problem.sites)
    return not problem.free and pairs <= most_pairs and len(problem.new_capacities) == 1


def capacitated_exactly(problem: SitingProblem, plan: Allocation) -> tuple[Allocation, float]:
    """The better of `plan` and the solver's, and a lower bound."""
    program = _SitingProgram(problem, len(plan.placement.sites))
    found, bound = program.minimise(program.costs, plan.cost)
    if found and found.labels is not None:
        plan = Allocator(problem).cheaper(plan, found.placement, found.labels)
    return plan, bound


def serve_exactly(problem: SitingProblem, aim: Aim, plan: Solution) -> Solution:
    """The better of `plan` and the solver's, with the bounds that the solver proves."""
    program = _SitingProgram(
        problem, None if aim.opening_cost is not None else len(plan.placement.sites)
    )
    costs, sizes = program.costs, program.sizes
    beyond = ((problem.distances(program.everywhere) > aim.reach) * sizes.values).ravel()

    def score(each: Solution) -> Score:
        return score_of(problem, aim, each.placement, each.labels)

    def with_better(found: Solution | None) -> Solution:
        is_better = found and score(found) < score(plan)
        return (
            replace(plan, placement=found.placement, labels=found.labels)
            if found and is_better
            else plan
        )

    if aim.share is None and (excess := score(plan).excess):
        found, least = program.minimise(np.concatenate([problem.fixed_costs * 0, beyond]), excess)
        least = min(sizes.at_least(least * (1 - 1e-6) / sizes.per_demand), excess)
        plan = replace(
            with_better(found), most_covered=min(1 - least / sizes.total, plan.most_covered or 1)
        )
    allowed = score(plan).excess if aim.share is None else aim.allowance(sizes)
    far = np.flatnonzero(beyond)
    program.add(
        1,
        -np.inf,
        allowed / program.unit,
        (0, program.serves.ravel()[far], beyond[far] / program.unit),
    )
    excess, cost = score(plan)
    is_reached = aim.share is None or not excess
    found, bound = program.minimise(costs, cost or 1.0, is_reached)
    if bound == np.inf:
        return replace(plan, most_covered=0.0)
    return replace(with_better(found), bound=max(bound, plan.bound or 0.0))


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
