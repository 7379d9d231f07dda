"""Writes typed columns. Parquet has no place for rows of units or totals."""

from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np
from arro3 import core as arrow
from arro3.core import DataType
from arro3.io import write_parquet as write_arrow

from centroidal.tables.columns import DAY, Column
from centroidal.tables.table import Table
from centroidal.tables.writing.added import Added, Coded, given_way
from centroidal.work import Progress, Work

_LARGEST_EXACT = 2**53


def write_parquet(
    table: Table, names: list[str], extra: list[Added], stream: BinaryIO
) -> Work[None]:
    """A typed source keeps its own columns, lists and records included."""
    width, frame = len(names) - len(extra), table.source and table.source.frame
    own: list[Any] = []
    if frame:
        own, header = list(frame.table.columns), given_way(frame.table.column_names, names[width:])
    else:
        columns = table.columns if width else ()
        header = given_way([column.name for column in columns], names[width:])
        for column in columns:
            own.append(_as_read(table, column))
            yield Progress("Writing columns", len(own) / width)
    arrays = [*own, *map(_added, extra)]
    write_arrow(
        arrow.Table.from_arrays(arrays, names=header + names[width:]), stream, compression="snappy"
    )


def _numbers(values: np.ndarray, is_blank: np.ndarray, kind: Any) -> arrow.Array:
    array = arrow.Array.from_numpy(np.where(is_blank, 0, values).astype(kind))
    if not is_blank.any():
        return array
    places = np.where(is_blank, np.array(None), np.arange(len(values))).tolist()
    return array.take(arrow.Array(places, DataType.int64()))


def _texts(texts: Sequence[str]) -> arrow.Array:
    return arrow.Array([str(text) or None for text in texts], DataType.string())


def _as_read(table: Table, column: Column) -> arrow.Array:
    """Text, wherever values would say less than the cells did."""
    values = column.values
    is_whole_story = not (column.notes or column.sentinel or column.unit not in ("", "%"))
    if values is None or column.role not in ("number", "date") or not is_whole_story:
        return _texts(table.texts(column))
    is_blank = np.isnan(values)
    is_integral = not np.any(values % 1 > 0) and not np.any(np.abs(values) >= _LARGEST_EXACT)
    if column.role == "number":
        return _numbers(values, is_blank, np.int64 if is_integral else np.float64)
    if is_integral:
        return _numbers(values, is_blank, np.int32).cast(DataType.date32())
    return _numbers(np.rint(values * DAY * 1e3), is_blank, np.int64).cast(DataType.timestamp("ms"))


def _added(column: Added) -> arrow.Array:
    if isinstance(column, Coded):
        return _texts(column.levels or [""]).take(
            _numbers(column.codes, column.codes < 0, np.int64)
        )
    if not isinstance(column, np.ndarray) or column.dtype.kind not in "iuf":
        return _texts(list(column))
    is_blank = ~np.isfinite(column) if column.dtype.kind == "f" else column < 0
    return _numbers(column, is_blank, column.dtype)
