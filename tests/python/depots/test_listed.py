import itertools

import numpy as np
import pytest

from centroidal import ImpossiblePlan, PlanNotFound, Site, plan_depots
from depot_references import km, places, sample


@pytest.mark.parametrize("method", ["search", "exact"])
@pytest.mark.parametrize("seed", range(12))
def test_the_bound_and_the_plan_enclose_the_best_of_all_choices(seed, method):
    rng = np.random.default_rng(seed)
    customers, demand = rng.uniform(-70, 70, (25, 2)), rng.integers(0, 9, 25)
    sites, fixed = rng.uniform(-70, 70, (9, 2)), rng.uniform(0, 4e4, 9) * (seed % 2)
    power = 1 + (seed % 3 == 0)
    costs = 0.5 * (1.3 * km(sites, customers)) ** power * demand
    best = min(
        costs[[0, *rest]].min(axis=0).sum() + fixed[[0, *rest]].sum()
        for rest in itertools.combinations(range(1, 9), 2)
    )
    records = [Site(tuple(site), fixed_cost=cost) for site, cost in zip(sites, fixed, strict=True)]
    plan = plan_depots(
        customers,
        3,
        demand=demand,
        existing=[Site(tuple(sites[0]), fixed_cost=fixed[0], pinned=True)],
        candidates=records[1:],
        objective=("distance", "squared")[power - 1],
        detour=1.3,
        rate=0.5,
        method=method,
    )
    assert plan.cost == pytest.approx(best, 1e-9)
    assert best * (1 - (1e-6 if method == "exact" else 0.05)) < plan.cost_bound <= best * (1 + 1e-9)
    # The total distance is bounded only where the cost is nothing else.
    assert (plan.lower_bound is None) == bool(seed % 2 or power == 2)


def test_sites_at_customers_are_certified():
    customers, demand = (values[::4] for values in sample())
    plan = plan_depots(customers, 8, demand=demand, sites="customers")
    assert {*map(tuple, places(plan))} <= {*map(tuple, customers)}
    assert 0.99 * plan.total_distance < plan.lower_bound <= plan.total_distance
    assert plan_depots(customers, 8, demand=demand).cost < plan.cost


def test_a_customer_without_demand_is_still_a_site():
    customers = [(-1, 0), (1, 0), (0, 2), (0, 0.6)]
    plan = plan_depots(customers, 1, demand=[1, 1, 1, 0], plane=True, sites="customers")
    assert plan.depots[0].position == (0, 0.6)


def test_an_unpinned_depot_may_close_or_stay():
    existing = [Site((0, 0), "Stays"), Site((50, 0), "Closes")]
    plan = plan_depots([(0, 1), (9, 1)], 2, plane=True, existing=existing, candidates=[(9, 0)])
    assert [depot.position for depot in plan.depots] == [(0, 0), (9, 0)]
    assert plan.depots[0].name == "Stays"


def test_a_matrix_replaces_distances_and_may_lack_routes():
    given = {"coordinates": [(0, 0), (1, 0), (9, 0)], "plane": True, "candidates": [(0, 0), (9, 0)]}
    plan = plan_depots(k=1, matrix=[[1, 5], [1, 5], [np.inf, 5]], **given)
    assert (plan.depots[0].position, plan.total_distance, plan.gap) == ((9, 0), 15, 0)
    with pytest.raises(PlanNotFound, match="leaves out 1"):
        plan_depots(k=1, matrix=[[1, np.nan], [1, 5], [np.inf, 5]], **given)
    with pytest.raises(ImpossiblePlan, match=r"no route to the customer at \(9.0, 0.0\)"):
        plan_depots(k=1, matrix=[[1, 1], [1, 5], [np.inf, np.inf]], **given)
