"""A service level without capacities: swaps among all the sites, or else ever finer choices."""

from dataclasses import replace

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.solvers.coreset import coreset_of
from centroidal.depots.solvers.problem import FREE, Placement, SitingProblem, Solution
from centroidal.depots.solvers.service.aim import Aim, Score, score_of
from centroidal.depots.solvers.service.bound import Relaxed, least_beyond, least_cost
from centroidal.depots.solvers.service.reach import some_options
from centroidal.depots.solvers.service.shortening import shorten
from centroidal.depots.solvers.service.swaps import SwapSearch
from centroidal.work import Work

# All in pairs of a site and a customer.
_WHOLE_PAIRS, _BOUND_PAIRS, _ROUND_PAIRS = 2_500_000, 40_000_000, 4_000_000
_BUDGET, _ROUND_BUDGET = 300_000_000, 25_000_000
_CORESET, _CORESET_A_DEPOT, _OPTIONS, _OPTIONS_A_DEPOT = 1000, 30, 600, 8
_FEWEST_AROUND, _MOST_AROUND = 3, 60  # places for each depot, in one round
_FIRST_SPAN, _SHRINKAGE, _ROUNDS = 0.5, 0.6, 10  # the span is a share of the reach
_LOOSE = 1.02
_PASSES_A_DEPOT, _NARROWER = 3, 2  # a pool pays if it is so many times smaller


def serve(
    problem: SitingProblem,
    aim: Aim,
    starts: list[Placement],
    proves: bool,
    rng: np.random.Generator,
) -> Work[Solution]:
    """The best plan found from `starts`, which may fall short of the aim."""
    pairs = len(problem.sites) * len(problem.points)
    if not problem.free and (problem.matrix is not None or pairs <= _WHOLE_PAIRS):
        return (yield from _among_all(problem, aim, starts, rng))
    k = len(starts[0].sites)
    rough = yield from coreset_of(problem, _CORESET + _CORESET_A_DEPOT * k)
    spread = some_options(rough, aim.reach, _OPTIONS + _OPTIONS_A_DEPOT * k)
    search, rows = _with_starts(rough, aim, starts, spread)
    found = search.placement((yield from search.run(rows, rng, _BUDGET)).sites)
    placement = yield from _refine(problem, aim, found, rng)
    start = min(starts, key=lambda each: score_of(problem, aim, each))
    if score_of(problem, aim, start) < score_of(problem, aim, placement):
        placement = yield from _refine(problem, aim, start, rng)
    if problem.free:
        beyond = problem.demand[problem.nearest(placement).distances > aim.reach].sum()
        share = min(aim.share or 1.0, 1 - float(beyond / problem.demand.sum()))
        shorter = yield from shorten(problem, placement, share, aim.reach)
        return Solution(min(shorter, placement, key=lambda each: score_of(problem, aim, each)))
    if not proves or pairs > _BOUND_PAIRS:
        return Solution(placement)
    search = SwapSearch(problem, aim, problem.at_sites(np.arange(len(problem.sites))))
    return (yield from _bounded(search, placement.sites))[0]


def _among_all(
    problem: SitingProblem, aim: Aim, starts: list[Placement], rng: np.random.Generator
) -> Work[Solution]:
    """The relaxation points to promising sites, and its bound ends the search once it is met."""
    search = SwapSearch(problem, aim, problem.at_sites(np.arange(len(problem.sites))))
    descents = max(_BUDGET / 10, _PASSES_A_DEPOT * len(starts[0].sites) * search.table.size)
    plan = yield from search.run([start.sites for start in starts], rng, descents, kicks=False)
    solution, relaxed = yield from _bounded(search, plan.sites)
    narrow, rows, floor = search, [plan.sites], solution.bound and Score(0, solution.bound)
    if relaxed:
        narrow = SwapSearch(problem, aim, problem.at_sites(relaxed.pool))
        rows = [np.searchsorted(relaxed.pool, sites) for sites in (plan.sites, *relaxed.starts)]
    if len(narrow.table) * _NARROWER > len(search.table):
        narrow, rows = search, [narrow.options.sites[own] for own in rows]
    found = yield from narrow.run(rows, rng, narrow.effort + _BUDGET, floor or None)
    # Where the bound is loose, the relaxation may have missed the best sites too.
    kicks = narrow is not search and found.score.cost > _LOOSE * (solution.bound or np.inf)
    budget = search.effort + max(descents, kicks * _BUDGET / 2)
    better = yield from search.run([narrow.options.sites[found.sites]], rng, budget, kicks=kicks)
    if aim.share is not None and plan.score.excess and not better.score.excess:
        return (yield from _among_all(problem, aim, [search.placement(better.sites)], rng))
    return replace(solution, placement=search.placement(better.sites))


def _bounded(search: SwapSearch, sites: np.ndarray) -> Work[tuple[Solution, Relaxed | None]]:
    plan, solution = search.state(sites), Solution(search.placement(sites))
    if search.aim.share is not None and not plan.score.excess:
        relaxed = yield from least_cost(search, plan)
        return replace(solution, bound=relaxed.value), relaxed
    if search.aim.opening_cost is not None:
        return solution, None
    relaxed = yield from least_beyond(search, plan)
    beyond = search.sizes.at_least(relaxed.value)
    return replace(solution, most_covered=1 - beyond / search.sizes.total), relaxed


def _with_starts(
    problem: SitingProblem, aim: Aim, starts: list[Placement], more: Placement
) -> tuple[SwapSearch, list[np.ndarray]]:
    """A search among `more` and the places of `starts`, and the starts as its rows."""
    first = problem.n_pinned
    if not problem.free:
        sites = np.unique(np.concatenate([more.sites, *(start.sites for start in starts)]))
        rows = [np.searchsorted(sites, start.sites) for start in starts]
        return SwapSearch(problem, aim, problem.at_sites(sites)), rows
    own = [start.places[first:] for start in starts]
    places = np.concatenate([problem.sites[:first], *own, more.places[more.sites == FREE]])
    ends = first + np.cumsum([len(each) for each in own])
    rows = [np.r_[:first, end - len(each) : end] for each, end in zip(own, ends, strict=True)]
    return SwapSearch(problem, aim, problem.at_places(places)), rows


def _refine(
    problem: SitingProblem, aim: Aim, placement: Placement, rng: np.random.Generator
) -> Work[Placement]:
    """On all customers, each depot may go to places around it, which draw closer each round."""
    n, first, span = (
        len(problem.points),
        problem.n_pinned,
        _FIRST_SPAN * min(aim.reach, _extent(problem)),
    )
    for _ in range(_ROUNDS):
        if not len(movable := placement.places[first:]):
            break
        count = min(max(_ROUND_PAIRS // (n * len(movable)), _FEWEST_AROUND), _MOST_AROUND)
        offsets = (2 * rng.random((count * len(movable), 3)) - 1) * (
            span,
            span,
            span * problem.space.sphere,
        )
        places = problem.space.project(np.repeat(movable, count, axis=0) + offsets)
        around = Placement(places, np.full(len(places), FREE))
        if not problem.free:
            around = problem.at_sites(nearest_sites(places, problem.sites, 1 + count // 20).ravel())
        search, rows = _with_starts(problem, aim, [placement], around)
        budget = max(_ROUND_BUDGET, _PASSES_A_DEPOT * search.table.size)
        placement = search.placement((yield from search.run(rows, rng, budget, kicks=False)).sites)
        span *= _SHRINKAGE
    return placement


def _extent(problem: SitingProblem) -> float:
    return float(np.ptp(problem.points, axis=0).max())
