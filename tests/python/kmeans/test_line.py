from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.kmeans.variants.line import line_centers
from centroidal.work import finish


def solve(values, k, weights=None):
    weights = None if weights is None else np.array(weights, float)
    return finish(line_centers(np.array(values, float), weights, k))[:, 0]


def least_inertia(values, weights, k, number=Fraction):
    """The textbook table of n x k entries, by default in exact arithmetic."""
    order = np.argsort(values)
    x, w = (np.array([number(v) for v in np.array(a, float)[order]]) for a in (values, weights))
    mass, moment, square = (np.concatenate([[0], np.cumsum(w * x**p)]) for p in range(3))

    def costs(j):
        return square[j] - square[:j] - (moment[j] - moment[:j]) ** 2 / (mass[j] - mass[:j])

    table = [costs(j) for j in range(1, len(x) + 1)]
    best = np.array([0] + [row[0] for row in table])
    for _ in range(k - 1):
        best = np.array([0] + [(best[: len(row)] + row).min() for row in table])
    return float(best[-1])


def inertia(values, weights, centers):
    return (np.array(weights) * ((np.array(values)[:, None] - centers) ** 2).min(axis=1)).sum()


def test_a_case_worked_by_hand():
    assert solve([11, 1, 2, 10, 30], 3).tolist() == [1.5, 10.5, 30]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.data())
def test_equals_the_table_in_exact_arithmetic(data):
    offsets = st.sampled_from([0, 0, 0, 40, 1e9, -1e9, 1.7e9, -3.4e38])
    row = st.tuples(offsets, st.integers(0, 12), st.sampled_from([1, 1, 1, 3, 0.1, 1e8, 1e-8]))
    rows = data.draw(st.lists(row, min_size=1, max_size=20))
    values, weights = [offset + step for offset, step, _ in rows], [row[2] for row in rows]
    k = data.draw(st.integers(1, len(set(values))))
    centers = solve(values, k, weights)
    assert len(set(centers)) == k
    # A float64 centre near 1e9 is up to 1e-7 from the true mean.
    assert inertia(values, weights, centers) == pytest.approx(
        least_inertia(values, weights, k), rel=1e-6
    )


@pytest.mark.parametrize("k", [2, 3, 7, 40, 333])
@pytest.mark.parametrize("shape", ["normal", "lognormal", "standard_cauchy", "even"])
def test_equals_the_table_on_a_thousand_values(shape, k):
    rng = np.random.default_rng(k)
    values = np.arange(1000.0) if shape == "even" else getattr(rng, shape)(size=1000)
    ones = np.ones(1000)
    centers = solve(values, k)
    assert len(centers) == k
    assert inertia(values, ones, centers) == pytest.approx(
        least_inertia(values, ones, k, np.longdouble), rel=1e-9
    )


def test_a_long_column_is_solved_in_several_steps():
    assert solve(np.arange(600_000) + 1.7e15, 3).tolist() == [
        1.7e15 + middle for middle in (99_999.5, 299_999.5, 499_999.5)
    ]


def test_the_order_of_rows_changes_no_bit():
    rng = np.random.default_rng(0)
    values, weights = rng.normal(size=3000).round(1), rng.random(3000)
    assert solve(values, 6, weights).tolist() == solve(values[::-1], 6, weights[::-1]).tolist()


@pytest.mark.parametrize("unit", [1e-300, 1e200])
def test_squares_out_of_range(unit):
    assert solve(np.array([1, 2, -1, -2]) * unit, 2) / unit == pytest.approx([-1.5, 1.5])


def test_values_without_weight_are_no_centres():
    assert solve([0, 0, 1, 1e6], 3, [1, 1, 1, 0]).tolist() == [0, 1]
