"""The packed postcodes and towns of all countries, and those that a user adds.

The file is a ZIP archive: `index.json`, and for each country a list of codes and one of towns, so
that only the countries in use are unpacked. `tooling.geodata.postcodes` writes it.
"""

import functools
import json
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from centroidal.depots.geometry import EARTH
from centroidal.depots.towns import DATA

PACKED = DATA / "postcodes.zip"
STEPS_A_DEGREE = {"codes": 250, "towns": 100}
_SHORTEST_PART = 5
_COMPASS = re.compile("(north|south|east|west|mid|central)+(ern)?")  # a firm's own sales regions
_KM_A_DEGREE = EARTH.radius * np.pi / 180


@dataclass(frozen=True, eq=False)
class PlaceList:
    """Postcodes, or towns. Towns may share a key."""

    keys: list[str]  # sorted
    coordinates: np.ndarray  # (n, 2)
    sizes: np.ndarray  # (n,) a code's radius in km, or a town's people; 0 if unknown
    regions: np.ndarray  # (n,) of towns, into `Country.regions`

    @cached_property
    def rows(self) -> dict[str, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    def named(self, key: str) -> range:
        return range(bisect_left(self.keys, key), bisect_right(self.keys, key))

    def beginning(self, prefix: str) -> slice:
        return slice(bisect_left(self.keys, prefix), bisect_left(self.keys, prefix + "~"))

    def packed(self, kind: str) -> bytes:
        """Differences, with the bytes of equal rank together, which is what compresses best."""
        steps = np.diff(np.rint(self.coordinates.T * STEPS_A_DEGREE[kind]).astype(int), prepend=0)
        folded = np.where(steps < 0, -2 * steps - 1, 2 * steps)
        doublings = np.rint(np.log2(4 * self.sizes + 1) * (1 + (kind == "towns")))
        planes = np.array([*folded, doublings, self.regions], "<u4")[..., None].view(np.uint8)
        return "\n".join(self.keys).encode() + b"\0" + planes.transpose(0, 2, 1).tobytes()

    @staticmethod
    def unpacked(content: bytes, kind: str) -> "PlaceList":
        text, _, rest = content.partition(b"\0")
        keys = text.decode().split("\n") if text else []
        planes = np.frombuffer(rest, np.uint8).reshape(4, 4, len(keys)).transpose(0, 2, 1)
        numbers = planes.copy().view("<u4")[..., 0].astype(np.int64)
        steps = (numbers[:2] >> 1) ^ -(numbers[:2] & 1)
        halves = numbers[2] * (1 + (kind == "codes"))
        sizes = (
            np.ldexp(1 + (np.sqrt(2) - 1) * (halves % 2), (halves // 2).astype(np.int32)) - 1
        ) / 4
        return PlaceList(keys, steps.cumsum(axis=1).T / STEPS_A_DEGREE[kind], sizes, numbers[3])


NO_PLACES = PlaceList([], np.empty((0, 2)), np.empty(0), np.empty(0, np.intp))


def km_apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between pairs of coordinates, roughly, and with the same bits in every runtime."""
    offsets, latitudes = first - second, np.radians((first[..., 0] + second[..., 0]) / 2)
    across = ((offsets[..., 1] + 180) % 360 - 180) * (1 - 0.405 * latitudes * latitudes)
    return _KM_A_DEGREE * np.sqrt(offsets[..., 0] * offsets[..., 0] + across * across)


def merged_by_key(keys: Sequence[str], coordinates: np.ndarray) -> PlaceList:
    """Each key at the median of its places, which a firm that is listed far off does not move."""
    distinct = sorted(set(keys))
    numbers = {key: number for number, key in enumerate(distinct)}
    groups = np.array([numbers[key] for key in keys], np.intp)
    counts = np.bincount(groups)

    def medians(values: np.ndarray) -> np.ndarray:
        ordered, starts = values[np.lexsort((values, groups))], counts.cumsum() - counts
        return (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2

    middles = np.column_stack([medians(axis) for axis in coordinates.T])
    radii = medians(km_apart(coordinates, middles[groups]))
    return PlaceList(distinct, middles, radii, np.zeros(len(distinct), np.intp))


class Country:
    def __init__(self, archive: zipfile.ZipFile, code: str, facts: Mapping[str, Any]) -> None:
        self._archive, self.code, self.name = archive, code, facts["name"]
        self.digits: int = facts["digits"]  # of a code that is a number; otherwise 0
        self.regions: list[str] = facts["regions"]  # the first stands for an unknown one
        self.region_keys: dict[str, list[int]] = facts["region_keys"]
        self.added_codes = self.added_towns = NO_PLACES

    @cached_property
    def codes(self) -> PlaceList:
        return PlaceList.unpacked(self._archive.read(f"{self.code}.codes"), "codes")

    @cached_property
    def towns(self) -> PlaceList:
        return PlaceList.unpacked(self._archive.read(f"{self.code}.towns"), "towns")

    def regions_named(self, key: str) -> list[int]:
        """A key may be one end of the full name, as St. Gallen is of Kanton St. Gallen."""
        if key in self.region_keys or len(key) < _SHORTEST_PART or _COMPASS.fullmatch(key):
            return self.region_keys.get(key, [])
        return [
            region
            for own, regions in self.region_keys.items()
            if len(own) >= _SHORTEST_PART
            and (own.endswith(key) or key.endswith(own) or own.startswith(key))
            for region in regions
        ]


@dataclass(frozen=True, eq=False)
class Gazetteer:
    archive: zipfile.ZipFile
    countries: Mapping[str, Country]  # by ISO code
    country_keys: Mapping[str, str]  # the ISO code for each name

    @cached_property
    def cities(self) -> PlaceList:
        """The world's larger towns, whose `regions` are places in the order of `countries`."""
        return PlaceList.unpacked(self.archive.read("cities"), "towns")


@functools.cache
def bundled_gazetteer() -> Gazetteer:
    if not PACKED.exists():  # the page fetches it for this import, and starts the task again
        import postcodes_js  # noqa: F401
    archive = zipfile.ZipFile(PACKED)
    index = json.loads(archive.read("index.json"))
    countries = {code: Country(archive, code, facts) for code, facts in index["countries"].items()}
    return Gazetteer(archive, countries, index["country_keys"])
