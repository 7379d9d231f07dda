"""Tables that a Python program holds."""

import io
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.support.errors import InputError
from centroidal.tables.formats.delimited import read_delimited
from centroidal.tables.grid import padded
from centroidal.tables.options import ReadOptions
from centroidal.tables.read import read_table, understand
from centroidal.tables.table import Table
from centroidal.work import Work

_NAME = "the table"


def table_of(data: Any, reading: ReadOptions) -> Work[Table]:
    """Of a path, an array, or anything that has the Arrow C stream."""
    if isinstance(data, str | os.PathLike):
        return (yield from read_table(Path(data), reading))
    if isinstance(data, np.ndarray):
        from centroidal.tables.formats.arrays import read_array

        np.save(stream := io.BytesIO(), data)
        return read_array("the array", stream.getbuffer())
    if not hasattr(data, "__arrow_c_stream__"):
        raise InputError(
            f"data is a {type(data).__name__}. Give a pandas or Polars frame, an Arrow table, a "
            "NumPy array or the path of a file."
        )
    from centroidal.tables.formats.frames import frame_source

    if is_pandas := hasattr(data, "reset_index"):
        data = data.to_frame() if data.ndim == 1 else data
        # A named index, such as that of `groupby`, says which row is which.
        keys = [name for name in data.index.names if name is not None and name not in data.columns]
        data = (data.reset_index(keys) if keys else data).reset_index(drop=True)
        reading = replace(reading, roles=(*(f"{key}=identifier" for key in keys), *reading.roles))
    try:
        source = frame_source(_NAME, data)
    except InputError:
        raise
    except (ImportError, TypeError, ValueError):
        if not is_pandas:
            raise
        # pandas needs PyArrow for the stream, and then refuses a column of mixed types.
        reading = replace(reading, separator="comma", encoding="utf-8", header_row=1)
        source = read_delimited(_NAME, padded(data.to_csv(index=False).encode()), reading)
    return (yield from understand(_NAME, source, reading))
