"""Sweeps over a file. All leave settled blocks unread; they differ in what they keep."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.backends.files.blocks import FileBlocks
from centroidal.backends.files.kernels.relabel import NO_LABEL, STAGED_ROWS, WIDTH, relabel
from centroidal.backends.files.shelf import Kept, Shelf, disk_has_room
from centroidal.backends.files.spool import needing_disk, working_file
from centroidal.backends.shards import SweepPlan
from centroidal.kmeans.intake import Block
from centroidal.kmeans.sweeps import Bench, LabelledSweep, assign_block
from centroidal.kmeans.tally import Cost, Tally, measure_block
from centroidal.rows.assign import assign
from centroidal.rows.assigners.choice import MOST_BOXED_COLUMNS, Assigner, assigner_for
from centroidal.rows.assigners.moves import Switches, empty_moves
from centroidal.rows.kernels.sums import Moves, move_rows
from centroidal.rows.metric import EUCLIDEAN
from centroidal.rows.sums import UNWEIGHTED, empty_sums
from centroidal.work import Progress, Work, finish

# Labels past this size are handed over in a mapped file, or else in as few bytes as hold them.
LABEL_BYTES = 64 << 20
# With few columns and no more centres than this, assigning afresh is faster than keeping a layout.
_MOST_LEAN_CENTERS = 64


def file_sweep(blocks: FileBlocks, plan: SweepPlan, sample: np.ndarray) -> LabelledSweep:
    """`sample` is a few embedded rows, which tune the filters."""
    (n, d), size = blocks.file.shape, blocks.file.dtype.itemsize
    if d <= MOST_BOXED_COLUMNS and plan.n_clusters <= _MOST_LEAN_CENTERS:
        return NarrowSweep(blocks, plan, Shelf(disk_has_room(8 * n)), sample)
    if disk_has_room(n * (4 * d + 24 + d * size * _converts_rows(blocks, plan))):
        return ShelvedSweep(blocks, plan, sample)
    return LeanSweep(blocks, plan, Shelf(disk_has_room(8 * n)))


def _converts_rows(blocks: FileBlocks, plan: SweepPlan) -> bool:
    return plan.metric != EUCLIDEAN or not blocks.file.is_plain


class _FileSweep(ABC):
    def __init__(
        self, blocks: FileBlocks, plan: SweepPlan, shelf: Shelf, assigner: Assigner | None = None
    ) -> None:
        self._blocks, self._plan, self._shelf, self._spans = blocks, plan, shelf, blocks.spans
        self._labels: dict[int, Kept] = {}
        longest, shape = blocks.longest, (plan.n_clusters, blocks.file.shape[1])
        self._benches = [
            Bench(
                assigner and assigner.scratch(longest),
                empty_moves(longest),
                empty_sums(plan.grid, *shape),
            )
            for _ in range(blocks.n_threads)
        ]

    @abstractmethod
    def _aim(self, centers: np.ndarray) -> None: ...

    @abstractmethod
    def _visit(self, block: int, bench: Bench) -> Switches: ...

    def _labels_of(self, block: int) -> np.ndarray:
        return self._labels[block]().astype(np.int32, copy=False)

    def _rows_of(self, block: int) -> Block:
        span = self._spans[block]
        return self._plan.embed(self._blocks.file.read(span), self._blocks.weights_of(span))

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        def visit(block: int) -> np.ndarray:
            bench = self._benches.pop()
            outcome = self._visit(block, bench)
            self._benches.append(bench)
            return np.array(outcome, np.int64)

        self._aim(centers)
        counts = yield from self._blocks.fold(visit, range(len(self._spans)), "assigning rows")
        sums = np.sum([bench.sums for bench in self._benches], axis=0)
        return Tally(sums, self._plan.grid, *counts.tolist())

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        def cost(block: int) -> Cost:
            return measure_block(*self._rows_of(block), self._labels_of(block), centers, n_farthest)

        return self._blocks.fold(cost, range(len(self._spans)), "measuring inertia")

    def read_labels(self) -> Work[np.ndarray]:
        blocks, size = range(len(self._spans)), 4 * self._spans[-1].stop
        if size <= LABEL_BYTES:
            return np.concatenate([self._labels_of(block) for block in blocks])
        if not self._shelf.has_disk:
            return np.concatenate([self._labels[block]() for block in blocks])
        with needing_disk(), working_file() as file:
            for block in blocks:
                file.write(self._labels_of(block).data)
                yield Progress("writing labels", file.tell() / size)
            file.flush()
            return np.memmap(file, np.int32)


@dataclass(frozen=True)
class _Shelved:
    state: Any  # the assigner's record, with each array replaced by a `Kept`
    points: Kept | None  # unless the file's bytes serve
    weights: Kept | None  # if they differ from those given


class ShelvedSweep(_FileSweep):
    """Keeps on disk what the sweep in memory keeps, so it skips the same rows."""

    def __init__(self, blocks: FileBlocks, plan: SweepPlan, sample: np.ndarray) -> None:
        # Elkan's n x k bounds would outgrow the file, for the same labels.
        algorithm = "auto" if plan.algorithm == "elkan" else plan.algorithm
        self._assigner = assigner_for(algorithm, sample, plan.extent, plan.n_clusters)
        self._shelved: dict[int, _Shelved] = {}
        super().__init__(blocks, plan, Shelf(has_disk=True), self._assigner)

    def _aim(self, centers: np.ndarray) -> None:
        self._assigner.aim(centers)

    def _rows_of(self, block: int) -> Block:
        kept = self._shelved.get(block)
        if not (kept and kept.points):
            return super()._rows_of(block)
        given = self._blocks.weights_of(self._spans[block])
        return kept.points(), kept.weights() if kept.weights else given

    def _visit(self, block: int, bench: Bench) -> Switches:
        kept, (points, weights) = self._shelved.get(block), self._rows_of(block)
        if kept:
            labels = self._labels_of(block)
            state = kept.state._make(part() if callable(part) else part for part in kept.state)
        else:
            labels, state = np.full(len(points), -1, np.int32), self._assigner.lay_out(points)
        outcome = assign_block(
            self._assigner, points, weights, labels, state, bench, self._plan.grid
        )
        if not kept:
            keep = self._shelf.keep
            self._labels[block] = keep(labels)
            self._shelved[block] = _Shelved(
                state._make(keep(part) if isinstance(part, np.ndarray) else part for part in state),
                keep(points) if _converts_rows(self._blocks, self._plan) else None,
                keep(weights) if self._plan.metric != EUCLIDEAN and weights is not None else None,
            )
        return outcome


class LeanSweep(_FileSweep):
    """Keeps only the labels and, for each block, how far centres may drift before it changes."""

    def __init__(self, blocks: FileBlocks, plan: SweepPlan, shelf: Shelf) -> None:
        super().__init__(blocks, plan, shelf)
        self._slacks = np.zeros(len(self._spans))
        self._centers: np.ndarray | None = None

    def _aim(self, centers: np.ndarray) -> None:
        if self._centers is not None:
            # A row's own centre may have moved away, and another one closer.
            drifts = np.sqrt(np.square(centers - self._centers).sum(axis=1))
            self._slacks -= np.sort(drifts)[-2:].sum() * (1 + 2.0**-20)
        self._centers = centers

    def _visit(self, block: int, bench: Bench) -> Switches:
        if self._slacks[block] > 0:
            return Switches(0, 0)
        assert self._centers is not None
        points, weights = self._rows_of(block)
        before, n_moves = self._relabel(block, points, self._centers, bench.moves)
        weights = UNWEIGHTED if weights is None else weights
        move_rows(points, weights, before, bench.moves, n_moves, self._plan.grid, bench.sums)
        return Switches(n_moves, len(points) * len(self._centers))

    def _relabel(
        self, block: int, points: np.ndarray, centers: np.ndarray, moves: Moves
    ) -> tuple[np.ndarray, int]:
        """Update the block's labels and slack, and list its moves. Gives the movers' old labels."""
        nearest = finish(assign(points, centers, n_threads=1))
        found, self._slacks[block] = nearest.labels, nearest.slack
        narrow = found.astype(np.min_scalar_type(len(centers) - 1))
        if block in self._labels:
            kept = self._labels[block]()
            rows, before = np.flatnonzero(narrow != kept), found
            before[rows] = kept[rows]
            kept[rows] = narrow[rows]
        else:
            rows, before = np.arange(len(points)), np.full_like(found, -1)
            self._labels[block] = self._shelf.keep(narrow)
        moves.rows[: len(rows)], moves.labels[: len(rows)] = rows, narrow[rows]
        return before, len(rows)


class NarrowSweep(LeanSweep):
    """For few columns and few centres, where plain differences are the quickest."""

    def __init__(
        self, blocks: FileBlocks, plan: SweepPlan, shelf: Shelf, sample: np.ndarray
    ) -> None:
        super().__init__(blocks, plan, shelf)
        self._origin = np.sort(sample, axis=0)[len(sample) // 2].astype(blocks.file.dtype)
        self._padded: dict[int, Kept] = {}

    def _relabel(
        self, block: int, points: np.ndarray, centers: np.ndarray, moves: Moves
    ) -> tuple[np.ndarray, int]:
        (n, d), slack = points.shape, self._slacks[block:]
        if block not in self._padded:
            self._padded[block] = kept = self._shelf.keep(np.full(n + WIDTH, NO_LABEL, np.uint8))
            self._labels[block] = lambda: kept()[:n]
        with np.errstate(over="ignore"):
            shifted = (centers - self._origin).astype(np.float32)
        staged, before = np.empty((d, STAGED_ROWS), np.float32), np.empty(n + WIDTH, np.int32)
        labels = self._padded[block]()
        return before, relabel(
            points, centers, self._origin, shifted, staged, labels, before, moves, slack
        )
