"""A file's cells, whatever its format, before they are understood."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from centroidal.tables.columns import Stored
from centroidal.tables.grid import Grid

if TYPE_CHECKING:
    from centroidal.tables.formats.frames import TypedColumns
    from centroidal.tables.formats.sheets import SheetColumn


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
    sheet_columns: "tuple[SheetColumn, ...]" = ()
    frame: "TypedColumns | None" = None
    notes: tuple[str, ...] = ()

    def stored(self, position: int, body: Grid) -> Stored | None:
        """The typed values of a column in the rows of `body`, unless it is all text."""
        if self.frame:
            return self.frame.stored(position)
        return self.sheet_columns[position].stored(body) if self.sheet_columns else None
