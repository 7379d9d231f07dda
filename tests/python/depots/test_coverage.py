import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from centroidal import ImpossiblePlan, plan_depots
from depot_references import km, places, sample


@pytest.mark.parametrize("seed", range(10))
def test_no_fewer_customer_sites_cover_the_share(seed):
    rng = np.random.default_rng(seed)
    points, demand, share = rng.random((16, 2)), rng.integers(1, 9, 16), (100, 80)[seed % 2]
    covers, target = cdist(points, points) <= 0.3, demand.sum() * share / 100
    fewest = next(
        k
        for k in itertools.count(1)
        for sites in itertools.combinations(range(16), k)
        if demand @ covers[list(sites)].any(axis=0) >= target
    )
    options = {"demand": demand, "plane": True, "cover": share, "within": 0.3}
    plan, free = (plan_depots(points, sites=sites, **options) for sites in ("customers", "free"))
    exact = plan_depots(points, sites="customers", method="exact", **options)
    assert len(free.depots) <= len(plan.depots) == len(exact.depots) == exact.fewest == fewest
    assert max(plan.fewest, free.fewest) <= len(free.depots)
    for each in plan, free, exact:
        assert demand @ (cdist(points, places(each)).min(axis=1) <= 0.3 + 1e-8) >= target


def test_a_free_depot_stands_between_customers_across_the_date_line():
    customers = [(10, 179.2), (10, -179.2), (10.9, 180)]
    plan = plan_depots(customers, demand=[100, 1, 1], cover=100, within=90)
    assert len(plan.depots) == plan.fewest == 1
    assert km(customers, places(plan)).max() <= 90.0001


def test_reach_is_in_the_users_units_and_includes_the_detour():
    customers = [(0, 10), (0, 11)]  # 69.1 miles apart
    options = {"cover": 100, "within": 40, "units": "miles"}
    assert len(plan_depots(customers, **options).depots) == 1
    assert len(plan_depots(customers, detour=1.2, **options).depots) == 2


def test_coverage_holds_within_capacities_and_around_a_pinned_depot():
    customers, demand = (values[::30] for values in sample())
    capacity = demand.sum() / 6.5
    options = {"cover": 90, "within": 150, "capacity": capacity, "existing": [(54.3, 10.1)]}
    plan = plan_depots(customers, demand=demand, **options)
    own = km(customers, places(plan))[np.arange(len(demand)), plan.labels]
    assert demand @ (own <= 150.0001) >= 0.9 * demand.sum()
    assert np.bincount(plan.labels, demand).max() <= capacity
    assert 7 == plan.fewest <= len(plan.depots) <= 8
    assert plan.depots[0].position == (54.3, 10.1)


def test_candidates_that_cannot_cover_are_impossible():
    with pytest.raises(ImpossiblePlan, match=r"only 50\.00% of the demand"):
        plan_depots([(0, 0), (9, 0)], plane=True, candidates=[(0, 1)], cover=60, within=1)
