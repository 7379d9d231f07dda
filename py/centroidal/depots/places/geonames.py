"""GeoNames' own files of postal codes, which a user may add to the packed ones."""

import copy
import io
import zipfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from centroidal.depots.places.gazetteer import Country, Gazetteer, merged_by_key
from centroidal.depots.places.keys import code_keys, name_keys
from centroidal.support.errors import InputError, check_limit
from centroidal.support.files import opened

_MOST_BYTES = 300_000_000  # all of Britain's full codes take 170 MB
_FIELDS, _LAT = 12, 9
_REMEDY = "Give a country's file from GeoNames' postal codes, such as JP.txt or JP.zip."


def with_country_file(gazetteer: Gazetteer, path: Path) -> Gazetteer:
    rows: dict[str, list[tuple[str, str, float, float]]] = defaultdict(list)
    for number, line in enumerate(io.StringIO(_text(path), newline=None), 1):
        cells = line.rstrip("\n").split("\t")
        try:
            if len(cells) == _FIELDS and not (cells[_LAT] and cells[_LAT + 1]):
                continue
            lat, lon = float(cells[_LAT]), float(cells[_LAT + 1])
            if cells[0] not in gazetteer.countries or not (abs(lat) <= 90 and abs(lon) <= 180):
                raise ValueError
            rows[cells[0]].append((cells[1], cells[2], lat, lon))
        except (IndexError, ValueError):
            if line.strip():
                raise InputError(
                    f"{path.name}, row {number}, is {line.strip()[:60]!r}, and not GeoNames' "
                    f"{_FIELDS} columns. {_REMEDY}",
                    "postcodes",
                ) from None
    if not rows:
        raise InputError(f"{path.name} has no places. {_REMEDY}", "postcodes")
    added = {code: _extended(gazetteer.countries[code], own) for code, own in rows.items()}
    return replace(gazetteer, countries={**gazetteer.countries, **added})


def _text(path: Path) -> str:
    with opened(path) as stream:
        if not zipfile.is_zipfile(stream):
            check_limit(path.name, path.stat().st_size, _MOST_BYTES, "bytes", _REMEDY)
            return path.read_text("utf-8-sig", "replace")
        try:
            archive = zipfile.ZipFile(stream)
            lists = [each for each in archive.infolist() if each.filename != "readme.txt"]
            size = sum(each.file_size for each in lists)
            check_limit(path.name, size, _MOST_BYTES, "bytes", _REMEDY)
            return "\n".join(archive.read(each).decode("utf-8-sig", "replace") for each in lists)
        except zipfile.BadZipFile:
            raise InputError(f"{path.name} is damaged. {_REMEDY}", "postcodes") from None


def _extended(country: Country, rows: list[tuple[str, str, float, float]]) -> Country:
    codes, towns, *axes = zip(*rows, strict=True)
    twin, coordinates = copy.copy(country), np.array(axes).T
    twin.added_codes = merged_by_key(code_keys(codes, country.code), coordinates)
    # Places of one name that lie apart stay apart, so that they are known to be ambiguous.
    cells = np.rint(coordinates).astype(int).tolist()
    apart = merged_by_key(
        [f"{key} {cell}" for key, cell in zip(name_keys(towns), cells, strict=True)], coordinates
    )
    keys = [key.partition(" ")[0] for key in apart.keys]
    twin.added_towns = replace(apart, keys=keys, sizes=np.zeros(len(keys)))
    if not twin.digits and all(key.isdigit() for key in twin.added_codes.keys):
        twin.digits = max(map(len, twin.added_codes.keys))
    return twin
