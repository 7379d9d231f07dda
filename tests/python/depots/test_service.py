import numpy as np
import pytest
from scipy.spatial.distance import cdist

from centroidal import ImpossiblePlan, InputError, Site, plan_depots
from depot_references import best_service, km, places, sample

WITHIN = 28


def case(seed):
    """Odd seeds have a pinned depot, and every third has capacities."""
    rng = np.random.default_rng(seed)
    n, m, k = int(rng.integers(20, 45)), int(rng.integers(8, 15)), int(rng.integers(2, 5))
    points, sites = rng.random((n, 2)) ** (1 + seed % 2) * 100, rng.random((m, 2)) * 100
    demand, pinned = rng.integers(1, 30, n).astype(float), seed % 2
    capacity = None if seed % 3 else float(np.ceil(demand.sum() / k * 1.15))
    fixed = rng.integers(500, 6000, m) * 1.0 * (seed % 4 > 1)
    listed = [
        Site(tuple(site), f"S{j}", fixed_cost=fixed[j], pinned=j < pinned)
        for j, site in enumerate(sites)
    ]

    def ours(k, **rules):
        tables = {"existing": listed[:pinned], "candidates": listed[pinned:]}
        plan = plan_depots(
            points,
            k,
            demand=demand,
            plane=True,
            within=WITHIN,
            capacity=capacity,
            **tables,
            **rules,
        )
        own = cdist(points, places(plan))[np.arange(n), plan.labels]
        assert np.bincount(plan.labels, demand).max() <= (capacity or np.inf)
        assert plan.cost == pytest.approx(demand @ own + sum(d.fixed_cost for d in plan.depots))
        return plan, demand @ (own <= WITHIN)

    def reference(k, share=None):
        return best_service(cdist(sites, points), demand, WITHIN, k, share, fixed, capacity, pinned)

    return ours, reference, k, demand.sum(), fixed.any()


@pytest.mark.parametrize("seed", range(18))
def test_each_question_of_service_has_the_answer_of_highs(seed):
    ours, reference, k, total, has_fixed_costs = case(seed)
    most, cost = reference(k)
    plan, covered = ours(k, goal="cover")
    assert (covered, plan.cost) == pytest.approx((most, cost))
    assert plan.cover_bound >= most / total - 1e-9

    share = np.floor(97 * most / total)
    for count in [k, None][: 1 + has_fixed_costs]:
        cost = reference(count, share / 100)[1]
        plan, covered = ours(count, cover=share)
        assert covered >= share / 100 * total
        assert plan.cost == pytest.approx(cost)
        assert 0.75 * cost < plan.cost_bound <= cost * (1 + 1e-7)
        assert ours(count, cover=share, method="exact")[0].gap == 0
    if most < total:
        with pytest.raises(InputError, match="No plan"):
            ours(k, cover=100 * (most + 0.5) / total)
        with pytest.raises(ImpossiblePlan):
            ours(k, cover=100 * (most + 0.5) / total, method="exact")


@pytest.mark.parametrize("sites", ["free", "customers"])
def test_cheap_depots_beat_the_fewest(sites):
    rules = {"cover": 100, "within": 200, "fixed_cost": 10, "sites": sites}
    plan = plan_depots([(0, 0), (180, 0)], demand=[100, 100], plane=True, **rules)
    assert (len(plan.depots), plan.cost) == (2, 20)


def test_free_depots_cover_at_least_as_much_as_listed_ones_and_none_by_a_hair():
    customers, demand = (values[::12] for values in sample())
    shares = {}
    for name, rules in {
        "cost": {},
        "listed": {"goal": "cover", "sites": "customers"},
        "free": {"goal": "cover"},
    }.items():
        plan = plan_depots(customers, 4, demand=demand, within=130, **rules)
        own = km(customers, places(plan)).min(axis=1)
        assert ((own <= 130) == (plan.distances <= 130)).all()
        shares[name] = demand @ (own <= 130)
    assert shares["cost"] < shares["listed"] <= shares["free"]


@pytest.mark.parametrize("rules", [{}, {"sites": "customers"}, {"capacity": 4500}])
def test_the_number_that_was_found_to_cover_also_covers_when_it_is_given(rules):
    customers, demand = (values[::15] for values in sample())
    rules = rules | {"demand": demand, "cover": 90, "within": 120}
    fewest = plan_depots(customers, **rules)
    for plan in fewest, plan_depots(customers, len(fewest.depots), **rules):
        own = km(customers, places(plan))[np.arange(len(demand)), plan.labels]
        assert demand @ (own <= 120) >= 0.9 * demand.sum()
        assert plan.cost == pytest.approx(fewest.cost, rel=0.02)
