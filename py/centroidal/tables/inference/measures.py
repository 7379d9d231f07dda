"""Columns of numbers and of dates. A draft has seen its own cells; `finish` knows the file's."""

from dataclasses import replace
from reprlib import repr as shortened

import numpy as np

from centroidal.support.errors import InputError
from centroidal.tables.columns import Column, Request, category_key
from centroidal.tables.grid import Grid
from centroidal.tables.inference import ambiguities, roles
from centroidal.tables.inference.answers import is_step
from centroidal.tables.inference.dates import counted_days, read_dates, undo_swap
from centroidal.tables.inference.numerals import Numerals
from centroidal.tables.inference.words import read_words
from centroidal.tables.kernels.numerals import PADDED
from centroidal.tables.options import Role

_MOST_CODES, _JUDGED_STRAYS = 12, 20


class NumberDraft:
    def __init__(
        self, numerals: Numerals, unread: np.ndarray, request: Request, habits: ambiguities.Habits
    ) -> None:
        self.numerals, self.request, self.habits = numerals, request, habits
        if len(unread):
            numerals.survey(unread)
        votes = numerals.evidence()
        commoner = max(("point", "comma"), key=votes.__getitem__)
        self.decimal: str | None = commoner if votes[commoner] else None
        self.ambiguity = (
            ambiguities.ambiguous_mark(numerals) if votes["either"] and not self.decimal else None
        )
        if self.ambiguity and self.ambiguity.is_grouping:
            self.decimal = self.ambiguity.grouping
        habits.decimals.update(filter(None, [self.decimal]))

    def finish(self) -> Column | None:
        request, numerals, column = self.request, self.numerals, self.request.blank
        stated = request.stated.decimal
        if decimal := stated or self.decimal:
            column = column.spelled(decimal=decimal)
        elif self.ambiguity:
            column = ambiguities.settle_decimal(
                column, self.ambiguity, self.habits, request.usual.decimal
            )
        unit = numerals.settle(column.spelling.decimal or "point", is_strict=bool(stated))
        column = replace(column, role="number", unit=unit, values=numerals.values)
        if len(bounded := numerals.open_ended()):
            is_measure = request.role in ("number", "date")
            if not is_measure and (request.role or _are_bands(numerals.values, bounded)):
                return None
            column = _with_bounds(column, numerals.grid, bounded)
        found = _without_strays(numerals.grid, column, request)
        if found and found.spelling.missing:
            found = ambiguities.blanked(found, found.spelling.missing)
        return found and self._with_role(found)

    def _with_role(self, column: Column) -> Column:
        request, values = self.request, self.numerals.values
        present = values[~np.isnan(values)] if column.n_missing else values
        if len(present) and (days := self._as_days(present, column.unit)) is not None:
            return replace(column, role="date", values=days, reason="numbers that count time")
        if request.role:
            role, reason = request.role, ""
        elif not len(present) or (present[0] == present[-1] and np.ptp(present) == 0):
            role, reason = "constant", "" if len(present) else "empty"
        elif column.unit or len(self.numerals.open_ended()):
            role, reason = "number", ""
        else:
            role, reason = roles.number_role(request, present, int(self.numerals.tallies[PADDED]))
        if role in ("number", "date"):
            return replace(column, role=role)
        if role == "category" and (levels := self._as_levels(column)):
            return replace(levels, reason=reason)
        is_code = role == "constant" and self.numerals.tallies[PADDED] > 0
        if role == "category" or is_code or column.notes:  # such as C536379 among invoice numbers
            wanted = None if role == "constant" and not request.role else role
            return replace(read_words(self.numerals.grid, request.blank, wanted), reason=reason)
        return replace(column, role=role, reason=reason, ambiguities=())

    def _as_levels(self, column: Column) -> Column | None:
        """1 and 1.0 are one level. None where the numbers say less than the cells do."""
        values = self.numerals.values
        is_there = ~np.isnan(values)
        numbers, inverse = np.unique(values[is_there] + 0.0, return_inverse=True)
        is_rounded = bool(np.any(np.abs(numbers) >= 2.0**53))
        if column.notes or column.unit or is_rounded or self.numerals.tallies[PADDED]:
            return None
        names = [repr(number).removesuffix(".0") for number in numbers.tolist()]
        codes = np.full(len(values), -1, np.int32)
        codes[is_there] = np.argsort(np.argsort(names))[inverse]
        return replace(column, role="category", codes=codes, levels=tuple(sorted(names)))

    def _as_days(self, present: np.ndarray, unit: str) -> np.ndarray | None:
        name, values = self.request.name, self.numerals.values
        if self.request.role == "date":
            if (days := counted_days(values, is_known_date=True)) is None:
                raise InputError(
                    f"{name} holds numbers such as {present[0]:.12g}, which are no dates. "
                    "Give it another role."
                )
            return days
        if self.request.role or unit:
            return None
        is_named = roles.names_counted_days(name, present)
        return counted_days(values, is_known_date=False) if is_named else None


