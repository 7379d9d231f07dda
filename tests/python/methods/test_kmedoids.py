import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.utils.estimator_checks import parametrize_with_checks

import centroidal
from centroidal.methods.estimators.kmedoids import KMedoids
from centroidal.support.errors import ClusteringWarning, InputError

RNG = np.random.default_rng(0)
POINTS, NEW = RNG.uniform(-1.5, 1.5, (150, 2)), RNG.uniform(-1.5, 1.5, (20, 2))


@parametrize_with_checks([KMedoids(), KMedoids(method="alternate")])
@pytest.mark.filterwarnings("ignore::centroidal.support.errors.ClusteringWarning")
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
    with pytest.warns(ClusteringWarning, match="read as degrees"):
        in_degrees.predict(NEW)
    assert (in_radians.angle_unit_, in_degrees.angle_unit_) == ("radians", "degrees")


@pytest.mark.parametrize("convert", [np.array, np.radians])
@pytest.mark.parametrize(
    ("places", "medoid", "degrees"),
    [([[0, 179], [0, 180], [0, -179]], 1, 2), ([[5.5, -0.2], [5.9, -0.2], [5.6, -0.2]], 2, 0.4)],
    ids=["date line", "Accra"],
)
def test_inertia_is_an_angle_in_radians(convert, places, medoid, degrees):
    model = KMedoids(1, metric="haversine").fit(convert(places))
    assert model.medoid_indices_.tolist() == [medoid]
    assert model.inertia_ == pytest.approx(np.radians(degrees))


def test_radians_are_never_silently_read_as_degrees():
    with pytest.raises(InputError, match=r"row 1, -2\.13.*latitude, then longitude"):
        KMedoids(1, metric="haversine").fit(np.radians([[-74, 41], [-122.4, 38]]))
    with pytest.warns(ClusteringWarning, match="read as degrees"):
        centroidal.fit(POINTS, 2, method="k-medoids", metric="haversine")
    for function in centroidal.predict, centroidal.transform:
        with pytest.warns(ClusteringWarning, match="read as degrees"):
            function(NEW, POINTS[:2], metric="haversine")


@pytest.mark.parametrize("option", [{"random_state": -1}, {"refine": "no"}, {"n_threads": 0}])
def test_options_are_checked(option):
    with pytest.raises(InputError, match=f"{next(iter(option))} is "):
        KMedoids(2, **option).fit(POINTS)


def test_rows_may_be_in_a_file(tmp_path):
    np.save(path := tmp_path / "rows.npy", POINTS)
    assert_array_equal(KMedoids(3).fit(path).predict(path), KMedoids(3).fit_predict(POINTS))


def test_a_sparse_matrix_of_distances_is_refused():
    with pytest.raises(InputError, match="missing distances"):
        KMedoids(2, metric="precomputed").fit(sparse.eye(4, format="csr"))


def test_alternating_from_equal_rows_leaves_no_cluster_empty():
    points = np.repeat([[0.0, 0], [0, 1], [9, 0], [9, 1], [0, 20], [20, 20]], 8, axis=0)
    model = KMedoids(4, init=[0, 1, 2, 3], method="alternate").fit(points)
    assert (sorted(np.bincount(model.labels_)), model.inertia_) == ([8, 8, 16, 16], 16)


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "haversine"])
def test_a_result_labels_rows_by_its_own_metric(metric):
    points = np.random.default_rng(0).uniform(-80, 80, (400, 2))
    result = centroidal.fit(points, 5, method="k-medoids", metric=metric)
    assert centroidal.predict(points, result).tolist() == result.labels.tolist()
    assert centroidal.predict(points, result.centers).tolist() != result.labels.tolist()
