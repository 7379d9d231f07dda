"""What any of the page's workers does with its shard of a fit, and how requests reach a helper."""

import pickle
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from centroidal.kmeans.sweeps import MemorySweep, memory_sweep
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Grid
from centroidal.work import Work, finish


class Shard(NamedTuple):
    """Some rows, and what all shards of their data set have in common."""

    points: np.ndarray
    weights: np.ndarray | None
    n_clusters: int
    algorithm: str
    extent: Extent
    grid: Grid

    def sweep(self, centers: np.ndarray | None) -> Work[MemorySweep]:
        """A sweep whose rows were last assigned to `centers`, so any worker can take over."""
        sweep = memory_sweep(*self[:4], 1, extent=self.extent, grid=self.grid)
        if centers is not None:
            yield from sweep.assign(centers)
        return sweep


def to_buffers(value: Any) -> list[np.ndarray]:
    """A pickle, then its arrays uncopied. Pickles pass only between one page's own workers."""
    arrays: list[pickle.PickleBuffer] = []
    head = pickle.dumps(value, 5, buffer_callback=arrays.append)
    parts = [memoryview(head), *(array.raw() for array in arrays)]
    return [np.frombuffer(part, np.uint8) for part in parts]


def from_buffers(buffers: Iterable[Any]) -> Any:
    head, *arrays = buffers
    return pickle.loads(head, buffers=arrays)


_sweeps: dict[int, MemorySweep] = {}


def answer(request: Iterable[Any]) -> list[np.ndarray]:
    """Call a method of the sweep with a given key, or with no method forget that sweep.

    A request also brings the shard and its last centres if they are new to this helper.
    """
    key, handed_over, method, arguments = from_buffers(request)
    if handed_over:
        shard, centers = handed_over
        _sweeps[key] = finish(shard.sweep(centers))
    if method:
        return to_buffers(finish(getattr(_sweeps[key], method)(*arguments)))
    _sweeps.pop(key, None)
    return []
