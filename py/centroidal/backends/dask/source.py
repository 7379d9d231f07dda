"""K-means on a Dask array. Rows stay with their workers; centres go out and tallies come back."""

import contextlib
import dataclasses
import functools
import operator
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import dask
import dask.array as da
import numpy as np

from centroidal.backends.census import Census, prepared, take_census
from centroidal.backends.shards import Order, assign_shard, forget_shards, measure_shard
from centroidal.kmeans.fit import conclude, given_start
from centroidal.kmeans.lloyd import Run, lloyd
from centroidal.kmeans.results import Clustering
from centroidal.kmeans.seeding.parallel import parallel_start
from centroidal.kmeans.settings import Settings
from centroidal.kmeans.sphere import SphericalSweep, unit_rows
from centroidal.kmeans.sweeps import LabelledSweep
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.assigners.single_pass import nearest_at_a_glance
from centroidal.rows.checks import LARGEST_WEIGHT, as_points, as_weights, refuse_few_rows, survey
from centroidal.support.errors import InputError
from centroidal.work import Progress, Work

# Tallies are added on the workers, this many at a time, so that few reach the client.
_FAN_IN = 16

BlockFunction = Callable[[np.ndarray, np.ndarray | None, int], Any]


def as_whole_rows(array: Any) -> Any:
    """A Dask array of float32 or float64 in which each block holds whole rows."""
    if array.ndim != 2:
        raise InputError(f"X has shape {array.shape}, but needs rows and columns. Reshape it.")
    if np.isnan(array.shape).any():
        array = array.copy().compute_chunk_sizes()
    dtype = as_points(np.zeros((1, 1), array.dtype)).dtype
    return array.rechunk({1: -1}).map_blocks(np.ascontiguousarray, dtype, dtype=dtype)


def lazy_labels(array: Any, label: Callable[[np.ndarray], np.ndarray]) -> Any:
    """A Dask array of `label` for each block."""
    none = np.empty(0, np.int32)

    def checked(block: np.ndarray, block_info: Any) -> np.ndarray:
        if not len(block):
            return none
        survey(block, first_row=block_info[0]["array-location"][0][0], n_threads=1)
        return label(block)

    return as_whole_rows(array).map_blocks(checked, drop_axis=1, meta=none)


def _as_dask_weights(weights: Any, points: Any) -> Any:
    n = points.shape[0]
    if dask.is_dask_collection(weights):
        weights = as_whole_rows(weights[:, None])[:, 0].astype(np.float64)
        least, greatest = dask.compute(weights.min(), weights.max())
        if (
            weights.shape == (n,)
            and least >= 0
            and 1 / LARGEST_WEIGHT <= greatest <= LARGEST_WEIGHT
        ):
            return weights.rechunk(points.chunks[:1])
    return da.from_array(as_weights(weights, n), points.chunks[:1], name=False)


def _apply(function: BlockFunction, points: np.ndarray, weights: Any, first_row: int) -> Any:
    weights = None if weights is None else np.ascontiguousarray(weights)
    return function(np.ascontiguousarray(points), weights, first_row)


def _sum(*parts: Any) -> Any:
    return functools.reduce(operator.add, parts)


class _Blocks:
    """Rows and weights, held by the workers."""

    def __init__(self, points: Any, weights: Any) -> None:
        points, weights = self._held = dask.persist(points, weights)
        sizes, rows = points.chunks[0], points.to_delayed(optimize_graph=False).ravel()
        shares = [None] * len(rows) if weights is None else weights.to_delayed(optimize_graph=False)
        firsts = np.cumsum((0, *sizes[:-1])).tolist()
        blocks = zip(rows, shares, firsts, strict=True)
        self._blocks = [block for block, size in zip(blocks, sizes, strict=True) if size]

    def _tasks(self, function: BlockFunction) -> list[Any]:
        # As a node of its own, the function and its centres reach each worker once.
        shared = dask.delayed(function, traverse=False, name=f"centers-{uuid.uuid4().hex}")
        return [dask.delayed(_apply)(shared, *block) for block in self._blocks]

    def each(self, function: BlockFunction) -> Work[list[Any]]:
        yield Progress("Waiting for the workers")
        return list(dask.compute(*self._tasks(function), optimize_graph=False))

    def total(self, function: BlockFunction) -> Work[Any]:
        yield Progress("Waiting for the workers")
        tasks = self._tasks(function)
        while len(tasks) > _FAN_IN:
            groups = (tasks[first : first + _FAN_IN] for first in range(0, len(tasks), _FAN_IN))
            tasks = [dask.delayed(_sum)(*group) for group in groups]
        return _sum(*dask.compute(*tasks, optimize_graph=False))


