"""From a study and its rules to a plan: how many depots, where, and under which names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from centroidal.depots.formulation import cost_scale, formulate, site_mode
from centroidal.depots.geometry import nearest_sites
from centroidal.depots.options import MOST_DEPOTS, Rules
from centroidal.depots.results import Plan, aim_of, measure
from centroidal.depots.solvers.problem import ImpossiblePlan, PlanNotFound, SitingProblem, Solution
from centroidal.depots.solvers.search import least_count, most_count, search
from centroidal.depots.solvers.service.search import Service
from centroidal.depots.study import Site, Study, positions
from centroidal.depots.towns import Towns
from centroidal.support.errors import InputError
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, reporting

_NEAR_COUNTS = 2


class Planner:
    def __init__(
        self,
        study: Study,
        rules: Rules,
        towns: Towns | None = None,
        pinned: tuple[Site, ...] | None = None,
        numbers: Sequence[int] = (),
    ) -> None:
        """`pinned` replaces the existing depots that are marked so. They come first, or keep the
        `numbers` that they have on screen."""
        self.study, self.rules, self.towns, self._numbers = study, rules, towns, numbers
        pinned = tuple(s for s in study.existing if s.pinned) if pinned is None else pinned
        self.pinned = _at_known_sites(study, pinned)
        self.problem, self._listed = formulate(study, rules, self.pinned, site_mode(study, rules))

    def plan(self) -> Work[Plan]:
        """Yields `Progress`, and a `Round` whenever the depots have moved."""
        rules, problem = self.rules, self.problem
        if rules.capacities:
            self._check_capacities()
        if rules.cover is not None and rules.k is None:
            service = Service(problem, aim_of(self.study, rules, problem.free), rules)
            opening_cost = rules.fixed_cost / cost_scale(self.study, rules)
            work = service.cheapest(opening_cost) if self._has_fixed_costs else service.fewest()
            return (yield from self._finish((yield from work)))
        k = rules.k or (yield from self._cheapest_count())
        usable, warnings = self._usable_count(k)
        solution = yield from self._search(usable, rules)
        return (yield from self._finish(replace(solution, warnings=warnings + solution.warnings)))

    def trial(self, k: int) -> Work[Plan | None]:
        """The plan with k depots, without its proof, or None if there is none."""
        quick = replace(self.rules, method="search", bound=False)
        try:
            work = self._search(self._usable_count(k)[0], quick)
            solution = yield from reporting(work, Progress(f"Planning {counted(k, 'depot')}"))
            return (yield from self._finish(solution))
        except (ImpossiblePlan, PlanNotFound):
            return None

    def counts_near(self, k: int, fewest: int = 1) -> list[int]:
        """The numbers of depots worth comparing with k."""
        low = min(max(least_count(self.problem), fewest), k)
        high = min(max(k + 3, 8), most_count(self.problem))
        spread = np.linspace(low, max(low, high), 8).round().astype(int).tolist()
        return sorted({*spread, *(count for count in range(k - 2, k + 3) if low <= count <= high)})

    def _search(self, k: int, rules: Rules) -> Work[Solution]:
        if not rules.minds_reach:
            return search(self.problem, k, rules)
        return Service(
            self.problem, aim_of(self.study, rules, self.problem.free), rules
        ).with_count(k)

    @property
    def _has_fixed_costs(self) -> bool:
        own = self.problem.fixed_costs[self.problem.n_pinned :]
        return bool(self.rules.fixed_cost if self.problem.free else own.any())

    def _check_capacities(self) -> None:
        needed = (self.rules.k or 0) - sum(site.capacity is not None for site in self.pinned)
        if self.rules.k is None or needed != len(self.rules.capacities):
            raise InputError(
                f"capacities has {len(self.rules.capacities)} values, but needs k, and one value "
                f"for each depot without its own{f' ({needed})' if self.rules.k else ''}."
            )

    def _usable_count(self, k: int) -> tuple[int, tuple[str, ...]]:
        problem, first = self.problem, self.problem.n_pinned
        if k < first:
            raise InputError(
                f"{first:,} depots are pinned, but the plan is to have {k:,} in all. "
                "Ask for more depots, or pin fewer.",
                "k",
            )
        at_customers = problem.free or len(problem.sites) > len(self._listed)
        most = first + len(self.study.demand) if problem.free else len(problem.sites)
        if k > most and not (problem.free and problem.has_capacities):
            raise InputError(
                f"{k:,} depots cannot stand at only {counted(most, 'place')}. Ask for fewer, "
                f"or give more {'customers' if at_customers else 'candidates'}.",
                "k",
            )
        if not at_customers or problem.has_capacities:
            return k, ()
        distinct = 1 + int(np.diff(problem.points, axis=0).any(axis=1).sum())
        if distinct > k:
            return k, ()
        places = {*map(tuple, problem.points.tolist())} - {
            *map(tuple, problem.sites[:first].tolist())
        }
        if k <= first + len(places):
            return k, ()
        return first + len(places), (
            f"The demand lies at only {counted(distinct, 'distinct place')}, so the plan has "
            f"{counted(first + len(places), 'depot')} and not {k:,}: more would stand idle.",
        )

    def _cheapest_count(self) -> Work[int]:
        """A further depot mostly saves less than the last, so the cost falls and then rises."""
        problem = self.problem
        if not self._has_fixed_costs:
            raise InputError(
                "Nothing decides how many depots there are. Give their number, a fixed cost "
                "for each, or a share to cover.",
                "k",
                "fixed_cost",
                "cover",
            )
        costs: dict[int, float] = {}

        def cost(k: int) -> Work[float]:
            if k not in costs:
                plan = yield from self.trial(k)
                costs[k] = plan.cost if plan else np.inf
            return costs[k]

        low, high, stride = least_count(problem), most_count(problem), 1
        while low < high:
            k = min(low + stride - 1, (low + high) // 2)
            here = yield from cost(k)
            if here == np.inf or (yield from cost(k + 1)) < here:
                low, stride = k + 1, 2 * stride
            else:
                high = k
        yield from cost(best := low)
        # Among listed sites, two more depots may pay where one does not.
        reach, counts = (
            0 if problem.free else _NEAR_COUNTS,
            range(least_count(problem), most_count(problem) + 1),
        )
        while True:
            for k in range(best - reach, best + reach + 1):
                if k in counts:
                    yield from cost(k)
            last, best = best, min(costs, key=lambda k: (costs[k], k if costs[k] < np.inf else -k))
            if best == last:
                return best

    def _finish(self, solution: Solution) -> Work[Plan]:
        study, problem, placement = self.study, self.problem, solution.placement
        served = solution.labels
        if served is None:
            served = problem.nearest(placement).labels
        sites, first = list(self._sites(solution)), problem.n_pinned
        loads = np.bincount(served, problem.demand, len(sites))
        order = list(range(first))
        order += sorted(range(first, len(sites)), key=lambda j: (-loads[j], sites[j].position))
        kept = {number: j for j, number in enumerate(self._numbers) if number < len(sites)}
        others = iter([j for j in order if j not in kept.values()])
        order = [kept[number] if number in kept else next(others) for number in range(len(sites))]
        labels = np.full(len(study.demand), -1)
        if solution.labels is not None or problem.has_capacities:
            labels[study.served] = np.argsort(order, kind="stable")[served]
        named = _named(study, self.rules, [sites[j] for j in order], self.towns)
        plan = yield from measure(study, self.rules, named, labels)
        plan = replace(plan, fewest=solution.fewest, warnings=solution.warnings)
        if not self.rules.bound and self.rules.method != "exact":
            return plan
        if self.rules.goal == "cover":
            return replace(plan, cover_bound=solution.most_covered)
        return plan if solution.bound is None else _bounded(plan, solution.bound, study, problem)

    def _sites(self, solution: Solution) -> Iterator[Site]:
        study, (places, numbers) = self.study, solution.placement
        coordinates = study.space.coordinates(places)
        rows = nearest_sites(places, study.points)[:, 0]
        at_customer = (study.points[rows] == places).all(axis=1)
        coordinates[at_customer] = study.coordinates[rows[at_customer]]
        capacities = self.problem.capacities(solution.placement).tolist()
        for j, number in enumerate(numbers):
            if j < len(self.pinned):
                site = replace(self.pinned[j], pinned=True)
            elif 0 <= number < len(self._listed):
                site = self._listed[number]
            else:
                site = Site(tuple(coordinates[j].tolist()))
            yield replace(site, capacity=capacities[j]) if self.rules.capacities else site


def _bounded(plan: Plan, bound: float, study: Study, problem: SitingProblem) -> Plan:
    rules = plan.rules
    cost_bound = min(bound * cost_scale(study, rules), plan.cost)
    lower_bound = None
    own = set(problem.fixed_costs[problem.n_pinned :])
    is_count_open = rules.k is None and rules.cover is not None and any(own)
    if rules.objective == "distance" and len(own) <= 1 and not is_count_open:
        variable = cost_bound - sum(depot.fixed_cost for depot in plan.depots)
        lower_bound = min(max(variable / rules.rate, 0.0), plan.total_distance)
    return replace(plan, cost_bound=cost_bound, lower_bound=lower_bound)


def by_hand(study: Study, rules: Rules, sites: tuple[Site, ...], towns: Towns | None) -> Work[Plan]:
    """Depots at `sites`."""
    if not 0 < len(sites) <= MOST_DEPOTS:
        raise InputError(f"{len(sites):,} depots are given. Give from 1 to {MOST_DEPOTS:,}.")
    placed = _named(study, rules, list(_at_known_sites(study, sites)), towns)
    return (yield from measure(study, rules, placed))


def _at_known_sites(study: Study, sites: tuple[Site, ...]) -> tuple[Site, ...]:
    """A cost matrix knows only its own sites, so each depot takes the nearest that is vacant."""
    if study.matrix is None or not sites:
        return sites
    listed = study.existing + study.candidates
    if len(sites) > len(listed):
        raise InputError(
            f"{len(sites):,} depots cannot stand at the {counted(len(listed), 'site')} of the cost "
            "matrix. Unpin some, or add sites."
        )
    rows = {(site.name, site.position): row for row, site in enumerate(listed)}
    taken = {rows.get((site.name, site.position)): j for j, site in enumerate(sites)}
    places, offered = (study.space.embed(positions(group)) for group in (sites, listed))
    placed = list(sites)
    for j in sorted(set(range(len(sites))) - {j for row, j in taken.items() if row is not None}):
        near = nearest_sites(places[[j]], offered, len(sites))[0].tolist()
        row = next(row for row in near if row not in taken)
        taken[row], site, to = j, sites[j], listed[row]
        capacity = to.capacity if site.capacity is None else site.capacity
        fixed_cost = to.fixed_cost if site.fixed_cost is None else site.fixed_cost
        placed[j] = Site(to.position, to.name, capacity, fixed_cost, site.pinned)
    return tuple(placed)


def _named(study: Study, rules: Rules, sites: list[Site], towns: Towns | None) -> tuple[Site, ...]:
    """Sites without a name get their nearest town's, and no two get the same."""
    names = [f"Depot {j}" for j in range(len(sites))]
    if towns and study.space.sphere:
        names = towns.name(positions(sites), rules.units, rules.per_km)
    seen = Counter(site.name for site in sites)
    for j, site in enumerate(sites):
        if not site.name:
            seen[names[j]] += 1
            repeat = f" ({seen[names[j]]})" if seen[names[j]] > 1 else ""
            sites[j] = replace(site, name=names[j] + repeat)
    return tuple(sites)
