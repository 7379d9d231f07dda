"""The three questions of service: the best plan of k depots, the fewest, and the cheapest."""

from dataclasses import replace

import numpy as np

from centroidal.depots.options import Rules
from centroidal.depots.solvers.exact import MOST_EXACT_PAIRS, is_provable, serve_exactly
from centroidal.depots.solvers.free import place_freely
from centroidal.depots.solvers.listed import choose_sites
from centroidal.depots.solvers.problem import (
    ImpossiblePlan,
    Placement,
    PlanNotFound,
    SitingProblem,
    Solution,
)
from centroidal.depots.solvers.search import (
    check_count,
    check_pairs,
    fits,
    least_count,
    most_count,
    search,
)
from centroidal.depots.solvers.service.aim import Aim, Score, score_of
from centroidal.depots.solvers.service.capacitated import serve_within_capacities
from centroidal.depots.solvers.service.fewest import fewest_depots
from centroidal.depots.solvers.service.uncapacitated import serve
from centroidal.depots.solvers.sizes import Sizes
from centroidal.depots.spelling import percent
from centroidal.medoids import highs
from centroidal.support.wording import counted
from centroidal.work import Progress, Work, reporting

_MOST_COUNTS = 25  # numbers of depots that are tried within capacities
_DEARER_COUNTS = 2  # in a row, after which more depots are not tried
_SOLVED_UNASKED = 1500  # pairs of a customer and a site, for which HiGHS takes a moment


