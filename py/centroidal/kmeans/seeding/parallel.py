"""k-means|| (Bahmani et al., 2012): a few passes draw many candidates, and k-means++ thins them.

The rows may lie anywhere, in blocks. Each pass keeps a fixed number of rows by priority sampling,
so it needs no total from an earlier pass.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.seeding.plus_plus import greedy_trials, plus_plus
from centroidal.rows.assign import assign, nearest
from centroidal.rows.sampling import highest, priority_sample
from centroidal.rows.sparse import AnyRows, dense_rows
from centroidal.work import Progress, Work, finish

_PASSES, _OVERSAMPLING = 5, 2
MOST_CANDIDATES = _PASSES * _OVERSAMPLING  # for each cluster

# Runs `function(points, weights, first_row)` on every block, and returns the results in order.
EachBlock = Callable[[Callable[[Any, np.ndarray | None, int], Any]], Work[list[Any]]]


class Candidates(NamedTuple):
    indices: np.ndarray
    rows: np.ndarray
    priorities: np.ndarray

    def top(self, count: int) -> "Candidates":
        kept = np.sort(highest(self.priorities, count))
        return Candidates(*(part[kept] for part in self))


def _joined(parts: list[Candidates]) -> Candidates:
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def _draw(
    known: np.ndarray | None,
    count: int,
    seed: int,
    points: AnyRows,
    weights: np.ndarray | None,
    first_row: int,
) -> Candidates:
    # Skipping ahead gives each row the same number however the rows are split into blocks.
    uniforms = np.random.Generator(np.random.PCG64(seed).advance(first_row)).random(len(points))
    sizes = np.ones(len(points)) if known is None else finish(assign(points, known)).costs
    rows, priorities = priority_sample(
        sizes if weights is None else sizes * weights, uniforms, count
    )
    rows, priorities = rows[priorities > 0], priorities[priorities > 0]
    order = np.argsort(rows)
    return Candidates(
        first_row + rows[order].astype(np.int64), dense_rows(points, rows[order]), priorities[order]
    )


def _weigh(
    known: np.ndarray, points: AnyRows, weights: np.ndarray | None, first_row: int
) -> np.ndarray:
    return np.bincount(nearest(points, known), weights, len(known))


def parallel_start(each_block: EachBlock, k: int, rng: np.random.Generator) -> Work[Candidates]:
    """`k` rows, with their indices among all rows."""
    passes: list[Candidates] = []
    known = None
    for number in range(_PASSES + 1):
        count = _OVERSAMPLING * k if number else 1
        drawn = yield from each_block(partial(_draw, known, count, int(rng.integers(2**31))))
        passes.append(_joined(drawn).top(count))
        known = _joined(passes).rows
        yield Progress("Choosing starting centres", number / (_PASSES + 1))
    found = _joined(passes)
    weights = np.array((yield from each_block(partial(_weigh, found.rows))), np.float64).sum(axis=0)
    kept = yield from plus_plus(found.rows, weights, k, greedy_trials(k), rng)
    return Candidates(*(part[kept] for part in found))
