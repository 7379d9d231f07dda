"""Escapes local optima: move one centre elsewhere, re-fit around both places, keep it if better."""

import math
from typing import NamedTuple

from centroidal.kmeans.kernels.hartigan import (
    N_QUEUED,
    N_VISITED,
    WORK,
    Visits,
    joining_cost,
    leaving_gain,
    list_neighbours,
    plan_round,
    spend,
    visit,
)
from centroidal.kmeans.kernels.members import (
    INERTIA,
    MERGER,
    RADIUS,
    Clusters,
    Journal,
    Members,
    commit,
    figure,
    keep,
    move,
    set_figure,
    undo,
)
from centroidal.rows.kernels.distances import squared_distance
from centroidal.support.compiler.arrays import F64, I64, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.compiler.lanes import at, put

N_DRAWS = 6  # uniform numbers for each trial
# The counted work that does not grow with the columns: of one distance, one move and one trial.
_PAIR_WORK, _MOVE_WORK, _TRIAL_WORK = 10, 60, 200
_HOPE = 1.5  # a trial ends if it would need more than this many rounds like its last
_NEARBY = 0.3  # the share of trials that put the centre back beside its old place
_SQUARED_REACH = 9  # a dissolved cluster's rows look for a new centre within three of its radii
# Places in `SwapState.counts`, and its stages.
STAGE, N_TRIALS = range(2)
UNVISITED, SETTLED, TRYING, KEPT = range(4)
# Places in `SwapState.changes`: inertia above that before the trial, and its fall in this round.
EXCESS, FALL = range(2)
# Why `search` returned.
PAUSED, MOVED_ON, OUT_OF_DRAWS = range(3)


class SwapState(NamedTuple):
    counts: I64
    changes: F64
    least_fall: float  # below this, a round or a trial has gained nothing worth having
    leeway: float  # a trial that settles this much worse is still kept


@inline
def _tournament(
    clusters: Clusters, which: int, sign: float, draw: float, strictness: float, barred: int
) -> int:
    """The best of a run of clusters. Any length is as likely as half of it, so ranks go as 1/r."""
    k, doublings = len(clusters.heads), 1
    while 1 << (doublings - 1) < k:
        doublings += 1
    j, best, most = int(draw * k), -1, -math.inf
    for _ in range(min(k, 1 << int(strictness * doublings))):
        if j != barred and sign * figure(clusters, which, j) > most:
            best, most = j, sign * figure(clusters, which, j)
        j = j + 1 if j + 1 < k else 0
    return best


@inline
def _dissolve(
    members: Members, clusters: Clusters, journal: Journal, visits: Visits, j: int
) -> float:
    """Hand each row of a cluster to its best neighbour. Returns the rise in inertia."""
    keep(clusters, journal, j)
    reach, count = _SQUARED_REACH * figure(clusters, RADIUS, j), 0
    for _ in range(2):
        count = list_neighbours(clusters, visits, j, reach)
        if count:
            break
        reach = math.inf
    rise, d = 0.0, clusters.centers.shape[1]
    spend(visits, at(clusters.sizes, j) * (count * (d // 2 + _PAIR_WORK) + 3 * d + _MOVE_WORK))
    while at(clusters.heads, j) >= 0:
        row, best, least, reached = at(clusters.heads, j), at(visits.neighbours, 0), math.inf, 0.0
        for i in range(count):
            cost, squared = joining_cost(members, clusters, row, at(visits.neighbours, i))
            if cost < least:
                best, least, reached = at(visits.neighbours, i), cost, squared
        own = squared_distance(members.points, row, clusters.centers, j)
        rise += least - leaving_gain(members, clusters, row, own)
        move(members, clusters, journal, row, best)
        set_figure(clusters, RADIUS, best, max(figure(clusters, RADIUS, best), reached))
    return rise


@inline
def _start_cluster(
    members: Members, clusters: Clusters, journal: Journal, host: int, draw: float, j: int
) -> float:
    """Start cluster `j` from a row of `host`, drawn as in k-means++. Returns inertia's fall."""
    row, left = at(clusters.heads, host), draw * figure(clusters, INERTIA, host)
    while True:
        own = squared_distance(members.points, row, clusters.centers, host)
        left -= own * at(members.weights, row)
        if left < 0 or at(members.after, row) < 0:
            break
        row = at(members.after, row)
    fall = leaving_gain(members, clusters, row, own) if at(clusters.sizes, host) > 1 else 0.0
    move(members, clusters, journal, row, j)
    set_figure(clusters, RADIUS, j, 0.0)
    return fall if fall > 0 else -math.inf


@inline
def _swap(
    members: Members, clusters: Clusters, journal: Journal, visits: Visits, draws: F64x2, i: int
) -> float:
    """Move a centre that is little missed into a costly cluster. Returns the rise in inertia."""
    j = _tournament(clusters, MERGER, -1.0, draws[i, 0], draws[i, 1], -1)
    host = _tournament(clusters, INERTIA, 1.0, draws[i, 2], draws[i, 3], j)
    spend(visits, _TRIAL_WORK + len(clusters.heads))
    if j < 0 or host < 0:
        return math.inf
    rise = _dissolve(members, clusters, journal, visits, j)
    if draws[i, 5] < _NEARBY:
        host = at(visits.neighbours, 0)
    return rise - _start_cluster(members, clusters, journal, host, draws[i, 4], j)


@kernel
def search(
    members: Members,
    clusters: Clusters,
    journal: Journal,
    visits: Visits,
    state: SwapState,
    draws: F64x2,
    until: int,
) -> int:
    """Go on until the counted work reaches `until`, a swap is kept, or `draws` is used up."""
    counts, changes = state.counts, state.changes
    while at(visits.counts, WORK) < until:
        done = at(visits.counts, N_VISITED)
        if done < at(visits.counts, N_QUEUED):
            put(visits.counts, N_VISITED, done + 1)
            changes[FALL] += visit(members, clusters, journal, visits, at(visits.queue, done))
            continue
        fall = changes[FALL]
        changes[EXCESS] -= fall
        changes[FALL] = 0.0
        if counts[STAGE] == TRYING and changes[EXCESS] < -state.least_fall:
            counts[STAGE] = KEPT
        is_hopeful = changes[EXCESS] - state.leeway < _HOPE * fall
        if counts[STAGE] == UNVISITED:
            counts[STAGE], fall = KEPT, math.inf
        if fall > state.least_fall and (counts[STAGE] != TRYING or is_hopeful):
            plan_round(clusters, journal, visits)
            continue
        stage, counts[STAGE] = counts[STAGE], SETTLED
        if stage == KEPT or (stage == TRYING and state.least_fall < changes[EXCESS] < state.leeway):
            return MOVED_ON
        if stage == TRYING:
            undo(members, clusters, journal)
        if counts[N_TRIALS] == len(draws):
            return OUT_OF_DRAWS
        commit(journal)
        changes[EXCESS] = _swap(members, clusters, journal, visits, draws, counts[N_TRIALS])
        counts[N_TRIALS] += 1
        counts[STAGE] = TRYING
        if changes[EXCESS] < math.inf:
            plan_round(clusters, journal, visits)
    return PAUSED
