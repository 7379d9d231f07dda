"""A request as the searches see it: no names, no units, and only customers with demand."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from centroidal.depots.geometry import Space
from centroidal.depots.kernels.siting import Customers
from centroidal.support.errors import InputError

FREE = -1  # in place of a site's number, for a depot that stands anywhere


class ImpossiblePlan(InputError):
    """No plan can meet the request. The message gives the proof."""


class PlanNotFound(InputError):
    """The search found no plan that meets the request, but one may exist."""


class Layout(NamedTuple):
    """Where the depots stand, the pinned ones first."""

    places: np.ndarray  # (k, 3)
    sites: np.ndarray  # (k,) rows of `Problem.sites`, or FREE


class Round(NamedTuple):
    """A step of a search, for those who watch it."""

    places: np.ndarray
    cost: float
    phase: str


@dataclass(frozen=True)
class Problem:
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
    reach: float = np.inf  # serving demand within this distance comes before cost

    @cached_property
    def customers(self) -> Customers:
        return Customers(self.points, self.demand, self.space.sphere, self.squared)

    @cached_property
    def has_capacities(self) -> bool:
        limits = np.concatenate([self.site_capacities, self.new_capacities])
        return bool(np.isfinite(limits).any())

    def at_sites(self, sites: np.ndarray) -> Layout:
        return Layout(self.sites[sites], np.asarray(sites, np.intp))

    def at_places(self, places: np.ndarray) -> Layout:
        order = np.arange(len(places))
        return Layout(places, np.where(order < self.n_pinned, order, FREE))

    def with_customers(self, points: np.ndarray, demand: np.ndarray) -> "Problem":
        return replace(self, points=points, demand=demand)

    def distances(self, layout: Layout) -> np.ndarray:
        """(k, n), as a new array."""
        if self.matrix is None:
            return self.space.distances(layout.places, self.points)
        return self.matrix[layout.sites]

    def unit_costs(self, layout: Layout) -> np.ndarray:
        """(k, n) the cost of a unit of demand."""
        table = self.distances(layout)
        beyond = table > self.reach if self.reach < np.inf else None
        if self.squared:
            table *= table
        if beyond is not None:
            table[beyond] += 1000 * (self.reach * self.reach if self.squared else self.reach)
        return table

    def capacities(self, layout: Layout) -> np.ndarray:
        turns = np.clip(np.arange(len(layout.sites)) - self.n_pinned, 0, None)
        capacities = self.new_capacities.take(turns, mode="clip")
        listed = np.flatnonzero(layout.sites != FREE)
        own = self.site_capacities[layout.sites[listed]]
        capacities[listed] = np.where(np.isnan(own), capacities[listed], own)
        return capacities

    def fixed_cost(self, layout: Layout) -> float:
        """Only what depends on the layout: every free site costs the same."""
        return 0.0 if self.free else float(self.fixed_costs[layout.sites].sum())


def draw_rows(shares: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows at random, in proportion to `shares`, with repeats."""
    ladder = np.cumsum(shares)
    rows = np.searchsorted(ladder, rng.random(count) * ladder[-1], side="right")
    return np.minimum(rows, len(shares) - 1).astype(np.int32)
