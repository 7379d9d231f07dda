import numpy as np
import pytest

from centroidal.medoids.highs import Model, solve


def knapsack(least, most):
    """Items of sizes 3, 4 and 5, worth 4, 5 and 6."""
    triplets = np.zeros(3, int), np.arange(3), np.array([3, 4, 5])
    return Model(-np.array([4, 5, 6]), *triplets, np.array([least]), np.array([most]), True)


def test_optimum_by_hand():
    answer = solve(knapsack(0, 8))
    assert answer.status == "optimal" and answer.bound == pytest.approx(-10)
    assert answer.values.round().tolist() == [1, 0, 1]


def test_no_solution():
    assert solve(knapsack(6, 6))[:2] == ("infeasible", None)
