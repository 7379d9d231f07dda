"""Quotes that do not follow the rule of CSV: escaped by a backslash, left open, or ditto marks."""

import re

import numpy as np

from centroidal.tables.grid import Grid, split_padded, split_text
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.inference.numerals import is_number
from centroidal.tables.kernels.cells import FEED, PADDING

_JUDGED_ROWS, _JUDGED_BYTES = 100, 1 << 20


def split_with_quotes(data: np.ndarray, separator: int, is_whole: bool) -> tuple[Grid, list[str]]:
    grid, notes = split_padded(data, separator, is_whole), []
    counts = grid.cells.counts[_JUDGED_ROWS:]
    is_sound = not (grid.n_folded or grid.unclosed_row or (len(counts) and np.ptp(counts)))
    if re.search(rb'\\"', data[: _JUDGED_BYTES if is_sound else None].data):
        grid = _with_backslashes(grid, separator, is_whole)
    if grid.n_folded and (swallowing := _swallowing_rows(grid, separator)):
        notes.append(
            f"The quote in row {swallowing[0] + 1} would make one cell of the rows below it, "
            "so it counts as text."
        )
        grid = split_padded(_requoted(grid, swallowing, separator), separator, is_whole)
    if grid.unclosed_row:
        notes.append(f"A quote in row {grid.unclosed_row} is never closed, so it counts as text.")
    return grid, notes


def _with_backslashes(grid: Grid, separator: int, is_whole: bool) -> Grid:
    """The file is read both ways, since "C:\\" is also a whole cell."""

    def faults(some: Grid) -> int:
        counts = some.cells.counts[some.filled > 0]
        uneven = len(counts) - int(np.bincount(counts, minlength=1).max())
        return uneven + bool(some.unclosed_row) + some.n_folded

    text = grid.cells.data[:-PADDING].tobytes()
    doubled = re.sub(rb'\\(["\\])', lambda found: b'""' if found[1] == b'"' else b"\\", text)
    other = split_text(doubled, separator, is_whole)
    is_inside_a_cell = re.search(rb'\\"[^"\r\n%b]' % re.escape(bytes([separator])), text)
    return other if faults(other) < faults(grid) + bool(is_inside_a_cell) else grid


def _bounds(grid: Grid) -> np.ndarray:
    return np.append(grid.cells.starts[grid.cells.firsts], len(grid.cells.data) - PADDING)


def _swallowing_rows(grid: Grid, separator: int) -> list[int]:
    """Rows that span lines, each of which has the cells and the numbers of a whole row."""
    data, bounds = grid.cells.data, _bounds(grid)
    n_lines, n_marks = (
        np.diff(np.searchsorted(np.flatnonzero(data == byte), bounds)) for byte in (FEED, separator)
    )
    width = int(np.bincount(grid.cells.counts).argmax())
    n_lines[-1] += data[-PADDING - 1] != FEED
    usual = grid.take((n_lines == 1) & (grid.cells.counts == width)).spread(_JUDGED_ROWS)
    numeric = [
        column
        for column in range(min(width, _JUDGED_ROWS))
        if 2 * sum(map(is_number, usual.texts(column))) > len(usual)
    ]
    found = []
    for row in np.flatnonzero((n_lines > 1) & (n_marks >= max(2 * (width - 1), 1))).tolist():
        text = data[bounds[row] : bounds[row + 1]].tobytes().decode(errors="replace")
        lines = [line.split(chr(separator)) for line in text.splitlines() if line]
        cells = [
            line[column].strip('"') for line in lines for column in numeric if column < len(line)
        ]
        is_typed = all(is_number(cell) or is_blank(cell) for cell in cells)
        if (
            {len(line) for line in lines} == {width}
            and is_typed
            and (numeric or min(len(lines), width) > 2)
        ):
            found.append(row)
    return found


def _requoted(grid: Grid, rows: list[int], separator: int) -> np.ndarray:
    data, bounds, parts, done = grid.cells.data, _bounds(grid), [], 0
    cell = re.compile(rb"[^\r\n%b]+" % re.escape(bytes([separator])))

    def as_text(found: re.Match[bytes]) -> bytes:
        return b'"%b"' % found[0].replace(b'"', b'""') if found[0].count(b'"') % 2 else found[0]

    for row in rows:
        own = data[bounds[row] : bounds[row + 1]].tobytes()
        parts += [data[done : bounds[row]].tobytes(), cell.sub(as_text, own)]
        done = bounds[row + 1]
    return np.frombuffer(b"".join([*parts, data[done:].tobytes()]), np.uint8)
