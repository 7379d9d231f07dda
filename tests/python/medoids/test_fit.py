import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances

from centroidal.medoids import exact
from centroidal.medoids import fit as medoids_fit
from centroidal.medoids.fit import fit_medoids
from centroidal.medoids.problem import SEARCHES, Move, Problem
from centroidal.medoids.screen import Screen
from centroidal.support.errors import InputError
from centroidal.work import finish
from p_median import distance_matrix, published

METRICS = ["euclidean", "manhattan", "cosine", "haversine", "precomputed"]


def fit(points, k, metric="euclidean", method="fasterpam", weights=None, **options):
    return finish(fit_medoids(Problem(points, k, metric, weights=weights), method, **options))


def reference_costs(customers, candidates, metric):
    if metric == "haversine":
        return haversine_distances(np.radians(customers), np.radians(candidates))
    return cdist(customers, candidates, "cityblock" if metric == "manhattan" else metric)


def random_problem(seed, n, m, k):
    """A problem that mixes the features at random, with its costs from other libraries."""
    rng = np.random.default_rng(seed)
    metric = METRICS[seed % 5]
    d = 2 if metric == "haversine" else rng.choice([2, 3, 11, 40])
    customers, candidates = (rng.uniform(-89, 89, (size, d)) for size in (n, m))
    if rng.random() < 0.4:
        customers, candidates = (
            np.round(rows, -1) + 0.5 * np.sign(-rows) for rows in (customers, candidates)
        )
        customers, candidates = customers.clip(-90, 90), candidates.clip(-90, 90)
    options = {
        "weights": rng.integers(0, 5, n) * rng.choice([1, 0.37]) + (np.arange(n) == 0),
        "pinned": rng.permutation(m)[: rng.integers(3) % (k + 1)],
        "squared": metric != "cosine" and rng.random() < 0.3,
    }
    if metric == "precomputed":
        customers = costs = rng.integers(0, 60, (n, m)).astype(float)
    else:
        costs, options["candidates"] = reference_costs(customers, candidates, metric), candidates
    costs = costs ** (1 + options["squared"])
    options["fixed_costs"] = np.rint(rng.random(m) * costs.mean() * 5) * (rng.random() < 0.5)
    return Problem(customers, k, metric, **options), costs


def cost_of(problem, costs, sites):
    return costs[:, sites].min(axis=1) @ problem.weights + problem.fixed_costs[sites].sum()


def linear_bound(problem, costs):
    """The textbook model's relaxation, which the best prices reach."""
    n, m = costs.shape
    served = np.c_[np.zeros((n, m)), np.eye(n).repeat(m, axis=1)]
    return linprog(
        np.r_[problem.fixed_costs, (costs * problem.weights[:, None]).ravel()],
        np.c_[-np.tile(np.eye(m), (n, 1)), np.eye(n * m)],
        np.zeros(n * m),
        np.r_[served, [np.arange(m + n * m) < m]],
        np.r_[np.ones(n), problem.k],
        [(column in problem.pinned, 1) for column in range(m + n * m)],
    ).fun


@pytest.mark.parametrize("method", SEARCHES)
def test_by_hand(method):
    plan = fit([[0], [1], [3], [20], [21], [22], [23], [40]], 2, method=method, start=[0, 7])
    assert_array_equal(plan.sites, [1, 5])
    assert_array_equal(plan.labels, [0, 0, 0, 1, 1, 1, 1, 1])
    assert plan.cost == 3 + 22


@pytest.mark.parametrize("seed", range(60))
def test_exact_equals_brute_force_and_no_bound_exceeds_it(seed):
    problem, costs = random_problem(seed, 45, 13, 1 + seed % 4)
    free = np.setdiff1d(np.arange(13), problem.pinned)
    optimum = min(
        cost_of(problem, costs, [*problem.pinned, *others])
        for others in itertools.combinations(free, problem.k - len(problem.pinned))
    )
    best = finish(fit_medoids(problem, "exact", refine=False))
    assert best.proven and best.lower_bound == best.cost == pytest.approx(optimum, rel=1e-9)
    rough = finish(fit_medoids(problem, "alternate", bound=True))
    assert 0.99 * linear_bound(problem, costs) < rough.lower_bound <= optimum * (1 + 2e-9)


