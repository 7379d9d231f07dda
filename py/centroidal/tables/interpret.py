"""From cells to columns: which are numbers, dates or words, and what their values are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from reprlib import repr as shortened

import numpy as np

from centroidal.errors import InputError
from centroidal.kernels import numerals as counted
from centroidal.tables import doubts, roles
from centroidal.tables.blanks import is_blank
from centroidal.tables.columns import Column, category_key
from centroidal.tables.dates import counted_days, is_date, read_dates
from centroidal.tables.grid import Grid
from centroidal.tables.numerals import Numerals, read_plain, take_apart
from centroidal.tables.reading import Role, Spelling
from centroidal.tables.words import read_words
from centroidal.work import Progress, Work

_SAMPLE_ROWS = 48


@dataclass(frozen=True)
class Request:
    """One column to read."""

    name: str
    position: int
    is_named: bool = True
    role: Role | None = None  # worked out unless given
    stated: Spelling = Spelling()  # binding
    usual: Spelling = Spelling()  # for what the cells leave open
    has_points: bool = False  # its fractions were stored as numbers, so their mark is a point


def read_columns(
    grid: Grid, requests: Sequence[Request], habits: doubts.Habits
) -> Work[list[Column]]:
    """Reads in two rounds, so that columns which settle a spelling can help those that do not."""
    _, tallies = yield from read_plain(
        grid.spread(_SAMPLE_ROWS), [each.position for each in requests]
    )
    n_sampled = min(len(grid), _SAMPLE_ROWS)
    plain = [
        request.position
        for request, (unread, blank, *_) in zip(requests, tallies.tolist(), strict=True)
        if 2 * unread <= n_sampled - blank and request.role != "text"
    ]
    values, tallies = yield from read_plain(grid, plain)
    parsed = {
        position: Numerals(grid, position, *rest)
        for position, *rest in zip(plain, values, tallies, strict=True)
    }
    drafts = []
    for done, request in enumerate(requests):
        drafts.append(_Draft(grid, request, parsed.get(request.position), habits))
        yield Progress("Reading columns", done / len(requests) / 2)
    columns = []
    while drafts:
        columns.append(drafts.pop(0).finish())
        yield Progress("Reading columns", 0.5 + len(columns) / len(requests) / 2)
    return doubts.without_sentinels(columns)


class _Draft:
    """A column that has been tried as numbers and as dates."""

    def __init__(
        self, grid: Grid, request: Request, plain: Numerals | None, habits: doubts.Habits
    ) -> None:
        self.grid, self.request, self.habits = grid, request, habits
        missing = (
            request.usual.missing if request.stated.missing is None else request.stated.missing
        )
        self.blank = Column(
            request.name,
            request.position,
            "constant",
            spelling=replace(request.stated, missing=missing),
        )
        self.numerals: Numerals | None = None
        self.readings: dict[str, np.ndarray] = {}
        unread = (
            np.arange(len(grid))
            if plain is None
            else np.flatnonzero(np.isinf(plain.values))
            if plain.tallies[counted.UNREAD]
            else np.empty(0, np.intp)
        )
        n_plain = (
            0 if plain is None else len(grid) - len(unread) - int(plain.tallies[counted.BLANK])
        )
        kind = self._likely_kind(unread, n_plain)
        if kind == "number":
            self.numerals = plain or Numerals(
                grid, request.position, np.empty(len(grid)), np.zeros(counted.N_TALLIES, np.int64)
            )
            if len(unread):
                self.numerals.survey(unread)
            self.votes = self.numerals.evidence()
            habits.decimals.update(filter(None, [doubts.firm_decimal(self.votes)]))
        elif kind == "date":
            self.readings = read_dates(grid, request.position, request.stated.date_order)
            self.orders = doubts.fitting_orders(self.readings)
            if len(self.orders) == 1 and self._is_open():
                habits.date_orders.add(self.orders[0])

    def _is_open(self) -> bool:
        return "dmy" in self.readings and "mdy" in self.readings and self.orders != ["time"]

    def _likely_kind(self, unread: np.ndarray, n_plain: int) -> str:
        role = self.request.role
        if role in ("text", "number") or not len(unread):
            return "words" if role == "text" else "number"
        rows = self.grid.take(unread)
        sample = [
            text
            for text in rows.spread(_SAMPLE_ROWS).texts(self.request.position)
            if not is_blank(text)
        ]
        if len(sample) < 5 and len(unread) > _SAMPLE_ROWS:
            different = rows.take(rows.distinct(self.request.position).first_rows).spread(
                _SAMPLE_ROWS
            )
            sample = [text for text in different.texts(self.request.position) if not is_blank(text)]
            unread = unread[: len(sample)] if n_plain else unread
        share = len(unread) / max(len(sample), 1)
        n_dates = sum(map(is_date, sample)) * share
        n_numbers = n_plain + sum(take_apart(text) is not None for text in sample) * share
        if max(n_dates, n_numbers) < (n_plain + len(sample) * share) / 2 and role != "date":
            return "words"
        return "date" if n_dates >= n_numbers and sample else "number"

    def finish(self) -> Column:
        role = self.request.role
        column = (
            self._as_numbers() if self.numerals else self._as_dates() if self.readings else None
        )
        if column is None:
            return read_words(self.grid, self.blank, role)
        return column

    def _as_numbers(self) -> Column | None:
        assert self.numerals
        request, column = self.request, self.blank
        stated = None if request.has_points else request.stated.decimal
        if decimal := "point" if request.has_points else stated or doubts.firm_decimal(self.votes):
            column = column.spelled(decimal=decimal)
        elif self.votes["either"]:
            column = doubts.settle_decimal(
                column, self.numerals, self.habits, request.usual.decimal
            )
        unit = self.numerals.settle(column.spelling.decimal or "point", bool(stated))
        found = self._without_strays(
            replace(column, role="number", unit=unit), self.numerals.values
        )
        if found is None:
            return None
        column, values = found, self.numerals.values
        if column.spelling.missing is not None:
            column = doubts.blanked(column, column.spelling.missing)
        present = values[~np.isnan(values)] if column.n_missing else values
        if (days := self._counted_days(present, unit)) is not None:
            return replace(column, role="date", values=days, reason="numbers that count time")
        if request.role:
            role, reason = request.role, ""
        elif not len(present) or (present[0] == present[-1] and present.min() == present.max()):
            role, reason = "constant", "" if len(present) else "empty"
        else:
            n_padded = int(self.numerals.tallies[counted.PADDED])
            role, reason = roles.number_role(
                column.name, present, n_padded, not column.position, request.is_named
            )
        if role == "category":
            return self._as_levels(replace(column, reason=reason))
        if role in ("number", "date"):
            return replace(column, role=role)
        if column.notes:  # such as C536379 among invoice numbers
            return replace(
                read_words(self.grid, self.blank, request.role or "identifier"), reason=reason
            )
        return replace(column, role=role, reason=reason, ambiguities=())

    def _as_levels(self, column: Column) -> Column:
        """1 and 1.0 are one level, unless words among the numbers make them all words."""
        assert column.values is not None and self.numerals
        is_there = ~np.isnan(column.values)
        numbers, inverse = np.unique(column.values[is_there] + 0.0, return_inverse=True)
        is_rounded = bool(np.any(np.abs(numbers) >= 2.0**53))
        if column.notes or column.unit or is_rounded or self.numerals.tallies[counted.PADDED]:
            return replace(read_words(self.grid, self.blank, "category"), reason=column.reason)
        names = [repr(number).removesuffix(".0") for number in numbers.tolist()]
        codes = np.full(len(is_there), -1, np.int32)
        codes[is_there] = np.argsort(np.argsort(names))[inverse]
        return replace(column, role="category", codes=codes, levels=tuple(sorted(names)))

    def _counted_days(self, present: np.ndarray, unit: str) -> np.ndarray | None:
        assert self.numerals
        name, values = self.request.name, self.numerals.values
        if self.request.role == "date" and len(present):
            if (days := counted_days(values, is_known_date=True)) is None:
                raise InputError(
                    f"{name} holds numbers such as {present[0]:.12g}, which are no dates. Give it another role."
                )
            return days
        if self.request.role or unit or not len(present):
            return None
        is_named = roles.names_a_date(name) or (roles.may_name_a_date(name) and present.min() > 1e9)
        return counted_days(values, is_known_date=False) if is_named else None

    def _as_dates(self) -> Column | None:
        column, order = replace(self.blank, role="date"), self.orders[0]
        if len(self.orders) > 1:
            first, second = (self.readings[each] for each in self.orders[:2])
            row = int(np.argmax((first != second) & ~np.isnan(first)))
            example = (
                self.grid.take([row]).texts(column.position)[0].strip(),
                int(self.grid.numbers[row]),
            )
            column = doubts.settle_order(
                column, self.orders, example, self.habits, self.request.usual.date_order
            )
            order = column.spelling.date_order or order
        elif self._is_open():
            column = column.spelled(date_order=order)
        days = self.readings[order]
        found = self._without_strays(replace(column, unit="time" if order == "time" else ""), days)
        if found is None:
            return None
        if self.request.role:
            return found if self.request.role == "date" else None
        is_constant = not np.fmin.reduce(days) < np.fmax.reduce(days)
        return replace(found, role="constant", values=None) if is_constant else found

    def _without_strays(self, column: Column, values: np.ndarray) -> Column | None:
        """Blank out the cells that could not be read, unless they make this a column of words."""
        strays = np.flatnonzero(np.isinf(values))
        values[strays] = np.nan
        n_missing = int(np.count_nonzero(np.isnan(values)))
        column = replace(column, values=values, n_missing=n_missing)
        if not len(strays):
            return column
        rows, n_read = self.grid.take(strays), len(values) - n_missing
        if marks := {category_key(mark) for mark in column.spelling.missing or ()}:
            rows = rows.take(
                np.array([category_key(text) not in marks for text in rows.texts(column.position)])
            )
            if not len(rows):
                return column
        example = f"{shortened(rows.take([0]).texts(column.position)[0])} in row {rows.numbers[0]}"
        if self.request.role in ("number", "date"):
            if not n_read and len(values) > 1:
                raise InputError(
                    f"{column.name} holds no {self.request.role}s: it has {example}. Give it another role."
                )
        elif len(rows) > max(n_read / 20, n_read >= 3):
            # "refused" in a third of the rows leaves incomes numbers, but "5+" makes 1 to 4 a category.
            is_varied = len(np.unique(values[~np.isnan(values)])) > 12
            if not (
                is_varied
                and len(rows) < n_read
                and len(rows.distinct(column.position).first_rows) <= 3
            ):
                return None
        kind = f"in {column.unit}" if column.role == "number" and column.unit else f"{column.role}s"
        note = f"In {column.name}, {len(rows):,} of the cells are not {kind} and count as blank, such as {example}."
        return replace(column, notes=(note,))
