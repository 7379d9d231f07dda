"""K-means of sparse rows: a sweep for Lloyd's loop, and the whole fit."""

import dataclasses
from typing import Any

import numpy as np

from centroidal.kmeans.fit import conclude, given_start
from centroidal.kmeans.lloyd import lloyd
from centroidal.kmeans.refine.annealing import search_sparse
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import SphericalSweep
from centroidal.kmeans.sweeps import LabelledSweep
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.checks import as_weights, survey
from centroidal.rows.kernels.sparse import sparse_sums
from centroidal.rows.sparse import SparseRows, nearest_sparse, squared_to
from centroidal.rows.sums import empty_sums, exact_sum, grid_for, term_buckets
from centroidal.support.errors import InputError
from centroidal.work import Work

MAX_CENTER_VALUES = 200_000_000


class SparseSweep:
    """Centres are dense, and the sums as exact as those of dense rows."""

    def __init__(self, rows: SparseRows, weights: np.ndarray, settings: Settings) -> None:
        self._rows, self._weights, self._settings = rows, weights, settings
        self._labels = np.full(len(rows), -1, np.int32)
        extent, is_weighted = survey(np.append(rows.entries.values, 0.0)), np.any(weights != 1)
        self._grid = grid_for(
            extent, survey(weights) if is_weighted else None, len(rows), np.dtype(float)
        )
        self._sums = empty_sums(self._grid, settings.n_clusters, rows.n_columns)

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        rows, old, settings = self._rows, self._labels, self._settings
        new = yield from nearest_sparse(
            rows, centers, settings.metric == "cosine", settings.n_threads
        )
        sparse_sums(rows.entries, self._weights, old, new, rows.n_columns, self._grid, self._sums)
        self._labels = new
        return Tally(
            self._sums, self._grid, int(np.count_nonzero(new != old)), len(rows) * len(centers)
        )

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        yield from ()
        squared = squared_to(self._rows, centers, self._labels)
        buckets = term_buckets(squared, self._weights)
        # One row for each distance, since every candidate is made dense.
        far = (
            np.unique(-squared * (self._weights > 0), return_index=True)[1][:n_farthest]
            if n_farthest
            else np.empty(0, np.intp)
        )
        far = far[self._weights[far] > 0]
        return Cost(buckets, self._rows.take(far).dense(), squared[far], n_farthest)

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self._labels


def fit_sparse(
    rows: SparseRows, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    """As `fit_kmeans`, in memory that grows with the stored values and with the centres."""
    k, is_cosine = settings.n_clusters, settings.metric == "cosine"
    if k > len(rows):
        raise InputError(
            f"There are fewer rows than clusters (n_samples={len(rows)}, n_clusters={k}). "
            f"Ask for at most {len(rows)} clusters."
        )
    if k * rows.n_columns > MAX_CENTER_VALUES:
        raise InputError(
            f"{k:,} centres of {rows.n_columns:,} columns exceed the limit of "
            f"{MAX_CENTER_VALUES:,} values. Ask for fewer clusters, or drop rare columns."
        )
    weights = as_weights(weights, len(rows))
    weights, blank_weight = np.ones(len(rows)) if weights is None else weights, 0.0
    if is_cosine:
        # A row of zeros has no direction: it moves no centre, and its cosine with any counts as 0.
        rows, blank_weight = rows.units(), exact_sum(weights[rows.lengths == 0])
        weights = np.where(rows.lengths > 0, weights, 0.0)
        if not weights.any():
            raise InputError("Every row is all zeros, and has no cosine. Use the Euclidean metric.")
    start = given = given_start(settings, rows.n_columns)
    if start is None or settings.effort:
        start = yield from search_sparse(rows, weights, given, settings)
    sweep: LabelledSweep = SparseSweep(rows, weights, settings)
    sweep = SphericalSweep(sweep) if is_cosine else sweep
    tol = settings.tol if given is not None else 0.0  # a search ends a round or two from rest
    run = yield from lloyd(sweep, start, settings.max_iter, tol, watch)
    result = yield from conclude(sweep, run, renumber=given is None)
    return (
        dataclasses.replace(result, inertia=result.inertia / 2 + blank_weight)
        if is_cosine
        else result
    )
