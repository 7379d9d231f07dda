"""What calamine does not tell of ODS: its merged cells, and what reading it will cost."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from centroidal.tables.limits import check_repeats

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_SPANNING = re.compile(rb'rows-spanned="(?!1")')
# A repeated row or cell with something in it, other than empty cells.
_REPEATED_TEXT = re.compile(rb'-repeated="\d{2,}"[^<]*(?<!/)>(?:\s*<[^<]*/>)*+\s*<(?!/)')


class _Cell(NamedTuple):
    row: int
    column: int
    n_copies: int
    element: Element


class OdsParts:
    """The XML is parsed a second time only where a quick search finds cause."""

    def __init__(self, package: ZipFile) -> None:
        self._content = package.read("content.xml")

    def _cells(self, sheet: str | None) -> Iterator[_Cell]:
        """Of one sheet, or of all."""
        row, title = 0, None
        for event, element in iterparse(io.BytesIO(self._content), ("start", "end")):
            if (event, element.tag) == ("start", f"{_TABLE}table"):
                row, title = 0, element.get(f"{_TABLE}name")
            elif (event, element.tag) == ("end", f"{_TABLE}table-row"):
                column, height = 0, _count(element, "rows-repeated")
                for cell in element if sheet in (None, title) else ():
                    width = _count(cell, "columns-repeated")
                    yield _Cell(row, column, height * width, cell)
                    column += width
                row += height
                element.clear()

    def check_repeats(self, name: str) -> None:
        """calamine copies a text for each row and column that repeats it, in every sheet."""
        if _REPEATED_TEXT.search(self._content):
            cells = self._cells(None)
            check_repeats(
                name,
                sum((each.n_copies - 1) * len("".join(each.element.itertext())) for each in cells),
            )

    def merges(self, sheet: str) -> list[tuple[tuple[int, int], tuple[int, int]]]:
        """The top and the bottom of each cell that spans rows."""
        cells = self._cells(sheet) if _SPANNING.search(self._content) else ()
        return [
            ((row, column), (row + height - 1, column))
            for row, column, _, element in cells
            if (height := _count(element, "rows-spanned")) > 1
        ]


def _count(element: Element, what: str) -> int:
    text = element.get(f"{_TABLE}number-{what}", "")
    return int(text) if text.isdecimal() else 1
