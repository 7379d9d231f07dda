"""A request as the searches see it: no names, no units, and only customers with demand."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import Space
from centroidal.depots.kernels.siting import Customers
from centroidal.rows.assign import Nearest, assign
from centroidal.rows.metric import PRECOMPUTED
from centroidal.support.errors import InputError
from centroidal.work import finish

FREE = -1  # in place of a site's number, for a depot that stands anywhere
STRICT_TOLL = 1000.0  # dear enough to be avoided wherever that is possible


class ImpossiblePlan(InputError):
    """No plan can meet the request. The message gives the proof."""


class PlanNotFound(InputError):
    """The search found no plan that meets the request, but one may exist."""


class Placement(NamedTuple):
    """Where the depots stand, the pinned ones first."""

    places: np.ndarray  # (k, 3)
    sites: np.ndarray  # (k,) rows of `SitingProblem.sites`, or FREE


class Round(NamedTuple):
    """A step of a search, for those who watch it."""

    places: np.ndarray
    cost: float
    phase: str


@dataclass(frozen=True)
class Solution:
    placement: Placement
    labels: np.ndarray | None = None  # None: the nearest depot serves
    bound: float | None = None  # on the cost, fixed costs included
    fewest: int | None = None  # no fewer depots meet the coverage
    most_covered: float | None = None  # no plan has a larger share within reach
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class SitingProblem:
    space: Space
    points: np.ndarray  # (n, 3)
    demand: np.ndarray  # (n,) positive
    squared: bool
    sites: np.ndarray  # (m, 3) the pinned depots, then the sites that others may choose from
    n_pinned: int
    free: bool  # whether the others may stand anywhere instead
    site_capacities: np.ndarray  # (m,) NaN where a site takes the capacity of a new depot
    new_capacities: np.ndarray  # of the new depots in turn; the last holds for any more
    fixed_costs: np.ndarray  # (m,) in demand x distance
    matrix: np.ndarray | None = None  # (m, n), in place of distances
    reach: float = np.inf
    toll: float = STRICT_TOLL  # on a unit of demand beyond reach, as a multiple of the reach

    @cached_property
    def customers(self) -> Customers:
        return Customers(self.points, self.demand, self.space.sphere, self.squared)

    @cached_property
    def has_capacities(self) -> bool:
        limits = np.concatenate([self.site_capacities, self.new_capacities])
        return bool(np.isfinite(limits).any())

    @cached_property
    def most_capacities(self) -> np.ndarray:
        """(m,) the most that a depot at each site may hold."""
        own = self.site_capacities
        return np.where(np.isnan(own), self.new_capacities.max(), own)

    def at_sites(self, sites: np.ndarray) -> Placement:
        return Placement(self.sites[sites], np.asarray(sites, np.intp))

    def at_places(self, places: np.ndarray) -> Placement:
        order = np.arange(len(places))
        return Placement(places, np.where(order < self.n_pinned, order, FREE))

    def with_customers(self, points: np.ndarray, demand: np.ndarray) -> "SitingProblem":
        return replace(self, points=points, demand=demand)

    def distances(self, placement: Placement) -> np.ndarray:
        """(k, n), as a new array."""
        if self.matrix is None:
            return self.space.distances(placement.places, self.points)
        return self.matrix[placement.sites]

    def nearest(self, placement: Placement) -> Nearest:
        """Each customer's nearest depot, in memory that is linear in the customers."""
        if self.matrix is None:
            return finish(assign(self.points, placement.places, self.space.metric))
        return finish(assign(self.matrix.T, placement.sites, PRECOMPUTED))

    def unit_costs(self, placement: Placement) -> np.ndarray:
        """(k, n) the cost of a unit of demand."""
        table = self.distances(placement)
        beyond = table > self.reach if self.reach < np.inf else None
        if self.squared:
            table *= table
        if beyond is not None:
            table[beyond] += self.toll * (self.reach * self.reach if self.squared else self.reach)
        return table

    def capacities(self, placement: Placement) -> np.ndarray:
        turns = np.clip(np.arange(len(placement.sites)) - self.n_pinned, 0, None)
        capacities = self.new_capacities.take(turns, mode="clip")
        listed = np.flatnonzero(placement.sites != FREE)
        own = self.site_capacities[placement.sites[listed]]
        capacities[listed] = np.where(np.isnan(own), capacities[listed], own)
        return capacities

    def fixed_cost(self, placement: Placement) -> float:
        """Only what depends on the placement: every free site costs the same."""
        return 0.0 if self.free else float(self.fixed_costs[placement.sites].sum())
