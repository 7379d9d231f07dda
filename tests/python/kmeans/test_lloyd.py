import itertools
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.cluster import KMeans

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.results import Step
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.assigners.choice import ALGORITHMS
from centroidal.work import finish
from clouds import AWKWARD, SHAPES, awkward, cloud, plain_lloyd, squared_distances


def steps(work):
    return (item for item in work if isinstance(item, Step))


def from_start(points, start, weights=None, **options):
    return finish(fit_kmeans(points, weights, Settings(len(start), init=start, **options)))


def test_a_run_worked_by_hand():
    points = np.array([[0.0], [2], [3], [10], [11]])
    run = list(steps(lloyd(memory_sweep(points, None, 2), points[:2], 300, watch=True)))
    assert [step.moved.ravel().tolist() for step in run] == [
        [0, 6.5],
        [5 / 3, 10.5],
        [5 / 3, 10.5],
    ]
    assert [step.inertia for step in run] == pytest.approx([146, 45.5, 14 / 3 + 0.5])
    assert [step.n_changed for step in run] == [5, 2, 0]
    assert [step.stop for step in run] == [None, None, "settled"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", AWKWARD)
def test_every_round_of_every_algorithm_has_the_float64_labels(kind, dtype):
    rng = np.random.default_rng(zlib.crc32(kind.encode()))
    for d, k in (1, 3), (2, 17), (3, 70), (5, 2), (7, 16), (8, 33), (41, 5):
        points = awkward(kind, int(rng.integers(k, 500)), d, dtype, rng)
        start = points[rng.integers(len(points), size=k)]
        for algorithm in ALGORITHMS:
            sweep = memory_sweep(points, None, k, algorithm)
            for step in steps(lloyd(sweep, start, max_iter=6)):
                expected = squared_distances(points, step.centers).argmin(axis=1)
                np.testing.assert_array_equal(sweep.labels, expected, f"{algorithm}, d={d}")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("d", [2, 12])
def test_centres_far_beyond_float32_are_told_apart(algorithm, d):
    points = np.random.default_rng(0).normal(size=(200, d)) * 1e-3
    sweep = memory_sweep(points, None, 3, algorithm)
    for sizes in [3e60, 1e60, 2e60], [1e60, 3e60, 1e-3], [1e60, 3e60, 5e59]:
        centers = np.outer(sizes, np.ones(d))
        finish(sweep.assign(centers))
        assert set(sweep.labels) == {np.argmin(sizes)}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("d", [2, 3, 9, 130])
def test_a_whole_fit_equals_plain_lloyd(d, weighted):
    points = cloud(1501, d, 6, "overlapping") + np.float32(1000)
    weights = np.random.default_rng(1).uniform(0.1, 9, len(points)) if weighted else None
    labels, centers = plain_lloyd(points, points[:6], 8, weights)
    found = from_start(points, points[:6], weights, max_iter=8, tol=0)
    np.testing.assert_array_equal(found.labels, labels)
    np.testing.assert_allclose(found.centers, centers, rtol=1e-13)
    costs = squared_distances(points, found.centers).min(axis=1)
    assert found.inertia == pytest.approx((costs * (weights if weighted else 1)).sum(), 1e-13)


@pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
@pytest.mark.parametrize("d", [2, 20])
def test_scikit_learn_agrees_from_the_same_start(d, tol):
    points = cloud(3000, d, 9, "overlapping", np.float64)
    theirs = KMeans(9, init=points[:9], n_init=1, tol=tol).fit(points)
    ours = from_start(points, points[:9], tol=tol)
    np.testing.assert_array_equal(ours.labels, theirs.labels_)
    np.testing.assert_allclose(ours.centers, theirs.cluster_centers_, atol=1e-12)
    assert (ours.n_iter, ours.inertia) == (theirs.n_iter_, pytest.approx(theirs.inertia_))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("d", [2, 16])
def test_threads_algorithms_and_row_order_change_no_bit(d, shape):
    points = cloud(40_001, d, 20, shape, np.float64).round(1)
    start, order = points[:20], np.random.default_rng(0).permutation(len(points))
    first = from_start(points, start, max_iter=10, n_threads=1, algorithm="lloyd")
    assert first.n_skipped == 0
    for algorithm in "auto", "hamerly", "elkan":
        other = from_start(points[order], start, max_iter=10, n_threads=3, algorithm=algorithm)
        np.testing.assert_array_equal(other.labels, first.labels[order])
        np.testing.assert_array_equal(other.centers, first.centers)
        assert other.inertia == first.inertia
        assert other.n_skipped > 0
        assert other.n_skipped + other.n_distances == first.n_distances


@pytest.mark.parametrize("algorithm", ["hamerly", "elkan"])
def test_a_traced_sweep_counts_the_distances_of_each_row(algorithm):
    points = cloud(500, 2, 4, "overlapping")
    sweep = memory_sweep(points, None, 4, algorithm, trace=True)
    run = list(steps(lloyd(sweep, points[:4], 300)))
    assert all(step.row_distances.sum() == step.n_distances for step in run)
    assert np.count_nonzero(run[-1].row_distances) < len(points) / 2


@settings(max_examples=150)
@given(
    arrays(
        np.float64,
        st.tuples(st.integers(4, 30), st.sampled_from([1, 2, 7])),
        elements=st.integers(-40, 40).map(lambda tenths: tenths / 10),
    ),
    st.integers(1, 4),
    st.sampled_from(ALGORITHMS),
)
def test_inertia_never_rises_and_no_cluster_is_left_empty(points, k, algorithm):
    sweep = memory_sweep(points, None, k, algorithm)
    run = list(steps(lloyd(sweep, points[:k] * 3, 300, watch=True)))
    for before, after in itertools.pairwise(run):
        assert after.inertia <= before.inertia * (1 + 1e-12)
    assert run[-1].stop == "settled"
    assert len(set(sweep.labels)) == min(k, len(np.unique(points, axis=0)))


def test_empty_clusters_take_the_furthest_distinct_rows():
    points = np.array([[0.0], [1], [50], [50], [50], [20]])
    start = np.array([[0.0], [-900], [-901]])
    first = next(steps(lloyd(memory_sweep(points, None, 3), start, 300)))
    assert first.moved.ravel().tolist() == [0.5, 50, 20]  # they have left the first mean
