"""Sweeps over a file. All leave settled blocks unread; they differ in what they keep."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.backends.census import prepared
from centroidal.backends.files.blocks import Blocks
from centroidal.backends.files.kernels.relabel import NO_LABEL, STAGED_ROWS, WIDTH, relabel
from centroidal.backends.files.shelf import Kept, Shelf, disk_has_room
from centroidal.backends.files.spool import needing_disk, working_file
from centroidal.kmeans.sweeps import Bench, LabelledSweep, assign_block, measure_block
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.assigners.choice import MOST_BOXED_COLUMNS, Assigner, assigner_for
from centroidal.rows.assigners.moves import Outcome, empty_moves
from centroidal.rows.assigners.single_pass import labels_and_slack
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Grid, Moves, move_rows
from centroidal.rows.sums import UNWEIGHTED, empty_sums
from centroidal.work import Progress, Work

# Labels past this size are handed over in a mapped file, or else in as few bytes as hold them.
LABEL_BYTES = 64 << 20
# With few columns and no more centres than this, assigning afresh is faster than keeping a layout.
_MOST_LEAN_CENTERS = 64

Rows = tuple[np.ndarray, np.ndarray | None]


@dataclass(frozen=True)
class Job:
    """What is known before the first sweep."""

    blocks: Blocks
    sample: np.ndarray  # tunes the assigner
    extent: Extent
    grid: Grid
    n_clusters: int
    algorithm: str
    is_spherical: bool

    @property
    def converts_rows(self) -> bool:
        return self.is_spherical or not self.blocks.file.is_plain


def file_sweep(job: Job) -> LabelledSweep:
    (n, d), size = job.blocks.file.shape, job.blocks.file.dtype.itemsize
    if d <= MOST_BOXED_COLUMNS and job.n_clusters <= _MOST_LEAN_CENTERS:
        return NarrowSweep(job, Shelf(disk_has_room(8 * n)))
    if disk_has_room(n * (4 * d + 24 + d * size * job.converts_rows)):
        return ShelvedSweep(job)
    return LeanSweep(job, Shelf(disk_has_room(8 * n)))


class _FileSweep(ABC):
    def __init__(self, job: Job, shelf: Shelf, assigner: Assigner | None = None) -> None:
        self._job, self._shelf, self._spans = job, shelf, job.blocks.spans
        self._labels: dict[int, Kept] = {}
        longest, shape = job.blocks.longest, (job.n_clusters, job.blocks.file.shape[1])
        self._benches = [
            Bench(
                assigner and assigner.scratch(longest),
                empty_moves(longest),
                empty_sums(job.grid, *shape),
            )
            for _ in range(job.blocks.n_threads)
        ]

    @abstractmethod
    def _aim(self, centers: np.ndarray) -> None: ...

    @abstractmethod
    def _visit(self, block: int, bench: Bench) -> Outcome: ...

    def _labels_of(self, block: int) -> np.ndarray:
        return self._labels[block]().astype(np.int32, copy=False)

    def _rows_of(self, block: int) -> Rows:
        job, span = self._job, self._spans[block]
        points, weights = job.blocks.file.read(span), job.blocks.weights_of(span)
        return prepared(points, weights, job.is_spherical, len(job.grid.for_weights) > 0)

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        def visit(block: int) -> np.ndarray:
            bench = self._benches.pop()
            outcome = self._visit(block, bench)
            self._benches.append(bench)
            return np.array(outcome, np.int64)

        self._aim(centers)
        counts = yield from self._job.blocks.fold(visit, range(len(self._spans)), "assigning rows")
        sums = np.sum([bench.sums for bench in self._benches], axis=0)
        return Tally(sums, self._job.grid, *counts.tolist())

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        def cost(block: int) -> Cost:
            found = measure_block(
                *self._rows_of(block), self._labels_of(block), centers, n_farthest
            )
            found.farthest = found.farthest.copy()  # even an empty view keeps the block mapped
            return found

        return self._job.blocks.fold(cost, range(len(self._spans)), "measuring inertia")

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

    def __init__(self, job: Job) -> None:
        # Elkan's n x k bounds would outgrow the file, for the same labels.
        algorithm = "auto" if job.algorithm == "elkan" else job.algorithm
        self._assigner = assigner_for(algorithm, job.sample, job.extent, job.n_clusters)
        self._shelved: dict[int, _Shelved] = {}
        super().__init__(job, Shelf(has_disk=True), self._assigner)

    def _aim(self, centers: np.ndarray) -> None:
        self._assigner.aim(centers)

    def _rows_of(self, block: int) -> Rows:
        kept = self._shelved.get(block)
        if not (kept and kept.points):
            return super()._rows_of(block)
        given = self._job.blocks.weights_of(self._spans[block])
        return kept.points(), kept.weights() if kept.weights else given

    def _visit(self, block: int, bench: Bench) -> Outcome:
        job, kept, (points, weights) = self._job, self._shelved.get(block), self._rows_of(block)
        if kept:
            labels = self._labels_of(block)
            state = kept.state._make(part() if callable(part) else part for part in kept.state)
        else:
            labels, state = np.full(len(points), -1, np.int32), self._assigner.lay_out(points)
        outcome = assign_block(self._assigner, points, weights, labels, state, bench, job.grid)
        if not kept:
            keep = self._shelf.keep
            self._labels[block] = keep(labels)
            self._shelved[block] = _Shelved(
                state._make(keep(part) if isinstance(part, np.ndarray) else part for part in state),
                keep(points) if job.converts_rows else None,
                keep(weights) if job.is_spherical and weights is not None else None,
            )
        return outcome


class LeanSweep(_FileSweep):
    """Keeps only the labels and, for each block, how far centres may drift before it changes."""

    def __init__(self, job: Job, shelf: Shelf) -> None:
        super().__init__(job, shelf)
        self._slacks = np.zeros(len(self._spans))
        self._centers: np.ndarray | None = None

    def _aim(self, centers: np.ndarray) -> None:
        if self._centers is not None:
            # A row's own centre may have moved away, and another one closer.
            drifts = np.sqrt(np.square(centers - self._centers).sum(axis=1))
            self._slacks -= np.sort(drifts)[-2:].sum() * (1 + 2.0**-20)
        self._centers = centers

    def _visit(self, block: int, bench: Bench) -> Outcome:
        if self._slacks[block] > 0:
            return Outcome(0, 0)
        assert self._centers is not None
        points, weights = self._rows_of(block)
        before, n_moves = self._relabel(block, points, self._centers, bench.moves)
        weights = UNWEIGHTED if weights is None else weights
        move_rows(points, weights, before, bench.moves, n_moves, self._job.grid, bench.sums)
        return Outcome(n_moves, len(points) * len(self._centers))

    def _relabel(
        self, block: int, points: np.ndarray, centers: np.ndarray, moves: Moves
    ) -> tuple[np.ndarray, int]:
        """Update the block's labels and slack, and list its moves. Gives the movers' old labels."""
        found, self._slacks[block] = labels_and_slack(points, centers, 1)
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

    def __init__(self, job: Job, shelf: Shelf) -> None:
        super().__init__(job, shelf)
        self._origin = np.sort(job.sample, axis=0)[len(job.sample) // 2].astype(
            job.blocks.file.dtype
        )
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
