"""FasterPAM (Schubert and Rousseeuw, 2021): one pass over the customers rates all k swaps."""

from typing import NamedTuple

import numpy as np

from centroidal.medoids.kernels.layout import group_floors
from centroidal.medoids.kernels.service import Service
from centroidal.rows.assigners.kernels.tiles import (
    ROWS,
    Targets,
    Tile,
    least_squared,
    load_codes,
    score,
)
from centroidal.rows.kernels.costs import BLOCK, Costs, block_costs
from centroidal.support.compiler.arrays import F32, F64, I32, F32x2, I32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import (
    Vector,
    at,
    convert,
    gather,
    iota,
    load,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    put,
    rolled,
    root,
    select,
    smallest,
    splat,
    store,
    total,
)


class Ratings(NamedTuple):
    """One thread's scratch space, and what it finds for each site of a list."""

    reliefs: F64  # (k in whole blocks + BLOCK,) zero between calls
    profits: F64  # the most that a swap saves
    slots: I32  # the slot to give up for it


@inline
def tally_block(
    costs: Costs, service: Service, block: int, found: Vector, reliefs: F64, gains: Vector
) -> Vector:
    """Add what a site at the costs `found` saves, and what it takes off each slot's loss."""
    row, spare = block * BLOCK, len(service.losses)
    second = load(service.second, row, BLOCK)
    hits = mask_bits(found < second)
    if not hits:
        return gains
    first, weights = load(service.first, row, BLOCK), load(costs.weights, row, BLOCK)
    relief = maximum(second - maximum(found, first), 0.0) * weights
    owner = at(service.owners, block)
    if owner >= 0:
        put(reliefs, owner, at(reliefs, owner) + total(relief))
    else:
        store(reliefs, spare, relief)
        while hits:
            hit = lowest_bit(hits)
            hits &= hits - 1
            slot = at(service.nearest, row + hit)
            put(reliefs, slot, at(reliefs, slot) + at(reliefs, spare + hit))
    return gains + maximum(first - found, 0.0) * weights


@inline
def cheapest_slot(service: Service, reliefs: F64) -> tuple[float, int]:
    """The least loss that is left after `reliefs`, which it clears, and its slot."""
    least, slots = splat(np.inf, BLOCK), iota(BLOCK)
    for part in range(len(service.losses) >> 4):
        left = load(service.losses, part * BLOCK, BLOCK) - load(reliefs, part * BLOCK, BLOCK)
        store(reliefs, part * BLOCK, splat(0.0, BLOCK))
        slots = select(left < least, iota(BLOCK) + part * BLOCK, slots)
        least = minimum(least, left)
    loss = smallest(least)
    return loss, smallest(select(least == loss, slots, len(service.losses)))


@inline
def rate_site(
    costs: Costs, service: Service, site: int, reliefs: F64
) -> tuple[float, float, int, int]:
    """What opening `site` saves; the least loss of a slot after that; that slot; the effort."""
    gains, groups, measured = splat(0.0, BLOCK), len(service.reach) >> 4, 0
    for group in range(groups):
        reach = load(service.reach, group * BLOCK, BLOCK)
        near = mask_bits(group_floors(costs, site, group) < reach)
        while near:
            block = group * BLOCK + lowest_bit(near)
            near &= near - 1
            found = block_costs(costs, site, block)
            gains = tally_block(costs, service, block, found, reliefs, gains)
            measured += 1
    loss, slot = cheapest_slot(service, reliefs)
    effort = measured + groups + (len(service.losses) >> 5) + 2
    return total(gains) - at(service.fixed, site), loss, slot, effort


@kernel
def rate_sites(costs: Costs, service: Service, sites: I32, ratings: Ratings, enough: float) -> int:
    """Rate `sites` in turn until one saves more than `enough`. Returns the effort.

    The sites that were not reached keep their entries in `ratings`.
    """
    summed = 0
    for i in range(len(sites)):
        gain, loss, slot, effort = rate_site(costs, service, sites[i], ratings.reliefs)
        ratings.profits[i], ratings.slots[i] = gain - loss, slot
        summed += effort
        if gain - loss > enough:
            break
    return summed


class Sketch(NamedTuple):
    """Lower bounds on the squared distances from some sites to all customers."""

    sites: I32
    squares: F32x2  # (sites, customers up to whole tiles)
    unit: float  # undoes their scale


@kernel
def bound_squares(
    codes: I32x2,
    lengths: F32,
    order: I32,
    start: int,
    stop: int,
    targets: Targets,
    error: int,
    tile: Tile,
    sketch: Sketch,
) -> None:
    """Fill the sketch for the tiles of coded customers from `start` to `stop`."""
    for first in range(start * ROWS, stop * ROWS, ROWS):
        load_codes(tile, codes, order, first)
        own = gather(lengths, load(order, first, ROWS))
        score(tile, own, targets, error, codes, (first + ROWS) * codes.shape[1])
        for i in range(len(sketch.sites)):
            rolled()
            least = least_squared(load(tile.scores, i * ROWS, ROWS), own)
            store(sketch.squares, i * sketch.squares.shape[1] + first, least)


@kernel
def bound_profits(costs: Costs, service: Service, sketch: Sketch, reliefs: F64, hopes: F64) -> None:
    """Rate sites at costs that are too low. Every step is monotonic, so no profit is too low."""
    n = len(costs.weights)
    for i in range(len(hopes)):
        gains = splat(0.0, BLOCK)
        for block in range(n >> 4):
            rough = load(sketch.squares, i * sketch.squares.shape[1] + block * BLOCK, BLOCK)
            squares = convert(rough, np.float64) * sketch.unit
            found = squares if costs.squared else root(squares)
            gains = tally_block(costs, service, block, found, reliefs, gains)
        hopes[i] = (
            total(gains) - service.fixed[sketch.sites[i]] - cheapest_slot(service, reliefs)[0]
        )
