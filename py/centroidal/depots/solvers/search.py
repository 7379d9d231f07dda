"""Chooses the searches that a problem needs, and puts their answers together."""

import numpy as np

from centroidal.depots.options import MOST_DEPOTS, MOST_PAIRS, Rules
from centroidal.depots.solvers.capacities.bound import bound_with_capacities
from centroidal.depots.solvers.capacities.packing import check_room
from centroidal.depots.solvers.capacities.search import respect_capacities
from centroidal.depots.solvers.exact import MOST_EXACT_PAIRS, capacitated_exactly, is_provable
from centroidal.depots.solvers.free import place_freely
from centroidal.depots.solvers.listed import choose_sites
from centroidal.depots.solvers.problem import (
    Placement,
    SitingProblem,
    Solution,
)
from centroidal.depots.solvers.sizes import Sizes
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work


def fits(problem: SitingProblem, placement: Placement, labels: np.ndarray) -> bool:
    """Whether `labels` overload no depot. If they do, the search that follows must be in bounds."""
    k, n = len(placement.sites), len(labels)
    if not problem.has_capacities:
        return True
    sizes = Sizes(problem.demand)
    if (np.bincount(labels, sizes.values, k) <= sizes.room(problem.capacities(placement))).all():
        return True
    check_pairs(n, k)
    return False


def check_pairs(n: int, k: int) -> None:
    if k * n > MOST_PAIRS:
        raise InputError(
            f"{n:,} customers and {k:,} depots with capacities are past the limit of "
            f"{MOST_PAIRS:,} pairs. Merge nearby customers, or plan region by region."
        )


def check_count(problem: SitingProblem, k: int) -> None:
    """Refuse at once where k depots cannot hold the demand, whichever they are."""
    if problem.has_capacities and np.isnan(problem.site_capacities[problem.n_pinned :]).all():
        sizes, anywhere = Sizes(problem.demand), problem.at_places(np.zeros((k, 3)))
        check_room(problem.demand, sizes, problem.capacities(anywhere))


def search(problem: SitingProblem, k: int, rules: Rules) -> Work[Solution]:
    rng, exact = np.random.default_rng(rules.seed), rules.method == "exact"
    check_count(problem, k)
    bound = None
    if problem.free:
        placement = yield from place_freely(problem, k, rng)
    else:
        placement, bound = yield from choose_sites(problem, k, rules)
    if not problem.has_capacities or fits(problem, placement, problem.nearest(placement).labels):
        return Solution(placement, None, bound)
    # Capacities only rule plans out, so the bound without them still holds.
    plan = yield from respect_capacities(problem, placement, rng)
    if bound is not None:
        bound = max(bound, (yield from bound_with_capacities(problem, plan)))
    warnings: tuple[str, ...] = ()
    if exact and is_provable(problem) and plan.cost > 0:
        yield Progress("Proving the plan with HiGHS")
        plan, proved = capacitated_exactly(problem, plan)
        bound = max(bound or 0.0, proved)
    elif exact:
        warnings = (
            f"With capacities, a proof is tried for up to {MOST_EXACT_PAIRS:,} pairs of a customer "
            "and a site, and for one capacity of new depots. This is the best plan found.",
        )
    return Solution(plan.placement, plan.labels, bound, warnings=warnings)


def least_count(problem: SitingProblem) -> int:
    """The fewest depots whose capacities add up to the demand, or the most that there can be."""
    first = problem.n_pinned
    others = problem.most_capacities[first:]
    if problem.free:
        others = np.full(MOST_DEPOTS - first, problem.new_capacities.max())
    room = np.cumsum(np.concatenate([problem.site_capacities[:first], np.sort(others)[::-1]]))
    enough = int(np.searchsorted(room, problem.demand.sum() * (1 - 1e-10))) + 1
    return max(first, min(enough, most_count(problem)))


def most_count(problem: SitingProblem) -> int:
    places = problem.n_pinned + len(problem.points) if problem.free else len(problem.sites)
    return min(places, MOST_DEPOTS)
