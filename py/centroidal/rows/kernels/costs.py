"""The cost of serving a block of customers from a site, computed when needed or looked up."""

from typing import NamedTuple

import numpy as np

from centroidal.support.compiler.arrays import F64, I32, F64x2, F64x3
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    absolute,
    at,
    load,
    minimum,
    root,
    select,
    splat,
    store,
)
from centroidal.support.kernels.elementary import arcs

# Customers to a block, and blocks to a group. Sums follow it, so it is the same on every target.
BLOCK = 16
STRAIGHT, TAXICAB, ARC, TABLE = range(4)


class Costs(NamedTuple):
    """Customers in blocks, the last filled up with weightless copies, and the candidate sites."""

    kind: int
    squared: bool
    sites: F64x2  # (m, d), or for a table every cost (m, blocks * BLOCK)
    columns: F64x3  # (blocks, d, BLOCK) the customers
    low: F64x3  # (groups, d or 0, BLOCK) each block's box, or its least cost (m, groups, BLOCK)
    high: F64x3  # (groups, d or 0, BLOCK)
    weights: F64  # (blocks * BLOCK,)


@inline
def block_costs(costs: Costs, site: int, block: int) -> Vector:
    d = costs.sites.shape[1]
    if costs.kind == TABLE:
        return load(costs.sites, site * d + block * BLOCK, BLOCK)
    sums = splat(0.0, BLOCK)
    if costs.kind == TAXICAB:
        for j in range(d):
            gap = load(costs.columns, (block * d + j) * BLOCK, BLOCK) - at(
                costs.sites, site * d + j
            )
            sums += absolute(gap)
    else:
        for j in range(d):
            gap = load(costs.columns, (block * d + j) * BLOCK, BLOCK) - at(
                costs.sites, site * d + j
            )
            sums += gap * gap
        if costs.kind == STRAIGHT:
            return sums if costs.squared else root(sums)
        sums = arcs(root(sums))
    return sums * sums if costs.squared else sums


@inline
def block_count(costs: Costs) -> int:
    return len(costs.weights) >> 4


@kernel
def fill_costs(costs: Costs, sites: I32, table: F64x2) -> None:
    """Row i of `table` gets every customer's cost from `sites[i]`."""
    for i in range(len(sites)):
        for block in range(block_count(costs)):
            store(table, i * table.shape[1] + block * BLOCK, block_costs(costs, sites[i], block))


@kernel
def take_cheapest(costs: Costs, labels: I32, least: F64) -> None:
    """Each customer's cheapest site, the first on a tie, and its cost."""
    for block in range(block_count(costs)):
        best, nearest = splat(np.inf, BLOCK), splat(np.int32(0), BLOCK)
        for site in range(len(costs.sites)):
            found = block_costs(costs, site, block)
            best, nearest = minimum(best, found), select(found < best, site, nearest)
        store(labels, block * BLOCK, nearest)
        store(least, block * BLOCK, best)
