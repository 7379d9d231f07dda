"""Writes one sheet of values as XLSX. Text is stored as text, so none of it is a formula."""

import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import BinaryIO

import numpy as np

from centroidal.support.errors import check_limit
from centroidal.tables.columns import DAY, Column
from centroidal.tables.grid import Grid
from centroidal.tables.inference.dates import SPREADSHEET_EPOCH
from centroidal.tables.inference.numerals import is_number
from centroidal.tables.kernels.cells import AS_WRITTEN
from centroidal.tables.source import Source
from centroidal.tables.table import Table
from centroidal.tables.writing.added import Added, spelled
from centroidal.work import Progress, Work

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_BLOCK_CELLS = 1 << 16
_REMEDY = "Write CSV instead of XLSX."

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATION = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_BOLD, _DATE, _MOMENT, _TIME, _PERCENT, _DURATION = range(1, 7)  # among the styles below
_UNIT_STYLES = {"%": _PERCENT, "time": _TIME, "duration": _DURATION}


def _relations(*targets: tuple[str, str]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{number}" Type="{_RELATION}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets, 1)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
    f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
    f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>',
    "_rels/.rels": _relations(("officeDocument", "xl/workbook.xml")),
    "xl/_rels/workbook.xml.rels": _relations(
        ("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")
    ),
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
    '<sheets><sheet name="Rows" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/styles.xml": f'<styleSheet {_MAIN}><fonts count="2">'
    '<font><sz val="11"/><name val="Calibri"/></font>'
    '<font><b/><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">'
    '<fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="7">'
    + "".join(
        f'<xf numFmtId="{number}" fontId="{font}" fillId="0" borderId="0" xfId="0" '
        'applyNumberFormat="1" applyFont="1"/>'
        for number, font in ((0, 0), (0, 1), (14, 0), (22, 0), (21, 0), (10, 0), (46, 0))
    )
    + '</cellXfs><cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/>'
    "</cellStyles></styleSheet>",
}
# What XML cannot hold is written as _x001B_, and so a text that reads like that is escaped too.
_SPECIAL = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
# A spreadsheet would drop leading zeros, and all digits after the fifteenth.
_SAFE_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_STORED_NUMBER = re.compile(r"-?[0-9]{1,15}(\.[0-9]+)?(e[-+]?[0-9]+)?")


def _text_cell(text: str, style: str = "") -> str:
    if not text:
        return "<c/>"
    check_limit("A cell", len(text), _MAX_CHARACTERS, "characters", _REMEDY)
    safe = _SPECIAL.sub(lambda found: _ENTITIES.get(found[0]) or f"_x{ord(found[0]):04X}_", text)
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f'<c t="inlineStr"{style}><is><t{space}>{safe}</t></is></c>'


def _date_cell(days: float, style: int) -> str | None:
    """Spreadsheets count a 29 February 1900, and nothing before that year."""
    serial = days + SPREADSHEET_EPOCH
    return f'<c s="{style}"><v>{serial!r}</v></c>' if serial > 60 else None


def _stored_cell(text: str, has_durations: bool) -> str | None:
    """A cell that a workbook held as a number, a truth value, a date or a time."""
    if text in ("TRUE", "FALSE"):
        return f'<c t="b"><v>{int(text == "TRUE")}</v></c>'
    if _STORED_NUMBER.fullmatch(text):
        return f"<c><v>{text}</v></c>"
    if has_durations and (clock := re.fullmatch(r"(-?)(\d+):(\d\d):([\d.]+)", text)):
        days = (int(clock[2]) * 3600 + int(clock[3]) * 60 + float(clock[4])) / DAY
        return f'<c s="{_DURATION}"><v>{clock[1]}{days!r}</v></c>'
    is_time = text[2:3] == ":"
    with suppress(ValueError, TypeError):  # the latter for a time zone, which no cell can hold
        moment = datetime.fromisoformat("1970-01-01 " * is_time + text)
        days = (moment - datetime(1970, 1, 1)) / timedelta(days=1)
        if is_time:
            return f'<c s="{_TIME}"><v>{days!r}</v></c>'
        return _date_cell(days, _MOMENT if ":" in text else _DATE)
    return None


