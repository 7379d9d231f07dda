"""Which open site serves each customer, and what losing that site would cost."""

from typing import NamedTuple

import numpy as np

from centroidal.medoids.kernels.layout import block_floor, group_floors
from centroidal.rows.kernels.costs import BLOCK, Costs, block_costs, block_count
from centroidal.support.compiler.arrays import F64, I32
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    at,
    lane,
    largest,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    put,
    select,
    smallest,
    splat,
    store,
    total,
)

# Places in `Service.totals`.
COST, LEAST_LOSS, CLOCK, EFFORT = range(4)


class Service(NamedTuple):
    """The k open sites fill k slots. From `nearest` to `losses`, all follows from `sites` alone."""

    pinned: int  # the first slots, which never change
    ceiling: float  # above every cost: the second cost when one site is open
    fixed: F64  # (m,) the cost of opening each site
    sites: I32  # (k,)
    nearest: I32  # (rows,) each customer's slot
    first: F64  # (rows,) its cost from there
    second: F64  # (rows,) and from the next best slot
    owners: I32  # (groups * BLOCK,) a block's slot if it has only one, else -1
    reach: F64  # (groups * BLOCK,) its greatest second cost; -1 beyond the last block
    spent: F64  # (groups * BLOCK,) its weighted first costs
    margins: F64  # (groups * BLOCK,) its weighted second costs, less the first
    losses: F64  # (k in whole blocks,) what closing each slot would cost
    changed: F64  # (rows,) the clock's reading when a customer's costs last changed
    totals: F64  # the cost, the least loss, a count of changes and a count of blocks measured


@inline
def _serve_block(costs: Costs, service: Service, block: int) -> None:
    first = second = splat(service.ceiling, BLOCK)
    nearest, reach, measured = splat(np.int32(0), BLOCK), service.ceiling, 0
    for slot in range(len(service.sites)):
        site = at(service.sites, slot)
        if block_floor(costs, site, block) < reach:
            found = block_costs(costs, site, block)
            nearest = select(found < first, slot, nearest)
            first, second = minimum(first, found), minimum(second, maximum(first, found))
            reach = largest(second)
            measured += 1
    row = block * BLOCK
    moved = (first != load(service.first, row, BLOCK)) | (
        second != load(service.second, row, BLOCK)
    )
    stamps = select(moved, service.totals[CLOCK], load(service.changed, row, BLOCK))
    store(service.changed, row, stamps)
    store(service.nearest, row, nearest)
    store(service.first, row, first)
    store(service.second, row, second)
    weights = load(costs.weights, row, BLOCK)
    service.owners[block] = -1 if mask_bits(nearest != lane(nearest, 0)) else lane(nearest, 0)
    service.reach[block] = reach
    service.spent[block] = total(first * weights)
    service.margins[block] = total((second - first) * weights)
    service.totals[EFFORT] += measured + (len(service.sites) >> 3)


@inline
def _add_up(costs: Costs, service: Service) -> None:
    """From nothing each time, so that rounding cannot build up over many swaps."""
    losses, cost = service.losses, 0.0
    for slot in range(len(service.sites)):
        fixed = at(service.fixed, at(service.sites, slot))
        put(losses, slot, np.inf if slot < service.pinned else -fixed)
        cost += fixed
    for block in range(block_count(costs)):
        cost += at(service.spent, block)
        owner = at(service.owners, block)
        if owner >= 0:
            put(losses, owner, at(losses, owner) + at(service.margins, block))
            continue
        for row in range(block * BLOCK, (block + 1) * BLOCK):
            slot, margin = (
                at(service.nearest, row),
                at(service.second, row) - at(service.first, row),
            )
            put(losses, slot, at(losses, slot) + margin * at(costs.weights, row))
    least = splat(np.inf, BLOCK)
    for part in range(len(losses) >> 4):
        least = minimum(least, load(losses, part * BLOCK, BLOCK))
    service.totals[COST], service.totals[LEAST_LOSS] = cost, smallest(least)
    service.totals[EFFORT] += block_count(costs)


@kernel
def serve_blocks(costs: Costs, service: Service, start: int, stop: int) -> None:
    """Serve a span of blocks afresh. The last span completes the totals, so it comes last."""
    for block in range(start, stop):
        _serve_block(costs, service, block)
    if stop == block_count(costs):
        _add_up(costs, service)


@kernel
def swap(costs: Costs, service: Service, slot: int, site: int) -> None:
    """Open `site` in `slot`, in place of the site that is there."""
    closed = service.sites[slot]
    service.sites[slot] = site
    service.totals[CLOCK] += 1
    for group in range(len(service.reach) >> 4):
        floors = minimum(group_floors(costs, site, group), group_floors(costs, closed, group))
        near = mask_bits(floors <= load(service.reach, group * BLOCK, BLOCK))
        while near:
            block = group * BLOCK + lowest_bit(near)
            near &= near - 1
            found = minimum(block_costs(costs, site, block), block_costs(costs, closed, block))
            if mask_bits(found <= load(service.second, block * BLOCK, BLOCK)):
                _serve_block(costs, service, block)
    _add_up(costs, service)


@kernel
def sum_within(costs: Costs, service: Service, sites: I32, slots: I32, sums: F64) -> None:
    """What it would cost to serve the customers of `slots[i]` from `sites[i]`."""
    for i in range(len(sites)):
        summed = splat(0.0, BLOCK)
        for group in range(len(service.reach) >> 4):
            owners = load(service.owners, group * BLOCK, BLOCK)
            real = load(service.reach, group * BLOCK, BLOCK) >= 0
            near = mask_bits(((owners == slots[i]) | (owners < 0)) & real)
            while near:
                block = group * BLOCK + lowest_bit(near)
                near &= near - 1
                members = load(service.nearest, block * BLOCK, BLOCK) == slots[i]
                if mask_bits(members):
                    weights = select(members, load(costs.weights, block * BLOCK, BLOCK), 0.0)
                    summed += block_costs(costs, sites[i], block) * weights
        sums[i] = total(summed)
