"""A few thousand weighted points that stand in for many customers while placements are compared.

Replacing a compact cell by its centre of demand changes its distance from a depot only in the
second order, so the best placement for the coreset is a few steps from the best for all.
"""

import numpy as np

from centroidal.depots.solvers.problem import SitingProblem
from centroidal.work import Progress, Work


def coreset_of(problem: SitingProblem, size: int) -> Work[SitingProblem]:
    """`problem` itself if it is small. Otherwise cells are halved, the costliest first."""
    if len(problem.points) <= size or problem.matrix is not None:
        return problem
    demand, rows = problem.demand, np.arange(len(problem.points))
    axes = np.ascontiguousarray(problem.points.T[: 3 if problem.space.sphere else 2])
    cells, count, gained = np.zeros(len(demand), np.intp), 1, True
    while True:
        weights = np.bincount(cells, demand, count)
        means = np.array([np.bincount(cells, axis * demand, count) for axis in axes]) / weights
        if count >= size or not gained:
            break
        offsets = axes - means[:, cells]
        spreads = np.array([np.bincount(cells, row * row * demand, count) for row in offsets])
        upper = offsets[spreads.argmax(axis=0)[cells], rows] > 0
        above = np.bincount(cells, upper, count)
        divisible = (above > 0) & (above < np.bincount(cells))
        costs = spreads.sum(axis=0) * (1 if problem.squared else weights) * divisible
        chosen = np.argsort(-costs, kind="stable")[: min(count * 2 // 3 + 1, size - count)]
        chosen = chosen[divisible[chosen]]
        halves = np.arange(count)
        halves[chosen] = count + np.arange(len(chosen))
        cells = np.where(upper, halves[cells], cells)
        count, gained = count + len(chosen), len(chosen) > 0
        yield Progress("Summarising the customers")
    points = np.zeros((count, 3))
    points[:, : len(axes)] = means.T
    return problem.with_customers(problem.space.project(points), weights)
