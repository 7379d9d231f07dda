"""The table of distances from rows to centres."""

import numpy as np

from centroidal.rows.checks import survey
from centroidal.rows.costs import costs_from, lay_out
from centroidal.rows.kernels.transform import STAGED_ROWS, WIDTH, Panels, fill_distances
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.rows.sparse import AnyRows, SparseRows, squared_to
from centroidal.support.blocks import map_spans
from centroidal.work import finish

# Below this share of the squared lengths, products have cancelled, and differences decide.
_CANCELLED = 2.0**-16


def distance_table(
    rows: AnyRows, centers: np.ndarray, metric: Metric = EUCLIDEAN, n_threads: int | None = None
) -> np.ndarray:
    """(n, k) distances between embedded rows and centres, as `assign` measures them."""
    if isinstance(rows, SparseRows):
        costs = metric.costs(_sparse_squares(rows, centers), rows)
        return costs if metric.is_squared else np.sqrt(costs, out=costs)
    if not metric.has_means:
        laid_out = lay_out(rows, np.ones(len(rows)), centers, metric, boxed=False)
        return np.ascontiguousarray(costs_from(laid_out, np.arange(len(centers)))[:, : len(rows)].T)
    table = _euclidean(rows, centers, n_threads)
    return metric.costs(np.square(table, out=table), rows) if metric.is_squared else table


def _sparse_squares(rows: SparseRows, centers: np.ndarray) -> np.ndarray:
    lengths = rows.squares[:, None] + np.square(centers).sum(axis=1)
    squared = finish(rows.times(centers.T)) * -2
    squared += lengths
    near_rows, near_centers = np.nonzero(squared < lengths * _CANCELLED)
    squared[near_rows, near_centers] = squared_to(rows, centers, near_centers, near_rows)
    return squared


def _euclidean(points: np.ndarray, centers: np.ndarray, n_threads: int | None) -> np.ndarray:
    """In the type of `points`, and accurate at any offset and scale."""
    (n, d), k = points.shape, len(centers)
    panels, distances = _panels(centers, points.dtype), np.empty((n, k), points.dtype)

    def fill(span: slice) -> bool:
        staged = np.zeros((STAGED_ROWS, d), points.dtype)
        return fill_distances(points[span], panels, staged, distances[span])

    if not all(finish(map_spans(fill, n, k * (d + 8) / 16, "Measuring distances", n_threads))):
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
