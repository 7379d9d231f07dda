"""Reads a text file of any size as a series of tables, in bounded memory."""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from centroidal.kernels.cells import PADDING
from centroidal.tables.delimited import as_utf8, find_encoding, find_separator, split_delimited
from centroidal.tables.grid import Grid
from centroidal.tables.interpret import read_columns
from centroidal.tables.layout import data_rows, split_footer, without_empty_rows
from centroidal.tables.limits import MAX_BYTES, check_limit
from centroidal.tables.read import opened, read_table, understand
from centroidal.tables.reading import AUTOMATIC, Reading
from centroidal.tables.source import Source
from centroidal.tables.table import Table
from centroidal.work import finish


def read_chunks(
    path: Path, reading: Reading = AUTOMATIC, chunk_bytes: int = 1 << 24
) -> Iterator[Table]:
    """Every chunk has the columns and roles of the first, but its own levels and warnings."""
    with opened(path) as stream:
        is_text = path.suffix.lower() in ("", ".csv", ".tsv", ".txt", ".dat", ".tab")
        is_small = not stream.seekable() or stream.seek(chunk_bytes) >= path.stat().st_size
    if is_small or not is_text:
        yield finish(read_table(path, reading))
        return
    sources = _sources(path, reading, chunk_bytes)
    first = finish(understand(path.name, next(sources), reading))
    yield first
    assert first.layout and first.habits
    layout, habits = first.layout, first.habits
    requests = tuple(
        replace(
            first.requests[column.position],
            role=column.role,
            usual=replace(column.spelling, missing=column.spelling.missing or ()),
        )
        for column in first.columns
    )
    template = replace(first, columns=(), requests=requests)
    del first
    for source in sources:
        notes: list[str] = []
        body, footer = split_footer(
            without_empty_rows(source.grid), layout.width, layout.top, notes
        )
        body = data_rows(path.name, body, layout.header, layout.width, notes)
        if len(body):
            columns = tuple(finish(read_columns(body, requests, habits)))
            own = replace(layout, body=body, footer=footer)
            yield replace(
                template,
                n_rows=len(body),
                columns=columns,
                notes=tuple(notes),
                source=source,
                layout=own,
            )


def _sources(path: Path, reading: Reading, chunk_bytes: int) -> Iterator[Source]:
    """Grids of whole rows: the last row of each block may be cut, so it opens the next."""
    with opened(path) as stream:
        block = bytearray(stream.read(chunk_bytes))
        # Whole lines, and an even count of bytes for UTF-16.
        cut = (
            block.rfind(b"\n")
            if not block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            else len(block) & ~1
        )
        encoding = find_encoding(path.name, block[:cut], reading.encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
        rest, separator, n_rows = bytearray(), reading.separator, 0
        while block:
            text = rest + as_utf8(
                path.name,
                block,
                None if block.isascii() and encoding == "utf-8" else encoding,
                decoder,
            )
            check_limit(
                f"Row {n_rows + 1} of {path.name}",
                len(text),
                MAX_BYTES,
                "bytes or more",
                "Close its quotes.",
            )
            block = bytearray(stream.read(chunk_bytes))
            separator = separator or find_separator(text)
            grid = split_delimited(text, separator, is_whole=not block)
            if block:
                rest, grid = _without_last_row(grid)
            if len(grid):
                yield Source(grid.renumbered(n_rows), encoding, separator)
            n_rows += len(grid)


def _without_last_row(grid: Grid) -> tuple[bytearray, Grid]:
    data, starts, firsts, _ = grid.cells
    return bytearray(data[starts[firsts[-1]] : -PADDING].data), grid.take(slice(0, -1))
