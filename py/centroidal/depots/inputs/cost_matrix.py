"""Reads costs from sites to customers, such as road times, and matches both by name.

The table may have a column for each site, a column for each customer, or a row for each pair.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from centroidal.depots.inputs.fields import is_amount, numbers, usual_columns
from centroidal.depots.options import LARGEST_NUMBER, MOST_PAIRS
from centroidal.depots.study import Site, Study
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column, category_key, name_words
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.table import Table

_SITE_WORDS = {"site", "depot", "warehouse", "candidate", "facility", "from", "origin"}
_UNITS = {
    "minutes": "minutes minute min mins minuten time",  # a cell such as 1:30 is read as minutes
    "hours": "hours hour h hrs stunden",
    "seconds": "seconds sec secs sekunden",
    "km": "km kms kilometres kilometers kilometer",
    "miles": "miles mi",
    "metres": "metres meters",
    "euros": "euros euro eur €",
    "dollars": "dollars usd $",
    "pounds": "gbp £",
}
NOWHERE = (np.nan, np.nan)  # the position of a site that only the matrix knows
_FORMS = "Give it a column for each site, or the three columns customer, site and cost."


def attach_matrix(
    study: Study, matrix: Table, customers: Table, rows: np.ndarray, given: Mapping[str, str | None]
) -> tuple[Study, list[str]]:
    """`rows` are the study's customers in their table. Without candidates, its sites are those."""
    if not study.candidates:
        known = {category_key(site.name) for site in study.existing}
        names = [name for name in _site_names(matrix, customers) if category_key(name) not in known]
        study = replace(study, candidates=tuple(Site(NOWHERE, name) for name in names))
    sites = {category_key(site.name): site for site in (*study.candidates, *study.existing)}
    if not sites or "" in sites:
        raise InputError(
            f"{matrix.name} names no site, or a site has no name to be found by. {_FORMS}"
        )
    for group in study.candidates, study.existing:
        if len({category_key(site.name) for site in group}) < len(group):
            raise InputError(
                f"Two sites share a name, so {matrix.name} cannot tell them apart. Rename one."
            )
    if len(sites) * customers.n_rows > MOST_PAIRS:
        raise InputError(f"A cost matrix may have {MOST_PAIRS:,} cells. Give fewer candidates.")
    reader = _Reader(matrix, customers, list(sites), given.get("matrix_column"))
    reader.read()
    costs = reader.costs[:, rows]
    if absent := [
        site.name for site, row in zip(sites.values(), costs, strict=True) if np.isnan(row).all()
    ]:
        raise InputError(
            f"{matrix.name} has no costs for {listed(absent)}. Add them, or remove the site."
        )
    if len(lost := rows[np.isnan(costs).all(axis=0)]):
        raise InputError(
            f"{matrix.name} has no costs for {counted(len(lost), 'customer')}, the first in row "
            f"{customers.line(lost[0])} of {customers.name}. Add them, or remove those rows."
        )
    warnings = reader.warnings[:3]
    if blanks := int(np.isnan(costs).sum()):
        warnings.append(
            f"{matrix.name} has no cost for {counted(blanks, 'pair')}, taken as no route."
        )
    costs[np.isnan(costs)] = np.inf
    candidates = tuple(s for s in study.candidates if sites[category_key(s.name)] is s)
    by_name = {site.name: row for site, row in zip(sites.values(), costs, strict=True)}
    unit = given.get("matrix_unit") or _unit_of(reader.filled, matrix)
    return replace(study, candidates=candidates, matrix=by_name, matrix_unit=unit), warnings


def customers_of(matrix: Table) -> Table:
    """The customers of a matrix that is all there is."""
    if pairs := _pair_columns(matrix):
        name, texts = pairs[0].name, matrix.texts(pairs[0])
    elif _SITE_WORDS.intersection(name_words(matrix.columns[0].name)):
        name, texts = "customer", [column.name for column in matrix.columns[1:]]
    else:
        return matrix
    levels = tuple({category_key(text): text for text in texts}.values())
    codes = np.arange(len(levels), dtype=np.int32)
    return Table(
        matrix.name, len(levels), (Column(name, 0, "category", codes=codes, levels=levels),)
    )


