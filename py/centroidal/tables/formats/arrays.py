"""Bare arrays: NumPy's .npy, and the .fvecs of nearest-neighbour benchmarks."""

import io
import math
from tokenize import TokenError
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.lib import format as npy

from centroidal.support.errors import InputError, check_limit
from centroidal.tables.columns import Column
from centroidal.tables.limits import MAX_COLUMNS
from centroidal.tables.structure.layout import column_names
from centroidal.tables.table import Table

HEAD_BYTES = 1 << 16


class Storage(NamedTuple):
    """Where and how a file holds its numbers."""

    dtype: np.dtype
    shape: tuple[int, int]
    offset: int = 0
    is_by_column: bool = False
    is_prefixed: bool = False  # as in .fvecs, where each row follows its length as an int32

    @property
    def real(self) -> np.dtype:
        """The smaller of float32 and float64 that holds the values."""
        is_small = self.dtype.itemsize <= (4 if self.dtype.kind == "f" else 2)
        return np.dtype(np.float32 if is_small else np.float64)

    def rows_in(self, name: str, raw: Any) -> np.ndarray:
        """A view of the whole rows that the buffer `raw` holds."""
        order: Literal["C", "F"] = "F" if self.is_by_column else "C"
        rows = np.frombuffer(raw, self.dtype)
        rows = rows.reshape(-1, self.shape[1] + self.is_prefixed, order=order)
        if self.is_prefixed and (rows[:, 0].view("<i4") != self.shape[1]).any():
            raise _broken_fvecs(name, self.shape[1])
        return rows[:, self.is_prefixed :]


def find_storage(name: str, head: bytes | bytearray, size: int) -> Storage:
    """From the first `HEAD_BYTES` of a file of `size` bytes."""
    is_npy = head.startswith(npy.MAGIC_PREFIX)
    storage = _npy_storage(name, head, size) if is_npy else _fvecs_storage(name, head, size)
    if not math.prod(storage.shape):
        raise InputError(f"{name} is empty: its shape is {storage.shape}. Save it again.")
    check_limit(name, storage.shape[1], MAX_COLUMNS, "columns", "Reduce them first.")
    return storage


def read_array(name: str, raw: memoryview) -> Table:
    """The table's `array` is float32 or float64, and its columns are views of that."""
    storage = find_storage(name, bytes(raw[:HEAD_BYTES]), len(raw))
    size = storage.shape[0] * (storage.shape[1] + storage.is_prefixed) * storage.dtype.itemsize
    array = storage.rows_in(name, raw[storage.offset :][:size])
    return array_table(name, np.require(array, storage.real, ["C", "A"]))


def refuse_non_finite(name: str, array: np.ndarray, first_row: int = 0) -> None:
    if not np.isfinite(array.min()) or not np.isfinite(array.max()):
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            f"{name} has {array[row, column]} in row {first_row + row + 1}, column {column + 1}. "
            "Remove that row or fill in the value."
        )


def array_table(name: str, array: np.ndarray, first_row: int = 0) -> Table:
    refuse_non_finite(name, array, first_row)
    names = column_names([], array.shape[1])
    columns = tuple(
        Column(each, index, "number", values=array[:, index]) for index, each in enumerate(names)
    )
    return Table(name, len(array), columns, array=array)


def _npy_storage(name: str, start: bytes | bytearray, size: int) -> Storage:
    head = io.BytesIO(start)
    try:
        is_first_version = npy.read_magic(head) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_by_column, dtype = read_header(head)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise InputError(f"{name} is not a whole .npy file ({error}). Save it again.") from None
    if dtype.kind not in "biuf" or len(shape) not in (1, 2) or min(shape) < 0:
        raise InputError(
            f"{name} holds {dtype} values of shape {shape}. Save numbers, as rows by columns."
        )
    if (needed := head.tell() + math.prod(shape) * dtype.itemsize) > size:
        raise InputError(
            f"{name} is cut short: it has {size:,} of {needed:,} bytes. Copy it again."
        )
    return Storage(dtype, (shape[0], math.prod(shape[1:])), head.tell(), is_by_column)


def _fvecs_storage(name: str, head: bytes | bytearray, size: int) -> Storage:
    length = int.from_bytes(head[:4], "little")
    if not length or size % (4 * (length + 1)):
        raise _broken_fvecs(name, length)
    return Storage(np.dtype("<f4"), (size // (4 * (length + 1)), length), is_prefixed=True)


def _broken_fvecs(name: str, length: int) -> InputError:
    return InputError(
        f"{name} is not a whole .fvecs file: its bytes are not vectors of {length:,} values. "
        "Copy it again."
    )
