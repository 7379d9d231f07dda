import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from sklearn.cluster import KMeans

from centroidal import InputError, Site, plan_depots
from centroidal.depots.geometry import EARTH
from depot_references import km, places, sample


def test_the_median_of_a_triangle_is_its_fermat_point():
    plan = plan_depots([(-1, 0), (1, 0), (0, 5)], 1, plane=True)
    assert plan.depots[0].position == pytest.approx((0, 3**-0.5), abs=1e-6)
    assert plan.total_distance == pytest.approx(5 + 3**0.5, 1e-12)


@pytest.mark.parametrize("heavy", [1.0001, 2, 1e9])
def test_a_customer_who_outweighs_the_rest_gets_the_depot(heavy):
    customers = [(48.123456789012, 11.5), (52.5, 13.4), (52.5, 13.4)]
    plan = plan_depots(customers, 1, demand=[2 * heavy, 1, 1])
    assert plan.depots[0].position == customers[0]


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("seed", range(4))
def test_one_depot_is_as_good_as_scipys_minimum_on_the_sphere(seed, power):
    rng = np.random.default_rng(seed)
    customers, demand = rng.uniform(-1, 1, (30, 2)) * (80, 45 * (seed + 1)), rng.random(30)

    def cost(place):
        return km([place], customers)[0] ** power @ demand

    best = min(minimize(cost, start, method="Nelder-Mead").fun for start in customers[:4])
    plan = plan_depots(customers, 1, demand=demand, objective=("distance", "squared")[power - 1])
    assert plan.cost == pytest.approx(cost(plan.depots[0].position), 1e-9)
    assert plan.cost <= best * (1 + 1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_two_depots_match_the_best_of_all_partitions(seed):
    rng = np.random.default_rng(seed)
    customers, demand = rng.random((6, 2)), rng.random(6)

    def weber(rows):
        own, weights = customers[rows], demand[rows]
        found = minimize(lambda x: cdist([x], own)[0] @ weights, own.mean(axis=0))
        return min(found.fun, (cdist(own, own) @ weights).min())

    sides = [np.array([True, *rest]) for rest in itertools.product([False, True], repeat=5)]
    best = min(weber(side) + weber(~side) for side in sides[:-1])
    assert plan_depots(customers, 2, demand=demand, plane=True).cost == pytest.approx(best, 1e-6)


def test_turning_the_globe_changes_no_cost():
    customers, demand = (values[::20] for values in sample())
    usual, points = plan_depots(customers, 4, demand=demand), EARTH.embed(customers)
    for target in (0, 0, 1), (0, 0, -1), (-1, 0, 0):  # the poles and the date line
        turn = Rotation.align_vectors([target], [points.mean(axis=0)])[0]
        turned = plan_depots(EARTH.coordinates(turn.apply(points)), 4, demand=demand)
        assert turned.cost == pytest.approx(usual.cost, 1e-7)


def test_the_squared_objective_is_k_means():
    rng = np.random.default_rng(0)
    customers, demand = rng.normal(size=(400, 2)), rng.random(400)
    plan = plan_depots(customers, 6, demand=demand, plane=True, objective="squared")
    assert plan.cost <= KMeans(6, n_init=30, random_state=0).fit(customers, None, demand).inertia_
    for j, depot in enumerate(plan.depots):
        own = plan.labels == j
        assert depot.position == pytest.approx(np.average(customers[own], 0, demand[own]))


def test_the_search_finds_every_one_of_many_groups():
    grid = np.array(list(itertools.product(range(0, 70, 10), repeat=2)), float)
    customers = np.repeat(grid, 60, axis=0) + np.random.default_rng(0).normal(size=(2940, 2))
    assert cdist(grid, places(plan_depots(customers, 49, plane=True))).min(axis=1).max() < 1


def test_free_sites_beat_the_published_p_median(data):
    customers = np.loadtxt(data / "benchmarks/fl1400.csv", delimiter=",", skiprows=1)
    assert plan_depots(customers, 20, plane=True).cost < 57857.55


def test_pinned_depots_stay_and_everyone_goes_to_the_nearest():
    customers, demand = sample()
    leased = [Site((52.42, 9.74), "North", pinned=True), (50.11, 8.68)]
    plan = plan_depots(customers, 4, demand=demand, existing=leased)
    assert [depot.position for depot in plan.depots[:2]] == [(52.42, 9.74), (50.11, 8.68)]
    assert [depot.pinned for depot in plan.depots] == [True, True, False, False]
    assert [depot.name for depot in plan.depots[:2]] == ["North", "Frankfurt am Main, Hesse"]
    distances = km(customers, places(plan))
    assert np.array_equal(plan.labels, distances.argmin(axis=1))
    assert plan.total_distance == pytest.approx(distances.min(axis=1) @ demand, 1e-10)
    assert plan.depots[2].load > plan.depots[3].load
    assert plan.lower_bound is plan.gap is None


def test_the_order_of_rows_does_not_matter():
    customers, demand = (values[::3] for values in sample())
    order = np.random.default_rng(0).permutation(len(demand))
    first = plan_depots(customers, 7, demand=demand)
    second = plan_depots(customers[order], 7, demand=demand[order])
    assert first.depots == second.depots
    assert np.array_equal(first.labels[order], second.labels)


def test_detour_units_and_costs_scale_the_figures():
    customers = [(0, 10), (0, 11), (0, 13)]
    plan = plan_depots(customers, 1, detour=1.25, units="miles", rate=2, fixed_cost=100)
    miles = 3 * 111.1950802 * 1.25 / 1.609344
    assert (plan.units, plan.total_distance) == ("miles", pytest.approx(miles))
    assert plan.cost == pytest.approx(2 * miles + 100)


def test_a_fixed_cost_chooses_the_cheapest_number_of_depots():
    customers, demand = (values[::60] for values in sample())
    costs = [plan_depots(customers, k, demand=demand, fixed_cost=4000).cost for k in range(1, 13)]
    assert plan_depots(customers, demand=demand, fixed_cost=4000).cost == min(costs) < costs[-1]


def test_many_customers_need_linear_memory():
    customers = np.random.default_rng(0).uniform(-60, 60, (60_000, 2))
    plan_depots(customers[:2000], 2)
    tracemalloc.start()
    plan_depots(customers, 30)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000 * 300 + 20e6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": 4}, "only 3 places"),
        ({"k": None}, "Nothing decides how many"),
        ({"demand": [1, -2, 1]}, "demand, row 1, is -2"),
        ({"demand": [0, 0, 0]}, "All demand is 0"),
        ({"demand": [1, 2]}, "demand has the shape"),
        ({"coordinates": [(0, 1), (np.nan, 2)]}, "row 1.*no number"),
        ({"coordinates": [(0, 1), (120, 2)]}, "row 1.*swapped"),
        ({"coordinates": [(1e200, 0), (-1e200, 0)], "plane": True}, "beyond 1e15"),
        ({"coordinates": [(1e-200, 0), (9e-200, 0)], "plane": True}, "would vanish"),
        ({"coordinates": []}, "shape"),
        ({"existing": [(1, 1), (2, 2)]}, "2 depots are pinned"),
        ({"method": "exact"}, "listed sites"),
        ({"capacitiy": 3}, "Did you mean capacity"),
        ({"k": 2, "capacities": [5]}, "capacities has 1"),
        ({"cover": 90}, "needs a distance"),
        ({"cover": 90, "within": 5}, "with 1 depot that has 90%.*most found is 33.3%"),
        ({"goal": "cover"}, "number of depots and the distance"),
        ({"goal": "cover", "cover": 90, "within": 5}, "Keep one"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        plan_depots(**{"coordinates": [(1, 1), (2, 2), (3, 3)], "k": 1} | options)
