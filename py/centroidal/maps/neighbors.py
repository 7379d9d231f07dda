"""Each row's nearest rows, sought among the k-means cells that lie nearest to its own."""

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from centroidal.kmeans.fit import fit_kmeans
from centroidal.kmeans.settings import Settings
from centroidal.maps.kernels.neighbors import (
    AT_ONCE,
    FAR,
    PANEL,
    CodedRows,
    Heaps,
    search_panels,
    visit_friends,
)
from centroidal.rows.assign import assign, squared_to_own
from centroidal.support.blocks import map_blocks, map_spans, split_range
from centroidal.work import Progress, Work, reporting

_MESSAGE = "Finding neighbours"
_LONGEST = 16_000  # of a coded row, so that no squared distance passes `FAR`
_FEWEST_OFFERED, _OFFERED_A_ROOT = 1_500, 16
_CELLS_A_ROOT, _TRAINING_ROWS_A_CELL, _CELL_ROUNDS = 2, 24, 4
_FRIENDS, _FRIEND_ROUNDS = 16, 2


class NeighborGraph(NamedTuple):
    """Of the rows in `order`, which keeps near rows together."""

    order: np.ndarray
    others: np.ndarray  # (n, count) places in that order, the nearest first
    squared: np.ndarray  # in a unit of their own
    centers: np.ndarray  # of the cells


def find_neighbors(
    points: np.ndarray, count: int, seed: int | None, n_threads: int | None
) -> Work[NeighborGraph]:
    n = len(points)
    centers, cells = yield from reporting(_cells(points, seed, n_threads), Progress(_MESSAGE))
    order = np.argsort(cells, kind="stable")
    rows, cells = _coded(points, order, centers.sum(axis=0) / len(centers)), cells[order]
    size = len(rows.pairs)
    heaps = Heaps(np.full((size, count), FAR - 1, np.int32), np.zeros((size, count), np.int32))
    starts = np.searchsorted(cells, np.arange(len(centers) + 1))
    wanted = max(_FEWEST_OFFERED, _OFFERED_A_ROOT * math.isqrt(n), 4 * count)
    zeros = np.zeros(len(centers), np.int32)

    def search(cell: int) -> None:
        ranked = np.argsort(squared_to_own(centers, centers[cell : cell + 1], zeros), kind="stable")
        ranked = ranked[: np.searchsorted(np.cumsum(np.diff(starts)[ranked]), wanted) + 1].tolist()
        spans = (range(starts[each] // PANEL, -(-starts[each + 1] // PANEL)) for each in ranked)
        panels = np.fromiter(dict.fromkeys(chain.from_iterable(spans)), np.int32)
        start, stop = (-(-starts[cell : cell + 2] // AT_ONCE) * AT_ONCE).tolist()
        search_panels(rows, start, stop, panels, heaps)

    width = rows.pairs.shape[1]
    yield from map_blocks(
        search, range(len(centers)), n * wanted * (width + 8) / 4, _MESSAGE, n_threads
    )
    for _ in range(_FRIEND_ROUNDS if n > wanted else 0):
        friends = np.ascontiguousarray(_sorted(heaps, n)[0][:, :_FRIENDS])

        def visit(span: slice, friends: np.ndarray = friends) -> None:
            visit_friends(rows, span.start, span.stop, friends, np.full(n, -1, np.int32), heaps)

        yield from map_spans(visit, n, _FRIENDS**2 * width / 2, _MESSAGE, n_threads)
    return NeighborGraph(order, *_sorted(heaps, n), centers)


def _cells(
    points: np.ndarray, seed: int | None, n_threads: int | None
) -> Work[tuple[np.ndarray, np.ndarray]]:
    k = min(_CELLS_A_ROOT * math.isqrt(len(points)), len(points))
    sample = points[
        np.random.default_rng(seed).permutation(len(points))[: k * _TRAINING_ROWS_A_CELL]
    ]
    settings = Settings(k, init=sample[:k], max_iter=_CELL_ROUNDS, n_threads=n_threads)
    centers = np.asarray((yield from fit_kmeans(sample, None, settings)).centers, np.float64)
    return centers, (yield from assign(points, centers, n_threads=n_threads)).labels


def _coded(points: np.ndarray, order: np.ndarray, middle: np.ndarray) -> CodedRows:
    n, d = points.shape
    longest = math.sqrt(squared_to_own(points, middle[None], np.zeros(n, np.int32)).max()) or 1.0
    codes = np.zeros((-(-n // PANEL) * PANEL, -(-d // 32) * 32), np.int16)
    squares = np.full(len(codes), FAR, np.int32)
    for span in split_range(n, (1 << 20) // d):
        rounded = np.rint((points[order[span]] - middle) * (_LONGEST / longest))
        codes[span, :d], squares[span] = rounded, (rounded * rounded).sum(axis=1)
    pairs = codes.view(np.int32)
    panels = pairs.reshape(-1, PANEL, pairs.shape[1]).transpose(0, 2, 1)
    return CodedRows(pairs, np.ascontiguousarray(panels), squares)


def _sorted(heaps: Heaps, n: int) -> tuple[np.ndarray, np.ndarray]:
    keys = np.sort(heaps.squared[:n].astype(np.int64) << 32 | heaps.others[:n], axis=1)
    return (keys & 0xFFFFFFFF).astype(np.int32), (keys >> 32).astype(np.int32)
