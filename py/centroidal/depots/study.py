"""What a planner brings: customers, sites, and the rules that a plan must keep."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from centroidal.depots.geometry import KM_PER_MILE, Space
from centroidal.depots.options import MOST_DEPOTS, RULE_OPTIONS
from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options

_LIMIT = Option("capacities", "number", low=1e-100, high=1e100, required=True)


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


@dataclass(frozen=True)
class Rules:
    """The checked values of `RULE_OPTIONS`, which describes them."""

    k: int | None = None
    sites: str = "auto"
    objective: str = "distance"
    capacity: float | None = None
    capacities: tuple[float, ...] = ()
    fixed_cost: float = 0.0
    rate: float = 1.0
    detour: float = 1.0
    units: str = "km"
    cover: float | None = None
    within: float | None = None
    method: str = "search"
    bound: bool = True
    seed: int = 0

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "Rules":
        """Pick the rules out of all that a task or a plan file holds, and check them."""
        given = {member.name: values.get(member.name) for member in fields(cls)}
        limits = given.pop("capacities")
        if not isinstance(limits, list | tuple | np.ndarray | None):
            raise InputError(f"capacities is {limits!r}, but must be a list of numbers.")
        checked = check_options(RULE_OPTIONS, given)
        checked["capacities"] = tuple(map(_limit, () if limits is None else limits[:MOST_DEPOTS]))
        if checked["capacities"] and checked["capacity"] is not None:
            raise InputError("Both capacity and capacities are given. Keep one of them.")
        if checked["cover"] is not None and checked["within"] is None:
            raise InputError("The share to cover needs a distance. Give one (--within).")
        return cls(**checked)

    def scale(self, study: Study) -> float:
        """What turns a distance between points, or an entry of the matrix, into what users see."""
        if study.matrix is not None:
            return 1.0
        return study.space.radius * self.detour * (self.per_km if study.space.sphere else 1.0)

    @property
    def per_km(self) -> float:
        return 1 / KM_PER_MILE if self.units == "miles" else 1.0

    def unit_name(self, study: Study) -> str:
        return self.units if study.space.sphere and study.matrix is None else "units"


def _limit(value: Any) -> float:
    try:
        return _LIMIT.check(float(value) if isinstance(value, str) else value)
    except ValueError:
        raise InputError(f"capacities holds {value!r}. Give numbers above 0.") from None
