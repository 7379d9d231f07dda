"""What calamine does not tell of XLSX: merges, padded numbers, and the cost of reading it."""

import re
from collections import Counter
from posixpath import join, normpath
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from centroidal.tables.limits import MAX_REPEATED_BYTES, check_repeats

_LEAST_CELL_BYTES = 20  # of <c t="s"><v>0</v></c>
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})""")


class XlsxParts:
    def __init__(self, package: ZipFile) -> None:
        self._package = package
        links = self._xml("xl/_rels/workbook.xml.rels")
        targets = {
            link.get("Id"): normpath(join("/xl", link.get("Target", "")))[1:] for link in links
        }
        self._sheets = {
            sheet.get("name"): targets.get(value, "")
            for sheet in self._xml("xl/workbook.xml").iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        self._lengths = [*map(len, self._read("xl/sharedStrings.xml").split(b"si>")[1::2])]

    def _read(self, part: str) -> bytes:
        return self._package.read(part) if part in self._package.namelist() else b""

    def _xml(self, part: str) -> Element:
        return fromstring(self._read(part) or b"<none/>")

    def check_repeats(self, name: str, sheet: str) -> None:
        """calamine copies a shared text for each cell that uses it."""
        part = self._sheets.get(sheet, "")
        size = self._package.getinfo(part).file_size if part in self._package.namelist() else 0
        if max(self._lengths, default=0) * size // _LEAST_CELL_BYTES > MAX_REPEATED_BYTES:
            uses = Counter(re.findall(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d{1,9})', self._read(part)))
            repeated = sum(
                (count - 1) * sum(self._lengths[int(index) : int(index) + 1])
                for index, count in uses.items()
            )
            check_repeats(name, repeated)

    def merges(self, sheet: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """The corners of each merged cell. calamine would parse the whole sheet again for them."""
        cells = self._read(self._sheets.get(sheet, ""))
        ranges = _MERGE.findall(cells, max(cells.rfind(b"sheetData"), 0))
        return [
            ((int(top) - 1, _column(left)), (int(bottom) - 1, _column(right)))
            for left, top, right, bottom in ranges
        ]

    def padded_columns(self, sheet: str) -> dict[int, int]:
        """For each column whose numbers are shown with leading zeros, the digits shown."""
        styles = self._xml("xl/styles.xml")
        digits = {
            each.get("numFmtId"): len(code)
            for each in styles.iterfind("{*}numFmts/{*}numFmt")
            if re.fullmatch("00+", code := each.get("formatCode", ""))
        }
        formats = [style.get("numFmtId") for style in styles.iterfind("{*}cellXfs/{*}xf")]
        cells, columns = self._read(self._sheets.get(sheet, "")) if digits else b"", {}
        for style, number in enumerate(formats):
            pattern = rb'c r="([A-Z]{1,3})\d+" s="%d"(?: t="n")?>' % style
            for letters in set(re.findall(pattern, cells)) if number in digits else ():
                columns[_column(letters)] = digits[number]
        return columns


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])) - 1
