import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import cluster
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import centroidal
from centroidal import (
    Birch,
    BisectingKMeans,
    ClusteringWarning,
    EnsembleKMeans,
    InputError,
    KMeans,
    MiniBatchKMeans,
    SubspaceKMeans,
    XMeans,
)
from parity import blobs

ESTIMATORS = [
    KMeans(3),
    KMeans(3, metric="cosine"),
    MiniBatchKMeans(3),
    BisectingKMeans(3),
    XMeans(),
]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
POINTS = blobs(300, 4, 3)


@pytest.mark.parametrize(
    "estimator", [*ESTIMATORS, EnsembleKMeans(3), SubspaceKMeans(3), Birch()], ids=repr
)
@pytest.mark.filterwarnings("ignore")
def test_passes_every_check_of_scikit_learn(estimator):
    check_estimator(estimator)


@every_estimator
def test_labels_distances_and_score_agree(estimator):
    weights = np.random.default_rng(0).random(len(POINTS))
    model = pickle.loads(pickle.dumps(clone(estimator).fit(POINTS, sample_weight=weights)))
    distances = model.transform(POINTS)
    assert model.labels_.tolist() == model.predict(POINTS).tolist() == distances.argmin(1).tolist()
    power = 1 if model.metric == "cosine" else 2
    assert model.inertia_ == pytest.approx((distances.min(1) ** power * weights).sum())
    assert model.score(POINTS, sample_weight=weights) == pytest.approx(-model.inertia_)
    assert model.n_distances_ > 0


def test_equals_scikit_learn_from_the_same_start():
    points = blobs(2000, 7, 5, spread=6)
    ours, theirs = (
        kind(6, init=points[:6], n_init=1).fit(points) for kind in (KMeans, cluster.KMeans)
    )
    assert ours.labels_.tolist() == theirs.labels_.tolist()
    assert ours.n_iter_ == theirs.n_iter_
    assert ours.n_skipped_ > 0
    np.testing.assert_allclose(ours.transform(points), theirs.transform(points))


def test_pipelines_keep_column_names():
    frame = pd.DataFrame(POINTS, columns=list("abcd"))
    pipeline = make_pipeline(StandardScaler(), KMeans(3)).set_output(transform="pandas")
    assert list(pipeline.fit_transform(frame)) == ["kmeans0", "kmeans1", "kmeans2"]
    model = pipeline[-1]
    assert list(model.feature_names_in_) == list("abcd")
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("dcba")])
    assert not hasattr(model.fit(POINTS), "feature_names_in_")
    assert GridSearchCV(KMeans(), {"n_clusters": [1, 3]}, cv=2).fit(frame).best_params_ == {
        "n_clusters": 3
    }


@every_estimator
@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
@pytest.mark.parametrize("method", ["fit", "predict", "transform", "score"])
def test_a_missing_value_is_named_by_row_and_column(estimator, value, word, method):
    model, spoilt = clone(estimator).fit(POINTS[:60]), POINTS.copy()
    spoilt[217, 2] = value
    with pytest.raises(InputError, match=f"{word} at row 217, column 2"):
        getattr(model, method)(spoilt)


def test_a_failed_fit_leaves_no_model():
    model = KMeans(3)
    with pytest.raises(InputError, match="fewer rows"):
        model.fit(POINTS[:2])
    with pytest.raises(NotFittedError):
        model.predict(POINTS)


@pytest.mark.parametrize("kind", [KMeans, MiniBatchKMeans, BisectingKMeans])
def test_too_few_distinct_rows_give_a_warning(kind):
    with pytest.warns(ClusteringWarning, match="2 of the 3"):
        model = kind(3, tol=0).fit([[0], [0], [0], [1], [1]])
    assert (model.labels_.tolist(), model.inertia_) == ([0, 0, 0, 1, 1], 0)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows_give_the_results_of_dense_ones(metric):
    dense = np.maximum(blobs(400, 12, 4, spread=3), 0)
    ours, expected = (
        (
            model := KMeans(4, init=dense[:4], metric=metric).fit(rows),
            model.transform(rows),
            model.score(rows),
        )
        for rows in (sparse.csc_array(dense), dense)
    )
    assert ours[0].predict(sparse.csr_array(dense)).tolist() == expected[0].labels_.tolist()
    np.testing.assert_allclose(ours[1], expected[1], rtol=1e-9)
    assert ours[2] == pytest.approx(expected[2])


def test_a_large_sparse_matrix_is_never_made_dense():
    with pytest.raises(InputError, match=r"76,293 MiB.*256 MiB"):
        BisectingKMeans().fit(sparse.eye_array(100_000, format="csr"))


def test_a_start_may_be_a_function_and_a_seed_a_generator():
    model = KMeans(3, init=lambda X, k, random_state: X[:k], random_state=np.random.default_rng(1))
    assert model.fit(POINTS).inertia_ == KMeans(3, init=POINTS[:3]).fit(POINTS).inertia_


def test_importing_the_package_loads_nothing_heavy_and_functions_need_no_scikit_learn():
    script = """
import sys, centroidal
assert not {"numpy", "numba", "sklearn"} & set(sys.modules)
result = centroidal.fit([[0], [1], [9]], 2)
assert centroidal.predict([[8]], result.centers).tolist() == [1]
assert centroidal.transform([[8]], result.centers).tolist() == [[7.5, 1]]
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert all(getattr(centroidal, name) for name in centroidal.__all__)
