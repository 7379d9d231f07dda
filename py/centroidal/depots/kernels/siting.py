"""Where depots stand: distances, descent to geometric medians, and moves to other sites.

Every point has three coordinates: a unit vector on the sphere, or (x, y, 0) in the plane. The
chord then orders distances in both, and no place is special, be it a pole or the date line.
"""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, F64x2, Flags, I32x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.kernels.elementary import arc

# Weiszfeld's step assumes twice the mean curvature. Any factor under 2 still lowers the cost.
_RELAXATION = 1.8
_HOPEFUL_MOVES = 12  # a descent is given up if this many moves like its last would miss the goal
# The columns of `DescentScratch.sums` after the three of the pull.
_STIFFNESS, _NEAREST, _NEAREST_WEIGHT = 3, 4, 5
SUMS = 6


class Customers(NamedTuple):
    points: F64x2  # (n, 3)
    weights: F64
    sphere: bool
    squared: bool


class Network(NamedTuple):
    places: F64x2  # (k, 3), the pinned ones first
    n_pinned: int
    labels: I32
    costs: F64  # of each depot's customers
    radii: F64  # chords that no customer of the depot exceeds
    stale: Flags  # depots that have moved since the three above were worked out


class DescentScratch(NamedTuple):
    sums: F64x2  # (k, SUMS)
    anchors: I32  # (k,) each depot's nearest customer
    rivals: I32x2  # (k, k + 1) depots that may take its customers, nearest first, then -1
    gaps: F64x2  # (k, k) their squared chords


@inline
def squared_chord(first: F64x2, i: int, second: F64x2, j: int) -> float:
    x, y, z = first[i, 0] - second[j, 0], first[i, 1] - second[j, 1], first[i, 2] - second[j, 2]
    return x * x + y * y + z * z


@inline
def _distance(chord2: float, sphere: bool) -> float:
    chord = math.sqrt(chord2)
    return arc(chord) if sphere else chord


@inline
def chord_cost(chord2: float, sphere: bool, squared: bool) -> float:
    distance = _distance(chord2, sphere)
    return distance * distance if squared else distance


@kernel
def distance_table(places: F64x2, points: F64x2, sphere: bool, table: F64x2) -> None:
    for j in range(len(places)):
        for i in range(len(points)):
            table[j, i] = _distance(squared_chord(points, i, places, j), sphere)


@inline
def _reassign(points: F64x2, network: Network, scratch: DescentScratch) -> None:
    """A depot more than twice as far from its own as a customer is cannot be nearer to it."""
    places, labels, stale = network.places, network.labels, network.stale
    rivals, gaps = scratch.rivals, scratch.gaps
    for a in range(len(places)):
        count, limit = 0, 4 * network.radii[a] * network.radii[a]
        for b in range(len(places)):
            if b != a and (stale[a] or stale[b]):
                gap = squared_chord(places, a, places, b)
                if gap < limit:
                    slot = count
                    while slot and gaps[a, slot - 1] > gap:
                        gaps[a, slot], rivals[a, slot] = gaps[a, slot - 1], rivals[a, slot - 1]
                        slot -= 1
                    gaps[a, slot], rivals[a, slot] = gap, b
                    count += 1
        rivals[a, count] = -1
    for i in range(len(points)):
        a = labels[i]
        if rivals[a, 0] >= 0:
            least = squared_chord(points, i, places, a)
            best, limit, slot = a, 4 * least, 0
            while rivals[a, slot] >= 0 and gaps[a, slot] < limit:
                chord2 = squared_chord(points, i, places, rivals[a, slot])
                if chord2 < least:
                    least, best = chord2, rivals[a, slot]
                slot += 1
            if best != a:
                labels[i] = best
                stale[a] = stale[best] = True


@inline
def _stretch(chord2: float, distance: float, sphere: bool) -> float:
    """What turns the tangent part of a chord into a vector as long as the distance."""
    sine2 = chord2 * (1 - chord2 / 4)
    return distance / math.sqrt(sine2) if sphere and sine2 > 0 else 1.0


