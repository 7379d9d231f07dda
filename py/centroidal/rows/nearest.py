"""One-off questions about rows and centres."""

import numpy as np

from centroidal.rows.assigners.boxed import Boxed
from centroidal.rows.assigners.choice import MOST_BOXED_COLUMNS, Assigner, Coded
from centroidal.rows.assigners.moves import empty_moves
from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.distances import squared_to_labels
from centroidal.rows.spans import Spans
from centroidal.support.errors import InputError
from centroidal.work import Work, finish

# With fewer centres, one pass does not repay sorting the rows.
_WORTH_SORTING = 96


def _as_centers(centers: np.ndarray, points: np.ndarray) -> np.ndarray:
    if centers.shape[1] != points.shape[1]:
        raise InputError(
            f"The rows have {points.shape[1]} columns, but the centres have {centers.shape[1]}. "
            "Give the same columns as in the fit."
        )
    return np.ascontiguousarray(centers, np.float64)


def find_nearest(
    points: np.ndarray,
    centers: np.ndarray,
    n_threads: int | None = None,
    extent: Extent | None = None,
) -> Work[np.ndarray]:
    """Each row's nearest centre as int32, the lowest on a tie. An `extent` saves the survey."""
    centers = _as_centers(centers, points)
    (n, d), k = points.shape, len(centers)
    labels = np.full(n, -1, np.int32)
    if not n:
        return labels
    extent = extent or survey(points, n_threads=n_threads)
    survey(centers, "centers")
    assigner: Assigner = (
        Boxed(points, extent, k, ordered=k >= _WORTH_SORTING)
        if d <= MOST_BOXED_COLUMNS
        else Coded(points, extent, k)
    )
    assigner.aim(centers)

    def label(span: slice) -> None:
        rows, moves = points[span], empty_moves(span.stop - span.start)
        state, scratch = assigner.lay_out(rows), assigner.scratch(len(rows))
        assigner.assign(rows, state, labels[span], scratch, moves)
        labels[span][moves.rows[: len(rows)]] = moves.labels[: len(rows)]

    spans = Spans(n, d, k, n_threads)
    yield from spans.run(label, spans.slices)
    return labels


def nearest(points: np.ndarray, centers: np.ndarray, n_threads: int | None = None) -> np.ndarray:
    return finish(find_nearest(points, centers, n_threads))


def squared_to_own(points: np.ndarray, centers: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The float64 squared distance from each row to the centre that it is labelled with."""
    labels = np.ascontiguousarray(labels, np.int32)
    if len(labels) != len(points) or (labels.view(np.uint32) >= len(centers)).any():
        raise ValueError("Every row needs the label of one of the centres.")
    squared = np.empty(len(points))
    squared_to_labels(points, _as_centers(centers, points), labels, squared)
    return squared
