"""Labels for rows that are read only once, as in `predict`."""

import numpy as np

from centroidal.rows.assigners.codes import empty_targets, empty_tile
from centroidal.rows.kernels.codes import Frame
from centroidal.rows.kernels.single_pass import SHORTEST, glance
from centroidal.rows.kernels.tiles import ROWS, aim_targets
from centroidal.rows.nearest import nearest
from centroidal.support.compiler.lanes import LANES
from centroidal.support.threads import run_parallel, split_range, thread_count

# With few columns and more centres, boxes pay even for one pass.
_MOST_UNBOXED = 64
_WORTH_A_THREAD = 1 << 24  # in multiplications


def nearest_at_a_glance(
    points: np.ndarray, centers: np.ndarray, n_threads: int | None = None
) -> np.ndarray:
    """The labels of `nearest`, in one pass and no extra memory where the values suit float32."""
    return labels_and_slack(points, centers, n_threads)[0]


def labels_and_slack(
    points: np.ndarray, centers: np.ndarray, n_threads: int | None = None
) -> tuple[np.ndarray, float]:
    """Every row is nearer to its centre than to any other by the slack at least, which may be 0."""
    (n, d), k, centers = points.shape, len(centers), np.ascontiguousarray(centers, np.float64)
    if d <= 3 and k > _MOST_UNBOXED:
        return nearest(points, centers, n_threads), 0.0
    origin = np.zeros(d + LANES, points.dtype)
    # A median of a few centres lies amid the rows, whatever the outliers.
    few = np.sort(centers[:: k // 8 + 1], axis=0)
    with np.errstate(over="ignore"):
        origin[:d] = few[len(few) // 2]
    targets, labels = empty_targets(k, d), np.empty(n, np.int32)
    frame = Frame(origin.astype(np.float64), 1.0)
    error = aim_targets(centers, frame, targets, targets.codes.view(np.int16))

    def label(span: tuple[int, int]) -> float:
        rows, listed, tile = slice(*span), np.empty(ROWS, np.int32), empty_tile(targets, d)
        return glance(points[rows], origin, centers, targets, error, tile, listed, labels[rows])

    parts = min(4 * thread_count(n_threads), 1 + n * (k + 16) * (d + 8) // _WORTH_A_THREAD)
    is_suited = 2**15 * SHORTEST < targets.lengths.max() < np.inf
    slack = min(run_parallel(label, split_range(n, n, parts), n_threads)) if is_suited else -1
    return (labels, slack) if slack >= 0 else (nearest(points, centers, n_threads), 0.0)
