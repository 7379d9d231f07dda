"""Turns what users pass into arrays that kernels can read, or says what is wrong with it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.rows.kernels.sums import magnitudes
from centroidal.support.blocks import THREAD_COST, map_spans
from centroidal.support.compiler.arrays import NARROW
from centroidal.support.compiler.target import IN_PYODIDE
from centroidal.support.errors import InputError
from centroidal.work import finish

# Squares of values, times weights, summed over any table, stay within float64.
LARGEST_VALUE, LARGEST_WEIGHT = 1e120, 1e50
_FEWEST_NARROW_COLUMNS = 6  # fewer are sorted into boxes, as float32
_SURVEY_COST = 0.25  # of one value


@dataclass(frozen=True)
class Extent:
    """The least non-zero magnitude and the greatest among some values. Extents add."""

    least: float = math.inf
    greatest: float = 0.0

    def __add__(self, other: "Extent") -> "Extent":
        return Extent(min(self.least, other.least), max(self.greatest, other.greatest))


def _as_numbers(values: Any, name: str) -> np.ndarray:
    """Every mark of a missing value becomes NaN, which `survey` then finds."""
    try:
        array = np.asarray(values)
        if hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
            array = np.where(values.mask, np.nan, array)
        elif array.dtype.kind in "mM":
            array = np.where(np.isnat(array), np.nan, array.astype(np.float64))
        elif array.dtype.kind == "O" and hasattr(values, "isna"):
            array = np.where(values.isna(), np.nan, array)
        if array.dtype.kind == "c":
            raise TypeError("complex data is not supported")
        is_single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
        return np.asarray(array, np.float32 if is_single else np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold only numbers, in rows of one length: {error}") from None


def is_narrow(values: Any) -> bool:
    """Whether these are rows of float16 or of bytes, which k-means can read as they are."""
    return (
        isinstance(values, np.ndarray)
        and values.dtype.itemsize <= 2
        and str(values.dtype) in NARROW
        and values.ndim == 2
        and values.size > 0
        and values.shape[1] >= _FEWEST_NARROW_COLUMNS
        and not hasattr(values, "mask")
        and not IN_PYODIDE
    )


def widened(points: np.ndarray) -> np.ndarray:
    return points.astype(np.float32) if points.dtype.itemsize < 4 else points


def as_points(values: Any, name: str = "X", keeps_narrow: bool = False) -> np.ndarray:
    """A contiguous (n, d) array of float32 or float64, copied only if need be.

    The values are not read: `survey` does that.
    """
    if keeps_narrow and is_narrow(values):
        return np.ascontiguousarray(values)
    points = _as_numbers(values, name)
    if points.ndim != 2:
        raise InputError(
            f"{name} has shape {points.shape}, but needs rows and columns. "
            "For a single column, reshape it to (-1, 1)."
        )
    if not points.size:
        raise InputError(f"{name} has shape {points.shape}. Give at least one row and one column.")
    return points


def as_weights(values: Any, n_rows: int) -> np.ndarray | None:
    """One float64 weight for each row, or None if there are none."""
    if values is None:
        return None
    weights = _as_numbers(values, "sample_weight").astype(np.float64, copy=False)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise InputError(
            f"sample_weight has shape {weights.shape}, but there are {n_rows} rows. "
            "Give one weight for each row."
        )
    if not (weights.min() >= 0 and weights.max() <= LARGEST_WEIGHT):
        row = int(np.argmin((weights >= 0) & (weights <= LARGEST_WEIGHT)))
        raise InputError(
            f"The weight of row {row} is {weights[row]}. Use weights from 0 to {LARGEST_WEIGHT:g}."
        )
    if weights.max() < 1 / LARGEST_WEIGHT:
        raise InputError(
            f"All sample weights are zero, or under {1 / LARGEST_WEIGHT:g}. "
            "Give at least one row a positive weight."
        )
    return weights


def within_limit(weights: np.ndarray) -> np.ndarray:
    """Merged weights may pass the limit on given ones. A power of two brings them back exactly."""
    return np.ldexp(weights, -math.frexp(weights.max())[1])


def _extent(values: np.ndarray) -> Extent:
    extremes = np.empty(2)
    return Extent(*extremes.tolist()) if magnitudes(values, extremes) else Extent(0.0, math.inf)


def survey(
    values: np.ndarray, name: str = "X", *, first_row: int = 0, n_threads: int | None = None
) -> Extent:
    """The extent of an array, after refusing NaN, infinity and values whose squares overflow."""
    flat = values.reshape(-1)
    if len(flat) * _SURVEY_COST < THREAD_COST:  # as centres are, in every call of `predict`
        extent = _extent(flat)
    else:
        parts = map_spans(
            lambda span: _extent(flat[span]), len(flat), _SURVEY_COST, "Checking rows", n_threads
        )
        extent = sum(finish(parts), Extent())
    if extent.greatest <= LARGEST_VALUE:
        return extent
    place = int(np.argmin(np.abs(flat) <= min(LARGEST_VALUE, float(np.finfo(flat.dtype).max))))
    row, column = divmod(place, values.size // len(values))
    value, where = float(flat[place]), f"at row {first_row + row}, column {column}"
    if math.isfinite(value):
        raise InputError(
            f"{name} holds {value:g} {where}, and its square would overflow. "
            f"Rescale the data to below {LARGEST_VALUE:g}."
        )
    spelled = "NaN" if math.isnan(value) else "infinity"
    raise InputError(f"{name} contains {spelled} {where}. Fill in that value, or drop the row.")


def refuse_few_rows(n_rows: int, n_clusters: int) -> None:
    if n_clusters > n_rows:
        raise InputError(
            f"There are fewer rows than clusters (n_samples={n_rows}, n_clusters={n_clusters}). "
            f"Ask for at most {n_rows} clusters.",
            "n_clusters",
        )


def refuse_vanishing(extent: Extent) -> None:
    """Data this small has squared distances of zero, and would end in one cluster."""
    if 0 < extent.greatest < 1 / LARGEST_VALUE:
        raise InputError(
            f"The largest value is {extent.greatest:g}, and its square would vanish. "
            f"Rescale the data to above {1 / LARGEST_VALUE:g}."
        )


def is_streamed(rows: Any) -> bool:
    """Whether `rows` is a `RowFile`."""
    return hasattr(type(rows), "is_plain")
