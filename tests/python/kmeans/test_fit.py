import csv
import itertools

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.results import Step
from centroidal.kmeans.seeding.starts import RULES
from centroidal.kmeans.settings import Settings
from centroidal.support.errors import InputError
from centroidal.support.options import checked
from centroidal.work import finish
from clouds import AWKWARD, SHAPES, awkward, cloud, missed_clusters, squared_distances


def fit(points, k, weights=None, **options):
    return finish(fit_kmeans(points, weights, checked(Settings, {"n_clusters": k, **options})))


def least_inertia(points, k):
    """By trying every labelling."""
    members = np.eye(k)[np.array(list(itertools.product(range(k), repeat=len(points))))]
    sums, sizes = np.einsum("lnk,nd->lkd", members, points), members.sum(axis=1)
    explained = (np.square(sums).sum(axis=2) / np.maximum(sizes, 1)).sum(axis=1)
    return np.square(points).sum() - explained.max()


@pytest.mark.parametrize("seed", range(12))
def test_small_sets_reach_the_true_optimum(seed):
    points = np.random.default_rng(seed).normal(size=(9, 2 + seed % 3))
    assert fit(points, 3).inertia == pytest.approx(least_inertia(points, 3))


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("d", [2, 11])
def test_the_result_is_consistent_and_no_worse_for_refining(kind, d):
    rng = np.random.default_rng(d)
    points, weights = awkward(kind, 300, d, np.float32, rng), rng.integers(4, size=300) ** 6.0
    found = fit(points, 7, weights, refine=0.1)
    squared = squared_distances(points, found.centers)
    np.testing.assert_array_equal(found.labels, squared.argmin(axis=1))
    assert found.inertia == pytest.approx(squared.min(axis=1) @ weights, 1e-12)
    assert found.inertia <= fit(points, 7, weights, refine=False).inertia
    assert (np.diff(np.bincount(found.labels, weights, 7)) <= 0).all()


@pytest.mark.parametrize(
    ("n", "d", "init"),
    [*((900, 3, rule) for rule in RULES), (30_000, 2, RULES[0]), (30_000, 9, RULES[0])],
)
def test_row_order_threads_and_float_width_change_nothing(n, d, init):
    points = cloud(n, d, 6, "overlapping").round(2)
    rng = np.random.default_rng(0)
    weights, order = rng.random(n), rng.permutation(n)
    first = fit(points, 6, weights, init=init, n_threads=1)
    other = fit(points[order].astype(np.float64), 6, weights[order], init=init, n_threads=2)
    np.testing.assert_array_equal(other.labels, first.labels[order])
    np.testing.assert_array_equal(other.centers, first.centers)


def test_whole_weights_equal_repeated_rows():
    points = cloud(200, 4, 5, "structureless")
    counts = np.random.default_rng(0).integers(4, size=200)
    weighted, repeated = fit(points, 5, counts), fit(points.repeat(counts, axis=0), 5)
    np.testing.assert_array_equal(weighted.labels.repeat(counts), repeated.labels)
    np.testing.assert_allclose(weighted.centers, repeated.centers, atol=1e-14)


@pytest.mark.parametrize("d", [2, 10])
def test_a_few_far_rows_among_many_get_their_own_clusters(d):
    points = cloud(60_000, d, 1, "structureless")
    points[[5, 40_000], 0], points[777, 1] = 3000, -3000
    assert np.bincount(fit(points, 3).labels).tolist() == [59_997, 2, 1]


@pytest.mark.parametrize("shape", SHAPES)
def test_large_default_fits_are_no_worse_than_scikit_learn(shape):
    points = cloud(100_000, 3, 12, shape, np.float64)
    assert fit(points, 12).inertia <= KMeans(12, random_state=0).fit(points).inertia_ * (1 + 1e-12)


def test_restarts_keep_the_best_and_show_its_steps():
    points = cloud(600, 2, 12, "separated")
    options = {"init": "random", "refine": False, "tol": 0}
    inertias = [fit(points, 12, n_init=count, **options).inertia for count in (1, 3, 20)]
    assert inertias == sorted(inertias, reverse=True)
    assert inertias[2] < inertias[0]
    work = fit_kmeans(points, None, Settings(12, n_init=20, **options), watch=True)
    assert [item for item in work if isinstance(item, Step)][-1].inertia == inertias[2]


