"""Reads a file of any supported format into a table."""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from centroidal.errors import InputError
from centroidal.tables.columns import Request
from centroidal.tables.delimited import as_utf8, find_encoding, find_separator, split_delimited
from centroidal.tables.doubts import Habits
from centroidal.tables.interpret import read_columns
from centroidal.tables.layout import Layout, column_names, find_layout
from centroidal.tables.limits import MAX_BYTES, check_limit
from centroidal.tables.reading import (
    AUTOMATIC,
    DATE_ORDERS,
    DECIMALS,
    ROLES,
    Reading,
    Role,
    Spelling,
)
from centroidal.tables.source import Source
from centroidal.tables.table import Table, find_name, no_such_column
from centroidal.work import Progress, Work

_BLOCK_BYTES = 1 << 22
_OTHER_FORMATS = {
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "a compressed archive",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|table|\?xml)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:': "JSON",
}


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as stream:
            yield stream
    except OSError as error:
        raise InputError(
            f"{path} cannot be read ({error.strerror or error}). Check the name."
        ) from None


def read_table(path: Path, reading: Reading = AUTOMATIC) -> Work[Table]:
    """The format is told by the file's first bytes, whatever its name says."""
    raw = yield from _read_bytes(path)
    if raw.startswith(b"\x93NUMPY") or path.suffix.lower() == ".fvecs":
        from centroidal.tables.arrays import read_array

        return read_array(path.name, raw)
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from centroidal.tables.workbooks import read_workbook

        source = yield from read_workbook(path.name, raw, reading.sheet)
    elif raw.startswith(b"PAR1"):
        from centroidal.tables.parquet import read_parquet

        source = read_parquet(path.name, raw)
    else:
        source = text_source(path.name, raw, reading)
    del raw
    return (yield from understand(path.name, source, reading))


def _read_bytes(path: Path) -> Work[bytearray]:
    with opened(path) as stream:
        remedy = "Split it, or stream it from Python."
        check_limit(path.name, size := path.stat().st_size, MAX_BYTES, "bytes", remedy)
        # Shrinking keeps the room, so that padding the text later does not move it.
        raw, done = bytearray(size + 64), 0
        while done < size and (
            count := stream.readinto(memoryview(raw)[done : min(done + _BLOCK_BYTES, size)])
        ):  # type: ignore[attr-defined]
            done += count
            yield Progress("Reading the file", done / size)
        del raw[done:]
        while block := stream.read(_BLOCK_BYTES):  # a pipe has no size
            raw += block
            check_limit(path.name, len(raw), MAX_BYTES, "bytes or more", remedy)
    return raw


def text_source(name: str, raw: bytearray, reading: Reading) -> Source:
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, raw[:400]):
            raise InputError(f"{name} is {kind}, not a table. Give a CSV file or a workbook.")
    encoding = find_encoding(name, raw, reading.encoding)
    has_mark = raw.startswith(codecs.BOM_UTF8)
    # UTF-8 that was found has been checked already, and is used as it is.
    text = as_utf8(name, raw, None if encoding == "utf-8" and not reading.encoding else encoding)
    separator = reading.separator or find_separator(text)
    return Source(split_delimited(text, separator), encoding, separator, has_mark)


def understand(name: str, source: Source, reading: Reading) -> Work[Table]:
    header_row = source.header_row if reading.header_row is None else reading.header_row
    layout = find_layout(name, source.grid, header_row)
    requests, habits = _requests(name, source, layout, reading), Habits(source.separator)
    columns = yield from read_columns(layout.body, requests, habits)
    kept = tuple(
        column
        for column, request in zip(columns, requests, strict=True)
        if request.is_named or column.n_missing < len(layout.body)
    )
    notes = (*source.notes, *layout.notes)
    return Table(name, len(layout.body), kept, notes, None, source, layout, requests, habits)


def _requests(name: str, source: Source, layout: Layout, reading: Reading) -> tuple[Request, ...]:
    names = column_names(layout.header, layout.width)
    roles = by_column(name, names, "roles", reading.roles, ROLES)
    decimals = by_column(name, names, "decimal", reading.decimal, tuple(DECIMALS))
    orders = by_column(name, names, "date-order", reading.date_order, DATE_ORDERS)
    missing = by_column(name, names, "missing", reading.missing)
    return tuple(
        Request(
            column,
            position,
            is_named=bool(layout.header and layout.header[position]),
            role=cast(Role, roles[position][-1]) if roles[position] else None,
            stated=Spelling(
                decimals[position][-1] if decimals[position] else None,
                orders[position][-1] if orders[position] else None,
                tuple(mark for mark in missing[position] if mark != "none")
                if missing[position]
                else None,
            ),
            has_points=position in source.fractional,
        )
        for position, column in enumerate(names)
    )


def by_column(
    table: str, names: list[str], option: str, items: Sequence[str], allowed: Sequence[str] = ()
) -> list[list[str]]:
    """Each column's values among `COLUMN=VALUE` items, or else those given for all columns."""
    general: list[str] = []
    own: list[list[str]] = [[] for _ in names]
    for item in items:
        name, has_name, value = (part.strip() for part in item.rpartition("="))
        value = value.lower() if allowed else value
        if allowed and value not in allowed:
            raise InputError(
                f"--{option} has {item!r}, but takes {', '.join(allowed)}. "
                "Put COLUMN= before it for one column."
            )
        index = find_name(name, names) if has_name else None
        if has_name and index is None:
            raise no_such_column(table, name, names)
        (general if index is None else own[index]).append(value)
    return [values or general for values in own]
