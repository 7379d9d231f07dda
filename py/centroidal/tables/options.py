"""What a user can say about how a file is to be read. Whatever is left unsaid is worked out."""

from dataclasses import dataclass
from typing import Literal, get_args

from centroidal.support.options import declared, options_of

Role = Literal["number", "ordinal", "category", "date", "text", "identifier", "constant"]
ROLES: tuple[Role, ...] = get_args(Role)
DECIMALS = {"point": ".", "comma": ","}
DATE_ORDERS = ("dmy", "mdy", "ymd")
# UTF-8 never holds the byte 0xFF, so "none" splits nothing.
SEPARATORS = {"comma": 44, "semicolon": 59, "tab": 9, "bar": 124, "space": 32, "none": 255}


@dataclass(frozen=True)
class ReadOptions:
    sheet: str | None = declared("text", help="The sheet of a workbook, by name or number.")
    encoding: str | None = declared("text", help="The text encoding, such as utf-8 or cp1252.")
    separator: str | None = declared(
        "choice", help="What stands between cells.", choices=tuple(SEPARATORS)
    )
    header_row: int | None = declared(
        "integer", help="The row that names the columns; 0 for none.", low=0
    )
    roles: tuple[str, ...] = declared(
        "texts", (), f"COLUMN=ROLE, where a role is one of {', '.join(ROLES)}."
    )
    order: tuple[str, ...] = declared(
        "texts", (), "COLUMN=LOW|MIDDLE|HIGH: the answers of an ordinal column, rising."
    )
    decimal: tuple[str, ...] = declared(
        "texts", (), "The decimal mark, point or comma; COLUMN=MARK for one column."
    )
    date_order: tuple[str, ...] = declared(
        "texts", (), "dmy, mdy or ymd; COLUMN=ORDER for one column."
    )
    missing: tuple[str, ...] = declared(
        "texts", (), "Values that stand for a blank, or none; COLUMN=VALUE for one."
    )


@dataclass(frozen=True)
class ScaleStep:
    """One step of an ordinal scale."""

    label: str
    value: float


@dataclass(frozen=True)
class Spelling:
    """How one column's cells are written. None means that the cells themselves decide."""

    decimal: str | None = None  # a key of DECIMALS
    date_order: str | None = None
    missing: tuple[str, ...] | None = None
    scale: tuple[ScaleStep, ...] | None = None  # rising
    open_ends: bool = True  # 10+ and <5 count as their bounds, and not as blanks


READ_OPTIONS = options_of(ReadOptions)
AUTOMATIC, UNSTATED = ReadOptions(), Spelling()
