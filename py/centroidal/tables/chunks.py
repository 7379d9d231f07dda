"""Reads a text file of any size as a series of tables, in bounded memory."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from centroidal.support.errors import check_limit
from centroidal.support.files import opened
from centroidal.tables.formats.delimited import find_separator, split_delimited, without_mark
from centroidal.tables.formats.encodings import encoding_notes, find_encoding, recoder
from centroidal.tables.grid import Grid, padded
from centroidal.tables.inference.interpret import read_columns
from centroidal.tables.kernels.cells import PADDING
from centroidal.tables.limits import MAX_BYTES
from centroidal.tables.options import AUTOMATIC, ReadOptions
from centroidal.tables.read import read_table, understand
from centroidal.tables.source import Source
from centroidal.tables.structure.layout import data_rows, with_blank_cells, without_empty_rows
from centroidal.tables.structure.totals import set_aside
from centroidal.tables.table import Table
from centroidal.work import finish

_ENCODING_BYTES = 1 << 24
TEXT_SUFFIXES = ("", ".csv", ".tsv", ".txt", ".dat", ".tab")


def read_chunks(
    path: Path, reading: ReadOptions = AUTOMATIC, chunk_bytes: int = 1 << 24
) -> Iterator[Table]:
    """Every chunk has the first one's columns and roles (but for constants), and its own levels."""
    with opened(path) as stream:
        is_text = path.suffix.lower() in TEXT_SUFFIXES
        is_small = not stream.seekable() or stream.seek(chunk_bytes) >= path.stat().st_size
    if is_small or not is_text:
        yield finish(read_table(path, reading))
        return
    sources = _sources(path, reading, chunk_bytes)
    first = finish(understand(path.name, next(sources)[0], reading))
    yield first
    assert first.layout and first.layout.top and first.habits
    layout, top, habits = first.layout, first.layout.top, first.habits
    requests = tuple(
        replace(
            first.requests[column.position],
            role=None if column.role == "constant" else column.role,
            usual=replace(column.spelling, missing=column.spelling.missing or ()),
        )
        for column in first.columns
    )
    template = replace(first, columns=(), requests=requests)
    del first
    for source, is_last in sources:
        notes, filled = list(source.notes), without_empty_rows(source.grid)
        body, aside = filled, filled.take(slice(0))
        if is_last:
            body, aside = set_aside(filled, layout.width, top, notes)
        if layout.width == 1:
            body = with_blank_cells(source.grid, body, 0)
        body = data_rows(path.name, body, layout.header, layout.width, notes)
        if len(body):
            columns = tuple(finish(read_columns(body, requests, habits)))
            own = replace(layout, body=body, aside=aside)
            yield replace(
                template,
                n_rows=len(body),
                columns=columns,
                notes=tuple(notes),
                source=source,
                layout=own,
            )


def _sources(path: Path, reading: ReadOptions, chunk_bytes: int) -> Iterator[tuple[Source, bool]]:
    """Grids of whole rows, and which is the last. A block's last row may be cut, and so waits."""
    with opened(path) as stream:
        block = stream.read(max(chunk_bytes, _ENCODING_BYTES))
        encoding = find_encoding(path.name, np.frombuffer(block, np.uint8), reading.encoding)
        recode, has_mark = recoder(path.name, encoding), block.startswith(codecs.BOM_UTF8)
        notes = encoding_notes(encoding, reading.encoding)
        stream.seek(0)
        block, rest, separator, n_rows = stream.read(chunk_bytes), b"", reading.separator, 0
        while block:
            is_ready = encoding == "utf-8" and block.isascii()
            data = without_mark(padded(rest + (block if is_ready else recode(memoryview(block)))))
            place = f"Row {n_rows + 1} of {path.name}"
            check_limit(place, len(data), MAX_BYTES, "bytes or more", "Close its quotes.")
            block = stream.read(chunk_bytes)
            separator = separator or find_separator(data[:-PADDING])
            grid, faults = split_delimited(data, separator, is_whole=not block)
            if block:
                rest, grid = _without_last_row(grid)
            if len(grid):
                place = f"Counting from row {n_rows + 1}: " * bool(n_rows)
                own = (*notes, *(place + fault for fault in faults))
                source = Source(grid.renumbered(n_rows), encoding, separator, has_mark, notes=own)
                yield source, not block
            n_rows += len(grid)


def _without_last_row(grid: Grid) -> tuple[bytes, Grid]:
    data, starts, firsts, _ = grid.cells
    return data[starts[firsts[-1]] : -PADDING].tobytes(), grid.take(slice(0, -1))
