"""Reads costs from sites to customers, such as road times, and matches both by name.

The table may have a column for each site, a column for each customer, or a row for each pair.
"""

from dataclasses import replace

import numpy as np

from centroidal.depots.inputs.fields import numbers
from centroidal.depots.options import LARGEST_NUMBER, MOST_PAIRS
from centroidal.depots.study import Study
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column, category_key, name_words
from centroidal.tables.table import Table

_SITE_WORDS = {"site", "depot", "warehouse", "candidate", "facility", "from", "origin"}
_FORMS = "Give it a column for each site, or the three columns customer, site and cost."


def attach_matrix(
    study: Study, matrix: Table, customers: Table, rows: np.ndarray
) -> tuple[Study, list[str]]:
    """`rows` are the study's customers in their table."""
    sites = {category_key(site.name): site for site in (*study.candidates, *study.existing)}
    if not sites or "" in sites:
        raise InputError(
            f"{matrix.name} needs the places of its sites. Give a table of candidates with the "
            "columns name, latitude and longitude, and a name in every row."
        )
    for group in study.candidates, study.existing:
        if len({category_key(site.name) for site in group}) < len(group):
            raise InputError(
                f"Two sites share a name, so {matrix.name} cannot tell them apart. Rename one."
            )
    if len(sites) * customers.n_rows > MOST_PAIRS:
        raise InputError(f"A cost matrix may have {MOST_PAIRS:,} cells. Give fewer candidates.")
    reader = _Reader(matrix, customers, list(sites))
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
    return replace(study, candidates=candidates, matrix=by_name), warnings


class _Reader:
    def __init__(self, matrix: Table, customers: Table, sites: list[str]) -> None:
        self.matrix, self.customers = matrix, customers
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
        column = (named or siting[::-1] if len(columns) == 3 else siting)[0]
        sites = np.array([self.sites.get(key, -1) for key in _keys(self.matrix, column)])
        others = [other for other in columns if other is not column]
        if len(others) == 2 and (rows := self._rows(_keys(self.matrix, others[0]))) is not None:
            self._fill(sites, rows, others[1])
        elif (rows := self._rows([category_key(other.name) for other in others])) is not None:
            for other, row in zip(others, rows, strict=True):
                if row >= 0:
                    self._fill(sites, row, other)
        else:
            raise InputError(
                f"{self.matrix.name} names none of the customers in {self.customers.name}. {_FORMS}"
            )

    def _column_for_each_site(self, by_site: list[Column]) -> None:
        matrix = self.matrix
        others = [column for column in matrix.columns if column not in by_site]
        found = (self._rows(_keys(matrix, column)) for column in others[:3])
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

    def _rows(self, keys: list[str]) -> np.ndarray | None:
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
        self.warnings += [each.message for each in read.ambiguities]
        values = read.values * (24 * 60 if read.unit == "time" else 1)  # 1:30 is 90 minutes
        usable = (values >= 0) & (values <= LARGEST_NUMBER)
        unusable = np.flatnonzero(~usable).tolist()
        for row, text in zip(unusable, matrix.texts(column, unusable), strict=True):
            if category_key(text) not in ("", "-", "na", "n/a", "nan", "inf", "null"):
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
