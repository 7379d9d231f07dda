"""The rows as every comparison takes them, and the labels as every one returns them."""

from dataclasses import dataclass, replace

import numpy as np

from centroidal.comparisons.kernels.neighbors import WIDTH, find_neighbors
from centroidal.kmeans.driver import numbering
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import memory_sweep
from centroidal.rows.assign import nearest, squared_to_own
from centroidal.rows.checks import as_points, as_weights, refuse_vanishing, survey
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.pieces import Pieces
from centroidal.rows.sampling import chances_for, sample_by_chances
from centroidal.rows.sums import exact_sum, means_of
from centroidal.support.blocks import map_spans
from centroidal.support.errors import InputError
from centroidal.work import Work

# The share of its usual refinement that k-means gets where it is only one stage of a method.
BRIEF = 0.1
_PIECE_ROUNDS = 4


@dataclass(frozen=True)
class Limit:
    """The largest table that a method takes."""

    title: str
    most_rows: int
    most_columns: int

    def admits(self, n_rows: int, n_columns: int) -> bool:
        return n_rows <= self.most_rows and n_columns <= self.most_columns

    def check(self, n_rows: int, n_columns: int) -> None:
        if not self.admits(n_rows, n_columns):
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


def sampled(
    points: np.ndarray, weights: np.ndarray | None, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `most` distinct float64 rows that stand for all, and their positive weights."""
    distinct = distinct_rows(points, weights)
    kept = np.flatnonzero(distinct.weights)
    shares = distinct.weights[kept]
    if len(kept) > most:
        chances = chances_for(shares, most)
        drawn = sample_by_chances(chances)
        kept, shares = kept[drawn], shares[drawn] / chances[drawn]
    return points[distinct.rows[kept]].astype(np.float64, copy=False), shares


def by_pieces(rows: Intake, pieces: Pieces, settings: Settings) -> Work[Clustering]:
    """The clustering in which each row goes with its nearest piece."""
    labels, confidence = yield from pieces.label(rows.points, settings.n_threads)
    k, count = settings.n_clusters, pieces.n_clusters
    means, totals = means_of(
        rows.points, rows.weights, labels, np.zeros((count, rows.points.shape[1])), rows.extent
    )
    order = numbering(means, totals)
    numbers, n_found = np.argsort(order).astype(np.int32), int(np.count_nonzero(totals))
    inertia = exact_sum(squared_to_own(rows.points, means, labels), rows.weights)
    shortfall = (
        f"Only {n_found} of the {k} clusters have rows, because too few rows differ. "
        "Ask for fewer clusters."
    )
    return Clustering(
        means[order],
        numbers[labels],
        inertia,
        1,
        warnings=(shortfall,) * (n_found < k),
        pieces=replace(pieces, clusters=numbers[pieces.clusters]),
        confidence=confidence,
    )


def cut_into_pieces(
    points: np.ndarray,
    weights: np.ndarray,
    count: int,
    rng: np.random.Generator,
    n_threads: int | None,
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Up to `count` centres that stand for distinct rows, and their weights."""
    if len(points) <= count:
        return points, weights
    start = points[(yield from pick_start(points, weights, count, "classic", rng))]
    run = yield from lloyd(
        memory_sweep(points, weights, count, n_threads=n_threads), start, _PIECE_ROUNDS
    )
    return run.centers[run.weights > 0], run.weights[run.weights > 0]
