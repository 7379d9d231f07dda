import numpy as np
import pytest

from centroidal.kmeans.seeding.plus_plus import greedy_trials
from centroidal.kmeans.seeding.starts import RULES, pick_start
from centroidal.work import finish
from clouds import AWKWARD, awkward, cloud, missed_clusters, squared_distances


def start(points, k, rule, weights=None, seed=0):
    return finish(pick_start(points, weights, k, rule, np.random.default_rng(seed))).tolist()


def plain_plus_plus(points, k, n_trials, rng):
    chosen = [rng.integers(len(points))]
    while len(chosen) < k:
        squared = squared_distances(points, points[chosen]).min(axis=1)
        trials = rng.choice(len(points), n_trials, p=squared / squared.sum())
        gains = np.maximum(squared[:, None] - squared_distances(points, points[trials]), 0)
        chosen.append(trials[gains.sum(axis=0).argmax()])
    return chosen


@pytest.mark.parametrize("kind", [kind for kind in AWKWARD if kind != "few values"])
@pytest.mark.parametrize("d", [2, 19])
def test_classic_and_greedy_draw_as_their_definitions_do(kind, d):
    points = awkward(kind, 333, d, np.float64, np.random.default_rng(d))
    assert start(points, 40, "classic") == plain_plus_plus(points, 40, 1, np.random.default_rng(0))
    greedy = plain_plus_plus(points, 9, greedy_trials(9), np.random.default_rng(0))
    np.testing.assert_array_equal(points[start(points, 9, "k-means++")], points[greedy])


@pytest.mark.parametrize("rule", RULES)
def test_rows_without_weight_are_never_drawn(rule):
    points = np.arange(200.0).reshape(100, 2) ** 3
    weights = (np.arange(100) < 10).astype(float)
    assert sorted(start(points, 10, rule, weights)) == list(range(10))


@pytest.mark.parametrize("rule", RULES)
def test_too_few_distinct_rows_still_give_k(rule):
    chosen = start(np.array([[0.0], [0], [1], [1]]), 4, rule)
    assert len(chosen) == 4
    assert {row // 2 for row in chosen} == {0, 1}


@pytest.mark.parametrize("rule", ["k-means++", "k-means||"])
def test_each_far_group_gets_a_start(rule):
    groups = np.arange(3000) % 12
    points = cloud(3000, 6, 1, "structureless") + np.float32(300) * groups[:, None]
    assert missed_clusters(points, groups, points[start(points, 12, rule)]) == 0
