"""Learns from a table how its columns are to be scaled, logged and encoded."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from centroidal.rows.distinct import distinct_rows, sample_rows
from centroidal.rows.pca import principal_components
from centroidal.segments.options import ColumnOptions
from centroidal.segments.preparing.distribution import Distribution
from centroidal.segments.preparing.encoding import CELL_COST, Encoded, Preparation, encode
from centroidal.segments.preparing.features import (
    BLANK,
    CategoryFeature,
    Feature,
    NumberFeature,
    blanks_of,
    codes_of,
    signed_log,
    values_of,
)
from centroidal.segments.preparing.relations import Repeats, relations_in
from centroidal.segments.preparing.selection import (
    Selection,
    column_weights,
    logged_columns,
    select_columns,
)
from centroidal.support.blocks import map_blocks
from centroidal.support.errors import InputError
from centroidal.support.wording import counted, listed
from centroidal.tables.columns import Column
from centroidal.tables.table import Table
from centroidal.work import Progress, Work

MOST_LEVELS, MOST_SAMPLED = 50, 5_000
# Cutting a bell-shaped number in two removes 64 % of its variance, and cutting a yes-or-no column
# removes all of it. With half a number's variance, a category splits the rows only when other
# columns agree with it.
_CATEGORY_VARIANCE = 0.5
# A rare flag is not blown up to that variance: no two levels lie over two deviations apart.
_LEAST_IMPURITY = 0.25
_MEANINGFUL_BLANKS = 0.05
_SMALLEST_BATTERY = 4


@dataclass(frozen=True)
class Prepared:
    """A training table, ready to be clustered."""

    selection: Selection
    preparation: Preparation
    scale: str
    encoded: Encoded
    weights: np.ndarray | None  # of `encoded.points`
    warnings: tuple[str, ...]
    repeats: Repeats
    battery: tuple[str, ...]  # the columns that share one scale

    @cached_property
    def sample(self) -> np.ndarray:
        """Places among the points, shuffled, whatever the order of the rows."""
        return sample_rows(self.encoded.points, None, MOST_SAMPLED)


def prepare(table: Table, options: ColumnOptions) -> Work[Prepared]:
    selection = select_columns(table, options)
    scale = options.scale
    if scale == "auto":
        scale = "standard" if table.array is None else "none"
    weights, warnings = None, []
    if selection.weight is not None:
        weights = np.nan_to_num(values_of(selection.weight), nan=0.0, posinf=0.0)
        if selection.weight.n_missing:
            warnings.append(
                f"{selection.weight.name} is blank in "
                f"{counted(selection.weight.n_missing, 'row')}. "
                "Such rows get a cluster, but have no weight in forming it."
            )
    count = len(selection.forming)
    least_present = count if options.blanks == "skip" else count // 2 + 1
    columns = [_with_blank_level(column, weights, options) for column in selection.forming]
    gaps = [column for column in columns if column.n_missing]
    kept = np.broadcast_to(count - sum(map(blanks_of, gaps)) >= least_present, table.n_rows)
    if not kept.all():
        columns = [_among(column, kept) for column in columns]
        weights = None if weights is None else weights[kept]
    if not (kept if weights is None else weights).any():
        raise InputError(
            f"No row of {table.name} can be clustered, because of blanks in "
            f"{listed([column.name for column in gaps])}. Choose columns with fewer blanks."
        )
    is_automatic = options.scale == "auto" and table.array is None
    repeats = relations_in(table).repeats(columns) if is_automatic else Repeats()
    battery = _battery(columns, weights) if is_automatic else {}
    features = yield from _features(table, columns, options, scale, weights, repeats, battery)
    preparation = Preparation(features, least_present)
    encoded = yield from encode(preparation, table, selection.forming)
    if options.pca is not None:
        distinct = distinct_rows(encoded.points, weights)
        ordered = encoded.points[distinct.rows]  # so that the order of rows is in no sum
        del encoded
        components = yield from principal_components(ordered, distinct.weights, options.pca)
        del ordered
        preparation = replace(preparation, components=components)
        encoded = yield from encode(preparation, table, selection.forming)
    return Prepared(
        selection, preparation, scale, encoded, weights, tuple(warnings), repeats, tuple(battery)
    )


def _with_blank_level(column: Column, weights: np.ndarray | None, options: ColumnOptions) -> Column:
    """Where a category is often blank, that says something of a row, and is a level too."""
    if not column.levels or not column.n_missing or options.blanks == "skip":
        return column
    blank = blanks_of(column)
    if np.average(blank, weights=weights) < _MEANINGFUL_BLANKS:
        return column
    return replace(column, codes=codes_of(column) + 1, levels=(BLANK, *column.levels), n_missing=0)


def _among(column: Column, rows: np.ndarray) -> Column:
    if column.role == "category":
        return replace(column, codes=codes_of(column)[rows])
    return replace(column, values=values_of(column)[rows])


def _battery(columns: list[Column], weights: np.ndarray | None) -> dict[str, float]:
    """Ratings or pixels on one scale, each with their common deviation.

    Standardised one by one, those that hardly vary would count as much as those that divide.
    """
    ranges = {
        column: (np.fmin.reduce(column.values), np.fmax.reduce(column.values))
        for column in columns
        if column.values is not None
    }
    if len(ranges) < _SMALLEST_BATTERY:
        return {}
    (low, high), count = Counter(ranges.values()).most_common(1)[0]
    if count < max(_SMALLEST_BATTERY, len(ranges) / 2):
        return {}
    spreads = {}
    for column, (least, most) in ranges.items():
        if low <= least <= most <= high:
            spread = Distribution.of(values_of(column), weights)
            # A flag lies within any range, and would vanish beside scores up to 100.
            if spread.n_distinct != 2 or (least, most) == (low, high):
                spreads[column.name] = spread
    if (
        any(not len(each.values) for each in spreads.values())
        or max(each.n_distinct for each in spreads.values()) <= 2
    ):
        return {}
    pooled = math.hypot(*sorted(each.deviation for each in spreads.values())) / math.sqrt(
        len(spreads)
    )
    return dict.fromkeys(spreads, pooled or 1.0)


def _features(
    table: Table,
    columns: list[Column],
    options: ColumnOptions,
    scale: str,
    weights: np.ndarray | None,
    repeats: Repeats,
    battery: dict[str, float],
) -> Work[tuple[Feature, ...]]:
    emphasis = column_weights(table, columns, options)
    for name, count in repeats.copies.items():
        emphasis[name] = emphasis.get(name, 1.0) / count
    logged = logged_columns(table, columns, options, scale)
    numbers = [column for column in columns if column.role != "category"]
    is_bare = scale == "none" and table.array is not None

    def learn(column: Column) -> tuple[Feature, float]:
        log = None if logged is None else column.name in logged
        feature, variance = NumberFeature(column.name), 0.0
        if column.name in battery and not log:
            feature, variance = _number(column, weights, scale, False, False)
            share = feature.scale / battery[column.name]
            feature = replace(
                feature,
                scale=battery[column.name],
                spread=feature.spread and feature.spread * share,
            )
        elif log or not is_bare:
            feature, variance = _number(column, weights, scale, log, options.scale == "auto")
        factor = math.sqrt(emphasis.get(column.name, 1.0))
        spread = feature.spread and feature.spread * factor
        scaled = replace(
            feature, scale=feature.scale / factor, fill=feature.fill * factor, spread=spread
        )
        return scaled, variance

    learnt = yield from map_blocks(
        learn, numbers, len(numbers) * table.n_rows * CELL_COST, "Measuring the columns", None
    )
    features = {feature.column: feature for feature, _ in learnt}
    varying = [variance for _, variance in learnt if 0 < variance < math.inf]
    typical = float(np.median(varying)) if varying else 1.0
    for column in columns:
        if column.role == "category":
            variance = _CATEGORY_VARIANCE * typical * emphasis.get(column.name, 1.0)
            neutral = tuple(repeats.levels.get(column.name, ()))
            features[column.name] = _category(column, weights, variance, neutral)
            yield Progress("Measuring the columns")
    return tuple(features[column.name] for column in columns)


def _number(
    column: Column, weights: np.ndarray | None, scale: str, log: bool | None, finds_flags: bool
) -> tuple[NumberFeature, float]:
    """The feature, and the variance of its coordinate unless it is a flag."""
    spread = Distribution.of(values_of(column), weights)
    if not len(spread.values):
        raise _nothing_in(column)
    unit = None
    if log or (log is None and column.role == "number" and _is_skewed(spread)):
        nonzero = spread.among(spread.values != 0)
        sizes = Distribution.of(np.abs(nonzero.values), nonzero.weights)
        # A unit from the data itself gives the same segments in cents as in euros.
        unit = sizes.quantile(0.05) if len(sizes.values) else 1.0
        unit = max(unit, float(np.abs(spread.values[[0, -1]]).max()) * 1e-100)
        logs = Distribution(signed_log(spread.values, unit), spread.weights)
        if log or abs(logs.skewness) < spread.skewness / 2:
            spread = logs
        else:
            unit = None

    # A yes or no that is written as 1 and 0 is spaced as the words would be.
    is_flag = finds_flags and spread.n_distinct == 2
    offset, size = 0.0, 1.0
    if scale == "standard":
        offset, size = spread.mean, spread.deviation
        if is_flag:
            gap = float(spread.values[-1]) - float(spread.values[0])
            impurity = 2 * (size / gap) * (size / gap)
            size = gap * math.sqrt(max(impurity, _LEAST_IMPURITY) / (2 * _CATEGORY_VARIANCE))
        elif finds_flags and (rare := _rare_values(spread)):
            # An amount that few rows have is a rare flag too, and is not blown up either.
            gap = math.hypot(rare.mean - spread.quantile(0.5), rare.deviation)
            size = max(size, gap * math.sqrt(_LEAST_IMPURITY / (2 * _CATEGORY_VARIANCE)))
    elif scale == "minmax":
        offset, size = float(spread.values[0]), float(spread.values[-1]) - float(spread.values[0])
    elif scale == "robust":
        offset = spread.quantile(0.5)
        size = spread.quantile(0.75) - spread.quantile(0.25) or spread.deviation
    size = min(size or 1.0, np.finfo(float).max.item())
    fill = (spread.mean - offset) / size
    feature = NumberFeature(
        column.name,
        column.role if column.role in ("date", "ordinal") else "number",
        unit,
        offset,
        size,
        fill,
        column.spelling,
        # A later file has no weights to be compared by.
        spread.deviation / size if weights is None else None,
    )
    return feature, 0.0 if is_flag else (spread.deviation / size) * (spread.deviation / size)


def _rare_values(spread: Distribution) -> Distribution | None:
    """The others, if nine rows in ten have the least value."""
    least = spread.values[0]
    return (
        spread.among(spread.values > least)
        if spread.quantile(0.9) == least < spread.values[-1]
        else None
    )


def _is_skewed(spread: Distribution) -> bool:
    """An amount with a long tail, and not merely one group that lies far from the rest."""
    spread = _rare_values(spread) or spread
    low, middle, high = map(spread.quantile, (0.1, 0.5, 0.9))
    return (
        low >= 0
        and high - middle > 2 * (middle - low)
        and spread.skewness > 1.5
        and spread.n_distinct > 11
    )


def _category(
    column: Column, weights: np.ndarray | None, variance: float, neutral: tuple[str, ...]
) -> CategoryFeature:
    codes = codes_of(column) + 1
    if weights is not None:
        order = np.argsort(weights, kind="stable")  # so that the order of rows is in no sum
        codes, weights = codes[order], weights[order]
    totals = np.bincount(codes, weights, len(column.levels) + 1)[1:].astype(np.float64)
    totals[[column.levels.index(level) for level in neutral]] = 0
    if not totals.any():
        raise _nothing_in(column)
    commonest = np.argsort(-totals, kind="stable")[: min(np.count_nonzero(totals), MOST_LEVELS)]
    shares = totals[commonest] / totals.sum()
    impurity = float((shares * (1 - shares)).sum())
    step = math.sqrt(variance / max(impurity, _LEAST_IMPURITY))
    if len(shares) == 2:
        step, shares = step * math.sqrt(2), shares[:1]
    levels = tuple(column.levels[code] for code in commonest)
    fill = tuple((step * shares).tolist())
    return CategoryFeature(
        column.name, levels, step, fill, spelling=column.spelling, neutral=neutral
    )


def _nothing_in(column: Column) -> InputError:
    return InputError(f"{column.name} has no values to cluster on. Leave that column out.")
