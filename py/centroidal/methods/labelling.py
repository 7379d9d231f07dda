"""Rows in memory against centres that are already fitted, under any metric."""

from collections.abc import Callable
from typing import Any

import numpy as np

from centroidal.kmeans.sphere import unit_rows
from centroidal.rows.assigners.single_pass import nearest_at_a_glance
from centroidal.rows.checks import as_points, as_weights, survey
from centroidal.rows.dense import as_dense, is_sparse
from centroidal.rows.distances import distances_to_centers
from centroidal.rows.nearest import nearest, squared_to_own
from centroidal.rows.sparse import SparseRows, nearest_sparse, squared_to
from centroidal.rows.sums import exact_sum
from centroidal.support.errors import InputError
from centroidal.work import finish

_OF_MEANS = ("euclidean", "cosine")
_OF_MEDOIDS = ("manhattan", "haversine")


def _comparable(points: Any, centers: Any, metric: str) -> tuple[Any, np.ndarray]:
    """Checked rows and centres, in the space where `metric` is measured."""
    if metric not in _OF_MEANS + _OF_MEDOIDS:
        raise InputError(f"metric is {metric!r}. Give one of {', '.join(_OF_MEANS + _OF_MEDOIDS)}.")
    if not (is_sparse(points) and metric in _OF_MEANS):
        points = as_points(as_dense(points, f"the {metric} metric"))
    centers = as_points(centers, "centers").astype(np.float64, copy=False)
    if points.shape[1] != centers.shape[1]:
        raise InputError(
            f"X has {points.shape[1]} columns, but the centres have {centers.shape[1]}. "
            "Give the same columns as in the fit."
        )
    survey(centers, "centers")
    if metric in _OF_MEDOIDS:
        from centroidal.rows.costs import embed

        return embed(points, metric), embed(centers, metric, "centers")
    if is_sparse(points):
        points = SparseRows.of(points)
    if metric == "euclidean":
        return points, centers
    if isinstance(points, SparseRows):
        units: Any = points.units()
    else:
        survey(points)
        units = unit_rows(points)
    # Scaling a unit centre again could move its last bit, and a tied row with it.
    is_unit = np.abs(np.square(centers).sum(axis=1, keepdims=True) - 1) < 1e-14
    return units, np.where(is_unit, centers, unit_rows(centers))


def _nearest(
    points: Any,
    centers: np.ndarray,
    metric: str,
    n_threads: int | None,
    for_dense: Callable[..., np.ndarray],
) -> np.ndarray:
    if isinstance(points, SparseRows):
        return finish(nearest_sparse(points, centers, metric == "cosine", n_threads))
    return for_dense(points, centers, n_threads)


def _to_cosine_distance(squared: np.ndarray, units: Any) -> np.ndarray:
    """In place. A row of zeros has a cosine of 0 with any centre."""
    squared /= 2
    squared[units.lengths == 0 if isinstance(units, SparseRows) else ~units.any(axis=1)] = 1
    return squared


def _sparse_squares(points: SparseRows, centers: np.ndarray) -> np.ndarray:
    lengths = points.squares[:, None] + np.square(centers).sum(axis=1)
    squared = finish(points.times(centers.T))
    squared *= -2
    squared += lengths
    # Where the products have cancelled, differences decide.
    rows, columns = np.nonzero(squared < lengths * 2.0**-16)
    squared[rows, columns] = squared_to(points, centers, columns, rows)
    return squared


def _costs(
    points: Any, centers: Any, metric: str, n_threads: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and what each row adds to the inertia of k-means, or else its distance."""
    points, centers = _comparable(points, centers, metric)
    if metric in _OF_MEANS:
        # A fit has compiled these kernels already, which spares the command's first run.
        labels = _nearest(points, centers, metric, n_threads, nearest)
        to_own = squared_to if isinstance(points, SparseRows) else squared_to_own
        squared = to_own(points, centers, labels)
        return labels, squared if metric == "euclidean" else _to_cosine_distance(squared, points)
    from centroidal.medoids.labels import cheapest_sites

    return finish(cheapest_sites(points, centers, metric))


def label_rows(points: Any, centers: Any, metric: str, n_threads: int | None = None) -> np.ndarray:
    """Each row's nearest centre, the lowest on a tie."""
    if metric in _OF_MEANS:
        return _nearest(
            *_comparable(points, centers, metric), metric, n_threads, nearest_at_a_glance
        )
    return _costs(points, centers, metric, n_threads)[0]


def assign(
    points: Any, centers: Any, metric: str, n_threads: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Labels, and each row's distance to its centre. Haversine distance is in radians."""
    labels, costs = _costs(points, centers, metric, n_threads)
    return labels, np.sqrt(costs) if metric == "euclidean" else costs


def total_cost(
    points: Any, centers: Any, weights: Any, metric: str, n_threads: int | None = None
) -> float:
    """The inertia of k-means, with every row at its nearest centre."""
    costs = _costs(points, centers, metric, n_threads)[1]
    return exact_sum(costs, as_weights(weights, len(costs)))


def distance_table(
    points: Any, centers: Any, metric: str, n_threads: int | None = None
) -> np.ndarray:
    """(n, k) distances, as `assign` measures them."""
    rows, centers = _comparable(points, centers, metric)
    if metric in _OF_MEDOIDS:
        from centroidal.rows.costs import distances_between

        return distances_between(rows, centers, metric)
    if isinstance(rows, SparseRows):
        squared = _sparse_squares(rows, centers)
        table = (
            np.sqrt(squared, out=squared)
            if metric == "euclidean"
            else _to_cosine_distance(squared, rows)
        )
        return table.astype(np.float32) if points.dtype == np.float32 else table
    table = distances_to_centers(rows, centers, n_threads)
    return (
        table if metric == "euclidean" else _to_cosine_distance(np.square(table, out=table), rows)
    )
