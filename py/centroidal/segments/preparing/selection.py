"""Which columns form the segments, how much each counts, and which only describe them."""

import math
import re
from dataclasses import dataclass

import numpy as np

from centroidal.segments.options import ColumnOptions
from centroidal.segments.preparing.features import values_of
from centroidal.segments.preparing.relations import relations_in
from centroidal.support.errors import InputError
from centroidal.support.wording import listed
from centroidal.tables.columns import Column, name_words
from centroidal.tables.table import Table

ADDED_COLUMNS = (
    "cluster",
    "cluster_name",
    "cluster_distance",
    "cluster_confidence",
    "cluster_note",
)
_MOST_LEVELS_BY_DEFAULT = 20
_OUTCOME = re.compile(
    r"((is|has|did|will|customer|true) )?"
    r"(churn(ed)?|response|responded|target|label|outcome|attrition|converted|exited|survived"
    r"|defaulted|abgewandert|gekündigt|zielvariable)( (flag|label|value|status|class|variable|yn))?"
)
MEASURABLE = ("number", "ordinal", "date", "category")


@dataclass(frozen=True)
class Selection:
    """Columns of one table, each read as a number, an ordinal, a date or a category."""

    forming: tuple[Column, ...]
    describing: tuple[Column, ...]
    weight: Column | None
    outcome: Column | None
    unrelated: tuple[str, ...]  # describing, though they would have formed segments

    @property
    def used(self) -> list[Column]:
        """Those that bear on the labels."""
        return [*self.forming, *([self.weight] if self.weight else [])]


def objection(table: Table, column: Column) -> str:
    """Why a column does not form segments unless it is asked to; empty if it does."""
    if column.role not in ("number", "ordinal", "category"):
        return {"date": "a date", "text": "free text", "identifier": "an identifier"}.get(
            column.role, "the same in every row"
        )
    if column.name in ADDED_COLUMNS and table.find(ADDED_COLUMNS[1]):
        return "the result of an earlier run"
    if column.n_missing > table.n_rows / 2:
        return "mostly blank"
    if column.role == "category" and len(column.levels) > _MOST_LEVELS_BY_DEFAULT:
        return f"{len(column.levels):,} different values"
    return ""


def named_outcomes(table: Table) -> list[Column]:
    """Those that are plainly named as one, unless there is nothing else to go by."""
    found = [
        column
        for column in table.columns
        if column.role in ("number", "ordinal", "category")
        and _OUTCOME.fullmatch(" ".join(name_words(column.name)))
    ]
    others = (column for column in table.columns if column not in found)
    return found if any(column.role in (*MEASURABLE, "text") for column in others) else []


def outcomes_of(table: Table, options: ColumnOptions) -> list[Column]:
    """The outcome, and then others that would give it away."""
    if table.is_none(options.outcome):
        return []
    asked = [table.column(name) for name in options.columns or ()]
    usual = [column for column in named_outcomes(table) if column not in asked]
    return [*_named(table, (options.outcome,) if options.outcome else ()), *usual]


def unrelated_columns(table: Table) -> list[Column]:
    """Each would only cut every segment into its own levels."""
    outcomes = named_outcomes(table)
    usual = [each for each in table.columns if not objection(table, each) and each not in outcomes]
    return relations_in(table).unrelated(usual)


def default_forming(table: Table, unrelated: list[Column]) -> list[Column]:
    """Numbers and small categories; failing those, whatever else can be measured."""
    outcomes = named_outcomes(table)
    usual = [each for each in table.columns if not objection(table, each) and each not in unrelated]
    usual = usual if any(column not in outcomes for column in usual) else []
    others = [column for column in table.columns if column.role in MEASURABLE]
    return usual or others or [column for column in table.columns if column.role == "constant"]


