"""Every core in the browser: a sweep whose rows are shared among the page's workers.

The worker that runs the fit keeps one shard. It also stands in for each helper that is still
starting or has ended, so a fit never waits for one and never fails for want of one.
"""

import functools
import operator
import weakref
from typing import Any

import js
import numpy as np

from centroidal.backends.browser.helper import from_buffers, to_buffers
from centroidal.backends.browser.waiting import awaited, can_wait
from centroidal.backends.shards import ShardedSweep, ShardRequest, SweepPlan, forget_shards, serve
from centroidal.kmeans.intake import Block
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.rows.assigners.choice import row_cost
from centroidal.rows.checks import Extent, survey
from centroidal.rows.sums import grid_of
from centroidal.support.blocks import split_range
from centroidal.work import Progress, Work

# The cost of one pass: about 5 ms, of which a helper's messages take a fifth.
_WORTH_A_WORKER = 1 << 22
# Each worker holds its own Python, so more than this must be asked for.
_MOST_BY_DEFAULT = 8
_PROGRESS = Progress("Assigning rows")


def _hire_helpers(n: int, d: int, k: int, n_threads: int | None) -> list[Any]:
    """Start the helpers that the rows are worth. New ones are ready a second or so later."""
    # Another site's Pyodide, with our wheel installed, has no such function.
    if not hasattr(js, "hireHelpers") or not can_wait():
        return []
    allowed = n_threads or min(js.navigator.hardwareConcurrency, _MOST_BY_DEFAULT)
    count = min(allowed, n, int(n * row_cost(d, k) / _WORTH_A_WORKER))
    return list(js.hireHelpers(count - 1)) if count > 1 else []


def pool_sweep(
    points: np.ndarray,
    weights: np.ndarray | None,
    n_clusters: int,
    algorithm: str = "auto",
    n_threads: int | None = None,
    *,
    extent: Extent | None = None,
) -> LabelledSweep:
    """As `memory_sweep`, which it is for a small fit."""
    n, d = points.shape
    helpers = _hire_helpers(n, d, n_clusters, n_threads)
    if not helpers:
        return memory_sweep(points, weights, n_clusters, algorithm, n_threads, extent=extent)
    extent = extent or survey(points)
    grid = grid_of(points, weights, extent)
    blocks = {
        span.start: (points[span], None if weights is None else weights[span])
        for span in split_range(n, n, len(helpers) + 1)
    }
    return PoolSweep(SweepPlan(n_clusters, algorithm, extent, grid), blocks, helpers)


class PoolSweep(ShardedSweep):
    """`blocks` are by their first rows. Each but the first has one of the `helpers`."""

    def __init__(self, plan: SweepPlan, blocks: dict[int, Block], helpers: list[Any]) -> None:
        super().__init__(plan)
        self._blocks, self._handed_over = blocks, set[int]()
        self._helpers = dict(zip(list(blocks)[1:], helpers, strict=True))
        weakref.finalize(self, forget_shards, self.name)

    def _ask(self, first: int, request: ShardRequest) -> Any:
        """The promise of the helper's reply, or None if the work falls to this worker."""
        helper, key, block = self._helpers.get(first), (self.name, first), None
        if helper is None or not helper.isReady:
            return None
        if first not in self._handed_over:
            if request.method != "assign":  # the last passes of a fit do not repay the journey
                return None
            block = self._blocks[first]
            self._handed_over.add(first)
            forget_shards(*key)
            weakref.finalize(self, helper.ask, to_buffers((None, key, None)))
        return helper.ask(to_buffers((request, key, block)))

    def _each(self, request: ShardRequest) -> Work[list[Any]]:
        promises, results = {first: self._ask(first, request) for first in self._blocks}, {}
        # This worker's own blocks come first, while the helpers work on theirs.
        for first, promise in sorted(promises.items(), key=lambda item: item[1] is not None):
            if promise is not None and (reply := (yield from awaited(promise, _PROGRESS))):
                results[first] = from_buffers(part.to_memoryview() for part in reply)
            else:
                results[first] = yield from serve(request, (self.name, first), self._blocks[first])
        return [results[first] for first in self._blocks]

    def total(self, request: ShardRequest) -> Work[Any]:
        return functools.reduce(operator.add, (yield from self._each(request)))

    def read_labels(self) -> Work[np.ndarray]:
        return np.concatenate((yield from self._each(self.request("read_labels"))))