@dataclass
class DaskSweep:
    blocks: _Blocks
    points: Any  # as the caller gave them, so that the labels outlive this fit's copies
    order: Order

    def assign(self, centers: np.ndarray) -> Work[Tally]:
        self.order = self.order.next(centers)
        return self.blocks.total(functools.partial(assign_shard, self.order))

    def measure(self, centers: np.ndarray, n_farthest: int = 0) -> Work[Cost]:
        return self.blocks.total(functools.partial(measure_shard, self.order, centers, n_farthest))

    def read_labels(self) -> Work[Any]:
        """A lazy Dask array."""
        yield from ()
        assert self.order.centers is not None
        label = functools.partial(_label, self.order.centers, self.order.is_spherical)
        return lazy_labels(self.points, label)


def _label(centers: np.ndarray, is_spherical: bool, points: np.ndarray) -> np.ndarray:
    return nearest_at_a_glance(unit_rows(points) if is_spherical else points, centers, 1)


def _census(is_spherical: bool, points: np.ndarray, weights: Any, first_row: int) -> Census:
    extent = survey(points, first_row=first_row, n_threads=1)
    return take_census(points, weights, extent, is_spherical)


def _prepared_for(
    function: BlockFunction, is_spherical: bool, points: np.ndarray, weights: Any, first_row: int
) -> Any:
    return function(*prepared(points, weights, is_spherical), first_row)


@contextlib.contextmanager
def _shards() -> Iterator[str]:
    """A name for this fit's state on the workers, which is dropped afterwards."""
    name = uuid.uuid4().hex
    try:
        yield name
    finally:
        forget_shards(name)
        client: Any = getattr(dask.base.get_scheduler(), "__self__", None)
        if getattr(client, "status", None) == "running":
            client.run(forget_shards, name, on_error="ignore")


def _start(blocks: _Blocks, settings: Settings, rng: np.random.Generator) -> Work[np.ndarray]:
    def each_block(function: BlockFunction) -> Work[list[Any]]:
        return blocks.each(functools.partial(_prepared_for, function, settings.metric == "cosine"))

    return (yield from parallel_start(each_block, settings.n_clusters, rng)).rows


def fit_dask(array: Any, weights: Any, settings: Settings, watch: bool = False) -> Work[Clustering]:
    """As `fit_kmeans`, but every start rule means k-means||, and the labels are a Dask array."""
    points = as_whole_rows(array)
    (n, d), k, is_spherical = points.shape, settings.n_clusters, settings.metric == "cosine"
    refuse_few_rows(n, k)
    given, rng = given_start(settings, d), np.random.default_rng(settings.random_state)
    blocks = _Blocks(points, None if weights is None else _as_dask_weights(weights, points))
    census = yield from blocks.total(functools.partial(_census, is_spherical))
    grid = census.grid(n, points.dtype, weights is not None)
    with _shards() as name:
        order = Order(name, k, settings.algorithm, census.values, grid, is_spherical)
        sweep: LabelledSweep = DaskSweep(blocks, points, order)
        sweep = SphericalSweep(sweep) if is_spherical else sweep
        runs: list[Run] = []
        for _ in range(settings.n_starts if given is None else 1):
            start = (yield from _start(blocks, settings, rng)) if given is None else given
            runs.append((yield from lloyd(sweep, start, settings.max_iter, settings.tol, watch)))
        best = min(runs, key=lambda run: run.inertia)
        if best is not runs[-1]:
            yield from sweep.assign(best.centers)
        result = yield from conclude(sweep, best.after(*runs), renumber=given is None)
    inertia = census.cosine_inertia(result.inertia) if is_spherical else result.inertia
    return dataclasses.replace(result, inertia=inertia)
