"""Shares rows out among centres of limited room, at the least cost."""

import math

import numpy as np

from centroidal.rows.assigners.kernels.transport import Flows, balance
from centroidal.work import Progress, Work


def cheapest_flows(
    table: np.ndarray,
    sizes: np.ndarray,
    room: np.ndarray,
    prices: np.ndarray,
    message: str,
    most_spare: float = math.inf,
) -> Work[Flows]:
    """`table` is (k, n). `room` must suffice, and leave each at most `most_spare`."""
    k, n = table.shape
    flows = Flows(
        np.zeros((k, n + 1)),
        np.empty((k, n + 1), np.int32),
        np.empty(k, np.int32),
        -room,
        prices.copy(),
        np.empty((k, k)),
        np.empty((k, k), np.int32),
        np.empty(k),
        np.empty(k, np.int32),
        np.empty(k, np.int32),
        np.empty(k, bool),
        most_spare,
    )
    fresh, paths = True, math.ceil(1e7 / (n + k * k))
    while not balance(table, sizes, flows, fresh, paths):
        fresh = False
        yield Progress(message)
    return flows
