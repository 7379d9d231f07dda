"""A service level within capacities. A toll on demand beyond reach makes it a matter of cost."""

from dataclasses import replace

import numpy as np

from centroidal.depots.solvers.capacities.allocator import Allocation
from centroidal.depots.solvers.capacities.search import assign_to, respect_capacities
from centroidal.depots.solvers.problem import (
    STRICT_TOLL,
    ImpossiblePlan,
    Placement,
    PlanNotFound,
    SitingProblem,
    Solution,
)
from centroidal.depots.solvers.service.aim import Aim, score_of
from centroidal.work import Work

_BRIEF = 0.5  # of the usual search
_FIRST_TOLL, _SEARCHED_TOLLS, _ASSIGNED_TOLLS = 0.5, 4, 7
_TOLL_STRIDE = 4.0


class _Tolls:
    """Bisects for the least toll at which the share is met."""

    def __init__(self) -> None:
        self.low, self.high, self.next = 0.0, STRICT_TOLL, _FIRST_TOLL

    def learn(self, is_met: bool) -> None:
        self.low, self.high = (self.low, self.next) if is_met else (self.next, self.high)
        if self.high == STRICT_TOLL:
            self.next = _TOLL_STRIDE * self.low
        else:
            self.next = float(np.sqrt(self.low * self.high)) or self.high / _TOLL_STRIDE


def serve_within_capacities(
    problem: SitingProblem,
    aim: Aim,
    start: Placement,
    rng: np.random.Generator,
    is_brief: bool = False,
) -> Work[Solution]:
    """The best plan found, which may fall short of the aim. A brief search seeks only the cover."""

    def searched(toll: float, placement: Placement) -> Work[Solution]:
        tolled = replace(problem, reach=aim.reach, toll=toll)
        plan: Allocation = yield from respect_capacities(tolled, placement, rng, _BRIEF)
        return Solution(plan.placement, plan.labels)

    def score(plan: Solution) -> tuple[float, float]:
        return score_of(problem, aim, plan.placement, plan.labels)

    best = yield from searched(STRICT_TOLL, start)
    if is_brief:
        return best
    tolls, others = _Tolls(), [start]
    for _ in range(_SEARCHED_TOLLS):
        plan = yield from searched(tolls.next, best.placement)
        tolls.learn(score(plan)[0] <= score(best)[0])
        best = min(best, plan, key=score)
        others.append(plan.placement)
    for placement in {each.places.tobytes(): each for each in (best.placement, *others)}.values():
        try:
            plan = Solution(placement, (yield from assign_within_reach(problem, aim, placement)))
        except (ImpossiblePlan, PlanNotFound):
            continue
        best = min(best, plan, key=score)
    return best


def assign_within_reach(problem: SitingProblem, aim: Aim, placement: Placement) -> Work[np.ndarray]:
    """Labels for depots that do not move: the cheapest found that meet the aim, or come nearest."""
    best = yield from assign_to(replace(problem, reach=aim.reach), placement)
    least, tolls = score_of(problem, aim, placement, best), _Tolls()
    for _ in range(_ASSIGNED_TOLLS if aim.share is not None and not least.excess else 0):
        labels = yield from assign_to(replace(problem, reach=aim.reach, toll=tolls.next), placement)
        score = score_of(problem, aim, placement, labels)
        tolls.learn(not score.excess)
        best, least = (labels, score) if score < least else (best, least)
    return best
