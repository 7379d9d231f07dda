"""A sheet's typed values, beside a grid that spells them for finding the table and for writing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import compress, count, islice, repeat
from typing import Any

import numpy as np
import python_calamine as calamine

from centroidal.support.errors import check_limit
from centroidal.tables.columns import Stored, spell_duration
from centroidal.tables.grid import Grid, quoted, split_text
from centroidal.tables.kernels.spelling import LONGEST_NUMBER, MARK, MILLION, fill_marks
from centroidal.tables.limits import MAX_BYTES
from centroidal.tables.options import SEPARATORS, Role
from centroidal.work import Progress, Work

_BLOCK_CELLS = 100_000
_EPOCH, _DAY = datetime(1970, 1, 1), timedelta(days=1)
# Python spells smaller numbers with an exponent, and larger ones may have over 15 digits.
_LEAST_PLAIN, _MOST_MARKED = 1e-4, 1e9
_NUMBER = None, ""
# The role and the unit that each type of cell settles.
_KINDS: dict[type, tuple[Role | None, str]] = {
    float: _NUMBER,
    int: _NUMBER,
    date: ("date", ""),
    datetime: ("date", ""),
    time: ("date", "time"),
    timedelta: ("number", "duration"),
}


class SheetColumn:
    """Its values are those of its commonest kind of cell. Blanks are NaN, and others infinite."""

    def __init__(self, n_rows: int, digits: int | None) -> None:
        self.kind: tuple[Role | None, str] | None = None
        self.marked: np.ndarray | None = None  # of the last cells added: millionths, or NaN
        self._values, self._n_rows, self._digits = np.empty(0), n_rows, digits

    def add(self, start: int, cells: tuple[Any, ...]) -> list[str]:
        """Takes in the cells from row `start` on, and spells them. Only text is quoted."""
        types, rows = set(map(type, cells)), slice(start, start + len(cells))
        self.marked = None
        if not self.kind and not self._digits and types & _KINDS.keys():
            kinds = Counter(_KINDS.get(type(cell)) for cell in cells[:100] + cells[-100:])
            self.kind = next((kind for kind, _ in kinds.most_common() if kind), None)
            self._values = np.full(self._n_rows if self.kind else 0, np.inf)
        if types <= {float, str} and self.kind == _NUMBER:
            return self._add_numbers(rows, cells, str in types)
        spell = partial(_with_zeros, self._digits) if self._digits else _spelled
        if self.kind:
            self._values[rows] = _each(self._value, cells, types)
        return _each(spell, cells, types)

    def _add_numbers(self, rows: slice, cells: tuple[Any, ...], has_texts: bool) -> list[str]:
        """The usual case, in bulk. Numbers of up to six decimals are only marked."""
        numbers, values = list(cells), self._values[rows]
        for at in compress(count(), map(isinstance, cells, repeat(str))) if has_texts else ():
            numbers[at] = np.inf if cells[at] else np.nan
        values[:] = np.fromiter(numbers, np.float64, len(cells))
        sizes = np.abs(values)
        is_plain = ((sizes >= _LEAST_PLAIN) & (sizes < _MOST_MARKED)) | (sizes == 0)
        millionths = np.rint(np.where(is_plain, values, np.nan) * MILLION)
        self.marked = np.where(millionths / MILLION == values, millionths, np.nan)
        spelled = [chr(MARK)] * len(cells)
        for at in np.flatnonzero(np.isnan(self.marked)).tolist():
            spelled[at] = _spelled(cells[at])
        return spelled

    def _value(self, cell: Any) -> float:
        if _KINDS.get(type(cell)) != self.kind:
            return np.nan if cell == "" else np.inf
        match cell:
            case datetime():
                return (cell - _EPOCH) / _DAY
            case date():
                return (cell - _EPOCH.date()) / _DAY
            case time():
                return (datetime.combine(_EPOCH, cell) - _EPOCH) / _DAY
            case timedelta():
                return cell / _DAY
        return cell

    def stored(self, body: Grid) -> Stored | None:
        if not self.kind:
            return None
        values = self._values[body.numbers - 1]
        # Dates beside typed ones may be in any order, which only their spellings can settle.
        is_whole = self.kind == _NUMBER or not np.isinf(values).any()
        return Stored(*self.kind, values if is_whole else None, lambda: body)


def _each(function: Callable[[Any], Any], cells: tuple[Any, ...], types: set[type]) -> list[Any]:
    """Once for equal cells, unless those may be TRUE and 1, or errors."""
    if types - {str, *_KINDS}:
        return [*map(function, cells)]
    return [*map({cell: function(cell) for cell in set(cells)}.__getitem__, cells)]


def read_sheet(
    name: str, sheet: Any, merges: Sequence[Any], padded: dict[int, int]
) -> Work[tuple[Grid, tuple[SheetColumn, ...]]]:
    (_, left), (bottom, right) = sheet.start, sheet.end
    columns = tuple(SheetColumn(bottom + 1, padded.get(at)) for at in range(left, right + 1))
    text, done, rows = bytearray(), 0, _unmerged(sheet, merges)
    while block := list(islice(rows, _BLOCK_CELLS // sheet.width + 1)):
        spelled = [
            column.add(done, cells)
            for column, cells in zip(columns, zip(*block, strict=True), strict=True)
        ]
        lines = "\n".join(map("\t".join, zip(*spelled, strict=True))) + "\n"
        text += _filled(lines.encode(errors="replace"), columns)
        check_limit(name, len(text), MAX_BYTES, "bytes or more as text", "Save the sheet as CSV.")
        done += len(block)
        yield Progress("Reading the sheet", done / (bottom + 1))
    return split_text(text, SEPARATORS["tab"]), columns


def _filled(lines: bytes, columns: Sequence[SheetColumn]) -> memoryview:
    marked = np.array([each.marked for each in columns if each.marked is not None]).T
    millionths = marked[~np.isnan(marked)].astype(np.int64)
    out = np.empty(len(lines) + LONGEST_NUMBER * len(millionths), np.uint8)
    return out[: fill_marks(np.frombuffer(lines, np.uint8), millionths, out)].data


def _unmerged(sheet: Any, merges: Sequence[Any]) -> Iterator[list[Any]]:
    """Rows from the sheet's first, and columns from the first that is used.

    A merged cell holds for all its rows.
    """
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            starting.setdefault(top, []).append((left - sheet.start[1], bottom))
    held: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True)):
        if starting:
            held |= {column: (row[column], bottom) for column, bottom in starting.get(number, ())}
            for column, (cell, bottom) in held.items():
                row[column] = cell if number <= bottom else row[column]
        yield row


def _with_zeros(digits: int, cell: Any) -> str:
    is_whole = type(cell) in (int, float) and cell >= 0 and not cell % 1
    return quoted(f"{cell:0{digits}.0f}") if is_whole else _spelled(cell)


def _spelled(cell: Any) -> str:
    match cell:
        case float():
            return repr(cell).removesuffix(".0")
        case str():
            return cell and quoted(cell)
        case bool():
            return "TRUE" if cell else "FALSE"
        case timedelta():
            return spell_duration(cell.total_seconds())
        case calamine.CellError():
            return quoted(cell.value)
    return str(cell)
