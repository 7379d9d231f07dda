"""Sweeps for many centres in many columns, over rows that are visited cluster by cluster."""

from collections.abc import Callable
from typing import Any

import numpy as np

from centroidal.kmeans.tally import Cost, Tally, measure_rows
from centroidal.rows.assign import by_label, nearest, squared_to_own
from centroidal.rows.assigners.choice import row_cost
from centroidal.rows.assigners.codes import (
    empty_codes,
    empty_targets,
    empty_tile,
    frame_for,
    padded,
)
from centroidal.rows.assigners.kernels import grouped
from centroidal.rows.assigners.kernels.codes import FAR, FLOOR, ROUNDING, encode
from centroidal.rows.assigners.kernels.hamerly import CodedCenters
from centroidal.rows.assigners.kernels.tiles import CENTERS, ROWS, aim_targets
from centroidal.rows.assigners.moves import empty_moves
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Moves, SumGrid, move_rows
from centroidal.rows.sums import UNWEIGHTED, empty_sums
from centroidal.support.blocks import BATCH_COST, map_blocks, map_spans, split_range, threads_for
from centroidal.support.compiler.lanes import LANES
from centroidal.work import Work

_FEWEST_CENTERS, _FEWEST_COLUMNS, _FEWEST_ROWS_A_CLUSTER = 96, 24, 8
_SMALL_MARGINS = 256 << 20  # bytes
_LONGEST_SPAN = 1 << 14
_CENTERS_AN_ANCHOR = 16
_SPANS_A_BATCH = 4  # they differ in cost, and a thread that ends early takes the next


def suits_groups(n: int, d: int, k: int) -> bool:
    """Margins must also be small, or take less memory than float32 rows."""
    is_large = k >= _FEWEST_CENTERS and d >= _FEWEST_COLUMNS and n >= _FEWEST_ROWS_A_CLUSTER * k
    return is_large and 2 * k * n / ROWS <= max(4 * n * d, _SMALL_MARGINS)


