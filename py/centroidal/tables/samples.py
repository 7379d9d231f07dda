"""A file too large for memory, as a sample of its rows and as a series of small tables."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from centroidal.support.blocks import split_range
from centroidal.support.errors import check_limit
from centroidal.support.files import opened
from centroidal.tables.chunks import TEXT_SUFFIXES, read_chunks
from centroidal.tables.formats.arrays import array_table
from centroidal.tables.formats.row_file import RowFile
from centroidal.tables.grid import split_text
from centroidal.tables.limits import MAX_BYTES
from centroidal.tables.options import SEPARATORS, ReadOptions
from centroidal.tables.read import read_table, understand
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

SAMPLE_BYTES, MOST_SAMPLED, FEWEST_SAMPLED = 16 << 20, 1 << 17, 1 << 11
_PLACES = 512
# The same on every machine, because a streamed fit starts from a sample and so may end elsewhere.
STREAM_BYTES = 512 << 20
CHUNK_BYTES = 8 << 20


@dataclass(frozen=True, eq=False, kw_only=True)
class TableSample(Table):
    """Rows from all over the file at `path`."""

    path: Path
    reading: ReadOptions
    n_whole: int
    lines: np.ndarray = field(repr=False)

    def lines_of(self, rows: Any) -> Any:
        return self.lines[rows]

    def read_whole(self) -> Work[Table]:
        remedy = "Only k-means of a table's rows takes larger files."
        check_limit(self.name, self.path.stat().st_size, MAX_BYTES, "bytes", remedy)
        return read_table(self.path, self.reading)


def is_large(path: Path) -> bool:
    """The file is not opened, which would use up a pipe."""
    return os.path.isfile(path) and path.stat().st_size > STREAM_BYTES


def is_array_file(path: Path) -> bool:
    with opened(path) as stream:
        return stream.read(6) == np.lib.format.MAGIC_PREFIX or path.suffix.lower() == ".fvecs"


def is_streamable(path: Path) -> bool:
    return is_large(path) and (is_array_file(path) or path.suffix.lower() in TEXT_SUFFIXES)


def table_chunks(path: Path, reading: ReadOptions) -> Iterator[Table]:
    if not is_array_file(path):
        yield from read_chunks(path, reading, CHUNK_BYTES)
        return
    file = RowFile.open(path)
    n, d = file.shape
    for span in split_range(n, min(MOST_SAMPLED, CHUNK_BYTES // (d * file.dtype.itemsize))):
        yield array_table(path.name, file.read(span), span.start)


def read_or_sample(path: Path, reading: ReadOptions) -> Work[Table]:
    """The whole table, or else a `TableSample`."""
    if not is_streamable(path):
        return (yield from read_table(path, reading))
    sampling = _sample_array(path) if is_array_file(path) else _sample_text(path, reading)
    table, n_whole, lines = yield from sampling
    return TableSample(
        **{each.name: getattr(table, each.name) for each in fields(table)},
        path=path,
        reading=reading,
        n_whole=n_whole,
        lines=lines,
    )


def _sample_array(path: Path) -> Work[tuple[Table, int, np.ndarray]]:
    file = RowFile.open(path)
    n, d = file.shape
    count = max(FEWEST_SAMPLED, min(MOST_SAMPLED, SAMPLE_BYTES // (8 * d))) // _PLACES
    yield Progress("Drawing a sample")
    points, rows = file.spread(_PLACES, count)
    return array_table(path.name, points), n, rows + 1


def _sample_text(path: Path, reading: ReadOptions) -> Work[tuple[Table, int, np.ndarray]]:
    """Roles and spellings are judged on all the drawn rows, so that they suit the whole file."""
    size, rng = path.stat().st_size, np.random.default_rng(0)
    text, lines, n_whole = bytearray(), [], 0
    for number, chunk in enumerate(table_chunks(path, reading)):
        assert chunk.layout and chunk.source
        layout, source = chunk.layout, chunk.source
        drawn = layout.body.take(np.flatnonzero(rng.random(chunk.n_rows) < SAMPLE_BYTES / size))
        text += drawn.as_written()
        lines.append(drawn.numbers)
        n_whole += chunk.n_rows
        yield Progress("Drawing a sample", min(1.0, (number + 1) * CHUNK_BYTES / size))
    body = split_text(text, SEPARATORS[source.separator or "none"])
    body = replace(body, numbers=np.concatenate(lines))
    layout = replace(layout, body=body, aside=body.take(slice(0)))
    table = yield from understand(path.name, replace(source, grid=body), reading, layout)
    return table, n_whole, body.numbers
