"""K-means of sparse rows, in memory that grows with the stored values and with the centres."""

from typing import Any

import numpy as np

from centroidal.kmeans.driver import RowSource, Start, fit_source
from centroidal.kmeans.intake import Intake
from centroidal.kmeans.refine.annealing import anneal
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.seeding.starts import pick_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.tally import Cost, Tally, measure_block
from centroidal.rows.assign import assign, by_label
from centroidal.rows.kernels.sparse import sparse_sums
from centroidal.rows.kernels.sums import SumGrid
from centroidal.rows.sparse import SparseRows, dense_rows
from centroidal.rows.sums import empty_sums
from centroidal.support.blocks import map_blocks
from centroidal.support.errors import InputError
from centroidal.work import Work

_MOST_CENTER_VALUES = 200_000_000
_ADDING = 32  # a row is added to the sums in the time of so many products


class SparseSweep:
    """Centres are dense, and the sums as exact as those of dense rows."""

    def __init__(
        self, rows: SparseRows, weights: np.ndarray, grid: SumGrid, settings: Settings
    ) -> None:
        self._rows, self._weights, self._grid = rows, weights, grid
        self._labels, self._n_threads = np.full(len(rows), -1, np.int32), settings.n_threads
        self._sums = empty_sums(grid, settings.n_clusters, rows.n_columns)

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        rows, old = self._rows, self._labels
        self._labels = new = (yield from assign(rows, centers, n_threads=self._n_threads)).labels
        joining = np.flatnonzero(new != old).astype(np.int32)
        leaving = joining[old[joining] >= 0]
        order, starts = by_label(np.append(new[joining], old[leaving]), len(centers))
        moved, signs = np.append(joining, leaving)[order], np.where(order < len(joining), 1.0, -1.0)

        def add_up(j: int) -> None:
            """Cluster by cluster, so that its sums stay in the cache."""
            own, sums = slice(starts[j], starts[j + 1]), self._sums[j : j + 1]
            sparse_sums(
                rows.entries,
                self._weights,
                moved[own],
                signs[own],
                rows.n_columns,
                self._grid,
                sums,
            )

        changed, cost = (
            np.flatnonzero(np.diff(starts)).tolist(),
            len(moved) * rows.product_cost(_ADDING),
        )
        yield from map_blocks(add_up, changed, cost, "Moving the centres", self._n_threads)
        return Tally(
            self._sums,
            self._grid,
            len(joining),
            len(rows) * len(centers),
            n_threads=self._n_threads,
        )

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        yield from ()
        return measure_block(self._rows, self._weights, self._labels, centers, n_farthest)

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self._labels


class SparseSource(RowSource):
    def __init__(self, rows: SparseRows, weights: Any, settings: Settings) -> None:
        if (k := settings.n_clusters) * rows.n_columns > _MOST_CENTER_VALUES:
            raise InputError(
                f"{k:,} centres of {rows.n_columns:,} columns exceed the limit of "
                f"{_MOST_CENTER_VALUES:,} values. Ask for fewer clusters, or drop rare columns."
            )
        intake, self._settings = Intake(rows, weights, settings), settings
        self._rows, self.shape, self.survey = intake.points, rows.shape, intake.survey
        self._weights = np.ones(len(rows)) if intake.weights is None else intake.weights

    def start(self, given: np.ndarray | None, watch: bool) -> Work[Start]:
        is_plain = given is not None and not self._settings.refinement
        centers = given if is_plain else (yield from self._search(given))
        grid = self.survey.grid(self.shape[0], np.dtype(np.float64))
        sweep = SparseSweep(self._rows, self._weights, grid, self._settings)
        # A search ends a round or two from rest.
        return Start(sweep, np.asarray(centers), to_rest=given is None)

    def _search(self, given: np.ndarray | None) -> Work[np.ndarray]:
        """The same centres for any order of the rows, and for repeated rows as for weights."""
        settings, found = self._settings, []
        rng, k = np.random.default_rng(settings.random_state), settings.n_clusters
        rows, weights = yield from self._merged(rng)
        for _ in range(settings.n_starts):
            start = given
            if start is None:
                start = dense_rows(
                    rows, (yield from pick_start(rows, weights, k, str(settings.init), rng))
                )
            if len(rows) <= k or (not settings.refinement and settings.n_starts == 1):
                return start
            found.append((yield from anneal(rows, weights, start, settings, rng)))
            found = [max(found, key=lambda each: each[1])]
        return found[0][0]

    def _merged(self, rng: np.random.Generator) -> Work[tuple[SparseRows, np.ndarray]]:
        """The distinct rows that have weight, in the order of a random projection."""
        keys = (yield from self._rows.times(rng.random((self.shape[1], 1))))[:, 0]
        weighty = np.flatnonzero(self._weights)
        _, firsts, groups = np.unique(keys[weighty], return_index=True, return_inverse=True)
        merged = np.bincount(groups, self._weights[weighty])
        return self._rows.take(weighty[firsts]), merged / merged.mean()


def fit_sparse(
    rows: SparseRows, weights: Any, settings: Settings, watch: bool = False
) -> Work[Clustering]:
    return (yield from fit_source(SparseSource(rows, weights, settings), settings, watch))
