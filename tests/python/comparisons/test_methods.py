import numpy as np
import pytest
from sklearn import cluster, datasets
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from centroidal.comparisons.dbscan import dbscan
from centroidal.comparisons.methods import METHODS, WEIGHTED, compare
from centroidal.comparisons.mixture import gaussian_mixture
from centroidal.comparisons.spectral import spectral
from centroidal.comparisons.ward import ward
from centroidal.support.errors import InputError
from centroidal.work import finish

TABLES = {
    "moons": (datasets.make_moons(403, noise=0.09, random_state=0)[0], 2),
    "blobs": (datasets.make_blobs(301, centers=4, cluster_std=1.6, random_state=1)[0], 4),
    "wide": (datasets.make_blobs(250, 7, centers=3, cluster_std=4, random_state=2)[0], 3),
    "line": (np.random.default_rng(3).gamma(2, size=(97, 1)), 3),
}
each_table = pytest.mark.parametrize(("points", "k"), TABLES.values(), ids=TABLES)
each_method = pytest.mark.parametrize("method", METHODS)


@each_table
def test_ward_equals_scikit_learn(points, k):
    for count in (1, k, 25):
        theirs = cluster.AgglomerativeClustering(count).fit_predict(points)
        assert adjusted_rand_score(finish(ward(points, count)), theirs) == 1


@each_table
@pytest.mark.parametrize("share", [0.3, 0.6, 1, 30])
@pytest.mark.parametrize("min_points", [1, 5, 12])
def test_dbscan_equals_scikit_learn(points, k, share, min_points):
    points = np.concatenate([points, points[:40]])
    radius = finish(dbscan(points)).radius * share
    ours = finish(dbscan(points, radius, min_points))
    theirs = cluster.DBSCAN(radius, min_samples=min_points).fit(points)
    cores = theirs.core_sample_indices_
    assert list(np.flatnonzero(ours.is_core)) == list(cores)
    assert list(ours.labels < 0) == list(theirs.labels_ < 0)
    assert adjusted_rand_score(ours.labels[cores], theirs.labels_[cores]) == 1
    for row in np.flatnonzero((ours.labels >= 0) & ~ours.is_core):
        nearest = cores[np.linalg.norm(points[cores] - points[row], axis=1).argmin()]
        assert ours.labels[row] == ours.labels[nearest]


@each_table
@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_spectral_equals_scikit_learn(points, k):
    theirs = cluster.SpectralClustering(k, affinity="nearest_neighbors", random_state=0)
    assert adjusted_rand_score(finish(spectral(points, k)), theirs.fit_predict(points)) == 1


@each_table
@pytest.mark.filterwarnings("ignore:Best performing initialization did not converge")
def test_mixture_follows_scikit_learn_from_the_same_start(points, k):
    points = points / points.std(axis=0)
    start = finish(gaussian_mixture(points, k, max_iter=0))
    theirs = GaussianMixture(
        k,
        tol=0,
        max_iter=15,
        weights_init=start.shares,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    ).fit(points)
    ours = finish(gaussian_mixture(points, k, max_iter=15, tol=0))
    assert ours.log_likelihood == pytest.approx(theirs.score(points), abs=1e-9)
    predicted = theirs.predict(points)
    assert adjusted_rand_score(ours.labels, predicted) == 1
    order = [predicted[ours.labels == label][0] for label in range(k)]
    np.testing.assert_allclose(ours.means, theirs.means_[order], atol=1e-8)
    np.testing.assert_allclose(ours.covariances, theirs.covariances_[order], atol=1e-8)


@each_method
def test_labels_ignore_row_order_offset_and_unit(method):
    points, k = TABLES["blobs"]
    labels = finish(compare(method, points, k))
    order = np.random.default_rng(0).permutation(len(points))
    assert list(finish(compare(method, points[order], k))) == list(labels[order])
    for moved in (points + 5.8e6, points * 1e-9):
        assert adjusted_rand_score(finish(compare(method, moved, k)), labels) == 1
    sizes = np.bincount(labels[labels >= 0])
    assert list(sizes) == sorted(sizes, reverse=True)


@pytest.mark.parametrize("method", WEIGHTED)
def test_weights_are_repetitions(method):
    points, k = TABLES["blobs"]
    weights = np.random.default_rng(0).integers(4, size=len(points))
    labels = finish(compare(method, points, k, weights))
    assert labels.min() == 0
    assert list(finish(compare(method, points.repeat(weights, axis=0), k))) == list(
        labels.repeat(weights)
    )


@pytest.mark.parametrize("method", ["mixture", "ward", "spectral"])
def test_tiny_tables_with_a_constant_column(method):
    points = np.array([[0, 7], [1, 7], [2, 7], [10, 7], [11, 7], [11, 7], [12, 7]])
    assert list(finish(compare(method, points, 2))) == [1, 1, 1, 0, 0, 0, 0]
    assert list(finish(compare(method, points[:1], 1))) == [0]
    with pytest.raises(InputError, match="k is 7, but there are 6 distinct rows"):
        finish(compare(method, points, 7))


def test_dbscan_on_a_few_rows():
    assert list(finish(dbscan(np.ones((2, 2)))).labels) == [-1, -1]
    assert list(finish(dbscan(np.ones((5, 2)))).labels) == [0] * 5


def test_ward_ends_on_a_grid_of_ties():
    grid = np.indices((12, 12)).reshape(2, -1).T
    assert len(set(finish(ward(grid, 9)))) == 9


@each_method
def test_refusals_name_the_limit_or_the_place(method):
    most = METHODS[method].most_rows
    with pytest.raises(InputError, match=f"up to {most:,} rows"):
        finish(compare(method, np.zeros((most + 1, 1)), 2))
    with pytest.raises(InputError, match="NaN at row 1, column 0"):
        finish(compare(method, np.array([[0], [np.nan], [1]]), 2))
