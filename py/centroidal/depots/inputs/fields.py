"""Finds columns under their usual names, and reads angles as people write them."""

import re
from dataclasses import replace

import numpy as np

from centroidal.support.errors import InputError, Note
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, name_words
from centroidal.tables.table import Table

_USUAL_NAMES = {
    "lat": "lat latitude latitud latitudine breitengrad breite",
    "lon": "lon lng long longitude longitud longitudine längengrad laengengrad länge laenge",
    "x": "x easting",
    "y": "y northing",
    "position": "coordinates coords latlon latlng latlong position location",
    "weight": "demand weight volume quantity qty pallets orders bedarf nachfrage menge",
    "name": "name depot site warehouse candidate place city town id",
    "customer": "customer name place city town id",
    "capacity": "capacity kapazität",
    "fixed_cost": "fixedcost fixedcosts fixed fixkosten rent cost",
    "pinned": "pinned keep",
    "current": "currentdepot depot warehouse",
}
_DEMAND = {"demand", "bedarf", "nachfrage"}  # the other names may mean something else
_VAGUE = {"cost", "breite", "länge", "laenge"}  # as one word of a longer name
# Units, periods and the like: beside these words, an amount's name still means that amount.
_QUALIFIERS = (
    "total annual yearly monthly weekly daily avg average mean forecast customer order shipment "
    "delivery gross net number of per in day week month year kg t tons tonnes lb lbs m3 cbm l "
    "litres liters units pcs pallets eur usd gbp"
)
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([NSEWO]?)\s*([-+\u2212]?){_NUMBER}(?:[°º:\s]+{_NUMBER}(?:['\u2032\u2019:\s]+{_NUMBER})?)?"
    r"[°º'\"\u2032\u2033\u2019\u201d\s]*([NSEWO]?)",
    re.IGNORECASE,
)


def usual_columns(table: Table, field: str) -> list[Column]:
    """The columns with the best claim: a usual name as the whole name, or else as a word of it."""
    names = [(column, name_words(column.name)) for column in table.columns]
    usual = _USUAL_NAMES[field].split()
    for name in usual:
        if whole := [column for column, words in names if "".join(words) == name]:
            return whole
    for name in usual:
        if partly := [column for column, words in names if name in set(words) - _VAGUE]:
            return partly
    return []


def find_column(table: Table, field: str, given: str | None = None) -> Column | None:
    if given is not None:
        return table.column(given)
    found = usual_columns(table, field)
    if len(found) > 1 and field in ("lat", "lon", "x", "y"):
        raise _several(table, found, field, field)
    return found[0] if found else None


def is_plainly(column: Column, names: list[str], also: str = "") -> bool:
    """`Demand (kg)` is plainly the demand, and `demand zone` is not."""
    words = {word for word in name_words(column.name) if not word.isdigit()}
    return bool(words & {*names}) and words <= {*names, *also.split(), *_QUALIFIERS.split()}


def find_demand(table: Table) -> tuple[Column | None, list[str]]:
    """The column that its name and numbers show to be the demand, and what to say about that."""
    usual = _USUAL_NAMES["weight"].split()
    named = [column for column in table.columns if set(usual) & set(name_words(column.name))]
    plain = [column for column in named if is_plainly(column, usual) and _is_amount(table, column)]
    certain = [column for column in plain if _DEMAND & set(name_words(column.name))]
    found = [column for column in certain if len(name_words(column.name)) == 1] or certain or plain
    if len(found) > 1:
        raise _several(table, found, "demand", "weight")
    if certain or not named:
        return next(iter(found), None), []
    if found:
        note = f"{found[0].name} is taken as the demand. If it is not, choose another or none"
        return found[0], [Note(f"{table.name}: {note}.", "weight")]
    return None, [
        Note(
            f"{table.name}: all customers count the same, because the name or the cells of "
            f"{named[0].name} do not plainly give a demand. If a column does, choose it.",
            "weight",
        )
    ]


def _is_amount(table: Table, column: Column) -> bool:
    """Whether most of the cells that hold anything hold a number."""
    if column.role == "number":
        return True
    n_numbers = np.count_nonzero(~np.isnan(np.asarray(numbers(table, column).values)))
    return 2 * int(n_numbers) > sum(bool(text.strip()) for text in table.texts(column))


def _several(table: Table, columns: list[Column], meaning: str, option: str) -> InputError:
    return InputError(
        f"{table.name} has several columns that may be the {meaning}: "
        f"{listed([column.name for column in columns])}. Choose one.",
        option,
    )


def numbers(table: Table, column: Column) -> Column:
    """Every number as written, because -99 is a longitude and -1 a demand to be reported."""
    if column.role == "number" and column.sentinel is None:
        return column
    try:
        return table.read_as(column, "number", replace(column.spelling, missing=()))
    except InputError:  # it holds none: callers look at the cells that gave no number
        return replace(column, values=np.full(table.n_rows, np.nan))


def angles(table: Table, column: Column) -> np.ndarray:
    """Degrees, NaN where there are none. 52.5, 52,5, 52.5 S and 52°30'N are all understood."""
    read = numbers(table, column)
    assert read.values is not None
    # Read as thousands, 52,517 would be out of range; and a unit may be a hemisphere.
    if read.unit or read.ambiguities or (np.abs(read.values) > 360).any():
        return np.array([angle(text) for text in table.texts(column)])
    values, rows = read.values.copy(), np.flatnonzero(np.isnan(read.values))
    values[rows] = [angle(text) for text in table.texts(column, rows)]
    return values


def angle(text: str) -> float:
    match = _ANGLE.fullmatch(text.strip())
    if not match:
        return np.nan
    before, sign, *parts, after = match.groups("0")
    degrees, minutes, seconds = (float(part.replace(",", ".")) for part in parts)
    if max(minutes, seconds) >= 60:
        return np.nan
    is_negative = sign not in ("", "+") or (before + after).upper() in ("S", "W")
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)


def angle_pairs(table: Table, column: Column) -> np.ndarray:
    """(n, 2) from cells such as `52.5, 13.4`, which is what maps put on the clipboard."""
    pairs = np.full((table.n_rows, 2), np.nan)
    for row, text in enumerate(table.texts(column)):
        for separator in ";", ", ", ",", None:
            if len(parts := text.strip("()[] ").split(separator)) == 2:
                pairs[row] = angle(parts[0]), angle(parts[1])
                break
    return pairs