def _pair_columns(matrix: Table) -> tuple[Column, Column] | None:
    """The customers and the sites, if there is a row for each pair."""
    if len(matrix.columns) < 3:
        return None
    first, second = matrix.columns[:2]
    is_site = [bool(_SITE_WORDS.intersection(name_words(one.name))) for one in (first, second)]
    counts = [len(set(_keys(matrix, column))) for column in (first, second)]
    if max(counts) == matrix.n_rows:
        return None
    is_swapped = is_site[0] if is_site[0] != is_site[1] else counts[0] < counts[1]
    return (second, first) if is_swapped else (first, second)


def cost_columns(matrix: Table) -> list[str]:
    """Those to choose from, if there is a row for each pair."""
    return (
        [one.name for one in matrix.columns[2:] if is_amount(matrix, one)]
        if _pair_columns(matrix)
        else []
    )


def _site_names(matrix: Table, customers: Table) -> list[str]:
    first, *others = matrix.columns
    keys = [category_key(column.name) for column in others]
    reader = _Reader(matrix, customers, [], None)
    if pairs := _pair_columns(matrix):
        names = matrix.texts(pairs[1])
    elif reader.rows_of(keys) is not None and (
        _SITE_WORDS.intersection(name_words(first.name))
        or reader.rows_of(_keys(matrix, first)) is None
    ):
        names = matrix.texts(first)
    else:
        is_bare = first.role == "number" and not usual_columns(matrix, "customer")
        is_bare = (
            is_bare and matrix is not customers and reader.rows_of(_keys(matrix, first)) is None
        )
        fields = ("weight", "lat", "lon", "x", "y", "postcode")
        taken = [
            column
            for field in fields
            for column in usual_columns(matrix, field)
            if len(name_words(column.name)) == 1
        ]
        names = [
            column.name
            for column in ([first] if is_bare else []) + others
            if column not in taken and is_amount(matrix, column)
        ]
    return list({category_key(name): name.strip() for name in names}.values())


def _unit_of(filled: list[Column], matrix: Table) -> str:
    """As the cells, the one column of costs, or else the file's name give it."""
    words = [filled[0].unit, *(name_words(filled[0].name) if len(filled) == 1 else ())]
    for word in *words, *name_words(matrix.name):
        for unit, spellings in _UNITS.items():
            if word and word in spellings.split() and (word != "time" or word is filled[0].unit):
                return unit
    return "units"


