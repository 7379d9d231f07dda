"""Loads and capacities in whole units, which add up exactly."""

import numpy as np


class Sizes:
    """Demand in whole units of a power of ten, so that 0.1 + 0.2 fits into 0.3."""

    def __init__(self, demand: np.ndarray) -> None:
        exponent = int(f"{demand.sum():e}".partition("e")[2])
        self.per_demand = float(f"1e{11 - exponent}")
        self.values = np.maximum(np.rint(demand * self.per_demand), 1)
        self.total = float(self.values.sum())
        self._grain = float(np.gcd.reduce(self.values.astype(np.int64)))
        self._all_demand = float(demand.sum())

    def at_least(self, demand: float) -> float:
        """The least load, in whole units, that is not below `demand`."""
        return float(np.ceil(demand * self.per_demand * (1 - 1e-9) / self._grain) * self._grain)

    def room(self, capacities: np.ndarray) -> np.ndarray:
        """What can be used of each capacity: every load is a multiple of the common divisor."""
        room = np.floor(np.minimum(capacities, self._all_demand) * self.per_demand * (1 + 1e-10))
        room = np.where(capacities >= self._all_demand, self.total, room)
        return room - room % self._grain
