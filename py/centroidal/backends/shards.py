"""Rows in blocks that lie with other workers: Dask's, or the page's helpers.

A worker keeps each block's labels and bounds between rounds. They are only a cache: a request
carries the centres of the last assignment, from which a worker that is new to it rebuilds them.
"""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.intake import Block, Survey, embed_block
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sweeps import LabelledSweep, memory_sweep
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import SumGrid
from centroidal.rows.metric import EUCLIDEAN, Metric
from centroidal.work import Work


@dataclass(frozen=True)
class SweepPlan:
    """What all the blocks of one fit have in common."""

    n_clusters: int
    algorithm: str
    extent: Extent
    grid: SumGrid
    metric: Metric = EUCLIDEAN

    @classmethod
    def of(cls, survey: Survey, n_rows: int, dtype: np.dtype, settings: Settings) -> "SweepPlan":
        survey.check()
        grid = survey.grid(n_rows, dtype)
        return cls(settings.n_clusters, settings.algorithm, survey.values, grid, survey.metric)

    def embed(self, points: np.ndarray, weights: np.ndarray | None) -> Block:
        """If any block has weights, all need them."""
        points, weights = embed_block(points, weights, self.metric)
        return points, np.ones(len(points)) if weights is None and len(
            self.grid.for_weights
        ) else weights


class ShardRequest(NamedTuple):
    """A call of one of a sweep's methods."""

    plan: SweepPlan
    n_assigned: int  # assignments before this call
    last: np.ndarray | None  # the centres of the last of them
    method: str
    arguments: tuple[Any, ...]


# By fit and first row: how many assignments the block's sweep has seen, and that sweep.
_kept: dict[tuple[str, int], tuple[int, LabelledSweep]] = {}


def serve(request: ShardRequest, key: tuple[str, int], block: Block | None) -> Work[Any]:
    """The `block` may be left out if this worker has served the last request for it."""
    plan, (n_assigned, sweep) = request.plan, _kept.pop(key, (0, None))
    if sweep is None or request.last is None:
        assert block
        points, weights = plan.embed(*block)
        sweep = memory_sweep(
            points, weights, plan.n_clusters, plan.algorithm, 1, extent=plan.extent, grid=plan.grid
        )
    if request.last is not None and n_assigned != request.n_assigned:
        yield from sweep.assign(request.last)
    result = yield from getattr(sweep, request.method)(*request.arguments)
    _kept[key] = request.n_assigned + (request.method == "assign"), sweep
    return result


def forget_shards(fit: str, first_row: int | None = None) -> None:
    for key in list(_kept):
        if key[0] == fit and first_row in (None, key[1]):
            _kept.pop(key, None)


class ShardedSweep(ABC):
    """Tallies and costs add exactly, so the result does not depend on who did which rows."""

    def __init__(self, plan: SweepPlan) -> None:
        self.name, self.plan = os.urandom(16).hex(), plan
        self._n_assigned = 0
        self.last: np.ndarray | None = None

    def request(self, method: str, *arguments: Any) -> ShardRequest:
        return ShardRequest(self.plan, self._n_assigned, self.last, method, arguments)

    @abstractmethod
    def total(self, request: ShardRequest) -> Work[Any]:
        """The sum of what `serve` gives for each block."""

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        tally = yield from self.total(self.request("assign", centers))
        self._n_assigned, self.last = self._n_assigned + 1, centers
        return tally

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        return self.total(self.request("measure", centers, n_farthest))
