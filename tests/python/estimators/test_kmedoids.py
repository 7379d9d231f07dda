import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.utils.estimator_checks import parametrize_with_checks

from centroidal.errors import InputError
from centroidal.estimators.kmedoids import KMedoids

RNG = np.random.default_rng(0)
POINTS, NEW = RNG.uniform(-1.5, 1.5, (150, 2)), RNG.uniform(-1.5, 1.5, (20, 2))


@parametrize_with_checks([KMedoids(), KMedoids(method="alternate")])
@pytest.mark.filterwarnings("ignore::centroidal.errors.ClusteringWarning")
def test_follows_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "haversine"])
def test_points_and_their_matrix_give_one_optimum(metric):
    model = KMedoids(5, metric=metric, method="exact").fit(POINTS)
    matrix, new = (pairwise_distances(rows, POINTS, metric=metric) for rows in (POINTS, NEW))
    other = KMedoids(5, metric="precomputed", method="exact").fit(matrix)
    assert set(model.medoid_indices_) == set(other.medoid_indices_)
    assert model.lower_bound_ == model.inertia_ == pytest.approx(other.inertia_)
    assert_array_equal(model.cluster_centers_, POINTS[model.medoid_indices_])
    assert_array_equal(model.predict(POINTS), model.labels_)
    assert_array_equal(other.predict(new), new[:, other.medoid_indices_].argmin(axis=1))
    assert_allclose(model.transform(NEW), new[:, model.medoid_indices_], atol=1e-12)
    assert model.score(POINTS) == -model.inertia_


def test_places_in_degrees_or_radians():
    in_radians = KMedoids(4, metric="haversine").fit(POINTS)
    in_degrees = KMedoids(4, metric="haversine").fit(np.degrees(POINTS))
    assert in_degrees.inertia_ == pytest.approx(in_radians.inertia_)
    with pytest.raises(InputError, match="fitted on radians"):
        in_radians.predict(np.degrees(NEW))


def test_a_sparse_matrix_of_distances_is_refused():
    with pytest.raises(InputError, match="missing distances"):
        KMedoids(2, metric="precomputed").fit(sparse.eye(4, format="csr"))
