"""Depots at listed sites and without capacities: the p-median problem, which `medoids` solves."""

import numpy as np

from centroidal.depots.options import Rules
from centroidal.depots.solvers.problem import Placement, Round, SitingProblem
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import Move, Problem
from centroidal.support.kernels import portable
from centroidal.work import Progress, Work, relaying


def choose_sites(
    problem: SitingProblem, k: int, rules: Rules, held: np.ndarray | None = None
) -> Work[tuple[Placement, float | None]]:
    """A placement and a bound on its cost. The sites in `held` stay open, as if pinned."""
    held = np.arange(problem.n_pinned) if held is None else held
    if problem.matrix is not None:
        customers, candidates, metric = problem.matrix.T, None, "precomputed"
    elif problem.space.sphere:
        customers = np.column_stack(portable.coordinates(problem.points))
        candidates, metric = np.column_stack(portable.coordinates(problem.sites)), "haversine"
    else:
        customers, candidates, metric = problem.points[:, :2], problem.sites[:, :2], "euclidean"
    # What every site costs alike would only blur the search's sense of a small gain.
    shared = float(problem.fixed_costs.min())
    medians = Problem(
        customers,
        k,
        metric=metric,
        weights=problem.demand,
        candidates=candidates,
        squared=problem.squared,
        pinned=held,
        fixed_costs=problem.fixed_costs - shared,
    )
    method = "exact" if rules.method == "exact" else "fasterpam"
    work = fit_medoids(medians, method=method, bound=rules.bound, seed=rules.seed, watch=True)

    def ordered(sites: np.ndarray) -> np.ndarray:
        return np.concatenate([held, sites[~np.isin(sites, held)]])

    def as_round(step: Move | Progress) -> Round | Progress:
        if isinstance(step, Progress):
            return step
        return Round(problem.sites[ordered(step.moved)], step.cost + k * shared, "swap")

    plan = yield from relaying(work, as_round)
    bound = None if plan.lower_bound is None else plan.lower_bound + k * shared
    return problem.at_sites(ordered(plan.sites)), bound
