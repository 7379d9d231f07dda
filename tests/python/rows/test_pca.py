import numpy as np
import pytest
from sklearn.decomposition import PCA

from centroidal.rows.pca import principal_components
from centroidal.work import finish


@pytest.mark.parametrize(
    ("n", "d", "count"), [(300, 1, 2), (500, 7, 7), (400, 200, 5), (9, 150, 3)]
)
def test_equals_scikit_learn(n, d, count):
    rng = np.random.default_rng(d)
    points = rng.normal(size=(n, d)) * 0.9 ** np.arange(d) @ rng.normal(size=(d, d)) + 1e4
    found = finish(principal_components(points, None, count))
    reference = PCA(min(count, d), svd_solver="full").fit(points)
    np.testing.assert_allclose(found.shares, reference.explained_variance_ratio_, atol=1e-9)
    np.testing.assert_allclose(found.project(points), reference.transform(points), atol=1e-6)


def test_weights_count_as_repeated_rows():
    rng = np.random.default_rng(0)
    points, repeats = rng.normal(size=(40, 4)), rng.integers(1, 5, 40)
    weighted = finish(principal_components(points, repeats.astype(float), 2))
    repeated = finish(principal_components(np.repeat(points, repeats, axis=0), None, 2))
    np.testing.assert_allclose(weighted.axes, repeated.axes, atol=1e-12)


@pytest.mark.parametrize("d", [3, 200])
def test_equal_rows_project_to_the_origin(d):
    points = np.full((4, d), 2.0)
    assert not finish(principal_components(points, None, 2)).project(points).any()


def test_the_components_of_a_short_wide_table_agree_with_numpy():
    points = np.random.default_rng(0).normal(size=(20, 400)) * np.linspace(1, 9, 20)[:, None]
    found = finish(principal_components(points, None, 3))
    _, lengths, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(found.variances, lengths[:3] ** 2 / 20)
    np.testing.assert_allclose(np.abs(axes[:3] @ found.axes), np.eye(3), atol=1e-8)
