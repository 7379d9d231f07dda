"""Functions over the blocks of a Dask array, run by the workers that hold them."""

import functools
import operator
import uuid
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np

from centroidal.rows.checks import LARGEST_WEIGHT, as_points, as_weights, survey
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


class DaskBlocks:
    """Rows and weights, held by the workers."""

    def __init__(self, points: Any, weights: Any) -> None:
        weights = None if weights is None else _as_dask_weights(weights, points)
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
