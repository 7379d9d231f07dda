"""A table inside a JSON document: its cells as text, and no other part of its file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from centroidal.tables.grid import grid_of, protected
from centroidal.tables.options import SEPARATORS, ReadOptions
from centroidal.tables.read import understand
from centroidal.tables.source import Source
from centroidal.tables.structure.layout import Layout
from centroidal.tables.table import Table
from centroidal.work import Work


def table_record(table: Table) -> dict[str, Any]:
    return {
        "header": [column.name for column in table.columns],
        "cells": [table.texts(column) for column in table.columns],
        "lines": table.lines_of(np.arange(table.n_rows)).tolist(),
        "separator": table.source and table.source.separator,
        "decimal_commas": [one.name for one in table.columns if one.spelling.decimal == "comma"],
    }


def stored_table(name: str, record: Mapping[str, Any]) -> Work[Table]:
    header = [str(text) for text in record["header"]]
    body = grid_of(
        [
            [protected(text) for text in cells]
            for _, cells in zip(header, record["cells"], strict=True)
        ]
    )
    lines = np.array(record.get("lines") or np.arange(1, len(body) + 1), np.int32)
    body = replace(body, numbers=lines.reshape(len(body)))
    separator = record.get("separator") if record.get("separator") in SEPARATORS else None
    reading = ReadOptions(decimal=tuple(f"{own}=comma" for own in record.get("decimal_commas", ())))
    layout = Layout(header, 1, len(header), body, body.take(slice(0)), [], None)
    return understand(name, Source(body, "utf-8", separator), reading, layout)
