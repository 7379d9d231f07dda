"""What a planner brings: customers and sites."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from centroidal.depots.geometry import Space
from centroidal.depots.options import Rules
from centroidal.support.errors import InputError


@dataclass(frozen=True)
class Site:
    """A depot or a place for one. Without a capacity or a fixed cost, the rules' own apply."""

    position: tuple[float, float]  # latitude and longitude, or x and y
    name: str = ""
    capacity: float | None = None
    fixed_cost: float | None = None
    pinned: bool = False


def positions(sites: "tuple[Site, ...] | list[Site]") -> np.ndarray:
    return np.array([site.position for site in sites], float).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Study:
    space: Space
    coordinates: np.ndarray  # (n, 2)
    demand: np.ndarray  # (n,) none negative, some positive
    existing: tuple[Site, ...] = ()
    candidates: tuple[Site, ...] = ()
    matrix: Mapping[str, np.ndarray] | None = None  # each site's (n,) costs; inf for no route
    current: np.ndarray | None = None  # (n,) each customer's depot today, among `existing`
    matrix_unit: str = "units"
    # Under a matrix, places need not be known. These have made-up ones, for the picture alone.
    sketched: Literal["nothing", "sites", "all"] = "nothing"

    def __post_init__(self) -> None:
        if 0 < (largest := np.abs(self.coordinates).max()) < 1e-100:
            raise InputError(
                f"The largest coordinate is {largest:g}, and its square would vanish. "
                "Give them in a smaller unit."
            )

    @cached_property
    def points(self) -> np.ndarray:
        return self.space.embed(self.coordinates)

    @cached_property
    def served(self) -> np.ndarray:
        """The rows with demand, in an order that does not depend on the file's."""
        rows = np.flatnonzero(self.demand > 0)
        return rows[np.lexsort((self.demand[rows], *self.coordinates[rows].T))]

    def scale(self, rules: Rules) -> float:
        """What turns a distance between points, or an entry of the matrix, into what users see."""
        if self.matrix is not None:
            return 1.0
        return self.space.radius * rules.detour * (rules.per_km if self.space.sphere else 1.0)

    def unit_name(self, rules: Rules) -> str:
        if self.matrix is not None:
            return self.matrix_unit
        return rules.units if self.space.sphere else "units"
