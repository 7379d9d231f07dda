"""The cheapest way to serve customers within capacities, if a customer may be split.

At most k - 1 customers are split in the answer. Its cost bounds that of every unsplit assignment
to the same depots, and its prices show which customers are cheap to move.
"""

from typing import NamedTuple

import numpy as np

from centroidal.rows.assigners.transport import cheapest_flows
from centroidal.work import Work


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


class Transport(NamedTuple):
    cost: float
    labels: np.ndarray  # the depot that takes most of each customer
    prices: np.ndarray  # what one more unit of capacity would save at each depot


def transport(
    table: np.ndarray, sizes: Sizes, room: np.ndarray, prices: np.ndarray
) -> Work[Transport]:
    """`room` must suffice. Any `prices` will do as a start."""
    flows = yield from cheapest_flows(
        table, sizes.values, room, prices, "Sharing out the customers"
    )
    amounts = flows.amounts[:, :-1]
    labels = amounts.argmax(axis=0).astype(np.int32)
    cost = float((amounts * table).sum()) / sizes.per_demand
    return Transport(cost, labels, flows.prices - flows.prices.min())
