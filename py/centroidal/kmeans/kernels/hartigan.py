"""Hartigan's moves: a row switches if inertia falls once both centres have followed it.

Only clusters beside a changed one are visited, so a local change costs local work. The float32
filter uses no fused operation and no sum across lanes, so every target makes the same moves.
"""

import math
from typing import NamedTuple

import numpy as np

from centroidal.kmeans.kernels.members import (
    INERTIA,
    MERGER,
    N_CHANGED,
    RADIUS,
    WEIGHT,
    Clusters,
    Journal,
    Members,
    figure,
    keep,
    move,
    publish,
    set_figure,
)
from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F32, I32, I64, F32x2
from centroidal.support.compiler.kernel import inline
from centroidal.support.compiler.lanes import (
    LANES,
    Vector,
    at,
    iota,
    load,
    lowest_bit,
    mask_bits,
    minimum,
    prefetch,
    put,
    rolled,
    select,
    smallest,
    splat,
)

# No row switches to a centre over twice its cluster's radius away; this is that, squared, and a
# little more because the centres follow.
_REACH = 4.5
# Places in `Visits.counts`. Work is counted in about a processor cycle, alike on every target.
N_QUEUED, N_VISITED, ROUND, WORK = range(4)


class Visits(NamedTuple):
    counts: I64
    queue: I32
    queued_in: I32  # by cluster: the last round in which it was queued
    changed_in: I32  # and the last that began with it changed
    neighbours: I32
    offsets: F32x2  # (d + 2, lanes): of neighbours' centres, then their squares and 1 / weight
    offset: F32  # of one row
    scale: float


@inline
def _gaps(clusters: Clusters, j: int, start: int) -> Vector:
    """Squared distances from centre `j` to eight centres."""
    d, size = clusters.columns.shape
    squared = splat(0.0, 8)
    for f in range(d):
        rolled()
        gaps = load(clusters.columns, f * size + start, 8) - at(clusters.centers, j * d + f)
        squared += gaps * gaps
    return squared


@inline
def spend(visits: Visits, work: int) -> None:
    put(visits.counts, WORK, at(visits.counts, WORK) + work)


