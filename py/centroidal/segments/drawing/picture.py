"""Where a segmentation's rows are drawn: in their own plane, or on two principal components."""

import math
from dataclasses import dataclass

import numpy as np

from centroidal.reports.frames import Recording
from centroidal.rows.metric import EUCLIDEAN, HAVERSINE
from centroidal.rows.pca import principal_components
from centroidal.segments.drawing.replay import Projection, replay
from centroidal.segments.drawing.ticks import Tick, ticks_of
from centroidal.segments.memory import Memory
from centroidal.segments.preparing.features import Feature, NumberFeature
from centroidal.segments.preparing.learning import MOST_SAMPLED
from centroidal.segments.segmentation import Segmentation
from centroidal.work import Progress, Work


@dataclass(frozen=True)
class Picture:
    rows: np.ndarray  # (m,) where each point is in the table
    lines: np.ndarray  # and in the file
    recording: Recording  # its last frame is the result
    x_label: str
    y_label: str
    x_ticks: list[Tick]  # in the column's own units; none on a projection
    y_ticks: list[Tick]
    note: str
    has_cells: bool  # whether the clusters are the Voronoi cells of the plane on screen


def drawn_points(segmentation: Segmentation) -> np.ndarray:
    n_rows, prepared = len(segmentation.encoded.rows), segmentation.prepared
    if n_rows <= MOST_SAMPLED or not prepared:
        return np.arange(0, n_rows, -(-n_rows // MOST_SAMPLED))
    return np.unique(prepared.sample)


def jitter(values: np.ndarray) -> np.ndarray:
    """Heights for the rows of a single column, which would hide one another on a line."""
    return (np.random.default_rng(0).random(len(values)) - 0.5) * (float(np.ptp(values)) / 4 or 1)


def draw(segmentation: Segmentation, memory: Memory | None = None) -> Work[Picture]:
    yield Progress("Drawing the rows")
    encoded, metric = segmentation.encoded, segmentation.metric
    drawn = drawn_points(segmentation)
    points, rows = encoded.points[drawn], encoded.rows[drawn]
    project, x_label, y_label, note = yield from _plane(segmentation, points, memory or Memory())

    recording = replay(segmentation, drawn, project)
    if points.shape[1] == 1:
        recording["points"][1::2] = jitter(points)
    if len(drawn) < len(encoded.points):
        note += (
            f" {len(drawn):,} of the {len(encoded.points):,} rows are drawn; all were clustered."
        )
    has_cells = (
        points.shape[1] <= 2
        and metric == EUCLIDEAN
        and segmentation.model is not None
        and not segmentation.pieces
    )
    lines = segmentation.labelling.table.lines_of(rows)
    x_ticks, y_ticks = _ticks(segmentation, points)
    return Picture(
        rows, lines, recording, x_label, y_label, x_ticks, y_ticks, note.strip(), has_cells
    )


def _ticks(segmentation: Segmentation, points: np.ndarray) -> list[list[Tick]]:
    prepared = segmentation.prepared
    ticks: list[list[Tick]] = [[], []]
    if prepared and points.shape[1] <= 2 and segmentation.metric != HAVERSINE:
        preparation = prepared.preparation
        parts = zip(preparation.features, prepared.selection.forming, strict=True)
        for axis, (feature, column) in enumerate(() if preparation.components else parts):
            ticks[axis] = ticks_of(feature, column)
    return ticks


def _plane(
    segmentation: Segmentation, points: np.ndarray, memory: Memory
) -> Work[tuple[Projection, str, str, str]]:
    prepared, width = segmentation.prepared, points.shape[1]
    if segmentation.metric == HAVERSINE:
        return (
            (lambda places: places[:, ::-1]),
            segmentation.columns[1],
            segmentation.columns[0],
            "",
        )
    if prepared is not None and width <= 2:
        titles = [f"Principal component {axis + 1}" for axis in range(width)]
        if prepared.preparation.components is None:
            titles = [axis_title(feature) for feature in prepared.preparation.features]
        note = (
            "One column was clustered. Its rows are spread upwards only so that they can be seen."
        )
        return (
            (lambda places: np.pad(places, ((0, 0), (0, 2 - width)))),
            titles[0],
            titles[-1] if width == 2 else "",
            note if width == 1 else "",
        )

    def embed(places: np.ndarray) -> np.ndarray:
        seen = segmentation.metric.embed(segmentation.as_seen(places))
        return seen if seen.shape[1] > 1 else np.pad(seen, ((0, 0), (0, 1)))

    key = segmentation.encoded, segmentation.metric, segmentation.column_weights
    components = yield from memory.recall(
        "plane", key, lambda: principal_components(embed(points), None, 2)
    )
    first, second = components.shares
    note = (
        f"A projection: these two principal components show {math.floor(100 * (first + second))}% "
        "of the variance, so clusters that overlap here may lie apart."
    )
    return (
        lambda places: components.project(embed(np.ascontiguousarray(places))),
        f"Component 1 ({first:.0%})",
        f"Component 2 ({second:.0%})",
        note,
    )


def axis_title(feature: Feature) -> str:
    is_logged = isinstance(feature, NumberFeature) and feature.log_unit
    return f"{feature.column} (logarithmic)" if is_logged else feature.column
