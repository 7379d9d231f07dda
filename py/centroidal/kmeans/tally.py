"""What a pass over some rows reports. Reports add exactly, in any order."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from centroidal.rows.assign import squared_to_own
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.kernels.sums import SumGrid, bucket_total, cluster_means
from centroidal.rows.sparse import AnyRows, SparseRows, dense_rows, directly_squared_to
from centroidal.rows.sums import term_buckets
from centroidal.support.blocks import BATCH_COST, map_blocks, map_spans, split_range, threads_for
from centroidal.work import Work, finish

# Of the rows furthest from their centres, which may be sparse and are copied as dense ones.
_COPIED_VALUES = 1 << 22


@dataclass
class Tally:
    """The sums of each cluster after an assignment (laid out as in `rows.kernels.sums`)."""

    sums: np.ndarray
    grid: SumGrid
    n_changed: int
    n_distances: int
    row_distances: np.ndarray | None = None
    may_tie: bool = True  # unless it is known that no label depends on how centres are numbered
    n_threads: int | None = 1  # for the means

    @property
    def n_rows(self) -> int:
        return int(self.sums[:, -1].sum())

    def __add__(self, other: "Tally") -> "Tally":
        n_changed = self.n_changed + other.n_changed
        return Tally(
            self.sums + other.sums, self.grid, n_changed, self.n_distances + other.n_distances
        )

    def means(self, centers: np.ndarray) -> "Means":
        """Where `centers` move to. An empty cluster's stays."""
        moved, weights = np.empty_like(centers), np.empty(len(centers))
        if self.n_threads == 1:
            return Means(
                moved, weights, cluster_means(self.sums, self.grid, centers, moved, weights)
            )

        def divide(span: slice) -> int:
            return cluster_means(
                self.sums[span], self.grid, centers[span], moved[span], weights[span]
            )

        counts = map_spans(divide, len(centers), self.sums.shape[1], "", self.n_threads)
        return Means(moved, weights, sum(finish(counts)))


class Means(NamedTuple):
    centers: np.ndarray
    weights: np.ndarray
    n_empty: int

    def gain_over(self, centers: np.ndarray) -> float:
        """By how much the inertia falls when `centers` move here."""
        return float((np.square(self.centers - centers).sum(axis=1) * self.weights).sum())


class Cost:
    """The inertia of an assignment, and up to `limit` distinct rows furthest from their centres."""

    def __init__(
        self,
        buckets: Any,
        rows: np.ndarray,
        squared: np.ndarray,
        weights: list[list[float]],
        limit: int,
    ) -> None:
        """Takes `term_buckets` or 0, and any rows with their squared distances and weights."""
        kept, self._weights = np.empty(0, np.intp), list[list[float]]()
        if len(rows):
            # A row within rounding of its centre is that centre, and cannot start another cluster.
            floor = np.abs(rows).max(axis=1).astype(np.float64) ** 2 * rows.shape[1] * 2.0**-100
            distinct = distinct_rows(rows)
            groups = np.flatnonzero((squared > floor)[distinct.rows])
            groups = groups[np.argsort(-squared[distinct.rows[groups]], kind="stable")[:limit]]
            kept, copies = (
                distinct.rows[groups],
                {group: list[float]() for group in groups.tolist()},
            )
            for group, own in zip(distinct.groups.tolist(), weights, strict=True):
                copies.get(group, []).extend(own)
            self._weights = list(copies.values())
        self.buckets, self.farthest, self._squared, self._limit = (
            buckets,
            rows[kept],
            squared[kept],
            limit,
        )

    def __add__(self, other: "Cost") -> "Cost":
        rows = np.concatenate([self.farthest, other.farthest])
        squared = np.concatenate([self._squared, other._squared])
        return Cost(
            self.buckets + other.buckets, rows, squared, self._weights + other._weights, self._limit
        )

    @property
    def inertia(self) -> float:
        return bucket_total(self.buckets)

    @property
    def weights(self) -> np.ndarray:
        """Of each of `farthest` with all its copies, in whatever order those were met."""
        return np.array([math.fsum(own) for own in self._weights])


def measure_block(
    points: AnyRows,
    weights: np.ndarray | None,
    labels: np.ndarray,
    centers: np.ndarray,
    n_farthest: int = 0,
) -> Cost:
    squared = squared_to_own(points, centers, labels)
    cost = Cost(
        term_buckets(squared, weights), np.empty((0, points.shape[1])), np.empty(0), [], n_farthest
    )
    if not n_farthest:
        return cost
    if isinstance(points, SparseRows):
        squared = directly_squared_to(points, centers, labels)
    if weights is not None:
        squared[weights == 0] = 0
    wanted, ceiling = n_farthest, math.inf
    # Duplicates may take some of the places, and then the next rows are looked at.
    while len(cost.farthest) < n_farthest and ceiling:
        least = np.partition(squared, -wanted)[-wanted] if wanted < len(squared) else 0
        far = np.flatnonzero((squared >= least) & (squared < ceiling) & (squared > 0))
        for span in split_range(len(far), _COPIED_VALUES / points.shape[1]):
            rows = far[span]
            own = np.ones(len(rows)) if weights is None else weights[rows]
            cost += Cost(
                0, dense_rows(points, rows), squared[rows], own[:, None].tolist(), n_farthest
            )
        wanted, ceiling = 4 * int(np.count_nonzero(squared >= least)), least
    return cost


def measure_rows(
    points: np.ndarray,
    weights: np.ndarray | None,
    labels: np.ndarray,
    centers: np.ndarray,
    n_farthest: int,
    n_threads: int | None,
) -> Work[Cost]:
    def cost(span: slice) -> Cost:
        own = None if weights is None else weights[span]
        return measure_block(points[span], own, labels[span], centers, n_farthest)

    spans = split_range(
        len(labels), BATCH_COST / centers.shape[1], threads_for(points.size, n_threads)
    )
    work = map_blocks(cost, spans, points.size, "Measuring inertia", n_threads, adding=True)
    return (yield from work)[0]
