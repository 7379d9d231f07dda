"""Cooper's alternation: serve each customer from the nearest depot, move each to its median."""

import functools

import numpy as np

from centroidal.depots.geometry import nearest_sites
from centroidal.depots.kernels.siting import SUMS, DescentScratch, Network, descend, shortlist_costs
from centroidal.depots.solvers.problem import Placement, SitingProblem
from centroidal.work import Progress, Work

ROUGH, FINE = 2e-6, 1e-15  # the least share of a depot's cost that a move must gain
# The last descent has up to so many strides, as its customers allow, each after a few moves.
_FEWEST_STRIDES, _MOST_STRIDES, _STRIDE_BUDGET, _MOVES_A_STRIDE = 3, 40, 1_500_000, 8


class Descent:
    """Depots on their way down. Given `labels`, customers keep their depots."""

    def __init__(
        self, problem: SitingProblem, places: np.ndarray, labels: np.ndarray | None = None
    ):
        k = len(places)
        self.problem, self.reassign, self.cost = problem, labels is None, np.inf
        self.network = Network(
            places.copy(),
            problem.n_pinned,
            np.zeros(len(problem.points), np.int32) if labels is None else labels,
            np.zeros(k),
            np.full(k, np.inf),
            np.ones(k, bool),
        )

    @property
    def places(self) -> np.ndarray:
        return self.network.places

    @property
    def settled(self) -> bool:
        return not self.network.stale.any()

    @functools.cached_property
    def _scratch(self) -> DescentScratch:
        k = len(self.places)
        rivals = np.empty((k, k + 1), np.int32)
        return DescentScratch(np.empty((k, SUMS)), np.zeros(k, np.int32), rivals, np.empty((k, k)))

    def run(self, moves: int, tol: float = ROUGH, goal: float = np.inf) -> "Descent":
        customers = self.problem.customers
        self.cost = descend(customers, self.network, self._scratch, self.reassign, moves, tol, goal)
        return self

    def moved(self, depots: np.ndarray | int, places: np.ndarray) -> "Descent":
        """A copy in which some depots stand elsewhere."""
        other = object.__new__(Descent)
        other.__dict__.update(self.__dict__, _scratch=self._scratch)
        network = self.network
        other.network = Network(network.places.copy(), network[1], *map(np.copy, network[2:]))
        other.places[depots] = places
        other.network.radii[depots], other.network.stale[depots] = np.inf, True
        return other


def converge(descent: Descent) -> Work[Descent]:
    """Descend to the last digits, with strides along the flat valleys where Weiszfeld crawls."""
    problem = descent.problem
    strides = min(_MOST_STRIDES, max(_FEWEST_STRIDES, _STRIDE_BUDGET // len(problem.points)))
    descent.network.stale[:] = True
    for _ in range(strides):
        before = descent.places.copy()
        yield Progress("Settling the depots")
        if descent.run(_MOVES_A_STRIDE, FINE).settled:
            break
        moving = np.flatnonzero((descent.places != before).any(axis=1))
        stride = descent.places[moving] - before[moving]
        while len(moving):
            ahead = problem.space.project(descent.places[moving] + stride)
            trial = descent.moved(moving, ahead).run(1, FINE)
            if not trial.cost < descent.cost:
                break
            descent, stride = trial, 2 * stride
    return descent


def relocate(
    problem: SitingProblem, placement: Placement, labels: np.ndarray, width: int = 8
) -> Placement:
    """Each depot at its customers' median, or at the best of the `width` sites nearest to that."""
    k, first = len(placement.sites), problem.n_pinned
    if problem.matrix is None:
        medians = Descent(problem, placement.places, labels).run(3).places
        if problem.free:
            return Placement(medians, placement.sites)
        near = nearest_sites(medians, problem.sites, width)
        options = np.column_stack([placement.sites, near]).astype(np.int32)
        costs = problem.fixed_costs[options]
        shortlist_costs(problem.customers, labels, problem.sites, options, costs)
    else:
        options = np.broadcast_to(np.arange(len(problem.sites)), (k, len(problem.sites)))
        costs = problem.fixed_costs + [_matrix_costs(problem, labels == j) for j in range(k)]
    loads = np.bincount(labels, problem.demand, k)
    needed = np.minimum(loads, problem.capacities(placement))
    costs[problem.site_capacities[options] < needed[:, None]] = np.inf
    sites = placement.sites.tolist()
    ranked = np.take_along_axis(options, np.argsort(costs, axis=1, kind="stable"), axis=1)
    for j in range(first, k):
        sites[j] = next(
            site for site in ranked[j].tolist() if site == sites[j] or site not in sites
        )
    return problem.at_sites(np.array(sites))


def _matrix_costs(problem: SitingProblem, members: np.ndarray) -> np.ndarray:
    assert problem.matrix is not None
    table = problem.matrix[:, members]
    return ((table * table if problem.squared else table) * problem.demand[members]).sum(axis=1)