def test_an_escape_leaves_the_optimum_in_which_lloyd_sticks():
    points = np.array([[0.0, 0], [0, 1], [10, 0], [10, 1]])
    assert fit(points, 2, init=points[:2]).inertia == 100
    work = fit_kmeans(points, None, Settings(2, init=points[:2], refine=True), watch=True)
    steps = [item for item in work if isinstance(item, Step)]
    assert "escape" in [step.phase for step in steps]
    assert steps[-1].inertia == 1


def test_cosine_ignores_length_and_counts_one_minus_the_cosine():
    rng = np.random.default_rng(0)
    points = cloud(800, 10, 5, "overlapping", np.float64)
    found = fit(points * 2.0 ** rng.integers(-400, 300, (800, 1)), 5, metric="cosine")
    cosines = points / np.linalg.norm(points, axis=1, keepdims=True) @ found.centers.T
    np.testing.assert_allclose(np.linalg.norm(found.centers, axis=1), 1)
    np.testing.assert_array_equal(found.labels, cosines.argmax(axis=1))
    assert found.inertia == pytest.approx((1 - cosines.max(axis=1)).sum())


def test_cosine_steps_end_on_the_inertia_of_the_result():
    points, settings = cloud(300, 4, 3, "overlapping"), Settings(3, metric="cosine", tol=0)
    steps = [item for item in fit_kmeans(points, None, settings, True) if isinstance(item, Step)]
    assert steps[-1].inertia == pytest.approx(finish(fit_kmeans(points, None, settings)).inertia)


def test_a_row_of_zeros_moves_no_direction():
    found = fit([[2, 0], [0, 0], [0, 3], [0, 5]], 2, metric="cosine")
    assert (found.centers.tolist(), found.inertia) == ([[0, 1], [1, 0]], 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "n_clusters is 0"),
        ({"k": 2.5}, "n_clusters is 2.5"),
        ({"k": 9}, "n_samples=3"),
        ({"k": 2, "init": "best"}, "init is 'best'"),
        ({"k": 2, "init": np.zeros((3, 2))}, r"init has shape \(3, 2\)"),
        ({"k": 1, "init": [[0, np.nan]]}, "init contains NaN at row 0, column 1"),
        ({"k": 2, "tol": -1}, "tol is -1"),
        ({"k": 2, "algorithm": "full"}, "algorithm is 'full'"),
    ],
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(InputError, match=message):
        fit([[0, 0], [1, 1], [2, 5]], **options)


# Proven by Aloise, Hansen and Liberti (2012), for Fisher's version of the data.
IRIS_OPTIMA = [152.348, 78.8514, 57.2285, 46.4462, 39.0400, 34.2982, 29.9889, 27.7861, 25.8340]


@pytest.mark.parametrize(("k", "optimum"), list(enumerate(IRIS_OPTIMA, 2)))
def test_the_proven_optima_of_iris_are_reached(k, optimum):
    found = [fit(load_iris().data, k, random_state=seed).inertia for seed in range(5)]
    assert found == pytest.approx([optimum] * 5, rel=1e-5)


def test_published_optima_are_reached(data):
    with (data / "best-known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["objective"] == "sse"]
    gaps = []
    for row in rows:
        points = np.loadtxt(data / f"{row['instance']}.csv", delimiter=",", skiprows=1)
        gaps.append(fit(points, int(row["k"])).inertia / float(row["value"]) - 1)
    assert np.mean(gaps) <= 0.001
    assert -1e-4 <= min(gaps) <= max(gaps) <= 0.01


@pytest.mark.parametrize("name", ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "birch1"])
def test_every_true_cluster_is_found(data, name):
    table = np.loadtxt(data / "labelled" / f"{name}.csv", delimiter=",", skiprows=1)
    points, groups = table[:, :-1], table[:, -1]
    for seed in range(3):
        found = fit(points, len(set(groups)), random_state=seed)
        assert missed_clusters(points, groups, found.centers) == 0