@inline
def _pull(customers: Customers, network: Network, scratch: DescentScratch) -> None:
    """Sum the costs and pulls at stale depots. For a median, the nearest customer is set aside."""
    points, places, sums = customers.points, network.places, scratch.sums
    for a in range(len(places)):
        if network.stale[a]:
            for column in range(SUMS):
                sums[a, column] = 0
            sums[a, _NEAREST] = math.inf
            network.costs[a] = network.radii[a] = 0
    for row in range(len(points)):
        a = network.labels[row]
        if not network.stale[a]:
            continue
        i, weight, chord2 = row, customers.weights[row], squared_chord(points, row, places, a)
        network.radii[a] = max(network.radii[a], chord2)
        if not customers.squared and chord2 <= sums[a, _NEAREST]:
            anchor = scratch.anchors[a]
            if chord2 < sums[a, _NEAREST]:
                chord2, sums[a, _NEAREST] = sums[a, _NEAREST], chord2
                weight, sums[a, _NEAREST_WEIGHT] = sums[a, _NEAREST_WEIGHT], weight
                i, scratch.anchors[a] = anchor, row
            elif chord2 == 0 or squared_chord(points, row, points, anchor) == 0:
                sums[a, _NEAREST_WEIGHT] += weight
                weight = 0.0
        if weight > 0:
            distance = _distance(chord2, customers.sphere)
            network.costs[a] += weight * distance * (distance if customers.squared else 1.0)
            stiffness = weight if customers.squared else weight / distance
            sums[a, _STIFFNESS] += stiffness
            stiffness *= _stretch(chord2, distance, customers.sphere)
            for axis in range(3):
                sums[a, axis] += stiffness * (points[i, axis] - places[a, axis])
    for a in range(len(places)):
        if network.stale[a]:
            network.radii[a] = math.sqrt(network.radii[a])
            if sums[a, _NEAREST_WEIGHT] > 0:
                distance = _distance(sums[a, _NEAREST], customers.sphere)
                network.costs[a] += sums[a, _NEAREST_WEIGHT] * distance


@inline
def _tangent(
    x: float, y: float, z: float, places: F64x2, a: int, sphere: bool
) -> tuple[float, float, float]:
    along = x * places[a, 0] + y * places[a, 1] + z * places[a, 2] if sphere else 0.0
    return x - along * places[a, 0], y - along * places[a, 1], z - along * places[a, 2]


@inline
def _move(
    customers: Customers, network: Network, scratch: DescentScratch, a: int, tol: float
) -> bool:
    """One step in the depot's tangent plane, unless it would gain less than `tol` of its cost.

    The nearest customer's distance is minimised exactly and the others' by Weiszfeld's quadratic
    bound. So a depot lands on a heavy customer in one step, and never sticks to a light one.
    """
    points, places, sums = customers.points, network.places, scratch.sums
    sphere, anchor, held = customers.sphere, scratch.anchors[a], sums[a, _NEAREST_WEIGHT]
    if network.costs[a] == 0:
        return False
    stride = (1.0 if customers.squared else _RELAXATION) / sums[a, _STIFFNESS]
    x, y, z = _tangent(sums[a, 0], sums[a, 1], sums[a, 2], places, a, sphere)
    x, y, z = x * stride, y * stride, z * stride
    if held > 0:
        chord2 = sums[a, _NEAREST]
        stretch = _stretch(chord2, _distance(chord2, sphere), sphere)
        u = (points[anchor, 0] - places[a, 0]) * stretch
        v = (points[anchor, 1] - places[a, 1]) * stretch
        w = (points[anchor, 2] - places[a, 2]) * stretch
        u, v, w = _tangent(u, v, w, places, a, sphere)
        x, y, z = x - u, y - v, z - w
        kept = 1 - held * stride / math.sqrt(x * x + y * y + z * z)
        if not kept > 0:  # also when no other customer pulls, which makes it NaN
            for axis in range(3):
                places[a, axis] = points[anchor, axis]
            network.radii[a] += math.sqrt(chord2)
            return chord2 > 0
        x, y, z = u + kept * x, v + kept * y, w + kept * z
    step2 = x * x + y * y + z * z
    if not step2 > tol * network.costs[a] * stride:
        return False
    x, y, z = x + places[a, 0], y + places[a, 1], z + places[a, 2]
    length = math.sqrt(x * x + y * y + z * z) if sphere else 1.0
    places[a, 0], places[a, 1], places[a, 2] = x / length, y / length, z / length
    network.radii[a] += math.sqrt(step2)
    return True


