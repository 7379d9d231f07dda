"""A sweep owns rows and their labels, so that Lloyd's loop never sees the data."""

import functools
import math
import operator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.assigners.choice import Assigner, assigner_for
from centroidal.rows.assigners.moves import Outcome, empty_moves
from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.distances import squared_to_labels
from centroidal.rows.kernels.sums import Grid, Moves, move_rows
from centroidal.rows.spans import Spans
from centroidal.rows.sums import UNWEIGHTED, empty_sums, grid_for, term_buckets
from centroidal.work import Work


class Sweep(Protocol):
    def assign(self, centers: np.ndarray) -> Work[Tally]:
        """Give every row its nearest centre. The caller never alters `centers` afterwards."""

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        """The cost of the present labels under `centers`."""


class LabelledSweep(Sweep, Protocol):
    def read_labels(self) -> Work[np.ndarray]:
        """The labels of the last assignment, as int32. A later one may overwrite them."""


def measure_block(
    points: np.ndarray,
    weights: np.ndarray | None,
    labels: np.ndarray,
    centers: np.ndarray,
    n_farthest: int = 0,
) -> Cost:
    squared = np.empty(len(points))
    squared_to_labels(points, centers, labels, squared)
    buckets = term_buckets(squared, weights)
    if not n_farthest:
        return Cost(buckets, points[:0], np.empty(0), 0)
    if weights is not None:
        squared[weights == 0] = 0
    passed = n_farthest
    while True:
        least = np.partition(squared, -passed)[-passed] if passed < len(squared) else 0
        far = (squared >= least) & (squared > 0)
        cost = Cost(buckets, points[far], squared[far], n_farthest)
        if len(cost.farthest) == n_farthest or not least:
            return cost
        # Duplicates took some of the places.
        passed = 4 * int(far.sum())


@dataclass
class _Block:
    points: np.ndarray
    weights: np.ndarray | None
    labels: np.ndarray
    state: Any = None
    row_distances: np.ndarray | None = None


@dataclass
class Bench:
    """One thread's working memory. The sums of all benches add up to the clusters' sums."""

    scratch: Any
    moves: Moves
    sums: np.ndarray


def assign_block(
    assigner: Assigner,
    points: np.ndarray,
    weights: np.ndarray | None,
    labels: np.ndarray,
    state: Any,
    bench: Bench,
    grid: Grid,
) -> Outcome:
    """Bring one block's labels up to date, and the bench's sums with them."""
    outcome = assigner.assign(points, state, labels, bench.scratch, bench.moves)
    if outcome.n_moves:
        weights = UNWEIGHTED if weights is None else weights
        move_rows(points, weights, labels, bench.moves, outcome.n_moves, grid, bench.sums)
    return outcome


class MemorySweep:
    """Rows in memory, assigned on every core. Only rows that switch touch the sums."""

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray | None,
        n_clusters: int,
        assigner: Assigner,
        grid: Grid,
        n_threads: int | None = None,
        trace: bool = False,
    ) -> None:
        n, d = points.shape
        self.labels = np.full(n, -1, np.int32)
        self._assigner, self._grid, self._trace = assigner, grid, trace
        self._spans = spans = Spans(n, d, n_clusters, n_threads)
        self._work = math.inf  # of the last round, as a guess at the next
        self._blocks = [
            _Block(points[span], None if weights is None else weights[span], self.labels[span])
            for span in spans.slices
        ]
        self._benches = [
            Bench(
                assigner.scratch(spans.longest),
                empty_moves(spans.longest),
                empty_sums(grid, n_clusters, d),
            )
            for _ in range(spans.n_threads)
        ]

    def _assign_block(self, block: _Block) -> Outcome:
        if block.state is None:
            block.state = self._assigner.lay_out(block.points)
        bench = self._benches.pop()
        outcome = assign_block(
            self._assigner,
            block.points,
            block.weights,
            block.labels,
            block.state,
            bench,
            self._grid,
        )
        if self._trace:
            block.row_distances = self._assigner.row_distances(block.state, bench.scratch)
        self._benches.append(bench)
        return outcome

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        self._assigner.aim(centers)
        outcomes = yield from self._spans.run(self._assign_block, self._blocks, self._work)
        sums = self._benches[0].sums.copy()
        for bench in self._benches[1:]:
            sums += bench.sums
        n_changed, n_distances = map(sum, zip(*outcomes, strict=True))
        k, d = centers.shape
        self._work = (n_distances + 32 * n_changed) * (d + 24) + len(self.labels) * (k + 64)
        tally = Tally(sums, self._grid, n_changed, n_distances)
        if traces := [b.row_distances for b in self._blocks if b.row_distances is not None]:
            tally.row_distances = np.concatenate(traces)
        return tally

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self.labels

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        costs = yield from self._spans.run(
            lambda block: measure_block(
                block.points, block.weights, block.labels, centers, n_farthest
            ),
            self._blocks,
        )
        return functools.reduce(operator.add, costs)


def memory_sweep(
    points: np.ndarray,
    weights: np.ndarray | None,
    n_clusters: int,
    algorithm: str = "auto",
    n_threads: int | None = None,
    *,
    extent: Extent | None = None,
    grid: Grid | None = None,
    trace: bool = False,
) -> MemorySweep:
    """`extent` saves a survey of the rows. Blocks of a larger data set must share its `grid`.

    With `trace`, tallies count the distances of each row, unless whole blocks are pruned.
    """
    extent = extent or survey(points, n_threads=n_threads)
    if grid is None:
        weight_extent = None if weights is None else survey(weights)
        grid = grid_for(extent, weight_extent, len(points), points.dtype)
    assigner = assigner_for(algorithm, points, extent, n_clusters)
    return MemorySweep(points, weights, n_clusters, assigner, grid, n_threads, trace)
