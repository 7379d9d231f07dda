"""Rousseeuw's silhouette, in memory linear in the rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from centroidal.metrics.groups import Groups, group_rows
from centroidal.metrics.kernels.silhouette import (
    ROWS_AT_ONCE,
    SortedClusters,
    square_lengths,
    sum_distances,
)
from centroidal.rows.costs import lay_out
from centroidal.rows.kernels.costs import BLOCK
from centroidal.rows.metric import PRECOMPUTED, Metric, metric_named, pairwise_rows
from centroidal.support.blocks import BATCH_COST, map_blocks, map_spans, split_range
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work, reporting

_MESSAGE = "Measuring the silhouette"
# A sample takes this many rows of a cluster however small its share, or all that it has.
_FEWEST_SAMPLED = 16
_PRODUCT_COST = 1 / 8
_LONGEST_SPAN = 32  # in groups of rows, whose sums stay in the cache


@dataclass(frozen=True)
class Silhouette:
    score: float  # the weighted mean over all rows, or its estimate
    values: np.ndarray  # from -1 to 1, one for each of `rows`
    rows: np.ndarray  # in rising order
    sampled: bool


def silhouette(
    points: Any,
    labels: Any,
    weights: Any = None,
    *,
    metric: str = "euclidean",
    sample_size: int | None = None,
    seed: Any = 0,
    n_threads: int | None = None,
) -> Work[Silhouette]:
    """Of every row, or of about `sample_size` rows that are drawn from every cluster.

    A row of weight w counts as w rows. A row alone in its cluster scores 0.
    """
    space = metric_named(metric)
    points, is_matrix = pairwise_rows(points, space), space == PRECOMPUTED
    if is_matrix and (points.shape[0] != points.shape[1] or points.diagonal().max() > 1e-6):
        raise InputError(
            f"X has shape {points.shape}, and up to {points.diagonal().max():g} on its diagonal. "
            "Give the distances between all rows: a square matrix with a diagonal of zeros."
        )
    if sample_size is not None and sample_size < 2:
        raise InputError(f"sample_size is {sample_size}. Use 2 or more, or None for every row.")
    whole = groups = group_rows(labels, weights, len(points))
    rows, k = np.arange(len(points)), len(whole.totals)
    if sample_size is not None and sample_size < len(points):
        rows = _sample(whole, sample_size, np.random.default_rng(seed))
        codes, shares = whole.codes[rows], whole.weights[rows]
        groups = Groups(codes, shares, np.bincount(codes, shares, k))
    if is_matrix:
        own, other = yield from _sums_from_matrix(points, rows, groups)
    else:
        chosen = points if groups is whole else points[rows]
        own, other = yield from _sums_from_points(chosen, groups, space, n_threads)
    codes = np.maximum(groups.codes, 0)
    company = np.where(groups.codes < 0, 0, groups.totals[codes] - np.minimum(groups.weights, 1))
    values = silhouette_values(own, company, other)
    means = np.bincount(codes, values * groups.weights, k) / groups.totals
    score = float((means * whole.totals).sum() / whole.totals.sum())
    return Silhouette(score, values, rows, sampled=len(rows) < int(np.count_nonzero(whole.weights)))


def silhouette_values(own: np.ndarray, company: np.ndarray, other: np.ndarray) -> np.ndarray:
    """From each row's sum over its `company`, and its least mean over another cluster."""
    mean = own / np.where(company > 0, company, 1)
    wider = np.maximum(mean, other)
    return (other - mean) / np.where((company > 0) & (wider > 0), wider, np.inf)


def _sample(groups: Groups, size: int, rng: np.random.Generator) -> np.ndarray:
    rows = rng.permutation(np.flatnonzero(groups.weights))
    rows = rows[np.argsort(groups.codes[rows], kind="stable")]
    codes = groups.codes[rows]
    counts = np.bincount(codes)
    quotas = np.maximum(np.rint(counts * (size / len(rows))), _FEWEST_SAMPLED)
    ranks = np.arange(len(rows)) - (np.cumsum(counts) - counts)[codes]
    return np.sort(rows[ranks < quotas[codes]])


def _sums_from_matrix(
    matrix: np.ndarray, rows: np.ndarray, groups: Groups
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Each row's weighted sum over its own cluster, and its least mean over another."""
    n, codes = len(rows), np.maximum(groups.codes, 0)
    own, other = np.empty(n), np.empty(n)

    def measure(span: slice) -> None:
        for i in range(span.start, span.stop):
            sums = np.bincount(codes, matrix[rows[i], rows] * groups.weights)
            own[i], sums[codes[i]] = sums[codes[i]], np.inf
            other[i] = (sums / groups.totals).min()

    yield from map_spans(measure, n, 8 * n, _MESSAGE)
    return own, other


def _arrange(
    points: np.ndarray, groups: Groups, metric: Metric
) -> tuple[SortedClusters, np.ndarray]:
    """The rows by cluster, and the place of each."""
    codes = np.maximum(groups.codes, 0)
    counts = np.bincount(codes)
    starts = np.concatenate([[0], np.cumsum(-(-counts // BLOCK))]).astype(np.int32)
    order = np.argsort(codes, kind="stable")
    places = np.empty(len(points), np.intp)
    places[order] = np.arange(len(points)) + (
        starts[:-1] * BLOCK - np.cumsum(counts) + counts
    ).repeat(counts)
    size = int(starts[-1]) * BLOCK
    sources, weights = np.zeros(size, np.intp), np.zeros(size)
    sources[places], weights[places] = np.arange(len(points)), groups.weights
    rows = points[sources]
    if metric.has_means:
        # Products lose the fewest digits near the origin.
        rows -= np.median(points[:: len(points) // 16 + 1], axis=0)
    costs, norms = lay_out(rows, weights, rows, metric, boxed=False), np.empty(size)
    square_lengths(costs, norms)
    return SortedClusters(costs, norms, starts, groups.totals), places


def _sums_from_points(
    points: np.ndarray, groups: Groups, metric: Metric, n_threads: int | None
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """As `_sums_from_matrix`. The spans, and the order of their sums, ignore `n_threads`."""
    clusters, places = _arrange(points, groups, metric)
    size, counts = len(clusters.norms), np.bincount(np.maximum(groups.codes, 0))
    own, other = np.zeros(size), np.full(size, np.inf)
    row_cost = size * (points.shape[1] + 16) * _PRODUCT_COST
    longest = max(2, min(_LONGEST_SPAN, BATCH_COST // (row_cost * ROWS_AT_ONCE)))

    def measure(cluster: int, first: int, span: slice) -> np.ndarray:
        start, stop = first + span.start * ROWS_AT_ONCE, first + span.stop * ROWS_AT_ONCE
        row_sums, column_sums = np.zeros((stop - start, BLOCK)), np.zeros(size)
        sum_distances(clusters, cluster, start, row_sums, own, other, column_sums)
        return column_sums

    for cluster, count in enumerate(counts.tolist()):
        first, later = (int(block) * BLOCK for block in clusters.starts[cluster : cluster + 2])
        spans, cost = (
            split_range(-(-count // ROWS_AT_ONCE), longest, 2),
            count * row_cost * (1 - first / size),
        )
        yield (progress := Progress(_MESSAGE, 1 - (1 - first / size) ** 2))
        work = map_blocks(
            partial(measure, cluster, first), spans, cost, _MESSAGE, n_threads, adding=True
        )
        [sums] = yield from reporting(work, progress)
        np.minimum(other[later:], sums[later:] / groups.totals[cluster], out=other[later:])
    return own[places], other[places]
