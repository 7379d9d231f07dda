"""Depots with capacities, at free or listed sites."""

import numpy as np

from centroidal.depots.solvers.capacities.allocator import Allocation, Allocator
from centroidal.depots.solvers.capacities.annealing import regroup
from centroidal.depots.solvers.capacities.packing import check_room
from centroidal.depots.solvers.capacities.walk import walk
from centroidal.depots.solvers.coreset import coreset_of
from centroidal.depots.solvers.descent import Descent, converge
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.work import Work

# Past this many customers, placements are compared on a coreset of them.
_SMALLEST_CORESET, _CORESET_A_DEPOT, _LARGEST_CORESET = 600, 40, 4000
_MOST_ROUNDS, _DESCENT_PAIRS = 40, 5_000_000  # a descent gets as many rounds as these pairs allow
_TURNS, _TURNS_IN_PLACE = 1500, 600  # of the search for whole customers
_POLISHES, _MOST_POLISHED = 4, 50_000  # with more customers, a few split ones make no odds
# Whole customers that cost this many times the split ones are large, and regrouping pays.
_LUMPY, _LUMPY_EFFORT = 1.02, 10
_PRICED_FROM, _PRICING_CORESET = 20_000, 2000  # customers; good prices shorten the transport


def respect_capacities(
    problem: SitingProblem, start: Placement, rng: np.random.Generator, effort: float = 1
) -> Work[Allocation]:
    """The best plan found from `start`, in which no customer is split and no depot overloaded."""
    k, full = len(start.sites), Allocator(problem)
    roomiest = _roomiest(problem, start)
    check_room(problem.demand, full.sizes, problem.capacities(roomiest))
    if full.room(start).sum() < full.sizes.total:
        start = roomiest
    rough = Allocator(
        (
            yield from coreset_of(
                problem, min(max(_SMALLEST_CORESET, _CORESET_A_DEPOT * k), _LARGEST_CORESET)
            )
        )
    )
    state = yield from rough.split(start, np.zeros(k))
    if rough.problem is not problem and state.cost < np.inf:
        state = yield from rough.descend(state, _MOST_ROUNDS)
        state = yield from walk(rough, state, None, rng, effort)
    state = yield from full.split(state.placement, state.prices)
    state = yield from full.descend(
        state, min(_MOST_ROUNDS, max(2, _DESCENT_PAIRS // (k * len(problem.points))))
    )
    plan = yield from _first_plan(full, state, roomiest)
    if rough.problem is problem:
        plan = yield from walk(full, state, plan, rng, effort)
        is_lumpy = plan.cost > _LUMPY * state.cost and effort == 1
        placement, labels = yield from regroup(
            problem, plan.placement, plan.labels, rng, _LUMPY_EFFORT if is_lumpy else 1
        )
        plan = full.cheaper(plan, placement, labels)
    plan = yield from full.polish(
        plan, _POLISHES if len(problem.points) < _MOST_POLISHED else 0, _TURNS
    )
    if problem.free and k > problem.n_pinned:
        descent = yield from converge(Descent(problem, plan.placement.places, plan.labels))
        plan = full.cheaper(plan, problem.at_places(descent.places), plan.labels)
    return plan


def assign_to(problem: SitingProblem, placement: Placement) -> Work[np.ndarray]:
    """Labels within the capacities of depots that do not move."""
    full, k = Allocator(problem), len(placement.sites)
    check_room(problem.demand, full.sizes, problem.capacities(placement))
    prices = np.zeros(k)
    if len(problem.points) > _PRICED_FROM:
        rough = Allocator((yield from coreset_of(problem, _PRICING_CORESET)))
        prices = (yield from rough.split(placement, prices)).prices
    plan = yield from full.whole((yield from full.split(placement, prices)), _TURNS_IN_PLACE)
    assert plan is not None
    return plan.labels


def _roomiest(problem: SitingProblem, start: Placement) -> Placement:
    """The placement with the largest capacities. What does not fit there fits nowhere."""
    first, k = problem.n_pinned, len(start.sites)
    own = problem.site_capacities[first:]
    if problem.free or np.isnan(own).all():
        return start
    largest = first + np.argsort(-problem.most_capacities[first:], kind="stable")[: k - first]
    return problem.at_sites(np.concatenate([np.arange(first), largest]))


def _first_plan(search: Allocator, state: Allocation, roomiest: Placement) -> Work[Allocation]:
    problem = search.problem
    if (problem.capacities(state.placement) != problem.capacities(roomiest)).any():
        # A failure here would prove nothing about other sites.
        plan = yield from search.whole(state, _TURNS, np.inf)
        if plan is not None:
            return plan
        state = yield from search.split(roomiest, state.prices)
    plan = yield from search.whole(state, _TURNS)
    assert plan is not None
    return plan
