"""What a change of sites does to the cost and to the demand beyond reach."""

from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, F64x2
from centroidal.support.compiler.kernel import kernel


class Served(NamedTuple):
    demand: F64  # (n,)
    sizes: F64  # (n,) the same in whole units, whose sums are exact
    labels: I32  # (n,)
    nearest: F64  # (n,) unit costs
    second: F64  # (n,)
    reach: float  # as a unit cost


@kernel
def rank_sites(table: F64x2, sites: I32, served: Served) -> None:
    """`second` comes filled with the cost of having no depot."""
    _, _, labels, nearest, second, _ = served
    for i in range(len(labels)):
        labels[i], nearest[i] = 0, table[sites[0], i]
    for j in range(1, len(sites)):
        for i in range(len(labels)):
            cost, least = table[sites[j], i], nearest[i]
            second[i] = min(second[i], max(cost, least))
            labels[i] = j if cost < least else labels[i]
            nearest[i] = min(cost, least)


@kernel
def price_swaps(table: F64x2, served: Served, near: I32, costs: F64x2, losses: F64x2) -> None:
    """For each site that opens: in the last column the change, and in column j what it wins back
    of the loss from closing depot j. `near` is scratch."""
    demand, sizes, labels, nearest, second, reach = served
    k = costs.shape[1] - 1
    for site in range(len(table)):
        for j in range(k):
            costs[site, j] = losses[site, j] = 0.0
        count = 0
        for i in range(len(labels)):
            near[count] = i
            count += table[site, i] < second[i]
        saved = reached = 0.0
        for t in range(count):
            i = near[t]
            cost, least = table[site, i], nearest[i]
            size = sizes[i] if cost <= reach else 0.0
            saved += demand[i] * max(least - cost, 0.0)
            reached += size if least > reach else 0.0
            costs[site, labels[i]] += demand[i] * (max(cost, least) - second[i])
            losses[site, labels[i]] -= size if least <= reach < second[i] else 0.0
        costs[site, k], losses[site, k] = -saved, -reached


@kernel
def site_earnings(
    table: F64x2, sites: I32, demand: F64, prices: F64, terms: F64, lanes: F64, earnings: F64
) -> None:
    """What customers offer each site: their price, less their cost, and less a toll beyond reach.
    `terms` are the cost's weight, the reach and the toll. `lanes` is scratch for one site."""
    weight, reach, toll = terms[0], terms[1], terms[2]
    n = len(demand)
    for row in range(len(sites)):
        site = sites[row]
        for i in range(n):
            cost = table[site, i]
            lanes[i] = demand[i] * max(
                prices[i] - weight * cost - (toll if cost > reach else 0.0), 0.0
            )
        first = second = third = fourth = 0.0
        for i in range(0, n - 3, 4):
            first, second = first + lanes[i], second + lanes[i + 1]
            third, fourth = third + lanes[i + 2], fourth + lanes[i + 3]
        for i in range(n - n % 4, n):
            first += lanes[i]
        earnings[row] = first + second + third + fourth
