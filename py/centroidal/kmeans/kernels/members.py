"""Clusters as lists of rows, changed one row at a time, with a journal to undo the changes."""

from typing import NamedTuple

import numpy as np

from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64, I32, I64, F64x2, Flags, Realx2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put, rolled

# Rows of `Clusters.figures`. A radius is squared; a merger is the cost of joining the best other.
WEIGHT, RADIUS, INERTIA, MERGER = range(4)
N_FIGURES = 4
# Places in `Journal.counts`.
N_ROWS, N_CLUSTERS, N_CHANGED = range(3)


class Members(NamedTuple):
    points: Realx2
    weights: F64  # positive
    labels: I32
    after: I32  # the next row of the same cluster, or -1
    before: I32


class Clusters(NamedTuple):
    centers: F64x2
    columns: F64x2  # centres transposed, as of the last `publish`, and NaN up to whole vectors
    figures: F64x2  # (N_FIGURES, as wide as `columns`)
    heads: I32
    sizes: I32


class Journal(NamedTuple):
    counts: I64
    rows: I32  # moved since the last `commit`
    labels: I32  # by row: its label then, or -1
    clusters: I32  # touched since then
    is_kept: Flags
    centers: F64x2  # by cluster: its centre and figures then
    figures: F64x2
    changed: I32  # clusters whose neighbours have not yet seen their new centre
    is_changed: Flags


@inline
def _link(members: Members, clusters: Clusters, row: int, j: int) -> None:
    head = at(clusters.heads, j)
    put(members.after, row, head)
    put(members.before, row, -1)
    if head >= 0:
        put(members.before, head, row)
    put(clusters.heads, j, row)
    put(clusters.sizes, j, at(clusters.sizes, j) + 1)
    put(members.labels, row, j)


@inline
def _relink(members: Members, clusters: Clusters, row: int, j: int) -> None:
    old, before, after = at(members.labels, row), at(members.before, row), at(members.after, row)
    if before >= 0:
        put(members.after, before, after)
    else:
        put(clusters.heads, old, after)
    if after >= 0:
        put(members.before, after, before)
    put(clusters.sizes, old, at(clusters.sizes, old) - 1)
    _link(members, clusters, row, j)


@inline
def figure(clusters: Clusters, which: int, j: int) -> float:
    return at(clusters.figures, which * clusters.figures.shape[1] + j)


@inline
def set_figure(clusters: Clusters, which: int, j: int, value: float) -> None:
    put(clusters.figures, which * clusters.figures.shape[1] + j, value)


@inline
def publish(clusters: Clusters, j: int) -> None:
    d, size = clusters.columns.shape
    for f in range(d):
        rolled()
        put(clusters.columns, f * size + j, at(clusters.centers, j * d + f))


@kernel
def enrol(members: Members, clusters: Clusters) -> None:
    """Fill empty clusters from `members.labels`. `clusters.centers` must be their means."""
    for row in range(len(members.labels) - 1, -1, -1):
        j, weight = at(members.labels, row), at(members.weights, row)
        _link(members, clusters, row, j)
        squared = squared_distance(members.points, row, clusters.centers, j)
        set_figure(clusters, WEIGHT, j, figure(clusters, WEIGHT, j) + weight)
        set_figure(clusters, INERTIA, j, figure(clusters, INERTIA, j) + weight * squared)
        set_figure(clusters, RADIUS, j, max(figure(clusters, RADIUS, j), squared))


@inline
def keep(clusters: Clusters, journal: Journal, j: int) -> None:
    """Note a cluster's present state, before its first change."""
    if not at(journal.is_kept, j):
        d, count = clusters.centers.shape[1], at(journal.counts, N_CLUSTERS)
        put(journal.is_kept, j, True)
        put(journal.clusters, count, j)
        put(journal.counts, N_CLUSTERS, count + 1)
        for f in range(d):
            rolled()
            put(journal.centers, j * d + f, at(clusters.centers, j * d + f))
        for which in range(N_FIGURES):
            put(journal.figures, j * N_FIGURES + which, figure(clusters, which, j))


@inline
def _pull(
    members: Members, clusters: Clusters, journal: Journal, row: int, j: int, weight: float
) -> None:
    """Add a row to a cluster's mean; a negative weight takes it out."""
    keep(clusters, journal, j)
    if not at(journal.is_changed, j):
        put(journal.is_changed, j, True)
        put(journal.changed, at(journal.counts, N_CHANGED), j)
        put(journal.counts, N_CHANGED, at(journal.counts, N_CHANGED) + 1)
    d = clusters.centers.shape[1]
    total = figure(clusters, WEIGHT, j) + weight if at(clusters.sizes, j) else 0.0
    set_figure(clusters, WEIGHT, j, total)
    share = weight / total if total > 0 else 0.0
    for f in range(d):
        center = at(clusters.centers, j * d + f)
        value = np.float64(at(members.points, row * d + f))
        put(clusters.centers, j * d + f, value if share == 1 else center + share * (value - center))


@inline
def move(members: Members, clusters: Clusters, journal: Journal, row: int, j: int) -> None:
    old, weight = at(members.labels, row), at(members.weights, row)
    if at(journal.labels, row) < 0:
        put(journal.labels, row, old)
        put(journal.rows, at(journal.counts, N_ROWS), row)
        put(journal.counts, N_ROWS, at(journal.counts, N_ROWS) + 1)
    _relink(members, clusters, row, j)
    _pull(members, clusters, journal, row, old, -weight)
    _pull(members, clusters, journal, row, j, weight)


@inline
def commit(journal: Journal) -> None:
    for i in range(at(journal.counts, N_ROWS)):
        rolled()
        put(journal.labels, at(journal.rows, i), -1)
    for i in range(at(journal.counts, N_CLUSTERS)):
        rolled()
        put(journal.is_kept, at(journal.clusters, i), False)
    put(journal.counts, N_ROWS, 0)
    put(journal.counts, N_CLUSTERS, 0)


@kernel
def undo(members: Members, clusters: Clusters, journal: Journal) -> None:
    """Return to the last `commit`."""
    d = clusters.centers.shape[1]
    for i in range(at(journal.counts, N_ROWS)):
        rolled()
        row = at(journal.rows, i)
        _relink(members, clusters, row, at(journal.labels, row))
    for i in range(at(journal.counts, N_CLUSTERS)):
        rolled()
        j = at(journal.clusters, i)
        for f in range(d):
            rolled()
            put(clusters.centers, j * d + f, at(journal.centers, j * d + f))
        for which in range(N_FIGURES):
            set_figure(clusters, which, j, at(journal.figures, j * N_FIGURES + which))
        publish(clusters, j)
        put(journal.is_changed, j, False)
    put(journal.counts, N_CHANGED, 0)
    commit(journal)
