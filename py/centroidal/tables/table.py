"""A table that has been read: its columns, and the original cells behind them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from reprlib import repr as shortened
from typing import Any

import numpy as np

from centroidal.support.blocks import split_range
from centroidal.support.errors import InputError
from centroidal.support.wording import listed
from centroidal.tables.columns import Ambiguity, Column, Request, category_key, name_words
from centroidal.tables.grid import Grid
from centroidal.tables.inference.ambiguities import Habits
from centroidal.tables.inference.interpret import read_columns
from centroidal.tables.options import Role, Spelling
from centroidal.tables.source import Source
from centroidal.tables.structure.layout import Layout
from centroidal.work import finish


class NameIndex:
    """Finds the name that is meant, in whatever case and with whatever joins its words."""

    _KEYS: tuple[Callable[[str], str], ...] = (
        str,
        category_key,
        lambda text: "".join(name_words(text)),
    )

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._places: dict[Callable[[str], str], dict[str, int | None]] = {}

    def find(self, name: str) -> int | None:
        for key in self._KEYS:
            if key not in self._places:
                places = self._places[key] = {}
                for index, other in enumerate(map(key, self._names)):
                    places[other] = None if other in places or not other else index
            if (found := self._places[key].get(key(name))) is not None:
                return found
        return None


def no_such_column(table_name: str, name: str, names: Sequence[str]) -> InputError:
    close = get_close_matches(name, names, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"Its columns are {listed(names, 30)}."
    return InputError(f"{table_name} has no column {shortened(name)}. {remedy}")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    n_rows: int
    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()  # on the whole table; each column has its own
    array: np.ndarray | None = None  # (n, d), if the file held a bare array
    # The original cells, which an array and a derived table lack.
    source: Source | None = None
    layout: Layout | None = None
    requests: tuple[Request, ...] = ()
    habits: Habits | None = None

    @property
    def ambiguities(self) -> list[Ambiguity]:
        return list(dict.fromkeys(found for each in self.columns for found in each.ambiguities))

    @property
    def warnings(self) -> list[str]:
        """All that a user should know about how the file was read."""
        return self.warnings_on(self.columns)

    def warnings_on(self, columns: Iterable[Column]) -> list[str]:
        """The same, for a job that uses only `columns`."""
        columns = list(columns)
        messages = dict.fromkeys(found.message for each in columns for found in each.ambiguities)
        return [*self.notes, *(note for column in columns for note in column.notes), *messages]

    @cached_property
    def _names(self) -> NameIndex:
        return NameIndex([column.name for column in self.columns])

    def find(self, name: str) -> Column | None:
        index = self._names.find(name)
        return None if index is None else self.columns[index]

    def column(self, name: str) -> Column:
        if found := self.find(name):
            return found
        raise no_such_column(self.name, name, [column.name for column in self.columns])

    def is_none(self, name: str | None) -> bool:
        """Whether an option that takes a column is switched off."""
        return name is not None and name.lower() == "none" and not self.find(name)

    def line(self, row: int) -> int:
        """The number that a spreadsheet shows beside a row."""
        return int(self.lines_of(row))

    def lines_of(self, rows: Any) -> Any:
        return self.layout.body.numbers[rows] if self.layout else rows + 1

    def cells(self, column: Column) -> Grid | None:
        """A grid that has the column's cells at its position, unless the table has no source."""
        return self.requests[column.position].cells_in(self.layout.body) if self.layout else None

    def runs(self, longest: int) -> Iterator[tuple[Grid | None, slice | None]]:
        """What is written back, in order: the source's cells, and their rows unless set aside."""
        frame, layout = self.source and self.source.frame, self.layout
        if not layout:
            yield from ((None, span) for span in split_range(self.n_rows, longest))
            return
        for run in layout.runs(longest):
            if isinstance(run, Grid):
                yield run, None
            else:
                yield (
                    frame.spelled(range(layout.width), run) if frame else layout.body.take(run),
                    run,
                )

    def texts(self, column: Column, rows: Any = None) -> list[str]:
        """The cells of all rows, or of those that an index picks, as they were written."""
        rows = (
            slice(None) if rows is None else rows if isinstance(rows, slice) else np.asarray(rows)
        )
        if not isinstance(rows, slice) and not rows.size:
            return []
        if self.source and self.source.frame:
            return self.source.frame.spelled([column.position], rows).texts(0)
        if self.layout:
            return self.layout.body.take(rows).texts(column.position)
        if column.codes is not None:
            levels = [*column.levels, ""]
            return [levels[code] for code in column.codes[rows].tolist()]
        assert column.values is not None
        if column.role == "date":
            return [column.spell(value) for value in column.values[rows].tolist()]
        return [
            "" if text == "nan" else text.removesuffix(".0")
            for text in column.values[rows].astype(str).tolist()
        ]

    def read_as(self, column: Column, role: Role, usual: Spelling | None = None) -> Column:
        """`column` in another role, or as an earlier file had it.

        `usual` decides what this file's cells leave open, and which numbers stand for a blank.
        """
        if role == column.role and usual in (None, column.spelling):
            return column
        if not self.layout or not self.habits:
            if column.values is None or role in ("category", "ordinal", "text"):
                raise InputError(f"{column.name} of {self.name} cannot be read as a {role}.")
            return replace(column, role=role)
        request = self.requests[column.position]
        if usual:
            request = replace(request, usual=replace(usual, missing=usual.missing or ()))
        if role != "ordinal":
            request = replace(request, stated=replace(request.stated, scale=None))
        return finish(read_columns(self.layout.body, [replace(request, role=role)], self.habits))[0]
