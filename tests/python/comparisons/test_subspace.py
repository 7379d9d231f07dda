import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import centroidal
from centroidal import SubspaceKMeans
from shapes import few_among_many


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("noise", ["normal", "uniform", "lognormal"])
def test_finds_five_columns_among_two_hundred_where_k_means_fails(noise, seed):
    points, groups = few_among_many(120, noise=noise, seed=seed)
    model = SubspaceKMeans(3).fit(points)
    assert adjusted_rand_score(groups, centroidal.fit(points, 3).labels) < 0.7
    assert adjusted_rand_score(groups, model.labels_) > 0.94
    assert np.flatnonzero(model.column_weights_).tolist() == [0, 1, 2, 3, 4]
    assert np.linalg.norm(model.column_weights_) == pytest.approx(1)


def test_weights_are_the_soft_thresholded_shares_between_clusters():
    points, _ = few_among_many(600, n_noisy=30)
    points[:, :5] += np.random.default_rng(1).normal(size=(600, 5)) * np.linspace(0, 0.7, 5)
    fit = centroidal.fit(points, 3, method="subspace")
    shares = 1 - (points - fit.centers[fit.labels]).var(axis=0) / points.var(axis=0)
    assert np.corrcoef(shares[:5], fit.column_weights[:5])[0, 1] > 0.999


def test_units_and_constant_columns_do_not_matter_and_new_rows_are_labelled():
    points, groups = few_among_many(1500)
    points = np.c_[
        points * 10.0 ** np.random.default_rng(0).integers(-4, 5, 205) + 1e3, np.ones(1500)
    ]
    fit = centroidal.fit(points[:300], 3, method="subspace")
    assert np.count_nonzero(fit.column_weights) == 5
    assert adjusted_rand_score(groups, centroidal.predict(points, fit)) > 0.96


def test_one_column_may_tell_alone_and_all_may_tell():
    rng = np.random.default_rng(0)
    groups, points = rng.integers(2, size=400), rng.normal(size=(400, 50))
    one = centroidal.fit(points + 7 * np.outer(groups, np.arange(50) == 17), 2, method="subspace")
    assert np.flatnonzero(one.column_weights).tolist() == [17]
    assert centroidal.fit(points + 2 * groups[:, None], 2, method="subspace").column_weights.all()
