"""A file's cells, whatever its format, before they are understood."""

from dataclasses import dataclass

from centroidal.tables.grid import Grid


@dataclass(frozen=True)
class Source:
    grid: Grid
    # Text files have these three.
    encoding: str | None = None
    separator: str | None = None
    has_mark: bool = False  # of byte order
    # In other files, text is quoted, and numbers and dates are not.
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    header_row: int | None = None  # where the format fixes it
    fractional: frozenset[int] = frozenset()  # columns whose stored numbers have a decimal point
    notes: tuple[str, ...] = ()
