"""Centres for embeddings, which change little when the embeddings do.

An encoder's output differs a little between runtimes, and a random search would make much of
that. Here twice as many centres start at fixed texts, settle softly, are merged by Ward's rule,
and settle again as the softness fades.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from centroidal.rows.algebra import multiply
from centroidal.rows.costs import costs_from, lay_out
from centroidal.rows.distinct import distinct_rows
from centroidal.rows.metric import COSINE
from centroidal.segments.kernels.softening import WIDTH, add_softly
from centroidal.support.blocks import map_spans
from centroidal.work import Progress, Work

_SPARE, _FEWEST_GROUPS, _NEAR = 2, 100, 8
_FIRST_SHARPNESS = ((20, 25), (32, 40))  # of each round; near centres are sought for each group
_LAST_SHARPNESS = ((15, 17, 18, 20, 22), (25, 27, 30, 33, 36), (40, 45, 50, 55, 60))
_PROGRESS = Progress("Finding the topics")


class Hierarchy(NamedTuple):
    """Small groups, and the order in which they merge."""

    rows: np.ndarray  # filled up to the kernel's width
    sums: np.ndarray
    merges: list[tuple[int, int]]
    width: int

    def _sums_at(self, k: int) -> np.ndarray:
        sums, merges = self.sums.copy(), self.merges[: max(len(self.sums) - k, 0)]
        for kept, gone in merges:
            sums[kept] += sums[gone]
        return np.resize(np.delete(sums, [gone for _, gone in merges], axis=0), (k, sums.shape[1]))

    def rough_centers(self, k: int) -> np.ndarray:
        return self._sums_at(k)[:, : self.width]

    def centers(self, k: int) -> Work[np.ndarray]:
        return (yield from _settled(self.rows, self._sums_at(k), _LAST_SHARPNESS))[:, : self.width]


def hierarchy_of(rows: np.ndarray, most: int) -> Work[Hierarchy]:
    """For up to `most` centres. Rows are of length one, in an order that ignores their values."""
    firsts = np.sort(np.unique(distinct_rows(rows).groups, return_index=True)[1])
    padded = np.pad(rows.astype(np.float32), ((0, 0), (0, -rows.shape[1] % WIDTH)))
    start = padded[firsts[: max(int(_SPARE * most), _FEWEST_GROUPS)]]
    sums = (yield from _settled(padded, start, _FIRST_SHARPNESS)).astype(np.float64)
    return Hierarchy(padded, sums, (yield from _merges(sums)), rows.shape[1])


def cosines(rows: np.ndarray, others: np.ndarray) -> Work[np.ndarray]:
    """(others, rows), with the same bits in every runtime. All are of length one."""
    costs = lay_out(
        rows.astype(np.float64), np.ones(len(rows)), others.astype(np.float64), COSINE, boxed=False
    )
    parts = yield from map_spans(
        lambda span: costs_from(costs, np.arange(span.start, span.stop)),
        len(others),
        rows.size,
        _PROGRESS.message,
        None,
    )
    return 1 - np.vstack(parts)[:, : len(rows)]


def _settled(
    rows: np.ndarray, sums: np.ndarray, schedule: Sequence[Sequence[int]]
) -> Work[np.ndarray]:
    for stage in schedule:
        likeness = (yield from cosines(rows, COSINE.embed(sums))).T.copy()
        near = np.empty((len(rows), min(_NEAR, len(sums))), np.int32)
        for place in near.T:
            place[:] = likeness.argmax(axis=1)
            likeness[np.arange(len(rows)), place] = -np.inf
        for sharpness in stage:
            centers = COSINE.embed(sums).astype(np.float32)
            sums = centers * np.float32(1e-3)  # so that a centre without rows stays where it is
            add_softly(rows, centers, near, sharpness, np.empty(near.shape[1]), sums)
            yield _PROGRESS
    return sums


def _merges(sums: np.ndarray) -> Work[list[tuple[int, int]]]:
    """Each time the two whose union loses least of its rows' cosines."""
    products, is_left = (yield from multiply(sums, sums.T)), np.ones(len(sums), bool)

    def losses_of(j: int) -> np.ndarray:
        squares = products.diagonal()
        together = np.sqrt(np.maximum(squares[j] + squares + 2 * products[j], 0))
        found = np.where(is_left, np.sqrt(squares[j]) + np.sqrt(squares) - together, np.inf)
        found[j] = np.inf
        return found

    losses, merges = np.array([*map(losses_of, range(len(sums)))]), []
    for _ in range(len(sums) - 1):
        kept, gone = divmod(int(losses.argmin()), len(sums))
        merges.append((kept, gone))
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        is_left[gone], losses[gone], losses[:, gone] = False, np.inf, np.inf
        losses[kept] = losses[:, kept] = losses_of(kept)
        yield _PROGRESS
    return merges
