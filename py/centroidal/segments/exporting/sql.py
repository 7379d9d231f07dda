"""A model as one SQL expression, with the same arithmetic as `predict`."""

import string
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from centroidal.rows.metric import METRICS
from centroidal.segments.model import CenterModel, Model
from centroidal.segments.preparing.encoding import find_columns
from centroidal.segments.preparing.features import (
    BLANK,
    CategoryFeature,
    NumberFeature,
    blanks_of,
    codes_of,
)
from centroidal.support.errors import InputError
from centroidal.tables.columns import Column, category_key
from centroidal.tables.table import Table

# SQLite allows 2,000 columns in a row, and expressions 1,000 deep.
MOST_COORDINATES = 1_900
_TERMS_IN_A_SUM = 400
_JULIAN_1970 = 2440587.5
# Every database's LOWER folds these letters, and some fold no others.
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_STORED_AS = {"true": ["1"], "false": ["0"]}
_HEADER = """\
/* The number of a row's cluster, or NULL if the row cannot be scored. Use it as in:
   SELECT *, <this expression> AS cluster FROM my_table */
"""


def model_sql(model: Model, table: Table) -> str:
    """`table` is the training table, whose ways of spelling levels and blanks are all matched."""
    if not isinstance(model, CenterModel):
        raise InputError(
            "Topics have no SQL form, as SQL cannot split texts into words. Save the model instead."
        )
    preparation = model.preparation
    if (width := preparation.spans[-1].stop) > MOST_COORDINATES:
        raise InputError(
            f"The model has {width:,} coordinates, and databases take about {MOST_COORDINATES:,}. "
            "Use fewer columns, or save the model instead."
        )
    cells, coordinates, blanks = [], [], []
    columns = find_columns(preparation.features, table)
    for index, (feature, column) in enumerate(zip(preparation.features, columns, strict=True)):
        name, cell = f"v{index}", '"' + column.name.replace('"', '""') + '"'
        is_blank = (
            f"COALESCE({_folded(cell)}, '') IN ({_spellings(table, column, blanks_of(column), '')})"
        )
        if isinstance(feature, NumberFeature):
            # A blank such as NA must not reach a CAST, which most databases refuse.
            value = f"CASE WHEN {is_blank} THEN NULL {_value_cases(feature, column, cell)} END"
            if feature.sentinel is not None:
                is_blank += f" OR {value} = {_number(feature.sentinel)}"
            cells.append(f"{value} AS {name}")
            coordinates.append(
                f"CASE WHEN b{index} = 1 THEN {_number(feature.fill)} ELSE "
                f"{_scaled(feature, name)} END"
            )
        else:
            cells.append(f"{_level(feature, table, column, cell, is_blank)} AS {name}")
            coordinates += _positions(feature, name)
        if isinstance(feature, NumberFeature) or BLANK not in feature.levels:
            blanks.append(f"CASE WHEN {is_blank} THEN 1 ELSE 0 END AS b{index}")

    most_blanks = len(columns) - preparation.least_present
    count = _sum([item.rpartition(" ")[2] for item in blanks] or ["0"])
    steps = {"cells": _select(cells)}
    if blanks:
        steps["blanks"] = _select(blanks)
    source = f"FROM {', '.join(steps)} WHERE {count} <= {most_blanks}"
    steps["prepared"] = _select(_numbered(coordinates), source)
    if components := preparation.components:
        centred = [f"(x{axis} - {_number(mean)})" for axis, mean in enumerate(components.mean)]
        sums = [
            _sum(
                [f"{term} * {_number(factor)}" for term, factor in zip(centred, axis, strict=True)]
            )
            for axis in components.axes.T
        ]
        steps["projected"] = _select(_numbered(sums), "FROM prepared")
    return _HEADER + _nearest(model, steps)


def _nearest(model: CenterModel, steps: dict[str, str]) -> str:
    centers = METRICS[model.metric].project(model.centers, model.centers)
    axes, points = range(centers.shape[1]), [*steps][-1]
    term = {
        "euclidean": "(x{0} - c{0}) * (x{0} - c{0})",
        "manhattan": "ABS(x{0} - c{0})",
        "cosine": "x{0} * (0 - c{0})",
    }
    if model.metric == "haversine":
        north, east = (f"POWER(SIN(RADIANS(x{axis} - c{axis}) / 2), 2)" for axis in axes)
        distance = f"{north} + COS(RADIANS(x0)) * COS(RADIANS(c0)) * {east}"
    else:
        distance = _sum([term[model.metric].format(axis) for axis in axes])
    rows = [f"({label}, {', '.join(map(_number, center))})" for label, center in enumerate(centers)]
    steps[f"centers (label, {', '.join(f'c{axis}' for axis in axes)})"] = (
        "VALUES\n    " + ",\n    ".join(rows)
    )
    steps["distances"] = _select(["label", f"{distance} AS distance"], f"FROM {points}, centers")
    body = ",\n".join(f"  {name} AS ({query})" for name, query in steps.items())
    return (
        f"(WITH\n{body}\n"
        "SELECT label FROM distances WHERE distance IS NOT NULL ORDER BY distance, label LIMIT 1)\n"
    )


