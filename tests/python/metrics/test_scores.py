import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import metrics as reference

from centroidal import metrics
from centroidal.metrics.silhouette import silhouette
from centroidal.support.errors import ClusteringWarning, InputError
from centroidal.work import finish

SCORES = ["silhouette_score", "davies_bouldin_score", "calinski_harabasz_score"]


def blobs(n, d, k, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(k, size=n)
    return rng.normal(size=(n, d)) + 2 * rng.normal(size=(k, d))[labels], labels


def test_silhouette_by_hand():
    values = metrics.silhouette_samples([[0], [2], [10]], ["a", "a", "b"])
    assert_allclose(values, [8 / 10, 6 / 8, 0])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(("n", "d", "k"), [(7, 2, 3), (333, 3, 2), (700, 41, 9), (90, 2, 60)])
def test_silhouette_equals_scikit_learn(metric, n, d, k):
    points, labels = blobs(n, d, k)
    expected = reference.silhouette_samples(points, labels, metric=metric)
    assert_allclose(metrics.silhouette_samples(points, labels, metric=metric), expected, atol=1e-8)


def test_silhouette_on_the_sphere_and_from_a_matrix():
    rng = np.random.default_rng(1)
    places, labels = rng.uniform((-90, -180), (90, 180), (200, 2)), rng.integers(4, size=200)
    matrix = reference.pairwise.haversine_distances(np.radians(places))
    expected = reference.silhouette_samples(matrix, labels, metric="precomputed")
    for values, metric in [
        (places, "haversine"),
        (np.radians(places), "haversine"),
        (matrix, "precomputed"),
    ]:
        assert_allclose(metrics.silhouette_samples(values, labels, metric=metric), expected, 1e-9)


def test_silhouette_keeps_its_digits_at_two_scales():
    points, labels = blobs(200, 3, 4)
    points[labels > 1] += 1e9
    expected = reference.silhouette_samples(cdist(points, points), labels, metric="precomputed")
    assert_allclose(metrics.silhouette_samples(points, labels), expected, atol=1e-6)


def test_silhouette_ignores_threads_and_holds_no_matrix():
    points, labels = blobs(6000, 2, 3)
    alone = metrics.silhouette_samples(points, labels, n_threads=1)
    tracemalloc.start()
    shared = metrics.silhouette_samples(points, labels, n_threads=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(alone, shared)
    assert peak < 6000 * 1000


def test_a_sample_keeps_every_cluster_and_says_so():
    points, labels = np.r_[np.zeros(999), 9][:, None], np.r_[np.zeros(999), 1]
    result = finish(silhouette(points, labels, sample_size=50))
    assert result.sampled and 999 in result.rows and len(result.rows) == 51
    with pytest.warns(ClusteringWarning, match="sample of 51 of 1,000 rows"):
        assert metrics.silhouette_score(points, labels, sample_size=50) == pytest.approx(0.999)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("seed", range(4))
def test_scores_equal_scikit_learn_with_weights_as_repeats(name, seed):
    points, labels = blobs(150, 1 + 3 * seed, 2 + 4 * seed, seed)
    ours, theirs = getattr(metrics, name), getattr(reference, name)
    assert ours(points, labels * 7 - 3) == pytest.approx(theirs(points, labels), rel=1e-7)
    weights = np.random.default_rng(seed).integers(4, size=150) * (labels != 2)
    repeated = theirs(points.repeat(weights, axis=0), labels.repeat(weights))
    assert ours(points, labels, sample_weight=weights) == pytest.approx(repeated, rel=1e-7)


@pytest.mark.parametrize("name", SCORES)
def test_scores_of_identical_rows(name):
    points, labels = np.ones((6, 2)), [0, 0, 0, 1, 1, 1]
    assert getattr(metrics, name)(points, labels) == getattr(reference, name)(points, labels)


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize(
    ("points", "labels", "words"),
    [
        ([[0], [1], [2]], [0, 0, 0], "at least two"),
        ([[0], [1], [2]], [0, 1, 2], "fewer clusters than rows"),
        ([[0], [1], [2]], [0, 1], "2 labels for 3 rows"),
        ([[0], [np.nan], [2]], [0, 1, 1], "row 1, column 0"),
    ],
)
def test_scores_refuse_bad_input(name, points, labels, words):
    with pytest.raises(InputError, match=words):
        getattr(metrics, name)(points, labels)


@pytest.mark.parametrize("n", [0, 1, 2, 5, 300, 200_000])
def test_adjusted_rand_equals_scikit_learn(n):
    rng = np.random.default_rng(n)
    first = rng.integers(4, size=n)
    second = np.where(rng.random(n) < 0.3, rng.integers(6, size=n), first)
    for other in (second, first, np.arange(n), np.zeros(n, int), second.astype(str)):
        expected = reference.adjusted_rand_score(first, other)
        assert metrics.adjusted_rand_score(first, other) == pytest.approx(expected, abs=1e-14)


def test_adjusted_rand_takes_weights_as_repeats():
    first, second, weights = np.random.default_rng(0).integers(4, size=(3, 60))
    expected = reference.adjusted_rand_score(first.repeat(weights), second.repeat(weights))
    assert metrics.adjusted_rand_score(first, second, weights) == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["silhouette_score", "davies_bouldin_score", "calinski_harabasz_score"]
)
def test_sparse_rows_and_blank_labels(name):
    points, labels = np.random.default_rng(0).poisson(0.5, (60, 8)), np.arange(60) % 3
    score = getattr(metrics, name)
    assert score(sparse.csr_array(points), labels) == pytest.approx(
        getattr(reference, name)(points, labels)
    )
    with pytest.raises(InputError, match="blanks or mixed types"):
        score(points, [None, "a", "b"] * 20)


def test_a_negative_count_of_threads_is_refused():
    points = np.random.default_rng(0).normal(size=(5000, 3))
    with pytest.raises(InputError, match="n_threads is -1"):
        metrics.silhouette_score(points, np.arange(5000) % 3, n_threads=-1)
