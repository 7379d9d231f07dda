"""Looks up many postcodes, or many towns, in one country."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from centroidal.depots.places.gazetteer import Country, PlaceList, km_apart
from centroidal.depots.places.keys import code_keys, district_keys, name_keys

_SAME_TOWN_KM, _FAR_KM, _WIDEST_AREA_KM = 12, 50, 75
_DOMINANCE, _DOMINANCE_IN_A_REGION = 12, 5  # times the people of its largest namesake
_SUFFIX = re.compile(r"(?i) ?\(.*| (town|township|city|village|borough|(am|im|bei|an der) \w+)$")
_FEWEST_PEOPLE = 500  # GeoNames lists the places that have more
_LEAST_RADIUS_KM, _KM_A_ROOT_OF_PEOPLE = 1.5, 0.008
_RANGED = ("BR", "CL")  # only the first code of each municipality is listed
_SHORTEST_AREA = 3


class CodeMatches(NamedTuple):
    coordinates: np.ndarray  # (n, 2) NaN where a code is unknown
    radii: np.ndarray
    is_district: np.ndarray  # only its first part is known
    is_padded: np.ndarray  # with the zeros that a spreadsheet drops
    keys: list[str]  # of the districts, padded


def match_codes(country: Country, codes: Sequence[str]) -> CodeMatches:
    whole = code_keys(codes, country.code)
    parts = district_keys(whole, country.code)
    digits, most_lost = country.digits, 1 + (country.code == "US")
    keys = [key.zfill(digits) if digits - most_lost <= len(key) < digits else key for key in parts]
    lengths = [np.fromiter(map(len, each), np.int32, len(each)) for each in (whole, parts, keys)]
    found = CodeMatches(
        np.full((len(keys), 2), np.nan),
        np.full(len(keys), np.nan),
        lengths[1] < lengths[0],
        lengths[2] > lengths[1],
        keys,
    )
    found.is_district[:] &= country.code != "US"  # a ZIP code is whole without its four digits
    lists = (country.codes, keys), (country.added_codes, keys), (country.added_codes, whole)
    for places, sought in lists:
        if places.keys:
            row_of = places.rows.get
            rows = np.array([row_of(key, -1) for key in sought], np.intp)
            known = rows >= 0
            found.coordinates[known] = places.coordinates[rows[known]]
            found.radii[known] = np.maximum(places.sizes[rows[known]], 0.1)
            found.is_district[known] &= sought is keys
    return found


def area_of(country: Country, key: str) -> tuple[np.ndarray, float] | None:
    """For a code that is not listed: the middle and radius of those that begin as it does."""
    codes = country.codes
    is_filler = len(set(key)) <= 1
    if is_filler or (country.digits and (len(key) != country.digits or not key.isdigit())):
        return None
    if country.code in _RANGED:
        row = codes.named(key).start - 1
        return (codes.coordinates[row], 2 * codes.sizes[row]) if row >= 0 else None
    for length in range(len(key) - 1, max(len(key) - 3, _SHORTEST_AREA - 1), -1):
        if len(kin := codes.coordinates[codes.beginning(key[:length])]):
            middle = np.sort(kin, axis=0)[len(kin) // 2]
            radius = max(np.sort(km_apart(kin, middle))[len(kin) * 3 // 4], 2 * _LEAST_RADIUS_KM)
            return (middle, radius) if radius <= _WIDEST_AREA_KM else None
    return None


class TownMatches:
    """The towns that each name may mean, the largest first."""

    def __init__(self, country: Country, towns: Sequence[str], regions: Sequence[str]) -> None:
        self.country, n = country, len(towns)
        self.places = places = _with_added(country)
        distinct = list(dict.fromkeys(towns))
        spans = dict(zip(distinct, map(places.named, name_keys(distinct)), strict=True))
        unknown = [town for town, span in spans.items() if not span]
        shorter = name_keys([_SUFFIX.sub("", town) for town in unknown])
        spans.update(zip(unknown, map(places.named, shorter), strict=True))
        starts = np.array([spans[town].start for town in towns], np.intp)
        counts = np.array([len(spans[town]) for town in towns], np.intp)
        self._asked = np.repeat(np.arange(n), counts)
        self._rows = np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)
        self.is_named = counts > 0

        fits, self.has_region, is_binding = self._in_region(regions)
        is_vague = (np.bincount(self._asked, fits, n) == 0) & ~is_binding
        kept = fits | is_vague[self._asked]
        asked, rows = self._asked[kept], self._rows[kept]
        self.best = np.full(n, -1)
        firsts = np.flatnonzero(np.diff(asked, prepend=-1))
        self.best[asked[firsts]] = rows[firsts]
        best = self.best[asked]
        # A postal town has no people, and the middle of its rural codes may lie far out of town.
        reach = np.where(self.has_region[asked] & (places.sizes[rows] == 0), _FAR_KM, _SAME_TOWN_KM)
        is_rival = km_apart(places.coordinates[rows], places.coordinates[best]) > reach
        dominance = np.where(self.has_region, _DOMINANCE_IN_A_REGION, _DOMINANCE)[asked]
        is_close = np.maximum(places.sizes[rows], _FEWEST_PEOPLE) * dominance > places.sizes[best]
        self.has_namesakes = np.bincount(asked, is_rival, n) > 0
        self.is_ambiguous = np.bincount(asked, is_rival & is_close, n) > 0
        self._kept = kept

    def _in_region(self, regions: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whether each town lies in the region; whether that is known; and by its full name."""
        numbers = {region: number for number, region in enumerate(dict.fromkeys(regions))}
        keys, country = name_keys(list(numbers)), self.country
        allowed = np.zeros((len(keys), len(country.regions)), bool)
        for number, key in enumerate(keys):
            allowed[number, country.regions_named(key)] = True
        own = np.array([numbers[region] for region in regions], np.intp)
        is_known, is_exact = allowed.sum(axis=1) > 0, [key in country.region_keys for key in keys]
        allowed[:, 0] = True
        fits = allowed[own[self._asked], self.places.regions[self._rows]]
        return fits | ~is_known[own[self._asked]], is_known[own], np.array(is_exact, bool)[own]

    @property
    def people(self) -> np.ndarray:
        return np.append(self.places.sizes, 0)[self.best]

    @property
    def radii(self) -> np.ndarray:
        return np.maximum(_KM_A_ROOT_OF_PEOPLE * np.sqrt(self.people), _LEAST_RADIUS_KM)

    def are_near(self, coordinates: np.ndarray, radii: np.ndarray) -> np.ndarray:
        """Whether a town of each name lies near the place."""
        km = km_apart(self.places.coordinates[self._rows], coordinates[self._asked])
        is_near = (km < _FAR_KM + radii[self._asked]) & (self._kept | (self.best[self._asked] < 0))
        return np.bincount(self._asked, is_near, len(self.best)) > 0

    def choices(self, query: int) -> list[tuple[str, float, np.ndarray]]:
        """The region, people and coordinates of each: in the region that was named, if any is."""
        span, places = slice(*np.searchsorted(self._asked, [query, query + 1])), self.places
        rows = self._rows[span][self._kept[span] | (self.best[query] < 0)]
        return [
            (self.country.regions[places.regions[row]], places.sizes[row], places.coordinates[row])
            for row in rows
        ]


def _with_added(country: Country) -> PlaceList:
    own, added = country.towns, country.added_towns
    new = [row for row, key in enumerate(added.keys) if not own.named(key)]
    if not new:
        return own
    keys = own.keys + [added.keys[row] for row in new]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    columns = zip(
        (own.coordinates, own.sizes, own.regions),
        (added.coordinates, added.sizes, added.regions),
        strict=True,
    )
    return PlaceList(
        sorted(keys), *(np.concatenate([old, more[new]])[order] for old, more in columns)
    )
