"""Each segment's columns in their own units, against the average of all rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from centroidal.segments.preparing.encoding import CELL_COST
from centroidal.segments.preparing.features import codes_of, signed_log, values_of
from centroidal.segments.preparing.learning import Prepared
from centroidal.support.blocks import map_blocks
from centroidal.tables.columns import Column
from centroidal.work import Work

_LEVELS_COUNTED, _LEVELS_SHOWN = 200, 6
# In a level that few rows have, a change from 1 % to 3 % is not a segment's main trait.
_LEAST_SHARE_VARIANCE = 0.09


@dataclass(frozen=True)
class Measure:
    """A column's mean, or the share of rows with one level of it."""

    level: str | None
    overall: str
    shown: list[str]  # for each segment
    values: list[float]  # for each segment; NaN where it has no value
    effects: list[float]  # for each segment: deviations above the overall figure


@dataclass(frozen=True)
class Profile:
    column: str
    role: str
    forms: bool
    separation: float  # the share of the column's variance that lies between the segments
    measures: list[Measure]


@dataclass(frozen=True)
class Members:
    rows: np.ndarray | slice  # of the table
    labels: np.ndarray
    weights: np.ndarray | None
    k: int

    def totals(self, terms: np.ndarray) -> np.ndarray:
        return np.bincount(
            self.labels, terms if self.weights is None else terms * self.weights, self.k
        )


def find_profiles(prepared: Prepared, labels: np.ndarray, k: int) -> Work[list[Profile]]:
    """For the prepared points' `labels`. Forming columns come first, the most telling on top."""
    rows, weights = prepared.encoded.rows, prepared.weights
    if (labels < 0).any():
        inside = labels >= 0
        rows, labels, weights = (
            rows[inside],
            labels[inside],
            None if weights is None else weights[inside],
        )
    is_whole = len(rows) == len(prepared.encoded.notes)
    members = Members(slice(None) if is_whole else rows, labels.astype(np.intp), weights, k)
    forming, describing = prepared.selection.forming, prepared.selection.describing
    return describe_columns(forming, describing, members, prepared.preparation.log_units)


def describe_columns(
    forming: Sequence[Column],
    describing: Sequence[Column],
    members: Members,
    units: dict[str, float],
) -> Work[list[Profile]]:
    """`units` are those of the logged columns."""

    is_forming = set(forming)

    def describe(column: Column) -> Profile:
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            if column.role == "category":
                separation, measures = _shares(column, members)
            else:
                separation, measures = _means(column, members, units.get(column.name))
        return Profile(column.name, column.role, column in is_forming, separation, measures)

    columns, cost = (
        (*forming, *describing),
        (len(forming) + len(describing)) * len(members.labels) * CELL_COST,
    )
    profiles = yield from map_blocks(describe, columns, cost, "Describing the segments", None)
    return sorted(profiles, key=lambda profile: (not profile.forms, -round(profile.separation, 9)))


def _means(column: Column, members: Members, log_unit: float | None) -> tuple[float, list[Measure]]:
    values = values_of(column)[members.rows].astype(np.float64, copy=False)
    known = np.isfinite(values)
    values = np.where(known, values, 0.0)
    sizes, sums = members.totals(known.astype(np.float64)), members.totals(values)
    means, overall = sums / sizes, sums.sum() / sizes.sum()
    is_flag = (
        column.role == "number" and not column.unit and bool(((values == 0) | (values == 1)).all())
    )
    shown = _percentages([overall, *means]) if is_flag else [*map(column.spell, [overall, *means])]

    # Differences are judged on the scale that formed the segments.
    compared = np.append(means, overall)
    if log_unit is not None:
        values, compared = (
            signed_log(values, log_unit),
            signed_log(np.nan_to_num(compared), log_unit),
        )
        sums = members.totals(values)
    middle = sums.sum() / sizes.sum()
    squares = members.totals(np.square((values - middle) * known)).sum()
    effects = (compared[:-1] - compared[-1]) / np.sqrt(squares / sizes.sum()) * (sizes > 0)
    effects = np.nan_to_num(effects, nan=0.0, posinf=0.0, neginf=0.0)
    between = np.nansum(sizes * np.square(sums / sizes - middle))
    separation = float(between / squares) if 0 < squares < np.inf else 0.0
    return separation, [Measure(None, shown[0], shown[1:], means.tolist(), effects.tolist())]


def _shares(column: Column, members: Members) -> tuple[float, list[Measure]]:
    codes = codes_of(column)[members.rows] + 1
    names = ("(blank)", *column.levels)
    totals = np.bincount(codes, members.weights, len(names))
    counted = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), _LEVELS_COUNTED)]
    places = np.full(len(names), len(counted), np.intp)
    places[counted] = np.arange(len(counted))
    width = len(counted) + 1
    counts = np.bincount(members.labels * width + places[codes], members.weights, members.k * width)
    counts = counts.reshape(members.k, width).astype(np.float64)
    sizes = counts.sum(axis=1, keepdims=True)
    shares, overall = counts[:, :-1] / sizes, counts[:, :-1].sum(axis=0) / sizes.sum()
    gaps, variances = np.nan_to_num(shares - overall), overall * (1 - overall)
    between = (sizes * gaps * gaps).sum(axis=0) / sizes.sum()
    effects = gaps / np.sqrt(np.maximum(variances, _LEAST_SHARE_VARIANCE))
    telling = np.argsort(-np.round(effects.max(axis=0, initial=0), 9), kind="stable")[
        :_LEVELS_SHOWN
    ]
    measures = [
        Measure(
            names[counted[place]],
            _percentages([overall[place]])[0],
            _percentages(shares[:, place].tolist()),
            shares[:, place].tolist(),
            effects[:, place].tolist(),
        )
        for place in np.sort(telling)
    ]
    return float(np.nan_to_num(between.sum() / variances.sum())), measures


def _percentages(shares: Sequence[float]) -> list[str]:
    return [
        "" if np.isnan(share) else "<1%" if 0 < share < 0.005 else f"{share:.0%}"
        for share in shares
    ]
