"""How one column becomes coordinates. These records are what a saved model remembers of it."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from centroidal.support.kernels.portable import log
from centroidal.tables.columns import Column, category_key
from centroidal.tables.options import Spelling

BLANK = ""  # the level of a category whose blanks are common enough to mean something


def values_of(column: Column) -> np.ndarray:
    assert column.values is not None
    return column.values


def codes_of(column: Column) -> np.ndarray:
    assert column.codes is not None
    return column.codes


def cells_of(column: Column) -> np.ndarray:
    return codes_of(column) if column.role == "category" else values_of(column)


def blanks_of(column: Column) -> np.ndarray:
    return codes_of(column) < 0 if column.role == "category" else ~np.isfinite(values_of(column))


def signed_log(values: np.ndarray, unit: float) -> np.ndarray:
    """sign(x) ln(1 + |x| / unit): a logarithm that also takes zeros and refunds."""
    return np.copysign(log(1 + np.abs(values) / unit), values)


@dataclass(frozen=True)
class NumberFeature:
    """One coordinate: (value - offset) / scale, of the value's `signed_log` if there is a unit."""

    column: str
    role: Literal["number", "ordinal", "date"] = "number"
    log_unit: float | None = None
    offset: float = 0.0
    scale: float = 1.0
    fill: float = 0.0  # the coordinate of a blank
    spelling: Spelling = field(default_factory=Spelling)
    spread: float | None = None  # the standard deviation of the training rows' coordinates

    @property
    def width(self) -> int:
        return 1

    def encode(self, values: np.ndarray) -> np.ndarray:
        values = values.astype(np.float64, copy=False)
        known = np.isfinite(values)
        if self.log_unit is not None:
            values = signed_log(np.where(known, values, 0.0), self.log_unit)
        coordinates = (values - self.offset) / self.scale
        coordinates[~known] = self.fill
        return coordinates


@dataclass(frozen=True)
class CategoryFeature:
    """Each level has an axis. Blanks and levels that were never seen take the average, `fill`."""

    column: str
    levels: tuple[str, ...]
    step: float  # a level's coordinate on its own axis; it has 0 on the others
    fill: tuple[float, ...]  # one for each axis; of just two levels, the second needs no axis
    role: Literal["category"] = "category"
    spelling: Spelling = field(default_factory=Spelling)
    neutral: tuple[str, ...] = ()  # known levels that take the average, as another column has them

    @property
    def width(self) -> int:
        return len(self.fill)

    def places(self, column: Column) -> np.ndarray:
        """Where each of the column's levels, and then its blank, is among ours; -1 if nowhere."""
        known = {category_key(level): place for place, level in enumerate(self.levels)}
        found = [known.get(category_key(level), -1) for level in (*column.levels, BLANK)]
        return np.array(found, np.intp)

    def positions(self) -> np.ndarray:
        """(levels + 1, width): each level's coordinates, then the average."""
        return np.vstack([self.step * np.eye(len(self.levels), self.width), self.fill])


Feature: TypeAlias = NumberFeature | CategoryFeature
