"""A file's cells, whatever its format, before they are understood."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from centroidal.tables.grid import Grid

if TYPE_CHECKING:
    from centroidal.tables.formats.frames import Frame


@dataclass(frozen=True)
class Source:
    grid: Grid  # beside a `frame`, its rows have no cells
    # Text files have these three.
    encoding: str | None = None
    separator: str | None = None
    has_mark: bool = False  # of byte order
    # In a workbook's grid, text is quoted, and numbers and dates are not.
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    fractional: frozenset[int] = frozenset()  # columns whose stored numbers have a decimal point
    durations: frozenset[int] = frozenset()
    frame: "Frame | None" = None
    notes: tuple[str, ...] = ()
