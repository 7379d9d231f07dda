"""Finds columns under their usual names, and reads angles as people write them."""

import re
from collections.abc import Mapping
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
    "country": "country countrycode iso2 iso3 land ländercode pays país pais paese nazione kraj",
    "postcode": "postcode postalcode zipcode zip zip5 postal plz postleitzahl codepostal "
    "códigopostal codigopostal cp cap cep npa postnummer postnr postinumero psč kodpocztowy "
    "pincode eircode",
    "town": "town city ort stadt wohnort ville commune ciudad localidad città comune cidade plaats "
    "woonplaats miasto suburb locality municipality gemeinde place",
    "region": "state province bundesland kanton canton provincia provincie estado admin région "
    "region county",
    "address": "address adresse anschrift dirección direccion indirizzo endereço adres location "
    "standort",
}
_DEMAND = {"demand", "bedarf", "nachfrage"}  # the other names may mean something else
_VAGUE = {
    "cost",
    "breite",
    "länge",
    "laenge",
    "cap",
    "cp",
    "place",
    "land",
}  # as one word of a longer name
# Units, periods and the like: beside these words, an amount's name still means that amount.
_QUALIFIERS = (
    "total annual yearly monthly weekly daily avg average mean forecast customer order shipment "
    "delivery gross net number of per in day week month year kg t tons tonnes lb lbs m3 cbm l "
    "litres liters units pcs pallets eur usd gbp"
)
_DELIVERY = ("ship", "deliver", "liefer", "livraison", "dest")
_NO_PLACE = {"email", "mail", "ip", "web", "mac", "id", "type", "size", "population", "tier"}
_SIZES = "sales revenue turnover umsatz spend value visits stops shipments deliveries"
_LIMITS = "max maximum limit throughput size"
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


def place_columns(table: Table, given: Mapping[str, str | None]) -> dict[str, Column]:
    """Those of country, postcode, town, region and address. None if nothing gives a place."""
    chosen = {name: given.get(name) for name in ("postcode", "town", "region", "address")}
    found = {name: table.column(own) for name, own in chosen.items() if own}
    if column := table.find(given.get("country") or ""):
        found["country"] = column
    for name in "country", "region", *(() if found.keys() - {"country", "region"} else chosen):
        named = [
            column
            for column in usual_columns(table, name)
            if not _NO_PLACE & set(name_words(column.name)) and column.n_missing < table.n_rows
        ]
        shipped = [one for one in named if any(word in one.name.lower() for word in _DELIVERY)]
        if len(shipped or named) > 1 and name == "postcode":
            raise _several(table, named, name, name)
        if named and name not in found:
            found[name] = (shipped or named)[0]
    if found.get("postcode") is found.get("town") is not None or (
        "postcode" in found and "town" not in found and _holds_words(table, found["postcode"])
    ):
        found["address"] = found.pop("postcode")
        found.pop("town", None)
    return found if found.keys() - {"country", "region"} else {}


def _holds_words(table: Table, column: Column) -> bool:
    """As a column of `80331 München` does."""
    texts = table.texts(column, slice(20))
    return 2 * sum(bool(re.search(r"[^\W\d]{4}", text)) for text in texts) > len(texts)


def offered_column(table: Table, field: str) -> Column | None:
    """A column of amounts that may be the demand or the capacity, though its name does not say."""
    telling = f"{_SIZES if field == 'weight' else _LIMITS} {_USUAL_NAMES['weight']}".split()
    named = [
        column
        for column in table.columns
        if column.role == "number" and {*telling} & {*name_words(column.name)}
    ]
    return next(iter(named), None)


def is_plainly(column: Column, names: list[str], also: str = "") -> bool:
    """`Demand (kg)` is plainly the demand, and `demand zone` is not."""
    words = {word for word in name_words(column.name) if not word.isdigit()}
    return bool(words & {*names}) and words <= {*names, *also.split(), *_QUALIFIERS.split()}


def find_demand(table: Table) -> tuple[Column | None, list[str]]:
    """The column that its name and numbers show to be the demand, and what to say about that."""
    usual = _USUAL_NAMES["weight"].split()
    named = [column for column in table.columns if set(usual) & set(name_words(column.name))]
    plain = [column for column in named if is_plainly(column, usual) and is_amount(table, column)]
    certain = [column for column in plain if _DEMAND & set(name_words(column.name))]
    found = [column for column in certain if len(name_words(column.name)) == 1] or certain or plain
    if len(found) > 1:
        raise _several(table, found, "demand", "weight")
    if certain:
        return found[0], []
    if not named and (offered := offered_column(table, "weight")):
        note = f"all customers count the same. If {offered.name} is their demand, choose it"
        return None, [Note(f"{table.name}: {note}.", weight=offered.name)]
    if not named:
        return None, []
    if found:
        note = f"{found[0].name} is taken as the demand. If it is not, choose another or none"
        return found[0], [Note(f"{table.name}: {note}.", "weight")]
    return None, [
        Note(
            f"{table.name}: all customers count the same, because the name or the cells of "
            f"{named[0].name} do not plainly give a demand. If a column does, choose it.",
            weight=named[0].name,
        )
    ]


def is_amount(table: Table, column: Column) -> bool:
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
    return np.array([angle_pair(text) for text in table.texts(column)]).reshape(-1, 2)


def angle_pair(text: str) -> tuple[float, float]:
    """From `52.5, 13.4`, which is what maps put on the clipboard."""
    for separator in ";", ", ", ",", None:
        if len(parts := text.strip("()[] ").split(separator)) == 2:
            return angle(parts[0]), angle(parts[1])
    return np.nan, np.nan