class GroupedSweep:
    """`assign` is exact. `assign_among` is the quick search's, and takes some rows and centres."""

    def __init__(
        self,
        points: np.ndarray,
        weights: np.ndarray | None,
        k: int,
        extent: Extent,
        grid: SumGrid,
        n_threads: int | None,
    ) -> None:
        (n, d), self._points, self._weights, self._grid = points.shape, points, weights, grid
        self.labels, self._k = np.full(n, -1, np.int32), k
        self._frame, self._targets = frame_for(points, extent), empty_targets(k + 1, d)
        self._n_threads = threads_for(n * row_cost(d, k), n_threads)
        room = k + 3 * CENTERS + 2 * LANES
        self._benches = [
            (
                grouped.GroupScratch(
                    empty_tile(self._targets, d, 3 * CENTERS),
                    np.empty(room, np.int32),
                    np.zeros(room, np.float32),
                    np.zeros(2, np.int64),
                ),
                empty_sums(grid, k, d),
            )
            for _ in range(self._n_threads)
        ]
        self._rows: grouped.Ordered | None = None
        self._margins: grouped.Margins | None = None
        self._last: np.ndarray | None = None
        self.is_last_round = False

    def _ordered(self, order: np.ndarray) -> Work[grouped.Ordered]:
        points = self._points
        if self._rows is None:
            codes, lengths = empty_codes(*points.shape)

            def fill(span: slice) -> float:
                return encode(points[span], self._frame, codes[span].view(np.int16), lengths[span])

            errors = yield from map_spans(
                fill, len(points), points.shape[1] / 2, "Coding rows", self._n_threads
            )
            self._rows = grouped.Ordered(codes, lengths, max(errors), order)
        return self._rows._replace(
            order=np.append(order, np.full(3 * ROWS, order[-1])).astype(np.int32)
        )

    def _aimed(self, centers: np.ndarray) -> CodedCenters:
        drifts = np.zeros(padded(self._k + 1, LANES), np.float32)
        if self._margins and self._last is not None:
            moved = (
                np.sqrt(squared_to_own(centers, self._last, np.arange(self._k))) * self._frame.scale
            )
            drifts[: self._k] = np.minimum(moved * (1 + ROUNDING) + FLOOR, 8 * FAR)
        error = aim_targets(centers, self._frame, self._targets, self._targets.codes.view(np.int16))
        return CodedCenters(centers, self._targets, error, self._frame.scale, drifts)

    def _run(
        self,
        find: Callable[[Any, grouped.GroupScratch, Moves], int],
        spans: list[slice],
        longest: int,
        cost: float,
    ) -> Work[Tally]:
        weights = UNWEIGHTED if self._weights is None else self._weights

        def work(span: slice) -> int:
            (scratch, sums), moves = self._benches.pop(), empty_moves(longest)
            n_moves = find(span, scratch, moves)
            move_rows(self._points, weights, self.labels, moves, n_moves, self._grid, sums)
            self._benches.append((scratch, sums))
            return n_moves

        for scratch, _ in self._benches:
            scratch.counts.fill(0)
        n_moves = yield from map_blocks(work, spans, cost, "Assigning rows", self._n_threads)
        (_, sums), *others = self._benches
        for _, other in others:
            sums += other
            other.fill(0)
        n_scored, n_ties = np.sum([each.counts for each, _ in self._benches], axis=0).tolist()
        return Tally(
            sums.copy(),
            self._grid,
            sum(n_moves),
            n_scored,
            may_tie=n_ties > 0,
            n_threads=self._n_threads,
        )

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        (n, d), k = self._points.shape, self._k
        n_tiles = -(-n // ROWS)
        if self._margins is None:
            if self.is_last_round or self.labels.min() < 0:
                # Margins serve later rounds, and only once the rows are in order of their clusters.
                order, everywhere = np.arange(n), np.arange(k, dtype=np.int32)[None]
                return (
                    yield from self.assign_among(centers, order, np.zeros_like(order), everywhere)
                )
            self._tiled = yield from self._ordered(self._by_cluster(centers))
            values, self._share = np.empty((n_tiles, padded(k + 1, LANES)), np.int16), 1.0
            blank = np.where(np.arange(values.shape[1]) < k, 0, grouped.NEVER).astype(np.int16)
            yield from map_spans(
                lambda span: np.copyto(values[span], blank),
                n_tiles,
                k / 2,
                "Assigning rows",
                self._n_threads,
            )
            self._margins = grouped.Margins(values, np.zeros(n_tiles * ROWS, np.float32))
        aimed, self._last, rows, margins = self._aimed(centers), centers, self._tiled, self._margins

        def find(tiles: slice, scratch: grouped.GroupScratch, moves: Moves) -> int:
            start, stop = tiles.start * ROWS, min(tiles.stop * ROWS, n)
            return grouped.assign_grouped(
                self._points, rows, start, stop, margins, self.labels, aimed, scratch, moves
            )

        cost = row_cost(d, int(k * self._share))
        longest = min(_LONGEST_SPAN, BATCH_COST / _SPANS_A_BATCH / cost) // ROWS + 1
        tally = yield from self._run(
            find, split_range(n_tiles, longest, self._n_threads), int(longest) * ROWS, n * cost
        )
        self._share = tally.n_distances / (n * k)
        return tally

    def _by_cluster(self, centers: np.ndarray) -> np.ndarray:
        """Near clusters follow each other, since a tile may hold rows of several."""
        ranks = np.argsort(
            np.argsort(nearest(centers, centers[::_CENTERS_AN_ANCHOR]), kind="stable")
        )
        return by_label(ranks[self.labels], self._k)[0]

    def assign_among(
        self,
        centers: np.ndarray,
        rows: np.ndarray,
        groups: np.ndarray,
        shortlists: np.ndarray,
        handicaps: np.ndarray | None = None,
    ) -> Work[Tally]:
        """Each of `rows` takes the nearest centre in its group's shortlist. No other changes."""
        self._margins = None
        factors = np.ones(len(shortlists)) if handicaps is None else handicaps
        order, starts = by_label(groups, len(shortlists))
        ordered, aimed = (yield from self._ordered(rows[order])), self._aimed(centers)
        cost = row_cost(self._points.shape[1], shortlists.shape[1])
        longest = int(min(_LONGEST_SPAN, BATCH_COST / _SPANS_A_BATCH / cost)) + ROWS

        def find(span: slice, scratch: grouped.GroupScratch, moves: Moves) -> int:
            first, last = np.searchsorted(starts, [span.start + 1, span.stop])
            own = starts[first - 1 : last + 1].clip(span.start, span.stop)
            return grouped.assign_among(
                self._points,
                ordered,
                own,
                shortlists[first - 1 : last],
                factors[first - 1 : last],
                first - 1,
                self.labels,
                aimed,
                scratch,
                moves,
            )

        return (
            yield from self._run(
                find, split_range(len(rows), longest, self._n_threads), longest, len(rows) * cost
            )
        )

    def nearest_cells(self, cells: np.ndarray, rows: np.ndarray) -> Work[np.ndarray]:
        """The nearest of a few other centres for each of `rows`, whose labels stay."""
        ordered, aimed = (
            (yield from self._ordered(rows)),
            self._aimed(np.resize(cells, (self._k, cells.shape[1]))),
        )
        everywhere, none = (
            np.arange(len(cells), dtype=np.int32)[None],
            np.full_like(self.labels, -1),
        )

        def find(span: slice) -> np.ndarray:
            bench, moves = self._benches.pop(), empty_moves(span.stop - span.start)
            starts = np.array([span.start, span.stop], np.int32)
            count = grouped.assign_among(
                self._points,
                ordered,
                starts,
                everywhere,
                np.ones(1),
                0,
                none,
                aimed,
                bench[0],
                moves,
            )
            self._benches.append(bench)
            return moves.labels[:count]

        cost = row_cost(cells.shape[1], len(cells))
        return np.concatenate(
            (yield from map_spans(find, len(rows), cost, "Assigning rows", self._n_threads))
        )

    def forget(self) -> None:
        """No row has a label any more."""
        self._margins = None
        self.labels.fill(-1)
        for _, sums in self._benches:
            sums.fill(0)

    def read_labels(self) -> Work[np.ndarray]:
        yield from ()
        return self.labels

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        return measure_rows(
            self._points, self._weights, self.labels, centers, n_farthest, self._n_threads
        )
