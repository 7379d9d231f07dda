import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.rows.assign import assign, nearest
from centroidal.work import finish


def by_differences(points, centers):
    return np.square(points[:, None] - centers).sum(axis=2).argmin(axis=1)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(
    shape=st.tuples(st.integers(1, 200), st.integers(1, 70), st.integers(1, 40)),
    dtype=st.sampled_from([np.float32, np.float64]),
    offset=st.sampled_from([0, 5.8e6]),
    unit=st.sampled_from([1, 0.1, 1e-7, 1e-13, 1e-25, 1e14, 1e25]),
    nudge=st.sampled_from([0, 1e-9, 1e-6, 0.3]),
    outlier=st.sampled_from([0, 1e6]),
)
def test_equals_direct_differences_on_grids_full_of_near_ties(
    shape, dtype, offset, unit, nudge, outlier
):
    n, d, k = shape
    rng = np.random.default_rng(shape)
    points = ((rng.integers(0, 3, (n, d)) + offset) * unit).astype(dtype)
    centers = (rng.integers(0, 3, (k, d)) + offset + nudge * rng.normal(size=(k, d))) * unit
    centers[rng.integers(k)] += outlier * unit
    assert nearest(points, centers).tolist() == by_differences(points, centers).tolist()


@pytest.mark.parametrize("d", [1, 2, 9, 300])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e9])
def test_the_slack_is_a_close_lower_bound(d, unit):
    rng = np.random.default_rng(d)
    centers = (rng.normal(size=(5, d)) + np.arange(5)[:, None] * 10) * unit
    points = centers[rng.integers(5, size=101)] + rng.normal(size=(101, d)) * unit / 2
    distances = np.sort(np.linalg.norm(points[:, None] - centers, axis=2))
    least = (distances[:, 1] - distances[:, 0]).min()
    assert 0.8 * least < finish(assign(points, centers)).slack <= least


@pytest.mark.parametrize("n_threads", [1, 2])
def test_many_rows(n_threads):
    rng = np.random.default_rng(0)
    points, centers = rng.random((20_003, 19), np.float32), rng.random((21, 19))
    found = nearest(points, centers, n_threads)
    assert found.tolist() == by_differences(points, centers).tolist()