class Service:
    def __init__(self, problem: SitingProblem, aim: Aim, rules: Rules) -> None:
        self.problem, self.aim, self.rules = problem, aim, rules
        self._rng = np.random.default_rng(rules.seed)
        self._plain = replace(rules, method="search", bound=False)
        self._unlimited = replace(
            problem,
            site_capacities=np.full(len(problem.sites), np.inf),
            new_capacities=np.array([np.inf]),
        )

    def with_count(self, k: int) -> Work[Solution]:
        check_count(self.problem, k)
        plan = yield from self._uncapacitated(k)
        if self._falls_short(plan) and (plan.most_covered or 1) >= (self.aim.share or 0):
            try:
                covering = (yield from self._covering(k))[0]
                if len(covering.sites) <= k:
                    plan = yield from self._uncapacitated(k, covering)
            except PlanNotFound:
                pass
        if not self._falls_short(plan):
            plan = yield from self._capacitated(plan)
        plan = yield from self._proved(plan, self.aim)
        if self._falls_short(plan):
            raise self._shortfall(plan)
        return plan

    def fewest(self) -> Work[Solution]:
        """The cheapest plan among those with the fewest depots found."""
        covering, fewest = yield from self._covering(least_count(self.problem))
        plan = yield from self._uncapacitated(len(covering.sites), covering)
        if not self._fits(plan):
            placement = yield from self._first_within_capacities(plan.placement, fewest)
            plan = yield from self._at_least(placement)
        return replace((yield from self._proved(plan, self.aim)), fewest=fewest)

    def cheapest(self, opening_cost: float) -> Work[Solution]:
        """Any number of depots, by their fixed costs."""
        aim = self.aim._replace(opening_cost=opening_cost)
        covering = (yield from self._covering(least_count(self.problem)))[0]
        plan = yield from serve(self._unlimited, aim, [covering], self.rules.bound, self._rng)
        if self.problem.free:
            plan = yield from self._uncapacitated(len(plan.placement.sites), plan.placement)
        if not self._fits(plan):
            plan = replace(
                (yield from self._cheapest_within(plan.placement, covering, aim)), bound=plan.bound
            )
        return (yield from self._proved(plan, aim))

    def _cheapest_within(self, start: Placement, covering: Placement, aim: Aim) -> Work[Solution]:
        """From the number that is best without capacities upwards, while that pays."""
        best = yield from self._at_least(
            (yield from self._first_within_capacities(start, least_count(self.problem)))
        )
        k, dearer = len(best.placement.sites), 0
        while dearer < _DEARER_COUNTS and k < most_count(self.problem):
            k, dearer = k + 1, dearer + 1
            plan = yield from self._uncapacitated(k, covering)
            try:
                plan = yield from self._capacitated(plan)
            except (ImpossiblePlan, PlanNotFound):
                continue
            if self._score(plan, aim) < self._score(best, aim):
                best, dearer = plan, 0
        return best

    def _covering(self, at_least: int) -> Work[tuple[Placement, int]]:
        exact, rng = self.rules.method == "exact", np.random.default_rng(self.rules.seed)
        return fewest_depots(
            self.problem, self.aim.share or 1, self.aim.reach, at_least, exact, rng
        )

    def _uncapacitated(self, k: int, covering: Placement | None = None) -> Work[Solution]:
        problem = self._unlimited
        plan = yield from search(problem, k, self._plain)
        if not self._score(plan).excess:
            rules = (
                replace(self.rules, method="search") if self.problem.has_capacities else self.rules
            )
            is_asked = not problem.free and (rules.bound or rules.method == "exact")
            proved = (yield from search(problem, k, rules)) if is_asked else plan
            plan = replace(plan, bound=proved.bound) if self._score(proved).excess else proved
            return replace(plan, most_covered=1.0) if self.aim.share is None else plan
        starts = [plan.placement]
        if covering:
            starts.append((yield from self._extended(covering, k)))
        plan = yield from serve(problem, self.aim, starts, self.rules.bound, self._rng)
        if self.rules.bound and not problem.free and self.aim.share and plan.bound is None:
            plan = replace(
                plan, bound=(yield from search(problem, k, replace(self._plain, bound=True))).bound
            )
        return plan

    def _capacitated(self, plan: Solution) -> Work[Solution]:
        """The bounds without capacities still hold."""
        if self._fits(plan):
            return plan
        found = yield from serve_within_capacities(
            self.problem, self.aim, plan.placement, self._rng
        )
        return replace(plan, placement=found.placement, labels=found.labels)

    def _at_least(self, first: Solution) -> Work[Solution]:
        """`first` meets the aim, and this is the cheapest found with as many depots."""
        plan = yield from self._uncapacitated(len(first.placement.sites), first.placement)
        try:
            plan = yield from self._capacitated(plan)
        except (ImpossiblePlan, PlanNotFound):
            return replace(first, bound=plan.bound)
        return min(plan, replace(first, bound=plan.bound), key=self._score)

    def _first_within_capacities(self, placement: Placement, fewest: int) -> Work[Solution]:
        problem = self.problem
        k, most = max(len(placement.sites), fewest), most_count(problem)
        largest = np.nanmax(np.concatenate([problem.site_capacities, problem.new_capacities]))
        for tried in range(_MOST_COUNTS):
            progress = Progress(f"Trying to cover with {k} depots within their capacities")
            try:
                extended = yield from reporting(self._extended(placement, k), progress)
                check_pairs(len(problem.points), k)
                work = serve_within_capacities(
                    problem, self.aim, extended, self._rng, is_brief=True
                )
                plan = yield from reporting(work, progress)
            except (ImpossiblePlan, PlanNotFound):
                if k == most or problem.demand.max() > largest:
                    raise
            else:
                if not self._falls_short(plan):
                    return plan
            if k == most:
                break
            k = min(k + 1 + tried * k // 100, most)
        raise PlanNotFound(
            f"No plan of up to {k:,} depots was found that has this coverage within the "
            "capacities, "
            "though one may exist. Raise a capacity, lower the share, or allow more distance."
        )

    def _extended(self, placement: Placement, k: int) -> Work[Placement]:
        """`placement`, and further depots where they shorten the distances most."""
        problem, count = self._unlimited, len(placement.sites)
        if count == k:
            return placement
        if problem.free:
            held = replace(problem, sites=placement.places, n_pinned=count)
            return problem.at_places((yield from place_freely(held, k, self._rng)).places)
        return (yield from choose_sites(problem, k, self._plain, placement.sites))[0]

    def _proved(self, plan: Solution, aim: Aim) -> Work[Solution]:
        """Within capacities the search is least sure, so a small study always goes to HiGHS."""
        is_asked = self.rules.method == "exact"
        if (plan.bound or 0) >= self._score(plan, aim).cost * (1 - 1e-7) and not self._score(
            plan
        ).excess:
            return plan
        is_small = self.problem.has_capacities and is_provable(self.problem, _SOLVED_UNASKED)
        if (is_asked and is_provable(self.problem)) or (is_small and highs.is_at_hand()):
            yield Progress("Proving the plan with HiGHS")
            return serve_exactly(self.problem, aim, plan)
        note = (
            f"With a service level, a proof is tried for up to {MOST_EXACT_PAIRS:,} pairs of a "
            "customer and a site, and for one capacity of new depots. This is the best plan found."
        )
        return replace(plan, warnings=(note,) * is_asked)

    def _score(self, plan: Solution, aim: Aim | None = None) -> Score:
        return score_of(self.problem, aim or self.aim, plan.placement, plan.labels)

    def _falls_short(self, plan: Solution) -> bool:
        return self.aim.share is not None and self._score(plan).excess > 0

    def _fits(self, plan: Solution) -> bool:
        return fits(self.problem, plan.placement, self.problem.nearest(plan.placement).labels)

    def _shortfall(self, plan: Solution) -> ImpossiblePlan | PlanNotFound:
        sizes, share = Sizes(self.problem.demand), self.aim.share or 1
        reached = 1 - (self._score(plan).excess + self.aim.allowance(sizes)) / sizes.total
        finding = (
            f"with {counted(len(plan.placement.sites), 'depot')} that has {percent(share)} of the "
            "demand within that distance"
        )
        remedy = "Add a depot, lower the share, or allow more distance."
        best = f"The most found is {percent(reached, 'down')}."
        if plan.most_covered is not None and plan.most_covered < share - 1e-9:
            return ImpossiblePlan(
                f"No plan exists {finding}. {best} {remedy}", "k", "cover", "within"
            )
        return PlanNotFound(
            f"No plan was found {finding}, though one may exist. {best} {remedy}",
            "k",
            "cover",
            "within",
        )
