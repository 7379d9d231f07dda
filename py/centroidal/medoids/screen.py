"""In many columns, products of 16-bit codes rule out most sites far sooner than their distances.

The last bits of the bounds differ between machines. They decide only how many sites get rated.
"""

import math

import numpy as np

from centroidal.medoids.kernels.pam import Sketch, bound_profits, bound_squares
from centroidal.medoids.kernels.service import Service
from centroidal.rows.assigners.choice import row_cost
from centroidal.rows.assigners.codes import empty_targets, empty_tile, encoded, padded, scale_for
from centroidal.rows.assigners.kernels.codes import Frame, product_error
from centroidal.rows.assigners.kernels.tiles import ROWS, aim_targets
from centroidal.rows.checks import Extent
from centroidal.rows.kernels.costs import BLOCK, STRAIGHT, Costs
from centroidal.support.blocks import map_spans
from centroidal.work import Work

_FEWEST_COLUMNS = 32


def is_worth_screening(costs: Costs) -> bool:
    return costs.kind == STRAIGHT and costs.columns.shape[1] >= _FEWEST_COLUMNS


class Screen:
    def __init__(self, costs: Costs, ceiling: float) -> None:
        self._costs, (blocks, d, _) = costs, costs.columns.shape
        widest = math.sqrt(ceiling) if costs.squared else ceiling
        origin = costs.columns[:: blocks // 16 + 1].mean(axis=(0, 2))
        self._frame = Frame(origin, scale_for(Extent(0, widest)))
        customers = np.ascontiguousarray(costs.columns.transpose(0, 2, 1)).reshape(-1, d)
        self._codes, self._lengths, self._error = encoded(customers, self._frame)
        self._order = np.arange(len(customers) + 3 * ROWS, dtype=np.int32).clip(
            0, len(customers) - 1
        )

    def sketch(self, sites: np.ndarray, n_threads: int | None) -> Work[Sketch]:
        places, n = self._costs.sites[sites], len(self._lengths)
        targets = empty_targets(*places.shape)
        own_error = aim_targets(places, self._frame, targets, targets.codes.view(np.int16))
        error = product_error(self._error, own_error)
        sketch = Sketch(
            sites, np.empty((len(sites), padded(n, ROWS)), np.float32), self._frame.scale**-2
        )

        def fill(tiles: slice) -> None:
            tile, span = empty_tile(targets, places.shape[1]), (tiles.start, tiles.stop)
            bound_squares(
                self._codes, self._lengths, self._order, *span, targets, error, tile, sketch
            )

        cost = ROWS * row_cost(places.shape[1], len(sites))
        yield from map_spans(fill, padded(n, ROWS) // ROWS, cost, "Comparing rows", n_threads)
        return sketch

    def hopes(self, service: Service, sketch: Sketch) -> np.ndarray:
        """At least what the best swap of each site saves."""
        hopes = np.empty(len(sketch.sites))
        bound_profits(self._costs, service, sketch, np.zeros(len(service.losses) + BLOCK), hopes)
        return hopes
