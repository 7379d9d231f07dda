import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import KMeans

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sparse import fit_sparse
from centroidal.rows.sparse import SparseRows
from centroidal.support.errors import InputError
from centroidal.work import finish


def scattered(seed, n=300, d=40):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) * (rng.random((n, d)) < 0.2)


def fit(points, weights=None, **settings):
    return finish(
        fit_sparse(SparseRows.of(sparse.csr_array(points)), weights, Settings(**settings))
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_lloyd_gives_the_dense_answer(metric, is_weighted):
    points = scattered(0)
    weights = np.random.default_rng(1).random(300) if is_weighted else None
    settings = {"n_clusters": 11, "init": scattered(2, 11) + 0.01, "tol": 0, "metric": metric}
    ours, dense = (
        fit(points, weights, **settings),
        finish(fit_kmeans(points, weights, Settings(**settings))),
    )
    assert ours.labels.tolist() == dense.labels.tolist()
    np.testing.assert_allclose(ours.centers, dense.centers, atol=1e-14)
    assert ours.inertia == pytest.approx(dense.inertia, 1e-12)


def test_the_search_beats_ten_starts_of_scikit_learn():
    points = scattered(3)
    ours = fit(points, n_clusters=9)
    assert (
        ours.inertia < KMeans(9, n_init=10, random_state=0).fit(sparse.csr_array(points)).inertia_
    )
    squared = np.square(points[:, None] - ours.centers).sum(axis=2)
    assert ours.labels.tolist() == squared.argmin(axis=1).tolist()
    assert ours.inertia == pytest.approx(squared.min(axis=1).sum(), 1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_order_and_repetition_do_not_matter(metric):
    points, rng = scattered(4), np.random.default_rng(0)
    counts = rng.integers(1, 4, len(points))
    rows = rng.permutation(np.repeat(np.arange(len(points)), counts))
    weighted, repeated = (
        fit(points, counts, n_clusters=6, metric=metric),
        fit(points[rows], n_clusters=6, metric=metric),
    )
    assert repeated.labels.tolist() == weighted.labels[rows].tolist()


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_two_scales(init):
    result = fit([[-1e9, 0], [-1e9 + 1, 0], [1e9, 0], [1e9 + 1, 0]], n_clusters=4, init=init)
    assert (sorted(result.labels), result.inertia) == ([0, 1, 2, 3], 0)


def test_a_start_far_from_all_rows():
    result = fit([[1.0], [2], [10], [11]], n_clusters=3, init=np.array([[1.0], [10], [1000]]))
    assert (len(set(result.labels)), result.inertia) == (3, 0.5)


@pytest.mark.parametrize("points", [[[0.0], [0], [0], [1], [1]], [[0.0]] * 5])
def test_fewer_distinct_rows_than_clusters(points):
    result = fit(points, n_clusters=3)
    assert (result.inertia, len(set(result.labels))) == (0, len(np.unique(points)))
    assert f"only {len(np.unique(points))} distinct row" in result.warnings[0]


def test_a_row_without_weight_still_gets_a_label():
    result = fit([[0.0], [1], [10], [11], [1e6]], [1, 1, 1, 1, 0], n_clusters=2)
    assert (result.centers.tolist(), result.labels[-1]) == ([[0.5], [10.5]], 1)


def test_cosine_with_opposed_rows_and_zeros():
    result = fit(
        [[1.0, 0], [2, 0], [0, 3], [0, 0], [-1, -2]], [1, 1, 1, 1, 0], n_clusters=2, metric="cosine"
    )
    assert (result.labels.tolist(), result.inertia) == ([0, 0, 1, 0, 0], 1)


def test_nan_is_refused_with_its_place():
    with pytest.raises(InputError, match="nan in row 1, column 2"):
        fit([[1, 0, 0], [0, 0, np.nan]], n_clusters=1)
