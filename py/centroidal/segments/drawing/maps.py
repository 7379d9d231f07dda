"""Texts, and the rows of a wide table, on a t-SNE map."""

from dataclasses import dataclass

import numpy as np

from centroidal.maps.tsne import MapSettings, lay_out_map
from centroidal.reports.frames import Recorder
from centroidal.segments.drawing.picture import Picture
from centroidal.segments.segmentation import Segmentation
from centroidal.work import Work

WIDE_COLUMNS = 32
NOTE = "A t-SNE map: near points are alike, but distances and sizes are not to scale."
_MOST_MAPPED = 10_000


@dataclass(frozen=True)
class RowMap:
    rows: np.ndarray  # (m,) of the table
    points: np.ndarray  # (m, 2)
    note: str


def has_map(segmentation: Segmentation) -> bool:
    return segmentation.prepared is None or (
        len(segmentation.columns) >= WIDE_COLUMNS and not segmentation.column_weights
    )


def mapped_places(segmentation: Segmentation) -> np.ndarray:
    """Among the encoded rows."""
    n_rows = len(segmentation.encoded.rows)
    return np.sort(np.random.default_rng(0).permutation(n_rows)[:_MOST_MAPPED])


def map_rows(segmentation: Segmentation, watch: bool = False) -> Work[RowMap]:
    """It does not depend on the labels. If watched, it yields the points as they settle."""
    encoded, places = segmentation.encoded, mapped_places(segmentation)
    if segmentation.sketch:
        points = yield from segmentation.sketch(encoded.rows[places])
    else:
        points = segmentation.metric.embed(encoded.points[places])
    positions = yield from lay_out_map(np.ascontiguousarray(points), MapSettings(), watch)
    sampling = f" {len(places):,} of the {len(encoded.rows):,} rows are drawn."
    return RowMap(
        encoded.rows[places], positions, NOTE + sampling * (len(places) < len(encoded.rows))
    )


def map_picture(segmentation: Segmentation) -> Work[Picture]:
    """With each number at the median of its rows, since a mean may lie between two islands."""
    found = yield from map_rows(segmentation)
    labels, recorder = segmentation.labelling.labels[found.rows], Recorder(found.points)
    groups = (found.points[labels == j] for j in range(len(segmentation.centers)))
    recorder.show(
        "result",
        np.array([np.median(own, axis=0) if len(own) else (0, 0) for own in groups]),
        labels,
    )
    lines = segmentation.labelling.table.lines_of(found.rows)
    return Picture(found.rows, lines, recorder.recording(), "", "", [], [], found.note, False)
