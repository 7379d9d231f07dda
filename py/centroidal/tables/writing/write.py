"""Writes the original rows with columns added, or a new table, as CSV, TSV, XLSX or Parquet."""

import codecs
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import BinaryIO, Literal, cast, get_args

import numpy as np

from centroidal.support.errors import InputError
from centroidal.tables.columns import Column
from centroidal.tables.formats.encodings import is_legacy
from centroidal.tables.grid import Grid, grid_of, protected
from centroidal.tables.kernels.joining import join_cells
from centroidal.tables.options import SEPARATORS
from centroidal.tables.table import Table
from centroidal.tables.writing.added import Added, Coded, given_way, spelled
from centroidal.work import Progress, Work

Format = Literal["csv", "tsv", "xlsx", "parquet"]
_UNWRITTEN = "xls xlsm xlsb ods npy fvecs json gz zip"
_BLOCK_CELLS = 1 << 19


def format_of(path: PurePath) -> Format:
    suffix = path.suffix.lower()
    if suffix[1:] in _UNWRITTEN.split():
        raise InputError(
            f"{path.name} cannot be written as {suffix}. "
            "End its name in .csv, .tsv, .xlsx or .parquet."
        )
    return cast(Format, suffix[1:]) if suffix[1:] in get_args(Format) else "csv"


def own_names(table: Table, added: Sequence[str]) -> list[str]:
    if not table.layout:
        header = [column.name for column in table.columns]
    elif table.layout.header:
        header = list(table.layout.header)
    else:
        header = [request.name for request in table.requests]
    return given_way(header, added)


def write_table(
    table: Table,
    added: Mapping[str, Added],
    stream: BinaryIO,
    kind: Format = "csv",
    is_continued: bool = False,
) -> Work[None]:
    """Write every row of `table`, in order and as it was written, followed by the `added` cells.

    If it `is_continued` from an earlier chunk of text, the header is left out.
    """
    names = [*own_names(table, list(added)), *added]
    extra = list(added.values())
    if not table.layout:
        extra[:0] = [_as_added(table, column) for column in table.columns]
    if kind == "parquet":
        from centroidal.tables.writing.parquet import write_parquet

        yield from write_parquet(table, names, extra, stream)
    elif kind == "xlsx":
        from centroidal.tables.writing.xlsx import write_xlsx

        yield from write_xlsx(table, names, extra, stream)
    else:
        yield from _write_text(table, names, extra, stream, kind, is_continued)


def _as_added(table: Table, column: Column) -> Added:
    if column.codes is not None:
        return Coded(column.codes, column.levels)
    return table.texts(column) if column.values is None or column.role == "date" else column.values


def _write_text(
    table: Table,
    names: list[str],
    extra: list[Added],
    stream: BinaryIO,
    kind: Format,
    is_continued: bool,
) -> Work[None]:
    """Keeps the source's separator, line ends and decimal mark, so that it opens as that did."""
    source = table.source
    own_separator = (
        source.separator if source and source.separator in ("semicolon", "bar") else "comma"
    )
    separator = SEPARATORS["tab" if kind == "tsv" else own_separator]
    has_commas = separator != SEPARATORS["comma"] and any(
        c.spelling.decimal == "comma" for c in table.columns
    )
    data = source.grid.cells.data if source else np.zeros(0, np.uint8)
    line_end = np.frombuffer(b"\r\n" if b"\r\n" in data[:65536].tobytes() else b"\n", np.uint8)
    legacy = _legacy_encoding(table, names, extra)
    # Excel needs the mark to take a file for UTF-8, and other programs are better off without it.
    has_mark = source and (source.has_mark or (source.encoding != "utf-8" and data.max() > 127))

    def write(own: Grid, added: Grid, width: int, n_added: int) -> None:
        columns = np.concatenate([np.arange(width), ~np.arange(n_added)]).astype(np.int32)
        size = 2 * (int(own.sizes().sum()) + len(added.cells.data)) + 4 * len(own) * (
            len(columns) + 1
        )
        out = np.empty(size, np.uint8)
        text = out[: join_cells(own.cells, added.cells, columns, separator, line_end, out)].data
        stream.write(str(text, "utf-8").encode(legacy) if legacy else text)

    if not is_continued:
        stream.write(codecs.BOM_UTF8 if has_mark and not legacy else b"")
        header = grid_of([[protected(name)] for name in names])
        write(header, header, len(names), 0)
    width = len(names) - len(extra)
    for own, rows in table.runs(_BLOCK_CELLS // len(names) + 1):
        if own and not rows:
            write(own, grid_of([[""] * len(own)]), width, len(extra))
        if not rows:
            continue
        cells = [
            spelled(column, rows, protected, "{}", "," if has_commas else ".") for column in extra
        ]
        added = grid_of(cells or [[""] * (rows.stop - rows.start)])
        write(own or added, added, width, len(extra))
        yield Progress("Writing rows", rows.start / table.n_rows)


def _legacy_encoding(table: Table, names: list[str], extra: list[Added]) -> str | None:
    """The source's, if it can spell what is added. Cells so keep their bytes, even if misread."""
    encoding = table.source.encoding if table.source else None
    if not encoding or not is_legacy(encoding):
        return None
    texts = [each.levels if isinstance(each, Coded) else each for each in extra]
    try:
        for each in (names, *texts):
            if not isinstance(each, np.ndarray) or each.dtype.kind not in "iuf":
                "".join(map(str, each)).encode(encoding)
    except UnicodeError:
        return None
    return encoding
