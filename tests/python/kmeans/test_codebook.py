"""Many centres in many columns: exact rounds, the quick search, and narrow rows."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import centroidal
from centroidal.kmeans.grouped import GroupedSweep
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.assigners.shortlists import shortlists_of
from centroidal.work import finish
from parity import blobs

RNG = np.random.default_rng(0)
KINDS = {
    "structureless": RNG.normal(size=(3001, 25)),
    "separated": blobs(3000, 33, 100, spread=0.2, dtype="float32"),
    "tied": RNG.integers(2, size=(3000, 24)) * np.r_[np.ones(9), np.zeros(15)],
    "far from the origin": blobs(3000, 24, 30, offset=1e9),
    "of mixed scales": RNG.normal(size=(3000, 24)) * 10.0 ** RNG.integers(-9, 9, (3000, 1)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_grouped_rounds_have_the_labels_of_direct_differences(kind):
    points, rng = KINDS[kind], np.random.default_rng(1)
    sweep, centers = memory_sweep(points, None, 101), points[:101].astype(float)
    assert isinstance(sweep, GroupedSweep)
    for turn in range(14):
        tally = finish(sweep.assign(centers))
        squared = np.square(points[:, None] - centers).sum(axis=2)
        assert (sweep.labels == squared.argmin(axis=1)).all()
        centers = tally.means(centers).centers
        if turn in (7, 10):  # one centre jumps among the rows, and later far from all
            centers[rng.integers(101)] = points[rng.integers(3000)] * (1 if turn == 7 else 1e30)
    if kind == "separated":
        assert tally.n_distances < 0.5 * squared.size


def test_shortlists_hold_the_nearest_centres():
    places, centers = RNG.normal(size=(70, 31)), RNG.normal(size=(203, 31))
    found, distances = finish(shortlists_of(places, centers, 9, None)), cdist(places, centers)
    assert all(len(set(row)) == 9 for row in found.tolist())
    assert (
        np.take_along_axis(distances, found, 1).max(1) <= 1.005 * np.sort(distances)[:, 8]
    ).all()


@pytest.mark.parametrize("spread", [0.3, 6, None])
def test_a_codebook_is_good_exact_and_repeatable(spread):
    points = blobs(36_000, 64, 256, spread=spread) if spread else RNG.normal(size=(36_000, 64))
    points, order = points.astype(np.float32), RNG.permutation(36_000)
    quick, thorough = (
        centroidal.fit(points, 256, effort=effort) for effort in ("quick", "thorough")
    )
    rounds = KMeans(256, init="random", n_init=1, max_iter=20, random_state=0).fit(points).inertia_
    assert thorough.inertia < min(rounds, quick.inertia * (1 + 1e-9))
    assert quick.inertia < 1.015 * rounds
    if spread == 0.3:
        assert thorough.inertia < 36_000 * 64 * spread**2
    for found in quick, thorough:
        assert (found.labels == cdist(points, found.centers, "sqeuclidean").argmin(axis=1)).all()
        assert (np.diff(np.bincount(found.labels, minlength=256)) <= 0).all()
    again = centroidal.fit(points[order], 256, effort="quick", n_threads=1, algorithm="hamerly")
    assert (again.centers == quick.centers).all()
    assert (again.labels == quick.labels[order]).all()


def test_a_weight_counts_as_copies_in_a_codebook():
    points, weights = blobs(34_000, 64, 40, spread=5), RNG.integers(3, size=34_000) + 1
    weighted = centroidal.fit(points, 256, sample_weight=weights, effort="quick", metric="cosine")
    copied = centroidal.fit(points.repeat(weights, axis=0), 256, effort="quick", metric="cosine")
    assert (copied.centers == weighted.centers).all()


@pytest.mark.parametrize("dtype", ["float16", "int8", "uint8"])
@pytest.mark.parametrize("k", [5, 256])
def test_narrow_rows_stay_narrow_and_give_the_same_fit(dtype, k):
    points = (blobs(50_000, 131, 9, spread=5) + 50 * (dtype == "uint8")).astype(dtype)
    points[:9] *= dtype != "float16" or np.float16(1e-6)  # subnormal
    wide = centroidal.fit(points.astype(np.float32), k, effort="quick")
    tracemalloc.start()
    model = centroidal.KMeans(k, effort="quick").fit(points)
    assert (model.predict(points) == wide.labels).all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (model.cluster_centers_ == wide.centers).all()
    assert peak < 4.5 * points.size  # a float32 copy and its codes would take 6


@pytest.mark.parametrize("value", [np.nan, -np.inf])
def test_a_bad_narrow_value_is_named(value):
    (points := np.ones((40, 20), np.float16))[31, 7] = value
    with pytest.raises(centroidal.InputError, match="row 31, column 7"):
        centroidal.fit(points, 2)
