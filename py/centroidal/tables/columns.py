"""One column of a table as it was understood, and the ambiguities that reading it left."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np

from centroidal.support.errors import Note
from centroidal.tables.grid import Grid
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
    """Numbers, ordinals and dates have `values`; categories have `codes` and `levels`."""

    name: str  # unique in its table
    position: int  # among the file's cells
    role: Role
    n_missing: int = 0
    values: np.ndarray | None = None  # (n,) float64, NaN if blank; dates count days from 1970
    codes: np.ndarray | None = None  # (n,) int32 into `levels`, -1 if blank
    levels: tuple[str, ...] = ()  # the commonest spelling of each, in the order of `category_key`
    # As in the cells, where "%" was divided by 100; or "time" of day, or "duration" in days.
    unit: str = ""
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
        if self.unit == "duration":
            return spell_duration(round(value * DAY))
        if scale := self.spelling.scale:
            return f"{value:.2g} ≈ {min(scale, key=lambda step: abs(step.value - value)).label}"
        shown = value * 100 if self.unit == "%" else value
        if 1000 <= shown < 2200 and _YEARS & set(name_words(self.name)):
            return f"{shown:.1f}".removesuffix(".0")
        digits = f"{shown:,.0f}" if abs(shown) >= 1000 else f"{shown:.{3 + (abs(shown) >= 1)}g}"
        return digits + self.unit if self.unit == "%" else f"{digits} {self.unit}".strip()

    def spell_round(self, value: float) -> str:
        """A bound or a mark on an axis, with all its digits and no unit but the percent."""
        if self.role == "date" or self.unit == "duration":
            return self.spell(value)
        if scale := self.spelling.scale:
            return min(scale, key=lambda step: abs(step.value - value)).label
        if self.unit == "%":
            return f"{value * 100:.10g}%"
        # Years go without a thousands mark.
        return f"{value:,.15g}" if abs(value) >= 10_000 else f"{value:.10g}"


class Stored(NamedTuple):
    """A column whose type its source states. Only what has no `values` is parsed."""

    role: Role | None  # where the type settles it
    unit: str
    values: np.ndarray | None  # as `Column.values`; among numbers, infinite where a cell is text
    cells: Callable[[], Grid]  # its cells as text, at its position


@dataclass(frozen=True)
class Request:
    """One column to read."""

    name: str
    position: int
    is_named: bool = True
    role: Role | None = None  # worked out unless given
    stated: Spelling = UNSTATED  # binding
    usual: Spelling = UNSTATED  # for what the cells leave open
    is_index: bool = False  # it comes first, and is the one that the header does not name
    stored: Stored | None = None
    seeks_codes: bool = False  # such as -999, beside the marks that are stated for all columns

    def cells_in(self, body: Grid) -> Grid:
        return self.stored.cells() if self.stored else body

    @property
    def blank(self) -> Column:
        """The column before any cell is read."""
        missing = self.usual.missing if self.stated.missing is None else self.stated.missing
        if self.seeks_codes and self.stated.missing:
            missing = tuple(dict.fromkeys((*self.stated.missing, *(self.usual.missing or ()))))
        spelling = replace(self.stated, missing=missing, open_ends=self.usual.open_ends)
        return Column(self.name, self.position, "constant", spelling=spelling)


def category_key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing, character width or a final stop."""
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return folded.removesuffix(".") or folded


def split_name(name: str) -> list[str]:
    """The words of a column's name, whether it is written CustomerID, IDNumber or customer_id."""
    joints = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
    return re.findall(r"[^\W_]+|[#%]", re.sub(joints, " ", unicodedata.normalize("NFKC", name)))


def name_words(name: str) -> list[str]:
    return [word.casefold() for word in split_name(name)]


def spell_duration(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds), 6), 60)
    clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:09.6f}".rstrip("0").removesuffix(".")
    return "-" * (seconds < 0) + clock
