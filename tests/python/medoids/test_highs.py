from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from centroidal.medoids.highs import Program, solve


def knapsack(least, most):
    """Items of sizes 3, 4 and 5, worth 4, 5 and 6."""
    program = Program(-np.array([4, 5, 6]), True)
    program.add(1, least, most, (0, np.arange(3), [3, 4, 5]))
    return program


def test_optimum_by_hand():
    answer = solve(knapsack(0, 8))
    assert answer.status == "optimal" and answer.bound == pytest.approx(-10)
    assert answer.values.round().tolist() == [1, 0, 1]


def test_no_solution():
    assert solve(knapsack(6, 6))[:2] == ("infeasible", None)


def test_solves_in_several_threads_agree_with_one():
    rng = np.random.default_rng(0)
    sizes = rng.integers(20, 99, (5, 30))
    program = Program(-(sizes.sum(axis=0) + rng.random(30) * 50), True)
    program.add(5, 0, sizes.sum(axis=1) // 2, (np.arange(5)[:, None], np.arange(30), sizes))
    with ThreadPoolExecutor(4) as pool:
        bounds = [answer.bound for answer in pool.map(solve, [program] * 4)]
    assert bounds == [solve(program).bound] * 4
