"""Applies a preparation: the same code turns the training table and any later one into points."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from centroidal.rows.pca import Components
from centroidal.segments.preparing.features import (
    BLANK,
    CategoryFeature,
    Feature,
    NumberFeature,
    blanks_of,
    codes_of,
    values_of,
)
from centroidal.support.blocks import BATCH_COST, map_blocks, split_range
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column, category_key
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

# What happened to a row, by its code in `Encoded.notes`.
NOTES = (
    "",
    "blanks filled with averages",
    "unknown category taken as average",
    "left out: too many blanks",
    "left out: no words",
    "in no cluster",
    "left out: no known words",
)
FILLED, UNKNOWN, TOO_BLANK, WORDLESS, NOISE, UNKNOWN_WORDS = range(1, len(NOTES))
# Of one value, in any pass that NumPy makes over a column.
CELL_COST = 64
_SHORTEST_SPAN = 1024  # each span calls NumPy for every column


@dataclass(frozen=True)
class Preparation:
    """Everything that was learnt from the training table before clustering."""

    features: tuple[Feature, ...]
    least_present: int  # a row with fewer values than this is left out
    components: Components | None = None

    @property
    def log_units(self) -> dict[str, float]:
        numbers = (feature for feature in self.features if isinstance(feature, NumberFeature))
        return {feature.column: feature.log_unit for feature in numbers if feature.log_unit}

    @property
    def logged(self) -> list[str]:
        return [*self.log_units]

    @property
    def spans(self) -> list[slice]:
        """Each feature's coordinates, before any `components`."""
        ends = np.cumsum([feature.width for feature in self.features]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


@dataclass(frozen=True, eq=False)
class Encoded:
    points: np.ndarray  # (m, d)
    rows: np.ndarray  # (m,) where each point is in the table
    notes: np.ndarray  # (n,) uint8 into NOTES, for every row of the table
    warnings: tuple[str, ...]


def find_columns(features: Sequence[Feature], table: Table) -> list[Column]:
    """The columns that `features` need, read as the training table's were."""
    if missing := [feature.column for feature in features if table.find(feature.column) is None]:
        raise InputError(
            f"{table.name} lacks {listed(missing)}, which the model needs. It has "
            f"{listed([column.name for column in table.columns], 12)}. Add or rename the columns; "
            "one that is there but blank is filled with the training average."
        )
    return [
        table.read_as(table.column(feature.column), feature.role, feature.spelling)
        for feature in features
    ]


def encode(preparation: Preparation, table: Table, columns: Sequence[Column]) -> Work[Encoded]:
    if is_as_stored(preparation, table, columns):
        assert table.array is not None
        return Encoded(table.array, np.arange(table.n_rows), np.zeros(table.n_rows, np.uint8), ())
    notes, warnings = yield from _examine(preparation, table, columns)
    rows = np.flatnonzero(notes != TOO_BLANK)
    components, width = preparation.components, preparation.spans[-1].stop
    points = np.empty((len(rows), width if components is None else components.axes.shape[1]))
    encoder = Encoder(preparation, columns)

    def fill(part: slice) -> None:
        block = encoder.coordinates(part if len(rows) == len(notes) else rows[part])
        points[part] = block if components is None else components.project(block)

    spans = split_range(len(rows), max(BATCH_COST / CELL_COST / width, _SHORTEST_SPAN))
    yield from map_blocks(fill, spans, len(rows) * width * CELL_COST, "Preparing the rows", None)
    return Encoded(points, rows, notes, tuple(warnings))


class Encoder:
    """A preparation bound to the columns of one table."""

    def __init__(self, preparation: Preparation, columns: Sequence[Column]) -> None:
        self._parts = list(zip(preparation.features, columns, preparation.spans, strict=True))
        self._positions = {
            feature.column: feature.positions()[feature.places(column)].T.copy()
            for feature, column, _ in self._parts
            if isinstance(feature, CategoryFeature)
        }

    def coordinates(self, rows: slice | np.ndarray) -> np.ndarray:
        """(rows, d), before any `components`."""
        return np.vstack(
            [
                feature.encode(values_of(column)[rows])
                if isinstance(feature, NumberFeature)
                else self._positions[feature.column].take(codes_of(column)[rows], axis=1)
                for feature, column, _ in self._parts
            ]
        ).T


def is_as_stored(preparation: Preparation, table: Table, columns: Sequence[Column]) -> bool:
    """An array that needs no preparing is not copied, and keeps its precision."""
    return (
        table.array is not None
        and preparation.components is None
        and [column.position for column in columns] == list(range(table.array.shape[1]))
        and not any(column.n_missing for column in columns)
        and all(
            isinstance(feature, NumberFeature)
            and (feature.log_unit, feature.offset, feature.scale) == (None, 0, 1)
            for feature in preparation.features
        )
    )


def _examine(
    preparation: Preparation, table: Table, columns: Sequence[Column]
) -> Work[tuple[np.ndarray, list[str]]]:
    """The note of each row, and the same in sentences."""
    pairs = list(zip(preparation.features, columns, strict=True))
    absent = {}
    n_absent = np.zeros(table.n_rows, np.int32)
    for feature, column in pairs:
        is_level = isinstance(feature, CategoryFeature) and BLANK in feature.levels
        if column.n_missing and not is_level:
            absent[column.name] = blanks_of(column)
            n_absent += absent[column.name]
            yield Progress("Looking for blanks")
    kept = len(pairs) - n_absent >= preparation.least_present
    filled = kept & (n_absent > 0)
    notes = np.where(kept, filled * FILLED, TOO_BLANK).astype(np.uint8)

    def blank_in(rows: np.ndarray) -> str:
        return listed([name for name, blank in absent.items() if (blank & rows).any()])

    warnings = []
    if not kept.all():
        share = (
            "a blank"
            if preparation.least_present == len(pairs)
            else "half or more of the values blank"
        )
        warnings.append(
            f"Left out of the clusters, but kept in the output: {rows_at(table, ~kept)}, with "
            f"{share} (in {blank_in(~kept)})."
        )
    if filled.any():
        warnings.append(
            f"Blanks in {blank_in(filled)} were filled with the average, in "
            f"{rows_at(table, filled)}."
        )
    for feature, column in pairs:
        if isinstance(feature, CategoryFeature):
            known = set(map(category_key, (*feature.levels, *feature.neutral)))
            is_unknown = np.array(
                [*(category_key(each) not in known for each in column.levels), False]
            )
            if is_unknown.any() and (rows := is_unknown[codes_of(column)] & kept).any():
                notes[rows] = UNKNOWN
                levels = [repr(column.levels[code]) for code in np.unique(codes_of(column)[rows])]
                warnings.append(
                    f"{column.name} has values that are new or too rare to have a place in the "
                    f"model ({listed(levels, 4)}). They count as the average, in "
                    f"{rows_at(table, rows)}."
                )
    return notes, warnings


def rows_at(table: Table, marked: np.ndarray) -> str:
    rows = np.flatnonzero(marked)
    lines = [str(table.line(int(row))) for row in rows[:3]]
    place = (
        f"first at row {lines[0]}"
        if len(rows) > 3
        else f"row{'s' * (len(rows) > 1)} {listed(lines)}"
    )
    return f"{counted(len(rows), 'row')} ({place})"