@inline
def plan_round(clusters: Clusters, journal: Journal, visits: Visits) -> None:
    """Queue the changed clusters, and those whose rows may now prefer one of them."""
    d, size = clusters.columns.shape
    n_changed, this = at(journal.counts, N_CHANGED), at(visits.counts, ROUND) + 1
    for i in range(n_changed):
        j = at(journal.changed, i)
        publish(clusters, j)
        put(journal.is_changed, j, False)
        put(visits.changed_in, j, this)
        put(visits.queued_in, j, this)
        put(visits.queue, i, j)
    count = n_changed
    for i in range(n_changed):
        if count == len(clusters.heads):
            break
        spend(visits, size * (d + 2) // 4)
        for start in range(0, size, 8):
            rolled()
            radii = load(clusters.figures, RADIUS * size + start, 8)
            near = mask_bits(_gaps(clusters, at(journal.changed, i), start) < radii * _REACH)
            while near:
                j = start + lowest_bit(near)
                near &= near - 1
                if at(visits.queued_in, j) != this:
                    put(visits.queued_in, j, this)
                    put(visits.queue, count, j)
                    count += 1
    put(journal.counts, N_CHANGED, 0)
    put(visits.counts, N_QUEUED, count)
    put(visits.counts, N_VISITED, 0)
    put(visits.counts, ROUND, this)


@inline
def list_neighbours(clusters: Clusters, visits: Visits, j: int, reach: float) -> int:
    """List the other centres within a squared distance, and renew the cluster's merger cost."""
    d, size = clusters.columns.shape
    weight, merger, count = figure(clusters, WEIGHT, j), splat(math.inf, 8), 0
    spend(visits, size * (d + 4) // 4)
    for start in range(0, size, 8):
        rolled()
        gaps, others = _gaps(clusters, j, start), load(clusters.figures, WEIGHT * size + start, 8)
        costs = gaps * (others / (others + weight)) * weight
        is_other = iota(8) + start != j
        merger = minimum(merger, select(is_other, costs, math.inf))
        near = mask_bits((gaps <= reach) & is_other)
        while near:
            put(visits.neighbours, count, start + lowest_bit(near))
            near &= near - 1
            count += 1
    set_figure(clusters, MERGER, j, smallest(merger))
    return count


@inline
def _lay_out_neighbours(clusters: Clusters, journal: Journal, visits: Visits, j: int) -> int:
    """Those that a row of cluster `j` may switch to, and has not been compared with as they are."""
    d, size, this = clusters.centers.shape[1], visits.offsets.shape[1], at(visits.counts, ROUND)
    has_changed, count = at(visits.changed_in, j) == this, 0
    for i in range(list_neighbours(clusters, visits, j, figure(clusters, RADIUS, j) * _REACH)):
        other = at(visits.neighbours, i)
        if has_changed or at(visits.changed_in, other) == this or at(journal.is_changed, other):
            squared = 0.0
            for f in range(d):
                rolled()
                offset = at(clusters.centers, other * d + f) - at(clusters.centers, j * d + f)
                offset *= visits.scale
                put(visits.offsets, f * size + count, offset * -2)
                squared += offset * offset
            put(visits.offsets, d * size + count, squared)
            put(visits.offsets, (d + 1) * size + count, 1 / figure(clusters, WEIGHT, other))
            put(visits.neighbours, count, other)
            count += 1
    for spare in range(count, (count + LANES - 1) & -LANES):
        rolled()
        put(visits.offsets, d * size + spare, math.nan)
    spend(visits, 100 + count * (3 * d + 10))
    return count


@inline
def joining_cost(members: Members, clusters: Clusters, row: int, j: int) -> tuple[float, float]:
    """The rise in inertia if a row joins a cluster, and its squared distance from the centre."""
    squared = squared_distance(members.points, row, clusters.centers, j)
    weight, total = at(members.weights, row), figure(clusters, WEIGHT, j)
    return squared * weight * (total / (total + weight)), squared


@inline
def leaving_gain(members: Members, clusters: Clusters, row: int, squared: float) -> float:
    """The fall in inertia if a row leaves; zero if float64 sees no more of its cluster."""
    weight, total = at(members.weights, row), figure(clusters, WEIGHT, at(members.labels, row))
    rest = total - weight
    return squared * weight * (total / rest) if rest > total * 1e-9 else 0.0


@inline
def visit(members: Members, clusters: Clusters, journal: Journal, visits: Visits, j: int) -> float:
    """Offer each row of a cluster to its neighbours. Returns the fall in inertia."""
    keep(clusters, journal, j)
    d, size = clusters.centers.shape[1], visits.offsets.shape[1]
    count = _lay_out_neighbours(clusters, journal, visits, j)
    spend(visits, at(clusters.sizes, j) * (16 + d + (count + 15) // 16 * (d + 6)))
    squaring = visits.scale * visits.scale
    fall = radius = inertia = 0.0
    following = at(clusters.heads, j)
    while following >= 0:
        row, following = following, at(members.after, following)
        for f in range(0, d, 8):
            rolled()
            prefetch(members.points, following * d + f)
        own, weight = (
            squared_distance(members.points, row, clusters.centers, j),
            members.weights[row],
        )
        gain = leaving_gain(members, clusters, row, own) if at(clusters.sizes, j) > 1 else 0.0
        for f in range(d):
            offset = at(members.points, row * d + f) - at(clusters.centers, j * d + f)
            put(visits.offset, f, offset * visits.scale)
        best, least, reached = j, gain * (1 - 1e-9), 0.0
        for start in range(0, count, LANES):
            even = load(visits.offsets, d * size + start, LANES)
            odd = splat(np.float32(own * squaring), LANES)
            for f in range(0, d - 1, 2):
                rolled()
                even += load(visits.offsets, f * size + start, LANES) * at(visits.offset, f)
                odd += load(visits.offsets, (f + 1) * size + start, LANES) * at(
                    visits.offset, f + 1
                )
            if d & 1:
                even += load(visits.offsets, (d - 1) * size + start, LANES) * at(
                    visits.offset, d - 1
                )
            allowed = load(visits.offsets, (d + 1) * size + start, LANES) + 1 / weight
            close = mask_bits(even + odd < allowed * (gain * squaring))
            while close:
                other = at(visits.neighbours, start + lowest_bit(close))
                close &= close - 1
                spend(visits, d + 30)
                cost, squared = joining_cost(members, clusters, row, other)
                if cost < least:
                    best, least, reached = other, cost, squared
        if best == j:
            radius = own if own > radius else radius
            inertia += own * weight
        else:
            move(members, clusters, journal, row, best)
            set_figure(clusters, RADIUS, best, max(figure(clusters, RADIUS, best), reached))
            spend(visits, 2 * d + 50)
            fall += gain - least
    set_figure(clusters, RADIUS, j, radius)
    set_figure(clusters, INERTIA, j, inertia)
    return fall
