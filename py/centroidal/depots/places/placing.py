"""Places rows by their postcode, or else by their town, or else by the code's area."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from centroidal.depots.places.addresses import split_address, town_in
from centroidal.depots.places.gazetteer import Country
from centroidal.depots.places.matching import TownMatches, area_of, match_codes

METHODS = (
    "coordinates",
    "postcode",
    "postcode district",
    "town",
    "largest town of its name",
    "town, against its postcode",
    "postcodes that begin alike",
    "hand",
)
GIVEN, CODE, DISTRICT, TOWN, LARGEST, OVERRULED, AREA, HAND = range(len(METHODS))
# Why a row has no place. These are kept among the methods, as negative numbers.
UNKNOWN, AMBIGUOUS, CONFLICTING, BLANK, NO_COUNTRY = range(-1, -6, -1)
REASONS = {
    UNKNOWN: "the postcode or town is not known",
    AMBIGUOUS: "several towns have that name",
    CONFLICTING: "the town is not in that region, or not near that postcode",
    BLANK: "the place is blank",
    NO_COUNTRY: "the country is not known",
}
_CITY = 15_000  # people: its name is likelier to be right than a postcode that lies elsewhere


class Whereabouts(NamedTuple):
    """What a table says of each place. Any text may be blank."""

    countries: list[str]
    codes: list[str]
    towns: list[str]
    regions: list[str]
    addresses: list[str]

    def take(self, rows: Sequence[int]) -> "Whereabouts":
        return Whereabouts(*([texts[row] for row in rows] for texts in self))

    def spelled(self, row: int) -> str:
        country, code, town, region, address = (texts[row].strip() for texts in self)
        place = f"{code} {town}".strip() or address
        return ", ".join(filter(None, (place, region, country))) if place else ""


class Placed(NamedTuple):
    coordinates: np.ndarray  # (n, 2) NaN where there is no place
    methods: np.ndarray  # (n,) among `METHODS` or `REASONS`
    radii: np.ndarray  # (n,) km: about how far off the place may be

    @staticmethod
    def nowhere(n: int, reason: int = UNKNOWN) -> "Placed":
        return Placed(np.full((n, 2), np.nan), np.full(n, reason, np.int8), np.full(n, np.nan))

    def take(self, rows: np.ndarray) -> "Placed":
        return Placed(*(values[rows] for values in self))

    def put(self, rows: np.ndarray | int, *others: np.ndarray | float) -> None:
        for values, other in zip(self, others, strict=True):
            values[rows] = other


class Lookup:
    """The places of one country's rows, and the evidence that they are that country's."""

    def __init__(self, country: Country, asked: Whereabouts, country_keys: Mapping[str, str]):
        self.country, n = country, len(asked.codes)
        codes, towns, regions = list(asked.codes), list(asked.towns), list(asked.regions)
        is_doubtful, rests = np.zeros(n, bool), {}
        for row, text in _addresses(asked).items():
            code, is_doubtful[row], rests[row] = split_address(text)
            codes[row], towns[row] = code or codes[row], ""
        self.codes = match_codes(country, codes)
        self.is_coded = ~np.isnan(self.codes.radii)
        read: dict[str, tuple[str, str]] = {}
        for row, rest in rests.items():
            if is_doubtful[row] or self.codes.is_padded[row] or not self.is_coded[row]:
                if rest not in read:
                    read[rest] = town_in(rest, country, country_keys)
                towns[row], regions[row] = read[rest][0], read[rest][1] or regions[row]
                is_doubtful[row] |= self.codes.is_padded[row] and bool(rest.strip(", "))
        self.towns = TownMatches(country, towns, regions) if any(towns) else None
        self.placed = Placed.nowhere(n)
        self._settle(is_doubtful)

    def _settle(self, is_doubtful: np.ndarray) -> None:
        codes, towns, placed = self.codes, self.towns, self.placed
        was_coded, self.agrees = self.is_coded.copy(), np.zeros(len(is_doubtful), bool)
        if towns:
            self.agrees = towns.are_near(codes.coordinates, codes.radii)
            is_city = (towns.people >= _CITY) & ~towns.is_ambiguous
            # A code of four digits may be a neighbouring country's, and not one that lost a zero.
            self.is_coded &= self.agrees | ~(towns.is_named & (is_city | codes.is_padded))
        self.is_coded &= self.agrees | ~is_doubtful
        was_coded &= ~is_doubtful
        rows = self.is_coded
        placed.put(
            rows,
            codes.coordinates[rows],
            np.where(codes.is_district, DISTRICT, CODE)[rows],
            codes.radii[rows],
        )
        if towns:
            is_open = ~self.is_coded & towns.is_named
            placed.methods[is_open] = np.where(
                towns.is_ambiguous & ~was_coded, AMBIGUOUS, CONFLICTING
            )[is_open]
            rows = is_open & (towns.best >= 0) & ~towns.is_ambiguous
            rows &= ~was_coded | (towns.people >= _CITY)
            methods = np.where(was_coded, OVERRULED, np.where(towns.has_namesakes, LARGEST, TOWN))
            placed.put(
                rows, towns.places.coordinates[towns.best[rows]], methods[rows], towns.radii[rows]
            )
        areas: dict[str, tuple[np.ndarray, float] | None] = {}
        is_left = np.isin(placed.methods, (UNKNOWN, AMBIGUOUS))
        if towns:  # a hamlet that is not listed may share its name with a town of another region
            is_left |= (placed.methods == CONFLICTING) & ~was_coded & towns.has_region
        is_left &= ~is_doubtful & ~codes.is_padded
        for row in np.flatnonzero(is_left).tolist():
            if (key := codes.keys[row]) not in areas:
                areas[key] = area_of(self.country, key)
            if area := areas[key]:
                placed.put(row, area[0], AREA, area[1])


def _addresses(asked: Whereabouts) -> dict[int, str]:
    """The rows whose place stands in one cell. A town's cell may hold its code or its state too."""
    if not any(asked.towns) and not any(asked.addresses):
        return {}
    found = {}
    for row, (code, town, address) in enumerate(
        zip(asked.codes, asked.towns, asked.addresses, strict=True)
    ):
        if not code and town and ("," in town or town[0].isdigit() or town[-1].isdigit()):
            found[row] = town
        elif address and not code and not town:
            found[row] = address
    return found
