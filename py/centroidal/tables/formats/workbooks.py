"""XLSX, XLS and ODS workbooks: which sheet is read, and why one cannot be."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import Any
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from centroidal.support.errors import InputError, Note, check_limit
from centroidal.tables.formats.ods_parts import OdsParts
from centroidal.tables.formats.sheets import read_sheet
from centroidal.tables.formats.xlsx_parts import XlsxParts
from centroidal.tables.limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS
from centroidal.tables.source import Source
from centroidal.tables.table import NameIndex
from centroidal.work import Progress, Work

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a protected XLSX
_REMEDY = "Save the sheet as CSV."


def read_workbook(name: str, raw: memoryview, chosen: str | None) -> Work[Source]:
    yield Progress("Opening the workbook")
    try:
        stream, parts, ods = io.BytesIO(raw), None, None
        if bytes(raw[:2]) != b"PK" and re.search(re.escape(_ENCRYPTED), raw):
            raise calamine.PasswordError
        if bytes(raw[:2]) == b"PK":
            package = zipfile.ZipFile(stream)
            size = sum(member.file_size for member in package.infolist())
            check_limit(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked", _REMEDY)
            if "xl/workbook.xml" in package.namelist():
                parts = XlsxParts(package)
            elif "content.xml" in package.namelist():
                ods = OdsParts(package)
                ods.check_repeats(name)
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

        def load(title: str) -> Any:
            if parts:
                parts.check_repeats(name, title)
            return book.get_sheet_by_name(title, load_merged_cells=not (parts or ods))

        sheet = load(_named(name, names, chosen)) if chosen else _main_sheet(load, visible or names)
        padded = parts.padded_columns(sheet.name) if parts else {}
        if known := ods or parts:
            merges = known.merges(sheet.name)
        else:
            merges = sheet.merged_cell_ranges or []
    except calamine.PasswordError:
        raise InputError(f"{name} has a password. Save a copy without one.") from None
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        NotImplementedError,
        UnicodeError,
        ParseError,
        zlib.error,
        EOFError,
        OSError,
    ) as error:
        raise InputError(
            f"{name} is not a workbook that can be read ({error}). {_REMEDY}"
        ) from None
    check_limit(name, sheet.height * sheet.width, MAX_WORKBOOK_CELLS, "cells", _REMEDY)
    others = ", ".join(each for each in visible if each != sheet.name)
    if not sheet.height:
        remedy = f"Choose another: {others}." if others else "Save it again."
        raise InputError(f"The sheet {sheet.name} of {name} is empty. {remedy}", "sheet")
    grid, columns = yield from read_sheet(name, sheet, merges, padded)
    notes = (
        (Note(f"Read the sheet {sheet.name}, not {others}.", "sheet"),)
        if others and not chosen
        else ()
    )
    return Source(
        grid,
        sheets=tuple(names),
        sheet=sheet.name,
        sheet_columns=columns,
        notes=notes,
    )


def _named(file: str, names: list[str], chosen: str) -> str:
    index = NameIndex(names).find(chosen)
    if index is None and chosen in map(str, range(1, len(names) + 1)):
        index = int(chosen) - 1
    if index is None:
        raise InputError(f"{file} has no sheet {chosen!r}. Its sheets are {', '.join(names)}.")
    return names[index]


def _main_sheet(load: Callable[[str], Any], names: list[str]) -> Any:
    """The first that is not dwarfed by another, as notes and summaries are by the data."""
    seen = []
    for name in names:
        seen.append(sheet := load(name))
        if sheet.height * sheet.width > 5000:
            break
    largest = max(each.height * each.width for each in seen)
    tables = [each for each in seen if 4 * each.height * each.width >= largest]
    return next((each for each in tables if each.width > 1 and each.height > 2), tables[0])
