"""Makes a study of the user's tables. Rows that cannot be used are listed, with the reason."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from centroidal.depots.geometry import Space
from centroidal.depots.inputs.cost_matrix import attach_matrix
from centroidal.depots.inputs.fields import (
    find_column,
    find_demand,
    is_plainly,
    numbers,
    usual_columns,
)
from centroidal.depots.inputs.locating import locate
from centroidal.depots.options import LARGEST_NUMBER
from centroidal.depots.study import Site, Study
from centroidal.depots.towns import Towns
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column, category_key
from centroidal.tables.table import Table

_MOST_LISTED = 10_000  # for each reason
_YES = {"yes", "y", "true", "1", "1.0", "x", "ja", "pinned", "keep"}
_NO = {"no", "n", "false", "0", "0.0", "nein", "close"}


@dataclass(frozen=True)
class Skipped:
    reason: str
    count: int
    lines: list[int]

    def first_rows(self) -> str:
        rest = [f"{self.count - 10:,} more"] * (self.count > 10)
        return f"row{'s' * (self.count > 1)} {listed([*map(str, self.lines[:10]), *rest], 11)}"


@dataclass(frozen=True, eq=False)
class StudyIntake:
    study: Study
    rows: np.ndarray  # each customer's row in `table`
    columns: dict[str, str | None]  # the ones used
    table: Table  # for a reopened plan, only the customers' names, coordinates and demand
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()  # the reader's warnings, which the page shows with the table

    def names(self) -> list[str] | None:
        """What the table calls the customers, if it does."""
        found = usual_columns(self.table, "customer")
        return self.table.texts(found[0], self.rows) if found else None


def take_in(
    table: Table,
    given: Mapping[str, str | None],
    others: Mapping[str, Table],
    towns: Towns | None,
) -> StudyIntake:
    """`given` holds the column options; `others` may hold existing, candidates and matrix."""
    located = locate(table, given, towns)
    weight, demand, notes = _demand(table, given.get("weight"))
    faults = located.faults | {
        "the demand is blank or no number": np.isnan(demand),
        "the demand is negative": demand < 0,
        "the demand is beyond 1e15": demand > LARGEST_NUMBER,
    }
    usable, skipped = np.ones(table.n_rows, bool), []
    for reason, marked in faults.items():
        if len(rows := np.flatnonzero(marked & usable)):
            lines = [table.line(row) for row in rows[:_MOST_LISTED]]
            skipped.append(Skipped(reason, len(rows), lines))
            usable[rows] = False
    left_out = [
        f"{counted(part.count, 'row')} of {table.name} left out, because {part.reason}: "
        f"{part.first_rows()}."
        for part in skipped
    ]
    rows = np.flatnonzero(usable)
    if not demand[rows].any():
        problem = "has no demand above 0" if len(rows) else "has no usable row"
        raise InputError(" ".join([f"{table.name} {problem}.", *left_out, "Check its columns."]))

    read = [weight] if located.space.sphere else [weight, *located.columns]
    reading = tuple(table.warnings_on(filter(None, read)))
    warnings = located.warnings + notes + left_out
    sites: dict[str, Any] = {}
    for kind in "existing", "candidates":
        if kind in others:
            sites[kind], notes = _sites(others[kind], located.space, given, towns, kind)
            warnings += notes
    study = Study(located.space, located.coordinates[rows], demand[rows], **sites)
    if "matrix" in others:
        study, notes = attach_matrix(study, others["matrix"], table, rows)
        warnings += notes
    current, study, notes = _with_current(study, table, rows)
    columns = dict(
        zip(located.space.axes, located.columns, strict=True), weight=weight, current=current
    )
    names = {field: column.name if column else None for field, column in columns.items()}
    return StudyIntake(study, rows, names, table, tuple(skipped), (*warnings, *notes), reading)


def _demand(table: Table, given: str | None) -> tuple[Column | None, np.ndarray, list[str]]:
    column, notes = None, list[str]()
    if given is None:
        column, notes = find_demand(table)
    elif given.lower() != "none" or table.find(given):
        column = table.column(given)
    if column is None:
        return None, np.ones(table.n_rows), notes
    read = column if column.role == "number" else numbers(table, column)
    return read, np.asarray(read.values), notes


def _sites(
    table: Table, space: Space, given: Mapping[str, str | None], towns: Towns | None, kind: str
) -> tuple[tuple[Site, ...], list[str]]:
    """A fault in a short list of sites stops the work, because each one changes the plan."""
    shared = {axis: name for axis in space.axes if (name := given.get(axis)) and table.find(name)}
    located = locate(table, shared, towns)
    if located.space != space:
        raise InputError(
            f"{table.name} has {' and '.join(located.space.axes)}, but the customers have "
            f"{' and '.join(space.axes)}. Give both in the same coordinates."
        )
    for reason, marked in located.faults.items():
        if marked.any():
            line = table.line(int(marked.argmax()))
            raise InputError(f"{table.name}, row {line}: {reason}. Correct or remove that row.")
    named = [column for column in usual_columns(table, "name") if column not in located.columns]
    names = table.texts(named[0]) if named else [""] * table.n_rows
    (capacities, first), (costs, second) = (_amounts(table, f) for f in ("capacity", "fixed_cost"))
    pins = _pins(table, kind == "existing")
    records = zip(
        map(tuple, located.coordinates.tolist()),
        map(str.strip, names),
        capacities,
        costs,
        pins,
        strict=True,
    )
    sites = tuple(Site(*record) for record in records)
    return sites, located.warnings + first + second


def _amounts(table: Table, field: str) -> tuple[list[float | None], list[str]]:
    column = find_column(table, field)
    if column is None:
        return [None] * table.n_rows, []
    read, texts = numbers(table, column), table.texts(column)
    assert read.values is not None
    amounts: list[float | None] = []
    for row, (text, value) in enumerate(zip(texts, read.values.tolist(), strict=True)):
        if field == "capacity" and category_key(text) in ("unlimited", "inf", "infinite"):
            value = np.inf
        elif value < 0 or (np.isnan(value) and category_key(text) not in ("", "-", "na", "n/a")):
            raise InputError(
                f"{table.name}, row {table.line(row)}: {column.name} is {text!r}. "
                "Give a number of at least 0, or leave it blank."
            )
        amounts.append(None if np.isnan(value) else value)
    notes = [each.message for each in read.ambiguities]
    if not is_plainly(column, ["capacity", "kapazität", "fixed", "fixkosten"], also="cost costs"):
        meaning = field.replace("_", " ")
        notes.append(f"{table.name}: {column.name} is taken as the {meaning}. If not, rename it.")
    return amounts, notes


def _pins(table: Table, default: bool) -> list[bool]:
    """In a column that only ticks some rows, a blank means no."""
    column = find_column(table, "pinned") if default else None
    if column is None:
        return [default] * table.n_rows
    keys = [category_key(text) for text in table.texts(column)]
    for row, key in enumerate(keys):
        if key and key not in _YES | _NO:
            line = table.line(row)
            raise InputError(
                f"{table.name}, row {line}: {column.name} is {key!r}. Write yes or no."
            )
    blank = not _YES.intersection(keys)
    return [key in _YES if key else blank for key in keys]


def _with_current(
    study: Study, table: Table, rows: np.ndarray
) -> tuple[Column | None, Study, list[str]]:
    """Today's depot of each customer, if a column names the existing ones."""
    numbers_of = {category_key(site.name): j for j, site in enumerate(study.existing) if site.name}
    for column in usual_columns(table, "current") if numbers_of else ():
        texts = table.texts(column, rows)
        known = {text: numbers_of.get(category_key(text), -1) for text in set(texts)}
        current = np.array([known[text] for text in texts])
        if (current >= 0).any():
            unknown = sorted(repr(text) for text, number in known.items() if number < 0)
            note = (
                f"{column.name} names depots that are not among today's: {listed(unknown)}. "
                "Those customers are taken to use the nearest today."
            )
            return column, replace(study, current=current), [note] if unknown else []
    return None, study, []
