import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog
from scipy.spatial.distance import cdist

from centroidal import ImpossiblePlan, PlanNotFound, Site, plan_depots
from centroidal.depots.solvers.capacities import packing
from centroidal.depots.solvers.capacities.transport import transport
from centroidal.depots.solvers.sizes import Sizes
from centroidal.work import finish
from depot_references import best_with_capacities, km, places, sample, tight_instance


def on_a_line(n):
    return [(i, 0) for i in range(n)]


@pytest.mark.parametrize("seed", range(10))
def test_split_demand_costs_what_a_linear_programme_says(seed):
    rng = np.random.default_rng(seed)
    k, n = 2 + seed % 5, 40
    table, demand = rng.random((k, n)).round(1 + seed % 3), rng.integers(1, 30, n) * 1.0
    capacities = np.ceil(rng.dirichlet(np.ones(k)) * demand.sum() * (1 + seed % 2 / 5))
    sizes, loads = Sizes(demand), np.kron(np.eye(k), np.ones(n))
    flow = finish(transport(table, sizes, sizes.room(capacities), rng.random(k)))
    best = linprog(table.ravel(), loads, capacities, np.tile(np.eye(n), k), demand)
    assert flow.cost == pytest.approx(best.fun, 1e-9)


def test_depots_with_no_room_to_spare_get_the_best_plan():
    points, demand, k, capacity = tight_instance(7, 20)
    plan = plan_depots(points, k, demand=demand, plane=True, capacity=capacity, sites="customers")
    assert plan.cost == pytest.approx(22556.0702)  # `best_with_capacities` takes long here


# Seed 7 is the test above.
@pytest.mark.parametrize("seed", [seed for seed in range(15) if seed != 7])
def test_plans_fit_and_are_within_one_percent_of_highs(seed):
    points, demand, k, capacity = tight_instance(seed, 20)
    best = best_with_capacities(cdist(points, points), demand, capacity, k)
    options = {"demand": demand, "plane": True, "capacity": capacity}
    listed, free = (
        plan_depots(points, k, sites=sites, **options) for sites in ("customers", "free")
    )
    for plan in listed, free:
        assert np.bincount(plan.labels, demand).max() <= capacity
        own = np.linalg.norm(points - places(plan)[plan.labels], axis=1)
        assert plan.total_distance == pytest.approx(own @ demand)
        assert plan.total_distance <= 1.01 * best
    assert listed.lower_bound <= best * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_candidates_keep_their_own_capacities_and_fixed_costs(seed):
    rng = np.random.default_rng(seed)
    points, demand, sites = rng.random((20, 2)), rng.integers(1, 9, 20) * 1.0, rng.random((8, 2))
    capacities, fixed = (rng.uniform(0.15, 0.55, 8) * demand.sum()).round(), rng.uniform(0, 5, 8)
    best = best_with_capacities(cdist(sites, points), demand, capacities, 3, fixed)
    records = [Site(tuple(sites[j]), f"{j}", capacities[j], fixed[j]) for j in range(8)]
    options = {"demand": demand, "plane": True, "candidates": records}
    plan, exact = (plan_depots(points, 3, method=way, **options) for way in ("search", "exact"))
    assert all(depot.load <= capacities[int(depot.name)] for depot in plan.depots + exact.depots)
    assert plan.cost_bound <= best * (1 + 1e-9)
    assert plan.cost <= 1.01 * best
    assert (exact.cost, exact.gap) == (pytest.approx(best), 0)


@settings(max_examples=60)
@given(
    st.lists(st.integers(1, 12), min_size=3, max_size=7),
    st.lists(st.integers(4, 20), min_size=2, max_size=3),
)
def test_impossible_is_said_exactly_when_nothing_fits(demand, capacities):
    k, n = len(capacities), len(demand)
    every = itertools.product(range(k), repeat=n)
    fits = any((np.bincount(labels, demand, k) <= capacities).all() for labels in every)
    depots = [Site((j, 1), capacity=room, pinned=True) for j, room in enumerate(capacities)]
    try:
        plan = plan_depots(on_a_line(n), k, demand=demand, plane=True, existing=depots)
    except ImpossiblePlan:
        assert not fits
    else:
        assert (np.bincount(plan.labels, demand, k) <= capacities).all()


@pytest.mark.parametrize(
    ("demand", "capacity", "reason"),
    [
        ([6, 6, 7], 9, "the demand is 19, but 2 depots can hold at most 18"),
        ([10, 1, 1], 9, "one customer needs 10, and the largest capacity is 9"),
        ([6, 6, 6], 9, "3 customers each need 6 or more, and 2 depots can hold only 2"),
        ([2, 4, 4, 2, 6], 9, "can fill only 16"),
        ([8, 7, 3, 2], 10 - 1e-6, "can hold at most"),
        ([7, 5, 4, 4], 10, "every way of dealing out the 4 customers"),
    ],
)
def test_an_impossible_request_says_why(demand, capacity, reason):
    with pytest.raises(ImpossiblePlan, match=reason):
        plan_depots(on_a_line(len(demand)), 2, demand=demand, plane=True, capacity=capacity)


def test_a_search_that_gives_up_does_not_claim_a_proof(monkeypatch):
    monkeypatch.setattr(packing, "_DEAD_ENDS", 200)
    demand = np.random.default_rng(0).integers(10**8, 10**9, 24) * 1.0
    with pytest.raises(PlanNotFound, match="one may exist"):
        plan_depots(on_a_line(24), 3, demand=demand, plane=True, capacity=demand.sum() / 3 + 1)


def test_decimal_demand_fills_a_depot_exactly():
    plan = plan_depots(on_a_line(4), 2, demand=[0.1, 0.2, 0.2, 0.1], plane=True, capacity=0.3)
    assert [depot.load for depot in plan.depots] == [0.3, 0.3]
    thirds = plan_depots(on_a_line(6), 2, demand=[2 / 3] * 6, plane=True, capacity=2)
    assert thirds.labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_each_capacity_goes_where_it_is_needed():
    points = [(0, 0), (1, 0), (50, 0), (51, 0), (52, 0), (53, 0), (54, 0), (55, 0)]
    for capacities in [2, 6], [6, 2]:
        plan = plan_depots(points, 2, plane=True, capacities=capacities)
        assert [(depot.capacity, depot.load) for depot in plan.depots] == [(6, 6), (2, 2)]
        assert plan.total_distance == pytest.approx(10)


def test_many_customers_fill_their_depots_to_the_last_unit():
    customers, demand = sample()
    leased = [Site((52.42, 9.74), capacity=9000, pinned=True), (50.05, 8.59)]
    plan = plan_depots(customers, 5, demand=demand, existing=leased, capacity=12_591)
    assert np.bincount(plan.labels, demand).tolist() == [9000] + [12_591] * 4
    table = km(places(plan), customers)
    sizes = Sizes(demand)
    room = sizes.room(np.array([depot.capacity for depot in plan.depots]))
    assert plan.total_distance < 1.0001 * finish(transport(table, sizes, room, np.zeros(5))).cost


def test_the_bound_takes_capacities_into_account():
    customers, demand = (values[::10] for values in sample())
    options = {"demand": demand, "sites": "customers"}
    plan = plan_depots(customers, 5, capacity=demand.sum() / 4.9, **options)
    assert plan_depots(customers, 5, **options).cost < plan.lower_bound
    assert 0 <= plan.gap < 0.02
