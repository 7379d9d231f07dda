"""Places a table's rows by its columns of postcodes, towns or addresses."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.depots.inputs.fields import angle_pair
from centroidal.depots.places.addresses import country_in
from centroidal.depots.places.countries import fitting_countries, lies_among
from centroidal.depots.places.gazetteer import Gazetteer, bundled_gazetteer
from centroidal.depots.places.geonames import with_country_file
from centroidal.depots.places.keys import name_key
from centroidal.depots.places.placing import BLANK, HAND, NO_COUNTRY, Lookup, Placed, Whereabouts
from centroidal.support.errors import InputError, Note
from centroidal.support.wording import listed
from centroidal.tables.columns import Column
from centroidal.tables.inference.blanks import MARKS_AMONG_WORDS
from centroidal.tables.table import Table

PLACE_FIELDS = ("country", "postcode", "town", "region", "address")  # as in `Whereabouts`
_MOST_CHOICES = 12
# As they are written, which is quick to look up. NA is Namibia, and Nan a town.
_BLANKS = dict.fromkeys(
    {"NaN", *MARKS_AMONG_WORDS, *map(str.upper, MARKS_AMONG_WORDS)} - {"na", "NA"}, ""
)


@dataclass(frozen=True)
class Atlas:
    """What places are looked up in. Nothing is loaded until a table needs it."""

    country_file: Path | None = None
    corrections: Mapping[str, str] = field(default_factory=dict)  # by `Whereabouts.spelled`
    # For a table of sites: the customers' country if it is known, and their coordinates.
    home: str = ""
    neighbours: np.ndarray | None = None

    @cached_property
    def gazetteer(self) -> Gazetteer:
        packed = bundled_gazetteer()
        return with_country_file(packed, self.country_file) if self.country_file else packed

    def country_named(self, name: str) -> str:
        if code := self.gazetteer.country_keys.get(name_key(name)):
            return code
        raise InputError(
            f"country is {name!r}, which is neither a country nor a column. "
            "Give a name or a code, such as Germany or DE.",
            "country",
        )


class Addressed:
    """Each distinct place is looked up once. `places` gives each row's number among them."""

    def __init__(
        self, table: Table, columns: Mapping[str, Column], atlas: Atlas, country: str = ""
    ) -> None:
        """`country` is the ISO code for the rows that name none."""
        self.columns, self.country, self.notes = columns, country or atlas.home, list[str]()
        self._neighbours = atlas.neighbours
        self.doubt: InputError | None = None  # why some rows have no country
        self.places, self.asked = _distinct(table, columns)
        self._table, self._gazetteer = table, atlas.gazetteer
        self._lookups: list[tuple[list[int], Lookup]] = []
        self.placed = Placed.nowhere(len(self.asked.codes), BLANK)
        sought, by_hand = self._corrected(atlas.corrections)
        for code, rows in self._by_country(sought).items():
            if code in self._gazetteer.countries:
                some = sought if len(rows) == len(sought.codes) else sought.take(rows)
                lookup = Lookup(self._gazetteer.countries[code], some, self._gazetteer.country_keys)
                self._lookups.append((rows, lookup))
                self.placed.put(np.array(rows), *lookup.placed)
            else:
                self.placed.methods[rows] = NO_COUNTRY
        for row, position in by_hand.items():
            if position:
                self.placed.put(row, np.array(position), HAND, 0)
            elif self.placed.methods[row] >= 0:
                self.placed.methods[row] = HAND

    def _corrected(
        self, corrections: Mapping[str, str]
    ) -> tuple[Whereabouts, dict[int, tuple[float, float] | None]]:
        if not corrections:
            return self.asked, {}
        sought, by_hand = Whereabouts(*map(list, self.asked)), {}
        for row in range(len(sought.codes)):
            if text := corrections.get(self.asked.spelled(row), "").strip():
                lat, lon = angle_pair(text)
                by_hand[row] = (lat, lon) if abs(lat) <= 90 and abs(lon) <= 180 else None
                sought.codes[row] = sought.towns[row] = sought.regions[row] = ""
                sought.addresses[row] = text
                if country_in(text, self._gazetteer.country_keys):
                    sought.countries[row] = ""
        return sought, by_hand

    def _by_country(self, sought: Whereabouts) -> dict[str, list[int]]:
        keys, groups = self._gazetteer.country_keys, defaultdict(list)
        named = {text: text and keys.get(name_key(text), "?") for text in set(sought.countries)}
        for row, (country, code, town, _, address) in enumerate(zip(*sought, strict=True)):
            if text := code or town or address:
                is_marked = "," in text or "\n" in text or ("-" in text and not code[:1].isdigit())
                groups[named[country] or (country_in(text, keys) if is_marked else "")].append(row)
        if rest := groups.pop("", []):
            self.country = self.country or self._inferred(sought.take(rest), groups)
            groups[self.country] = sorted(groups[self.country] + rest)
        return groups

    def _inferred(self, rest: Whereabouts, groups: Mapping[str, list[int]]) -> str:
        fitting, name = fitting_countries(self._gazetteer, rest), self._table.name
        if len(known := [each for each in fitting if each.code in groups]) == 1 == len(groups):
            fitting = known
        if self._neighbours is not None and len(fitting) > 1:
            fitting = [each for each in fitting if lies_among(each, self._neighbours)] or fitting
        if len(fitting) == 1:
            note = f"the one country that fits its places is taken: {fitting[0].name}"
            self.notes.append(Note(f"{name}: {note}.", "country"))
            return fitting[0].code
        finding = (
            f"fit {listed([each.name for each in fitting], 6)}" if fitting else "fit no one country"
        )
        self.doubt = InputError(
            f"The places in {name}, such as {rest.spelled(0)!r}, {finding}. "
            "Say which country they are in, or give a column of countries.",
            "country",
            choices=[each.name for each in fitting],
        )
        return "?"

    def choices(self, place: int) -> list[dict[str, Any]]:
        """The towns that a place may be, each with the correction that would choose it."""
        for rows, lookup in self._lookups:
            at = bisect_left(rows, place)
            if lookup.towns and rows[at : at + 1] == [place]:
                return [
                    {
                        "label": (region or lookup.country.name)
                        + (f", about {float(f'{people:.1g}'):,.0f} people" if people else ""),
                        "correction": f"{lat:.2f}, {lon:.2f}",
                    }
                    for region, people, (lat, lon) in lookup.towns.choices(at)[:_MOST_CHOICES]
                ]
        return []


def _distinct(table: Table, columns: Mapping[str, Column]) -> tuple[np.ndarray, Whereabouts]:
    cells = [table.texts(column) for column in columns.values()]
    numbers: dict[Any, int] = {}
    rows = cells[0] if len(cells) == 1 else zip(*cells, strict=True)
    places = np.array([numbers.setdefault(row, len(numbers)) for row in rows], np.intp)
    distinct = [numbers] if len(cells) == 1 else zip(*numbers, strict=True)
    texts = {
        name: [_BLANKS.get(text, text) for text in map(str.strip, own)]
        for name, own in zip(columns, distinct, strict=True)
    }
    return places, Whereabouts(*(texts.get(name, [""] * len(numbers)) for name in PLACE_FIELDS))
