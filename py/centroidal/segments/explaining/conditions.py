"""Simple tests of one column, and which rows of a sample pass each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from centroidal.segments.preparing.bitsets import as_bits
from centroidal.segments.preparing.features import cells_of
from centroidal.tables.columns import Column

Test = Literal["is", "is not", "from", "under"]
_TESTS: tuple[Test, ...] = ("is", "is not", "from", "under")
IS, IS_NOT, FROM, UNDER = range(4)
_BOUNDS, _MOST_LEVELS = 16, 24


@dataclass(frozen=True)
class Condition:
    column: Column
    test: Test
    value: float  # a category's is the code of its level, and -1 for a blank

    @property
    def is_bound(self) -> bool:
        return self.test in ("from", "under")

    @property
    def level(self) -> str:
        if self.column.role == "category":
            return (*self.column.levels, "")[int(self.value)]
        return self.column.spell_round(self.value)

    def holds(self, rows: np.ndarray | slice) -> np.ndarray:
        cells = cells_of(self.column)[rows]
        if self.is_bound:
            return cells >= self.value if self.test == "from" else cells < self.value
        return np.asarray(cells == self.value if self.test == "is" else cells != self.value)


class Conditions:
    """For each column its commonest levels, or bounds all along its values."""

    def __init__(
        self, columns: Sequence[Column], rows: np.ndarray, neutral: dict[str, list[str]]
    ) -> None:
        self.columns, self.rows = columns, rows
        marks, tests, values, owners = [], [], [], []
        for owner, column in enumerate(columns):
            cells = cells_of(column)[rows]
            known = np.sort(cells[np.isfinite(cells)])
            distinct, counts = np.unique(known, return_counts=True)
            if column.role == "category" or len(distinct) <= 2:
                chosen = distinct[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]
                if repeated := neutral.get(column.name):
                    chosen = chosen[~np.isin(chosen, [*map(column.levels.index, repeated)])]
                passing = cells == chosen[:, None]
                ways = [(IS, passing), *[(IS_NOT, ~passing)] * (len(chosen) > 2)]
            else:
                spread = known[np.arange(1, 2 * _BOUNDS, 2) * len(known) // (2 * _BOUNDS)]
                ends = known[[len(known) // 200, -1 - len(known) // 200, -1]]
                chosen = (
                    distinct if len(distinct) <= _BOUNDS else np.unique(np.append(spread, ends))
                )
                ways = [(FROM, cells >= chosen[:, None]), (UNDER, cells < chosen[:, None])]
            for test, passing in ways:
                marks.append(passing)
                values += chosen.tolist()
                tests += [test] * len(chosen)
                owners += [owner] * len(chosen)
        self.bits = as_bits(np.vstack(marks))
        self.tests, self.owners, self._values = np.array(tests), np.array(owners), values

    def __getitem__(self, place: int) -> Condition:
        return Condition(
            self.columns[self.owners[place]], _TESTS[self.tests[place]], self._values[place]
        )
