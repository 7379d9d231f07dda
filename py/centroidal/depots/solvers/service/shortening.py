"""Draws free depots towards their customers' medians, as far as the cover allows."""

import numpy as np

from centroidal.depots.solvers.descent import Descent
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.work import Progress, Work

_SHORTENING_ROUNDS, _SHORTENING_PAIRS, _MEDIAN_MOVES = 12, 20_000_000, 20


_PARTS_OF_THE_WAY = (1, 0.5, 0.25, 0.1, 0.03)


def _reached_share(problem: SitingProblem, distances: np.ndarray, reach: float) -> float:
    return float(problem.demand[distances <= reach].sum() / problem.demand.sum()) + 1e-12


def shorten(
    problem: SitingProblem, placement: Placement, share: float, reach: float
) -> Work[Placement]:
    places, sites = placement.places.copy(), placement.sites.copy()
    table = problem.distances(placement)
    for _ in range(min(_SHORTENING_ROUNDS, max(2, _SHORTENING_PAIRS // table.size))):
        labels, counts = table.argmin(axis=0).astype(np.int32), (table <= reach).sum(axis=0)
        goals = Descent(problem, places, labels).run(_MEDIAN_MOVES).places
        for j in range(problem.n_pinned, len(sites)):
            yield Progress("Shortening the distances")
            elsewhere, own = counts - (table[j] <= reach), labels == j
            for part in _PARTS_OF_THE_WAY:
                place = problem.space.project(places[[j]] + part * (goals[[j]] - places[[j]]))
                row = problem.space.distances(place, problem.points)[0]
                shorter = _cost(problem, row, own) < _cost(problem, table[j], own)
                if shorter and _reached_share(problem, row * (elsewhere == 0), reach) >= share:
                    places[j], table[j] = place[0], row
                    counts = elsewhere + (row <= reach)
                    break
    return Placement(places, sites)


def _cost(problem: SitingProblem, distances: np.ndarray, rows: np.ndarray) -> float:
    own = distances[rows]
    return float(((own * own if problem.squared else own) * problem.demand[rows]).sum())
