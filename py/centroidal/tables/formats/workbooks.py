"""XLSX, XLS and ODS workbooks. A sheet becomes a grid in which only text is quoted."""

import io
import zipfile
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import islice
from typing import Any

import python_calamine as calamine

from centroidal.support.errors import InputError, Note
from centroidal.tables.grid import quoted, split_text
from centroidal.tables.limits import MAX_BYTES, MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, check_limit
from centroidal.tables.options import SEPARATORS
from centroidal.tables.source import Source
from centroidal.tables.table import find_name
from centroidal.work import Progress, Work

_BLOCK_CELLS = 100_000
_REMEDY = "Save the sheet as CSV."


def read_workbook(name: str, raw: memoryview, chosen: str | None) -> Work[Source]:
    yield Progress("Opening the workbook")
    try:
        stream = io.BytesIO(raw)
        if bytes(raw[:2]) == b"PK":
            size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
            check_limit(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked", _REMEDY)
            stream.seek(0)
        book = calamine.load_workbook(stream)
        sheets = [
            each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        names = [each.name for each in sheets]
        visible = [
            each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible
        ]
        if not names:
            raise InputError(f"{name} has no sheet of cells. Choose another file.")
        sheet = (
            _sheet(book, _named(name, names, chosen))
            if chosen
            else _main_sheet(book, visible or names)
        )
    except calamine.PasswordError:
        raise InputError(f"{name} has a password. Save a copy without one.") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        NotImplementedError,
        UnicodeError,
        OSError,
    ) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). {_REMEDY}"
        ) from None
    check_limit(name, sheet.height * sheet.width, MAX_WORKBOOK_CELLS, "cells", _REMEDY)
    text, fractional = yield from _as_text(name, sheet)
    others = ", ".join(each for each in visible if each != sheet.name)
    notes = (
        (Note(f"Read the sheet {sheet.name}, not {others}.", "sheet"),)
        if others and not chosen
        else ()
    )
    grid = split_text(text, SEPARATORS["tab"])
    return Source(grid, sheets=tuple(names), sheet=sheet.name, fractional=fractional, notes=notes)


def _named(file: str, names: list[str], chosen: str) -> str:
    index = find_name(chosen, names)
    if index is None and chosen in map(str, range(1, len(names) + 1)):
        index = int(chosen) - 1
    if index is None:
        raise InputError(f"{file} has no sheet {chosen!r}. Its sheets are {', '.join(names)}.")
    return names[index]


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _main_sheet(book: Any, names: list[str]) -> Any:
    """The first that is not dwarfed by another, as notes and summaries are by the data."""
    seen = []
    for name in names:
        seen.append(sheet := _sheet(book, name))
        if sheet.height * sheet.width > 5000:
            break
    largest = max(each.height * each.width for each in seen)
    tables = [each for each in seen if 4 * each.height * each.width >= largest]
    return next((each for each in tables if each.width > 1 and each.height > 2), tables[0])


def _as_text(name: str, sheet: Any) -> Work[tuple[bytearray, frozenset[int]]]:
    text, fractional, done = bytearray(), set(), 0
    # Rows come from the sheet's first, and columns from the first that is used.
    rows = sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())
    while block := list(islice(rows, _BLOCK_CELLS // max(sheet.width, 1) + 1)):
        columns = []
        for position, cells in enumerate(zip(*block, strict=True)):
            spelled = {cell: _spelled(cell) for cell in set(cells)} if _is_uniform(cells) else None
            columns.append(list(map(spelled.__getitem__ if spelled else _spelled, cells)))
            if position not in fractional and any(
                type(cell) is float and cell % 1 for cell in spelled or cells
            ):
                fractional.add(position)
        text += ("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n").encode(
            errors="replace"
        )
        check_limit(name, len(text), MAX_BYTES, "bytes or more as text", _REMEDY)
        done += len(block)
        yield Progress("Reading the sheet", min(done / sheet.height, 1))
    return text, frozenset(fractional)


def _is_uniform(cells: Sequence[Any]) -> bool:
    """Whether equal cells are spelled alike, which TRUE and 1 are not."""
    return set(map(type, cells)) <= {str, float, int, datetime}


def _spelled(cell: Any) -> str:
    match cell:
        case float():
            return repr(cell).removesuffix(".0")
        case str():
            return cell and quoted(cell)
        case bool():
            return "TRUE" if cell else "FALSE"
        case timedelta():
            return repr(cell / timedelta(days=1))
        case calamine.CellError():
            return quoted(cell.value)
    return str(cell)
