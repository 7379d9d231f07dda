"""Who is served by which depot, when depots have capacities or a limited reach.

Sizes and capacities are whole numbers held in float64, so their sums and comparisons are exact.
"""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, I64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import lowest_bit

# Penalties fall faster than they rise, so that the search soon leaves a packing that fits.
_PENALTY_FALL, _PENALTY_RISE = 0.7, 1.25
_PENALTY_RANGE = 1e100  # keeps them from zero and from overflow
# A moved customer's tabu tenure. Few customers get a short one, or all would soon be frozen.
_SHORTEST_TENURE, _LONGEST_EXTRA, _CUSTOMERS_AN_EXTRA = 2, 12, 4
_GOLDEN_HASH = 2654435761  # 2^32 over the golden ratio


class Choices(NamedTuple):
    """The pairs of a customer and a depot that a search may use."""

    customers: I32
    depots: I32
    costs: F64
    sizes: F64
    order: I32  # scratch: the unused pairs, grouped by their customer's present depot
    starts: I32  # scratch, (k + 2,): where each group begins


class Packing(NamedTuple):
    chosen: I32  # each customer's present pair
    best: I32  # `chosen` in the cheapest packing that has fitted
    frozen: I32  # the turn until which each customer stays
    excess: F64  # (k,) load less capacity
    prices: F64  # (k,) of the transportation problem
    penalties: F64  # (k,) charged beyond the price for each unit of overload


@inline
def _penalty(packing: Packing, a: int, added: float) -> float:
    before = packing.excess[a]
    return (max(before + added, 0.0) - max(before, 0.0)) * (
        packing.prices[a] + packing.penalties[a]
    )


@inline
def _group(choices: Choices, chosen: I32) -> None:
    starts = choices.starts
    for a in range(len(starts)):
        starts[a] = 0
    for pair in range(len(choices.costs)):
        present = chosen[choices.customers[pair]]
        starts[choices.depots[present] + 2] += present != pair
    for a in range(2, len(starts)):
        starts[a] += starts[a - 1]
    for pair in range(len(choices.costs)):
        present = chosen[choices.customers[pair]]
        if present != pair:
            choices.order[starts[choices.depots[present] + 1]] = pair
            starts[choices.depots[present] + 1] += 1


@inline
def _best_move(choices: Choices, packing: Packing, turn: int) -> tuple[int, int]:
    """One customer changes depot, and may push out another. Unused places hold -1."""
    customers, depots, costs, sizes, order, starts = choices
    least, chosen = math.inf, packing.chosen
    best_first = best_second = -1
    for slot in range(starts[len(starts) - 1]):
        first = order[slot]
        if packing.frozen[customers[first]] > turn:
            continue
        present, b, size = chosen[customers[first]], depots[first], sizes[first]
        a = depots[present]
        change, relief = costs[first] - costs[present], _penalty(packing, a, -size)
        if change + relief + _penalty(packing, b, size) < least:
            least, best_first, best_second = change + relief + _penalty(packing, b, size), first, -1
        for other in range(starts[b], starts[b + 1]):
            second = order[other]
            if packing.frozen[customers[second]] > turn:
                continue
            total = change + costs[second] - costs[chosen[customers[second]]]
            total += _penalty(packing, b, size - sizes[second])
            if depots[second] == a:
                total += _penalty(packing, a, sizes[second] - size)
            else:
                total += relief + _penalty(packing, depots[second], sizes[second])
            if total < least:
                least, best_first, best_second = total, first, second
    return best_first, best_second


@inline
def _choose(choices: Choices, packing: Packing, pair: int, turn: int) -> None:
    if pair >= 0:
        i = choices.customers[pair]
        packing.excess[choices.depots[packing.chosen[i]]] -= choices.sizes[pair]
        packing.excess[choices.depots[pair]] += choices.sizes[pair]
        packing.chosen[i] = pair
        # A tenure that varies breaks cycles.
        random_byte = (turn + 7 * pair) * _GOLDEN_HASH >> 13 & 255
        extra = min(_SHORTEST_TENURE + len(packing.chosen) // _CUSTOMERS_AN_EXTRA, _LONGEST_EXTRA)
        packing.frozen[i] = turn + _SHORTEST_TENURE + (random_byte * extra >> 8)


@kernel
def repack(choices: Choices, packing: Packing, start: int, stop: int, record: float) -> float:
    """Tabu search for unsplit customers. Returns the least cost that fitted, or else `record`.

    Overload is allowed at a penalty, which grows while it lasts. So the search swings to and fro
    across the capacities, where the good packings lie.
    """
    chosen, excess = packing.chosen, packing.excess
    for turn in range(start, stop):
        fits = True
        for a in range(len(excess)):
            fits &= excess[a] <= 0
        for a in range(len(excess)):
            if fits:
                packing.penalties[a] = max(packing.penalties[a] * _PENALTY_FALL, 1 / _PENALTY_RANGE)
            elif excess[a] > 0:
                packing.penalties[a] = min(packing.penalties[a] * _PENALTY_RISE, _PENALTY_RANGE)
        if fits:
            cost = 0.0
            for i in range(len(chosen)):
                cost += choices.costs[chosen[i]]
            if cost < record:
                record = cost
                for i in range(len(chosen)):
                    packing.best[i] = chosen[i]
        _group(choices, chosen)
        first, second = _best_move(choices, packing, turn)
        _choose(choices, packing, first, turn)
        _choose(choices, packing, second, turn)
    return record


@kernel
def toggle_site(
    covers: I64x2, site: int, change: int, demand: F64, counts: I32, gains: F64
) -> None:
    """Open (+1) or close (-1) a site. `covers` has a row of bits for each customer.

    `counts` holds how many open sites reach each customer, and `gains` how much unreached demand
    each site would reach.
    """
    for i in range(len(counts)):
        if covers[i, site >> 6] >> (site & 63) & 1:
            counts[i] += change
            if counts[i] == (change > 0):
                amount = change * demand[i]
                for word in range(covers.shape[1]):
                    bits = covers[i, word]
                    while bits:
                        gains[64 * word + lowest_bit(bits)] -= amount
                        bits &= bits - 1
