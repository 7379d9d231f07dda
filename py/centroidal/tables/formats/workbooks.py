"""XLSX, XLS and ODS workbooks. A sheet becomes a grid in which only text is quoted."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from itertools import islice
from typing import Any
from xml.etree.ElementTree import ParseError

import python_calamine as calamine

from centroidal.support.errors import InputError, Note
from centroidal.tables.columns import spell_duration
from centroidal.tables.formats.xlsx_parts import XlsxParts
from centroidal.tables.grid import quoted, split_text
from centroidal.tables.limits import MAX_BYTES, MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, check_limit
from centroidal.tables.options import SEPARATORS
from centroidal.tables.source import Source
from centroidal.tables.table import NameIndex
from centroidal.work import Progress, Work

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds a protected XLSX
_PLAIN = {str, float, int, date, datetime}
_BLOCK_CELLS = 100_000
_REMEDY = "Save the sheet as CSV."


def read_workbook(name: str, raw: memoryview, chosen: str | None) -> Work[Source]:
    yield Progress("Opening the workbook")
    try:
        stream, parts = io.BytesIO(raw), None
        if bytes(raw[:2]) != b"PK" and re.search(re.escape(_ENCRYPTED), raw):
            raise calamine.PasswordError
        if bytes(raw[:2]) == b"PK":
            package = zipfile.ZipFile(stream)
            size = sum(member.file_size for member in package.infolist())
            check_limit(name, size, MAX_UNPACKED_BYTES, "bytes when unpacked", _REMEDY)
            parts = XlsxParts(package)
            stream.seek(0)
        book = calamine.load_workbook(stream)
        knows_merges = not parts or "content.xml" not in package.namelist()  # as it cannot in ODS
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
            return book.get_sheet_by_name(title, load_merged_cells=knows_merges)

        sheet = load(_named(name, names, chosen)) if chosen else _main_sheet(load, visible or names)
        padded = parts.padded_columns(sheet.name) if parts else {}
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
    merges = sheet.merged_cell_ranges if knows_merges else []
    text, fractional, durations = yield from _as_text(name, sheet, merges, padded)
    notes = (
        (Note(f"Read the sheet {sheet.name}, not {others}.", "sheet"),)
        if others and not chosen
        else ()
    )
    grid = split_text(text, SEPARATORS["tab"])
    return Source(
        grid,
        sheets=tuple(names),
        sheet=sheet.name,
        fractional=fractional,
        durations=durations,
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


def _unmerged(sheet: Any, merges: Sequence[Any]) -> Iterator[list[Any]]:
    """Rows from the sheet's first, and columns from the first that is used.

    A merged cell holds for all its rows.
    """
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in merges:
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            starting.setdefault(top, []).append((left - sheet.start[1], bottom))
    held: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows(preserve_errors=True)):
        if starting:
            held |= {column: (row[column], bottom) for column, bottom in starting.get(number, ())}
            for column, (cell, bottom) in held.items():
                row[column] = cell if number <= bottom else row[column]
        yield row


def _as_text(
    name: str, sheet: Any, merges: Sequence[Any], padded: dict[int, int]
) -> Work[tuple[bytearray, frozenset[int], frozenset[int]]]:
    """The text, the columns that have fractions, and those that have durations."""
    text, fractional, durations, done = bytearray(), set(), set(), 0
    rows = _unmerged(sheet, merges)
    while block := list(islice(rows, _BLOCK_CELLS // sheet.width + 1)):
        columns = []
        for position, cells in enumerate(zip(*block, strict=True)):
            kinds, digits = set(map(type, cells)), padded.get(position + sheet.start[1])
            if kinds == {float} and not digits:
                numbers = ("%r\n" * len(cells) % cells).replace(".0\n", "\n")
                columns.append(numbers.split())
                fractional |= {position} if "." in numbers else set()
                continue
            spell = partial(_with_zeros, digits) if digits else _spelled
            # Equal cells are spelled alike, unless they are TRUE and 1.
            spelled = {cell: spell(cell) for cell in set(cells)} if kinds <= _PLAIN else None
            columns.append(list(map(spelled.__getitem__ if spelled else spell, cells)))
            if position not in fractional and any(
                type(cell) is float and cell % 1 for cell in spelled or cells
            ):
                fractional.add(position)
            if timedelta in kinds:
                durations.add(position)
        text += ("\n".join(map("\t".join, zip(*columns, strict=True))) + "\n").encode(
            errors="replace"
        )
        check_limit(name, len(text), MAX_BYTES, "bytes or more as text", _REMEDY)
        done += len(block)
        yield Progress("Reading the sheet", min(done / sheet.height, 1))
    return text, frozenset(fractional), frozenset(durations)


def _with_zeros(digits: int, cell: Any) -> str:
    is_whole = type(cell) in (int, float) and cell >= 0 and not cell % 1
    return quoted(f"{cell:0{digits}.0f}") if is_whole else _spelled(cell)


def _spelled(cell: Any) -> str:
    match cell:
        case float():
            return repr(cell).removesuffix(".0")
        case str():
            return cell and quoted(cell)
        case bool():
            return "TRUE" if cell else "FALSE"
        case timedelta():
            return spell_duration(cell.total_seconds())
        case calamine.CellError():
            return quoted(cell.value)
    return str(cell)
