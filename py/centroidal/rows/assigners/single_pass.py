"""Labels for rows that are read only once, as in `predict`."""

import numpy as np

from centroidal.rows.assigners.boxed import BoxedAssigner
from centroidal.rows.assigners.choice import (
    MOST_BOXED_COLUMNS,
    Assigner,
    CodedAssigner,
    row_cost,
    spans_for,
)
from centroidal.rows.assigners.codes import empty_targets, empty_tile
from centroidal.rows.assigners.kernels.codes import Frame
from centroidal.rows.assigners.kernels.single_pass import SHORTEST, label_in_one_pass
from centroidal.rows.assigners.kernels.tiles import ROWS, aim_targets
from centroidal.rows.assigners.moves import empty_moves
from centroidal.rows.checks import is_narrow, survey
from centroidal.support.blocks import map_blocks, map_spans
from centroidal.support.compiler.lanes import LANES
from centroidal.work import Work

# In up to so many columns and past so many centres, boxes pay even for one pass.
_FEW_COLUMNS, _MOST_UNBOXED = 3, 64
# With fewer centres, one pass does not repay sorting the rows.
_WORTH_SORTING = 96


def label_once(
    points: np.ndarray, centers: np.ndarray, n_threads: int | None
) -> Work[tuple[np.ndarray, float]]:
    """Labels, and by how much at least every row is nearer to its centre than to any other."""
    (n, d), k = points.shape, len(centers)
    labels, slack = np.empty(n, np.int32), -1.0
    if not is_narrow(points) and (d > _FEW_COLUMNS or k <= _MOST_UNBOXED):
        slack = yield from _in_float32(points, centers, labels, n_threads)
    if slack < 0:
        yield from _by_layout(points, centers, labels, n_threads)
    return labels, max(slack, 0.0)


def _in_float32(
    points: np.ndarray, centers: np.ndarray, labels: np.ndarray, n_threads: int | None
) -> Work[float]:
    """Needs no extra memory. Returns the slack, or -1 if the values do not suit float32."""
    (n, d), k = points.shape, len(centers)
    origin, targets = np.zeros(d + LANES, points.dtype), empty_targets(k, d)
    # A median of a few centres lies amid the rows, whatever the outliers.
    few = np.sort(centers[:: k // 8 + 1], axis=0)
    with np.errstate(over="ignore"):
        origin[:d] = few[len(few) // 2]
    frame = Frame(origin.astype(np.float64), 1.0)
    error = aim_targets(centers, frame, targets, targets.codes.view(np.int16))
    if not 2**15 * SHORTEST < targets.lengths.max() < np.inf:
        return -1.0

    def label(span: slice) -> float:
        scratch = empty_tile(targets, d), np.empty(ROWS, np.int32)
        return label_in_one_pass(
            points[span], origin, centers, targets, error, *scratch, labels[span]
        )

    return min((yield from map_spans(label, n, row_cost(d, k), "Assigning rows", n_threads)))


def _by_layout(
    points: np.ndarray, centers: np.ndarray, labels: np.ndarray, n_threads: int | None
) -> Work[None]:
    """The first round of a fit, which suits values of any size."""
    (n, d), k, extent = points.shape, len(centers), survey(points, n_threads=n_threads)
    assigner: Assigner = (
        BoxedAssigner(points, extent, k, ordered=k >= _WORTH_SORTING)
        if d <= MOST_BOXED_COLUMNS
        else CodedAssigner(points, extent, k)
    )
    assigner.aim(centers)
    labels.fill(-1)

    def label(span: slice) -> None:
        rows, moves = points[span], empty_moves(span.stop - span.start)
        assigner.assign(
            rows, assigner.lay_out(rows), labels[span], assigner.scratch(len(rows)), moves
        )
        labels[span][moves.rows[: len(rows)]] = moves.labels[: len(rows)]

    spans = spans_for(n, d, k, n_threads)
    yield from map_blocks(label, spans, n * row_cost(d, k), "Assigning rows", n_threads)
