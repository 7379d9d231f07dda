"""Every kind of rows goes through one driver, and so gets the same answers."""

import dask.array as da
import numpy as np
import pytest
from scipy import sparse

import centroidal
from centroidal.kmeans.results import Step
from centroidal.kmeans.seeding.starts import RULES, pick_start
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.rows.sparse import SparseRows
from centroidal.tables import samples
from centroidal.work import collect_steps, finish


def one_hot(seed, n=200):
    rng = np.random.default_rng(seed)
    return np.hstack([np.eye(m)[rng.integers(m, size=n)] for m in (4, 5, 3 + seed)[: 2 + seed % 2]])


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("seed", range(8))
def test_sparse_rows_get_the_dense_labels_through_ties_and_empty_clusters(seed, metric):
    points = one_hot(seed) * (1 + seed // 4 * np.arange(one_hot(seed).shape[1]) % 3)
    options = {"init": points[[0, 0, 0, 1, 1, 2, 3, 4, 5, 6]], "metric": metric}
    dense, order = centroidal.fit(points, 10, **options), np.random.default_rng(0).permutation(200)
    found = centroidal.fit(sparse.csr_matrix(points[order]), 10, **options)
    assert found.labels.tolist() == dense.labels[order].tolist()
    assert np.array_equal(found.centers, dense.centers)


def test_rows_equally_far_from_their_centre_each_refill_a_cluster():
    points = np.array([[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1.0]])
    found = centroidal.fit(sparse.csr_matrix(points), 5, init=np.zeros((5, 2)), max_iter=1)
    assert (sorted(found.labels), found.inertia) == ([0, 1, 2, 3, 4], 0)


def test_sparse_rows_follow_each_start_rule():
    """After one row at the origin, only greedy trials nearly always find the group worth more."""
    rows = SparseRows.of_dense(np.array([[0.0, 0], [3, 0], [0, 2]]))
    weights = np.array([1e9, 1, 1])

    def share_of_best(rule):
        draws = (
            pick_start(rows, weights, 2, rule, np.random.default_rng(seed)) for seed in range(300)
        )
        return np.mean([finish(work)[1] == 1 for work in draws])

    shares = {rule: share_of_best(rule) for rule in RULES}
    assert shares["random"] == pytest.approx(1 / 2, abs=0.08)
    assert shares["classic"] == pytest.approx(9 / 13, abs=0.08)
    assert shares["k-means++"] > 0.98 > shares["k-means||"] > 0.8


@pytest.fixture(params=["dense", "sparse", "file", "dask"])
def stored(request, tmp_path, monkeypatch):
    monkeypatch.setattr(samples, "STREAM_BYTES", 0)
    monkeypatch.setattr("centroidal.backends.files.spool.cache_folder", lambda: tmp_path)

    def as_file(points):
        np.save(tmp_path / "rows.npy", points)
        return tmp_path / "rows.npy"

    ways = {
        "sparse": sparse.csr_matrix,
        "file": as_file,
        "dask": lambda points: da.from_array(points, (90, -1)),
    }
    return ways.get(request.param, np.asarray)


def watched(rows, **options):
    work = fit_method(rows, None, FitSettings(metric="cosine", **options), watch=True)
    return finish(collect_steps(work, Step))


def test_cosine_steps_are_in_the_units_of_the_result(stored):
    points = np.vstack([np.random.default_rng(0).normal(size=(300, 4)), np.zeros((2, 4))])
    result, steps = watched(stored(points), n_clusters=3, init=points[:3], tol=0)
    assert steps[-1].inertia == result.inertia


@pytest.mark.parametrize("method", ["mini-batch", "bisecting", "x-means"])
def test_so_are_those_of_the_other_methods(method):
    points = np.random.default_rng(0).normal(size=(3000, 20))
    result, steps = watched(
        points, method=method, **({"max_clusters": 3} if method == "x-means" else {"n_clusters": 3})
    )
    assert [step.inertia for step in steps] == pytest.approx([result.inertia] * len(steps), rel=0.3)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(4))
def test_weighted_cosine_fits_agree_with_predict(dtype, seed):
    rng = np.random.default_rng(seed)
    points = (np.array([1e5, 1e7, 1e12, 1e6, 1e5, 1e8, 1e11]) + rng.normal(size=(255, 7))).astype(
        dtype
    )
    found = finish(fit_method(points, rng.random(255), FitSettings(17, metric="cosine")))
    assert np.array_equal(centroidal.predict(points, found.centers, metric="cosine"), found.labels)
    assert found.stop != "max_iter"


def test_the_largest_weights_may_lie_on_equal_rows(stored):
    points, weights = np.repeat([[0.0, 1], [5, 1], [9, 1]], 50, axis=0), np.full(150, 1e50)
    for rows, method in (stored(points), "k-means"), (points, "mini-batch"):
        found = centroidal.fit(rows, 3, sample_weight=weights, method=method)
        assert sorted(found.centers[:, 0]) == pytest.approx([0, 5, 9])


@pytest.mark.parametrize("tol", [0, 1e-4, 1])
def test_too_few_distinct_rows_are_named_whatever_their_means_round_to(stored, tol):
    points = np.repeat([[0.1, 0.7], [1 / 3, 2.3]], (7, 11), axis=0)
    with pytest.warns(centroidal.ClusteringWarning, match="only 2 distinct rows"):
        centroidal.fit(stored(points), 3, tol=tol)
