"""A model as one SQL expression, with the same arithmetic as `predict`."""

from collections.abc import Sequence

import numpy as np

from centroidal.rows.metric import METRICS
from centroidal.segments.edits import Edit
from centroidal.segments.exporting.sql_cells import Cell, literal
from centroidal.segments.exporting.sql_dialects import DIALECTS, Dialect
from centroidal.segments.model import CenterModel, Model
from centroidal.segments.preparing.encoding import find_columns
from centroidal.segments.preparing.features import BLANK, Feature, NumberFeature
from centroidal.support.errors import InputError, check_limit
from centroidal.tables.table import Table

# PostgreSQL allows 1,664 columns in a row. SQLite and DuckDB allow expressions 1,000 deep.
MOST_COORDINATES = 1_600
_TERMS_IN_A_SUM = 40
_HEADER = """\
/* For {}. The number of a row's cluster, or NULL if the row cannot be scored. Use it as in:
   SELECT *, <this expression> AS cluster FROM my_table */
"""


class _Steps:
    """Subqueries, each of which names what it works out from the one before."""

    def __init__(self, dialect: Dialect, columns: Sequence[str]) -> None:
        self.dialect, self.source, self._prefix = dialect, "", "x_"
        while any(name.lower().startswith(self._prefix) for name in columns):
            self._prefix += "q"

    def name(self, terms: Sequence[str]) -> list[str]:
        if not self.dialect.names_terms:
            self.check(sum(map(len, terms)))
            return [f"({term})" for term in terms]
        self._prefix += "p"
        names = [f"{self._prefix}{index}" for index in range(len(terms))]
        items = ",\n    ".join(f"{term} AS {name}" for term, name in zip(terms, names, strict=True))
        inner = f"\n  FROM {self.source}" if self.source else ""
        self.source = f"(SELECT\n    {items}{inner}) AS {self._prefix}step"
        return names

    def check(self, length: int) -> None:
        what, remedy = (
            f"The SQL for {self.dialect.name}",
            "Use fewer columns or clusters, or save the model instead.",
        )
        check_limit(what, length, self.dialect.longest, "characters or more", remedy)


def model_sql(model: Model, table: Table, dialect: str = "sqlite") -> str:
    """`table` is the training table."""
    if not isinstance(model, CenterModel):
        raise InputError(
            "Topics have no SQL form, as SQL cannot split texts into words. Save the model instead."
        )
    preparation = model.preparation
    remedy = "Use fewer columns, or save the model instead."
    check_limit("The model", preparation.spans[-1].stop, MOST_COORDINATES, "coordinates", remedy)
    columns = find_columns(preparation.features, table)
    steps = _Steps(DIALECTS[dialect], [column.name for column in columns])
    cells = [Cell(table, column, steps.dialect) for column in columns]
    n_blank, *point = _prepared(preparation.features, cells, steps)
    if components := preparation.components:
        centred = [
            f"({x} - {literal(mean)})" for x, mean in zip(point, components.mean, strict=True)
        ]
        n_blank, *point = steps.name(
            [n_blank, *(_dot(centred, axis) for axis in components.axes.T)]
        )
    is_kept = f"{n_blank} <= {len(columns) - preparation.least_present}"
    centers = METRICS[model.metric].project(model.centers, model.centers)
    ends = [_edited(j, model.edits, point, model.metric, steps) for j in range(len(centers))]
    if pieces := model.pieces:
        centers, ends = pieces.scaled(pieces.centers), [ends[int(j)] for j in pieces.clusters]
        if pieces.scales is not None:
            point = [f"({point[axis]} * {literal(pieces.scales[axis])})" for axis in pieces.used]
    nearest = _first_sorted if steps.dialect.sorts_centers else _first_least
    return f"{_HEADER.format(dialect)}({nearest(point, centers, ends, model, is_kept, steps)})\n"


def _edited(
    label: int, edits: Sequence[Edit], point: Sequence[str], metric: str, steps: _Steps
) -> str:
    """What becomes of a row whose nearest centre is `label`."""
    for at, edit in enumerate(edits, 1):
        if not edit.is_split:
            label = edit.merged(label)
        elif label == edit.segment:
            first, second = (
                _distance(point, [*map(literal, each)], metric, steps.dialect)
                for each in METRICS[metric].project(edit.centers, edit.centers)
            )
            stays, leaves = (
                _edited(each, edits[at:], point, metric, steps) for each in (label, edit.other)
            )
            steps.check(len(first) + len(second) + len(stays) + len(leaves))
            return f"CASE WHEN {first} <= {second} THEN {stays} ELSE {leaves} END"
    return str(label)