def _value_cases(feature: NumberFeature, column: Column, cell: str) -> str:
    """NULL for text that is no number, which SQLite's CAST alone would quietly take for 0."""
    if feature.role == "date":
        return f"ELSE JULIANDAY({cell}) - " + (
            "JULIANDAY('00:00')" if column.unit == "time" else str(_JULIAN_1970)
        )
    number = f"CAST({cell} AS DOUBLE PRECISION)"
    cases = f"WHEN {number} = {cell} THEN {number}"
    if feature.spelling.decimal == "comma":
        pointed = f"REPLACE(REPLACE(CAST({cell} AS VARCHAR), '.', ''), ',', '.')"
        number = f"CAST({pointed} AS DOUBLE PRECISION)"
        cases += f" WHEN {number} = CAST({pointed} AS VARCHAR) THEN {number}"
    return cases


def _scaled(feature: NumberFeature, value: str) -> str:
    if feature.log_unit is not None:
        value = f"SIGN({value}) * LN(1 + ABS({value}) / {_number(feature.log_unit)})"
    return f"({value} - {_number(feature.offset)}) / {_number(feature.scale)}"


def _level(feature: CategoryFeature, table: Table, column: Column, cell: str, is_blank: str) -> str:
    """The level's place in the feature, or -1."""
    places = feature.places(column)[codes_of(column)]
    # SQLite takes the name of a column that is missing for a text, which must not get a cluster.
    is_a_level = category_key(column.name) in map(category_key, feature.levels)
    cases = (
        [] if is_a_level else [f"WHEN CAST({cell} AS VARCHAR) = {_quoted(column.name)} THEN NULL"]
    )
    for place, level in enumerate(feature.levels):
        is_level = f"{_folded(cell)} IN ({_spellings(table, column, places == place, level)})"
        cases.append(f"WHEN {is_blank if level == BLANK else is_level} THEN {place}")
    return "CASE\n      " + "\n      ".join(cases) + "\n      ELSE -1 END"


def _positions(feature: CategoryFeature, place: str) -> Iterator[str]:
    for axis, fill in enumerate(feature.fill):
        own, average = _number(feature.step), _number(fill)
        yield f"CASE {place} WHEN {axis} THEN {own} WHEN -1 THEN {average} ELSE 0 * {place} END"


def _folded(cell: str) -> str:
    return f"LOWER(TRIM(CAST({cell} AS VARCHAR)))"


def _spellings(table: Table, column: Column, rows: np.ndarray, usual: str) -> str:
    """All that `_folded` may make of the marked rows' cells, in whatever type they are stored."""
    found = set()
    for text in {usual, *table.texts(column, np.flatnonzero(rows))}:
        text = text.strip(" ").replace("\0", "")
        found |= {text.lower(), text.translate(_ASCII_LOWER), *_STORED_AS.get(text.lower(), ())}
        if (whole := text.removesuffix(".0")).isdecimal() and len(whole) < 16:
            found |= {str(int(whole)), f"{int(whole)}.0"}
    return ", ".join(map(_quoted, sorted(found)))


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _number(value: float) -> str:
    """With an exponent, so that it is a double everywhere, and never an integer or a decimal."""
    text = repr(float(value))
    text += "" if "e" in text else "e0"
    return f"({text})" if text.startswith("-") else text


def _sum(terms: Sequence[str]) -> str:
    starts = range(0, len(terms), _TERMS_IN_A_SUM)
    return " + ".join(f"({' + '.join(terms[start : start + _TERMS_IN_A_SUM])})" for start in starts)


def _numbered(coordinates: Iterable[str]) -> list[str]:
    return [f"{coordinate} AS x{axis}" for axis, coordinate in enumerate(coordinates)]


def _select(items: Sequence[str], source: str = "") -> str:
    return "SELECT\n    " + ",\n    ".join(items) + (f"\n    {source}" if source else "")