@kernel
def descend(
    customers: Customers,
    network: Network,
    scratch: DescentScratch,
    reassign: bool,
    moves: int,
    tol: float,
    goal: float,
) -> float:
    """Assign and move in turns, at most `moves` times, and return the cost. It never rises.

    Only depots near a change are worked on. The descent is given up once its pace shows that it
    will not get below `goal`.
    """
    before, cost = math.inf, 0.0
    for turn in range(moves + 1):
        if reassign:
            _reassign(customers.points, network, scratch)
        _pull(customers, network, scratch)
        cost = 0.0
        for a in range(len(network.places)):
            cost += network.costs[a]
        if turn == moves or cost - goal > _HOPEFUL_MOVES * (before - cost):
            break
        before, any_moved = cost, False
        for a in range(len(network.places)):
            if network.stale[a]:
                moved = a >= network.n_pinned and _move(customers, network, scratch, a, tol)
                network.stale[a] = moved
                any_moved |= moved
        if not any_moved:
            break
    return cost


@kernel
def rank_depots(customers: Customers, network: Network, ranks: F64x2) -> None:
    """For each customer: its cost, that at the next best depot, and that one's squared chord."""
    points, places = customers.points, network.places
    for i in range(len(points)):
        own = network.labels[i]
        second = math.inf
        for j in range(len(places)):
            if j != own:
                second = min(second, squared_chord(points, i, places, j))
        ranks[i, 0] = chord_cost(
            squared_chord(points, i, places, own), customers.sphere, customers.squared
        )
        ranks[i, 1] = chord_cost(second, customers.sphere, customers.squared)
        ranks[i, 2] = second


@kernel
def jump_costs(customers: Customers, labels: I32, ranks: F64x2, rows: I32, changes: F64x2) -> None:
    """`changes[t, j]`: how the cost changes if depot j jumps to customer `rows[t]`. Needs k > 1."""
    points, weights = customers.points, customers.weights
    for t in range(len(rows)):
        shared = 0.0
        for j in range(changes.shape[1]):
            changes[t, j] = 0
        for i in range(len(points)):
            chord2, cost = squared_chord(points, i, points, rows[t]), ranks[i, 1]
            if chord2 < ranks[i, 2]:
                cost = chord_cost(chord2, customers.sphere, customers.squared)
            if cost < ranks[i, 0]:
                shared += weights[i] * (cost - ranks[i, 0])
            else:
                changes[t, labels[i]] += weights[i] * (cost - ranks[i, 0])
        for j in range(changes.shape[1]):
            changes[t, j] += shared


@kernel
def shortlist_sites(places: F64x2, sites: F64x2, chords: F64, shortlists: I32x2) -> None:
    """Fill each row of `shortlists` with the sites nearest to that place, nearest first."""
    last = len(chords) - 1
    for a in range(len(places)):
        for slot in range(last + 1):
            chords[slot] = math.inf
        for site in range(len(sites)):
            chord2, slot = squared_chord(sites, site, places, a), last
            if chord2 < chords[last]:
                while slot and chords[slot - 1] > chord2:
                    chords[slot], shortlists[a, slot] = chords[slot - 1], shortlists[a, slot - 1]
                    slot -= 1
                chords[slot], shortlists[a, slot] = chord2, site


@kernel
def shortlist_costs(
    customers: Customers, labels: I32, sites: F64x2, shortlists: I32x2, costs: F64x2
) -> None:
    """Add to `costs[a, t]` what depot a's customers would cost from site `shortlists[a, t]`."""
    for i in range(len(labels)):
        a = labels[i]
        for t in range(shortlists.shape[1]):
            chord2 = squared_chord(customers.points, i, sites, shortlists[a, t])
            costs[a, t] += customers.weights[i] * chord_cost(
                chord2, customers.sphere, customers.squared
            )
