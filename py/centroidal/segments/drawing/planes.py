"""The rows on two columns of the user's choice."""

import numpy as np

from centroidal.reports.frames import Recorder
from centroidal.rows.sums import labelled_means
from centroidal.segments.drawing.picture import Picture, axis_title, drawn_points
from centroidal.segments.drawing.ticks import Tick, ticks_of
from centroidal.segments.preparing.features import NumberFeature, cells_of
from centroidal.segments.preparing.selection import measurable
from centroidal.segments.segmentation import Segmentation
from centroidal.support.errors import InputError
from centroidal.tables.columns import Column

_WIDTH, _HEIGHT = 1.5, 1.0  # as the stage's, since two columns have no common scale
_FEW_VALUES, _JITTER = 12, 0.6


def draw_columns(segmentation: Segmentation, x: str, y: str) -> Picture:
    table, prepared = segmentation.labelling.table, segmentation.prepared
    rows = segmentation.encoded.rows[drawn_points(segmentation)]
    columns = [measurable(table, table.column(name)) for name in (x, y)]
    is_known = np.isfinite(cells_of(columns[0])[rows]) & np.isfinite(cells_of(columns[1])[rows])
    if not is_known.any():
        raise InputError(f"No row has both {x} and {y}. Choose other columns.")
    rows, rng = rows[is_known], np.random.default_rng(0)
    units = prepared.preparation.log_units if prepared else {}
    (across, x_ticks, x_label), (up, y_ticks, y_label) = (
        _axis(column, rows, length, units.get(column.name), rng)
        for column, length in zip(columns, (_WIDTH, _HEIGHT), strict=True)
    )
    points, labels = np.column_stack([across, up]), segmentation.labelling.labels[rows]
    recorder, k = Recorder(points), len(segmentation.centers)
    caption = "Each number stands at the mean of its segment\N{RIGHT SINGLE QUOTATION MARK}s rows."
    recorder.show("result", labelled_means(points, labels, None, k), labels, caption=caption)
    n_rows = len(segmentation.encoded.rows)
    note = f"{len(rows):,} of the {n_rows:,} rows are drawn." * (len(rows) < n_rows)
    lines = table.lines_of(rows)
    return Picture(
        rows, lines, recorder.recording(), x_label, y_label, x_ticks, y_ticks, note, False
    )


def _axis(
    column: Column,
    rows: np.ndarray,
    length: float,
    log_unit: float | None,
    rng: np.random.Generator,
) -> tuple[np.ndarray, list[Tick], str]:
    """Levels and steps are spread a little, so that their rows can be seen."""
    cells = cells_of(column)[rows]
    values, codes = np.unique(cells, return_inverse=True)
    if column.role == "category" or len(values) <= _FEW_VALUES:
        step, spell = (
            length / len(values),
            (*column.levels, "blank").__getitem__ if column.levels else column.spell_round,
        )
        ticks = [Tick(at * step, spell(value)) for at, value in enumerate(values.tolist())]
        return (codes + _JITTER * (rng.random(len(codes)) - 0.5)) * step, ticks, column.name
    low, high = NumberFeature(column.name, log_unit=log_unit).encode(values[[0, -1]]).tolist()
    feature = NumberFeature(column.name, log_unit=log_unit, offset=low, scale=(high - low) / length)
    return feature.encode(cells), ticks_of(feature, column), axis_title(feature)
