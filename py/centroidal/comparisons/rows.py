"""The rows as every comparison takes them, and the labels as every one returns them."""

from dataclasses import dataclass

import numpy as np

from centroidal.comparisons.kernels.neighbors import WIDTH, find_neighbors
from centroidal.rows.assign import nearest
from centroidal.rows.checks import as_points, as_weights, refuse_vanishing, survey
from centroidal.rows.distinct import distinct_rows
from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.work import Work

# The share of its usual refinement that k-means gets where it is only one stage of a method.
BRIEF = 0.1


@dataclass(frozen=True)
class Limit:
    """The largest table that a method takes."""

    title: str
    most_rows: int
    most_columns: int

    def check(self, n_rows: int, n_columns: int) -> None:
        if n_rows > self.most_rows or n_columns > self.most_columns:
            raise InputError(
                f"{self.title} takes up to {self.most_rows:,} rows and {self.most_columns} "
                f"columns, but this has {n_rows:,} and {n_columns}. Use k-means, or a sample."
            )


@dataclass(frozen=True)
class MergedRows:
    """Distinct rows of positive weight, in an order that depends only on their values."""

    points: np.ndarray  # (m, d) float64
    weights: np.ndarray  # (m,)
    places: np.ndarray  # (n,) for each given row, the one that stands for it

    def numbered(self, labels: np.ndarray) -> np.ndarray:
        """The labels of all given rows, with the largest cluster as 0. Noise stays -1."""
        kept = labels >= 0
        _, firsts, compact = np.unique(labels[kept], return_index=True, return_inverse=True)
        order = np.lexsort((firsts, -np.bincount(compact, self.weights[kept])))
        numbers = np.full(len(labels), -1, np.int32)
        numbers[kept] = np.argsort(order, kind="stable")[compact]
        return numbers[self.places]


def prepare(values: np.ndarray, weights: np.ndarray | None, limit: Limit, k: int = 1) -> MergedRows:
    points = as_points(values).astype(np.float64, copy=False)
    limit.check(*points.shape)
    refuse_vanishing(survey(points))
    distinct = distinct_rows(points, as_weights(weights, len(points)))
    unique, counted = points[distinct.rows], distinct.weights > 0
    if not 1 <= k <= counted.sum():
        raise InputError(
            f"k is {k}, but there are {counted.sum():,} distinct rows. Ask for 1 to that many."
        )
    places = np.cumsum(counted) - 1
    if not counted.all():
        places[~counted] = nearest(unique[~counted], unique[counted])
    return MergedRows(unique[counted], distinct.weights[counted], places[distinct.groups])


def sorted_by_widest(rows: MergedRows) -> MergedRows:
    """The column of greatest spread comes first and is ascending, as the searches need."""
    columns = np.argsort(-rows.points.var(axis=0), kind="stable")
    order = np.argsort(rows.points[:, columns[0]], kind="stable")
    places = np.argsort(order, kind="stable")[rows.places]
    return MergedRows(rows.points[order][:, columns], rows.weights[order], places)


def padded_columns(points: np.ndarray, filler: float = np.inf) -> np.ndarray:
    """(n, d) to (d, n rounded up to whole vectors)."""
    n, d = points.shape
    columns = np.full((d, n + -n % WIDTH), filler)
    columns[:, :n] = points.T
    return columns


def neighbors(points: np.ndarray, count: int) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Of rows `sorted_by_widest`: the `count` nearest to each, and their squared distances."""
    n, columns = len(points), padded_columns(points)
    found = np.empty((n, min(count, n)), np.int32)
    squared = np.empty(found.shape)

    def find(span: slice) -> None:
        find_neighbors(columns, span.start, span.stop, found, squared)

    yield from map_spans(find, n, points.size, "Finding each row's neighbours")
    return found, squared


def roots(parents: np.ndarray) -> np.ndarray:
    """The top of each member's tree, in a forest whose roots are their own parents."""
    while not np.array_equal(above := parents[parents], parents):
        parents = above
    return parents
