"""What calamine does not tell of XLSX: its padded numbers, and what reading it will cost."""

import re
from collections import Counter
from posixpath import join, normpath
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from centroidal.tables.limits import MAX_REPEATED_BYTES, check_limit

_LEAST_CELL_BYTES = 20  # of <c t="s"><v>0</v></c>


class XlsxParts:
    """Other kinds of workbook lack these parts, and so have nothing to tell."""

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
            check_limit(
                name,
                repeated,
                MAX_REPEATED_BYTES,
                "bytes of repeated text",
                "Leave out or shorten its long cells.",
            )

    def has_merges(self, sheet: str) -> bool:
        """To find that there are none, calamine would parse the sheet a second time."""
        part = self._sheets.get(sheet, "")
        if part not in self._package.namelist():
            return "content.xml" not in self._package.namelist()  # it cannot tell those of ODS
        with self._package.open(part) as stream:
            end = b""
            while block := stream.read(1 << 20):
                if b"mergeCell" in end + block:
                    return True
                end = block[-8:]
        return False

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
                column = sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])) - 1
                columns[column] = digits[number]
        return columns
