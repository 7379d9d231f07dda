"""Simulated annealing over groups of customers, each served from the best site for its group."""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, I64, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.kernels.elementary import log

# The penalty is steady when the groups fit in about one trial of nine.
_PENALTY_FALL, _PENALTY_RISE = 0.9992, 1.0001
_PENALTY_RANGE = 1e99  # keeps it from zero and from overflow
_LEAST_COST_KEPT = 0.7  # a trial is taken to leave its two groups at least this share of their cost
# Places in `Regrouping.scores`.
_BEST_COST, _PENALTY = range(2)
# A draw's bits, from the lowest: three picks, the kind of trial, and a uniform number.
_PICK_BITS, _KIND_AT, _UNIFORM_AT, _UNIFORM_STEPS = 12, 36, 40, 1 << 20
# Of eight kinds one is a shift, five are swaps, and two are swaps of two for one.
_N_KINDS, _SHIFT, _LAST_SWAP = 8, 0, 5


class Terms(NamedTuple):
    costs: F64x2  # (n, m) of each customer from each site
    sizes: F64  # (n,)
    room: F64x2  # (k, m) of each depot at each site
    n_pinned: int


class Regrouping(NamedTuple):
    labels: I32
    sites: I32  # (k,) all different
    sums: F64x2  # (k, m) each group's cost from each site, the fixed cost included
    loads: F64  # (k,)
    barred: F64  # (m,) infinite at the sites that are taken, and otherwise 0
    best: I32  # (n + k,) the labels and then the sites of the cheapest groups that have fitted
    scores: F64  # their cost, and the penalty for a unit of overload


@inline
def _shift(terms: Terms, groups: Regrouping, i: int, b: int) -> None:
    a = groups.labels[i]
    for site in range(len(groups.barred)):
        groups.sums[a, site] -= terms.costs[i, site]
        groups.sums[b, site] += terms.costs[i, site]
    groups.loads[a] -= terms.sizes[i]
    groups.loads[b] += terms.sizes[i]
    groups.labels[i] = b


@inline
def _overload(terms: Terms, groups: Regrouping, a: int, site: int) -> float:
    return max(groups.loads[a] - terms.room[a, site], 0.0)


@inline
def _penalised(terms: Terms, groups: Regrouping, a: int, site: int) -> float:
    return groups.sums[a, site] + groups.scores[_PENALTY] * _overload(terms, groups, a, site)


@inline
def _settle(terms: Terms, groups: Regrouping, a: int) -> float:
    """Move a group's depot to its best free site, and return what the group then costs."""
    best = groups.sites[a]
    least = _penalised(terms, groups, a, best)
    if a >= terms.n_pinned:
        for site in range(len(groups.barred)):
            if groups.sums[a, site] + groups.barred[site] < least:
                cost = _penalised(terms, groups, a, site)
                if cost < least:
                    best, least = site, cost
        groups.barred[groups.sites[a]], groups.barred[best] = 0.0, math.inf
        groups.sites[a] = best
    return least


@inline
def _keep_if_best(terms: Terms, groups: Regrouping) -> bool:
    """Whether the groups fit. If they are the cheapest yet to do so, they are kept."""
    n, cost = len(groups.labels), 0.0
    for a in range(len(groups.sites)):
        if _overload(terms, groups, a, groups.sites[a]):
            return False
        cost += groups.sums[a, groups.sites[a]]
    if cost < groups.scores[_BEST_COST]:
        groups.scores[_BEST_COST] = cost
        for i in range(len(groups.best)):
            groups.best[i] = groups.labels[i] if i < n else groups.sites[i - n]
    return True


@inline
def _pick(draw: int, which: int, count: int) -> int:
    return (draw >> which * _PICK_BITS & (1 << _PICK_BITS) - 1) * count >> _PICK_BITS


@kernel
def anneal(terms: Terms, groups: Regrouping, draws: I64, temperature: float) -> None:
    """One trial for each of `draws` (60 random bits): a shift, a swap, or a swap of two for one.

    The penalty for overload is steered so that the groups fit now and then.
    """
    labels, sites, n = groups.labels, groups.sites, len(groups.labels)
    fits = _keep_if_best(terms, groups)
    for turn in range(len(draws)):
        draw = draws[turn]
        penalty = groups.scores[_PENALTY] * (_PENALTY_FALL if fits else _PENALTY_RISE)
        groups.scores[_PENALTY] = min(max(penalty, 1 / _PENALTY_RANGE), _PENALTY_RANGE)
        first, second, third = _pick(draw, 0, n), _pick(draw, 1, n), _pick(draw, 2, n)
        kind = draw >> _KIND_AT & _N_KINDS - 1
        has_second = kind != _SHIFT
        a, b = labels[first], labels[second] if has_second else _pick(draw, 1, len(sites))
        if a == b:
            continue
        while kind > _LAST_SWAP and labels[third] != a:
            third = third + 1 if third + 1 < n else 0
        has_third = kind > _LAST_SWAP and third != first
        site_a, site_b = sites[a], sites[b]
        before = _penalised(terms, groups, a, site_a) + _penalised(terms, groups, b, site_b)
        limit = before - temperature * log(((draw >> _UNIFORM_AT) + 1) / _UNIFORM_STEPS)

        # Most trials overload a depot by more than any site could make up for.
        moved = terms.sizes[first] + has_third * terms.sizes[third]
        moved -= has_second * terms.sizes[second]
        over = max(groups.loads[a] - moved - terms.room[a, site_a], 0.0)
        over += max(groups.loads[b] + moved - terms.room[b, site_b], 0.0)
        least_cost = _LEAST_COST_KEPT * (groups.sums[a, site_a] + groups.sums[b, site_b])
        if groups.scores[_PENALTY] * over > limit - least_cost:
            continue

        _shift(terms, groups, first, b)
        if has_second:
            _shift(terms, groups, second, a)
        if has_third:
            _shift(terms, groups, third, b)
        if _settle(terms, groups, a) + _settle(terms, groups, b) <= limit:
            fits = _keep_if_best(terms, groups)
            continue
        _shift(terms, groups, first, a)
        if has_second:
            _shift(terms, groups, second, b)
        if has_third:
            _shift(terms, groups, third, a)
        groups.barred[sites[a]] = groups.barred[sites[b]] = 0.0
        sites[a], sites[b] = site_a, site_b
        groups.barred[site_a] = groups.barred[site_b] = math.inf
