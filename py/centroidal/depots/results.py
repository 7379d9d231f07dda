"""A finished plan, in the user's units, and how one is measured."""

from dataclasses import dataclass, replace

import numpy as np

from centroidal.depots.formulation import formulate
from centroidal.depots.geometry import Space
from centroidal.depots.options import Rules
from centroidal.depots.solvers.capacities.search import assign_to
from centroidal.depots.solvers.problem import Placement, PlanNotFound
from centroidal.depots.solvers.search import fits
from centroidal.depots.solvers.service.aim import Aim
from centroidal.depots.solvers.service.capacitated import assign_within_reach
from centroidal.depots.study import Site, Study
from centroidal.work import Work

_ROUNDED_ANGLE, _NOISE = 3e-11, 1 + 1e-8


@dataclass(frozen=True)
class Depot:
    name: str
    position: tuple[float, float]
    pinned: bool
    capacity: float | None
    fixed_cost: float
    load: float
    n_customers: int
    mean_distance: float


@dataclass(frozen=True, eq=False)
class Plan:
    """Every customer has a depot. Distances are in `units`, with the detour."""

    rules: Rules
    space: Space
    units: str
    sites: tuple[Site, ...]  # the depots as they can be given again: only their own settings
    depots: tuple[Depot, ...]
    labels: np.ndarray  # (n,) int32
    distances: np.ndarray  # (n,)
    total_distance: float  # demand x distance
    cost: float  # rate x demand x distance (or its square), plus the fixed costs
    cost_bound: float | None = None  # no choice among the same sites costs less
    lower_bound: float | None = None  # the same for `total_distance`, if cost follows it alone
    fewest: int | None = None  # under coverage: no fewer depots will do
    cover_bound: float | None = None  # under the goal of cover: no larger share can be within reach
    warnings: tuple[str, ...] = ()

    @property
    def gap(self) -> float | None:
        """By what share the cost may exceed the least possible."""
        if self.cost_bound is None or self.cost_bound <= 0 < self.cost:
            return None
        return self.cost / self.cost_bound - 1 if self.cost > self.cost_bound * (1 + 1e-7) else 0.0


def aim_of(study: Study, rules: Rules, is_free: bool = False) -> Aim:
    """A customer who lies exactly `within` is covered, whatever the last bits of the distance."""
    assert rules.within is not None
    reach = rules.within * (1 + 1e-13) / study.scale(rules)
    # Degrees are rounded, which must not push anyone out of a free depot's reach.
    reach -= min(_ROUNDED_ANGLE, reach / 2) * (is_free and study.space.sphere)
    return Aim(reach, None if rules.goal == "cover" or rules.cover is None else rules.cover / 100)


def measure(
    study: Study, rules: Rules, sites: tuple[Site, ...], labels: np.ndarray | None = None
) -> Work[Plan]:
    """Depots at `sites`. Without `labels`, the best that fit; a label of -1 means the nearest."""
    problem, filled = formulate(study, rules, sites, "free")
    k, placement = len(sites), problem.at_places(problem.sites)
    matrix = None if study.matrix is None else np.array([study.matrix[s.name] for s in sites])
    everyone = replace(problem, points=study.points, demand=study.demand, matrix=matrix)
    found = everyone.nearest(placement)
    nearest, distances = found.labels, found.distances
    if labels is None:
        labels = nearest.copy()
        if not fits(problem, placement, nearest[study.served]):
            labels[study.served] = yield from (
                assign_within_reach(problem, aim_of(study, rules), placement)
                if rules.minds_reach
                else assign_to(problem, placement)
            )
    labels = np.where(labels < 0, nearest, labels).astype(np.int32)
    for j in np.unique(labels[labels != nearest]):
        rows = (labels == j) & (nearest != j)
        distances[rows] = everyone.distances(Placement(*(part[[j]] for part in placement)))[0, rows]
    if stranded := np.count_nonzero(np.isinf(distances[study.served])):
        raise PlanNotFound(
            f"No plan was found that has a route to every customer, though one may exist: the best "
            f"leaves out {stranded:,}. Add a depot, or fill in more of the cost matrix."
        )
    distances *= study.scale(rules)
    if rules.within is not None:  # so that a filter on the export finds the share that is reported
        distances[(distances > rules.within) & (distances <= rules.within * _NOISE)] = rules.within

    own, demand = distances[study.served], study.demand[study.served]
    loads = np.bincount(labels[study.served], demand, k)
    carried = np.bincount(labels[study.served], demand * own, k)
    counts = np.bincount(labels, minlength=k)
    depots = tuple(
        Depot(
            site.name,
            site.position,
            site.pinned,
            None if site.capacity == np.inf else site.capacity,
            rules.fixed_cost if site.fixed_cost is None else site.fixed_cost,
            float(f"{loads[j]:.14g}"),  # so that 0.1 + 0.2 does not seem to exceed 0.3
            int(counts[j]),
            float(carried[j] / loads[j]) if loads[j] else 0.0,
        )
        for j, site in enumerate(filled)
    )
    total = float((demand * own).sum())
    variable = float((demand * own * own).sum()) if rules.objective == "squared" else total
    cost = rules.rate * variable + sum(depot.fixed_cost for depot in depots)
    units = study.unit_name(rules)
    return Plan(rules, study.space, units, sites, depots, labels, distances, total, cost)
