"""One pass of Lloyd's loop over rows that lie on a device, or stream through it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from centroidal.backends.gpu.device import (
    COPY_SOURCE,
    COPY_TARGET,
    STORAGE,
    UNIFORM,
    Device,
    DeviceError,
)
from centroidal.backends.gpu.formats import TILE, Formats
from centroidal.kmeans.tally import Tally
from centroidal.rows.assign import assign
from centroidal.rows.checks import Extent
from centroidal.rows.sums import empty_sums
from centroidal.support.blocks import split_range
from centroidal.work import Work

_USUAL = STORAGE | COPY_SOURCE | COPY_TARGET
_LARGEST_CHUNK, _MOST_GROUPS = 128 << 20, 65_535
# Systems reset a GPU that is busy with one call for seconds. A weak one does this in half of one.
_MOST_PRODUCTS = 1 << 36
# Chunks in hand at once: the device assigns one while the processor settles the one before.
_IN_HAND = 2


@dataclass
class _Chunk:
    span: slice
    labels: Any
    assign_shape: Any
    update_shape: Any

    @property
    def n_groups(self) -> int:
        return math.ceil((self.span.stop - self.span.start) / TILE)


@dataclass
class _Slot:
    """Room on the device for one chunk's rows."""

    rows: Any
    terms: Any
    holds: int = -1


