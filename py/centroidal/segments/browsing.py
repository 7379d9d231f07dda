"""The table's own rows, a page at a time: those of a segment, searched and sorted."""

from dataclasses import dataclass

import numpy as np

from centroidal.segments.labelling import Labelling
from centroidal.support.blocks import split_range
from centroidal.support.wording import clipped
from centroidal.work import Progress, Work

PAGE_ROWS, _MOST_COLUMNS, _LONGEST_CELL = 50, 100, 400
_SEARCHED_CELLS = 50_000  # between two chances to cancel


@dataclass(frozen=True)
class RowPage:
    headings: list[str]
    numeric: list[bool]
    total: int
    lines: list[int]
    labels: list[int]
    cells: list[list[str]]


def matching_rows(
    labelling: Labelling, segment: int | None, search: str, sort: str | None, descending: bool
) -> Work[np.ndarray]:
    """Those with `search` in any cell, in any letter case. Blanks are sorted last."""
    table, labels = labelling.table, labelling.labels
    rows = np.arange(len(labels)) if segment is None else np.flatnonzero(labels == segment)
    if needle := search.strip().casefold():
        is_found = np.zeros(len(rows), bool)
        for span in split_range(len(rows), _SEARCHED_CELLS / len(table.columns[:_MOST_COLUMNS])):
            for column in table.columns[:_MOST_COLUMNS]:
                texts = table.texts(column, rows[span])
                is_found[span] |= np.array([needle in text.casefold() for text in texts], bool)
            yield Progress("Searching the rows", span.stop / max(len(rows), 1))
        rows = rows[is_found]
    if not sort:
        return rows
    column = table.column(sort)
    if column.values is not None:
        return rows[np.argsort(column.values[rows] * (-1 if descending else 1), kind="stable")]
    # Whole numbers, such as identifiers, go by their size.
    keys = [
        text.zfill(20) if text.isdecimal() else text.casefold()
        for text in table.texts(column, rows)
    ]
    order = sorted(range(len(keys)), key=keys.__getitem__, reverse=descending)
    return rows[sorted(order, key=lambda at: not keys[at])]


def page_of(labelling: Labelling, rows: np.ndarray, start: int) -> RowPage:
    table, shown = labelling.table, rows[start : start + PAGE_ROWS]
    columns = table.columns[:_MOST_COLUMNS]
    cells = zip(*(table.texts(column, shown) for column in columns), strict=True)
    return RowPage(
        [column.name for column in columns],
        [column.role == "number" for column in columns],
        len(rows),
        [*map(table.line, shown.tolist())],
        labelling.labels[shown].tolist(),
        [[clipped(text, _LONGEST_CELL) for text in row] for row in cells],
    )
