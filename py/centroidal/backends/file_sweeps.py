"""Sweeps over a file. Both leave settled blocks unread; they differ in what they can keep."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.backends.blocks import Blocks
from centroidal.backends.census import prepared
from centroidal.backends.files import needing_disk, working_file, working_folder
from centroidal.backends.shelf import Kept, Shelf
from centroidal.kernels.hamerly import list_stale, measure_decay
from centroidal.kernels.sums import Grid, move_rows
from centroidal.kernels.target import IN_PYODIDE
from centroidal.kmeans.sweeps import Bench, LabelledSweep, assign_block, measure_block
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.assigners import Outcome, assigner_for, empty_moves
from centroidal.rows.checks import Extent
from centroidal.rows.codes import scale_for
from centroidal.rows.sums import UNWEIGHTED, empty_sums
from centroidal.work import Progress, Work

# Labels past this size are handed over in a mapped file, or in as few bytes as hold them.
LABEL_BYTES = 64 << 20
_SPARE_DISK = 1 << 30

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


def file_sweep(job: Job) -> LabelledSweep:
    """The shelved sweep, where there is a disk with room for it."""
    (n, d), file = job.blocks.file.shape, job.blocks.file
    needed = n * (4 * d + 24)
    needed += n * d * file.dtype.itemsize if job.is_spherical or not file.is_plain else 0
    try:
        has_room = (
            not IN_PYODIDE and shutil.disk_usage(working_folder()).free > needed + _SPARE_DISK
        )
    except OSError:
        has_room = False
    return ShelvedSweep(job) if has_room else LeanSweep(job)


class _FileSweep(ABC):
    def __init__(self, job: Job, algorithm: str) -> None:
        self._job, self._spans = job, job.blocks.spans
        self._assigner = assigner = assigner_for(algorithm, job.sample, job.extent, job.n_clusters)
        longest, shape = job.blocks.longest, (job.n_clusters, job.blocks.file.shape[1])
        self._benches = [
            Bench(assigner.scratch(longest), empty_moves(longest), empty_sums(job.grid, *shape))
            for _ in range(job.blocks.n_threads)
        ]

    @abstractmethod
    def _visit(self, block: int, bench: Bench) -> Outcome: ...

    @abstractmethod
    def _labels_of(self, block: int) -> np.ndarray: ...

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

        self._assigner.aim(centers)
        counts = yield from self._job.blocks.fold(visit, range(len(self._spans)), "assigning rows")
        sums = np.sum([bench.sums for bench in self._benches], axis=0)
        return Tally(sums, self._job.grid, *counts.tolist())

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        def cost(block: int) -> Cost:
            return measure_block(*self._rows_of(block), self._labels_of(block), centers, n_farthest)

        return self._job.blocks.fold(cost, range(len(self._spans)), "measuring inertia")


@dataclass(frozen=True)
class _Shelved:
    labels: Kept
    state: Any  # the assigner's record, with each array replaced by a `Kept`
    points: Kept | None  # unless the file's bytes serve
    weights: Kept | None  # if they differ from those given


class ShelvedSweep(_FileSweep):
    """Keeps on disk what the sweep in memory keeps, so it skips the same rows."""

    def __init__(self, job: Job) -> None:
        # Elkan's n x k bounds would outgrow the file, for the same labels.
        super().__init__(job, "auto" if job.algorithm == "elkan" else job.algorithm)
        self._shelf = Shelf()
        self._shelved: dict[int, _Shelved] = {}

    def _rows_of(self, block: int) -> Rows:
        kept = self._shelved.get(block)
        if not (kept and kept.points):
            return super()._rows_of(block)
        given = self._job.blocks.weights_of(self._spans[block])
        return kept.points(), kept.weights() if kept.weights else given

    def _labels_of(self, block: int) -> np.ndarray:
        return self._shelved[block].labels()

    def _visit(self, block: int, bench: Bench) -> Outcome:
        job, kept, (points, weights) = self._job, self._shelved.get(block), self._rows_of(block)
        if kept:
            labels = kept.labels()
            state = kept.state._make(part() if callable(part) else part for part in kept.state)
        else:
            labels, state = np.full(len(points), -1, np.int32), self._assigner.lay_out(points)
        outcome = assign_block(self._assigner, points, weights, labels, state, bench, job.grid)
        if not kept:
            keep = self._shelf.keep
            self._shelved[block] = _Shelved(
                keep(labels),
                state._make(keep(part) if isinstance(part, np.ndarray) else part for part in state),
                keep(points) if job.is_spherical or not job.blocks.file.is_plain else None,
                keep(weights) if job.is_spherical and weights is not None else None,
            )
        return outcome

    def read_labels(self) -> Work[np.ndarray]:
        parts = (self._labels_of(block) for block in range(len(self._spans)))
        if 4 * self._spans[-1].stop <= LABEL_BYTES:
            return np.concatenate(list(parts))
        with needing_disk(), working_file() as file:
            for part in parts:
                file.write(part)
                yield Progress("writing labels", file.tell() / (4 * self._spans[-1].stop))
            file.flush()
            return np.memmap(file, np.int32)


class LeanSweep(_FileSweep):
    """Keeps only the labels, and the least slack of each cluster's rows in each block."""

    def __init__(self, job: Job) -> None:
        super().__init__(job, "hamerly")
        k = job.n_clusters
        self._labels = np.empty(self._spans[-1].stop, np.min_scalar_type(k - 1))
        self._slacks = np.zeros((len(self._spans), k), np.float32)
        self._decay, self._clusters = np.zeros(k, np.float32), np.arange(k, dtype=np.int32)
        self._last: np.ndarray | None = None

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        if self._last is not None:
            measure_decay(self._last, centers, scale_for(self._job.extent), self._decay)
        tally = yield from super().assign(centers)
        self._last = centers
        return tally

    def _labels_of(self, block: int) -> np.ndarray:
        return self._labels[self._spans[block]].astype(np.int32)

    def _visit(self, block: int, bench: Bench) -> Outcome:
        slacks, moves = self._slacks[block], bench.moves
        if not list_stale(slacks, self._clusters, self._decay, np.empty_like(self._clusters)):
            return Outcome(0, 0)
        points, weights = self._rows_of(block)
        state, labels = self._assigner.lay_out(points), np.full(len(points), -1, np.int32)
        outcome = self._assigner.assign(points, state, labels, bench.scratch, moves)
        found = np.empty_like(labels)
        found[moves.rows[: len(points)]] = moves.labels[: len(points)]
        slacks.fill(np.inf)
        np.minimum.at(slacks, found, state.slack)

        labels = labels if self._last is None else self._labels_of(block)
        switched = np.flatnonzero(found != labels)
        count = len(switched)
        moves.rows[:count], moves.labels[:count] = switched, found[switched]
        weights = UNWEIGHTED if weights is None else weights
        move_rows(points, weights, labels, moves, count, self._job.grid, bench.sums)
        self._labels[self._spans[block]] = labels
        return Outcome(count, outcome.n_distances)

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        is_small = 4 * len(self._labels) <= LABEL_BYTES
        return self._labels.astype(np.int32) if is_small else self._labels
