import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

import centroidal
from centroidal import ClusteringWarning, EnsembleKMeans, InputError
from centroidal.comparisons.rows import sampled
from centroidal.comparisons.votes import Votes
from parity import blobs
from shapes import moons, public_sets, rings

GENIE = 0.833  # its mean index on the public sets


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", [moons, rings])
@pytest.mark.parametrize("n", [300, 40_000])
def test_finds_what_k_means_cannot_and_labels_new_rows(shape, n, seed):
    (points, groups), (later, truth) = shape(n, seed=seed), shape(500, seed=9)
    model = EnsembleKMeans(2, random_state=seed).fit(points)
    assert adjusted_rand_score(groups, centroidal.fit(points, 2).labels) < 0.4
    assert adjusted_rand_score(groups, model.labels_) > 0.99
    assert adjusted_rand_score(truth, model.predict(later)) > 0.98


def test_beats_genie_on_the_public_sets(data):
    scores = []
    for _, points, classes in public_sets(data):
        labels = centroidal.fit(points, classes.max(), method="ensemble").labels
        scores.append(adjusted_rand_score(classes[classes > 0], labels[classes > 0]))
    assert len(scores) == 35 and np.mean(scores) > GENIE + 0.05


def test_the_average_link_is_scipy_s():
    rng = np.random.default_rng(0)
    # Links that add up alike for every piece leave the volumes equal.
    shares = sum(np.eye(40)[rng.permutation(40)] * rng.random() for _ in range(400))
    shares = (shares + shares.T) / 100
    votes = Votes(rng.normal(size=(40, 2)), np.ones(40), np.sqrt(shares), shares)
    tree = hierarchy.linkage(squareform(1 - shares, checks=False), "average")
    for k, ours in zip(range(2, 9), votes.hierarchy(range(2, 9), "coarse", False), strict=True):
        assert adjusted_rand_score(ours, hierarchy.fcluster(tree, k, "maxclust")) == 1


def test_confidence_falls_towards_a_border():
    points = np.random.default_rng(0).normal(size=(4000, 2)) + np.repeat([[-2, 0], [2, 0]], 2000, 0)
    model = EnsembleKMeans(2).fit(points)
    assert model.confidence_.min() > 0 and model.confidence_.max() <= 1
    assert model.confidence_[abs(points[:, 0]) < 0.4].mean() < 0.9
    assert model.confidence_[abs(points[:, 0]) > 2].mean() > 0.99
    assert model.predict_confidence(points).tolist() == model.confidence_.tolist()


def test_order_and_threads_change_nothing_and_no_weight_is_no_row():
    points, _ = moons(3000)
    order, bridge = np.random.default_rng(0).permutation(3000), np.linspace((0, 1), (1, -0.5), 3000)
    usual = centroidal.fit(points, 2, method="ensemble").labels
    assert centroidal.fit(points[order], 2, method="ensemble", n_threads=1).labels.tolist() == [
        *usual[order]
    ]
    weighted = centroidal.fit(
        np.r_[points, bridge], 2, method="ensemble", sample_weight=np.repeat([1, 0], 3000)
    )
    assert weighted.labels[:3000].tolist() == usual.tolist()


def test_more_groups_than_k_are_joined_by_distance():
    points = blobs(900, 2, 1, spread=0.1) + np.repeat([[0, 0], [9, 0], [90, 0]], 300, 0)
    assert centroidal.fit(points, 2, method="ensemble").labels.tolist() == [0] * 600 + [1] * 300


@pytest.mark.parametrize("method", ["ensemble", "subspace", "birch"])
def test_too_few_different_rows_are_a_warning_and_nan_an_error(method):
    with pytest.warns(ClusteringWarning, match="[Oo]nly 2"):
        result = centroidal.fit([[0, 1], [5, 5]] * 10, 3, method=method)
    assert adjusted_rand_score(result.labels, [0, 1] * 10) == 1
    with pytest.raises(InputError, match="row 1"):
        centroidal.fit([[0, 1], [5, np.nan], [2, 2]], 2, method=method)
    with pytest.raises(InputError, match="row 0"):
        centroidal.predict([[np.nan, 1]], result)


def test_too_many_clusters_are_refused():
    with pytest.raises(InputError, match="up to 200 clusters"):
        centroidal.fit(blobs(900, 2, 3), 201, method="ensemble")


def test_one_heavy_row_does_not_crowd_the_others_out_of_the_sample():
    (points, groups), weights = moons(40_000), np.ones(40_000)
    weights[0] = 1e9
    assert len(sampled(points, weights, 3000)[0]) == pytest.approx(3000, abs=2)
    fit = centroidal.fit(points, 2, method="ensemble", sample_weight=np.minimum(weights, 1e4))
    assert adjusted_rand_score(groups, fit.labels) > 0.97


def test_a_column_may_have_the_name_of_a_method():
    frame = pd.DataFrame(moons(200)[0], columns=["read", "is_plain"])
    assert centroidal.fit(frame, 2, method="birch").labels.shape == (200,)
