"""Chooses the searches that a problem needs, and puts their answers together."""

from dataclasses import dataclass, replace

import numpy as np

from centroidal.depots.options import MOST_DEPOTS, MOST_PAIRS, Rules
from centroidal.depots.solvers.capacities.bound import bound_with_capacities
from centroidal.depots.solvers.capacities.packing import check_room
from centroidal.depots.solvers.capacities.search import respect_capacities
from centroidal.depots.solvers.capacities.transport import Sizes
from centroidal.depots.solvers.coverage import fewest_depots, reached_share, shorten
from centroidal.depots.solvers.exact import MOST_EXACT_PAIRS, capacitated_exactly
from centroidal.depots.solvers.free import place_freely
from centroidal.depots.solvers.listed import choose_sites
from centroidal.depots.solvers.problem import ImpossiblePlan, Placement, PlanNotFound, SitingProblem
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

# Covering within capacities tries up to so many numbers of depots, each with this share of the
# usual search.
_MOST_COUNTS, _BRIEF = 25, 0.5


@dataclass(frozen=True)
class Solution:
    placement: Placement
    labels: np.ndarray | None = None  # None: the nearest depot serves
    bound: float | None = None  # on the cost, fixed costs included
    fewest: int | None = None  # no fewer depots meet the coverage
    warnings: tuple[str, ...] = ()


def fits(problem: SitingProblem, placement: Placement, labels: np.ndarray) -> bool:
    """Whether `labels` overload no depot. If they do, the search that follows must be in bounds."""
    k, n = len(placement.sites), len(labels)
    if not problem.has_capacities:
        return True
    sizes = Sizes(problem.demand)
    if (np.bincount(labels, sizes.values, k) <= sizes.room(problem.capacities(placement))).all():
        return True
    if k * n > MOST_PAIRS:
        raise InputError(
            f"{n:,} customers and {k:,} depots with capacities are past the limit of "
            f"{MOST_PAIRS:,} pairs. Merge nearby customers, or plan region by region."
        )
    return False


def search(problem: SitingProblem, k: int, rules: Rules) -> Work[Solution]:
    rng, exact = np.random.default_rng(rules.seed), rules.method == "exact"
    if problem.has_capacities and np.isnan(problem.site_capacities[problem.n_pinned :]).all():
        sizes, anywhere = Sizes(problem.demand), problem.at_places(np.zeros((k, 3)))
        check_room(problem.demand, sizes, problem.capacities(anywhere))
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
    pairs = len(problem.points) * len(problem.sites)
    if exact and pairs <= MOST_EXACT_PAIRS and len(problem.new_capacities) == 1 and plan.cost > 0:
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
    own = problem.site_capacities[first:]
    others = np.where(np.isnan(own), problem.new_capacities.max(), own)
    if problem.free:
        others = np.full(MOST_DEPOTS - first, problem.new_capacities.max())
    room = np.cumsum(np.concatenate([problem.site_capacities[:first], np.sort(others)[::-1]]))
    enough = int(np.searchsorted(room, problem.demand.sum() * (1 - 1e-10))) + 1
    return max(first, min(enough, most_count(problem)))


def most_count(problem: SitingProblem) -> int:
    places = problem.n_pinned + len(problem.points) if problem.free else len(problem.sites)
    return min(places, MOST_DEPOTS)


def search_coverage(
    problem: SitingProblem, share: float, reach: float, rules: Rules
) -> Work[Solution]:
    rng = np.random.default_rng(rules.seed)
    needed, exact = least_count(problem), rules.method == "exact"
    placement, fewest = yield from fewest_depots(problem, share, reach, needed, exact, rng)
    plain = replace(rules, method="search", bound=False)
    unlimited = replace(
        problem,
        site_capacities=np.full(len(problem.sites), np.inf),
        new_capacities=np.array([np.inf]),
    )
    cheapest = (yield from search(unlimited, len(placement.sites), plain)).placement
    if reached_share(problem, problem.nearest(cheapest).distances, reach) >= share:
        placement = cheapest
    else:
        placement = yield from shorten(problem, placement, share, reach)
    if fits(problem, placement, problem.nearest(placement).labels):
        return Solution(placement, fewest=fewest)

    reaching = replace(problem, reach=reach)
    k, most = max(len(placement.sites), fewest), most_count(problem)
    for tried in range(_MOST_COUNTS):
        progress = Progress(f"Trying to cover with {k} depots within their capacities")
        try:
            extended = yield from reporting(_extend(unlimited, placement, k, plain), progress)
            fits(problem, extended, np.zeros(len(problem.points), np.int32))
            plan = yield from reporting(
                respect_capacities(reaching, extended, rng, _BRIEF), progress
            )
        except (ImpossiblePlan, PlanNotFound):
            if k == most or problem.demand.max() > _largest_capacity(problem):
                raise
        else:
            own = problem.distances(plan.placement)[plan.labels, np.arange(len(plan.labels))]
            if reached_share(problem, own, reach) >= share:
                return Solution(plan.placement, plan.labels, fewest=fewest)
        if k == most:
            break
        k = min(k + 1 + tried * k // 100, most)
    raise PlanNotFound(
        f"No plan of up to {k:,} depots was found that has this coverage within the capacities, "
        "though one may exist. Raise a capacity, lower the share, or allow more distance."
    )


def _largest_capacity(problem: SitingProblem) -> float:
    return float(np.nanmax(np.concatenate([problem.site_capacities, problem.new_capacities])))


def _extend(problem: SitingProblem, placement: Placement, k: int, rules: Rules) -> Work[Placement]:
    """`placement`, and further depots where they shorten the distances most."""
    count = len(placement.sites)
    if problem.free:
        held = replace(problem, sites=placement.places, n_pinned=count)
        grown = yield from place_freely(held, k, np.random.default_rng(rules.seed))
        return problem.at_places(grown.places)
    return (yield from choose_sites(problem, k, rules, placement.sites))[0]
