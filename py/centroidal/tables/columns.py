"""One column of a table as it was understood, and the ambiguities that reading it left."""

import re
import unicodedata
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from centroidal.support.errors import Note
from centroidal.tables.options import UNSTATED, Role, Spelling

DAY = 86_400  # seconds
_YEARS = {"year", "yr", "born", "built", "jahr", "année", "año"}


class Interpretation(NamedTuple):
    meaning: str
    items: tuple[str, ...]  # of a reading option, as COLUMN=VALUE


@dataclass(frozen=True)
class Ambiguity:
    """Something that the file does not settle. Reading went on with the first of `choices`."""

    finding: str
    option: str
    choices: tuple[Interpretation, ...]

    @property
    def message(self) -> str:
        assumed, other = self.choices[:2]
        setting = other.items[0] if len(other.items) == 1 else other.items[0].rpartition("=")[2]
        advice = f"It was read as {assumed.meaning}; for {other.meaning}, say so."
        return Note(f"{self.finding} {advice}", **{self.option: setting})


@dataclass(frozen=True, eq=False)
class Column:
    """Numbers and dates have `values`; categories have `codes` and `levels`."""

    name: str  # unique in its table
    position: int  # among the file's cells
    role: Role
    n_missing: int = 0
    values: np.ndarray | None = None  # (n,) float64, NaN if blank; dates count days from 1970
    codes: np.ndarray | None = None  # (n,) int32 into `levels`, -1 if blank
    levels: tuple[str, ...] = ()  # the commonest spelling of each, in the order of `category_key`
    unit: str = ""  # written in the cells; "%" was divided by 100, and "time" is a time of day
    sentinel: float | None = None  # a number that was taken for a blank
    spelling: Spelling = UNSTATED  # what the cells or the user settled
    reason: str = ""  # for the role, where that is not plain
    notes: tuple[str, ...] = ()
    ambiguities: tuple[Ambiguity, ...] = ()

    def spelled(self, **settled: Any) -> "Column":
        return replace(self, spelling=replace(self.spelling, **settled))

    def spell(self, value: float) -> str:
        """A value of this column, such as a mean, as a person would write it."""
        if not np.isfinite(value):
            return ""
        if self.role == "date":
            moment = datetime(1970, 1, 1) + timedelta(seconds=round(value * DAY))
            return f"{moment:%H:%M}" if self.unit == "time" else moment.date().isoformat()
        shown = value * 100 if self.unit == "%" else value
        if 1000 <= shown < 2200 and _YEARS & set(name_words(self.name)):
            return f"{shown:.1f}".removesuffix(".0")
        digits = f"{shown:,.0f}" if abs(shown) >= 1000 else f"{shown:.{3 + (abs(shown) >= 1)}g}"
        return digits + self.unit if self.unit == "%" else f"{digits} {self.unit}".strip()


@dataclass(frozen=True)
class Request:
    """One column to read."""

    name: str
    position: int
    is_named: bool = True
    role: Role | None = None  # worked out unless given
    stated: Spelling = UNSTATED  # binding
    usual: Spelling = UNSTATED  # for what the cells leave open
    has_points: bool = False  # its fractions were stored as numbers, so their mark is a point

    @property
    def blank(self) -> Column:
        """The column before any cell is read."""
        missing = self.usual.missing if self.stated.missing is None else self.stated.missing
        return Column(
            self.name, self.position, "constant", spelling=replace(self.stated, missing=missing)
        )


def category_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, character width or a final stop."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return folded.removesuffix(".") or folded


def name_words(name: str) -> list[str]:
    """The words of a column's name, whether it is written CustomerID or customer_id."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W_]+|[#%]", spaced.casefold())