@pytest.mark.parametrize("seed", range(4, 80, 5))
def test_highs_closes_the_same_gaps_as_branching(seed, monkeypatch):
    problem = random_problem(seed, 50, 22, 3)[0]
    by_branching = finish(fit_medoids(problem, "exact"))
    monkeypatch.setattr(exact, "_BRANCHING_EFFORT", 0)
    monkeypatch.setattr(medoids_fit, "_swap", lambda *_: iter(()))
    plan = finish(fit_medoids(problem, "exact"))
    assert plan.proven and plan.cost == pytest.approx(by_branching.cost, rel=1e-9)


@pytest.mark.parametrize("limit", ["_MOST_PAIRS", "_NODE_PAIRS"])
def test_at_a_limit_the_best_plan_comes_with_its_gap(limit, monkeypatch):
    costs = np.random.default_rng(0).random((45, 45))
    optimum = fit(costs, 4, "precomputed", "exact").cost
    monkeypatch.setattr(exact, "_BRANCHING_EFFORT", 0)
    monkeypatch.setattr(exact, limit, 0)
    plan = fit(costs, 4, "precomputed", "exact")
    assert not plan.proven and 0 < plan.lower_bound < optimum <= plan.cost
    assert "reached its limit" in plan.warnings[0]


@pytest.mark.parametrize("seed", range(20))
def test_no_single_swap_improves_a_plan(seed):
    problem, costs = random_problem(seed, 600, 70, 1 + seed)
    plan = finish(fit_medoids(problem, refine=seed % 3 == 0))
    assert_array_equal(plan.sites[: len(problem.pinned)], problem.pinned)
    assert len(set(plan.sites)) == problem.k
    assert plan.cost == pytest.approx(cost_of(problem, costs, plan.sites), rel=1e-9)
    assert_allclose(plan.distances, costs[np.arange(600), plan.sites[plan.labels]], atol=1e-7)
    for slot, site in itertools.product(range(len(problem.pinned), problem.k), range(70)):
        if site not in plan.sites:
            swapped = np.where(np.arange(problem.k) == slot, site, plan.sites)
            assert cost_of(problem, costs, swapped) >= plan.cost * (1 - 1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_alternating_follows_the_textbook(seed):
    rng = np.random.default_rng(seed)
    points, start = rng.normal(size=(90, 2)), rng.choice(90, 3 + 3 * seed, replace=False)
    costs, expected, sites = cdist(points, points), [], start
    while True:
        labels = costs[:, sites].argmin(axis=1)
        groups = [np.flatnonzero(labels == slot) for slot in range(len(start))]
        sites = [group[costs[np.ix_(group, group)].sum(axis=0).argmin()] for group in groups]
        expected.append(sites)
        if (costs[:, sites].argmin(axis=1) == labels).all():
            break
    work = fit_medoids(Problem(points, len(start)), "alternate", start=start, watch=True)
    assert [list(step.moved) for step in work if isinstance(step, Move)] == expected


@pytest.mark.parametrize("offset", [0, 1e7])
def test_the_screen_changes_no_result(offset, monkeypatch):
    points = np.random.default_rng(0).normal(size=(500, 48)).round()
    points[:200] += offset
    screened = fit(points, 12, refine=False)
    monkeypatch.setattr(Screen, "hopes", lambda *given: np.full(len(given[2].sites), np.inf))
    assert_array_equal(fit(points, 12, refine=False).sites, screened.sites)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_perturbations_on_a_sample_come_close_to_the_bound(metric):
    rng = np.random.default_rng(2)
    points, weights = rng.random((7000, 2)), rng.lognormal(size=7000)
    options = {"weights": weights, "pinned": [5], "fixed_costs": rng.random(400)}
    if metric == "precomputed":
        problem = Problem(cdist(points, points[:400]), 8, metric, **options)
    else:
        problem = Problem(points, 8, candidates=points[:400], **options)
    plan = finish(fit_medoids(problem, bound=True))
    assert plan.sites[0] == 5 and plan.cost < 1.005 * plan.lower_bound


def test_a_watched_search_reports_a_chain_of_improvements():
    points = np.random.default_rng(0).normal(size=(300, 2))
    work = fit_medoids(Problem(points, 9), start=np.arange(9), watch=True)
    moves = [step for step in work if isinstance(step, Move)]
    assert_array_equal(moves[0].sites, np.arange(9))
    for earlier, later in itertools.pairwise(moves):
        assert_array_equal(earlier.moved, later.sites)
        assert later.cost < earlier.cost
    assert_array_equal(moves[-1].moved, fit(points, 9, start=np.arange(9)).sites)


@pytest.mark.parametrize("method", ["fasterpam", "alternate"])
@pytest.mark.parametrize("metric", ["manhattan", "precomputed"])
def test_row_order_and_threads_change_nothing(method, metric):
    rng = np.random.default_rng(3)
    points, order = rng.normal(size=(2500, 3)).round(1), rng.permutation(2500)
    plans = []
    for rows, n_threads in [(points, 1), (points[order], 3)]:
        given = cdist(rows, rows) if metric == "precomputed" else rows
        plans.append(fit(given, 7, metric, method, n_threads=n_threads))
    assert_array_equal(points[plans[0].sites], points[order][plans[1].sites])
    assert_array_equal(plans[0].labels[order], plans[1].labels)
    assert plans[0].cost == plans[1].cost


def test_weights_count_as_repeats_and_zero_as_absence():
    rng = np.random.default_rng(5)
    points, weights = rng.normal(size=(200, 2)), rng.integers(4, size=200)
    repeated = points.repeat(weights, axis=0)
    assert_array_equal(
        points[fit(points, 6, weights=weights).sites], repeated[fit(repeated, 6).sites]
    )


@pytest.mark.parametrize("method", SEARCHES)
def test_fewer_distinct_rows_than_clusters(method):
    plan = fit([[0], [0], [0], [1], [1]], 3, method=method)
    assert_array_equal(plan.labels, [0, 0, 0, 1, 1])
    assert plan.cost == 0 and len(set(plan.sites)) == 3
    assert "only 2 distinct" in plan.warnings[0] and "3 clusters" in plan.warnings[0]


def test_across_the_date_line():
    assert list(
        fit([[0, 179], [0, -179], [0, 180], [0, 170], [0, -170]], 1, "haversine").sites
    ) == [2]


def test_huge_costs_for_missing_roads_hide_no_small_saving():
    points = np.random.default_rng(1).random((120, 2))
    costs = cdist(points, points)
    costs[:60, 60:] = costs[60:, :60] = 1e18
    assert fit(costs, 2, "precomputed").cost == pytest.approx(
        costs[:60, :60].sum(axis=0).min() + costs[60:, 60:].sum(axis=0).min()
    )


def test_memory_is_linear():
    points = np.random.default_rng(0).random((50_000, 2))
    fit(points[:3000], 30, refine=False)
    tracemalloc.start()
    plan = fit(points, 30, refine=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000 * 400 and len(plan.labels) == 50_000


@pytest.mark.parametrize(
    ("points", "k", "options", "words"),
    [
        ([[0], [1]], 0, {}, "n_clusters is 0"),
        ([[0], [1]], 3, {}, "n_clusters=3 is more than n_samples=2"),
        ([[0], [np.nan]], 1, {}, "NaN at row 1"),
        ([[0], [1]], 1, {"metric": "road"}, "metric is 'road'"),
        ([[0, 0], [1, 2]], 1, {"metric": "cosine"}, "Row 0 of X is all zeros"),
        ([[0, 0], [120, 2]], 1, {"metric": "haversine"}, "Row 1 .* no place"),
        ([[0, -1], [1, 0]], 1, {"metric": "precomputed"}, "-1 at row 0, column 1"),
        ([[0], [1]], 1, {"pinned": [2]}, "pinned holds 2"),
        ([[0], [1]], 1, {"pinned": [0, 1]}, "at most n_clusters=1"),
        ([[0], [1]], 1, {"fixed_costs": [1, -1]}, "candidate 1 is -1"),
        ([[0], [1]], 1, {"candidates": [[0, 1]]}, "2 columns"),
    ],
)
def test_bad_input(points, k, options, words):
    with pytest.raises(InputError, match=words):
        Problem(points, k, **options)


def test_or_library_optima(data):
    gaps = []
    for instance, objective, k, optimum, _ in published(data, "orlib")[:10]:
        matrix = distance_matrix(data, instance, objective)
        plan = fit(matrix, k, "precomputed", bound=True)
        assert 0.98 * optimum < plan.lower_bound <= optimum
        gaps.append(plan.cost / optimum - 1)
        if len(matrix) <= 300:
            best = fit(matrix, k, "precomputed", "exact", refine=False)
            assert best.proven and best.cost == optimum
    assert np.mean(gaps) <= 2e-4
