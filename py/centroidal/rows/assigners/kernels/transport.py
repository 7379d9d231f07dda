"""The transportation problem. Sizes and room are whole numbers in float64, so sums are exact."""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, F64x2, Flags, I32x2
from centroidal.support.compiler.kernel import inline, kernel


class Flows(NamedTuple):
    """Demand split over depots. Customer n, who costs nothing, takes up all spare capacity."""

    amounts: F64x2  # (k, n + 1)
    members: I32x2  # (k, n + 1) the customers with an amount, in no order
    counts: I32  # (k,) of members
    excess: F64  # (k,) load less capacity
    prices: F64  # (k,) every amount is at a depot with the least cost plus price
    shifts: F64x2  # (k, k) the cheapest move of a unit from one depot to another
    movers: I32x2  # (k, k) whose unit that is
    lengths: F64  # (k,) these four are for the shortest paths
    parents: I32
    path: I32
    reached: Flags
    most_spare: float  # of any one depot


@inline
def _offer(table: F64x2, flows: Flows, i: int, a: int, b: int) -> None:
    if i < table.shape[1]:
        shift = table[b, i] - table[a, i]
    else:
        shift = 0.0 if flows.amounts[b, i] < flows.most_spare else math.inf
    if shift < flows.shifts[a, b]:
        flows.shifts[a, b], flows.movers[a, b] = shift, i


@inline
def _offer_anew(table: F64x2, flows: Flows, a: int, b: int) -> None:
    flows.shifts[a, b] = math.inf
    for slot in range(flows.counts[a]):
        _offer(table, flows, flows.members[a, slot], a, b)


@inline
def _add(table: F64x2, flows: Flows, i: int, a: int, amount: float) -> None:
    if flows.amounts[a, i] == 0:
        flows.members[a, flows.counts[a]] = i
        flows.counts[a] += 1
        for b in range(len(table)):
            _offer(table, flows, i, a, b)
    flows.amounts[a, i] += amount
    flows.excess[a] += amount
    if i == table.shape[1] and flows.amounts[a, i] == flows.most_spare:
        for other in range(len(table)):
            if flows.movers[other, a] == i:
                _offer_anew(table, flows, other, a)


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
                _offer_anew(table, flows, a, b)
    if i == table.shape[1]:
        for other in range(len(table)):
            if flows.amounts[other, i]:
                _offer(table, flows, i, other, a)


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
                flows.movers[a, b] = -1
        for i in range(n):
            best, least = 0, math.inf
            for a in range(k):
                cost = flows.prices[a] + table[a, i]
                if cost < least:
                    best, least = a, cost
            spare -= sizes[i]
            _add(table, flows, i, best, sizes[i])
        while spare > 0:
            best, least = 0, math.inf
            for a in range(k):
                if flows.amounts[a, n] == 0 and flows.prices[a] < least:
                    best, least = a, flows.prices[a]
            _add(table, flows, n, best, min(spare, flows.most_spare))
            spare -= flows.most_spare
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
            mover = flows.path[b] = flows.movers[a, b]
            if mover == n:
                amount = min(amount, flows.most_spare - flows.amounts[b, n])
            amount, b = min(amount, flows.amounts[a, mover]), a
        b = sink
        while b != source:
            a = flows.parents[b]
            _add(table, flows, flows.path[b], b, amount)
            _take(table, flows, flows.path[b], a, amount)
            b = a
    return False
