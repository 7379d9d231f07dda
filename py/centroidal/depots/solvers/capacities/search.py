"""Depots with capacities, at free or listed sites.

Layouts are compared by their split assignment, which is exact and quick. Only one that could beat
the best plan so far is given whole customers.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.solvers.capacities.annealing import regroup
from centroidal.depots.solvers.capacities.assignment import (
    Assignment,
    assign_whole,
    cost_of,
    round_off,
)
from centroidal.depots.solvers.capacities.packing import check_room
from centroidal.depots.solvers.capacities.transport import Sizes, Transport, transport
from centroidal.depots.solvers.coreset import summarise
from centroidal.depots.solvers.descent import Descent, converge, relocate
from centroidal.depots.solvers.problem import Layout, Problem, Round, draw_rows
from centroidal.work import Progress, Work, finish


class State(NamedTuple):
    layout: Layout
    cost: float  # with the fixed costs
    labels: np.ndarray
    prices: np.ndarray


class _Search:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.sizes = problem, Sizes(problem.demand)

    def room(self, layout: Layout) -> np.ndarray:
        return self.sizes.room(self.problem.capacities(layout))

    def split(self, layout: Layout, prices: np.ndarray) -> Work[State]:
        room = self.room(layout)
        if room.sum() < self.sizes.total:
            return State(layout, np.inf, np.zeros(0, np.int32), prices)
        flow = yield from transport(self.problem.unit_costs(layout), self.sizes, room, prices)
        return State(layout, flow.cost + self.problem.fixed_cost(layout), flow.labels, flow.prices)

    def descend(self, state: State, rounds: int, goal: float = np.inf) -> Work[State]:
        for _ in range(rounds if state.cost < np.inf else 0):
            layout = relocate(self.problem, state.layout, state.labels)
            if (layout.places == state.layout.places).all():
                break
            moved = yield from self.split(layout, state.prices)
            gain = state.cost - moved.cost
            state = moved if gain > 0 else state
            if gain < 3e-5 * state.cost or state.cost - goal > 8 * gain:
                break
            yield Round(state.layout.places, state.cost, "capacity")
        return state

    def whole(self, state: State, turns: int, goal: float | None = None) -> Work[State | None]:
        """Whole customers for a split state. With no `goal` to beat, failure is an error."""
        fixed, table = self.problem.fixed_cost(state.layout), self.problem.unit_costs(state.layout)
        given = table, self.sizes, self.room(state.layout)
        flow = Transport(state.cost - fixed, state.labels, state.prices)
        found: Assignment | None
        if goal is None:
            found = yield from assign_whole(*given, flow, turns)
        elif state.cost < goal * (1 - 1e-7):
            found = yield from round_off(*given, flow, turns, goal * (1 - 1e-9) - fixed)
        else:
            found = None
        return state._replace(cost=found.cost + fixed, labels=found.labels) if found else None

    def cheaper(self, plan: State, layout: Layout, labels: np.ndarray) -> State:
        """`plan`, unless these depots and labels cost less."""
        cost = cost_of(labels, self.problem.unit_costs(layout), self.sizes)
        cost += self.problem.fixed_cost(layout)
        return State(layout, cost, labels, plan.prices) if cost < plan.cost else plan

    def polish(self, plan: State, rounds: int, turns: int) -> Work[State]:
        for _ in range(rounds):
            before = plan.cost
            layout = relocate(self.problem, plan.layout, plan.labels, 24)
            plan = self.cheaper(plan, layout, plan.labels)
            split = yield from self.split(plan.layout, plan.prices)
            plan = (yield from self.whole(split, turns, plan.cost)) or plan
            if plan.cost >= before * (1 - 1e-5):
                break
        return plan


def respect_capacities(
    problem: Problem, start: Layout, rng: np.random.Generator, effort: float = 1
) -> Work[State]:
    """The best plan found from `start`, in which no customer is split and no depot overloaded."""
    k, full = len(start.sites), _Search(problem)
    roomiest = _roomiest(problem, start)
    check_room(problem.demand, full.sizes, problem.capacities(roomiest))
    if full.room(start).sum() < full.sizes.total:
        start = roomiest
    rough = _Search((yield from summarise(problem, min(max(600, 40 * k), 4000))))
    state = yield from rough.split(start, np.zeros(k))
    if rough.problem is not problem and state.cost < np.inf:
        state = yield from rough.descend(state, 40)
        state = yield from _explore(rough, state, None, rng, effort)
    state = yield from full.split(state.layout, state.prices)
    state = yield from full.descend(state, min(40, max(2, 5_000_000 // (k * len(problem.points)))))
    plan = yield from _first_plan(full, state, roomiest)
    if rough.problem is problem:
        plan = yield from _explore(full, state, plan, rng, effort)
        is_lumpy = plan.cost > 1.02 * state.cost and effort == 1
        layout, labels = yield from regroup(
            problem, plan.layout, plan.labels, rng, 1 + 9 * is_lumpy
        )
        plan = full.cheaper(plan, layout, labels)
    plan = yield from full.polish(plan, 4 if len(problem.points) < 50_000 else 0, 1500)
    if problem.free and k > problem.n_pinned:
        descent = yield from converge(Descent(problem, plan.layout.places, plan.labels))
        plan = full.cheaper(plan, problem.at_places(descent.places), plan.labels)
    return plan


def assign_to(problem: Problem, layout: Layout) -> Work[np.ndarray]:
    """Labels within the capacities of depots that do not move."""
    full, k = _Search(problem), len(layout.sites)
    check_room(problem.demand, full.sizes, problem.capacities(layout))
    prices = np.zeros(k)
    if len(problem.points) > 20_000:
        rough = _Search((yield from summarise(problem, 2000)))
        prices = (yield from rough.split(layout, prices)).prices
    plan = yield from full.whole((yield from full.split(layout, prices)), 600)
    assert plan is not None
    return plan.labels


def _roomiest(problem: Problem, start: Layout) -> Layout:
    """The layout with the largest capacities. What does not fit there fits nowhere."""
    first, k = problem.n_pinned, len(start.sites)
    own = problem.site_capacities[first:]
    if problem.free or np.isnan(own).all():
        return start
    own = np.where(np.isnan(own), problem.new_capacities.max(), own)
    largest = first + np.argsort(-own, kind="stable")[: k - first]
    return problem.at_sites(np.concatenate([np.arange(first), largest]))


def _first_plan(search: _Search, state: State, roomiest: Layout) -> Work[State]:
    problem = search.problem
    if (problem.capacities(state.layout) != problem.capacities(roomiest)).any():
        # A failure here would prove nothing about other sites.
        plan = yield from search.whole(state, 1500, np.inf)
        if plan is not None:
            return plan
        state = yield from search.split(roomiest, state.prices)
    plan = yield from search.whole(state, 1500)
    assert plan is not None
    return plan


def _explore(
    search: _Search, state: State, plan: State | None, rng: np.random.Generator, effort: float
) -> Work[State]:
    """A walk over layouts. Returns the best whole plan if given one, or else the best split."""
    problem, best = search.problem, plan or state
    k, n = len(state.layout.sites), len(problem.points)
    movable = k - problem.n_pinned
    trials = int(effort * min(150 * movable, 1_500_000 // (n * k + 1200), 700))
    roundings, seen = max(trials // 2, 30), set[str]()
    for trial in range(trials if best.cost > 0 else 0):
        yield Progress("Trying other places within the capacities", trial / trials)
        jumped = finish(search.split(_jump(problem, state, rng), state.prices))
        # A little worse is accepted early on, and so is any layout that may still hide a plan.
        goal = max(state.cost * (1 + 0.02 * rng.random() * (1 - trial / trials)), best.cost)
        settled = finish(search.descend(jumped, 30, goal))
        before = best
        if plan is None:
            best = min(best, settled, key=lambda one: one.cost)
        for option in (settled, jumped) if plan else ():
            key = f"{option.cost:.9e}" if not problem.free else f"{option.cost:.3e}"
            if option.cost < best.cost and key not in seen and len(seen) < roundings:
                seen.add(key)
                margin = 1.01 if problem.free or option is jumped else 1.005
                if found := finish(search.whole(option, 120, best.cost * margin)):
                    found = finish(search.polish(found, 2, 120))
                    best = found if found.cost < best.cost else best
        if best.cost < before.cost * (1 - 1e-4):
            yield Round(best.layout.places, best.cost, "capacity")
        if settled.cost < goal:
            state = settled
    return best


def _jump(problem: Problem, state: State, rng: np.random.Generator) -> Layout:
    """One depot goes to a customer or a site, or two of different capacity change places."""
    places, sites = state.layout.places.copy(), state.layout.sites.copy()
    depot, other = rng.integers(problem.n_pinned, len(sites), size=2)
    chance = rng.random()
    if chance < 0.25 and len(problem.new_capacities) > 1:
        order = np.arange(len(sites))
        order[[depot, other]] = other, depot
        return Layout(places[order], sites[order])
    row = draw_rows(problem.demand, 1, rng)[0]
    if chance > 0.6 and state.labels[row] >= problem.n_pinned:
        depot = state.labels[row]
    places[depot] = problem.points[row]
    if problem.free:
        return Layout(places, sites)
    if problem.matrix is None and chance % 0.1 < 0.07:
        near = nearest_sites(places[[depot]], problem.sites, len(sites) + 1)[0]
    else:
        near = rng.integers(len(problem.sites), size=len(sites) + 1)
    sites[depot] = next((site for site in near if site not in sites), sites[depot])
    return problem.at_sites(sites)
