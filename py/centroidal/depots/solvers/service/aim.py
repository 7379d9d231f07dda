"""What a plan with a service level is judged by."""

from typing import NamedTuple

import numpy as np

from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.depots.solvers.sizes import Sizes


class Aim(NamedTuple):
    reach: float  # between points
    share: float | None  # of the demand within reach; None for as much as can be
    opening_cost: float | None = None  # of a free depot, where the number of depots is open

    def allowance(self, sizes: Sizes) -> float:
        """The demand that may lie beyond reach, in whole units."""
        return (
            0.0
            if self.share is None
            else float(np.floor(sizes.total * (1 - self.share + 1e-12 * (self.share < 1))))
        )


class Score(NamedTuple):
    """The lower is the better."""

    excess: float  # of the demand beyond reach, over the allowance
    cost: float


def score_of(
    problem: SitingProblem, aim: Aim, placement: Placement, labels: np.ndarray | None = None
) -> Score:
    if labels is None:
        own = problem.nearest(placement).distances
    else:
        own = problem.distances(placement)[labels, np.arange(len(labels))]
    sizes = Sizes(problem.demand)
    cost = float(((own * own if problem.squared else own) * problem.demand).sum())
    cost += problem.fixed_cost(placement) + problem.free * (aim.opening_cost or 0) * len(
        placement.sites
    )
    return Score(max(float(sizes.values[own > aim.reach].sum()) - aim.allowance(sizes), 0), cost)
