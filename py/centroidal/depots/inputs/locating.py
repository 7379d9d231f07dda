"""The coordinates in a table, and what is wrong with them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from centroidal.depots.geometry import EARTH, PLANE, Space
from centroidal.depots.inputs.addressing import Addressed, Atlas
from centroidal.depots.inputs.fields import angle_pairs, angles, find_column, numbers, place_columns
from centroidal.depots.options import LARGEST_NUMBER
from centroidal.depots.places.placing import GIVEN, NO_COUNTRY, REASONS, Placed
from centroidal.depots.towns import Towns
from centroidal.support.errors import InputError, Note
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column
from centroidal.tables.table import Table

# Whether columns are degrees, and in which order, is judged by how many places lie near towns.
_FEWEST_TO_JUDGE, _PLACES_JUDGED, _NEARLY_ALL = 19, 60, 0.9
_NEAR_TOWN_KM, _IN_TOWN_KM = 40, 3
_WIDEST_GAP, _STRAY_SHARE = 30, 0.05  # degrees to the other longitudes, and of the rows


@dataclass(frozen=True)
class Located:
    space: Space
    columns: tuple[Column, ...]  # the two axes, if the table has them
    coordinates: np.ndarray  # (n, 2)
    faults: dict[str, np.ndarray]  # for each reason, whether each row has it
    warnings: list[str]
    addressed: Addressed | None = None
    placed: Placed | None = None  # how each row came by its coordinates, if any was looked up


class NoPlaces(InputError):
    """A table has no column that says where its rows are."""


def locate(
    table: Table, given: Mapping[str, str | None], towns: Towns | None, atlas: Atlas
) -> Located:
    """`given` may name the columns of coordinates or of places, and a country."""
    is_asked = any(given.get(name) for name in ("postcode", "town", "address"))
    try:
        located = _by_coordinates(table, *_find_axes(table, given), bool(given.get("x")), towns)
    except NoPlaces:
        if not place_columns(table, given):
            raise
        located = Located(EARTH, (), np.full((table.n_rows, 2), np.nan), {}, [])
    is_missing = np.isnan(located.coordinates).any(axis=1) | ~located.coordinates.any(axis=1)
    if is_asked and not located.space.sphere:
        located = Located(EARTH, (), np.full((table.n_rows, 2), np.nan), {}, [])
        is_missing[:] = True
    if located.space.sphere and is_missing.any() and (columns := place_columns(table, given)):
        named = given.get("country")
        country = atlas.country_named(named) if named and not table.find(named) else ""
        return _completed(located, is_missing, Addressed(table, columns, atlas, country))
    return located


def _completed(located: Located, is_missing: np.ndarray, addressed: Addressed) -> Located:
    """Rows with coordinates keep them."""
    placed, kept = addressed.placed.take(addressed.places), ~is_missing
    placed.put(kept, located.coordinates[kept], GIVEN, np.nan)
    notes = addressed.notes
    if addressed.doubt and (placed.methods == NO_COUNTRY).any():
        if (placed.methods == NO_COUNTRY).mean() > 0.5:
            raise addressed.doubt
        notes = [Note(str(addressed.doubt), "country")]
    faults = {
        reason: marked & (placed.methods < 0) | marked & kept
        for reason, marked in located.faults.items()
    }
    faults |= {reason: placed.methods == number for number, reason in REASONS.items()}
    warnings = located.warnings + notes
    return Located(EARTH, located.columns, placed.coordinates, faults, warnings, addressed, placed)


def _by_coordinates(
    table: Table, space: Space, columns: tuple[Column, Column], is_plane: bool, towns: Towns | None
) -> Located:
    warnings: list[str] = []
    if not space.sphere:
        read = [numbers(table, column) for column in columns]
        coordinates = np.column_stack([np.asarray(column.values) for column in read])
        if (
            not is_plane
            and towns
            and len(coordinates) >= _FEWEST_TO_JUDGE
            and _share_near_towns(coordinates[:, ::-1], towns) > _NEARLY_ALL
        ):
            x, y = (column.name for column in columns)
            advice = f"If they are degrees, choose {x} as the longitude and {y} as the latitude."
            warnings.append(
                Note(f"{table.name}: {x} and {y} are taken as a plane. {advice}", lon=x, lat=y)
            )
    else:
        if columns[0] is columns[1]:
            coordinates = angle_pairs(table, columns[0])
        else:
            coordinates = np.column_stack([angles(table, column) for column in columns])
        coordinates, warnings = _unswapped(table, columns, wrapped(coordinates), towns)
    return Located(space, columns, coordinates, faults_of(space, coordinates), warnings)


def wrapped(coordinates: np.ndarray) -> np.ndarray:
    """Longitudes from 0 to 360 are brought within 180. A stray one is a typing error, and stays."""
    longitudes = coordinates[:, 1]
    is_east = (longitudes > 180) & (longitudes <= 360)
    if not is_east.any() or (longitudes < 0).any():
        return coordinates
    others = longitudes[longitudes <= 180]
    gap = min(
        longitudes[is_east].min() - others.max(initial=0),
        others.min(initial=180) + 360 - longitudes[is_east].max(),
    )
    if gap > _WIDEST_GAP and len(others) and (is_east.sum() < 2 or is_east.mean() < _STRAY_SHARE):
        return coordinates
    return np.column_stack(
        [coordinates[:, 0], np.where(is_east, np.round(longitudes - 360, 10), longitudes)]
    )


def faults_of(
    space: Space, coordinates: np.ndarray, allow_origin: bool = False
) -> dict[str, np.ndarray]:
    blank = np.isnan(coordinates).any(axis=1)
    if not space.sphere:
        vast = (np.abs(coordinates) > LARGEST_NUMBER).any(axis=1)
        return {"a coordinate is blank or no number": blank, "a coordinate is beyond 1e15": vast}
    outside = ~blank & ~_in_range(coordinates)
    origin = (coordinates == 0).all(axis=1) & (not allow_origin)
    swappable = outside & _in_range(coordinates[:, ::-1])
    return {
        "a coordinate is blank or no number": blank,
        "the place is (0, 0), which usually means an address that was not found": origin,
        "the latitude is beyond 90, so the coordinates may be swapped": swappable,
        "the latitude is beyond 90 or the longitude beyond 180": outside & ~swappable,
    }


def _find_axes(
    table: Table, given: Mapping[str, str | None]
) -> tuple[Space, tuple[Column, Column]]:
    asked = [space for space in (EARTH, PLANE) if any(given.get(axis) for axis in space.axes)]
    if len(asked) > 1:
        raise InputError(
            "Columns are named for both degrees and a plane. Give lat and lon, or x and y."
        )
    for space in asked or (EARTH, PLANE):
        first, second = (find_column(table, axis, given.get(axis)) for axis in space.axes)
        if first and second and (first is not second or (asked and space.sphere)):
            return space, (first, second)
    both = None if asked else find_column(table, "position")
    if both and np.isfinite(angle_pairs(table, both)).any():
        return EARTH, (both, both)
    raise (InputError if asked else NoPlaces)(
        f"{table.name} needs columns for latitude and longitude, for x and y, or for a postcode, "
        "a town or an address, but has "
        f"{listed([column.name for column in table.columns], 12)}. "
        "Choose them.",
        *EARTH.axes,
        *PLANE.axes,
        "postcode",
        "town",
        "address",
    )


def _in_range(coordinates: np.ndarray) -> np.ndarray:
    return (np.abs(coordinates) <= (90, 180)).all(axis=1)


def _share_near_towns(coordinates: np.ndarray, towns: Towns) -> float:
    some = coordinates[:: len(coordinates) // _PLACES_JUDGED + 1]
    return float(
        (towns.nearest(some[_in_range(some)])[1] < _NEAR_TOWN_KM).sum() / max(len(some), 1)
    )


def _unswapped(
    table: Table, columns: tuple[Column, Column], coordinates: np.ndarray, towns: Towns | None
) -> tuple[np.ndarray, list[str]]:
    """Whole columns are exchanged only if they cannot be right as named, and else warned of."""
    rows = np.flatnonzero(np.isfinite(coordinates).all(axis=1) & coordinates.any(axis=1))
    if not len(rows):
        return coordinates, []
    known, (lat, lon) = coordinates[rows], (column.name for column in columns)
    gained = _in_range(known[:, ::-1]).mean() - _in_range(known).mean()
    looks_so = towns is not None and _share_near_towns(
        known[:, ::-1], towns
    ) > 0.5 + _share_near_towns(known, towns)
    if gained > 0.5 or (gained > 0 and looks_so):
        return coordinates[:, ::-1].copy(), [
            f"{table.name}: the latitudes in {lat} go beyond 90, and fit as longitudes. "
            "The coordinates were taken as swapped, and read the other way round."
        ]
    if looks_so:
        return coordinates, [
            Note(
                f"{table.name}: the coordinates may be swapped. As given, the places lie far from "
                "towns, and exchanged they lie near them. If so, choose "
                f"{lon} as the latitude and {lat} as the longitude.",
                lat=lon,
                lon=lat,
            )
        ]
    rows, known = rows[_in_range(known)], known[_in_range(known)]
    if len(known) < 4:
        return coordinates, []
    middle = np.median(known, axis=0)
    spread = 6 * np.median(np.abs(known - middle), axis=0) + 0.5
    far = (np.abs(known - middle) > 1.5 * spread).any(axis=1)
    strays = rows[far & (np.abs(known[:, ::-1] - middle) < spread).all(axis=1)]
    if towns and len(strays):  # a real town far from the rest is no fault
        strays = strays[:200][towns.nearest(coordinates[strays[:200]])[1] > _IN_TOWN_KM]
    if not len(strays):
        return coordinates, []
    return coordinates, [
        f"{table.name}: the coordinates of {counted(len(strays), 'row')} may be swapped "
        f"(row{'s' * (len(strays) > 1)} {listed([str(table.line(row)) for row in strays])}). "
        "They lie far from the rest, and among them if exchanged. They are used as given."
    ]
