"""Moves each depot to the best place for the customers that it has."""

import numpy as np

from centroidal.depots.descent import Descent
from centroidal.depots.geometry import nearest_sites
from centroidal.depots.problem import Layout, Problem
from centroidal.kernels.siting import shortlist_costs


def relocate(problem: Problem, layout: Layout, labels: np.ndarray, width: int = 8) -> Layout:
    """Among listed sites, the `width` nearest to each median are compared with the present one."""
    k, first = len(layout.sites), problem.n_pinned
    if problem.matrix is None:
        medians = Descent(problem, layout.places, labels).run(3).places
        if problem.free:
            return Layout(medians, layout.sites)
        near = nearest_sites(medians, problem.sites, width)
        options = np.column_stack([layout.sites, near]).astype(np.int32)
        costs = problem.fixed_costs[options]
        shortlist_costs(problem.customers, labels, problem.sites, options, costs)
    else:
        options = np.broadcast_to(np.arange(len(problem.sites)), (k, len(problem.sites)))
        costs = problem.fixed_costs + [_matrix_costs(problem, labels == j) for j in range(k)]
    loads = np.bincount(labels, problem.demand, k)
    needed = np.minimum(loads, problem.capacities(layout))
    costs[problem.site_capacities[options] < needed[:, None]] = np.inf
    sites = layout.sites.tolist()
    ranked = np.take_along_axis(options, np.argsort(costs, axis=1, kind="stable"), axis=1)
    for j in range(first, k):
        sites[j] = next(
            site for site in ranked[j].tolist() if site == sites[j] or site not in sites
        )
    return problem.at_sites(np.array(sites))


def _matrix_costs(problem: Problem, members: np.ndarray) -> np.ndarray:
    assert problem.matrix is not None
    table = problem.matrix[:, members]
    return ((table * table if problem.squared else table) * problem.demand[members]).sum(axis=1)
