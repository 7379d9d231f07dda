"""A few large customers in nearly full depots.

There, what fits decides more than what is near, and the split assignment is a poor guide. So the
groups themselves are searched, and each depot follows its group.
"""

import numpy as np

from centroidal.depots.kernels.partitions import Regrouping, Terms, anneal
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.depots.solvers.sizes import Sizes
from centroidal.work import Progress, Work

_MOST_CUSTOMERS, _MOST_PAIRS, _EFFORT = 120, 30_000, 150_000_000
_COOLINGS, _STAGES, _COOLING_RATE = 8, 16, 0.87
_TRIALS_A_PAIR, _TRIAL_OVERHEAD = 6000, 20  # a trial looks at every site, and so many more


def regroup(
    problem: SitingProblem,
    placement: Placement,
    labels: np.ndarray,
    rng: np.random.Generator,
    effort: int,
) -> Work[tuple[Placement, np.ndarray]]:
    """Groups that fit and cost no more than the given ones. Free depots choose among customers."""
    n, k = len(labels), len(placement.sites)
    sites: np.ndarray
    if problem.free:
        options = problem.at_places(np.concatenate([placement.places, problem.points]))
        sites, fixed = np.arange(k), np.zeros(k + n)
    else:
        options = problem.at_sites(np.arange(len(problem.sites)))
        sites, fixed = placement.sites, problem.fixed_costs
    m = len(options.sites)
    if n > _MOST_CUSTOMERS or n * m > _MOST_PAIRS:
        return placement, labels

    sizes, costs = Sizes(problem.demand), problem.unit_costs(options) * problem.demand
    own = np.full(m, np.nan) if problem.free else problem.site_capacities
    usual = problem.capacities(problem.at_places(placement.places))
    room = sizes.room(np.where(np.isnan(own), usual[:, None], own))
    terms = Terms(np.ascontiguousarray(costs.T), sizes.values, room, problem.n_pinned)
    typical = float(costs[sites[labels], np.arange(n)].mean())
    best, scores = np.concatenate([labels, sites]).astype(np.int32), np.array([np.inf, 0.0])
    trials = (
        effort
        * min(_EFFORT // (m + _TRIAL_OVERHEAD), _TRIALS_A_PAIR * n * k)
        // (_COOLINGS * _STAGES)
    )
    for cooling in range(_COOLINGS if typical else 0):
        labels, sites = best[:n].copy(), best[n:].copy()
        sums = fixed + [costs[:, labels == j].sum(axis=1) for j in range(k)]
        barred = np.where(np.isin(np.arange(m), sites), np.inf, 0.0)
        groups = Regrouping(
            labels, sites, sums, np.bincount(labels, sizes.values, k), barred, best, scores
        )
        # Every other cooling starts half as hot, and so stays near the best groups so far.
        temperature, scores[1] = typical / (1 + cooling % 2), typical * n / sizes.total
        for _ in range(_STAGES):
            anneal(terms, groups, rng.integers(1 << 60, size=trials, dtype=np.int64), temperature)
            temperature *= _COOLING_RATE
            yield Progress("Regrouping the customers", cooling / _COOLINGS)
    found = Placement(*(values[best[n:]] for values in options))
    return problem.at_places(found.places) if problem.free else found, best[:n].copy()
