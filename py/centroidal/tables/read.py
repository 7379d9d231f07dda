"""Reads a file of any supported format into a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from reprlib import repr as shortened
from typing import cast

import numpy as np

from centroidal.support.errors import InputError, check_limit
from centroidal.support.files import opened
from centroidal.tables.columns import Request, category_key
from centroidal.tables.formats.delimited import read_delimited
from centroidal.tables.grid import padded
from centroidal.tables.inference.ambiguities import Habits
from centroidal.tables.inference.interpret import read_columns
from centroidal.tables.kernels.cells import PADDING
from centroidal.tables.limits import MAX_BYTES
from centroidal.tables.options import (
    AUTOMATIC,
    DATE_ORDERS,
    DECIMALS,
    ROLES,
    ReadOptions,
    Role,
    ScaleStep,
    Spelling,
)
from centroidal.tables.source import Source
from centroidal.tables.structure.layout import Layout, column_names, find_layout
from centroidal.tables.table import NameIndex, Table, no_such_column
from centroidal.work import Progress, Work

_BLOCK_BYTES = 1 << 22
# What pandas, R and Polars call the row labels that they saved.
_INDEX = re.compile(r"|index|level_0|__index_level_0__|\.\.\.1|row\.names|column_1")


def read_table(path: Path, reading: ReadOptions = AUTOMATIC) -> Work[Table]:
    """The format is told by the file's first bytes, whatever its name says."""
    data = yield from _read_padded(path)
    raw, opening = data[:-PADDING].data, data[:8].tobytes()
    if opening.startswith(b"\x93NUMPY") or path.suffix.lower() == ".fvecs":
        from centroidal.tables.formats.arrays import read_array

        return read_array(path.name, raw)
    if opening.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from centroidal.tables.formats.workbooks import read_workbook

        source = yield from read_workbook(path.name, raw, reading.sheet)
    elif opening.startswith(b"PAR1"):
        from centroidal.tables.formats.parquet import read_parquet

        source = yield from read_parquet(path.name, raw)
    else:
        source = read_delimited(path.name, data, reading)
    del raw, data
    return (yield from understand(path.name, source, reading))


def _read_padded(path: Path) -> Work[np.ndarray]:
    remedy = "Split it, or stream it from Python."
    with opened(path) as stream:
        if not (size := path.stat().st_size):  # as for a pipe
            text = bytearray()
            while block := stream.read(_BLOCK_BYTES):
                text += block
                check_limit(path.name, len(text), MAX_BYTES, "bytes or more", remedy)
            return padded(text)
        check_limit(path.name, size, MAX_BYTES, "bytes", remedy)
        data, done = np.empty(size + PADDING, np.uint8), 0
        while count := stream.readinto(data[done:size][:_BLOCK_BYTES].data):
            done += count
            yield Progress("Reading the file", done / size)
    data[done : done + PADDING] = ord("\n")
    return data[: done + PADDING]


def understand(
    name: str, source: Source, reading: ReadOptions, layout: Layout | None = None
) -> Work[Table]:
    if source.frame:
        layout = Layout(
            source.frame.names,
            1,
            len(source.frame.names),
            source.grid,
            source.grid.take(slice(0)),
            [],
            None,
        )
    elif not layout:
        layout = find_layout(name, source.grid, reading.header_row)
    requests, habits = _requests(name, source, layout, reading), Habits(source.separator)
    columns = yield from read_columns(layout.body, requests, habits)
    kept = tuple(
        column
        for column, request in zip(columns, requests, strict=True)
        if request.is_named or column.n_missing < len(layout.body)
    )
    notes = (*source.notes, *layout.notes)
    return Table(name, len(layout.body), kept, notes, None, source, layout, requests, habits)


def _requests(
    name: str, source: Source, layout: Layout, reading: ReadOptions
) -> tuple[Request, ...]:
    names = column_names(layout.header, layout.width)
    roles = by_column(name, names, "roles", reading.roles, ROLES)
    decimals = by_column(name, names, "decimal", reading.decimal, tuple(DECIMALS))
    orders = by_column(name, names, "date_order", reading.date_order, DATE_ORDERS)
    missing = by_column(name, names, "missing", reading.missing)
    general = [item.strip() for item in reading.missing if "=" not in item]
    scales = _scales(name, names, reading.order)
    return tuple(
        Request(
            column,
            position,
            is_named=bool(layout.header and layout.header[position]),
            role=cast(Role, roles[position][-1])
            if roles[position]
            else "ordinal"
            if position in scales
            else None,
            stated=Spelling(
                decimals[position][-1] if decimals[position] else None,
                orders[position][-1] if orders[position] else None,
                tuple(
                    dict.fromkeys(mark for mark in (*missing[position], *general) if mark != "none")
                )
                if missing[position]
                else None,
                scales.get(position) if roles[position][-1:] in ([], ["ordinal"]) else None,
            ),
            is_index=position == 0 and _INDEX.fullmatch((layout.header or ["?"])[0]) is not None,
            stored=source.stored(position, layout.body),
            seeks_codes=missing[position] == general and "none" not in general,
        )
        for position, column in enumerate(names)
    )


def _scales(table: str, names: list[str], items: Sequence[str]) -> dict[int, tuple[ScaleStep, ...]]:
    """Answers, such as ">=65", may hold an equals sign too."""
    scales, named = {}, NameIndex(names)
    for item in items:
        cuts = [sign.start() for sign in re.finditer("=", item)]
        cut = next((cut for cut in cuts if named.find(item[:cut].strip()) is not None), None)
        if cut is None and cuts:
            raise no_such_column(table, item[: cuts[0]].strip(), names)
        labels = [label.strip() for label in item[(cut or 0) + 1 :].split("|")]
        if cut is None or len(set(map(category_key, labels)) - {""}) < max(len(labels), 2):
            raise InputError(
                f"order has {shortened(item)}. Name a column and each of its answers once, "
                "as in Size=small|medium|large.",
                "order",
            )
        steps = tuple(ScaleStep(label, float(rank)) for rank, label in enumerate(labels, 1))
        scales[cast(int, named.find(item[:cut].strip()))] = steps
    return scales


def by_column(
    table: str, names: list[str], option: str, items: Sequence[str], allowed: Sequence[str] = ()
) -> list[list[str]]:
    """Each column's values among `COLUMN=VALUE` items, or else those given for all columns."""
    general: list[str] = []
    named = NameIndex(names)
    own: list[list[str]] = [[] for _ in names]
    for item in items:
        name, has_name, value = (part.strip() for part in item.rpartition("="))
        value = value.lower() if allowed else value
        if allowed and value not in allowed:
            raise InputError(
                f"{option} has {item!r}, but takes {', '.join(allowed)}. "
                "Put COLUMN= before it for one column."
            )
        index = named.find(name) if has_name else None
        if has_name and index is None:
            raise no_such_column(table, name, names)
        (general if index is None else own[index]).append(value)
    return [values or general for values in own]
