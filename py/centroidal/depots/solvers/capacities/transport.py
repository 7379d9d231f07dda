"""The cheapest way to serve customers within capacities, if a customer may be split.

At most k - 1 customers are split in the answer. Its cost bounds that of every unsplit assignment
to the same depots, and its prices show which customers are cheap to move.
"""

from typing import NamedTuple

import numpy as np

from centroidal.depots.solvers.sizes import Sizes
from centroidal.rows.assigners.transport import cheapest_flows
from centroidal.work import Work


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
