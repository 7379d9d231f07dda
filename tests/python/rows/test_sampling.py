import numpy as np
import pytest

from centroidal.rows.sampling import highest, priority_sample, systematic_sample

SIZES = np.array([4.0, 0, 1, 1, 2])


def test_a_systematic_sample_by_hand():
    assert systematic_sample(np.cumsum(SIZES), 4, 0.25).tolist() == [0, 0, 2, 4]
    assert systematic_sample(10, 2.5, 0.25).tolist() == [1, 5, 9]
    assert systematic_sample(10, 2, np.array([0.9, 0])).tolist() == [4, 5]


def test_the_first_of_a_priority_sample_are_unbiased_once_weighted():
    rng, totals = np.random.default_rng(0), np.zeros(len(SIZES))
    for _ in range(4000):
        rows, priorities = priority_sample(SIZES, rng.random(len(SIZES)), 4)
        totals[rows[:3]] += np.maximum(SIZES[rows[:3]], priorities[3])
    assert totals / 4000 == pytest.approx(SIZES, rel=0.05)


def test_the_highest_come_first_and_ties_in_order():
    assert highest(SIZES, 3).tolist() == [0, 4, 2]
    assert (highest(SIZES, 0).tolist(), highest(SIZES, 9).tolist()) == ([], [0, 4, 2, 3, 1])
