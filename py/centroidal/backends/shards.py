"""What a Dask worker does with one block of rows.

It keeps the block's labels and bounds between rounds. They are only a cache: each order carries
the centres of the round before, from which a worker that is new to the block rebuilds them.
"""

from dataclasses import dataclass, replace

import numpy as np

from centroidal.backends.census import prepared
from centroidal.kmeans.sweeps import MemorySweep, memory_sweep
from centroidal.kmeans.tally import Cost, Tally
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.sums import Grid
from centroidal.work import finish


@dataclass(frozen=True)
class Order:
    """The latest assignment of one fit."""

    fit: str
    n_clusters: int
    algorithm: str
    extent: Extent
    grid: Grid
    is_spherical: bool
    number: int = 0
    centers: np.ndarray | None = None
    before: np.ndarray | None = None

    def next(self, centers: np.ndarray) -> "Order":
        return replace(self, number=self.number + 1, centers=centers, before=self.centers)


# By fit and first row: the number of the order last carried out, and the block's sweep.
_kept: dict[tuple[str, int], tuple[int, MemorySweep]] = {}


def _sweep_at(
    order: Order,
    number: int,
    centers: np.ndarray | None,
    points: np.ndarray,
    weights: np.ndarray | None,
    first_row: int,
) -> MemorySweep:
    """The block's sweep as it was after assignment `number`, to `centers`."""
    kept_number, sweep = _kept.pop((order.fit, first_row), (None, None))
    if sweep is None:
        is_weighted = len(order.grid.for_weights) > 0
        rows = prepared(points, weights, order.is_spherical, is_weighted)
        sweep = memory_sweep(
            *rows, order.n_clusters, order.algorithm, 1, extent=order.extent, grid=order.grid
        )
    elif centers is None:
        return _sweep_at(order, number, centers, points, weights, first_row)
    if kept_number != number and centers is not None:
        finish(sweep.assign(centers))
    return sweep


def assign_shard(
    order: Order, points: np.ndarray, weights: np.ndarray | None, first_row: int
) -> Tally:
    assert order.centers is not None
    sweep = _sweep_at(order, order.number - 1, order.before, points, weights, first_row)
    tally = finish(sweep.assign(order.centers))
    _kept[order.fit, first_row] = order.number, sweep
    return tally


def measure_shard(
    order: Order,
    centers: np.ndarray,
    n_farthest: int,
    points: np.ndarray,
    weights: np.ndarray | None,
    first_row: int,
) -> Cost:
    sweep = _sweep_at(order, order.number, order.centers, points, weights, first_row)
    cost = finish(sweep.measure(centers, n_farthest))
    _kept[order.fit, first_row] = order.number, sweep
    return cost


def forget_shards(fit: str) -> None:
    for key in list(_kept):
        if key[0] == fit:
            _kept.pop(key, None)
