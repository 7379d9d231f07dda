"""Finds the table in a grid: its header, and the titles, units and totals that are not data."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from reprlib import repr as shortened

import numpy as np

from centroidal.errors import InputError
from centroidal.tables.blanks import is_blank
from centroidal.tables.dates import is_date
from centroidal.tables.grid import Grid
from centroidal.tables.limits import MAX_COLUMNS, check_limit
from centroidal.tables.numerals import is_number, take_apart

_HEAD_ROWS = 60
_JUDGED_COLUMNS = 40
_TOTAL = re.compile(
    r"(grand |sub)?totals?( general| général)?|sum|average|mean|summe|gesamt(summe|ergebnis)?"
    r"|totale|totaal|итого|всего|合計|合计|总计|합계",
    re.IGNORECASE,
)
_REMARK = re.compile(r"#|```|\"?sep=|\(\d+ rows?|[-+|=: ]{3,}$")

Row = list[str]


@dataclass(frozen=True)
class Layout:
    header: Row  # as written, one for each cell of a row; empty if the file has none
    header_row: int  # 0 if the file has none
    width: int
    body: Grid
    footer: Grid  # totals and remarks below the data
    notes: list[str]
    top: "Top"


def find_layout(name: str, grid: Grid, header_row: int | None) -> Layout:
    grid = grid.take(grid.filled > 0)
    if not len(grid):
        raise InputError(f"{name} is empty. Export or save it again.")
    check_limit(
        name, int(grid.filled.max()), MAX_COLUMNS, "columns", "Leave some out, or use .npy."
    )
    skipped = int(np.searchsorted(grid.numbers, header_row or 0))
    if header_row and header_row not in grid.numbers[skipped : skipped + 1]:
        raise InputError(
            f"Row {header_row} of {name} is empty. Give the row that names the columns."
        )
    top = Top(grid.take(slice(skipped, skipped + _HEAD_ROWS)))
    first, has_header = top.find_header() if header_row is None else (0, header_row > 0)
    notes = []
    if above := [row for row in top.rows[:first] if not _REMARK.match(row[0])]:
        notes.append(f"The table starts in row {top.numbers[first]}, below {_begins(above[0])}.")
    header, start = top.rows[first] if has_header else [], first + has_header
    if has_header and top.has_units(start):
        notes.append(f"Row {top.numbers[start]} was taken for units, and is not data.")
        start += 1
    if not has_header and header_row is None:
        notes.append("No row names the columns, so they are numbered (--header-row changes that).")
    body = grid.take(slice(skipped + start, None))
    header = _fitted_header(header, body)
    width = len(header) or max(top.width, int(np.median(body.filled)))
    body, footer = split_footer(body, width, top, notes)
    body = data_rows(name, body, header, width, notes)
    if not len(body):
        raise InputError(f"{name} has a header but no rows below it. Export it again.")
    return Layout(header, top.numbers[first] if has_header else 0, width, body, footer, notes, top)


def _begins(row: Row) -> str:
    return shortened(next(filter(None, row), ""))


def _is_value(text: str) -> bool:
    return take_apart(text) is not None or is_date(text)


def _count(row: Row) -> int:
    return len(row) - row.count("")


class Top:
    """The first rows, and what the later of them say about the columns."""

    def __init__(self, grid: Grid) -> None:
        self.rows, self.numbers = grid.rows(), grid.numbers.tolist()
        later = self.rows[len(self.rows) // 2 :]
        self.typical = sorted(map(_count, later))[len(later) // 2]
        self.width = Counter(grid.cells.counts[len(grid) // 2 :].tolist()).most_common(1)[0][0]
        self.valued = []
        for column in range(min(self.width, _JUDGED_COLUMNS)):
            cells = [row[column] for row in later[-9:] if column < len(row)]
            verdicts = [_is_value(cell) for cell in cells if not is_blank(cell)]
            if 2 * sum(verdicts) > len(verdicts):
                self.valued.append(column)

    def _measures(self, index: int) -> Row:
        row = self.rows[index]
        return [row[column] for column in self.valued if column < len(row) and row[column]]

    def _is_wordy(self, index: int) -> bool:
        """Whether the row has words where the rows below it have numbers and dates."""
        cells = [cell for cell in self._measures(index) if not is_blank(cell)]
        values = [cell for cell in cells if is_number(cell) or is_date(cell)]
        words = [cell for cell in cells if not _is_value(cell)]
        return len(words) > len(values) or bool(words and self._is_series(values))

    def _is_series(self, cells: Row) -> bool:
        """Whether cells such as 2021, 2022 or 0, 1, 2 could be names."""
        if len(cells) < 2 or not all(re.fullmatch("[0-9]{1,4}", cell) for cell in cells):
            return len(cells) > 1 and all(map(is_date, cells)) and len(set(cells)) == len(cells)
        numbers = list(map(int, cells))
        steps = {later - earlier for earlier, later in pairwise(numbers)}
        are_years = min(numbers) >= 1800 and max(numbers) <= 2200 and min(steps) > 0
        return (
            are_years
            or (steps == {1} and numbers[0] <= 1)
            or (len(steps) == 1 < len(cells) - 3 and 0 not in steps)
        )

    def _has_numbers_for_names(self, index: int) -> bool:
        cells = self._measures(index)
        below = [self._measures(later) for later in range(index + 1, len(self.rows))[:10]]
        if not below or not self._is_series(cells) or any(map(self._is_series, below)):
            return False
        if is_date(cells[0]):
            return not any(is_date(row[-1]) for row in below if row)
        has_fractions = any(not cell.isdigit() for row in below for cell in row)
        return int(cells[0]) >= 1800 or len(cells) > 3 or (has_fractions and cells[0] == "0")

    def find_header(self) -> tuple[int, bool]:
        """The first row of the table, and whether it holds names."""
        wide = [
            index
            for index, row in enumerate(self.rows[: max(len(self.rows) - 1, 1)])
            if (
                2 * _count(row) > self.typical
                or (len(row) >= self.width > 1 and self._is_wordy(index))
            )
            and not (_REMARK.match(row[0]) and _count(row) < max(self.typical, 2))
            and not self._is_preamble(index)
        ] or [0]
        first = wide[0]
        if not self.valued:
            return first, True
        named = [index for index in wide[:8] if self._is_wordy(index)]
        if self._has_numbers_for_names(first):
            return first, True
        if not named or (named[0] > first and self._are_data(first, named[0])):
            return first, not self._measures(first) and self._is_only_names(first)
        first = named[0]
        while first + 1 in named and self._is_group_row(first):
            first += 1
        return first, True

    def _is_only_names(self, index: int) -> bool:
        """A header may be blank above the numbers, as that of a row index is."""
        return not self.rows[index][0] and self.valued == [0]

    def _are_data(self, start: int, stop: int) -> bool:
        return all(_count(row) >= self.typical for row in self.rows[start:stop])

    def _is_preamble(self, index: int) -> bool:
        """Whether the row is a title or a detail of the export, however narrow the table is."""
        if _count(self.rows[index]) > 2:
            return False
        if next(filter(None, self.rows[index]), "").endswith(":") and _count(
            self.rows[index + 1 :][0] if self.rows[index + 1 :] else []
        ):
            return (
                not all(cell.endswith(":") for cell in self.rows[index][1:] or [""])
                or self.typical > 1
            )
        after_gaps = [
            later
            for later in range(index + 1, min(len(self.rows) - 1, 12))
            if self.numbers[later] > self.numbers[later - 1] + 1
        ]
        if not self.valued:  # among words, only a lone cell with a gap below it stands out
            return (
                _count(self.rows[index]) == 1
                and after_gaps == [index + 1]
                and index == 0
                and " " in self.rows[0][0]
            )
        return any(self._is_wordy(later) for later in after_gaps[:2])

    def _is_group_row(self, index: int) -> bool:
        row, below = self.rows[index], self.rows[index + 1]
        has_gaps = len(set(row) - {""}) < len(set(below) - {""})
        return has_gaps and not all(cell[0] in "([" for cell in below if cell)

    def has_units(self, index: int) -> bool:
        if index + 1 >= len(self.rows) or not self._is_wordy(index):
            return False
        cells = self._measures(index)
        has_no_words = _count(self.rows[index]) == len(cells) < self.typical
        is_bracketed = all(cell[0] in "([" for cell in cells)
        return not any(map(is_number, cells)) and (len(cells) > 1 or has_no_words or is_bracketed)


def _fitted_header(header: Row, body: Grid) -> Row:
    """The header, with a blank name for each column that has none."""
    if not header or not len(body):
        return header
    counts, head = body.cells.counts, body.take(slice(0, _HEAD_ROWS))
    usual = int(np.median(counts))
    if usual == len(header) + 1 and body.filled.min() == usual:
        labels = head.texts(0)
        # R leaves out the header's first cell when it writes row names.
        if labels == [str(row + 1) for row in range(len(labels))] and header[0]:
            return ["", *header]
    return (
        header + [""] * (min(usual, int(body.filled.max())) - len(header))
        if counts.min() == counts.max() or usual > len(header)
        else header
    )


def split_footer(body: Grid, width: int, top: Top, notes: list[str]) -> tuple[Grid, Grid]:
    last = body.take(slice(max(len(body) - 12, 1), None))
    stop = len(body)
    for row, count in zip(reversed(last.rows()), last.cells.counts[::-1].tolist(), strict=True):
        label = next(filter(None, row), "")
        place = row.index(label)
        is_known = sum(other[place : place + 1] == [label] for other in top.rows) > 1
        is_total = _TOTAL.fullmatch(label.rstrip(":")) and not is_known and any(map(is_number, row))
        is_remark = _count(row) == 1 and (
            label.startswith("```")
            or (
                width > 1
                and place == 0
                and not _is_value(label)
                and (count == 1 or 0 in top.valued)
            )
        )
        if not (is_total or is_remark):
            break
        stop -= 1
        if not _REMARK.match(label):
            kind = "totals" if is_total else "a remark"
            notes.append(f"Row {body.numbers[stop]}, {_begins(row)}, holds {kind} and is not data.")
    return body.take(slice(0, stop)), body.take(slice(stop, None))


def data_rows(name: str, body: Grid, header: Row, width: int, notes: list[str]) -> Grid:
    """`body` without comments and repeats of the header. Rows that are too long are refused."""
    keep = body.filled > 0
    lone = np.flatnonzero(keep & (body.cells.counts < width))
    keep[lone] = [not _REMARK.match(text) for text in body.take(lone).texts(0)]
    if header and width > 1:
        column = header.index(next(filter(None, header), ""))
        alike = np.flatnonzero(_starts_with(body, column, header[column]))
        found = zip(alike, body.take(alike).texts(column), strict=True)
        alike = np.array([row for row, text in found if text.strip() == header[column]], np.intp)
        rows = body.take(alike).rows()
        keep[alike] &= [row != header[: len(row)] or len(row) < 2 for row in rows] or True
    body = body.take(keep) if not keep.all() else body
    if len(long := np.flatnonzero(body.filled > width)):
        row = body.take(long[:1])
        raise InputError(
            f"Row {row.numbers[0]} of {name} has {row.filled[0]} cells, but the table has {width} "
            f"columns: {shortened(row.rows()[0])}. Put quotes around a cell that holds the "
            "separator, or give the separator (--separator) or the header's row (--header-row)."
        )
    if len(short := np.flatnonzero(body.cells.counts < width)):
        notes.append(
            f"{len(short):,} of the rows end early, first row {body.numbers[short[0]]}. "
            "Their missing cells count as blank."
        )
    return body


def _starts_with(grid: Grid, column: int, text: str) -> np.ndarray:
    """A quick sieve for the rows whose cell may be `text`, by its length and first byte."""
    data, starts, firsts, counts = grid.cells
    cells = firsts + np.minimum(column, counts - 1)
    raw, places = text.encode() or b" ", starts[cells]
    spare = starts[cells + 1] - places - 1 - len(raw)
    rows = np.flatnonzero((spare >= 0) & (spare <= 3))
    sieve = np.zeros(len(grid), bool)
    sieve[rows] = data[places[rows] + (data[places[rows]] == ord('"'))] == raw[0]
    return sieve


def column_names(header: Row, width: int) -> list[str]:
    """Names with single spaces. A missing one is numbered, and a repeated one counted."""
    names: list[str] = []
    taken = {" ".join(text.split()) for text in header}
    seen: Counter[str] = Counter()
    for position, text in enumerate(header or [""] * width):
        written = unicodedata.normalize("NFC", " ".join(text.split()))
        name = base = written or f"column {position + 1}"
        while seen[name] or (name != written and name in taken):
            seen[base] += 1
            name = f"{base} ({max(seen[base], 2)})"
        seen[name] += 1
        names.append(name)
    return names