def select_columns(table: Table, options: ColumnOptions) -> Selection:
    weight = None if options.weight is None else _weight_column(table, options.weight)
    describing = _named(table, options.describe or ())
    outcomes, unrelated = outcomes_of(table, options), []
    if options.columns is None:
        taken = {column.name for column in (*describing, *outcomes, weight) if column}
        emphasised = [
            table.find(item.rpartition("=")[0].strip()) for item in options.column_weights
        ] + [table.find(name) for name in options.log or ()]
        idle = [each for each in unrelated_columns(table) if each not in emphasised]
        unrelated = [each.name for each in idle if each.name not in taken]
        usual = default_forming(table, idle)
        forming = [measurable(table, column) for column in usual if column.name not in taken]
        if not forming:
            forming, unrelated = _named(table, tuple(unrelated)), []
    else:
        barred = [column.name for column in outcomes]
        forming = [each for each in _named(table, options.columns) if each.name not in barred]
    if not forming:
        roles = listed(
            [
                f"{column.name} is {objection(table, column) or 'set aside'}"
                for column in table.columns
            ]
        )
        raise InputError(
            f"No column of {table.name} is there to form clusters ({roles}). Choose at least one.",
            "columns",
        )
    if options.describe is None:
        describing = [column for column in table.columns if column.role in MEASURABLE]
    formed = {column.name for column in forming}
    describing = [column for column in describing if column.name not in formed]
    return Selection(
        tuple(forming), tuple(describing), weight, next(iter(outcomes), None), tuple(unrelated)
    )


def _named(table: Table, names: tuple[str, ...]) -> list[Column]:
    found = {column.name: column for column in map(table.column, names)}
    return [measurable(table, column) for column in found.values()]


def measurable(table: Table, column: Column) -> Column:
    """An identifier, a constant or a text that was asked for by name is a number if it can be."""
    if column.role in MEASURABLE:
        return column
    try:
        numbers = table.read_as(column, "number")
    except InputError:
        return table.read_as(column, "category")
    is_numeric = numbers.n_missing <= column.n_missing and numbers.n_missing < table.n_rows
    return numbers if is_numeric else table.read_as(column, "category")


def _weight_column(table: Table, name: str) -> Column:
    column = table.column(name)
    column = column if column.role == "number" else table.read_as(column, "number")
    values = values_of(column)
    if len(negative := np.flatnonzero(values < 0)):
        raise InputError(
            f"Row {table.line(int(negative[0]))} of {table.name} has the weight "
            f"{values[negative[0]]:g} in {column.name}. Weights must be zero or more."
        )
    if not (values > 0).any():
        raise InputError(f"{column.name} holds no number above zero. Weigh rows by another column.")
    return column


def _forming(table: Table, columns: list[Column], name: str, purpose: str) -> Column:
    name = table.column(name).name
    for column in columns:
        if column.name == name:
            return column
    raise InputError(
        f"{name} is given {purpose}, but does not form the clusters. Add it to the columns."
    )


def logged_columns(
    table: Table, columns: list[Column], options: ColumnOptions, scale: str
) -> set[str] | None:
    """The columns to log, or None to log those that are skewed."""
    if options.log is None:
        return set() if scale == "none" else None
    if len(options.log) == 1 and table.is_none(options.log[0]):
        return set()
    columns = [_forming(table, columns, name, "a logarithm") for name in options.log]
    for column in columns:
        if column.role != "number":
            raise InputError(
                f"{column.name} has the role {column.role}, and only numbers have a logarithm."
            )
    return {column.name for column in columns}


def column_weights(table: Table, columns: list[Column], options: ColumnOptions) -> dict[str, float]:
    found = {}
    for item in options.column_weights:
        name, _, text = item.rpartition("=")
        try:
            weight = float(text)
        except ValueError:
            weight = math.nan
        if not name or not 1e-6 <= weight <= 1e6:
            raise InputError(
                f"The column weight {item!r} is not COLUMN=WEIGHT with a weight from 0.000001 to "
                "1000000. Write it like Income=2; to give a column no weight, leave it out."
            )
        found[_forming(table, columns, name.strip(), "a weight").name] = weight
    return found
