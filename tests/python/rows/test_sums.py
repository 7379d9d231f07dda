import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.sums import exact_sum
from centroidal.work import finish

quickly = settings(max_examples=200)


def mean(points, weights=None):
    start = np.zeros((1, points.shape[1]))
    return finish(memory_sweep(points, weights, 1).assign(start)).means(start).centers[0]


@quickly
@given(st.lists(st.floats(0, 1e300), min_size=1, max_size=50))
def test_a_sum_is_the_true_one_rounded(values):
    assert exact_sum(np.array(values)) == pytest.approx(math.fsum(values), rel=2e-16, abs=0)


@quickly
@given(st.lists(st.floats(-1e100, 1e100), min_size=1, max_size=30), st.sampled_from([1, 2, 3, 11]))
def test_a_mean_survives_any_cancellation(values, d):
    true = float(sum(map(Fraction, values)) / len(values))
    found = mean(np.repeat(np.array(values)[:, None], d, axis=1))
    assert found.tolist() == pytest.approx([true] * d, rel=4e-16, abs=1e-300)


@pytest.mark.parametrize("value", [0.1, 1 / 3, 1e9 + 0.1, -7e-30])
def test_the_mean_of_equal_rows_is_that_row(value):
    for count in range(1, 40):
        assert mean(np.full((count, 9), value)).tolist() == [value] * 9


def test_weights_far_apart_both_count():
    assert mean(np.array([[0.0], [1e20]]), np.array([1e10, 1e-10]))[0] == pytest.approx(1, 1e-15)
