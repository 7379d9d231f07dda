"""Bare arrays: NumPy's .npy, and the .fvecs of nearest-neighbour benchmarks."""

import io
import math
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from centroidal.errors import InputError
from centroidal.tables.columns import Column
from centroidal.tables.layout import column_names
from centroidal.tables.limits import MAX_COLUMNS, check_limit
from centroidal.tables.table import Table


def read_array(name: str, raw: bytearray) -> Table:
    """The table's `array` is float32 or float64, and its columns are views of that."""
    array = _from_npy(name, raw) if raw.startswith(npy.MAGIC_PREFIX) else _from_fvecs(name, raw)
    if not array.size:
        raise InputError(f"{name} is empty: its shape is {array.shape}. Save it again.")
    array = array.reshape(len(array), -1)
    check_limit(name, array.shape[1], MAX_COLUMNS, "columns", "Reduce them first.")
    is_small = array.dtype.itemsize <= (4 if array.dtype.kind == "f" else 2)
    array = np.require(array, np.float32 if is_small else np.float64, ["C", "A"])
    if not np.isfinite(array.min()) or not np.isfinite(array.max()):
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(
            f"{name} has {array[row, column]} in row {row + 1}, column {column + 1}. "
            "Remove that row or fill in the value."
        )
    names = column_names([], array.shape[1])
    columns = tuple(
        Column(each, index, "number", values=array[:, index]) for index, each in enumerate(names)
    )
    return Table(name, len(array), columns, array=array)


def _from_npy(name: str, raw: bytearray) -> np.ndarray:
    head = io.BytesIO(raw[: 1 << 16])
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
    if (size := head.tell() + math.prod(shape) * dtype.itemsize) > len(raw):
        raise InputError(
            f"{name} is cut short: it has {len(raw):,} of {size:,} bytes. Copy it again."
        )
    values = np.frombuffer(raw, dtype, math.prod(shape), head.tell())
    return values.reshape(shape, order="F" if is_by_column else "C")


def _from_fvecs(name: str, raw: bytearray) -> np.ndarray:
    """Each vector is its length as an int32, then its float32 values."""
    length = int.from_bytes(raw[:4], "little")
    if length and len(raw) % (4 * (length + 1)) == 0:
        records = np.frombuffer(raw, "<i4").reshape(-1, length + 1)
        if np.all(records[:, 0] == length):
            return records.view("<f4")[:, 1:]
    raise InputError(
        f"{name} is not a whole .fvecs file: its {len(raw):,} bytes are not vectors of "
        f"{length:,} values. Copy it again."
    )