class DateDraft:
    def __init__(self, grid: Grid, request: Request, habits: ambiguities.Habits) -> None:
        self.grid, self.request, self.habits = grid, request, habits
        readings, self.is_open = read_dates(grid, request.position, request.stated.date_order)
        self.readings = {order: readings[order] for order in ambiguities.fitting_orders(readings)}
        if len(self.readings) == 1 and self.is_open.any():
            habits.date_orders.update(self.readings)

    def finish(self) -> Column | None:
        request, orders = self.request, list(self.readings)
        column = replace(request.blank, role="date", unit="time" if orders == ["time"] else "")
        if len(orders) > 1:
            first, second, *_ = self.readings.values()
            row = self.grid.take([np.argmax((first != second) & ~np.isnan(first))])
            example = row.texts(column.position)[0].strip(), int(row.numbers[0])
            usual = request.usual.date_order
            column = ambiguities.settle_order(column, orders, example, self.habits, usual)
        elif self.is_open.any() and not column.unit:
            column = column.spelled(date_order=orders[0])
        days = self.readings.get(column.spelling.date_order or "", self.readings[orders[0]])
        if not request.stated.date_order and not column.unit and undo_swap(days, self.is_open):
            column = replace(
                column, ambiguities=(ambiguities.swap_question(column.name, orders[0]),)
            )
        return _in_role(_without_strays(self.grid, replace(column, values=days), request), request)


def _are_bands(values: np.ndarray, bounded: np.ndarray) -> bool:
    """As "<=50K" and ">50K" are, which have next to no plain numbers between them."""
    plain = np.delete(values, bounded)
    return len(np.unique(plain[np.isfinite(plain)])) < 2


def _with_bounds(column: Column, grid: Grid, bounded: np.ndarray) -> Column:
    assert column.values is not None
    if not column.spelling.open_ends:
        column.values[bounded] = np.inf
        return column
    example = shortened(grid.take(bounded[:1]).texts(column.position)[0])
    note = f"In {column.name}, cells such as {example} count as their bound: {len(bounded):,}."
    return replace(column, notes=(note,))


def finish_measures(
    grid: Grid, request: Request, values: np.ndarray, role: Role, unit: str
) -> Column | None:
    """For dates and durations, whose values need no further choice of spelling."""
    found = _without_strays(
        grid, replace(request.blank, role=role, unit=unit, values=values), request
    )
    return _in_role(found, request)


def _in_role(column: Column | None, request: Request) -> Column | None:
    if column is None or request.role:
        return column if column and request.role == column.role else None
    assert column.values is not None
    is_constant = not np.fmin.reduce(column.values) < np.fmax.reduce(column.values)
    return replace(column, role="constant", values=None) if is_constant else column


def _without_strays(grid: Grid, column: Column, request: Request) -> Column | None:
    """Blank out the cells that could not be read, unless they make this a column of words."""
    values = column.values
    assert values is not None
    blanks = np.flatnonzero(~np.isfinite(values))
    if not len(blanks):
        return column
    strays, n_read = grid.take(blanks[np.isinf(values[blanks])]), len(values) - len(blanks)
    values[blanks] = np.nan
    column = replace(column, n_missing=len(blanks))
    if len(strays) and (marks := {category_key(mark) for mark in column.spelling.missing or ()}):
        texts = strays.texts(column.position)
        strays = strays.take([category_key(text) not in marks for text in texts])
    if not len(strays):
        return column
    example = f"{shortened(strays.take([0]).texts(column.position)[0])} in row {strays.numbers[0]}"
    if request.role in ("number", "date"):
        if not n_read and len(values) > 1:
            raise InputError(
                f"{column.name} holds no {request.role}s: it has {example}. Give it another role."
            )
    elif all(map(is_step, strays.spread(_JUDGED_STRAYS).texts(column.position))) and (
        len(np.unique(values)) <= _MOST_CODES
    ):
        return None
    elif len(strays) > max(n_read / 20, n_read >= 3):
        # Incomes with many a "refused" are numbers, but 1, 2, 3 and "many" are a category.
        n_values = len(np.unique(values[~np.isnan(values)]))
        is_varied = n_values > min(_MOST_CODES, 0.7 * n_read) and len(strays) < n_read
        if not is_varied or len(strays.distinct(column.position).first_rows) > 3:
            return None
    kind = f"in {column.unit}" if column.role == "number" and column.unit else f"{column.role}s"
    note = f"In {column.name}, cells that are not {kind} count as blank: "
    note += f"{len(strays):,}, such as {example}."
    return replace(column, notes=(*column.notes, note))
