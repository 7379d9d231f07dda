"""Every core in the browser: a sweep whose rows are shared among the page's workers.

The worker that runs the fit keeps one shard. It also stands in for each helper that is still
starting or has ended, so a fit never waits for one and never fails for want of one.
"""

import functools
import itertools
import operator
import weakref
from typing import Any

import js
import numpy as np

from centroidal.backends.browser.helper import Shard, from_buffers, to_buffers
from centroidal.backends.browser.waiting import awaited, can_wait
from centroidal.kmeans.sweeps import LabelledSweep, MemorySweep, memory_sweep
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.checks import Extent, survey
from centroidal.rows.sums import grid_for
from centroidal.support.threads import split_range
from centroidal.work import Progress, Work

# In multiplications of one pass: about 5 ms, of which a helper's messages take a fifth.
_WORTH_A_WORKER = 1 << 28
# Each worker holds its own Python, so more than this must be asked for.
_MOST_BY_DEFAULT = 8
_PROGRESS = Progress("Assigning rows")
_keys = itertools.count()


def _hire_helpers(n: int, d: int, k: int, n_threads: int | None) -> list[Any]:
    """Start the helpers that the rows are worth. New ones are ready a second or so later."""
    # Another site's Pyodide, with our wheel installed, has no such function.
    if not hasattr(js, "hireHelpers") or not can_wait():
        return []
    allowed = n_threads or min(js.navigator.hardwareConcurrency, _MOST_BY_DEFAULT)
    count = min(allowed, n, n * (k + 32) * (d + 8) // _WORTH_A_WORKER)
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
    grid = grid_for(extent, None if weights is None else survey(weights), n, points.dtype)
    common = n_clusters, algorithm, extent, grid
    shards = [
        Shard(points[start:stop], None if weights is None else weights[start:stop], *common)
        for start, stop in split_range(n, n, len(helpers) + 1)
    ]
    return PoolSweep([_Seat(*pair) for pair in zip(shards, [None, *helpers], strict=True)])


class _Seat:
    """One shard, and whichever worker now holds its labels and bounds."""

    def __init__(self, shard: Shard, helper: Any) -> None:
        self._shard, self._helper, self._key = shard, helper, next(_keys)
        self._here: MemorySweep | None = None
        self._is_handed_over = False

    def ask(self, method: str, arguments: tuple[Any, ...], last: np.ndarray | None) -> Any:
        """The promise of the helper's reply, or None if the work falls to this worker."""
        if self._helper is None or not self._helper.isReady:
            return None
        handed_over = None
        if not self._is_handed_over:
            if method != "assign":  # the last passes of a fit do not repay the journey
                return None
            handed_over, self._here, self._is_handed_over = (self._shard, last), None, True
            weakref.finalize(self, self._helper.ask, to_buffers((self._key, None, None, ())))
        return self._helper.ask(to_buffers((self._key, handed_over, method, arguments)))

    def result(
        self, promise: Any, method: str, arguments: tuple[Any, ...], last: np.ndarray | None
    ) -> Work[Any]:
        if promise is not None and (reply := (yield from awaited(promise, _PROGRESS))):
            return from_buffers(part.to_memoryview() for part in reply)
        if self._here is None:
            self._here = yield from self._shard.sweep(last)
        return (yield from getattr(self._here, method)(*arguments))


class PoolSweep:
    """Tallies and costs add exactly, so the result does not depend on who did which rows."""

    def __init__(self, seats: list[_Seat]) -> None:
        self._seats = seats
        self._last: np.ndarray | None = None

    def _each(self, method: str, *arguments: Any) -> Work[list[Any]]:
        request = method, arguments, self._last
        promises = [seat.ask(*request) for seat in self._seats]
        results: list[Any] = [None] * len(promises)
        # This worker's own shards come first, while the helpers work on theirs.
        for place in sorted(range(len(promises)), key=lambda place: promises[place] is not None):
            results[place] = yield from self._seats[place].result(promises[place], *request)
        return results

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        tallies = yield from self._each("assign", centers)
        self._last = centers
        return functools.reduce(operator.add, tallies)

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        costs = yield from self._each("measure", centers, n_farthest)
        return functools.reduce(operator.add, costs)

    def read_labels(self) -> Work[np.ndarray]:
        return np.concatenate((yield from self._each("read_labels")))
