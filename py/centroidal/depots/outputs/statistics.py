"""What a plan means for service, and what it saves over today's network."""

from dataclasses import dataclass, replace

import numpy as np

from centroidal.depots.options import Rules
from centroidal.depots.results import Plan, measure
from centroidal.depots.solvers.problem import ImpossiblePlan, PlanNotFound
from centroidal.depots.spelling import amount
from centroidal.depots.study import Study
from centroidal.work import Work


@dataclass(frozen=True)
class ServiceLevels:
    """Distances by demand: 95 % of the demand travels at most `p95_distance`."""

    mean_distance: float
    p95_distance: float
    worst_distance: float
    covered: float | None  # the share of demand `within` the rules' distance
    distances: np.ndarray  # these two are a curve: each share of demand is within its distance
    shares: np.ndarray


@dataclass(frozen=True)
class Saving:
    today: Plan
    cost: float  # today's less the plan's
    share: float  # of today's cost
    changed: np.ndarray  # (n,) whether a customer's depot is another than today's


def service(study: Study, plan: Plan) -> ServiceLevels:
    own = plan.distances[study.served]
    order = np.argsort(own, kind="stable")
    own, reached = own[order], np.cumsum(study.demand[study.served][order])
    demand, shares = reached[-1], np.concatenate([[0], reached / reached[-1]])

    def share_within(distances: np.ndarray | float) -> np.ndarray:
        return shares[np.searchsorted(own, distances, side="right")]

    within, steps = plan.rules.within, np.arange(101) / 100 * own[-1]
    return ServiceLevels(
        float(plan.total_distance / demand),
        float(own[np.searchsorted(shares[1:], 0.95 - 1e-12)]),
        float(own[-1]),
        None if within is None else float(share_within(within)),
        steps,
        share_within(steps),
    )


def measure_today(study: Study, rules: Rules) -> Work[Plan | None]:
    """All the existing depots, with today's customers if known, and otherwise at their best."""
    if not study.existing:
        return None
    # These rules are for the plan. Today's depots keep only the capacities in their own table.
    rules = replace(rules, capacity=None, capacities=(), cover=None, goal="cost")
    try:
        return (yield from measure(study, rules, study.existing, study.current))
    except (ImpossiblePlan, PlanNotFound):
        note = (
            "Today's depots cannot hold the demand, so today is taken as serving from the nearest."
        )
    try:
        today = yield from measure(study, rules, study.existing, np.full(len(study.demand), -1))
    except PlanNotFound:  # the matrix has no route from them to some customers
        return None
    return replace(today, warnings=(note,))


def changed_depot(plan: Plan, earlier: Plan) -> np.ndarray:
    """(n,) whether a customer is served from another place."""
    numbers = {depot.position: j for j, depot in enumerate(plan.depots)}
    alike = np.array([numbers[depot.position] for depot in plan.depots])
    kept = np.array([numbers.get(depot.position, -1) for depot in earlier.depots])
    return kept[earlier.labels] != alike[plan.labels]


def saving(plan: Plan, today: Plan) -> Saving:
    saved = today.cost - plan.cost
    return Saving(
        today, saved, saved / today.cost if today.cost else 0.0, changed_depot(plan, today)
    )


def distance_unit(plan: Plan, study: Study) -> str:
    """That of the total distance, which counts each customer by its demand."""
    return (
        plan.units if (study.demand == 1).all() else f"demand \N{MULTIPLICATION SIGN} {plan.units}"
    )


def spelled_cost(cost: float, plan: Plan, study: Study, digits: int = 5) -> str:
    """With a rate or fixed costs it is in the user's money, whose name is not known."""
    is_distance = plan.cost == plan.total_distance
    return amount(cost, digits) + f" {distance_unit(plan, study)}" * is_distance
