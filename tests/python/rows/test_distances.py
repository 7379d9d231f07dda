import numpy as np
import pytest

from centroidal.rows.distances import distance_table


def exact(points, centers):
    gaps = points.astype(np.longdouble)[:, None] - centers
    return np.sqrt((gaps * gaps).sum(axis=2)).astype(float)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-14)])
@pytest.mark.parametrize(
    ("n", "d", "k"), [(1, 1, 1), (67, 2, 3), (130, 17, 33), (1001, 130, 70), (5, 3, 64)]
)
def test_ragged_shapes(n, d, k, dtype, tolerance):
    rng = np.random.default_rng(n)
    points, centers = rng.normal(size=(n, d)).astype(dtype), rng.normal(size=(k, d))
    centers[-1] = points[n // 2]
    found = distance_table(points, centers)
    assert found.dtype == dtype
    np.testing.assert_allclose(found, exact(points, centers), rtol=tolerance)


@pytest.mark.parametrize(
    ("dtype", "offset", "unit"),
    [
        (np.float32, 5.8e6, 1),
        (np.float32, 1e5, 1e30),
        (np.float32, 10, 1e-30),
        (np.float64, 1e12, 1),
        (np.float64, 10, 1e200),
        (np.float64, 10, 1e-200),
    ],
)
def test_two_far_groups_at_any_scale(dtype, offset, unit):
    rng = np.random.default_rng(0)
    rows = (rng.normal(size=(106, 2)) + rng.choice([-offset, offset], (106, 1))) * unit
    points, centers = rows[6:].astype(dtype), rows[:6]
    np.testing.assert_allclose(distance_table(points, centers), exact(points, centers), 1e-5)
