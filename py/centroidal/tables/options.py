"""What a user can say about how a file is to be read. Whatever is left unsaid is worked out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from centroidal.support.options import Option

Role = Literal["number", "category", "date", "text", "identifier", "constant"]
ROLES: tuple[Role, ...] = get_args(Role)
DECIMALS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")
# UTF-8 never holds the byte 0xFF, so "none" splits nothing.
SEPARATORS = {"comma": 44, "semicolon": 59, "tab": 9, "bar": 124, "space": 32, "none": 255}

READING_OPTIONS = (
    Option("sheet", "text", help="The sheet of a workbook, by name or number."),
    Option("encoding", "text", help="The text encoding, such as utf-8 or cp1252."),
    Option("separator", "choice", help="What stands between cells.", choices=tuple(SEPARATORS)),
    Option("header_row", "integer", help="The row that names the columns; 0 for none.", low=0),
    Option("roles", "texts", (), f"COLUMN=ROLE, where a role is one of {', '.join(ROLES)}."),
    Option("decimal", "texts", (), "The decimal mark, point or comma; COLUMN=MARK for one column."),
    Option("date_order", "texts", (), "dmy, mdy or ymd; COLUMN=ORDER for one column."),
    Option("missing", "texts", (), "Values that stand for a blank, or none; COLUMN=VALUE for one."),
)


@dataclass(frozen=True)
class Reading:
    """The checked values of `READING_OPTIONS`."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    roles: tuple[str, ...] = ()
    decimal: tuple[str, ...] = ()
    date_order: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "Reading":
        """Pick the reading options out of all that a task was given."""
        return cls(
            **{option.name: option.check(values.get(option.name)) for option in READING_OPTIONS}
        )


@dataclass(frozen=True)
class Spelling:
    """How one column's cells are written. None means that the cells themselves decide."""

    decimal: str | None = None  # a key of DECIMALS
    date_order: str | None = None
    missing: tuple[str, ...] | None = None


AUTOMATIC, UNSTATED = Reading(), Spelling()
