"""The assigner for few columns."""

import functools
import threading

import numpy as np

from centroidal.rows.assigners.codes import padded, sample_of, scale_for
from centroidal.rows.assigners.kernels import boxes
from centroidal.rows.assigners.moves import Switches
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Moves

_SLAB = 1 << 22  # 32-bit values
_claiming = threading.Lock()


@functools.cache
def _curve(n_columns: int, bits: int) -> np.ndarray:
    """Morton order: the bits of each column's step, interleaved."""
    places = np.arange(bits)
    spread = (((np.arange(1 << bits)[:, None] >> places) & 1) << (places * n_columns)).sum(axis=1)
    return (spread << np.arange(n_columns)[:, None]).astype(np.int32)


def order_by_place(points: np.ndarray, order: np.ndarray, cells: np.ndarray) -> None:
    """Fill `order` so that near rows follow each other. `cells` is as long, and is scratch."""
    n, d = points.shape
    sample = np.sort(sample_of(points), axis=0).astype(np.float64)
    low, high = sample[len(sample) // 128], sample[-1 - len(sample) // 128]
    bits = max(1, (n.bit_length() - 3) // d)
    # Square cells: a narrow column is not worth splitting.
    density = np.full(d, (1 << bits) / max(float((high - low).max()), 1e-300))
    starts = np.zeros(1 << bits * d, np.int32)
    boxes.order_rows(points, low, density, _curve(d, bits), cells, starts, order)


class BoxedAssigner:
    """Blocks of neighbouring rows, each compared only with the centres near its box."""

    def __init__(self, points: np.ndarray, extent: Extent, k: int, ordered: bool = True) -> None:
        self._scale, self._ordered = scale_for(extent), ordered
        self._shape = k, points.shape[1]
        self._columns = np.full((points.shape[1], padded(k, boxes.STRIDE)), np.nan)
        self._slab = np.empty(0, np.int32)
        self._unclaimed = (len(points) + len(points) // 256 + boxes.BLOCK) * (points.shape[1] + 2)

    def _claim(self, size: int) -> np.ndarray:
        """Spans share slabs, which are large enough for NumPy to ask for huge pages.

        The faults of small pages would take a fifth of a short fit.
        """
        with _claiming:
            if len(self._slab) < size:
                self._slab = np.empty(max(size, min(self._unclaimed, _SLAB)), np.int32)
            claimed, self._slab = self._slab[:size], self._slab[size:]
            self._unclaimed -= size
        return claimed

    def aim(self, centers: np.ndarray) -> None:
        self._aim = boxes.Aim(centers, self._columns)
        self._columns[:, : len(centers)] = centers.T

    def lay_out(self, points: np.ndarray) -> boxes.Boxes:
        n, d = points.shape
        count = -(-n // boxes.BLOCK)
        memory = self._claim((d + 2) * count * boxes.BLOCK).reshape(d + 2, -1)
        order, labels = memory[:2]
        if self._ordered:
            order_by_place(points, order, cells=labels)
        else:
            order[:] = np.arange(len(labels), dtype=np.int32)
        labels.fill(-1)
        blocks = boxes.Boxes(
            order,
            memory[2:].view(np.float32).reshape(count, d, boxes.BLOCK),
            np.empty((count, d)),
            np.empty((count, d)),
            labels,
            np.full(count, -1, np.int32),
            self._scale,
        )
        boxes.fill_blocks(points, blocks, np.empty(boxes.BLOCK))
        return blocks

    def scratch(self, n_rows: int) -> boxes.BoxScratch:
        size = self._columns.shape[1]
        return boxes.BoxScratch(
            np.empty(size),
            np.empty(size, np.int32),
            np.empty(self._shape, np.float32),
            np.zeros(1, np.int64),
        )

    def assign(
        self,
        points: np.ndarray,
        state: boxes.Boxes,
        labels: np.ndarray,
        scratch: boxes.BoxScratch,
        moves: Moves,
    ) -> Switches:
        n_moves = boxes.assign_blocks(points, state, self._aim, scratch, moves)
        return Switches(n_moves, scratch.n_distances.item())

    def row_distances(self, state: boxes.Boxes, scratch: boxes.BoxScratch) -> None:
        return None
