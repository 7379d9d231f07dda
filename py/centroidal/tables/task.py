"""The table that a view works on: read it, keep it, and describe it for the preview."""

from pathlib import Path
from typing import Any

from centroidal.support.options import Option, among
from centroidal.support.tasks import State, task
from centroidal.tables.options import READ_OPTIONS, ReadOptions
from centroidal.tables.read import read_table, understand
from centroidal.tables.samples import TableSample, is_streamable, read_or_sample
from centroidal.tables.table import Table
from centroidal.work import Work

PREVIEW_ROWS = 6
_PREVIEW_CHARACTERS = 80


@task(
    Option("file", "file", required=True),
    Option("may_sample", "flag", False, "A file too large for memory gives a sample."),
    *READ_OPTIONS,
)
def load(file: Path, may_sample: bool, state: State, **options: Any) -> Work[dict[str, Any]]:
    """Leaves the table in `state["table"]`. The page's files never change under their paths."""
    reading = among(ReadOptions, options)
    cell_options = file, reading.sheet, reading.encoding, reading.separator
    last = state.get("table")
    if may_sample and is_streamable(file):
        table = yield from read_or_sample(file, reading)
    elif last and last.source and state.get("cell_options") == cell_options:
        table = yield from understand(last.name, last.source, reading)
    else:
        table = yield from read_table(file, reading)
    state["table"], state["cell_options"] = table, cell_options
    return preview(table)


def preview(table: Table) -> dict[str, Any]:
    source, rows = table.source, slice(0, PREVIEW_ROWS)
    return {
        "name": table.name,
        "n_rows": table.n_whole if isinstance(table, TableSample) else table.n_rows,
        "is_array": table.array is not None,
        "encoding": source and source.encoding,
        "separator": source and source.separator,
        "sheets": source.sheets if source else (),
        "sheet": source and source.sheet,
        "header_row": table.layout and table.layout.header_row,
        "columns": [
            {
                "name": column.name,
                "role": column.role,
                "reason": column.reason,
                "unit": column.unit,
                "n_missing": column.n_missing,
                "scale": [step.label for step in column.spelling.scale or ()],
                "n_levels": len(column.levels),
                "cells": [text[:_PREVIEW_CHARACTERS] for text in table.texts(column, rows)],
            }
            for column in table.columns
        ],
        "notes": [*table.notes, *(note for column in table.columns for note in column.notes)],
        "ambiguities": table.ambiguities,
    }
