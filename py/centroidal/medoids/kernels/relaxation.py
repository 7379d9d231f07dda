"""The p-median problem with each customer paid a price in place of having to be served."""

from centroidal.medoids.kernels.layout import group_floors
from centroidal.rows.kernels.costs import BLOCK, Costs, block_costs
from centroidal.support.compiler.arrays import F64, I32
from centroidal.support.compiler.kernel import kernel
from centroidal.support.compiler.lanes import (
    load,
    lowest_bit,
    mask_bits,
    maximum,
    select,
    splat,
    store,
    total,
)


@kernel
def sum_gains(costs: Costs, prices: F64, reach: F64, sites: I32, gains: F64, covers: F64) -> None:
    """What each site earns from the customers whose price, per unit of weight, exceeds its cost.

    `reach` is each block's highest price, as in `Service`. Unless `covers` is empty, it counts
    the sites that each customer pays.
    """
    for i in range(len(sites)):
        summed = splat(0.0, BLOCK)
        for group in range(len(reach) >> 4):
            near = mask_bits(
                group_floors(costs, sites[i], group) < load(reach, group * BLOCK, BLOCK)
            )
            while near:
                block = group * BLOCK + lowest_bit(near)
                near &= near - 1
                row = block * BLOCK
                excess = load(prices, row, BLOCK) - block_costs(costs, sites[i], block)
                summed += maximum(excess, 0.0) * load(costs.weights, row, BLOCK)
                if len(covers):
                    counts = load(covers, row, BLOCK)
                    store(covers, row, select(excess > 0, counts + 1.0, counts))
        gains[i] = total(summed)
