"""Parquet files, where the `parquet` extra is installed."""

import io
from importlib.util import find_spec
from typing import Any

from centroidal.support.errors import InputError
from centroidal.tables.grid import split_text
from centroidal.tables.limits import MAX_BYTES, MAX_CELLS, check_limit
from centroidal.tables.options import SEPARATORS
from centroidal.tables.source import Source


def read_parquet(name: str, raw: memoryview) -> Source:
    if not find_spec("pyarrow"):
        raise InputError(
            f"{name} is a Parquet file, which only the command reads, after "
            '`pip install "centroidal[parquet]"`. Or save it as CSV.'
        )
    import pyarrow
    from pyarrow import csv, parquet

    remedy = "Leave out rows or columns."
    text = io.BytesIO()
    try:
        file = parquet.ParquetFile(pyarrow.BufferReader(raw))
        check_limit(
            name, file.metadata.num_rows * file.metadata.num_columns, MAX_CELLS, "cells", remedy
        )
        for batch in file.iter_batches(1 << 14):
            table = pyarrow.Table.from_batches([batch]).flatten()
            flat = [
                pair
                for named in zip(table.column_names, table.columns, strict=True)
                for pair in _flat(name, *named)
            ]
            table = pyarrow.table([column for _, column in flat], [each for each, _ in flat])
            csv.write_csv(
                table, text, csv.WriteOptions(include_header=not text.tell(), delimiter="\t")
            )
            check_limit(name, text.tell(), MAX_BYTES, "bytes or more as text", remedy)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet ({error}). Save it again.") from None
    if not text.tell():
        raise InputError(f"{name} has no rows. Export it again.")
    is_text = pyarrow.types.is_string, pyarrow.types.is_large_string, pyarrow.types.is_dictionary
    stored = [
        index
        for index, kind in enumerate(table.schema.types)
        if not any(test(kind) for test in is_text)
    ]
    grid = split_text(text.getvalue(), SEPARATORS["tab"])
    return Source(grid, header_row=1, fractional=frozenset(stored))


def _flat(file: str, name: str, column: Any) -> list[tuple[str, Any]]:
    """Lists of one length, such as embeddings, become as many columns."""
    from pyarrow import compute, types

    if not (
        types.is_list(column.type)
        or types.is_large_list(column.type)
        or types.is_fixed_size_list(column.type)
    ):
        return [(name, column)]
    lengths = compute.unique(compute.list_value_length(column)).drop_null().to_pylist()
    if len(lengths) != 1:
        raise InputError(f"In {file}, {name} holds lists of different lengths. Leave it out.")
    return [
        (f"{name} {index + 1}", compute.list_element(column, index)) for index in range(lengths[0])
    ]
