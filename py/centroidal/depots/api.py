"""Depot planning for Python callers. It needs no scikit-learn, so it runs in any Pyodide page."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import ArrayLike

from centroidal.depots.geometry import EARTH, PLANE
from centroidal.depots.inputs.arrays import as_study
from centroidal.depots.options import Rules
from centroidal.depots.planner import Planner
from centroidal.depots.results import Plan
from centroidal.depots.towns import bundled_towns
from centroidal.support.options import checked, without_nulls
from centroidal.work import finish


def plan_depots(
    coordinates: ArrayLike,
    k: int | None = None,
    *,
    demand: ArrayLike | None = None,
    plane: bool = False,
    existing: Iterable[Any] = (),
    candidates: Iterable[Any] = (),
    matrix: ArrayLike | None = None,
    **rules: Any,
) -> Plan:
    """Place k depots, the pinned ones included, so that demand x distance is least.

    `coordinates` (n, 2) are latitudes and longitudes, or x and y if `plane`. `existing` and
    `candidates` hold `Site`s or bare positions; a bare existing one is pinned. `matrix` replaces
    distances, with a row for each customer and columns for the existing and then the candidates.
    `rules` are the command's other options: sites, objective, capacity, capacities, fixed_cost,
    rate, detour, units, goal, cover, within, method, bound and seed.

    Raises `ImpossiblePlan` if no plan exists, `PlanNotFound` if none was found though one may
    exist, and `InputError`, their base class, for other bad input.
    """
    asked = checked(Rules, without_nulls(rules | {"k": k}))
    study = as_study(PLANE if plane else EARTH, coordinates, demand, existing, candidates, matrix)
    towns = None if plane else bundled_towns()
    return finish(Planner(study, asked, towns).plan())
