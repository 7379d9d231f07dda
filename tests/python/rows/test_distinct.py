import numpy as np

from centroidal.rows.distinct import distinct_rows


def test_groups_match_numpy_and_their_order_ignores_the_rows_order():
    # With this many rows, some share a 32-bit hash.
    rng = np.random.default_rng(0)
    points = rng.integers(700, size=(300_000, 2)).astype(np.float64)
    weights, order = rng.random(len(points)), rng.permutation(len(points))
    found, other = distinct_rows(points, weights), distinct_rows(points[order], weights[order])
    assert len(found.rows) == len(np.unique(points @ [1, 700]))
    np.testing.assert_array_equal(points[found.rows][found.groups], points)
    np.testing.assert_allclose(found.weights, np.bincount(found.groups, weights))
    np.testing.assert_array_equal(points[order][other.rows], points[found.rows])
    np.testing.assert_array_equal(other.weights, found.weights)


def test_both_signs_of_zero_are_one_row():
    assert distinct_rows(np.array([[0.0, 1], [-0.0, 1]])).weights.tolist() == [2]
