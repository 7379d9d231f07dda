"""Finds the table in a grid: its header, its data, and the titles and totals around them."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from reprlib import repr as shortened

import numpy as np

from centroidal.support.errors import InputError, Note, check_limit
from centroidal.tables.grid import Grid
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.inference.dates import is_date
from centroidal.tables.inference.numerals import is_number, take_apart
from centroidal.tables.limits import MAX_COLUMNS
from centroidal.tables.structure.header import HEAD_ROWS, REMARK, Row, Top, first_text, n_filled
from centroidal.tables.structure.totals import set_aside

_DWARFING = 4  # a table with this many times the rows is the data, and the other a summary
_JUDGED_GAPS = 200


@dataclass(frozen=True)
class Layout:
    header: Row  # as written, one for each cell of a row; empty if the file has none
    header_row: int  # 0 if the file has none
    width: int
    body: Grid
    aside: Grid  # rows of units, totals and remarks, which are written back in their places
    notes: list[str]
    top: Top | None  # if the header had to be found

    def runs(self, longest: int) -> Iterator[slice | Grid]:
        """All rows in their order: spans of the body, and grids of what was set aside."""
        places = np.searchsorted(self.body.numbers, self.aside.numbers).tolist()
        for index, (start, stop) in enumerate(pairwise([0, *places, len(self.body)])):
            yield from (slice(at, min(at + longest, stop)) for at in range(start, stop, longest))
            if index < len(places):
                yield self.aside.take([index])


def find_layout(name: str, grid: Grid, header_row: int | None) -> Layout:
    whole, grid = grid, without_empty_rows(grid)
    if not len(grid):
        raise InputError(f"{name} is empty. Export or save it again.")
    check_limit(name, int(grid.filled.max()), MAX_COLUMNS, "columns", "Leave some out.")
    skipped = int(np.searchsorted(grid.numbers, min(header_row or 0, 2**31 - 1)))
    if header_row and [header_row] != grid.numbers[skipped : skipped + 1].tolist():
        raise InputError(f"Row {header_row} of {name} is empty. Give the row of column names.")
    grid, notes = grid.take(slice(skipped, None)), list[str]()
    top = Top(grid.take(slice(HEAD_ROWS)))
    first, has_header = top.find_header() if header_row is None else (0, header_row > 0)
    if second := _second_table(grid, first, top):
        title, names = second
        label = shortened(first_text(grid.take([title]).rows()[0]))
        if header_row is None and len(grid) - names > _DWARFING * (title - first):
            layout = find_layout(name, whole, int(grid.numbers[names]))
            note = f"The table in row {grid.numbers[names]} was read, not the smaller one above it."
            return replace(layout, notes=[Note(note, "header_row"), *layout.notes])
        note = f"A second table, {label}, starts in row {grid.numbers[title]} and was left out."
        notes.append(Note(note, header_row=str(grid.numbers[names])))
        grid = grid.take(slice(title))
        top = Top(grid.take(slice(HEAD_ROWS)))
    if above := [text for row in top.rows[:first] if not REMARK.match(text := first_text(row))]:
        notes.append(f"The table starts in row {top.numbers[first]}, below {shortened(above[0])}.")
    start = first + has_header
    units = grid.take(slice(start, start + (has_header and top.has_units(start))))
    if len(units):
        notes.append(f"Row {units.numbers[0]} was taken for units, and is not data.")
    if not has_header and header_row is None:
        notes.append(Note("No row names the columns, so they are numbered.", "header_row"))
    body = grid.take(slice(start + len(units), None))
    if not len(body):
        raise InputError(f"{name} has a header but no rows below it. Export it again.")
    header = _fitted_header(top.rows[first], top.lengths[first], body, notes) if has_header else []
    width = len(header) or max(min(top.width, int(body.filled.max())), int(np.median(body.filled)))
    body, aside = set_aside(body, width, top, notes)
    if width == 1:
        body = with_blank_cells(whole, body, top.numbers[first] + has_header + len(units))
    body = data_rows(name, body, header, width, notes)
    if not len(body):
        raise InputError(f"{name} has a header but no rows below it. Export it again.")
    aside = grid.take(np.searchsorted(grid.numbers, np.append(units.numbers, aside.numbers)))
    return Layout(header, top.numbers[first] * has_header, width, body, aside, notes, top)


def _second_table(grid: Grid, first: int, top: Top) -> tuple[int, int] | None:
    """Its first row and its header: after a gap, other names that stand above numbers."""
    if grid.numbers[-1] - grid.numbers[first] < len(grid) - first:
        return None
    gaps = np.flatnonzero(np.diff(grid.numbers) > 1) + 1
    gaps = gaps[gaps > first + 1]
    for start in gaps[:_JUDGED_GAPS].tolist() if 3 * len(gaps) < len(grid) else ():
        before, *rows = grid.take(slice(start - 1, start + 4)).rows()
        n_titles = next((at for at, row in enumerate(rows) if n_filled(row) > 1), len(rows))
        if len(rows) < n_titles + 2 or not any(map(take_apart, before)):
            continue
        names, below = rows[n_titles : n_titles + 2]
        is_named = any(
            not is_blank(name) and is_number(cell) for name, cell in zip(names, below, strict=False)
        )
        is_new = [*map(str.casefold, names)] != [*map(str.casefold, top.rows[first])]
        if is_named and is_new and not any(is_number(name) or is_date(name) for name in names):
            return start, start + n_titles
    return None


def without_empty_rows(grid: Grid) -> Grid:
    return grid.take(grid.filled > 0)


def with_blank_cells(whole: Grid, body: Grid, first: int) -> Grid:
    """`body` with the empty rows from number `first` on: in one column, they are blank cells."""
    if len(body) > 4 and np.all(np.diff(body.numbers) == 2):  # merely double-spaced
        return body
    return whole.take((whole.numbers >= first) & (whole.numbers <= body.numbers.max(initial=0)))


def _fitted_header(header: Row, length: int, body: Grid, notes: list[str]) -> Row:
    """The header, with a blank name for each column that has none."""
    if header and header[0].startswith("# ") and not header[0].startswith("# of"):
        header = [header[0][2:], *header[1:]]  # as numpy.savetxt writes it
    head, widest = body.take(slice(HEAD_ROWS)), int(body.filled.max())
    usual = int(np.median(head.cells.counts))
    if header[:1] == ["#"] and length == usual + 1:
        return header[1:]
    if usual > length and np.median(head.filled) > length:
        labels = head.texts(0)
        is_counted = labels == [str(row + 1) for row in range(len(labels))]
        data, starts, firsts, _ = head.cells
        are_names = len(set(labels)) == len(labels) and np.all(data[starts[firsts]] == ord('"'))
        # R writes no name above its row names.
        if usual == length + 1 and (is_counted or are_names) and header[:1] != [""]:
            return ["", *header] + [""] * (length - len(header))
        notes.append(
            f"The header has {length} cells and the rows have {usual}, so the last columns are "
            "numbered. If cells hold the separator, as 1,5 does, put quotes around them."
        )
    return header + [""] * (min(max(usual, length), widest) - len(header)) or [""]


def data_rows(name: str, body: Grid, header: Row, width: int, notes: list[str]) -> Grid:
    """`body` without comments and repeats of the header. Rows that are too long are refused."""
    short = np.flatnonzero(body.cells.counts < width)
    dropped = short[[bool(REMARK.match(text)) for text in body.take(short).texts(0)]]
    dropped = np.concatenate([dropped, _repeats(body, header)])
    if len(dropped):
        body = body.take(np.delete(np.arange(len(body)), dropped))
    if len(long := np.flatnonzero(body.filled > width)):
        row = body.take(long[:1])
        raise InputError(
            f"Row {row.numbers[0]} of {name} has {row.filled[0]} cells, but the table has {width} "
            f"columns: {shortened(row.rows()[0])}. Put quotes around a cell that holds the "
            "separator, or give the separator or the header's row.",
            "separator",
            "header_row",
        )
    if len(short := np.flatnonzero(body.cells.counts < width)):
        notes.append(
            f"Missing cells at the end of {len(short):,} of the rows count as blank, first in row "
            f"{body.numbers[short[0]]}. Is the file whole?"
        )
    return body


def _repeats(body: Grid, header: Row) -> np.ndarray:
    """The rows that equal the header, as files that were joined have."""
    named = [(column, text) for column, text in enumerate(header) if text]
    if len(named) < 2:
        return np.empty(0, np.intp)
    # Only rows whose cell has the length and the first byte of the first name are decoded.
    data, starts, firsts, _ = body.cells
    (column, text), raw = named[0], named[0][1].encode()
    spare = body.lengths(column) - len(raw)
    rows = np.flatnonzero((spare >= 0) & (spare <= 3))
    places = starts[firsts[rows] + column]
    rows = rows[data[places + (data[places] == ord('"'))] == raw[0]]
    for column, text in named:
        if len(rows):
            rows = rows[[cell.strip() == text for cell in body.take(rows).texts(column)]]
    return rows


def column_names(header: Row, width: int) -> list[str]:
    """Names with single spaces. A missing one is numbered, and a repeated one counted."""
    written = [unicodedata.normalize("NFC", " ".join(text.split())) for text in header]
    names: dict[str, None] = {}
    reserved, repeats = set(written), Counter[str]()
    for position, text in enumerate(written or [""] * width):
        name = base = text or f"column {position + 1}"
        while name in names or (name != text and name in reserved):
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        names[name] = None
    return list(names)
