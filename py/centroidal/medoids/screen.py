"""In many columns, a float32 matrix product rules out most sites far sooner than their distances.

Its last bits differ between machines. They decide only how many sites get rated exactly.
"""

import math

import numpy as np

from centroidal.medoids.kernels.pam import Sketch, bound_profits, sketch_blocks
from centroidal.medoids.kernels.service import Service
from centroidal.rows.kernels.costs import BLOCK, STRAIGHT, Costs

_FEWEST_COLUMNS = 32


def is_worth_screening(costs: Costs) -> bool:
    return costs.kind == STRAIGHT and costs.columns.shape[1] >= _FEWEST_COLUMNS


class Screen:
    def __init__(self, costs: Costs, ceiling: float) -> None:
        self._costs, (blocks, d, _) = costs, costs.columns.shape
        self._origin = costs.columns[:: blocks // 16 + 1].mean(axis=(0, 2))
        # A power of two that keeps every product within float32.
        self._scale = math.ldexp(
            1, -math.frexp(math.sqrt(ceiling) if costs.squared else ceiling)[1]
        )
        self._rows = np.empty((d, blocks * BLOCK), np.float32)
        # Covers the rounding of the values and of d products, however they are added.
        self._shrink = 1 - (d + 8) * 2.0**-24 * 1.01
        self._lengths = np.empty(blocks * BLOCK)
        sketch_blocks(costs, self._origin, self._scale, self._rows, self._lengths)
        self._lengths *= self._shrink

    def sketch(self, sites: np.ndarray) -> Sketch:
        shifted = (self._costs.sites[sites] - self._origin) * self._scale
        # The last term covers values too small for float32.
        lengths = np.einsum("ij,ij->i", shifted, shifted) * self._shrink - 1e-35
        products = shifted.astype(np.float32) @ self._rows
        return Sketch(sites, products, lengths, self._lengths, 1 / self._scale**2)

    def hopes(self, service: Service, sketch: Sketch) -> np.ndarray:
        """At least what the best swap of each site saves."""
        hopes = np.empty(len(sketch.sites))
        bound_profits(self._costs, service, sketch, np.zeros(len(service.losses) + BLOCK), hopes)
        return hopes