class _Reader:
    def __init__(
        self, matrix: Table, customers: Table, sites: list[str], chosen: str | None
    ) -> None:
        self.matrix, self.customers, self.chosen = matrix, customers, chosen
        self.filled: list[Column] = []
        self.sites = {key: number for number, key in enumerate(sites)}
        self.costs = np.full((len(sites), customers.n_rows), np.nan)
        self.warnings: list[str] = []

    def read(self) -> None:
        columns = self.matrix.columns
        by_site = [column for column in columns if category_key(column.name) in self.sites]
        if 2 * len(by_site) > min(len(self.sites), len(columns) - 1):
            self._column_for_each_site(by_site)
            return
        siting = [one for one in columns[:2] if _mostly_in(_keys(self.matrix, one), self.sites)]
        if not siting:
            raise InputError(f"{self.matrix.name} names none of the sites. {_FORMS}")
        # Where customers and sites have the same names, the header tells, or else the order.
        named = [column for column in siting if _SITE_WORDS.intersection(name_words(column.name))]
        column = (
            named or siting[::-1] if len(columns) == 3 or _pair_columns(self.matrix) else siting
        )[0]
        sites = np.array([self.sites.get(key, -1) for key in _keys(self.matrix, column)])
        others = [other for other in columns if other is not column]
        is_paired = len(others) == 2 or _pair_columns(self.matrix)
        if is_paired and (rows := self.rows_of(_keys(self.matrix, others[0]))) is not None:
            self._fill(sites, rows, self._costs_among(others[1:]))
        elif (rows := self.rows_of([category_key(other.name) for other in others])) is not None:
            for other, row in zip(others, rows, strict=True):
                if row >= 0:
                    self._fill(sites, row, other)
        else:
            raise InputError(
                f"{self.matrix.name} names none of the customers in {self.customers.name}. {_FORMS}"
            )

    def _costs_among(self, columns: list[Column]) -> Column:
        if self.chosen:
            return self.matrix.column(self.chosen)
        amounts = [column for column in columns if is_amount(self.matrix, column)] or columns
        if len(amounts) > 1:
            raise InputError(
                f"{self.matrix.name} has several columns that may be the cost: "
                f"{listed([column.name for column in amounts])}. Choose one.",
                "matrix_column",
                choices=[column.name for column in amounts],
            )
        return amounts[0]

    def _column_for_each_site(self, by_site: list[Column]) -> None:
        matrix = self.matrix
        others = [column for column in matrix.columns if column not in by_site]
        found = (self.rows_of(_keys(matrix, column)) for column in others[:3])
        rows = next((each for each in found if each is not None), None)
        if rows is None and not others and matrix.n_rows == self.customers.n_rows:
            rows = np.arange(matrix.n_rows)
        if rows is None:
            raise InputError(
                f"The rows of {matrix.name} match no column of {self.customers.name}. Begin each "
                "with a name or number that only one customer has there."
            )
        for column in by_site:
            self._fill(self.sites[category_key(column.name)], rows, column)

    def rows_of(self, keys: list[str]) -> np.ndarray | None:
        """Each key's row among the customers, or -1, by the unique column that holds most keys."""
        best: dict[str, int] = {}
        for column in self.customers.columns:
            own = _keys(self.customers, column)
            if own == keys:
                return np.arange(len(keys))
            rows = {key: row for row, key in enumerate(own)}
            if len(rows) == len(own) and _mostly_in(keys, rows):
                best = max(best, rows, key=lambda known: len(known.keys() & keys))
        return np.array([best.get(key, -1) for key in keys]) if best else None

    def _fill(self, sites: np.ndarray | int, rows: np.ndarray | int, column: Column) -> None:
        matrix, read = self.matrix, numbers(self.matrix, column)
        assert read.values is not None
        self.filled.append(read)
        self.warnings += [each.message for each in read.ambiguities]
        values = read.values * (24 * 60 if read.unit == "time" else 1)  # 1:30 is 90 minutes
        usable = (values >= 0) & (values <= LARGEST_NUMBER)
        unusable = np.flatnonzero(~usable).tolist()
        for row, text in zip(unusable, matrix.texts(column, unusable), strict=True):
            if not is_blank(text) and category_key(text) != "inf":
                raise InputError(
                    f"{matrix.name}, row {matrix.line(row)}: {column.name} is {text!r}. "
                    "Give a cost from 0 to 1e15, or leave it blank if there is no route."
                )
        sites, rows, values = np.broadcast_arrays(sites, rows, values)
        known = np.flatnonzero((sites >= 0) & (rows >= 0) & usable)
        self.costs[sites[known], rows[known]] = values[known]
        if len(clashes := known[self.costs[sites[known], rows[known]] != values[known]]):
            raise InputError(
                f"{matrix.name}, row {matrix.line(clashes[0])}: this site and customer "
                "have another cost further down. Keep one."
            )


def _keys(table: Table, column: Column) -> list[str]:
    texts = table.texts(column)
    keys = {text: category_key(text) for text in set(texts)}
    return [keys[text] for text in texts]


def _mostly_in(keys: list[str], known: dict[str, int]) -> bool:
    distinct = set(keys)
    return 2 * len(distinct & known.keys()) > min(len(distinct), len(known))
