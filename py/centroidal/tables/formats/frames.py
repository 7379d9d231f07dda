"""Typed columns from anything that has the Arrow C stream: Parquet files and DataFrames."""

import io
import json
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from arro3 import core as arrow
from arro3.core import DataType
from arro3.io import write_csv

from centroidal.support.errors import InputError, check_limit
from centroidal.tables.columns import DAY, Stored, spell_duration
from centroidal.tables.grid import Grid, split_text
from centroidal.tables.limits import MAX_BYTES, MAX_CELLS, MAX_COLUMNS, check_repeats
from centroidal.tables.options import SEPARATORS
from centroidal.tables.source import Source

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_TEXT, _NUMBER = DataType.large_string(), DataType.float64()
_LISTS = DataType.is_list, DataType.is_large_list, DataType.is_fixed_size_list
# The years 1 to 9999. Databases store "never" and "for ever" as dates beyond them.
_FIRST_DAY, _END_DAY = -719_162, 2_932_897
_REMEDY = "Leave out rows or columns."


def frame_source(name: str, data: Any) -> Source:
    frame = TypedColumns(arrow.Table.from_arrow(data))
    if not frame.table.num_rows or not frame.names:
        raise InputError(f"{name} has no rows. Export it again.")
    check_limit(name, len(frame.names), MAX_COLUMNS, "columns", _REMEDY)
    check_limit(name, frame.table.num_rows * len(frame.names), MAX_CELLS, "cells", _REMEDY)
    rows = split_text(b"\n" * frame.table.num_rows, SEPARATORS["none"])
    return Source(rows.renumbered(1), frame=frame)


class TypedColumns:
    """`table` is as it came. In `names`, records and lists of one length are spread out."""

    def __init__(self, table: arrow.Table) -> None:
        self.table = table
        columns = zip(table.column_names, table.columns if table.num_rows else (), strict=False)
        flat = [pair for name, column in columns for pair in _flat(name, column.combine_chunks())]
        self.names, self._arrays = [name for name, _ in flat], [array for _, array in flat]

    def stored(self, position: int) -> Stored:
        array = self._arrays[position]
        kind, cells = array.type, cache(partial(self._cells, position))
        if DataType.is_numeric(kind):
            values = _floats(array)
            return Stored(None, "", np.where(np.isinf(values), np.nan, values), cells)
        if DataType.is_date(kind) or DataType.is_timestamp(kind):
            days = _days(array)
            return Stored(
                "date", "", np.where((days >= _FIRST_DAY) & (days < _END_DAY), days, np.nan), cells
            )
        if DataType.is_time(kind):
            return Stored("date", "time", _days(array), cells)
        if DataType.is_duration(kind):
            return Stored("number", "duration", _days(array), cells)
        return Stored("identifier" if _as_text(array) is None else None, "", None, cells)

    def spelled(self, positions: Sequence[int], rows: slice | np.ndarray) -> Grid:
        """Those columns side by side, as a text file would have them."""
        if isinstance(rows, slice) and rows.step:
            rows = np.arange(*rows.indices(self.table.num_rows))
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(self.table.num_rows)
            parts = [self._arrays[at].slice(start, stop - start) for at in positions]
        else:
            parts = [self._arrays[at].take(rows.astype(np.int64)) for at in positions]
        table = arrow.Table.from_arrays([*map(_spelled, parts)], names=[*map(str, positions)])
        write_csv(table, text := io.BytesIO(), header=False)
        check_limit("The table", text.tell(), MAX_BYTES, "bytes as text", _REMEDY)
        return split_text(text.getvalue(), SEPARATORS["comma"])

    def _cells(self, position: int) -> Grid:
        return self.spelled([position], slice(None)).shifted(position).renumbered(1)


def _flat(name: str, array: arrow.Array) -> Iterator[tuple[str, arrow.Array]]:
    kind = array.type
    if DataType.is_dictionary(kind) and kind.value_type:
        entries = arrow.dictionary_dictionary(array)
        if not DataType.is_primitive(kind.value_type) and array.null_count < len(array):
            sizes = np.array(
                [
                    len(entry or "") if isinstance(entry, str | bytes) else 0
                    for entry in entries.to_pylist()
                ]
            )
            used = _floats(arrow.dictionary_indices(array))
            repeated = int(sizes[used[~np.isnan(used)].astype(np.intp)].sum(dtype=np.int64))
            check_repeats(name, repeated)
        yield from _flat(name, array.cast(kind.value_type))
    elif DataType.is_struct(kind) and kind.fields:
        for index, part in enumerate(kind.fields):
            own = arrow.struct_field(array, [index])
            yield from _flat(f"{name}.{part.name}", _blanked(own, np.arange(len(array)), array))
    elif any(test(kind) for test in _LISTS) and (spread := _spread(array)):
        yield from ((f"{name} {index}", part) for index, part in enumerate(spread, 1))
    else:
        yield name, array


def _spread(lists: arrow.Array) -> list[arrow.Array]:
    """Lists of numbers that have one length, such as embeddings, as that many columns."""
    if not (inner := lists.type.value_field) or not DataType.is_numeric(inner.type):
        return []
    lists = lists.cast(DataType.large_list(inner))
    offsets = arrow.list_offsets(lists).to_numpy()
    lengths = np.diff(offsets)
    width = int(lengths.max())
    if width > MAX_COLUMNS or np.count_nonzero(lengths != width) > lists.null_count:
        return []
    items, firsts = arrow.list_flatten(lists), np.where(lengths == width, offsets[:-1], 0)
    return [_blanked(items, firsts + index, lists) for index in range(width)]


def _blanked(items: arrow.Array, places: np.ndarray, parents: arrow.Array) -> arrow.Array:
    """The items at `places`, and null wherever their parent is."""
    if not parents.null_count:
        return items.take(places)
    known = [
        None if parent is None else at
        for at, parent in zip(places.tolist(), parents.to_pylist(), strict=True)
    ]
    return items.take(arrow.Array(known, DataType.int64()))


def _floats(array: arrow.Array) -> np.ndarray:
    array = array.cast(_NUMBER)
    return np.array(array.to_pylist(), np.float64) if array.null_count else array.to_numpy()


def _days(array: arrow.Array) -> np.ndarray:
    kind = array.type
    counts = _floats(array.cast(DataType.int32() if kind.bit_width == 32 else DataType.int64()))
    return (
        counts if DataType.is_date32(kind) else counts / _PER_SECOND[kind.time_unit or "ms"] / DAY
    )


def _as_text(array: arrow.Array) -> arrow.Array | None:
    """None for what has no plain spelling. Some writers store their text as bytes."""
    if DataType.is_nested(array.type) or DataType.is_interval(array.type):
        return None
    try:
        text = array.cast(_TEXT)
    except Exception:  # arro3 raises no narrower kind
        return None
    return text if text.null_count == array.null_count or DataType.is_null(array.type) else None


def _spelled(array: arrow.Array) -> arrow.Array:
    if DataType.is_duration(array.type):
        lengths = (_days(array) * DAY).tolist()
        return arrow.Array(
            [spell_duration(each) if each == each else None for each in lengths], _TEXT
        )
    if (text := _as_text(array)) is not None:
        return text
    return arrow.Array([_described(item) for item in array.to_pylist()], _TEXT)


def _described(item: Any) -> str | None:
    if item is None or isinstance(item, bytes):
        return item.hex() if item else None
    return json.dumps(item, ensure_ascii=False, default=str)
