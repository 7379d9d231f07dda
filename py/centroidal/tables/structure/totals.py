"""Rows that are no data: totals among and below the others, and remarks at the end."""

import functools
import math
import re
from collections.abc import Callable
from reprlib import repr as shortened

import numpy as np

from centroidal.tables.columns import Request
from centroidal.tables.grid import Grid
from centroidal.tables.inference.ambiguities import Habits
from centroidal.tables.inference.dates import is_date
from centroidal.tables.inference.interpret import read_columns
from centroidal.tables.inference.numerals import is_number, take_apart
from centroidal.tables.structure.header import REMARK, Row, Top, first_text, n_filled
from centroidal.work import finish

_WORD = (
    r"(grand |sub-? ?)?totals?( general| général)?|sum|average|mean"
    r"|(zwischen|teil|gesamt)?(summe|ergebnis)"
    r"|(ins)?gesamt|(sous-)?totale?|totaal|итого|всего|[合小总]計|[合小总]计|합계"
)
_TOTAL = re.compile(_WORD, re.IGNORECASE)
_TOTAL_OF = re.compile(rf"^({_WORD})\b|\b({_WORD}):?$", re.IGNORECASE)
_FOOTER_ROWS, _LABEL_COLUMNS, _SUMMED_COLUMNS = 12, 4, 4
_LONGEST_LABEL = 80
_FEWEST_SUMMED = 8  # with fewer rows, one whole row may be their sum by chance
_ROUNDING = 2e-3  # a report may add up figures that it shows rounded

Numbers = Callable[[], list[np.ndarray]]


def set_aside(rows: Grid, width: int, top: Top, notes: list[str]) -> tuple[Grid, Grid]:
    """The data, and the rest."""
    numbers = functools.cache(lambda: _numbers(rows, top))
    is_data, totals = np.ones(len(rows), bool), []
    last = rows.take(slice(max(len(rows) - _FOOTER_ROWS, 1), None))
    ends = last.rows()
    # A report with subtotals shows one near its top or its end, which spares other files a search.
    if any(
        _TOTAL_OF.search(cell)
        for row in (*top.rows[1:], *ends)
        for cell in row[:_LABEL_COLUMNS]
        if len(cell) < _LONGEST_LABEL
    ):
        totals = _subtotals(rows, top, numbers).tolist()
        is_data[totals] = False
    stop = len(rows)
    for row, length in zip(ends[::-1], last.cells.counts[::-1].tolist(), strict=True):
        label, stop = first_text(row), stop - 1
        if not is_data[stop]:
            continue
        if _is_total(row, top) or _holds_sums(row, stop, is_data, top, numbers):
            totals.append(stop)
        elif label.startswith("```") or (width > 1 and _is_remark(row, length, top)):
            if not REMARK.match(label):
                notes.append(
                    f"Row {rows.numbers[stop]}, {shortened(label)}, was taken for a remark."
                )
        else:
            break
        is_data[stop] = False
    if totals:
        first = rows.take([min(totals)])
        named = f"Row {first.numbers[0]}, {shortened(first_text(first.rows()[0]))},"
        others = f" and {len(totals) - 1:,} more were" if len(totals) > 1 else " was"
        notes.append(f"{named}{others} taken for totals.")
    return rows.take(is_data), rows.take(~is_data)


def _numbers(rows: Grid, top: Top) -> list[np.ndarray]:
    positions = list(top.units)[-_SUMMED_COLUMNS:]
    columns = finish(read_columns(rows, [Request("", at) for at in positions], Habits(None)))
    return [each.values for each in columns if each.values is not None and each.role != "date"]


def _sums_up(values: np.ndarray, row: int, others: np.ndarray, tolerance: float) -> bool:
    known = others[np.isfinite(others)]
    if not len(known) or not np.isfinite(values[row]) or not values[row]:
        return False
    return math.isclose((known / len(known)).sum(), values[row] / len(known), rel_tol=tolerance)


def _subtotals(rows: Grid, top: Top, numbers: Numbers) -> np.ndarray:
    """Rows called a total that sum up their neighbours. A firm may be called Total Energy."""
    is_called = np.zeros(len(rows), bool)
    for column in set(range(min(top.width, _LABEL_COLUMNS))) - set(top.units):
        codes, first_rows, _, _ = rows.distinct(column)
        texts = rows.take(first_rows).texts(column)
        is_called |= np.array(
            [len(text) < _LONGEST_LABEL and bool(_TOTAL_OF.search(text.strip())) for text in texts]
        )[codes]
    called = np.flatnonzero(is_called)
    edges = [-1, *called.tolist(), len(rows)]
    is_proven = np.zeros(len(called), bool)
    for values in numbers() if len(called) else ():
        for index, (before, row, after) in enumerate(
            zip(edges, edges[1:], edges[2:], strict=False)
        ):
            groups = [values[before + 1 : row], values[row + 1 : after]]
            groups += [values[~is_called]] if index in (0, len(called) - 1) else []
            is_proven[index] |= any(
                _sums_up(values, row, group, _ROUNDING) for group in groups if len(group) > 1
            )
    # Where most add up, the others are totals too: of one row, of other totals, or of hidden rows.
    if 2 * np.count_nonzero(is_proven) < len(called):
        return np.empty(0, np.intp)
    n_cells = np.array([n_filled(row) for row in rows.take(called).rows()])
    if len(called) == 1 and n_cells[0] >= top.typical and len(rows) < _FEWEST_SUMMED:
        return np.empty(0, np.intp)
    return called[is_proven | (n_cells <= n_cells[is_proven].max(initial=0))]


def _holds_sums(row: Row, index: int, is_data: np.ndarray, top: Top, numbers: Numbers) -> bool:
    """Whether a last row is called a total and looks like one, or lacks cells and adds up."""
    n_words = sum(bool(cell) and not is_number(cell) for cell in row)
    if index < 3 or n_words > 2 or not any(map(is_number, row)):
        return False
    if n_words == 1 and _TOTAL_OF.match(first_text(row)):
        is_largest = [
            own[index] > 2 * np.fmax.reduce(own[:index][is_data[:index]], initial=0)
            for own in numbers()
        ]
        if 2 * n_filled(row) <= top.typical + 1 or 2 * sum(is_largest) > len(is_largest):
            return True
    if n_filled(row) >= top.typical:
        return False
    n_sums = sum(
        _sums_up(values, index, values[:index][is_data[:index]], 1e-6) for values in numbers()
    )
    return n_sums >= max(min(len(top.units), 2), 1)


def _is_total(row: Row, top: Top) -> bool:
    label = first_text(row)
    if not (_TOTAL.fullmatch(label.rstrip(":")) and any(map(is_number, row))):
        return False
    place = row.index(label)
    is_a_level = sum(other[place : place + 1] == [label] for other in top.rows) > 1
    # A firm may be called Total, and a grade Average, but their rows go on with other words.
    n_words = sum(bool(cell) and not take_apart(cell) and cell != "-" for cell in row)
    return not is_a_level and n_words == 1


def _is_remark(row: Row, length: int, top: Top) -> bool:
    if n_filled(row) != 1 or not row[0] or take_apart(row[0]) or is_date(row[0]):
        return False
    is_sentence = top.typical > 2 and bool(re.match(r"(source|note|quelle)s?:|\*", row[0], re.I))
    return length == 1 or is_sentence or 0 in top.units
