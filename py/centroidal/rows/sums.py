"""Exact sums, which are the same in any order of rows and for any split into blocks."""

import math

import numpy as np

from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.sums import (
    Moves,
    SumGrid,
    add_terms,
    bucket_total,
    cluster_means,
    move_rows,
)

UNWEIGHTED = np.empty(0)
_DIGITS = {1: 8, 2: 11, 4: 24, 8: 53}  # binary ones, by the bytes of a value
_LEAST_EXPONENT = -1074


def _cutters(extent: Extent, digits: int, n_rows: int) -> np.ndarray:
    """Enough limbs to hold every bit of every value, each with room for `n_rows` terms."""
    if not extent.greatest:
        return np.empty(0)
    bits = min(50, 62 - n_rows.bit_length())
    top = math.frexp(extent.greatest)[1]
    bottom = math.frexp(max(extent.least, math.ulp(0)))[1] - digits
    units = [max(unit - bits, _LEAST_EXPONENT) for unit in range(top, bottom, -bits)]
    return np.array([math.ldexp(1.5, 52 + unit) for unit in units])


def grid_for(values: Extent, weights: Extent | None, n_rows: int, dtype: np.dtype) -> SumGrid:
    """The grid for a whole data set; every block of it must use the same one."""
    if weights is None:
        return SumGrid(_cutters(values, _DIGITS[np.dtype(dtype).itemsize], n_rows), UNWEIGHTED)
    products = Extent(values.least * weights.least, values.greatest * weights.greatest)
    return SumGrid(_cutters(products, 53, n_rows), _cutters(weights, 53, n_rows))


def grid_of(points: np.ndarray, weights: np.ndarray | None, extent: Extent) -> SumGrid:
    """`grid_for` rows that are all in memory."""
    return grid_for(extent, None if weights is None else survey(weights), len(points), points.dtype)


def empty_sums(grid: SumGrid, n_clusters: int, n_columns: int) -> np.ndarray:
    size = len(grid.for_values) * n_columns + len(grid.for_weights) + 1
    return np.zeros((n_clusters, size), np.int64)


def term_buckets(values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """The exact sum of non-negative float64 `values * weights`, in a form that adds."""
    buckets = np.zeros(2 * 2048, np.int64)
    add_terms(values, UNWEIGHTED if weights is None else weights, buckets)
    return buckets


def exact_sum(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """The sum of non-negative float64 `values * weights`, whatever their order."""
    return bucket_total(term_buckets(values, weights))


def means_of(
    points: np.ndarray,
    weights: np.ndarray | None,
    labels: np.ndarray,
    centers: np.ndarray,
    extent: Extent | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Means and weights, from exact sums over int32 labels. An empty cluster keeps its centre."""
    n, grid = len(points), grid_of(points, weights, extent or survey(points))
    sums, moves = empty_sums(grid, *centers.shape), Moves(np.arange(n, dtype=np.int32), labels)
    before = np.full(n, -1, np.int32)
    move_rows(points, UNWEIGHTED if weights is None else weights, before, moves, n, grid, sums)
    means, totals = np.empty_like(centers), np.empty(len(centers))
    cluster_means(sums, grid, centers, means, totals)
    return means, totals


def labelled_means(
    points: np.ndarray, labels: np.ndarray, weights: np.ndarray | None, k: int
) -> np.ndarray:
    """(k, d), passing over rows labelled -1."""
    return means_of(
        points, weights, (labels + 1).astype(np.int32), np.zeros((k + 1, points.shape[1]))
    )[0][1:]
