"""Each customer's cheapest site, for a plan or for new rows."""

import numpy as np

from centroidal.rows.costs import lay_out
from centroidal.rows.kernels.costs import BLOCK, take_cheapest
from centroidal.support.threads import split_range
from centroidal.work import Progress, Work

_PRODUCTS_AT_ONCE = 1 << 26
# A span's layout stays in the processor's cache.
_VALUES_AT_ONCE = 1 << 17


def cheapest_sites(
    customers: np.ndarray, sites: np.ndarray, metric: str
) -> Work[tuple[np.ndarray, np.ndarray]]:
    """Labels, the first on a tie, and distances. `sites` are embedded rows, or columns."""
    n, d = customers.shape
    labels, distances = np.empty(n, np.int32), np.empty(n)
    width = 32 if metric == "precomputed" else d + 8
    longest = min(_VALUES_AT_ONCE, _PRODUCTS_AT_ONCE // len(sites)) // width
    for start, stop in split_range(n, max(longest, BLOCK)):
        if start:
            yield Progress("Assigning rows", start / n)
        rows = slice(start, stop)
        if metric == "precomputed":
            offered = customers[rows, sites]
            labels[rows], distances[rows] = offered.argmin(axis=1), offered.min(axis=1)
            continue
        costs = lay_out(customers[rows], np.ones(stop - start), sites, metric, boxed=False)
        nearest, least = np.empty(len(costs.weights), np.int32), np.empty(len(costs.weights))
        take_cheapest(costs, nearest, least)
        labels[rows], distances[rows] = nearest[: stop - start], least[: stop - start]
    return labels, distances
