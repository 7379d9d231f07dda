"""Turns a path into rows: an array if the file is small, and otherwise rows to stream."""

import mmap
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from centroidal.backends.files.spool import spool
from centroidal.support.errors import InputError
from centroidal.tables import samples
from centroidal.tables.formats.arrays import Storage
from centroidal.tables.formats.row_file import RowFile, identity_of
from centroidal.tables.options import ReadOptions
from centroidal.tables.read import read_table
from centroidal.tables.samples import is_array_file, is_large, table_chunks
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

_ALL_NUMBERS = ReadOptions(roles=("number",), missing=("none",))


def rows_of_file(path: Path) -> Work[np.ndarray | RowFile]:
    """Every column of a table is used, and must be full of numbers."""
    if not is_large(path):
        return _numbers((yield from read_table(path, _ALL_NUMBERS)))
    if is_array_file(path):
        return RowFile.open(path)

    def blocks() -> Iterator[np.ndarray | Progress]:
        count = 0
        for table in table_chunks(path, _ALL_NUMBERS):
            count += table.n_rows
            yield _numbers(table)
            yield Progress(f"Reading the file: {count:,} rows so far")

    return (yield from spool(path.name, blocks(), identity_of(path)))


def rows_of_map(array: np.memmap) -> np.ndarray | RowFile:
    """A large map of a whole array is streamed, or its pages would pile up in the process."""
    is_whole = isinstance(array.base, mmap.mmap) and array.mode != "c" and array.ndim == 2
    if (
        is_whole
        and array.nbytes > samples.STREAM_BYTES
        and array.dtype.kind in "biuf"
        and array.filename
    ):
        path, (n, d) = Path(array.filename), array.shape
        if path.is_file():
            return RowFile.open(
                path, Storage(array.dtype, (n, d), array.offset, np.isfortran(array))
            )
    return array


def _numbers(table: Table) -> np.ndarray:
    if table.array is not None:
        return table.array
    values = np.column_stack(
        [column.values for column in table.columns if column.values is not None]
    )
    if not np.isfinite(values).all():
        row, place = np.argwhere(~np.isfinite(values))[0]
        column = table.columns[place]
        raise InputError(
            f"{table.name} has {table.texts(column, [row])[0]!r} in row {table.line(row)}, column "
            f"{column.name}, where a number is needed. `centroidal cluster` takes blanks and text."
        )
    return values
