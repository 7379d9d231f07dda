"""A sweep owns rows and their labels, so that Lloyd's loop never sees the data."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from centroidal.kmeans.grouped import GroupedSweep, suits_groups
from centroidal.kmeans.tally import Cost, Tally, measure_block
from centroidal.rows.assigners.choice import Assigner, assigner_for, row_cost, spans_for
from centroidal.rows.assigners.moves import Switches, empty_moves
from centroidal.rows.checks import Extent, survey
from centroidal.rows.kernels.sums import Moves, SumGrid, move_rows
from centroidal.rows.sums import UNWEIGHTED, empty_sums, grid_of
from centroidal.support.blocks import THREAD_COST, map_blocks, threads_for
from centroidal.work import Work

# After a round that cost less than this, the next is left to one thread.
_WORTH_WAKING = 4 * THREAD_COST


class Sweep(Protocol):
    def assign(self, centers: np.ndarray) -> Work[Tally]:
        """Give every row its nearest centre. The caller never alters `centers` afterwards."""

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        """The cost of the present labels under `centers`."""


class LabelledSweep(Sweep, Protocol):
    def read_labels(self) -> Work[np.ndarray]:
        """The labels of the last assignment, as int32. A later one may overwrite them."""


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
    grid: SumGrid,
) -> Switches:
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
        grid: SumGrid,
        n_threads: int | None = None,
        trace: bool = False,
    ) -> None:
        n, d = points.shape
        self.labels = np.full(n, -1, np.int32)
        self._assigner, self._grid, self._trace = assigner, grid, trace
        self._cost = n * row_cost(d, n_clusters)
        self._n_threads = threads_for(self._cost, n_threads)
        self._last_cost = math.inf  # as a guess at the next round's
        spans = spans_for(n, d, n_clusters, self._n_threads)
        longest = -(-n // len(spans))
        self._blocks = [
            _Block(points[span], None if weights is None else weights[span], self.labels[span])
            for span in spans
        ]
        self._benches = [
            Bench(
                assigner.scratch(longest),
                empty_moves(longest),
                empty_sums(grid, n_clusters, d),
            )
            for _ in range(self._n_threads)
        ]

    def _assign_block(self, block: _Block) -> Switches:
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
        n_threads = self._n_threads if self._last_cost > _WORTH_WAKING else 1
        outcomes = yield from map_blocks(
            self._assign_block, self._blocks, self._cost, "Assigning rows", n_threads
        )
        sums = self._benches[0].sums.copy()
        for bench in self._benches[1:]:
            sums += bench.sums
        n_changed, n_distances = map(sum, zip(*outcomes, strict=True))
        k, d = centers.shape
        # In products: a switch costs 32 distances, and every row's bounds are looked at.
        products = (n_distances + 32 * n_changed) * (d + 24) + len(self.labels) * (k + 64)
        self._last_cost = products / 64
        tally = Tally(sums, self._grid, n_changed, n_distances)
        if traces := [b.row_distances for b in self._blocks if b.row_distances is not None]:
            tally.row_distances = np.concatenate(traces)
        return tally

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self.labels

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        def cost(block: _Block) -> Cost:
            return measure_block(block.points, block.weights, block.labels, centers, n_farthest)

        costs = map_blocks(
            cost, self._blocks, self._cost, "Measuring inertia", self._n_threads, adding=True
        )
        return (yield from costs)[0]


# Called as `memory_sweep` is: (points, weights, n_clusters, algorithm, n_threads, extent=...).
MakeSweep = Callable[..., LabelledSweep]


def memory_sweep(
    points: np.ndarray,
    weights: np.ndarray | None,
    n_clusters: int,
    algorithm: str = "auto",
    n_threads: int | None = None,
    *,
    extent: Extent | None = None,
    grid: SumGrid | None = None,
    trace: bool = False,
) -> MemorySweep | GroupedSweep:
    """`extent` saves a survey of the rows. Blocks of a larger data set must share its `grid`.

    With `trace`, tallies count the distances of each row, unless whole blocks are pruned.
    """
    extent = extent or survey(points, n_threads=n_threads)
    grid = grid or grid_of(points, weights, extent)
    if algorithm == "auto" and not trace and suits_groups(len(points), points.shape[1], n_clusters):
        return GroupedSweep(points, weights, n_clusters, extent, grid, n_threads)
    assigner = assigner_for(algorithm, points, extent, n_clusters)
    return MemorySweep(points, weights, n_clusters, assigner, grid, n_threads, trace)
