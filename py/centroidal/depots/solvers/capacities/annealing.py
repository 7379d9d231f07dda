"""A few large customers in nearly full depots.

There, what fits decides more than what is near, and the split assignment is a poor guide. So the
groups themselves are searched, and each depot follows its group.
"""

import numpy as np

from centroidal.depots.kernels.partitions import Groups, Terms, anneal
from centroidal.depots.solvers.capacities.transport import Sizes
from centroidal.depots.solvers.problem import Layout, Problem
from centroidal.work import Progress, Work

_MOST_CUSTOMERS, _MOST_PAIRS, _EFFORT = 120, 30_000, 150_000_000
_COOLINGS, _STAGES = 8, 16


def regroup(
    problem: Problem, layout: Layout, labels: np.ndarray, rng: np.random.Generator, effort: int
) -> Work[tuple[Layout, np.ndarray]]:
    """Groups that fit and cost no more than the given ones. Free depots choose among customers."""
    n, k = len(labels), len(layout.sites)
    sites: np.ndarray
    if problem.free:
        options = problem.at_places(np.concatenate([layout.places, problem.points]))
        sites, fixed = np.arange(k), np.zeros(k + n)
    else:
        options = problem.at_sites(np.arange(len(problem.sites)))
        sites, fixed = layout.sites, problem.fixed_costs
    m = len(options.sites)
    if n > _MOST_CUSTOMERS or n * m > _MOST_PAIRS:
        return layout, labels

    sizes, costs = Sizes(problem.demand), problem.unit_costs(options) * problem.demand
    own = np.full(m, np.nan) if problem.free else problem.site_capacities
    usual = problem.capacities(problem.at_places(layout.places))
    room = sizes.room(np.where(np.isnan(own), usual[:, None], own))
    terms = Terms(np.ascontiguousarray(costs.T), sizes.values, room, problem.n_pinned)
    typical = float(costs[sites[labels], np.arange(n)].mean())
    best, scores = np.concatenate([labels, sites]).astype(np.int32), np.array([np.inf, 0.0])
    trials = effort * min(_EFFORT // (m + 20), 6000 * n * k) // (_COOLINGS * _STAGES)
    for cooling in range(_COOLINGS if typical else 0):
        labels, sites = best[:n].copy(), best[n:].copy()
        sums = fixed + [costs[:, labels == j].sum(axis=1) for j in range(k)]
        barred = np.where(np.isin(np.arange(m), sites), np.inf, 0.0)
        groups = Groups(
            labels, sites, sums, np.bincount(labels, sizes.values, k), barred, best, scores
        )
        temperature, scores[1] = typical / (1 + cooling % 2), typical * n / sizes.total
        for _ in range(_STAGES):
            anneal(terms, groups, rng.integers(1 << 60, size=trials, dtype=np.int64), temperature)
            temperature *= 0.87
            yield Progress("Regrouping the customers", cooling / _COOLINGS)
    found = Layout(*(values[best[n:]] for values in options))
    return problem.at_places(found.places) if problem.free else found, best[:n].copy()