class Passes:
    def __init__(
        self,
        device: Device,
        points: np.ndarray,
        weights: np.ndarray | None,
        n_clusters: int,
        extent: Extent,
        n_threads: int | None,
    ) -> None:
        self._device, self._points, self._weights = device, points, weights
        self._n_threads = n_threads
        self._formats = Formats(points, weights, n_clusters, extent)
        self._sums_shape = empty_sums(self._formats.grid, n_clusters, points.shape[1]).shape
        self._sums_bytes = 8 * (math.prod(self._sums_shape) + 1)
        self._chunks: list[_Chunk] = []
        self._slots: list[_Slot] = []
        self._n_switched = 0

    def _buffer(self, size: int, usage: int = _USUAL) -> Work[Any]:
        if size > self._device.largest_buffer:
            raise DeviceError("the centres are too many for one of its buffers")
        buffer = yield from self._device.allocate(size, usage)
        if buffer is None:
            raise DeviceError("it is out of memory")
        return buffer

    def _holding(self, values: np.ndarray, usage: int = _USUAL) -> Work[Any]:
        buffer = yield from self._buffer(values.nbytes, usage)
        self._device.write(buffer, values)
        return buffer

    def _prepare(self, centers: np.ndarray) -> Work[None]:
        formats, (n, d) = self._formats, self._points.shape
        # Verdicts take 8 bytes a row.
        fitting = min(self._device.largest_buffer - 4, _LARGEST_CHUNK) // max(8, formats.term_bytes)
        quick = _MOST_PRODUCTS // (formats.n_panels * TILE * (d + 8))
        spans = split_range(n, min(fitting, max(quick, TILE), _MOST_GROUPS * TILE))
        longest = math.ceil(n / len(spans))
        panels, lengths = formats.panels(centers)
        self._panels = yield from self._buffer(panels.nbytes)
        self._lengths = yield from self._buffer(lengths.nbytes)
        self._origin = yield from self._holding(formats.origin())
        self._sums = yield from self._buffer(self._sums_bytes)
        self._verdicts = yield from self._buffer(8 * longest + 4)
        self._found, self._ties = [], []
        for _ in range(_IN_HAND):
            self._found.append((yield from self._buffer(4 * longest)))
            self._ties.append((yield from self._buffer(4 * longest + 4)))
        for span in spans:
            count, uniform = span.stop - span.start, UNIFORM | COPY_TARGET
            labels = yield from self._buffer(4 * count)
            assign_shape = yield from self._holding(formats.assign_shape(count), uniform)
            update_shape = yield from self._holding(formats.update_shape(count), uniform)
            self._chunks.append(_Chunk(span, labels, assign_shape, update_shape))
        yield from self._make_slots(4 * d * longest, formats.term_bytes * longest)

    def _make_slots(self, row_bytes: int, term_bytes: int) -> Work[None]:
        """One for each chunk, or as many as fit."""
        device, is_plain = self._device, self._formats.is_plain
        affordable = max(_IN_HAND, device.budget / (row_bytes + (0 if is_plain else term_bytes)))
        # Kept back while the slots are taken, so that copies in and out will find room.
        headroom = yield from self._buffer(max(term_bytes, self._sums_bytes))
        for _ in range(int(min(affordable, len(self._chunks)))):
            rows = yield from device.allocate(row_bytes, _USUAL)
            terms = rows if is_plain else (yield from device.allocate(term_bytes, _USUAL))
            if rows is None or terms is None:
                break
            self._slots.append(_Slot(rows, terms))
        headroom.destroy()
        if len(self._slots) < min(_IN_HAND, len(self._chunks)):
            raise DeviceError("it is out of memory")

    def _slot(self, index: int) -> _Slot:
        """With the rows of chunk `index`. If not all fit, the last two slots take turns."""
        settled = len(self._slots) - _IN_HAND
        slot = self._slots[
            index if index < len(self._slots) else settled + (index - settled) % _IN_HAND
        ]
        if slot.holds != index:
            span, formats, slot.holds = self._chunks[index].span, self._formats, index
            self._device.write(slot.rows, formats.rows(self._points[span]))
            if not formats.is_plain:
                weights = None if self._weights is None else self._weights[span]
                self._device.write(slot.terms, formats.terms(self._points[span], weights))
        return slot

    def _start(self, index: int) -> None:
        chunk, ties = self._chunks[index], self._ties[index % _IN_HAND]
        self._device.write(ties, np.zeros(1, np.uint32))
        inputs = (
            chunk.assign_shape,
            self._slot(index).rows,
            self._origin,
            self._panels,
            self._lengths,
        )
        self._device.run("assign", [*inputs, self._found[index % _IN_HAND], ties], chunk.n_groups)

    def _read_ties(self, index: int) -> Work[np.ndarray]:
        """Few rows are near a tie as a rule, so one short read is mostly enough."""
        ties, guess = self._ties[index % _IN_HAND], self._chunks[index].n_groups
        words = (yield from self._device.read(ties, 4 + 4 * guess)).view(np.int32)
        if words[0] > guess:
            words = (yield from self._device.read(ties, 4 + 4 * int(words[0]))).view(np.int32)
        return words[1 : 1 + words[0]]

    def _finish(self, index: int, tied: np.ndarray, centers: np.ndarray) -> Work[None]:
        device, chunk, found = self._device, self._chunks[index], self._found[index % _IN_HAND]
        if len(tied):
            rows = self._points[chunk.span][tied]
            labels = (yield from assign(rows, centers, n_threads=self._n_threads)).labels
            pairs = np.column_stack([tied, labels]).ravel()
            device.write(self._verdicts, np.append(len(tied), pairs).astype(np.int32))
            device.run("settle", [self._verdicts, found], math.ceil(len(tied) / TILE))
        buffers = [chunk.update_shape, self._slot(index).terms, found, chunk.labels, self._sums]
        device.run("update", buffers, chunk.n_groups)

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        if not self._chunks:
            yield from self._prepare(centers)
        panels, lengths = self._formats.panels(centers)
        self._device.write(self._panels, panels)
        self._device.write(self._lengths, lengths)
        self._start(0)
        for index in range(len(self._chunks)):
            tied = yield from self._read_ties(index)
            if index + 1 < len(self._chunks):
                self._start(index + 1)
            yield from self._finish(index, tied, centers)
        limbs = (yield from self._device.read(self._sums, self._sums_bytes)).view(np.int64)
        n_changed, self._n_switched = int(limbs[-1]) - self._n_switched, int(limbs[-1])
        sums, n = limbs[:-1].reshape(self._sums_shape), len(self._points)
        tally = Tally(sums, self._formats.grid, n_changed, n * len(centers))
        if tally.n_rows != n:
            raise DeviceError(f"it counted {tally.n_rows:,} of {n:,} rows")
        return tally

    def read_labels(self) -> Work[np.ndarray]:
        labels = np.empty(len(self._points), np.int32)
        for chunk in self._chunks:
            stored = yield from self._device.read(chunk.labels, labels[chunk.span].nbytes)
            labels[chunk.span] = stored.view(np.int32) - 1
        return labels
