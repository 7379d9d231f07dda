"""Labels for rows that are read only once, as in `predict`."""

import numpy as np

from centroidal.kernels.glance import CENTERS, ROWS, Filter, Scratch, fill_filter, glance
from centroidal.kernels.lanes import LANES
from centroidal.rows.nearest import nearest
from centroidal.threads import run_parallel, split_range, thread_count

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
    padded = -(-k // CENTERS) * CENTERS
    origin = np.zeros(d + LANES, points.dtype)
    # A median of a few centres lies amid the rows, whatever the outliers.
    few = np.sort(centers[:: k // 8 + 1], axis=0)
    with np.errstate(over="ignore"):
        origin[:d] = few[len(few) // 2]
    codes, steps = np.zeros((padded, (d + 1) // 2), np.int32), np.zeros(padded, np.float32)
    sieve = Filter(origin, codes, steps, np.full(padded, np.inf, np.float32), centers)
    labels = np.empty(n, np.int32)

    def label(span: tuple[int, int]) -> float:
        # Vectors that straddle two cache lines take twice as long to load.
        memory = np.empty((LANES + d + LANES + padded + 1) * ROWS, np.float32)
        skip = -memory.__array_interface__["data"][0] // 4 % ROWS
        tiles = memory[skip : skip - ROWS].reshape(-1, ROWS)
        scratch = Scratch(tiles[:LANES].reshape(-1), tiles[LANES:-padded], tiles[-padded:])
        return glance(points[slice(*span)], sieve, scratch, labels[slice(*span)])

    parts = min(4 * thread_count(n_threads), 1 + n * (k + 16) * (d + 8) // _WORTH_A_THREAD)
    slack = (
        min(run_parallel(label, split_range(n, n, parts), n_threads)) if fill_filter(sieve) else -1
    )
    return (labels, slack) if slack >= 0 else (nearest(points, centers, n_threads), 0.0)
