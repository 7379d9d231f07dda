"""Mini-batch, bisecting and X-means."""

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics.pairwise import cosine_distances
from threadpoolctl import threadpool_limits

import centroidal
from centroidal import InputError, MiniBatchKMeans, XMeans
from centroidal.kmeans.variants.minibatch import BatchStep
from centroidal.kmeans.variants.splitting import SplitStep
from centroidal.methods.registry import FitSettings, fit_method
from centroidal.support.options import checked
from clouds import squared_distances
from parity import blobs

OPTIONS = [
    {"method": "mini-batch", "n_clusters": 7, "batch_size": 256},
    {"method": "mini-batch", "n_clusters": 7, "refine": False},
    {"method": "bisecting", "n_clusters": 7},
    {"method": "bisecting", "n_clusters": 7, "refine": False, "n_init": 2},
    {"method": "x-means", "max_clusters": 12},
]
every_method = pytest.mark.parametrize("options", OPTIONS, ids=str)


@every_method
def test_rows_go_to_their_nearest_centre_and_the_heaviest_cluster_is_first(options):
    points, weights = blobs(6000, 3, 5, spread=2), np.random.default_rng(0).random(6000)
    result = centroidal.fit(points, sample_weight=weights, **options)
    table = squared_distances(points, result.centers)
    assert result.labels.tolist() == table.argmin(axis=1).tolist()
    assert result.inertia == pytest.approx(table.min(axis=1) @ weights)
    assert (np.diff(np.bincount(result.labels, weights)) <= 0).all()


@every_method
def test_neither_row_order_nor_threads_change_a_bit(options):
    points = blobs(30_000, 6, 5, spread=3, decimals=0)
    order = np.random.default_rng(0).permutation(len(points))
    one, two = (
        centroidal.fit(points, n_threads=1, **options),
        centroidal.fit(points[order], n_threads=2, **options),
    )
    assert one.centers.tolist() == two.centers.tolist()
    assert one.labels[order].tolist() == two.labels.tolist()
    assert one.inertia == two.inertia


@every_method
def test_a_weight_is_a_repetition(options):
    points, counts = blobs(5000, 2, 5, decimals=2), np.random.default_rng(0).integers(0, 4, 5000)
    weighted = centroidal.fit(points, sample_weight=counts, **options)
    repeated = centroidal.fit(points.repeat(counts, axis=0), **options)
    np.testing.assert_allclose(weighted.centers, repeated.centers)


@every_method
def test_cosine_ignores_lengths_and_a_row_of_zeros_costs_its_weight(options):
    rng = np.random.default_rng(0)
    points, weights = blobs(4000, 5, 6) * rng.lognormal(0, 3, (4000, 1)), rng.random(4000)
    points[7] = 0
    result = centroidal.fit(points, sample_weight=weights, metric="cosine", **options)
    table = cosine_distances(points, result.centers)
    np.testing.assert_allclose(np.linalg.norm(result.centers, axis=1), 1)
    assert np.delete(result.labels, 7).tolist() == np.delete(table.argmin(axis=1), 7).tolist()
    assert (result.labels == centroidal.predict(points, result.centers, metric="cosine")).all()
    assert result.inertia == pytest.approx(table.min(axis=1) @ weights)
    best = centroidal.fit(points, len(result.centers), sample_weight=weights, metric="cosine")
    assert result.inertia < 1.2 * best.inertia


@pytest.mark.parametrize("method", ["mini-batch", "bisecting"])
def test_directions_that_cancel_out_still_get_a_unit_centre(method):
    result = centroidal.fit([[2, 0], [-3, 0]], 1, method=method, metric="cosine")
    assert (np.linalg.norm(result.centers), result.inertia) == (1, 2)


def test_partial_fit_by_cosine():
    model = MiniBatchKMeans(2, init=[[1, 0], [-1, 0]], metric="cosine")
    model.partial_fit([[4, 3], [-9, 0]]).partial_fit([[40, -30]])
    np.testing.assert_allclose(model.cluster_centers_, [[1, 0], [-1, 0]], atol=1e-15)
    assert model.inertia_ == pytest.approx(0.2)


@every_method
def test_two_scales_in_float32(options):
    points = (blobs(2000, 2, 1) + np.repeat([[-1e6], [1e6]], 1000, axis=0)).astype(np.float32)
    result = centroidal.fit(points, **options)
    assert not set(result.labels[:1000]) & set(result.labels[1000:])
    assert result.inertia < 2.2 * len(points)


@pytest.mark.parametrize("name", ["MiniBatchKMeans", "BisectingKMeans"])
@pytest.mark.parametrize("has_start", [False, True])
def test_inertia_is_no_worse_than_scikit_learns(name, has_start):
    def mean_inertia(library):
        total = 0
        for seed in range(4):
            points = blobs(20_000, 8, 12, seed, spread=3)
            given = {"init": points[:12]} if name == "MiniBatchKMeans" else {"init": "k-means++"}
            model = getattr(library, name)(12, random_state=seed, **(given if has_start else {}))
            total += model.fit(points).inertia_
        return total

    with threadpool_limits(1):
        assert mean_inertia(centroidal) <= mean_inertia(cluster)