def _prepared(features: Sequence[Feature], cells: Sequence[Cell], steps: _Steps) -> list[str]:
    """The number of blanks, and then the coordinates."""
    blanks, read = ["0"], []
    for feature, cell in zip(features, cells, strict=True):
        if isinstance(feature, NumberFeature):
            scaled = _scaled(feature, cell.number(feature), steps.dialect)
            read.append(f"CASE WHEN {cell.is_blank} THEN {literal(feature.fill)} ELSE {scaled} END")
        else:
            read.append(cell.level(feature))
        if isinstance(feature, NumberFeature) or BLANK not in feature.levels:
            blanks.append(f"CASE WHEN {cell.is_blank} THEN 1 ELSE 0 END")
    n_blank, *names = steps.name([_sum(blanks), *read])
    point = []
    for feature, name in zip(features, names, strict=True):
        if isinstance(feature, NumberFeature):
            point.append(name)
            continue
        for axis, fill in enumerate(feature.fill):
            steps_on_axis = (
                {-1: fill} | dict.fromkeys(range(len(feature.levels)), 0.0) | {axis: feature.step}
            )
            cases = " ".join(f"WHEN {at} THEN {literal(x)}" for at, x in steps_on_axis.items())
            point.append(f"CASE {name} {cases} END")
    return [n_blank, *names] if point == names else steps.name([n_blank, *point])


def _scaled(feature: NumberFeature, value: str, dialect: Dialect) -> str:
    if feature.log_unit is not None:
        value = dialect.sql("SIGN({0}) * LN(1 + ABS({0}) / {1})", value, literal(feature.log_unit))
    return f"({value} - {literal(feature.offset)}) / {literal(feature.scale)}"


def _distance(point: Sequence[str], center: Sequence[str], metric: str, dialect: Dialect) -> str:
    pairs = list(zip(point, center, strict=True))
    if metric == "haversine":
        radians = literal(np.pi / 180)
        north, east = (f"POWER(SIN(({x} - {c}) * {radians} / 2), 2)" for x, c in pairs)
        return f"{north} + COS({point[0]} * {radians}) * COS({center[0]} * {radians}) * {east}"
    square = "({0} - {1}) * ({0} - {1})" if dialect.names_terms else "POWER({0} - {1}, 2)"
    term = {"euclidean": square, "manhattan": "ABS({0} - {1})", "cosine": "{0} * (0 - {1})"}
    return _sum([term[metric].format(*pair) for pair in pairs])


def _first_sorted(
    point: Sequence[str],
    centers: np.ndarray,
    ends: Sequence[str],
    model: CenterModel,
    is_kept: str,
    steps: _Steps,
) -> str:
    rows = ",\n    ".join(
        f"({label}, {', '.join(map(literal, center))})" for label, center in enumerate(centers)
    )
    # SQLite gives the columns of VALUES these names, and takes no others.
    label, *center = names = [f"column{number + 1}" for number in range(len(point) + 1)]
    header = "" if steps.dialect.name == "sqlite" else f" ({', '.join(names)})"
    distance, segment = _distance(point, center, model.metric, steps.dialect), label
    if model.edits or model.pieces:
        cases = " ".join(f"WHEN {j} THEN {end}" for j, end in enumerate(ends))
        segment = f"CASE {label} {cases} END"
    ranked = (
        f"(SELECT {segment} AS label, {label} AS place, {distance} AS distance\n"
        f"  FROM {steps.source}\n"
        f"  CROSS JOIN (VALUES\n    {rows}) AS centers{header}\n  WHERE {is_kept}) AS distances"
    )
    first = "SELECT label FROM {0} WHERE distance < 1e300 ORDER BY distance, place LIMIT 1"
    return steps.dialect.sql(first, ranked)


def _first_least(
    point: Sequence[str],
    centers: np.ndarray,
    ends: Sequence[str],
    model: CenterModel,
    is_kept: str,
    steps: _Steps,
) -> str:
    steps.check(2 * len(centers) * sum(map(len, point)))
    metric, k = model.metric, len(centers)
    distances = [_distance(point, [*map(literal, each)], metric, steps.dialect) for each in centers]
    is_kept, *named = steps.name([is_kept, *distances, *(ends if model.edits else ())])
    distances, ends = named[:k], named[k:] or ends
    cases = "\n  ".join(
        f"WHEN {each} THEN {end}" for each, end in zip(distances, ends, strict=True)
    )
    # LEAST wants two terms.
    least = ",\n  ".join(distances * (2 if len(distances) == 1 else 1))
    label = f"CASE WHEN {is_kept} THEN CASE LEAST({least})\n  {cases} END END"
    text = f"SELECT {label} FROM {steps.source}" if steps.source else label
    steps.check(len(text))
    return text


def _dot(terms: Sequence[str], factors: np.ndarray) -> str:
    return _sum(
        [f"{term} * {literal(factor)}" for term, factor in zip(terms, factors, strict=True)]
    )


def _sum(terms: Sequence[str]) -> str:
    starts = range(0, len(terms), _TERMS_IN_A_SUM)
    return " + ".join(f"({' + '.join(terms[start : start + _TERMS_IN_A_SUM])})" for start in starts)
