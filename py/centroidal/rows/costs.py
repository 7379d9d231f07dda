"""The distances on offer, and rows laid out for the kernels that measure them."""

import math
from typing import Any

import numpy as np

from centroidal.rows.checks import as_points, refuse_vanishing, survey
from centroidal.rows.dense import as_dense, is_sparse
from centroidal.rows.kernels.costs import ARC, BLOCK, STRAIGHT, TAXICAB, Costs, fill_costs
from centroidal.support.errors import InputError
from centroidal.support.kernels.portable import unit_vectors

_KINDS = {"euclidean": STRAIGHT, "manhattan": TAXICAB, "cosine": STRAIGHT, "haversine": ARC}
METRICS = (*_KINDS, "precomputed")
# In more columns, a box around a few rows is too loose to rule anything out.
MOST_BOXED_COLUMNS = 8


def embed(values: Any, metric: str, name: str = "X") -> np.ndarray:
    """Checked rows, in the space where `metric` is measured. A matrix is only checked."""
    if metric not in METRICS:
        raise InputError(f"metric is {metric!r}. Choose one of {', '.join(METRICS)}.")
    if metric == "precomputed" and is_sparse(values):
        raise InputError(
            f"{name} is sparse, so its missing distances would count as zero. Give every distance."
        )
    points = as_points(as_dense(values, f"the {metric} metric"), name)
    extent = survey(points, name)
    if metric == "precomputed":
        if points.min() < 0:
            row, column = divmod(int(points.argmin()), points.shape[1])
            raise InputError(
                f"Negative values in data: {name} holds {points[row, column]:g} at row {row}, "
                f"column {column}. Give distances, which are zero or more."
            )
        return points
    points = points.astype(np.float64, copy=False)
    if metric == "haversine":
        return _on_sphere(points, name)
    if metric == "cosine":
        return _directions(points, name)
    refuse_vanishing(extent)
    return points


def _on_sphere(places: np.ndarray, name: str) -> np.ndarray:
    if places.shape[1] != 2:
        raise InputError(
            f"{name} has {places.shape[1]} columns, but haversine distance takes two. "
            "Give latitude, then longitude."
        )
    outside = (np.abs(places) > (90, 360)).any(axis=1)
    if outside.any():
        row = int(outside.argmax())
        raise InputError(
            f"Row {row} of {name} is ({places[row, 0]:g}, {places[row, 1]:g}), which is no place "
            "on Earth. Give latitude (-90 to 90 degrees), then longitude."
        )
    return unit_vectors(places[:, 0], places[:, 1])


def _directions(points: np.ndarray, name: str) -> np.ndarray:
    """On a sphere of this radius, the squared distance is one minus the cosine."""
    largest = np.abs(points).max(axis=1, keepdims=True)
    if not largest.all():
        raise InputError(
            f"Row {int(largest.argmin())} of {name} is all zeros, and so has no cosine distance. "
            "Drop the row, or choose another metric."
        )
    scaled = points / largest
    return scaled / np.sqrt(2 * (scaled * scaled).sum(axis=1, keepdims=True))


def whole_blocks(count: int) -> int:
    return math.ceil(count / BLOCK) * BLOCK


def padded(values: np.ndarray) -> np.ndarray:
    """With the last entry repeated, up to whole blocks."""
    if len(values) % BLOCK == 0:
        return values
    return np.concatenate([values, values[-1:].repeat(-len(values) % BLOCK, axis=0)])


def padded_weights(weights: np.ndarray) -> np.ndarray:
    return np.concatenate([weights, np.zeros(-len(weights) % BLOCK)])


def by_blocks(rows: np.ndarray) -> np.ndarray:
    blocks = padded(rows).reshape(whole_blocks(len(rows)) // BLOCK, BLOCK, rows.shape[1])
    return np.ascontiguousarray(blocks.transpose(0, 2, 1))


def lay_out(
    points: np.ndarray,
    weights: np.ndarray,
    sites: np.ndarray,
    metric: str,
    squared: bool = False,
    boxed: bool = True,
) -> Costs:
    """Embedded `points` as customers, in the order given."""
    columns = by_blocks(points)
    bounded = columns if boxed and points.shape[1] <= MOST_BOXED_COLUMNS else columns[:, :0]
    return Costs(
        _KINDS[metric],
        squared or metric == "cosine",
        np.ascontiguousarray(sites),
        columns,
        by_blocks(bounded.min(axis=2)),
        by_blocks(bounded.max(axis=2)),
        padded_weights(weights),
    )


def costs_from(costs: Costs, sites: np.ndarray) -> np.ndarray:
    """A row for each of `sites`, with the cost of every customer and of the padding."""
    table = np.empty((len(sites), len(costs.weights)))
    fill_costs(costs, np.ascontiguousarray(sites, np.int32), table)
    return table


def distances_between(points: np.ndarray, sites: np.ndarray, metric: str) -> np.ndarray:
    """(n, k) distances from embedded points to embedded sites."""
    costs = lay_out(points, np.ones(len(points)), sites, metric, boxed=False)
    return np.ascontiguousarray(costs_from(costs, np.arange(len(sites)))[:, : len(points)].T)
