"""Simulated annealing over groups of customers, each served from the best site for its group."""

import math
from typing import NamedTuple

from centroidal.support.compiler.arrays import F64, I32, I64, F64x2
from centroidal.support.compiler.kernel import inline, kernel
from centroidal.support.kernels.elementary import log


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
    scores: F64  # their cost, and the fine for a unit of overload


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
def _fined(terms: Terms, groups: Regrouping, a: int, site: int) -> float:
    return groups.sums[a, site] + groups.scores[1] * _overload(terms, groups, a, site)


@inline
def _settle(terms: Terms, groups: Regrouping, a: int) -> float:
    """Move a group's depot to its best free site, and return what the group then costs."""
    best = groups.sites[a]
    least = _fined(terms, groups, a, best)
    if a >= terms.n_pinned:
        for site in range(len(groups.barred)):
            if groups.sums[a, site] + groups.barred[site] < least:
                cost = _fined(terms, groups, a, site)
                if cost < least:
                    best, least = site, cost
        groups.barred[groups.sites[a]], groups.barred[best] = 0.0, math.inf
        groups.sites[a] = best
    return least


@inline
def _note(terms: Terms, groups: Regrouping) -> bool:
    """Whether the groups fit. If they are the cheapest yet to do so, they are kept."""
    n, cost = len(groups.labels), 0.0
    for a in range(len(groups.sites)):
        if _overload(terms, groups, a, groups.sites[a]):
            return False
        cost += groups.sums[a, groups.sites[a]]
    if cost < groups.scores[0]:
        groups.scores[0] = cost
        for i in range(len(groups.best)):
            groups.best[i] = groups.labels[i] if i < n else groups.sites[i - n]
    return True


@kernel
def anneal(terms: Terms, groups: Regrouping, draws: I64, temperature: float) -> None:
    """One trial for each of `draws` (60 random bits): a shift, a swap, or a swap of two for one.

    Overload is fined, and the fine is steered so that the groups fit now and then.
    """
    labels, sites, n = groups.labels, groups.sites, len(groups.labels)
    fits = _note(terms, groups)
    for turn in range(len(draws)):
        draw = draws[turn]
        groups.scores[1] = min(max(groups.scores[1] * (0.9992 if fits else 1.0001), 1e-99), 1e99)
        first, second = (draw & 4095) * n >> 12, (draw >> 12 & 4095) * n >> 12
        third, kind = (draw >> 24 & 4095) * n >> 12, draw >> 36 & 7
        a, b = labels[first], labels[second] if kind else (draw >> 12 & 4095) * len(sites) >> 12
        if a == b:
            continue
        while kind > 5 and labels[third] != a:
            third = third + 1 if third + 1 < n else 0
        has_third = kind > 5 and third != first
        site_a, site_b = sites[a], sites[b]
        before = _fined(terms, groups, a, site_a) + _fined(terms, groups, b, site_b)
        limit = before - temperature * log(((draw >> 40) + 1) / 1048576)

        # Most trials overload a depot by more than any site could make up for.
        moved = terms.sizes[first] + has_third * terms.sizes[third]
        moved -= (kind > 0) * terms.sizes[second]
        over = max(groups.loads[a] - moved - terms.room[a, site_a], 0.0)
        over += max(groups.loads[b] + moved - terms.room[b, site_b], 0.0)
        if groups.scores[1] * over > limit - 0.7 * (
            groups.sums[a, site_a] + groups.sums[b, site_b]
        ):
            continue

        _shift(terms, groups, first, b)
        if kind:
            _shift(terms, groups, second, a)
        if has_third:
            _shift(terms, groups, third, b)
        if _settle(terms, groups, a) + _settle(terms, groups, b) <= limit:
            fits = _note(terms, groups)
            continue
        _shift(terms, groups, first, a)
        if kind:
            _shift(terms, groups, second, b)
        if has_third:
            _shift(terms, groups, third, a)
        groups.barred[sites[a]] = groups.barred[sites[b]] = 0.0
        sites[a], sites[b] = site_a, site_b
        groups.barred[site_a] = groups.barred[site_b] = math.inf
