"""Customers to depots within capacities, and the depots after them.

Placements are compared by their split assignment, which is exact and quick. Only one that could
beat the best plan so far is given whole customers.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.solvers.capacities.assignment import (
    Assignment,
    assign_whole,
    cost_of,
    round_off,
)
from centroidal.depots.solvers.capacities.transport import Transport, transport
from centroidal.depots.solvers.descent import relocate
from centroidal.depots.solvers.problem import Placement, Round, SitingProblem
from centroidal.depots.solvers.sizes import Sizes
from centroidal.work import Work

# A descent ends on a round that gains less than this share, or would need over so many such rounds.
_LEAST_GAIN, _MOST_ROUNDS_TO_GOAL = 3e-5, 8
_LEAST_POLISH_GAIN = 1e-5
_POLISH_SITES = 24  # tried for each depot, around its customers' median
_ROUNDING = 1e-7  # a split plan must lie this share below the goal for a whole one to beat it


class Allocation(NamedTuple):
    placement: Placement
    cost: float  # with the fixed costs
    labels: np.ndarray
    prices: np.ndarray


class Allocator:
    def __init__(self, problem: SitingProblem) -> None:
        self.problem, self.sizes = problem, Sizes(problem.demand)

    def room(self, placement: Placement) -> np.ndarray:
        return self.sizes.room(self.problem.capacities(placement))

    def split(self, placement: Placement, prices: np.ndarray) -> Work[Allocation]:
        room = self.room(placement)
        if room.sum() < self.sizes.total:
            return Allocation(placement, np.inf, np.zeros(0, np.int32), prices)
        flow = yield from transport(self.problem.unit_costs(placement), self.sizes, room, prices)
        return Allocation(
            placement, flow.cost + self.problem.fixed_cost(placement), flow.labels, flow.prices
        )

    def descend(self, state: Allocation, rounds: int, goal: float = np.inf) -> Work[Allocation]:
        for _ in range(rounds if state.cost < np.inf else 0):
            placement = relocate(self.problem, state.placement, state.labels)
            if (placement.places == state.placement.places).all():
                break
            moved = yield from self.split(placement, state.prices)
            gain = state.cost - moved.cost
            state = moved if gain > 0 else state
            if gain < _LEAST_GAIN * state.cost or state.cost - goal > _MOST_ROUNDS_TO_GOAL * gain:
                break
            yield Round(state.placement.places, state.cost, "capacity")
        return state

    def whole(
        self, state: Allocation, turns: int, goal: float | None = None
    ) -> Work[Allocation | None]:
        """Whole customers for a split state. With no `goal` to beat, failure is an error."""
        fixed, table = (
            self.problem.fixed_cost(state.placement),
            self.problem.unit_costs(state.placement),
        )
        given = table, self.sizes, self.room(state.placement)
        flow = Transport(state.cost - fixed, state.labels, state.prices)
        found: Assignment | None
        if goal is None:
            found = yield from assign_whole(*given, flow, turns)
        elif state.cost < goal * (1 - _ROUNDING):
            found = yield from round_off(*given, flow, turns, goal * (1 - 1e-9) - fixed)
        else:
            found = None
        return state._replace(cost=found.cost + fixed, labels=found.labels) if found else None

    def cheaper(self, plan: Allocation, placement: Placement, labels: np.ndarray) -> Allocation:
        """`plan`, unless these depots and labels cost less."""
        cost = cost_of(labels, self.problem.unit_costs(placement), self.sizes)
        cost += self.problem.fixed_cost(placement)
        return Allocation(placement, cost, labels, plan.prices) if cost < plan.cost else plan

    def polish(self, plan: Allocation, rounds: int, turns: int) -> Work[Allocation]:
        for _ in range(rounds):
            before = plan.cost
            placement = relocate(self.problem, plan.placement, plan.labels, _POLISH_SITES)
            plan = self.cheaper(plan, placement, plan.labels)
            split = yield from self.split(plan.placement, plan.prices)
            plan = (yield from self.whole(split, turns, plan.cost)) or plan
            if plan.cost >= before * (1 - _LEAST_POLISH_GAIN):
                break
        return plan
