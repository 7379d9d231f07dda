"""Reads a table of today's depots or of candidates."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from centroidal.depots.inputs.cost_matrix import NOWHERE
from centroidal.depots.inputs.fields import (
    find_column,
    is_amount,
    is_plainly,
    numbers,
    offered_column,
    usual_columns,
)
from centroidal.depots.inputs.locating import Located
from centroidal.depots.study import Site
from centroidal.support.errors import InputError, Note
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, category_key
from centroidal.tables.inference.answers import NO, YES
from centroidal.tables.inference.blanks import is_blank
from centroidal.tables.table import Table

_YES = YES | {"1.0", "x", "pinned", "keep"}
_NO = NO | {"0.0", "close"}


class SiteTable(NamedTuple):
    sites: tuple[Site, ...]
    warnings: list[str]
    columns: dict[str, str | None]  # the ones used, by their options' names
    choices: list[str]  # those that hold amounts


def read_sites(
    table: Table, located: Located | None, given: Mapping[str, str | None], kind: str
) -> SiteTable:
    """A fault in a short list of sites stops the work, because each one changes the plan."""
    if located:
        _check_places(table, located)
    axes = located.columns if located else ()
    named = [column for column in usual_columns(table, "name") if column not in axes]
    if not named and not located:
        named = list(table.columns[:1])
    names = table.texts(named[0]) if named else [""] * table.n_rows
    columns, amounts, warnings = {}, [], list(located.warnings if located else [])
    for field in "capacity", "fixed_cost":
        column, notes = _column_of(table, field, f"{kind}_{field}", given)
        values, doubts = _amounts(table, column, field)
        columns[f"{kind}_{field}"] = column.name if column else None
        amounts.append(values)
        warnings += notes + doubts
    places = map(tuple, located.coordinates.tolist()) if located else [NOWHERE] * table.n_rows
    pins = _pins(table, kind == "existing")
    records = zip(places, map(str.strip, names), *amounts, pins, strict=True)
    choices = [one.name for one in table.columns if one not in axes and is_amount(table, one)]
    return SiteTable(tuple(Site(*record) for record in records), warnings, columns, choices)


def _check_places(table: Table, located: Located) -> None:
    for reason, marked in located.faults.items():
        if marked.any():
            row, more = int(marked.argmax()), ""
            if addressed := located.addressed:
                place = addressed.places[row]
                regions = [choice["label"].partition(",")[0] for choice in addressed.choices(place)]
                known = f"; known in {listed(regions)}" if regions else ""
                more = f" ({addressed.asked.spelled(place)!r}{known})"
            raise InputError(
                f"{table.name}, row {table.line(row)}: {reason}{more}. Correct or remove that row."
            )


def _column_of(
    table: Table, field: str, option: str, given: Mapping[str, str | None]
) -> tuple[Column | None, list[str]]:
    if name := given.get(option):
        return (None if table.is_none(name) else table.column(name)), []
    column, meaning = find_column(table, field), field.replace("_", " ")
    if not column and field == "capacity" and (offered := offered_column(table, field)):
        note = f"{table.name} gives no capacities. If {offered.name} holds them, choose it."
        return None, [Note(note, **{option: offered.name})]
    plain = ["capacity", "kapazität", "fixed", "fixkosten"]
    if column and not is_plainly(column, plain, also="cost costs"):
        note = f"{column.name} is taken as the {meaning}. If it is not, choose another or none."
        return column, [Note(f"{table.name}: {note}", option)]
    return column, []


def _amounts(
    table: Table, column: Column | None, field: str
) -> tuple[list[float | None], list[str]]:
    if column is None:
        return [None] * table.n_rows, []
    read, texts = numbers(table, column), table.texts(column)
    assert read.values is not None
    amounts: list[float | None] = []
    for row, (text, value) in enumerate(zip(texts, read.values.tolist(), strict=True)):
        if field == "capacity" and category_key(text) in ("unlimited", "inf", "infinite"):
            value = np.inf
        elif value < 0 or (np.isnan(value) and not is_blank(text)):
            raise InputError(
                f"{table.name}, row {table.line(row)}: {column.name} is {text!r}. "
                "Give a number of at least 0, or leave it blank."
            )
        amounts.append(None if np.isnan(value) else value)
    return amounts, [each.message for each in read.ambiguities]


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
