"""Who is served by which depot, when depots have capacities or a limited reach.

Sizes and capacities are whole numbers held in float64, so their sums and comparisons are exact.
"""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, F64x2, Flags, I32x2, I64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import lowest_bit

# Penalties fall faster than they rise, so that the search soon leaves a packing that fits.
_PENALTY_FALL, _PENALTY_RISE = 0.7, 1.25
_PENALTY_RANGE = 1e100  # keeps them from zero and from overflow
# A moved customer's tabu tenure. Few customers get a short one, or all would soon be frozen.
_SHORTEST_TENURE, _LONGEST_EXTRA, _CUSTOMERS_AN_EXTRA = 2, 12, 4
_GOLDEN_HASH = 2654435761  # 2^32 over the golden ratio


class Flows(NamedTuple):
    """Demand split over depots. Customer n, who costs nothing, takes up all spare capacity."""

    amounts: F64x2  # (k, n + 1)
    members: I32x2  # (k, n + 1) the customers with an amount, in no order
    counts: I32  # (k,) of members
    excess: F64  # (k,) load less capacity
    prices: F64  # (k,) every amount is at a depot with the least cost plus price
    shifts: F64x2  # (k, k) the cheapest move of a unit from one depot to another
    movers: I32x2  # (k, k) whose unit that is
    lengths: F64  # (k,) these three are for the shortest paths
    parents: I32
    reached: Flags


@inline
def _offer(table: F64x2, flows: Flows, i: int, a: int, b: int) -> None:
    shift = table[b, i] - table[a, i] if i < table.shape[1] else 0.0
    if shift < flows.shifts[a, b]:
        flows.shifts[a, b], flows.movers[a, b] = shift, i


@inline
def _add(table: F64x2, flows: Flows, i: int, a: int, amount: float) -> None:
    if flows.amounts[a, i] == 0:
        flows.members[a, flows.counts[a]] = i
        flows.counts[a] += 1
        for b in range(len(table)):
            _offer(table, flows, i, a, b)
    flows.amounts[a, i] += amount
    flows.excess[a] += amount


@inline
def _take(table: F64x2, flows: Flows, i: int, a: int, amount: float) -> None:
    flows.amounts[a, i] -= amount
    flows.excess[a] -= amount
    if flows.amounts[a, i] == 0:
        slot = 0
        while flows.members[a, slot] != i:
            slot += 1
        flows.counts[a] -= 1
        flows.members[a, slot] = flows.members[a, flows.counts[a]]
        for b in range(len(table)):
            if b != a and flows.movers[a, b] == i:
                flows.shifts[a, b] = math.inf
                for slot in range(flows.counts[a]):
                    _offer(table, flows, flows.members[a, slot], a, b)


@inline
def _nearest_room(flows: Flows, source: int) -> int:
    """Dijkstra's search over depots, after which prices rise to make the path found free."""
    lengths, reached, prices = flows.lengths, flows.reached, flows.prices
    for b in range(len(prices)):
        lengths[b], reached[b] = math.inf, False
    a = source
    lengths[a] = 0
    while flows.excess[a] >= 0:
        reached[a] = True
        nearest = -1
        for b in range(len(prices)):
            if not reached[b]:
                length = lengths[a] + max(flows.shifts[a, b] + prices[b] - prices[a], 0.0)
                if length < lengths[b]:
                    lengths[b], flows.parents[b] = length, a
                if nearest < 0 or lengths[b] < lengths[nearest]:
                    nearest = b
        a = nearest
    for b in range(len(prices)):
        if reached[b]:
            prices[b] += lengths[a] - lengths[b]
    return a


@kernel
def balance(table: F64x2, sizes: F64, flows: Flows, fresh: bool, paths: int) -> bool:
    """Solve the transportation problem by shortest paths. False: call again, not `fresh`.

    `table` (k, n) holds finite unit costs. A fresh start takes any prices, no amounts, and the
    negated capacities, which must suffice, as excess. The better the prices, the fewer the paths.
    """
    k, n = table.shape
    if fresh:
        spare = 0.0
        for a in range(k):
            spare -= flows.excess[a]
            flows.counts[a] = 0
            for b in range(k):
                flows.shifts[a, b] = math.inf
        for i in range(n + 1):
            best, least = 0, math.inf
            for a in range(k):
                cost = flows.prices[a] + (table[a, i] if i < n else 0.0)
                if cost < least:
                    best, least = a, cost
            size = sizes[i] if i < n else spare
            spare -= size
            if size > 0:
                _add(table, flows, i, best, size)
    for _ in range(paths):
        source = 0
        for a in range(k):
            if flows.excess[a] > flows.excess[source]:
                source = a
        if flows.excess[source] <= 0:
            return True
        sink = b = _nearest_room(flows, source)
        amount = min(flows.excess[source], -flows.excess[sink])
        while b != source:
            a = flows.parents[b]
            amount, b = min(amount, flows.amounts[a, flows.movers[a, b]]), a
        b = sink
        while b != source:
            a = flows.parents[b]
            mover = flows.movers[a, b]
            _add(table, flows, mover, b, amount)
            _take(table, flows, mover, a, amount)
            b = a
    return False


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
