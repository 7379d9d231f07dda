"""How a table's columns bear on one another: which stand alone, and which repeat a fact."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from centroidal.rows.algebra import multiply
from centroidal.rows.distinct import sample_rows
from centroidal.segments.preparing.bitsets import as_bits, shared_rows
from centroidal.segments.preparing.features import cells_of
from centroidal.tables.columns import Column
from centroidal.tables.table import Table
from centroidal.work import finish

MOST_COMPARED = 200  # columns, as their pairs grow with the square
_SAMPLED_ROWS, _FEWEST_ROWS = 1_000, 40
_BINS, _MOST_LEVELS = 6, 50
# A number with no more values than this comes in lumps, as a category does.
_MOST_LUMPS = 4
# Related: so many deviations beyond chance, and with this squared Cramér's V.
_SURE, _LEAST_TIE = 3.3, 0.03
# Squared: the rank correlation or Cramér's V from which two columns are one fact.
# A few columns may well be nearly as alike because of the groups, but seldom a crowd of them.
_REPEAT, _REPEAT_IN_CROWD, _CROWD = 0.98, 0.8, 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Repeats:
    """Facts that stand in more than one column."""

    copies: dict[str, int] = field(default_factory=dict)  # columns like this one, itself included
    levels: dict[str, list[str]] = field(default_factory=dict)  # an earlier column has their rows


class Relations:
    """Judged on a sample that ignores the order of the rows."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self._columns = columns if len(columns) <= MOST_COMPARED else ()
        self._cells = [*map(cells_of, self._columns)]
        if len(self._cells) > 1 and len(self._cells[0]) > _SAMPLED_ROWS:
            rows = _sample(self._cells)
            self._cells = [cells[rows] for cells in self._cells]
        self._n_rows = len(self._cells[0]) if len(self._cells) > 1 else 0
        if self._n_rows < _FEWEST_ROWS:
            return
        pairs = zip(self._columns, self._cells, strict=True)
        self._ranks, self._marks, self._n_values = zip(
            *(_binned(*pair) for pair in pairs), strict=True
        )
        self._sizes = np.array([len(marks) for marks in self._marks])
        self._starts = np.cumsum(self._sizes) - self._sizes
        marks = as_bits(np.vstack(self._marks))
        self._shared = shared_rows(marks, *marks)

    @cached_property
    def _contingency(self) -> np.ndarray:
        """Chi-square over the number of rows, for each two columns."""
        totals = self._shared.diagonal().astype(np.float64)
        terms = np.square(self._shared, dtype=np.float64) / (totals[:, None] * totals)
        return np.add.reduceat(np.add.reduceat(terms, self._starts), self._starts, axis=1) - 1

    def _is_among(self, columns: Sequence[Column]) -> np.ndarray:
        names = {column.name for column in columns}
        return np.array([column.name in names for column in self._columns])

    def unrelated(self, columns: Sequence[Column]) -> list[Column]:
        """Categories that tell nothing of the other columns. None, if nothing would be left."""
        if self._n_rows < _FEWEST_ROWS:
            return []
        degrees, others = np.maximum(self._sizes - 1.0, 1), 1 - np.eye(len(self._sizes))
        others *= (is_asked := self._is_among(columns))
        ties, freedom = self._contingency * others, degrees[:, None] * degrees
        is_tied = self._exceeds(ties, freedom, np.minimum(degrees[:, None], degrees)).any(axis=1)
        # Many weak ties, as the answers to a long questionnaire have, make one strong one.
        is_tied |= self._exceeds(ties.sum(axis=1), (freedom * others).sum(axis=1), 2 * degrees)
        alone = [
            column
            for column, n_values, has_ties in zip(
                self._columns, self._n_values, is_tied, strict=True
            )
            if (column.role == "category" or n_values <= _MOST_LUMPS)
            and not has_ties
            and column in columns
        ]
        return alone if len(alone) < is_asked.sum() else []

    def _exceeds(self, ties: np.ndarray, freedom: np.ndarray, most: np.ndarray) -> np.ndarray:
        """Both Wilson and Hilferty's bound for chi-square, and a share of the `most`."""
        spread = np.sqrt(2 / (9 * np.maximum(freedom, 1)))
        root = 1 - spread * spread + _SURE * spread
        expected = freedom / self._n_rows
        return ties > np.maximum(expected * root * root * root, expected + _LEAST_TIE * most)

    def repeats(self, columns: Sequence[Column]) -> Repeats:
        if self._n_rows < _FEWEST_ROWS:
            return Repeats()
        ranks = np.array(self._ranks, np.float64)
        products = finish(multiply(ranks, ranks.T))
        squares = np.maximum(products.diagonal(), 1)
        degrees = np.maximum(np.maximum(self._sizes[:, None], self._sizes) - 1, 1)
        is_lumpy = (np.array(self._n_values) <= _MOST_LUMPS) | ~ranks.any(axis=1)
        likeness = np.maximum(
            products * products / (squares[:, None] * squares),
            self._contingency / degrees * (is_lumpy[:, None] & is_lumpy),
        )
        is_asked = self._is_among(columns)
        likeness *= is_asked[:, None] & is_asked
        crowds = (likeness >= _REPEAT_IN_CROWD).sum(axis=1)
        counts = np.where(crowds >= _CROWD, crowds, (likeness >= _REPEAT).sum(axis=1)).tolist()
        names = [column.name for column in self._columns]
        copies = {name: count for name, count in zip(names, counts, strict=True) if count > 1}
        return Repeats(copies, self._repeated_levels(copies, is_asked))

    def _repeated_levels(
        self, copies: dict[str, int], is_asked: np.ndarray
    ) -> dict[str, list[str]]:
        """Such as "No internet service", under each of the services."""
        totals = self._shared.diagonal()
        is_same = (self._shared == totals[:, None]) & (self._shared == totals)
        is_same &= np.outer(*[is_asked.repeat(self._sizes)] * 2)
        is_repeat = np.tril(is_same, -1).any(axis=1) & (totals >= _FEWEST_ROWS // 2)
        found = {}
        for at, column in enumerate(self._columns):
            places = np.flatnonzero(is_repeat[self._starts[at] :][: self._sizes[at]])
            is_kept = column.name in copies or self._sizes[at] - len(places) < 2
            if column.role == "category" and len(places) and not is_kept:
                codes = self._cells[at][self._marks[at][places].argmax(axis=1)]
                found[column.name] = [column.levels[code] for code in codes if code >= 0]
        return found


_known: WeakKeyDictionary[Table, Relations] = WeakKeyDictionary()


def relations_in(table: Table) -> Relations:
    """An array's columns are taken as they are."""
    if table not in _known:
        columns = table.columns if table.array is None else ()
        _known[table] = Relations(
            [each for each in columns if each.role in ("number", "ordinal", "category")]
        )
    return _known[table]


def _sample(columns: Sequence[np.ndarray]) -> np.ndarray:
    keys = np.zeros(len(columns[0]), np.uint64)
    for cells in columns:
        keys ^= np.ascontiguousarray(cells, np.float64).view(np.uint64)
        keys *= _MIXER
        keys ^= keys >> np.uint64(29)
    return sample_rows((keys >> np.uint64(11)).astype(np.float64)[:, None], None, _SAMPLED_ROWS)


def _binned(column: Column, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Ranks around 0, or zeros for a category; the rows of each level or bin; how many values."""
    values, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
    ranks = np.zeros(len(cells))
    if column.role == "category":
        codes = np.minimum(np.argsort(np.argsort(-counts, kind="stable"))[codes], _MOST_LEVELS)
    else:
        known = np.isfinite(values)
        middles = 2 * np.cumsum(counts * known) - counts
        ranks = np.where(known, middles - (counts * known).sum(), 0)[codes]
        if len(values) > _BINS:
            codes = np.where(known, middles * _BINS // (2 * len(cells)), _BINS)[codes]
    return ranks, codes == np.flatnonzero(np.bincount(codes))[:, None], len(values)
