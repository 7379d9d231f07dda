"""The table of distances from rows to centres."""

import numpy as np

from centroidal.rows.checks import survey
from centroidal.rows.kernels.transform import STAGED_ROWS, WIDTH, Panels, fill_distances
from centroidal.support.threads import run_parallel, split_range, thread_count

# Below this many products, waking a thread costs more than it saves.
_WORTH_A_THREAD = 1 << 22


def distances_to_centers(
    points: np.ndarray, centers: np.ndarray, n_threads: int | None = None
) -> np.ndarray:
    """(n, k) Euclidean distances in the type of `points`, accurate at any offset and scale."""
    (n, d), k = points.shape, len(centers)
    panels = _panels(centers, points.dtype)
    distances = np.empty((n, k), points.dtype)

    def fill(span: tuple[int, int]) -> bool:
        rows, staged = slice(*span), np.zeros((STAGED_ROWS, d), points.dtype)
        return fill_distances(points[rows], panels, staged, distances[rows])

    parts = 1 if n * k * (d + 8) < _WORTH_A_THREAD else 4 * thread_count(n_threads)
    if not all(run_parallel(fill, split_range(n, n, parts), n_threads)):
        survey(points)  # names the row and the column
    return distances


def _panels(centers: np.ndarray, dtype: np.dtype) -> Panels:
    k, d = centers.shape
    shifted = np.zeros((-(-k // WIDTH) * WIDTH, d), dtype)
    floors = np.full(len(shifted), np.sqrt(np.finfo(dtype).tiny) * 2**16, dtype)
    origin = np.zeros(d, dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        if dtype == np.float32:
            origin[:] = centers.mean(axis=0)
        shifted[:k] = centers - origin
        if dtype == np.float32:
            # Rounding moves a shifted centre, and a row near it, by 2^-24 of its length at most.
            floors[:k] += np.sqrt(np.einsum("ij,ij->i", shifted[:k], shifted[:k])) / 64
    by_panel = np.ascontiguousarray(shifted.reshape(-1, WIDTH, d).transpose(0, 2, 1))
    return Panels(origin, by_panel, floors.reshape(-1, WIDTH), centers)
