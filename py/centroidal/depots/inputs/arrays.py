"""Checks a study that comes as plain values: from a Python caller, the page or a plan file."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from reprlib import repr as shortened
from typing import Any

import numpy as np

from centroidal.depots.geometry import Space
from centroidal.depots.inputs.locating import faults_of, wrapped
from centroidal.depots.options import LARGEST_NUMBER
from centroidal.depots.study import Site, Study
from centroidal.support.errors import InputError
from centroidal.support.options import Option, check_options, without_nulls

_SITE_OPTIONS = (
    Option("position", "any", required=True),
    Option("name", "text", ""),
    Option("capacity", "number", low=0, choices=("unlimited",)),
    Option("fixed_cost", "number", low=0, high=1e30),
    Option("pinned", "flag", False),
)


def as_array(values: Any, name: str, shape: tuple[int | None, ...]) -> np.ndarray:
    """Float64, with None in `shape` for any length above 0."""
    try:
        array = np.array(values, float, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} is {shortened(values)}, but must hold only numbers.") from None
    if array.ndim != len(shape) or any(
        n != (m or n or 1) for n, m in zip(array.shape, shape, strict=True)
    ):
        wanted = " x ".join(str(length or "n") for length in shape)
        raise InputError(f"{name} has the shape {array.shape}, but must be {wanted}.")
    return array


def as_coordinates(values: Any, name: str, space: Space) -> np.ndarray:
    coordinates = as_array(values, name, (None, 2))
    coordinates = wrapped(coordinates) if space.sphere else coordinates
    for reason, marked in faults_of(space, coordinates, allow_origin=True).items():
        if marked.any():
            row = int(marked.argmax())
            raise InputError(
                f"{name}, row {row}, is {coordinates[row].tolist()}: {reason}. Correct it."
            )
    return coordinates


def as_sites(
    values: Iterable[Any], name: str, space: Space, pinned: bool = False
) -> tuple[Site, ...]:
    """Each is a `Site`, a `site_record`, or a bare position, which is `pinned` or not."""
    records = []
    for value in values:
        record = site_record(value) if isinstance(value, Site) else value
        if not isinstance(record, Mapping):
            record = {"position": value, "pinned": pinned}
        records.append(check_options(_SITE_OPTIONS, without_nulls(record)))
    if not records:
        return ()
    places = as_coordinates([record["position"] for record in records], name, space).tolist()
    for record, place in zip(records, places, strict=True):
        record["position"] = tuple(place)
        record["capacity"] = np.inf if record["capacity"] == "unlimited" else record["capacity"]
    return tuple(Site(**record) for record in records)


def site_record(site: Site) -> dict[str, Any]:
    """JSON has no infinity."""
    return asdict(site) | ({"capacity": "unlimited"} if site.capacity == np.inf else {})


def as_study(
    space: Space, coordinates: Any, demand: Any, existing: Any, candidates: Any, matrix: Any
) -> Study:
    """`matrix` has a row for each customer. Its columns are the existing, then the candidates."""
    coordinates = as_coordinates(coordinates, "coordinates", space)
    n = len(coordinates)
    demand = np.ones(n) if demand is None else as_array(demand, "demand", (n,))
    if len(rows := np.flatnonzero(~((demand >= 0) & (demand <= LARGEST_NUMBER)))):
        raise InputError(
            f"demand, row {rows[0]}, is {demand[rows[0]]}. Give a number from 0 to 1e15."
        )
    if not demand.any():
        raise InputError("All demand is 0. Give at least one customer some.")
    existing = as_sites(existing, "existing", space, pinned=True)
    candidates = as_sites(candidates, "candidates", space)
    if matrix is None:
        return Study(space, coordinates, demand, existing, candidates)
    sites = [
        replace(site, name=site.name or f"Site {number}")
        for number, site in enumerate(existing + candidates)
    ]
    costs = as_array(matrix, "matrix", (n, len(sites) or -1)).T
    if len(cells := np.argwhere((costs < 0) | ((costs > LARGEST_NUMBER) & (costs < np.inf)))):
        raise InputError(
            f"matrix, row {cells[0, 1]}, column {cells[0, 0]}: give a cost from 0 to 1e15."
        )
    by_name = {
        site.name: np.where(np.isnan(row), np.inf, row)
        for site, row in zip(sites, costs, strict=True)
    }
    if len(by_name) < len(sites):
        raise InputError(
            "Two sites share a name, so the matrix cannot tell them apart. Rename one."
        )
    first = len(existing)
    return Study(space, coordinates, demand, tuple(sites[:first]), tuple(sites[first:]), by_name)