def test_partial_fit_keeps_running_means_worked_by_hand():
    model = MiniBatchKMeans(3, init=[[0], [10], [99]]).partial_fit([[1], [3], [12]])
    assert model.cluster_centers_.tolist() == [[2], [12], [99]]
    model.partial_fit([[5], [20]], sample_weight=[1, 3])
    assert model.cluster_centers_.tolist() == [[3], [18], [99]]
    assert (model.labels_.tolist(), model.inertia_, model.n_steps_) == ([0, 1], 16, 2)


def test_partial_fit_reaches_the_full_fit():
    points, model = blobs(20_000, 4, 6), MiniBatchKMeans(6)
    for batch in np.array_split(points, 40):
        model.partial_fit(batch)
    assert -model.score(points) == pytest.approx(centroidal.fit(points, 6).inertia, rel=1e-3)


def test_batch_steps_name_their_rows():
    points = blobs(500, 2, 3)
    work = fit_method(
        points,
        None,
        FitSettings(3, method="mini-batch", init=points[:3], batch_size=20),
    )
    steps = [step for step in work if isinstance(step, BatchStep)]
    assert steps[0].centers.tolist() == points[:3].tolist()
    assert [bool(step.stop) for step in steps] == [False] * (len(steps) - 1) + [True]
    for step in steps:
        assert (
            step.labels.tolist()
            == squared_distances(points[step.rows], step.centers).argmin(1).tolist()
        )


@pytest.mark.parametrize(
    ("strategy", "parent"), [("biggest_inertia", 150), ("largest_cluster", 1.5)]
)
def test_bisecting_splits_the_cluster_that_its_strategy_names(strategy, parent):
    points = np.array([[0], [1], [2], [3], [140], [160.0]])
    options = {"method": "bisecting", "n_clusters": 3, "bisecting_strategy": strategy}
    _, last = (
        s
        for s in fit_method(points, None, checked(FitSettings, options), True)
        if isinstance(s, SplitStep)
    )
    assert last.centers[last.parents].tolist() == [parent]
    assert last.labels.tolist() == squared_distances(points, last.moved).argmin(axis=1).tolist()


@pytest.mark.parametrize(
    ("name", "k"),
    [("s1", 15), ("s4", 15), ("a2", 35), ("d31", 31), ("unbalance", 8), ("dim128", 16)],
)
def test_x_means_finds_the_published_count(data, name, k):
    points = np.loadtxt(data / "labelled" / f"{name}.csv", delimiter=",", skiprows=1)[:, :-1]
    assert XMeans().fit(points).n_clusters_ == k


def test_x_means_on_a_grid_one_blob_and_repeated_values():
    rng = np.random.default_rng(0)
    grid = np.mgrid[:5, :5].reshape(2, -1).T.repeat(60, axis=0)
    noisy = grid + rng.normal(0, 0.1, grid.shape)
    assert XMeans().fit(noisy).n_clusters_ == 25
    assert XMeans().fit(noisy, sample_weight=np.full(len(grid), 1e6)).n_clusters_ == 25
    assert XMeans().fit(grid).n_clusters_ == 25
    assert XMeans().fit(rng.normal(size=(500, 3))).n_clusters_ == 1
    assert XMeans(min_clusters=3).fit(rng.normal(size=(500, 3))).n_clusters_ == 3


def test_x_means_gives_a_lone_row_a_centre_only_if_it_is_far():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 60)) + 30 * rng.normal(size=(4, 60)).repeat(100, axis=0)
    points[::50] += 5 * rng.normal(size=(8, 60))
    assert XMeans().fit(points).n_clusters_ == 4
    points[1] += 1000
    assert XMeans().fit(points).n_clusters_ == 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "x-means", "min_clusters": 5, "max_clusters": 4}, "max_clusters is 4"),
        ({"method": "x-means", "n_clusters": 3}, "n_clusters is not an option of x-means"),
        ({"method": "mini-batch", "batch_size": 0}, "batch_size is 0"),
        ({"method": "bisecting", "init": np.zeros((8, 2))}, "each split draws its own start"),
        ({"method": "bisecting", "metric": "manhattan"}, "which bisecting does not offer"),
        ({"method": "kmeans"}, "must be 'k-means'"),
        ({"n_iter": 3}, "no option 'n_iter'"),
        ({"device": "cuda"}, "device is 'cuda'"),
    ],
)
def test_options_are_checked(options, message):
    with pytest.raises(InputError, match=message):
        centroidal.fit(blobs(50, 2, 2), **options)
