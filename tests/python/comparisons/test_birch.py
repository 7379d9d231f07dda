import pickle

import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import centroidal
from centroidal import Birch, ClusteringWarning
from centroidal.comparisons.birch import Tree
from centroidal.kmeans.settings import Settings
from centroidal.tables import samples
from centroidal.work import finish
from parity import blobs


def inertia(points, labels):
    return sum(points[labels == j].var(axis=0).sum() * (labels == j).sum() for j in set(labels))


@pytest.mark.parametrize(
    ("d", "threshold", "branching"), [(2, 0.5, 50), (3, 0.3, 2), (9, 2, 7), (2, 0.05, 8)]
)
def test_has_the_subclusters_of_scikit_learn_and_no_more_inertia(d, threshold, branching):
    points = blobs(3000, d, 8, spread=1.5)
    theirs = cluster.Birch(threshold=threshold, branching_factor=branching, n_clusters=8).fit(
        points
    )
    ours, centers = Birch(**theirs.get_params()).fit(points), theirs.subcluster_centers_
    assert ours.subcluster_centers_ == pytest.approx(centers[np.lexsort(centers.T[::-1])])
    assert ours.inertia_ <= inertia(points, theirs.labels_) * (1 + 1e-9)


def test_memory_is_bounded_and_no_row_is_lost():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(40_000, 12)) + 1e9, rng.random(40_000)
    finish((tree := Tree(12, Settings(5))).take(points, weights))
    means, totals, scatters = tree.subclusters()
    middle = np.average(points, axis=0, weights=weights)
    assert tree.was_condensed and 1000 < len(means) <= 4097
    assert totals.sum() == pytest.approx(weights.sum())
    spread = scatters.sum() + totals @ np.square(means - middle).sum(axis=1)
    assert spread == pytest.approx(weights @ np.square(points - middle).sum(axis=1), rel=1e-5)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_the_default_is_near_k_means_in_any_unit_and_order(unit, is_sorted):
    points = blobs(30_000, 3, 12) * unit
    points = points[points[:, 0].argsort()] if is_sorted else points
    model = Birch(n_clusters=12)
    for batch in np.array_split(points, 10):
        model = pickle.loads(pickle.dumps(model.partial_fit(batch)))
    assert inertia(points, model.predict(points)) < 1.01 * centroidal.fit(points, 12).inertia


def test_batches_and_a_streamed_file_equal_one_array(tmp_path, monkeypatch):
    points = blobs(5000, 4, 5)
    whole, parts = Birch(threshold=1, n_clusters=5).fit(points), Birch(threshold=1, n_clusters=None)
    for batch in np.array_split(points, 7):
        parts.partial_fit(batch)
    assert parts.predict(points).max() > 100
    assert parts.set_params(n_clusters=5).partial_fit().predict(points).tolist() == [*whole.labels_]
    monkeypatch.setattr(samples, "STREAM_BYTES", 0)
    np.save(path := tmp_path / "rows.npy", points)
    assert Birch(threshold=1, n_clusters=5).fit(path).labels_.tolist() == [*whole.labels_]
    assert centroidal.fit(path, 5, method="birch", threshold=1).inertia == whole.inertia_


def test_a_clusterer_may_group_the_subclusters():
    points, last = blobs(900, 2, 4), cluster.AgglomerativeClustering(4)
    labels = [
        kind(threshold=0.5, n_clusters=last).fit_predict(points) for kind in (Birch, cluster.Birch)
    ]
    assert adjusted_rand_score(*labels) == 1


def test_a_threshold_that_is_too_wide_is_named():
    with pytest.warns(
        ClusteringWarning, match="only 1 subcluster for 3 clusters. Lower the threshold"
    ):
        Birch(threshold=99).fit(blobs(99, 2, 3))
