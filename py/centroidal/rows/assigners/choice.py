"""Assigners find which rows switch cluster from round to round, and `assigner_for` picks one.

An assigner serves one data set. It prepares each new set of centres once, and lays out each span
of rows once, with whatever bounds it keeps for them. Spans may be assigned in parallel.
"""

import functools
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from centroidal.rows.assigners.boxed import BoxedAssigner
from centroidal.rows.assigners.codes import (
    empty_targets,
    empty_tile,
    encoded,
    frame_for,
    padded,
    scale_for,
)
from centroidal.rows.assigners.kernels import elkan, hamerly
from centroidal.rows.assigners.kernels.tiles import ROWS, aim_targets
from centroidal.rows.assigners.moves import Switches
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Moves
from centroidal.support.blocks import BATCH_COST, split_range, threads_for
from centroidal.support.compiler.lanes import LANES

ALGORITHMS = ("auto", "lloyd", "hamerly", "elkan")
# Up to this many columns, boxes rule out more centres than bounds do.
MOST_BOXED_COLUMNS = 5
# A span's layout is built within the second-level cache, and must repay its own set-up.
_LONGEST_SPAN, _SHORTEST_SPAN = 1 << 17, 256


class Assigner(Protocol):
    def aim(self, centers: np.ndarray) -> None:
        """Take the centres of the next round."""

    def lay_out(self, points: np.ndarray) -> Any:
        """The state of one span."""

    def scratch(self, n_rows: int) -> Any:
        """Working memory for one thread."""

    def assign(
        self, points: np.ndarray, state: Any, labels: np.ndarray, scratch: Any, moves: Moves
    ) -> Switches:
        """List a span's moves; the caller applies them. Labels are -1 before the first round."""

    def row_distances(self, state: Any, scratch: Any) -> np.ndarray | None:
        """How many distances the last `assign` computed for each row, if rows are told apart."""


class CodedAssigner:
    """Integer products with every centre, for all rows or those that Hamerly's bounds leave."""

    def __init__(self, points: np.ndarray, extent: Extent, k: int, bounded: bool = True) -> None:
        self._frame, self._bounded = frame_for(points, extent), bounded
        self._targets = empty_targets(k, points.shape[1])
        self._halves = self._targets.codes.view(np.int16)
        self._decay = np.full(k, np.inf, np.float32)
        self._last: np.ndarray | None = None

    def aim(self, centers: np.ndarray) -> None:
        error = aim_targets(centers, self._frame, self._targets, self._halves)
        if self._bounded and self._last is not None:
            hamerly.measure_decay(self._last, centers, self._frame.scale, self._decay)
        self._last = centers
        self._centers = hamerly.CodedCenters(
            centers, self._targets, error, self._frame.scale, self._decay
        )

    def lay_out(self, points: np.ndarray) -> hamerly.CodedRows:
        return hamerly.CodedRows(*encoded(points, self._frame), np.empty(len(points), np.float32))

    def scratch(self, n_rows: int) -> hamerly.BoundScratch:
        return hamerly.BoundScratch(
            np.empty(n_rows + 2 * ROWS, np.int32),
            np.zeros(1, np.int64),
            empty_tile(self._targets, len(self._frame.origin)),
            np.empty((2, ROWS), np.float32),
        )

    def assign(
        self,
        points: np.ndarray,
        state: hamerly.CodedRows,
        labels: np.ndarray,
        scratch: hamerly.BoundScratch,
        moves: Moves,
    ) -> Switches:
        n_moves = hamerly.assign_coded(points, state, labels, self._centers, scratch, moves)
        return Switches(n_moves, scratch.n_stale.item() * len(self._decay))

    def row_distances(self, state: hamerly.CodedRows, scratch: hamerly.BoundScratch) -> np.ndarray:
        counts, k = np.zeros(len(state.slack), np.int32), len(self._decay)
        counts[scratch.stale[: scratch.n_stale.item()]] = k
        return counts


class ElkanAssigner:
    """A bound for each row and centre, so it alone needs n x k memory."""

    def __init__(self, points: np.ndarray, extent: Extent, k: int) -> None:
        size = padded(k, LANES)
        drifts, halves = np.zeros(size, np.float32), np.full((k, size), np.nan, np.float32)
        self._centers = elkan.Centers(
            np.zeros((k, points.shape[1])), drifts, halves, scale_for(extent)
        )

    def aim(self, centers: np.ndarray) -> None:
        before, self._centers = self._centers.values, self._centers._replace(values=centers)
        elkan.measure_centers(before, self._centers)

    def lay_out(self, points: np.ndarray) -> elkan.Bounds:
        n = len(points)
        lower = np.zeros((n, len(self._centers.drifts)), np.float32)
        return elkan.Bounds(np.full(n, np.inf), lower, np.empty(n, np.int32))

    def scratch(self, n_rows: int) -> None:
        return None

    def assign(
        self,
        points: np.ndarray,
        state: elkan.Bounds,
        labels: np.ndarray,
        scratch: None,
        moves: Moves,
    ) -> Switches:
        n_moves = elkan.assign_elkan(points, state, labels, self._centers, moves)
        return Switches(n_moves, int(state.row_distances.sum(dtype=np.int64)))

    def row_distances(self, state: elkan.Bounds, scratch: None) -> np.ndarray:
        return state.row_distances


def assigner_for(algorithm: str, points: np.ndarray, extent: Extent, k: int) -> Assigner:
    makers: dict[str, Callable[[np.ndarray, Extent, int], Assigner]] = {
        "auto": BoxedAssigner if points.shape[1] <= MOST_BOXED_COLUMNS else CodedAssigner,
        "lloyd": functools.partial(CodedAssigner, bounded=False),
        "hamerly": CodedAssigner,
        "elkan": ElkanAssigner,
    }
    return makers[algorithm](points, extent, k)


def row_cost(d: int, k: int) -> float:
    """Of comparing one row with every centre: 64 products take as long as one operation."""
    return (k + 32) * (d + 8) / 64


def spans_for(n: int, d: int, k: int, n_threads: int | None) -> list[slice]:
    longest = max(_SHORTEST_SPAN, min(_LONGEST_SPAN, BATCH_COST / row_cost(d, k)))
    return split_range(n, longest, threads_for(n * row_cost(d, k), n_threads))