def _read_cells(column: Column, values: np.ndarray) -> list[str | None]:
    """Cells of a text file as the values that were read from them, where nothing is lost so."""
    if column.role in ("identifier", "category", "ordinal") or column.unit not in (
        "",
        *_UNIT_STYLES,
    ):
        return [None] * len(values)
    if column.role == "date" and not column.unit:
        style = _MOMENT if np.any(values % 1 > 0) else _DATE
        return [_date_cell(days, style) for days in values.tolist()]
    opening = f'<c s="{_UNIT_STYLES[column.unit]}">' if column.unit else "<c>"
    return [
        f"{opening}<v>{each!r}</v></c>" if abs(each) < 1e15 else None for each in values.tolist()
    ]


def _own_cells(
    grid: Grid, position: int, column: Column | None, rows: slice | None, source: Source | None
) -> list[str]:
    """Each distinct cell is spelled once."""
    codes, first_rows, _, places = grid.distinct(position, AS_WRITTEN)
    texts = grid.take(first_rows).texts(position)
    read: list[str | None] = [None] * len(texts)
    is_typed = bool(source and source.sheet)
    if source and is_typed:
        has_durations = source.sheet_columns[position].kind == ("number", "duration")
        are_texts = (grid.cells.data[places[first_rows]] == ord('"')).tolist()
        read = [
            None if is_text else _stored_cell(text, has_durations)
            for text, is_text in zip(texts, are_texts, strict=True)
        ]
    elif column and column.values is not None:
        read = _read_cells(column, column.values[rows][first_rows])
        # A bound such as 10+ says more than its value.
        read = [
            None if column.notes and not is_number(text) and column.role == "number" else cell
            for cell, text in zip(read, texts, strict=True)
        ]
    # Identifiers and totals are numbers too, wherever a spreadsheet keeps their digits.
    is_numeric = not is_typed and (column is None or column.values is not None)
    written = [
        cell
        or (
            f"<c><v>{text}</v></c>"
            if is_numeric and _SAFE_NUMBER.fullmatch(text)
            else _text_cell(text)
        )
        for cell, text in zip(read, texts, strict=True)
    ]
    return np.array(written, object)[codes].tolist()


def _rows(columns: Sequence[Sequence[str]]) -> bytes:
    return (
        "<row>" + "</row><row>".join(map("".join, zip(*columns, strict=True))) + "</row>"
    ).encode()


def write_xlsx(table: Table, names: list[str], extra: list[Added], stream: BinaryIO) -> Work[None]:
    layout, columns = table.layout, {column.position: column for column in table.columns}
    n_rows = 1 + table.n_rows + (len(layout.aside) if layout else 0)
    check_limit("The sheet", n_rows, _MAX_ROWS, "rows", _REMEDY)
    check_limit("The sheet", len(names), _MAX_COLUMNS, "columns", _REMEDY)

    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for name, part in _PARTS.items():
            package.writestr(name, _DECLARATION + part)
        is_huge = n_rows * len(names) > 20_000_000
        with package.open("xl/worksheets/sheet1.xml", "w", force_zip64=is_huge) as sheet:
            sheet.write(_opening(names, n_rows).encode())
            sheet.write(_rows([[_text_cell(name, f' s="{_BOLD}"')] for name in names]))
            for own, rows in table.runs(_BLOCK_CELLS // len(names) + 1):
                cells = [
                    _own_cells(own, at, columns.get(at) if rows else None, rows, table.source)
                    for at in range(len(names) - len(extra))
                    if own
                ]
                if rows:
                    cells += [spelled(each, rows, _text_cell, "<c><v>{}</v></c>") for each in extra]
                    yield Progress("Writing the workbook", rows.start / table.n_rows)
                sheet.write(_rows(cells))
            sheet.write(b"</sheetData></worksheet>")


def _opening(names: list[str], n_rows: int) -> str:
    """The sheet up to its rows: its extent, a frozen header, and columns wide enough for dates."""
    letters, number = "", len(names)
    while number:
        number, letter = divmod(number - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return (
        f'{_DECLARATION}<worksheet {_MAIN}><dimension ref="A1:{letters}{n_rows}"/>'
        '<sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        f"</sheetView></sheetViews><cols>"
        f'<col min="1" max="{len(names)}" width="16" customWidth="1"/>'
        "</cols><sheetData>"
    )
